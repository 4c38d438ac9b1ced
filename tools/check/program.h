/* What the shim will see of a program, judged from its file. The program is never run. */
#ifndef RETRYCAP_CHECK_PROGRAM_H
#define RETRYCAP_CHECK_PROGRAM_H

#include "elf_file.h"

#include <limits.h>

enum sight {
    SIGHT_SEEN,
    SIGHT_UNKNOWN, /* unreadable, or in a format that only the kernel knows */
    SIGHT_GO,
    SIGHT_STATIC,
    SIGHT_SETUID,
    SIGHT_SETGID,
    SIGHT_CAPABILITIES,
    SIGHT_FOREIGN,
    SIGHT_OTHER_LIBC,
};

struct program {
    enum sight sight;
    bool is_script;
    struct elf_facts elf;
    char path[PATH_MAX];   /* as found in PATH */
    char binary[PATH_MAX]; /* the same, or a script's interpreter */
};

/* Looks `name` up as execvp() does. False, with errno set, if there is nothing to run. */
bool program_inspect(struct program *program, const char *name);

/* Why nothing in the binary is capped, to follow its name: "is statically linked, so ...". NULL if
 * there is no such reason. */
const char *program_obstacle(const struct program *program);

#endif
