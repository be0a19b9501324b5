/* pdu capture: the waveforms themselves, for a viewer. */
#include "pdu/measure/wires/capture.h"
#include "pdu/commands/command.h"
#include "pdu/output/messages.h"

#define USUAL_BUDGET UINT64_C(1000000000)

static bool make_display(const struct invocation *call, struct display *display, struct error *err)
{
    const char *trigger = call->display_options[DISPLAY_TRIGGER];

    for (size_t i = 3; i < call->arguments.count; i++)
        words_add(&display->signals, call->arguments.items[i]);
    if (!trigger && (call->options[OPTION_BEFORE] || call->options[OPTION_AFTER]))
        return FAIL(err, "--before and --after count from a trigger; add --trigger SIGNAL, or "
                         "use --start and --for");
    return display_set(display, DISPLAY_TRIGGER, trigger, err);
}

static bool open_series(const struct invocation *call, struct file_series **out, struct error *err)
{
    const char *const *given = call->options;
    uint64_t budget = USUAL_BUDGET;

    if (!given[OPTION_EVERY])
        return (!given[OPTION_BUDGET] && !given[OPTION_ROTATE]) ||
               FAIL(err, "--budget and --rotate are about numbered files; add --every");
    if (!given[OPTION_AFTER])
        return FAIL(err, "--every needs --trigger SIGNAL, and --after TIME to end each file");
    if (given[OPTION_FORCE])
        return FAIL(err, "--every replaces no file, since its numbers go on; leave out --force");
    if (given[OPTION_BUDGET] && !units_parse_size(given[OPTION_BUDGET], &budget, err))
        return FAIL_AT(err, "--budget");
    *out = file_series_open(call->arguments.items[2], budget, given[OPTION_ROTATE] != NULL, err);
    return *out != NULL;
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    const char *source = call->arguments.items[1];
    const char *path = call->arguments.items[2];
    struct display display = { .kind = DISPLAY_STATE };
    struct capture capture = {
        .display = &display,
        .before = call->options[OPTION_BEFORE],
        .after = call->options[OPTION_AFTER],
        .show_progress = messages_show_progress,
    };
    bool force = call->options[OPTION_FORCE] != NULL;
    bool ok = make_display(call, &display, err) && open_series(call, &capture.files, err) &&
              options_origin(call, source, &capture.origin, err);
    struct library *library = ok ? options_library(call, source, err) : NULL;

    path = capture.files ? file_series_next(capture.files) : path;
    capture.origin.library = library;
    capture.writer = library ? writer_new(path, force, &messages_notes, err) : NULL;
    ok = capture.writer && capture_run(&capture, err);
    writer_free(capture.writer);
    file_series_free(capture.files);
    library_free(library);
    display_free(&display);
    return ok ? VERDICT_DONE : VERDICT_FAULT;
}

const struct command capture_command = {
    .name = "capture",
    .synopsis = "SOURCE FILE [SIGNAL|WORD...] [--trigger SIGNAL [--every]]",
    .summary = "the waveforms themselves, as .vcd, .fst or .sr",
    .example =
        "pdu capture bus.sr write.vcd 'A[15:0]' /WR --trigger '!/WR' --before 1us --after 4us",
    .least = 2,
    .most = SIZE_MAX,
    .groups = GROUP_SOURCE | GROUP_CLOCK | GROUP_RANGE | GROUP_LIBRARY | GROUP_LINK | GROUP_CAPTURE,
    .run = run,
    .display_options = COMMAND_TAKES(TRIGGER),
    .option_help = "save the time around the first rise of this",
};
