/*
 * No analyzer tells the rate at which it did sample, and few can sample at every rate that the
 * protocol can ask for. So each firmware is asked only for what its source shows it to do exactly.
 */
#include "dcu/sources/serial/sump_device.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"

enum { PERIOD_US = SUMP_CLOCK_HZ / 1000000, PERIOD_MS = SUMP_CLOCK_HZ / 1000 };

enum metadata_key {
    KEY_END = 0x00,
    KEY_NAME = 0x01,   /* from here on, a string follows */
    KEY_PROBES = 0x20, /* from here on, a big-endian uint32 */
    KEY_MEMORY = 0x21,
    KEY_TOP_RATE = 0x23,
    KEY_PROBES_BYTE = 0x40, /* from here on, a byte */
};

/* Half of it must be a period too. */
static bool ula_keeps(const struct sump_device *device, uint32_t period)
{
    (void)device;
    return period % 2 == 0;
}

/* It has loops for 4 and 2 MHz. Else it waits whole microseconds, and past 15 ms milliseconds. */
static bool arduino_keeps(const struct sump_device *device, uint32_t period)
{
    (void)device;
    return period == PERIOD_US / 4 || period == PERIOD_US / 2 ||
           period % (period > 15 * PERIOD_MS ? PERIOD_MS : PERIOD_US) == 0;
}

/* It divides its own clock, of four times the top rate, in steps of 1/256. */
static bool picoprobe_keeps(const struct sump_device *device, uint32_t period)
{
    return 256 * device->top_rate * period % SUMP_CLOCK_HZ == 0;
}

/* It cuts the rate to whole hertz, which from 250 kHz up is less than a step of its divider. */
static bool dgatf_keeps(const struct sump_device *device, uint32_t period)
{
    (void)device;
    return period <= 4 * PERIOD_US || SUMP_CLOCK_HZ % period == 0;
}

static const struct sump_firmware firmwares[] = {
    /* dotcypress/ula obeys one command for each USB packet, and a reset drops those behind it. */
    { .name = "*LA: Micro Logic Analyzer*",
      .period_max = 2 * UINT16_MAX,
      .keeps = ula_keeps,
      .pause_ns = 5 * NS_PER_MS,
      .top_rate = SUMP_CLOCK_HZ / 2,
      .swaps_pairs = true,
      .whole_samples = true,
      .fills_memory = true },
    /* dgatf/logic_analyzer_rp2040 states its numbers backwards, and pads an upload with zeros. */
    { .name = "RP2040",
      .period_max = 1 << 24,
      .keeps = dgatf_keeps,
      .memory = 200000,
      .top_rate = SUMP_CLOCK_HZ,
      .whole_samples = true },
    { .name = "Picoprobe Logic Analyzer*", .period_max = UINT16_MAX, .keeps = picoprobe_keeps },
    /* gillham/logic_analyzer sleeps for 10 ms in each long command. */
    { .name = "AGLA*",
      .period_max = 1 << 24,
      .keeps = arduino_keeps,
      .pause_ns = 11 * NS_PER_MS,
      .either_order = true },
    { .name = "*", .period_max = 1 << 24, .pause_ns = 2 * NS_PER_MS, .unknown = true },
};

static struct label read_string(struct scanner *in)
{
    struct label string = { "" };
    size_t length = 0;

    for (uint64_t byte = 0; (byte = scanner_number(in, 1)) != 0;)
        if (length + 1 < sizeof string.text)
            string.text[length++] = (char)byte;
    return string;
}

static void read_value(struct scanner *in, uint64_t key, struct sump_device *device)
{
    if (key < KEY_PROBES) {
        struct label string = read_string(in);

        device->name = key == KEY_NAME ? string : device->name;
        return;
    }

    uint64_t value = key < KEY_PROBES_BYTE ? __builtin_bswap32((uint32_t)scanner_number(in, 4))
                                           : scanner_number(in, 1);

    device->probes = key == KEY_PROBES || key == KEY_PROBES_BYTE ? value : device->probes;
    device->memory = key == KEY_MEMORY ? value : device->memory;
    device->top_rate = key == KEY_TOP_RATE ? value : device->top_rate;
}

struct sump_device sump_device_read(struct scanner metadata)
{
    struct sump_device device = { .firmware = firmwares };

    for (uint64_t key = 0; (key = scanner_number(&metadata, 1)) != KEY_END;)
        read_value(&metadata, key, &device);
    while (!text_matches(device.firmware->name, device.name.text))
        device.firmware++;
    if (device.firmware->memory)
        device.memory = device.firmware->memory;
    if (device.firmware->top_rate)
        device.top_rate = device.firmware->top_rate;
    return device;
}

bool sump_device_equals(const struct sump_device *a, const struct sump_device *b)
{
    return strcmp(a->name.text, b->name.text) == 0 && a->probes == b->probes &&
           a->memory == b->memory && a->top_rate == b->top_rate;
}

static bool keeps(const struct sump_device *device, uint32_t period)
{
    return !device->firmware->keeps || device->firmware->keeps(device, period);
}

/* The lowest rate that it keeps, and that is a whole number of hertz. */
static struct label lowest_rate(const struct sump_device *device)
{
    uint32_t hertz = SUMP_CLOCK_HZ / device->firmware->period_max;

    while (SUMP_CLOCK_HZ % hertz != 0 || SUMP_CLOCK_HZ / hertz > device->firmware->period_max ||
           !keeps(device, SUMP_CLOCK_HZ / hertz))
        if (++hertz == SUMP_CLOCK_HZ)
            break;
    return label_printf("rate=%" PRIu32 "Hz", hertz);
}

bool sump_device_period(const struct sump_device *device, struct ratio rate, uint32_t *out,
                        struct error *err)
{
    uint64_t top = device->top_rate ? MIN(device->top_rate, SUMP_CLOCK_HZ) : SUMP_CLOCK_HZ;

    if (ratio_compare(rate, RATIO(top, 1)) > 0)
        return FAIL(err, "it samples at up to %s; lower rate=", units_hertz((double)top).text);
    for (uint64_t period = ratio_ceil(RATIO(rate.den, rate.num), SUMP_CLOCK_HZ);
         period <= device->firmware->period_max; period++) {
        *out = (uint32_t)period;
        if (keeps(device, *out))
            return true;
    }
    return FAIL(err, "its firmware cannot sample so slowly; %s is exact", lowest_rate(device).text);
}
