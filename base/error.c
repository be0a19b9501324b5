#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(struct error *err, const char *format, ...)
{
    struct error made = { 0 }; /* an argument may be the old message */
    va_list args;

    va_start(args, format);
    vsnprintf(made.text, sizeof made.text, format, args);
    va_end(args);
    *err = made;
}

void error_prefix(struct error *err, const char *format, ...)
{
    enum error_code code = err->code;
    char place[400];
    va_list args;

    va_start(args, format);
    vsnprintf(place, sizeof place, format, args);
    va_end(args);
    error_set(err, "%s: %s", place, err->text);
    err->code = code;
}

void notes_say(const struct notes *notes, const char *format, ...)
{
    struct error note;
    va_list args;

    if (!notes || !notes->say)
        return;
    va_start(args, format);
    vsnprintf(note.text, sizeof note.text, format, args);
    va_end(args);
    notes->say(notes->context, note.text);
}
