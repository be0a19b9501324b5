/* pdu compare. A run that is cut short or damaged is compared as far as it goes, and is a fault. */
#include "pdu/report/compare.h"

#include <string.h>
#include <unistd.h>

#include "pdu/commands/command.h"
#include "pdu/os/interrupt.h"
#include "pdu/output/messages.h"

#define CAPTURE_GROUPS (GROUP_SOURCE | GROUP_CLOCK | GROUP_RANGE | GROUP_LIBRARY | GROUP_LINK)

struct reader {
    const struct invocation *call;
    struct comparison *comparison;
    display_list displays; /* a diskette's, to measure the same on a capture */
    struct error fault;    /* the first that left a run unfinished */
};

static void note_fault(struct reader *reader, const struct error *fault)
{
    if (!*reader->fault.text)
        reader->fault = *fault;
}

static bool is_compared(const struct display *display)
{
    return run_totals_cover_any(measurements[display->kind]->records);
}

static void keep_displays(struct reader *reader, const struct contents *contents)
{
    unsigned noted = 0;

    for (size_t i = 0; i < contents->plan_count; i++) {
        const struct plan *plan = contents->plans[i];

        if (!is_compared(&plan->display)) {
            if (reader->comparison->limits.count > 0 && !(noted >> plan->display.kind & 1))
                notes_say(&messages_notes, "%.200s: its %s records are not compared",
                          contents->path, measurement_of(plan)->name);
            noted |= 1U << plan->display.kind;
            continue;
        }

        struct display display = display_copy(&plan->display);

        words_free(&display.expectations);
        ARRAY_PUSH(reader->displays, display);
    }
}

static bool read_diskette(struct reader *reader, struct compared_run *run, struct error *err)
{
    struct origin_settings settings = { .source = { .name = run->path },
                                        .needs = ORIGIN_SEEKS,
                                        .listener = { .notes = &messages_notes } };
    struct origin *origin = origin_open(&settings, err);
    bool ok = origin && run_totals_read(&run->totals, origin, err);

    if (ok)
        keep_displays(reader, origin->contents);
    if (ok && !origin_check_whole(origin, err))
        note_fault(reader, err);
    origin_close(origin);
    return ok;
}

/* The library's displays that expect something. They are borrowed, and the list is the caller's. */
static display_list list_gated(const struct library *library)
{
    display_list gated = { 0 };

    for (size_t i = 0; library && i < library_line_count(library); i++)
        if (library_shows(library, i) && library_line(library, i)->display.expectations.count > 0)
            ARRAY_PUSH(gated, library_line(library, i)->display);
    return gated;
}

static void list_left_out(const struct library *library, word_list *out)
{
    for (size_t i = 0; i < library_line_count(library); i++) {
        const struct display *display = &library_line(library, i)->display;

        if (library_shows(library, i) && !is_compared(display) && display->expectations.count == 0)
            ARRAY_PUSH(*out, display_text(display));
    }
}

/* The job has its displays and gates. */
static void run_job(struct reader *reader, struct job *job, const struct library *library,
                    struct compared_run *run, struct error *err)
{
    job->output = run_totals_output(&run->totals);
    job->show_progress = command_show_progress;
    job->origin =
        (struct origin_settings){ .source.name = run->path, .listener.notes = &messages_notes };

    bool ok =
        library && (run->recorded || options_origin(reader->call, run->path, &job->origin, err));

    job->origin.library = library;
    job->origin.needs = run->recorded ? ORIGIN_SEEKS : ORIGIN_WIRES;
    if (!ok || !job_run(job, err)) {
        if (!strstr(err->text, run->path))
            error_prefix(err, "%.200s", run->path);
        note_fault(reader, err);
    }
    output_free(job->output);
}

/* Where a diskette says what is compared, the library's expectations need a pass of their own. */
static void test_expectations(struct reader *reader, const struct compared_run *run)
{
    struct error err;
    struct library *library = options_library(reader->call, run->path, &err);
    display_list gated = list_gated(library);
    struct compared_run again = { run->path, .recorded = run->recorded };
    struct job job = { .displays = gated.items,
                       .display_count = gated.count,
                       .gates = reader->call->gates };

    if (!library || gated.count > 0)
        run_job(reader, &job, library, &again, &err);
    run_totals_free(&again.totals);
    free(gated.items);
    library_free(library);
}

static bool measure_capture(struct reader *reader, struct compared_run *run, struct error *err)
{
    struct library *library = options_library(reader->call, run->path, err);
    bool judged = library && run == &reader->comparison->b && reader->displays.count == 0;
    display_list gated = list_gated(judged ? library : NULL);
    struct job job = { .displays = reader->displays.items,
                       .display_count = reader->displays.count,
                       .few_states = gated.count == 0,
                       .gates = judged ? reader->call->gates : NULL };

    if (judged)
        list_left_out(library, &reader->comparison->left_out);
    run_job(reader, &job, library, run, err);
    free(gated.items);
    library_free(library);
    if (interrupt_is_pending())
        return FAIL(err, "interrupted before the end of %s; an endless source needs --for",
                    run->path);
    return run->totals.finished;
}

static bool check_clock(const struct reader *reader, const struct compared_run *diskette,
                        const struct compared_run *capture, struct error *err)
{
    bool cycles = diskette->totals.info.timebase.cycles;

    if (!diskette->recorded || capture->recorded || cycles == !!reader->call->options[OPTION_CLOCK])
        return true;
    return FAIL(err,
                cycles ? "%.200s counts in cycles; add --clock SIGNAL, to measure %.200s alike"
                       : "%.200s counts in seconds; leave out --clock, to measure %.200s alike",
                diskette->path, capture->path);
}

/* Diskettes come first, since they say what to measure on a capture. */
static bool read_runs(struct reader *reader, struct compared_run *a, struct compared_run *b,
                      struct error *err)
{
    a->recorded = origin_abilities(a->path) & ORIGIN_SEEKS;
    b->recorded = origin_abilities(b->path) & ORIGIN_SEEKS;

    const char *stray = options_first_of(reader->call, CAPTURE_GROUPS);

    if (stray && a->recorded && b->recorded)
        return FAIL(err, "--%s is for a capture, and both runs are diskettes; leave it out", stray);

    bool ok = (!a->recorded || read_diskette(reader, a, err)) &&
              (!b->recorded || read_diskette(reader, b, err)) && check_clock(reader, a, b, err) &&
              check_clock(reader, b, a, err) && (a->recorded || measure_capture(reader, a, err)) &&
              (b->recorded || measure_capture(reader, b, err));

    if (ok && a->recorded != b->recorded && (b->recorded || reader->displays.count > 0))
        test_expectations(reader, b);
    return ok;
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    struct comparison comparison = { .a = { .path = call->arguments.items[1] },
                                     .b = { .path = call->arguments.items[2] } };
    struct reader reader = { call, .comparison = &comparison };
    struct output *output = output_new(call->options[OPTION_FORMAT], STDOUT_FILENO, NULL);
    bool ok =
        limits_parse(call->options[OPTION_TOLERANCE], &call->limits, &comparison.limits, err) &&
        read_runs(&reader, &comparison.a, &comparison.b, err);

    if (ok) {
        ok = comparison_judge(&comparison, call->gates, err) && !*reader.fault.text;
        comparison_print(&comparison, output);
        output_flush(output, &(struct error){ 0 });
        if (*reader.fault.text)
            *err = reader.fault;
    }
    comparison_free(&comparison);
    for (size_t i = 0; i < reader.displays.count; i++)
        display_free(&reader.displays.items[i]);
    free(reader.displays.items);
    return command_finish(output, ok, err);
}

const struct command compare_command = {
    .name = "compare",
    .synopsis = "A B [--tolerance PERCENT] [--limit BOUND]",
    .summary = "two captures or diskettes side by side; status 1 if they differ by more",
    .example = "pdu compare before.dsk after.vcd --tolerance 5% --limit 'max +10%'",
    .least = 2,
    .most = 2,
    .groups = GROUP_COMPARE | GROUP_FORMAT | GROUP_JUNIT | CAPTURE_GROUPS,
    .run = run,
};
