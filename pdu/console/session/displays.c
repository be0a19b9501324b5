#include "pdu/console/session/displays.h"

#include "frames/overview/overview.h"
#include "pdu/console/session/overview.h"
#include "pdu/console/session/preview.h"

/* The picture that is held is drawn in the new way too. */
static void replan_held(struct session *session, const struct reading *reading)
{
    const struct model *model = session->station.model;

    for (size_t i = 0; session->station.held && i < model->readings.count; i++)
        if (model->readings.items[i] == reading)
            reading_replan(session->station.held->readings.items[i], reading->plan);
}

static bool put(struct session *session, const struct reading *old, const struct display *display,
                bool afresh, struct error *err)
{
    if (old && !afresh && displays_adopt(session->displays, old, display)) {
        replan_held(session, old);
        return true;
    }
    if (old && !session_can_measure(session, err)) {
        origin_check(session->origin, display, err); /* a fault of its own says more */
        return false;
    }
    if (!displays_put(session->displays, old, display, err))
        return false;
    if (old && !session->station.recording)
        origin_forget_doubts(session->origin);
    session_hold(session, false);
    return true;
}

bool session_set_display(struct session *session, const struct reading *old,
                         const struct display *display, struct error *err)
{
    enum display_kind kind = display->kind; /* `display` may be the old one's, which goes */

    session_settle(session);

    bool ok = put(session, old, display, false, err);

    session_commit(session);
    session->unsaved |= ok && session_has_wires(session) ? 1U << kind : 0;
    if (ok)
        session_own_displays(session, kind);
    return ok;
}

void session_drop_display(struct session *session, const struct reading *reading)
{
    session_settle(session);
    session_hold(session, false);
    session->unsaved |= 1U << reading->plan->display.kind;
    session_own_displays(session, reading->plan->display.kind);
    displays_drop(session->displays, reading);
    session_commit(session);
}

void session_refresh(struct session *session, bool afresh, const struct library_edit *edit)
{
    const struct model *model = session->station.model;
    const struct definition *renamed =
        edit && edit->kind == EDIT_RENAME ? library_find(session->library, edit->text) : NULL;
    struct definition old = { .name = renamed ? memory_text(edit->name) : NULL,
                              .bus = renamed && renamed->bus };
    struct error err;

    session_settle(session);
    preview_drop(session);
    for (size_t i = 0; i < model->readings.count; i++) {
        struct display display = display_copy(&model->readings.items[i]->plan->display);

        if (old.name)
            library_rename_in_display(&display, &old, edit->text);
        if (!put(session, model->readings.items[i], &display, afresh, &err))
            notes_say(&session->notes, "A display goes on as it was: %s", err.text);
        display_free(&display);
    }
    if (afresh && model->overview)
        overview_start(model->overview, model->overview->time.end);
    free(old.name);
    session_commit(session);
}
