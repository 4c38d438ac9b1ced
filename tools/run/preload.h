/* Finds libretrycap.so and puts it in LD_PRELOAD. */
#ifndef RETRYCAP_RUN_PRELOAD_H
#define RETRYCAP_RUN_PRELOAD_H

#include "settings.h"

/* The library's absolute path, in static storage; or NULL after saying where it looked. */
const char *preload_find_library(void);

/* Keeps what LD_PRELOAD holds, but for other copies of the library. False after saying why. */
bool preload_export(const char *library, const char *state_folder_path);

#endif
