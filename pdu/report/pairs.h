/* Finds the signals that rise and fall together: Pearson's correlation, over shared intervals. */
#pragma once

#include "pdu/report/report.h"

struct pairing;

/* Release it with free(). */
struct pairing *pairing_new(void);
/* The report's signal of that number has a new latest interval. */
void pairing_take(struct pairing *pairing, const struct report *report, size_t number);
/* Fills in the report's pairs. */
void pairing_conclude(const struct pairing *pairing, struct report *report);
