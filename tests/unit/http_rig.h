/* Plays a conversation through a stream, and writes down what its owner is told.
 *
 * In a conversation TURN hands over from the client, who begins, to the server and back. A request
 * is refused if its path has a '!'. The server closes the connection at the end. */
#ifndef RETRYCAP_TESTS_HTTP_RIG_H
#define RETRYCAP_TESTS_HTTP_RIG_H

#include "config.h"
#include "stream.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TURN "~"

struct transcript {
    char story[4096]; /* "GET shop:80/a; 503 transient; " */
    uint64_t calls[8];
    size_t call_count;
    uint64_t all_facts;
};

static struct {
    struct settings settings;
    struct budget budget;
    struct core core;
    _Atomic uint64_t unfinished[UNFINISHED_MAX];
    struct transcript transcript;
} rig;

__attribute__((format(printf, 1, 2))) static inline void rig_tell(const char *format, ...)
{
    char *story = rig.transcript.story;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(story + strlen(story), sizeof rig.transcript.story - strlen(story), format,
              arguments);
    va_end(arguments);
}

static inline enum admission rig_admit(struct stream *stream, struct attempt *attempt)
{
    (void)stream;
    struct transcript *transcript = &rig.transcript;
    const struct subject *subject = &attempt->subject;
    const struct facts *facts = &attempt->facts;
    rig_tell("%s %s:%u%s%s; ", subject->method, subject->place.host, subject->place.port,
             subject->place.kind == KIND_REQUEST ? subject->path : "",
             facts->observe_only ? " early" : "");
    transcript->calls[transcript->call_count++ % COUNT_OF(transcript->calls)] = facts->identity;
    transcript->all_facts = hash_pair(transcript->all_facts + facts->identity,
                                      facts->idempotency_key + facts->declared_retries);
    return strchr(subject->path, '!') && !facts->observe_only ? ADMIT_REFUSED : ADMIT_GOES;
}

static inline void rig_settle(struct attempt *attempt, const struct result *result)
{
    (void)attempt;
    rig_tell("%u %s; ", result->status, outcome_words[result->outcome]);
}

static inline void rig_take_back(struct attempt *attempt, const struct result *result)
{
    (void)attempt;
    rig_tell("now %s; ", outcome_words[result->outcome]);
}

static inline void rig_reset(void)
{
    char said[256];
    struct text problems = text_in(said, sizeof said);
    if (!rig.core.settings &&
        !config_read(&rig.settings, &(struct config_input){.snippet = ""}, NULL, &problems))
        abort();
    rig.core.settings = &rig.settings;
    rig.core.budget = &rig.budget;
    STORE(rig.budget.serial, 0);
    for (size_t i = 0; i < UNFINISHED_MAX; i++)
        STORE(rig.unfinished[i], 0);
    rig.transcript = (struct transcript){0};
}

/* From 1 to `length`, and mostly small. Seed 0 always gives `length`. */
static inline size_t rig_piece(uint64_t *seed, size_t length)
{
    if (!*seed)
        return length;
    *seed = hash_pair(*seed, 0);
    return 1 + (*seed >> 8) % min_u64(length, UINT64_C(1) << (*seed % 4 * 4));
}

/* Each piece is a copy, so that a sanitizer sees a read beyond it or after it is gone. A write may
 * be short, and then the rest is offered again. */
static inline void rig_turn(struct stream *stream, bool client, struct span text, uint64_t *seed)
{
    for (size_t done = 0, size; done < span_length(text); done += size) {
        size = rig_piece(seed, span_length(text) - done);
        char *piece = malloc(size);
        if (!piece)
            abort();
        memcpy(piece, text.start + done, size);
        if (client) {
            stream_offer(stream, stream->written, piece, size);
            size = rig_piece(seed, size);
            stream_wrote(stream, min_u64(size, excess(stream->cut, stream->written)));
        } else if (!stream_is_broken(stream)) {
            stream_received(stream, piece, size);
        }
        free(piece);
    }
}

/* `seed` chooses how the bytes are split; 0 leaves each turn whole. */
static inline struct transcript rig_play(struct span conversation, uint64_t seed)
{
    static const struct stream_owner owner = {rig_admit, rig_settle, rig_take_back, rig.unfinished};
    static const struct place peer = {.host = "peer", .port = 8080};
    struct stream stream;
    memset(&stream, (int)seed, sizeof stream); /* nothing may depend on what was there */
    rig_reset();
    stream_prepare(&stream, &owner, &rig.core, false);
    stream_open(&stream, 0, &peer);
    bool client = true;
    for (size_t at = 0; at < span_length(conversation); client = !client) {
        struct span text = span_at(conversation.start + at, 0);
        while (at < span_length(conversation) && conversation.start[at++] != TURN[0])
            text.end++;
        rig_turn(&stream, client, text, &seed);
    }
    stream_end(&stream, ENDING_CLOSED);
    return rig.transcript;
}

static inline bool transcripts_agree(const struct transcript *a, const struct transcript *b)
{
    return !strcmp(a->story, b->story) && a->all_facts == b->all_facts;
}

#endif
