/* Two runs, side by side. Only quantities that do not depend on a run's length are compared. */
#pragma once

#include "pdu/report/report.h"

#define COMPARE_UNJUDGED (-1.0)

/* Reads such as "5%" as a share. The caller adds the place to the message. */
bool compare_parse_tolerance(const char *text, double *out, struct error *err);
/*
 * Adds the table to `out`. `*beyond` gets how many quantities of `b` are further from those of `a`
 * than that share of them, or are in only one of the two; with COMPARE_UNJUDGED, none.
 */
bool compare_reports(const struct report *a, const struct report *b, double tolerance,
                     struct buffer *out, size_t *beyond, struct error *err);
