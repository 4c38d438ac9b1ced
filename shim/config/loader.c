#include "loader.h"

#include "sys.h"

COLD struct text *loader_problem(struct loader *loader, uint32_t line)
{
    struct text *text = loader->problems;
    if (++loader->problem_count > loader->problems_max) {
        loader->unheard = text_in(loader->nothing, sizeof loader->nothing);
        return &loader->unheard;
    }
    if (loader->problem_count > 1)
        text_add_char(text, '\n');
    if (line) {
        text_add_foreign(text, loader->path, FILE_PATH_SIZE);
        text_add_char(text, ':');
        text_add_number(text, line);
        text_add(text, ": ");
    }
    return text;
}

COLD void loader_refuse_file(struct loader *loader, const char *cause)
{
    struct text *text = loader_problem(loader, 0);
    text_add_foreign(text, loader->path, FILE_PATH_SIZE);
    text_add(text, ": ");
    text_add(text, cause);
}

void loader_set(struct loader *loader, struct section *section, enum key key, struct span value,
                struct origin origin)
{
    struct settings *settings = loader->settings;
    struct target target = {settings, section ? &section->policy : &settings->general,
                            .home = NULL};
    if (!span_is_empty(value) && *value.start == '~')
        target.home = environment_value(loader->environment, "HOME");
    const char *fault = value_store(&target, key, value);
    if (fault) {
        value_complain(loader_problem(loader, origin.line), key, origin.source, value, fault);
        return;
    }

    size_t index = section ? (size_t)(section - settings->sections) : 0;
    key_set *given = section ? &loader->sections[index] : &loader->general;
    *given |= KEY_BIT(key);
    if (key == KEY_STRICT)
        *given = target.strict ? *given | STRICT_BIT : *given & ~STRICT_BIT;
    loader->mode_caps |= key == KEY_MODE && origin.source != SOURCE_FILE;

    struct provenance *provenance = loader->provenance;
    if (provenance) {
        (section ? &provenance->sections[index] : &provenance->general)->keys[key] = origin;
        provenance->relative[key] = target.relative;
    }
}

bool config_set(struct settings *settings, enum key key, const char *value, struct text *problem)
{
    struct target target = {.settings = settings, .policy = &settings->general};
    struct span text = span_unquote(span_of(value));
    const char *fault = value_store(&target, key, text);
    if (fault)
        value_complain(problem, key, SOURCE_FILE, text, fault);
    return !fault;
}
