#include "member.h"

#include "../command.h"
#include "board.h"
#include "clock.h"
#include "hash.h"
#include "sys.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REDIAL_NS (500 * MS_NS) /* and up to as much again, so that members do not come in step */

struct member {
    struct seat *seat;
    struct server *server;
    struct fleet_board *board;
    struct lease lease;
    uint64_t id; /* follows the state file, so a restarted process is the same member */
    uint64_t redial_ns;
    bool has_linked;
    char trouble[FLEET_ERROR_SIZE]; /* the last that was said; empty while all is well */
    struct terms said_own, said_fleet;
};

static void report_trouble(struct member *member, const char *cause)
{
    const struct address *address = &member->server->address;
    char bytes[FLEET_ERROR_SIZE];
    struct text message = text_in(bytes, sizeof bytes);
    text_add(&message, "Redis at ");
    if (address->transport == TRANSPORT_UNIX)
        text_add_foreign(&message, address->host, sizeof address->host);
    else
        text_add_destination(&message, address->host, HOST_SIZE / 2, address->port);
    text_add(&message, ": ");
    text_add(&message, cause);
    board_note_error(member->board, bytes, clock_now_ns());
    if (strcmp(bytes, member->trouble) != 0)
        command_error("%s", bytes);
    memcpy(member->trouble, bytes, sizeof bytes);
    member->redial_ns = clock_now_ns() + REDIAL_NS + sys_random() % REDIAL_NS;
}

static void report_link(struct member *member, const struct grant *grant)
{
    const struct settings *settings = member->seat->settings;
    struct terms fleet = terms_of(grant->retries_per_minute, grant->burst);
    bool news = !member->has_linked || !same_terms(fleet, member->said_fleet);
    if (news || member->trouble[0])
        command_error("linked to fleet \"%s\": %u retries a minute, burst %u, members %u",
                      settings->budget, grant->retries_per_minute, grant->burst, grant->members);

    /* Programs that join the budget have settings too. Defaults are nobody's wish. */
    struct terms own = budget_asked_terms(member->lease.budget);
    struct terms usual = policy_terms(&settings->general);
    bool wished = settings->terms_given || !same_terms(own, usual);
    if (wished && !same_terms(own, fleet) && (news || !same_terms(own, member->said_own))) {
        char message[FLEET_ERROR_SIZE];
        snprintf(message, sizeof message,
                 "this machine's settings say %u retries a minute (burst %u), but the fleet's %u "
                 "(burst %u) apply; `retrycap set` changes them for all",
                 own.per_minute_milli / TOKEN, own.burst_milli / TOKEN, grant->retries_per_minute,
                 grant->burst);
        command_error("%s", message);
        board_note_error(member->board, message, clock_now_ns());
    }
    member->said_own = own;
    member->said_fleet = fleet;
    member->trouble[0] = '\0';
    member->has_linked = true;
}

static enum answer visit(struct member *member, struct request request)
{
    char cause[FLEET_ERROR_SIZE];
    struct text problem = text_in(cause, sizeof cause);
    if (!exchange_prepare(member->server, &problem)) {
        report_trouble(member, cause);
        return ANSWER_NOT_SENT;
    }
    bool leaving = request.errand == ERRAND_LEAVE;
    uint64_t asked_ns = clock_now_ns();
    struct grant grant;
    request.budget_name = member->seat->settings->budget;
    request.member = member->id;
    request.known = member->board;
    request.ask = lease_ask(&member->lease, leaving, asked_ns);
    if (!exchange(member->server, &request, &grant, &problem)) {
        report_trouble(member, cause);
        return ANSWER_UNCONFIRMED;
    }
    if (leaving) {
        lease_fall_back(member->lease.budget, terms_of(grant.retries_per_minute, grant.burst),
                        grant.members, clock_now_ns());
        return ANSWER_DONE;
    }
    lease_accept(&member->lease, &request.ask, &grant, asked_ns, clock_now_ns());
    report_link(member, &grant);
    return ANSWER_DONE;
}

/* An order from `set` or `reset` if there is one. Else a member that starts with terms of its own
 * offers them, and they are taken if it has the fleet to itself. */
static struct request request_for(const struct member *member, const struct order *order)
{
    const struct settings *settings = member->seat->settings;
    if (order->kind)
        return (struct request){.errand = order->kind == ORDER_SET ? ERRAND_SET : ERRAND_RESET,
                                .new_retries_per_minute = order->retries_per_minute,
                                .new_burst = order->burst};
    bool offering = settings->terms_given && !member->has_linked;
    return (struct request){.errand = offering ? ERRAND_SET_IF_ALONE : ERRAND_NONE,
                            .new_retries_per_minute = settings->general.retries_per_minute,
                            .new_burst = settings->general.burst};
}

static void sit_down(struct member *member, uint32_t members)
{
    struct state *state = member->seat->state;
    struct budget *budget = &state->budget;
    const struct address *address = &member->server->address;
    struct fleet_board *board = member->board = &budget->fleet.board;
    member->lease = (struct lease){.budget = budget};
    member->id = state->run.id;
    order_take(board); /* left by a `set` that was killed */

    /* What one server said must not be passed off to another as that one's lost memory. */
    uint64_t server = hash_pair(hash_bytes(address->host, strlen(address->host)),
                                (uint64_t)address->database << 16 | address->port);
    if (SWAP(board->server, server) != server) {
        STORE(board->heard_server_ms, 0);
        STORE(board->terms_server_ms, 0);
    }
    if (budget_in_fleet(budget))
        return;
    struct terms own = bucket_terms(&budget->bucket);
    STORE(board->retries_per_minute, own.per_minute_milli / TOKEN);
    STORE(board->burst, own.burst_milli / TOKEN);
    STORE(board->members, members);
    if (members)
        lease_fall_back(budget, own, members, clock_now_ns());
}

static void stand_up(struct member *member)
{
    if (member->has_linked && member->server->context)
        visit(member, (struct request){.errand = ERRAND_LEAVE});
    STORE(member->board->running_until_ns, 0);
    seat_give_up(member->seat);
}

/* Programs that still have the old file stay on its share. */
static bool change_seats(struct member *member)
{
    char cause[PROBLEM_SIZE];
    struct text problem = text_in(cause, sizeof cause);
    uint32_t members = LOAD(member->board->members);
    command_error("%s was removed or replaced; feeding the new one", member->seat->path);
    stand_up(member);
    if (!seat_take(member->seat, member->seat->settings, &problem)) {
        command_error("%s", cause);
        return false;
    }
    sit_down(member, members);
    return true;
}

int member_run(struct seat *seat, struct server *server, uint32_t members)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    signal(SIGPIPE, SIG_IGN);

    struct member member = {.seat = seat, .server = server};
    int status = EXIT_SUCCESS;
    sit_down(&member, members);
    do {
        uint64_t now_ns = clock_now_ns();
        STORE(member.board->running_until_ns, now_ns + LINK_NS);
        bool due = lease_watch(&member.lease, now_ns) && now_ns >= member.redial_ns;
        if (due && seat_is_lost(seat) && !change_seats(&member))
            return EXIT_FAILURE;
        struct order order = order_take(member.board);
        if (!due && !order.kind)
            continue;
        enum answer answer = visit(&member, request_for(&member, &order));
        if (order.kind)
            order_answer(member.board, &order, answer);
        /* Once it has worked, the fault is more likely at the server, and will be mended there. */
        if (server->turned_away && !member.has_linked)
            status = EXIT_FAILURE;
    } while (!status && sigtimedwait(&stops, NULL, &(struct timespec){0, LEASE_TICK_NS}) < 0);
    stand_up(&member);
    server_close(server);
    return status;
}
