/* What is known while settings are being read. */
#ifndef RETRYCAP_CONFIG_LOADER_H
#define RETRYCAP_CONFIG_LOADER_H

#include "keys.h"
#include "lines.h"

/* A bit for each key that is given, and one for `strict` being true. */
typedef uint32_t key_set;
#define KEY_BIT(key) ((key_set)1 << (key))
#define STRICT_BIT KEY_BIT(KEY_COUNT)
#define TERMS_BITS (KEY_BIT(KEY_RETRIES_PER_MINUTE) | KEY_BIT(KEY_BURST))

struct loader {
    struct settings *settings;
    struct provenance *provenance; /* or NULL */
    char *const *environment;
    const char *path; /* of the file */
    struct text *problems;
    uint32_t problem_count;
    uint32_t problems_max;
    struct text unheard; /* takes the problems after those */
    char nothing[1];
    bool mode_caps; /* the mode came from a flag or variable */
    key_set general;
    key_set *sections; /* one for each section; NULL if there is no file */
};

/* Starts a problem, at `line` of the file unless that is 0, and returns the text to finish it in.
 */
struct text *loader_problem(struct loader *loader, uint32_t line);

/* A problem with the file as a whole. */
void loader_refuse_file(struct loader *loader, const char *cause);

/* Sets a key of `section`, or a general one if that is NULL. */
void loader_set(struct loader *loader, struct section *section, enum key key, struct span value,
                struct origin origin);

/* Sets all that the file gives. */
void ini_read(struct loader *loader, struct lines lines);

/* Fills in what was not given: `burst`, the keys of `strict`, and all that sections inherit. */
void loader_resolve(struct loader *loader);

#endif
