/* The diagnostic monitor: the tests of those parts that the PDU cannot see from outside. */
#pragma once

#include "dcu/kernels/kernels.h"
#include "isa/selftest.h"

/* How many comparisons failed; 1 for a part that has no such test. `broken` is the injected one. */
uint64_t self_test_run(enum part part, const struct kernels *kernels, enum part broken);
/* The best kernels, but with a bit stuck in the one that reads binary digits. */
struct kernels self_test_broken_kernels(void);
