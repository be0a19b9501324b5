/* The list of diskettes that the Playback and Utility frames share. */
#include "frames/frames.h"

static const struct diskette_list_item *current(struct screen *screen)
{
    const struct station *station = screen->station;

    screen->choices.cursor = MIN(screen->choices.cursor,
                                 station->diskette_list.count - (station->diskette_list.count > 0));
    return station->diskette_list.count > 0 ? &station->diskette_list.items[screen->choices.cursor]
                                            : NULL;
}

void diskette_list_load(struct screen *screen)
{
    screen_order(screen, "diskettes", NULL);
}

bool diskette_list_act(struct screen *screen, enum action action)
{
    const struct diskette_list_item *item = current(screen);

    if (action == ACTION_CHOOSE && item)
        screen_order(screen, "play", item->path, NULL);
    else if (action == ACTION_RENAME && item)
        screen_ask(screen, action, "Its label", item->label);
    else if (action == ACTION_INVERT && item)
        screen_order(screen, item->protected ? "unprotect" : "protect", item->path, NULL);
    else
        return action_moves(action, &screen->choices.cursor, screen->station->diskette_list.count,
                            10);
    return true;
}

void diskette_list_labelled(struct screen *screen)
{
    if (current(screen))
        screen_order(screen, "label", current(screen)->path, typing_text(&screen->typing), NULL);
}

static void draw_row(struct area row, enum role role, const char *const cells[5])
{
    int width = (row.width - 26) / 3;

    for (int i = 0; i < 3; i++)
        area_text_tail(row, 2 + i * width, 0, width - 2,
                       i == 0 || role == ROLE_DIM ? role : ROLE_TEXT, cells[i]);
    area_text_before(row, row.width - 14, 0, role == ROLE_DIM ? role : ROLE_TEXT, cells[3]);
    area_text_before(row, row.width - 6, 0, role == ROLE_DIM ? role : ROLE_TEXT, cells[4]);
}

void diskette_list_draw(struct screen *screen, struct area area)
{
    const struct station *station = screen->station;
    const struct diskette_list_item *selected = current(screen);

    area_text(area_take_top(&area, 2), 1, 0, ROLE_HEADING, "Diskettes");
    if (!selected) {
        picture_draw_notice(area, station->restricted
                                      ? "this terminal was given no diskette"
                                      : "there is none in this folder yet; r starts recording one");
        return;
    }
    draw_row(area_take_top(&area, 1), ROLE_DIM,
             (const char *const[]){ "file", "label", "source", "length", "bytes" });
    for (size_t i = choices_top(&screen->choices, area.height);
         i < station->diskette_list.count && area.height > 0; i++) {
        const struct diskette_list_item *item = &station->diskette_list.items[i];
        struct area row = area_take_top(&area, 1);

        area_spot_row(row, i, screen->choices.cursor, 0);
        draw_row(row, item == selected ? ROLE_SELECTED : ROLE_VALUE,
                 (const char *const[]){ item->path, item->label, item->source, item->length.text,
                                        units_brief((double)item->size).text });
        area_text_before(row, row.width - 1, 0, ROLE_WARNING, item->protected ? "safe" : "");
    }
}
