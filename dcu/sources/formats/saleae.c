/*
 * Saleae Logic 2's binary export: a file for each channel, alone or in a folder. The channels'
 * steps are merged by time. While no channel has data there is a gap; while only some have none,
 * those are unknown.
 */
#include <dirent.h>
#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/words.h"
#include "dcu/sources/formats/capture.h"
#include "dcu/sources/formats/saleae_channel.h"
#include "dcu/sources/io/decimal.h"

enum { CHANNELS_MAX = 64 };

struct bundle {
    const char *name;
    struct chunk_writer *out;
    const struct source_options *options;
    struct saleae_channel channels[CHANNELS_MAX];
    size_t count;
    uint64_t measured; /* a bit for each channel that is a probe */
    i128 limit;        /* where the first file that is cut short ends */
    struct error *err;
};

/* The N of digital_N.bin or analog_N.bin, which may be compressed; else -1. */
static long number_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    char *end = NULL;

    if (!text_starts_with(name, "digital_") && !text_starts_with(name, "analog_"))
        return -1;
    name = strchr(name, '_') + 1;

    long number = strtol(name, &end, 10);

    return decimal_is_digit(*name) && text_is_one_of(end, ".bin .bin.gz .bin.xz .bin.zst .bin.bz2")
               ? number
               : -1;
}

/* The files have no names for their channels, so these get Logic's defaults. */
static bool add_channel(struct bundle *bundle, struct input *input, bool beside_digital)
{
    struct saleae_channel *channel = &bundle->channels[bundle->count++];
    bool second = beside_digital && strstr(input->name, "/analog_");

    channel->input = input;
    channel->name =
        memory_format("Channel %ld%s", MAX(number_of(input->name), 0), second ? " analog" : "");
    return saleae_channel_open(channel, &bundle->options->hints, bundle->err);
}

/* A channel without a threshold is read only for its range, and briefly if there are others. */
static bool sort_out_channels(struct bundle *bundle)
{
    const struct hints *hints = &bundle->options->hints;
    comparator_list analog = { 0 };
    bool ok = true;

    for (size_t i = 0; i < bundle->count; i++)
        if (!bundle->channels[i].analog || bundle->channels[i].comparator.set)
            bundle->measured |= UINT64_C(1) << i;
    for (size_t i = 0; i < bundle->count && ok; i++) {
        struct saleae_channel *channel = &bundle->channels[i];

        if (!(bundle->measured >> i & 1)) {
            channel->samples_max = bundle->measured ? 1U << 20 : UINT64_MAX;
            while (ok && !channel->ended)
                ok = saleae_channel_step(channel, bundle->err);
        }
        if (channel->analog)
            ARRAY_PUSH(analog, channel->comparator);
    }
    ok = ok && comparators_check_names(&analog, bundle->name, hints, bundle->err) &&
         comparators_report(&analog, bundle->name, hints, bundle->measured != 0, bundle->out,
                            bundle->err);
    free(analog.items);
    return ok;
}

static struct saleae_channel *earliest(struct bundle *bundle)
{
    struct saleae_channel *first = NULL;

    FOR_EACH_BIT (i, bundle->measured)
        if (!bundle->channels[i].ended && (!first || bundle->channels[i].time < first->time))
            first = &bundle->channels[i];
    return first;
}

static bool begin(struct bundle *bundle, i128 *start)
{
    FOR_EACH_BIT (i, bundle->measured)
        if (!saleae_channel_step(&bundle->channels[i], bundle->err))
            return false;
    if (!earliest(bundle))
        return FAIL(bundle->err, "%s holds no samples; export it again", bundle->name);
    for (uint32_t i = 0; i < bundle->count; i++) {
        const struct saleae_channel *channel = &bundle->channels[i];
        struct probe probe = { .name = channel->name, .id = i, .unknown = 64 + i };

        if (channel->analog)
            comparator_describe(&channel->comparator, &probe);
        chunk_writer_declare(bundle->out, &probe);
    }
    *start = earliest(bundle)->time;
    bundle->out->lanes = 2;
    chunk_writer_begin(
        bundle->out,
        (struct source_info){ .format = saleae_format.name,
                              .timebase = timebase_seconds(RATIO(1, PICOSECONDS), *start),
                              .length = TICK_NEVER },
        0);
    return true;
}

/* Nothing is known of a channel after its file is cut, so the capture ends there. */
static bool merge(struct bundle *bundle, i128 start)
{
    struct chunk_writer *out = bundle->out;
    uint64_t highs = 0;
    uint64_t absent = bundle->measured;
    uint64_t shown_absent = 0;
    i128 end = start;

    for (struct saleae_channel *channel = NULL; (channel = earliest(bundle));) {
        uint64_t bit = UINT64_C(1) << (channel - bundle->channels);

        out->now = (uint64_t)(channel->time - start);
        highs = (highs & ~bit) | (channel->state == SALEAE_HIGH ? bit : 0);
        absent = (absent & ~bit) | (channel->state == SALEAE_ABSENT ? bit : 0);
        if (!saleae_channel_step(channel, bundle->err))
            return false;
        end = MAX(end, channel->time);

        const struct saleae_channel *next = earliest(bundle);

        if (channel->cut && channel->state != SALEAE_ABSENT)
            bundle->limit = MIN(bundle->limit, channel->time);
        if (next && next->time - start == out->now)
            continue;
        chunk_writer_gap(out, absent == bundle->measured ? "no data" : NULL);
        chunk_writer_set(out, 0, highs);
        if (shown_absent != (out->gap ? 0 : absent))
            chunk_writer_set_twin(out, 0, 1, shown_absent = out->gap ? 0 : absent);
        if (next && next->time > bundle->limit)
            break;
    }
    out->now = (uint64_t)(MIN(end, bundle->limit) - start);
    return true;
}

static bool read_bundle(struct bundle *bundle)
{
    i128 start = 0;

    capture_ignore_rate(bundle->name, bundle->options, bundle->out);
    bundle->limit = (i128)1 << 100;
    if (!sort_out_channels(bundle) || !begin(bundle, &start) || !merge(bundle, start))
        return false;
    FOR_EACH_BIT (i, bundle->measured)
        if (bundle->channels[i].cut)
            chunk_writer_cut(bundle->out, "%s is cut short", bundle->channels[i].input->name);
    return true;
}

static void free_channels(struct bundle *bundle)
{
    for (size_t i = 0; i < bundle->count; i++) {
        free(bundle->channels[i].name);
        buffer_free(&bundle->channels[i].bytes);
    }
}

static bool read_file(struct input *input, const struct source_options *options, struct error *err)
{
    struct bundle bundle = {
        .name = input->name, .out = input->out, .options = options, .err = err
    };
    bool ok = add_channel(&bundle, input, false) && read_bundle(&bundle);

    free_channels(&bundle);
    return ok;
}

static int is_channel(const struct dirent *entry)
{
    return number_of(entry->d_name) >= 0;
}

/* Digital channels first, and each kind by number. */
static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    int kinds = COMPARE(*(*b)->d_name, *(*a)->d_name);

    return kinds ? kinds : COMPARE(number_of((*a)->d_name), number_of((*b)->d_name));
}

static bool list_files(const char *path, word_list *paths, struct error *err)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_channel, compare_entries);

    if (count < 0)
        return FAIL(err, "%s: cannot open it: %s; check its permissions", path, strerror(errno));
    for (int i = 0; i < count; i++) {
        ARRAY_PUSH(*paths, memory_format("%s%s%s", path, text_ends_with(path, "/") ? "" : "/",
                                         entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    if (count > CHANNELS_MAX)
        return FAIL(err, "%s is over the limit of %d channels; export fewer", path, CHANNELS_MAX);
    return count > 0 || FAIL(err,
                             "%s is a folder, but has no digital_N.bin as a Saleae binary export "
                             "does; name a capture in it",
                             path);
}

bool saleae_read_folder(const char *path, const struct source_options *options,
                        struct chunk_writer *out, struct error *err)
{
    struct bundle bundle = { .name = path, .out = out, .options = options, .err = err };
    word_list paths = { 0 };
    bool ok = list_files(path, &paths, err);

    for (size_t i = 0; ok && i < paths.count; i++) {
        const struct capture_format *format = NULL;
        struct input *input = capture_open(paths.items[i], out, &format, err);

        ok = input && add_channel(&bundle, input, i > 0 && !bundle.channels[0].analog);
    }
    ok = ok && read_bundle(&bundle);
    for (size_t i = 0; i < bundle.count; i++)
        input_close(bundle.channels[i].input);
    free_channels(&bundle);
    words_free(&paths);
    return ok;
}

static bool recognise(const char *head, size_t size)
{
    return size >= 8 && memcmp(head, "<SALEAE>", 8) == 0;
}

const struct capture_format saleae_format = { "Saleae binary export", recognise, read_file };
