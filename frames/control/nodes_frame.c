/* A fleet's nodes. It stands in for the frames that need wires. */
#include "frames/frames.h"

enum { STATE_WIDTH = 7, GROUPS_WIDTH = 18, NAME_WIDTH_MAX = 24 };

static void draw_node(struct area row, const struct fleet_member *node, int names)
{
    struct buffer groups = { 0 };

    for (size_t i = 0; i < node->groups->count; i++)
        words_quote(&groups, node->groups->items[i]);
    area_text(area_take_left(&row, names + 2), 1, 0, ROLE_HEADING, node->name);
    area_text(area_take_left(&row, STATE_WIDTH + 1), 1, 0, node->stale ? ROLE_ERROR : ROLE_GOOD,
              node->stale ? "stale" : "live");
    area_text(area_take_left(&row, GROUPS_WIDTH + 1), 1, 0, ROLE_TEXT, buffer_text(&groups));
    area_text(row, 1, 0, ROLE_DIM, node->source);
    buffer_free(&groups);
}

/* The stale ones come first, as they are what one looks for. */
static void render(struct screen *screen, struct area area)
{
    const struct station *station = screen->station;
    size_t stale = 0;
    size_t shown = 0;
    int names = 4;

    for (size_t i = 0; i < station->nodes.count; i++) {
        stale += station->nodes.items[i].stale;
        names = CLAMP(text_width(station->nodes.items[i].name), names, NAME_WIDTH_MAX);
    }
    area_text(area_take_bottom(&area, 1), 1, 0, ROLE_DIM,
              "A fleet has results, not wires. Set a display up as in :activity */cpu.busy");
    area_printf(area_take_top(&area, 2), 1, 0, ROLE_HEADING, "Nodes: %zu live, %zu stale",
                station->nodes.count - stale, stale);
    area_printf(area_take_top(&area, 1), 1, 0, ROLE_DIM, "%-*s  %-*s %-*s source", names, "node",
                STATE_WIDTH, "state", GROUPS_WIDTH, "groups");
    for (int live = 0; live <= 1; live++) {
        for (size_t i = 0; i < station->nodes.count && area.height > 1; i++) {
            if (station->nodes.items[i].stale != live) {
                draw_node(area_take_top(&area, 1), &station->nodes.items[i], names);
                shown++;
            }
        }
    }
    if (shown < station->nodes.count)
        area_printf(area, 1, 0, ROLE_DIM, "and %zu more; \"pdu nodes\" lists them all",
                    station->nodes.count - shown);
}

const struct frame_class nodes_frame = {
    .keys = (const struct binding[]){ BIND_END },
    .render = render,
};
