/* The way of a click or a turn of the wheel: by the spots of the last picture. */
#include "frames/frames.h"

static const struct spot *find_spot(const struct screen *screen, int x, int y)
{
    for (size_t i = screen->spots.count; i-- > 0;) {
        const struct spot *spot = &screen->spots.items[i];

        if (x >= spot->x && x < spot->x + spot->width && y >= spot->y && y < spot->y + spot->height)
            return spot;
    }
    return NULL;
}

static void walk_to_row(struct screen *screen, const struct spot *row)
{
    int64_t steps = (int64_t)row->value;

    if (row->length || steps == 0)
        screen_press(screen, row->length ? (uint32_t)row->length : PRESS_ENTER);
    for (; steps != 0; steps -= steps > 0 ? 1 : -1)
        screen_press(screen, steps > 0 ? PRESS_DOWN : PRESS_UP);
}

static void click(struct screen *screen, const struct spot *spot)
{
    bool typing = screen->asking || screen->worksheet.typing;

    *screen->message.text = '\0';
    if (spot && spot->kind == SPOT_KEY)
        screen_press(screen, (uint32_t)spot->value);
    else if (spot && spot->kind == SPOT_FRAME && !typing)
        screen_show(screen, (enum frame_id)spot->value);
    else if (screen->overlay)
        screen->overlay = OVERLAY_NONE;
    else if (spot && spot->kind == SPOT_ROW && !typing)
        walk_to_row(screen, spot);
    else if (spot && spot->kind == SPOT_ALERT && !typing)
        wave_frame_visit_alert(screen, spot->value);
    else if (spot && !typing && screen_class(screen)->pick)
        screen_class(screen)->pick(screen, spot);
}

void screen_point(struct screen *screen, uint32_t key, int x, int y)
{
    screen->pointer_x = x;
    screen->pointer_y = y;
    if (key == PRESS_CLICK)
        click(screen, find_spot(screen, x, y));
    else if (!screen->overlay && !screen->asking && bindings_find(screen_class(screen)->keys, key))
        screen_press(screen, key);
    else if (!screen->asking)
        screen_press(screen, key == PRESS_WHEEL_UP ? PRESS_UP : PRESS_DOWN);
    screen->pointer_x = screen->pointer_y = -1;
}
