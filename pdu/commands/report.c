/*
 * pdu report. Any source but a diskette is first recorded onto one, in a folder that is removed
 * afterwards. What is damaged or cut short is told of as far as it goes, and is a fault.
 */
#include "pdu/report/report.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "pdu/commands/command.h"
#include "pdu/commands/record.h"
#include "pdu/diskette/label.h"
#include "pdu/os/interrupt.h"
#include "pdu/os/output_file.h"
#include "pdu/output/messages.h"
#include "pdu/report/questions.h"

#define MEASURING_GROUPS                                                                    \
    (GROUP_SOURCE | GROUP_CLOCK | GROUP_RANGE | GROUP_LIBRARY | GROUP_LINK | GROUP_EXPECT | \
     GROUP_JUNIT)

struct scratch {
    char *folder, *diskette;
};

/* A set of volumes has no file of its own name, and one would hide it. */
static bool open_page(struct output_file *file, const struct invocation *call, struct error *err)
{
    const char *path = call->options[OPTION_HTML];

    if (origin_abilities(path) & ORIGIN_SEEKS)
        return FAIL(err, "%s is a diskette; choose another name", path);
    return inputs_add_source(call->arguments.items[1], err) &&
           output_file_open(file, path, call->options[OPTION_FORCE] != NULL, err);
}

static bool save_page(const struct report *report, struct output_file *file, struct error *err)
{
    struct buffer page = { 0 };

    report_add_html(report, &page);

    bool ok = fwrite(page.bytes, 1, page.size, file->stream) == page.size
                  ? output_file_commit(file, err)
                  : output_file_fail(file, err);

    buffer_free(&page);
    return ok;
}

static bool print_report(const struct report *report, struct error *err)
{
    struct buffer text = { 0 };

    report_add_text(report, &text);
    return command_print(&text, err) == VERDICT_DONE;
}

static bool report_on(const char *diskette, const struct report_run *run, struct output_file *page,
                      struct error *err)
{
    struct origin_settings settings = { .source.name = diskette,
                                        .needs = ORIGIN_SEEKS,
                                        .listener = { .go_on = run ? NULL : interrupt_is_absent,
                                                      .notes = run ? NULL : &messages_notes } };
    struct origin *origin = origin_open(&settings, err);
    struct report *report = origin ? report_new(origin, run, err) : NULL;
    bool ok = report && (page->stream ? save_page(report, page, err) : print_report(report, err)) &&
              (run || origin_check_whole(origin, err));

    report_free(report);
    origin_close(origin);
    return ok;
}

static bool make_scratch(struct scratch *scratch, struct error *err)
{
    const char *given = getenv("TMPDIR");
    const char *parent = given && *given ? given : "/tmp";

    scratch->folder = memory_format("%s/probetop-XXXXXX", parent);
    if (!mkdtemp(scratch->folder))
        return FAIL(err, "cannot make a folder in %s: %s; set TMPDIR to another", parent,
                    strerror(errno));
    scratch->diskette = memory_format("%s/report.dsk", scratch->folder);
    return true;
}

static void remove_scratch(struct scratch *scratch)
{
    static const char *const suffixes[] = { "", "-wal", "-shm" };

    for (size_t i = 0; scratch->diskette && i < COUNT_OF(suffixes); i++) {
        char *path = memory_format("%s%s", scratch->diskette, suffixes[i]);

        unlink(path);
        free(path);
    }
    if (scratch->diskette)
        rmdir(scratch->folder);
    free(scratch->diskette);
    free(scratch->folder);
}

static bool choose_displays(const struct invocation *call, display_list *out, struct error *err)
{
    const char *source = call->arguments.items[1];
    struct origin_settings settings;
    struct library *library =
        options_origin(call, source, &settings, err) ? options_library(call, source, err) : NULL;

    settings.library = library;
    settings.listener.go_on = interrupt_is_absent;
    if (library)
        *out = questions_of_source(&settings, command_show_progress);
    library_free(library);
    return library != NULL;
}

static bool measure(const struct invocation *call, const char *diskette, struct error *err)
{
    display_list displays = { 0 };
    struct job job = { .defaults = &displays,
                       .plotted = true,
                       .few_states = true,
                       .transient = true,
                       .show_progress = command_show_progress };
    bool ok = choose_displays(call, &displays, err) && record_run_job(call, diskette, &job, err);

    output_free(job.output);
    for (size_t i = 0; i < displays.count; i++)
        display_free(&displays.items[i]);
    free(displays.items);
    return ok;
}

static bool has_results(const char *diskette)
{
    struct diskette_summary summary;

    return diskette_summarize(diskette, &summary, &(struct error){ 0 }) && summary.length > 0;
}

static bool measure_and_report(const struct invocation *call, struct output_file *page,
                               struct error *err)
{
    struct scratch scratch = { 0 };
    struct error fault;
    bool made = make_scratch(&scratch, &fault);
    bool whole = made && measure(call, scratch.diskette, &fault);
    bool told =
        (whole || (made && has_results(scratch.diskette))) &&
        report_on(scratch.diskette, &(struct report_run){ call->gates, whole ? NULL : fault.text },
                  page, err);

    remove_scratch(&scratch);
    if (!whole)
        *err = fault;
    return whole && told;
}

static enum verdict run_report(const struct invocation *call, struct error *err)
{
    const char *source = call->arguments.items[1];
    bool recorded = origin_abilities(source) & ORIGIN_SEEKS;
    const char *stray = call->display_options[DISPLAY_INTERVAL] ? "interval"
                        : call->expectations.count > 0          ? "expect"
                                                       : options_first_of(call, MEASURING_GROUPS);
    struct output_file page = { 0 };
    bool ok =
        (!recorded || !stray ||
         FAIL(err, "%s is a diskette, which is reported as it was recorded; leave out --%s", source,
              stray)) &&
        (!call->options[OPTION_HTML] || open_page(&page, call, err)) &&
        (recorded ? report_on(source, NULL, &page, err) : measure_and_report(call, &page, err));

    output_file_free(&page);
    return ok ? VERDICT_DONE : VERDICT_FAULT;
}

const struct command report_command = {
    .name = "report",
    .synopsis = "SOURCE [--html OUT]",
    .summary = "a capture or diskette summed up, with what went wrong first",
    .example = "pdu report week.dsk --html week.html",
    .least = 1,
    .most = 1,
    .groups = GROUP_REPORT | MEASURING_GROUPS,
    .run = run_report,
    .display_options = COMMAND_TAKES(INTERVAL),
    .instead = "a display in the library can have that",
};
