/* The parts of libcurl's ABI that old headers lack. A shim that is built with those still meets
 * programs that bring a newer libcurl. */
#ifndef RETRYCAP_CURL_NEWER_H
#define RETRYCAP_CURL_NEWER_H

#include <curl/curl.h>

#if !CURL_AT_LEAST_VERSION(7, 85, 0)
#define CURLOPT_PROTOCOLS_STR ((CURLoption)(CURLOPTTYPE_STRINGPOINT + 318))
#endif

#if !CURL_AT_LEAST_VERSION(7, 83, 0)
enum { CURLHE_OK = 0, CURLH_HEADER = 1 };
struct curl_header {
    char *name, *value; /* libcurl's has more after these */
};
int curl_easy_header(CURL *easy, const char *name, size_t index, unsigned origin, int request,
                     struct curl_header **header);
#endif

#endif
