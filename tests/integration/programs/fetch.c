/* A libcurl program whose arguments are its script, run from left to right:
 *
 *     fetch url=http://127.0.0.1:8080/orders post=one go=3 new url=... go
 *
 * go[=N] makes N transfers on the current handle. Each prints "CURLCODE STATUS ERROR-BUFFER". The
 * exit status is 0 if the last one got a status below 400. The other words are in the tables. */
#define CURL_DISABLE_DEPRECATION
#define CURL_DISABLE_TYPECHECK
#include "multi_loops.h"

#include "../../../shim/hooks/curl/newer.h"

#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

static CURL *easy;
static CURLM *multi;
static CURLU *parsed_url;
static void (*turn)(CURLM *);
static struct curl_slist *headers;
static char error_buffer[CURL_ERROR_SIZE];
static char borrowed_body[64];
static const char *stream_text, *stream_position;
static bool succeeded;

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

static size_t discard(char *bytes, size_t size, size_t count, void *context)
{
    (void)bytes, (void)context;
    return size * count;
}

/* Makes a transfer of its own to the URL in `context`, from inside another. */
static size_t fetch_inside(char *bytes, size_t size, size_t count, void *context)
{
    CURL *inner = curl_easy_init();
    curl_easy_setopt(inner, CURLOPT_URL, context);
    curl_easy_setopt(inner, CURLOPT_WRITEFUNCTION, discard);
    printf("inner %d\n", curl_easy_perform(inner));
    curl_easy_cleanup(inner);
    return discard(bytes, size, count, context);
}

static size_t read_stream(char *bytes, size_t size, size_t count, void *context)
{
    (void)context;
    size_t length = strnlen(stream_position, size * count);
    memcpy(bytes, stream_position, length);
    stream_position += length;
    return length;
}

static int before_request(void *context, char *peer, char *local, int peer_port, int local_port)
{
    (void)peer, (void)local, (void)peer_port, (void)local_port;
    printf("prereq %s\n", (char *)context);
    return strcmp(context, "abort") == 0 ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static CURLcode perform_on_multi(void)
{
    CURLMsg *message;
    int left;
    if (curl_multi_add_handle(multi, easy) != CURLM_OK)
        errx(2, "curl_multi_add_handle failed");
    while (!(message = curl_multi_info_read(multi, &left)))
        turn(multi);
    if (message->easy_handle != easy)
        errx(2, "a message for another handle");
    CURLcode code = message->data.result;
    curl_multi_remove_handle(multi, easy);
    return code;
}

static void go(const char *times)
{
    for (long left = *times ? number(times) : 1; left > 0; left--) {
        long status;
        char *private;
        stream_position = stream_text;
        CURLcode code = turn ? perform_on_multi() : curl_easy_perform(easy);
        curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
        curl_easy_getinfo(easy, CURLINFO_PRIVATE, &private);
        printf("%d %ld%s%s\n", code, status, code ? " " : "", code ? error_buffer : "");
        if (private)
            printf("private %s\n", private);
        succeeded = code == CURLE_OK && status < 400;
    }
}

static void set_defaults(void)
{
    headers = NULL;
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, error_buffer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, discard);
}

static void new_handle(const char *unused)
{
    (void)unused;
    curl_easy_cleanup(easy);
    easy = curl_easy_init();
    set_defaults();
}

static void reset_handle(const char *unused)
{
    (void)unused;
    curl_easy_reset(easy);
    set_defaults();
}

static void duplicate_handle(const char *unused)
{
    (void)unused;
    CURL *copy = curl_easy_duphandle(easy);
    curl_easy_cleanup(easy);
    easy = copy;
}

static void use_loop(const char *name)
{
    multi = curl_multi_init();
    turn = strcmp(name, "poll") == 0    ? turn_poll
           : strcmp(name, "fdset") == 0 ? turn_fdset
                                        : turn_socket_action;
    if (turn == turn_socket_action)
        use_socket_action(multi);
}

/* After the first time, the URL changes with no setopt. */
static void set_parsed_url(const char *url)
{
    if (!parsed_url) {
        parsed_url = curl_url();
        curl_easy_setopt(easy, CURLOPT_CURLU, parsed_url);
    }
    curl_url_set(parsed_url, CURLUPART_URL, url, 0);
}

/* After the first time, the body changes with no setopt. */
static void set_borrowed_body(const char *body)
{
    if (!*borrowed_body)
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, borrowed_body);
    snprintf(borrowed_body, sizeof borrowed_body, "%s", body);
}

/* An empty one removes them all. */
static void add_header(const char *header)
{
    headers = *header ? curl_slist_append(headers, header) : NULL;
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
}

/* TEXT, or @FILE. */
static void set_mime(const char *content)
{
    curl_mime *mime = curl_mime_init(easy);
    curl_mimepart *part = curl_mime_addpart(mime);
    curl_mime_name(part, "file");
    if (*content == '@')
        curl_mime_filedata(part, content + 1);
    else
        curl_mime_data(part, content, CURL_ZERO_TERMINATED);
    curl_easy_setopt(easy, CURLOPT_MIMEPOST, mime);
}

static void set_form(const char *content)
{
    struct curl_httppost *first = NULL, *last = NULL;
    curl_formadd(&first, &last, CURLFORM_COPYNAME, "file", CURLFORM_COPYCONTENTS, content,
                 CURLFORM_END);
    curl_easy_setopt(easy, CURLOPT_HTTPPOST, first);
}

static void set_stream(const char *text)
{
    stream_text = text;
    curl_easy_setopt(easy, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(easy, CURLOPT_READFUNCTION, read_stream);
    curl_easy_setopt(easy, CURLOPT_READDATA, text);
}

static void set_inner_url(const char *url)
{
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, fetch_inside);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, url);
}

static void set_prereq(const char *context)
{
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, before_request);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, context);
}

static void set_trusted(const char *pem)
{
    struct curl_blob blob = {.data = (void *)pem, .len = strlen(pem), .flags = CURL_BLOB_COPY};
    curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, &blob);
}

static void set_resume(const char *offset)
{
    curl_easy_setopt(easy, CURLOPT_RESUME_FROM_LARGE, (curl_off_t)number(offset));
}

/* Waits until this many processes in the working directory have got here. */
static void meet(const char *count)
{
    struct stat status;
    int fd = open("meeting", O_WRONLY | O_APPEND | O_CREAT, 0600);
    if (fd < 0 || write(fd, "+", 1) != 1)
        err(2, "meeting");
    while (!fstat(fd, &status) && status.st_size < number(count))
        poll(NULL, 0, 10);
    close(fd);
}

static void sleep_ms(const char *duration)
{
    poll(NULL, 0, (int)number(duration));
}

static const struct {
    const char *word;
    void (*act)(const char *value);
} actions[] = {
    {"go", go},
    {"new", new_handle},
    {"reset", reset_handle},
    {"dup", duplicate_handle},
    {"loop", use_loop},
    {"curlu", set_parsed_url},
    {"borrow", set_borrowed_body},
    {"header", add_header},
    {"mime", set_mime},
    {"form", set_form},
    {"stream", set_stream},
    {"inside", set_inner_url},
    {"prereq", set_prereq},
    {"trust", set_trusted},
    {"resume", set_resume},
    {"sleep", sleep_ms},
    {"meet", meet},
};

static const struct {
    const char *word;
    CURLoption option;
} options[] = {
    {"url", CURLOPT_URL},
    {"post", CURLOPT_COPYPOSTFIELDS},
    {"method", CURLOPT_CUSTOMREQUEST},
    {"range", CURLOPT_RANGE},
    {"proxy", CURLOPT_PROXY},
    {"doh", CURLOPT_DOH_URL},
    {"tunnel", CURLOPT_HTTPPROXYTUNNEL},
    {"user", CURLOPT_USERPWD},
    {"auth", CURLOPT_HTTPAUTH},
    {"cacert", CURLOPT_CAINFO},
    {"timeout", CURLOPT_TIMEOUT_MS},
    {"fail", CURLOPT_FAILONERROR},
    {"upload", CURLOPT_UPLOAD},
    {"follow", CURLOPT_FOLLOWLOCATION},
    {"private", CURLOPT_PRIVATE},
    {"protocols", CURLOPT_PROTOCOLS},
    {"protocol_names", CURLOPT_PROTOCOLS_STR},
};

static void obey(const char *word, const char *value)
{
    for (size_t i = 0; i < LENGTH(actions); i++) {
        if (strcmp(word, actions[i].word) == 0) {
            actions[i].act(value);
            return;
        }
    }
    for (size_t i = 0; i < LENGTH(options); i++) {
        CURLoption option = options[i].option;
        if (strcmp(word, options[i].word) != 0)
            continue;
        CURLcode code = option < CURLOPTTYPE_OBJECTPOINT
                            ? curl_easy_setopt(easy, option, number(value))
                            : curl_easy_setopt(easy, option, value);
        if (code != CURLE_OK)
            errx(2, "%s: %s", word, curl_easy_strerror(code));
        return;
    }
    errx(2, "unknown word '%s'", word);
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    new_handle("");
    for (int i = 1; i < argc; i++) {
        /* A copy, because the shim tells programs apart by their arguments. */
        char word[32];
        size_t length = strcspn(argv[i], "=");
        snprintf(word, sizeof word, "%.*s", (int)length, argv[i]);
        obey(word, argv[i] + length + (argv[i][length] == '='));
    }
    curl_easy_cleanup(easy);
    return !succeeded;
}
