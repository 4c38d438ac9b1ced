/* What the files of a stream offer one another. */
#ifndef RETRYCAP_MESSAGE_H
#define RETRYCAP_MESSAGE_H

#include "stream.h"

enum { PARSE_ON = 0, PARSE_STOP = -1 };

/* It is only the start of its header. In a request the stream's hasher has the rest. */
static inline bool is_long(struct span line)
{
    return span_length(line) == LINE_KEPT;
}

/* How one direction is read. */
struct dialect {
    llhttp_type_t type;
    llhttp_settings_t callbacks; /* none of them for headers */

    void (*on_header)(struct stream *stream, const struct known_header *header, struct span line);
};

/* message.c */
void message_start(struct message *message, struct stream *stream, const struct dialect *dialect);

/* For a message whose start line, of `length` bytes, `parser` has read before. */
void message_start_after(struct message *message, const llhttp_t *parser, uint32_t length);

/* Parses up to the end of the head or of the message, and returns how many bytes that took. On bad
 * framing or an oversize head it stops the stream. */
size_t message_parse(struct message *message, const struct dialect *dialect, struct span bytes);

/* An llhttp callback. */
int message_on_complete(llhttp_t *parser);

/* requests.c. Remembers the head of a request whose end will not be seen, if there is one. */
void request_note_unfinished(const struct stream *stream);

/* Judges a request that was answered before it was complete. */
bool request_judge_early(struct stream *stream);

/* replies.c */
void reply_prepare(struct stream *stream);

/* Settles a reply whose head will not be finished, if its status is enough to go by. Returns how
 * the stream has ended for the rest. */
enum ending reply_break_off(struct stream *stream, enum ending ending);

/* A reply is in progress that only the connection's end can end. */
static inline bool reply_runs_to_close(const struct stream *stream)
{
    return stream->reply.part == MESSAGE_BODY &&
           stream->reply.parser.finish == HTTP_FINISH_SAFE_WITH_CB;
}

static inline struct exchange *oldest_exchange(struct stream *stream)
{
    return &stream->exchanges[stream->first];
}

/* There is none if a signal handler has connected the descriptor anew in the middle of a reply. */
static inline void drop_oldest_exchange(struct stream *stream)
{
    stream->first = (stream->first + 1) % PIPELINE_MAX;
    stream->count -= stream->count > 0;
}

#endif
