#include "dcu/engine/units/worst_ticks.h"

#include "dcu/engine/units/durations.h"

enum { RUNNERS_UP = 5 };

static void list_ends(tick_list *ticks, struct elapsed duration)
{
    ARRAY_PUSH(*ticks, duration.began);
    ARRAY_PUSH(*ticks, add_saturating(duration.began, duration.length));
}

/* `longest` is in order, and has zeros where it is not full. */
static void rank(struct elapsed longest[RUNNERS_UP], struct elapsed duration)
{
    for (size_t i = 0; i < RUNNERS_UP; i++) {
        struct elapsed passed = longest[i];

        if (!duration_ranks_before(LIST_LONGEST, duration, passed))
            continue;
        longest[i] = duration;
        duration = passed;
    }
}

void worst_ticks_add_runners_up(const struct unit *timer, tick_list *ticks)
{
    const struct durations *durations = timer->durations;
    const duration_list *listed = &durations->rankings[LIST_LONGEST].list;
    struct elapsed longest[RUNNERS_UP] = { { 0 } };

    for (size_t i = 0; i < listed->count; i++)
        rank(longest, listed->items[i].time);
    for (size_t i = 0; listed->count == 0 && i < durations->keys.count; i++) {
        const struct spectrum *key = &durations->keys.items[i]->distribution.spectrum;

        rank(longest, (struct elapsed){ key->max, key->max_at });
    }
    for (size_t i = 0; i < RUNNERS_UP && longest[i].length > 0 && !durations->of_shares; i++)
        list_ends(ticks, longest[i]);
}

void worst_ticks_add(const struct unit *timer, tick_list *ticks)
{
    const struct spectrum *spectrum = &timer->durations->all.spectrum;
    struct open_durations open = timer_open(timer);
    bool timed = !timer->durations->of_shares;

    if (open.longest.length > 0)
        ARRAY_PUSH(*ticks, open.longest.began);
    if (spectrum->cut.length > 0)
        list_ends(ticks, spectrum->cut);
    if (spectrum->count == 0)
        return;
    list_ends(ticks, (struct elapsed){ timed ? spectrum->max : 0, spectrum->max_at });
    list_ends(ticks, (struct elapsed){ timed ? spectrum->min : 0, spectrum->min_at });
}
