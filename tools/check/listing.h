/* Prints settings as a settings file, with where each value came from, and any warning, in
 * comments. */
#ifndef RETRYCAP_CHECK_LISTING_H
#define RETRYCAP_CHECK_LISTING_H

#include "../common/url.h"
#include "config.h"

struct listing {
    const struct settings *settings;
    struct provenance provenance;
};

/* Prints the policy that `place` gets, or if that is NULL every section. */
void listing_print(const struct listing *listing, const struct url_place *place);

#endif
