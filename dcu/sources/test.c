/* The test module, "test:": a pattern that the PDU can work out for itself. */
#include "dcu/sources/source.h"
#include "isa/selftest.h"

enum { SAMPLE_SIZE = 2 };

static const struct probe probes[] = {
    { .name = "count", .id = PATTERN_COUNT, .vector = true, .left = 7 },
    { .name = "walk", .id = PATTERN_WALK, .vector = true, .left = 3 },
    { .name = "pulse", .id = PATTERN_PULSE },
    { .name = "ack", .id = PATTERN_ACK },
    { .name = "noise", .id = PATTERN_NOISE },
    { .name = "high", .id = PATTERN_HIGH },
};

static const char displays[] = "history noise pulse\n"
                               "state count walk pulse ack noise high --trigger ack\n"
                               "spectrum pulse --bin 1us --bin-start 1us\n"
                               "wordmap count[4:0] --on ack\n";

static bool run(const char *address, const struct source_options *options, struct chunk_writer *out,
                struct error *err)
{
    struct source_info info = { .format = "test pattern",
                                .timebase = timebase_seconds(RATIO(1, 1000000), 0),
                                .sampled = true,
                                .length = TICK_NEVER,
                                .displays = displays };

    if (*address || options->raw || options->rate.num)
        return FAIL(err, "the test module takes no settings; write test: alone");
    for (size_t i = 0; i < COUNT_OF(probes); i++)
        chunk_writer_declare(out, &probes[i]);
    chunk_writer_begin(out, info, SAMPLE_SIZE);
    while (!chunk_writer_is_stopped(out)) {
        size_t size = 0;
        uint8_t *room = chunk_writer_room(out, &size);

        for (size_t at = 0; at < size; at += SAMPLE_SIZE)
            store_little_endian(room + at, pattern_sample(out->now + at / SAMPLE_SIZE),
                                SAMPLE_SIZE);
        chunk_writer_fill(out, size);
    }
    return true;
}

const struct source_driver test_driver = { .scheme = "test", .kind = SOURCE_SIMULATED, .run = run };
