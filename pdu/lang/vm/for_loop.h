/* The rounds of a for loop. */
#pragma once

#include "pdu/lang/vm/value.h"

/*
 * Its locals are its variable, its place, its list or map or last number, and with `pair`, its
 * second variable. The place is unset unless it goes through a range.
 */
bool for_loop_next(struct value *locals, bool pair, bool *over, struct error *err);

/* Its errors, which can also be foreseen. */
bool for_loop_refuse(struct value value, struct error *err);
#define FOR_LOOP_BAD_RANGE "a range runs between two whole numbers; see round()"
