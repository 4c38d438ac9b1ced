#include "exchange.h"

#include <inttypes.h>
#include <stdio.h>

static const unsigned char script[] = {
#include "fleet/bucket.lua.inc"
    0};

static const char *const key_names[] = {"bucket", "members", "queue"};

static const char *const errand_words[] = {[ERRAND_NONE] = "none",
                                           [ERRAND_SET] = "set",
                                           [ERRAND_SET_IF_ALONE] = "set-if-alone",
                                           [ERRAND_RESET] = "reset",
                                           [ERRAND_LEAVE] = "leave"};

enum field {
    FIELD_SERVER_MS,
    FIELD_TERMS_SERVER_MS,
    FIELD_RATE,
    FIELD_BURST,
    FIELD_MEMBERS,
    FIELD_MISSING,
    FIELD_FLEET_MILLI,
    FIELD_FULL,
    FIELD_TOKENS,
    FIELD_WAIT_MS,
    FIELD_COUNT
};

bool exchange_prepare(struct server *server, struct text *problem)
{
    return server_open(server, (const char *)script, problem);
}

static int64_t figure_or_none(uint32_t figure)
{
    return figure == NO_LIMIT ? -1 : (int64_t)figure;
}

static redisReply *call_script(struct server *server, const struct request *request,
                               struct text *problem)
{
    const struct fleet_board *known = request->known;
    const int64_t numbers[] = {LINK_NS / MS_NS,
                               figure_or_none(request->new_retries_per_minute),
                               figure_or_none(request->new_burst),
                               (int64_t)min_u64(LOAD(known->retries_per_minute), RATE_MAX),
                               (int64_t)min_u64(LOAD(known->burst), RATE_MAX),
                               (int64_t)LOAD(known->terms_server_ms),
                               LOAD(known->members),
                               (int64_t)LOAD(known->heard_server_ms),
                               request->ask.holds,
                               request->ask.returns,
                               request->ask.wants,
                               request->ask.needy,
                               request->ask.minted};
    char keys[COUNT_OF(key_names)][NAME_SIZE + 32], digits[COUNT_OF(numbers)][24], member[24];
    const char *words[5 + COUNT_OF(keys) + COUNT_OF(digits)] = {"EVALSHA", server->script_id, "3"};
    int count = 3;
    /* The braces keep the keys in one slot of a cluster. */
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        snprintf(keys[i], sizeof keys[i], "retrycap:{%s}:%s", request->budget_name, key_names[i]);
        words[count++] = keys[i];
    }
    snprintf(member, sizeof member, "%016" PRIx64, request->member);
    words[count++] = member;
    words[count++] = errand_words[request->errand];
    for (size_t i = 0; i < COUNT_OF(digits); i++) {
        snprintf(digits[i], sizeof digits[i], "%" PRId64, numbers[i]);
        words[count++] = digits[i];
    }
    return server_command(server, count, words, problem);
}

static bool read_grant(const redisReply *reply, const struct lease_ask *ask, struct grant *grant)
{
    uint64_t fields[FIELD_COUNT];
    if (reply->type != REDIS_REPLY_ARRAY || reply->elements != FIELD_COUNT)
        return false;
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (reply->element[i]->type != REDIS_REPLY_INTEGER)
            return false;
        fields[i] = (uint64_t)reply->element[i]->integer;
    }
    bool ever = fields[FIELD_WAIT_MS] < INT64_MAX / MS_NS;
    *grant = (struct grant){.server_ms = fields[FIELD_SERVER_MS],
                            .terms_server_ms = fields[FIELD_TERMS_SERVER_MS],
                            .retries_per_minute = (uint32_t)fields[FIELD_RATE],
                            .burst = (uint32_t)fields[FIELD_BURST],
                            .members = (uint32_t)fields[FIELD_MEMBERS],
                            .missing = (uint32_t)fields[FIELD_MISSING],
                            .fleet_milli = fields[FIELD_FLEET_MILLI],
                            .fleet_full = fields[FIELD_FULL],
                            .tokens = (uint32_t)fields[FIELD_TOKENS],
                            .wait_ns = ever ? fields[FIELD_WAIT_MS] * MS_NS : NEVER};
    return fields[FIELD_RATE] <= RATE_MAX && fields[FIELD_BURST] <= RATE_MAX && grant->members &&
           fields[FIELD_TOKENS] <= ask->wants;
}

bool exchange(struct server *server, const struct request *request, struct grant *grant,
              struct text *problem)
{
    redisReply *reply = call_script(server, request, problem);
    bool granted = reply && read_grant(reply, &request->ask, grant);
    if (reply && !granted)
        text_add(problem, "the fleet's keys hold impossible values; delete them");
    freeReplyObject(reply);
    return granted;
}
