/*
 * sigrok sessions. libzip pulls its data only when the archive is closed, so runs of equal samples
 * wait in a scratch file, and are spelt out as it asks. The format has neither gaps nor unknown
 * values: for each of the two that there was, one more channel is high during them.
 */
#include <errno.h>
#include <string.h>
#include <zip.h>

#include "base/text.h"
#include "pdu/output/waveform/format.h"
#include "pdu/output/waveform/zip_sink.h"

enum {
    /* A list of changes may swell to this many samples, and that many more for each change. */
    SAMPLES_FREE = 100000000,
    SAMPLES_A_CHANGE = 1000,
    COMPRESSION = 3,
};

enum mark { MARK_GAP, MARK_UNKNOWN, MARKS };

static const struct {
    const char *channel, *what;
} mark_table[MARKS] = {
    [MARK_GAP] = { "(gap)", "gaps; during them all signals are low" },
    [MARK_UNKNOWN] = { "(unknown)", "x or z; a signal is low while it is either" },
};

struct session {
    FILE *runs; /* each a count in base 128, and `stored` bytes */
    size_t lines, stored, sample_size;
    uint8_t sample[ISA_LINES / 8 + 1]; /* the bits after the lines are the marks */
    uint64_t samples, changes;
    uint64_t repeats;       /* while spelling out: of `sample`, in bytes */
    size_t phase;           /* and the next byte of it */
    enum mark marks[MARKS]; /* as they first came */
    size_t mark_count;
    bool in_gap, broken; /* the next sample follows a gap of no length, and is marked for it */
    zip_error_t failure;
};

static bool begin(struct writer *writer, struct error *err)
{
    if (!libzip_load(err))
        return false;

    const struct timebase *base = &writer->waveform.timebase;
    struct session *session = writer->own = NEW(struct session);

    for (size_t i = 0; i < writer->waveform.column_count; i++) {
        const struct column *column = &writer->waveform.columns[i];

        if (column->sensor || waveform_is_text(&writer->waveform, column))
            return FAIL(err,
                        "%s: a .sr file has only wires, and \"%.200s\" is a %s; compare it, or "
                        "write a .vcd",
                        writer->file.path, column->name, column->sensor ? "real" : "text");
    }
    if (base->tick.den % base->tick.num != 0)
        return FAIL(err,
                    "%s: a .sr file needs a whole number of samples a second, and the tick is %s; "
                    "add --resample RATE, or write a .vcd",
                    writer->file.path, timebase_label(base, timebase_length(base, 1), 6).text);
    session->lines = waveform_lines(&writer->waveform);
    session->stored = (session->lines + MARKS + 7) / 8;
    session->runs = output_file_scratch(&writer->file);
    return session->runs || output_file_fail(&writer->file, err);
}

static bool write_run(struct writer *writer, uint64_t time, struct error *err)
{
    const struct timebase *base = &writer->waveform.timebase;
    struct session *session = writer->own;
    uint64_t count = time - session->samples;

    if (!writer->waveform.sampled && time > SAMPLES_FREE + SAMPLES_A_CHANGE * session->changes)
        return FAIL(err,
                    "%s: a .sr file has a sample for every tick, and at %s that makes %s of them "
                    "for the first %s changes; add --resample RATE, or write a .vcd",
                    writer->file.path, timebase_label(base, timebase_length(base, 1), 6).text,
                    units_grouped(time).text, units_grouped(session->changes).text);
    if (count == 0)
        return true;

    uint8_t length[VARINT_BYTES_MAX];

    fwrite_unlocked(length, 1, store_varint(length, count), session->runs);
    fwrite_unlocked(session->sample, 1, session->stored, session->runs);
    session->samples = time;
    return !ferror_unlocked(session->runs) || output_file_fail(&writer->file, err);
}

static void set_line(struct session *session, size_t line)
{
    session->sample[line / 8] |= (uint8_t)(1U << line % 8);
}

static void set_mark(struct session *session, enum mark mark)
{
    size_t place = 0;

    while (place < session->mark_count && session->marks[place] != mark)
        place++;
    if (place == session->mark_count)
        session->marks[session->mark_count++] = mark;
    set_line(session, session->lines + place);
}

static bool end_run(struct writer *writer, uint64_t time, struct error *err)
{
    struct session *session = writer->own;
    uint8_t unmarked[sizeof session->sample];

    if (session->broken && time > session->samples) {
        session->broken = false;
        memcpy(unmarked, session->sample, session->stored);
        set_mark(session, MARK_GAP);
        if (!write_run(writer, session->samples + 1, err))
            return false;
        memcpy(session->sample, unmarked, session->stored);
    }
    return write_run(writer, time, err);
}

/* A word's least significant bit comes first, which is how sigrok's decoders want a bus. */
static bool change(struct writer *writer, uint64_t time, const struct record *state,
                   struct error *err)
{
    struct session *session = writer->own;

    session->broken |= session->in_gap && time == session->samples;
    session->in_gap = !state;
    if (!end_run(writer, time, err))
        return false;
    session->changes++;
    memset(session->sample, 0, session->stored);
    if (!state)
        set_mark(session, MARK_GAP);
    for (size_t i = 0; state && i < writer->waveform.column_count; i++) {
        const struct column *column = &writer->waveform.columns[i];

        for (size_t bit = 0; bit < column->width; bit++)
            if (record_line(state, column->first + column->width - 1 - bit))
                set_line(session, column->first + bit);
        if (column_unknown(column, state))
            set_mark(session, MARK_UNKNOWN);
    }
    return true;
}

static bool next_run(struct session *session)
{
    uint64_t count = 0;
    int byte = 0x80;

    for (unsigned shift = 0; byte >= 0x80 && shift < 64; shift += 7) {
        byte = getc_unlocked(session->runs);
        count |= (uint64_t)(byte & 0x7f) << shift;
    }
    if (fread(session->sample, session->stored, 1, session->runs) != 1)
        return false;
    session->repeats = count * session->sample_size;
    return true;
}

static zip_int64_t spell_out(struct session *session, uint8_t *out, size_t room)
{
    size_t filled = 0;

    while (filled < room && (session->repeats > 0 || next_run(session))) {
        size_t count = MIN(room - filled, session->repeats);

        session->repeats -= count;
        while (count-- > 0) {
            out[filled++] = session->sample[session->phase++];
            session->phase = session->phase == session->sample_size ? 0 : session->phase;
        }
    }
    if (!ferror(session->runs))
        return (zip_int64_t)filled;
    libzip.zip_error_set(&session->failure, ZIP_ER_READ, errno);
    return -1;
}

static zip_int64_t serve_samples(void *context, void *data, zip_uint64_t size,
                                 zip_source_cmd_t command)
{
    struct session *session = context;
    zip_stat_t *entry = data;

    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_OPEN:
        rewind(session->runs);
        return 0;
    case ZIP_SOURCE_READ:
        return spell_out(session, data, size);
    case ZIP_SOURCE_STAT:
        libzip.zip_stat_init(entry);
        entry->size = session->samples * session->sample_size;
        entry->valid = ZIP_STAT_SIZE;
        return sizeof *entry;
    case ZIP_SOURCE_ERROR:
        return libzip.zip_error_to_data(&session->failure, data, size);
    default:
        return 0;
    }
}

/* With the escapes of GLib's key files. */
static void add_name(struct buffer *out, const char *name, size_t length)
{
    for (const char *at = name; at < name + length;) {
        bool first = at == name;
        uint32_t character = text_next(&at);

        if (character == '\\' || (character == ' ' && (first || !*at)))
            buffer_add_text(out, character == ' ' ? "\\s" : "\\\\");
        else
            text_add(out, text_is_control(character) ? '_' : character);
    }
}

static void add_probes(struct buffer *out, const struct column *column)
{
    struct word_name word = word_name_of(column);

    for (size_t bit = 0; bit < column->width; bit++) {
        buffer_printf(out, "probe%zu=", column->first + bit + 1);
        add_name(out, column->name, word.length);
        if (column->word)
            buffer_printf(out, "[%ld]", word.right + (long)bit * COMPARE(word.left, word.right));
        buffer_add_text(out, "\n");
    }
}

static void add_metadata(struct buffer *out, const struct writer *writer)
{
    const struct waveform *waveform = &writer->waveform;
    const struct session *session = writer->own;
    struct ratio tick = waveform->timebase.tick;

    buffer_printf(out, "[global]\n\n[device 1]\ncapturefile=logic-1\ntotal probes=%zu\n",
                  session->lines + session->mark_count);
    if (!waveform->timebase.cycles)
        buffer_printf(out, "samplerate=%" PRIu64 " Hz\n", tick.den / tick.num);
    for (size_t i = 0; i < waveform->column_count; i++)
        add_probes(out, &waveform->columns[i]);
    for (size_t i = 0; i < session->mark_count; i++)
        buffer_printf(out, "probe%zu=%s\n", session->lines + 1 + i,
                      mark_table[session->marks[i]].channel);
    buffer_printf(out, "unitsize=%zu\n", session->sample_size);
}

static bool add_member(zip_t *archive, const char *name, zip_source_t *source)
{
    zip_int64_t index = source ? libzip.zip_file_add(archive, name, source, 0) : -1;

    if (index < 0)
        libzip.zip_source_free(source);
    return index >= 0 && libzip.zip_set_file_compression(archive, (zip_uint64_t)index,
                                                         ZIP_CM_DEFLATE, COMPRESSION) == 0;
}

static bool pack(struct writer *writer, const struct buffer *metadata, struct error *err)
{
    struct zip_sink sink = { .file = writer->file.stream };
    zip_t *archive = zip_sink_open(&sink);

    if (!archive)
        return output_file_fail(&writer->file, err);
    if (add_member(archive, "version", libzip.zip_source_buffer(archive, "2", 1, 0)) &&
        add_member(archive, "metadata",
                   libzip.zip_source_buffer(archive, metadata->bytes, metadata->size, 0)) &&
        add_member(archive, "logic-1-1",
                   libzip.zip_source_function(archive, serve_samples, writer->own)) &&
        libzip.zip_close(archive) == 0)
        return true;
    error_set(err, "cannot write %s: %s; make room, or choose another place", writer->file.path,
              libzip.zip_strerror(archive));
    libzip.zip_discard(archive);
    return false;
}

static bool finish(struct writer *writer, uint64_t length, struct error *err)
{
    struct session *session = writer->own;
    struct buffer metadata = { 0 };

    if (!end_run(writer, length, err))
        return false;
    if (fflush(session->runs) != 0)
        return output_file_fail(&writer->file, err);
    for (size_t i = 0; i < session->mark_count; i++)
        notes_say(writer->notes, "a .sr file cannot hold %s, and the added channel \"%s\" is high",
                  mark_table[session->marks[i]].what, mark_table[session->marks[i]].channel);
    session->sample_size = (session->lines + session->mark_count + 7) / 8;
    add_metadata(&metadata, writer);

    bool ok = pack(writer, &metadata, err);

    buffer_free(&metadata);
    return ok;
}

static void free_session(void *own)
{
    struct session *session = own;

    if (session->runs)
        fclose(session->runs);
    libzip.zip_error_fini(&session->failure);
    free(session);
}

const struct waveform_format sigrok_output = { ".sr", begin, change, finish, free_session, NULL };
