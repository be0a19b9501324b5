/* pdu scan: what each line is, and what to ask next. */
#include "pdu/measure/scan/scan.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "frames/scan_picture.h"
#include "isa/bus.h"
#include "pdu/commands/command.h"
#include "pdu/os/interrupt.h"
#include "pdu/os/library_file.h"
#include "pdu/os/shell_quote.h"
#include "pdu/output/messages.h"

enum { QUESTIONS_MAX = 10, QUESTIONS_OF_KIND_MAX = 3 };

/* An array in JSON; in CSV, words as a shell would split them. */
static void write_signals(struct row *row, const word_list *signals)
{
    struct buffer text = { 0 };

    for (size_t i = 0; i < signals->count; i++) {
        if (row->style == ROW_JSON) {
            buffer_add_text(&text, i ? "," : "[");
            text_add_quoted(&text, signals->items[i]);
            buffer_add_text(&text, i + 1 < signals->count ? "" : "]");
        } else {
            words_quote(&text, signals->items[i]);
        }
    }
    (row->style == ROW_JSON ? row_literal : row_text)(row, "signals", buffer_text(&text));
    buffer_free(&text);
}

static void write_finding(struct row row, const struct stretch *stretch,
                          const struct scan_finding *finding)
{
    row_begin(&row, "finding");
    row_text(&row, "kind", finding->kind);
    write_signals(&row, &finding->signals);
    row_text(&row, "summary", finding->summary);
    row_text(&row, "expression", finding->expression);
    row_text(&row, "unit", timebase_unit(&stretch->base));
    row_number(&row, "start", timebase_time(&stretch->base, stretch->time.start));
    row_number(&row, "length",
               timebase_length(&stretch->base, stretch->time.end - stretch->time.start));
    row_end(&row);
}

static void write_records(struct output *output, const char *source, const struct scan *scan)
{
    output_begin(output, source, scan->origin->info, NULL, 0);
    if (output->class == &csv_output)
        write_finding(output_header(output), &scan->stretch, &(struct scan_finding){ 0 });
    for (size_t i = 0; i < scan->findings.count; i++) {
        write_finding(output_row(output), &scan->stretch, &scan->findings.items[i]);
        output_relieve(output);
    }
}

/* A line to paste. One that could steer a terminal is left out. */
static void add_question(struct buffer *out, const struct invocation *call, const struct scan *scan,
                         const word_list *question)
{
    const char *source = call->arguments.items[1];
    bool dashes = (*source == '-' && source[1]) || *question->items[1] == '-';
    bool endless = scan->origin->info->kind == SOURCE_SIMULATED && !scan->stretch.base.cycles;
    word_list words = { 0 };
    struct buffer line = { 0 };
    bool safe = true;

    words_add(&words, question->items[0]);
    if (!dashes) {
        words_add(&words, source);
        words_add(&words, question->items[1]);
    }
    for (size_t i = 2; i < question->count; i++)
        words_add(&words, question->items[i]);
    command_reading_options(call, &words);
    if (endless) {
        words_add(&words, "--for");
        words_add(&words, call->options[OPTION_FOR] ? call->options[OPTION_FOR] : "2s");
    }
    if (dashes) {
        words_add(&words, "--");
        words_add(&words, source);
        words_add(&words, question->items[1]);
    }
    for (size_t i = 0; i < words.count; i++)
        shell_quote(&line, words.items[i]);
    for (const char *at = buffer_text(&line); *at;)
        safe &= !text_is_control(text_next(&at));
    if (safe)
        buffer_printf(out, "  pdu%s\n", buffer_text(&line));
    buffer_free(&line);
    words_free(&words);
}

static void write_picture(struct output *output, const struct invocation *call,
                          const struct scan *scan)
{
    ARRAY(const struct scan_finding *) asked = { 0 };
    int height = 0;

    scan_picture_print(call->arguments.items[1], &scan->stretch, &scan->findings,
                       output_text_width(output, &height), terminal_is_ascii(), &output->text);
    for (size_t i = 0; i < scan->findings.count && asked.count < QUESTIONS_MAX; i++) {
        const struct scan_finding *finding = &scan->findings.items[i];
        size_t alike = 0;

        for (size_t k = 0; k < asked.count; k++)
            alike += strcmp(asked.items[k]->kind, finding->kind) == 0;
        if (finding->question.count == 0 || alike == QUESTIONS_OF_KIND_MAX)
            continue;
        buffer_add_text(&output->text, asked.count == 0 ? "\nNext\n" : "");
        add_question(&output->text, call, scan, &finding->question);
        ARRAY_PUSH(asked, finding);
    }
    free(asked.items);
}

static void note_limits(const struct scan *scan, const struct invocation *call)
{
    const struct stretch *stretch = &scan->stretch;
    enum source_kind kind = scan->origin->info->kind;

    if (scan->left_out > 0)
        notes_say(&messages_notes,
                  "%s more signals were not looked at; choose among them with a pattern after the "
                  "source, such as 'top.uart*'",
                  units_grouped(scan->left_out).text);
    if (scan->partial && (kind == SOURCE_FILE || kind == SOURCE_PIPE) && !call->options[OPTION_FOR])
        notes_say(&messages_notes,
                  "this is of the first %s alone; --start and --for choose another stretch",
                  stretch_length(stretch, (double)(stretch->time.end - stretch->time.start)).text);
    if (stretch->base.cycles)
        notes_say(&messages_notes,
                  "without a sample rate, UART, CAN and 1-Wire are not looked for");
}

/* The name that the library has for the expression already, or NULL. */
static const char *find_saved(const struct library *library, const char *expression)
{
    for (size_t i = 0; i < library_line_count(library); i++) {
        const struct library_line *line = library_line(library, i);

        if (line->kind == LINE_DEFINITION && line->applies &&
            strcmp(line->definition.expression, expression) == 0)
            return line->definition.name;
    }
    return NULL;
}

static struct label choose_name(const struct scope *scope, const char *kind)
{
    for (unsigned number = 1;; number++) {
        struct label name = label_printf("%s%s%u", kind, strchr(kind, '2') ? "_" : "", number);

        if (!scope_has_name(scope, name.text))
            return name;
    }
}

/* A vector has a name already. The rest go under the source's own heading, and replace nothing. */
static bool save(const struct scan *scan, const struct invocation *call, struct library **library,
                 struct error *err)
{
    const char *source = call->arguments.items[1];
    char *path = options_library_path(call);
    size_t found = 0;

    for (size_t i = 0; *library && i < scan->findings.count; i++) {
        const struct scan_finding *finding = &scan->findings.items[i];

        if (!finding->expression || (!bus_find(finding->kind) && finding->signals.count == 1))
            continue;

        const char *saved = find_saved(*library, finding->expression);
        struct scope scope = { .probes = scan->origin->scope->probes, .library = *library };
        struct label name = choose_name(&scope, bus_find(finding->kind) ? finding->kind : "word");
        struct library_edit edit = { .kind = EDIT_DEFINE,
                                     .section = library_own_section(*library),
                                     .name = name.text,
                                     .text = finding->expression };

        found++;
        if (saved) {
            notes_say(&messages_notes, "%s has %s = %s already", path, saved, finding->expression);
            continue;
        }

        struct library *edited = library_file_edit(path, source, &edit, err);

        library_free(*library);
        *library = edited;
        if (edited)
            notes_say(&messages_notes, "saved in %s: %s = %s", path, name.text,
                      finding->expression);
    }
    if (found == 0)
        notes_say(&messages_notes, "no bus was found, so nothing was saved");
    free(path);
    return *library != NULL;
}

/* --save may make the file that --library names. */
static struct library *load_library(const struct invocation *call, const char *source,
                                    struct error *err)
{
    const char *path = call->options[OPTION_LIBRARY];

    return path && call->options[OPTION_SAVE] ? library_file_load(path, source, false, err)
                                              : options_library(call, source, err);
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    const char *source = call->arguments.items[1];
    word_list signals = { call->arguments.items + 2, call->arguments.count - 2, 0 };
    struct scan_request request = { .signals = &signals, .show_progress = command_show_progress };
    struct output *output =
        output_new(call->options[OPTION_FORMAT], STDOUT_FILENO, &messages_notes);
    struct library *library = options_origin(call, source, &request.settings, err)
                                  ? load_library(call, source, err)
                                  : NULL;
    struct scan scan = { 0 };

    request.settings.library = library;
    request.settings.listener.go_on = interrupt_is_absent;

    bool ok = library && scan_run(&request, &scan, err);

    if (ok) {
        if (output->class == &text_output)
            write_picture(output, call, &scan);
        else
            write_records(output, source, &scan);
        ok = output_flush(output, err);
    }
    if (ok)
        note_limits(&scan, call);
    ok = ok && (!call->options[OPTION_SAVE] || save(&scan, call, &library, err)) &&
         origin_check_whole(scan.origin, err);
    scan_free(&scan);
    library_free(library);
    return command_finish(output, ok, err);
}

const struct command scan_command = {
    .name = "scan",
    .synopsis = "SOURCE [SIGNAL...]",
    .summary = "what each line is: its bus, rate and format",
    .example = "pdu scan test:board",
    .least = 1,
    .most = SIZE_MAX,
    .groups = GROUP_SOURCE | GROUP_RANGE | GROUP_FORMAT | GROUP_LIBRARY | GROUP_LINK | GROUP_SCAN,
    .run = run,
};
