/* A form: labelled fields, one of them selected. A field keeps what was typed, even if wrong. */
#pragma once

#include "base/error.h"
#include "frames/grid/keys.h"
#include "frames/widgets/typing.h"

enum { FORM_FIELDS_MAX = 24, FORM_LABEL_WIDTH = 12 };

struct form_field {
    int id; /* the frame's own number for it */
    const char *label, *help;
    const char *choices; /* "a|b|c" for a field that is picked, not typed; else NULL */
    const char *empty;   /* what it means to leave it empty */
    char *text;          /* never NULL */
    char *error;
};

/* All zeros is an empty one. */
struct form {
    struct form_field fields[FORM_FIELDS_MAX];
    size_t count;
    uint64_t selected;
};

/* Drops the fields, and keeps the selected place. */
void form_clear(struct form *form);
/* Copies `text`. For NULL a field is empty, or has its first choice. */
void form_add(struct form *form, struct form_field field, const char *text);
struct form_field *form_selected(struct form *form);
/* NULL where there is none. */
struct form_field *form_find(struct form *form, int id);

void form_field_set(struct form_field *field, const char *text);
/* NULL says that the field is sound. */
void form_field_mark(struct form_field *field, const struct error *err);
void form_field_next_choice(struct form_field *field);

/* `typing` is NULL unless the selected field is being typed. Each is a SPOT_ITEM, by its place. */
void form_draw(struct area area, struct form *form, bool focused, const struct typing *typing);
/* What is wrong with the selected field, or else what it allows. */
void form_draw_advice(struct area area, struct form *form);
