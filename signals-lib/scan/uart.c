/*
 * A UART has its edges on a grid that starts anew with each frame, and a stop bit that is high
 * whatever the data were. The rate comes from the shortest runs, the frame's length from where the
 * stop bit always is, and the format from the words. Logic that runs off a clock is on a grid too,
 * so the words must also vary as data do.
 */
#include <math.h>

#include "signals-lib/hierarchy.h"
#include "signals-lib/scan/finders.h"

enum { EDGES_MIN = 10, EDGES_STUDIED = 16384, BITS_MIN = 5, BITS_MAX = 10, DMX_BAUD = 250000 };

static const double standard_bauds[] = {
    110,     300,     600,     1200,    2400,    4800,    9600,    10400,   14400,   19200,
    28800,   31250,   38400,   57600,   74880,   76800,   100000,  115200,  128000,  153600,
    230400,  250000,  256000,  460800,  500000,  576000,  921600,  1000000, 1152000, 1500000,
    1843200, 2000000, 2500000, 3000000, 4000000, 6000000, 12000000
};

/* One way to read the line, and what came of it. */
struct reading {
    bool inverted;
    double bit;    /* in ticks */
    unsigned bits; /* between the start and the stop bit */
    size_t good, bad, breaks;
    /* Of the good frames: */
    size_t lows, long_lows, single_bits; /* runs */
    double sum_products, sum_squares;    /* of their edges' times and places, to fit the rate */
    double sum_errors;                   /* the squares of their distances from the grid, in bits */
    size_t edges;
    uint16_t words[1 << BITS_MAX]; /* how many had each value */
};

/* Reads the frame that an edge starts, and returns the first edge after its stop bit. */
static size_t read_frame(const struct scan_line *line, size_t first, struct reading *reading)
{
    const uint64_t *edges = line->edges.items;
    double slack = fmin(0.2 + 1 / reading->bit, 0.45);
    double products = 0;
    double squares = 0;
    double errors = 0;
    unsigned levels = 0;
    unsigned last = 0;
    unsigned long_lows = 0;
    unsigned single_bits = 0;
    bool on_grid = true;
    size_t next = first + 1;

    for (; next < line->edges.count; next++) {
        double ticks = (double)(edges[next] - edges[first]);
        double place = ticks / reading->bit;

        if (place > reading->bits + 1.5)
            break;

        unsigned whole = (unsigned)(place + 0.5);

        on_grid &= fabs(place - whole) <= slack && whole > last;
        long_lows += (next - first) % 2 && whole > last + 1;
        single_bits += whole == last + 1;
        levels ^= ~0U << whole;
        products += ticks * whole;
        squares += whole * whole;
        errors += (place - whole) * (place - whole);
        last = whole;
    }
    if (next == first + 1) {
        reading->breaks++;
    } else if (!on_grid || (next - first) % 2) {
        reading->bad++;
    } else {
        reading->good++;
        reading->lows += (next - first) / 2;
        reading->long_lows += long_lows;
        reading->single_bits += single_bits;
        reading->sum_products += products;
        reading->sum_squares += squares;
        reading->sum_errors += errors;
        reading->edges += next - first - 1;
        reading->words[levels >> 1 & low_bits(reading->bits)]++;
    }
    return next;
}

static struct reading read_line(const struct scan_line *line, bool inverted, double bit,
                                unsigned bits)
{
    struct reading reading = { .inverted = inverted, .bit = bit, .bits = bits };

    for (size_t i = 0; i < MIN(line->edges.count, EDGES_STUDIED);) {
        if (line_level(line, i + 1) != inverted)
            i++;
        else if ((double)(line->until - line->edges.items[i]) > (bits + 1.5) * bit)
            i = read_frame(line, i, &reading);
        else
            break;
    }
    return reading;
}

static double share_good(const struct reading *reading)
{
    return (double)reading->good / (double)MAX(reading->good + reading->bad + reading->breaks, 1);
}

/* How far its edges are from the grid, in bits. */
static double scatter(const struct reading *reading)
{
    return sqrt(reading->sum_errors / (double)MAX(reading->edges, 1));
}

static size_t count_failures(const struct reading *reading)
{
    return reading->bad + reading->breaks;
}

/* The usual length of frame stands, unless another is clearly better. */
static struct reading read_best(const struct scan_line *line, bool inverted, double bit)
{
    static const unsigned lengths[] = { 8, 9, 7, 6, 5, 10 };
    struct reading best = { 0 };

    for (size_t i = 0; i < COUNT_OF(lengths) && (best.good == 0 || count_failures(&best) > 0);
         i++) {
        struct reading first = read_line(line, inverted, bit, lengths[i]);

        if (first.good == 0)
            continue;

        struct reading fitted =
            read_line(line, inverted, first.sum_products / first.sum_squares, lengths[i]);

        if (best.good == 0 || share_good(&fitted) > share_good(&best) + 0.05 ||
            (fitted.good > best.good / 2 &&
             4 * count_failures(&fitted) + 2 < count_failures(&best)))
            best = fitted;
    }
    return best;
}

static size_t count_values(const struct reading *reading)
{
    size_t count = 0;

    for (unsigned word = 0; word < 1U << reading->bits; word++)
        count += reading->words[word] > 0;
    return count;
}

/* The frames with a low one among that many last bits, whose stop bit thus proves something. */
static size_t count_ending_low(const struct reading *reading, unsigned bits)
{
    size_t count = 0;

    for (unsigned word = 0; word < low_bits(bits) << (reading->bits - bits); word++)
        count += reading->words[word];
    return count;
}

/* 'E', 'O' or 'N'. Eight bits are seven and a parity only if chance cannot explain it. */
static char parity_of(const struct reading *reading)
{
    size_t odd = 0;

    if (reading->bits < 8 || count_values(reading) < (reading->bits == 8 ? 8 : 2))
        return 'N';
    for (unsigned word = 0; word < 1U << reading->bits; word++)
        odd += __builtin_parity(word) ? reading->words[word] : 0;
    if (odd <= reading->good / 50)
        return 'E';
    return reading->good - odd <= reading->good / 50 ? 'O' : 'N';
}

static double nearest_standard(double baud)
{
    double best = standard_bauds[0];

    for (size_t i = 1; i < COUNT_OF(standard_bauds); i++)
        if (fabs(baud / standard_bauds[i] - 1) < fabs(baud / best - 1))
            best = standard_bauds[i];
    return best;
}

/* The less usual the rate and the format, the more it takes. `error` is from a standard rate. */
static bool is_convincing(const struct reading *reading, double standard, double error)
{
    size_t good = reading->good;
    size_t values = count_values(reading);
    bool clean = reading->bad <= good / 20;

    /* DMX512 may send one value for ever, but starts each packet with a break. */
    if (standard == DMX_BAUD && error < 0.02 && reading->breaks > 0 && reading->bits == 8 &&
        good >= 24 * reading->breaks && clean)
        return true;

    /* Of a long and faultless stream, a part may be enough: the rest may be zeros. */
    size_t part = reading->bad == 0 && error < 0.022 ? MIN(good, 32) : good;

    if (reading->bad > good / 4 || scatter(reading) > 0.12 + 0.5 / reading->bit ||
        reading->breaks > good / 2 || reading->long_lows <= part / 10 ||
        reading->single_bits <= part / 4 || 2 * (reading->lows - good) < part ||
        count_ending_low(reading, 2) < 5 * reading->bad + 3 + good / 8)
        return false;
    if (error > 0.036)
        return clean && values >= 10 && (reading->bits == 8 || parity_of(reading) != 'N');
    if (reading->bits < 8 || reading->bits > 9 || reading->bit < 4)
        return clean && values >= 10 && good >= 28;
    if (values >= (clean ? 4 : 8))
        return true;
    return clean && good >= 6 && error < 0.022 && 2 * (reading->lows - good) >= 3 * part;
}

/* A stream without a pause reads well upside down too, so an inverted line must be seen to rest. */
static bool rests_low(const struct stretch *stretch, const struct scan_line *line, double bit)
{
    uint64_t since = stretch->time.start;

    for (size_t i = 0; i <= line->edges.count; i++) {
        uint64_t tick = i < line->edges.count ? line->edges.items[i] : line->until;

        if (!line_level(line, i) && (double)(tick - since) > BITS_MAX * bit)
            return true;
        since = tick;
    }
    return false;
}

/* The shortest runs give the rate only roughly, so the standard ones near it are tried too. */
static struct reading read_at_best_rate(const struct stretch *stretch, const struct scan_line *line)
{
    double second = stretch_ticks(stretch, 1);
    double shortest = line_shortest_run(line, 0.08);
    double rare = line_shortest_run(line, 0.01);
    struct reading best = { 0 };

    for (int inverted = 0; inverted <= 1; inverted++) {
        for (size_t i = 0; i <= COUNT_OF(standard_bauds); i++) {
            double bit = i < COUNT_OF(standard_bauds) ? second / standard_bauds[i] : shortest;
            bool dmx = bit == second / DMX_BAUD && shortest > bit && shortest < 10 * bit;

            if (bit < 2.5 ||
                (fmin(fabs(bit - shortest), fabs(bit - rare)) > 0.2 * bit + 0.5 && !dmx))
                continue;

            if (inverted && !dmx && !rests_low(stretch, line, bit))
                continue;

            struct reading reading = read_best(line, inverted, bit);

            double gain = share_good(&reading) - share_good(&best);

            if (best.good == 0 || gain > 0.01 ||
                (gain > -0.03 && reading.inverted == best.inverted &&
                 scatter(&reading) < 0.8 * scatter(&best)))
                best = reading;
        }
    }
    return best;
}

static void propose(const struct finder *finder, size_t index, const struct reading *reading,
                    double baud)
{
    char parity = parity_of(reading);
    unsigned bits = reading->bits - (parity != 'N');
    char *term = line_term(finder_line(finder, index), reading->inverted);
    struct buffer text = { 0 };

    buffer_printf(&text, "uart(%s, baud: %.0f", term, baud);
    if (bits != 8)
        buffer_printf(&text, ", bits: %u", bits);
    if (parity != 'N')
        buffer_printf(&text, ", parity: %s", parity == 'E' ? "even" : "odd");
    buffer_add_text(&text, ")");
    finding_add_line(finder_add(finder, "uart",
                                memory_format("uart, %.0f %u%c1%s", baud, bits, parity,
                                              reading->inverted ? ", inverted" : ""),
                                buffer_text(&text)),
                     index);
    free(term);
}

/* A design's sparse wire can pass for one whose bit is a cycle of its clock. */
static bool is_cycle_of_design(const struct finder *finder, const struct scan_line *line,
                               double bit)
{
    for (size_t i = 0; hierarchy_next_dot(line->name) && i < finder->lively.count; i++) {
        const struct scan_line *other = finder_line(finder, finder->lively.items[i]);
        size_t middle = other->edges.count / 2;

        if (middle + 2 < other->edges.count &&
            fabs((double)(line_run(other, middle) + line_run(other, middle + 1)) / bit - 1) <
                0.01 &&
            line_is_periodic(other))
            return true;
    }
    return false;
}

void find_uart(const struct finder *finder, size_t place)
{
    size_t index = finder->lively.items[place];
    const struct scan_line *line = finder_line(finder, index);
    double second = stretch_ticks(finder->stretch, 1);

    if (finder->stretch->base.cycles || line->edges.count < EDGES_MIN)
        return;

    struct reading reading = read_at_best_rate(finder->stretch, line);

    if (reading.good == 0)
        return;
    /* Between short frames that come slowly, the rest passes for last bits that are always high. */
    while (reading.bits > BITS_MIN && count_values(&reading) >= 10) {
        struct reading shorter = read_line(line, reading.inverted, reading.bit, reading.bits - 1);

        if (shorter.bad > reading.bad || shorter.good < reading.good)
            break;
        reading = shorter;
    }

    double baud = second * reading.sum_squares / reading.sum_products;
    double standard = nearest_standard(baud);
    double error = fabs(baud / standard - 1);
    /* At the standard rate, the stop bit must still be read well inside it. */
    bool near =
        error < 0.01 || (error < 0.036 && error * (reading.bits + 1.5) + 1 / reading.bit < 0.45);

    if (is_convincing(&reading, standard, error) &&
        !is_cycle_of_design(finder, line, second / baud))
        propose(finder, index, &reading, near ? standard : round_to_digits(baud, 3));
}
