#include "pdu/measure/overview/rows.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "isa/bus.h"
#include "signals-lib/hierarchy.h"

enum { HISTORY_LANES = 3, SPECTRA_MAX = 6, WORDMAPS_MAX = 3 };

#define SPREAD_NOTABLE 20.0

char *rows_display_text(enum display_kind kind, const char *signal, const char *option)
{
    struct buffer text = { 0 };

    words_quote(&text, measurements[kind]->name);
    if (option)
        buffer_printf(&text, " %s", option);
    if (*signal == '-')
        words_quote(&text, "--");
    words_quote(&text, signal);
    return buffer_text(&text);
}

static void offer(struct overview_row *row, enum display_kind kind, const char *signal,
                  const char *option)
{
    row->displays[kind] = rows_display_text(kind, signal, option);
}

/* Its address or id; or else its first lane of data. */
static void offer_field(struct overview_row *row, const struct bus_config *config)
{
    size_t field = bus_key(config);
    int address = bus_find_field(config->bus, "address");

    field = address >= 0 ? (size_t)address : field == BUS_BUSY ? BUS_DATA : field;
    while (field < bus_field_count(config->bus) && bus_field_width(config, field) == 0)
        field++;
    if (field == bus_field_count(config->bus) || config->bus->fields[field].kind < BUS_FIELD_LIVE)
        return;

    char *word = memory_format("%s.%s", row->signal, config->bus->fields[field].name);
    struct buffer gate = { 0 };

    /* What is first said to a device on SPI is its command. */
    if (config->bus->opcode == ISA_SPI && field == BUS_DATA && config->widths[SPI_SELECT] > 0) {
        char *first = memory_format("%s.index == 0", row->signal);

        buffer_add_text(&gate, "--title 'First words sent' --gate");
        words_quote(&gate, first);
        free(first);
    }
    offer(row, DISPLAY_WORDMAP, word, gate.size > 0 ? buffer_text(&gate) : NULL);
    buffer_free(&gate);
    free(word);
}

static void offer_displays(struct overview_row *row, size_t width)
{
    bool word = row->kind == OVERVIEW_WORD || row->kind == OVERVIEW_STATE;
    char *changes = memory_format("changed(%s)", row->signal);

    if (word)
        offer(row, DISPLAY_HISTORY, changes, "--measure pulses");
    else
        offer(row, DISPLAY_HISTORY, row->signal,
              row->kind == OVERVIEW_CLOCK ? "--measure pulses" : NULL);
    if (word && width <= ISA_WORD_BITS)
        offer(row, DISPLAY_WORDMAP, row->signal, NULL);
    if (row->kind != OVERVIEW_WORD && row->kind != OVERVIEW_NUMBER)
        offer(row, DISPLAY_SPECTRUM, row->signal,
              row->kind == OVERVIEW_CLOCK ? "--period"
              : row->kind == OVERVIEW_PWM ? "--duty"
                                          : NULL);
    row->opens = row->displays[DISPLAY_WORDMAP] && word                         ? DISPLAY_WORDMAP
                 : row->displays[DISPLAY_SPECTRUM] && row->kind != OVERVIEW_PWM ? DISPLAY_SPECTRUM
                                                                                : DISPLAY_HISTORY;
    row->regular = row->kind == OVERVIEW_CLOCK || row->kind == OVERVIEW_PWM;
    if (row->kind == OVERVIEW_BUS)
        offer(row, DISPLAY_DECODE, row->signal, NULL);
    row->has_load =
        row->kind == OVERVIEW_BUS || row->kind == OVERVIEW_PWM || row->kind == OVERVIEW_PULSES;
    free(changes);
}

/* NULL if it is no bus. The circuit keeps it. */
static const struct bus_use *compile_bus(const struct scope *scope, struct circuit *circuit,
                                         const char *text)
{
    struct compiler *compiler = compiler_new(scope, circuit);
    uint16_t node = 0;
    bool ok = compiler_signal(compiler, text, &node, &(struct error){ 0 });

    compiler_free(compiler);
    return ok ? circuit_find_bus(circuit, node) : NULL;
}

static void describe_bus(struct overview_row *row, const struct scope *scope)
{
    struct circuit *scratch = circuit_new();
    const struct bus_use *use = compile_bus(scope, scratch, row->signal);

    if (use) {
        offer_field(row, &use->config);
        if (use->config.bus->opcode == ISA_UART) {
            free(row->displays[DISPLAY_SPECTRUM]);
            offer(row, DISPLAY_SPECTRUM, row->signal, "--period --axis log --scale log");
            row->opens = DISPLAY_HISTORY;
            row->regular = true;
        }
        if (!use->config.bus->clocked || row->lines.count == 0) {
            words_free(&row->lines);
            words_add_all(&row->lines, &use->lines);
        }
        if (!*row->form.text)
            row->form = label_printf("%s", use->config.bus->name);
    }
    circuit_free(scratch);
}

static size_t scope_length(const char *name)
{
    return (size_t)(hierarchy_last_part(name) - name);
}

/* A design's port goes by what its lines' names share, and any other bus by them all. */
static char *name_bus(const struct scan_finding *finding)
{
    const word_list *lines = &finding->signals;
    const char *first = lines->items[0];
    size_t scope = scope_length(first);
    size_t shared = strlen(first);
    struct buffer name = { 0 };

    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];

        while (strncmp(first, line, shared) != 0)
            shared--;
        buffer_printf(&name, "%s%s", i ? " " : "",
                      i && strncmp(first, line, scope) == 0 ? line + scope : line);
    }
    while (shared > scope && first[shared - 1] != '_')
        shared--;
    if (finding->named && shared > scope + 1) {
        name.size = 0;
        buffer_add(&name, first, shared - 1);
    }
    return buffer_text(&name);
}

static struct overview_row row_of_line(const struct scan_line *line, enum overview_kind kind,
                                       bool low)
{
    size_t scope = scope_length(line->name);
    struct overview_row row = {
        .kind = line->width == 1 ? kind
                : line->is_state ? OVERVIEW_STATE
                                 : OVERVIEW_WORD,
        .name =
            memory_format("%.*s%s%s", (int)scope, line->name, low ? "!" : "", line->name + scope),
        .scope_length = scope,
        .signal = line_term(line, low),
        .form = label_printf("%spulses", low ? "low " : ""),
    };

    if (line->width > 1)
        row.form = label_printf("%s, %" PRIu32 " bits",
                                row.kind == OVERVIEW_STATE ? "state" : "word", line->width);
    words_add(&row.lines, line->term);
    offer_displays(&row, line->width);
    return row;
}

static void add_row(struct overview *overview, struct overview_row row)
{
    if (overview->rows.count < OVERVIEW_ROWS_MAX) {
        ARRAY_PUSH(overview->rows, row);
        return;
    }
    overview->left_out++;
    overview_row_free(&row);
}

/* Each is measured, since it may yet wake. */
static void add_idle(struct overview *overview, const struct scan *scan,
                     const struct scan_finding *finding)
{
    for (size_t i = 0; i < finding->lines.count; i++) {
        const struct scan_line *line = &scan->stretch.lines.items[finding->lines.items[i]];
        struct overview_row row =
            row_of_line(line, OVERVIEW_PULSES, line->width == 1 && line->starts_high);

        row.idle = line_idle_summary(line);
        row.starts_unknown = !line->known;
        add_row(overview, row);
    }
}

static double edges_a_tick(const struct stretch *stretch, const struct scan_finding *finding)
{
    double most = 0;

    for (size_t i = 0; i < finding->lines.count; i++) {
        const struct scan_line *line = &stretch->lines.items[finding->lines.items[i]];

        most = fmax(
            most, quotient_to_double(line->edges.count, MAX(line->until - stretch->time.start, 1)));
    }
    return most;
}

static void add_group(struct overview *overview, const struct scan *scan,
                      const struct scan_finding *finding)
{
    bool bus = bus_find(finding->kind) != NULL;
    struct overview_row row = {
        .kind = bus ? OVERVIEW_BUS : OVERVIEW_WORD,
        .name = bus ? name_bus(finding) : memory_text(finding->expression),
        .scope_length = bus ? scope_length(finding->signals.items[0]) : 0,
        .form = bus ? finding->form : label_printf("word, %zu lines", finding->lines.count),
        .signal = memory_text(finding->expression),
        .instant = bus && finding->busy == 0,
        .edges_a_tick = bus ? 0 : edges_a_tick(&scan->stretch, finding),
    };

    for (size_t i = 0; bus && i < finding->lines.count; i++)
        words_add(&row.lines, scan->stretch.lines.items[finding->lines.items[i]].term);
    offer_displays(&row, finding->lines.count);
    if (bus)
        describe_bus(&row, scan->origin->scope);
    add_row(overview, row);
}

static void add_finding(struct overview *overview, const struct scan *scan,
                        const struct scan_finding *finding)
{
    if (strcmp(finding->kind, "idle") == 0) {
        add_idle(overview, scan, finding);
    } else if (bus_find(finding->kind) || finding->lines.count > 1) {
        add_group(overview, scan, finding);
    } else {
        enum overview_kind kind = strcmp(finding->kind, "clock") == 0 ? OVERVIEW_CLOCK
                                  : strcmp(finding->kind, "pwm") == 0 ? OVERVIEW_PWM
                                                                      : OVERVIEW_PULSES;
        const struct scan_line *line = &scan->stretch.lines.items[finding->lines.items[0]];
        struct overview_row row = row_of_line(line, kind, finding->low);

        row.edges_a_tick = edges_a_tick(&scan->stretch, finding);
        row.form = kind == OVERVIEW_PULSES ? row.form : finding->form;
        row.spread = finding->spread;
        add_row(overview, row);
    }
}

static bool have_same_lines(const struct overview_row *a, const struct overview_row *b)
{
    bool same = a->lines.count == b->lines.count;

    for (size_t i = 0; same && i < a->lines.count; i++)
        same = strcmp(a->lines.items[i], b->lines.items[i]) == 0;
    return same;
}

/* The user knows better what a bus on those lines is, and what a line is called. */
static void take_place(struct overview *overview, struct overview_row *own, const char *expression)
{
    for (size_t i = 0; i < overview->rows.count; i++) {
        struct overview_row *found = &overview->rows.items[i];
        bool same = strcmp(found->signal, expression) == 0;

        if (found->own || !(same || (own->kind == OVERVIEW_BUS && found->kind == OVERVIEW_BUS &&
                                     have_same_lines(own, found))))
            continue;
        if (same) {
            own->kind = found->kind;
            own->form = found->form;
            own->spread = found->spread;
            own->edges_a_tick = found->edges_a_tick;
        }
        overview_row_free(found);
        memmove(found, found + 1, (--overview->rows.count - i) * sizeof *found);
        return;
    }
}

static void add_definition(struct overview *overview, const struct scope *scope,
                           const struct definition *definition)
{
    struct node_word *value = NEW(struct node_word);
    bool number = scope_is_sensor(scope, definition->name);

    if (number || scope_check(scope, definition->name, false, value, &(struct error){ 0 })) {
        struct overview_row row = { .kind = number             ? OVERVIEW_NUMBER
                                            : definition->bus  ? OVERVIEW_BUS
                                            : value->width > 1 ? OVERVIEW_WORD
                                                               : OVERVIEW_PULSES,
                                    .name = memory_text(definition->name),
                                    .signal = expression_quote(definition->name),
                                    .own = true };

        if (definition->bus) {
            offer_displays(&row, 1);
            describe_bus(&row, scope);
        } else if (row.kind == OVERVIEW_WORD) {
            row.form = label_printf("word, %zu bits", value->width);
        } else {
            row.form = label_printf("%s", number ? "number" : "pulses");
        }
        take_place(overview, &row, definition->expression);
        if (!definition->bus)
            offer_displays(&row, value->width);
        add_row(overview, row);
    }
    free(value);
}

static void add_numbers(struct overview *overview, const struct probes *probes)
{
    for (struct pin pin = PIN_BEFORE_FIRST;
         probes_next_of(probes, 1U << PROBE_SENSOR | 1U << PROBE_REAL, &pin);) {
        const char *name = probes_entry(probes, pin.entry)->name;
        struct overview_row row = { .kind = OVERVIEW_NUMBER,
                                    .name = memory_text(name),
                                    .scope_length = scope_length(name),
                                    .form = { "number" },
                                    .signal = memory_text(name) };

        offer_displays(&row, 1);
        add_row(overview, row);
    }
}

static unsigned rank_of(const struct overview_row *row)
{
    return (row->idle ? 2U : !row->own) * (OVERVIEW_NUMBER + 1) + row->kind;
}

/* Equals keep their order. */
static void sort_rows(struct overview *overview)
{
    struct overview_row *all =
        memory_copy(overview->rows.items, overview->rows.count * sizeof *all);

    for (size_t rank = 0, count = 0; count < overview->rows.count; rank++)
        for (size_t i = 0; i < overview->rows.count; i++)
            if (rank_of(&all[i]) == rank)
                overview->rows.items[count++] = all[i];
    free(all);
}

void rows_add_found(struct overview *overview, const struct scan *scan)
{
    const struct scope *scope = scan->origin->scope;

    overview->left_out = scan->left_out;
    for (size_t i = 0; i < scan->findings.count; i++)
        add_finding(overview, scan, &scan->findings.items[i]);
    for (size_t i = 0; i < scan->stretch.lines.count; i++)
        if (line_rests_high(&scan->stretch, &scan->stretch.lines.items[i]) &&
            !line_is_periodic(&scan->stretch.lines.items[i]))
            words_add(&overview->resting_high, scan->stretch.lines.items[i].name);
    add_numbers(overview, scope->probes);
    for (size_t i = 0; i < library_line_count(scope->library); i++) {
        const struct library_line *line = library_line(scope->library, i);

        if (line->kind == LINE_DEFINITION && line->applies &&
            library_find(scope->library, line->definition.name) == &line->definition)
            add_definition(overview, scope, &line->definition);
    }
    sort_rows(overview);
}

/* How much such a display of it is worth; 0 for nothing. */
static double merit_of(const struct overview_row *row, enum display_kind kind)
{
    static const double merits[][OVERVIEW_NUMBER + 1] = {
        [DISPLAY_HISTORY] = { [OVERVIEW_BUS] = 4,
                              [OVERVIEW_PWM] = 4,
                              [OVERVIEW_NUMBER] = 3,
                              [OVERVIEW_PULSES] = 2 },
        [DISPLAY_SPECTRUM] = { [OVERVIEW_BUS] = 4,
                               [OVERVIEW_STATE] = 3,
                               [OVERVIEW_PULSES] = 2,
                               [OVERVIEW_PWM] = 2,
                               [OVERVIEW_CLOCK] = 1 },
        [DISPLAY_WORDMAP] = { [OVERVIEW_STATE] = 4, [OVERVIEW_BUS] = 3, [OVERVIEW_WORD] = 2 },
    };
    double merit = row->displays[kind] && !row->idle ? merits[kind][row->kind] : 0;

    if (merit == 0)
        return 0;
    /* It has hardly any pulses, or neither load nor durations. */
    if ((row->kind == OVERVIEW_PULSES && row->spread == 0) ||
        (row->instant && kind != DISPLAY_WORDMAP))
        merit /= 4;
    if (kind == DISPLAY_SPECTRUM && row->kind == OVERVIEW_BUS && row->regular)
        merit = 1.5;
    if (row->spread >= SPREAD_NOTABLE && row->scope_length == 0)
        merit = 5;
    return merit + row->own / 2.0 + row->spread / (row->spread + SPREAD_NOTABLE) / 4;
}

void rows_suggest(const struct overview *overview, enum display_kind kind, display_list *out)
{
    size_t max = kind == DISPLAY_HISTORY    ? HISTORY_LANES
                 : kind == DISPLAY_SPECTRUM ? SPECTRA_MAX
                                            : WORDMAPS_MAX;
    bool *taken = memory_new(overview->rows.count, sizeof *taken);

    for (size_t count = 0; count < max; count++) {
        const struct overview_row *best = NULL;
        struct display display;

        for (size_t i = 0; i < overview->rows.count; i++)
            if (!taken[i] &&
                merit_of(&overview->rows.items[i], kind) > (best ? merit_of(best, kind) : 0))
                best = &overview->rows.items[i];
        if (!best)
            break;
        taken[best - overview->rows.items] = true;
        if (kind == DISPLAY_HISTORY && count > 0)
            words_add(&out->items[out->count - 1].signals, best->signal);
        else if (display_parse(best->displays[kind], &display, &(struct error){ 0 }))
            ARRAY_PUSH(*out, display);
        else
            break;
    }
    free(taken);
}
