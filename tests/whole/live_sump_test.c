/* serial: with mode=sump, against an analyzer that a thread plays on a pseudo-terminal. */
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/buffer.h"
#include "tests/support/live.h"
#include "tests/support/test.h"

#define SUMP "serial:port,mode=sump"

/* It has 16 probes, which count its samples from 0 in each buffer. */
struct analyzer {
    bool terse; /* like a small sketch: no metadata, and the oldest sample first */
    struct pty pty;
    pthread_t thread;
    atomic_bool off, mute;
    uint32_t registers[256]; /* by the command that sets them */
};

static const char metadata[] = "\x01Simulated\0"
                               "\x21\0\0\x08\0"       /* 2,048 bytes */
                               "\x23\x01\x31\x2d\x00" /* 20 MHz */
                               "\x40\x10";            /* 16 probes, and then the end */

static bool await(struct analyzer *analyzer, short events)
{
    while (!analyzer->off)
        if (poll(&(struct pollfd){ .fd = analyzer->pty.near, .events = events }, 1, 20) > 0)
            return true;
    return false;
}

static uint32_t take(struct analyzer *analyzer, size_t size)
{
    uint8_t bytes[4] = { 0 };

    for (size_t got = 0; got < size && await(analyzer, POLLIN);)
        got += read(analyzer->pty.near, bytes + got, 1) == 1;
    return (uint32_t)load_little_endian(bytes, size);
}

static void give(struct analyzer *analyzer, const void *bytes, size_t size)
{
    for (size_t sent = 0; sent < size && !analyzer->mute && await(analyzer, POLLOUT);) {
        ssize_t count = write(analyzer->pty.near, (const uint8_t *)bytes + sent, size - sent);

        sent += (size_t)MAX(count, 0);
    }
}

static void upload(struct analyzer *analyzer)
{
    const uint32_t *registers = analyzer->registers;
    uint32_t count = 4 * ((registers[0x81] & 0xffff) + 1);
    struct buffer bytes = { 0 };

    if (registers[0xc0] != 0 || !(registers[0xc2] >> 27 & 1))
        return; /* its trigger never fires */
    for (uint32_t i = 0; i < count; i++)
        for (unsigned group = 0; group < 4; group++)
            if (!(registers[0x82] >> (2 + group) & 1))
                buffer_add_number(&bytes, (analyzer->terse ? i : count - 1 - i) >> 8 * group, 1);
    usleep(5000);
    give(analyzer, bytes.bytes, bytes.size);
    buffer_free(&bytes);
}

static void *obey(void *context)
{
    struct analyzer *analyzer = context;

    while (!analyzer->off) {
        uint32_t command = take(analyzer, 1);

        if (command >= 0x80)
            analyzer->registers[command] = take(analyzer, 4);
        else if (command == 0x01)
            upload(analyzer);
        else if (command == 0x02)
            give(analyzer, "1ALS", 4);
        else if (command == 0x04 && !analyzer->terse)
            give(analyzer, metadata, sizeof metadata);
    }
    return NULL;
}

/* Not on the stack, since the thread outlives a test that fails. */
static struct analyzer *plug(bool terse)
{
    struct analyzer *analyzer = test_calloc(1, sizeof *analyzer);

    analyzer->terse = terse;
    analyzer->pty = pty_plug("port");
    fcntl(analyzer->pty.near, F_SETFL, O_NONBLOCK);
    assert_int_equal(pthread_create(&analyzer->thread, NULL, obey, analyzer), 0);
    return analyzer;
}

/* Returns the divider that it was last given. */
static uint32_t unplug(struct analyzer *analyzer)
{
    analyzer->off = true;
    pthread_join(analyzer->thread, NULL);
    pty_unplug(&analyzer->pty);

    uint32_t divider = analyzer->registers[0x80];

    test_free(analyzer);
    return divider;
}

TEST(the_device_s_own_size_is_used_and_its_samples_are_put_in_order)
{
    struct analyzer *analyzer = plug(false);

    shell_run(0,
              "pdu state " SUMP ",rate=2MHz 'D[15:0]' --trigger D8 --count 4 --format json >out");
    assert_string_equal(shell_run(0, "grep -o '0x[0-9a-f]*' out").out,
                        "0x100\n0x300\n0x100\n0x300\n");
    shell_run(0, "grep -q '\"tick\":\"1/2000000\"' out");
    assert_int_equal(unplug(analyzer), 49);
}

TEST(it_is_armed_for_ever_and_its_blind_time_is_gaps)
{
    struct analyzer *analyzer = plug(false);
    pid_t pdu = live_follow("out", "activity " SUMP ",probes=8,samples=256 D1 --interval 20ms");

    live_await_more("out", "the analyzer was uploading", 20);
    assert_int_equal(shell_finish(pdu, SIGINT), 0);

    struct live_totals totals = live_total("out", "D1");
    uint64_t buffers = (uint64_t)(totals.covered / 256e-6 + 0.5);

    assert_true(buffers >= 20);
    assert_in_range(totals.gaps, buffers - 1, buffers);
    assert_int_equal(totals.pulses, 64 * buffers);
    assert_true(fabs(totals.covered + totals.gap_length - totals.length) < 1e-9);
    unplug(analyzer);
}

TEST(a_small_sketch_needs_no_metadata)
{
    struct analyzer *analyzer = plug(true);
    struct shell_result result =
        shell_run(0, "pdu state " SUMP ",order=oldest,rate=3MHz 'D[7:0]' --trigger D4 --count 2 "
                     "--format json | grep -o '0x[0-9a-f]*'");

    assert_string_equal(result.out, "0x10\n0x30\n");
    assert_contains(result.err, "samples at 2.94");
    assert_int_equal(unplug(analyzer), 33);
}

TEST(an_analyzer_that_goes_or_hangs_is_picked_up_again)
{
    struct analyzer *analyzer = plug(false);
    pid_t pdu = live_follow("out", "activity " SUMP " D1 --interval 20ms");

    live_await_more("out", "uploading", 1);
    unplug(analyzer);
    shell_eventually("grep -q 'port has gone' out.err");
    analyzer = plug(false);
    shell_eventually("grep -q 'was unplugged' out");
    live_await_more("out", "uploading", 2);

    analyzer->mute = true;
    shell_eventually("grep -q 'fell silent' out.err");
    analyzer->mute = false;
    shell_eventually("test $(grep -c 'port is back' out.err) -ge 2");
    live_await_more("out", "uploading", 2);
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    assert_int_equal(live_total("out", "D1").pulses % 256, 0);
    unplug(analyzer);
}

TEST(what_the_device_cannot_do_is_refused)
{
    struct analyzer *analyzer = plug(false);

    assert_contains(shell_run(2, "pdu probes " SUMP ",rate=50MHz").err, "to 20 MHz");
    assert_contains(shell_run(2, "pdu probes " SUMP ",probes=24").err, "it has 16 probes");
    assert_contains(shell_run(2, "pdu probes " SUMP ",samples=2048").err, "it holds 1024 samples");
    analyzer->mute = true;
    assert_contains(shell_run(2, "pdu probes " SUMP).err, "port: no SUMP analyzer answers");
    unplug(analyzer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_s_own_size_is_used_and_its_samples_are_put_in_order),
        cmocka_unit_test(it_is_armed_for_ever_and_its_blind_time_is_gaps),
        cmocka_unit_test(a_small_sketch_needs_no_metadata),
        cmocka_unit_test(an_analyzer_that_goes_or_hangs_is_picked_up_again),
        cmocka_unit_test(what_the_device_cannot_do_is_refused),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
