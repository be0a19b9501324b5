/* Matches the arguments of a call to those that a built-in takes. */
#pragma once

#include "pdu/lang/compile/syntax.h"
#include "pdu/lang/vm/builtin.h"

/* Puts named ones in their places, and SYNTAX_ABSENT where one was left out. */
bool arguments_arrange(struct syntax *call, const struct builtin *builtin, struct faults *faults);
/* The name of a named one, or "". */
struct label arguments_name(const struct builtin *builtin, size_t index, size_t count);
/* Whether a call that has been arranged was given the argument of that name. */
bool arguments_given(const struct syntax *call, const char *name);
