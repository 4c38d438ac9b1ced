#include "program.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { INTERPRETERS_MAX = 5, SCRIPT_LINE_SIZE = 256 };

#ifdef __GLIBC__
static const bool built_on_musl = false;
#else
static const bool built_on_musl = true;
#endif

static bool is_executable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    return S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool find(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/')) {
        snprintf(path, PATH_MAX, "%s", name);
        return is_executable(name);
    }
    const char *folders = getenv("PATH");
    for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
        int length = (int)strcspn(folders, ":");
        snprintf(path, PATH_MAX, "%.*s%s/%s", length, folders, length ? "" : ".", name);
        if (is_executable(path))
            return true;
        folders += length;
        if (!*folders)
            break;
    }
    errno = ENOENT;
    return false;
}

/* The program that a "#!" line names, seen through env; or NULL. */
static const char *interpreter_in(char *line)
{
    char *rest;
    line[strcspn(line, "\r\n")] = '\0';
    const char *word = strtok_r(line + 2, " \t", &rest);
    if (word && strcmp(basename(word), "env") == 0)
        while ((word = strtok_r(NULL, " \t", &rest)) && (word[0] == '-' || strchr(word, '=')))
            continue;
    return word;
}

/* The loader ignores LD_PRELOAD only if executing the file changes who we are or what we may do. */
static enum sight sight_by_privilege(const char *path)
{
    struct stat status;
    struct statvfs mount;
    if (stat(path, &status) != 0 || (statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID))
        return SIGHT_SEEN;
    if (status.st_mode & S_ISUID && status.st_uid != getuid())
        return SIGHT_SETUID;
    if (status.st_mode & S_ISGID && status.st_gid != getgid())
        return SIGHT_SETGID;
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return SIGHT_CAPABILITIES;
    return SIGHT_SEEN;
}

static enum sight sight_by_content(const struct elf_facts *elf)
{
    if (elf->foreign)
        return SIGHT_FOREIGN;
    if (elf->is_go)
        return SIGHT_GO;
    if (elf->is_static)
        return SIGHT_STATIC;
    return elf->on_musl == built_on_musl ? SIGHT_SEEN : SIGHT_OTHER_LIBC;
}

bool program_inspect(struct program *program, const char *name)
{
    *program = (struct program){.sight = SIGHT_UNKNOWN};
    if (!find(name, program->path))
        return false;
    memcpy(program->binary, program->path, PATH_MAX);

    for (int depth = 0; depth < INTERPRETERS_MAX; depth++) {
        char line[SCRIPT_LINE_SIZE] = "";
        int descriptor = open(program->binary, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0)
            break;
        if (elf_read(descriptor, &program->elf))
            program->sight = sight_by_content(&program->elf);
        bool is_script = read(descriptor, line, sizeof line - 1) > 2 && !strncmp(line, "#!", 2);
        close(descriptor);
        if (!is_script)
            break;
        program->is_script = true;
        const char *interpreter = interpreter_in(line);
        if (!interpreter || !find(interpreter, program->binary)) {
            snprintf(program->binary, PATH_MAX, "%s", interpreter ? interpreter : "env");
            return true;
        }
    }

    enum sight privilege = sight_by_privilege(program->binary);
    if (privilege != SIGHT_SEEN)
        program->sight = privilege;
    return true;
}

const char *program_obstacle(const struct program *program)
{
    static const char *const obstacles[] = {
        [SIGHT_GO] = "is a Go program, which makes its system calls without the C library",
        [SIGHT_STATIC] = "is statically linked, so it loads no library",
        [SIGHT_SETUID] = "is setuid, so the loader ignores LD_PRELOAD",
        [SIGHT_SETGID] = "is setgid, so the loader ignores LD_PRELOAD",
        [SIGHT_CAPABILITIES] = "has file capabilities, so the loader ignores LD_PRELOAD",
        [SIGHT_FOREIGN] = "is built for another architecture, so it cannot load this library",
        [SIGHT_OTHER_LIBC] = "is built for another C library (musl, glibc) than retrycap is",
    };
    return obstacles[program->sight];
}
