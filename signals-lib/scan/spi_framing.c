#include "signals-lib/scan/spi_framing.h"

enum { LONE_EDGES_MIN = 64, BITS_MIN = 6, BITS_MAX = 32 };

bool spi_clock_runs_through(const struct spi_clock *bus, size_t edges)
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

struct framing framing_by_select(const struct spi_clock *bus, size_t index, bool active_low)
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
        framing.hurried += spi_clock_runs_through(bus, burst.first) +
                           (size_t)spi_clock_runs_through(bus, burst.end);
        add_burst(&framing, burst);
    }
    return framing;
}

struct framing framing_by_pauses(const struct spi_clock *bus)
{
    const struct scan_line *clock = bus->clock;
    const struct stretch *stretch = bus->finder->stretch;
    struct framing framing = {
        .select = NO_SELECT,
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
static double share_even(const struct spi_clock *bus, const struct framing *framing)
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

            while (edge < first + word_edges && spi_clock_runs_through(bus, edge))
                edge++;
            even += edge == first + word_edges;
        }
    }
    return (double)even / (double)MAX(words, 1);
}

static void find_rest(const struct spi_clock *bus, struct framing *framing)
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

bool framing_is_beyond_doubt(const struct framing *framing)
{
    return framing->select != NO_SELECT && framing->bits == 8 && framing->whole >= 8 &&
           10 * framing->whole >= 9 * framing->uncut &&
           100 * framing->framed >= 99 * framing->seen && framing->hurried <= framing->bursts.count;
}

/* A select that is never seen to come and go differs from a reset only in that the clock fills it.
 */
static bool is_one_long_transfer(const struct spi_clock *bus, const struct framing *framing)
{
    return framing->framed >= LONE_EDGES_MIN &&
           (double)framing->time < (double)framing->framed * bus->period;
}

bool framing_find_words(const struct spi_clock *bus, struct framing *framing)
{
    bool alone = framing->select == NO_SELECT;
    bool frames_all = !alone && 100 * (framing->framed + 1) >= 99 * framing->seen;

    if (framing->framed < SPI_EDGES_MIN || framing->empty > 2 * framing->bursts.count + 1)
        return false;
    find_rest(bus, framing);
    choose_word_size(framing, frames_all);
    framing->whole = count_whole(framing, framing->bits);
    if (framing_is_beyond_doubt(framing))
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

bool framing_has_double_words(const struct spi_clock *bus, const struct framing *framing)
{
    size_t pauses[2] = { 0 };
    size_t pairs = 0;

    for (size_t i = 0; i < framing->bursts.count; i++) {
        const struct burst *burst = &framing->bursts.items[i];

        for (size_t byte = 1; !burst->cut && burst->first + 16 * byte < burst->end; byte++) {
            pauses[byte % 2] += !spi_clock_runs_through(bus, burst->first + 16 * byte);
            pairs += byte % 2 == 0;
        }
    }
    return framing->bits == 8 && pairs >= 2 && pauses[0] == pairs && pauses[1] == 0 &&
           count_whole(framing, 16) == framing->uncut;
}
