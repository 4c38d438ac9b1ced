/* The JSON log: every line is whole and valid, and folding and eviction lose no count. */
#include "../../shim/log/parts.h"
#include "expect.h"
#include "sim.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yajl/yajl_tree.h>

/* What a write to a pipe keeps in one piece. */
enum { WHOLE_WRITE = 4096 };

static struct state run;
static struct log the_log;
static char path[64];

static int set_up(void **state)
{
    (void)state;
    snprintf(path, sizeof path, "/tmp/retrycap-log-XXXXXX");
    int fd = mkstemp(path);
    sim_start("log = %s", path);
    memset(&run, 0, sizeof run);
    log_open(&the_log, &sim.settings, &run, &sim.budget, "/usr/bin/program");
    return close(fd);
}

static int tear_down(void **state)
{
    (void)state;
    return unlink(path);
}

static yajl_val field_of(yajl_val record, const char *name)
{
    return yajl_tree_get(record, (const char *[]){name, NULL}, yajl_t_any);
}

/* Checks every line, and adds up `field` (`absent` where there is none) over the records whose
 * `key` is `value`. */
static int64_t sum(const char *key, const char *value, const char *field, int64_t absent)
{
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    int64_t total = 0;
    for (char line[WHOLE_WRITE + 1]; fgets(line, sizeof line, file);) {
        size_t printable = 0;
        while (line[printable] >= ' ' && line[printable] <= '~')
            printable++;
        assert_string_equal(line + printable, "\n");
        yajl_val record = yajl_tree_parse(line, NULL, 0);
        assert_non_null(record);
        yajl_val word = field_of(record, key), number = field_of(record, field);
        if (YAJL_IS_STRING(word) && !strcmp(word->u.string, value))
            total += number ? YAJL_GET_INTEGER(number) : absent;
        yajl_tree_free(record);
    }
    fclose(file);
    assert_int_equal(LOAD(sim.budget.lost_records), 0);
    return total;
}

static int64_t lines(const char *key, const char *value)
{
    return sum(key, value, "", 1);
}

static int64_t summed(const char *field)
{
    return sum("event", "summary", field, 0);
}

static struct attempt logged(struct ask ask, struct result result)
{
    struct attempt attempt = sim_begin(ask);
    strcpy(attempt.subject.path, "/hook/aB3dE5fG7hI9jK1lM3nO5pQ7");
    sim_pass(MS_NS);
    if (attempt.verdict.decision == DECISION_REFUSED)
        result = ENDS(OUTCOME_NONE);
    else
        core_settle(sim_core(ask), &attempt, &result, sim.now_ns);
    log_attempt(&the_log, &attempt, &result, sim.now_ns);
    return attempt;
}

TEST(the_longest_records_are_written_whole)
{
    struct record record;
    memset(&record, 0xff, sizeof record);
    record.call = record.step = INT64_MIN;
    record.subject.place.kind = KIND_REQUEST;
    record.verdict.decision = DECISION_WOULD_REFUSE;
    record.verdict.reason = REASON_RUN_ALLOWANCE;
    record.verdict.payer = PAYER_CONNECT;
    record.verdict.layer = LAYER_JOB;
    record.result.outcome = OUTCOME_THROTTLED;
    record.result.error = ERROR_REFUSED;
    json_attempt(&the_log, &record);

    int64_t totals[TOTAL_COUNT];
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        totals[i] = INT64_MIN;
    STORE(sim.budget.lost_records, INT64_MIN);
    json_summary(&the_log, &record.subject.place, record.program, totals, NEVER);
    ADD(sim.budget.lost_records, INT64_MIN);

    memset(the_log.program, 0xff, PROGRAM_SIZE);
    log_exit(&the_log, UINT32_MAX, 255, 64);
    assert_int_equal(lines("event", "attempt"), 1);
    assert_int_equal(lines("event", "summary"), 1);
    assert_int_equal(lines("event", "exit"), 1);
}

TEST(a_record_of_any_bytes_is_valid_json)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        struct record record;
        unsigned char *bytes = (unsigned char *)&record;
        for (size_t i = 0; i < sizeof record; i++)
            bytes[i] = (unsigned char)sim_random(&seed, 256);
        record.subject.place.kind = round % KIND_COUNT;
        if (round % 3)
            record.verdict.layer = (enum layer)(round % LAYER_COUNT);
        json_attempt(&the_log, &record);
    }
    assert_int_equal(lines("event", "attempt"), 2000);
}

TEST(healthy_calls_are_only_summed_up_and_paths_are_redacted)
{
    for (unsigned url = 0; url < 25000; url++)
        logged(ASK(.url = url), SUCCESS);
    logged(PLAIN, FAILURE);
    log_flush(&the_log);
    assert_int_equal(lines("event", "attempt"), 1);
    assert_int_equal(lines("url.path", "/hook/{redacted}"), 1);
    assert_int_equal(lines("event", "summary"), 3);
    assert_int_equal(summed("calls"), 25001);
    assert_int_equal(summed("first_attempt_successes"), 25000);
}

TEST(a_flood_of_refusals_is_about_one_record_a_second)
{
    int64_t refused = 0;
    for (int attempt = 0; attempt < 20000; attempt++)
        refused += logged(PLAIN, FAILURE).verdict.decision == DECISION_REFUSED;
    log_flush(&the_log);
    assert_in_range(lines("decision", "refused"), 10 + 15, 10 + 2 * 20);
    assert_int_equal(sum("decision", "refused", "count", 1), refused);
}

TEST(totals_are_exact_with_more_storms_and_destinations_than_the_ledger_holds)
{
    uint64_t seed = 1;
    int64_t calls = 0, sent = 0, refused = 0;
    for (int attempt = 0; attempt < 30000; attempt++) {
        char host[16];
        snprintf(host, sizeof host, "host%u", (unsigned)sim_random(&seed, 2 * FOLDS_MAX));
        struct verdict verdict = logged(ASK(.host = host), FAILURE).verdict;
        calls += !verdict.depth;
        sent += verdict.depth && verdict.decision == DECISION_SENT;
        refused += verdict.decision == DECISION_REFUSED;
    }
    log_flush(&the_log);
    assert_int_equal(sum("decision", "refused", "count", 1), refused);
    assert_int_equal(lines("decision", "sent"), calls + sent);
    assert_int_equal(summed("calls"), calls);
    assert_int_equal(summed("retries_sent"), sent);
    assert_int_equal(summed("retries_refused"), refused);
}

TEST(an_amendment_corrects_a_summary_that_was_already_written)
{
    struct attempt attempt = logged(ASK(.kind = KIND_CONNECT), SUCCESS);
    log_flush(&the_log);
    core_take_back(&sim.main.core, &attempt, &FAILURE, sim.now_ns);
    log_amend(&the_log, &attempt, &FAILURE, sim.now_ns);
    log_flush(&the_log);
    assert_int_equal(summed("calls"), 1);
    assert_int_equal(summed("first_attempt_successes"), 0);
    assert_int_equal(lines("outcome", "transient"), 1);
}

TEST(a_record_that_cannot_be_written_is_counted)
{
    strcpy(sim.settings.log_path, "/dev/full");
    logged(PLAIN, FAILURE);
    assert_int_equal(LOAD(sim.budget.lost_records), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_longest_records_are_written_whole, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_record_of_any_bytes_is_valid_json, set_up, tear_down),
        cmocka_unit_test_setup_teardown(healthy_calls_are_only_summed_up_and_paths_are_redacted,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_flood_of_refusals_is_about_one_record_a_second, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(
            totals_are_exact_with_more_storms_and_destinations_than_the_ledger_holds, set_up,
            tear_down),
        cmocka_unit_test_setup_teardown(an_amendment_corrects_a_summary_that_was_already_written,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_record_that_cannot_be_written_is_counted, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
