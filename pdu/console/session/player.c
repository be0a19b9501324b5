#include "pdu/console/session/player.h"

#include <string.h>

#include "base/text.h"
#include "pdu/measure/displays.h"
#include "pdu/measure/overview/rows.h"
#include "pdu/os/pace.h"

enum { CONTEXT_INTERVALS = 2048 };

#define SLICE_NS (10 * NS_PER_MS)
#define PLAY_NS (50 * NS_PER_MS)
#define FOLLOW_NS (250 * NS_PER_MS)

struct player {
    struct origin *origin;
    struct displays *displays;
    const struct contents *contents;
    struct playback *shown;
    bool follow;
    uint64_t goal;          /* the cursor is on its way here */
    uint64_t latest;        /* the tick of the last entry */
    uint64_t step, earlier; /* the last two different ticks that a step stops at */
    bool has_intervals;
    double speed;
    struct pace pace;
    uint64_t refreshed_ns;
    struct search *search;
};

static void learn_contents(struct player *player)
{
    const struct contents *contents = player->contents;
    struct playback *shown = player->shown;

    displays_welcome(player->displays, &(struct error){ 0 });
    for (size_t i = 0; i < contents->plan_count; i++)
        player->has_intervals |=
            !records_of(contents->plans[i])->momentary && contents->plans[i]->interval.num != 0;
    for (size_t i = 0; i < contents->plan_count; i++)
        rows_add_recorded(shown->model->overview, contents->plans[i]);
    shown->label = contents->label;
    shown->source = contents->source;
    shown->first = contents->first;
    shown->last = contents->last;
}

/* An interval may hold thousands of states, so steps pass them, unless there is nothing else. */
static bool ends_step(const struct player *player, const struct entry *entry)
{
    return !player->has_intervals ||
           (entry->record.type != RECORD_STATE && entry->record.type != RECORD_TRANSFER);
}

static void take(void *context, const struct entry *entry)
{
    struct player *player = context;
    struct playback *shown = player->shown;
    const struct timebase *base = &player->contents->info.timebase;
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
    if (entry->kind == ENTRY_RECORD)
        overview_apply(shown->model->overview, entry->plan, &record);
    if (entry->kind == ENTRY_GAP)
        model_apply(shown->model, &record);
    if (entry->kind == ENTRY_FRAME) {
        free(shown->kept);
        shown->kept = memory_text(entry->text);
    }
    if (entry->kind != ENTRY_RECORD)
        shown->event_at = record.start;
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

/* True once the cursor is at the goal. At the end, a display's last interval may be short. */
static bool read_on(struct player *player, uint64_t until_ns)
{
    struct playback *shown = player->shown;
    struct error ignored;
    enum move move = MOVE_DONE;

    while ((move = origin_advance(player->origin, player->goal, &ignored)) == MOVE_DONE &&
           clock_now_ns() < until_ns)
        continue;
    if (move == MOVE_ENDED && !player->follow)
        origin_end(player->origin, &ignored);
    shown->model->status.cursor = move != MOVE_DONE ? player->goal : player->latest;
    shown->progress =
        move != MOVE_DONE || shown->playing || player->goal <= shown->loaded_from
            ? -1
            : quotient_to_double(MIN(player->latest, player->goal) - shown->loaded_from,
                                 player->goal - shown->loaded_from);
    shown->damaged =
        !origin_check_whole(player->origin, &shown->event) && shown->event.code != ERROR_MISLEADING;
    return move != MOVE_DONE;
}

static void start_pace(struct player *player)
{
    player->pace = pace_from(&player->contents->info.timebase, player->goal, player->speed);
}

/* Empties the displays, and starts reading at `from`. */
static void rewind_to(struct player *player, uint64_t from, uint64_t goal)
{
    const struct contents *contents = player->contents;
    struct overview *overview = player->shown->model->overview;
    uint64_t first = MAX(from, contents->first);

    overview->length = contents->last - MIN(contents->last, first);
    overview->interval = overview->length / TREND_POINTS + 1;
    overview_start(overview, first);
    displays_clear(player->displays);
    free(player->shown->kept);
    player->shown->kept = NULL;
    *player->shown->event.text = '\0';
    player->shown->loaded_from = from;
    player->earlier = player->step = player->latest = from;
    player->goal = goal;
    playback_seek(player->origin, from);
    read_on(player, clock_now_ns() + 3 * SLICE_NS);
    start_pace(player);
}

static void go_to(struct player *player, uint64_t tick)
{
    const struct contents *contents = player->contents;
    uint64_t context = TICK_NEVER;

    for (size_t i = 0; i < contents->plan_count; i++)
        if (contents->plans[i]->interval.num != 0 && !plan_interval_is_cycles(contents->plans[i]))
            context = MIN(context, ratio_ceil(contents->plans[i]->interval, CONTEXT_INTERVALS));
    tick = CLAMP(tick, contents->first, contents->last);
    rewind_to(player, tick - contents->first > context ? tick - context : 0, tick);
}

/* The first results may lie far from the start, and nobody wants to wait for those. */
static void go_to_start(struct player *player)
{
    rewind_to(player, 0, player->contents->first);

    const struct entry *next = playback_peek(player->origin);

    if (next)
        rewind_to(player, 0, next->tick);
}

struct player *player_new(struct origin *origin, bool follow, struct playback *shown)
{
    struct player *player = NEW(struct player);
    struct defaults defaults = { .each_kind = true, .needed = DEFAULTS_OF_CONSOLE };

    *player = (struct player){ .origin = origin,
                               .displays = displays_new(origin, RATIO(0, 1), defaults),
                               .contents = origin->contents,
                               .shown = shown,
                               .follow = follow,
                               .speed = 1 };
    *shown = (struct playback){
        .model = player->displays->model, .playing = follow, .speed = { "1" }, .activity = "reading"
    };
    shown->model->overview = overview_new();
    origin->listener.take = take;
    origin->listener.context = player;
    learn_contents(player);
    shown->model->overview->hidden = shown->model->overview->rows.count == 0 ||
                                     text_starts_with(player->contents->source, "sim:");
    rewind_to(player, 0, player->contents->last);
    return player;
}

void player_close(struct player *player)
{
    if (!player)
        return;
    free(player->shown->kept);
    *player->shown = (struct playback){ 0 };
    search_free(player->search);
    origin_close(player->origin);
    displays_free(player->displays);
    free(player);
}

uint64_t player_step(struct player *player, bool *changed)
{
    struct playback *shown = player->shown;
    uint64_t before = player->shown->model->status.cursor;
    const char *activity = shown->activity;
    uint64_t now_ns = clock_now_ns();
    bool at_end = player->goal >= player->contents->last && !playback_peek(player->origin);

    if (at_end && player->follow && now_ns >= player->refreshed_ns + FOLLOW_NS) {
        player->refreshed_ns = now_ns;
        playback_refresh(player->origin);
        learn_contents(player); /* even with nothing new: the texts that were borrowed are gone */
        if (shown->playing)
            player->goal = player->contents->last;
    } else if (shown->playing && before == player->goal) {
        player->goal = CLAMP(pace_horizon(&player->pace), player->goal,
                             MAX(player->contents->last, player->goal));
    }

    bool there = read_on(player, now_ns + SLICE_NS);

    shown->playing &= !at_end || player->follow;
    shown->activity = !there           ? "reading"
                      : at_end         ? shown->playing ? "following at" : "ended at"
                      : shown->playing ? "playing"
                                       : "paused at";
    *changed |=
        player->shown->model->status.cursor != before || strcmp(activity, shown->activity) != 0;
    return !there ? 0 : shown->playing ? now_ns + PLAY_NS : UINT64_MAX;
}

static void pause_here(struct player *player)
{
    player->shown->playing = false;
    player->goal = player->shown->model->status.cursor;
}

void player_play(struct player *player)
{
    go_to_start(player);
    player->shown->playing = true;
}

struct origin *player_origin(const struct player *player)
{
    return player->origin;
}

void player_toggle(struct player *player)
{
    if (player->shown->playing) {
        pause_here(player);
        return;
    }
    if (player->goal >= player->contents->last && !player->follow)
        go_to_start(player);
    player->shown->playing = true;
    start_pace(player);
}

bool player_set_speed(struct player *player, const char *text, struct error *err)
{
    if (!pace_parse_speed(text, &player->speed, err))
        return false;
    player->shown->speed = label_printf("%s", text ? text : "1");
    player->goal = player->shown->model->status.cursor;
    start_pace(player);
    return true;
}

bool player_seek(struct player *player, const char *where, struct error *err)
{
    const struct contents *contents = player->contents;
    uint64_t tenth = (contents->last - contents->first) / 10 + 1;
    uint64_t tick = player->shown->model->status.cursor;

    if (strcmp(where, "start") == 0)
        go_to_start(player);
    else if (strcmp(where, "all") == 0)
        rewind_to(player, 0, contents->last);
    else if (text_is_one_of(where, "end later"))
        go_to(player, *where == 'e' ? contents->last : add_saturating(tick, tenth));
    else if (strcmp(where, "earlier") == 0)
        go_to(player, tick - MIN(tick, tenth));
    else if (playback_parse_time(player->origin, where, &tick, err))
        go_to(player, tick);
    else
        return false;
    return true;
}

static void go_to_next_step(struct player *player)
{
    uint64_t before = player->step;

    for (const struct entry *next;
         player->step == before && (next = playback_peek(player->origin));) {
        player->goal = MAX(player->goal, next->tick);
        read_on(player, UINT64_MAX);
    }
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
    const struct model *model = player->shown->model;
    struct entry found = { 0 };

    if (!player->search)
        return FAIL(err, "nothing has been searched for yet; in frame 14, / asks what to find");

    bool there = playback_find(player->origin, player->search, model->status.cursor,
                               back ? SEARCH_BACKWARD : SEARCH_FORWARD, &found);
    const struct plan *plan = there ? found.plan : NULL;

    player->shown->playing &= !there;
    go_to(player, there ? found.tick : model->status.cursor);
    *hit = displays_find_recorded(player->displays, plan);
    return there ||
           FAIL(err, "there is no match %s here; in frame 14, %s", back ? "before" : "after",
                back ? "n searches onwards" : "N searches backwards");
}

bool player_find(struct player *player, enum search_kind kind, const char *text,
                 const struct reading **hit, struct error *err)
{
    struct recorded_scope scope = origin_recorded_scope(player->origin);
    struct search *search = search_new(&scope, kind, text, err);

    if (!search)
        return false;
    search_free(player->search);
    player->search = search;
    return player_find_again(player, false, hit, err);
}

bool player_show(struct player *player, const struct reading *old, const struct display *display,
                 struct error *err)
{
    if (old && displays_adopt(player->displays, old, display))
        return true;
    if (!displays_put(player->displays, old, display, err))
        return false;
    rewind_to(player, player->shown->loaded_from, player->shown->model->status.cursor);
    return true;
}
