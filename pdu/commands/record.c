/* pdu record: every display of the library, in one pass, onto a diskette. */
#include "pdu/commands/record.h"

#include <string.h>
#include <unistd.h>

#include "base/lines.h"
#include "pdu/commands/command.h"
#include "pdu/fleet/address.h"
#include "pdu/fleet/metrics.h"
#include "pdu/fleet/watch.h"
#include "pdu/output/messages.h"
#include "pdu/output/recording.h"

typedef struct {
    struct display *items;
    size_t count, capacity;
    word_list texts; /* of each */
} display_list;

static bool parse_volumes(const char *const *given, struct recorder_settings *out,
                          struct error *err)
{
    if (given[OPTION_VOLUME_SIZE] &&
        !units_parse_size(given[OPTION_VOLUME_SIZE], &out->volume_size, err))
        return FAIL_AT(err, "--volume-size");
    if (given[OPTION_VOLUME_SIZE] && out->volume_size < RECORDER_VOLUME_LEAST)
        return FAIL(err, "--volume-size: that holds next to nothing; give %" PRIu64 "kB or more",
                    RECORDER_VOLUME_LEAST / 1000);
    if (given[OPTION_KEEP] && !given[OPTION_VOLUME_SIZE])
        return FAIL(err, "--keep counts volumes; give --volume-size too");
    if (given[OPTION_KEEP] &&
        !units_parse_whole(given[OPTION_KEEP], 2, UINT32_MAX, &out->keep, err))
        return FAIL_AT(err, "--keep");
    return true;
}

bool record_settings(const struct invocation *call, const char *path, struct recorder_settings *out,
                     struct error *err)
{
    const char *const *given = call->options;

    *out = (struct recorder_settings){ .path = path,
                                       .label = given[OPTION_LABEL],
                                       .force = given[OPTION_FORCE] != NULL,
                                       .append = given[OPTION_APPEND] != NULL };
    for (size_t i = 0; !path && i < OPTIONS; i++)
        if (given[i] && (option_table[i].group & GROUP_DISKETTE))
            return FAIL(err, "--%s is about a diskette; give --record FILE too",
                        option_table[i].name);
    if (path && (!*path || strcmp(path, "-") == 0))
        return FAIL(err, "a diskette is a file; give it a name, such as run.dsk");
    if (out->append && call->arguments.count > 1 && address_looks_back(call->arguments.items[1]))
        return FAIL(err, "with since, --append would record some results twice; leave one out");
    if (out->force && out->append)
        return FAIL(err, "--force replaces a diskette and --append continues it; give one of them");
    return parse_volumes(given, out, err);
}

/* False if it is there already. */
static bool add_text(word_list *texts, const struct display *display)
{
    char *text = display_text(display);

    for (size_t i = 0; i < texts->count; i++) {
        if (strcmp(text, texts->items[i]) == 0) {
            free(text);
            return false;
        }
    }
    ARRAY_PUSH(*texts, text);
    return true;
}

/* Takes the display over. A diskette knows a display by its words, so a repeat is left out. */
static bool add_display(display_list *displays, struct display display, const char *interval,
                        struct error *err)
{
    bool sound = !interval || display_set(&display, DISPLAY_INTERVAL, interval, err);

    if (sound && add_text(&displays->texts, &display))
        ARRAY_PUSH(*displays, display);
    else
        display_free(&display);
    return sound;
}

/*
 * Nobody asked for these states, and their trigger may come thousands of times a second. A job gets
 * few of them, and none if it is sparing with states already.
 */
static bool add_suggestions(const struct invocation *call, struct job *job, display_list *displays,
                            struct error *err)
{
    const char *interval = call->display_options[DISPLAY_INTERVAL];
    const char *source = job->source.name;
    /* A capture suggests none, and a pipe opens only once. */
    bool capture = strcmp(source, "-") == 0 || access(source, F_OK) == 0;
    struct master *master = NULL;
    struct feed *feed = capture ? NULL : command_open(call, source, job->library, &master, err);
    char *lines = memory_text(feed ? feed->info.displays : "");
    bool sound = capture || feed;
    struct display display;

    for (char *rest = lines; feed && sound && *rest;) {
        if (!plan_take_suggestion(lines_next(&rest), &feed->scope, !interval, &display))
            continue;
        if (display.kind == DISPLAY_STATE && job->few_states)
            display_free(&display);
        else
            sound = add_display(displays, display, interval, err);
    }
    job->few_states = true;
    free(lines);
    feed_close(feed);
    master_free(master);
    return sound;
}

/* The library's; or else what the source suggests; or else the activity of every probe. */
static bool choose_displays(const struct invocation *call, struct job *job, display_list *displays,
                            struct error *err)
{
    const char *interval = call->display_options[DISPLAY_INTERVAL];

    for (size_t i = 0; i < library_line_count(job->library); i++)
        if (library_shows(job->library, i) &&
            !add_display(displays, display_copy(&library_line(job->library, i)->display), interval,
                         err))
            return false;
    if (displays->count == 0 && !add_suggestions(call, job, displays, err))
        return false;
    return displays->count > 0 ||
           add_display(displays, (struct display){ .kind = DISPLAY_ACTIVITY }, interval, err);
}

static bool measure(const struct invocation *call, const char *usual, struct job *job,
                    struct error *err)
{
    display_list displays = { 0 };
    bool sound = choose_displays(call, job, &displays, err);

    for (size_t i = 0; sound && usual && i < displays.count; i++)
        if (displays.items[i].kind != DISPLAY_STATE && !displays.items[i].options[DISPLAY_INTERVAL])
            sound = display_set(&displays.items[i], DISPLAY_INTERVAL, usual, err);
    job->state_interval = call->display_options[DISPLAY_INTERVAL];
    job->displays = displays.items;
    job->display_count = displays.count;
    job->master = sound ? options_master(call, job->source.name, err) : NULL;
    sound = job->master && job_run(job, err);
    master_free(job->master);
    for (size_t i = 0; i < displays.count; i++)
        display_free(&displays.items[i]);
    free(displays.items);
    words_free(&displays.texts);
    return sound;
}

static bool watch(const struct invocation *call, const struct job *job, struct error *err)
{
    for (size_t i = 0; i < DISPLAY_OPTIONS; i++)
        if (call->display_options[i])
            return FAIL(err, "a fleet is recorded as its nodes publish it; leave --%s out",
                        display_option_table[i].name);
    return options_check_unwired(call, job->source.name, 0, err) &&
           watch_run(job, job->output, err);
}

bool record_library(const struct invocation *call, const char *path, const char *usual,
                    struct job *job, struct error *err)
{
    const char *source = call->arguments.items[1];
    struct recorder_settings settings;
    bool sound = record_settings(call, path, &settings, err) &&
                 options_source(call, source, &job->source, err);
    struct library *library = sound ? options_library(call, source, err) : NULL;

    job->start = call->options[OPTION_START];
    job->length = call->options[OPTION_FOR];
    job->notes = &messages_notes;
    job->library = library;
    if (library && path)
        job->output = recording_new(&settings, library, job->output);
    sound = library &&
            metrics_add_output(call->options[OPTION_METRICS], &job->output, job->notes, err) &&
            (address_is_fleet(source) ? watch(call, job, err) : measure(call, usual, job, err));
    library_free(library);
    return sound;
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    struct job job = { .piecemeal = true, .show_progress = messages_show_progress };
    bool sound = record_library(call, call->arguments.items[2], NULL, &job, err);

    return job.output ? command_finish(job.output, sound, err) : VERDICT_FAULT;
}

const struct command record_command = {
    .name = "record",
    .synopsis = "SOURCE FILE",
    .summary = "every display of the library, in one pass, onto a diskette",
    .example = "pdu record sim:dualcpu week.dsk --append --volume-size 100MB --keep 10",
    .least = 2,
    .most = 2,
    .groups = GROUP_SOURCE | GROUP_CLOCK | GROUP_STRETCH | GROUP_LIBRARY | GROUP_LINK |
              GROUP_DISKETTE | GROUP_METRICS,
    .run = run,
    .display_options = COMMAND_TAKES(INTERVAL),
    .instead = "a display in the library can have that",
};
