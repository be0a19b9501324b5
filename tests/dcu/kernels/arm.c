/* The kernels' checks as a program without cmocka, to be cross-compiled and run under qemu. */
#include <stdio.h>

#include "tests/support/kernel_checks.h"

int main(void)
{
    size_t all_failures = 0;
    size_t index = 0;

    for (; kernels_available(index); index++) {
        const struct kernels *kernels = kernels_available(index);
        size_t failures = kernel_check_transpose(kernels) + kernel_check_count(kernels) +
                          kernel_check_columns(kernels) + kernel_check_gate(kernels) +
                          kernel_check_binary(kernels);

        printf("%s kernels: %zu wrong answers\n", kernels->name, failures);
        all_failures += failures;
    }
    return all_failures > 0 || index == 0;
}
