/* Changes to a library. Each touches only the lines that it must, and is checked as a whole. */
#pragma once

#include "signals-lib/library.h"

enum edit_kind {
    EDIT_DEFINE,   /* a new name */
    EDIT_REDEFINE, /* the same, but it may take the place of an old one */
    EDIT_REMOVE,
    EDIT_RENAME,   /* also wherever it is used */
    EDIT_DISPLAYS, /* all of one kind in the section */
};

struct library_edit {
    enum edit_kind kind;
    const char *section; /* where new lines go: under this heading, or above all for NULL */
    const char *name;
    const char *text; /* the expression, or the new name */
    enum display_kind display_kind;
    const struct display *const *displays;
    size_t display_count;
};

/* A new library, or NULL where the edit is refused. */
struct library *library_edit(const struct library *library, const struct library_edit *edit,
                             struct error *err);
/* The text of the file, for the caller to free. */
char *library_text(const struct library *library);

/* Calls the signal `from` by the name `to` wherever the display has it. */
void library_rename_in_display(struct display *display, const struct definition *from,
                               const char *to);
