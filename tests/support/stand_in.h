/* Steers tests/stand_in/sigrok_cli.c, which says what can be attached, and what a script is. */
#pragma once

#include "tests/support/live.h"

/* As shell_set_up(), with the stand-in first on PATH. REAL_PATH has the PATH without it. */
int stand_in_set_up(void **state);
/* Forgets the earlier captures. */
void stand_in_attach(const char *device, const char *script);

/* Over the captures that have ended: the samples that were sent, and the rises of their bit 0. */
struct stand_in_totals {
    uint64_t samples, rises;
};

struct stand_in_totals stand_in_total(void);
