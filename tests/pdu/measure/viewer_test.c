/* The waveform of buses, numbers, simulations and live sources. */
#include <signal.h>

#include "base/clock.h"
#include "isa/selftest.h"
#include "pdu/measure/waves/viewer.h"
#include "tests/support/chance.h"
#include "tests/support/live.h"
#include "tests/support/test.h"

/* An origin with a viewer. */
struct seat {
    struct origin *origin;
    struct viewer *viewer;
    struct buffer trace; /* the traffic with the DCU */
    struct notes tracer;
};

static void keep_trace(void *context, const char *text)
{
    if (strstr(text, " > "))
        buffer_add_text(context, text);
}

static void open_seat(struct seat *seat, struct origin_settings settings, bool leads)
{
    struct error err;

    *seat = (struct seat){ .tracer = { keep_trace, &seat->trace } };
    settings.trace = &seat->tracer;
    seat->origin = origin_open(&settings, &err);
    REQUIRE(seat->origin, "%s", err.text);
    seat->viewer = viewer_open(seat->origin, leads, &err);
}

static void close_seat(struct seat *seat)
{
    viewer_close(seat->viewer);
    origin_close(seat->origin);
    buffer_free(&seat->trace);
}

static void show(struct seat *seat, const char *first, const char *second)
{
    struct display rows = { 0 };
    struct error err;

    if (first)
        words_add(&rows.signals, first);
    if (second)
        words_add(&rows.signals, second);
    REQUIRE(viewer_set_rows(seat->viewer, &rows, &err), "%s", err.text);
    display_free(&rows);
}

static const struct wave_row *ask(struct seat *seat, struct wave_view view, size_t transfers)
{
    struct error err;

    viewer_ask(seat->viewer, (struct wave_question){ view, .transfers = transfers });
    REQUIRE(viewer_await(seat->viewer, &err), "%s", err.text);
    return viewer_table(seat->viewer)->rows.items;
}

static uint64_t find(struct seat *seat, struct wave_search search)
{
    struct error err;

    REQUIRE(viewer_search(seat->viewer, search, &err) && viewer_await(seat->viewer, &err), "%s",
            err.text);
    return viewer_found(seat->viewer, NULL);
}

static void advance_to(struct origin *origin, uint64_t tick)
{
    struct error err;

    for (enum move move = MOVE_DONE; origin->cursor < tick && move != MOVE_ENDED;) {
        move = origin_advance(origin, tick, &err);
        REQUIRE(move != MOVE_FAULT, "%s", err.text);
        if (move == MOVE_STARVED)
            origin_wait(origin);
    }
}

/* What `pdu decode` finds. */
struct decoded {
    struct time_range time;
    enum bus_error error;
    uint64_t words, first_word;
};

typedef ARRAY(struct decoded) decoded_list;

static struct decoded decoded_of(struct time_range time, const struct transfer *transfer)
{
    return (struct decoded){ time, transfer->error, transfer->word_count + transfer->words_left_out,
                             transfer->word_count && transfer->words[0]
                                 ? transfer_word(transfer, 0, 0)
                                 : 0 };
}

static void take_transfer(void *context, const struct plan *plan, const struct record *record)
{
    (void)plan;
    if (record->type == RECORD_TRANSFER)
        ARRAY_PUSH(*(decoded_list *)context, decoded_of(record_span(record), &record->transfer));
}

static decoded_list decode(struct origin *origin, const char *bus)
{
    struct display display = { .kind = DISPLAY_DECODE };
    decoded_list all = { 0 };
    struct error err;

    words_add(&display.signals, bus);

    struct measurement *measurement =
        origin_add(origin, &(struct request){ &display, .sink = { take_transfer, &all } }, &err);

    REQUIRE(measurement && origin_start(origin, measurement, &err) && origin_begin(origin, &err),
            "%s", err.text);
    advance_to(origin, TICK_NEVER);
    origin_remove(origin, measurement);
    display_free(&display);
    return all;
}

static bool has_failed(const struct decoded *transfer)
{
    return transfer->error != BUS_OK && transfer->error != BUS_CUT;
}

static bool overlaps(struct time_range transfer, struct time_range time)
{
    return transfer.start < time.end && (transfer.end > time.start || transfer.start >= time.start);
}

static void check_columns(const decoded_list *all, const struct wave_row *row,
                          struct wave_view view)
{
    for (size_t column = 0, first = 0; column < view.columns; column++) {
        struct time_range time = { wave_view_start(view, column),
                                   wave_view_start(view, column + 1) };
        uint64_t most = WAVE_IDLE;

        while (first < all->count && all->items[first].time.end < time.start)
            first++;
        for (size_t i = first; i < all->count && all->items[i].time.start < time.end; i++)
            if (overlaps(all->items[i].time, time))
                most = MAX(most, has_failed(&all->items[i]) ? WAVE_FAILED : WAVE_BUSY);
        REQUIRE(time.start == time.end || row->cells[column].most == most,
                "%s from %" PRIu64 " to %" PRIu64 " is %" PRIu64 ", not %" PRIu64, row->column.name,
                time.start, time.end, row->cells[column].most, most);
    }
}

static size_t check_transfers(const decoded_list *all, const struct wave_row *row,
                              struct wave_view view, size_t most)
{
    uint64_t shortest = row->crowded ? (view.range.end - view.range.start) / view.columns : 0;
    size_t near = 0;
    size_t listed = 0;

    for (const struct decoded *each = all->items; each < all->items + all->count; each++) {
        near += overlaps(each->time, (struct time_range){ wave_view_start(view, 0) -
                                                              (wave_view_start(view, 0) > 0),
                                                          wave_view_start(view, view.columns) });
        if (!overlaps(each->time, view.range) || each->time.end - each->time.start < shortest)
            continue;
        REQUIRE(listed < row->transfers.count, "%s: one at %" PRIu64 " is missing",
                row->column.name, each->time.start);

        const struct wave_transfer *shown = &row->transfers.items[listed++];
        struct decoded got = decoded_of(shown->time, &shown->transfer);

        assert_memory_equal(&got.time, &each->time, sizeof got.time);
        assert_true(got.error == each->error && got.words == each->words &&
                    got.first_word == each->first_word);
    }
    assert_int_equal(listed, row->transfers.count);
    assert_true(!row->crowded || near > most);
    return listed;
}

static void check_failures(struct seat *seat, const decoded_list *all, struct time_range range)
{
    uint64_t first = TICK_NEVER;
    uint64_t last = TICK_NEVER;

    for (const struct decoded *each = all->items; each < all->items + all->count; each++) {
        if (has_failed(each) && each->time.start >= range.start && each->time.start < range.end) {
            first = MIN(first, each->time.start);
            last = each->time.start;
        }
    }
    assert_int_equal(find(seat, (struct wave_search){ range, false, .quarry = WAVE_FAILURE }),
                     first);
    assert_int_equal(find(seat, (struct wave_search){ range, true, .quarry = WAVE_FAILURE }), last);
}

/* Views at random, of up to that many bits of ticks. It leaves the seat open. */
static void roam_bus(struct seat *seat, struct feed_source source, const char *bus, uint64_t bytes,
                     unsigned bits)
{
    struct chance chance = { bits };
    size_t listed = 0;

    open_seat(seat, (struct origin_settings){ .source = source }, false);

    decoded_list all = decode(seat->origin, bus);
    uint64_t end = seat->origin->cursor;

    viewer_set_memory(seat->viewer, bytes);
    show(seat, bus, NULL);
    for (int i = 0; i < 24; i++) {
        uint64_t start = chance_below(&chance, end);
        uint64_t length = chance_size(&chance, bits - 6) << 6;
        struct wave_view view = { { start, MIN(start + length, end) }, 60 };
        const struct wave_row *row = ask(seat, view, 20);

        assert_int_equal(row->form, WAVE_BUS);
        check_columns(&all, row, view);
        listed += check_transfers(&all, row, view, 20);
        check_failures(seat, &all, view.range);
    }
    REQUIRE(listed > 10, "%s: too little was in view", bus);
    free(all.items);
}

TEST(a_bus_is_shown_as_it_is_decoded_in_much_memory_and_in_little)
{
    static const char *const buses[][2] = {
        { "uart", "uart(TX, baud: 115200)" },
        { "uart", "uart(TX, baud: 125000, parity: even)" },
        { "spi", "spi(SCK, mosi: MOSI, miso: MISO, idle: 10us)" },
        { "i2c", "i2c(SCL, SDA)" },
        { "can", "can(RX, bitrate: 500k, data_bitrate: 2M)" },
        { "onewire", "onewire(DQ)" },
        { "axi_read", "axi_read(\"axi_\", clock: clk)" },
    };
    struct seat seat;

    for (size_t i = 0; i < COUNT_OF(buses); i++) {
        shell_run(0, "rm -f bus.vcd; pdu capture test:%s bus.vcd --for 1s", buses[i][0]);
        for (uint64_t bytes = 4096; bytes <= 1 << 24; bytes <<= 12) {
            roam_bus(&seat, (struct feed_source){ .name = "bus.vcd" }, buses[i][1], bytes, 28);
            close_seat(&seat);
        }
    }
}

/* Noise, in which a decoder finds some transfers and many errors. */
static struct feed_source write_noise(void)
{
    enum { SAMPLES = 200000 };
    uint8_t *samples = memory_new(SAMPLES, 1);
    struct chance chance = { 1 };

    for (size_t at = 1; at < SAMPLES; at++)
        samples[at] =
            samples[at - 1] ^ (uint8_t)(chance_one_in(&chance, 3) | chance_one_in(&chance, 9) << 1 |
                                        chance_one_in(&chance, 60) << 2);
    shell_write("noise.raw", samples, SAMPLES);
    free(samples);
    return (struct feed_source){ .name = "noise.raw", .raw = 8, .rate = { 1000000, 1 } };
}

TEST(a_window_restarts_a_decoder_that_locks_again)
{
    struct seat seat;

    roam_bus(&seat, write_noise(), "spi(D0, mosi: D1, select: D2)", 4096, 14);
    assert_contains(buffer_text(&seat.trace), "> skip ");
    assert_null(strstr(buffer_text(&seat.trace), "> approach 1"));
    close_seat(&seat);
}

/* The last has a clock whose phase depends on all that came before. */
TEST(a_restart_that_decodes_otherwise_is_not_believed)
{
    static const char *const buses[] = { "spi(D0, mosi: D1, idle: 15us)", "uart(D1, baud: 100k)",
                                         "i2c(D0, D1)", "uart(filter(D2, 200us), baud: 2k)",
                                         "spi(divide(D0, 5), mosi: D1, select: D2)" };
    size_t refuted = 0;
    struct seat seat;

    for (size_t i = 0; i < COUNT_OF(buses); i++) {
        roam_bus(&seat, write_noise(), buses[i], 4096, 17);
        refuted += strstr(buffer_text(&seat.trace), "> skip ") &&
                   strstr(buffer_text(&seat.trace), "waveform u0, 1024\n");
        close_seat(&seat);
    }
    assert_true(refuted > 0);
}

TEST(numbers_are_ordered_by_their_form_and_vectors_are_words)
{
    struct seat seat;

    shell_write_text("a.vcd",
                     "$timescale 1us $end $var real 64 ! volts $end\n"
                     "$var integer 8 % level [7:0] $end $var wire 72 & wide [71:0] $end\n"
                     "$enddefinitions $end\n"
                     "#0 r1.5 ! b1 % b1 &\n#2 r-2 ! b11111110 %\n#4 r-0.5 ! b11 %\n"
                     "#6 b100000000000000000000000000000000000000000000000000000000000000000001 &\n"
                     "#12 rnan !\n#20\n");
    open_seat(&seat, (struct origin_settings){ .source.name = "a.vcd" }, true);
    show(&seat, NULL, NULL);

    const struct wave_row *rows = ask(&seat, (struct wave_view){ { 0, 20 }, 2 }, 0);

    assert_int_equal(viewer_table(seat.viewer)->rows.count, 3);
    assert_true(rows[0].form == WAVE_REAL && rows[1].form == WAVE_SIGNED &&
                rows[2].form == WAVE_UNSIGNED);
    assert_true(real_from_bits(rows[0].cells[0].least) == -2 &&
                real_from_bits(rows[0].cells[0].most) == 1.5);
    assert_true(rows[0].cells[1].state == WAVE_UNKNOWN &&
                real_from_bits(rows[0].cells[1].most) == -0.5);
    assert_true(rows[1].cells[0].least == 0xfe && rows[1].cells[0].most == 3);
    assert_true(rows[2].cells[0].value == 1 && rows[2].cells[0].changes == 1);
    close_seat(&seat);
}

TEST(a_sensor_is_shown_as_its_last_reading)
{
    struct display formula = { 0 };
    struct seat seat;
    struct error err;

    shell_run(0, "mkdir -p proc/net; cd proc; echo 'cpu  1 0 1 7 1' >stat; touch diskstats net/dev;"
                 " printf 'MemTotal: 4000 kB\\nMemAvailable: 3000 kB\\n' >meminfo");
    setenv("PROBETOP_PROC", "proc", 1);
    open_seat(&seat, (struct origin_settings){ .source.name = "host:every=10ms", .length = "50ms" },
              true);
    show(&seat, "memory.used", "cpu.busy");

    const struct wave_row *rows = ask(&seat, (struct wave_view){ { 0, TICK_NEVER }, 1 }, 0);

    assert_true(rows[0].form == WAVE_REAL &&
                column_real(&rows[0].column, rows[0].cells->least) == 1024000);
    assert_true(rows[0].cells->most == rows[0].cells->least && rows[0].cells->changes <= 1);
    assert_false(wave_cell_has(rows[1].cells, WAVE_KNOWN)); /* its totals stand still */
    words_add(&formula.signals, "2 * memory.used");
    assert_false(viewer_set_rows(seat.viewer, &formula, &err));
    assert_contains(err.text, "no waveform; see its history");
    display_free(&formula);
    close_seat(&seat);
}

TEST(a_far_look_at_a_file_comes_first_and_the_rest_is_logged_meanwhile)
{
    struct seat seat;
    struct error err;

    open_seat(&seat, (struct origin_settings){ .source = write_noise() }, false);
    show(&seat, "D0", NULL);
    assert_true(ask(&seat, (struct wave_view){ { 150000, 150100 }, 1 }, 0)->cells->changes > 10);
    assert_contains(buffer_text(&seat.trace), "> approach 149");
    while (viewer_is_busy(seat.viewer)) {
        struct pollfd watch[2];

        poll(watch, COUNT_OF(watch), clock_timeout_ms(viewer_watch(seat.viewer, watch)));
        assert_int_equal(viewer_poll(seat.viewer, &err), MOVE_STARVED);
    }
    seat.trace.size = 0;
    assert_true(ask(&seat, (struct wave_view){ { 190000, 190100 }, 1 }, 0)->cells->changes > 10);
    assert_null(strstr(buffer_text(&seat.trace), "revisit"));
    close_seat(&seat);
}

TEST(a_strobe_that_repeats_a_value_is_a_change)
{
    struct wave_search round = { { 0, TICK_NEVER }, .rise = "i2c(SCL, SDA).address == 0x52" };
    struct seat seat;

    open_seat(&seat, (struct origin_settings){ .source.name = "test:i2c" }, true);
    show(&seat, "i2c(SCL, SDA).address[6:4]", NULL);

    uint64_t third = find(&seat, round);
    const struct wave_cell *cell = ask(&seat, (struct wave_view){ { 0, third + 1 }, 1 }, 0)->cells;

    assert_true(cell->value == 5 && cell->changes == 3);
    assert_int_equal(find(&seat, (struct wave_search){ { 0, third + 1 }, .backward = true }),
                     third);
    close_seat(&seat);
}

/* The test pattern's count, as far back as it is held. Returns how many columns had it. */
static size_t check_count(struct seat *seat, uint64_t end)
{
    const struct wave_row *row = ask(seat, (struct wave_view){ { end - 100, end + 20 }, 120 }, 0);
    size_t known = 0;

    for (uint64_t column = 0; column < 120; column++) {
        const struct wave_cell *cell = &row->cells[column];

        known += cell->state == WAVE_KNOWN;
        assert_true(cell->state == WAVE_ABSENT || cell->value == (end - 100 + column) % 256);
    }
    return known;
}

TEST(a_simulation_is_shown_up_to_the_cursor)
{
    struct seat seat;
    struct error err;
    bool final = true;

    open_seat(&seat, (struct origin_settings){ .source.name = "test:" }, false);
    show(&seat, "count", NULL);
    assert_true(origin_begin(seat.origin, &err));
    for (uint64_t end = 5000; end <= 10000; end += 5000) {
        advance_to(seat.origin, end);
        assert_int_equal(check_count(&seat, end), 100);
        assert_int_equal(viewer_extent(seat.viewer, &final).end, end);
        assert_false(final);
    }
    assert_int_equal(
        find(&seat, (struct wave_search){ { 9990, TICK_NEVER }, .rise = "count == 0" }),
        TICK_NEVER);
    close_seat(&seat);
}

/* The source is a pipe that has had 4,000,000 samples of a count, and then stands still. */
TEST(a_terminal_that_attaches_late_looks_back_as_far_as_the_backlog)
{
    enum { SAMPLES = 4000000 };
    uint8_t *samples = memory_new(SAMPLES, 1);
    struct seat seat = { 0 };
    struct error err;

    for (size_t at = 0; at < SAMPLES; at++)
        samples[at] = (uint8_t)at;
    shell_write("count.raw", samples, SAMPLES);
    free(samples);
    shell_run(0, "rm -f pipe; mkfifo pipe");

    pid_t writer = shell_start("exec >pipe; cat count.raw; touch written; exec sleep 100");
    pid_t dcu = live_listen("pipe --raw 8 --rate 1MHz --backlog 2MB");

    shell_eventually("test -e written");
    open_seat(&seat, (struct origin_settings){ .source.name = "dcu:link" }, false);
    assert_true(origin_begin(seat.origin, &err));
    advance_to(seat.origin, SAMPLES);
    show(&seat, "D[7:0]", "divide(D0, 3)");

    const struct wave_row *rows = ask(&seat, (struct wave_view){ { 0, TICK_NEVER }, 50 }, 0);
    struct time_range extent = viewer_extent(seat.viewer, NULL);

    assert_true(!rows[0].afresh && rows[1].afresh);
    assert_in_range(extent.start, SAMPLES / 4, SAMPLES - 400000);
    assert_int_equal(extent.end, SAMPLES);
    assert_int_equal(check_count(&seat, extent.start + 30), 50);
    assert_int_equal(check_count(&seat, SAMPLES - 300000), 120);
    assert_int_equal(check_count(&seat, SAMPLES), 100);
    assert_int_equal(check_count(&seat, 100), 0);
    close_seat(&seat);
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
    shell_finish(writer, SIGKILL);
}

TEST(a_pipe_that_is_longer_than_its_backlog_is_shown_whole_to_a_viewer_that_leads)
{
    struct seat seat;

    shell_run(0, "rm -f pipe; mkfifo pipe");

    pid_t writer =
        shell_start("{ head -c 9000000 /dev/zero; printf '\\1'; head -c 999999 /dev/zero; } >pipe");

    open_seat(&seat, (struct origin_settings){ .source = { "pipe", .raw = 8, .rate = { 1, 1 } } },
              true);
    show(&seat, "D0", NULL);

    const struct wave_row *row = ask(&seat, (struct wave_view){ { 0, TICK_NEVER }, 10 }, 0);

    for (size_t column = 0; column < 10; column++)
        assert_true(row->cells[column].seen == 1U << WAVE_KNOWN &&
                    row->cells[column].changes == (column == 9 ? 2 : 0));
    close_seat(&seat);
    shell_finish(writer, 0);
}

TEST(what_comes_before_a_fault_can_still_be_seen)
{
    struct seat seat;
    struct error err;

    shell_run(0, "{ echo '$timescale 1us $end $var wire 1 ! a $end $enddefinitions $end';"
                 " seq 0 99999 | awk '{ print \"#\" $1; print $1 %% 2 \"!\" }'; echo '#5 1! "
                 "#100001'; } >bad.vcd");
    open_seat(&seat, (struct origin_settings){ .source.name = "bad.vcd" }, true);
    show(&seat, "a", NULL);
    viewer_ask(seat.viewer, (struct wave_question){ .view = { { 0, TICK_NEVER }, 10 } });
    assert_false(viewer_await(seat.viewer, &err));
    assert_contains(err.text, "bad.vcd:200002");
    assert_true(ask(&seat, (struct wave_view){ { 0, TICK_NEVER }, 10 }, 0)->cells->changes > 5000);
    assert_false(viewer_search(seat.viewer, (struct wave_search){ .rise = "nothing" }, &err));
    assert_int_equal(err.code, ERROR_NO_SUCH_SIGNAL);
    close_seat(&seat);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bus_is_shown_as_it_is_decoded_in_much_memory_and_in_little),
        cmocka_unit_test(a_window_restarts_a_decoder_that_locks_again),
        cmocka_unit_test(a_restart_that_decodes_otherwise_is_not_believed),
        cmocka_unit_test(numbers_are_ordered_by_their_form_and_vectors_are_words),
        cmocka_unit_test(a_sensor_is_shown_as_its_last_reading),
        cmocka_unit_test(a_far_look_at_a_file_comes_first_and_the_rest_is_logged_meanwhile),
        cmocka_unit_test(a_strobe_that_repeats_a_value_is_a_change),
        cmocka_unit_test(a_simulation_is_shown_up_to_the_cursor),
        cmocka_unit_test(a_terminal_that_attaches_late_looks_back_as_far_as_the_backlog),
        cmocka_unit_test(
            a_pipe_that_is_longer_than_its_backlog_is_shown_whole_to_a_viewer_that_leads),
        cmocka_unit_test(what_comes_before_a_fault_can_still_be_seen),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
