/* retrycap fleet: its options. */
#include "../command.h"

#include "clock.h"
#include "member.h"
#include "sys.h"

#include <stdlib.h>

enum { MEMBERS_MAX = 1000000 };

enum {
    OPTION_REDIS,
    OPTION_CREDENTIALS,
    OPTION_MEMBERS,
    OPTION_TLS_CA,
    OPTION_TLS_CERT,
    OPTION_TLS_KEY,
    OPTION_LEAVE,
};

static const struct command_option options[] = {
    [OPTION_REDIS] = {"redis", "URL",
                      "redis://HOST[:PORT][/DB], rediss://... for TLS, or unix:///PATH[?db=DB]"},
    [OPTION_CREDENTIALS] = {"credentials", "FILE",
                            "the password on one line, or the ACL user and the password on two"},
    [OPTION_MEMBERS] = {"members", "N",
                        "until Redis is first reached, run on one of N shares of the rate"},
    [OPTION_TLS_CA] = {"tls-ca", "FILE", "certificates to trust instead of the system's"},
    [OPTION_TLS_CERT] = {"tls-cert", "FILE", "this machine's certificate, if Redis asks for one"},
    [OPTION_TLS_KEY] = {"tls-key", "FILE", "its key, unless that is in the same file"},
    [OPTION_LEAVE] = {"leave", NULL, "put the budget back on its own settings, and exit"},
    {0},
};

static bool read_server(const char *const *given, struct server *server, struct text *problem)
{
    if (!given[OPTION_REDIS])
        return say_problem(problem, "--redis is needed");
    const char *flaw = address_parse(given[OPTION_REDIS], &server->address);
    if (flaw)
        return say_problem(problem, "the --redis URL %s", flaw);

    struct tls_files *tls = &server->tls;
    *tls = (struct tls_files){given[OPTION_TLS_CA], given[OPTION_TLS_CERT], given[OPTION_TLS_KEY]};
    bool secure = server->address.transport == TRANSPORT_TLS;
    if (!secure && (tls->authority || tls->certificate || tls->key))
        return say_problem(problem, "the --tls options need a rediss:// URL");
    if (tls->key && !tls->certificate)
        return say_problem(problem, "--tls-key needs --tls-cert");

    const char *path = server->credentials_path = given[OPTION_CREDENTIALS];
    return (!secure || tls_check(tls, problem)) &&
           credentials_from_environment(&server->credentials, problem) &&
           (!path || credentials_from_file(&server->credentials, path, problem));
}

static bool read_members(const char *given, uint32_t *members, struct text *problem)
{
    if (!given)
        return true;
    uint64_t number = scan_number(&given);
    *members = (uint32_t)number;
    return (!*given && number >= 1 && number <= MEMBERS_MAX) ||
           say_problem(problem, "--members takes a whole number from 1 to 1000000");
}

static int fleet_main(const struct invocation *invocation)
{
    static struct server server;
    const char *const *given = invocation->options;
    char cause[PROBLEM_SIZE];
    struct text problem = text_in(cause, sizeof cause);
    uint32_t members = 0;

    /* An operand is not quoted: it is most likely a URL, and may hold a password. */
    if (invocation->operand_count)
        return command_usage_error(invocation, "fleet takes options only; the URL follows --redis");
    const struct settings *settings = command_settings(invocation, NULL);
    if (!settings)
        return EXIT_USAGE;
    if (!settings->budget[0])
        return command_usage_error(invocation, "name the budget to share, with --budget NAME");
    if (!given[OPTION_LEAVE] && !(read_server(given, &server, &problem) &&
                                  read_members(given[OPTION_MEMBERS], &members, &problem)))
        return command_usage_error(invocation, "%s", cause);

    if (given[OPTION_LEAVE] && seat_is_missing(settings)) {
        command_error("budget \"%s\" is in no fleet: there is no such budget", settings->budget);
        return EXIT_SUCCESS;
    }

    struct seat seat;
    if (!seat_take(&seat, settings, &problem)) {
        command_error("%s", cause);
        return EXIT_FAILURE;
    }
    if (!given[OPTION_LEAVE])
        return member_run(&seat, &server, members);
    if (budget_in_fleet(&seat.state->budget))
        lease_end(&seat.state->budget, clock_now_ns());
    else
        command_error("budget \"%s\" is in no fleet", settings->budget);
    seat_give_up(&seat);
    return EXIT_SUCCESS;
}

const struct command fleet_command = {
    .name = "fleet",
    .summary = "share a named budget between machines, through Redis or Valkey",
    .usage = "--budget NAME --redis URL [OPTIONS]",
    .description =
        "Feeds this machine's named budget from one bucket in Redis, until it is stopped. Run it "
        "once on each machine, as the user whose programs have `budget = NAME`. Without Redis, or "
        "without this process, the machine falls back to its share of the rate within 5 s.\n"
        "The first member sets the fleet's rate and burst; `retrycap set` on any member changes "
        "them. The password and ACL user come from " PASSWORD_VARIABLE " and " USER_VARIABLE
        ", or from a file.",
    .example = "retrycap fleet --budget payments --redis redis://redis.internal:6379",
    .options = options,
    .setting_flags = SETTING_FLAG(KEY_BUDGET) | SETTING_FLAG(KEY_STATE_DIR) |
                     SETTING_FLAG(KEY_RETRIES_PER_MINUTE) | SETTING_FLAG(KEY_BURST),
    .main = fleet_main,
};
