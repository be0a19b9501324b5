#include "frames/displays/worst_cases.h"

#include "signals-lib/measurements/spectrum.h"

enum { KEYS_RANKED = 256 };

struct ranking {
    const struct plan *plan;
    const struct timebase *base;
    worst_case_list cases;
};

struct time_range worst_case_ticks(const struct plan *plan, struct elapsed duration)
{
    return (struct time_range){
        duration.began, duration.began + (spectrum_is_of_duties(plan) ? 0 : duration.length)
    };
}

void worst_case_spot(struct area area, const struct plan *plan, struct elapsed duration)
{
    struct time_range ticks = worst_case_ticks(plan, duration);

    area_spot(area, (struct spot){ .kind = SPOT_TIME,
                                   .value = ticks.start,
                                   .length = ticks.end - ticks.start });
}

size_t worst_cases_find(const worst_case_list *cases, struct time_range ticks)
{
    size_t place = 0;

    while (place < cases->count && (cases->items[place].ticks.start != ticks.start ||
                                    cases->items[place].ticks.end != ticks.end))
        place++;
    return place;
}

/* `place` counts from 0: "longest", "2nd longest". */
static struct label rank_label(const struct plan *plan, size_t place, bool longest)
{
    static const char *const words[2][2] = { { "shortest", "longest" }, { "lowest", "highest" } };
    const char *word = words[spectrum_is_of_duties(plan)][longest];
    size_t last = (place + 1) % 100 / 10 == 1 ? 0 : (place + 1) % 10;

    if (place == 0)
        return label_printf("%s", word);
    return label_printf("%zu%.2s %s", place + 1, &"thstndrd"[last < 4 ? 2 * last : 0], word);
}

/* One that is there already keeps its place. */
static void add(struct ranking *ranking, struct elapsed duration, bool open, struct label rank,
                const char *among)
{
    const struct plan *plan = ranking->plan;
    const char *to = plan->display.options[DISPLAY_TO];
    struct worst_case added = { .ticks = worst_case_ticks(plan, duration) };

    if (duration.began == SPECTRUM_UNRECORDED ||
        worst_cases_find(&ranking->cases, added.ticks) < ranking->cases.count)
        return;
    error_set(&added.caption, "%s %s%.100s%s%.100s%s: %s%s", rank.text,
              spectrum_is_of_duties(plan)             ? "duty of "
              : plan->display.options[DISPLAY_PERIOD] ? "period of "
                                                      : "",
              plan->columns.items[0].name, to ? " → " : "", to ? to : "", among,
              open ? "at least " : "",
              spectrum_label(plan, ranking->base, (double)duration.length, 6).text);
    ARRAY_PUSH(ranking->cases, added);
}

static void add_extreme(struct ranking *ranking, const struct spectrum *spectrum, bool longest,
                        const char *among)
{
    struct elapsed worst = { spectrum->min, spectrum->min_at };

    if (longest ? spectrum_worst(spectrum, &worst) : spectrum->count > 0)
        add(ranking, worst, longest && spectrum_is_unfinished(spectrum),
            rank_label(ranking->plan, 0, longest), among);
}

static void add_listed(struct ranking *ranking, const struct spectrum_details *details,
                       enum display_option option)
{
    duration_list list = spectrum_list(ranking->plan, details, option);

    for (size_t i = 0; i < list.count; i++)
        add(ranking, list.items[i].time, list.items[i].open,
            rank_label(ranking->plan, i, option == DISPLAY_WORST), "");
    free(list.items);
}

static int compare_keys(const void *a, const void *b)
{
    struct elapsed worst[2] = { { 0 } };

    spectrum_worst(&(*(const struct keyed_spectrum *const *)a)->spectrum, &worst[0]);
    spectrum_worst(&(*(const struct keyed_spectrum *const *)b)->spectrum, &worst[1]);
    return duration_ranks_before(LIST_LONGEST, worst[0], worst[1]) ? -1 : 1;
}

static void add_keys(struct ranking *ranking, const struct spectrum_details *details)
{
    const struct column *column = spectrum_columns(ranking->plan).key;
    ARRAY(const struct keyed_spectrum *) keys = { 0 };

    for (size_t i = 0; i < details->keys.count; i++)
        ARRAY_PUSH(keys, &details->keys.items[i]);
    if (keys.count > 0)
        qsort(keys.items, keys.count, sizeof(const struct keyed_spectrum *), compare_keys);
    for (size_t i = 0; i < MIN(keys.count, KEYS_RANKED); i++)
        add_extreme(
            ranking, &keys.items[i]->spectrum, true,
            label_printf(" for %.40s", spectrum_value_label(column, keys.items[i]->key).text).text);
    free(keys.items);
}

worst_case_list worst_cases_of(const struct reading *reading, const struct timebase *base)
{
    const struct record *run = &reading->sums[1].record;
    struct ranking ranking = { reading->plan, base, { 0 } };

    add_listed(&ranking, &run->details, DISPLAY_WORST);
    if (spectrum_is_keyed(reading->plan))
        add_keys(&ranking, &run->details);
    add_extreme(&ranking, &run->spectrum, true, "");
    if (!spectrum_is_keyed(reading->plan) && !reading->plan->display.options[DISPLAY_WORST])
        for (size_t i = 0; i < reading->peak_count; i++)
            add(&ranking, reading->peaks[i], false, rank_label(reading->plan, 0, true),
                " of its interval");
    add_listed(&ranking, &run->details, DISPLAY_SHORTEST);
    add_extreme(&ranking, &run->spectrum, false, "");
    return ranking.cases;
}
