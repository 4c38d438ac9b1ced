/* Drives llhttp over one message, and gathers its headers from their pieces. */
#include "message.h"

#include <string.h>

static struct message *message_of(llhttp_t *parser)
{
    return (struct message *)parser;
}

void message_start(struct message *message, struct stream *stream, llhttp_type_t type,
                   const llhttp_settings_t *settings)
{
    llhttp_init(&message->parser, type, settings);
    /* Odd bytes in a value do not change where a message ends. */
    llhttp_set_lenient_headers(&message->parser, 1);
    message->parser.data = stream;
    message->part = MESSAGE_HEAD;
    message->head_bytes = 0;
    message->name_length = 0;
    message->header = NULL;
}

size_t message_parse(struct message *message, const char *bytes, size_t length)
{
    bool in_head = message->part == MESSAGE_HEAD;
    if (in_head)
        length = min_u64(length, HEAD_MAX - message->head_bytes);
    llhttp_resume(&message->parser);
    llhttp_errno_t error = llhttp_execute(&message->parser, bytes, length);
    if (error == HPE_PAUSED)
        return (size_t)(llhttp_get_error_pos(&message->parser) - bytes);
    message->head_bytes += in_head ? (uint32_t)length : 0;
    if (error != HPE_OK || (message->part == MESSAGE_HEAD && message->head_bytes >= HEAD_MAX))
        stream_end(message->parser.data, ENDING_UNSEEN);
    return length;
}

static void gather(char *kept, size_t capacity, uint32_t *kept_length, const char *bytes,
                   size_t length)
{
    length = min_u64(length, capacity - *kept_length);
    memcpy(kept + *kept_length, bytes, length);
    *kept_length += (uint32_t)length;
}

int message_on_name(llhttp_t *parser, const char *bytes, size_t length)
{
    struct message *message = message_of(parser);
    gather(message->name, sizeof message->name, &message->name_length, bytes, length);
    return PARSE_ON;
}

/* Trailers come this way too, and mean nothing. */
int message_on_name_complete(llhttp_t *parser)
{
    struct message *message = message_of(parser);
    struct slice name = {message->name, message->name_length};
    message->header = message->part == MESSAGE_HEAD ? header_named(name) : NULL;
    message->name_length = 0;
    message->value_length = 0;
    return PARSE_ON;
}

int message_on_value(llhttp_t *parser, const char *bytes, size_t length)
{
    struct message *message = message_of(parser);
    if (message->header)
        gather(message->value, sizeof message->value, &message->value_length, bytes, length);
    return PARSE_ON;
}

int message_on_complete(llhttp_t *parser)
{
    message_of(parser)->part = MESSAGE_DONE;
    return HPE_PAUSED;
}
