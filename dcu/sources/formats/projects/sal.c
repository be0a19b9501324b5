/*
 * Saleae Logic 2's own captures (.sal): "meta.json", and a member for each channel. Few edges are
 * merged into a list of changes, in which idle time costs nothing. Many are drawn into samples,
 * which takes no merging: each edge flips a bit, and each sample is then added to the one before.
 */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "dcu/sources/formats/projects/planes.h"
#include "dcu/sources/formats/projects/project.h"
#include "dcu/sources/formats/projects/sal_channel.h"
#include "dcu/sources/formats/projects/sal_meta.h"
#include "dcu/sources/io/zip/zip_archive.h"

/* Samples are drawn where they have fewer than that many bytes for each byte of the runs. */
enum { DRAWN_BYTES_MAX = 64, WINDOW_BYTES = 1 << 14, CHUNKS_BYTES_MAX = 256 << 20 };
enum { CHANGES_PER_PROGRESS = 2048 };

struct sal {
    struct input *input;
    struct chunk_writer *out;
    struct sal_meta meta;
    struct sal_channel *channels;
    size_t count;
    uint64_t bytes;      /* of their members */
    uint64_t begin, end; /* the samples that are measured; the end comes nearer as channels end */
    uint64_t levels;
    struct error *err;
};

/* A channel that has run out of edges has none at hand only if it has ended. */
static bool refill(struct sal *sal, struct sal_channel *channel)
{
    if (!sal_channel_refill(channel, sal->err))
        return false;
    if (channel->ended)
        sal->end = MIN(sal->end, channel->reached);
    return true;
}

static inline bool take_edge(struct sal *sal, struct sal_channel *channel)
{
    return *++channel->edge != TICK_NEVER || refill(sal, channel);
}

static bool open_channels(struct sal *sal)
{
    const struct sal_channel *first = sal->channels =
        memory_new(sal->meta.count, sizeof *sal->channels);

    for (sal->end = TICK_NEVER; sal->count < sal->meta.count;) {
        const char *member = sal->meta.digital[sal->count].member;
        struct sal_channel *channel = &sal->channels[sal->count++];

        channel->input = zip_archive_member(sal->input, member, sal->err);
        channel->chunk_bytes_max = CHUNKS_BYTES_MAX / sal->meta.count;
        if (!channel->input || !sal_channel_open(channel, sal->err))
            return false;
        if (!(channel->rate >= 1 && channel->rate <= 1e12 && channel->rate == rint(channel->rate)))
            return sal_refuse(sal->input, "its rate is no whole number of hertz", sal->err);
        if (channel->rate != first->rate || channel->start_ms != first->start_ms ||
            channel->start_fraction != first->start_fraction)
            return sal_refuse(sal->input, "its channels differ in rate or start", sal->err);
        sal->bytes += channel->input->size;
        sal->begin = MAX(sal->begin, MAX(channel->first, channel->begin));
        sal->end = MIN(sal->end, MIN(channel->end, channel->ended ? channel->reached : TICK_NEVER));
    }
    return true;
}

static uint64_t sample_at(const struct sal *sal, double seconds)
{
    return (uint64_t)fmin(fmax(rint(seconds * sal->channels->rate), 0), SAL_SAMPLES_MAX);
}

/* A capture that was trimmed keeps the whole chunks at its ends. */
static bool find_start(struct sal *sal)
{
    sal->begin = MAX(sal->begin, sample_at(sal, sal->meta.begin));
    sal->end = MIN(sal->end, sample_at(sal, sal->meta.end));
    for (size_t i = 0; i < sal->count; i++) {
        struct sal_channel *channel = &sal->channels[i];
        bool level = channel->first_level;

        for (; *channel->edge <= sal->begin; level = !level)
            if (!take_edge(sal, channel))
                return false;
        sal->levels |= (uint64_t)level << i;
    }
    return sal->begin < sal->end ||
           FAIL(sal->err, "%s holds no samples; capture again", sal->input->name);
}

/* 0 where it is not known. */
static uint64_t utc_of_start(const struct sal *sal)
{
    const struct sal_channel *channel = sal->channels;
    u128 ns = (u128)channel->start_ms * NS_PER_MS +
              (uint64_t)llrint(channel->start_fraction * NS_PER_MS) +
              (u128)sal->begin * NS_PER_S / (uint64_t)channel->rate;

    return channel->start_ms > 0 && ns <= INT64_MAX ? (uint64_t)ns : 0;
}

static void begin(struct sal *sal, const struct source_options *options, size_t sample_size)
{
    const char *name = sal->input->name;
    struct ratio rate = RATIO((uint64_t)sal->channels->rate, 1);
    struct source_info info = {
        .format = sal_format.name,
        .timebase = timebase_seconds(source_sampled_timebase(name, rate, options, sal->out).tick,
                                     (i128)sal->begin - sample_at(sal, sal->meta.zero)),
        .sampled = true,
        .length = TICK_NEVER,
        .utc_ns = utc_of_start(sal),
    };

    for (uint32_t id = 0; id < sal->count; id++)
        chunk_writer_declare(sal->out,
                             &(struct probe){ .name = sal->meta.digital[id].name, .id = id });
    if (sal->meta.others > 0)
        chunk_writer_note(sal->out, "%s has analog channels, which are left out; " SAL_EXPORT,
                          name);
    if (sal->meta.filtered)
        chunk_writer_note(sal->out,
                          "%s was saved with Logic's glitch filter on, but is measured as it is "
                          "stored; filter(SIGNAL, TIME) takes out short pulses",
                          name);
    sal->out->lanes = sample_size == 0;
    chunk_writer_begin(sal->out, info, sample_size);
}

static void show_progress(struct sal *sal)
{
    uint64_t read = 0;

    for (size_t i = 0; i < sal->count; i++)
        read += sal->channels[i].bytes_read;
    sal->out->progress = (uint32_t)ratio_floor(RATIO(MIN(read, sal->bytes), sal->bytes), 1000000);
}

static uint64_t next_edge(const struct sal *sal)
{
    uint64_t next = TICK_NEVER;

    for (size_t i = 0; i < sal->count; i++)
        next = MIN(next, *sal->channels[i].edge);
    return next;
}

/* A channel's next edge is kept with its number below it, so the least tells both. */
static bool list_changes(struct sal *sal)
{
    uint64_t next[SAL_CHANNELS_MAX];

    for (size_t i = 0; i < sal->count; i++)
        next[i] = *sal->channels[i].edge * SAL_CHANNELS_MAX + i;
    chunk_writer_set(sal->out, 0, sal->levels);
    for (uint64_t changes = 0;; changes++) {
        uint64_t least = UINT64_MAX;

        for (size_t i = 0; i < sal->count; i++)
            least = MIN(least, next[i]);
        if (least / SAL_CHANNELS_MAX >= sal->end)
            break;

        size_t i = least % SAL_CHANNELS_MAX;

        if (changes % CHANGES_PER_PROGRESS == 0)
            show_progress(sal);
        sal->out->now = least / SAL_CHANNELS_MAX - sal->begin;
        chunk_writer_set(sal->out, 0, sal->levels ^= UINT64_C(1) << i);
        if (!take_edge(sal, &sal->channels[i]))
            return false;
        next[i] = *sal->channels[i].edge * SAL_CHANNELS_MAX + i;
    }
    sal->out->now = sal->end - sal->begin;
    return true;
}

static bool mark_channel(struct sal *sal, struct sal_channel *channel, struct sal_marks marks)
{
    while (*channel->edge < marks.until) {
        const uint64_t *edge = channel->edge;

#pragma GCC unroll 4
        for (uint64_t sample = 0; (sample = *edge) < marks.until; edge++)
            marks.bytes[(sample - marks.from) * marks.stride] ^= marks.bit;
        channel->edge = edge;
        if (*edge != TICK_NEVER)
            break;
        sal_channel_mark_short_runs(channel, marks);
        if (!refill(sal, channel))
            return false;
    }
    return true;
}

/* `flips` stands for the samples from `from` on. */
static bool mark_edges(struct sal *sal, uint8_t *flips, uint64_t from, uint64_t until)
{
    for (size_t i = 0; i < sal->count; i++)
        if (!mark_channel(sal, &sal->channels[i],
                          (struct sal_marks){ flips + i / 8, sal->out->sample_size,
                                              (uint8_t)(1U << i % 8), from, until }))
            return false;
    return true;
}

typedef uint64_t word_pair __attribute__((vector_size(16)));

/* Turns the flips into samples of that many bits, two words at a time; so it rounds `size` up. */
static inline __attribute__((always_inline)) uint64_t add_up_sized(word_pair *flips, size_t size,
                                                                   uint64_t levels, unsigned bits)
{
    word_pair before = (word_pair){ 0 } + levels * (UINT64_MAX / low_bits(bits));

    for (size_t i = 0; i * sizeof *flips < size; i++) {
        word_pair sums = flips[i];

#pragma GCC unroll 3
        for (unsigned shift = bits; shift < 64; shift *= 2)
            sums ^= sums << shift;

        word_pair totals = sums >> (64 - bits);

#pragma GCC unroll 3
        for (unsigned shift = bits; shift < 64; shift *= 2)
            totals |= totals << shift;
        flips[i] = sums ^ before ^ __builtin_shufflevector((word_pair){ 0 }, totals, 0, 2);
        before ^= totals ^ __builtin_shufflevector(totals, totals, 1, 0);
    }
    return before[0] & low_bits(bits);
}

/* It works aside: small stores to the room would each wait for the core that last had it. */
static void add_up(struct sal *sal, uint8_t *samples, word_pair *flips, size_t size)
{
    size_t sample_size = sal->out->sample_size;

    sal->levels = sample_size == 1   ? add_up_sized(flips, size, sal->levels, 8)
                  : sample_size == 2 ? add_up_sized(flips, size, sal->levels, 16)
                  : sample_size == 4 ? add_up_sized(flips, size, sal->levels, 32)
                                     : add_up_sized(flips, size, sal->levels, 64);
    memcpy(samples, flips, size);
    memset(flips, 0, MIN(size + sizeof *flips, WINDOW_BYTES));
}

/* Fills the chunk writer's room, or as much of it as comes before a quiet stretch. */
static bool draw_room(struct sal *sal, word_pair *flips)
{
    size_t sample_size = sal->out->sample_size;
    uint64_t from = sal->begin + sal->out->now;
    size_t size = 0;
    size_t used = 0;
    uint8_t *room = chunk_writer_room(sal->out, &size);

    do {
        uint64_t until = MIN(from + MIN(size - used, WINDOW_BYTES) / sample_size, sal->end);

        if (!mark_edges(sal, (uint8_t *)flips, from, until))
            return false;
        until = MIN(until, sal->end);
        add_up(sal, room + used, flips, (until - from) * sample_size);
        used += (until - from) * sample_size;
        from = until;
    } while (used < size && from < sal->end && next_edge(sal) - from < WINDOW_BYTES);
    chunk_writer_fill(sal->out, used);
    return true;
}

static bool draw_samples(struct sal *sal)
{
    word_pair flips[WINDOW_BYTES / sizeof(word_pair)] = { 0 };

    for (uint64_t from = 0; (from = sal->begin + sal->out->now) < sal->end;) {
        uint64_t quiet = MIN(next_edge(sal), sal->end) - from;

        show_progress(sal);
        if (quiet >= WINDOW_BYTES)
            chunk_writer_hold(sal->out, (const uint8_t *)&sal->levels, quiet);
        else if (!draw_room(sal, flips))
            return false;
    }
    return true;
}

/* What was trimmed off is read too, for the checksums. */
static bool read_rest(struct sal *sal)
{
    bool uneven = false;

    for (size_t i = 0; i < sal->count; i++) {
        while (!sal->channels[i].ended)
            if (!sal_channel_refill(&sal->channels[i], sal->err))
                return false;
        uneven |= sal->channels[i].reached != sal->channels->reached;
    }
    if (uneven)
        chunk_writer_note(sal->out,
                          "%s has channels of several lengths, and ends with the shortest",
                          sal->input->name);
    return true;
}

static bool pour(struct sal *sal, const struct source_options *options)
{
    size_t sample_size = planes_sample_size(sal->count);
    bool drawn = !sal->out->paced && sal->channels->rough_length * (double)sample_size <
                                         (double)sal->bytes * DRAWN_BYTES_MAX;

    begin(sal, options, drawn ? sample_size : 0);
    return (drawn ? draw_samples(sal) : list_changes(sal)) && read_rest(sal);
}

static bool read_sal(struct input *input, const struct source_options *options, struct error *err)
{
    struct sal sal = { .input = input, .out = input->out, .err = err };
    bool ok = sal_meta_read(&sal.meta, input, err) && open_channels(&sal) && find_start(&sal) &&
              pour(&sal, options);

    for (size_t i = 0; i < sal.count; i++) {
        input_close(sal.channels[i].input);
        buffer_free(&sal.channels[i].bytes);
    }
    free(sal.channels);
    sal_meta_free(&sal.meta);
    return ok;
}

const struct capture_format sal_format = { "Saleae Logic 2 capture", NULL, read_sal };
