/* State files: how they are made, which are refused, and that nothing in one is trusted. */
#include "expect.h"
#include "sim.h"
#include "state.h"
#include "version.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[64], path[128], said[2048];
static struct text problem;

static int set_up(void **state)
{
    (void)state;
    snprintf(folder, sizeof folder, "/tmp/retrycap-state-XXXXXX");
    if (!mkdtemp(folder))
        return -1;
    snprintf(path, sizeof path, "%s/" STATE_BUDGET_PREFIX "shop", folder);
    sim_start("budget = shop\nstate_dir = %s", folder);
    return 0;
}

/* Fails if anything else was left in the folder. */
static int tear_down(void **state)
{
    (void)state;
    remove(path);
    return rmdir(folder);
}

static struct state *open_named(void)
{
    problem = text_in(said, sizeof said);
    return state_open_named(&sim.settings, &problem);
}

static struct state *opened(void)
{
    struct state *state = open_named();
    assert_string_equal(said, "");
    if (!state)
        abort();
    return state;
}

#define assert_refused(cause) \
    do { \
        assert_null(open_named()); \
        assert_non_null(strstr(said, folder)); \
        assert_non_null(strstr(said, cause)); \
    } while (0)

TEST(a_new_file_is_private_fully_allocated_and_shared_by_name)
{
    mode_t mask = umask(0777);
    struct state *first = opened();
    umask(mask);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_true(status.st_blocks * 512 >= (blkcnt_t)sizeof *first);
    STORE(first->budget.unwatched, 42);
    assert_int_equal(LOAD(opened()->budget.unwatched), 42);
}

TEST(processes_that_race_to_create_it_get_one_file)
{
    enum { RACERS = 16 };
    for (int racer = 0; racer < RACERS; racer++) {
        if (fork())
            continue;
        struct state *own = open_named();
        if (own)
            ADD(own->budget.unwatched, 1);
        _exit(0);
    }
    while (wait(NULL) > 0)
        continue;
    assert_int_equal(LOAD(opened()->budget.unwatched), RACERS);
}

TEST(only_a_missing_file_gives_enoent)
{
    problem = text_in(said, sizeof said);
    assert_null(state_open(path, &problem));
    assert_int_equal(errno, ENOENT);
    close(open(path, O_CREAT | O_WRONLY, 0600));
    assert_null(state_open(path, &problem));
    assert_int_not_equal(errno, ENOENT);
}

TEST(a_file_of_the_wrong_size_version_or_mode_is_refused_and_kept)
{
    struct state *file = opened();
    file->version++;
    assert_refused("another version");
    file->version--;
    file->magic++;
    assert_refused("damaged");
    file->magic--;
    assert_int_equal(chmod(path, 0620), 0);
    assert_refused("other users can write");
    assert_int_equal(chmod(path, 0600), 0);
    assert_int_equal(truncate(path, sizeof *file - 1), 0);
    assert_refused("wrong size");
}

TEST(another_users_file_or_folder_is_refused)
{
    opened();
    if (chown(path, geteuid() + 1, (gid_t)-1))
        skip();
    assert_refused("another user");
    assert_int_equal(chown(folder, geteuid() + 1, (gid_t)-1), 0);
    assert_refused("state folder");
}

TEST(a_link_or_a_pipe_is_refused)
{
    assert_int_equal(symlink("elsewhere", path), 0);
    assert_refused("symbolic link");
    assert_int_equal(unlink(path), 0);
    assert_int_equal(mkfifo(path, 0600), 0);
    assert_refused("not a regular file");
}

TEST(a_folder_that_others_can_write_to_must_be_sticky)
{
    assert_int_equal(chmod(folder, 0777), 0);
    assert_refused("other users can replace");
    assert_int_equal(chmod(folder, 01777), 0);
    opened();
}

TEST(a_file_from_before_a_reboot_is_replaced)
{
    struct state *old = opened();
    if (!old->boot)
        skip();
    old->boot++;
    assert_int_not_equal(opened()->budget.salt, old->budget.salt);
}

/* Under the sanitizers this also shows that no index is taken from the state unchecked. */
TEST(the_core_gives_verdicts_whatever_is_written_over_its_state)
{
    uint64_t seed = 1;
    struct process jobs[4];
    for (int round = 0; round < 3000; round++) {
        struct process *job = &jobs[round % COUNT_OF(jobs)];
        if (round >= (int)COUNT_OF(jobs))
            sim_exit(job);
        sim_spawn(job, &sim.main, "job");
        struct ask ask = {.by = job, .url = sim_random(&seed, 4), .patience_ns = NEVER};
        for (int attempt = 0; attempt < 3; attempt++) {
            struct verdict verdict = sim_try(ask, round % 7 ? THROTTLED(MS_NS) : SUCCESS);
            assert_in_range(verdict.reason, REASON_NONE, REASON_COUNT - 1);
            assert_in_range(verdict.layers.job_count, 0, JOB_LAYERS_MAX);
            assert_in_range(verdict.job_layer, 0, JOB_LAYERS_MAX - 1);
            assert_in_range(verdict.waited_ns, 0, 10 * SECOND_NS + MS_NS);
        }
        /* Zeros are mostly unused, so it is the others that are worth spoiling. */
        unsigned char *bytes = (unsigned char *)&sim.budget;
        for (int spoilt = 0; spoilt < 1000; spoilt++) {
            size_t at = sizeof sim.budget.salt + sim_random(&seed, sizeof sim.budget - 16);
            if (bytes[at])
                bytes[at + sim_random(&seed, 8)] = (unsigned char)sim_random(&seed, 256);
        }
    }
}

/* Old and new processes meet in one file: change these two figures together, or not at all. */
TEST(the_layout_belongs_to_its_version)
{
    assert_int_equal(STATE_VERSION, 1);
    assert_int_equal(sizeof(struct state), 1526856);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_new_file_is_private_fully_allocated_and_shared_by_name,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(processes_that_race_to_create_it_get_one_file, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(only_a_missing_file_gives_enoent, set_up, tear_down),
        cmocka_unit_test_setup_teardown(
            a_file_of_the_wrong_size_version_or_mode_is_refused_and_kept, set_up, tear_down),
        cmocka_unit_test_setup_teardown(another_users_file_or_folder_is_refused, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_link_or_a_pipe_is_refused, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_folder_that_others_can_write_to_must_be_sticky, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_file_from_before_a_reboot_is_replaced, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_core_gives_verdicts_whatever_is_written_over_its_state,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_layout_belongs_to_its_version, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
