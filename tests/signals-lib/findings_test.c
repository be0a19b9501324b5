/* The finders, on what the generators draw: each must give the very setting, and none may guess. */
#include <stdio.h>

#include "dcu/sources/test/generators.h"
#include "signals-lib/scan/findings.h"
#include "tests/support/chance.h"
#include "tests/support/test.h"

static finding_list propose(const struct stretch *stretch)
{
    finding_list proposals = { 0 };

    for (size_t step = 0; findings_propose_more(stretch, &step, &proposals);)
        continue;
    return proposals;
}

#define TEXT "The quick brown fox jumps over 13 lazy dogs.\r\n"

enum { LINES = 8, ROUNDS = 40 };

/* Lines A to H, sampled at `hertz`. */
struct scene {
    struct wave wave;
    struct pen pen;
    uint64_t hertz;
};

static void begin(struct scene *scene, uint64_t hertz, double rate, uint64_t rest)
{
    *scene = (struct scene){ .wave.levels = rest, .hertz = hertz };
    scene->pen = (struct pen){ .wave = &scene->wave, .bit = (double)hertz / rate };
    scene->pen.now = 20 * scene->pen.bit;
}

static struct stretch stretch_of(struct scene *scene, uint64_t inverted)
{
    struct stretch stretch = { .base = timebase_seconds(RATIO(1, scene->hertz), 0),
                               .time.end = (uint64_t)(scene->pen.now + 20 * scene->pen.bit) };

    wave_settle(&scene->wave);
    for (unsigned i = 0; i < LINES; i++) {
        struct scan_line line = { .name = memory_format("%c", 'A' + i),
                                  .term = memory_format("%c", 'A' + i),
                                  .id = i,
                                  .width = 1,
                                  .known = true,
                                  .starts_high = (scene->wave.levels ^ inverted) >> i & 1,
                                  .until = stretch.time.end };

        for (size_t k = 0; k < scene->wave.strokes.count; k++)
            if (scene->wave.strokes.items[k].lines >> i & 1)
                ARRAY_PUSH(line.edges, scene->wave.strokes.items[k].tick);
        ARRAY_PUSH(stretch.lines, line);
    }
    free(scene->wave.strokes.items);
    return stretch;
}

/* With no decoder to prove it, a CAN bus is among the proposals, and never among the findings. */
static void expect_proposed(struct scene *scene, const char *expression)
{
    struct stretch stretch = stretch_of(scene, 0);
    finding_list proposals = propose(&stretch);
    bool found = false;

    for (size_t i = 0; i < proposals.count; i++)
        found |= strcmp(proposals.items[i].expression, expression) == 0;
    REQUIRE(found, "%s at %" PRIu64 " Hz is not proposed", expression, scene->hertz);
    findings_free(&proposals);
    stretch_free(&stretch);
}

/* Each bus's expression, and each other summary but idle ones, with "; " after it. Free it. */
static char *findings_of(struct scene *scene, uint64_t inverted)
{
    struct stretch stretch = stretch_of(scene, inverted);
    finding_list findings = propose(&stretch);
    struct buffer text = { 0 };

    for (size_t i = 0; i < findings.count; i++)
        findings.items[i].tried = true;
    findings_settle(&stretch, &findings);
    for (const struct scan_finding *each = findings.items; each < findings.items + findings.count;
         each++)
        if (strcmp(each->kind, "idle") != 0)
            buffer_printf(&text, "%s; ", each->expression ? each->expression : each->summary);
    findings_free(&findings);
    stretch_free(&stretch);
    return buffer_text(&text);
}

static void expect(struct scene *scene, uint64_t inverted, const char *format, ...)
    PRINTF_LIKE(3, 4);

static void expect(struct scene *scene, uint64_t inverted, const char *format, ...)
{
    char *found = findings_of(scene, inverted);
    char wanted[256];
    va_list args;

    va_start(args, format);
    vsnprintf(wanted, sizeof wanted, format, args);
    va_end(args);
    REQUIRE(strcmp(found, wanted) == 0, "at %.2f ticks a bit: \"%s\", not \"%s\"", scene->pen.bit,
            found, wanted);
    free(found);
}

/* A sample rate that gives a bit from `least` to 40 more ticks, and no whole number of them. */
static uint64_t awkward_hertz(struct chance *chance, double rate, double least)
{
    return (uint64_t)(rate * (least + (double)chance_size(chance, 12) / 101));
}

TEST(a_uart_has_its_rate_format_and_polarity_found)
{
    static const double bauds[] = { 300, 9600, 31250, 115200, 921600, 3e6, 187000 };
    static const struct {
        struct uart_frame frame;
        bool text;
        const char *settings;
    } formats[] = {
        { { .bits = 8 }, true, "" },
        { { .bits = 8 }, false, "" },
        { { .bits = 7, .parity = 'E' }, true, ", bits: 7, parity: even" },
        { { .bits = 8, .parity = 'O' }, true, ", parity: odd" },
        { { .bits = 9 }, false, ", bits: 9" },
        { { .bits = 5 }, false, ", bits: 5" },
    };
    struct chance chance = { 1 };

    for (size_t round = 0; round < (size_t)4 * ROUNDS; round++) {
        size_t format = round % COUNT_OF(formats);
        /* An unusual format is believed only at a standard rate, which the last is not. */
        bool unusual = formats[format].frame.bits != 8 && !formats[format].frame.parity;
        double baud = bauds[chance_below(&chance, COUNT_OF(bauds) - unusual)];
        bool inverted = chance_one_in(&chance, 3);
        bool pauses = chance_one_in(&chance, 2);
        struct scene scene;

        begin(&scene, awkward_hertz(&chance, baud, 5), baud, UART_REST);
        for (size_t i = 0; i < 3 * strlen(TEXT); i++) {
            struct uart_frame frame = formats[format].frame;

            frame.data =
                formats[format].text ? (uint8_t)TEXT[i % strlen(TEXT)] : chance_bits(&chance);
            generate_uart(&scene.pen, &frame);
            if (pauses || i % 40 == 0)
                scene.pen.now += (double)chance_below(&chance, 300) / 9.7 * scene.pen.bit;
        }
        expect(&scene, inverted, "uart(%sA, baud: %.0f%s); ", inverted ? "!" : "", baud,
               formats[format].settings);
    }
}

/* MOSI sends a command, and then MISO answers. */
static void draw_spi(struct pen *pen, struct chance *chance, struct spi_exchange exchange)
{
    uint64_t mosi[6] = { chance_bits(chance) | 1 };
    uint64_t miso[6] = { 0 };

    for (size_t i = 1; i < COUNT_OF(miso); i++)
        miso[i] = chance_bits(chance);
    exchange.mosi = mosi;
    exchange.miso = miso;
    exchange.count = 2 + chance_below(chance, 5);
    generate_spi(pen, &exchange);
    pen->now += (double)(8 + chance_below(chance, 50)) * pen->bit;
}

TEST(spi_has_its_mode_select_and_word_size_found)
{
    struct chance chance = { 2 };

    for (unsigned round = 0; round < 2 * ROUNDS; round++) {
        struct spi_exchange exchange = { .mode = round % 4,
                                         .bits = round % 5 ? 8 : 12,
                                         .pause = round % 3 };
        bool active_high = chance_one_in(&chance, 3);
        struct scene scene;

        begin(&scene, awkward_hertz(&chance, 1e6, 2.5), 1e6, SPI_REST(exchange.mode));
        for (int i = 0; i < 30; i++)
            draw_spi(&scene.pen, &chance, exchange);
        expect(&scene, (uint64_t)active_high << SPI_DRAWN_CS,
               "spi(A, mosi: B, miso: C, select: %sD, mode: %u%s); ", active_high ? "" : "!",
               exchange.mode, exchange.bits == 8 ? "" : ", bits: 12");
    }
}

/* Moves the strokes of the select, from stroke `first` on, to another line or to none. */
static void move_select(struct wave *wave, size_t first, uint64_t to)
{
    for (struct stroke *each = wave->strokes.items + first;
         each < wave->strokes.items + wave->strokes.count; each++)
        if (each->lines == 1U << SPI_DRAWN_CS)
            *each = (struct stroke){ each->tick, to, each->levels ? to : 0, each->order };
}

TEST(spi_may_have_two_selects_or_none)
{
    struct chance chance = { 3 };
    struct scene scene;

    begin(&scene, 24000000, 1e6, SPI_REST(0) | 1U << 4);
    for (int i = 0; i < 30; i++) {
        size_t first = scene.wave.strokes.count;

        draw_spi(&scene.pen, &chance, (struct spi_exchange){ 0 });
        if (i % 3 == 0)
            move_select(&scene.wave, first, 1U << 4);
    }
    expect(&scene, 0,
           "spi(A, mosi: B, miso: C, select: !D, mode: 0); "
           "spi(A, mosi: B, miso: C, select: !E, mode: 0); ");

    begin(&scene, 24000000, 1e6, SPI_REST(3));
    for (int i = 0; i < 30; i++)
        draw_spi(&scene.pen, &chance, (struct spi_exchange){ .mode = 3 });
    move_select(&scene.wave, 0, 0);
    expect(&scene, 0, "spi(A, mosi: B, miso: C, idle: 5us, mode: 3); ");
}

TEST(i2c_is_found_with_stretching_and_refusals)
{
    struct chance chance = { 4 };

    for (unsigned round = 0; round < ROUNDS; round++) {
        struct scene scene;

        begin(&scene, awkward_hertz(&chance, 1e5, 4), 1e5, I2C_REST);
        for (uint64_t left = 1 + chance_below(&chance, 9); left > 0; left--) {
            uint64_t data = chance_bits(&chance);

            generate_i2c(&scene.pen, &(struct i2c_message){ .address = 0x3c,
                                                            .read = left % 2 == 0,
                                                            .data = (const uint8_t *)&data,
                                                            .count = left % 4,
                                                            .refused = left % 4 == 0,
                                                            .no_stop = left % 3 == 0,
                                                            .stretch = round % 4 });
        }
        expect(&scene, 0, "i2c(A, B); ");
    }
}

TEST(can_has_both_its_rates_proposed)
{
    static const struct {
        double rate, data_rate;
        const char *expression;
    } buses[] = {
        { 83333, 0, "can(A, bitrate: 83333)" },
        { 125e3, 0, "can(A, bitrate: 125k)" },
        { 1e6, 0, "can(A, bitrate: 1M)" },
        { 500e3, 2e6, "can(A, bitrate: 500k, data_bitrate: 2M)" },
        { 1e6, 8e6, "can(A, bitrate: 1M, data_bitrate: 8M)" },
    };
    struct chance chance = { 5 };

    for (unsigned round = 0; round < ROUNDS; round++) {
        size_t bus = round % COUNT_OF(buses);
        double fastest = MAX(buses[bus].rate, buses[bus].data_rate);
        struct scene scene;

        begin(&scene, awkward_hertz(&chance, fastest, 4), buses[bus].rate, CAN_REST);
        for (unsigned i = 0; i <= round % 7; i++) {
            uint64_t data = chance_bits(&chance);
            bool fd = buses[bus].data_rate > 0 && i == 0;

            generate_can(&scene.pen, &(struct can_message){
                                         .id = (uint32_t)chance_below(&chance, 2032),
                                         .extended = round % 3 == 0,
                                         .fd = fd,
                                         .data = (const uint8_t *)&data,
                                         .count = 8,
                                         .data_bit = fd ? (double)scene.hertz / fastest : 0 });
        }
        expect_proposed(&scene, buses[bus].expression);
    }
}

TEST(onewire_is_found_from_one_session)
{
    struct scene scene;

    begin(&scene, 1300000, 1e6, ONEWIRE_REST);
    generate_onewire(&scene.pen,
                     &(struct onewire_session){ (const uint8_t[]){ 0xcc, 0x44 }, .count = 2 });
    expect(&scene, 0, "onewire(A); ");
}

TEST(other_lines_are_clocks_pwms_or_pulses)
{
    struct scene scene;

    begin(&scene, 100000000, 1e6, 1U << 3);
    for (unsigned i = 0; i < 2000; i++) {
        struct pen pen = scene.pen;

        for (pen.bit = 100.0 / 12; pen.now < scene.pen.now + 99;)
            generate_cycles(&pen, 1);
        pen = scene.pen;
        pen_hold(&pen, 1, true, 0.1 * (1 + i % 7));
        pen_set(&pen, 1, false);
        pen = scene.pen;
        pen_hold(&pen, 2, true, 0.01);
        pen_set(&pen, 2, false);
        pen_hold(&scene.pen, 3, i != 100 && i != 200 && i != 201 && i < 500, 1);
    }
    expect(&scene, 0,
           "clock, 12 MHz, 50%%; pwm, 1 MHz, 10-70%%; pulses, 2,000 high, 10 ns, 1 MHz; "
           "pulses, 2 low, 1 µs to 2 µs, then stays low for 1.52 ms; ");
}

static void expect_no_bus(struct scene *scene, unsigned round)
{
    char *found = findings_of(scene, 0);

    REQUIRE(!strchr(found, '('), "round %u: %s", round, found);
    free(found);
}

/* Clocked logic is on a grid, and here even on that of a standard rate. */
TEST(noise_and_clocked_logic_are_no_bus)
{
    struct chance chance = { 6 };

    for (unsigned round = 0; round < ROUNDS; round++) {
        struct scene scene;

        begin(&scene, 8000000, round % 2 ? 1e6 : 8e6, 0);
        for (unsigned cycle = 0; cycle < 3000; cycle++) {
            for (unsigned line = 0; line < LINES; line++)
                if (line % 2 || chance_one_in(&chance, 1 + line))
                    pen_set(&scene.pen, line,
                            chance_one_in(&chance, line % 2 ? 2 + round % 9 * line : 2));
            scene.pen.now += scene.pen.bit * (round % 2 ? 1 : (double)chance_size(&chance, 9));
        }
        expect_no_bus(&scene, round);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_uart_has_its_rate_format_and_polarity_found),
        cmocka_unit_test(spi_has_its_mode_select_and_word_size_found),
        cmocka_unit_test(spi_may_have_two_selects_or_none),
        cmocka_unit_test(i2c_is_found_with_stretching_and_refusals),
        cmocka_unit_test(can_has_both_its_rates_proposed),
        cmocka_unit_test(onewire_is_found_from_one_session),
        cmocka_unit_test(other_lines_are_clocks_pwms_or_pulses),
        cmocka_unit_test(noise_and_clocked_logic_are_no_bus),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
