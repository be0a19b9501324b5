/* The parts of sigrok: that need no child. */
#include "base/memory.h"
#include "dcu/sources/sigrok/samples.h"
#include "dcu/sources/sigrok/usb_socket.h"
#include "tests/support/chance.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

TEST(lines_are_taken_out_wherever_reads_end_and_what_only_looks_like_one_stays)
{
    static const char *const lines[] = { "META samplerate: 5\n", "META trigger_level: 1.5\n",
                                         "FRAME-BEGIN\n", "FRAME-END\n" };
    static const char *const others[] = { "META \1", "META a: \1", "FRAME-END\1", "MEME\1",
                                          "FRAMETA\1" };
    struct chance chance = { 1 };
    struct buffer output = { 0 }, wanted = { 0 };
    struct sigrok_samples samples = { 0 };

    for (int i = 0; i < 2000; i++) {
        const char *other = others[chance_bits(&chance) % COUNT_OF(others)];
        size_t size = chance_bits(&chance) % 200;

        buffer_add_text(&output, lines[chance_bits(&chance) % COUNT_OF(lines)]);
        buffer_printf(&output, "%*s", (int)size, other);
        buffer_printf(&wanted, "%*s", (int)size, other);
    }
    for (size_t at = 0, size = 0; at < output.size; at += size) {
        size = chance_bits(&chance) % 300;
        size = MIN(size, output.size - at);
        buffer_add(&samples.bytes, output.bytes + at, size);
        assert_true(sigrok_samples_sift(&samples, 5));
    }
    assert_int_equal(samples.ready, wanted.size);
    assert_memory_equal(samples.bytes.bytes, wanted.bytes, wanted.size);
    buffer_free(&samples.bytes);
    buffer_free(&output);
    buffer_free(&wanted);
}

TEST(an_address_follows_its_usb_socket)
{
    shell_run(0, "mkdir -p usb/1-2 usb/1-3 usb/1-3:1.0; cd usb; echo 1 | tee 1-2/busnum 1-3/busnum;"
                 "echo 6 >1-2/devnum; echo 7 >1-3/devnum");
    assert_null(usb_socket_find("usb", "1.8"));

    char *socket = usb_socket_find("usb", "1.7");

    assert_string_equal(socket, "usb/1-3");
    shell_run(0, "mv usb/1-3 away; echo 12 >away/devnum");
    assert_null(usb_socket_conn(socket));
    shell_run(0, "mv away usb/1-3");

    char *conn = usb_socket_conn(socket);

    assert_string_equal(conn, "1.12");
    free(conn);
    free(socket);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_taken_out_wherever_reads_end_and_what_only_looks_like_one_stays),
        cmocka_unit_test(an_address_follows_its_usb_socket),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
