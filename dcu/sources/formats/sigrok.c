/*
 * sigrok sessions (.sr): a zip with an INI file, "metadata", and packed samples in "logic-1"
 * (version 1), or in "logic-1-1", "logic-1-2" and so on (version 2). Analog channel N is floats in
 * "analog-1-N-1" and on; with a threshold, its bit joins each sample, after the logic bytes.
 * The others' floats follow those, but only if one is needed, since they make samples much larger.
 */
#include <math.h>
#include <string.h>

#include "base/lines.h"
#include "base/memory.h"
#include "base/text.h"
#include "dcu/sources/formats/capture.h"
#include "dcu/sources/formats/comparator.h"
#include "dcu/sources/io/zip/zip_archive.h"
#include "dcu/sources/io/zip/zip_parts.h"
#include "isa/opcodes.h"

enum { ANALOG_MAX = 64, BATCH_SAMPLES = 4096, GLANCE_SAMPLES = 1 << 20 };

struct analog {
    char *name;
    uint64_t number;
    struct input *samples;
    struct comparator comparator;
};

struct session {
    struct input *input;
    zip_t *archive;
    char *metadata; /* the texts below point into it */
    const char *capture_file;
    struct ratio rate;
    uint64_t sample_size;
    ARRAY(const char *) names; /* by bit; NULL where the probe was switched off */
    struct input *logic;
    ARRAY(struct analog) analog;
    size_t compared; /* the analog channels that have a threshold */
    bool with_reals; /* the samples have the values of the others */
    uint64_t length;
};

/* GLib's key files write a leading space as \s, and a backslash twice. */
static char *unescape(char *text)
{
    char *to = text;

    for (const char *from = text; *from; from++) {
        if (*from == '\\' && (from[1] == 's' || from[1] == '\\'))
            *to++ = *++from == 's' ? ' ' : '\\';
        else
            *to++ = *from;
    }
    *to = '\0';
    return text;
}

static bool take_probe(struct session *session, const char *number, char *name, struct error *err)
{
    uint64_t place = 0;

    if (!units_parse_whole(number, 1, ISA_RAW_PROBES, &place, err))
        return false;
    if (strlen(name) > ISA_NAME_BYTES)
        return FAIL(err, "the name is over the limit of %d bytes", ISA_NAME_BYTES);
    ARRAY_RESERVE(session->names, place);
    session->names.items[place - 1] = *name ? unescape(name) : NULL;
    session->names.count = MAX(session->names.count, place);
    return true;
}

static bool take_analog(struct session *session, const char *number, char *name, struct error *err)
{
    struct analog analog = { .name = unescape(name) };

    if (session->analog.count == ANALOG_MAX || strlen(name) > ISA_NAME_BYTES)
        return FAIL(err, "over the limit of %d analog channels with names of %d bytes", ANALOG_MAX,
                    ISA_NAME_BYTES);
    if (!units_parse_whole(number, 1, UINT32_MAX, &analog.number, err))
        return false;
    if (*name)
        ARRAY_PUSH(session->analog, analog);
    return true;
}

static bool take_key(struct session *session, const char *key, char *value, struct error *err)
{
    struct ratio number;
    const char *rest = value;

    if (strcmp(key, "capturefile") == 0)
        session->capture_file = value;
    else if (strcmp(key, "unitsize") == 0)
        return units_parse_whole(value, 1, ISA_RAW_PROBES / 8, &session->sample_size, err);
    else if (strcmp(key, "samplerate") == 0) /* sigrok writes "0 Hz" for none */
        return (units_scan_decimal(&rest, &number) && number.num == 0) ||
               units_parse_rate(value, &session->rate, err);
    else if (text_starts_with(key, "probe") && key[5] >= '0' && key[5] <= '9')
        return take_probe(session, key + 5, value, err);
    else if (text_starts_with(key, "analog") && key[6] >= '0' && key[6] <= '9')
        return take_analog(session, key + 6, value, err);
    return true;
}

static bool read_metadata(struct session *session, struct error *err)
{
    char *rest = session->metadata = zip_archive_text(session->input, "metadata", err);
    unsigned devices = 0;

    for (size_t number = 1; rest && *rest; number++) {
        char *value = text_trim(lines_next(&rest));

        if (text_starts_with(value, "[device") && ++devices == 2)
            chunk_writer_note(session->input->out,
                              "%s holds several devices; only the first is read",
                              session->input->name);

        char *key = text_trim(strsep(&value, "="));

        if (devices == 1 && value && !take_key(session, key, text_trim(value), err))
            return FAIL_AT(err, "%s: metadata:%zu: %.40s", session->input->name, number, key);
    }
    return rest != NULL;
}

static bool check_version(struct session *session, struct error *err)
{
    char *text = zip_archive_text(session->input, "version", err);
    uint64_t version = 0;
    bool known = text && units_parse_whole(text_trim(text), 1, 2, &version, err);

    if (text && !known)
        error_set(err,
                  "%s is a sigrok session of version \"%.20s\", and only 1 and 2 can be read; "
                  "export a VCD",
                  session->input->name, text);
    free(text);
    return known;
}

static bool open_logic(struct session *session, struct error *err)
{
    const char *name = session->input->name;

    session->logic = zip_parts_open(session->archive, session->capture_file, session->input, err);
    if (!session->logic)
        return false;
    if (session->logic->size == 0 && session->analog.count > 0) {
        session->sample_size = session->names.count = 0;
        return true;
    }
    if (session->sample_size == 0)
        return FAIL(err, "%s: its metadata give no unitsize; save it again", name);
    session->length = session->logic->size / session->sample_size;
    return true;
}

static bool read_floats(struct analog *analog, float *values, size_t count, struct error *err)
{
    ssize_t size =
        input_read_fully(analog->samples, (uint8_t *)values, count * sizeof *values, err);

    return size >= 0 &&
           ((size_t)size == count * sizeof *values ||
            FAIL(err, "%s is damaged: samples are missing; save it again", analog->samples->name));
}

static struct input *open_channel(const struct session *session, const struct analog *analog,
                                  struct error *err)
{
    return zip_parts_open(session->archive, label_printf("analog-1-%" PRIu64, analog->number).text,
                          session->input, err);
}

/* That of its start. */
static bool find_range(const struct session *session, struct analog *analog, struct error *err)
{
    struct analog glance = { .samples = open_channel(session, analog, err) };
    uint64_t left = glance.samples ? MIN(GLANCE_SAMPLES, glance.samples->size / sizeof(float)) : 0;
    float values[BATCH_SAMPLES];
    bool ok = glance.samples != NULL;

    for (uint64_t count = 0; ok && left > 0; left -= count) {
        count = MIN(left, BATCH_SAMPLES);
        ok = read_floats(&glance, values, count, err);
        for (size_t i = 0; ok && i < count; i++)
            comparator_observe(&analog->comparator, (double)values[i]);
    }
    input_close(glance.samples);
    return ok;
}

/* Devices deliver their channels in turn, so these may end a little apart; the first end counts.
 * A real that ends before the wires is unknown from there on. */
static bool open_analog(struct session *session, const struct hints *hints, struct error *err)
{
    comparator_list channels = { 0 };
    uint64_t longest = 0;
    bool ok = true;

    for (size_t i = 0; ok && i < session->analog.count; i++) {
        struct analog *analog = &session->analog.items[i];

        analog->comparator = comparator_for_floats(hints, analog->name);
        analog->samples = open_channel(session, analog, err);
        ok = analog->samples && (analog->comparator.set || find_range(session, analog, err));
        if (ok)
            longest = MAX(longest, analog->samples->size / sizeof(float));
        if (ok && analog->comparator.set) {
            session->compared++;
            session->length = MIN(session->length, analog->samples->size / sizeof(float));
        }
        ARRAY_PUSH(channels, analog->comparator);
    }
    if (session->sample_size == 0 && session->compared == 0)
        session->length = longest;
    ok = ok && comparators_check_names(&channels, session->input->name, hints, err);
    if (ok)
        comparators_note_unused(&channels, session->input->name, hints, session->input->out);
    free(channels.items);
    return ok;
}

static size_t wires_size(const struct session *session)
{
    return MAX(session->sample_size + (session->compared + 7) / 8, 1);
}

/* In bytes. The reals have lanes of their own, so that it can be told whether any is needed. */
static size_t reals_start(const struct session *session)
{
    return (wires_size(session) + 7) / 8 * 8;
}

static size_t reals_end(const struct session *session)
{
    return reals_start(session) + sizeof(float) * (session->analog.count - session->compared);
}

static size_t joint_size(const struct session *session)
{
    return session->with_reals ? reals_end(session) : wires_size(session);
}

static bool declare_probes(struct session *session, struct error *err)
{
    struct chunk_writer *out = session->input->out;
    const char *name = session->input->name;
    uint32_t logic_bits = 8 * (uint32_t)session->sample_size;
    size_t declared = session->analog.count;
    size_t beyond = 0;

    if (session->length == 0)
        return FAIL(err, "%s holds no samples; capture again", name);
    if (reals_end(session) > ISA_RAW_PROBES / 8)
        return FAIL(err, "%s is over the limit of %d probes; save fewer channels", name,
                    ISA_RAW_PROBES);
    for (uint32_t id = 0; id < session->names.count; id++) {
        if (session->names.items[id] && id < logic_bits) {
            chunk_writer_declare(out,
                                 &(struct probe){ .name = session->names.items[id], .id = id });
            declared++;
        } else if (session->names.items[id]) {
            beyond++;
        }
    }
    for (uint32_t i = 0, id = logic_bits, real = 8 * (uint32_t)reals_start(session);
         i < session->analog.count; i++) {
        const struct analog *analog = &session->analog.items[i];
        struct probe probe = { .name = analog->name, .id = id, .single = true };

        comparator_describe_real(&analog->comparator, real, &probe);
        chunk_writer_declare(out, &probe);
        id += analog->comparator.set;
        real += analog->comparator.set ? 0 : 32;
    }
    if (beyond > 0)
        chunk_writer_note(out,
                          "%s names %zu more probes than its samples have bits; those are left out",
                          name, beyond);
    if (session->sample_size > 0 && session->length < session->logic->size / session->sample_size)
        chunk_writer_note(out, "%s has fewer analog samples than logic ones, and ends with those",
                          name);
    return declared > 0 || FAIL(err, "%s has no logic probe switched on; capture again", name);
}

/* Reads `count` samples of logic, and moves them apart to make room for the analog bits. */
static bool read_spread(struct session *session, uint8_t *room, size_t count, struct error *err)
{
    size_t own = session->sample_size;
    size_t joint = joint_size(session);

    if (input_read_fully(session->logic, room, count * own, err) < 0)
        return false;
    for (size_t i = count; i-- > 0;) {
        memmove(room + i * joint, room + i * own, own);
        memset(room + i * joint + own, 0, joint - own);
    }
    return true;
}

/* Puts a channel's next `count` values at `at`, in samples that are `joint` bytes apart. */
static bool read_real(struct analog *analog, uint64_t first, size_t count, uint8_t *at,
                      size_t joint, struct error *err)
{
    uint64_t length = analog->samples->size / sizeof(float);
    size_t present = MIN(count, length - MIN(length, first));
    float values[BATCH_SAMPLES];

    if (present > 0 && !read_floats(analog, values, present, err))
        return false;
    for (size_t i = 0; i < count; i++)
        memcpy(at + i * joint, i < present ? &values[i] : &(float){ NAN }, sizeof(float));
    return true;
}

static ssize_t read_joint(struct session *session, uint8_t *room, size_t size, struct error *err)
{
    size_t joint = joint_size(session);
    size_t count =
        MIN(MIN(size / joint, BATCH_SAMPLES), session->length - session->input->out->now);
    size_t bit = 8 * session->sample_size;
    uint8_t *real = room + reals_start(session);
    float values[BATCH_SAMPLES];

    if (!read_spread(session, room, count, err))
        return -1;
    for (size_t channel = 0; channel < session->analog.count; channel++) {
        struct analog *analog = &session->analog.items[channel];

        if (!analog->comparator.set) {
            if (session->with_reals &&
                !read_real(analog, session->input->out->now, count, real, joint, err))
                return -1;
            real += sizeof(float);
            continue;
        }
        if (!read_floats(analog, values, count, err))
            return -1;
        for (size_t i = 0; i < count; i++)
            room[i * joint + bit / 8] |=
                (uint8_t)(comparator_take(&analog->comparator, (double)values[i]) << bit % 8);
        bit++;
    }
    return (ssize_t)(count * joint);
}

/* False once stopped. */
static bool begin(struct session *session, struct source_info info)
{
    struct chunk_writer *out = session->input->out;
    uint32_t first = (uint32_t)reals_start(session) / 8;

    out->picks_lanes = session->compared < session->analog.count;
    chunk_writer_begin(out, info, joint_size(session));
    if (!out->picks_lanes)
        return true;

    const struct demand *demand = chunk_writer_await_demand(out);

    session->with_reals =
        demand && demand_has_any(demand, first, (uint32_t)(reals_end(session) + 7) / 8 - first);
    out->sample_size = joint_size(session);
    return demand != NULL;
}

static bool pour(struct session *session, const struct source_options *options, struct error *err)
{
    struct chunk_writer *out = session->input->out;
    struct source_info info = {
        .format = sigrok_format.name,
        .timebase = source_sampled_timebase(session->input->name, session->rate, options, out),
        .sampled = true,
        .length = chunk_writer_is_cut(out) ? TICK_NEVER
                                           : session->length, /* so that it is read through */
    };
    ssize_t count = 1;

    if (!begin(session, info))
        return true;

    bool joint = session->compared || session->with_reals || session->sample_size == 0;

    while (count > 0) {
        /* With hysteresis, a comparator's level depends on its past. */
        if (!joint && !input_seek_samples(session->logic, info.length, err))
            return false;
        if (!joint)
            input_pass_steady_samples(session->logic);

        size_t size = 0;
        uint8_t *room = chunk_writer_room(out, &size);

        count = joint ? read_joint(session, room, size, err)
                      : input_read(session->logic, room, size, err);
        out->progress = (uint32_t)ratio_floor(RATIO(out->now, session->length), 1000000);
        chunk_writer_fill(out, (size_t)MAX(count, 0));
    }
    return count == 0;
}

static bool read_session(struct input *input, const struct source_options *options,
                         struct error *err)
{
    struct session session = { .input = input,
                               .capture_file = "logic-1",
                               .rate = { 0, 1 },
                               .length = TICK_NEVER,
                               .archive = input->archive };
    bool ok = read_metadata(&session, err) && check_version(&session, err) &&
              open_logic(&session, err) && open_analog(&session, &options->hints, err) &&
              declare_probes(&session, err) && pour(&session, options, err);

    input_close(session.logic);
    for (size_t i = 0; i < session.analog.count; i++)
        input_close(session.analog.items[i].samples);
    free(session.metadata);
    free(session.names.items);
    free(session.analog.items);
    return ok;
}

const struct capture_format sigrok_format = { "sigrok session", NULL, read_session };
