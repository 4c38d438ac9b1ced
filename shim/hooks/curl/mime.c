/* Hashes MIME and form uploads. A MIME body cannot be read back and has a random boundary, so its
 * parts are hashed as the program adds them. */
#include "transfer.h"

#include "hash.h"

#include <stdlib.h>
#include <string.h>

/* A curl_mime, or one of its parts. A nested curl_mime is the child of the part that holds it. */
struct piece {
    const void *key;
    const struct library *curl;
    struct piece *parent, *first_child, *next_sibling;
    uint64_t hash;
    bool unknown; /* it is read from a file or a callback */
};

static struct registry pieces;

static void adopt(struct piece *parent, struct piece *child)
{
    child->parent = parent;
    child->next_sibling = parent->first_child;
    parent->first_child = child;
}

static void forget_children(struct piece *piece)
{
    while (piece->first_child) {
        struct piece *child = piece->first_child;
        piece->first_child = child->next_sibling;
        forget_children(child);
        registry_remove(&pieces, child->key);
        free(child);
    }
}

static void forget(struct piece *piece)
{
    if (piece->parent) {
        struct piece **link = &piece->parent->first_child;
        while (*link != piece)
            link = &(*link)->next_sibling;
        *link = piece->next_sibling;
    }
    forget_children(piece);
    registry_remove(&pieces, piece->key);
    free(piece);
}

static void track(const void *key, const struct library *curl, struct piece *parent)
{
    struct piece *stale = registry_get(&pieces, key);
    if (stale)
        forget(stale);
    struct piece *piece = malloc(sizeof *piece);
    if (!piece || !registry_put(&pieces, key, piece)) {
        free(piece);
        if (parent)
            parent->unknown = true;
        return;
    }
    *piece = (struct piece){.key = key, .curl = curl};
    if (parent)
        adopt(parent, piece);
}

static struct body body_of(const struct piece *piece)
{
    struct body body = {.hash = piece->hash, .known = !piece->unknown};
    for (const struct piece *child = piece->first_child; child; child = child->next_sibling) {
        struct body part = body_of(child);
        body.hash = hash_pair(body.hash, part.hash);
        body.known &= part.known;
    }
    return body;
}

struct body mime_body(const curl_mime *mime)
{
    const struct piece *piece = registry_get(&pieces, mime);
    return piece ? body_of(piece) : (struct body){0};
}

static uint64_t add_bytes(uint64_t hash, const char *bytes, size_t length)
{
    return bytes ? hash_pair(hash, hash_bytes(bytes, length == CURL_ZERO_TERMINATED ? strlen(bytes)
                                                                                    : length))
                 : hash;
}

/* The older form API keeps its parts in a public structure, where a length of 0 means a string. */
struct body form_body(const struct curl_httppost *form)
{
    uint64_t hash = 1;
    for (; form; form = form->next) {
        if (form->flags &
            (CURL_HTTPPOST_FILENAME | CURL_HTTPPOST_READFILE | CURL_HTTPPOST_CALLBACK))
            return (struct body){.hash = hash};
        size_t length =
            (size_t)(form->flags & CURL_HTTPPOST_LARGE ? form->contentlen : form->contentslength);
        hash = add_bytes(hash, form->name,
                         form->namelength ? (size_t)form->namelength : CURL_ZERO_TERMINATED);
        hash = add_bytes(hash, form->showfilename, CURL_ZERO_TERMINATED);
        if (form->flags & CURL_HTTPPOST_BUFFER)
            hash =
                add_bytes(hash, form->buffer,
                          form->bufferlength ? (size_t)form->bufferlength : CURL_ZERO_TERMINATED);
        else
            hash = add_bytes(hash, form->contents, length ? length : CURL_ZERO_TERMINATED);
    }
    return (struct body){.hash = hash, .known = true};
}

/* libcurl calls these functions itself, from inside the program's own calls and for pieces that it
 * frees unseen. Those calls are passed on untouched. */
static struct piece *piece_of(const void *key, const void *caller)
{
    struct piece *piece = registry_get(&pieces, key);
    return piece && !library_holds(piece->curl, caller) ? piece : NULL;
}

EXPORT curl_mime *curl_mime_init(CURL *easy)
{
    const struct transfer *transfer = transfer_find(easy);
    const struct library *curl = transfer ? transfer->curl : library_for_caller(&libcurls, CALLER);
    curl_mime *mime = curl && REAL(curl, curl_mime_init) ? REAL(curl, curl_mime_init)(easy) : NULL;
    if (mime && !library_holds(curl, CALLER) && host_is_on())
        track(mime, curl, NULL);
    return mime;
}

EXPORT void curl_mime_free(curl_mime *mime)
{
    struct piece *piece = registry_get(&pieces, mime);
    if (!piece) {
        PASS_ON((void)0, curl_mime_free, mime);
        return;
    }
    const struct library *curl = piece->curl;
    forget(piece);
    REAL(curl, curl_mime_free)(mime);
}

EXPORT curl_mimepart *curl_mime_addpart(curl_mime *mime)
{
    struct piece *piece = piece_of(mime, CALLER);
    if (!piece)
        return PASS_ON(NULL, curl_mime_addpart, mime);
    curl_mimepart *part = REAL(piece->curl, curl_mime_addpart)(mime);
    if (part)
        track(part, piece->curl, piece);
    return part;
}

EXPORT CURLcode curl_mime_name(curl_mimepart *part, const char *name)
{
    struct piece *piece = piece_of(part, CALLER);
    if (!piece)
        return PASS_ON(CURLE_FAILED_INIT, curl_mime_name, part, name);
    piece->hash = add_bytes(piece->hash + 1, name, CURL_ZERO_TERMINATED);
    return REAL(piece->curl, curl_mime_name)(part, name);
}

EXPORT CURLcode curl_mime_filename(curl_mimepart *part, const char *filename)
{
    struct piece *piece = piece_of(part, CALLER);
    if (!piece)
        return PASS_ON(CURLE_FAILED_INIT, curl_mime_filename, part, filename);
    piece->hash = add_bytes(piece->hash + 2, filename, CURL_ZERO_TERMINATED);
    return REAL(piece->curl, curl_mime_filename)(part, filename);
}

/* New content replaces the old, and libcurl frees any parts that were nested there. */
static void replace_content(struct piece *piece, bool unknown)
{
    forget_children(piece);
    piece->unknown = unknown;
    piece->hash += unknown; /* so that the handle no longer counts as untouched */
}

EXPORT CURLcode curl_mime_data(curl_mimepart *part, const char *data, size_t size)
{
    struct piece *piece = piece_of(part, CALLER);
    if (!piece)
        return PASS_ON(CURLE_FAILED_INIT, curl_mime_data, part, data, size);
    replace_content(piece, false);
    piece->hash = add_bytes(piece->hash, data, size);
    return REAL(piece->curl, curl_mime_data)(part, data, size);
}

EXPORT CURLcode curl_mime_filedata(curl_mimepart *part, const char *path)
{
    struct piece *piece = piece_of(part, CALLER);
    if (!piece)
        return PASS_ON(CURLE_FAILED_INIT, curl_mime_filedata, part, path);
    replace_content(piece, true);
    return REAL(piece->curl, curl_mime_filedata)(part, path);
}

EXPORT CURLcode curl_mime_data_cb(curl_mimepart *part, curl_off_t size, curl_read_callback read,
                                  curl_seek_callback seek, curl_free_callback release, void *data)
{
    struct piece *piece = piece_of(part, CALLER);
    if (!piece)
        return PASS_ON(CURLE_FAILED_INIT, curl_mime_data_cb, part, size, read, seek, release, data);
    replace_content(piece, true);
    return REAL(piece->curl, curl_mime_data_cb)(part, size, read, seek, release, data);
}

EXPORT CURLcode curl_mime_subparts(curl_mimepart *part, curl_mime *subparts)
{
    struct piece *piece = piece_of(part, CALLER);
    if (!piece)
        return PASS_ON(CURLE_FAILED_INIT, curl_mime_subparts, part, subparts);
    struct piece *nested = registry_get(&pieces, subparts);
    if (!nested || nested->parent != piece)
        replace_content(piece, !nested);
    CURLcode code = REAL(piece->curl, curl_mime_subparts)(part, subparts);
    nested = registry_get(&pieces, subparts);
    if (code == CURLE_OK && nested && !nested->parent)
        adopt(piece, nested);
    return code;
}
