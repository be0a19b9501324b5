#include "pdu/report/questions.h"

#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "isa/bus.h"
#include "pdu/measure/scan/scan.h"

enum { BUSES_MAX = 8, SPECTRA_MAX = 8, LINES_MAX = 64 };

static bool has_displays(const struct library *library)
{
    for (size_t i = 0; i < library_line_count(library); i++)
        if (library_shows(library, i))
            return true;
    return false;
}

/* Before it is opened, since a look would use a pipe's data up. */
static bool can_be_scanned(const char *source)
{
    struct stat file;

    if (text_starts_with(source, "test:"))
        return true;
    source += text_starts_with(source, "file:") ? strlen("file:") : 0;
    return strcmp(source, "-") != 0 && !text_starts_with(source, "/dev/") &&
           stat(source, &file) == 0 && (S_ISREG(file.st_mode) || S_ISDIR(file.st_mode));
}

static void ask(display_list *out, enum display_kind kind, const char *subject)
{
    struct display display = { .kind = kind };

    words_add(&display.signals, subject);
    ARRAY_PUSH(*out, display);
}

static void ask_of_findings(const finding_list *findings, display_list *out)
{
    struct display activity = { .kind = DISPLAY_ACTIVITY };
    size_t buses = 0;
    size_t spectra = 0;

    for (size_t i = 0; i < findings->count; i++) {
        const struct scan_finding *finding = &findings->items[i];
        const word_list *question = &finding->question;

        if (bus_find(finding->kind) && buses++ < BUSES_MAX) {
            ask(out, DISPLAY_DECODE, finding->expression);
            if (strcmp(finding->kind, "uart") != 0) /* whose frames are all as long */
                ask(out, DISPLAY_SPECTRUM, finding->expression);
        } else if (question->count == 2 && strcmp(question->items[0], "spectrum") == 0 &&
                   spectra++ < SPECTRA_MAX) {
            ask(out, DISPLAY_SPECTRUM, question->items[1]);
        }
        for (size_t j = 0; j < finding->signals.count && activity.signals.count < LINES_MAX; j++)
            words_add(&activity.signals, finding->signals.items[j]);
    }
    if (activity.signals.count > 0)
        ARRAY_PUSH(*out, activity);
}

display_list questions_of_source(const struct origin_settings *settings,
                                 progress_function *show_progress)
{
    struct scan_request request = { *settings, .show_progress = show_progress };
    display_list questions = { 0 };
    struct scan scan = { 0 };

    if (has_displays(settings->library) || !can_be_scanned(settings->source.name) ||
        settings->source.clock)
        return questions;
    request.settings.listener.notes = NULL; /* the measuring says the same */
    if (scan_run(&request, &scan, &(struct error){ 0 }))
        ask_of_findings(&scan.findings, &questions);
    scan_free(&scan);
    return questions;
}
