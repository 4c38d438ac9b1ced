/* Preloaded after the shim, so that its constructor runs before the shim's and its destructor
 * after. Each fails to connect to $EARLY_PORT. */
#include "hazard.h"

__attribute__((constructor)) static void on_load(void)
{
    const char *port = getenv("EARLY_PORT");
    aim_at(port ? port : "0");
    fail_to_connect(ATTEMPTS);
}

__attribute__((destructor)) static void on_unload(void)
{
    fail_to_connect(3 * ATTEMPTS);
}
