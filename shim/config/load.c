/* Takes the file, the variables and the flags in turn, so that each beats the one before. */
#include "loader.h"
#include "state.h"
#include "sys.h"

#include <errno.h>
#include <fcntl.h>

enum { PROBLEMS_MAX = 20 };

/* Every process asks this of every variable, and nearly all fail at the first letter. */
static bool is_ours(const char *variable)
{
    const char *prefix = VARIABLE_PREFIX;
    while (*prefix && *prefix == *variable++)
        prefix++;
    return !*prefix;
}

static char *const *next_of_ours(char *const *environment)
{
    for (; environment && *environment; environment++)
        if (UNLIKELY(**environment == VARIABLE_PREFIX[0]) && is_ours(*environment))
            return environment;
    return NULL;
}

static const char *path_in(char *const *variables)
{
    for (; variables; variables = next_of_ours(variables + 1)) {
        struct span value = span_of(*variables);
        if (span_skip(&value, CONFIG_VARIABLE "=") && !span_is_empty(value))
            return value.start;
    }
    return NULL;
}

/* Kubernetes sets RETRYCAP_REDIS_* in every pod beside a service called retrycap-redis. */
static bool is_reserved(struct span variable)
{
    static const char starts[][24] = {RUN_VARIABLE "=",     CONFIG_VARIABLE "=",
                                      STARTED_VARIABLE "=", COMPLAINED_VARIABLE "=",
                                      STREAM_VARIABLE "=",  VARIABLE_PREFIX "REDIS_"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (span_skip(&variable, starts[i]))
            return true;
    return false;
}

static COLD void complain_of_variable(struct loader *loader, struct span name)
{
    size_t length = span_length(name);
    enum key nearest = config_nearest_key(name.start, length);
    struct text *text = loader_problem(loader, 0);
    text_add(text, "unknown variable " VARIABLE_PREFIX);
    text_add_foreign(text, name.start, min_u64(length, NAME_SIZE));
    text_add(text, "; the nearest is ");
    if (config_distance(name.start, length, "config") <
        config_distance(name.start, length, config_key_name(nearest)))
        text_add(text, CONFIG_VARIABLE);
    else
        config_add_name(text, nearest, SOURCE_VARIABLE);
}

static void take_variable(struct loader *loader, struct span variable, const char *const *flags)
{
    struct span name = {variable.start + sizeof VARIABLE_PREFIX - 1, span_find(variable, "=")};
    if (name.end == variable.end || is_reserved(variable))
        return;
    struct span value = span_unquote((struct span){name.end + 1, variable.end});
    if (span_is_empty(value))
        return;
    enum key key = config_find_key(name.start, span_length(name));
    if (key == KEY_COUNT)
        complain_of_variable(loader, name);
    else if (!flags || !flags[key])
        loader_set(loader, NULL, key, value, (struct origin){.source = SOURCE_VARIABLE});
}

/* Apart from load(), so that a process with no settings pays for none of it. */
static APART void take_all(struct loader *loader, const struct config_input *input, int descriptor,
                           char *const *variables)
{
    key_set sections[SECTIONS_MAX];
    loader->sections = sections;
    if (descriptor >= 0 || input->snippet) {
        ini_read(loader, input->snippet ? (struct lines){.unread = span_of(input->snippet)}
                                        : lines_of_file(descriptor));
        if (loader->provenance)
            loader->provenance->path = loader->path;
    }
    for (; variables; variables = next_of_ours(variables + 1))
        take_variable(loader, span_of(*variables), input->flags);
    for (enum key key = 0; input->flags && key < KEY_COUNT; key++)
        if (input->flags[key])
            loader_set(loader, NULL, key, span_unquote(span_of(input->flags[key])),
                       (struct origin){.source = SOURCE_FLAG});
    loader_resolve(loader);
    loader->sections = NULL;
}

static bool load(struct loader *loader, const struct config_input *input)
{
    int kept_errno = errno;
    char *const *variables = next_of_ours(input->environment);
    const char *named = input->path ? input->path : path_in(variables);
    loader->environment = input->environment;
    loader->path = named ? named : input->snippet ? "snippet" : CONFIG_DEFAULT_PATH;
    keys_set_defaults(loader->settings);

    int descriptor = input->snippet ? -1 : sys_open(loader->path, O_RDONLY, 0);
    bool absent =
        descriptor < 0 && !named && !input->snippet && (errno == ENOENT || errno == ENOTDIR);
    if (descriptor < 0 && !absent && !input->snippet)
        loader_refuse_file(loader, lines_error(errno));
    if (!absent || variables || input->flags)
        take_all(loader, input, descriptor, variables);
    errno = kept_errno;
    return !loader->problem_count;
}

bool config_load(struct settings *settings, char *const *environment, struct text *problem)
{
    struct loader loader = {.settings = settings, .problems = problem, .problems_max = 1};
    return load(&loader, &(struct config_input){.environment = environment});
}

bool config_read(struct settings *settings, const struct config_input *input,
                 struct provenance *provenance, struct text *problems)
{
    struct loader loader = {.settings = settings,
                            .provenance = provenance,
                            .problems = problems,
                            .problems_max = PROBLEMS_MAX};
    return load(&loader, input);
}
