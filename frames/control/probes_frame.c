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

/* Unless it is being searched, a design is a tree. Anything else is a list. */
static struct probe_tree *tree_of(struct screen *screen)
{
    return screen->probe_tree.rows.count > 0 ? &screen->probe_tree : NULL;
}

static void load(struct screen *screen)
{
    const struct scope *scope = &screen->station->scope;

    screen->probe_tree.rows.count = 0;
    if (!screen->choices.filter && probe_tree_suits(scope->probes))
        probe_tree_load(&screen->probe_tree, scope->probes);
    else
        choices_add(&screen->choices, scope, CHOOSE_PROBES);
}

/* The probe in that row, in `room` if need be; NULL for a scope or a vector. */
static const char *probe_at(struct screen *screen, size_t index, struct buffer *room)
{
    const struct probe_tree *tree = tree_of(screen);

    if (!tree)
        return index < screen->choices.names.count ? screen->choices.names.items[index] : NULL;
    return tree->rows.items[index].kind == BRANCH_PROBE
               ? probes_name(screen->station->scope.probes, tree->rows.items[index].pin, room)
               : NULL;
}

static size_t cursor_of(struct screen *screen)
{
    return tree_of(screen) ? screen->probe_tree.cursor : screen->choices.cursor;
}

/* Of the probe at the cursor. False if there is no such probe. */
static bool find_current(struct screen *screen, const struct definition **alias, bool *inverted)
{
    struct buffer room = { 0 };
    const char *probe = probe_at(screen, cursor_of(screen), &room);

    *alias = probe ? find_alias(screen->station->scope.library, probe, inverted) : NULL;
    buffer_free(&room);
    return probe != NULL;
}

static void order_alias(struct screen *screen, const char *order, const char *name, bool inverted)
{
    struct buffer room = { 0 };
    char *probe = expression_quote(probe_at(screen, cursor_of(screen), &room));
    char *expression = memory_format("%s%s", inverted ? "!" : "", probe);

    screen_order(screen, order, name, expression, NULL);
    buffer_free(&room);
    free(probe);
    free(expression);
}

static void typed(struct screen *screen, bool done)
{
    const char *text = typing_text(&screen->typing);
    const struct definition *alias = NULL;

    if (screen->asking == ACTION_SEARCH) {
        choices_set_filter(&screen->choices, text);
        load(screen);
    } else if (done && find_current(screen, &alias, &(bool){ false })) {
        if (alias)
            screen_order(screen, *text ? "rename" : "remove", alias->name, *text ? text : NULL,
                         NULL);
        else if (*text)
            order_alias(screen, "define", text, screen->asking == ACTION_INVERT);
    }
}

static bool act_on_tree(struct screen *screen, struct probe_tree *tree, enum action action)
{
    bool folds = action == ACTION_LEFT || action == ACTION_RIGHT || action == ACTION_CHOOSE;

    if (folds)
        probe_tree_fold(tree, screen->station->scope.probes,
                        action == ACTION_CHOOSE ? !tree->rows.items[tree->cursor].open
                                                : action == ACTION_RIGHT);
    return folds || action_moves(action, &tree->cursor, tree->rows.count,
                                 (uint64_t)MAX(screen->height - 2, 1));
}

static bool act(struct screen *screen, enum action action)
{
    const struct definition *alias = NULL;
    bool inverted = false;
    bool probe = find_current(screen, &alias, &inverted);

    if (action == ACTION_INVERT && alias)
        order_alias(screen, "redefine", alias->name, !inverted);
    else if (action == ACTION_INVERT && probe)
        screen_ask(screen, action, "A name for it, active when low", "");
    else if (action == ACTION_CHOOSE && probe)
        screen_ask(screen, action, "Your name for it", alias ? alias->name : "");
    else
        return (tree_of(screen) && act_on_tree(screen, tree_of(screen), action)) ||
               screen_act_on_list(screen, action);
    return true;
}

static const char *label_at(struct screen *screen, size_t index, struct buffer *room)
{
    return tree_of(screen) ? probe_tree_label(&screen->probe_tree.rows.items[index],
                                              screen->station->scope.probes, room)
                           : screen->choices.names.items[index];
}

static void draw_probe(struct screen *screen, struct area row, const char *probe)
{
    bool inverted = false;
    const struct definition *alias = find_alias(screen->station->scope.library, probe, &inverted);

    if (alias)
        area_printf(area_part(row, 0, 0, NAME_WIDTH - 1, 1), 0, 0, ROLE_KEY, "%s%s", alias->name,
                    inverted ? " (low)" : "");
    preview_draw(area_part(row, NAME_WIDTH, 0, row.width, 1), screen->station, probe);
    words_add(&screen->wish, probe);
}

static void draw_heading(struct screen *screen, struct area row)
{
    if (!tree_of(screen)) {
        choices_draw_heading(row, &screen->choices, "The source's probes");
        return;
    }
    area_text(row, 1, 0, ROLE_HEADING, "The source's probes");
    area_text_before(
        row, row.width - 1, 0, ROLE_DIM,
        label_printf("%s bits", units_grouped(probes_pin_count(screen->station->scope.probes)).text)
            .text);
}

static void render(struct screen *screen, struct area area)
{
    const struct probe_tree *tree = tree_of(screen);
    size_t rows = (size_t)MAX(area.height - 2, 1);
    size_t top = cursor_of(screen) / rows * rows;
    size_t end = MIN(tree ? tree->rows.count : screen->choices.names.count, top + rows);
    struct buffer room = { 0 };
    int width = 8;

    for (size_t i = top; i < end; i++)
        width = CLAMP(text_width(label_at(screen, i, &room)), width, area.width - NAME_WIDTH - 40);
    draw_heading(screen, area_take_top(&area, 1));
    area_text(area, 2, 0, ROLE_DIM, "probe");
    area_text(area, width + 4, 0, ROLE_DIM, "your name");
    preview_draw_headings(
        area_part(area_take_top(&area, 1), width + 4 + NAME_WIDTH, 0, area.width, 1),
        screen->station);
    words_free(&screen->wish);
    for (size_t i = top; i < end; i++) {
        struct area row = area_take_top(&area, 1);
        struct area rest = area_part(row, width + 4, 0, row.width, 1);

        area_text_tail(row, 2, 0, width, ROLE_TEXT, label_at(screen, i, &room));
        area_spot_row(row, i, cursor_of(screen), 0);
        if (i == cursor_of(screen))
            area_paint(area_part(row, 1, 0, width + 2, 1), ROLE_SELECTED);

        const char *probe = probe_at(screen, i, &room);

        if (probe)
            draw_probe(screen, rest, probe);
        else if (tree)
            area_printf(rest, NAME_WIDTH, 0, ROLE_DIM, "%s bit%s",
                        units_grouped(tree->rows.items[i].bits).text,
                        tree->rows.items[i].bits == 1 ? "" : "s");
    }
    buffer_free(&room);
}

const struct frame_class probes_frame = {
    "probes",
    "Probes",
    "The source's probes, with their live levels. Give one a name of your own, and say whether it "
    "is active when high or when low: that name then works in every display and command. An "
    "empty name takes it away again.",
    (const struct binding[]){
        BIND_UP_DOWN(NULL, "choose a probe"),
        BIND_LEFT_RIGHT(NULL, "shut or open a scope or a vector"),
        BIND_PAGES,
        { { '/' }, ACTION_SEARCH, "/", "search", "search; * and ? make a pattern" },
        { { PRESS_ENTER }, ACTION_CHOOSE, "Enter", "name", "name the probe, or open the scope" },
        { { 'i' }, ACTION_INVERT, "i", "polarity", "active high, or active low" },
        BIND_END },
    render,
    act,
    load,
    typed,
    .role = FRAME_WIRES,
};
