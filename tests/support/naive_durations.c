#include "tests/support/naive_durations.h"

#include <assert.h>
#include <inttypes.h>

#include "signals-lib/results/body.h"
#include "signals-lib/results/sum.h"
#include "tests/support/test.h"

enum timing { WIDTH, PERIOD, DUTY, DELAY, FIFO, BY_ID, DWELL, RETURN, TIMINGS };
enum { SHOWN_MAX = 2 };

/* A duration, a time in which a key has its share, or a moment at which something is ignored. */
struct item {
    size_t began, ended; /* SIZE_MAX for never */
    uint64_t value;      /* that is counted, if it `counts` */
    bool counts, timed, occupies, overrun, stray;
    struct word_value key, id, values[SHOWN_MAX];
};

struct naive_durations {
    const struct wave *wave;
    const struct display *display;
    const char *name;
    enum timing form;
    size_t from, worst, shortest, shown;
    bool before;
    struct naive_signal subject, to, by, ids[2], words[SHOWN_MAX];
    ARRAY(struct item) items;
    ARRAY(size_t) running; /* places in `items`, the oldest first */
    struct sum sum;
    size_t start, end; /* of what is being checked */
};

#define EXPECT(actual, expected) expect(naive, #actual, actual, expected)

static void expect(const struct naive_durations *naive, const char *what, uint64_t actual,
                   uint64_t expected)
{
    REQUIRE(actual == expected, "%s, moments %zu to %zu: %s is %" PRIu64 ", not %" PRIu64 ": %s",
            naive->name, naive->start, naive->end, what, actual, expected,
            display_text(naive->display));
}

static struct word_value value_at(const struct naive_signal *word, size_t t)
{
    if (!word->values || word->unknown[t])
        return (struct word_value){ .unknown = true };
    return (struct word_value){ .bits = word->values[t] };
}

static bool is_keyed(const struct naive_durations *naive)
{
    return naive->by.values || naive->form >= DWELL;
}

static struct item item_at(const struct naive_durations *naive, size_t t)
{
    size_t read = t - (naive->before && t > 0);
    struct item item = {
        t,
        SIZE_MAX,
        .timed = naive->form != DUTY,
        .occupies = true,
        .key = value_at(naive->by.values || !is_keyed(naive) ? &naive->by : &naive->subject, t),
        .id = value_at(&naive->ids[0], read)
    };

    for (size_t i = 0; i < naive->shown; i++)
        item.values[i] = value_at(&naive->words[i], read);
    return item;
}

static void begin(struct naive_durations *naive, struct item item)
{
    ARRAY_PUSH(naive->running, naive->items.count);
    ARRAY_PUSH(naive->items, item);
}

static struct item *running_at(const struct naive_durations *naive, size_t place)
{
    return &naive->items.items[naive->running.items[place]];
}

static struct item *stop(struct naive_durations *naive, size_t place, size_t t, bool finished)
{
    struct item *item = running_at(naive, place);

    item->ended = t;
    item->value = t - item->began;
    item->counts = finished && item->timed;
    memmove(&naive->running.items[place], &naive->running.items[place + 1],
            (--naive->running.count - place) * sizeof *naive->running.items);
    return item;
}

static void cut_all(struct naive_durations *naive, size_t t)
{
    while (naive->running.count > 0)
        stop(naive, naive->running.count - 1, t, false);
}

static void ignore(struct naive_durations *naive, size_t t, struct word_value key, bool stray)
{
    ARRAY_PUSH(naive->items, { t, t, .overrun = !stray, .stray = stray, .key = key });
}

static void step_cycle(struct naive_durations *naive, size_t t)
{
    const struct naive_signal *a = &naive->subject;
    bool rises = wave_rises(naive->wave, a->levels, t);

    if (a->unknown[t] && naive->form != PERIOD)
        cut_all(naive, t);
    if (naive->running.count > 0 && (naive->form == WIDTH ? !a->values[t] : rises)) {
        struct item *item = stop(naive, 0, t, true);
        uint64_t high = 0;

        for (size_t i = item->began; naive->form == DUTY && i < t; i++)
            high += a->values[i];
        if (naive->form == DUTY)
            item->value = (uint64_t)((u128)high * SPECTRUM_WHOLE / (t - item->began));
        item->counts = true;
    }
    if (rises)
        begin(naive, item_at(naive, t));
}

static void step_delay(struct naive_durations *naive, size_t t)
{
    bool asks = wave_rises(naive->wave, naive->subject.levels, t);
    bool answers = wave_rises(naive->wave, naive->to.levels, t);
    bool was_running = naive->running.count > 0;

    if (asks && !was_running)
        begin(naive, item_at(naive, t));
    if (answers && naive->running.count > 0)
        stop(naive, 0, t, true);
    else if (answers)
        ignore(naive, t, (struct word_value){ 0 }, true);
    if (asks && was_running && answers)
        begin(naive, item_at(naive, t));
    else if (asks && was_running)
        ignore(naive, t, running_at(naive, 0)->key, false);
}

static void step_queue(struct naive_durations *naive, size_t t)
{
    bool numbered = naive->form == BY_ID;

    if (naive_has_event(naive->wave, &naive->subject, t)) {
        struct item item = item_at(naive, t);

        if (numbered && item.id.unknown)
            ignore(naive, t, item.key, false);
        else
            begin(naive, item);
    }
    if (!naive_has_event(naive->wave, &naive->to, t))
        return;

    struct word_value id = value_at(&naive->ids[naive->ids[1].values != NULL], t - naive->before);
    size_t place = 0;

    while (numbered && place < naive->running.count &&
           word_value_compare(running_at(naive, place)->id, id) != 0)
        place++;
    if (place < naive->running.count)
        stop(naive, place, t, true);
    else
        ignore(naive, t, id, true);
}

static void step_word(struct naive_durations *naive, size_t t, bool first)
{
    struct word_value value = value_at(&naive->subject, t);
    bool fresh = naive->wave->at[t].fresh;
    struct word_value last = fresh ? value : value_at(&naive->subject, t - 1);
    bool changed = word_value_compare(value, last) != 0;
    bool seen = changed && !last.unknown;
    struct item item = item_at(naive, t);

    if (!changed && !fresh && !first)
        return;
    for (size_t i = naive->running.count; i-- > 0;)
        if (running_at(naive, i)->occupies ||
            (seen && word_value_compare(running_at(naive, i)->key, value) == 0))
            stop(naive, i, t, true);
    if (value.unknown) {
        cut_all(naive, t);
        return;
    }
    item.timed = seen && naive->form == DWELL;
    begin(naive, item);
    item.timed = true;
    item.occupies = false;
    if (seen && naive->form == RETURN)
        begin(naive, item);
}

static void find_items(struct naive_durations *naive)
{
    const struct wave *wave = naive->wave;
    size_t first = wave->start ? 0 : naive->from;

    assert(naive->subject.unknown && (naive->subject.levels || naive->form >= DWELL));
    assert(naive->to.levels || naive->form < DELAY || naive->form > BY_ID);
    for (size_t t = first; t < wave->moments; t++) {
        if ((wave->at[t].gap && t < wave->length) || wave->at[t].fresh)
            cut_all(naive, t);
        if (wave->at[t].gap)
            continue;
        if (naive->form >= DWELL)
            step_word(naive, t, t == first);
        else if (naive->form >= FIFO)
            step_queue(naive, t);
        else if (naive->form == DELAY)
            step_delay(naive, t);
        else
            step_cycle(naive, t);
    }
}

/* It has at least `bits`, and too few for the limit of keys. */
static struct naive_signal invent_key(const struct wave *wave, struct chance *chance, size_t bits)
{
    struct naive_signal word = naive_word(wave, chance, (unsigned)chance_below(chance, 3));
    size_t low = chance_one_in(chance, 2) ? chance_below(chance, 4) : WAVE_WIRES;

    if (word.width >= bits && word.width <= 12)
        return word;
    naive_signal_free(&word);
    return naive_range(wave, low + 1 + chance_below(chance, 3), low);
}

static struct naive_signal invent_id(const struct wave *wave, struct chance *chance)
{
    size_t low = chance_below(chance, 5);

    return naive_range(wave, low + chance_below(chance, 3), low);
}

static void add(struct display *display, enum display_option option, const char *value)
{
    struct error err;

    REQUIRE(display_add(display, option, value, &err), "%s", err.text);
}

static void invent_lists(struct naive_durations *naive, struct chance *chance,
                         struct display *display)
{
    if (!chance_one_in(chance, 3))
        add(display, DISPLAY_WORST,
            label_printf("%zu", naive->worst = chance_size(chance, 5)).text);
    if (chance_one_in(chance, 2))
        add(display, DISPLAY_SHORTEST,
            label_printf("%zu", naive->shortest = chance_size(chance, 5)).text);
    for (size_t i = 0;
         naive->worst + naive->shortest > 0 && i < SHOWN_MAX && chance_one_in(chance, 2); i++) {
        naive->words[naive->shown++] = i == 0
                                           ? naive_range(naive->wave, WAVE_PROBES - 1, WAVE_WIRES)
                                           : naive_signal(naive->wave, chance, 2);
        add(display, DISPLAY_SHOW, naive->words[i].text);
    }
}

static void invent_pairing(struct naive_durations *naive, struct chance *chance,
                           struct display *display)
{
    naive->to = naive_signal(naive->wave, chance, 1);
    add(display, DISPLAY_TO, naive->to.text);
    if (naive->form != BY_ID) {
        add(display, DISPLAY_PAIR, naive->form == FIFO ? "fifo" : "first");
        return;
    }
    for (size_t i = 0; i < 1U + chance_one_in(chance, 2); i++) {
        naive->ids[i] = invent_id(naive->wave, chance);
        add(display, i == 0 ? DISPLAY_ID : DISPLAY_TO_ID, naive->ids[i].text);
    }
}

struct naive_durations *naive_durations_new(const struct wave *wave, size_t from,
                                            struct chance *chance, struct display *display,
                                            const char *name)
{
    struct naive_durations *naive = NEW(struct naive_durations);
    enum timing form = (enum timing)chance_below(chance, TIMINGS);

    *naive =
        (struct naive_durations){ wave,
                                  display,
                                  name,
                                  form,
                                  from,
                                  .before = wave->tick_fs != 0,
                                  .sum = { .class = measurements[DISPLAY_SPECTRUM]->records } };
    naive->subject = form >= DWELL ? invent_key(wave, chance, 2) : naive_signal(wave, chance, 1);
    words_add(&display->signals, naive->subject.text);
    if (form == PERIOD || form == RETURN || form == DUTY)
        add(display, form == DUTY ? DISPLAY_DUTY : DISPLAY_PERIOD, "");
    if (form >= DELAY && form <= BY_ID)
        invent_pairing(naive, chance, display);
    if (form != RETURN && chance_one_in(chance, form == DWELL ? 4 : 2)) {
        naive->by = invent_key(wave, chance, 1);
        add(display, DISPLAY_BY, naive->by.text);
    }
    if (form != DUTY)
        invent_lists(naive, chance, display);
    if ((form == BY_ID || naive->shown > 0) && chance_one_in(chance, 3)) {
        add(display, DISPLAY_LATCH, "after");
        naive->before = false;
    }
    if (chance_one_in(chance, 2))
        add(display, DISPLAY_BIN,
            form == DUTY ? "2.5%" : wave_time(wave, chance_size(chance, 7)).text);
    find_items(naive);
    return naive;
}

typedef ARRAY(const struct item *) item_list;

static size_t now_of(const struct naive_durations *naive)
{
    return MIN(naive->end, naive->wave->length);
}

static bool has_ended(const struct naive_durations *naive, const struct item *item)
{
    return item->ended < naive->end;
}

static bool is_counted(const struct naive_durations *naive, const struct item *item)
{
    return item->counts && has_ended(naive, item) && item->began >= naive->from;
}

/* How long it is known to have lasted. */
static struct elapsed elapsed_of(const struct naive_durations *naive, const struct item *item)
{
    return (struct elapsed){ has_ended(naive, item) ? item->value : now_of(naive) - item->began,
                             naive->wave->first + item->began };
}

static int compare_lengths(const void *first, const void *second, void *context)
{
    struct elapsed a = elapsed_of(context, *(const struct item *const *)first);
    struct elapsed b = elapsed_of(context, *(const struct item *const *)second);

    return a.length != b.length ? COMPARE(a.length, b.length) : COMPARE(a.began, b.began);
}

static int compare_lengths_down(const void *first, const void *second, void *context)
{
    struct elapsed a = elapsed_of(context, *(const struct item *const *)first);
    struct elapsed b = elapsed_of(context, *(const struct item *const *)second);

    return a.length != b.length ? COMPARE(b.length, a.length) : COMPARE(a.began, b.began);
}

/* The shortest first, of those that finished; or the longest first, finished or not. */
static item_list ranked(struct naive_durations *naive, const item_list *items, bool shortest)
{
    item_list list = { 0 };

    ARRAY_RESERVE(list, 1);
    for (size_t i = 0; i < items->count; i++) {
        const struct item *item = items->items[i];

        if (is_counted(naive, item) || (!shortest && item->timed && item->began >= naive->from &&
                                        (!has_ended(naive, item) || item->value > 0)))
            ARRAY_PUSH(list, item);
    }
    qsort_r(list.items, list.count, sizeof(const struct item *),
            shortest ? compare_lengths : compare_lengths_down, naive);
    return list;
}

static void check_finished(struct naive_durations *naive, const struct spectrum *spectrum,
                           const struct spectrum *all, const item_list *sorted)
{
    uint64_t bins[1 + SPECTRUM_BINS + 1] = { 0 };
    size_t count = sorted->count;
    size_t longest = 0;
    u128 sum = 0;

    for (size_t i = 0; i < count; i++) {
        u128 parts = (u128)all->bin_start.den * sorted->items[i]->value;
        u128 place =
            (parts - all->bin_start.num) * all->bin.den / ((u128)all->bin_start.den * all->bin.num);

        bins[parts < all->bin_start.num ? 0 : 1 + (size_t)MIN(place, SPECTRUM_BINS)]++;
        sum += sorted->items[i]->value;
        longest = sorted->items[i]->value > sorted->items[longest]->value ? i : longest;
    }
    EXPECT(spectrum->under, bins[0]);
    EXPECT(spectrum->over, bins[1 + SPECTRUM_BINS]);
    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        EXPECT(spectrum->bins[i], bins[1 + i]);
    EXPECT(spectrum->sum == sum, true);
    EXPECT(spectrum->min, sorted->items[0]->value);
    EXPECT(spectrum->min_at, elapsed_of(naive, sorted->items[0]).began);
    EXPECT(spectrum->max, sorted->items[longest]->value);
    EXPECT(spectrum->max_at, elapsed_of(naive, sorted->items[longest]).began);
    EXPECT(spectrum_percentile(spectrum, 500), sorted->items[(count + 1) / 2 - 1]->value);
    EXPECT(spectrum_percentile(spectrum, 900), sorted->items[(count * 9 + 9) / 10 - 1]->value);
}

/* The items are in the order of their beginnings. */
static void check_spectrum(struct naive_durations *naive, const struct spectrum *spectrum,
                           const struct spectrum *all, const item_list *items)
{
    item_list finished = ranked(naive, items, true);
    item_list worst = ranked(naive, items, false);
    struct open_durations open = { 0 };
    struct elapsed found = { 0 };
    uint64_t overruns = 0;

    for (size_t i = 0; i < items->count; i++) {
        const struct item *item = items->items[i];

        overruns += item->overrun;
        if (item->timed && !has_ended(naive, item) && open.count++ == 0)
            open.age = now_of(naive) - item->began;
    }
    EXPECT(spectrum->count, finished.count);
    EXPECT(spectrum->overruns, overruns);
    EXPECT(spectrum->open.count, open.count);
    EXPECT(spectrum->open.age, open.age);
    if (finished.count > 0)
        check_finished(naive, spectrum, all, &finished);
    spectrum_worst(spectrum, &found);
    EXPECT(found.length, worst.count > 0 ? elapsed_of(naive, worst.items[0]).length : 0);
    if (spectrum_is_unfinished(spectrum))
        EXPECT(found.began, elapsed_of(naive, worst.items[0]).began);
    free(finished.items);
    free(worst.items);
}

static uint64_t occupied_time(const struct naive_durations *naive, const item_list *items)
{
    size_t reached = naive->start;
    uint64_t time = 0;

    for (size_t i = 0; i < items->count; i++) {
        size_t from = MAX(reached, items->items[i]->began);
        size_t to = MIN(items->items[i]->ended, now_of(naive));

        if (items->items[i]->occupies && to > from) {
            time += to - from;
            reached = to;
        }
    }
    return time;
}

static int compare_keys(const void *first, const void *second)
{
    const struct item *a = *(const struct item *const *)first;
    const struct item *b = *(const struct item *const *)second;

    return word_value_compare(a->key, b->key) != 0 ? word_value_compare(a->key, b->key)
                                                   : COMPARE(a, b);
}

/* A key that the record lacks must have had nothing to tell. */
static void check_keys(struct naive_durations *naive, const struct record *record, item_list items)
{
    static const struct keyed_spectrum nothing;
    const struct spectrum_details *details = &record->details;
    size_t next = 0;

    qsort(items.items, items.count, sizeof(const struct item *), compare_keys);
    for (size_t i = 0; i < items.count;) {
        item_list own = { .items = items.items + i };
        struct word_value key = own.items[0]->key;
        bool present = next < details->keys.count &&
                       word_value_compare(details->keys.items[next].key, key) == 0;
        const struct keyed_spectrum *found = present ? &details->keys.items[next++] : &nothing;

        for (; i < items.count && word_value_compare(items.items[i]->key, key) == 0; i++)
            own.count++;
        check_spectrum(naive, &found->spectrum, &record->spectrum, &own);
        EXPECT(found->time, occupied_time(naive, &own));
    }
    EXPECT(details->keys.count, next);
}

static void check_list(struct naive_durations *naive, const duration_list *list,
                       const item_list *items, bool shortest)
{
    item_list sorted = ranked(naive, items, shortest);

    EXPECT(list->count, MIN(sorted.count, shortest ? naive->shortest : naive->worst));
    for (size_t i = 0; i < list->count; i++) {
        const struct listed_duration *listed = &list->items[i];
        const struct item *item = sorted.items[i];

        EXPECT(listed->time.length, elapsed_of(naive, item).length);
        EXPECT(listed->time.began, elapsed_of(naive, item).began);
        EXPECT(listed->open, !is_counted(naive, item));
        EXPECT(naive->form != BY_ID || word_value_compare(listed->id, item->id) == 0, true);
        EXPECT(!is_keyed(naive) || word_value_compare(listed->key, item->key) == 0, true);
        for (size_t j = 0; j < naive->shown; j++)
            EXPECT(word_value_compare(listed->values[j], item->values[j]) == 0, true);
    }
    free(sorted.items);
}

static void check_record(struct naive_durations *naive, const struct record *record)
{
    duration_list worst = spectrum_details_worst(&record->details, naive->worst);
    duration_list shortest = record->details.lists[LIST_SHORTEST];
    item_list items = { 0 };
    uint64_t strays = 0;

    ARRAY_RESERVE(items, 1);
    for (size_t i = 0; i < naive->items.count && naive->items.items[i].began < naive->end; i++) {
        const struct item *item = &naive->items.items[i];

        strays += item->ended >= naive->start && item->stray;
        if (item->ended >= naive->start && !item->stray)
            ARRAY_PUSH(items, item);
    }
    EXPECT(record->spectrum.strays, strays);
    check_spectrum(naive, &record->spectrum, &record->spectrum, &items);
    check_list(naive, &worst, &items, false);
    shortest.count = MIN(shortest.count, naive->shortest); /* a sum may keep more */
    check_list(naive, &shortest, &items, true);
    if (is_keyed(naive))
        check_keys(naive, record, items);
    else
        EXPECT(record->details.keys.count, 0);
    free(items.items);
    free(worst.items);
}

uint64_t naive_durations_check(struct naive_durations *naive, const struct record *record,
                               size_t start, size_t end)
{
    struct error err;

    naive->start = start;
    naive->end = end;
    check_record(naive, record);
    REQUIRE(sum_add(&naive->sum, record, &err), "%s", err.text);
    return record->spectrum.count;
}

/* A body needs to know only how many columns there are. */
static void check_stored(struct naive_durations *naive, const struct record *record)
{
    struct column columns[3 + SHOWN_MAX] = { 0 };
    struct plan plan = { *naive->display,
                         .columns = { columns, naive->shown + 1 + (naive->form == BY_ID) +
                                                   is_keyed(naive) } };
    struct buffer text = { 0 };
    struct buffer room = { 0 };
    struct record read = *record;

    body_encode(&text, &plan, record);
    EXPECT(body_decode(buffer_text(&text), &plan, &room, &read), true);
    check_record(naive, &read);
    buffer_free(&text);
    buffer_free(&room);
}

void naive_durations_finish(struct naive_durations *naive)
{
    struct naive_signal *signals[] = { &naive->subject, &naive->to,     &naive->by,
                                       &naive->ids[0],  &naive->ids[1], &naive->words[0],
                                       &naive->words[1] };
    struct record whole;

    naive->start = naive->from;
    sum_finish(&naive->sum, &whole);
    check_stored(naive, &whole);
    sum_clear(&naive->sum);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        naive_signal_free(signals[i]);
    free(naive->items.items);
    free(naive->running.items);
    free(naive);
}
