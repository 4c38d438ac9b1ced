/* Empties a budget without writing all of it: a log can have a new run on every line. */
#ifndef RETRYCAP_REPORT_WIPE_H
#define RETRYCAP_REPORT_WIPE_H

#include "budget.h"

/* Leaves all zeros, provided that it began so and only this thread's core has written to it. */
void budget_wipe(struct budget *budget);

#endif
