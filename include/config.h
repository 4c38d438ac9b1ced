/* Reads settings: flag beats variable beats file beats default. */
#ifndef RETRYCAP_CONFIG_H
#define RETRYCAP_CONFIG_H

#include "settings.h"
#include "text.h"

/* Fills `settings`, which must be all zeros, from the file and the variables in `environment`.
 * If anything is wrong it adds the first problem to `problem` and returns false; `settings` is
 * then still usable, but observes at most and joins no named budget. */
bool config_load(struct settings *settings, char *const *environment, struct text *problem);

#endif
