/* retrycap's own system calls. They go straight to the kernel: past its own hooks and other
 * preloads, and without being cancellation points. They set errno. */
#ifndef RETRYCAP_SYS_H
#define RETRYCAP_SYS_H

#include "base.h"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Always close-on-exec, non-blocking and without taking a terminal. */
int sys_open(const char *path, int flags, unsigned mode);

/* Keeps errno. */
void sys_close(int fd);

bool sys_fstat(int fd, struct stat *status);

/* The start of a small file, with a NUL after it. Returns its length: 0 on any failure. */
size_t sys_read_file(const char *path, char *buffer, size_t capacity);

/* Never 0. */
uint64_t sys_random(void);

/* Between these two, a write that raises SIGPIPE or SIGXFSZ just fails. Lowering keeps errno. */
struct shield {
    uint64_t mask, pending;
};
struct shield shield_raise(void);
void shield_lower(struct shield shield, bool failed);

/* What follows "NAME=" in one entry of an environment, or NULL if it has another name. */
const char *entry_value(const char *entry, const char *name);

/* The value of a variable, or NULL if it is unset or empty. */
const char *environment_value(char *const *environment, const char *name);

/* What follows a path's last slash. */
const char *last_part_of(const char *path);

/* Reads decimal digits and moves past them. It stops growing at 10^18. */
uint64_t scan_number(const char **cursor);

#endif
