#include "pdu/options/options.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "frames/screen.h"
#include "pdu/fleet/address.h"
#include "pdu/os/inputs.h"
#include "pdu/os/library_file.h"
#include "pdu/output/messages.h"
#include "signals-lib/results/result.h"

static char record_types[256];

__attribute__((constructor)) static void list_record_types(void)
{
    size_t used = 0;

    for (size_t i = 0; result_type_at(i); i++)
        used += (size_t)snprintf(record_types + used, sizeof record_types - used, "%s|",
                                 result_type_at(i)->name);
    snprintf(record_types + used, sizeof record_types - used, "gap|alert|frame");
}

const struct option_info option_table[OPTIONS] = {
    [OPTION_FRAME] = { "frame", "NAME", GROUP_CONSOLE, "the frame to start in" },
    [OPTION_SPEED] = { "speed", "N", GROUP_CONSOLE | GROUP_PROGRAM,
                       "play N times as fast as real time; max is flat out" },
    [OPTION_THEME] = { "theme", SCREEN_THEMES, GROUP_CONSOLE | GROUP_WAVE, "the colours" },
    [OPTION_RESTRICTED] = { "restricted", NULL, GROUP_CONSOLE | GROUP_WAVE | GROUP_PROGRAM,
                            "write no file, start nothing, open no other source" },
    [OPTION_DISKETTE] = { "diskette", "FILE", GROUP_CONSOLE,
                          "offer this one in the Playback frame" },
    [OPTION_PROGRAM] = { "program", "FILE", GROUP_CONSOLE, "open this one in the Program frame" },
    [OPTION_SOURCE] = { "source", "PATTERN", GROUP_SIGNALS, "only for the sources that match" },
    [OPTION_INJECT] = { "inject", "UNIT", GROUP_DIAGNOSE,
                        "break that unit first, to prove the test" },
    [OPTION_SAVE] = { "save", NULL, GROUP_SCAN, "put the buses that were found into the library" },
    [OPTION_AT] = { "at", "TIME", GROUP_WAVE, "look at that time" },
    [OPTION_SPAN] = { "span", "TIME", GROUP_WAVE, "show that much" },
    [OPTION_WIDTH] = { "width", "N", GROUP_WAVE, "print it N columns wide, also on a terminal" },
    [OPTION_BEFORE] = { "before", "TIME", GROUP_CAPTURE, "start that long before the trigger" },
    [OPTION_AFTER] = { "after", "TIME", GROUP_CAPTURE, "end that long after it" },
    [OPTION_EVERY] = { "every", NULL, GROUP_CAPTURE,
                       "a numbered file for each event of the trigger" },
    [OPTION_BUDGET] = { "budget", "SIZE", GROUP_CAPTURE,
                        "end when those files take this much; 1GB" },
    [OPTION_ROTATE] = { "rotate", NULL, GROUP_CAPTURE, "go on then, and delete the oldest" },
    [OPTION_HTML] = { "html", "OUT", GROUP_REPORT, "write one page, with plots" },
    [OPTION_TOLERANCE] = { "tolerance", "PERCENT", GROUP_COMPARE, "fail beyond this change" },
    [OPTION_LIMIT] = { "limit", "BOUND", GROUP_COMPARE,
                       "fail beyond such as 'max +10%' or 'count -5%'" },
    [OPTION_EXPECT] = { "expect", "CONDITION", GROUP_EXPECT,
                        "fail unless every record meets such as 'max < 50us'" },
    [OPTION_SAIF] = { "saif", "FILE", GROUP_SAIF,
                      "also write the switching activity, for power tools" },
    [OPTION_JUNIT] = { "junit", "FILE", GROUP_JUNIT, "write a test case for each expectation" },
    [OPTION_NODE] = { "node", "NAME", GROUP_PUBLISH, "its signals become NAME/SIGNAL" },
    [OPTION_GROUP] = { "group", "NAME,...", GROUP_PUBLISH, "the groups that the node is in" },
    [OPTION_CHANGES] = { "changes", NULL, GROUP_PUBLISH, "leave out results that are as before" },
    [OPTION_ONLY] = { "only", "CONDITION", GROUP_PUBLISH,
                      "send that signal's display only while this holds" },
    [OPTION_OFFER] = { "offer", "PATTERN,...", GROUP_PUBLISH,
                       "let the fleet's rules use these actuators and outputs" },
    [OPTION_ALLOW_LEVELS] = { "allow-levels", NULL, GROUP_PUBLISH,
                              "let viewers change information levels" },
    [OPTION_SPOOL] = { "spool", "FILE", GROUP_PUBLISH, "where results wait for the servers" },
    [OPTION_SPOOL_SIZE] = { "spool-size", "SIZE", GROUP_PUBLISH, "how much may wait; 64MB" },
    [OPTION_REPLICA] = { "replica", "NAME", GROUP_REPLICA,
                         "on a fleet: of all copies with this name, one acts" },
    [OPTION_START] = { "start", "TIME", GROUP_RANGE, "report from that far into the source" },
    [OPTION_FOR] = { "for", "TIME", GROUP_RANGE, "stop after that much" },
    [OPTION_FORMAT] = { "format", "text|csv|json", GROUP_FORMAT, "a picture, or records" },
    [OPTION_UTC] = { "utc", NULL, GROUP_UTC, "give records and alerts their calendar time" },
    [OPTION_TYPE] = { "type", record_types, GROUP_PLAY, "only these" },
    [OPTION_DISPLAY] = { "display", "N", GROUP_PLAY, "only this display, counted from 1" },
    [OPTION_SEEK] = { "seek", "TIME", GROUP_PLACE, "start at that time, or at the \"end\"" },
    [OPTION_FIND] = { "find", "CONDITION", GROUP_PLAY, "only the intervals that meet it" },
    [OPTION_WORST] = { "worst", "SIGNAL", GROUP_PLAY,
                       "only the interval where it, or 'SIGNAL QUANTITY', is highest" },
    [OPTION_METRICS] = { "metrics", "[HOST:]PORT", GROUP_METRICS,
                         "serve Prometheus metrics; HOST is 127.0.0.1" },
    [OPTION_RECORD] = { "record", "FILE", GROUP_RECORD, "also write the results to a diskette" },
    [OPTION_LABEL] = { "label", "TEXT", GROUP_DISKETTE, "the diskette's label" },
    [OPTION_FORCE] = { "force", NULL, GROUP_DISKETTE | GROUP_CAPTURE | GROUP_REPORT,
                       "replace a file that is there" },
    [OPTION_APPEND] = { "append", NULL, GROUP_DISKETTE, "continue the diskette, after a gap" },
    [OPTION_VOLUME_SIZE] = { "volume-size", "SIZE", GROUP_DISKETTE,
                             "go on to the next numbered diskette at this size" },
    [OPTION_KEEP] = { "keep", "N", GROUP_DISKETTE, "keep only the newest N volumes" },
    [OPTION_EVIDENCE] = { "evidence", "SIZE", GROUP_DISKETTE,
                          "room for waveforms of what went wrong; 8MB" },
    [OPTION_CLOCK] = { "clock", "SIGNAL", GROUP_CLOCK,
                       "sample before each rise of this; count in cycles" },
    [OPTION_RESAMPLE] = { "resample", "RATE", GROUP_CLOCK, "sample at this rate" },
    [OPTION_ALSO] = { "also", "SOURCE", GROUP_SOURCE,
                      "join this live source too, on one time axis" },
    [OPTION_RAW] = { "raw", "N", GROUP_SOURCE, "the input is bare samples of N probes" },
    [OPTION_RATE] = { "rate", "RATE", GROUP_SOURCE, "the sample rate of input that states none" },
    [OPTION_THRESHOLD] = { "threshold", "VOLTS", GROUP_SOURCE,
                           "analog channels are high above this; or 1.5,CH2=0.9" },
    [OPTION_HYSTERESIS] = { "hysteresis", "VOLTS", GROUP_SOURCE,
                            "a band around the threshold, in which levels hold" },
    [OPTION_COLUMNS] = { "columns", "NAME=ROLE,...", GROUP_SOURCE,
                         "time, logic, analog, hex, decimal, signed, octal, binary, skip" },
    [OPTION_TIME_UNIT] = { "time-unit", "UNIT", GROUP_SOURCE,
                           "what a table's times count, such as ms" },
    [OPTION_DECIMAL] = { "decimal", HINT_DECIMALS, GROUP_SOURCE, "the decimal mark of a table" },
    [OPTION_DATES] = { "dates", HINT_DATE_ORDERS, GROUP_SOURCE,
                       "how a table writes such as 01/02/2026" },
    [OPTION_FOLLOW] = { "follow", NULL, GROUP_SOURCE | GROUP_PLACE,
                        "go on with a file that is still being written" },
    [OPTION_BACKLOG] = { "backlog", "SIZE", GROUP_SOURCE,
                         "how much of the source's past the DCU keeps" },
    [OPTION_LIBRARY] = { "library", "FILE", GROUP_LIBRARY,
                         "the signal library, in place of your own" },
    [OPTION_VIA] = { "via", "COMMAND", GROUP_LINK, "start the DCU through this, such as 'ssh pi'" },
    [OPTION_TRACE] = { "trace", NULL, GROUP_LINK, "print the traffic with the DCU, disassembled" },
    [OPTION_HELP] = { "help", NULL, GROUP_ANY, "explain the command" },
    [OPTION_VERSION] = { "version", NULL, GROUP_ANY, "print the version" },
};

static bool refuse_option(const struct word_reader *reader, struct error *err)
{
    struct suggestion near = { .typed = reader->option };

    for (size_t i = 0; i < OPTIONS; i++)
        suggestion_consider(&near, option_table[i].name);
    for (size_t i = 0; i < DISPLAY_OPTIONS; i++)
        suggestion_consider(&near, display_option_table[i].name);
    if (near.best)
        return FAIL(err, "there is no option %.60s; did you mean --%s?", reader->word, near.best);
    return FAIL(err, "there is no option %.60s; \"pdu help\" lists them, and -- ends them",
                reader->word);
}

static size_t find_option(const char *name)
{
    size_t index = 0;

    while (index < OPTIONS && strcmp(option_table[index].name, name) != 0)
        index++;
    return index;
}

/* A display's option goes before another of its name, such as playback's --worst. */
static bool is_of_display(const char *command, const char *name)
{
    enum display_kind kind = display_find_kind(command);

    return kind < DISPLAY_KINDS && display_find_option(kind, name) < DISPLAY_OPTIONS &&
           display_kind_takes(kind, display_find_option(kind, name));
}

const char *options_form(const char *command, const char *name)
{
    size_t option = find_option(name);
    enum display_option display = display_find_option(display_find_kind(command), name);

    if (option < OPTIONS && !is_of_display(command, name))
        return option_table[option].value;
    return display < DISPLAY_OPTIONS ? display_option_table[display].value : NULL;
}

/* NULL for an option that may be given only once. */
static word_list *list_of(struct invocation *call, size_t option)
{
    return option == OPTION_ALSO     ? &call->also
           : option == OPTION_EXPECT ? &call->expectations
           : option == OPTION_LIMIT  ? &call->limits
                                     : NULL;
}

static bool take_option(struct word_reader *reader, struct invocation *out, struct error *err)
{
    const char *name = strcmp(reader->option, "h") == 0 ? "help" : reader->option;
    size_t option = find_option(name);
    enum display_option display = display_find_option(DISPLAY_KINDS, name);

    if (option == OPTIONS && display == DISPLAY_OPTIONS)
        return refuse_option(reader, err);

    const char **place = option < OPTIONS ? &out->options[option] : &out->display_options[display];
    const char *form = options_form("", name);
    word_list *list = option == OPTIONS && display_option_table[display].repeats
                          ? &out->repeated[display]
                          : list_of(out, option);

    if (*place && !list)
        return words_refuse_repeat(reader, err);
    *place = words_value(reader, form, err);
    if (*place && option < OPTIONS && form && strchr(form, '|') && !text_is_one_of(*place, form))
        return FAIL(err, "--%s: \"%.60s\" is not one of %s", name, *place, form);
    if (*place && list)
        words_add(list, *place);
    return *place != NULL;
}

/* On wires, a lone display's --clock is that of the whole run. Here it picks what was recorded. */
static bool reads_diskette(const struct invocation *call)
{
    return call->arguments.count > 1 && origin_abilities(call->arguments.items[1]) == ORIGIN_SEEKS;
}

bool options_parse(char *const *words, size_t count, struct invocation *out, struct error *err)
{
    struct word_reader reader = { .words = words, .count = count };

    *out = (struct invocation){ 0 };
    for (size_t i = 0; i < count; i++)
        if (!address_check_secrets(words[i], err))
            return false;
    while (words_next(&reader)) {
        if (!*reader.option)
            words_add(&out->arguments, reader.word);
        else if (!take_option(&reader, out, err))
            return false;
    }
    for (size_t i = 0; out->arguments.count > 0 && i < OPTIONS; i++) {
        if (out->options[i] && is_of_display(out->arguments.items[0], option_table[i].name) &&
            (i != OPTION_CLOCK || reads_diskette(out))) {
            out->display_options[display_find_option(DISPLAY_KINDS, option_table[i].name)] =
                out->options[i];
            out->options[i] = NULL;
        }
    }
    return true;
}

void invocation_free(struct invocation *call)
{
    words_free(&call->arguments);
    words_free(&call->also);
    words_free(&call->expectations);
    words_free(&call->limits);
    for (size_t i = 0; i < DISPLAY_OPTIONS; i++)
        words_free(&call->repeated[i]);
}

const char *options_first_of(const struct invocation *call, unsigned groups)
{
    for (size_t i = 0; i < OPTIONS; i++)
        if (call->options[i] && (option_table[i].group & groups))
            return option_table[i].name;
    return NULL;
}

static bool options_source(const struct invocation *call, const char *name, struct feed_source *out,
                           struct error *err)
{
    const char *const *given = call->options;

    *out = (struct feed_source){ .name = name, .clock = given[OPTION_CLOCK] };
    if (given[OPTION_RAW] &&
        !units_parse_whole(given[OPTION_RAW], 1, ISA_RAW_PROBES, &out->raw, err))
        return FAIL_AT(err, "--raw");
    if (given[OPTION_RATE] && !units_parse_rate(given[OPTION_RATE], &out->rate, err))
        return FAIL_AT(err, "--rate");
    if (given[OPTION_RESAMPLE] && !units_parse_rate(given[OPTION_RESAMPLE], &out->resample, err))
        return FAIL_AT(err, "--resample");
    if (given[OPTION_BACKLOG] && !units_parse_size(given[OPTION_BACKLOG], &out->backlog, err))
        return FAIL_AT(err, "--backlog");
    for (enum hint hint = 0; hint < HINTS; hint++) {
        out->hints[hint] = given[find_option(hint_names[hint])];
        if (out->hints[hint] && !hints_set(&(struct hints){ 0 }, hint, out->hints[hint], err))
            return FAIL_AT(err, "--%s", hint_names[hint]);
    }
    if (given[OPTION_HYSTERESIS] && !given[OPTION_THRESHOLD])
        return FAIL(err, "--hysteresis is a band around a threshold; give --threshold too");
    if (given[OPTION_CLOCK] && given[OPTION_RESAMPLE])
        return FAIL(err, "--clock and --resample are both sampling clocks; give one of them");
    return !name || !(origin_abilities(name) & ORIGIN_WIRES) || inputs_add_source(name, err);
}

bool options_origin(const struct invocation *call, const char *name, struct origin_settings *out,
                    struct error *err)
{
    const char *const *given = call->options;
    unsigned abilities = name ? origin_abilities(name) : ORIGIN_WIRES;
    unsigned useless = (abilities & ORIGIN_WIRES ? 0 : GROUP_SOURCE | GROUP_CLOCK | GROUP_LINK) |
                       (abilities & ORIGIN_SEEKS ? GROUP_RECORD | GROUP_METRICS : 0);
    const char *stray = options_first_of(call, useless);

    if (stray && strcmp(stray, "follow") == 0)
        return FAIL(err, "--follow is for captures; \"pdu play\" follows a diskette");
    if (stray)
        return FAIL(err, "--%s needs wires, and %s holds only results; leave it out", stray, name);
    *out = (struct origin_settings){ .start = given[OPTION_START],
                                     .length = given[OPTION_FOR],
                                     .listener = { .notes = &messages_notes },
                                     .via = given[OPTION_VIA],
                                     .trace = given[OPTION_TRACE] ? &messages_trace : NULL };
    if (!options_source(call, name, &out->source, err))
        return false;
    out->source.restricted = given[OPTION_RESTRICTED] != NULL;
    return true;
}

char *options_library_path(const struct invocation *call)
{
    return call->options[OPTION_LIBRARY] ? memory_text(call->options[OPTION_LIBRARY])
                                         : library_file_default();
}

struct library *options_library(const struct invocation *call, const char *source,
                                struct error *err)
{
    char *path = options_library_path(call);
    struct library *library =
        library_file_load(path, source, call->options[OPTION_LIBRARY] != NULL, err);

    free(path);
    return library;
}

static bool parse_sizes(const char *const *given, struct recorder_settings *out, struct error *err)
{
    if (given[OPTION_VOLUME_SIZE] &&
        !units_parse_size(given[OPTION_VOLUME_SIZE], &out->volume_size, err))
        return FAIL_AT(err, "--volume-size");
    if (given[OPTION_VOLUME_SIZE] && out->volume_size < RECORDER_VOLUME_MIN)
        return FAIL(err, "--volume-size: that holds next to nothing; give %" PRIu64 "kB or more",
                    RECORDER_VOLUME_MIN / 1000);
    out->evidence_size = given[OPTION_EVIDENCE] ? 0 : RECORDER_EVIDENCE_USUAL;
    if (given[OPTION_EVIDENCE] && strcmp(given[OPTION_EVIDENCE], "0") != 0 &&
        !units_parse_size(given[OPTION_EVIDENCE], &out->evidence_size, err))
        return FAIL_AT(err, "--evidence");
    if (given[OPTION_KEEP] && !given[OPTION_VOLUME_SIZE])
        return FAIL(err, "--keep counts volumes; give --volume-size too");
    if (given[OPTION_KEEP] &&
        !units_parse_whole(given[OPTION_KEEP], 2, UINT32_MAX, &out->keep, err))
        return FAIL_AT(err, "--keep");
    return true;
}

bool options_diskette(const struct invocation *call, const char *path,
                      struct recorder_settings *out, struct error *err)
{
    const char *const *given = call->options;
    const char *stray = path ? NULL : options_first_of(call, GROUP_DISKETTE);

    *out = (struct recorder_settings){ .path = path,
                                       .label = given[OPTION_LABEL],
                                       .force = given[OPTION_FORCE] != NULL,
                                       .append = given[OPTION_APPEND] != NULL };
    if (stray && !(given[OPTION_SAIF] && strcmp(stray, "force") == 0))
        return FAIL(err, "--%s is about a diskette; give --record FILE too", stray);
    if (path && (!*path || strcmp(path, "-") == 0))
        return FAIL(err, "a diskette is a file; give it a name, such as run.dsk");
    if (out->append && call->arguments.count > 1 && address_looks_back(call->arguments.items[1]))
        return FAIL(err, "with since, --append would record some results twice; leave one out");
    if (out->force && out->append)
        return FAIL(err, "--force replaces a diskette and --append continues it; give one of them");
    return parse_sizes(given, out, err);
}
