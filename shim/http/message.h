/* What the two directions of a stream have in common. */
#ifndef RETRYCAP_MESSAGE_H
#define RETRYCAP_MESSAGE_H

#include "stream.h"

enum { PARSE_ON = 0, PARSE_STOP = -1 };

void message_start(struct message *message, struct stream *stream, llhttp_type_t type,
                   const llhttp_settings_t *settings);

/* Parses up to the next pause, and returns how many bytes that took. On bad framing or an oversize
 * head it stops the stream. */
size_t message_parse(struct message *message, const char *bytes, size_t length);

/* llhttp callbacks. */
int message_on_name(llhttp_t *parser, const char *bytes, size_t length);
int message_on_name_complete(llhttp_t *parser);
int message_on_value(llhttp_t *parser, const char *bytes, size_t length);
int message_on_complete(llhttp_t *parser);

static inline struct slice message_value(const struct message *message)
{
    return slice_trimmed((struct slice){message->value, message->value_length});
}

static inline bool is_parsed(const struct stream *stream)
{
    return !stream->stopped && !stream->opaque;
}

/* requests.c. Remembers the head of a request whose end will not be seen, if there is one. */
void request_note_unfinished(const struct stream *stream);

/* Judges a request that was answered before it was complete. */
bool request_judge_early(struct stream *stream);

#endif
