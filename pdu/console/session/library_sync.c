#include "pdu/console/session/library_sync.h"

#include <string.h>

#include "pdu/console/session/displays.h"

/* A restricted terminal changes only its own copy. Else the file's other changes come in too. */
static bool store(struct session *session, const struct library_edit *edit, struct error *err)
{
    struct library *edited =
        session->station.restricted
            ? library_edit(session->library, edit, err)
            : library_file_edit(session->library_path, session->station.settings[SETTING_SOURCE],
                                edit, err);

    bool saved = edited != NULL;

    /* Displays that cannot be written still hold for as long as the console runs. */
    if (!saved && edit->kind == EDIT_DISPLAYS)
        edited = library_edit(session->library, edit, &(struct error){ 0 });
    if (!edited)
        return false;
    library_free(session->library);
    session->station.scope.library = session->origin->scope->library = session->library = edited;
    if (session->recorder)
        recorder_define(session->recorder, edited);
    return saved;
}

static bool try_edit(const struct session *session, const struct library_edit *edit,
                     struct error *err)
{
    const struct model *model = session->station.model;
    struct library *trial = library_edit(session->library, edit, err);
    struct scope scope = session->station.scope;
    bool renames = edit->kind == EDIT_RENAME;

    scope.library = trial;

    bool ok = trial && (edit->kind == EDIT_REMOVE ||
                        scope_check(&scope, renames ? edit->text : edit->name, false, NULL, err) ||
                        (renames && !scope_has_name(&session->station.scope, edit->text)));

    for (size_t i = 0; ok && !renames && i < model->readings.count; i++)
        ok = plan_check(&model->readings.items[i]->plan->display, &scope, err) ||
             FAIL_AT(err, "a %s display would no longer work",
                     measurements[model->readings.items[i]->plan->display.kind]->name);
    ok = ok && (!session->recorder || recorder_accepts(session->recorder, trial, err) ||
                FAIL_AT(err, "not while recording"));
    library_free(trial);
    return ok;
}

bool library_sync_edit(struct session *session, struct library_edit edit, struct error *err)
{
    edit.section = library_own_section(session->library);
    if (!try_edit(session, &edit, err) || !store(session, &edit, err))
        return false;
    session_refresh(session, false, &edit);
    return true;
}

/* The heading's displays that cannot be measured just now, as under another clock, are kept. */
static bool save_kind(struct session *session, enum display_kind kind, struct error *err)
{
    ARRAY(const struct display *) displays = { 0 };
    const char *section = library_own_section(session->library);

    for (size_t i = 0; model_find(session->station.model, kind, i); i++)
        ARRAY_PUSH(displays, &model_find(session->station.model, kind, i)->plan->display);
    for (size_t i = 0; i < library_line_count(session->library); i++) {
        const struct library_line *line = library_line(session->library, i);

        if (line->kind == LINE_DISPLAY && line->display.kind == kind && line->section &&
            strcmp(line->section, section) == 0 &&
            !plan_check(&line->display, &session->station.scope, err))
            ARRAY_PUSH(displays, &line->display);
    }

    bool ok = store(session,
                    &(struct library_edit){ .kind = EDIT_DISPLAYS,
                                            .section = section,
                                            .display_kind = kind,
                                            .displays = displays.items,
                                            .display_count = displays.count },
                    err);

    free(displays.items);
    return ok;
}

bool library_sync_save(struct session *session, struct error *err)
{
    bool ok = true;

    FOR_EACH_BIT (kind, session->unsaved)
        ok &= save_kind(session, (enum display_kind)kind, err);
    if (session->unsaved) /* saving has taken in whatever else had changed in the file */
        session_refresh(session, false, NULL);
    session->unsaved = 0;
    return ok;
}
