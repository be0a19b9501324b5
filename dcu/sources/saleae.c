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
#include "dcu/sources/capture.h"
#include "dcu/sources/decimal.h"
#include "dcu/sources/saleae_channel.h"

enum { CHANNELS_MOST = 64 };

struct export
{
    const char *name;
    struct outlet *out;
    const struct source_options *options;
    struct saleae_channel channels[CHANNELS_MOST];
    size_t count;
    uint64_t measured; /* a bit for each channel that is a probe */
    i128 limit;        /* where the first file that is cut short ends */
    struct error *err;
};

/* The N of digital_N.bin or analog_N.bin, with or without .gz; else -1. */
static long number_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    char *end = NULL;

    if (!text_starts_with(name, "digital_") && !text_starts_with(name, "analog_"))
        return -1;
    name = strchr(name, '_') + 1;

    long number = strtol(name, &end, 10);

    return decimal_is_digit(*name) && text_is_one_of(end, ".bin .bin.gz") ? number : -1;
}

/* The files have no names for their channels, so these get Logic's defaults. */
static bool add_channel(struct export *export, struct input *input, bool beside_digital)
{
    struct saleae_channel *channel = &export->channels[export->count++];
    bool second = beside_digital && strstr(input->name, "/analog_");

    channel->input = input;
    channel->name =
        memory_format("Channel %ld%s", MAX(number_of(input->name), 0), second ? " analog" : "");
    return saleae_channel_open(channel, &export->options->hints, export->err);
}

/* A channel without a threshold is read only for its range, and for a moment if there are others.
 */
static bool sort_out_channels(struct export *export)
{
    struct analog_report report = { 0 };
    char *names[CHANNELS_MOST];
    size_t analog = 0;
    bool sound = true;

    for (size_t i = 0; i < export->count; i++) {
        struct saleae_channel *channel = &export->channels[i];

        if (!channel->analog || channel->comparator.set)
            export->measured |= UINT64_C(1) << i;
        if (channel->analog)
            names[analog++] = channel->name;
    }
    for (size_t i = 0; i < export->count && sound; i++) {
        struct saleae_channel *channel = &export->channels[i];

        if (!(export->measured >> i & 1)) {
            channel->samples_most = export->measured ? 1U << 20 : UINT64_MAX;
            while (sound && !channel->ended)
                sound = saleae_channel_step(channel, export->err);
        }
        if (channel->analog)
            analog_report_add(&report, channel->name, &channel->comparator);
    }
    sound =
        sound &&
        comparator_check_names(&export->options->hints, export->name, names, analog, export->err) &&
        analog_report_finish(&report, export->name, &export->options->hints, export->measured != 0,
                             export->out, export->err);
    buffer_free(&report.ranges);
    return sound;
}

static struct saleae_channel *earliest(struct export *export)
{
    struct saleae_channel *first = NULL;

    FOR_EACH_BIT (i, export->measured)
        if (!export->channels[i].ended && (!first || export->channels[i].time < first->time))
            first = &export->channels[i];
    return first;
}

static bool begin(struct export *export, i128 *start)
{
    FOR_EACH_BIT (i, export->measured)
        if (!saleae_channel_step(&export->channels[i], export->err))
            return false;
    if (!earliest(export))
        return FAIL(export->err, "%s holds no samples; export it again", export->name);
    for (uint32_t i = 0; i < export->count; i++) {
        bool measured = export->measured >> i & 1;

        outlet_declare(export->out,
                       &(struct probe){ .name = export->channels[i].name,
                                        .id = i,
                                        .unknown = measured ? 64 + i : 0,
                                        .kind = measured ? PROBE_WIRE : PROBE_NUMBER });
    }
    *start = earliest(export)->time;
    export->out->lanes = 2;
    outlet_begin(export->out,
                 (struct source_info){ .format = saleae_format.name,
                                       .timebase = timebase_seconds(RATIO(1, PICOSECONDS), *start),
                                       .length = TICK_NEVER },
                 0);
    return true;
}

/* Nothing is known of a channel after its file is cut, so the capture ends there. */
static bool merge(struct export *export, i128 start)
{
    struct outlet *out = export->out;
    uint64_t highs = 0;
    uint64_t absent = export->measured;
    uint64_t shown_absent = 0;
    i128 end = start;

    for (struct saleae_channel *channel = NULL; (channel = earliest(export));) {
        uint64_t bit = UINT64_C(1) << (channel - export->channels);

        out->now = (uint64_t)(channel->time - start);
        highs = (highs & ~bit) | (channel->state == SALEAE_HIGH ? bit : 0);
        absent = (absent & ~bit) | (channel->state == SALEAE_ABSENT ? bit : 0);
        if (!saleae_channel_step(channel, export->err))
            return false;
        end = MAX(end, channel->time);

        const struct saleae_channel *next = earliest(export);

        if (channel->cut && channel->state != SALEAE_ABSENT)
            export->limit = MIN(export->limit, channel->time);
        if (next && next->time - start == out->now)
            continue;
        outlet_gap(out, absent == export->measured ? "no data" : NULL);
        outlet_set(out, 0, highs);
        if (shown_absent != (out->gap ? 0 : absent))
            outlet_set(out, 1, shown_absent = out->gap ? 0 : absent);
        if (next && next->time > export->limit)
            break;
    }
    out->now = (uint64_t)(MIN(end, export->limit) - start);
    return true;
}

static bool read_export(struct export *export)
{
    i128 start = 0;

    capture_ignore_rate(export->name, export->options, export->out);
    export->limit = (i128)1 << 100;
    if (!sort_out_channels(export) || !begin(export, &start) || !merge(export, start))
        return false;
    FOR_EACH_BIT (i, export->measured)
        if (export->channels[i].cut)
            outlet_note(export->out,
                        "%s is cut short, and the capture is measured as far as it goes",
                        export->channels[i].input->name);
    return true;
}

static void free_channels(struct export *export)
{
    for (size_t i = 0; i < export->count; i++) {
        free(export->channels[i].name);
        buffer_free(&export->channels[i].bytes);
    }
}

static bool read_file(struct input *input, const struct source_options *options, struct error *err)
{
    struct export export = {
        .name = input->name, .out = input->out, .options = options, .err = err
    };
    bool sound = add_channel(&export, input, false) && read_export(&export);

    free_channels(&export);
    return sound;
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
    if (count > CHANNELS_MOST)
        return FAIL(err, "%s is over the limit of %d channels; export fewer", path, CHANNELS_MOST);
    return count > 0 || FAIL(err,
                             "%s is a folder, but has no digital_N.bin as a Saleae binary export "
                             "does; name a capture in it",
                             path);
}

bool saleae_read_folder(const char *path, const struct source_options *options, struct outlet *out,
                        struct error *err)
{
    struct export export = { .name = path, .out = out, .options = options, .err = err };
    word_list paths = { 0 };
    bool sound = list_files(path, &paths, err);

    for (size_t i = 0; sound && i < paths.count; i++) {
        const struct capture_format *format = NULL;
        struct input *input = capture_open(paths.items[i], out, &format, err);

        sound = input && add_channel(&export, input, i > 0 && !export.channels[0].analog);
    }
    sound = sound && read_export(&export);
    for (size_t i = 0; i < export.count; i++)
        input_close(export.channels[i].input);
    free_channels(&export);
    words_free(&paths);
    return sound;
}

static bool recognise(const char *head, size_t size)
{
    return size >= 8 && memcmp(head, "<SALEAE>", 8) == 0;
}

const struct capture_format saleae_format = { "Saleae binary export", recognise, read_file };
