/* From a command line to the budgets that it means. Each function says what is wrong itself. */
#ifndef RETRYCAP_LIVE_LOOKUP_H
#define RETRYCAP_LIVE_LOOKUP_H

#include "../command.h"
#include "snapshot.h"

/* Reads the settings and checks the state folder, which is not created. */
bool lookup_scope(struct scope *scope, const struct invocation *invocation);

/* snapshot_take(), which also names the files that it skipped. */
struct snapshot *lookup_snapshot(const struct scope *scope);

/* A named budget; else the budget of the run with this pid, or whose id starts so. `member` is set
 * to that run if it draws on a named budget, else to NULL. If there is no such budget, the known
 * ones are listed. */
struct budget_view *lookup_budget(const struct scope *scope, const struct snapshot *snapshot,
                                  const char *name, const struct run_view **member);

/* The value of --interval, which may be NULL; 1 s by default. */
bool lookup_interval(const struct invocation *invocation, const char *value, uint64_t least_ns,
                     uint64_t *interval_ns);

#endif
