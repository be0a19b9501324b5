/* pdu report and pdu compare. A damaged diskette is told of as far as it goes, and is a fault. */
#include "pdu/report/report.h"

#include "pdu/commands/command.h"
#include "pdu/os/output_file.h"
#include "pdu/report/compare.h"

struct reading {
    struct origin *origin;
    struct report *report;
};

/* Free the reading in either case. */
static bool read_diskette(const struct invocation *call, size_t argument, struct reading *out,
                          struct error *err)
{
    out->origin = command_open(call, call->arguments.items[argument], NULL, ORIGIN_SEEKS, err);
    out->report = out->origin ? report_new(out->origin, err) : NULL;
    return out->report != NULL;
}

static void reading_free(struct reading *reading)
{
    report_free(reading->report);
    origin_close(reading->origin);
}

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
    struct reading reading = { 0 };
    struct output_file file = { 0 };
    bool ok = (!page || open_page(&file, page, call->options[OPTION_FORCE] != NULL, err)) &&
              read_diskette(call, 1, &reading, err) &&
              (page ? save_page(reading.report, &file, err) : print_report(reading.report, err)) &&
              origin_check_whole(reading.origin, err);

    output_file_free(&file);
    reading_free(&reading);
    return ok ? VERDICT_DONE : VERDICT_FAULT;
}

static enum verdict run_compare(const struct invocation *call, struct error *err)
{
    const char *given = call->options[OPTION_TOLERANCE];
    double tolerance = COMPARE_UNJUDGED;
    struct reading a = { 0 };
    struct reading b = { 0 };
    struct buffer text = { 0 };
    size_t beyond = 0;
    bool ok = (!given || compare_parse_tolerance(given, &tolerance, err) ||
               FAIL_AT(err, "--tolerance")) &&
              read_diskette(call, 1, &a, err) && read_diskette(call, 2, &b, err) &&
              compare_reports(a.report, b.report, tolerance, &text, &beyond, err) &&
              command_print(&text, err) == VERDICT_DONE && origin_check_whole(a.origin, err) &&
              origin_check_whole(b.origin, err);

    buffer_free(&text);
    reading_free(&a);
    reading_free(&b);
    if (!ok)
        return VERDICT_FAULT;
    return beyond > 0 ? VERDICT_TEST_FAILED : VERDICT_DONE;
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

const struct command compare_command = {
    .name = "compare",
    .synopsis = "A B [--tolerance PERCENT]",
    .summary = "two diskettes side by side; status 1 if they differ by more than that",
    .example = "pdu compare before.dsk after.dsk --tolerance 5%",
    .least = 2,
    .most = 2,
    .groups = GROUP_COMPARE,
    .run = run_compare,
};
