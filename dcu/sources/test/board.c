/*
 * The demo board, "test:board": a fan controller. It reads its curves from an SPI flash, logs to
 * an I2C EEPROM, reports on CAN and on a console, and drives the fan with PWM. Once, after 1.2 s,
 * it leaves an interrupt unanswered for 48 ms.
 */
#include <stdio.h>

#include "dcu/sources/sim/random.h"
#include "dcu/sources/test/generators.h"
#include "dcu/sources/test/scene.h"

enum {
    FLASH = 0,
    I2C = FLASH + SPI_DRAWN_LINES,
    CONSOLE = I2C + I2C_DRAWN_LINES,
    CAN,
    PWM,
    IRQ,
};

enum { ROUND_MS = 100, HANG_ROUND = 12, HANG_AT_MS = 34, HANG_MS = 48 };
enum { EEPROM_ADDRESS = 0x50, THERMOMETER_ADDRESS = 0x48, FLASH_READ = 0x03, FLASH_STATUS = 0x05 };

/* One round of the board's life. */
struct board {
    struct wave *wave;
    uint64_t round;
    struct random random;
    unsigned heat; /* from 0 to 10, and back, in two seconds */
};

static unsigned tenths_of_degree(const struct board *board)
{
    return 380 + 7 * board->heat;
}

static unsigned fan_percent(const struct board *board)
{
    return 25 + 5 * board->heat;
}

static unsigned fan_rpm(const struct board *board)
{
    return 300 + 36 * fan_percent(board);
}

/* A pen at that time of the round, and up to `jitter_us` later. */
static struct pen pen_at(struct board *board, unsigned first, double hertz, unsigned ms,
                         unsigned jitter_us)
{
    uint64_t late = random_between(&board->random, 0, (uint64_t)jitter_us * SCENE_US);

    return (struct pen){ board->wave, first, (double)((uint64_t)ms * SCENE_MS + late),
                         SCENE_HERTZ / hertz };
}

static void draw_flash(struct board *board)
{
    for (unsigned ms = 1; ms < ROUND_MS; ms += 10) {
        struct pen pen = pen_at(board, FLASH, 5e6, ms, 300);
        uint64_t page = random_between(&board->random, 0, 63);
        uint64_t mosi[4 + 32] = { FLASH_READ, 0x01, page, 0x00 };
        uint64_t miso[COUNT_OF(mosi)] = { 0xff, 0xff, 0xff, 0xff };

        for (size_t i = 4; i < COUNT_OF(miso); i++)
            miso[i] = (page + 7 * i) & 0xff;
        generate_spi(&pen, &(struct spi_exchange){ (const uint64_t[]){ FLASH_STATUS, 0 },
                                                   (const uint64_t[]){ 0xff, 0 }, .count = 2 });
        pen.now += 20 * SCENE_US;
        generate_spi(&pen, &(struct spi_exchange){
                               mosi, miso, .count = 4 + 8 * random_between(&board->random, 1, 4) });
    }
}

static void read_register(struct pen *pen, uint8_t address, uint8_t place, const uint8_t *value)
{
    generate_i2c(pen, &(struct i2c_message){ address, false, &place, 1, .no_stop = true });
    generate_i2c(pen, &(struct i2c_message){ address, true, value, .count = 2 });
}

/* While the EEPROM writes, it refuses its address; the firmware asks again every millisecond. */
static void draw_i2c(struct board *board)
{
    unsigned tenths = tenths_of_degree(board);
    uint8_t entry[] = { (uint8_t)(2 * board->round), (uint8_t)(tenths / 10),
                        (uint8_t)(tenths % 10 * 256 / 10) };

    for (unsigned ms = 2; ms < ROUND_MS; ms += 25) {
        struct pen pen = pen_at(board, I2C, 400e3, ms, 50);

        read_register(&pen, THERMOMETER_ADDRESS, 0, entry + 1);
    }

    struct pen pen = pen_at(board, I2C, 400e3, 5, 50);

    generate_i2c(&pen,
                 &(struct i2c_message){ EEPROM_ADDRESS, false, entry, .count = sizeof entry });
    pen.now += 3 * SCENE_MS;
    for (uint64_t refusals = board->round % 4 == 1 ? 2 : 0; refusals > 0; refusals--) {
        generate_i2c(&pen, &(struct i2c_message){ EEPROM_ADDRESS, .refused = true });
        pen.now += SCENE_MS;
    }
    read_register(&pen, EEPROM_ADDRESS, entry[0], entry + 1);
}

static void draw_console(struct board *board)
{
    struct pen pen = pen_at(board, CONSOLE, 115200, 3, 100);
    unsigned tenths = tenths_of_degree(board);
    char line[80];

    if (board->round == 0)
        generate_uart_text(&pen, "fanctl 1.4 ready\r\n");
    snprintf(line, sizeof line, "temp %u.%u C, fan %u%%, %u rpm\r\n", tenths / 10, tenths % 10,
             fan_percent(board), fan_rpm(board));
    if (board->round % 2 == 0)
        generate_uart_text(&pen, line);
    if (board->round == HANG_ROUND) {
        pen = pen_at(board, CONSOLE, 115200, HANG_AT_MS + HANG_MS + 1, 100);
        generate_uart_text(&pen, "warning: tach interrupt was late\r\n");
    }
}

static void draw_can(struct board *board)
{
    unsigned rpm = fan_rpm(board);
    unsigned tenths = tenths_of_degree(board);
    uint8_t speed[] = { (uint8_t)(rpm >> 8), (uint8_t)rpm, (uint8_t)fan_percent(board) };
    uint8_t heat[] = { (uint8_t)(tenths >> 8), (uint8_t)tenths };

    for (unsigned ms = 4; ms < ROUND_MS; ms += 10) {
        struct pen pen = pen_at(board, CAN, 500e3, ms, 120);

        generate_can(&pen, &(struct can_message){ 0x120, .data = speed, .count = sizeof speed });
        if (ms % 50 == 4)
            generate_can(&pen, &(struct can_message){ 0x2a0, .data = heat, .count = sizeof heat });
    }
}

static void draw_pwm(struct board *board)
{
    struct pen pen = pen_at(board, PWM, 20e3 * 100, 0, 0); /* a bit is a percent of the period */

    while (pen.now < ROUND_MS * SCENE_MS) {
        pen_hold(&pen, 0, true, fan_percent(board));
        pen_hold(&pen, 0, false, 100 - fan_percent(board));
    }
}

/* The line is low until the handler has run. */
static void draw_irq(struct board *board)
{
    for (unsigned ms = 2; ms < ROUND_MS; ms += 8) {
        struct pen pen = pen_at(board, IRQ, 1e6, ms, 900);
        uint64_t us = random_between(&board->random, 8, 20) + random_between(&board->random, 0, 16);

        if (board->round == HANG_ROUND && ms == HANG_AT_MS) {
            us = (uint64_t)HANG_MS * 1000;
            ms += HANG_MS;
        }
        pen_hold(&pen, 0, false, (double)us);
        pen_set(&pen, 0, true);
    }
}

static void draw(struct wave *wave, uint64_t round)
{
    unsigned phase = (unsigned)(round % 20);
    struct board board = { wave, round, random_stream(round, "board"), MIN(phase, 20 - phase) };

    draw_flash(&board);
    draw_i2c(&board);
    draw_console(&board);
    draw_can(&board);
    draw_pwm(&board);
    draw_irq(&board);
}

const struct scene board_scene = {
    .name = "board",
    .probes = { { .name = "SCK", .id = FLASH + SPI_DRAWN_CLOCK },
                { .name = "MOSI", .id = FLASH + SPI_DRAWN_MOSI },
                { .name = "MISO", .id = FLASH + SPI_DRAWN_MISO },
                { .name = "CS", .id = FLASH + SPI_DRAWN_CS },
                { .name = "SCL", .id = I2C + I2C_DRAWN_SCL },
                { .name = "SDA", .id = I2C + I2C_DRAWN_SDA },
                { .name = "TX", .id = CONSOLE },
                { .name = "CAN", .id = CAN },
                { .name = "PWM", .id = PWM },
                { .name = "IRQ", .id = IRQ } },
    .rest =
        SPI_REST(0) << FLASH | I2C_REST << I2C | UART_REST << CONSOLE | CAN_REST << CAN | 1U << IRQ,
    .round = (uint64_t)ROUND_MS * SCENE_MS,
    .draw = draw,
    .displays = "history PWM !IRQ --interval 100ms\n"
                "spectrum !IRQ\n",
};
