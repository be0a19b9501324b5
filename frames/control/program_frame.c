/* Frame 16: a program's listing, which can be edited in place, and its output. */
#include <string.h>

#include "frames/frames.h"

enum { SIDE_BY_SIDE = 120 };

static const char empty_help[] =
    "Enter starts typing a program, and o opens one. For example:\n"
    "\n"
    "    when duty(%s) > 50%% for 2s do\n"
    "      alert \"busy since {now - 2s}\"\n"
    "    end\n"
    "\n"
    "g runs it, while the displays go on. :help language lists the words.";

static bool is_side_by_side(const struct screen *screen)
{
    return screen->width >= SIDE_BY_SIDE;
}

static int output_rows(const struct screen *screen)
{
    return is_side_by_side(screen) ? screen->height - 1 : screen->height * 2 / 5;
}

static int listing_width(const struct screen *screen)
{
    return screen->width * 11 / 20;
}

size_t program_frame_output_width(const struct screen *screen)
{
    return (size_t)MAX(screen->width - (is_side_by_side(screen) ? listing_width(screen) : 0) - 2,
                       1);
}

static size_t listing_rows(const struct screen *screen)
{
    return (size_t)MAX(screen->height - (is_side_by_side(screen) ? 1 : output_rows(screen) + 2), 1);
}

void program_frame_replace(struct screen *screen, const char *text, const char *path)
{
    struct worksheet *sheet = &screen->worksheet;
    struct worksheet_version old = sheet->before;

    sheet->before = (struct worksheet_version){ memory_text(typing_text(&sheet->editor.typing)),
                                                sheet->path, sheet->saved };
    editor_set(&sheet->editor, text);
    sheet->saved = memory_text(path ? text : "");
    sheet->path = memory_text(path);
    sheet->faulty_line = 0;
    free(old.text);
    free(old.path);
    free(old.saved);
}

void program_frame_change(struct screen *screen, const char *text)
{
    struct worksheet *sheet = &screen->worksheet;
    size_t cursor = sheet->editor.typing.cursor;
    size_t line = editor_line(&sheet->editor);
    size_t top = sheet->editor.top;
    size_t faulty = sheet->faulty_line;
    char *copy = memory_text(text);

    program_frame_replace(screen, copy, sheet->path);
    free(sheet->saved);
    sheet->saved = memory_text(sheet->before.saved);
    editor_go_to(&sheet->editor, line, 0);
    sheet->editor.top = top;
    if (strcmp(copy, sheet->before.text) == 0) {
        sheet->editor.typing.cursor = cursor;
        sheet->faulty_line = faulty;
    }
    free(copy);
}

bool program_frame_is_modified(const struct screen *screen)
{
    const struct worksheet *sheet = &screen->worksheet;

    return strcmp(typing_text(&sheet->editor.typing), sheet->saved ? sheet->saved : "") != 0;
}

void program_frame_free(struct screen *screen)
{
    struct worksheet *sheet = &screen->worksheet;

    buffer_free(&sheet->editor.typing.text);
    free(sheet->path);
    free(sheet->saved);
    free(sheet->before.text);
    free(sheet->before.path);
    free(sheet->before.saved);
}

void program_frame_press(struct screen *screen, uint32_t key)
{
    struct worksheet *sheet = &screen->worksheet;
    struct typing *typing = &sheet->editor.typing;
    size_t size = typing->text.size;

    if (key == PRESS_ESCAPE)
        sheet->typing = false;
    else if (key == PRESS_TAB && typing_word_start(typing) < typing->cursor)
        screen_complete(screen, typing);
    else
        editor_press(&sheet->editor, key, listing_rows(screen));
    if (typing->text.size != size)
        sheet->faulty_line = 0;
}

static void undo(struct screen *screen)
{
    struct worksheet *sheet = &screen->worksheet;
    struct worksheet_version wanted = sheet->before;

    if (!wanted.text) {
        screen_say(screen, ROLE_DIM, "There is no change to take back.");
        return;
    }
    sheet->before = (struct worksheet_version){ 0 };
    program_frame_replace(screen, wanted.text, wanted.path);
    free(sheet->saved);
    sheet->saved = wanted.saved;
    free(wanted.text);
    free(wanted.path);
}

static void scroll(struct screen *screen, enum action action)
{
    size_t count = screen->station->program.output.count;
    size_t rows = (size_t)MAX(output_rows(screen), 1);
    uint64_t first = count - MIN(count, rows);
    uint64_t place = first - MIN(first, screen->worksheet.scrolled);

    action_moves(action, &place, first + 1, rows);
    screen->worksheet.scrolled = first - place;
}

static bool act(struct screen *screen, enum action action)
{
    static const char *const orders[] = {
        [ACTION_GO_TO] = "run", [ACTION_DELETE] = "stop", [ACTION_RENAME] = "edit"
    };
    struct worksheet *sheet = &screen->worksheet;

    if (action == ACTION_CHOOSE && screen->station->program.asks) {
        screen_ask(screen, action, "Answer", "");
    } else if (action == ACTION_CHOOSE) {
        program_frame_change(screen, typing_text(&sheet->editor.typing));
        sheet->typing = true;
    } else if (action == ACTION_SEARCH || action == ACTION_SAVE) {
        screen_ask(screen, action, action == ACTION_SAVE ? "Save as" : "Open",
                   sheet->path ? sheet->path : "");
    } else if (action == ACTION_ADD) {
        program_frame_replace(screen, "", NULL);
        sheet->typing = true;
    } else if (action == ACTION_INVERT) {
        undo(screen);
    } else if (action == ACTION_UP || action == ACTION_DOWN) {
        editor_press(&sheet->editor, action == ACTION_UP ? PRESS_UP : PRESS_DOWN, 1);
    } else if (action_leaps(action)) {
        scroll(screen, action);
    } else if (action < COUNT_OF(orders) && orders[action]) {
        screen_order(screen, orders[action], NULL);
    } else {
        return false;
    }
    return true;
}

static void typed(struct screen *screen, bool done)
{
    const char *text = typing_text(&screen->typing);

    if (done && (*text || screen->asking == ACTION_CHOOSE))
        screen_order(screen,
                     screen->asking == ACTION_CHOOSE ? "answer"
                     : screen->asking == ACTION_SAVE ? "save"
                                                     : "load",
                     text, NULL);
}

static void draw_output(struct area area, struct screen *screen)
{
    const struct program_run *run = &screen->station->program;
    struct area heading = area_take_top(&area, 1);
    size_t count = run->output.count;
    size_t first = count - MIN(count, (size_t)MAX(area.height, 0));

    screen->worksheet.scrolled = MIN(screen->worksheet.scrolled, first);
    first -= screen->worksheet.scrolled;
    area_fill(area_part(heading, 1, 0, heading.width - 2, 1), U'─', ROLE_AXIS);
    area_text(heading, 1, 0, ROLE_HEADING, "Output ");
    if (screen->worksheet.scrolled > 0)
        area_text_before(
            heading, heading.width - 1, 0, ROLE_WARNING,
            label_printf(" %zu more below; End follows", screen->worksheet.scrolled).text);
    else if (*run->state.text)
        area_text_before(heading, heading.width - 1, 0, run->state_role,
                         label_printf(" %.46s", run->state.text).text);
    for (size_t i = first; area.height > 0 && i < count; i++) {
        const struct output_line *line = &run->output.items[i];
        struct area row = area_take_top(&area, 1);

        area_text(row, 1, 0, line->role, line->text);
        if (line->tick != TICK_NEVER)
            area_spot(row, (struct spot){ .kind = SPOT_ALERT, .value = line->tick });
    }
}

static void draw_empty(struct area area, const struct screen *screen)
{
    const struct reading *reading = screen_reading(screen, DISPLAY_ACTIVITY);
    const char *name =
        reading && reading->plan->columns.count ? reading->plan->columns.items[0].name : "";
    char *text =
        memory_format(empty_help, expression_is_name(name) && !strchr(name, '/') ? name : "busy");
    char *rest = text;

    for (int y = 1; rest; y++)
        area_text(area, 3, y, y >= 3 && y <= 5 ? ROLE_TEXT : ROLE_DIM, strsep(&rest, "\n"));
    free(text);
}

static void render(struct screen *screen, struct area area)
{
    struct worksheet *sheet = &screen->worksheet;
    struct area listing = is_side_by_side(screen)
                              ? area_take_left(&area, listing_width(screen))
                              : area_take_top(&area, (int)listing_rows(screen) + 1);
    struct area heading = area_take_top(&listing, 1);
    int x = area_text_tail(heading, 1, 0, heading.width - 14, ROLE_HEADING,
                           sheet->path ? sheet->path : "New program");

    area_text(heading, x + 2, 0, ROLE_DIM, program_frame_is_modified(screen) ? "not saved" : "");
    if (sheet->editor.typing.text.size == 0 && !sheet->typing)
        draw_empty(listing, screen);
    else
        editor_draw(area_part(listing, 0, 0, listing.width - 1, listing.height), &sheet->editor,
                    (struct editor_marks){ sheet->typing, screen->station->program.line,
                                           sheet->faulty_line });
    draw_output(area, screen);
}

const struct frame_class program_frame = {
    "program",
    "Program",
    "Write and run programs that wait, measure and act. A program has its own cursor, and the "
    "displays go on meanwhile. It reads a file from the start, and joins any other source now.",
    (const struct binding[]){
        { { PRESS_ENTER }, ACTION_CHOOSE, "Enter", "edit", "type in it; or answer it" },
        { { 'g' }, ACTION_GO_TO, "g", "run", "run it, from the top" },
        { { 'x' }, ACTION_DELETE, "x", "stop", "stop it" },
        { { 'o' }, ACTION_SEARCH, "o", "open", "open a file" },
        { { 'w' }, ACTION_SAVE, "w", "save", "write it to a file" },
        { { 'e' }, ACTION_RENAME, "e", NULL, "edit it in $EDITOR" },
        { { 'a' }, ACTION_ADD, "a", NULL, "begin a new one" },
        { { 'u' }, ACTION_INVERT, "u", NULL, "undo the last edit, or redo" },
        BIND_UP_DOWN(NULL, "go through the listing"),
        { { PRESS_PAGE_UP, PRESS_PAGE_DOWN, PRESS_HOME, PRESS_END },
          ACTION_PAGE_UP,
          "PgUp PgDn",
          NULL,
          "scroll the output" },
        BIND_END },
    render,
    act,
    .typed = typed,
    .role = FRAME_CONTROLS,
};
