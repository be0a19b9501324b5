/* A measurement's records, as a program's values. */
#pragma once

#include "pdu/lang/runtime/state.h"

/*
 * Adds to a list: a record for each signal of an activity, or for a spectrum; a list of them for a
 * word map, or for keys. At the limit of memory it stops short. One that is `held` over from an
 * earlier interval has none in the fields that add up, so that nothing is counted twice.
 */
void result_values_add(struct runtime *runtime, struct value list, const struct plan *plan,
                       const struct record *record, bool held);
/* What a call gives for such a list, which it takes over. `plan` may be NULL. */
struct value result_values_finish(const struct runtime *runtime, struct value list,
                                  const struct plan *plan, bool given_a_list);
