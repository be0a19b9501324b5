#include "pdu/console/orders/overview_orders.h"

#include "frames/overview/overview.h"
#include "pdu/console/session/overview.h"

void desk_hide_overview(struct desk *desk, bool hidden)
{
    const struct station *station = &desk->session.station;
    struct model *model = desk->player ? station->playback.model : station->model;

    if (model->overview)
        model->overview->hidden = hidden;
    if (station->held && station->held->overview)
        station->held->overview->hidden = hidden;
}

ORDER(order_scan)
{
    if (!session_scan(&desk->session, err))
        return false;
    desk->screen->overview.chosen = false;
    screen_show(desk->screen, FRAME_ACTIVITY);
    return true;
}

ORDER(order_overview)
{
    if (!screen_model(desk->screen)->overview)
        return order_scan(desk, words, line, err);
    desk_hide_overview(desk, false);
    screen_show(desk->screen, FRAME_ACTIVITY);
    return true;
}

ORDER(order_bars)
{
    desk_hide_overview(desk, true);
    screen_show(desk->screen, FRAME_ACTIVITY);
    return true;
}

/* A diskette has the displays that it has; only a history can be made of others. */
static bool open_recorded(struct desk *desk, const struct display *display, size_t *index,
                          struct error *err)
{
    const struct model *model = desk->session.station.playback.model;

    *index = model_find_display(model, display);
    if (*index != SIZE_MAX)
        return true;
    *index = screen_count(desk->screen, display->kind);
    return player_show(desk->player, NULL, display, err);
}

ORDER(order_open)
{
    const struct station *station = &desk->session.station;
    struct display display;
    size_t index = 0;

    if (!display_parse(orders_rest(line, 1), &display, err))
        return false;

    bool is_new = model_find_display(screen_model(desk->screen), &display) == SIZE_MAX;
    bool ok = desk->player ? open_recorded(desk, &display, &index, err)
                           : session_open_display(&desk->session, &display, &index, err);

    if (ok) {
        desk->screen->views[display.kind].selecting = false;
        screen_visit(desk->screen, display.kind, index);
    }
    if (ok && is_new && !desk->player && station->condition == CONDITION_LIVE &&
        station->progress < 0)
        screen_say(desk->screen, ROLE_DIM, "This is measured from now on. Esc leads back.");
    display_free(&display);
    return ok;
}
