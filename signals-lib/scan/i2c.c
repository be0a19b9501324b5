/*
 * Between a START and the next START or STOP, I2C has nine clock pulses for each byte, and one more
 * rise. Two lines that are no such pair break that rule at once.
 */
#include "signals-lib/scan/finders.h"

enum { EVEN_PERIODS = 6, BYTE_BITS = 9, EDGES_MIN = 2 * BYTE_BITS, HOPELESS = 200 };

struct messages {
    size_t good, bad;
    size_t bytes;  /* of the good ones that also start as a textbook has it */
    size_t rested; /* good ones that start as the clock rests, and not as it runs on */
    size_t empty;  /* STARTs that no bit follows */
    size_t strays; /* rises after a STOP */
};

/* Whether that many bytes are acknowledged, in the message that follows `first` edges of SCL. */
static bool is_acknowledged(const struct scan_line *scl, const struct scan_line *sda, size_t first,
                            size_t bytes)
{
    for (size_t bit = BYTE_BITS; bit <= bytes * BYTE_BITS; bit += BYTE_BITS)
        if (line_level(sda, line_edges_by(sda, scl->edges.items[first + 2 * bit - 1])))
            return false;
    return true;
}

/* Whether the first bytes of that message are clocked evenly, as chance would not have it. */
static bool is_even(const struct scan_line *scl, size_t first, size_t bytes)
{
    uint64_t shortest = UINT64_MAX;
    uint64_t longest = 0;

    for (size_t bit = 0; bit < MIN(bytes, 2) * BYTE_BITS; bit++) {
        size_t edge = first + 1 + 2 * bit;

        if (bit % BYTE_BITS >= EVEN_PERIODS)
            continue;
        shortest = MIN(shortest, line_run(scl, edge) + line_run(scl, edge + 1));
        longest = MAX(longest, line_run(scl, edge) + line_run(scl, edge + 1));
    }
    return longest <= shortest + shortest / 2 + 1;
}

static bool starts_at_rest(const struct scan_line *scl, size_t first)
{
    return first == 0 || 4 * line_run(scl, first - 1) > 5 * line_run(scl, first + 1) + 4;
}

static size_t count_faults(const struct messages *tally)
{
    return 2 * tally->bad + tally->empty / 3;
}

static struct messages tally_of(const struct scan_line *scl, const struct scan_line *sda)
{
    uint64_t until = MIN(scl->until, sda->until);
    struct messages tally = { 0 };
    size_t clocks = 0;      /* edges of SCL so far, */
    size_t clocks_then = 0; /* and at the last condition */
    size_t changes = 0;     /* of SDA since then */
    size_t changes_in_low = 0;
    bool restless = false; /* it changed more often in one low of SCL than two drivers explain */
    enum { UNSEEN, STARTED, STOPPED } state = UNSEEN;

    for (size_t i = 0; i < sda->edges.count && sda->edges.items[i] <= until; i++) {
        uint64_t tick = sda->edges.items[i];

        for (; clocks < scl->edges.count && scl->edges.items[clocks] <= tick; clocks++)
            changes_in_low = 0;
        if (!line_level(scl, clocks) || (clocks > 0 && scl->edges.items[clocks - 1] == tick)) {
            changes++;
            restless |= ++changes_in_low > 4;
            continue;
        }

        size_t rises = (clocks - clocks_then) / 2;
        bool whole = rises > BYTE_BITS && rises % BYTE_BITS == 1 && changes > 0;

        if (state == STARTED) {
            tally.good += whole;
            tally.rested += whole && starts_at_rest(scl, clocks_then);
            if (whole && !restless && is_even(scl, clocks_then, rises / BYTE_BITS) &&
                is_acknowledged(scl, sda, clocks_then, 1))
                tally.bytes += rises / BYTE_BITS;
            tally.bad += !whole && rises > 1;
            tally.empty += rises <= 1;
        }
        tally.strays += state == STOPPED ? rises : 0;
        if (count_faults(&tally) > HOPELESS + 4 * tally.good)
            return tally;
        state = line_level(sda, i + 1) ? STOPPED : STARTED;
        clocks_then = clocks;
        changes = 0;
        restless = false;
    }

    size_t rises = (MAX(line_edges_by(scl, until), clocks_then) - clocks_then) / 2;

    /* For a message whose end is not seen, the acknowledgements must speak. */
    if (state == STARTED && changes > 3 && !restless && rises > 4 * (size_t)BYTE_BITS &&
        is_even(scl, clocks_then, rises / BYTE_BITS) &&
        is_acknowledged(scl, sda, clocks_then, rises / BYTE_BITS - 1)) {
        tally.good++;
        tally.rested += starts_at_rest(scl, clocks_then);
        tally.bytes += rises / BYTE_BITS;
    }
    tally.strays += state == STOPPED ? rises : 0;
    return tally;
}

static bool is_convincing(const struct messages *tally)
{
    return tally->rested > 0 && (tally->good >= 4 || tally->bytes >= 2) &&
           count_faults(tally) <= tally->good + (tally->good >= 3 ? tally->bytes / 8 : 0) &&
           tally->strays <= MAX(tally->good, tally->bytes) * BYTE_BITS / 2 +
                                (tally->bad == 0 ? 2U * BYTE_BITS : 0);
}

void find_i2c(const struct finder *finder, size_t place)
{
    size_t clock = finder->lively.items[place];
    const struct scan_line *scl = finder_line(finder, clock);
    struct neighbours near = finder_neighbours(finder, place);

    for (size_t i = near.first; i < near.end && scl->edges.count > EDGES_MIN; i++) {
        size_t data = finder->lively.items[i];
        const struct scan_line *sda = finder_line(finder, data);
        struct messages tally = i == place ? (struct messages){ 0 } : tally_of(scl, sda);

        if (!is_convincing(&tally))
            continue;

        struct scan_finding *finding = finder_add(
            finder, "i2c",
            memory_format("i2c, %s", stretch_rate(finder->stretch, line_period(scl), 3).text),
            memory_format("i2c(%s, %s)", scl->term, sda->term));

        finding_add_line(finding, clock);
        finding_add_line(finding, data);
        finding->own_line = data;
    }
}
