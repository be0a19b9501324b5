#include "dcu/sources/source.h"

#include <string.h>

#include "base/text.h"

static const struct source_driver *const drivers[] = { &capture_driver, &sim_driver,
                                                       &test_driver,    &gpio_driver,
                                                       &serial_driver,  &sigrok_driver,
                                                       &host_driver,    &soft_driver };
const size_t source_driver_count = COUNT_OF(drivers);

const struct source_driver *source_find_driver(const char *name, const char **address)
{
    for (size_t i = 0; i < COUNT_OF(drivers); i++) {
        const char *scheme = drivers[i]->scheme;

        if (text_starts_with(name, scheme) && name[strlen(scheme)] == ':') {
            bool joined = drivers[i] != &capture_driver && strstr(name, SOURCE_JOINER);

            *address = joined ? name : name + strlen(scheme) + 1;
            return joined ? &join_driver : drivers[i];
        }
    }
    *address = name;
    return &capture_driver;
}

struct timebase source_sampled_timebase(const char *name, struct ratio rate,
                                        const struct source_options *options,
                                        struct chunk_writer *out)
{
    if (rate.num && options->rate.num && ratio_compare(rate, options->rate) != 0)
        chunk_writer_note(out, "%s states its own rate, %s, so --rate is not used", name,
                          units_hertz(quotient_to_double(rate.num, rate.den)).text);
    if (!rate.num)
        rate = options->rate;
    if (rate.num)
        return timebase_seconds(RATIO(rate.den, rate.num), 0);
    chunk_writer_note(
        out, "%s states no sample rate, so time counts in cycles; give --rate for seconds", name);
    return TIMEBASE_CYCLES;
}
