/* What `set` and `reset` share: each opens one budget, changes it, and says how it now stands. */
#ifndef RETRYCAP_LIVE_STEER_H
#define RETRYCAP_LIVE_STEER_H

#include "lookup.h"

/* Changes the budget, which stood as `view` a moment ago. Returns the exit status. */
typedef int steering(struct budget *budget, const struct budget_view *view,
                     const struct invocation *invocation, const struct scope *scope);

/* The budget is `name`, or if that is NULL the one in the settings. Returns the exit status. */
int steer(const struct invocation *invocation, const char *name, steering *change);

#endif
