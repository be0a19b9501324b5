#include "isa/listing.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "isa/bus.h"

static void add_name(struct buffer *out, const struct isa_info *info)
{
    for (const char *letter = info->name; *letter; letter++)
        text_add(out, (uint32_t)tolower((unsigned char)*letter));
}

static void add_hex(struct buffer *out, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        buffer_printf(out, "%02x", bytes[i]);
}

static void add_tail(struct buffer *out, const struct instruction *in, char letter)
{
    if (letter == 'l') {
        for (size_t i = 0; i < in->count; i++)
            buffer_printf(out, "%sn%u", i ? " " : "", instruction_node(in, i));
    } else if (letter == 's') {
        char *text = memory_slice((const char *)in->tail, in->count);

        text_add_quoted(out, text);
        free(text);
    } else if (in->opcode == ISA_STORE) {
        buffer_printf(out, "%zu bytes:", in->count);
    } else {
        add_hex(out, in->tail, in->count);
    }
}

static void add_operands(struct buffer *out, const struct instruction *in, const char *letters)
{
    const uint64_t *arg = in->arg;

    for (const char *letter = letters; *letter; letter++, arg++) {
        buffer_add_text(out, letter == letters ? " " : ", ");
        if (strchr("lsb", *letter))
            add_tail(out, in, *letter);
        else if (strchr("nucp", *letter))
            buffer_printf(out, "%c%" PRIu64, *letter, *arg);
        else if (*letter == 'k' || *letter == 'a')
            buffer_printf(out, "%c%" PRIu64, *letter == 'k' ? 'r' : 'L', *arg);
        else if (*letter == 'd')
            buffer_add_text(out, units_exact(real_from_bits(*arg)).text);
        else if (*letter == 'x')
            buffer_printf(out, "0x%04" PRIx64, *arg);
        else if (*arg == TICK_NEVER && strchr("tq", *letter))
            buffer_add_text(out, *letter == 't' ? "never" : "all");
        else
            buffer_printf(out, "%" PRIu64, *arg);
        if (strchr("fr", *letter) && *++arg != 1)
            buffer_printf(out, "/%" PRIu64, *arg);
    }
}

/* A flag for each offset, and one for the end: whether a jump goes there. */
static bool *find_targets(const uint8_t *code, size_t size)
{
    bool *targets = memory_new(size + 1, sizeof *targets);
    struct scanner scanner = { .next = code, .left = size };
    struct instruction in;
    struct error ignored;

    while (scanner.left > 0 && instruction_decode(&scanner, &in, &ignored)) {
        const char *letters = isa_find_opcode(in.opcode)->operands;
        const char *address = strchr(letters, 'a');

        if (address && in.arg[address - letters] <= size)
            targets[in.arg[address - letters]] = true;
    }
    return targets;
}

static void add_code(struct buffer *out, const char *prefix, bool stored, const uint8_t *code,
                     size_t size)
{
    bool *targets = find_targets(code, size);
    struct scanner scanner = { .next = code, .left = size };
    const char *indent = stored ? "    " : "";
    struct instruction in;
    struct error err;

    for (;;) {
        if (targets[size - scanner.left])
            buffer_printf(out, "%s%sL%zu:\n", prefix, stored ? "  " : "", size - scanner.left);
        if (scanner.left == 0)
            break;
        buffer_printf(out, "%s%s", prefix, indent);
        if (!instruction_decode(&scanner, &in, &err)) {
            buffer_printf(out, "; %s\n", err.text);
            break;
        }
        add_name(out, isa_find_opcode(in.opcode));
        add_operands(out, &in, isa_find_opcode(in.opcode)->operands);
        text_add(out, '\n');
        if (in.opcode == ISA_STORE && !stored)
            add_code(out, prefix, true, in.tail, in.count);
    }
    free(targets);
}

void listing_add_code(struct buffer *out, const char *prefix, const uint8_t *code, size_t size)
{
    add_code(out, prefix, false, code, size);
}

static struct label moment(const struct timebase *base, uint64_t tick)
{
    return base ? timebase_moment(base, tick) : label_printf("%" PRIu64, tick);
}

static struct label length(const struct timebase *base, uint64_t ticks)
{
    return base ? timebase_label(base, timebase_length(base, ticks), 12)
                : label_printf("%" PRIu64, ticks);
}

static void add_spectrum(struct buffer *out, const struct spectrum *spectrum,
                         const struct timebase *base)
{
    buffer_printf(out, ": %" PRIu64 " timed", spectrum->count);
    if (spectrum->count > 0)
        buffer_printf(out, ", min %s, max %s", length(base, spectrum->min).text,
                      length(base, spectrum->max).text);
    buffer_printf(out, ", under %" PRIu64 ", over %" PRIu64 ", bins", spectrum->under,
                  spectrum->over);
    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        buffer_printf(out, " %" PRIu64, spectrum->bins[i]);
    if (spectrum->open.count > 0)
        buffer_printf(out, "; %" PRIu64 " open for %s", spectrum->open.count,
                      length(base, spectrum->open.age).text);
}

/* A cell is its last value, or a letter for its state, and after a colon, its changes. */
static void add_wave(struct buffer *out, const struct record *record, const struct timebase *base)
{
    static const char *const states[] = { "-", "gap", "x" };

    if (record->start == record->end) {
        buffer_add_text(out, " nothing");
        return;
    }
    buffer_printf(out, " row %u from %s to %s%s%s", record->wave.row,
                  moment(base, record->start).text, moment(base, record->end).text,
                  record->wave.vague ? ", vague" : "", record->wave.crowded ? ", crowded" : "");
    if (record->type == RECORD_DIGEST)
        buffer_printf(out, ": %016" PRIx64 ", restart at %s", record->wave.sum,
                      moment(base, record->wave.restart).text);
    for (size_t i = 0; i < record->wave.count; i++) {
        const struct wave_cell *cell = &record->wave.cells[i];

        buffer_add_text(out, i == 0 ? ": " : " ");
        if (cell->state == WAVE_KNOWN)
            buffer_printf(out, "%" PRIx64, cell->value);
        else
            buffer_add_text(out, states[cell->state]);
        if (cell->changes > 0)
            buffer_printf(out, ":%" PRIu32, cell->changes);
    }
}

static struct label value_label(struct word_value value)
{
    return value.unknown ? label_printf("x") : label_printf("0x%" PRIx64, value.bits);
}

static void add_listed(struct buffer *out, const struct record *record, const struct timebase *base)
{
    static const char *const kinds[DURATION_LISTS] = { "longest", "running", "shortest" };

    buffer_printf(out, " u%u %s", record->unit, kinds[record->listed.kind]);
    for (size_t i = 0; i < record->listed.durations.count; i++) {
        const struct listed_duration *listed = &record->listed.durations.items[i];

        buffer_printf(out, "%s %s from %s", i ? ";" : ":", length(base, listed->time.length).text,
                      moment(base, listed->time.began).text);
        for (size_t j = 0; j < record->listed.shown; j++)
            buffer_printf(out, " %s", value_label(listed->values[j]).text);
    }
}

static void add_count(struct buffer *out, const char *before, const struct count *count,
                      const struct timebase *base)
{
    if (!count->sensor)
        buffer_printf(out, "%s active %s, pulses %" PRIu64, before,
                      length(base, count->active).text, count->pulses);
    else
        buffer_printf(out, "%s value %s", before,
                      count->weight ? units_exact(count->value).text : "none");
    if (count->unknown > 0)
        buffer_printf(out, ", unknown %s", length(base, count->unknown).text);
}

static void add_transfer(struct buffer *out, const struct transfer *transfer)
{
    const struct bus_info *bus = bus_find_opcode(transfer->opcode);

    buffer_printf(out, ": %s%s", bus->name, transfer->continued ? " continued" : "");
    FOR_EACH_BIT (field, transfer->given) {
        buffer_printf(out, ", %s ", bus->fields[field].name);
        if (bus->fields[field].kind == BUS_FIELD_WORDS)
            transfer_add_words(out, transfer, field - BUS_DATA);
        else
            buffer_printf(out, bus->fields[field].kind == BUS_FIELD_HEX ? "0x%" PRIx64 : "%" PRIu64,
                          transfer->values[field]);
    }
    if (transfer->error)
        buffer_printf(out, ", error %s", bus_error_name(transfer->error));
}

static void add_traffic(struct buffer *out, const struct traffic *traffic)
{
    buffer_printf(out, ": bus %u, %" PRIu64 " good", traffic->place, traffic->counts[BUS_OK]);
    for (enum bus_error error = BUS_CUT; error < BUS_ERRORS; error++)
        if (traffic->counts[error] > 0)
            buffer_printf(out, ", %" PRIu64 " %s", traffic->counts[error], bus_error_name(error));
    for (size_t i = 0; i < BUS_TIMINGS_MAX; i++) {
        const struct bus_timing *timing = &traffic->timings[i];

        if (timing->count > 0)
            buffer_printf(out, "; timing %zu from %" PRIu64 "/%" PRIu64 " to %" PRIu64 "/%" PRIu64,
                          i, timing->min.ticks, timing->min.parts, timing->max.ticks,
                          timing->max.parts);
    }
}

static void add_interval(struct buffer *out, const struct record *record,
                         const struct timebase *base)
{
    buffer_printf(out, " u%u", record->unit);
    if (record->type != RECORD_EVICTED)
        buffer_printf(out, " from %s for %s", moment(base, record->start).text,
                      length(base, record->end - record->start).text);
    if (record->covered != record->end - record->start)
        buffer_printf(out, " (%s covered)", length(base, record->covered).text);
    if (record->type == RECORD_SPECTRUM) {
        add_spectrum(out, &record->spectrum, base);
    } else if (record->type == RECORD_TRANSFER) {
        add_transfer(out, &record->transfer);
    } else if (record->type == RECORD_TRAFFIC) {
        add_traffic(out, &record->traffic);
    } else if (record->type == RECORD_COUNTS) {
        for (size_t i = 0; i < record->counts.count; i++)
            add_count(out, i ? ";" : ":", &record->counts.lines[i], base);
    } else {
        for (size_t i = 0; i < record->words.count; i++) {
            const struct word_tally *tally = &record->words.values[i];

            buffer_add_text(out, i ? "," : ":");
            if (record->words.transitions)
                buffer_printf(out, " 0x%" PRIx64 " to", tally->from);
            buffer_printf(out, " 0x%" PRIx64 " x %" PRIu64, tally->value, tally->count);
        }
        if (!word_tally_is_empty(&record->words.unknown))
            buffer_printf(out, "; unknown x %" PRIu64, record->words.unknown.count);
    }
}

static void add_probe(struct buffer *out, const struct probe *probe)
{
    buffer_printf(out, " p%" PRIu32 " ", probe->id);
    text_add_quoted(out, probe->name);
    if (probe->vector)
        buffer_printf(out, " [%" PRId32 ":%" PRId32 "]", probe->left, probe->right);
}

void listing_add_record(struct buffer *out, const struct record *record,
                        const struct timebase *base)
{
    buffer_add_text(out, record_type_name(record->type));
    switch (record->type) {
    case RECORD_STATUS:
        buffer_printf(out, " at %s%s%s", moment(base, record->status.cursor).text,
                      record->status.unfinished ? ", unfinished" : "",
                      record->status.ended ? ", ended" : "");
        break;
    case RECORD_GAP:
        buffer_printf(out, " from %s for %s", moment(base, record->start).text,
                      length(base, record->end - record->start).text);
        /* fall through */
    case RECORD_FAULT:
    case RECORD_NOTE:
        text_add(out, ' ');
        text_add_quoted(out, record->text);
        break;
    case RECORD_SOURCE:
        text_add(out, ' ');
        text_add_quoted(out, record->source.format);
        buffer_printf(out, ", tick %" PRIu64 "/%" PRIu64 " %s", record->source.timebase.tick.num,
                      record->source.timebase.tick.den, timebase_unit(&record->source.timebase));
        break;
    case RECORD_PROBE:
        add_probe(out, &record->probe);
        break;
    case RECORD_NAME:
        buffer_printf(out, " p%" PRIu32 " 0x%" PRIx64 " ", record->name.id, record->name.value);
        text_add_quoted(out, record->name.text);
        break;
    case RECORD_BINNED:
        buffer_printf(out, " u%u %" PRIu64 "/%" PRIu64, record->unit, record->bins.width.num,
                      record->bins.width.den);
        if (record->bins.start.num != 0)
            buffer_printf(out, " from %" PRIu64 "/%" PRIu64, record->bins.start.num,
                          record->bins.start.den);
        break;
    case RECORD_KEY:
        buffer_printf(out, " u%u %s", record->unit, value_label(record->key.key).text);
        add_spectrum(out, &record->key.spectrum, base);
        break;
    case RECORD_LISTED:
        add_listed(out, record, base);
        break;
    case RECORD_OVERLAP:
        buffer_printf(out, " u%u at %s", record->unit, moment(base, record->start).text);
        break;
    case RECORD_STATE:
        buffer_printf(out, " u%u at %s: 0x", record->unit, moment(base, record->start).text);
        for (size_t i = record->data.size; i-- > 0;)
            add_hex(out, &record->data.bytes[i], 1);
        buffer_add_text(out, record->data.unknown ? ", unknown 0x" : "");
        for (size_t i = record->data.unknown ? record->data.size : 0; i-- > 0;)
            add_hex(out, &record->data.unknown[i], 1);
        break;
    case RECORD_MARK:
        buffer_printf(out, " %" PRIu64 " at %s", record->number, moment(base, record->start).text);
        break;
    case RECORD_CELLS:
    case RECORD_FOUND:
    case RECORD_DIGEST:
        add_wave(out, record, base);
        break;
    case RECORD_SPAN:
        buffer_printf(out, " from %s to %s, after %" PRIu64 " cycles",
                      moment(base, record->start).text, moment(base, record->end).text,
                      record->number);
        break;
    case RECORD_CYCLE:
        buffer_printf(out, " %" PRIu64 " at the source's tick %" PRIu64, record->start,
                      record->number);
        break;
    case RECORD_ANSWER:
        buffer_add_text(out, record->answer.success ? " success" : " failure ");
        if (!record->answer.success)
            text_add_quoted(out, record->answer.reason);
        break;
    case RECORD_ECHO:
        text_add(out, ' ');
        add_hex(out, record->data.bytes, record->data.size);
        break;
    default:
        add_interval(out, record, base);
    }
}

void listing_add_reference(struct buffer *out)
{
    static const char *const places[] = { "", "sent", "stored", "either" };

    buffer_add_text(out, "| Code | Instruction | Operands | Where | Effect |\n"
                         "| --- | --- | --- | --- | --- |\n");
    for (const struct isa_info *info = isa_table; info < isa_table + isa_table_size; info++) {
        buffer_printf(out, "| %02x | `", (unsigned)info->opcode);
        add_name(out, info);
        buffer_printf(out, "%s%s` | %s | %s | %s |\n", *info->synopsis ? " " : "", info->synopsis,
                      info->operands, places[info->place], info->effect);
    }
}
