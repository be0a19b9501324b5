#include "pdu/report/questions.h"

#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "pdu/measure/overview/rows.h"

enum { BUSES_MAX = 8, LINES_MAX = 32 };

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

/* The pauses between a UART's messages would pass for hangs. */
static void ask_for_spectra(const struct overview *overview, display_list *out)
{
    display_list spectra = { 0 };

    rows_suggest(overview, DISPLAY_SPECTRUM, &spectra);
    for (struct display *each = spectra.items; each < spectra.items + spectra.count; each++) {
        if (each->options[DISPLAY_PERIOD] && text_starts_with(each->signals.items[0], "uart("))
            display_free(each);
        else
            ARRAY_PUSH(*out, *each);
    }
    free(spectra.items);
}

static void ask_of_rows(const struct overview *overview, bool may_wake, display_list *out)
{
    struct display activity = { .kind = DISPLAY_ACTIVITY };
    struct display decode = { .kind = DISPLAY_DECODE };

    for (size_t i = 0; i < overview->rows.count; i++) {
        const struct overview_row *row = &overview->rows.items[i];

        if (row->kind == OVERVIEW_BUS && out->count < BUSES_MAX) {
            words_add(&decode.signals, row->signal);
            ARRAY_PUSH(*out, decode);
            decode.signals = (word_list){ 0 };
        }
        if ((row->has_load || row->kind == OVERVIEW_NUMBER || row->kind == OVERVIEW_CLOCK) &&
            activity.signals.count < LINES_MAX && (may_wake || !row->idle))
            words_add(&activity.signals, row->signal);
    }
    if (activity.signals.count > 0)
        ARRAY_PUSH(*out, activity);
    ask_for_spectra(overview, out);
    rows_suggest(overview, DISPLAY_WORDMAP, out);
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

    struct overview *overview = overview_new();

    if (scan_run(&request, &scan, &(struct error){ 0 })) {
        rows_add_found(overview, &scan);
        ask_of_rows(overview, scan.partial, &questions);
    }
    overview_free(overview);
    scan_free(&scan);
    return questions;
}
