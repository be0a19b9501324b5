#include "pdu/measure/defaults.h"

#include "pdu/measure/origin_class.h"

enum { SUGGESTIONS_MAX = 64 };

void defaults_note(struct defaults *defaults, const struct display *display)
{
    char *text = display_text(display);

    defaults->shown |= 1U << display->kind;
    tree_add_text(&defaults->offered, text);
    free(text);
}

void defaults_free(struct defaults *defaults)
{
    tree_free(&defaults->offered, free);
}

static bool is_offered(const struct defaults *defaults, const struct display *display)
{
    char *text = display_text(display);
    bool offered = tree_has_text(&defaults->offered, text);

    free(text);
    return offered;
}

static bool add(struct defaults *defaults, const struct display *display, bool suggested,
                struct error *err)
{
    if (!defaults->add(defaults->context, display, suggested, err))
        return false;
    defaults_note(defaults, display);
    defaults->count++;
    return true;
}

/* A library may have one display twice, so at first nothing counts as offered. */
static bool add_from_library(struct defaults *defaults, bool first, struct error *err)
{
    const struct library *library = defaults->origin->scope->library;

    for (size_t i = 0; i < library_line_count(library); i++) {
        const struct display *display = &library_line(library, i)->display;

        if (!library_shows(library, i) || (!first && is_offered(defaults, display)))
            continue;
        if (add(defaults, display, false, err))
            defaults->from_library |= 1U << display->kind;
        else if (defaults->strict && first)
            return FAIL_AT(err, "%s:%zu", library_path(library), i + 1);
        else if (origin_can(defaults->origin, ORIGIN_WIRES))
            notes_say(defaults->origin->scope->notes,
                      "The display on line %zu of the library is left out: %s", i + 1, err->text);
    }
    return true;
}

/* What nodes publish is shown beside the library's displays, as they measure it anyway. */
static void add_suggestions(struct defaults *defaults)
{
    struct origin *origin = defaults->origin;
    unsigned hidden = origin_can(origin, ORIGIN_NODES) ? 0
                      : defaults->each_kind            ? defaults->from_library
                      : defaults->from_library         ? ~0U
                                                       : 0;
    size_t max = origin_can(origin, ORIGIN_NODES) ? SUGGESTIONS_MAX : PLAN_UNITS;
    display_list suggested = { 0 };

    if (origin->class->suggest && hidden != ~0U)
        origin->class->suggest(origin, !defaults->one_interval, &suggested);
    for (size_t i = 0; i < suggested.count; i++) {
        struct display *display = &suggested.items[i];

        if (!(hidden >> display->kind & 1) && defaults->count < max &&
            !is_offered(defaults, display))
            add(defaults, display, true, &(struct error){ 0 });
        display_free(display);
    }
    free(suggested.items);
}

/* A kind stays lacking while the origin has no signal for it. */
static void add_needed(struct defaults *defaults)
{
    const struct origin *origin = defaults->origin;

    defaults->guessed |= defaults->needed & ~defaults->shown;
    for (size_t i = 0; defaults->found && i < defaults->found->count; i++)
        if (defaults->guessed >> defaults->found->items[i].kind & 1 &&
            !is_offered(defaults, &defaults->found->items[i]))
            add(defaults, &defaults->found->items[i], true, &(struct error){ 0 });
    FOR_EACH_BIT (kind, defaults->needed & ~defaults->shown) {
        struct display display =
            defaults_display(origin, defaults->lively, (enum display_kind)kind);

        if (display.signals.count > 0 ||
            (origin_can(origin, ORIGIN_WIRES) && !measurements[kind]->plain_only &&
             !(origin->info->growing && defaults->each_kind)))
            add(defaults, &display, true, &(struct error){ 0 });
        display_free(&display);
    }
}

bool defaults_choose(struct defaults *defaults, struct error *err)
{
    struct origin *origin = defaults->origin;
    const struct notes *notes = origin->scope->notes;
    size_t size =
        1 + (origin->contents ? origin->contents->plan_count + origin->contents->plans_freed
                              : probes_entry_count(origin->scope->probes));
    bool first = defaults->seen == 0;

    if (defaults->seen == size)
        return true;
    defaults->seen = size;
    if (!first)
        origin->scope->notes = NULL;

    bool ok = origin_can(origin, ORIGIN_SEEKS) || add_from_library(defaults, first, err);

    if (ok) {
        add_suggestions(defaults);
        add_needed(defaults);
    }
    if (ok && defaults->strict && !defaults->shown)
        ok = add(defaults, &(struct display){ .kind = DISPLAY_ACTIVITY }, false, err);
    origin->scope->notes = notes;
    return ok;
}
