/* Finds rows among those of another set by what they compute, however they are written. */
#pragma once

#include "pdu/measure/waves/row_set.h"

/* Whether `logged` has the like of every row. `places` then has where, for each. */
bool row_match_all(const struct row_set *rows, const struct row_set *logged,
                   size_t places[WAVE_ROWS_MAX]);
