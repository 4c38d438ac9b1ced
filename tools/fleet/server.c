#include "server.h"

#include "../common/say.h"

#include <errno.h>
#include <string.h>

static const struct timeval patience = {.tv_sec = 1};

#define NOT_ALLOWED "the ACL user may not run the fleet's commands on the keys retrycap:*"
#define NO_PASSWORD "it needs a password: set " PASSWORD_VARIABLE " or use --credentials FILE"
#define WRONG_PASSWORD "wrong password, or an unknown or disabled user"
#define NEEDLESS_PASSWORD "a password was given, but the server has none"

/* Servers quote users and arguments in these, so they get words of our own. */
static const struct refusal {
    const char *mark;
    const char *meaning;
} refusals[] = {
    {"NOAUTH", NO_PASSWORD},
    {"unauthenticated", NO_PASSWORD},
    {"WRONGPASS", WRONG_PASSWORD},
    {"invalid password", WRONG_PASSWORD},
    {"without any password configured", NEEDLESS_PASSWORD},
    {"no password is set", NEEDLESS_PASSWORD},
    {"NOPERM", NOT_ALLOWED},
    {"ACL failure", NOT_ALLOWED},
    {"user executing the script", NOT_ALLOWED},
    {"MOVED", "another node of this cluster holds the budget's keys; give that node's address"},
    {"DB index is out of range", "it has no database with that number"},
    {"unknown command", "it lacks a command that the fleet needs (AUTH, SCRIPT LOAD, EVALSHA)"},
};

void server_close(struct server *server)
{
    redisFree(server->context);
    server->context = NULL;
}

static bool quotes(const char *message, const char *secret)
{
    return *secret && strstr(message, secret);
}

static void explain_reply(struct server *server, const char *message, struct text *problem)
{
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        if (strstr(message, refusals[i].mark)) {
            server->turned_away = true;
            text_add(problem, refusals[i].meaning);
            return;
        }
    }
    if (quotes(message, server->credentials.user) || quotes(message, server->credentials.password))
        message = "an error, which is not shown because it quotes the credentials";
    text_add(problem, "it answered: ");
    text_add_foreign(problem, message, strlen(message));
}

static void explain_silence(const redisContext *context, int error, struct text *problem)
{
    if (!context)
        text_add(problem, strerror(ENOMEM));
    else if (context->err == REDIS_ERR_PROTOCOL)
        text_add(problem, "the answer is not in Redis's protocol");
    else if (context->err != REDIS_ERR_EOF && error == EAGAIN)
        text_add(problem, "no answer within 1 s");
    else
        text_add(problem, context->errstr);
}

redisReply *server_command(struct server *server, int count, const char **words,
                           struct text *problem)
{
    errno = 0;
    redisReply *reply = redisCommandArgv(server->context, count, words, NULL);
    if (reply && reply->type != REDIS_REPLY_ERROR)
        return reply;
    if (reply)
        explain_reply(server, reply->str, problem);
    else
        explain_silence(server->context, errno, problem);
    freeReplyObject(reply);
    server_close(server);
    return NULL;
}

static bool tell(struct server *server, int count, const char **words, struct text *problem)
{
    redisReply *reply = server_command(server, count, words, problem);
    bool done = reply != NULL;
    freeReplyObject(reply);
    return done;
}

static bool dial(struct server *server, struct text *problem)
{
    const struct address *address = &server->address;
    redisContext *context = address->transport == TRANSPORT_UNIX
                                ? redisConnectUnixWithTimeout(address->host, patience)
                                : redisConnectWithTimeout(address->host, address->port, patience);
    server->context = context;
    if (!context || context->err || redisSetTimeout(context, patience) != REDIS_OK) {
        explain_silence(context, 0, problem);
        return false;
    }
    return address->transport != TRANSPORT_TLS ||
           tls_start(context, &server->tls, address->host, problem);
}

static bool log_in(struct server *server, struct text *problem)
{
    struct credentials *credentials = &server->credentials;
    if (server->credentials_path &&
        !credentials_from_file(credentials, server->credentials_path, problem))
        return false;
    if (credentials->user[0])
        return tell(server, 3, (const char *[]){"AUTH", credentials->user, credentials->password},
                    problem);
    return !credentials->password[0] ||
           tell(server, 2, (const char *[]){"AUTH", credentials->password}, problem);
}

static bool choose_database(struct server *server, struct text *problem)
{
    struct phrase number = say("%u", server->address.database);
    return !server->address.database ||
           tell(server, 2, (const char *[]){"SELECT", number.text}, problem);
}

static bool load_script(struct server *server, const char *script, struct text *problem)
{
    redisReply *reply =
        server_command(server, 3, (const char *[]){"SCRIPT", "LOAD", script}, problem);
    bool loaded = reply && reply->type == REDIS_REPLY_STRING && reply->len == SCRIPT_ID_SIZE - 1;
    if (loaded)
        memcpy(server->script_id, reply->str, SCRIPT_ID_SIZE);
    else if (reply)
        text_add(problem, "it gave the fleet's script no id");
    freeReplyObject(reply);
    return loaded;
}

bool server_open(struct server *server, const char *script, struct text *problem)
{
    server->turned_away = false;
    if (server->context ||
        (dial(server, problem) && log_in(server, problem) && choose_database(server, problem) &&
         load_script(server, script, problem)))
        return true;
    server_close(server);
    return false;
}
