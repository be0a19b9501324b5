/* Gives the signals that a program spells out their meaning on its source. */
#pragma once

#include "pdu/lang/compile/syntax.h"
#include "pdu/lang/runtime/runtime.h"

/* Makes the runtime's library of `base`, the definitions that it had, and those of the tree. */
bool binding_define(struct runtime *runtime, const struct library *base, const struct syntax *tree,
                    struct faults *faults);
/* Checks a constant for its use, which is a letter of builtin.h, and notes that use. */
bool binding_bind(struct runtime *runtime, struct value value, char use, struct error *err);
/* Fails if a constant that is to be a sensor is a signal, or the other way round. */
bool binding_check_quantity(struct runtime *runtime, struct value value, bool sensor,
                            struct error *err);
/* Notes a use of something that is known only when the program runs. */
void binding_expect(struct runtime *runtime, char use);
