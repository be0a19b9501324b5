#include "pdu/console/player.h"

#include <string.h>

#include "base/text.h"
#include "pdu/pace.h"

enum { CONTEXT_INTERVALS = 2048, BORROWED_LANES = 3 };

#define SLICE_NS (10 * NS_PER_MS)
#define PLAY_NS (50 * NS_PER_MS)
#define FOLLOW_NS (250 * NS_PER_MS)

struct player {
    struct diskette *diskette;
    const struct contents *facts;
    struct playback *shown;
    bool follow;
    size_t plans_known;
    struct entry next; /* read, but not applied yet */
    bool has_next;
    uint64_t goal;          /* the cursor is on its way here */
    uint64_t latest;        /* the tick of the last entry */
    uint64_t step, earlier; /* the last two different ticks that a step stops at */
    bool has_intervals;
    double speed;
    struct pace pace;
    uint64_t refreshed_ns;
    struct search *search;
};

static struct model *model_of(const struct player *player)
{
    return player->shown->model;
}

/* Activity and History draw from the same records, so either can stand in for the other. */
static void borrow_display(struct model *model, enum display_kind missing, enum display_kind from)
{
    const struct reading *lender = model_find(model, from, 0);

    if (!lender || model_find(model, missing, 0))
        return;

    struct plan *plan = plan_copy(lender->plan);

    plan->display.kind = missing;
    while (missing == DISPLAY_HISTORY && plan->columns.count > BORROWED_LANES)
        free(plan->columns.items[--plan->columns.count].name);
    ARRAY_PUSH(model->readings, reading_new(plan));
}

static void learn_facts(struct player *player)
{
    const struct contents *facts = player->facts;
    struct playback *shown = player->shown;

    for (; player->plans_known < facts->plan_count; player->plans_known++)
        ARRAY_PUSH(shown->model->readings,
                   reading_new(plan_copy(facts->plans[player->plans_known])));
    for (size_t i = 0; i < facts->plan_count; i++)
        player->has_intervals |=
            facts->plans[i]->display.kind != DISPLAY_STATE && facts->plans[i]->interval.num != 0;
    for (size_t i = 0; i < shown->model->readings.count; i++) {
        struct reading *reading = shown->model->readings.items[i];

        if (reading->plan->display.kind == facts->plans[reading->plan->unit]->display.kind)
            reading_grow(reading, facts->plans[reading->plan->unit]);
    }
    borrow_display(shown->model, DISPLAY_HISTORY, DISPLAY_ACTIVITY);
    borrow_display(shown->model, DISPLAY_ACTIVITY, DISPLAY_HISTORY);
    shown->label = facts->label;
    shown->source = facts->source;
    shown->first = facts->first;
    shown->last = facts->last;
}

/* An interval may hold thousands of states, so steps pass them, unless there is nothing else. */
static bool ends_step(const struct player *player, const struct entry *entry)
{
    return !player->has_intervals || entry->record.type != RECORD_STATE;
}

static void apply(struct player *player, const struct entry *entry)
{
    struct playback *shown = player->shown;
    const struct timebase *base = &player->facts->info.timebase;
    struct record record = entry->record;

    if (entry->tick > player->step && ends_step(player, entry)) {
        player->earlier = player->step;
        player->step = entry->tick;
    }
    if (entry->tick > player->latest) {
        player->latest = entry->tick;
        free(shown->kept);
        shown->kept = NULL;
    }
    if (entry->plan)
        record.unit = entry->plan->unit;
    if (entry->kind <= ENTRY_GAP)
        model_apply(shown->model, &record);
    if (entry->kind == ENTRY_FRAME) {
        free(shown->kept);
        shown->kept = memory_text(entry->text);
    }
    if (entry->kind != ENTRY_RECORD && !shown->damaged)
        error_set(&shown->event, "%s at %s: %s",
                  entry->kind == ENTRY_GAP     ? "No data"
                  : entry->kind == ENTRY_ALERT ? "Alert"
                                               : "Kept",
                  timebase_moment(base, record.start).text,
                  entry->kind == ENTRY_GAP     ? record.text
                  : entry->kind == ENTRY_ALERT ? entry->text
                                               : entry->title);
}

static bool peek(struct player *player)
{
    player->has_next = player->has_next || diskette_next(player->diskette, &player->next);
    return player->has_next;
}

/* True once the cursor is at the goal. */
static bool read_on(struct player *player, uint64_t until_ns)
{
    struct playback *shown = player->shown;
    bool there = true;

    while (there && peek(player) && player->next.tick <= player->goal) {
        apply(player, &player->next);
        player->has_next = false;
        there = clock_now_ns() < until_ns;
    }
    shown->model->status.cursor = there ? player->goal : player->latest;
    shown->damaged = !diskette_is_whole(player->diskette, &shown->event);
    return there;
}

static void start_pace(struct player *player)
{
    player->pace = pace_from(&player->facts->info.timebase, player->goal, player->speed);
}

/* Empties the displays, and starts reading at `from`. */
static void rewind_to(struct player *player, uint64_t from, uint64_t goal)
{
    struct model *model = model_of(player);

    for (size_t i = 0; i < model->readings.count; i++) {
        struct plan *plan = plan_copy(model->readings.items[i]->plan);

        reading_free(model->readings.items[i]);
        model->readings.items[i] = reading_new(plan);
    }
    model->gaps = model->gap_ticks = 0;
    free(player->shown->kept);
    player->shown->kept = NULL;
    *player->shown->event.text = '\0';
    player->shown->loaded_from = from;
    player->earlier = player->step = player->latest = from;
    player->has_next = false;
    player->goal = goal;
    diskette_seek(player->diskette, from);
    read_on(player, clock_now_ns() + 3 * SLICE_NS);
    start_pace(player);
}

static void go_to(struct player *player, uint64_t tick)
{
    const struct contents *facts = player->facts;
    uint64_t context = TICK_NEVER;

    for (size_t i = 0; i < facts->plan_count; i++)
        if (facts->plans[i]->interval.num != 0)
            context = MIN(context, ratio_ceil(facts->plans[i]->interval, CONTEXT_INTERVALS));
    tick = CLAMP(tick, facts->first, facts->last);
    rewind_to(player, tick - facts->first > context ? tick - context : 0, tick);
}

/* The first results may lie far from the start, and nobody wants to wait for those. */
static void go_to_start(struct player *player)
{
    rewind_to(player, 0, player->facts->first);
    if (peek(player))
        rewind_to(player, 0, player->next.tick);
}

struct player *player_open(const char *path, bool follow, struct playback *shown, struct error *err)
{
    struct diskette *diskette = diskette_open(path, err);

    if (!diskette)
        return NULL;

    struct player *player = NEW(struct player);

    *player = (struct player){ .diskette = diskette,
                               .facts = diskette_facts(diskette),
                               .shown = shown,
                               .follow = follow,
                               .speed = 1 };
    *shown = (struct playback){ .model = model_new(path, &player->facts->info),
                                .playing = true,
                                .speed = { "1" },
                                .activity = "playing" };
    learn_facts(player);
    if (follow)
        rewind_to(player, 0, player->facts->last);
    else
        go_to_start(player);
    return player;
}

void player_close(struct player *player)
{
    if (!player)
        return;
    model_free(player->shown->model);
    free(player->shown->kept);
    *player->shown = (struct playback){ 0 };
    search_free(player->search);
    diskette_close(player->diskette);
    free(player);
}

uint64_t player_step(struct player *player, bool *changed)
{
    struct playback *shown = player->shown;
    uint64_t before = model_of(player)->status.cursor;
    const char *activity = shown->activity;
    uint64_t now_ns = clock_now_ns();
    bool at_end = player->goal >= player->facts->last && !peek(player);

    if (at_end && player->follow && now_ns >= player->refreshed_ns + FOLLOW_NS) {
        player->refreshed_ns = now_ns;
        diskette_refresh(player->diskette);
        learn_facts(player); /* even with nothing new: the texts that were borrowed are gone */
        if (shown->playing)
            player->goal = player->facts->last;
    } else if (shown->playing && before == player->goal) {
        player->goal = CLAMP(pace_horizon(&player->pace), player->goal,
                             MAX(player->facts->last, player->goal));
    }

    bool there = read_on(player, now_ns + SLICE_NS);

    shown->playing &= !at_end || player->follow;
    shown->activity = !there           ? "reading"
                      : at_end         ? shown->playing ? "following at" : "ended at"
                      : shown->playing ? "playing"
                                       : "paused at";
    *changed |= model_of(player)->status.cursor != before || strcmp(activity, shown->activity) != 0;
    return !there ? 0 : shown->playing ? now_ns + PLAY_NS : UINT64_MAX;
}

static void pause_here(struct player *player)
{
    player->shown->playing = false;
    player->goal = model_of(player)->status.cursor;
}

void player_toggle(struct player *player)
{
    if (player->shown->playing) {
        pause_here(player);
        return;
    }
    if (player->goal >= player->facts->last && !player->follow)
        go_to_start(player);
    player->shown->playing = true;
    start_pace(player);
}

bool player_set_speed(struct player *player, const char *text, struct error *err)
{
    if (!pace_parse_speed(text, &player->speed, err))
        return false;
    player->shown->speed = label_printf("%s", text ? text : "1");
    player->goal = model_of(player)->status.cursor;
    start_pace(player);
    return true;
}

bool player_seek(struct player *player, const char *where, struct error *err)
{
    const struct contents *facts = player->facts;
    uint64_t tenth = (facts->last - facts->first) / 10 + 1;
    uint64_t tick = model_of(player)->status.cursor;

    if (strcmp(where, "start") == 0)
        go_to_start(player);
    else if (strcmp(where, "all") == 0)
        rewind_to(player, 0, facts->last);
    else if (text_is_one_of(where, "end later"))
        go_to(player, *where == 'e' ? facts->last : add_saturating(tick, tenth));
    else if (strcmp(where, "earlier") == 0)
        go_to(player, tick - MIN(tick, tenth));
    else if (diskette_parse_time(player->diskette, where, &tick, err))
        go_to(player, tick);
    else
        return false;
    return true;
}

static void go_to_next_step(struct player *player)
{
    while (peek(player) && !ends_step(player, &player->next)) {
        apply(player, &player->next);
        player->has_next = false;
    }
    player->goal = peek(player) ? player->next.tick : MAX(player->goal, player->latest);
}

void player_nudge(struct player *player, bool back)
{
    pause_here(player);
    if (back)
        go_to(player, player->earlier);
    else
        go_to_next_step(player);
    read_on(player, clock_now_ns() + SLICE_NS);
}

bool player_find_again(struct player *player, bool back, const struct reading **hit,
                       struct error *err)
{
    const struct model *model = model_of(player);
    struct entry found = { 0 };

    if (!player->search)
        return FAIL(err, "nothing has been searched for yet; in frame 14, / asks what to find");

    bool there = diskette_find(player->diskette, player->search, model->status.cursor,
                               back ? SEARCH_BACKWARD : SEARCH_FORWARD, &found);
    const struct plan *plan = there ? found.plan : NULL;

    player->shown->playing &= !there;
    go_to(player, there ? found.tick : model->status.cursor);
    *hit = NULL;
    for (size_t i = model->readings.count; plan && i-- > 0;)
        if (model->readings.items[i]->plan->unit == plan->unit)
            *hit = model->readings.items[i];
    return there ||
           FAIL(err, "there is no match %s here; in frame 14, %s", back ? "before" : "after",
                back ? "n searches onwards" : "N searches backwards");
}

bool player_find(struct player *player, enum search_kind kind, const char *text,
                 const struct reading **hit, struct error *err)
{
    struct search *search =
        search_new(&(struct recorded_scope){ .contents = player->facts }, kind, text, err);

    if (!search)
        return false;
    search_free(player->search);
    player->search = search;
    return player_find_again(player, false, hit, err);
}

bool player_restyle(const struct reading *reading, const struct display *display, struct error *err)
{
    static const enum display_option styles[] = { DISPLAY_MEASURE, DISPLAY_SCALE, DISPLAY_AXIS,
                                                  DISPLAY_TITLE };
    struct display styled =
        reading ? display_copy(&reading->plan->display) : (struct display){ .kind = display->kind };

    for (size_t i = 0; i < COUNT_OF(styles); i++)
        display_set(&styled, styles[i], display->options[styles[i]], err);

    char *texts[] = { display_text(&styled), display_text(display) };
    bool same = reading && strcmp(texts[0], texts[1]) == 0;

    if (same) {
        display_free(&reading->plan->display);
        reading->plan->display = styled;
    } else {
        display_free(&styled);
    }
    free(texts[0]);
    free(texts[1]);
    return same || FAIL(err, "a diskette holds results, not wires, so only the way that they are "
                             "drawn can change");
}
