#include "frames/widgets/form.h"

#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "frames/grid/keys.h"

void form_clear(struct form *form)
{
    for (; form->count > 0; form->count--) {
        free(form->fields[form->count - 1].text);
        free(form->fields[form->count - 1].error);
    }
}

void form_add(struct form *form, struct form_field field, const char *text)
{
    field.text = text            ? memory_text(text)
                 : field.choices ? memory_slice(field.choices, strcspn(field.choices, "|"))
                                 : memory_text("");
    form->fields[form->count++] = field;
}

struct form_field *form_selected(struct form *form)
{
    form->selected = MIN(form->selected, form->count - 1);
    return &form->fields[form->selected];
}

struct form_field *form_find(struct form *form, int id)
{
    for (size_t i = 0; i < form->count; i++)
        if (form->fields[i].id == id)
            return &form->fields[i];
    return NULL;
}

void form_field_set(struct form_field *field, const char *text)
{
    char *copy = memory_text(text);

    free(field->text);
    field->text = copy;
}

void form_field_mark(struct form_field *field, const struct error *err)
{
    free(field->error);
    field->error = err ? memory_text(err->text) : NULL;
}

static struct label next_choice(const char **rest)
{
    size_t length = strcspn(*rest, "|");
    struct label choice = label_printf("%.*s", (int)length, *rest);

    *rest += length + ((*rest)[length] == '|');
    return choice;
}

void form_field_next_choice(struct form_field *field)
{
    const char *rest = field->choices;

    while (*rest && strcmp(next_choice(&rest).text, field->text) != 0)
        continue;
    if (!*rest)
        rest = field->choices;
    form_field_set(field, next_choice(&rest).text);
}

static void draw_value(struct area box, const struct form_field *field)
{
    int x = 0;

    for (const char *rest = field->choices; rest && *rest;) {
        struct label choice = next_choice(&rest);
        bool chosen = strcmp(choice.text, field->text) == 0;

        x = area_printf(box, x, 0, chosen ? ROLE_VALUE : ROLE_DIM, "%s%s", chosen ? "●" : "○",
                        choice.text) +
            1;
    }
    if (field->choices)
        return;
    area_fill(box, ' ', ROLE_FIELD);
    if (*field->text)
        area_text(box, 0, 0, field->error ? ROLE_ERROR : ROLE_FIELD, field->text);
    else if (field->empty)
        area_text(box, 0, 0, ROLE_FIELD_EMPTY, field->empty);
}

void form_draw(struct area area, struct form *form, bool focused, const struct typing *typing)
{
    const struct form_field *selected = form_selected(form);
    int hidden = MAX((int)form->count - area.height, 0);
    int top = CLAMP((int)(selected - form->fields) - area.height + 2, 0, hidden);

    if (top > 0)
        area_put(area, 0, 0, U'↑', ROLE_DIM);
    if (top < hidden)
        area_put(area, 0, area.height - 1, U'↓', ROLE_DIM);
    for (int y = 0; y < (int)form->count - hidden; y++) {
        const struct form_field *field = &form->fields[top + y];
        struct area box =
            area_part(area, FORM_LABEL_WIDTH + 3, y, area.width - FORM_LABEL_WIDTH - 4, 1);

        area_spot_row(area_part(area, 0, y, area.width, 1), (size_t)(field - form->fields),
                      (size_t)(selected - form->fields), focused ? 0 : PRESS_LEFT);
        if (field == selected)
            area_put(area, 0, y, U'▶', focused ? ROLE_KEY : ROLE_DIM);
        area_printf(area, 1, y, field == selected && focused ? ROLE_SELECTED : ROLE_TEXT, " %-*s",
                    FORM_LABEL_WIDTH - 1, field->label);
        if (field->error)
            area_put(area, FORM_LABEL_WIDTH + 1, y, '!', ROLE_ERROR);
        if (field == selected && typing) {
            area_fill(box, ' ', ROLE_FIELD);
            typing_draw(box, typing_text(typing), typing->cursor,
                        typing->offered ? ROLE_SELECTED : ROLE_FIELD);
        } else {
            draw_value(box, field);
        }
    }
}

void form_draw_advice(struct area area, struct form *form)
{
    const struct form_field *field = form_selected(form);

    area = area_part(area, 2, 0, area.width - 3, area.height);
    area_paragraph(area, field->error ? area_paragraph(area, 0, ROLE_ERROR, field->error) : 0,
                   ROLE_DIM, field->help);
}
