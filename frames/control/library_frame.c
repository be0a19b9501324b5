/* Frame 12: the library's definitions for this source, and what uses each. */
#include <string.h>

#include "frames/frames.h"

enum { DETAIL_ROWS = 8 };

static void load(struct screen *screen)
{
    const struct library *library = screen->station->scope.library;
    struct choices *choices = &screen->choices;

    words_free(&choices->names);
    for (size_t i = 0; i < library_line_count(library); i++) {
        const struct library_line *line = library_line(library, i);

        if (line->kind == LINE_DEFINITION && line->applies &&
            (choices_admit(choices, line->definition.name) ||
             choices_admit(choices, line->definition.expression)))
            words_add(&choices->names, line->definition.name);
    }
    choices->cursor = MIN(choices->cursor, choices->names.count - (choices->names.count > 0));
}

static void typed(struct screen *screen, bool done)
{
    const char *text = typing_text(&screen->typing);

    if (screen->asking == ACTION_SEARCH) {
        choices_set_filter(&screen->choices, text);
        load(screen);
    } else if (done && screen->asking == ACTION_RENAME) {
        screen_order(screen, "rename", choices_current(&screen->choices), text, NULL);
    } else if (done && (*text == 'y' || *text == 'Y')) {
        screen_order(screen, "remove", choices_current(&screen->choices), NULL);
    }
}

static bool act(struct screen *screen, enum action action)
{
    const char *name = choices_current(&screen->choices);

    if (action == ACTION_ADD || (action == ACTION_CHOOSE && name))
        panel_frame_open(screen, action == ACTION_ADD
                                     ? NULL
                                     : library_find(screen->station->scope.library, name));
    else if (action == ACTION_RENAME && name)
        screen_ask(screen, action, "Its new name", name);
    else if (action == ACTION_DELETE && name)
        screen_ask(screen, action, "Delete it? (y or n)", "");
    else
        return screen_act_on_list(screen, action);
    return true;
}

static void obeyed(struct screen *screen, const struct error *err)
{
    (void)err;
    load(screen);
}

static void draw_users(struct area area, const struct library *library, size_t index)
{
    int y = 0;

    for (size_t i = 0; i < library_line_count(library); i++) {
        if (!library_uses(library, i, index))
            continue;
        area_fill(area_part(area, 0, MIN(y, area.height - 1), area.width, 1), ' ', ROLE_TEXT);
        if (y++ < area.height)
            area_printf(area, 0, y - 1, ROLE_TEXT, "%.*s",
                        (int)library_line(library, i)->comment_at, library_line(library, i)->text);
        else
            area_printf(area, 0, area.height - 1, ROLE_DIM, "and %d more", y - area.height + 1);
    }
    if (y == 0)
        area_text(area, 0, 0, ROLE_DIM, "nothing");
}

static void draw_detail(struct area area, struct screen *screen,
                        const struct definition *definition)
{
    const struct scope *scope = &screen->station->scope;
    const struct library_line *line = library_line(scope->library, definition->line - 1);
    struct error err;

    area_fill(area_take_top(&area, 1), U'─', ROLE_AXIS);
    area = area_part(area, 2, 0, area.width - 3, area.height);

    struct area labels = area_take_left(&area, 9);
    struct area now = area_take_top(&area, 3);

    area_text(labels, 0, 1, ROLE_DIM, "now");
    area_text(labels, 0, 3, ROLE_DIM, "holds");
    area_text(labels, 0, 4, ROLE_DIM, "used by");
    if (scope_check(scope, definition->name, false, NULL, &err)) {
        words_add(&screen->wish, definition->name);
        preview_draw_headings(area_take_top(&now, 1), screen->station);
        preview_draw(now, screen->station, definition->name);
    } else {
        area_paragraph(now, 0, ROLE_ERROR, err.text);
    }
    area_printf(area_take_top(&area, 1), 0, 0, ROLE_TEXT, "from line %zu, for %s", definition->line,
                line->section ? line->section : "every source");
    draw_users(area, scope->library, definition->line - 1);
}

static void render(struct screen *screen, struct area area)
{
    const struct choices *choices = &screen->choices;
    const struct scope *scope = &screen->station->scope;
    struct area detail = area_take_bottom(&area, DETAIL_ROWS);
    struct error ignored;
    int width = 8;

    choices_draw_heading(area_take_top(&area, 1), choices, "Definitions");
    area_text_tail(area_take_top(&area, 1), 1, 0, area.width - 2, ROLE_DIM,
                   library_path(scope->library));
    words_free(&screen->wish);

    size_t top = choices_top(choices, area.height);
    size_t end = MIN(choices->names.count, top + (size_t)area.height);

    if (top == end)
        picture_draw_notice(
            area, choices->filter ? "no definition has that in it"
                                  : "no signal is defined yet; a builds one in the Panel frame");
    for (size_t i = top; i < end; i++)
        width = CLAMP(text_width(choices->names.items[i]), width, area.width / 3);
    for (size_t i = top; i < end; i++) {
        const struct definition *definition = library_find(scope->library, choices->names.items[i]);
        struct area row = area_take_top(&area, 1);

        if (!definition)
            continue;

        const struct library_line *line = library_line(scope->library, definition->line - 1);
        bool ok = scope_check(scope, definition->name, false, NULL, &ignored);

        area_text(area_part(row, 2, 0, width, 1), 0, 0, ROLE_VALUE, definition->name);
        area_put(row, width + 4, 0, ok ? '=' : '!', ok ? ROLE_DIM : ROLE_ERROR);
        area_text(
            row,
            area_text(row, width + 6, 0, ok ? ROLE_TEXT : ROLE_ERROR, definition->expression) + 2,
            0, ROLE_DIM, line->text + line->comment_at);
        area_spot_row(row, i, choices->cursor, 0);
        if (i == choices->cursor) {
            area_paint(area_part(row, 1, 0, width + 2, 1), ROLE_SELECTED);
            draw_detail(detail, screen, definition);
        }
    }
}

const struct frame_class library_frame = {
    "library",
    "Library",
    "Your named signals and words, and what uses each. One that this source cannot give is marked "
    "with !. Renaming rewrites every use, and a signal that is in use cannot be deleted. The "
    "library is a text file that you can also edit yourself.",
    (const struct binding[]){
        BIND_UP_DOWN(NULL, "choose a definition"),
        BIND_PAGES,
        { { '/' }, ACTION_SEARCH, "/", "search", "search names and expressions" },
        { { PRESS_ENTER }, ACTION_CHOOSE, "Enter", "edit", "edit it in the Panel frame" },
        { { 'a' }, ACTION_ADD, "a", "add", "build a new one" },
        { { 'n' }, ACTION_RENAME, "n", "rename", "rename it, and its uses" },
        { { 'd' }, ACTION_DELETE, "d", "delete", "delete it" },
        BIND_END },
    render,
    act,
    load,
    typed,
    obeyed,
    .role = FRAME_WIRES,
};
