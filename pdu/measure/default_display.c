/* The display of each kind that an origin gets if nothing better is known. */
#include "base/text.h"
#include "frames/widgets/choices.h"
#include "pdu/measure/defaults.h"

enum {
    ACTIVITY_PROBES = 64,
    HISTORY_PROBES = 2,
    RECORDED_LANES = 3,
    STATE_LINES = 32,
    STATE_WORDS = 4,
    WORD_PROBES = 5
};

/* Single wires say more at a glance than the bits of a bus, so those come only if there is room. */
static void add_probes(word_list *names, const struct scope *scope, size_t count)
{
    const struct probes *probes = scope->probes;
    struct buffer name = { 0 };

    for (int bits = 0;
         bits <= 1 && (bits == 0 || names->count == 0 || probes_pin_count(probes) <= count); bits++)
        for (struct pin pin = PIN_BEFORE_FIRST; names->count < count && probes_next(probes, &pin);)
            if ((probe_width(probes_entry(probes, pin.entry)) > 1) != bits)
                pin.bit = 0;
            else if (!scope_is_clock(scope, pin))
                words_add(names, probes_name(probes, pin, &name));
    buffer_free(&name);
}

static void add_words(word_list *names, const struct probes *probes, size_t count)
{
    struct buffer name = { 0 };

    for (size_t entry = 0; count > 0 && entry < probes_entry_count(probes); entry++) {
        uint32_t width = probe_width(probes_entry(probes, entry));

        if (width > 1 && width <= ISA_WORD_BITS && !probes_is_gone(probes, entry)) {
            words_add(names, choices_word_name(probes, entry, &name));
            count--;
        }
    }
    buffer_free(&name);
}

static void add_of_kind(word_list *names, const struct probes *probes, enum probe_kind kind,
                        size_t count)
{
    for (struct pin pin = PIN_BEFORE_FIRST;
         names->count < count && probes_next_of(probes, 1U << kind, &pin);)
        if (!probes_is_gone(probes, pin.entry))
            words_add(names, probes_entry(probes, pin.entry)->name);
}

/* Of a program, its own wires say more than its events and limits. */
static void add_program_wire(word_list *names, const struct probes *probes)
{
    for (struct pin pin = PIN_BEFORE_FIRST; names->count == 0 && probes_next(probes, &pin);) {
        const struct probe *probe = probes_entry(probes, pin.entry);

        if (probe->leveled && probe->kind == PROBE_WIRE && !text_ends_with(probe->name, ".over"))
            words_add(names, probe->name);
    }
}

static void add_joined_probes(word_list *names, const struct scope *scope)
{
    word_list first = { 0 };
    struct buffer word = { 0 };

    add_probes(&first, scope, WORD_PROBES);
    for (size_t i = first.count; i-- > 0;) {
        char *quoted = expression_quote(first.items[i]);

        buffer_printf(&word, "%s%s%s", word.size ? "," : "{", quoted, i == 0 ? "}" : "");
        free(quoted);
    }
    words_add(names, buffer_text(&word));
    buffer_free(&word);
    words_free(&first);
}

static void add_first(word_list *names, const word_list *more, size_t count)
{
    for (size_t i = 0; more && i < MIN(more->count, count); i++)
        words_add(names, more->items[i]);
}

static void choose_probes(struct display *display, const struct scope *scope,
                          const word_list *lively)
{
    word_list *names = &display->signals;

    switch (display->kind) {
    case DISPLAY_ACTIVITY:
        add_probes(names, scope, ACTIVITY_PROBES);
        add_of_kind(names, scope->probes, PROBE_SENSOR, ACTIVITY_PROBES);
        if (names->count == 0)
            add_of_kind(names, scope->probes, PROBE_REAL, ACTIVITY_PROBES);
        break;
    case DISPLAY_HISTORY:
        add_first(names, lively, HISTORY_PROBES);
        add_program_wire(names, scope->probes);
        if (names->count == 0)
            add_probes(names, scope, HISTORY_PROBES);
        add_of_kind(names, scope->probes, PROBE_SENSOR, HISTORY_PROBES);
        add_of_kind(names, scope->probes, PROBE_REAL, HISTORY_PROBES);
        break;
    case DISPLAY_STATE:
        add_probes(names, scope, STATE_LINES);
        if (names->count > 0)
            display->options[DISPLAY_TRIGGER] =
                memory_text(lively && lively->count > 0 ? lively->items[0] : names->items[0]);
        if (probes_pin_count(scope->probes) > STATE_LINES)
            add_words(names, scope->probes, STATE_WORDS);
        break;
    case DISPLAY_SPECTRUM:
        add_first(names, lively, 1);
        add_of_kind(names, scope->probes, PROBE_DURATIONS, 1);
        add_program_wire(names, scope->probes);
        if (names->count == 0)
            add_probes(names, scope, 1);
        break;
    case DISPLAY_WORDMAP:
        add_words(names, scope->probes, 1);
        if (names->count == 0)
            add_joined_probes(names, scope);
        break;
    default:
        break;
    }
}

/* Activity and history draw from the same records, so either can stand in for the other. */
static void borrow_lines(struct display *display, const struct contents *contents)
{
    const struct measurement_class *class = measurements[display->kind];

    for (size_t i = 0; display->signals.count == 0 && i < contents->plan_count; i++) {
        const struct plan *plan = contents->plans[i];
        size_t count = MIN(plan->columns.count, class->against_time ? RECORDED_LANES : SIZE_MAX);

        for (size_t j = 0; records_of(plan) == class->records && plan_has_lines(plan) && j < count;
             j++)
            words_add(&display->signals, plan->columns.items[j].name);
    }
}

struct display defaults_display(const struct origin *origin, const word_list *lively,
                                enum display_kind kind)
{
    struct display display = { .kind = kind };

    if (origin->contents)
        borrow_lines(&display, origin->contents);
    else
        choose_probes(&display, origin->scope, lively);
    return display;
}
