#include "preload.h"

#include "../command.h"
#include "../common/prefix.h"
#include "hash.h"
#include "state.h"
#include "sys.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARY_STEM "libretrycap"
#define LIBRARY_NAME LIBRARY_STEM ".so"

/* The loader splits LD_PRELOAD at the first two and expands the third, and has no way to quote. */
#define SEPARATORS " :"
#define UNQUOTABLE SEPARATORS "$"

const char *preload_find_library(void)
{
    static const char *const places[] = {".", "../lib/retrycap"};
    static char found[PATH_MAX];
    char self[PATH_MAX];
    const char *folder = realpath("/proc/self/exe", self) ? dirname(self) : "/proc/self/exe";
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (realpath(say("%s/%s/" LIBRARY_NAME, folder, places[i]).text, found) &&
            access(found, R_OK) == 0)
            return found;
    }
    command_error("cannot find a readable " LIBRARY_NAME " in %s or %s/%s", folder, folder,
                  places[1]);
    return NULL;
}

/* The link stays when the run ends, because a daemon that it started may still execute programs. */
static bool link_plainly(const char *library, const char *folder, char link[PATH_MAX])
{
    static const struct settings default_folder;
    struct stat status;
    char path_bytes[STATE_PATH_SIZE], problem_bytes[PROBLEM_SIZE], target[PATH_MAX];
    struct text path = text_in(path_bytes, sizeof path_bytes);
    struct text problem = text_in(problem_bytes, sizeof problem_bytes);
    if (!strpbrk(folder, UNQUOTABLE) || state_folder(&default_folder, &path, &problem)) {
        snprintf(link, PATH_MAX, "%s/" LIBRARY_STEM "-%016" PRIx64 ".so",
                 path.length ? path.bytes : folder, hash_bytes(library, strlen(library)));
        if (symlink(library, link) == 0 ||
            (errno == EEXIST && lstat(link, &status) == 0 && status.st_uid == geteuid() &&
             realpath(link, target) && strcmp(target, library) == 0))
            return true;
        text_add(&problem, strerror(errno));
    }
    command_error("LD_PRELOAD cannot hold the path %s, and a link to it cannot be made: %s",
                  library, problem.bytes);
    return false;
}

static bool is_named(const char *entry, const char *start)
{
    return after_prefix(last_part_of(entry), start);
}

static void add_entry(struct text *list, const char *entry)
{
    text_add(list, list->length ? ":" : "");
    text_add(list, entry);
}

bool preload_export(const char *library, const char *state_folder_path)
{
    char link[PATH_MAX];
    if (strpbrk(library, UNQUOTABLE)) {
        if (!link_plainly(library, state_folder_path, link))
            return false;
        library = link;
    }

    const char *before = getenv("LD_PRELOAD");
    char *entries = strdup(before ? before : "");
    size_t capacity = (before ? strlen(before) : 0) + strlen(library) + 2;
    char *bytes = malloc(capacity);
    bool exported = entries && bytes;
    if (exported) {
        /* In front, to see the addresses that the program asks for; but AddressSanitizer aborts
         * unless it is first. */
        struct text list = text_in(bytes, capacity);
        char *rest;
        const char *entry = strtok_r(entries, SEPARATORS, &rest);
        if (entry && (is_named(entry, "libasan.") || is_named(entry, "libclang_rt.asan"))) {
            add_entry(&list, entry);
            entry = strtok_r(NULL, SEPARATORS, &rest);
        }
        add_entry(&list, library);
        for (; entry; entry = strtok_r(NULL, SEPARATORS, &rest))
            if (!is_named(entry, LIBRARY_STEM))
                add_entry(&list, entry);
        exported = setenv("LD_PRELOAD", bytes, 1) == 0;
    }
    if (!exported)
        command_error("cannot set LD_PRELOAD: %s", strerror(errno));
    free(entries);
    free(bytes);
    return exported;
}
