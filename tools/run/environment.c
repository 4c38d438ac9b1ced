#include "environment.h"

#include "../cli/keys.h"
#include "../common/prefix.h"
#include "clock.h"
#include "log.h"
#include "sys.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool export(const char *name, const char *value)
{
    if (setenv(name, value, 1) == 0)
        return true;
    command_error("cannot set %s: %s", name, strerror(errno));
    return false;
}

static bool export_key(enum key key, const char *value)
{
    return export(key_spelling(key, SOURCE_VARIABLE).text, value);
}

static bool names_a_descriptor(const char *path)
{
    return after_prefix(path, "/dev/stdin") || after_prefix(path, "/dev/fd/") ||
           after_prefix(path, "/proc/self/");
}

/* Links are left in the path, because a deployment may point them at a new file during the run. */
static bool export_config(const char *path)
{
    char folder[PATH_MAX];
    if (names_a_descriptor(path)) {
        if (realpath(path, folder))
            return export(CONFIG_VARIABLE, folder);
        command_error("%s: every process reads the settings anew, so they must be in a regular "
                      "file that has a name",
                      path);
        return false;
    }
    if (path[0] == '/')
        return export(CONFIG_VARIABLE, path);
    if (getcwd(folder, sizeof folder))
        return export(CONFIG_VARIABLE, say("%s/%s", folder[1] ? folder : "", path).text);
    command_error("%s: cannot find the working directory: %s", path, strerror(errno));
    return false;
}

/* A deadline holds in every child, so an inner run gets no more than the outer one has left. */
static uint64_t outer_time_left_ns(void)
{
    static struct settings outer;
    char bytes[PROBLEM_SIZE];
    struct text unheard = text_in(bytes, sizeof bytes);
    const char *started = getenv(RUN_VARIABLE) ? getenv(STARTED_VARIABLE) : NULL;
    if (!started || !config_load(&outer, environ, &unheard) || outer.deadline_ns == NEVER)
        return NEVER;
    clock_leave_namespace();
    return excess(outer.deadline_ns, excess(clock_now_ns(), scan_number(&started)));
}

static bool export_deadline(uint64_t deadline_ns)
{
    return export_key(KEY_DEADLINE, say("%" PRIu64 "ms", max_u64(deadline_ns / MS_NS, 1)).text);
}

bool export_settings(const struct invocation *invocation, const struct settings *settings,
                     const struct provenance *provenance)
{
    uint64_t left_ns = outer_time_left_ns();
    if (provenance->path && !export_config(provenance->path))
        return false;
    for (enum key key = 0; key < KEY_COUNT; key++) {
        const char *value = invocation->flags[key];
        if (provenance->relative[key])
            value = key == KEY_LOG ? settings->log_path : settings->state_dir;
        if (value && !export_key(key, value))
            return false;
    }
    return left_ns >= settings->deadline_ns || export_deadline(left_ns);
}

static bool export_stream(const struct settings *settings)
{
    struct stat status;
    int fd = settings->log == LOG_FILE ? log_descriptor_named(settings->log_path) : -1;
    if (fd < 0 || fd == STDERR_FILENO || fstat(fd, &status) != 0)
        return true;
    return export(STREAM_VARIABLE,
                  say("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino).text);
}

bool export_run(const struct run_file *file, const struct settings *settings)
{
    unsetenv(STARTED_VARIABLE);
    unsetenv(STREAM_VARIABLE);
    unsetenv(COMPLAINED_VARIABLE);
    return export(RUN_VARIABLE, file->path) && export_stream(settings) &&
           (settings->deadline_ns == NEVER ||
            export(STARTED_VARIABLE, say("%" PRIu64, file->state->run.started_ns).text));
}
