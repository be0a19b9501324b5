/* What --timing holds each bus to. */
#include <math.h>

#include "isa/bus.h"

/* In ticks; 0 is no limit. */
struct limits {
    double least, most;
    const char *standard;
};

/* The least times in nanoseconds, from the I2C-bus specification (NXP UM10204). */
static const struct i2c_mode {
    const char *name;
    double least[BUS_TIMINGS_MAX];
} i2c_modes[] = {
    { "Standard-mode", { 10000, 4700, 4000, 4000, 4700, 250, 4000, 4700 } },
    { "Fast-mode", { 2500, 1300, 600, 600, 600, 100, 600, 1300 } },
    { "Fast-mode Plus", { 1000, 500, 260, 260, 260, 50, 260, 500 } },
    { "High-speed mode", { 1e3 / 3.4, 160, 60, 160, 160, 10, 160, 0 } },
};

/* A clock that is a little too fast for a mode fails that, and does not pass the next. */
#define I2C_OVERSPEED 1.15
/* Each end's half of the 5% at which a frame's last bit is missed, with some margin. */
#define UART_TOLERANCE 0.02
/* The most that any bit timing of ISO 11898-1 allows an oscillator. */
#define CAN_TOLERANCE 0.0158

static double to_double(struct ratio ratio)
{
    return quotient_to_double(ratio.num, ratio.den);
}

/* In ticks, if its edges were really `slack` ticks further apart. */
static double length_of(struct timed timed, double slack)
{
    return ((double)timed.ticks + slack) / (double)timed.parts;
}

static struct limits i2c_limits(const struct timebase *base, const struct bus_timing *timings,
                                size_t timing)
{
    double tick_ns = 1e9 * to_double(base->tick);
    const struct i2c_mode *mode = i2c_modes;

    if (base->cycles || timings[I2C_PERIOD].count == 0)
        return (struct limits){ 0 };
    while (mode + 1 < i2c_modes + COUNT_OF(i2c_modes) &&
           length_of(timings[I2C_PERIOD].min, 1) * tick_ns * I2C_OVERSPEED <
               mode->least[I2C_PERIOD])
        mode++;
    return (struct limits){ .least = mode->least[timing] / tick_ns, .standard = mode->name };
}

static struct limits around(struct ratio bit, double tolerance, const char *standard)
{
    return (struct limits){ to_double(bit) * (1 - tolerance), to_double(bit) * (1 + tolerance),
                            standard };
}

static struct limits find_limits(const struct bus_config *config, const struct timebase *base,
                                 const struct bus_timing *timings, size_t timing)
{
    const struct ratio *settings = config->settings;

    switch (config->bus->opcode) {
    case ISA_UART:
        return around(settings[UART_BAUD], UART_TOLERANCE, "baud, within 2%");
    case ISA_CAN:
        return around(settings[settings[timing].num ? timing : CAN_BITRATE], CAN_TOLERANCE,
                      "bit rate, within 1.58%");
    case ISA_SPI:
        return (struct limits){ .least = to_double(settings[SPI_SETUP_MIN + timing]),
                                .standard = "as given" };
    default:
        return i2c_limits(base, timings, timing);
    }
}

/* Both edges are up to a tick late, so a length is less than a tick from the truth. */
static enum bus_verdict find_verdict(const struct bus_timing *timing, struct limits limits)
{
    double least = limits.least * (1 - 1e-12); /* a limit of whole ticks must compare as such */
    double most = limits.most > 0 ? limits.most : HUGE_VAL;

    if (length_of(timing->min, 1) <= limits.least * (1 + 1e-12) ||
        length_of(timing->max, -1) >= most)
        return BUS_FAIL;
    if (length_of(timing->min, -1) < least || length_of(timing->max, 1) > most)
        return BUS_UNSURE;
    return BUS_PASS;
}

static struct judgement judge(const struct bus_timing *timing, struct limits limits,
                              const struct timebase *base)
{
    struct judgement out = {
        .min = timebase_fraction(base, RATIO(timing->min.ticks, timing->min.parts)),
        .max = timebase_fraction(base, RATIO(timing->max.ticks, timing->max.parts)),
        .limit = (double)NAN,
        .at = timing->min.at,
    };

    if (limits.least <= 0)
        return out;
    out.limit_is_max = limits.most > 0 && limits.most - length_of(timing->max, 0) <
                                              length_of(timing->min, 0) - limits.least;
    out.at = out.limit_is_max ? timing->max.at : out.at;
    out.limit = (out.limit_is_max ? limits.most : limits.least) * to_double(base->tick);
    out.verdict = find_verdict(timing, limits);
    out.standard = limits.standard;
    return out;
}

size_t bus_judge(const struct bus_config *config, const struct timebase *base,
                 const struct bus_timing timings[BUS_TIMINGS_MAX],
                 struct judgement out[BUS_TIMINGS_MAX])
{
    size_t count = 0;

    for (size_t i = 0; config->bus->timings[i]; i++) {
        if (timings[i].count == 0)
            continue;
        out[count] = judge(&timings[i], find_limits(config, base, timings, i), base);
        out[count++].name = config->bus->timings[i];
    }
    return count;
}

const char *bus_verdict_name(enum bus_verdict verdict)
{
    static const char *const names[] = { NULL, "pass", "unsure", "fail" };

    return names[verdict];
}
