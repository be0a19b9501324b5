#include "pdu/console/session/bus_errors.h"

#include "frames/overview/overview.h"
#include "signals-lib/compiler.h"

enum { BUSES_MAX = 16 };

/* Equal buses compile to one node, however they are written. */
static bool decodes(const struct session *session, const struct plan *plan, const char *bus)
{
    if (plan->display.kind != DISPLAY_DECODE)
        return false;

    struct scope scope = session->station.scope;

    scope.loose = NULL;

    struct circuit *scratch = circuit_new();
    struct compiler *compiler = compiler_new(&scope, scratch);
    uint16_t wanted = 0;
    uint16_t node = 0;
    struct error ignored;
    bool known = compiler_signal(compiler, bus, &wanted, &ignored);
    bool found = false;

    for (size_t i = 0; known && !found && i < plan->display.signals.count; i++)
        found = compiler_signal(compiler, plan->display.signals.items[i], &node, &ignored) &&
                node == wanted;
    compiler_free(compiler);
    circuit_free(scratch);
    return found;
}

static bool is_displayed(const struct session *session, const char *bus)
{
    const struct model *model = session->station.model;
    bool found = false;

    for (size_t i = 0; !found && i < model->readings.count; i++)
        found = decodes(session, model->readings.items[i]->plan, bus);
    return found;
}

static bool is_followed(const struct session *session, const char *bus)
{
    bool found = false;

    for (size_t i = 0; !found && i < session->decoders.count; i++)
        found = decodes(session, session->decoders.items[i]->plan, bus);
    return found;
}

static void add(struct session *session, const char *bus)
{
    struct display display = { .kind = DISPLAY_DECODE };
    struct error err;

    words_add(&display.signals, bus);
    display.options[DISPLAY_TITLE] = memory_text("Failed transfers");

    struct measurement *decoder = displays_add_unseen(
        session->displays, &(struct request){ .display = &display, .kept = true }, &err);

    if (decoder) {
        ARRAY_PUSH(session->decoders, decoder);
        recorder_declare(session->recorder, decoder->plan);
    } else {
        notes_say(&session->notes, "The recording lacks the errors of %.200s: %s", bus, err.text);
    }
    display_free(&display);
}

static void drop(struct session *session, size_t place)
{
    struct measurement *decoder = session->decoders.items[place];
    struct error err;

    origin_stop(session->origin, decoder);
    if (!origin_sync(session->origin, &err) && session->station.condition == CONDITION_LIVE)
        session_fail(session, &err);
    origin_remove(session->origin, decoder);
    session->decoders.items[place] = session->decoders.items[--session->decoders.count];
}

void bus_errors_follow(struct session *session)
{
    const struct overview *overview = session->station.model->overview;

    if (!session->station.recording || session->station.condition != CONDITION_LIVE || !overview ||
        overview->hidden)
        return;
    for (size_t i = session->decoders.count; i-- > 0;)
        if (is_displayed(session, session->decoders.items[i]->plan->display.signals.items[0]))
            drop(session, i);
    for (size_t i = 0; i < overview->rows.count && session->decoders.count < BUSES_MAX; i++) {
        const struct overview_row *row = &overview->rows.items[i];

        if (row->kind == OVERVIEW_BUS && !is_followed(session, row->signal) &&
            !is_displayed(session, row->signal))
            add(session, row->signal);
    }
}

void bus_errors_end(struct session *session)
{
    if (session->decoders.count > 0)
        session_settle(session);
    while (session->decoders.count > 0)
        drop(session, session->decoders.count - 1);
    free(session->decoders.items);
    session->decoders = (measurement_list){ 0 };
}

bool bus_errors_own(const struct session *session, const struct plan *plan)
{
    bool found = false;

    for (size_t i = 0; !found && i < session->decoders.count; i++)
        found = session->decoders.items[i]->plan == plan;
    return found;
}
