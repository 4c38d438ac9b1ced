/* The real libcurl's functions. The shim never links it. */
#ifndef RETRYCAP_CURL_API_H
#define RETRYCAP_CURL_API_H

#define CURL_DISABLE_TYPECHECK
#define CURL_DISABLE_DEPRECATION
#include <curl/curl.h>
#undef curl_easy_setopt
#undef curl_easy_getinfo

#include "newer.h"

#include "../../host/host.h"
#include "../../host/library.h"

/* clang-format off */
#define CURL_REQUIRED(X) \
    X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_perform) X(curl_easy_cleanup) \
    X(curl_easy_getinfo)

#define CURL_OPTIONAL(X) \
    X(curl_easy_reset) X(curl_easy_duphandle) X(curl_easy_header) X(curl_url_get) X(curl_free) \
    X(curl_multi_add_handle) X(curl_multi_remove_handle) X(curl_multi_info_read) \
    X(curl_multi_cleanup) X(curl_multi_perform) X(curl_multi_socket_action) X(curl_mime_init) \
    X(curl_mime_free) X(curl_mime_addpart) X(curl_mime_name) X(curl_mime_filename) \
    X(curl_mime_data) X(curl_mime_filedata) X(curl_mime_data_cb) X(curl_mime_subparts)
/* clang-format on */

enum { CURL_REQUIRED(LIBRARY_FUNCTION_ID) CURL_OPTIONAL(LIBRARY_FUNCTION_ID) };

/* For a call that concerns nothing the shim knows: passes it to the caller's own libcurl. */
#define PASS_ON(otherwise, name, ...) PASS_ON_FROM(CALLER, otherwise, name, __VA_ARGS__)
#define PASS_ON_FROM(caller, otherwise, name, ...) \
    __extension__({ \
        const struct library *bound = library_for_caller(&libcurls, caller); \
        bound &&REAL(bound, name) ? REAL(bound, name)(__VA_ARGS__) : (otherwise); \
    })

#endif
