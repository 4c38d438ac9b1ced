/* What `retrycap run` tells its children. Each of them reads the settings anew, wherever its
 * working directory is by then, and must find what the command found. */
#ifndef RETRYCAP_RUN_ENVIRONMENT_H
#define RETRYCAP_RUN_ENVIRONMENT_H

#include "../command.h"
#include "../common/state_files.h"

/* Exports flags as variables, and paths in absolute form. False after saying why. */
bool export_settings(const struct invocation *invocation, const struct settings *settings,
                     const struct provenance *provenance);

/* Makes this run the children's, in place of any that it is nested in. False after saying why. */
bool export_run(const struct run_file *file, const struct settings *settings);

#endif
