/* Where an overview's rows come from, and the displays that they suggest. */
#pragma once

#include "frames/overview/overview.h"
#include "pdu/measure/scan/scan.h"

/* A row for all that the scan has found, that the library names, and that is a number. */
void rows_add_found(struct overview *overview, const struct scan *scan);
/* Adds the displays of that kind that are most worth seeing; none if the rows say nothing. */
void rows_suggest(const struct overview *overview, enum display_kind kind, display_list *out);

/* Gives a row to each column of a recorded display that has none yet, and routes it there. */
void rows_add_recorded(struct overview *overview, const struct plan *plan);

/* For the files beside this one: the order for a display, with an option if that is not NULL. */
char *rows_display_text(enum display_kind kind, const char *signal, const char *option);
