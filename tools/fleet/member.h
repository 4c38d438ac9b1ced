/* The fleet process: keeps one named budget fed until it is told to stop. */
#ifndef RETRYCAP_FLEET_MEMBER_H
#define RETRYCAP_FLEET_MEMBER_H

#include "exchange.h"
#include "seat.h"

/* `members` is how many to assume until Redis has been reached; 0 leaves the budget as it is until
 * then. Returns the exit status. */
int member_run(struct seat *seat, struct server *server, uint32_t members);

#endif
