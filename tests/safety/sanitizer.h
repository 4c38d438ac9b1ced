/* For threaded programs that run under a sanitizer. */
#ifndef RETRYCAP_TESTS_SANITIZER_H
#define RETRYCAP_TESTS_SANITIZER_H

#ifdef __SANITIZE_THREAD__
#include <sanitizer/common_interface_defs.h>
#endif

/* TSan loads debug information for its first report, and closes those files through the shim. A
 * second race found there would hang it, with nothing printed. Call this before starting threads.
 */
static inline void load_debug_information(void)
{
#ifdef __SANITIZE_THREAD__
    char name[64];
    __sanitizer_symbolize_pc(__builtin_return_address(0), "%f", name, sizeof name);
#endif
}

#endif
