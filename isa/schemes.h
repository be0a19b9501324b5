/* How sources are named, for the help, the manual pages and the completion of both programs. */
#pragma once

#include "base/offers.h"

struct scheme {
    const char *start, *rest; /* "sim:" and "MODEL" */
    const char *about;
    const char *names; /* what is built in and may follow the start, as "a|b"; or NULL */
    bool takes_path;
    bool pdu_only; /* no DCU opens it */
};

extern const struct scheme scheme_table[];
extern const size_t scheme_count;

void schemes_offer(struct offers *offers, bool for_pdu);
