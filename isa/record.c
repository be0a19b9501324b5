/* Each layout is written down once, as calls to a codec that either writes or reads the field. */
#include "isa/record.h"

#include <math.h>
#include <string.h>

#include "isa/bus.h"

struct codec {
    struct buffer *out; /* NULL when reading */
    struct scanner in;  /* `overrun` stands for any fault in the record */
    struct buffer *arrays;
};

static const struct {
    const char *name;
    bool placed; /* it starts with a unit and a time */
    bool result;
} types[RECORD_TYPES] = {
    [RECORD_STATUS] = { .name = "status" },
    [RECORD_FAULT] = { .name = "fault" },
    [RECORD_NOTE] = { .name = "note" },
    [RECORD_SOURCE] = { .name = "source" },
    [RECORD_PROBE] = { .name = "probe" },
    [RECORD_COUNTS] = { "counts", .placed = true, .result = true },
    [RECORD_SPECTRUM] = { "spectrum", .placed = true, .result = true },
    [RECORD_BINNED] = { "binned", .placed = true },
    [RECORD_EVICTED] = { "evicted", .placed = true },
    [RECORD_WORDS] = { "words", .placed = true, .result = true },
    [RECORD_STATE] = { "state", .placed = true, .result = true },
    [RECORD_GAP] = { "gap", .placed = true },
    [RECORD_MARK] = { "mark", .placed = true },
    [RECORD_ECHO] = { "echo", .placed = true },
    [RECORD_ANSWER] = { "answer", .placed = true },
    [RECORD_OVERLAP] = { "overlap", .placed = true },
    [RECORD_KEY] = { "key", .placed = true },
    [RECORD_LISTED] = { "listed", .placed = true },
    [RECORD_CYCLE] = { "cycle", .placed = true },
    [RECORD_TRANSFER] = { "transfer", .placed = true, .result = true },
    [RECORD_TRAFFIC] = { "traffic", .placed = true, .result = true },
    [RECORD_NAME] = { .name = "name" },
    [RECORD_SPAN] = { "span", .placed = true },
    [RECORD_CELLS] = { "cells", .placed = true },
    [RECORD_FOUND] = { "found", .placed = true },
    [RECORD_DIGEST] = { "digest", .placed = true },
    [RECORD_EXCERPT] = { "excerpt", .placed = true, .result = true },
};

const char *record_type_name(enum record_type type)
{
    return types[type].name;
}

/* One that falls between two cycles or samples has no length. */
void record_note_gap(const struct record *gap, const struct source_info *info,
                     const struct notes *notes)
{
    const struct timebase *base = &info->timebase;
    struct label from = cycle_times_moment(info->cycle_times, base, gap->start);

    if (gap->end == gap->start)
        notes_say(notes, "the data break off just before %s (%s)", from.text, gap->text);
    else
        notes_say(notes, "no data for %s from %s (%s)",
                  timebase_label(base, timebase_length(base, gap->end - gap->start), 7).text,
                  from.text, gap->text);
}

bool record_is_result(const struct record *record)
{
    return types[record->type].result;
}

void record_clear_lines(struct record *state, struct state_lines *room, size_t count)
{
    state->data.size = (count + 7) / 8;
    state->data.bytes = memset(room->high, 0, state->data.size);
    state->data.unknown = NULL;
}

void record_set_line(struct record *state, struct state_lines *room, size_t line, bool high,
                     bool unknown)
{
    if (unknown && !state->data.unknown)
        state->data.unknown = memset(room->unknown, 0, state->data.size);
    if (unknown || high)
        (unknown ? room->unknown : room->high)[line / 8] |= (uint8_t)(1U << line % 8);
}

static void require(struct codec *codec, bool ok)
{
    codec->in.overrun |= !ok;
}

/* Writes `value` and returns it, or returns the number that it reads. */
static uint64_t code_any_number(struct codec *codec, uint64_t value, uint64_t most)
{
    if (codec->out) {
        buffer_add_varint(codec->out, value);
        return value;
    }
    value = 0;
    for (unsigned shift = 0; shift < 64 && codec->in.left > 0; shift += 7) {
        uint8_t byte = *codec->in.next++;

        codec->in.left--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80 && value <= most)
            return value;
        if (byte < 0x80)
            break;
    }
    require(codec, false);
    return 0;
}

/* Most take one byte. */
static inline uint64_t code_number(struct codec *codec, uint64_t value, uint64_t most)
{
    struct buffer *out = codec->out;

    if (out && value < 0x80 && out->size < out->capacity)
        return out->bytes[out->size++] = (uint8_t)value;
    if (out || codec->in.left == 0 || *codec->in.next > MIN(most, 0x7f))
        return code_any_number(codec, value, most);
    codec->in.left--;
    return *codec->in.next++;
}

#define FIELD_UP_TO(field, most) \
    ((field) = (__typeof__(field))code_number(codec, (uint64_t)(field), (most)))
#define FIELD(field) FIELD_UP_TO(field, UINT64_MAX)

/* For a record's last field, which is written only if it is `set`. */
static bool has_optional(const struct codec *codec, bool set)
{
    return codec->out ? set : codec->in.left > 0;
}

static u128 code_wide(struct codec *codec, u128 value)
{
    uint64_t low = code_number(codec, (uint64_t)value, UINT64_MAX);

    return (u128)code_number(codec, (uint64_t)(value >> 64), UINT64_MAX) << 64 | low;
}

static void code_ratio(struct codec *codec, struct ratio *ratio)
{
    FIELD(ratio->num);
    FIELD(ratio->den);
    require(codec, ratio->den != 0);
}

static const uint8_t *code_bytes(struct codec *codec, const void *bytes, size_t *size)
{
    FIELD(*size);
    if (!codec->out)
        return scanner_bytes(&codec->in, *size);
    buffer_add(codec->out, bytes, *size);
    return bytes;
}

/* Text travels with its terminator, so a reader can point into the message. */
static void code_text(struct codec *codec, const char **text)
{
    const char *sent = *text ? *text : "";
    size_t size = strlen(sent) + 1;

    *text = (const char *)code_bytes(codec, sent, &size);
    require(codec, *text && size > 0 && (*text)[size - 1] == '\0');
}

/* A record has one array at most. Returns it, or when reading, room for it. */
static void *code_array(struct codec *codec, void *items, size_t *count, size_t size)
{
    FIELD_UP_TO(*count, codec->in.left / 2);
    return codec->out ? items : memset(buffer_room(codec->arrays, *count * size), 0, *count * size);
}

static void code_status(struct codec *codec, struct status *status)
{
    FIELD(status->unfinished);
    FIELD(status->halted);
    FIELD(status->ended);
    FIELD(status->address);
    FIELD(status->cursor);
    FIELD(status->watched);
    FIELD(status->progress);
    FIELD(status->entries);
    if (has_optional(codec, status->cut || status->passed))
        FIELD(status->cut);
    if (has_optional(codec, status->passed))
        FIELD(status->passed);
}

static void code_source(struct codec *codec, struct source_info *source)
{
    struct timebase *base = &source->timebase;

    FIELD_UP_TO(source->kind, SOURCE_KINDS - 1);
    code_text(codec, &source->format);
    code_ratio(codec, &base->tick);
    FIELD(base->cycles);
    base->origin_num = (i128)code_wide(codec, (u128)base->origin_num);
    FIELD(base->origin_den);
    require(codec, base->tick.num != 0 && base->origin_den != 0);
    FIELD(source->sampled);
    FIELD(source->length);
    FIELD(source->utc_ns);
    code_text(codec, &source->displays);
    FIELD(source->growing);
    if (has_optional(codec, source->files && *source->files))
        code_text(codec, &source->files);
}

static void code_real(struct codec *codec, double *value)
{
    uint64_t bits = real_to_bits(*value);

    FIELD(bits);
    *value = real_from_bits(bits);
}

static void code_probe(struct codec *codec, struct probe *probe)
{
    FIELD(probe->id);
    FIELD(probe->unknown);
    FIELD_UP_TO(probe->kind, PROBE_KINDS - 1);

    uint64_t form = code_number(codec,
                                probe->is_text     ? 3
                                : probe->is_signed ? 2
                                                   : probe->vector,
                                3);

    probe->vector = form > 0;
    probe->is_signed = form == 2;
    probe->is_text = form == 3;
    if (probe->vector) {
        FIELD(probe->left);
        FIELD(probe->right);
    }
    require(codec, probe_width(probe) != 0);
    code_text(codec, &probe->name);
    FIELD(probe->leveled);
    if (probe->kind == PROBE_SENSOR || probe->kind == PROBE_REAL)
        FIELD_UP_TO(probe->units, SENSOR_UNITS - 1);
    if (probe->kind == PROBE_REAL)
        FIELD(probe->single);
    if (probe->kind == PROBE_NUMBER || probe->kind == PROBE_REAL)
        FIELD(probe->ranged);
    if (probe->ranged) {
        code_real(codec, &probe->least);
        code_real(codec, &probe->most);
    }
    if (has_optional(codec, probe->other_name != NULL))
        code_text(codec, &probe->other_name);
}

/* As the nearest double, and what that leaves over. */
static void code_long_real(struct codec *codec, long double *value)
{
    double near = (double)*value;
    double rest = (double)(*value - near);

    code_real(codec, &near);
    code_real(codec, &rest);
    *value = (long double)near + rest;
}

static void code_sensor(struct codec *codec, struct count *line)
{
    FIELD(line->sensor);
    if (!line->sensor)
        return;
    FIELD(line->weight);
    code_real(codec, &line->value);
    FIELD_UP_TO(line->statistic, STATISTICS - 1);
    FIELD_UP_TO(line->units, SENSOR_UNITS - 1);
    FIELD(line->exact);
    if (line->exact)
        line->whole = (i128)code_wide(codec, (u128)line->whole);
    FIELD(line->ranged);
    if (line->ranged) {
        code_long_real(codec, &line->least);
        code_long_real(codec, &line->most);
    } else if (line->statistic == STATISTIC_RATE) {
        code_ratio(codec, &line->tick);
    }
    require(codec, count_is_valid(line));
}

static void code_counts(struct codec *codec, struct record *record)
{
    struct count *lines =
        code_array(codec, record->counts.lines, &record->counts.count, sizeof *lines);
    bool sensors = false;
    bool unknowns = false;
    bool falls = false;

    record->counts.lines = lines;
    for (size_t i = 0; i < record->counts.count; i++) {
        FIELD(lines[i].active);
        FIELD(lines[i].pulses);
        sensors |= lines[i].sensor;
        unknowns |= lines[i].unknown > 0;
        falls |= !lines[i].sensor && (lines[i].falls > 0 || lines[i].ends_unknown);
    }
    FIELD(sensors);
    for (size_t i = 0; sensors && i < record->counts.count; i++)
        code_sensor(codec, &lines[i]);
    if (has_optional(codec, unknowns || falls))
        for (size_t i = 0; i < record->counts.count; i++)
            FIELD_UP_TO(lines[i].unknown, record->covered);
    falls = has_optional(codec, falls);
    for (size_t i = 0; falls && i < record->counts.count; i++) {
        if (!lines[i].sensor) {
            FIELD(lines[i].falls);
            FIELD(lines[i].ends_unknown);
        }
    }
}

static void code_state(struct codec *codec, struct record *record)
{
    record->data.bytes = code_bytes(codec, record->data.bytes, &record->data.size);

    size_t size = record->data.size;

    if (has_optional(codec, record->data.unknown != NULL))
        record->data.unknown = code_bytes(codec, record->data.unknown, &size);
    require(codec, size == record->data.size);
}

static void code_spectrum(struct codec *codec, struct spectrum *spectrum)
{
    code_ratio(codec, &spectrum->bin_start);
    code_ratio(codec, &spectrum->bin);
    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        FIELD(spectrum->bins[i]);
    FIELD(spectrum->under);
    FIELD(spectrum->over);
    FIELD(spectrum->count);
    FIELD(spectrum->min);
    FIELD(spectrum->max);
    FIELD(spectrum->max_at);
    FIELD(spectrum->overruns);
    spectrum->sum = code_wide(codec, spectrum->sum);
    spectrum->squares = code_wide(codec, spectrum->squares);
    FIELD(spectrum->squares_carry);
    spectrum->fine =
        code_array(codec, spectrum->fine, &spectrum->fine_count, sizeof *spectrum->fine);
    for (size_t i = 0; i < spectrum->fine_count; i++) {
        FIELD(spectrum->fine[i].value);
        FIELD(spectrum->fine[i].count);
    }
    FIELD_UP_TO(spectrum->coarseness, SPECTRUM_COARSEST);
    FIELD(spectrum->min_at);
    FIELD(spectrum->strays);
    FIELD(spectrum->open.count);
    FIELD(spectrum->open.age);
    FIELD(spectrum->open.longest.length);
    FIELD(spectrum->open.longest.began);
    FIELD(spectrum->cut.length);
    FIELD(spectrum->cut.began);
    FIELD(spectrum->overlap_at);
    FIELD(spectrum->continues);
    FIELD(spectrum->cut_by_unknown);
}

static void code_word_value(struct codec *codec, struct word_value *value)
{
    FIELD(value->unknown);
    if (!value->unknown)
        FIELD(value->bits);
}

static void code_listed(struct codec *codec, struct record *record)
{
    duration_list *list = &record->listed.durations;

    FIELD_UP_TO(record->listed.kind, DURATION_LISTS - 1);
    FIELD_UP_TO(record->listed.shown, SPECTRUM_SHOWN);
    FIELD_UP_TO(list->count, SPECTRUM_LISTED);
    if (!codec->out)
        list->items = memset(buffer_room(codec->arrays, list->count * sizeof *list->items), 0,
                             list->count * sizeof *list->items);
    for (size_t i = 0; i < list->count; i++) {
        struct listed_duration *listed = &list->items[i];

        FIELD(listed->time.began);
        FIELD(listed->time.length);
        FIELD(listed->open);
        code_word_value(codec, &listed->id);
        code_word_value(codec, &listed->key);
        for (size_t j = 0; j < record->listed.shown; j++)
            code_word_value(codec, &listed->values[j]);
    }
}

static void code_words(struct codec *codec, struct record *record)
{
    FIELD(record->words.races);

    struct word_tally *values = record->words.values =
        code_array(codec, record->words.values, &record->words.count, sizeof *values);

    for (size_t i = 0; i < record->words.count; i++) {
        FIELD(values[i].value);
        FIELD(values[i].count);
    }
    FIELD(record->words.evictions);
    if (!has_optional(codec, !record->words.untimed || record->words.transitions ||
                                 !word_tally_is_empty(&record->words.unknown))) {
        record->words.untimed = record->words.count > 0;
        return;
    }
    FIELD(record->words.untimed);
    for (size_t i = 0; !record->words.untimed && i < record->words.count; i++)
        FIELD(values[i].time);
    FIELD(record->words.unknown.count);
    FIELD(record->words.unknown.time);
    record->words.transitions = has_optional(codec, record->words.transitions);
    if (record->words.transitions)
        FIELD(record->words.transitions);
    for (size_t i = 0; record->words.transitions && i < record->words.count; i++)
        FIELD(values[i].from);
}

static void code_transfer(struct codec *codec, struct transfer *transfer)
{
    FIELD_UP_TO(transfer->place, ISA_LINES - 1);
    FIELD_UP_TO(transfer->opcode, UINT16_MAX);
    FIELD_UP_TO(transfer->error, BUS_ERRORS - 1);
    FIELD(transfer->continued);
    FIELD(transfer->more);
    FIELD(transfer->delay);
    FIELD_UP_TO(transfer->word_bits, ISA_WORD_BITS);
    FIELD_UP_TO(transfer->word_count, transfer->word_bits ? TRANSFER_WORDS_MAX : 0);
    FIELD_UP_TO(transfer->given, low_bits(BUS_FIELDS_MAX));

    const struct bus_info *bus = bus_find_opcode(transfer->opcode);
    size_t lane_size = transfer->word_count * transfer_word_size(transfer);

    require(codec, bus != NULL);
    FOR_EACH_BIT (field, bus ? transfer->given : 0) {
        size_t size = lane_size;

        if (bus->fields[field].kind != BUS_FIELD_WORDS)
            FIELD(transfer->values[field]);
        else
            transfer->words[field - BUS_DATA] =
                code_bytes(codec, transfer->words[field - BUS_DATA], &size);
        require(codec, size == lane_size && bus->fields[field].kind >= BUS_FIELD_WORDS);
    }
    if (has_optional(codec, transfer->words_left_out > 0))
        FIELD_UP_TO(transfer->words_left_out, UINT32_MAX);
}

static bool cells_are_equal(const struct wave_cell *a, const struct wave_cell *b)
{
    return a->value == b->value && a->least == b->least && a->most == b->most &&
           a->changes == b->changes && a->state == b->state && a->seen == b->seen;
}

/* Each cell is followed by how many more there are like it. */
static void code_cells(struct codec *codec, struct wave_cell *cells, size_t count)
{
    for (size_t i = 0; i < count && !codec->in.overrun;) {
        struct wave_cell *cell = &cells[i++];
        uint64_t states = code_number(codec, cell->state | (uint64_t)cell->seen << 2, 63);
        size_t like = 0;

        cell->state = states & 3;
        cell->seen = (uint8_t)(states >> 2);
        FIELD(cell->value);
        if (FIELD_UP_TO(cell->changes, UINT32_MAX) > 0 || cell->seen != 1U << cell->state) {
            FIELD(cell->least);
            FIELD(cell->most);
        } else {
            cell->least = cell->most = cell->value;
        }
        while (codec->out && i + like < count && cells_are_equal(cell, &cells[i + like]))
            like++;
        for (FIELD_UP_TO(like, count - i); like > 0; like--)
            cells[i++] = *cell;
    }
}

static void code_wave(struct codec *codec, struct record *record)
{
    FIELD_UP_TO(record->wave.row, WAVE_ROWS_MAX - 1);
    if (record->type == RECORD_DIGEST) {
        FIELD(record->wave.sum);
        FIELD(record->wave.restart);
        return;
    }
    FIELD(record->wave.vague);
    FIELD(record->wave.reach);
    if (record->type == RECORD_FOUND)
        return;
    FIELD(record->wave.crowded);
    FIELD(record->wave.lost);

    size_t size = FIELD_UP_TO(record->wave.count, WAVE_COLUMNS_MAX) * sizeof(struct wave_cell);

    if (!codec->out)
        record->wave.cells = memset(buffer_room(codec->arrays, size), 0, size);
    code_cells(codec, record->wave.cells, record->wave.count);
}

static void code_timed(struct codec *codec, struct timed *timed)
{
    FIELD(timed->ticks);
    FIELD_UP_TO(timed->parts, UINT32_MAX);
    FIELD(timed->at);
    require(codec, timed->parts != 0);
}

static void code_traffic(struct codec *codec, struct traffic *traffic)
{
    size_t errors = BUS_ERRORS;

    FIELD_UP_TO(traffic->place, ISA_LINES - 1);
    FIELD(traffic->busy);
    FIELD_UP_TO(errors, BUS_ERRORS);
    for (size_t i = 0; i < errors; i++)
        FIELD(traffic->counts[i]);
    for (size_t i = 0; i < BUS_TIMINGS_MAX; i++) {
        if (FIELD(traffic->timings[i].count) == 0)
            continue;
        code_timed(codec, &traffic->timings[i].min);
        code_timed(codec, &traffic->timings[i].max);
    }
}

static void code_excerpt(struct codec *codec, struct record *record)
{
    FIELD_UP_TO(record->excerpt.line, ISA_RETAINED_LINES - 1);

    struct wave_change *changes = record->excerpt.changes =
        code_array(codec, record->excerpt.changes, &record->excerpt.count, sizeof *changes);
    uint64_t tick = record->start;

    for (size_t i = 0; i < record->excerpt.count; i++) {
        tick += code_number(codec, changes[i].tick - tick, record->end - tick);
        changes[i].tick = tick;
        FIELD_UP_TO(changes[i].state, WAVE_KNOWN);
        if (changes[i].state == WAVE_KNOWN)
            FIELD(changes[i].value);
    }
}

static void code_place(struct codec *codec, struct record *record)
{
    uint64_t length = record->end - record->start;

    FIELD_UP_TO(record->unit, ISA_UNITS - 1);
    FIELD(record->start);
    FIELD_UP_TO(length, UINT64_MAX - record->start);
    record->end = record->start + length;
    FIELD_UP_TO(record->covered, length);
}

static void code_record(struct codec *codec, struct record *record)
{
    if (types[record->type].placed)
        code_place(codec, record);
    switch (record->type) {
    case RECORD_STATUS:
        code_status(codec, &record->status);
        break;
    case RECORD_FAULT:
    case RECORD_NOTE:
    case RECORD_GAP:
        code_text(codec, &record->text);
        break;
    case RECORD_SOURCE:
        code_source(codec, &record->source);
        break;
    case RECORD_PROBE:
        code_probe(codec, &record->probe);
        break;
    case RECORD_COUNTS:
        code_counts(codec, record);
        break;
    case RECORD_SPECTRUM:
        code_spectrum(codec, &record->spectrum);
        if (has_optional(codec, record->details.race_at != 0))
            FIELD(record->details.race_at);
        break;
    case RECORD_KEY:
        code_word_value(codec, &record->key.key);
        FIELD(record->key.time);
        code_spectrum(codec, &record->key.spectrum);
        break;
    case RECORD_LISTED:
        code_listed(codec, record);
        break;
    case RECORD_BINNED:
        code_ratio(codec, &record->bins.width);
        code_ratio(codec, &record->bins.start);
        break;
    case RECORD_EVICTED:
    case RECORD_WORDS:
        code_words(codec, record);
        break;
    case RECORD_ANSWER:
        FIELD(record->answer.success);
        code_text(codec, &record->answer.reason);
        if (has_optional(codec, record->answer.not_done))
            FIELD(record->answer.not_done);
        break;
    case RECORD_STATE:
        code_state(codec, record);
        break;
    case RECORD_ECHO:
        record->data.bytes = code_bytes(codec, record->data.bytes, &record->data.size);
        break;
    case RECORD_MARK:
    case RECORD_SPAN:
    case RECORD_CYCLE:
        FIELD(record->number);
        break;
    case RECORD_TRANSFER:
        code_transfer(codec, &record->transfer);
        break;
    case RECORD_TRAFFIC:
        code_traffic(codec, &record->traffic);
        break;
    case RECORD_NAME:
        FIELD(record->name.id);
        FIELD(record->name.value);
        code_text(codec, &record->name.text);
        break;
    case RECORD_EXCERPT:
        code_excerpt(codec, record);
        break;
    case RECORD_CELLS:
    case RECORD_FOUND:
    case RECORD_DIGEST:
        code_wave(codec, record);
        break;
    case RECORD_OVERLAP:
    case RECORD_TYPES:
        break;
    }
}

/* A spectrum makes the struct large, and the records that come by the million use little of it. */
#define END_OF(member) (offsetof(struct record, member) + sizeof(((struct record *)NULL)->member))

static inline size_t size_in_use(enum record_type type)
{
    if (type == RECORD_STATE || type == RECORD_COUNTS || type == RECORD_CYCLE ||
        type == RECORD_SPAN)
        return MAX(END_OF(data), END_OF(counts));
    return type == RECORD_TRANSFER ? END_OF(transfer) : sizeof(struct record);
}

void record_encode(struct buffer *out, const struct record *record)
{
    struct codec codec = { .out = out };
    struct record copy;

    memcpy(&copy, record, size_in_use(record->type));
    buffer_add_number(out, record->type, 5); /* the type, and room for the length */

    size_t body = out->size;

    code_record(&codec, &copy);
    store_little_endian(out->bytes + body - 4, out->size - body, 4);
}

bool record_next(struct record_reader *reader, struct record *out)
{
    while (reader->input.left > 0) {
        uint64_t type = scanner_number(&reader->input, 1);
        struct codec codec = { .arrays = &reader->arrays };

        codec.in.left = scanner_number(&reader->input, 4);
        codec.in.next = scanner_bytes(&reader->input, codec.in.left);
        if (reader->input.overrun)
            return false;
        if (type == 0 || type >= RECORD_TYPES)
            continue;
        memset(out, 0, size_in_use((enum record_type)type));
        out->type = (enum record_type)type;
        code_record(&codec, out);
        reader->input.overrun = codec.in.overrun;
        return !codec.in.overrun;
    }
    return false;
}
