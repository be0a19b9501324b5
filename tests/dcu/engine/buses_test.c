/*
 * What a generator draws, its decoder must find: at awkward ratios of bits to ticks, however the
 * source is cut into blocks, and after damage.
 */
#include <math.h>

#include "dcu/engine/panel/module.h"
#include "dcu/sources/test/generators.h"
#include "tests/support/bus_rig.h"
#include "tests/support/chance.h"
#include "tests/support/test.h"

enum { TRANSFERS = 24, WORDS_MAX = 64 };

struct trial {
    struct chance chance;
    struct wave wave;
    struct pen pen;
    struct bus_rig rig;
    uint64_t inverted; /* lines */
    struct buffer expected;
    struct bus_findings found;
    uint8_t bytes[WORDS_MAX];
    uint64_t words[WORDS_MAX];
};

static struct trial trial;

/* Its lines are the wave's first ones, in their order. */
static void begin(enum isa_opcode opcode, double bit, unsigned lines, uint64_t rest)
{
    static uint64_t seed;

    free(trial.wave.strokes.items);
    buffer_free(&trial.expected);
    bus_findings_free(&trial.found);
    trial = (struct trial){ .chance = { ++seed }, .pen = { &trial.wave, .bit = bit } };
    trial.rig = (struct bus_rig){ .config.bus = bus_find_opcode(opcode), .seed = seed };
    for (size_t i = 0; i < BUS_SETTINGS_MAX; i++)
        trial.rig.config.settings[i] = RATIO(0, 1);
    for (unsigned line = 0; line < lines; line++) {
        trial.rig.probes[line] = (uint8_t)line;
        trial.rig.config.widths[line] = 1;
    }
    pen_set_word(&trial.pen, 0, 64, rest);
    trial.pen.now += 11 * bit;
}

static void wire(size_t line, unsigned probe, unsigned width)
{
    trial.rig.probes[line] = (uint8_t)probe;
    trial.rig.config.widths[line] = (uint16_t)width;
}

static void set(size_t setting, uint64_t number)
{
    trial.rig.config.settings[setting] = RATIO(number, 1);
}

static void set_bit(size_t setting, double ticks)
{
    trial.rig.config.settings[setting] = RATIO((uint64_t)llround(ticks * 1000), 1000);
}

static uint64_t below(uint64_t end)
{
    return chance_below(&trial.chance, end);
}

static bool one_in(uint64_t count)
{
    return chance_one_in(&trial.chance, count);
}

static void invent_words(unsigned bits)
{
    for (size_t i = 0; i < WORDS_MAX; i++) {
        trial.words[i] = (one_in(4) ? -below(2) : chance_bits(&trial.chance)) & low_bits(bits);
        trial.bytes[i] = (uint8_t)trial.words[i];
    }
}

#define EXPECT(...) buffer_printf(&trial.expected, __VA_ARGS__)

static void expect_words(const char *name, const uint64_t *words, size_t count, unsigned bits)
{
    EXPECT(", %s ", name);
    for (size_t i = 0; i < count; i++)
        EXPECT("%s%0*" PRIx64, i ? " " : "", (int)(bits + 3) / 4, words[i]);
}

static void expect_start(uint64_t start)
{
    EXPECT("%" PRIu64 ": %s", start, trial.rig.config.bus->name);
}

static void expect_end(const char *error)
{
    EXPECT("%s%s\n", error ? ", error " : "", error ? error : "");
}

/* Up to the pen. Under --clock, a cycle must be two ticks long. */
static void decode(void)
{
    size_t ticks = pen_tick(&trial.pen);
    uint64_t *samples = wave_samples(&trial.wave, ticks);
    size_t step = trial.rig.clocked ? 2 : 1;

    for (size_t i = 0; i < ticks / step; i++)
        samples[i] = samples[i * step] ^ trial.inverted;
    trial.rig.samples = samples;
    trial.rig.ticks = ticks / step;
    assert_true(bus_rig_run(&trial.rig, &trial.found));
    free(samples);
}

static void check_text(const char *expected)
{
    decode();
    assert_string_equal(buffer_text(&trial.found.transfers), expected);
}

/* For traffic without glitches, in which `busy` is high just during the transfers. */
static void check_round_trip(void)
{
    trial.pen.now += 2 * trial.pen.bit;
    check_text(buffer_text(&trial.expected));
    assert_int_equal(trial.found.starts, trial.found.count);
    assert_int_equal(trial.found.busy, trial.found.load);
    if (bus_find_field(trial.rig.config.bus, "pending") < 0) /* no two overlap */
        assert_int_equal(trial.found.total, trial.found.load);
    assert_int_equal(trial.found.timed, trial.found.count);
    assert_int_equal(trial.found.widths, trial.found.count);
    assert_int_equal(trial.found.dones, trial.found.count);
}

static void begin_uart(double bit, unsigned bits, unsigned parity)
{
    begin(ISA_UART, bit, UART_DRAWN_LINES, UART_REST);
    set_bit(UART_BAUD, bit);
    set(UART_BITS, bits);
    set(UART_PARITY, parity);
}

TEST(uart_frames_come_back)
{
    static const double ticks[] = { 3.3, 4, 5.208, 8.681, 13.02, 104.167 };

    for (unsigned i = 0; i < COUNT_OF(ticks); i++) {
        struct uart_frame frame = { .bits = 5 + i, .parity = "\0EO"[i % 3] };

        begin_uart(ticks[i], frame.bits, i % 3);
        invent_words(frame.bits);
        for (size_t n = 0; n < WORDS_MAX; n++) {
            frame.data = trial.words[n] | 1;
            frame.bad_parity = frame.parity && one_in(5);
            frame.bad_stop = one_in(5);
            expect_start(generate_uart(&trial.pen, &frame));
            expect_words("data", &frame.data, 1, frame.bits);
            expect_end(frame.bad_stop ? "framing" : frame.bad_parity ? "parity" : NULL);
            trial.pen.now += one_in(3) ? (double)below(200) / 7 : 0;
        }
        check_round_trip();
        assert_int_equal(trial.found.periods, WORDS_MAX - 1);
    }
}

TEST(a_full_uart_is_always_busy_and_each_frame_is_an_event)
{
    begin_uart(10, 8, PARITY_NONE);
    generate_uart_text(&trial.pen, "abc");
    decode();
    assert_int_equal(trial.found.busy, 300);
    assert_int_equal(trial.found.starts, 3);
}

TEST(a_glitch_and_a_cut_frame_are_none_and_a_stuck_line_is_one_break)
{
    begin_uart(10, 8, PARITY_NONE);
    pen_hold(&trial.pen, 0, false, 0.4);
    pen_hold(&trial.pen, 0, true, 1.6);
    pen_hold(&trial.pen, 0, false, 1000);
    pen_hold(&trial.pen, 0, true, 1);
    generate_uart_text(&trial.pen, "ab");
    trial.pen.now -= 5;
    check_text("130: uart, data 00, error break\n10140: uart, data 61\n");
}

static void begin_spi(double bit, const struct spi_exchange *exchange)
{
    begin(ISA_SPI, bit, SPI_DRAWN_LINES, SPI_REST(exchange->mode));
    trial.inverted = 1U << SPI_DRAWN_CS;
    set(SPI_MODE, exchange->mode);
    set(SPI_BITS, exchange->bits);
    set(SPI_LSB_FIRST, exchange->lsb_first);
}

TEST(spi_exchanges_come_back)
{
    static const unsigned widths[] = { 8, 1, 12, 64, 16, 9, 8, 33 };

    for (unsigned i = 0; i < COUNT_OF(widths); i++) {
        struct spi_exchange exchange = { trial.words, trial.words + 8, .mode = i % 4,
                                         .bits = widths[i], .lsb_first = i >= 4 };

        begin_spi(2 + 0.77 * i, &exchange);
        for (size_t n = 0; n < TRANSFERS; n++) {
            invent_words(exchange.bits);
            exchange.count = 1 + below(8);
            exchange.spare_bits = one_in(4) ? (unsigned)below(exchange.bits) : 0;
            exchange.pause = (double)below(3);
            expect_start(generate_spi(&trial.pen, &exchange));
            expect_words("mosi", exchange.mosi, exchange.count, exchange.bits);
            expect_words("miso", exchange.miso, exchange.count, exchange.bits);
            expect_end(exchange.spare_bits ? "partial" : NULL);
        }
        check_round_trip();
    }
}

TEST(a_gap_cuts_both_halves_of_an_exchange_and_a_pause_can_stand_for_the_select)
{
    struct spi_exchange exchange = { (uint64_t[]){ 1, 2, 3 }, trial.words, 3, .bits = 8 };

    for (unsigned by_pause = 0; by_pause < 2; by_pause++) {
        begin_spi(4, &exchange);
        wire(SPI_MISO, 0, 0);
        wire(SPI_SELECT, SPI_DRAWN_CS, !by_pause);
        set(SPI_IDLE, by_pause ? 9 : 0);
        generate_spi(&trial.pen, &exchange);
        generate_spi(&trial.pen, &exchange);
        trial.pen.now += 9;
        trial.rig.gap_at = 80;
        check_text(by_pause ? "50: spi, mosi 01, error cut\n82: spi, mosi 02 03, error cut\n"
                              "158: spi, mosi 01 02 03\n"
                            : "44: spi, mosi 01, error cut\n80: spi, mosi 02 03, error cut\n"
                              "152: spi, mosi 01 02 03\n");
    }
}

TEST(a_long_transfer_goes_on_in_a_second_record)
{
    uint64_t *words = memory_new(TRANSFER_WORDS_MAX + 2, sizeof *words);
    struct spi_exchange exchange = { words, words, TRANSFER_WORDS_MAX + 2, .bits = 1 };

    words[TRANSFER_WORDS_MAX - 1] = words[TRANSFER_WORDS_MAX + 1] = 1;
    begin_spi(2, &exchange);
    wire(SPI_MOSI, 0, 0);
    expect_start(generate_spi(&trial.pen, &exchange));
    expect_words("miso", words, TRANSFER_WORDS_MAX, 1);
    EXPECT("\n%d: spi continued, miso 0 1\n", 25 + 2 * TRANSFER_WORDS_MAX);
    check_round_trip();
    assert_int_equal(trial.found.count, 1);
    free(words);
}

TEST(i2c_messages_come_back)
{
    for (unsigned i = 0; i < 4; i++) {
        begin(ISA_I2C, 4 + 3.37 * i * i, I2C_DRAWN_LINES, I2C_REST);
        for (size_t n = 0; n < TRANSFERS; n++) {
            struct i2c_message message = { .data = trial.bytes };

            invent_words(8);
            message.address = (uint8_t)below(128);
            message.read = one_in(2);
            message.count = below(5);
            message.refused = one_in(3) && !(message.read && message.count > 0);
            message.no_stop = i > 0 && n + 1 < TRANSFERS && one_in(3);
            message.stretch = (double)below(3);
            expect_start(generate_i2c(&trial.pen, &message));
            expect_words("data", trial.words, message.count, 8);
            EXPECT(", address 0x%x, read %d", message.address, message.read);
            expect_end(message.refused ? "nack" : NULL);
        }
        check_round_trip();
    }
}

TEST(i2c_passes_over_a_short_message_and_one_that_hangs_is_cut)
{
    begin(ISA_I2C, 20, I2C_DRAWN_LINES, I2C_REST);
    pen_hold(&trial.pen, I2C_DRAWN_SDA, false, 1);
    pen_hold(&trial.pen, I2C_DRAWN_SDA, true, 1);
    generate_i2c(&trial.pen, &(struct i2c_message){ .address = 0x50, .no_stop = true });
    pen_hold(&trial.pen, I2C_DRAWN_SCL, false, 500);
    check_text("260: i2c, data , address 0x50, read 0, error cut\n");
}

static void invent_frame(struct can_message *message, double data_bit)
{
    static const size_t fd_lengths[] = { 0, 1, 5, 8, 12, 16, 20, 24, 32, 48, 64 };

    invent_words(8);
    *message = (struct can_message){ .extended = one_in(2), .data = trial.bytes };
    message->fd = one_in(2);
    message->id = (uint32_t)(below(1U << (message->extended ? 29 : 11)) >> 5 * below(3));
    message->remote = !message->fd && one_in(4);
    message->count = message->fd ? CHANCE_PICK(&trial.chance, fd_lengths) : below(9);
    message->data_bit = message->fd && one_in(2) ? data_bit : 0;
    message->passive = one_in(4) && trial.pen.bit < 4.1 * data_bit;
    message->damage = one_in(2) ? CAN_INTACT : (enum can_damage)below(CAN_NO_ACK + 1);
    if (message->damage == CAN_BAD_STUFF) /* the flag must fall on the data */
        message->damage = message->count > 0 && !message->remote ? CAN_BAD_STUFF : CAN_INTACT;
}

TEST(can_frames_come_back_even_from_a_sender_that_is_a_little_fast_or_slow)
{
    static const char *const errors[] = { NULL, "stuff", "form", "crc", "ack" };
    static const double ticks[][2] = { { 5, 5 }, { 9.6, 4.8 }, { 20, 5 }, { 50.3, 6.29 } };

    for (unsigned i = 0; i < COUNT_OF(ticks); i++) {
        begin(ISA_CAN, ticks[i][0], CAN_DRAWN_LINES, CAN_REST);
        set_bit(CAN_BITRATE, ticks[i][0]);
        set_bit(CAN_DATA_BITRATE, ticks[i][1]);
        for (size_t n = 0; n < 2 * (size_t)TRANSFERS; n++) {
            double error = 0.995 + 0.001 * (double)below(11);
            struct can_message message;

            trial.pen.bit = ticks[i][0] * error;
            invent_frame(&message, ticks[i][1] * error);
            expect_start(generate_can(&trial.pen, &message));
            expect_words("data", trial.words,
                         message.remote || message.damage == CAN_BAD_STUFF ? 0 : message.count, 8);
            EXPECT(", id 0x%x, extended %d, remote %d, fd %d", message.id, message.extended,
                   message.remote, message.fd);
            expect_end(errors[message.damage]);
        }
        check_round_trip();
    }
}

TEST(can_waits_for_an_idle_bus_and_a_glitch_loses_no_frame)
{
    struct can_message message = { .id = 0x123, .data = trial.bytes, .count = 1 };

    begin(ISA_CAN, 10, CAN_DRAWN_LINES, CAN_REST);
    set(CAN_BITRATE, 10);
    generate_can(&trial.pen, &message);
    pen_hold(&trial.pen, 0, false, 0.3);
    pen_hold(&trial.pen, 0, true, 1.7);
    trial.rig.gap_at = 200;
    EXPECT("110: can, data , error cut\n");
    expect_start(generate_can(&trial.pen, &message));
    EXPECT(", data 00, id 0x123, extended 0, remote 0, fd 0\n");
    check_text(buffer_text(&trial.expected));
}

TEST(onewire_sessions_come_back_and_end_with_their_last_slot)
{
    for (unsigned i = 0; i < 3; i++) {
        begin(ISA_ONEWIRE, 1 / (1 + 0.9 * i), ONEWIRE_DRAWN_LINES, ONEWIRE_REST);
        set_bit(ONEWIRE_MICROSECOND, trial.pen.bit);
        for (size_t n = 0; n < TRANSFERS; n++) {
            struct onewire_session session = { trial.bytes, .count = below(4) };

            invent_words(8);
            trial.words[0] = trial.bytes[0] |= 2; /* which no command for overdrive has */
            session.absent = one_in(4);
            expect_start(generate_onewire(&trial.pen, &session));
            expect_words("data", trial.words, session.count, 8);
            EXPECT(", presence %d", !session.absent);
            expect_end(n + 1 == TRANSFERS ? "cut" : NULL);
        }
        check_text(buffer_text(&trial.expected));
        assert_int_equal(trial.found.starts, TRANSFERS);
    }
    begin(ISA_ONEWIRE, 1, ONEWIRE_DRAWN_LINES, ONEWIRE_REST);
    set(ONEWIRE_MICROSECOND, 1);
    for (size_t n = 0; n < 2; n++) {
        generate_onewire(&trial.pen, &(struct onewire_session){ trial.bytes, .count = 1 });
        trial.pen.now += 5000;
    }
    decode();
    assert_string_equal(buffer_text(&trial.found.lengths), "1550 1550 ");
    assert_int_equal(trial.found.starts, 2);
    assert_in_range(trial.found.busy, 2 * 1550, 2 * 2050);
}

TEST(onewire_is_in_overdrive_from_its_command_to_a_long_reset)
{
    static const uint8_t slow[] = { 0x3c }, fast[] = { 0xcc, 0x44 };

    begin(ISA_ONEWIRE, 10, ONEWIRE_DRAWN_LINES, ONEWIRE_REST);
    set(ONEWIRE_MICROSECOND, 10);
    for (size_t n = 0; n < 4; n++) {
        trial.pen.bit = n == 1 || n == 2 ? 1.5 : 10;
        expect_start(
            generate_onewire(&trial.pen, n ? &(struct onewire_session){ fast, .count = 2 }
                                           : &(struct onewire_session){ slow, .count = 1 }));
        EXPECT(", data %s, presence 1", n ? "cc 44" : "3c");
        expect_end(n == 3 ? "cut" : NULL);
    }
    check_text(buffer_text(&trial.expected));
}

/* Each clocked bus is tried with a clock of its own, and under --clock. */
static void begin_clocked(enum isa_opcode opcode, bool own_clock)
{
    begin(opcode, own_clock ? 5.3 : 2, own_clock, 0);
    trial.rig.clocked = !own_clock;
}

static void expect_cycle(uint64_t tick)
{
    expect_start(trial.rig.clocked ? tick / 2 : tick);
}

static void check_clocked(void)
{
    generate_cycles(&trial.pen, 1);
    check_round_trip();
}

TEST(a_stream_s_packets_come_back)
{
    for (unsigned own_clock = 0; own_clock < 2; own_clock++) {
        uint64_t odd_words = 0;

        begin_clocked(ISA_STREAM, own_clock);
        wire(STREAM_VALID, STREAM_DRAWN_VALID, 1);
        wire(STREAM_READY, STREAM_DRAWN_READY, 1);
        wire(STREAM_LAST, STREAM_DRAWN_LAST, 1);
        wire(STREAM_DATA, STREAM_DRAWN_DATA, 8);
        for (size_t n = 0; n < 10 * (size_t)TRANSFERS; n++) {
            struct stream_packet packet = { trial.bytes, .count = 1 + below(3) * below(3) };

            invent_words(8);
            packet.stalls = one_in(2) ? 0 : (unsigned)below(4);
            packet.unstable = packet.stalls > 0 && one_in(3);
            expect_cycle(generate_stream(&trial.pen, &packet));
            expect_words("data", trial.words, packet.count, 8);
            EXPECT(", beats %zu, stalls %zu", packet.count, packet.count * packet.stalls);
            expect_end(packet.unstable ? "unstable" : NULL);
            generate_cycles(&trial.pen, one_in(3) ? (unsigned)below(90) : 0);
            odd_words += packet.count / 2;
        }
        check_clocked();
        assert_int_equal(trial.found.odd_words, odd_words);
    }
}

TEST(apb_accesses_come_back)
{
    for (unsigned own_clock = 0; own_clock < 2; own_clock++) {
        begin_clocked(ISA_APB, own_clock);
        wire(APB_PSEL, APB_DRAWN_SEL, 1);
        wire(APB_PENABLE, APB_DRAWN_ENABLE, 1);
        wire(APB_PREADY, APB_DRAWN_READY, 1);
        wire(APB_PADDR, APB_DRAWN_ADDR, 16);
        wire(APB_PWRITE, APB_DRAWN_WRITE, 1);
        wire(APB_PSLVERR, APB_DRAWN_SLVERR, 1);
        wire(APB_PWDATA, APB_DRAWN_WDATA, 16);
        wire(APB_PRDATA, APB_DRAWN_RDATA, 16);
        for (size_t n = 0; n < 4 * (size_t)TRANSFERS; n++) {
            invent_words(16);

            struct apb_access access = { (uint16_t)trial.words[0], (uint16_t)trial.words[1],
                                         trial.words[2] & 1, one_in(4), trial.bytes[3] % 3 };

            expect_cycle(generate_apb(&trial.pen, &access));
            EXPECT(", data %04x, address 0x%x, read %d", access.data, access.address, access.read);
            expect_end(access.failed ? "slave" : NULL);
            generate_cycles(&trial.pen, (unsigned)below(2));
        }
        check_clocked();
    }
}

static void begin_axi(bool write, bool own_clock)
{
    begin_clocked(write ? ISA_AXI_WRITE : ISA_AXI_READ, own_clock);
    wire(AXI_A_VALID, AXI_DRAWN_AVALID, 1);
    wire(AXI_A_READY, AXI_DRAWN_AREADY, 1);
    wire(AXI_A_ADDRESS, AXI_DRAWN_ADDR, 16);
    wire(AXI_A_ID, AXI_DRAWN_AID, 4);
    wire(AXI_A_LENGTH, AXI_DRAWN_LEN, own_clock ? 8 : 0); /* either tells the beats */
    wire(AXI_LAST, AXI_DRAWN_LAST, !own_clock);
    wire(AXI_ANSWER_VALID, AXI_DRAWN_ANSWER_VALID, 1);
    wire(AXI_ANSWER_READY, AXI_DRAWN_ANSWER_READY, 1);
    wire(AXI_ANSWER_ID, AXI_DRAWN_ANSWER_ID, 4);
    wire(AXI_ANSWER_RESPONSE, AXI_DRAWN_RESP, 2);
    wire(AXI_WVALID, AXI_DRAWN_WVALID, write);
    wire(AXI_WREADY, AXI_DRAWN_WREADY, write);
}

/* Four requests, with two ids in turn. Those of the second id are answered first. */
static uint64_t draw_overtaking_bursts(bool write)
{
    static const char *const errors[] = { NULL, NULL, "slave", "decode" };
    static const size_t order[] = { 1, 3, 0, 2 };
    struct axi_burst bursts[4];
    uint64_t starts[4];
    uint64_t total = 0;

    for (unsigned i = 0; i < 4; i++) {
        invent_words(16);
        bursts[i] = (struct axi_burst){ (uint16_t)trial.words[0], 6 + i % 2,
                                        1U + trial.bytes[1] % 4,  trial.bytes[2] % 4,
                                        trial.bytes[3] % 2,       write };
        starts[i] = generate_axi_request(&trial.pen, &bursts[i]);
    }
    for (size_t i = 0; i < 4; i++) {
        const struct axi_burst *burst = &bursts[order[i]];

        total += generate_axi_answer(&trial.pen, burst) - starts[order[i]];
        expect_cycle(starts[order[i]]);
        EXPECT(", address 0x%x, id 0x%x, beats %u", burst->address, burst->id, burst->beats);
        expect_end(errors[burst->response]);
    }
    return trial.rig.clocked ? total / 2 : total;
}

TEST(axi_bursts_overlap_and_are_paired_and_timed_by_id)
{
    for (unsigned i = 0; i < 4; i++) {
        uint64_t total = 0;

        begin_axi(i & 1, i & 2);
        for (size_t n = 0; n < TRANSFERS; n++)
            total += draw_overtaking_bursts(i & 1);
        check_clocked();
        assert_int_equal(trial.found.total, total);
        assert_int_equal(trial.found.periods, 4 * TRANSFERS - 2);
    }
}

TEST(axi_keeps_so_many_unanswered_bursts_and_tells_of_a_withdrawn_request)
{
    begin_axi(false, false);
    pen_set(&trial.pen, AXI_DRAWN_AVALID, true);
    generate_cycles(&trial.pen, 1);
    pen_set(&trial.pen, AXI_DRAWN_AVALID, false);
    generate_cycles(&trial.pen, 1);
    generate_axi_request(&trial.pen, &(struct axi_burst){ .beats = 1 });
    generate_axi_answer(&trial.pen, &(struct axi_burst){ .beats = 1 });
    for (size_t n = 0; n < 1100; n++)
        generate_axi_request(&trial.pen, &(struct axi_burst){ .beats = 1 });
    decode();
    assert_contains(buffer_text(&trial.found.transfers), "beats 1, error unstable\n15: ");
    assert_int_equal(trial.found.cuts, 1100);
}

/* The verdict on one timing, where a tick is that many nanoseconds. */
static struct judgement judge(const char *name, uint64_t tick_ns)
{
    struct timebase base = timebase_seconds(RATIO(tick_ns, 1000000000), 0);
    struct judgement all[BUS_TIMINGS_MAX];

    for (size_t i = bus_judge(&trial.rig.config, &base, trial.found.timings, all); i-- > 0;)
        if (strcmp(all[i].name, name) == 0)
            return all[i];
    REQUIRE(false, "%s was not measured", name);
    return all[0];
}

TEST(i2c_is_held_to_the_table_of_its_speed)
{
    begin(ISA_I2C, 100, I2C_DRAWN_LINES, I2C_REST);
    for (size_t n = 0; n < 3; n++)
        generate_i2c(&trial.pen, &(struct i2c_message){ .address = 0x2a, .no_stop = n == 0 });
    decode();
    assert_string_equal(judge("clock", 110).standard, "Standard-mode");
    assert_int_equal(judge("clock", 110).verdict, BUS_PASS);
    assert_int_equal(judge("clock", 95).verdict, BUS_FAIL);
    assert_int_equal(judge("tSU;STA", 110).verdict, BUS_PASS);
    assert_int_equal(judge("tSU;STA", 90).verdict, BUS_FAIL);
    assert_string_equal(judge("tLOW", 26).standard, "Fast-mode");
    assert_int_equal(judge("tLOW", 26).verdict, BUS_PASS);
    assert_int_equal(judge("tLOW", 24).verdict, BUS_UNSURE);
    assert_int_equal(judge("tLOW", 23).verdict, BUS_FAIL);
    assert_string_equal(judge("tHIGH", 3).standard, "High-speed mode");
    assert_in_range(llround(judge("tHIGH", 1).min * 1e9), 44, 46);
    assert_in_range(llround(judge("tBUF", 1).min * 1e9), 99, 101);
    assert_in_range(llround(judge("tSU;DAT", 1).min * 1e9), 29, 31);
}

TEST(uart_and_can_are_held_to_their_rate_and_spi_to_what_is_given)
{
    static const struct {
        double bit, error;
        enum bus_verdict verdict;
    } cases[] = { { 50, 1.005, BUS_PASS }, { 50, 1.028, BUS_FAIL }, { 50, 0.972, BUS_FAIL } };

    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        begin_uart(cases[i / 2].bit, 8, PARITY_NONE);
        trial.pen.bit *= cases[i / 2].error;
        if (i % 2) {
            trial.rig.config.bus = bus_find("can");
            set(CAN_DATA_BITRATE, 0);
            generate_can(&trial.pen, &(struct can_message){ .id = 0x555 });
        } else {
            generate_uart_text(&trial.pen, "text");
        }
        decode();
        assert_int_equal(judge("bit", 1).verdict, cases[i / 2].verdict);
    }

    struct spi_exchange exchange = { (uint64_t[]){ 0x5a }, trial.words, 1, .bits = 8 };

    begin_spi(20, &exchange);
    generate_spi(&trial.pen, &exchange);
    set(SPI_SETUP_MIN, 9);
    set(SPI_HOLD_MIN, 11);
    decode();
    assert_int_equal(judge("setup", 1).verdict, BUS_PASS);
    assert_int_equal(judge("hold", 1).verdict, BUS_FAIL);
    assert_int_equal(judge("clock", 1).verdict, BUS_UNJUDGED);
}

TEST(each_row_agrees_with_its_instruction_and_its_module)
{
    for (const struct bus_info *bus = bus_table; bus < bus_table + bus_table_size; bus++) {
        struct timebase base = timebase_seconds(RATIO(1, 12000000), 0);
        struct bus_config config = { .bus = bus };
        struct bus_config back;
        struct error err;
        size_t nodes = 0;

        for (size_t i = 0; i < bus_line_count(bus); i++)
            nodes += config.widths[i] = bus->lines[i].width_max;
        for (size_t i = 0; i < bus_setting_count(bus); i++)
            assert_true(bus_parse_setting(&config, i, bus->settings[i].required ? "115.2k" : NULL,
                                          &base, &err));

        struct instruction in = bus_instruction(&config, 2);

        in.count = nodes;
        REQUIRE(bus_read_instruction(&in, &back, &err), "%s", err.text);
        assert_memory_equal(&back, &config, sizeof config);
        assert_int_equal(module_find_class(bus->opcode)->field_count, bus_field_count(bus) + 1);
        in.count = nodes + 1;
        assert_false(bus_read_instruction(&in, &back, &err));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uart_frames_come_back),
        cmocka_unit_test(a_full_uart_is_always_busy_and_each_frame_is_an_event),
        cmocka_unit_test(a_glitch_and_a_cut_frame_are_none_and_a_stuck_line_is_one_break),
        cmocka_unit_test(spi_exchanges_come_back),
        cmocka_unit_test(
            a_gap_cuts_both_halves_of_an_exchange_and_a_pause_can_stand_for_the_select),
        cmocka_unit_test(a_long_transfer_goes_on_in_a_second_record),
        cmocka_unit_test(i2c_messages_come_back),
        cmocka_unit_test(i2c_passes_over_a_short_message_and_one_that_hangs_is_cut),
        cmocka_unit_test(can_frames_come_back_even_from_a_sender_that_is_a_little_fast_or_slow),
        cmocka_unit_test(can_waits_for_an_idle_bus_and_a_glitch_loses_no_frame),
        cmocka_unit_test(onewire_is_in_overdrive_from_its_command_to_a_long_reset),
        cmocka_unit_test(onewire_sessions_come_back_and_end_with_their_last_slot),
        cmocka_unit_test(a_stream_s_packets_come_back),
        cmocka_unit_test(apb_accesses_come_back),
        cmocka_unit_test(axi_bursts_overlap_and_are_paired_and_timed_by_id),
        cmocka_unit_test(axi_keeps_so_many_unanswered_bursts_and_tells_of_a_withdrawn_request),
        cmocka_unit_test(i2c_is_held_to_the_table_of_its_speed),
        cmocka_unit_test(uart_and_can_are_held_to_their_rate_and_spi_to_what_is_given),
        cmocka_unit_test(each_row_agrees_with_its_instruction_and_its_module),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
