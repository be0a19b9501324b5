/*
 * An SPI clock comes in bursts of whole words, which a select frames or else pauses part, and its
 * lanes change in one half of its period only. The level at which it rests, and that half, give the
 * mode. Nothing on the wires tells which bit is first.
 */
#include <string.h>
#include <strings.h>

#include "signals-lib/scan/finders.h"

enum {
    EDGES_MIN = 16,
    LONE_EDGES_MIN = 64,
    BITS_MIN = 6,
    BITS_MAX = 32,
    SELECTS_MAX = 8,
    LANES_MAX = 4,
    NONE = -1
};

/* The clock's edges from `first` to before `end`. */
struct burst {
    size_t first, end;
    bool cut; /* its start or its end was not seen */
};

/* One way to part the clock into transfers. */
struct framing {
    long select; /* a line, or NONE */
    bool active_low;
    struct ratio idle; /* without a select: the pause, in ticks */
    ARRAY(struct burst) bursts;
    size_t framed,
        seen;       /* edges of the clock: in bursts, and in the time that the select is known */
    uint64_t time;  /* for which the select is active */
    size_t empty;   /* selections without a clock */
    size_t hurried; /* edges of the select while the clock ran on */
    size_t uncut, whole; /* bursts; and those of them that have whole words */
    unsigned bits;
    bool rests_high;
};

struct lane {
    size_t line;
    size_t changes, early; /* within bursts; and those in a first word */
    size_t votes[2];       /* for each clock phase */
};

struct bus {
    const struct finder *finder;
    size_t place;
    const struct scan_line *clock;
    double period;
    uint64_t shorter; /* of the usual lengths of its two halves */
};

/* Whether the clock keeps its pace after that many edges. Devices on one bus may differ in pace. */
static bool runs_through(const struct bus *bus, size_t edges)
{
    const struct scan_line *clock = bus->clock;

    if (edges == 0 || edges >= clock->edges.count)
        return false;

    uint64_t before = edges >= 3 ? line_run(clock, edges - 3) : line_run(clock, edges + 1);
    uint64_t after = edges + 2 < clock->edges.count ? line_run(clock, edges + 1) : before;

    return line_run(clock, edges - 1) <= MIN(before, after) + MIN(before, after) / 3 + 1;
}

static void add_burst(struct framing *framing, struct burst burst)
{
    ARRAY_PUSH(framing->bursts, burst);
    framing->uncut += !burst.cut;
}

static struct framing frame_by_select(const struct bus *bus, size_t index, bool active_low)
{
    const struct scan_line *select = finder_line(bus->finder, index);
    const struct scan_line *clock = bus->clock;
    uint64_t until = MIN(select->until, clock->until);
    size_t count = line_edges_by(select, until);
    struct framing framing = { .select = (long)index,
                               .active_low = active_low,
                               .seen = line_edges_by(clock, until) };

    /* A selection lies between the select's edges i - 1 and i. */
    for (size_t i = select->starts_high == active_low; i <= count; i += 2) {
        struct burst burst = {
            .first = i > 0 ? line_edges_by(clock, select->edges.items[i - 1] - 1) : 0,
            .end = i < count ? line_edges_by(clock, select->edges.items[i]) : framing.seen,
            .cut = i == 0 || i == count,
        };

        framing.time += (i < count ? select->edges.items[i] : until) -
                        (i > 0 ? select->edges.items[i - 1] : bus->finder->stretch->time.start);
        if (burst.end <= burst.first + 1) {
            framing.empty++;
            continue;
        }
        framing.framed += burst.end - burst.first;
        framing.hurried += runs_through(bus, burst.first) + (size_t)runs_through(bus, burst.end);
        add_burst(&framing, burst);
    }
    return framing;
}

static struct framing frame_by_pauses(const struct bus *bus)
{
    const struct scan_line *clock = bus->clock;
    const struct stretch *stretch = bus->finder->stretch;
    struct framing framing = {
        .select = NONE,
        .idle = timebase_round_up(&stretch->base, RATIO((uint64_t)(2 * bus->period) + 1, 1)),
        .framed = clock->edges.count,
        .seen = clock->edges.count,
    };
    uint64_t idle = ratio_ceil(framing.idle, 1);
    struct burst burst = { .cut = clock->edges.items[0] - stretch->time.start < idle };

    for (burst.end = 1; burst.end <= clock->edges.count; burst.end++) {
        bool last = burst.end == clock->edges.count;
        uint64_t next = last ? clock->until : clock->edges.items[burst.end];
        bool pauses = next - clock->edges.items[burst.end - 1] >= idle;

        if (pauses || last) {
            burst.cut |= !pauses;
            add_burst(&framing, burst);
            burst = (struct burst){ .first = burst.end, .end = burst.end };
        }
    }
    return framing;
}

static size_t count_whole(const struct framing *framing, unsigned bits)
{
    size_t whole = 0;

    for (size_t i = 0; i < framing->bursts.count; i++) {
        const struct burst *burst = &framing->bursts.items[i];

        whole += !burst->cut && (burst->end - burst->first + 1) / 2 % bits == 0;
    }
    return whole;
}

/* The share of the words in which the clock keeps its pace. Data and strobes have few such. */
static double share_even(const struct bus *bus, const struct framing *framing)
{
    size_t word_edges = 2 * (size_t)framing->bits;
    size_t words = 0;
    size_t even = 0;

    for (size_t i = 0; i < framing->bursts.count; i++) {
        const struct burst *burst = &framing->bursts.items[i];
        size_t first =
            burst->first + (burst->first == 0 && burst->cut ? burst->end % word_edges : 0);

        for (; first + word_edges <= burst->end; first += word_edges, words++) {
            size_t edge = first + 1;

            while (edge < first + word_edges && runs_through(bus, edge))
                edge++;
            even += edge == first + word_edges;
        }
    }
    return (double)even / (double)MAX(words, 1);
}

static void find_rest(const struct bus *bus, struct framing *framing)
{
    size_t votes[2] = { 0 };

    for (size_t i = 0; i < framing->bursts.count; i++) {
        const struct burst *burst = &framing->bursts.items[i];

        if (!burst->cut || burst->first > 0 || framing->bursts.count == 1)
            votes[line_level(bus->clock, burst->first)] += 2;
        else
            votes[line_level(bus->clock, burst->end)]++;
    }
    framing->rests_high = votes[1] > votes[0];
}

/* Bytes if they will do; or else, if others are `allowed`, the longest words that do. */
static void choose_word_size(struct framing *framing, bool allowed)
{
    size_t uncut = framing->uncut;
    size_t whole = count_whole(framing, 8);

    framing->bits = 8;
    for (unsigned bits = BITS_MIN; allowed && whole + 2 <= uncut && bits <= BITS_MAX; bits++) {
        size_t fitting = count_whole(framing, bits);

        if (10 * fitting >= 9 * uncut && fitting >= whole + 2)
            framing->bits = bits;
    }
}

/* Many transfers of whole bytes, and no clock outside them: then even a ragged clock will do. */
static bool is_beyond_doubt(const struct framing *framing)
{
    return framing->select != NONE && framing->bits == 8 && framing->whole >= 8 &&
           10 * framing->whole >= 9 * framing->uncut &&
           100 * framing->framed >= 99 * framing->seen && framing->hurried <= framing->bursts.count;
}

/* A select that is never seen to come and go differs from a reset only in that the clock fills it.
 */
static bool is_one_long_transfer(const struct bus *bus, const struct framing *framing)
{
    return framing->framed >= LONE_EDGES_MIN &&
           (double)framing->time < (double)framing->framed * bus->period;
}

/* False unless the bursts are made of words. The less there is to go by, the tidier they must be.
 */
static bool find_words(const struct bus *bus, struct framing *framing)
{
    bool alone = framing->select == NONE;
    bool frames_all = !alone && 100 * (framing->framed + 1) >= 99 * framing->seen;

    if (framing->framed < EDGES_MIN || framing->empty > 2 * framing->bursts.count + 1)
        return false;
    find_rest(bus, framing);
    choose_word_size(framing, frames_all);
    framing->whole = count_whole(framing, framing->bits);
    if (is_beyond_doubt(framing))
        return true;
    bool scant = framing->whole < (alone ? 16 : 3);

    /* Among the many lines of a design, some are bound to look like one or two transfers. */
    if (framing->whole < 3 && (bus->finder->lively.count > FINDER_REACH ||
                               (framing->uncut == 0 && !is_one_long_transfer(bus, framing))))
        return false;
    if (10 * framing->hurried > framing->bursts.count ||
        (double)((scant ? 3 : 5) * bus->shorter + 2) < bus->period ||
        share_even(bus, framing) < (scant ? 0.97 : 0.8))
        return false;
    if (frames_all && framing->bits == 8)
        return framing->whole == framing->uncut ||
               (framing->whole >= 3 && 2 * framing->whole >= framing->uncut);
    return framing->whole >= 3 && 10 * framing->whole >= 9 * framing->uncut;
}

/* Bytes are halves of longer words if the clock pauses between pairs of them, and never within. */
static bool has_double_words(const struct bus *bus, const struct framing *framing)
{
    size_t pauses[2] = { 0 };
    size_t pairs = 0;

    for (size_t i = 0; i < framing->bursts.count; i++) {
        const struct burst *burst = &framing->bursts.items[i];

        for (size_t byte = 1; !burst->cut && burst->first + 16 * byte < burst->end; byte++) {
            pauses[byte % 2] += !runs_through(bus, burst->first + 16 * byte);
            pairs += byte % 2 == 0;
        }
    }
    return framing->bits == 8 && pairs >= 2 && pauses[0] == pairs && pauses[1] == 0 &&
           count_whole(framing, 16) == framing->uncut;
}

/*
 * A change that comes `since` ticks after a clock edge and `left` before the next. Reading at the
 * leading edge (phase 0) misses one that follows it; reading at the trailing edge takes one that
 * comes with it, or just before, for the wrong bit. The rest would be read right either way.
 */
static void vote(struct lane *lane, bool in_pulse, uint64_t since, uint64_t left)
{
    if (in_pulse && since == 0)
        lane->votes[1]++;
    else if (in_pulse)
        lane->votes[4 * left >= since] += 3;
    else
        lane->votes[0] += since == 0 ? 3 : 1;
}

/* False unless the line changes in step with the clock, and at most once a bit. */
static bool study_lane(const struct bus *bus, const struct framing *framing, struct lane *lane)
{
    const struct scan_line *line = finder_line(bus->finder, lane->line);
    const uint64_t *clocks = bus->clock->edges.items;
    size_t halves[2] = { 0 };
    size_t crowded = 0;
    size_t last_edge = SIZE_MAX;

    for (size_t i = 0; i < framing->bursts.count; i++) {
        const struct burst *burst = &framing->bursts.items[i];
        size_t edge = burst->first;

        for (size_t k = line_edges_by(line, clocks[edge] - 1);
             k < line->edges.count && line->edges.items[k] < clocks[burst->end - 1]; k++) {
            uint64_t tick = line->edges.items[k];

            while (clocks[edge + 1] <= tick)
                edge++;

            bool in_pulse = line_level(bus->clock, edge) == framing->rests_high;
            uint64_t since = tick - clocks[edge];
            uint64_t left = clocks[edge + 1] - tick;

            if (!in_pulse && (edge + 1 - burst->first) % (2 * (size_t)framing->bits) == 0 &&
                !runs_through(bus, edge + 1))
                continue; /* between words, anything goes */
            lane->changes++;
            lane->early += edge - burst->first < 2 * (size_t)framing->bits;
            crowded += edge == last_edge;
            last_edge = edge;
            halves[in_pulse]++;
            halves[!in_pulse] += since == 0 || 4 * left < since;
            vote(lane, in_pulse, since, left);
        }
    }

    /* Other devices' transfers may have most of a lane's edges, but not more than they have clocks.
     */
    size_t all = line_edges_by(line, clocks[MAX(framing->seen, 1) - 1]);
    size_t elsewhere = (framing->seen - MIN(framing->seen, framing->framed)) / 2;
    size_t in_step = MAX(halves[0], halves[1]);
    /* An open MISO picks up anything; and a program may clear MOSI before it sets each bit. */
    bool proven = lane->changes >= 32 && 20 * in_step >= 19 * lane->changes;
    bool once_a_bit = 10 * crowded <= lane->changes && 5 * lane->changes <= 3 * framing->framed;

    return lane->changes >= 2 && 5 * in_step >= 4 * lane->changes &&
           (once_a_bit || (proven && crowded > 0 && is_beyond_doubt(framing))) &&
           (proven || all <= 4 * lane->changes + 4 * framing->bursts.count + elsewhere);
}

/* 1 for a name of MOSI, -1 for one of MISO, or 0. The short ones are as a device's data sheet has
 * them. */
static int direction_of(const char *name)
{
    const char *leaf = name + strlen(name);

    while (leaf > name && !strchr("._ /", leaf[-1]))
        leaf--;
    if (strcasestr(name, "mosi") || strcasestr(name, "copi") || strcasecmp(leaf, "pico") == 0 ||
        strcasecmp(leaf, "si") == 0 || strcasecmp(leaf, "sdi") == 0 ||
        strcasecmp(leaf, "di") == 0 || strcasecmp(leaf, "din") == 0)
        return 1;
    return -(strcasestr(name, "miso") || strcasestr(name, "cipo") ||
             strcasecmp(leaf, "poci") == 0 || strcasecmp(leaf, "so") == 0 ||
             strcasecmp(leaf, "sdo") == 0 || strcasecmp(leaf, "do") == 0 ||
             strcasecmp(leaf, "dout") == 0);
}

/* A design has one signal at several stages. */
static bool is_copy(const struct finder *finder, const struct lane *lane, const struct lane *of)
{
    const struct scan_line *line = finder_line(finder, lane->line);

    return finder->lively.count > FINDER_REACH / 2 && lane->changes == of->changes &&
           line->edges.count == finder_line(finder, of->line)->edges.count &&
           direction_of(line->name) == 0;
}

/* The two busiest, MOSI first. One that is not there has no changes. Returns whether names told. */
static bool find_lanes(const struct bus *bus, const struct framing *framing, struct lane lanes[2])
{
    const struct finder *finder = bus->finder;
    struct neighbours near = finder_neighbours(finder, bus->place);
    int directions[2] = { 0 };
    size_t count = 0;

    for (size_t i = near.first; i < near.end; i++) {
        struct lane lane = { .line = finder->lively.items[i] };

        if (i == bus->place || (long)lane.line == framing->select ||
            !study_lane(bus, framing, &lane))
            continue;
        if (is_copy(finder, &lane, &lanes[0]) || is_copy(finder, &lane, &lanes[1]))
            continue;
        count++;
        if (lane.changes > lanes[0].changes) {
            lanes[1] = lanes[0];
            lanes[0] = lane;
        } else if (lane.changes > lanes[1].changes) {
            lanes[1] = lane;
        }
    }
    if (count > LANES_MAX && !is_beyond_doubt(framing)) /* it is the strobe of a parallel bus */
        lanes[0] = lanes[1] = (struct lane){ 0 };
    for (size_t i = 0; i < 2; i++)
        directions[i] =
            lanes[i].changes ? direction_of(finder_line(finder, lanes[i].line)->name) : 0;

    /* Without names: the controller speaks first. */
    if (directions[0] != directions[1] ? directions[0] < directions[1]
                                       : lanes[1].early > lanes[0].early) {
        struct lane first = lanes[0];

        lanes[0] = lanes[1];
        lanes[1] = first;
    }
    return directions[0] != directions[1];
}

static void add_framing(struct buffer *text, const struct bus *bus, const struct framing *framing)
{
    const struct timebase *base = &bus->finder->stretch->base;

    if (framing->select != NONE) {
        char *term =
            line_term(finder_line(bus->finder, (size_t)framing->select), framing->active_low);

        buffer_printf(text, ", select: %s", term);
        free(term);
    } else if (base->cycles) {
        buffer_printf(text, ", idle: %" PRIu64, ratio_ceil(framing->idle, 1));
    } else {
        static const char *const units[] = { "ns", "us", "ms", "s" };
        double time = timebase_fraction(base, framing->idle) * 1e9;
        size_t unit = 0;

        for (; time > 999 && unit + 1 < COUNT_OF(units); unit++)
            time /= 1000;
        buffer_printf(text, ", idle: %g%s", time, units[unit]);
    }
}

static bool propose(const struct bus *bus, const struct framing *framing)
{
    const struct finder *finder = bus->finder;
    struct lane lanes[2] = { 0 };
    bool named = find_lanes(bus, framing, lanes);
    size_t changes = lanes[0].changes + lanes[1].changes;

    if (changes < (framing->whole > 0 && framing->select != NONE ? 2 : 8))
        return false;

    unsigned mode = 2U * framing->rests_high +
                    (lanes[0].votes[1] + lanes[1].votes[1] > lanes[0].votes[0] + lanes[1].votes[0]);
    unsigned bits = has_double_words(bus, framing) ? 16 : framing->bits;
    struct scan_finding *finding =
        finder_add(finder, "spi",
                   memory_format("spi, mode %u, %s%s%s", mode,
                                 stretch_rate(finder->stretch, bus->period, 3).text,
                                 bits == 8 ? "" : label_printf(", %u bits", bits).text,
                                 named ? "" : ", direction unsure"),
                   NULL);
    struct buffer text = { 0 };

    finding_add_line(finding, finder->lively.items[bus->place]);
    buffer_printf(&text, "spi(%s", bus->clock->term);
    for (size_t i = 0; i < 2; i++) {
        if (lanes[i].changes > 0) {
            finding_add_line(finding, lanes[i].line);
            buffer_printf(&text, ", %s: %s", i == 0 ? "mosi" : "miso",
                          finder_line(finder, lanes[i].line)->term);
        }
    }
    if (framing->select != NONE) {
        finding_add_line(finding, (size_t)framing->select);
        finding->own_line = (size_t)framing->select;
    }
    add_framing(&text, bus, framing);
    buffer_printf(&text, ", mode: %u%s)", mode,
                  bits == 8 ? "" : label_printf(", bits: %u", bits).text);
    finding->expression = buffer_text(&text);
    return true;
}

/* A select frames more of the clock than a lane does, and more tightly than a reset. */
static int by_merit(const void *left, const void *right)
{
    const struct framing *a = left;
    const struct framing *b = right;
    size_t a_share = (20 * a->framed + a->seen / 2) / a->seen;
    size_t b_share = (20 * b->framed + b->seen / 2) / b->seen;

    if ((a->whole > 1) != (b->whole > 1))
        return COMPARE(b->whole, a->whole);
    if (a_share != b_share)
        return COMPARE(b_share, a_share);
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->select, b->select);
}

/* Two devices are never selected at once. `framed` has a flag for each edge of the clock. */
static bool overlaps(const struct framing *framing, const bool *framed)
{
    size_t shared = 0;

    for (size_t i = 0; i < framing->bursts.count; i++)
        shared += framed[(framing->bursts.items[i].first + framing->bursts.items[i].end) / 2];
    return 10 * shared > framing->bursts.count;
}

static bool propose_selects(const struct bus *bus)
{
    const struct finder *finder = bus->finder;
    struct neighbours near = finder_neighbours(finder, bus->place);
    ARRAY(struct framing) framings = { 0 };
    bool *framed = memory_new(bus->clock->edges.count, sizeof *framed);
    size_t found = 0;

    for (size_t i = 2 * near.first; i < 2 * near.end; i++) {
        size_t index = finder->lively.items[i / 2];
        const struct scan_line *select = finder_line(finder, index);

        if (i / 2 == bus->place ||
            line_edges_by(select, bus->clock->until) > bus->clock->edges.count / 2)
            continue;

        struct framing framing = frame_by_select(bus, index, i % 2);

        if (find_words(bus, &framing))
            ARRAY_PUSH(framings, framing);
        else
            free(framing.bursts.items);
    }
    if (framings.count > 0)
        qsort(framings.items, framings.count, sizeof *framings.items, by_merit);
    for (struct framing *each = framings.items; each < framings.items + framings.count; each++) {
        if (found < SELECTS_MAX && !overlaps(each, framed) && propose(bus, each)) {
            found++;
            for (size_t i = 0; i < each->bursts.count; i++)
                memset(framed + each->bursts.items[i].first, true,
                       each->bursts.items[i].end - each->bursts.items[i].first);
        }
        free(each->bursts.items);
    }
    free(framings.items);
    free(framed);
    return found > 0;
}

void find_spi(const struct finder *finder, size_t place)
{
    struct bus bus = { finder, place, .clock = finder_line(finder, finder->lively.items[place]) };

    if (bus.clock->edges.count < EDGES_MIN)
        return;
    bus.period = line_period(bus.clock);
    bus.shorter = MIN(line_usual_run(bus.clock, false), line_usual_run(bus.clock, true));
    if (propose_selects(&bus))
        return;

    struct framing framing = frame_by_pauses(&bus);

    if (find_words(&bus, &framing))
        propose(&bus, &framing);
    free(framing.bursts.items);
}
