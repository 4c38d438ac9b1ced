#include "input.h"

#include "../command.h"
#include "../common/fatal.h"
#include "reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

struct file_id {
    dev_t device;
    ino_t inode;
};

struct input {
    struct report *report;
    struct file_id *seen;
    size_t seen_count;
};

static void name_skips(const struct reader *reader, const char *name)
{
    uint64_t named = min_u64(reader->skipped, SKIPS_NAMED_MAX);
    for (const struct skip *skip = reader->skips; skip < reader->skips + named; skip++) {
        if (skip->why == LINE_BAD_FIELD)
            command_error("%s:%" PRIu64 ": skipped a record whose \"%s\" is missing or not valid",
                          name, skip->line, skip->field);
        else
            command_error("%s:%" PRIu64 ": skipped %s", name, skip->line,
                          skip->why == LINE_TORN ? "a torn line"
                                                 : "a line that is no retrycap record");
    }
    if (reader->skipped > named)
        command_error("%s: skipped %" PRIu64 " more lines", name, reader->skipped - named);
}

static void explain_stop(const struct reader *reader, const char *name)
{
    if (reader->stop == STOP_READ_ERROR)
        command_error("cannot read %s: %s", name, strerror(errno));
    else if (reader->stop == STOP_LONG_LINE)
        command_error("%s:%" PRIu64
                      ": the line is over the limit of %d MiB, and no record is that long",
                      name, reader->lines, LINE_BYTES_MAX >> 20);
    else
        command_error("%s:%" PRIu64 ": the log has format version %" PRIu64
                      ", and this retrycap reads version 1; use a newer retrycap",
                      name, reader->lines, reader->parser.version);
}

/* A log whose only line is torn, or whose records are all spoilt, is still a log. */
static bool is_no_log(const struct reader *reader)
{
    return !reader->records && reader->skipped && reader->skips[0].why != LINE_BAD_FIELD &&
           !(reader->skipped == 1 && reader->skips[0].why == LINE_TORN);
}

static bool read_log(struct report *report, int descriptor, const char *name)
{
    struct reader reader;
    reader_open(&reader, report_add, report);
    reader_drain(&reader, descriptor);
    bool usable = !reader.stop && !is_no_log(&reader);
    if (reader.stop)
        explain_stop(&reader, name);
    else if (!usable)
        command_error("%s is not a retrycap log: it has no record. Give the JSON Lines that "
                      "`--log PATH` writes, uncompressed and in UTF-8",
                      name);
    else if (!reader.records && !reader.skipped)
        command_error("%s is empty: retrycap has logged no call there", name);
    else
        name_skips(&reader, name);
    report->gaps.skipped_lines += reader.skipped;
    reader_close(&reader);
    return usable;
}

static bool is_repeat(struct input *input, int descriptor)
{
    struct stat file;
    if (fstat(descriptor, &file))
        return false;
    for (size_t index = 0; index < input->seen_count; index++)
        if (input->seen[index].inode == file.st_ino && input->seen[index].device == file.st_dev)
            return true;
    input->seen[input->seen_count++] = (struct file_id){file.st_dev, file.st_ino};
    return false;
}

static bool read_path(struct input *input, const char *path)
{
    bool piped = !strcmp(path, "-");
    const char *name = piped ? "standard input" : path;
    int descriptor = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        command_error("cannot read %s: %s", name, strerror(errno));
        return false;
    }
    bool usable = true;
    if (is_repeat(input, descriptor))
        command_error("%s is named twice, and counted once", name);
    else
        usable = read_log(input->report, descriptor, name);
    close(descriptor);
    return usable;
}

bool input_read(struct report *report, char *const *paths, size_t count)
{
    struct input input = {report, allocated(calloc(count, sizeof *input.seen)), 0};
    bool usable = true;
    for (size_t index = 0; usable && index < count; index++)
        usable = read_path(&input, paths[index]);
    free(input.seen);
    if (usable && !report->records && report->gaps.skipped_lines)
        command_error("there is no whole record to report on");
    return usable && report->records;
}
