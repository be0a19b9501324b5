/* The functions of expressions, as built-ins: each call writes its own text, which is a signal. */
#pragma once

#include "pdu/lang/vm/builtin.h"
#include "signals-lib/function.h"

/* Its texts are made once, and never freed. */
struct builtin builtin_of_function(const struct function *function);
