#include "pdu/measure/evidence/rows.h"

#include <string.h>

#include "pdu/measure/evidence/collector.h"
#include "signals-lib/sensors.h"

enum {
    ROWS_SHOWN = 16,
    OWN_CHANGES = 256, /* outwards from a moment's ends; and for the rows beside its own: */
    OTHER_CHANGES = 64,
};

static const struct plan *plan_at(const struct retained_rows *rows, size_t unit)
{
    const struct measurement *measurement = rows->origin->measurements.items[unit];

    return measurement && measurement->request.kept ? measurement->plan : NULL;
}

void retained_rows_of(const struct plan *plan, const struct column *column, word_list *out)
{
    plan_list_signals(plan, column, out);
    for (size_t i = plan_subject_count(plan); i < plan->columns.count; i++)
        words_add(out, plan->columns.items[i].name);
    if (plan_is_clocked(plan))
        words_add(out, plan->display.options[DISPLAY_CLOCK]);
}

static void list_signals(const struct plan *plan, word_list *out)
{
    for (size_t i = 0; i < plan->columns.count && i < ISA_RETAINED_LINES; i++)
        words_add(out, plan->columns.items[i].name);
    if (plan->columns.count > 0)
        retained_rows_of(plan, plan->columns.items, out);
}

static word_list list_wishes(const struct retained_rows *rows, const word_list *others)
{
    word_list wishes = { 0 };

    for (size_t unit = 0; unit < rows->origin->measurements.count; unit++)
        if (plan_at(rows, unit) && collector_heeds(plan_at(rows, unit)))
            list_signals(plan_at(rows, unit), &wishes);
    words_add_all(&wishes, others);
    return wishes;
}

bool retained_rows_suffice(const struct retained_rows *rows, const word_list *others)
{
    if (!rows->origin->feed || rows->origin->ended || rows->failed)
        return true;

    word_list wishes = list_wishes(rows, others);
    bool suffice = rows->wishes.capacity > 0;

    for (size_t i = 0; suffice && i < wishes.count; i++)
        suffice = words_find(&rows->wishes, wishes.items[i]) < rows->wishes.count;
    words_free(&wishes);
    return suffice;
}

/* Choosing them */

struct chooser {
    const struct retained_rows *rows;
    struct plan *plan;
    struct scope scope;
    struct circuit *circuit;
    size_t rows_max;
    const struct plan *from; /* whose --names hold; or NULL */
    struct node_word word;
};

static const struct column *find_column(const struct plan *plan, const char *name)
{
    for (size_t i = 0; plan && i < plan->columns.count; i++)
        if (strcmp(plan->columns.items[i].name, name) == 0)
            return &plan->columns.items[i];
    return NULL;
}

/* A diskette gives the one for the other. */
static bool has_opposite(const struct plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->columns.count; i++)
        if (*plan->columns.items[i].name == '!' &&
            strcmp(plan->columns.items[i].name + 1, name) == 0)
            return true;
    return false;
}

static bool has_row_of(const struct plan *plan, const struct node_word *word)
{
    for (size_t i = 0; i < plan->columns.count; i++)
        if (plan->columns.items[i].width == word->width &&
            memcmp(plan->nodes.items + plan->columns.items[i].first, word->bits,
                   word->width * sizeof *word->bits) == 0)
            return true;
    return false;
}

static bool compile(struct chooser *chooser, const char *text, struct circuit *circuit)
{
    struct compiler *compiler = compiler_new(&chooser->scope, circuit);
    struct error ignored;

    if (chooser->from)
        compiler_take_display(compiler, &chooser->from->display);

    bool ok = compiler_line(compiler, text, &chooser->word, &ignored);

    chooser->word.names = value_names_share(chooser->word.names);
    compiler_free(compiler);
    return ok;
}

/*
 * It is tried apart first, so that a row which is left out connects no probe. What has a memory
 * means something else without its display's own clock. A bus's fields add nothing to it.
 */
static bool fits(struct chooser *chooser, const char *text)
{
    struct circuit *scratch = circuit_new();
    size_t room = ISA_RETAINED_LINES - chooser->plan->nodes.count;

    chooser->word.names = NULL;

    bool ok = compile(chooser, text, scratch) && chooser->word.width <= MIN(room, ISA_WORD_BITS) &&
              !(plan_is_clocked(chooser->from) && circuit_has_memory(scratch));

    if (chooser->rows_max == ROWS_SHOWN && circuit_bus_at(scratch, 0))
        ok = ok && scope_is_bus(&chooser->scope, text);

    value_names_free(chooser->word.names);
    chooser->word.names = NULL;
    circuit_free(scratch);
    return ok;
}

/* The names that a display gave the word come before its own. */
static struct value_names *take_names(const struct chooser *chooser, const char *text)
{
    const struct plan *from = chooser->from;

    for (size_t i = 0; from && i < from->columns.count; i++) {
        if (from->columns.items[i].names && strcmp(from->columns.items[i].name, text) == 0) {
            value_names_free(chooser->word.names);
            return value_names_share(from->columns.items[i].names);
        }
    }
    return chooser->word.names;
}

static void add_row(struct chooser *chooser, const char *text)
{
    struct plan *plan = chooser->plan;
    const struct node_word *word = &chooser->word;

    if (plan->columns.count >= chooser->rows_max || find_column(plan, text) ||
        (chooser->rows_max == ROWS_SHOWN && has_opposite(plan, text)) || !fits(chooser, text) ||
        !compile(chooser, text, chooser->circuit))
        return;
    if (chooser->rows_max == ROWS_SHOWN && has_row_of(plan, word)) {
        value_names_free(word->names);
        return;
    }

    struct value_names *names = take_names(chooser, text);

    ARRAY_PUSH(plan->columns, { .name = memory_text(text),
                                .names = names,
                                .first = plan->nodes.count,
                                .width = word->width,
                                .word = word->word || names,
                                .is_signed = word->is_signed,
                                .was_bus = scope_is_bus(&chooser->scope, text),
                                .sensor = word->sensor });
    for (size_t i = 0; i < word->width; i++)
        ARRAY_PUSH(plan->nodes, word->bits[i]);
}

/* A sensor stands for the signals that it is worked out from. */
static void add_rows(struct chooser *chooser, const word_list *texts)
{
    word_list lines = { 0 };

    for (size_t i = 0; i < texts->count && chooser->plan->columns.count < chooser->rows_max; i++) {
        sensors_list_lines(&chooser->scope, texts->items[i], &lines);
        for (size_t j = 0; j < lines.count; j++)
            add_row(chooser, lines.items[j]);
        words_free(&lines);
    }
}

static void add_displays(struct chooser *chooser, bool heeded)
{
    for (size_t unit = 0; unit < chooser->rows->origin->measurements.count; unit++) {
        word_list signals = { 0 };

        chooser->from = plan_at(chooser->rows, unit);
        if (chooser->from && collector_heeds(chooser->from) == heeded)
            list_signals(chooser->from, &signals);
        add_rows(chooser, &signals);
        words_free(&signals);
    }
    chooser->from = NULL;
}

static void add_bus_lines(struct chooser *chooser)
{
    word_list lines = { 0 };

    for (size_t i = 0; circuit_bus_at(chooser->circuit, i); i++)
        words_add_all(&lines, &circuit_bus_at(chooser->circuit, i)->lines);
    add_rows(chooser, &lines);
    words_free(&lines);
}

static void add_few_probes(struct chooser *chooser)
{
    const struct probes *probes = chooser->scope.probes;
    size_t count = probes_entry_count(probes);

    for (size_t i = 0; count <= ROWS_SHOWN && i < count; i++) {
        const struct probe *probe = probes_entry(probes, i);

        if ((PROBE_WIRES | 1U << PROBE_REAL) >> probe->kind & 1)
            add_row(chooser, probe->name);
    }
}

static void choose(struct retained_rows *rows, const word_list *others)
{
    struct chooser *chooser = NEW(struct chooser);

    chooser->rows = rows;
    chooser->plan = rows->unit->plan;
    chooser->scope = *rows->origin->scope;
    chooser->scope.notes = NULL;
    chooser->scope.loose = NULL;
    chooser->circuit = rows->origin->feed->circuit;
    chooser->rows_max = ISA_RETAINED_LINES;
    add_displays(chooser, true);
    add_rows(chooser, others);
    add_bus_lines(chooser);
    chooser->rows_max = ROWS_SHOWN;
    add_displays(chooser, false);
    add_few_probes(chooser);
    free(chooser);
}

/* The unit */

/* A bus's transfers go with its first excerpt. */
static void take(void *context, const struct plan *plan, const struct record *record)
{
    struct retained_rows *rows = context;
    size_t row = 0;

    if (record->type == RECORD_TRANSFER && rows->fetched)
        record_encode(&rows->transfers, record);
    if (record->type != RECORD_EXCERPT)
        return;
    rows->rounds += record->excerpt.count == 0;
    while (row < plan->columns.count && plan->columns.items[row].first != record->excerpt.line)
        row++;
    if (!rows->fetched || record->excerpt.count == 0 || row == plan->columns.count)
        return;
    ARRAY_PUSH(*rows->fetched,
               { &plan->columns.items[row], record_span(record),
                 memory_copy(record->excerpt.changes,
                             record->excerpt.count * sizeof *record->excerpt.changes),
                 record->excerpt.count, rows->transfers });
    rows->transfers = (struct buffer){ 0 };
}

void retained_rows_release(struct retained_rows *rows)
{
    origin_remove(rows->origin, rows->unit);
    rows->unit = NULL;
    words_free(&rows->wishes);
}

/* A batch that it breaks off must go on at once. */
static bool call(struct retained_rows *rows, struct error *err)
{
    rows->failed = !feed_call(rows->origin->feed, err);
    rows->origin->due_ns = 0;
    return !rows->failed;
}

bool retained_rows_settle(struct retained_rows *rows, struct error *err)
{
    return !rows->unit || rows->failed || call(rows, err);
}

bool retained_rows_start(struct retained_rows *rows, const word_list *others, struct error *err)
{
    struct origin *origin = rows->origin;
    struct error refusal;

    if (!call(rows, err))
        return false;
    retained_rows_release(rows);
    rows->wishes = list_wishes(rows, others);
    ARRAY_RESERVE(rows->wishes, 1);
    rows->unit = origin_add(origin, &(struct request){ .sink = { take, rows } }, &refusal);
    if (rows->unit) {
        struct plan *plan = rows->unit->plan;

        choose(rows, others);
        if (!call(rows, err))
            return false;
        feed_drop(origin->feed, plan->unit);
        instruction_encode_list(feed_code(origin->feed), INSTRUCTION(RETAIN, plan->unit),
                                plan->nodes.items, plan->nodes.count);
        if (feed_call(origin->feed, &refusal))
            return origin_start(origin, rows->unit, err);
        instruction_encode_list(feed_code(origin->feed), INSTRUCTION(COUNTERS, plan->unit), NULL,
                                0);
        origin_remove(origin, rows->unit);
        rows->unit = NULL;
    }
    notes_say(origin->listener.notes, "the recording keeps no waveforms: %s", refusal.text);
    return true;
}

/* Excerpts */

typedef ARRAY(const struct column *) column_order;

static void order_once(column_order *order, const struct column *column)
{
    for (size_t i = 0; i < order->count; i++)
        if (order->items[i] == column)
            return;
    if (column)
        ARRAY_PUSH(*order, column);
}

/* With the lines of each that is a bus. */
static column_order order_own(const struct retained_rows *rows, const word_list *signals)
{
    const struct plan *plan = rows->unit->plan;
    column_order order = { 0 };

    for (size_t i = 0; i < signals->count && order.count < ROWS_SHOWN; i++) {
        const struct column *column = find_column(plan, signals->items[i]);
        const struct bus_use *bus =
            column && column->was_bus
                ? circuit_find_bus(rows->origin->feed->circuit, plan->nodes.items[column->first])
                : NULL;

        order_once(&order, column);
        for (size_t j = 0; bus && j < bus->lines.count; j++)
            order_once(&order, find_column(plan, bus->lines.items[j]));
    }
    return order;
}

static bool is_line_of_bus(const struct retained_rows *rows, const struct column *column)
{
    const struct bus_use *bus = NULL;

    for (size_t i = 0; (bus = circuit_bus_at(rows->origin->feed->circuit, i)); i++)
        if (words_find(&bus->lines, column->name) < bus->lines.count)
            return true;
    return false;
}

static void ask(const struct retained_rows *rows, const struct column *column,
                struct time_range time, uint64_t changes)
{
    EMIT(feed_code(rows->origin->feed), EXCERPT, rows->unit->plan->unit, column->first,
         column->width, time.start, time.end, changes);
}

bool retained_rows_fetch(struct retained_rows *rows, const word_list *signals,
                         struct time_range time, excerpt_list *out, size_t *own_rows,
                         struct error *err)
{
    *own_rows = 0;
    if (!rows->unit || rows->failed)
        return true;

    const struct plan *plan = rows->unit->plan;
    column_order order = order_own(rows, signals);
    size_t own = order.count;

    for (int lines = 0; lines < 2; lines++) /* a bus says more than its lines do */
        for (size_t i = 0; i < plan->columns.count && order.count < ROWS_SHOWN; i++)
            if (is_line_of_bus(rows, &plan->columns.items[i]) == lines)
                order_once(&order, &plan->columns.items[i]);
    for (size_t i = 0; i < order.count; i++)
        ask(rows, order.items[i], time, i < own ? OWN_CHANGES : OTHER_CHANGES);
    rows->fetched = out;

    bool ok = call(rows, err);

    rows->fetched = NULL;
    buffer_free(&rows->transfers);
    for (size_t i = 0, next = 0; i < own; i++) {
        *own_rows += next < out->count && out->items[next].column == order.items[i];
        while (next < out->count && out->items[next].column == order.items[i])
            next++;
    }
    free(order.items);
    return ok;
}

void excerpt_list_free(excerpt_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].changes);
        buffer_free(&list->items[i].transfers);
    }
    free(list->items);
}
