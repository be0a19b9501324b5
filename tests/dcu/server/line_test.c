/* The link over a serial line: two pseudo-terminals, and a relay that damages what it carries. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "isa/instruction.h"
#include "isa/record.h"
#include "pdu/client/connect.h"
#include "tests/support/live.h"
#include "tests/support/test.h"

struct cable {
    struct pty ends[2];
    pthread_t thread;
    atomic_bool cut;
    uint64_t random;
    atomic_uint damaged[2]; /* bytes, by the end that sent them */
};

static void carry(struct cable *cable, int from)
{
    uint8_t bytes[512];
    ssize_t size = read(cable->ends[from].near, bytes, sizeof bytes);

    for (ssize_t i = 0; i < size; i++) {
        cable->random = cable->random * UINT64_C(6364136223846793005) + 1;
        if ((cable->random >> 33) % 1000 == 0) {
            bytes[i] ^= (uint8_t)((cable->random >> 24) % 255 + 1);
            cable->damaged[from]++;
        }
    }
    if (size > 0 && write(cable->ends[!from].near, bytes, (size_t)size) < size)
        cable->damaged[from]++; /* a wire does not wait for a receiver that is full */
}

static void *relay(void *context)
{
    struct cable *cable = context;
    struct pollfd watch[] = { { .fd = cable->ends[0].near, .events = POLLIN },
                              { .fd = cable->ends[1].near, .events = POLLIN } };

    while (!cable->cut && poll(watch, COUNT_OF(watch), 20) >= 0)
        for (int end = 0; end < 2; end++)
            if (watch[end].revents)
                carry(cable, end);
    return NULL;
}

/* Not on the stack, since the thread outlives a test that fails. */
static struct cable *lay_cable(void)
{
    struct cable *cable = test_calloc(1, sizeof *cable);

    cable->ends[0] = pty_plug("desk");
    cable->ends[1] = pty_plug("bench");
    for (int end = 0; end < 2; end++)
        fcntl(cable->ends[end].near, F_SETFL, O_NONBLOCK);
    assert_int_equal(pthread_create(&cable->thread, NULL, relay, cable), 0);
    return cable;
}

static void cut_cable(struct cable *cable)
{
    cable->cut = true;
    pthread_join(cable->thread, NULL);
    pty_unplug(&cable->ends[0]);
    pty_unplug(&cable->ends[1]);
    test_free(cable);
}

static pid_t start_dcu(void)
{
    pid_t dcu = shell_start("exec dcu --listen bench,baud=115200 test: --backlog 256MB 2>log");

    shell_eventually("pdu probes dcu:desk");
    return dcu;
}

TEST(results_are_exact_though_one_byte_in_a_thousand_is_damaged)
{
    struct cable *cable = lay_cable();
    pid_t dcu = start_dcu();

    /* In each of 40 intervals, each of the 256 values comes 100 times. */
    shell_run(0, "pdu wordmap dcu:desk count --interval 25.6ms --for 1.024s --format json >out");
    assert_string_equal(shell_run(0, "grep -c '\"count\":100,' out").out, "10240\n");
    assert_string_equal(shell_run(0, "wc -l <out").out, "10241\n");
    assert_true(cable->damaged[1] >= 10);
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
    cut_cable(cable);
}

static void check_echo(struct master *master, uint8_t channel, const uint8_t *bytes, size_t size)
{
    struct buffer reply = { 0 };
    struct record record;
    struct error err;

    REQUIRE(master_await(master, channel, &reply, &err), "%s", err.text);

    struct record_reader reader = { .input = { .next = reply.bytes, .left = reply.size } };

    assert_true(record_next(&reader, &record));
    assert_int_equal(record.data.size, size);
    assert_memory_equal(record.data.bytes, bytes, size);
    buffer_free(&reader.arrays);
    buffer_free(&reply);
}

TEST(long_requests_on_several_channels_arrive_whole)
{
    struct cable *cable = lay_cable();
    pid_t dcu = start_dcu();
    struct error err;
    struct master *master = connect_master("dcu:desk,baud=921600", NULL, NULL, &err);
    uint8_t bytes[4][5000];

    REQUIRE(master, "%s", err.text);
    for (size_t channel = 0; channel < COUNT_OF(bytes); channel++) {
        struct buffer code = { 0 };

        for (size_t i = 0; i < sizeof *bytes; i++)
            bytes[channel][i] = (uint8_t)(i * (2 * channel + 1) + i / 256);
        instruction_encode_bytes(&code, ISA_ECHO, bytes[channel], sizeof *bytes);
        master_send(master, (uint8_t)channel, code.bytes, code.size);
        buffer_free(&code);
    }
    for (size_t channel = 0; channel < COUNT_OF(bytes); channel++)
        check_echo(master, (uint8_t)channel, bytes[channel], sizeof *bytes);
    assert_true(cable->damaged[0] > 0 && master_retries(master) > 0 && master_damage(master) > 0);
    assert_contains(shell_run(2, "pdu probes dcu:desk").err, "desk is busy");
    master_free(master);
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
    cut_cable(cable);
}

TEST(the_dcu_outlives_its_master_and_its_cable)
{
    struct cable *cable = lay_cable();
    pid_t dcu = start_dcu();

    shell_finish(live_follow("out", "wordmap dcu:desk count --interval 10ms"), SIGKILL);
    assert_contains(shell_run(0, "pdu probes dcu:desk").out, "noise");
    cut_cable(cable);
    shell_eventually("grep -q 'the line has gone' log");
    cable = lay_cable();
    shell_eventually("pdu probes dcu:desk");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
    cut_cable(cable);
}

TEST(a_line_that_cannot_work_is_explained)
{
    struct pty pty = pty_plug("desk");

    assert_contains(shell_run(2, "pdu probes dcu:desk,baud=12345").err, "not a standard rate");
    assert_contains(shell_run(2, "pdu probes dcu:/dev/ttyUSB99").err, "ttyUSB99 is not there");
    assert_contains(shell_run(2, "pdu probes dcu:/dev/null").err, "not a serial port");
    assert_contains(shell_run(2, "dcu --listen desk test: --group staff").err, "for a socket");
    assert_contains(shell_run(2, "pdu probes dcu:desk").err, "no DCU answers; check the cable");
    pty_unplug(&pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_exact_though_one_byte_in_a_thousand_is_damaged),
        cmocka_unit_test(long_requests_on_several_channels_arrive_whole),
        cmocka_unit_test(the_dcu_outlives_its_master_and_its_cable),
        cmocka_unit_test(a_line_that_cannot_work_is_explained),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
