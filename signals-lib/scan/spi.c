/*
 * An SPI clock comes in bursts of whole words, which a select frames or else pauses part, and its
 * lanes change in one half of its period only. The level at which it rests, and that half, give the
 * mode. Nothing on the wires tells which bit is first.
 */
#include <string.h>
#include <strings.h>

#include "signals-lib/scan/spi_framing.h"

enum { SELECTS_MAX = 8, LANES_MAX = 4 };

struct lane {
    size_t line;
    size_t changes, early; /* within bursts; and those in a first word */
    size_t votes[2];       /* for each clock phase */
};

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
static bool study_lane(const struct spi_clock *bus, const struct framing *framing,
                       struct lane *lane)
{
    const struct scan_line *line = finder_line(bus->finder, lane->line);
    const uint64_t *clocks = bus->clock->edges.items;
    size_t halves[2] = { 0 };
    size_t crowded = 0;
    size_t last_edge = SIZE_MAX;
    size_t word_edges = MAX(2 * (size_t)framing->bits, 1);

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

            if (!in_pulse && (edge + 1 - burst->first) % word_edges == 0 &&
                !spi_clock_runs_through(bus, edge + 1))
                continue; /* between words, anything goes */
            lane->changes++;
            lane->early += edge - burst->first < word_edges;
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
           (once_a_bit || (proven && crowded > 0 && framing_is_beyond_doubt(framing))) &&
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
static bool find_lanes(const struct spi_clock *bus, const struct framing *framing,
                       struct lane lanes[2])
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
    if (count > LANES_MAX &&
        !framing_is_beyond_doubt(framing)) /* it is the strobe of a parallel bus */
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

static void add_framing(struct buffer *text, const struct spi_clock *bus,
                        const struct framing *framing)
{
    const struct timebase *base = &bus->finder->stretch->base;

    if (framing->select != NO_SELECT) {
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

static bool propose(const struct spi_clock *bus, const struct framing *framing)
{
    const struct finder *finder = bus->finder;
    struct lane lanes[2] = { 0 };
    bool named = find_lanes(bus, framing, lanes);
    size_t changes = lanes[0].changes + lanes[1].changes;

    if (changes < (framing->whole > 0 && framing->select != NO_SELECT ? 2 : 8))
        return false;

    unsigned mode = 2U * framing->rests_high +
                    (lanes[0].votes[1] + lanes[1].votes[1] > lanes[0].votes[0] + lanes[1].votes[0]);
    unsigned bits = framing_has_double_words(bus, framing) ? 16 : framing->bits;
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
    if (framing->select != NO_SELECT) {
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

static bool propose_selects(const struct spi_clock *bus)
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

        struct framing framing = framing_by_select(bus, index, i % 2);

        if (framing_find_words(bus, &framing))
            ARRAY_PUSH(framings, framing);
        else
            free(framing.bursts.items);
    }
    if (framings.count > 0)
        qsort(framings.items, framings.count, sizeof *framings.items, by_merit);
    for (struct framing *each = framings.items; each && each < framings.items + framings.count;
         each++) {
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
    struct spi_clock bus = { finder, place,
                             .clock = finder_line(finder, finder->lively.items[place]) };

    if (bus.clock->edges.count < SPI_EDGES_MIN)
        return;
    bus.period = line_period(bus.clock);
    bus.shorter = MIN(line_usual_run(bus.clock, false), line_usual_run(bus.clock, true));
    if (propose_selects(&bus))
        return;

    struct framing framing = framing_by_pauses(&bus);

    if (framing_find_words(&bus, &framing))
        propose(&bus, &framing);
    free(framing.bursts.items);
}
