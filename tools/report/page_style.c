#include "document.h"

/* report.mk makes this list of bytes from page.css. */
const char page_style[] = {
#include "report/page.css.inc"
    '\0'};
