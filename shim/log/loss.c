/* Tells of a log that cannot be written, since the log itself cannot. */
#include "parts.h"

#include <errno.h>

enum { PATH_SHOWN = 800 };

/* For failures that will last until somebody acts. strerror() is not safe in a signal handler. */
static const char *lasting_cause(int error)
{
    static const struct {
        int error;
        char cause[32];
    } causes[] = {{ENOENT, "its folder does not exist"},
                  {ENOTDIR, "its folder does not exist"},
                  {EISDIR, "it is a folder"},
                  {EACCES, "permission is denied"},
                  {EPERM, "permission is denied"},
                  {EROFS, "the file system is read-only"},
                  {ENOSPC, "the disk is full"},
                  {EDQUOT, "the disk quota is used up"}};
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (causes[i].error == error)
            return causes[i].cause;
    return NULL;
}

void loss_tell(const char *path, int error, struct text line)
{
    static _Atomic bool told;
    const char *cause = lasting_cause(error);
    if (!cause || SWAP(told, true))
        return;
    text_add(&line, "retrycap: cannot write the log ");
    text_add_foreign(&line, path, PATH_SHOWN);
    text_add(&line, ": ");
    text_add(&line, cause);
    text_add(&line, "; records are being lost\n");
    sink_stderr(&line);
}
