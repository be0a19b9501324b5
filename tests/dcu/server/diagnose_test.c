/* pdu diagnose. */
#include "frames/diagnosis.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

static void assert_blames_only(const char *report, enum part broken)
{
    for (enum part part = PART_LINK; part < PARTS; part++, report = strchr(report, '\n') + 1) {
        assert_memory_equal(report, part_names[part], strlen(part_names[part]));
        assert_memory_equal(report + 10, part == broken ? "FAIL" : "PASS", 4);
    }
}

TEST(a_healthy_dcu_passes_with_either_kernels)
{
    assert_blames_only(shell_run(0, "pdu diagnose").out, PART_NONE);
    assert_blames_only(shell_run(0, "PROBETOP_KERNELS=portable pdu diagnose").out, PART_NONE);
}

TEST(each_injected_fault_is_found_and_no_other_unit_is_blamed)
{
    for (enum part part = PART_LINK; part < PARTS; part++)
        assert_blames_only(shell_run(1, "pdu diagnose --inject %s", part_names[part]).out, part);
    assert_contains(shell_run(2, "pdu diagnose --inject clock").err, "link panel counters");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_dcu_passes_with_either_kernels),
        cmocka_unit_test(each_injected_fault_is_found_and_no_other_unit_is_blamed),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
