/* pdu report. A damaged diskette is told of as far as it goes, and is a fault. */
#include "pdu/report/report.h"

#include "pdu/commands/command.h"
#include "pdu/os/output_file.h"

/* A set of volumes has no file of its own name, and one would hide it. */
static bool open_page(struct output_file *file, const char *path, bool force, struct error *err)
{
    return origin_abilities(path) & ORIGIN_SEEKS
               ? FAIL(err, "%s is a diskette; choose another name", path)
               : output_file_open(file, path, force, err);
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

static enum verdict run_report(const struct invocation *call, struct error *err)
{
    const char *page = call->options[OPTION_HTML];
    struct output_file file = { 0 };
    bool ok = !page || open_page(&file, page, call->options[OPTION_FORCE] != NULL, err);
    struct origin *origin =
        ok ? command_open(call, call->arguments.items[1], NULL, ORIGIN_SEEKS, err) : NULL;
    struct report *report = origin ? report_new(origin, err) : NULL;

    ok = report && (page ? save_page(report, &file, err) : print_report(report, err)) &&
         origin_check_whole(origin, err);
    output_file_free(&file);
    report_free(report);
    origin_close(origin);
    return ok ? VERDICT_DONE : VERDICT_FAULT;
}

const struct command report_command = {
    .name = "report",
    .synopsis = "FILE [--html OUT]",
    .summary = "a diskette summed up: means, peaks, percentiles, and what moves together",
    .example = "pdu report week.dsk --html week.html",
    .least = 1,
    .most = 1,
    .groups = GROUP_REPORT,
    .run = run_report,
};
