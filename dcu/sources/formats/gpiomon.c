/*
 * The text that gpiomon prints: an edge a line. It never lists its GPIO lines or their levels, so
 * those come from a first look: at all of a file, or at the head of a pipe. A line's first edge
 * tells its level before, and the capture starts a tick early so that even the very first counts.
 *
 * Edges wait in a queue before they are handed on. Version 1 reads its lines in turn, so their
 * edges come slightly out of order; and a lost edge shows only at the next one of its line.
 */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "dcu/sources/formats/capture.h"
#include "dcu/sources/formats/gpiomon_line.h"
#include "dcu/sources/io/line_input.h"
#include "isa/opcodes.h"

enum { PINS_MAX = 1024, QUEUE_EDGES = 4096 };

/* How long the edges wait for earlier ones, once a pipe has gone quiet. */
#define SETTLING_NS (5 * NS_PER_MS)

/* A GPIO line. Each has two lanes: its level, and whether that is unknown. */
struct pin {
    char *key, *name;
    char *other_name;       /* its number, or its name if the user has called it by that; or NULL */
    bool seen, first_level; /* by the first look */
    bool heard, level;      /* of its latest edge, which may still wait */
    uint64_t time_ns;
};

struct edge {
    uint64_t time_ns;
    uint32_t pin;
    bool level;
    bool opens_gap, closes_gap; /* an edge was lost after it, or before it */
};

struct monitor {
    const char *name;
    struct chunk_writer *out;
    ARRAY(struct pin) pins;
    uint64_t first_ns;
    bool utc, begun, told_of_loss;
    ARRAY(struct edge) queue;
    size_t open_gaps;
    struct error *err;
};

static void declare(struct monitor *monitor, uint32_t number)
{
    const struct pin *pin = &monitor->pins.items[number];
    struct probe probe = { .name = pin->name,
                           .other_name = pin->other_name,
                           .id = 128 * number,
                           .unknown = 128 * number + 64 };

    chunk_writer_flush(monitor->out);
    monitor->out->lanes = 2 * (number + 1);
    chunk_writer_declare(monitor->out, &probe);
}

static char *copy_number(const struct gpiomon_line *line)
{
    return line->number ? memory_slice(line->number, strcspn(line->number, " \t")) : NULL;
}

/* A pin that the user has named, by name or number, has no key until its first edge. */
static bool claim_pin(struct pin *pin, const struct gpiomon_line *line)
{
    char *number = copy_number(line);
    bool by_number = number && strcmp(pin->name, number) == 0;

    if (by_number || strcmp(pin->name, line->name) == 0) {
        pin->key = memory_text(line->key);
        pin->other_name = memory_text(by_number ? line->name : number);
    }
    free(number);
    return pin->key != NULL;
}

static struct pin *find_pin(struct monitor *monitor, const struct gpiomon_line *line)
{
    const char *name = line->name;

    for (size_t i = 0; line->key && i < monitor->pins.count; i++) {
        struct pin *pin = &monitor->pins.items[i];

        if (pin->key ? strcmp(pin->key, line->key) == 0 : claim_pin(pin, line))
            return pin;
    }
    if (monitor->pins.count == PINS_MAX || strlen(name) > ISA_NAME_BYTES) {
        error_set(monitor->err,
                  "%s is over the limit of %d lines with names of %d bytes; monitor fewer",
                  monitor->name, PINS_MAX, ISA_NAME_BYTES);
        return NULL;
    }
    ARRAY_PUSH(monitor->pins, { .key = memory_text(line->key),
                                .name = memory_text(name),
                                .other_name = copy_number(line) });
    if (monitor->begun) {
        declare(monitor, (uint32_t)monitor->pins.count - 1);
        chunk_writer_note(
            monitor->out,
            "%s: line %.60s had no edge at the start, so it was not known; to measure it "
            "from there, give --columns '%.60s=logic'",
            monitor->name, name, name);
    }
    return &monitor->pins.items[monitor->pins.count - 1];
}

/* Faults are left for the second reading, which knows their place. */
static bool look_at(struct monitor *monitor, char *text, bool unfinished)
{
    struct gpiomon_line line;

    if (!gpiomon_line_parse(text, &line) || (unfinished && !line.closed))
        return true;

    struct pin *pin = find_pin(monitor, &line);

    if (pin && !pin->seen) {
        pin->seen = true;
        pin->first_level = !line.rising;
        monitor->first_ns = MIN(monitor->first_ns, line.time_ns);
        monitor->utc = line.utc;
    }
    return pin != NULL;
}

static bool look_at_head(struct monitor *monitor, struct line_input *lines)
{
    bool ok = line_input_gather(lines, monitor->err);
    char *head = memory_slice(ok ? lines->next : "", ok ? (size_t)(lines->end - lines->next) : 0);
    char *rest = head;

    for (char *text = NULL; ok && (text = strsep(&rest, "\n"));)
        ok = look_at(monitor, text, lines->unfinished && rest && !*rest && text != head);
    free(head);
    return ok;
}

static bool look_at_file(struct monitor *monitor, const char *path)
{
    const struct capture_format *format = NULL;
    struct line_input lines = { .input = capture_open(path, monitor->out, &format, monitor->err),
                                .line = 1 };
    bool ok = lines.input != NULL;

    for (char *text = NULL; ok && (text = line_input_take(&lines, monitor->err));)
        ok = look_at(monitor, text, line_input_is_cut(&lines));
    input_close(lines.input);
    buffer_free(&lines.text);
    return ok && !lines.failed;
}

static bool begin(struct monitor *monitor)
{
    struct source_info info = { .format = gpiomon_format.name,
                                .timebase = timebase_seconds(RATIO(1, NS_PER_S), 0),
                                .length = TICK_NEVER,
                                .utc_ns = monitor->utc ? monitor->first_ns - 1 : 0 };

    if (monitor->first_ns == UINT64_MAX)
        return FAIL(monitor->err, "%s holds no edge; let gpiomon run until a line changes",
                    monitor->name);
    for (uint32_t number = 0; number < monitor->pins.count; number++)
        declare(monitor, number);
    chunk_writer_begin(monitor->out, info, 0);
    monitor->begun = true;
    for (uint32_t number = 0; number < monitor->pins.count; number++) {
        chunk_writer_set(monitor->out, 2 * number, monitor->pins.items[number].first_level);
        chunk_writer_set_twin(monitor->out, 2 * number, 2 * number + 1,
                              !monitor->pins.items[number].seen);
    }
    return true;
}

/* A gap starts a tick after the last edge that is sure. */
static void move_to(struct monitor *monitor, uint64_t tick)
{
    struct chunk_writer *out = monitor->out;

    if (monitor->open_gaps > 0 && !out->gap && tick > out->now + 1) {
        out->now++;
        chunk_writer_gap(out, "gpiomon lost an edge");
    }
    out->now = MAX(out->now, tick);
}

static void hand_on(struct monitor *monitor, const struct edge *edge)
{
    struct pin *pin = &monitor->pins.items[edge->pin];
    uint64_t tick = edge->time_ns - monitor->first_ns + 1;

    if (edge->closes_gap || !pin->seen) {
        move_to(monitor, tick - 1);
        chunk_writer_set(monitor->out, 2 * edge->pin, !edge->level);
    }
    if (!pin->seen)
        chunk_writer_set_twin(monitor->out, 2 * edge->pin, 2 * edge->pin + 1, 0);
    if (edge->closes_gap && --monitor->open_gaps == 0)
        chunk_writer_gap(monitor->out, NULL);
    move_to(monitor, tick);
    chunk_writer_set(monitor->out, 2 * edge->pin, edge->level);
    pin->seen = true;
    monitor->open_gaps += edge->opens_gap;
}

static void drain(struct monitor *monitor, size_t kept)
{
    size_t count = monitor->queue.count - MIN(kept, monitor->queue.count);

    for (size_t i = 0; i < count; i++)
        hand_on(monitor, &monitor->queue.items[i]);
    monitor->queue.count -= count;
    if (count > 0)
        memmove(monitor->queue.items, monitor->queue.items + count,
                monitor->queue.count * sizeof(struct edge));
}

static void mark_loss(struct monitor *monitor, struct edge *edge, uint64_t line)
{
    size_t at = monitor->queue.count;

    while (at > 0 && monitor->queue.items[at - 1].pin != edge->pin)
        at--;
    if (at > 0)
        monitor->queue.items[at - 1].opens_gap = true;
    else
        monitor->open_gaps++;
    edge->closes_gap = true;
    if (!monitor->told_of_loss)
        chunk_writer_note(monitor->out,
                          "%s:%" PRIu64 ": a line %s twice in a row, so the time between is a gap; "
                          "gpiomon must watch both edges, and keep up with them",
                          monitor->name, line, edge->level ? "rises" : "falls");
    monitor->told_of_loss = true;
}

static bool enqueue(struct monitor *monitor, const struct gpiomon_line *line, uint64_t number)
{
    struct pin *pin = find_pin(monitor, line);

    if (!pin)
        return false;
    if (line->time_ns < monitor->first_ns || line->time_ns < pin->time_ns ||
        line->time_ns - monitor->first_ns + 1 < monitor->out->now)
        return FAIL(monitor->err,
                    "%s:%" PRIu64 ": time runs backwards; if two runs were joined, measure each "
                    "alone, and if the clock was set, use gpiomon's monotonic one",
                    monitor->name, number);

    struct edge edge = { line->time_ns, (uint32_t)(pin - monitor->pins.items), line->rising, false,
                         false };
    size_t at = monitor->queue.count;

    if (pin->heard && pin->level == edge.level)
        mark_loss(monitor, &edge, number);
    pin->heard = true;
    pin->level = edge.level;
    pin->time_ns = edge.time_ns;
    ARRAY_PUSH(monitor->queue, edge);
    for (; at > 0 && monitor->queue.items[at - 1].time_ns > edge.time_ns; at--)
        monitor->queue.items[at] = monitor->queue.items[at - 1];
    monitor->queue.items[at] = edge;
    if (monitor->queue.count == (size_t)2 * QUEUE_EDGES)
        drain(monitor, QUEUE_EDGES);
    return true;
}

/* Of a last line without a line end: "gpiochip0 1" may be what is left of "gpiochip0 17". */
static bool is_whole(const struct monitor *monitor, const struct gpiomon_line *line)
{
    bool known = false;

    for (size_t i = 0; !line->closed && i < monitor->pins.count; i++) {
        const char *key = monitor->pins.items[i].key;

        if (key && text_starts_with(key, line->key) && key[strlen(line->key)])
            return false;
        known |= key && strcmp(key, line->key) == 0;
    }
    return known || line->closed;
}

static bool read_edges(struct monitor *monitor, struct line_input *lines)
{
    for (char *text = NULL; (text = line_input_take(lines, monitor->err));) {
        struct gpiomon_line line;
        bool idle = gpiomon_line_is_idle(text);
        bool ok = !idle && gpiomon_line_parse(text, &line);

        if (!idle && line_input_is_cut(lines) && !(ok && is_whole(monitor, &line)))
            chunk_writer_cut(monitor->out,
                             "%s is cut short at line %" PRIu64 ", which has no line end",
                             monitor->name, lines->line - 1);
        else if (!idle && !ok)
            return FAIL(monitor->err,
                        "%s:%" PRIu64
                        ": this is not an edge as gpiomon prints it; remove the line, "
                        "and run gpiomon without --format",
                        monitor->name, lines->line - 1);
        else if (!idle && !enqueue(monitor, &line, lines->line - 1))
            return false;
        if (lines->next == lines->end &&
            !input_is_ready(lines->input, clock_now_ns() + SETTLING_NS))
            drain(monitor, 0);
    }
    return !lines->failed;
}

static bool read_monitor(struct input *input, const struct source_options *options,
                         struct error *err)
{
    struct monitor monitor = {
        .name = input->name, .out = input->out, .first_ns = UINT64_MAX, .err = err
    };
    struct line_input lines = { .input = input, .line = 1 };
    struct hint_item item;
    bool ok = true;

    capture_ignore_rate(input->name, options, input->out);
    for (const char *list = options->hints.values[HINT_COLUMNS]; ok && hints_next(&list, &item);)
        ok = strcmp(item.value, "logic") == 0
                 ? find_pin(&monitor, &(struct gpiomon_line){ .name = item.name }) != NULL
                 : FAIL(err, "--columns: a line of gpiomon can only be NAME=logic");
    do
        ok = ok && look_at_head(&monitor, &lines);
    while (ok && monitor.first_ns == UINT64_MAX && !lines.ended &&
           lines.text.size < LINE_BYTES_MAX);
    if (ok && !lines.ended && input_is_file(input->path))
        ok = look_at_file(&monitor, input->path);
    ok = ok && begin(&monitor) && read_edges(&monitor, &lines);
    drain(&monitor, 0);
    for (size_t i = 0; i < monitor.pins.count; i++) {
        free(monitor.pins.items[i].key);
        free(monitor.pins.items[i].name);
        free(monitor.pins.items[i].other_name);
    }
    free(monitor.pins.items);
    free(monitor.queue.items);
    buffer_free(&lines.text);
    return ok;
}

/* A prompt or a title may stand above the edges, and is then refused by its line. */
static bool recognise(const char *head, size_t size)
{
    bool known = false;

    (void)size;
    for (size_t i = 0; !known && i < 8 && *(head += strspn(head, " \t\r\n")); i++) {
        char *text = memory_slice(head, strcspn(head, "\r\n"));

        head += strlen(text);
        known = (i == 0 && gpiomon_line_is_idle(text)) ||
                gpiomon_line_parse(text, &(struct gpiomon_line){ 0 });
        free(text);
    }
    return known;
}

const struct capture_format gpiomon_format = { "gpiomon output", recognise, read_monitor };
