/* Joins the excerpts of one row. Those of different moments overlap, and agree where they do. */
#pragma once

#include "isa/wave_log.h"
#include "pdu/measure/evidence/rows.h"

/*
 * What lies between them is absent. It sorts the list. `transfers` has a bus's records, in any
 * order and with repeats. With `inverted`, the log is of a wire's opposite.
 */
struct wave_log *row_log_join(const struct column *column, excerpt_list *excerpts,
                              const struct buffer *transfers, bool inverted);
