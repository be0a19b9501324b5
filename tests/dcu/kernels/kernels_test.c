/* Every set of kernels that this processor can run, against naive loops. */
#include <stdlib.h>

#include "tests/support/kernel_checks.h"
#include "tests/support/test.h"

static void check_all(size_t (*check)(const struct kernels *kernels))
{
    assert_non_null(kernels_available(0));
    for (size_t i = 0; kernels_available(i); i++)
        REQUIRE(check(kernels_available(i)) == 0, "in the %s kernels", kernels_available(i)->name);
}

TEST(samples_of_any_size_become_planes)
{
    check_all(kernel_check_transpose);
}

TEST(ones_and_rises_are_counted)
{
    check_all(kernel_check_count);
    check_all(kernel_check_columns);
}

TEST(gates_follow_their_truth_tables)
{
    check_all(kernel_check_gate);
}

TEST(lines_are_found_only_in_sound_text)
{
    check_all(kernel_check_lines);
}

TEST(binary_digits_end_at_any_other_byte)
{
    check_all(kernel_check_binary);
}

TEST(the_environment_can_choose_the_portable_kernels)
{
    setenv("PROBETOP_KERNELS", "portable", 1);
    assert_ptr_equal(kernels_best(), &kernels_portable);
    unsetenv("PROBETOP_KERNELS");
    assert_ptr_equal(kernels_best(), kernels_available(0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_of_any_size_become_planes),
        cmocka_unit_test(ones_and_rises_are_counted),
        cmocka_unit_test(gates_follow_their_truth_tables),
        cmocka_unit_test(lines_are_found_only_in_sound_text),
        cmocka_unit_test(binary_digits_end_at_any_other_byte),
        cmocka_unit_test(the_environment_can_choose_the_portable_kernels),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
