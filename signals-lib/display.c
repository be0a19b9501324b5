#include "signals-lib/display.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "signals-lib/results/expectation.h"

#define AS_ROW(NAME, name) [DISPLAY_##NAME] = &name##_measurement,
const struct measurement_class *const measurements[DISPLAY_KINDS] = { DISPLAY_KIND_LIST(AS_ROW) };

void display_free(struct display *display)
{
    words_free(&display->signals);
    words_free(&display->expectations);
    for (size_t i = 0; i < DISPLAY_OPTIONS; i++) {
        free(display->options[i]);
        display->options[i] = NULL;
    }
}

struct display display_copy(const struct display *display)
{
    struct display copy = { .kind = display->kind };

    words_add_all(&copy.signals, &display->signals);
    words_add_all(&copy.expectations, &display->expectations);
    for (size_t i = 0; i < DISPLAY_OPTIONS; i++)
        copy.options[i] = memory_text(display->options[i]);
    return copy;
}

enum display_kind display_find_kind(const char *name)
{
    enum display_kind kind = 0;

    while (kind < DISPLAY_KINDS && strcmp(measurements[kind]->name, name) != 0)
        kind++;
    return kind;
}

struct error display_kind_list(void)
{
    struct error list = { 0 };

    for (enum display_kind kind = 0; kind < DISPLAY_KINDS; kind++)
        error_set(&list, "%s%s%s", list.text,
                  kind == 0                  ? ""
                  : kind + 1 < DISPLAY_KINDS ? ", "
                                             : " and ",
                  measurements[kind]->name);
    return list;
}

bool display_kind_takes(enum display_kind kind, enum display_option option)
{
    const enum display_option *each = measurements[kind]->options;

    while (*each != DISPLAY_OPTIONS && *each != option)
        each++;
    return *each == option;
}

static bool refuse_option(enum display_kind kind, enum display_option option, struct error *err)
{
    enum display_kind owner = 0;

    while (!display_kind_takes(owner, option))
        owner++;
    return FAIL(err, "--%s is an option of %s, not of %s; leave it out",
                display_option_table[option].name, measurements[owner]->name,
                measurements[kind]->name);
}

bool display_set(struct display *display, enum display_option option, const char *value,
                 struct error *err)
{
    if (value && !display_kind_takes(display->kind, option))
        return refuse_option(display->kind, option, err);
    if (value && !display_option_check(option, value, err))
        return FAIL_AT(err, "--%s", display_option_table[option].name);

    char *copy = memory_text(value);

    free(display->options[option]);
    display->options[option] = copy;
    return true;
}

bool display_add(struct display *display, enum display_option option, const char *value,
                 struct error *err)
{
    const char *had = display_option_table[option].repeats ? display->options[option] : NULL;
    char *all = memory_format("%s%s%s", had ? had : "", had ? ", " : "", value);
    bool ok = display_set(display, option, all, err);

    free(all);
    return ok;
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

bool display_option_agrees(const struct display *a, const struct display *b,
                           enum display_option option)
{
    return b->options[option] ? display_says(a, option, b->options[option]) : !a->options[option];
}

bool display_check(const struct display *display, struct error *err)
{
    const struct measurement_class *class = measurements[display->kind];
    const char *what = class->takes_words ? "signal or word" : "signal";

    if (display->signals.count == 0 && class->arguments != ARGUMENTS_ANY)
        return FAIL(err, "%s needs a %s to measure; \"pdu probes\" lists the source's", class->name,
                    what);
    if (display->signals.count > 1 && class->arguments == ARGUMENTS_ONE)
        return FAIL(err, "%s takes one %s, but \"%.60s\" is a second; put an expression in quotes",
                    class->name, what, display->signals.items[1]);
    if (display->options[DISPLAY_NAMES] && display->options[DISPLAY_ELF])
        return FAIL(err,
                    "--names and --elf both name the word's values; give one, and write another "
                    "word's with it, as in 'task names 0:idle 1:net'");
    for (size_t i = 0; i < display->expectations.count; i++) {
        struct expectation expectation;

        if (!expectation_parse(display->expectations.items[i], display, NULL, &expectation, err))
            return false;
        expectation_free(&expectation);
    }
    return !class->check || class->check(display, err);
}

static bool take_words(struct word_reader *reader, struct display *out, struct error *err)
{
    while (words_next(reader)) {
        enum display_option option = display_find_option(out->kind, reader->option);

        if (!*reader->option) {
            words_add(&out->signals, reader->word);
            continue;
        }
        if (strcmp(reader->option, "expect") == 0) {
            const char *text = words_value(reader, "CONDITION", err);

            if (!text)
                return false;
            words_add(&out->expectations, text);
            continue;
        }
        if (option == DISPLAY_OPTIONS)
            return FAIL(err, "a display has no option --%s; \"pdu help %s\" lists them",
                        reader->option, measurements[out->kind]->name);
        if (out->options[option] && !display_option_table[option].repeats)
            return words_refuse_repeat(reader, err);

        const char *value = words_value(reader, display_option_table[option].value, err);

        if (!value || !display_add(out, option, value, err))
            return false;
    }
    return display_check(out, err);
}

/* In a file, unlike in a shell, people write "--interval 10 ms" without quotes. */
static void join_units(word_list *words)
{
    for (size_t i = 2; i + 1 < words->count; i++) {
        char **word = &words->items[i];
        enum display_option option = text_starts_with(word[-1], "--")
                                         ? display_find_option(DISPLAY_KINDS, word[-1] + 2)
                                         : DISPLAY_OPTIONS;
        char *joined = memory_format("%s%s", word[0], word[1]);
        struct ratio seconds;

        if (option < DISPLAY_OPTIONS && display_option_takes(option, "TIME") &&
            !word[0][strspn(word[0], "0123456789.")] && !strpbrk(word[1], "0123456789") &&
            units_parse_time_unit(joined, &seconds)) {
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
    bool ok = words_split(line, &words, err);

    join_units(&words);

    *out =
        (struct display){ .kind = words.count ? display_find_kind(words.items[0]) : DISPLAY_KINDS };
    if (ok && out->kind == DISPLAY_KINDS)
        ok = FAIL(err, "a display is one of %s", display_kind_list().text);
    ok = ok &&
         take_words(&(struct word_reader){ .words = words.items, .count = words.count, .next = 1 },
                    out, err);
    if (!ok)
        display_free(out);
    words_free(&words);
    return ok;
}

static void add_option(struct buffer *text, const char *name, const char *value, bool takes_one)
{
    bool attach = text_starts_with(value, "--");
    char *option = memory_format("--%s%s%s", name, attach ? "=" : "", attach ? value : "");

    words_quote(text, option);
    if (!attach && takes_one)
        words_quote(text, value);
    free(option);
}

static void add_options(struct buffer *text, const struct display *display)
{
    for (size_t i = 0; i < DISPLAY_OPTIONS; i++)
        if (display->options[i])
            add_option(text, display_option_table[i].name, display->options[i],
                       display_option_table[i].value != NULL);
    for (size_t i = 0; i < display->expectations.count; i++)
        add_option(text, "expect", display->expectations.items[i], true);
}

char *display_text(const struct display *display)
{
    struct buffer text = { 0 };
    bool dashes = false; /* a signal looks like an option, so the options must come first */

    for (size_t i = 0; i < display->signals.count; i++)
        dashes |= *display->signals.items[i] == '-';
    words_quote(&text, measurements[display->kind]->name);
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
