/* The options of displays. The command line, the library, forms and programs all follow this. */
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "isa/opcodes.h"
#include "isa/spectrum_details.h"
#include "signals-lib/display.h"
#include "signals-lib/names/naming.h"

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

static bool check_mask(const char *value, struct error *err)
{
    return parts_of_id(value) || units_parse_whole(value, 1, UINT64_MAX, &(uint64_t){ 0 }, err) ||
           FAIL(err, "%s; hex digits follow 0x, and an event has source, kind, page and data",
                err->text);
}

static bool check_counters(const char *value, struct error *err)
{
    return units_parse_whole(value, 1, ISA_ARRAY_COUNTERS, &(uint64_t){ 0 }, err);
}

bool display_parse_percentage(const char *text, struct ratio *out)
{
    struct ratio percent;

    return units_scan_decimal(&text, &percent) && strcmp(text + (*text == ' '), "%") == 0 &&
           ratio_divide(percent, RATIO(100, 1), out);
}

static bool check_bin_start(const char *value, struct error *err)
{
    struct ratio share;

    if (!display_parse_percentage(value, &share))
        return units_parse_time(value, &(struct duration){ 0 }, err);
    return share.num <= share.den || FAIL(err, "a duty is at most 100%%");
}

static bool check_bin(const char *value, struct error *err)
{
    struct duration bin = { 0 };

    return check_bin_start(value, err) &&
           (display_parse_percentage(value, &bin.value) || units_parse_time(value, &bin, err)) &&
           (bin.value.num > 0 || FAIL(err, "it must be above 0"));
}

static bool check_listed(const char *value, struct error *err)
{
    return units_parse_whole(value, 1, SPECTRUM_LISTED, &(uint64_t){ 0 }, err);
}

/* clang-format off */
const struct display_option_info display_option_table[DISPLAY_OPTIONS] = {
    [DISPLAY_INTERVAL] = { "interval", "TIME", EFFECT_SELECTION, "one result every TIME",
        "Interval", "This display's own interval, such as 100ms.", .empty = "the console's" },
    [DISPLAY_PERIOD] = { "period", NULL, EFFECT_SUBJECT,
        "time from each rise to the next, not to its fall",
        "Time", .advice = "A pulse's width, from rise to fall; the period, from rise to rise; the "
        "delay to another signal; or the duty of each period." },
    [DISPLAY_TO] = { "to", "SIGNAL", EFFECT_SUBJECT,
        "time from each rise to the next rise of this one",
        "Delay to", DISPLAY_SIGNAL_ADVICE "Times from a rise of the signal to the next rise of this.",
        .empty = "nothing" },
    [DISPLAY_PAIR] = { "pair", "first|fifo", EFFECT_SUBJECT,
        "with --to: fifo queues pipelined requests",
        "Pairing", .advice = "For a delay: time from the first request that waits, or queue them all, "
        "first in, first out. Checked is first, but tells of requests that overlap." },
    [DISPLAY_DUTY] = { "duty", NULL, EFFECT_SUBJECT,
        .help = "the duty of each period; --bin is then a percentage" },
    [DISPLAY_ID] = { "id", "WORD", EFFECT_SUBJECT, "with --to: an answer ends the request with its number",
        "Number", "For a delay: the word that numbers a request. An answer ends the oldest request "
        "with its number.", .empty = "none" },
    [DISPLAY_TO_ID] = { "to-id", "WORD", EFFECT_SUBJECT, "the answer's number, if that is another word",
        "Answer's", "The word that has an answer's number.", .empty = "the same" },
    [DISPLAY_BY] = { "by", "WORD", EFFECT_SUBJECT, "one spectrum for each value that this has as they begin",
        "Key", "A word, such as a task's number: a table has a row for each value that it has as a "
        "duration begins.", .empty = "none" },
    [DISPLAY_WORST] = { "worst", "N", EFFECT_COUNTING, "also list the N longest of the run, finished or not",
        "Longest", "How many of the run's longest durations to list.", "none", check_listed },
    [DISPLAY_SHORTEST] = { "shortest", "N", EFFECT_COUNTING, "also list the N shortest",
        "Shortest", "How many of the run's shortest durations to list.", "none", check_listed },
    [DISPLAY_SHOW] = { "show", "WORD", EFFECT_COUNTING, "list this with each of those; may be repeated",
        "List with", "Signals and words, with commas between, to list as they were when each of those "
        "began.", "nothing", .repeats = true },
    [DISPLAY_BIN] = { "bin", "TIME", EFFECT_COUNTING, "the width of the 32 bins; else a round one",
        "Bin", "The width of each of the 32 bins, such as 10ms.", "a round one", check_bin },
    [DISPLAY_BIN_START] = { "bin-start", "TIME", EFFECT_COUNTING, "where the first bin starts",
        "First bin", "Where the first bin starts, such as 100us.", "as fits", check_bin_start },
    [DISPLAY_ON] = { "on", "SIGNAL", EFFECT_SUBJECT, "count at each rise of this; with --clock, each high cycle",
        "Strobe", DISPLAY_SIGNAL_ADVICE "The word is counted when it rises, or under a "
        "clock, in every cycle in which it is high.", .empty = "every change" },
    [DISPLAY_LATCH] = { "latch", "before|after", EFFECT_SUBJECT,
        "read the word a tick before that rise, or at it",
        "Read", .advice = "A tick before the strobe's rise, as a flip-flop does; or at it, for a "
        "slowly sampled bus." },
    [DISPLAY_GATE] = { "gate", "SIGNAL", EFFECT_SUBJECT, "count only while this is high",
        "Gate", DISPLAY_SIGNAL_ADVICE "The word is counted only while it is high.", .empty = "always" },
    [DISPLAY_MASK] = { "mask", "NUMBER", EFFECT_SUBJECT,
        "keep only these bits; of events, any of source,kind,page,data",
        "Mask", "The bits to keep, such as 0xff00; of events, any of source,kind,page,data.",
        "all bits", check_mask },
    [DISPLAY_COUNTERS] = { "counters", "N", EFFECT_COUNTING,
        "count in an array of N, and show its evictions", .check = check_counters },
    [DISPLAY_REPLACE] = { "replace", "fifo|lru|lfu", EFFECT_COUNTING,
        .help = "which counter of that array a new value takes" },
    [DISPLAY_TRANSITIONS] = { "transitions", NULL, EFFECT_SUBJECT,
        "count each change from one value to another",
        "Transitions", .advice = "Count each change from one value to another, as a state machine's "
        "table." },
    [DISPLAY_NAMES] = { "names", "LIST", EFFECT_COUNTING, "names for a word's values: '0:idle 1:net'",
        "Names", "Names for a word's values, such as 0:idle 1:net.", "the word's own",
        naming_check_list },
    [DISPLAY_ELF] = { "elf", "FILE", EFFECT_COUNTING, "name addresses by this program's symbols",
        "ELF file", "A program, whose symbols name the word's addresses.", .empty = "none" },
    [DISPLAY_WORD_BY] = { "by", "function|line|address", EFFECT_COUNTING,
        "with symbols: what is summed",
        "Sum by", .advice = "With symbols: add addresses up by function or by source line, or keep "
        "each apart." },
    [DISPLAY_TOP] = { "top", "N", EFFECT_SELECTION, "keep the N greatest values",
        "Top", "How many of the greatest values to list.", .empty = "all" },
    [DISPLAY_TRIGGER] = { "trigger", "SIGNAL", EFFECT_SUBJECT,
        "read the lines at each rise; with --clock, each high cycle",
        "Trigger", DISPLAY_SIGNAL_ADVICE "The lines are read when it rises, or under a "
        "clock, in every cycle in which it is high.", .empty = "only the t key" },
    [DISPLAY_COUNT] = { "count", "N", EFFECT_SELECTION, "for the first N triggers; else for one",
        "At most", "How many triggers an interval are kept: a whole number.", .empty = "16 an interval" },
    [DISPLAY_TIMING] = { "timing", NULL, EFFECT_COUNTING,
        .help = "hold each bus to its data sheet; a fail makes the status 1" },
    [DISPLAY_CLOCK] = { "clock", "SIGNAL", EFFECT_SUBJECT,
        "sample before each rise of this; count in cycles",
        "Clock", DISPLAY_SIGNAL_ADVICE "This display reads its signals before each rise, and its "
        "times are bare numbers of cycles.", .empty = "none" },
    [DISPLAY_MEASURE] = { "measure", "duty|pulses", EFFECT_STYLE, "what the bars show",
        "Measure", .advice = "The share of the time that a signal is high, or how often it rises." },
    [DISPLAY_WORD_MEASURE] = { "measure", "time|count", EFFECT_SELECTION,
        "what bars, shares and --top go by",
        "Measure", .advice = "For how long the word has each value, or how often it takes it. With a "
        "strobe there are only counts." },
    [DISPLAY_SCALE] = { "scale", "auto|full|log", EFFECT_STYLE,
        "their height: automatic gain, up to 100%, or log",
        "Scale", .advice = "The y axis: automatic gain, always up to 100%, or logarithmic." },
    [DISPLAY_AXIS] = { "axis", "linear|log", EFFECT_STYLE,
        "draw the bins, or all durations on a log axis",
        "Time axis", .advice = "The 32 bins, or all durations on a logarithmic axis." },
    [DISPLAY_TITLE] = { "title", "TEXT", EFFECT_STYLE, "a heading for the picture",
        "Title", "Any text, to head the picture.", .empty = "none" },
};
/* clang-format on */

enum display_option display_find_option(enum display_kind kind, const char *name)
{
    enum display_option found = DISPLAY_OPTIONS;

    for (enum display_option option = 0; option < DISPLAY_OPTIONS; option++)
        if (strcmp(display_option_table[option].name, name) == 0 &&
            (found == DISPLAY_OPTIONS ||
             (kind < DISPLAY_KINDS && display_kind_takes(kind, option))))
            found = option;
    return found;
}

bool display_option_takes(enum display_option option, const char *form)
{
    return display_option_table[option].value &&
           strcmp(display_option_table[option].value, form) == 0;
}

bool display_option_takes_signals(enum display_option option)
{
    return display_option_takes(option, "SIGNAL") || display_option_takes(option, "WORD");
}

/* Up to the first comma outside brackets and quotes. */
static size_t item_length(const char *text)
{
    size_t length = 0;
    bool quoted = false;

    for (int depth = 0; text[length] && (text[length] != ',' || depth > 0 || quoted); length++) {
        quoted ^= text[length] == '"';
        depth += quoted ? 0 : !!strchr("({[", text[length]) - !!strchr(")}]", text[length]);
    }
    return length;
}

size_t display_split(const struct display *display, enum display_option option, word_list *out)
{
    bool repeats = display_option_table[option].repeats;
    size_t count = 0;

    for (const char *text = display->options[option]; text; count++) {
        size_t length = repeats ? item_length(text) : strlen(text);
        char *item = out ? memory_slice(text, length) : NULL;

        if (out)
            words_add(out, repeats ? text_trim(item) : item);
        free(item);
        text = text[length] ? text + length + 1 : NULL;
    }
    return count;
}

size_t display_listed(const struct display *display)
{
    return MAX(display_number(display, DISPLAY_WORST, 0),
               display_number(display, DISPLAY_SHORTEST, 0));
}

bool display_option_check(enum display_option option, const char *value, struct error *err)
{
    const struct display_option_info *info = &display_option_table[option];
    struct duration time;

    if (info->check)
        return info->check(value, err);
    if (display_option_takes(option, "TIME"))
        return units_parse_time(value, &time, err) &&
               (time.value.num > 0 || FAIL(err, "it must be above 0"));
    if (display_option_takes(option, "N"))
        return units_parse_whole(value, 1, UINT64_MAX, &(uint64_t){ 0 }, err);
    return !info->value || !strchr(info->value, '|') || text_is_one_of(value, info->value) ||
           FAIL(err, "\"%.60s\" is not one of %s", value, info->value);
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

bool display_gives_names(const struct display *display)
{
    return display->options[DISPLAY_NAMES] || display->options[DISPLAY_ELF];
}

bool display_goes_by_time(const struct display *display)
{
    return !display->options[DISPLAY_ON] && !display->options[DISPLAY_TRANSITIONS] &&
           !display_says(display, DISPLAY_WORD_MEASURE, "count");
}
