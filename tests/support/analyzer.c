#include "tests/support/analyzer.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "tests/support/test.h"
#include "tests/support/uart.h"

#define METADATA(text)       \
    {                        \
        (text), sizeof(text) \
    } /* whose null ends it */
#define PLAIN                       \
    METADATA("\x01Simulated\0"      \
             "\x21\0\0\x08\0"       \
             "\x23\x01\x31\x2d\x00" \
             "\x40\x10")
#define ULA                                    \
    METADATA("\x01uLA: Micro Logic Analyzer\0" \
             "\x20\0\0\0\x10"                  \
             "\x21\0\x03\x0d\x40"              \
             "\x23\x05\xf5\xe1\0"              \
             "\x24\0\0\0\x02")

static const struct {
    const char *bytes;
    size_t size;
} metadata[] = {
    [ANALYZER_PLAIN] = PLAIN,
    [ANALYZER_DEEP] = METADATA("\x01Simulated\0"
                               "\x21\0\x10\0\0"
                               "\x40\x10"),
    [ANALYZER_CARELESS] = PLAIN,
    [ANALYZER_ULA] = ULA,
    [ANALYZER_ULA_SWAPPING] = ULA,
    [ANALYZER_DGATF] = METADATA("\x01RP2040\0"
                                "\x02v0.1\0"
                                "\x21\x40\x0d\x03\0"
                                "\x23\0\xc2\xeb\x0b"
                                "\x40\x10\x41\x02"),
    [ANALYZER_PICOPROBE] = METADATA("\x01Picoprobe Logic Analyzer v1\0"
                                    "\x23\x01\xdc\xd6\x50"
                                    "\x21\0\x03\x20\0"
                                    "\x40\x10\x41\x02"),
    [ANALYZER_ARDUINO] = METADATA("\001AGLAv0\0"
                                  "\0020.17\0"
                                  "\x21\0\0\x04\0"
                                  "\x23\0\x3d\x09\0"
                                  "\x40\x06\x41\x02"),
};

enum { PICO_SAMPLES = 100000 }; /* that the uLA and dgatf's firmware hold */

static bool is_ula(const struct analyzer *analyzer)
{
    return analyzer->model == ANALYZER_ULA || analyzer->model == ANALYZER_ULA_SWAPPING;
}

static bool await(struct analyzer *analyzer, short events)
{
    while (!analyzer->off)
        if (poll(&(struct pollfd){ .fd = analyzer->pty.near, .events = events }, 1, 20) > 0)
            return true;
    return false;
}

static uint8_t take(struct analyzer *analyzer)
{
    uint8_t byte = 0;

    while (await(analyzer, POLLIN) && read(analyzer->pty.near, &byte, 1) != 1)
        continue;
    return byte;
}

static void give(struct analyzer *analyzer, const void *bytes, size_t size)
{
    for (size_t sent = 0; sent < size && !analyzer->mute && await(analyzer, POLLOUT);) {
        ssize_t count = write(analyzer->pty.near, (const uint8_t *)bytes + sent, size - sent);

        sent += (size_t)MAX(count, 0);
    }
}

static double dgatf_period_ns(uint32_t period)
{
    uint32_t hertz = 100000000 / period;
    float divisor = hertz > 5000 ? 2e8F / (float)hertz : 1e8F / (float)hertz / 320;

    return floor((double)divisor * 256) / 256 * (hertz > 5000 ? 5 : 3200);
}

static double arduino_period_ns(uint32_t period)
{
    uint32_t unit = period == 25 || period == 50 ? 1 : period > 1500000 ? 100000 : 100;

    return 10.0 * (period - period % unit);
}

/* At which it really samples. */
static double period_ns(const struct analyzer *analyzer)
{
    uint32_t period = analyzer->registers[0x80] + 1;

    switch (analyzer->model) {
    case ANALYZER_ULA:
    case ANALYZER_ULA_SWAPPING:
        return 10.0 * (uint16_t)period;
    case ANALYZER_DGATF:
        return dgatf_period_ns(period);
    case ANALYZER_PICOPROBE:
        return 10.0 * MIN(period, 65535);
    case ANALYZER_ARDUINO:
        return arduino_period_ns(period);
    default:
        return 10.0 * period;
    }
}

static uint32_t sample(const struct analyzer *analyzer, uint32_t index)
{
    uint64_t us = (uint64_t)(period_ns(analyzer) *
                             (index ^ (analyzer->model == ANALYZER_ULA_SWAPPING)) / 1000);

    if (analyzer->model < ANALYZER_ULA)
        return index;
    if (analyzer->model == ANALYZER_DGATF && index >= PICO_SAMPLES)
        return 0;
    return (us % 1000 / 200 == 1 ? 0x101 : 0) | (us % 1000 / 200 == 2 ? 2 : 0) |
           (us % 200000 / 50000 == 1 ? 4 : 0);
}

static uint32_t count_samples(const struct analyzer *analyzer)
{
    const uint32_t *registers = analyzer->registers;
    uint32_t count = 4 * ((registers[0x81] & 0xffff) + 1);

    if (analyzer->model == ANALYZER_DEEP)
        return registers[0x83] == registers[0x84] ? 4 * (registers[0x84] + 1) : 0;
    return is_ula(analyzer) ? MIN(count, PICO_SAMPLES) : count;
}

static void upload(struct analyzer *analyzer)
{
    const uint32_t *registers = analyzer->registers;
    enum analyzer_model model = analyzer->model;
    bool oldest_first = model == ANALYZER_TERSE || model == ANALYZER_ARDUINO;
    uint32_t groups = model == ANALYZER_CARELESS  ? 3
                      : model == ANALYZER_ARDUINO ? 1
                                                  : ~registers[0x82] >> 2 & 15;
    uint32_t count = count_samples(analyzer);
    uint32_t awaited = is_ula(analyzer) ? PICO_SAMPLES : model == ANALYZER_PLAIN ? count : 0;
    struct buffer bytes = { 0 };

    if (registers[0xc0] != 0 || !(registers[0xc2] >> 27 & 1) || analyzer->spent || analyzer->barren)
        return;
    analyzer->spent = model == ANALYZER_PLAIN;
    for (uint32_t i = 0; i < count; i++)
        FOR_EACH_BIT (group, groups)
            buffer_add_number(&bytes,
                              sample(analyzer, oldest_first ? i : count - 1 - i) >> 8 * group, 1);
    usleep((useconds_t)(awaited * period_ns(analyzer) / 1000));
    if (analyzer->garbles)
        uart_set(&(struct uart){ .counts.frame = ++analyzer->uploads });
    give(analyzer, bytes.bytes, bytes.size);
    buffer_free(&bytes);
}

/* Takes the first command off the queue, and obeys it. False if it is not all there. */
static bool obey(struct analyzer *analyzer, struct buffer *queue)
{
    uint8_t command = queue->size ? queue->bytes[0] : 0;
    size_t size = command >= 0x80 ? 5 : 1;

    if (queue->size < size)
        return false;
    if (command >= 0x80)
        analyzer->registers[command] = (uint32_t)load_little_endian(queue->bytes + 1, 4);
    else if (command == 0x00)
        analyzer->spent = false;
    else if (command == 0x01)
        upload(analyzer);
    else if (command == 0x02)
        give(analyzer, analyzer->model == ANALYZER_TERSE ? "1SLO" : "1ALS", 4);
    else if (command == 0x04)
        give(analyzer, metadata[analyzer->model].bytes, metadata[analyzer->model].size);
    buffer_drop(queue, command == 0x00 && is_ula(analyzer) ? queue->size : size);
    return true;
}

static void *serve(void *context)
{
    struct analyzer *analyzer = context;
    struct buffer queue = { 0 };

    while (!analyzer->off) {
        for (size_t left = take(analyzer); left > 0; left--)
            buffer_add_number(&queue, take(analyzer), 1);
        while (obey(analyzer, &queue) && !is_ula(analyzer))
            continue;
    }
    buffer_free(&queue);
    return NULL;
}

/* Not on the stack, since the thread outlives a test that fails. */
struct analyzer *analyzer_plug(enum analyzer_model model)
{
    struct analyzer *analyzer = NEW(struct analyzer);

    analyzer->model = model;
    analyzer->pty = pty_plug("port");
    fcntl(analyzer->pty.near, F_SETFL, O_NONBLOCK);
    assert_int_equal(pthread_create(&analyzer->thread, NULL, serve, analyzer), 0);
    return analyzer;
}

uint32_t analyzer_unplug(struct analyzer *analyzer)
{
    analyzer->off = true;
    pthread_join(analyzer->thread, NULL);
    pty_unplug(&analyzer->pty);

    uint32_t divider = analyzer->registers[0x80];

    free(analyzer);
    return divider;
}
