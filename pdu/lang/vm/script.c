#include "pdu/lang/vm/script.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/lines.h"
#include "base/memory.h"
#include "base/text.h"
#include "frames/grid/grid.h"
#include "pdu/os/inputs.h"

enum { FAULTS_SHOWN = 10, EXCERPT_BEFORE = 60, EXCERPT_AFTER = 60 };

struct script *script_new(const char *name, const char *text)
{
    return memory_copy(&(struct script){ memory_text(name), memory_text(text) },
                       sizeof(struct script));
}

struct script *script_read(const char *path, struct error *err)
{
    char *text = inputs_add(path, INPUT_PROGRAM, NULL, err) ? lines_read_file(path, err) : NULL;
    struct script *script = text ? script_new(path, text) : NULL;

    free(text);
    return script;
}

void script_free(struct script *script)
{
    if (!script)
        return;
    free(script->name);
    free(script->text);
    free(script);
}

size_t place_line(struct place place)
{
    size_t line = 1;

    for (size_t i = 0; i < place.at; i++)
        line += place.script->text[i] == '\n';
    return line;
}

struct place place_span(struct place first, struct place last)
{
    return (struct place){ first.script, first.at, last.at + last.length - first.at };
}

char *place_text(struct place place)
{
    return memory_slice(place.script->text + place.at, place.length);
}

static const char *line_start(struct place place)
{
    const char *start = place.script->text + place.at;

    while (start > place.script->text && start[-1] != '\n')
        start--;
    return start;
}

static size_t column_of(struct place place)
{
    size_t column = 1;

    for (const char *at = line_start(place); at < place.script->text + place.at; column++)
        text_next(&at);
    return column;
}

/* This also terminates the text, so that it can be read without a change. */
static void end_line(struct buffer *out)
{
    buffer_add_text(out, "\n");
    buffer_text(out);
}

/* Adds characters up to `end`, the line's end, or `most` of them. Returns the columns they take. */
static int add_piece(struct buffer *out, const char **at, const char *end, size_t most)
{
    size_t start = out->size;

    for (; most > 0 && **at && **at != '\n' && (!end || *at < end); most--) {
        uint32_t character = text_next(at);

        text_add(out, character == '\t'            ? ' '
                      : text_is_control(character) ? TEXT_REPLACEMENT
                                                   : character);
    }
    return text_width(buffer_text(out) + start);
}

/* The line, or of a long one what is near the place, with a mark under the place. */
static void add_excerpt(struct buffer *out, struct place place)
{
    const char *at = line_start(place);
    const char *start = place.script->text + place.at;

    for (size_t column = column_of(place); column > EXCERPT_BEFORE; column--)
        text_next(&at);
    buffer_printf(out, "%5zu | ", place_line(place));

    int before = add_piece(out, &at, start, SIZE_MAX);
    int marked = add_piece(out, &at, start + place.length, EXCERPT_AFTER);

    add_piece(out, &at, NULL, EXCERPT_AFTER);
    buffer_printf(out, "\n      | %*s^", before, "");
    while (--marked > 0)
        buffer_add_text(out, "~");
    end_line(out);
}

static void add_place(struct buffer *out, struct place place)
{
    text_add_safe(out, place.script->name, false);
    buffer_printf(out, ":%zu:%zu", place_line(place), column_of(place));
}

bool faults_add(struct faults *faults, struct place place, const char *format, ...)
{
    struct error err;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(err.text, sizeof err.text, format, arguments);
    va_end(arguments);
    if (faults->count++ == 0) {
        faults->first = err;
        faults->first_line = place_line(place);
        faults->first_at = (size_t)(place.script->text + place.at - line_start(place));
    }
    if (faults->count == FAULTS_SHOWN + 1) {
        buffer_add_text(&faults->text, "There are more errors; mend these first.");
        end_line(&faults->text);
    }
    if (faults->count > FAULTS_SHOWN)
        return false;
    add_place(&faults->text, place);
    buffer_add_text(&faults->text, ": ");
    text_add_safe(&faults->text, err.text, false);
    end_line(&faults->text);
    add_excerpt(&faults->text, place);
    return false;
}

bool faults_add_plain(struct faults *faults, const struct error *err)
{
    if (faults->count++ == 0)
        faults->first = *err;
    if (*err->text) {
        buffer_add_text(&faults->text, "pdu: ");
        text_add_safe(&faults->text, err->text, false);
        end_line(&faults->text);
    }
    return false;
}

void faults_add_call(struct faults *faults, struct place place, const char *callee, size_t times)
{
    buffer_printf(&faults->text, "  in %s, called at ", callee);
    add_place(&faults->text, place);
    if (times > 1)
        buffer_printf(&faults->text, " (%zu times)", times);
    end_line(&faults->text);
}

const char *faults_text(const struct faults *faults)
{
    return faults->text.size ? (const char *)faults->text.bytes : "";
}

void faults_clear(struct faults *faults)
{
    buffer_free(&faults->text);
    *faults = (struct faults){ 0 };
}
