/* Holds each kernel to a naive loop. It needs only the C library, so it can be cross-compiled. */
#pragma once

#include "dcu/kernels/kernels.h"

/* Each gives the number of wrong answers, and describes the first few on standard error. */
size_t kernel_check_transpose(const struct kernels *kernels);
size_t kernel_check_count(const struct kernels *kernels);
size_t kernel_check_columns(const struct kernels *kernels);
size_t kernel_check_gate(const struct kernels *kernels);
size_t kernel_check_lines(const struct kernels *kernels);
size_t kernel_check_binary(const struct kernels *kernels);
