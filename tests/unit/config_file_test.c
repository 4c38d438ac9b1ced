/* The file's syntax, and its destination sections. */
#include "config_support.h"

#include <fnmatch.h>
#include <stdlib.h>

static const char *section_for(const char *host, uint16_t port)
{
    const struct section *section = settings_section(&settings, host, strlen(host), port);
    return section ? section->name : "none";
}

static void a_file_as_people_save_it_equals_a_clean_one(void **state)
{
    (void)state;
    static const char *const files[] = {
        "\xEF\xBB\xBF[retrycap]\r\nburst=2\r\nlog=/a#b\r\n[destination db]\r\nhost=db:1\r\n",
        "[retrycap]\rburst=2\rlog=/a#b\r[destination db]\rhost=db:1",
        " [ RetryCap ] ; x\n\tBURST = 2\n  Log = /a#b\n\n[Destination \"DB\"]#x\n  Host = DB:1\n",
        "[retrycap]\nburst = '2' # it's low\nlog = \"/a#b\";x\n[destination db]\nhost: db:1 ; x",
        "burst = 2;low\nlog = /a#b # x\n[destination db]\nhost = db.:1\n[retrycap]\n",
    };
    static struct settings clean;
    read_valid("[retrycap]\nburst = 2\nlog = /a#b\n[destination db]\nhost = db:1\n", NULL);
    clean = settings;
    assert_string_equal(clean.log_path, "/a#b");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        read_valid(files[i], NULL);
        assert_memory_equal(&settings, &clean, sizeof clean);
    }
}

static void no_length_of_comment_or_indentation_changes_a_value(void **state)
{
    (void)state;
    static char file[16384];
    for (int width = 1; width < 2500; width++) {
        snprintf(file, sizeof file, "%*sbreaker = 2 ;%0*d burst = 9\n;%0*d burst = 9\nwindow=1s%*s",
                 width, "", width, 0, width, 0, width, "");
        read_valid(file, NULL);
        assert_int_equal(settings.general.breaker, 2);
        assert_int_equal(settings.general.burst, 60);
        assert_int_equal(settings.general.window_ns, SECOND_NS);
    }
}

static void a_path_is_whole_or_refused(void **state)
{
    (void)state;
    char file[2048];
    for (int length = 2; length < 1500; length++) {
        snprintf(file, sizeof file, "log = \"/%0*d\"", length - 1, 0);
        bool valid = read_input((struct config_input){.snippet = file});
        assert_int_equal(valid, length < FILE_PATH_SIZE);
        if (valid)
            assert_int_equal(strlen(settings.log_path), length);
        else
            assert_problem("1023 bytes");
    }
}

static void mistakes_are_named_by_line(void **state)
{
    (void)state;
    static const char *const mistakes[][2] = {
        {"\r\n\r\nmax_atempts = 1", ":3: unknown key \"max_atempts\"; the nearest is max_attempts"},
        {"RETRYCAP_WINDOW=3m", "the nearest is window"},
        {"retries = 1", "the nearest is retries_per_minute"},
        {"[destination a]\nhots = a", "the nearest is host"},
        {"\nstrict\n", ":2: \"strict\" is not KEY = VALUE"},
        {"burst =", ":1: burst: \"\" is empty"},
        {"burst = 1\nburst = 2", ":2: \"burst\" is set twice"},
        {"failure_statuses = 429;503", "\"429;503\" is not valid"},
        {"log = \"/a", "lacks its closing quote"},
        {"log = \"/a\" b", "goes on after its closing quote"},
        {"[retrycap", ":1: \"[retrycap\" is not a section header"},
        {"[retrycap] burst = 1", "is not a section header"},
        {"[general]\nburst = 1", ":1: unknown section \"general\""},
        {"[destination]", ":1: a destination needs a name"},
        {"\n[destination a]\n[retrycap]", ":2: destination \"a\" has no host"},
        {"[destination a]\nburst = 1", ":1: destination \"a\" has no host"},
        {"host = a", ":1: host belongs in a [destination NAME]"},
        {"[destination a]\nhost=a\ndeadline=1s", ":3: \"deadline\" holds for all destinations"},
        {"[destination a]\nhost=a\n[destination A]\nhost=b", ":3: there is already"},
        {"[destination a]\nhost=a\n[destination b]\nhost=A:80", ":4: this section can never match"},
        {"[destination a]\nhost = https://a", "has a scheme"},
        {"[destination a]\nhost = a, b", "more than one host"},
        {"[destination a]\nhost = a:65536", "has a port that is not"},
        {"[destination a]\nhost = :80", "use GLOB[:PORT]"},
        {"[destination a]\nhost = [::1", "closing bracket"},
        {"[destination a]\nhost = ::1:5432", "put the address in brackets"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_refused(mistakes[i][0], mistakes[i][1]);
}

static void the_first_matching_section_wins(void **state)
{
    (void)state;
    read_valid("[destination tls]\nhost=api.example.com:443\n"
               "[destination api]\nhost=api.example.com\n"
               "[destination all]\nhost=*.example.com:*\n"
               "[destination pg]\nhost=[::1]:5432\n"
               "[destination local]\nhost=FD00::*\n",
               NULL);
    assert_string_equal(section_for("API.Example.com.", 443), "tls");
    assert_string_equal(section_for("api.example.com", 80), "api");
    assert_string_equal(section_for("a.b.example.com", 1), "all");
    assert_string_equal(section_for("example.com", 443), "none");
    assert_string_equal(section_for("api.example.com.org", 443), "none");
    assert_string_equal(section_for("::1", 5432), "pg");
    assert_string_equal(section_for("::1", 5433), "none");
    assert_string_equal(section_for("fd00::2", 1), "local");
    assert_ptr_equal(settings_section(&settings, "::12", 3, 5432), &settings.sections[3]);
}

static void fill(char *to, size_t length, const char *letters, unsigned *seed)
{
    for (size_t i = 0; i < length; i++)
        to[i] = letters[(size_t)rand_r(seed) % strlen(letters)];
    to[length] = '\0';
}

static void globs_agree_with_fnmatch(void **state)
{
    (void)state;
    unsigned seed = 1;
    read_valid("[destination a]\nhost=a", NULL);
    for (size_t i = 0; i < 50000; i++) {
        char host[16];
        fill(settings.sections[0].host, 1 + i % 7, "ab*?", &seed);
        fill(host, i % 9, "ab", &seed);
        assert_int_equal(!strcmp(section_for(host, 1), "a"),
                         !fnmatch(settings.sections[0].host, host, 0));
    }
}

static void sections_inherit_the_final_general_policy(void **state)
{
    (void)state;
    read_valid("[destination rate]\nhost=a\nretries_per_minute=5\n"
               "[destination burst]\nhost=b\nburst=2\nbreaker=1\n"
               "[destination plain]\nhost=c\n"
               "[retrycap]\nretries_per_minute=30\nburst=40\n",
               VARIABLES("RETRYCAP_BREAKER=7"));
    const struct section *sections = settings.sections;
    assert_int_equal(sections[0].policy.burst, 5);
    assert_int_equal(sections[0].policy.breaker, 7);
    assert_int_equal(sections[1].policy.retries_per_minute, 30);
    assert_int_equal(sections[1].policy.breaker, 1);
    assert_true(sections[0].own_budget && sections[1].own_budget);
    assert_false(sections[2].own_budget);
    assert_int_equal(sections[2].policy.burst, 40);
}

static void strict_works_per_section(void **state)
{
    (void)state;
    read_valid("strict=true\nmax_attempts=9\n"
               "[destination inherits]\nhost=a\n"
               "[destination declines]\nhost=b\nstrict=false\n"
               "[destination insists]\nhost=c\nbackoff=off\nstrict=true\n",
               NULL);
    const struct section *sections = settings.sections;
    assert_int_equal(sections[0].policy.max_attempts, 9);
    assert_int_equal(sections[0].policy.permanent, TREAT_REFUSE);
    assert_int_equal(sections[1].policy.max_attempts, 9);
    assert_int_equal(sections[1].policy.permanent, TREAT_BUDGET);
    assert_int_equal(sections[2].policy.max_attempts, 3);
    assert_int_equal(sections[2].policy.backoff.base_ns, 0);
}

static void what_caps_the_mode_of_a_section(void **state)
{
    (void)state;
    static const struct {
        const char *general, *variable, *section;
        enum mode expected;
    } cases[] = {
        {"mode=observe", "RETRYCAP_MODE=", "enforce", MODE_ENFORCE},
        {"", "RETRYCAP_MODE=observe", "enforce", MODE_OBSERVE},
        {"", "RETRYCAP_MODE=enforce", "observe", MODE_OBSERVE},
        {"mode=off", "RETRYCAP_MODE=", "enforce", MODE_OFF},
        {"mistake=1", "RETRYCAP_MODE=", "enforce", MODE_OBSERVE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char file[128];
        snprintf(file, sizeof file, "%s\n[destination a]\nhost=a\nmode=%s", cases[i].general,
                 cases[i].section);
        read_input((struct config_input){.snippet = file,
                                         .environment = VARIABLES((char *)cases[i].variable)});
        assert_int_equal(settings.sections[0].policy.mode, cases[i].expected);
    }
}

static void sections_stop_at_their_limit(void **state)
{
    (void)state;
    static char file[16384];
    int length = 0;
    for (int i = 1; i <= SECTIONS_MAX; i++)
        length += sprintf(file + length, "[destination d%d]\nhost=h:%d\n", i, i);
    read_valid(file, NULL);
    assert_string_equal(section_for("h", SECTIONS_MAX), "d256");
    sprintf(file + length, "[destination more]\nhost=more\n");
    assert_refused(file, ":513: there are more destination sections than the limit of 256");
}

static void a_repeat_is_found_among_many_sections(void **state)
{
    (void)state;
    static char file[16384];
    int length = 0;
    for (int i = 1; i < SECTIONS_MAX; i++)
        length += sprintf(file + length, "[destination d%d]\nhost=d%d\n", i, i);
    for (int i = 1; i < SECTIONS_MAX; i++) {
        sprintf(file + length, "[destination D%d]\nhost=new\n", i);
        assert_refused(file, ":511: there is already a destination");
        sprintf(file + length, "[destination new]\nhost=D%d:80\n", i);
        assert_refused(file, ":512: this section can never match");
    }
}

static void the_home_folder_is_that_of_HOME_alone(void **state)
{
    (void)state;
    read_valid("log = ~/a", VARIABLES("Home=/other", "HOME=/own"));
    assert_string_equal(settings.log_path, "/own/a");
}

static void a_damaged_file_never_enforces_or_says_anything_unprintable(void **state)
{
    (void)state;
    static const char whole[] = "[retrycap]\nlog = \"/a\" ; c\nbackoff = 1s..2m\nretry_ratio=5%\n"
                                "[destination a]\nhost = [::1]:80\nfailure_statuses=429,5xx\n"
                                "mode=enforce\n[destination b]\nhost=fd00::1";
    unsigned seed = 2;
    for (int i = 0; i < 2000; i++) {
        char file[sizeof whole], damage[2];
        memcpy(file, whole, sizeof whole);
        for (int j = 0; j <= i % 4; j++) {
            fill(damage, 1, "[]=:;#\"'.,- \n\r09x\033\xFF", &seed);
            file[(size_t)rand_r(&seed) % (sizeof whole - 1)] = damage[0];
        }
        if (read_input((struct config_input){.snippet = file}))
            continue;
        assert_int_not_equal(settings.general.mode, MODE_ENFORCE);
        for (size_t j = 0; j < settings.section_count; j++)
            assert_int_not_equal(settings.sections[j].policy.mode, MODE_ENFORCE);
        for (const char *at = problems; *at; at++)
            assert_true(*at == '\n' || (*at >= ' ' && *at <= '~'));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_as_people_save_it_equals_a_clean_one),
        cmocka_unit_test(no_length_of_comment_or_indentation_changes_a_value),
        cmocka_unit_test(a_path_is_whole_or_refused),
        cmocka_unit_test(mistakes_are_named_by_line),
        cmocka_unit_test(the_first_matching_section_wins),
        cmocka_unit_test(globs_agree_with_fnmatch),
        cmocka_unit_test(sections_inherit_the_final_general_policy),
        cmocka_unit_test(strict_works_per_section),
        cmocka_unit_test(what_caps_the_mode_of_a_section),
        cmocka_unit_test(sections_stop_at_their_limit),
        cmocka_unit_test(a_repeat_is_found_among_many_sections),
        cmocka_unit_test(the_home_folder_is_that_of_HOME_alone),
        cmocka_unit_test(a_damaged_file_never_enforces_or_says_anything_unprintable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
