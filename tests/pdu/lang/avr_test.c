/* The example that needs a cross compiler: firmware, measured while simavr runs it. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define EXAMPLES "\"$ROOT\"/examples/"

/* The firmware works for 300 us a millisecond, and for 800 us more in every hundredth. */
TEST(avr_firmware_is_measured_through_a_fifo)
{
    shell_run(0, "avr-gcc -std=gnu11 -Wall -Wextra -Werror -mmcu=atmega328p -DF_CPU=8000000 -Os "
                 "-idirafter /usr/include -o firmware.elf " EXAMPLES
                 "avr/firmware.c && mkfifo firmware.vcd");

    pid_t simavr = shell_start("exec simavr firmware.elf >/dev/null");

    shell_run(0, EXAMPLES "avr/load.mp firmware.vcd >out");
    assert_int_equal(shell_finish(simavr, 0), 0);
    shell_run(0, "cat out; tail -1 out | grep 'load 3[1-4].[0-9]%%, 1000 interrupts, .* "
                 "1[0-4][0-9.]* .*s at worst'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(avr_firmware_is_measured_through_a_fifo),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
