/* Frame 10: the source's probes, live. A probe's name and polarity are a library definition. */
#include <string.h>

#include "frames/frames.h"

enum { NAME_WIDTH = 14 };

/* The definition that is just this probe, or its opposite; NULL if there is none. */
static const struct definition *find_alias(const struct library *library, const char *probe,
                                           bool *inverted)
{
    for (size_t i = 0; i < library_line_count(library); i++) {
        const struct library_line *line = library_line(library, i);
        const struct term *term = line->definition.term;

        if (line->kind != LINE_DEFINITION || !line->applies)
            continue;
        *inverted = term->kind == TERM_NOT;
        term = *inverted ? term->parts.items[0] : term;
        if (term->kind == TERM_NAME && strcmp(term->text, probe) == 0)
            return &line->definition;
    }
    *inverted = false;
    return NULL;
}

static void load(struct screen *screen)
{
    choices_add(&screen->choices, &screen->station->scope, CHOOSE_PROBES);
}

static void order_alias(struct screen *screen, const char *order, const char *name, bool inverted)
{
    char *probe = expression_quote(choices_current(&screen->choices));
    char *expression = memory_format("%s%s", inverted ? "!" : "", probe);

    screen_order(screen, order, name, expression, NULL);
    free(probe);
    free(expression);
}

static void typed(struct screen *screen, bool done)
{
    const char *text = typing_text(&screen->typing);
    bool inverted = false;

    if (screen->asking == ACTION_SEARCH) {
        choices_set_filter(&screen->choices, text);
        load(screen);
    } else if (done) {
        const struct definition *alias = find_alias(screen->station->scope.library,
                                                    choices_current(&screen->choices), &inverted);

        if (alias)
            screen_order(screen, *text ? "rename" : "remove", alias->name, *text ? text : NULL,
                         NULL);
        else if (*text)
            order_alias(screen, "define", text, screen->asking == ACTION_INVERT);
    }
}

static bool act(struct screen *screen, enum action action)
{
    const char *probe = choices_current(&screen->choices);
    bool inverted = false;
    const struct definition *alias =
        probe ? find_alias(screen->station->scope.library, probe, &inverted) : NULL;

    if (action == ACTION_INVERT && alias)
        order_alias(screen, "redefine", alias->name, !inverted);
    else if (action == ACTION_INVERT && probe)
        screen_ask(screen, action, "A name for it, active when low", "");
    else if (action == ACTION_CHOOSE && probe)
        screen_ask(screen, action, "Your name for it", alias ? alias->name : "");
    else
        return screen_act_on_list(screen, action);
    return true;
}

static void render(struct screen *screen, struct area area)
{
    const struct choices *choices = &screen->choices;
    size_t top = choices_top(choices, area.height - 2);
    size_t end = MIN(choices->names.count, top + (size_t)MAX(area.height - 2, 0));
    int width = 8;

    for (size_t i = top; i < end; i++)
        width = CLAMP(text_width(choices->names.items[i]), width, area.width - NAME_WIDTH - 40);
    choices_draw_heading(area_take_top(&area, 1), choices, "The source's probes");
    area_text(area, 2, 0, ROLE_DIM, "probe");
    area_text(area, width + 4, 0, ROLE_DIM, "your name");
    preview_draw_headings(
        area_part(area_take_top(&area, 1), width + 4 + NAME_WIDTH, 0, area.width, 1),
        screen->station);
    words_free(&screen->wish);
    for (size_t i = top; i < end; i++) {
        struct area row = area_take_top(&area, 1);
        const char *probe = choices->names.items[i];
        bool inverted = false;
        const struct definition *alias =
            find_alias(screen->station->scope.library, probe, &inverted);

        area_text_tail(row, 2, 0, width, ROLE_TEXT, probe);
        if (i == choices->cursor)
            area_paint(area_part(row, 1, 0, width + 2, 1), ROLE_SELECTED);
        if (alias)
            area_printf(area_part(row, width + 4, 0, NAME_WIDTH - 1, 1), 0, 0, ROLE_KEY, "%s%s",
                        alias->name, inverted ? " (low)" : "");
        preview_draw(area_part(row, width + 4 + NAME_WIDTH, 0, row.width, 1), screen->station,
                     probe);
        words_add(&screen->wish, probe);
    }
}

const struct frame_class probes_frame = {
    "probes",
    "Probes",
    "The source's probes, with their live levels. Give one a name of your own, and say whether it "
    "is active when high or when low: that name then works in every display and command. An "
    "empty name takes it away again.",
    (const struct binding[]){
        BIND_UP_DOWN(NULL, "choose a probe"),
        BIND_PAGES,
        { { '/' }, ACTION_SEARCH, "/", "search", "search; * and ? make a pattern" },
        { { PRESS_ENTER }, ACTION_CHOOSE, "Enter", "name", "name the probe" },
        { { 'i' }, ACTION_INVERT, "i", "polarity", "active high, or active low" },
        BIND_END },
    render,
    act,
    load,
    typed,
    .role = FRAME_WIRES,
};
