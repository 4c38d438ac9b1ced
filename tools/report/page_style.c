#include "document.h"

/* report.mk makes this list of bytes from page.css. */
const char page_style[] = {
#include "page_css.inc"
    '\0'};
