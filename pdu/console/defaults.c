#include "pdu/console/defaults.h"

#include "base/text.h"
#include "frames/widgets/choices.h"

enum {
    ACTIVITY_PROBES = 64,
    HISTORY_PROBES = 2,
    STATE_LINES = 32,
    STATE_WORDS = 4,
    WORD_PROBES = 5
};

/* Single wires say more at a glance than the bits of a bus, so those come only if there is room. */
static void add_probes(word_list *names, const struct probes *probes, size_t count)
{
    struct buffer name = { 0 };

    for (int bits = 0;
         bits <= 1 && (bits == 0 || names->count == 0 || probes_pin_count(probes) <= count); bits++)
        for (struct pin pin = PIN_BEFORE_FIRST; names->count < count && probes_next(probes, &pin);)
            if ((probe_width(probes_entry(probes, pin.entry)) > 1) == bits)
                words_add(names, probes_name(probes, pin, &name));
            else if (!bits)
                pin.bit = 0;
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

static void add_joined_probes(word_list *names, const struct probes *probes)
{
    word_list first = { 0 };
    struct buffer word = { 0 };

    add_probes(&first, probes, WORD_PROBES);
    for (size_t i = first.count; i-- > 0;) {
        char *quoted = expression_quote(first.items[i]);

        buffer_printf(&word, "%s%s%s", word.size ? "," : "{", quoted, i == 0 ? "}" : "");
        free(quoted);
    }
    words_add(names, buffer_text(&word));
    buffer_free(&word);
    words_free(&first);
}

struct display defaults_display(const struct probes *probes, const word_list *lively,
                                enum display_kind kind)
{
    static const size_t counts[DISPLAY_KINDS] = { ACTIVITY_PROBES, HISTORY_PROBES, STATE_LINES, 1,
                                                  0 };
    struct display display = { .kind = kind };

    bool known = lively && lively->count > 0;

    for (size_t i = 0; known && (kind == DISPLAY_HISTORY || kind == DISPLAY_SPECTRUM) &&
                       i < MIN(lively->count, counts[kind]);
         i++)
        words_add(&display.signals, lively->items[i]);
    if (kind == DISPLAY_SPECTRUM)
        add_of_kind(&display.signals, probes, PROBE_DURATIONS, 1);
    if (kind == DISPLAY_HISTORY || kind == DISPLAY_SPECTRUM)
        add_program_wire(&display.signals, probes);
    if (display.signals.count == 0)
        add_probes(&display.signals, probes, counts[kind]);
    if (kind <= DISPLAY_HISTORY)
        add_of_kind(&display.signals, probes, PROBE_SENSOR, counts[kind]);
    if (kind == DISPLAY_STATE && display.signals.count > 0)
        display.options[DISPLAY_TRIGGER] =
            memory_text(known ? lively->items[0] : display.signals.items[0]);
    if (kind == DISPLAY_STATE && probes_pin_count(probes) > STATE_LINES)
        add_words(&display.signals, probes, STATE_WORDS);
    if (kind == DISPLAY_WORDMAP)
        add_words(&display.signals, probes, 1);
    if (kind == DISPLAY_WORDMAP && display.signals.count == 0)
        add_joined_probes(&display.signals, probes);
    return display;
}
