#include "frames/displays/transfer_listing.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "frames/grid/grid.h"

enum {
    TEXT_BYTES_MAX = 4096, /* in one line */
    ROW_WORDS = 16,
    LENGTH_WIDTH = 9,
    PACKET_PAUSE_FRAMES = 3, /* ends a row of words, as it does a Modbus message */
    TEXT_PAUSE_FRAMES = 20,
};

/* Programs print a line in pieces, and a prompt has no newline. */
#define TEXT_PAUSE_S 0.1

/* One bus of one display. */
struct bus {
    uint16_t unit, place;
    char *name, *label;
    int fields_width; /* the most that its fields have taken, so that its data line up */

    /* Of a UART: the frames that wait for the end of their line. */
    struct buffer words;
    struct transfer first;
    size_t odd_bytes; /* those of them that text does not have */
    uint64_t start, end, frame_ticks;
};

struct transfer_listing {
    const struct timebase *base;
    bool ascii;
    struct buffer *out;
    time_range_list *times; /* or NULL */
    int decimals, time_width, label_width;
    ARRAY(struct bus) buses;
    size_t gathering; /* buses with frames that wait */
    uint64_t length;  /* the last one that was written, which is often the next */
    struct label length_label;
};

struct transfer_listing *transfer_listing_new(const struct timebase *base, bool ascii,
                                              struct buffer *out)
{
    struct transfer_listing *listing = NEW(struct transfer_listing);
    int decimals = (int)CLAMP(ceil(-log10(timebase_length(base, 1)) - 1e-9), 0, 12);

    *listing = (struct transfer_listing){ .base = base,
                                          .ascii = ascii,
                                          .out = out,
                                          .decimals = decimals,
                                          .time_width = MAX(decimals + 5, 10),
                                          .length = TICK_NEVER };
    return listing;
}

void transfer_listing_free(struct transfer_listing *listing)
{
    if (!listing)
        return;
    for (size_t i = 0; i < listing->buses.count; i++) {
        free(listing->buses.items[i].name);
        free(listing->buses.items[i].label);
        buffer_free(&listing->buses.items[i].words);
    }
    free(listing->buses.items);
    free(listing);
}

void transfer_listing_keep_times(struct transfer_listing *listing, time_range_list *times)
{
    listing->times = times;
}

static struct bus *find_bus(struct transfer_listing *listing, const struct plan *plan, size_t place)
{
    for (size_t i = 0; i < listing->buses.count; i++)
        if (listing->buses.items[i].unit == plan->unit && listing->buses.items[i].place == place)
            return &listing->buses.items[i];
    return NULL;
}

static bool starts_another(const struct transfer_listing *listing, const struct bus *bus,
                           size_t length)
{
    for (size_t i = 0; i < listing->buses.count; i++)
        if (&listing->buses.items[i] != bus &&
            strncmp(listing->buses.items[i].name, bus->name, length + 1) == 0)
            return true;
    return false;
}

/* As little as tells it from the others: "uart", "uart(TX)", or all of it. */
static void choose_label(struct transfer_listing *listing, struct bus *bus)
{
    size_t kind = strcspn(bus->name, "(");
    size_t first_line = strcspn(bus->name, ",");

    free(bus->label);
    if (!starts_another(listing, bus, kind))
        bus->label = memory_slice(bus->name, kind);
    else if (bus->name[first_line] && !starts_another(listing, bus, first_line))
        bus->label = memory_format("%.*s)", (int)first_line, bus->name);
    else
        bus->label = memory_text(bus->name);
    listing->label_width = MAX(listing->label_width, text_width(bus->label));
}

void transfer_listing_meet(struct transfer_listing *listing, const struct plan *plan)
{
    for (size_t i = 0; i < plan->columns.count; i++) {
        struct buffer name = { 0 };

        if (find_bus(listing, plan, i))
            continue;
        text_add_safe(&name, plan->columns.items[i].name, false);
        ARRAY_PUSH(listing->buses,
                   { .unit = plan->unit, .place = (uint16_t)i, .name = buffer_text(&name) });
    }
    /* The name of a node's bus tells whose it is, even while there is no other. */
    for (size_t i = 0; i < listing->buses.count; i++)
        if (listing->buses.count > 1 || strchr(listing->buses.items[i].name, '/'))
            choose_label(listing, &listing->buses.items[i]);
}

static void add_spaces(struct buffer *out, int count)
{
    size_t size = (size_t)MAX(count, 0);

    memset(buffer_room(out, size), ' ', size);
    out->size += size;
}

void transfer_listing_add_heading(const struct transfer_listing *listing)
{
    buffer_printf(listing->out, "%*s  %*s  %-*stransfer\n", listing->time_width,
                  listing->base->cycles ? "cycle" : "start (s)", LENGTH_WIDTH, "length",
                  listing->label_width ? MAX(listing->label_width, 3) + 2 : 0,
                  listing->label_width ? "bus" : "");
}

static struct label length_label(const struct transfer_listing *listing, uint64_t ticks)
{
    struct label label = listing->base->cycles
                             ? label_printf("%" PRIu64, ticks)
                             : units_seconds(timebase_length(listing->base, ticks), 4);
    const char *micro = strstr(label.text, "\u00b5");

    if (micro && listing->ascii)
        return label_printf("%*.*sus", LENGTH_WIDTH - 2, (int)(micro - label.text), label.text);
    return label_printf("%*s", LENGTH_WIDTH + (micro != NULL), label.text);
}

static void begin_line(struct transfer_listing *listing, const struct bus *bus, uint64_t start,
                       uint64_t end)
{
    if (listing->times)
        ARRAY_PUSH(*listing->times, { start, end });
    if (listing->length != end - start)
        listing->length_label = length_label(listing, listing->length = end - start);
    buffer_printf(listing->out, "%*.*f  %s", listing->time_width, listing->decimals,
                  timebase_time(listing->base, start), listing->length_label.text);
    if (!bus->label)
        return;
    add_spaces(listing->out, 2);
    buffer_add_text(listing->out, bus->label);
    add_spaces(listing->out, MAX(listing->label_width, 3) - text_width(bus->label));
}

static void end_line(struct buffer *out, const struct transfer *transfer)
{
    while (out->bytes[out->size - 1] == ' ')
        out->size--;
    if (transfer->error != BUS_OK)
        buffer_printf(out, "  %s%s",
                      transfer->error == BUS_CUT ? "" : "error: ", bus_error_name(transfer->error));
    buffer_add_text(out, "\n");
}

/* A flag that is false is left out, unless there is a word for that. */
static const char *flag_text(const char *name, bool set)
{
    if (set)
        return name;
    return strcmp(name, "read") == 0 ? "write" : strcmp(name, "presence") == 0 ? "no presence" : "";
}

void transfer_listing_add_fields(struct buffer *out, const struct transfer *transfer, bool named)
{
    const struct bus_info *info = bus_find_opcode(transfer->opcode);

    FOR_EACH_BIT (i, transfer->given) {
        const struct bus_field *field = &info->fields[i];
        uint64_t value = transfer->values[i];

        if (field->kind == BUS_FIELD_HEX && !named && i == BUS_OWN)
            buffer_printf(out, " 0x%" PRIx64, value);
        else if (field->kind == BUS_FIELD_HEX)
            buffer_printf(out, " %s 0x%" PRIx64, field->name, value);
        else if (field->kind == BUS_FIELD_COUNT)
            buffer_printf(out, " %s %" PRIu64, field->name, value);
        else if (field->kind == BUS_FIELD_FLAG && *flag_text(field->name, value))
            buffer_printf(out, " %s", flag_text(field->name, value));
    }
}

static void add_fields(struct buffer *out, struct bus *bus, const struct transfer *transfer)
{
    size_t start = out->size;

    add_spaces(out, 1);
    transfer_listing_add_fields(out, transfer, true);
    out->size -= out->size == start + 1;
    if (transfer->continued)
        buffer_add_text(out, "  continued");
    else
        bus->fields_width = MAX(bus->fields_width, (int)(out->size - start));
    add_spaces(out, bus->fields_width - (int)(out->size - start));
}

/* Each lane has a line, and where the bus can have two, its name. */
static void add_transfer(struct transfer_listing *listing, struct bus *bus, uint64_t start,
                         uint64_t end, const struct transfer *transfer)
{
    const struct bus_info *info = bus_find_opcode(transfer->opcode);
    bool named = info->fields[BUS_DATA + 1].kind == BUS_FIELD_WORDS;
    uint64_t lanes = 0;

    for (size_t lane = 0; lane < BUS_LANES; lane++)
        if (info->fields[BUS_DATA + lane].kind == BUS_FIELD_WORDS &&
            transfer_has(transfer, BUS_DATA + lane))
            lanes |= 1U << lane;
    FOR_EACH_BIT (lane, MAX(lanes, 1)) {
        begin_line(listing, bus, start, end);
        add_fields(listing->out, bus, transfer);
        add_spaces(listing->out, 2);
        if (lanes && named)
            buffer_printf(listing->out, "%s  ", info->fields[BUS_DATA + lane].name);
        if (lanes)
            transfer_add_words(listing->out, transfer, lane);
        end_line(listing->out, transfer);
    }
}

/* How many bytes the printable character at the start of `text` has; 0 if there is none. */
static size_t printable_length(const char *text)
{
    const char *next = text;
    uint32_t character = text_next(&next);

    return text_is_control(character) || (character >= 0x80 && next == text + 1)
               ? 0
               : (size_t)(next - text);
}

static void add_text(const struct transfer_listing *listing, struct buffer *bytes)
{
    static const char controls[] = "\r\n\t\\";
    const char *at = buffer_text(bytes);

    buffer_add_text(listing->out, "  \"");
    for (const char *end = at + bytes->size; at < end;) {
        const char *control = *at ? strchr(controls, *at) : NULL;
        size_t length = control ? 0 : printable_length(at);

        if (length > 1 && listing->ascii)
            length = 0;
        if (length > 0)
            buffer_add(listing->out, at, length);
        else if (control)
            buffer_printf(listing->out, "\\%c", "rnt\\"[control - controls]);
        else
            buffer_printf(listing->out, "\\x%02x", (unsigned char)*at);
        at += MAX(length, 1);
    }
    buffer_add_text(listing->out, "\"\n");
}

static bool has_text(const struct bus *bus)
{
    return bus->first.word_bits >= 7 && bus->first.word_bits <= 8 &&
           bus->odd_bytes * 8 <= bus->words.size;
}

static void write_gathered(struct transfer_listing *listing, struct bus *bus)
{
    struct transfer row = bus->first;

    if (bus->words.size == 0)
        return;
    row.words[0] = bus->words.bytes;
    row.word_count = (uint32_t)(bus->words.size / transfer_word_size(&row));
    if (has_text(bus)) {
        begin_line(listing, bus, bus->start, bus->end);
        add_text(listing, &bus->words);
    } else {
        add_transfer(listing, bus, bus->start, bus->end, &row);
    }
    bus->words.size = bus->odd_bytes = 0;
    listing->gathering--;
}

/* Whether a frame that starts at `tick` would begin a new line. */
static bool has_paused(const struct transfer_listing *listing, const struct bus *bus, uint64_t tick)
{
    uint64_t pause = tick - MIN(tick, bus->end);

    if (!has_text(bus))
        return pause / PACKET_PAUSE_FRAMES > bus->frame_ticks;
    return pause / TEXT_PAUSE_FRAMES > bus->frame_ticks &&
           timebase_length(listing->base, pause) > TEXT_PAUSE_S;
}

/* The bytes of a longer character are odd only until its last has come. */
static void count_odd(struct bus *bus)
{
    const char *end = buffer_text(&bus->words) + bus->words.size;

    for (size_t length = 1; length <= MIN(bus->words.size, 4); length++) {
        if (printable_length(end - length) == length) {
            bus->odd_bytes -= length - 1;
            return;
        }
    }
    bus->odd_bytes += !end[-1] || !strchr("\r\n\t\033", end[-1]);
}

static void gather(struct transfer_listing *listing, struct bus *bus, const struct record *record)
{
    const struct transfer *frame = &record->transfer;

    if (has_paused(listing, bus, record->start))
        write_gathered(listing, bus);
    if (bus->words.size == 0) {
        bus->first = *frame;
        bus->start = record->start;
        listing->gathering++;
    }
    bus->end = record->end;
    bus->frame_ticks = record->end - record->start;
    buffer_add(&bus->words, frame->words[0], transfer_word_size(frame));
    if (frame->word_bits <= 8)
        count_odd(bus);
    if (has_text(bus) ? frame->words[0][0] == '\n' || bus->words.size == TEXT_BYTES_MAX
                      : bus->words.size >= ROW_WORDS * transfer_word_size(frame))
        write_gathered(listing, bus);
}

void transfer_listing_take(struct transfer_listing *listing, const struct plan *plan,
                           const struct record *record)
{
    const struct transfer *transfer = &record->transfer;

    if (!find_bus(listing, plan, transfer->place))
        transfer_listing_meet(listing, plan);

    struct bus *bus = find_bus(listing, plan, transfer->place);

    if (!bus)
        return;
    if (listing->gathering > (bus->words.size > 0))
        transfer_listing_pass(listing, record->end);
    if (transfer->opcode == ISA_UART && transfer->error == BUS_OK && transfer->word_count == 1 &&
        transfer_has(transfer, BUS_DATA)) {
        gather(listing, bus, record);
        return;
    }
    write_gathered(listing, bus);
    add_transfer(listing, bus, record->start, record->end, transfer);
}

/* A frame that began in time may still be under way. The lines come in the order of their ends. */
void transfer_listing_pass(struct transfer_listing *listing, uint64_t tick)
{
    while (listing->gathering > 0) {
        struct bus *first = NULL;

        for (size_t i = 0; i < listing->buses.count; i++) {
            struct bus *bus = &listing->buses.items[i];

            if (bus->words.size > 0 && (!first || bus->end < first->end) &&
                has_paused(listing, bus, tick - MIN(tick, bus->frame_ticks)))
                first = bus;
        }
        if (!first)
            return;
        write_gathered(listing, first);
    }
}
