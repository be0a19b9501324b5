/* Frames, the handshake and retries: what holds on a line that damages and repeats. */
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "isa/link/link.h"
#include "tests/support/chance.h"
#include "tests/support/loopback.h"
#include "tests/support/test.h"

static struct loopback loop;
static struct link wire;
static struct error err;

static void make_pair(int ends[2])
{
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
}

static struct packet await_packet(void)
{
    struct packet packet;
    struct pollfd watch[2];

    while (!link_receive(&wire, &packet)) {
        link_watch(&wire, watch);
        REQUIRE(!wire.closed && poll(watch, 2, 30000) > 0, "no frame comes");
        link_transfer(&wire);
    }
    return packet;
}

static void greet(uint32_t session)
{
    struct hello hello = { ISA_VERSION, 1000, session };

    link_send_hello(&wire, 0, &hello);

    struct packet answer = await_packet();

    assert_true(packet_read_hello(&answer, &hello) && hello.session == session);
}

static void connect_by_hand(void)
{
    int fd = loopback_serve(&loop);

    link_open(&wire, fd, fd);
    greet(1);
}

static const char *exchange(uint16_t sequence, const struct buffer *code)
{
    link_send(&wire, &(struct packet){ 0, 3, sequence, code->bytes, code->size });

    struct packet answer = await_packet();
    struct buffer reply = { 0 };

    assert_true(answer.flags == PACKET_REPLY && answer.channel == 3);
    assert_int_equal(answer.sequence, sequence);
    buffer_add(&reply, answer.payload, answer.size);
    loop.listing.size = 0;
    loopback_take(&loop, &reply);
    buffer_free(&reply);
    return buffer_text(&loop.listing);
}

TEST(a_receiver_finds_its_place_after_damage_to_any_byte)
{
    enum { FRAME = 10 + 5 + 4 };
    uint8_t bytes[2 * FRAME];
    int ends[2];

    make_pair(ends);
    link_open(&wire, ends[0], ends[0]);
    link_send(&wire, &(struct packet){ 0, 1, 1, (const uint8_t *)"first", 5 });
    link_send(&wire, &(struct packet){ PACKET_MORE, 2, 0x304, (const uint8_t *)"other", 5 });
    assert_int_equal(read(ends[1], bytes, sizeof bytes), sizeof bytes);
    assert_memory_equal(bytes + FRAME, "\xd5\x50\4\2\4\3\5\0", 8);
    for (size_t bit = 0; bit < (size_t)8 * FRAME; bit++) {
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        for (size_t i = 0; i < sizeof bytes; i++) { /* as slowly as a serial line */
            assert_false(link_receive(&wire, &(struct packet){ 0 }));
            assert_int_equal(write(ends[1], bytes + i, 1), 1);
            link_transfer(&wire);
        }
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);

        struct packet packet = await_packet();

        assert_true(packet.channel == 2 && packet.sequence == 0x304 && packet.size == 5);
        assert_memory_equal(packet.payload, "other", 5);
        assert_int_equal(wire.dropped, (bit + 1) * FRAME);
    }
    close(ends[1]);
    link_transfer(&wire);
    assert_true(wire.closed);
    link_close(&wire);
}

TEST(a_repeated_request_gets_the_same_answer_and_moves_no_cursor)
{
    struct buffer code = { 0 };
    struct buffer program = { 0 };
    uint16_t sequence = 1;

    connect_by_hand();
    instruction_encode_bytes(&code, ISA_OPEN, "test:", 5);
    EMIT(&code, ADVANCE, 100);
    for (exchange(sequence++, &code); loop.status.unfinished;)
        exchange(sequence++, &(struct buffer){ 0 });
    code.size = 0;
    loopback_assemble(&program, "sleep 10\nmark 1");
    instruction_encode_bytes(&code, ISA_STORE, program.bytes, program.size);
    EMIT(&code, RUN, TICK_NEVER);
    for (uint64_t cursor = 110; cursor <= 130; cursor += 10) {
        char *first = memory_text(exchange(sequence, &code));
        struct status status = loop.status;

        assert_string_equal(exchange(sequence++, &code), first);
        assert_int_equal(loop.status.cursor, status.cursor);
        while (loop.status.unfinished)
            exchange(sequence++, &(struct buffer){ 0 });
        assert_int_equal(loop.status.cursor, cursor);
        free(first);
    }
    buffer_free(&code);
    buffer_free(&program);
    link_close(&wire);
    loopback_stop(&loop);
}

TEST(stray_frames_are_ignored_and_a_new_master_starts_afresh)
{
    struct buffer code = { 0 };

    connect_by_hand();
    instruction_encode_bytes(&code, ISA_OPEN, "test:", 5);
    link_send(&wire, &(struct packet){ 0, 3, 9, code.bytes, code.size });
    link_send(&wire, &(struct packet){ PACKET_REPLY, 3, 1, code.bytes, code.size });
    assert_string_equal(exchange(1, &code), "");
    greet(1);
    assert_contains(exchange(2, &code), "this channel has a source");
    greet(2);
    assert_string_equal(exchange(1, &code), "");
    buffer_free(&code);
    link_close(&wire);
    loopback_stop(&loop);
}

TEST(another_version_is_refused_in_the_handshake)
{
    struct hello hello;
    int ends[2];

    make_pair(ends);
    link_open(&wire, ends[0], ends[0]);

    struct master *master = master_new(ends[1], ends[1], 0, &(struct master_settings){ 0 });

    assert_true(master_pump(master, &err));

    struct packet greeting = await_packet();

    assert_true(packet_read_hello(&greeting, &hello));
    hello.version++;
    link_send_hello(&wire, PACKET_REPLY, &hello);
    assert_false(master_pump(master, &err));
    assert_contains(err.text, "install both from one release");
    master_free(master);
    link_close(&wire);
}

/* Passes bytes both ways, but spoils, drops or doubles some, until either side closes. */
static void *relay(void *context)
{
    const int *ends = context;
    struct pollfd watch[] = { { ends[0], POLLIN, 0 }, { ends[1], POLLIN, 0 } };
    struct chance chance = { 1 };
    ssize_t size = 1;

    while (size > 0 && poll(watch, 2, -1) > 0) {
        size_t from = watch[1].revents != 0;
        uint8_t bytes[256];
        uint64_t fate = chance_below(&chance, 30);

        size = read(ends[from], bytes, sizeof bytes);
        if (size > 0 && fate == 0)
            bytes[chance_below(&chance, (uint64_t)size)] ^= 0x10;
        for (int copies = fate == 1 ? 2 : 1; size > 0 && copies > 0; copies--)
            send(ends[!from], bytes, (size_t)(fate == 2 ? size / 2 : size), 0);
    }
    close(ends[0]);
    close(ends[1]);
    return NULL;
}

static char *measure_pattern(void)
{
    loopback_open(&loop, 0, NULL, "test:");
    return memory_text(loopback_run(&loop, 0,
                                    "connect n2, p12\nconnect n3, p14\ncounters u0, n2 n3\n"
                                    "widths u1, n2\nbins u1, 0, 1\nstart u0, 100\nstart u1, 1000\n"
                                    "sleep 20000\nmark 9"));
}

TEST(small_frames_over_a_bad_line_give_the_same_results)
{
    struct master_settings settings = { .payload_max = LINK_PAYLOAD_MIN,
                                        .retry_ns = 2 * NS_PER_MS };
    pthread_t thread;
    int near[2];

    loopback_start(&loop);

    char *clean = measure_pattern();

    loopback_stop(&loop);
    make_pair(near);

    int ends[] = { near[1], loopback_serve(&loop) };

    assert_int_equal(pthread_create(&thread, NULL, relay, ends), 0);
    loop.master = master_new(near[0], near[0], 0, &settings);

    char *noisy = measure_pattern();

    assert_contains(clean, "mark 9 at 20000");
    assert_string_equal(noisy, clean);
    assert_true(master_retries(loop.master) > 0 && master_damage(loop.master) > 0);
    loopback_stop(&loop);
    pthread_join(thread, NULL);
    free(clean);
    free(noisy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_receiver_finds_its_place_after_damage_to_any_byte),
        cmocka_unit_test(a_repeated_request_gets_the_same_answer_and_moves_no_cursor),
        cmocka_unit_test(stray_frames_are_ignored_and_a_new_master_starts_afresh),
        cmocka_unit_test(another_version_is_refused_in_the_handshake),
        cmocka_unit_test(small_frames_over_a_bad_line_give_the_same_results),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
