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
    ARRAY(struct display) displays; /* a diskette's, to measure the same on a capture */
    struct error fault;             /* the first that left a run unfinished */
};

static void note_fault(struct reader *reader, const struct error *fault)
{
    if (!*reader->fault.text)
        reader->fault = *fault;
}

static void keep_displays(struct reader *reader, const struct contents *contents)
{
    for (size_t i = 0; i < contents->plan_count; i++) {
        if (!run_totals_cover(records_of(contents->plans[i])->results[0]))
            continue;

        struct display display = display_copy(&contents->plans[i]->display);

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

static bool measure_capture(struct reader *reader, struct compared_run *run, struct error *err)
{
    struct job job = { .displays = reader->displays.items,
                       .display_count = reader->displays.count,
                       .few_states = true,
                       .output = run_totals_output(&run->totals),
                       .show_progress = command_show_progress };
    struct library *library = options_origin(reader->call, run->path, &job.origin, err)
                                  ? options_library(reader->call, run->path, err)
                                  : NULL;

    job.origin.library = library;
    job.origin.needs = ORIGIN_WIRES;
    if (!library || !job_run(&job, err)) {
        if (!strstr(err->text, run->path))
            error_prefix(err, "%.200s", run->path);
        note_fault(reader, err);
    }
    output_free(job.output);
    library_free(library);
    if (interrupt_is_pending())
        return FAIL(err, "interrupted before the end of %s; an endless source needs --for",
                    run->path);
    return run->totals.finished;
}

/* Diskettes come first, since they say what to measure on a capture. */
static bool read_runs(struct reader *reader, struct compared_run *a, struct compared_run *b,
                      struct error *err)
{
    a->recorded = origin_abilities(a->path) & ORIGIN_SEEKS;
    b->recorded = origin_abilities(b->path) & ORIGIN_SEEKS;
    for (size_t i = 0; a->recorded && b->recorded && i < OPTIONS; i++)
        if (reader->call->options[i] && (option_table[i].group & CAPTURE_GROUPS))
            return FAIL(err, "--%s is for a capture, and both runs are diskettes; leave it out",
                        option_table[i].name);
    return (!a->recorded || read_diskette(reader, a, err)) &&
           (!b->recorded || read_diskette(reader, b, err)) &&
           (a->recorded || measure_capture(reader, a, err)) &&
           (b->recorded || measure_capture(reader, b, err));
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    struct reader reader = { .call = call };
    struct comparison comparison = { .a = { .path = call->arguments.items[1] },
                                     .b = { .path = call->arguments.items[2] } };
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
