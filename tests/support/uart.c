#include "tests/support/uart.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

int uart_set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_run(
        0, "cc -D_GNU_SOURCE -I\"$ROOT\" -shared -fPIC \"$ROOT/tests/preload/uart.c\" -o uart.so");

    const char *options = getenv("ASAN_OPTIONS");
    char *relaxed = memory_format("%s:verify_asan_link_order=0", options ? options : "");
    char *library = realpath("uart.so", NULL);
    bool ok = library && setenv("ASAN_OPTIONS", relaxed, true) == 0 &&
              setenv("LD_PRELOAD", library, true) == 0;

    free(relaxed);
    free(library);
    return ok ? 0 : -1;
}

void uart_set(const struct uart *uart)
{
    shell_write("uart.new", uart, sizeof *uart);
    assert_int_equal(rename("uart.new", "uart"), 0);
}

void uart_attach(const char *driver, const char *socket, const char *serial)
{
    shell_run(0,
              "set -e; driver=%s usb=usb/%s serial=%s; port=$usb/interface/tty\n"
              "rm -rf usb; mkdir -p $port drivers/$driver\n"
              "echo 00 >$usb/interface/bInterfaceNumber\n"
              "echo 0403 >$usb/idVendor; echo 6001 >$usb/idProduct\n"
              "test -z $serial || echo $serial >$usb/serial\n"
              "ln -s \"$PWD/drivers/$driver\" $port/driver; ln -sfn $port device",
              driver, socket, serial);
}
