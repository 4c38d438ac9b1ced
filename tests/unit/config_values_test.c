/* Single values, and which source wins. */
#include "config_support.h"

#include <errno.h>
#include <unistd.h>

static void defaults_are_as_documented(void **state)
{
    (void)state;
    read_valid("", NULL);
    const struct policy *policy = &settings.general;
    assert_int_equal(policy->mode, MODE_ENFORCE);
    assert_int_equal(policy->retries_per_minute, 60);
    assert_int_equal(policy->burst, 60);
    assert_int_equal(policy->retry_ratio_milli, 100);
    assert_int_equal(policy->window_ns, 5 * MINUTE_NS);
    assert_int_equal(policy->max_attempts, NO_LIMIT);
    assert_int_equal(settings.run_allowance, NO_LIMIT);
    assert_int_equal(settings.deadline_ns, NEVER);
    assert_int_equal(settings.log, LOG_STDERR);
    assert_false(settings.terms_given);
    for (unsigned status = 0; status < STATUS_LIMIT; status++)
        assert_int_equal(status_set_has(&policy->failure_statuses, status),
                         status == 408 || status == 429 || status / 100 == 5);
}

static void words_stand_for_their_enums(void **state)
{
    (void)state;
    read_valid("mode=observe\nmatch=path\nowner=job\nretry_after=ignore\npermanent=refuse\n"
               "sockets=observe\nlog=off",
               NULL);
    assert_int_equal(settings.general.mode, MODE_OBSERVE);
    assert_int_equal(settings.general.match, MATCH_PATH);
    assert_int_equal(settings.general.owner, OWNER_JOB);
    assert_int_equal(settings.general.retry_after, RETRY_AFTER_IGNORE);
    assert_int_equal(settings.general.permanent, TREAT_REFUSE);
    assert_int_equal(settings.general.unsafe_writes, TREAT_BUDGET);
    assert_int_equal(settings.general.sockets, SOCKETS_OBSERVE);
    assert_int_equal(settings.log, LOG_OFF);
}

struct example {
    enum key key;
    const char *typed;
    const char *expected;
};

static bool set(const struct example *example)
{
    read_valid("", NULL);
    struct text problem = text_in(problems, sizeof problems);
    return config_set(&settings, example->key, example->typed, &problem);
}

static void values_are_read_as_people_type_them(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {KEY_MODE, " 'OFF' ", "off"},
        {KEY_MODE, "\u00A0observe\u00A0", "observe"},
        {KEY_BURST, "1000000", "1000000"},
        {KEY_BURST, "010", "10"},
        {KEY_RETRY_RATIO, ".25", "0.25"},
        {KEY_RETRY_RATIO, "12.5 %", "0.125"},
        {KEY_RETRY_RATIO, "0", "off"},
        {KEY_WINDOW, "1.5S", "1500ms"},
        {KEY_WINDOW, "1h 30min", "90m"},
        {KEY_WINDOW, "1000h", "1000h"},
        {KEY_MAX_WAIT, "0", "0"},
        {KEY_MAX_WAIT, "0.5ms", "0.5ms"},
        {KEY_PROBE_INTERVAL, "0s", "off"},
        {KEY_DEADLINE, "off", "none"},
        {KEY_MAX_ATTEMPTS, "None", "unlimited"},
        {KEY_RUN_ALLOWANCE, "0", "0"},
        {KEY_RETRY_AFTER, "honour", "honor"},
        {KEY_BACKOFF, "0.1s .. 1m", "100ms..1m"},
        {KEY_BACKOFF, "1s..1s", "1s..1s"},
        {KEY_FAILURE_STATUSES, "5xx, 404 409,410,", "404,409-410,500-599"},
        {KEY_FAILURE_STATUSES, "none", "none"},
        {KEY_BUDGET, "Web-1.a_b", "Web-1.a_b"},
        {KEY_LOG, "STDERR", "stderr"},
        {KEY_LOG, "/var/log/Voil\u00E0", "/var/log/Voil\u00E0"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        if (!set(&examples[i]))
            fail_msg("%s", problems);
        assert_string_equal(value_of(examples[i].key), examples[i].expected);
    }
}

static void bad_values_are_explained_and_change_nothing(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {KEY_MODE, "enforced", "mode: \"enforced\" is not valid; use off, observe or enforce"},
        {KEY_MODE, "off observe", "is not valid"},
        {KEY_MODE, "\033[2J", "\"%1B[2J\""},
        {KEY_MODE, "", "is empty"},
        {KEY_BURST, "1000001", "is out of range; use a whole number from 0 to 1000000"},
        {KEY_BURST, "18446744073709551617", "is not valid"},
        {KEY_BURST, "-1", "is not valid"},
        {KEY_BURST, "1,000", "is not valid"},
        {KEY_BURST, "1.000", "is not valid"},
        {KEY_BURST, "off", "is not valid"},
        {KEY_RETRY_RATIO, "10", "is out of range"},
        {KEY_RETRY_RATIO, "0,1", "is not valid"},
        {KEY_RETRY_RATIO, "0.0001", "up to 3 decimals"},
        {KEY_WINDOW, "300", "has no unit; use a duration in ms, s, m or h"},
        {KEY_WINDOW, "1m30", "has no unit"},
        {KEY_WINDOW, "0", "is out of range"},
        {KEY_WINDOW, "999999999999h", "to 1000h"},
        {KEY_MAX_ATTEMPTS, "0", "from 1 to 1000000, or unlimited"},
        {KEY_BACKOFF, "10s..1s", "has a base above its cap"},
        {KEY_BACKOFF, "1s", "such as 100ms..10s"},
        {KEY_BACKOFF, "1s...5s", "is not valid"},
        {KEY_BACKOFF, "..", "is not valid"},
        {KEY_FAILURE_STATUSES, "429,200", "is out of range"},
        {KEY_FAILURE_STATUSES, "599-500", "runs backwards"},
        {KEY_FAILURE_STATUSES, "500-", "is not valid"},
        {KEY_BUDGET, "../other", "is not valid"},
        {KEY_BUDGET, "a/b", "is not valid"},
        {KEY_LOG, "stdout", "does not look like a file"},
        {KEY_LOG, "/a\nb", "control character"},
        {KEY_STRICT, "maybe", "use false or true"},
    };
    static struct settings defaults;
    read_valid("", NULL);
    defaults = settings;
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        if (set(&examples[i]))
            fail_msg("%s was accepted", examples[i].typed);
        assert_problem(examples[i].expected);
        assert_memory_equal(&settings, &defaults, sizeof settings);
    }
}

static void every_key_works_in_the_file_as_a_variable_and_as_a_flag(void **state)
{
    (void)state;
    for (enum key key = 0; key < KEY_COUNT; key++) {
        char value[64], line[128];
        read_valid("", NULL);
        snprintf(value, sizeof value, "%.60s", key == KEY_STRICT ? "false" : value_of(key));
        for (enum source source = SOURCE_FILE; source <= SOURCE_FLAG; source++) {
            const char *flags[KEY_COUNT] = {0};
            struct text text = text_in(line, sizeof line);
            config_add_name(&text, key, source);
            text_add(&text, "=");
            text_add(&text, value);
            flags[key] = source == SOURCE_FLAG ? value : NULL;
            assert_true(read_input((struct config_input){
                .snippet = source == SOURCE_FILE ? line : "",
                .environment = source == SOURCE_VARIABLE ? VARIABLES(line) : NULL,
                .flags = flags}));
            assert_int_equal(provenance.general.keys[key].source, source);
        }
    }
}

static void flag_beats_variable_beats_file(void **state)
{
    (void)state;
    const char *flags[KEY_COUNT] = {[KEY_BREAKER] = "3"};
    assert_true(read_input((struct config_input){
        .snippet = "breaker=1\nmax_attempts=1\nfree_repeats=1",
        .environment =
            VARIABLES("RETRYCAP_BREAKER=bad", "RETRYCAP_MAX_ATTEMPTS=2", "RETRYCAP_FREE_REPEATS="),
        .flags = flags}));
    assert_int_equal(settings.general.breaker, 3);
    assert_int_equal(settings.general.max_attempts, 2);
    assert_int_equal(settings.general.free_repeats, 1);
    assert_int_equal(provenance.general.keys[KEY_FREE_REPEATS].line, 3);
}

static void burst_follows_the_final_rate_unless_given(void **state)
{
    (void)state;
    read_valid("retries_per_minute=5", VARIABLES("RETRYCAP_RETRIES_PER_MINUTE=0"));
    assert_int_equal(settings.general.burst, 0);
    assert_true(settings.terms_given);
    read_valid("burst=9", VARIABLES("RETRYCAP_RETRIES_PER_MINUTE=2"));
    assert_int_equal(settings.general.burst, 9);
}

static void a_key_beside_strict_wins(void **state)
{
    (void)state;
    read_valid("max_attempts=unlimited", VARIABLES("RETRYCAP_STRICT=yes"));
    assert_int_equal(settings.general.max_attempts, NO_LIMIT);
    assert_int_equal(settings.general.permanent, TREAT_REFUSE);
    assert_int_equal(settings.general.unsafe_writes, TREAT_REFUSE);
    assert_string_equal(value_of(KEY_BACKOFF), "100ms..10s");
    read_valid("strict=true", VARIABLES("RETRYCAP_STRICT=0"));
    assert_int_equal(settings.general.permanent, TREAT_BUDGET);
}

static void only_reserved_variables_pass_unknown(void **state)
{
    (void)state;
    read_valid("", VARIABLES("RETRYCAP_RUN=/x", "RETRYCAP_STARTED=1", "RETRYCAP_COMPLAINED=1",
                             "RETRYCAP_REDIS_PASSWORD=x", "RETRYCAP=1", "RETRYCAP_BURST", ""));
    assert_false(read_input((struct config_input){
        .snippet = "", .environment = VARIABLES("RETRYCAP_BRUST=secret", "RETRYCAP_CONF=x")}));
    assert_string_equal(problems, "unknown variable RETRYCAP_BRUST; the nearest is RETRYCAP_BURST\n"
                                  "unknown variable RETRYCAP_CONF; the nearest is RETRYCAP_CONFIG");
}

static void paths_become_absolute(void **state)
{
    (void)state;
    assert_int_equal(chdir("/"), 0);
    read_valid("log=./a.jsonl\nstate_dir=~/state", VARIABLES("HOME=/home/app"));
    assert_int_equal(settings.log, LOG_FILE);
    assert_string_equal(settings.log_path, "/a.jsonl");
    assert_string_equal(settings.state_dir, "/home/app/state");
    assert_refused("log=~/a", "HOME is not set");
}

static void a_failed_load_observes_alone_and_keeps_errno(void **state)
{
    (void)state;
    memset(&settings, 0, sizeof settings);
    struct text problem = text_in(problems, sizeof problems);
    errno = EDOM;
    assert_false(config_load(&settings,
                             VARIABLES("RETRYCAP_CONFIG=/dev/null/x", "RETRYCAP_BUDGET=web",
                                       "RETRYCAP_BURST=x", "RETRYCAP_LOG=off"),
                             &problem));
    assert_int_equal(errno, EDOM);
    assert_string_equal(problems, "/dev/null/x: no such settings file");
    assert_int_equal(settings.general.mode, MODE_OBSERVE);
    assert_string_equal(settings.budget, "");
    assert_int_equal(settings.log, LOG_OFF);

    assert_refused("mode=off\nburst=x", "snippet:2: burst");
    assert_int_equal(settings.general.mode, MODE_OFF);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_as_documented),
        cmocka_unit_test(words_stand_for_their_enums),
        cmocka_unit_test(values_are_read_as_people_type_them),
        cmocka_unit_test(bad_values_are_explained_and_change_nothing),
        cmocka_unit_test(every_key_works_in_the_file_as_a_variable_and_as_a_flag),
        cmocka_unit_test(flag_beats_variable_beats_file),
        cmocka_unit_test(burst_follows_the_final_rate_unless_given),
        cmocka_unit_test(a_key_beside_strict_wins),
        cmocka_unit_test(only_reserved_variables_pass_unknown),
        cmocka_unit_test(paths_become_absolute),
        cmocka_unit_test(a_failed_load_observes_alone_and_keeps_errno),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
