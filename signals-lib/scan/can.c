/*
 * A CAN frame comes after a rest of ten bits, and its identifier is stuffed: no run is longer than
 * five. That gives the rates that are worth a try. The decoder's CRC then tells which is right.
 */
#include <math.h>

#include "signals-lib/scan/finders.h"

enum {
    EDGES_MIN = 12,
    HEAD_BITS = 12, /* that every frame has at the nominal rate */
    FRAMES_STUDIED = 64,
    RATES_MAX = 6,       /* nominal ones that are proposed for a line */
    PROPOSALS_MAX = 384, /* in all, which leaves room to try the other buses */
};

static const double bitrates[] = { 5e3,   10e3,  20e3,   33333, 40e3,  50e3,  62500,
                                   80e3,  83333, 95238,  100e3, 125e3, 200e3, 250e3,
                                   400e3, 500e3, 666667, 800e3, 1e6 };
static const double data_bitrates[] = { 250e3, 500e3, 1e6, 1.5e6, 2e6,  2.5e6, 3e6,
                                        4e6,   5e6,   6e6, 8e6,   10e6, 12e6 };

static bool head_fits(const struct scan_line *line, size_t first, double bit)
{
    double slack = fmin(0.25 + 1 / bit, 0.5);
    unsigned last = 0;

    for (size_t i = first + 1; last < HEAD_BITS; i++) {
        if (i == line->edges.count)
            return false;

        double place = fmin((double)(line->edges.items[i] - line->edges.items[first]) / bit, 99);
        unsigned whole = (unsigned)(place + 0.5);

        if (whole < last + (bit > 2.5) || whole > last + 5 + (bit <= 2.5) ||
            (whole <= HEAD_BITS + 1 && fabs(place - whole) > slack))
            return false;
        last = whole;
    }
    return true;
}

static bool heads_fit(const struct scan_line *line, bool inverted, double bit)
{
    size_t frames = 0;
    size_t fitting = 0;

    for (size_t i = line->starts_high == inverted; i < line->edges.count && frames < FRAMES_STUDIED;
         i += 2) {
        if (i == 0 || (double)line_run(line, i - 1) >= 9.5 * bit) {
            frames++;
            fitting += head_fits(line, i, bit);
        }
    }
    return fitting > 0 && 3 * fitting >= frames;
}

static struct label rate_text(double rate)
{
    if (rate >= 1e6 && fmod(rate, 1e5) == 0)
        return label_printf("%gM", rate / 1e6);
    return fmod(rate, 1e3) == 0 ? label_printf("%.0fk", rate / 1e3) : label_printf("%.0f", rate);
}

static void propose(const struct finder *finder, size_t index, bool inverted, double rate,
                    double data_rate)
{
    char *term = line_term(finder_line(finder, index), inverted);
    struct label data = rate_text(data_rate);
    struct scan_finding *finding = finder_add(
        finder, "can",
        memory_format("can, %sbit/s%s%s%s%s", rate_text(rate).text, data_rate > 0 ? ", FD " : "",
                      data_rate > 0 ? data.text : "", data_rate > 0 ? "bit/s" : "",
                      inverted ? ", inverted" : ""),
        memory_format("can(%s, bitrate: %s%s%s)", term, rate_text(rate).text,
                      data_rate > 0 ? ", data_bitrate: " : "", data_rate > 0 ? data.text : ""));

    finding_add_line(finding, index);
    finding->needs_proof = true;
    free(term);
}

/* The single bits of FD frames' fast parts, however few those frames are. 0 if there are none. */
static double fast_bit(const struct scan_line *line, double bit)
{
    tick_list pairs = { 0 };

    /* A transceiver shifts the rises against the falls, which a whole period does not feel. */
    for (size_t i = 0; i + 2 < line->edges.count; i++)
        if ((double)(line_run(line, i) + line_run(line, i + 1)) < 1.7 * bit - 1)
            ARRAY_PUSH(pairs, line_run(line, i) + line_run(line, i + 1));

    uint64_t least = ticks_quantile(&pairs, 0.03);
    double sum = 0;
    size_t count = 0;

    for (; count < pairs.count && pairs.items[count] <= least + least / 5 + 1; count++)
        sum += (double)pairs.items[count];
    free(pairs.items);
    return count >= 2 ? sum / (double)count / 2 : 0;
}

static void propose_rate(const struct finder *finder, size_t index, bool inverted, double rate)
{
    double second = stretch_ticks(finder->stretch, 1);
    double fast = fast_bit(finder_line(finder, index), second / rate);

    propose(finder, index, inverted, rate, 0);
    if (fast == 0)
        return;
    for (size_t i = 0; i < COUNT_OF(data_bitrates); i++)
        if (fabs(second / data_bitrates[i] / fast - 1) < 0.09)
            propose(finder, index, inverted, rate, data_bitrates[i]);
    propose(finder, index, inverted, rate, round_to_digits(second / fast, 3));
}

void find_can(const struct finder *finder, size_t place)
{
    size_t index = finder->lively.items[place];
    const struct scan_line *line = finder_line(finder, index);
    double second = stretch_ticks(finder->stretch, 1);

    if (finder->stretch->base.cycles || line->edges.count < EDGES_MIN ||
        finder->out->count > PROPOSALS_MAX || line_is_periodic(line))
        return;

    double shortest = line_shortest_run(line, 0.08);

    for (int inverted = 0; inverted <= 1; inverted++) {
        size_t proposed = 0;

        for (size_t i = COUNT_OF(bitrates); i-- > 0 && proposed < RATES_MAX;) {
            double bit = second / bitrates[i];

            if (bit >= 2 && heads_fit(line, inverted, bit)) {
                propose_rate(finder, index, inverted, bitrates[i]);
                proposed++;
            }
        }
        if (shortest >= 4 && second / shortest < 1.1e6 && heads_fit(line, inverted, shortest))
            propose(finder, index, inverted, round_to_digits(second / shortest, 3), 0);
    }
}
