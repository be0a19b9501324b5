/* The tables of a spectrum: a row for each key, and the lists of single durations. */
#pragma once

#include "frames/picture.h"

/* Each takes its rows off the top of `area`: up to `rows`, headings included. */
void durations_draw_keys(struct area *area, const struct picture *picture, int rows);
void durations_draw_lists(struct area *area, const struct picture *picture, int rows);
/* Those of the lists, in their order. Free the items. */
duration_list durations_listed(const struct reading *reading);
/* The rows that they need to show all. */
int durations_key_rows(const struct reading *reading, bool whole_run);
int durations_list_rows(const struct reading *reading);
