/* The sorter's temporary file, which holds its entries in sorted batches. */
#ifndef RETRYCAP_REPORT_SPILL_H
#define RETRYCAP_REPORT_SPILL_H

#include "load.h"

struct spill *spill_new(size_t load_size);
void spill_free(struct spill *spill);

/* Takes the load and leaves an empty one. A thread sorts and writes it while the caller goes on. */
void spill_write(struct spill *spill, struct load *load);

/* Merges all that was written. NULL at the end. */
const struct entry *spill_first(struct spill *spill);
const struct entry *spill_next(struct spill *spill);

#endif
