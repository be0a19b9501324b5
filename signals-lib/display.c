#include "signals-lib/display.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "isa/opcodes.h"

#define FOR(kind) (1U << DISPLAY_##kind)
#define FOR_BARS (FOR(ACTIVITY) | FOR(HISTORY) | FOR(SPECTRUM) | FOR(WORDMAP))

const char *const display_kind_names[DISPLAY_KINDS] = { "activity", "history", "state", "spectrum",
                                                        "wordmap" };

const struct display_option_info display_option_table[DISPLAY_OPTIONS] = {
    [DISPLAY_INTERVAL] = { "interval", "TIME", FOR_BARS | FOR(STATE), "one result every TIME" },
    [DISPLAY_PERIOD] = { "period", NULL, FOR(SPECTRUM),
                         "time from each rise to the next, not to its fall" },
    [DISPLAY_TO] = { "to", "SIGNAL", FOR(SPECTRUM),
                     "time from each rise to the next rise of this one" },
    [DISPLAY_PAIR] = { "pair", "first|fifo", FOR(SPECTRUM),
                       "with --to: fifo queues pipelined requests" },
    [DISPLAY_BIN] = { "bin", "TIME", FOR(SPECTRUM), "the width of the 32 bins; else a round one" },
    [DISPLAY_BIN_START] = { "bin-start", "TIME", FOR(SPECTRUM), "where the first bin starts" },
    [DISPLAY_ON] = { "on", "SIGNAL", FOR(WORDMAP),
                     "count at each rise of this, not at each change" },
    [DISPLAY_LATCH] = { "latch", "before|after", FOR(WORDMAP),
                        "read the word a tick before that rise, or at it" },
    [DISPLAY_GATE] = { "gate", "SIGNAL", FOR(WORDMAP), "count only while this is high" },
    [DISPLAY_MASK] = { "mask", "NUMBER", FOR(WORDMAP),
                       "keep only these bits; of events, any of source,kind,page,data" },
    [DISPLAY_COUNTERS] = { "counters", "N", FOR(WORDMAP),
                           "count in an array of N, and show its evictions" },
    [DISPLAY_REPLACE] = { "replace", "fifo|lru|lfu", FOR(WORDMAP),
                          "which counter of that array a new value takes" },
    [DISPLAY_TOP] = { "top", "N", FOR(WORDMAP), "keep the N most frequent values" },
    [DISPLAY_TRIGGER] = { "trigger", "SIGNAL", FOR(STATE), "read the lines at each rise of this" },
    [DISPLAY_COUNT] = { "count", "N", FOR(STATE), "for the first N rises; else for one" },
    [DISPLAY_MEASURE] = { "measure", "duty|pulses", FOR(ACTIVITY) | FOR(HISTORY),
                          "what the bars show" },
    [DISPLAY_SCALE] = { "scale", "auto|full|log", FOR_BARS,
                        "their height: automatic gain, up to 100%, or log" },
    [DISPLAY_AXIS] = { "axis", "linear|log", FOR(SPECTRUM),
                       "draw the bins, or all durations on a log axis" },
    [DISPLAY_TITLE] = { "title", "TEXT", FOR_BARS | FOR(STATE), "a heading for the picture" },
};

void display_free(struct display *display)
{
    words_free(&display->signals);
    for (size_t i = 0; i < DISPLAY_OPTIONS; i++) {
        free(display->options[i]);
        display->options[i] = NULL;
    }
}

struct display display_copy(const struct display *display)
{
    struct display copy = { .kind = display->kind };

    for (size_t i = 0; i < display->signals.count; i++)
        words_add(&copy.signals, display->signals.items[i]);
    for (size_t i = 0; i < DISPLAY_OPTIONS; i++)
        copy.options[i] = memory_text(display->options[i]);
    return copy;
}

enum display_kind display_find_kind(const char *name)
{
    enum display_kind kind = 0;

    while (kind < DISPLAY_KINDS && strcmp(display_kind_names[kind], name) != 0)
        kind++;
    return kind;
}

enum display_option display_find_option(const char *name)
{
    enum display_option option = 0;

    while (option < DISPLAY_OPTIONS && strcmp(display_option_table[option].name, name) != 0)
        option++;
    return option;
}

bool display_option_is_signal(enum display_option option)
{
    return display_option_table[option].value &&
           strcmp(display_option_table[option].value, "SIGNAL") == 0;
}

/* The bits that a list such as "source,kind" stands for; 0 if it is no such list. */
static uint64_t parts_of_id(const char *list)
{
    static const struct {
        const char *name;
        uint64_t bits;
    } parts[] = { { "source", 0xff00000000000000 },
                  { "kind", 0x00ff000000000000 },
                  { "page", 0x0000fffffffff000 },
                  { "data", 0x0000ffffffffffff } };
    size_t length = strcspn(list, ",");
    uint64_t rest = list[length] && strlen(list) < 64 ? parts_of_id(list + length + 1) : 0;

    for (size_t i = 0; i < COUNT_OF(parts) && (rest || !list[length]); i++)
        if (strlen(parts[i].name) == length && text_starts_with(list, parts[i].name))
            return parts[i].bits | rest;
    return 0;
}

static bool check_value(enum display_option option, const char *value, struct error *err)
{
    const char *form = display_option_table[option].value;
    struct duration time;
    uint64_t number = 0;

    if (!form || (option == DISPLAY_MASK && parts_of_id(value)))
        return true;
    if (option == DISPLAY_COUNTERS)
        return units_parse_whole(value, 1, ISA_ARRAY_COUNTERS, &number, err);
    if (strcmp(form, "TIME") == 0)
        return units_parse_time(value, &time, err) &&
               (time.value.num > 0 || option == DISPLAY_BIN_START ||
                FAIL(err, "it must be above 0"));
    if (text_is_one_of(form, "N NUMBER"))
        return units_parse_whole(value, 1, UINT64_MAX, &number, err) ||
               (option == DISPLAY_MASK &&
                FAIL(err, "%s; hex digits follow 0x, and an event has source, kind, page and data",
                     err->text));
    if (strchr(form, '|') && !text_is_one_of(value, form))
        return FAIL(err, "\"%.60s\" is not one of %s", value, form);
    return true;
}

bool display_set(struct display *display, enum display_option option, const char *value,
                 struct error *err)
{
    const struct display_option_info *info = &display_option_table[option];

    if (value && !(info->kinds >> display->kind & 1))
        return FAIL(err, "--%s is an option of %s, not of %s; leave it out", info->name,
                    display_kind_names[__builtin_ctz(info->kinds)],
                    display_kind_names[display->kind]);
    if (value && !check_value(option, value, err))
        return FAIL_AT(err, "--%s", info->name);

    char *copy = memory_text(value);

    free(display->options[option]);
    display->options[option] = copy;
    return true;
}

bool display_says(const struct display *display, enum display_option option, const char *value)
{
    return display->options[option] && strcmp(display->options[option], value) == 0;
}

uint64_t display_number(const struct display *display, enum display_option option,
                        uint64_t otherwise)
{
    struct error ignored;

    if (display->options[option])
        units_parse_whole(display->options[option], 0, UINT64_MAX, &otherwise, &ignored);
    return otherwise;
}

uint64_t display_mask(const struct display *display)
{
    const char *text = display->options[DISPLAY_MASK];

    return text && parts_of_id(text) ? parts_of_id(text)
                                     : display_number(display, DISPLAY_MASK, UINT64_MAX);
}

bool display_has_array(const struct display *display)
{
    return display->options[DISPLAY_COUNTERS] || display->options[DISPLAY_REPLACE];
}

bool display_check(const struct display *display, struct error *err)
{
    char *const *given = display->options;
    const char *kind = display_kind_names[display->kind];
    const char *what = display->kind == DISPLAY_WORDMAP ? "word" : "signal";

    if (display->signals.count == 0 && display->kind != DISPLAY_ACTIVITY &&
        display->kind != DISPLAY_STATE)
        return FAIL(err, "%s needs a %s to measure; \"pdu probes\" lists the source's", kind, what);
    if (display->signals.count > 1 && display->kind >= DISPLAY_SPECTRUM)
        return FAIL(err, "%s takes one %s, but \"%.60s\" is a second; put an expression in quotes",
                    kind, what, display->signals.items[1]);
    if (given[DISPLAY_PERIOD] && given[DISPLAY_TO])
        return FAIL(err, "--period and --to time different things; give one of them");
    if (given[DISPLAY_PAIR] && !given[DISPLAY_TO])
        return FAIL(err, "--pair needs --to SIGNAL");
    if (given[DISPLAY_LATCH] && !given[DISPLAY_ON])
        return FAIL(err, "--latch needs --on SIGNAL");
    return true;
}

static bool take_words(struct word_reader *reader, struct display *out, struct error *err)
{
    while (words_next(reader)) {
        enum display_option option = display_find_option(reader->option);

        if (!*reader->option) {
            words_add(&out->signals, reader->word);
            continue;
        }
        if (option == DISPLAY_OPTIONS)
            return FAIL(err, "a display has no option --%s; \"pdu help %s\" lists them",
                        reader->option, display_kind_names[out->kind]);

        const char *value = words_value(reader, display_option_table[option].value, err);

        if (!value || !display_set(out, option, value, err))
            return false;
    }
    return display_check(out, err);
}

/* In a file, unlike in a shell, people write "--interval 10 ms" without quotes. */
static void join_units(word_list *words)
{
    for (size_t i = 2; i + 1 < words->count; i++) {
        char **word = &words->items[i];
        enum display_option option =
            text_starts_with(word[-1], "--") ? display_find_option(word[-1] + 2) : DISPLAY_OPTIONS;
        const char *form = option < DISPLAY_OPTIONS ? display_option_table[option].value : NULL;
        char *joined = memory_format("%s%s", word[0], word[1]);
        struct ratio seconds;

        if (form && strcmp(form, "TIME") == 0 && !word[0][strspn(word[0], "0123456789.")] &&
            !strpbrk(word[1], "0123456789") && units_parse_time_unit(joined, &seconds)) {
            free(word[0]);
            free(word[1]);
            word[0] = joined;
            memmove(word + 1, word + 2, (--words->count - i - 1) * sizeof *word);
        } else {
            free(joined);
        }
    }
}

bool display_parse(const char *line, struct display *out, struct error *err)
{
    word_list words = { 0 };
    bool sound = words_split(line, &words, err);

    join_units(&words);

    *out =
        (struct display){ .kind = words.count ? display_find_kind(words.items[0]) : DISPLAY_KINDS };
    if (sound && out->kind == DISPLAY_KINDS)
        sound = FAIL(err, "a display is one of activity, history, state, spectrum and wordmap");
    sound =
        sound &&
        take_words(&(struct word_reader){ .words = words.items, .count = words.count, .next = 1 },
                   out, err);
    if (!sound)
        display_free(out);
    words_free(&words);
    return sound;
}

static void add_options(struct buffer *text, const struct display *display)
{
    for (size_t i = 0; i < DISPLAY_OPTIONS; i++) {
        const char *value = display->options[i];
        bool attach = value && text_starts_with(value, "--");
        char *option = value ? memory_format("--%s%s%s", display_option_table[i].name,
                                             attach ? "=" : "", attach ? value : "")
                             : NULL;

        if (option)
            words_quote(text, option);
        if (option && !attach && display_option_table[i].value)
            words_quote(text, value);
        free(option);
    }
}

char *display_text(const struct display *display)
{
    struct buffer text = { 0 };
    bool dashes = false; /* a signal looks like an option, so the options must come first */

    for (size_t i = 0; i < display->signals.count; i++)
        dashes |= *display->signals.items[i] == '-';
    words_quote(&text, display_kind_names[display->kind]);
    if (dashes) {
        add_options(&text, display);
        words_quote(&text, "--");
    }
    for (size_t i = 0; i < display->signals.count; i++)
        words_quote(&text, display->signals.items[i]);
    if (!dashes)
        add_options(&text, display);
    return buffer_text(&text);
}
