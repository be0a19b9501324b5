/* The test module: "test:", a pattern that the PDU can work out for itself, and the scenes. */
#include <string.h>

#include "dcu/sources/source.h"
#include "dcu/sources/test/scene.h"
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

static void run_pattern(struct chunk_writer *out)
{
    struct source_info info = { .format = "test pattern",
                                .timebase = timebase_seconds(RATIO(1, 1000000), 0),
                                .sampled = true,
                                .length = TICK_NEVER,
                                .displays = displays };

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
}

static void run_scene(const struct scene *scene, struct chunk_writer *out)
{
    struct source_info info = { .format = "test pattern",
                                .timebase = timebase_seconds(RATIO(1, SCENE_HERTZ), 0),
                                .length = TICK_NEVER,
                                .displays = scene->displays };
    struct wave wave = { .levels = scene->rest };

    for (const struct probe *probe = scene->probes; probe->name; probe++)
        chunk_writer_declare(out, probe);
    out->lanes = 1;
    chunk_writer_begin(out, info, 0);
    chunk_writer_set(out, 0, scene->rest);
    for (uint64_t round = 0; !chunk_writer_is_stopped(out); round++) {
        scene->draw(&wave, round);
        wave_settle(&wave);
        for (size_t i = 0; i < wave.strokes.count; i++) {
            out->now = round * scene->round + wave.strokes.items[i].tick;
            chunk_writer_set(out, 0, wave.strokes.items[i].levels);
        }
        wave_continue(&wave);
    }
    free(wave.strokes.items);
}

static bool run(const char *address, const struct source_options *options, struct chunk_writer *out,
                struct error *err)
{
    const struct scene *scene =
        strcmp(address, board_scene.name) == 0 ? &board_scene : bus_scene(address);

    if (options->raw || options->rate.num)
        return FAIL(err, "the test module has its own probes and time; leave --raw and --rate out");
    if (*address && !scene)
        return FAIL(err, "test:%.60s: no such pattern; write test: alone, or with one of %s",
                    address, PATTERN_SCENES);
    if (scene)
        run_scene(scene, out);
    else
        run_pattern(out);
    return true;
}

const struct source_driver test_driver = { .scheme = "test", .kind = SOURCE_SIMULATED, .run = run };
