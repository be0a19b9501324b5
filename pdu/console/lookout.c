#include "pdu/console/lookout.h"

#include <string.h>

#include "pdu/console/player.h"
#include "pdu/fleet/metrics.h"
#include "pdu/fleet/muster.h"
#include "pdu/fleet/timing.h"
#include "pdu/replay.h"

enum { DEFAULT_DISPLAYS = 64, DEFAULT_LANES = 3, HISTORY_LANES = 256 };

#define SLICE_NS (10 * NS_PER_MS)
#define LOOK_NS (50 * NS_PER_MS)
#define BACK_NS (2 * NS_PER_S) /* so that the first picture has something in it */

/* What feeds the reading at the same place in the model. */
struct post {
    struct muster *muster;
    const struct plan *state; /* a state display is that of one node */
};

struct lookout {
    struct session *session;
    struct fleet *fleet;
    ARRAY(struct post) posts;
    word_list offered; /* the default displays that there have been */
    size_t plans_known;
    uint64_t cursor;
};

static struct model *model_of(const struct lookout *lookout)
{
    return lookout->session->station.model;
}

static struct muster *open_muster(struct lookout *lookout, const struct display *display,
                                  struct error *err)
{
    const struct contents *facts = fleet_facts(lookout->fleet);
    const char *given = display->options[DISPLAY_INTERVAL];
    struct ratio interval = lookout->session->station.interval;

    if (given && !plan_parse_interval(&facts->info.timebase, given, &interval, err))
        return NULL;

    struct muster *muster = muster_new(display, interval, lookout->cursor, lookout->fleet,
                                       &lookout->session->notes, err);

    for (size_t i = 0; muster && i < facts->plan_count; i++)
        muster_meet(muster, facts->plans[i]);
    if (muster && muster_find_unmet(muster))
        muster_explain_unmet(muster, facts, err);
    else if (muster && display->kind == DISPLAY_HISTORY &&
             muster_plan(muster)->columns.count > HISTORY_LANES)
        error_set(err, "that is more than %d signals; name fewer for a history", HISTORY_LANES);
    else
        return muster;
    muster_free(muster);
    return NULL;
}

static void place(struct lookout *lookout, size_t index, struct muster *muster)
{
    struct model *model = model_of(lookout);

    if (index == lookout->posts.count) {
        ARRAY_PUSH(lookout->posts, { 0 });
        ARRAY_PUSH(model->readings, NULL);
    }
    muster_free(lookout->posts.items[index].muster);
    reading_free(model->readings.items[index]);
    lookout->posts.items[index] = (struct post){ muster, muster_first_pick(muster) };
    model->readings.items[index] = reading_new(
        plan_copy(muster_plan(muster)->display.kind == DISPLAY_STATE ? muster_first_pick(muster)
                                                                     : muster_plan(muster)));
    lookout->session->changed = true;
}

bool lookout_show(struct lookout *lookout, const struct reading *old, const struct display *display,
                  struct error *err)
{
    size_t index = 0;

    while (index < lookout->posts.count && model_of(lookout)->readings.items[index] != old)
        index++;
    if (old && player_restyle(old, display, err)) {
        display_free(&muster_plan(lookout->posts.items[index].muster)->display);
        muster_plan(lookout->posts.items[index].muster)->display = display_copy(display);
        return true;
    }

    struct muster *muster = open_muster(lookout, display, err);

    if (muster)
        place(lookout, index, muster);
    return muster != NULL;
}

bool lookout_restart(struct lookout *lookout, const char *interval, struct error *err)
{
    struct session *session = lookout->session;

    if (!session_choose_interval(&model_of(lookout)->info.timebase, TICK_NEVER, interval,
                                 &session->station.interval, err))
        return false;
    session_keep_setting(session, SETTING_INTERVAL, interval);
    for (size_t i = 0; i < lookout->posts.count; i++) {
        struct muster *muster =
            open_muster(lookout, &muster_plan(lookout->posts.items[i].muster)->display, err);

        if (muster)
            place(lookout, i, muster);
    }
    return true;
}

/* Takes the display over, and shows it unless it has been offered before. */
static void offer(struct lookout *lookout, struct display display)
{
    char *text = display_text(&display);
    bool fresh = lookout->offered.count < DEFAULT_DISPLAYS;

    for (size_t i = 0; fresh && i < lookout->offered.count; i++)
        fresh = strcmp(lookout->offered.items[i], text) != 0;
    if (fresh && lookout_show(lookout, NULL, &display, &(struct error){ 0 }))
        words_add(&lookout->offered, text);
    display_free(&display);
    free(text);
}

/* The same display on every node, but for a state, which is one node's. */
static struct display across_nodes(const struct plan *plan, size_t column)
{
    struct display display = plan->display.kind <= DISPLAY_HISTORY
                                 ? (struct display){ .kind = DISPLAY_ACTIVITY }
                                 : display_copy(&plan->display);
    const char *name = plan->columns.items[column].name;
    char *pattern = display.kind == DISPLAY_STATE
                        ? memory_format("%.*s/*", (int)strcspn(name, "/"), name)
                        : memory_format("*%s", strchrnul(name, '/'));

    words_free(&display.signals);
    display.signals = (word_list){ 0 };
    ARRAY_PUSH(display.signals, pattern);
    display_set(&display, DISPLAY_INTERVAL, NULL, &(struct error){ 0 });
    display_set(&display, DISPLAY_BIN, NULL, &(struct error){ 0 });
    display_set(&display, DISPLAY_BIN_START, NULL, &(struct error){ 0 });
    return display;
}

static void offer_history(struct lookout *lookout)
{
    const struct model *model = model_of(lookout);
    const struct reading *lender = model_find(model, DISPLAY_ACTIVITY, 0);
    struct display display = { .kind = DISPLAY_HISTORY };

    if (!lender || model_find(model, DISPLAY_HISTORY, 0))
        return;
    for (size_t i = 0; i < MIN(lender->plan->columns.count, DEFAULT_LANES); i++)
        words_add(&display.signals, lender->plan->columns.items[i].name);
    offer(lookout, display);
}

/* The library's displays come first, once some node answers them. */
static void offer_displays(struct lookout *lookout)
{
    const struct contents *facts = fleet_facts(lookout->fleet);
    const struct library *library = lookout->session->library;
    size_t freed = fleet_plans_freed(lookout->fleet);

    lookout->plans_known = MAX(lookout->plans_known, freed);
    if (lookout->plans_known == freed + facts->plan_count)
        return;
    for (size_t i = 0; i < library_line_count(library); i++)
        if (library_shows(library, i))
            offer(lookout, display_copy(&library_line(library, i)->display));
    offer(lookout, (struct display){ .kind = DISPLAY_ACTIVITY });
    for (; lookout->plans_known < freed + facts->plan_count; lookout->plans_known++) {
        const struct plan *plan = facts->plans[lookout->plans_known - freed];
        size_t count = plan->display.kind <= DISPLAY_HISTORY ? plan->columns.count : 1;

        for (size_t i = 0; i < lookout->posts.count; i++)
            muster_meet(lookout->posts.items[i].muster, plan);
        for (size_t i = 0; i < MIN(count, DEFAULT_DISPLAYS / 4); i++)
            offer(lookout, across_nodes(plan, i));
    }

    offer_history(lookout);
}

/* Closes the intervals that end before `tick`. */
static void close_before(struct lookout *lookout, uint64_t tick)
{
    for (size_t i = 0; i < lookout->posts.count; i++) {
        struct muster *muster = lookout->posts.items[i].muster;
        struct reading *reading = model_of(lookout)->readings.items[i];
        struct record record;

        while (!reading->states && muster_due(muster) < tick) {
            muster_close(muster, muster_due(muster), &record);
            reading_grow(reading, muster_plan(muster));
            reading_apply(reading, &record);
            lookout->session->changed = true;
        }
    }
}

static void pass_on(struct session *session, const struct entry *entry)
{
    if (entry->plan && entry->record.start == 0) /* it began before we did */
        return;
    if (session->metrics && entry->kind <= ENTRY_GAP)
        metrics_take(session->metrics, entry->plan, &entry->record);
    if (session->station.recording && entry->kind <= ENTRY_GAP)
        recorder_take(session->recorder, entry->plan, &entry->record);
    else if (session->station.recording)
        recorder_alert(session->recorder, entry->tick, entry->text);
}

static void take(struct lookout *lookout, const struct entry *entry)
{
    struct session *session = lookout->session;
    struct entry picked;
    struct error err;

    close_before(lookout, entry->tick);
    lookout->cursor = MAX(lookout->cursor, entry->tick);
    pass_on(session, entry);
    if (entry->kind == ENTRY_GAP)
        model_apply(model_of(lookout), &entry->record);
    if (!entry->plan)
        notes_say(&session->notes, "%s%s", entry->text ? "" : "No data from ",
                  entry->text ? entry->text : entry->record.text);
    for (size_t i = 0; entry->plan && i < lookout->posts.count; i++) {
        const struct post *post = &lookout->posts.items[i];

        if (entry->record.type != RECORD_STATE) {
            if (!muster_take(post->muster, entry, &err))
                notes_say(&session->notes, "%s", err.text);
        } else if (muster_pick(post->muster, entry, &picked) && picked.plan == post->state) {
            reading_apply(model_of(lookout)->readings.items[i], &picked.record);
        }
    }
}

static void list_nodes(struct lookout *lookout)
{
    struct station *station = &lookout->session->station;

    station->nodes.count = 0;
    for (size_t i = 0; i < fleet_node_count(lookout->fleet); i++) {
        const struct node *node = fleet_node(lookout->fleet, i);

        if (node->source)
            ARRAY_PUSH(station->nodes, { node->name, node->source, &node->groups, node->stale });
    }
    station->servers_away = fleet_is_away(lookout->fleet);
}

uint64_t lookout_step(struct lookout *lookout)
{
    struct station *station = &lookout->session->station;
    uint64_t before = fleet_facts(lookout->fleet)->last;
    uint64_t until_ns = clock_now_ns() + SLICE_NS;
    bool more = true;
    struct entry entry;

    while (clock_now_ns() < until_ns && (more = fleet_next(lookout->fleet, TICK_NEVER, &entry)))
        take(lookout, &entry);
    if (!more) {
        lookout->cursor = MAX(lookout->cursor, before);
        close_before(lookout, lookout->cursor + 1);
        if (station->condition == CONDITION_LIVE &&
            !fleet_refresh(lookout->fleet, 0, &station->failure))
            station->condition = CONDITION_FAILED;
    }
    offer_displays(lookout);
    list_nodes(lookout);
    model_of(lookout)->status.cursor = lookout->cursor;
    return more || fleet_facts(lookout->fleet)->last > before ? 0 : clock_now_ns() + LOOK_NS;
}

struct lookout *lookout_open(struct session *session, const char *address, struct error *err)
{
    struct station *station = &session->station;
    struct library *library = options_library(session->call, address, err);
    struct fleet *fleet = library ? fleet_open(address, (struct fleet_start){ .back_ns = BACK_NS },
                                               &session->notes, err)
                                  : NULL;

    if (!fleet) {
        library_free(library);
        return NULL;
    }

    struct lookout *lookout = NEW(struct lookout);

    *lookout = (struct lookout){ .session = session, .fleet = fleet };
    library_free(session->library);
    station->scope.library = session->library = library;
    model_free(station->model);
    station->model = model_new(address, &fleet_facts(fleet)->info);
    station->format = fleet_facts(fleet)->info.format;
    station->condition = CONDITION_LIVE;
    station->fleet = true;
    session_keep_setting(session, SETTING_SOURCE, address);
    if (session->metrics)
        metrics_begin(session->metrics, address, &station->model->info.timebase);
    if (!lookout_restart(lookout, session->call->display_options[DISPLAY_INTERVAL], err)) {
        lookout_close(lookout);
        return NULL;
    }
    offer_displays(lookout);
    return lookout;
}

void lookout_close(struct lookout *lookout)
{
    if (!lookout)
        return;

    struct station *station = &lookout->session->station;

    free(station->nodes.items);
    memset(&station->nodes, 0, sizeof station->nodes);
    station->fleet = station->servers_away = false;
    for (size_t i = 0; i < lookout->posts.count; i++)
        muster_free(lookout->posts.items[i].muster);
    free(lookout->posts.items);
    words_free(&lookout->offered);
    fleet_close(lookout->fleet);
    free(lookout);
}

struct fleet *lookout_fleet(const struct lookout *lookout)
{
    return lookout->fleet;
}
