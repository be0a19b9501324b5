/* The lines that are no part of a bus: idle, a clock, a PWM, or else just pulses. */
#include <ctype.h>
#include <math.h>

#include "base/text.h"
#include "signals-lib/hierarchy.h"
#include "signals-lib/scan/finders.h"

enum { PERIODS_MIN = 4 };

/* The periods that are of the usual length. */
struct rhythm {
    size_t count;
    double period; /* their mean */
    double duty;   /* of them all */
    uint64_t high_min, high_max;
    bool steady; /* there is little else between the line's first edge and its last */
};

static struct rhythm rhythm_from(const struct scan_line *line, size_t first)
{
    const uint64_t *edges = line->edges.items;
    struct rhythm rhythm = { .high_min = UINT64_MAX };
    tick_list periods = { 0 };
    uint64_t time = 0;
    uint64_t high_time = 0;

    for (size_t i = first; i + 2 < line->edges.count; i += 2)
        ARRAY_PUSH(periods, edges[i + 2] - edges[i]);

    uint64_t usual = ticks_quantile(&periods, 0.5);
    uint64_t slack = usual / 16 + 1;

    for (size_t i = first; i + 2 < line->edges.count; i += 2) {
        uint64_t period = edges[i + 2] - edges[i];
        uint64_t high = line_run(line, i + !line_level(line, i + 1));

        if (period + slack < usual || period > usual + slack)
            continue;
        rhythm.count++;
        time += period;
        high_time += high;
        rhythm.high_min = MIN(rhythm.high_min, high);
        rhythm.high_max = MAX(rhythm.high_max, high);
    }
    if (rhythm.count >= PERIODS_MIN) {
        rhythm.period = (double)time / (double)rhythm.count;
        rhythm.duty = (double)high_time / (double)time;
        rhythm.steady = 20 * rhythm.count >= 19 * periods.count &&
                        time >= (edges[first + 2 * periods.count] - edges[first]) / 10 * 9;
    }
    free(periods.items);
    return rhythm;
}

/* A PWM keeps either its rises or its falls in step. */
static struct rhythm rhythm_of(const struct scan_line *line)
{
    struct rhythm first = rhythm_from(line, 0);

    return first.steady ? first : rhythm_from(line, 1);
}

bool line_is_periodic(const struct scan_line *line)
{
    return rhythm_of(line).steady;
}

/* The figures of a busy line are of less than the whole stretch. */
static void add_reach(struct buffer *text, const struct stretch *stretch,
                      const struct scan_line *line)
{
    if (line->until < stretch->time.end)
        buffer_printf(text, " in the first %s",
                      stretch_length(stretch, (double)(line->until - stretch->time.start)).text);
}

/* A clock that starts late or stops must not pass for one that runs. */
static void add_pauses(struct buffer *text, const struct stretch *stretch,
                       const struct scan_line *line, double period)
{
    uint64_t first = line->edges.items[0];
    uint64_t last = line->edges.items[line->edges.count - 1];
    double notable = fmax(3 * period, (double)(line->until - stretch->time.start) / 20);

    if ((double)(first - stretch->time.start) > notable)
        buffer_printf(text, ", after %s",
                      stretch_length(stretch, (double)(first - stretch->time.start)).text);
    if ((double)(line->until - last) > notable)
        buffer_printf(text, ", for %s only", stretch_length(stretch, (double)(last - first)).text);
}

/* False for a strobe, whose pulses are all alike and too short to carry a level. */
static bool add_periodic(const struct finder *finder, size_t index, const struct rhythm *rhythm)
{
    const struct scan_line *line = finder_line(finder, index);
    double spread = (double)(rhythm->high_max - rhythm->high_min);
    bool fixed = spread <= 2 + rhythm->period / 100;
    double imbalance = fabs(rhythm->duty - 0.5);
    bool clock = (fixed || spread < rhythm->period / 20) && imbalance <= 0.1 + 0.5 / rhythm->period;
    struct buffer text = { 0 };

    if (fixed && imbalance > 0.48)
        return false;
    buffer_printf(&text, "%s, %s, ", clock ? "clock" : "pwm",
                  stretch_rate(finder->stretch, rhythm->period, 4).text);
    if (clock || fixed)
        buffer_printf(&text, "%.0f%%", 100 * rhythm->duty);
    else
        buffer_printf(&text, "%.0f-%.0f%%", 100 * (double)rhythm->high_min / rhythm->period,
                      fmin(100 * (double)rhythm->high_max / rhythm->period, 100));
    if (!clock)
        add_reach(&text, finder->stretch, line);
    add_pauses(&text, finder->stretch, line, rhythm->period);

    struct scan_finding *finding =
        finder_add(finder, clock ? "clock" : "pwm", buffer_text(&text), NULL);

    finding->form = label_printf("%s, %s", finding->kind,
                                 stretch_rate(finder->stretch, rhythm->period, 4).text);
    finding_add_line(finding, index);
    finding_ask(finding, clock ? "spectrum --period" : "history", line->term);
    return true;
}

/* As /RD, CS#, rst_n and nIRQ are. */
static bool is_named_active_low(const char *name)
{
    name = hierarchy_last_part(name);
    return *name == '/' || text_ends_with(name, "#") || text_ends_with(name, "_n") ||
           text_ends_with(name, "_N") || (name[0] == 'n' && isupper((unsigned char)name[1]));
}

/* In a design or a simulation, such a wire that is mostly high is just busy. */
static bool is_named_active_high(const char *name)
{
    return hierarchy_last_part(name) != name &&
           (text_ends_with(name, "busy") || text_ends_with(name, "valid") ||
            text_ends_with(name, "wait") || text_ends_with(name, "active"));
}

/* A pulse is a stay at the level that it has for less of the time; in doubt, its name decides. */
bool line_rests_high(const struct stretch *stretch, const struct scan_line *line)
{
    if (is_named_active_high(line->name) && line->edges.count > 0)
        return false;
    if (line->width > 1 || line->edges.count == 0 || line->edges.count == 2)
        return line->width == 1 && line->starts_high;

    uint64_t times[2] = { 0 };
    uint64_t since = stretch->time.start;

    for (size_t i = 0; i <= line->edges.count; i++) {
        uint64_t tick = i < line->edges.count ? line->edges.items[i] : line->until;

        times[line_level(line, i)] += tick - since;
        since = tick;
    }

    /* A line that hangs is at the wrong level for most of the time, so the two ends count less. */
    if (line->edges.count >= 4) {
        times[line->starts_high] -= line->edges.items[0] - stretch->time.start;
        times[line_level(line, line->edges.count)] -=
            line->until - line->edges.items[line->edges.count - 1];
    }
    return times[1] > times[0] / (is_named_active_low(line->name) ? 4 : 1);
}

/* Returns the longest, finished or not. */
static uint64_t describe_pulses(struct buffer *text, const struct stretch *stretch,
                                const struct scan_line *line, bool low)
{
    const char *level = low ? "low" : "high";
    uint64_t since_last = line->until - line->edges.items[line->edges.count - 1];
    uint64_t shortest = UINT64_MAX;
    uint64_t longest = 0;
    size_t count = 0;

    for (size_t i = line->starts_high == low ? 0 : 1; i + 1 < line->edges.count; i += 2, count++) {
        shortest = MIN(shortest, line_run(line, i));
        longest = MAX(longest, line_run(line, i));
    }
    buffer_printf(text, "pulses, %s %s", units_grouped(count).text, level);
    add_reach(text, stretch, line);
    buffer_printf(text, ", %s", stretch_length(stretch, (double)shortest).text);
    if (longest > shortest)
        buffer_printf(text, " to %s", stretch_length(stretch, (double)longest).text);
    if (line_level(line, line->edges.count) == low || since_last <= longest)
        return longest;
    buffer_printf(text, ", then stays %s for %s", level,
                  stretch_length(stretch, (double)since_last).text);
    return since_last;
}

static void add_pulses(const struct finder *finder, size_t index, const struct rhythm *rhythm)
{
    const struct stretch *stretch = finder->stretch;
    const struct scan_line *line = finder_line(finder, index);
    bool low = line_rests_high(stretch, line);
    struct buffer text = { 0 };
    uint64_t longest = 0;

    if (line->edges.count == 1)
        buffer_printf(&text, "pulses, one %s, at %s", line->starts_high ? "fall" : "rise",
                      timebase_moment(&stretch->base, line->edges.items[0]).text);
    else
        longest = describe_pulses(&text, stretch, line, low);
    if (rhythm->steady)
        buffer_printf(&text, ", %s", stretch_rate(stretch, rhythm->period, 4).text);

    struct scan_finding *finding = finder_add(finder, "pulses", buffer_text(&text), NULL);
    char *term = line_term(line, low);

    finding->low = low;
    if (line->edges.count > 3)
        finding->spread = quotient_to_double(longest, MAX(line_usual_run(line, !low), 1));
    finding_add_line(finding, index);
    if (line->edges.count > 3)
        finding_ask(finding, rhythm->steady ? "spectrum --period" : "spectrum", term);
    free(term);
}

const char *line_idle_summary(const struct scan_line *line)
{
    if (!line->known)
        return "idle, unknown";
    if (line->width > 1)
        return "idle, a steady word";
    return line->starts_high ? "idle, high" : "idle, low";
}

/* One finding for all that are idle in the way that the line at `first` is. */
static void add_idle(const struct finder *finder, size_t first, bool *taken)
{
    const char *summary = line_idle_summary(finder_line(finder, first));
    struct scan_finding *finding = finder_add(finder, "idle", memory_text(summary), NULL);

    for (size_t i = first; i < finder->stretch->lines.count; i++) {
        if (!taken[i] && line_idle_summary(finder_line(finder, i)) == summary) {
            finding_add_line(finding, i);
            taken[i] = true;
        }
    }
}

void find_plain(const struct finder *finder, bool *taken)
{
    for (size_t place = 0; place < finder->lively.count; place++) {
        size_t index = finder->lively.items[place];

        if (taken[index])
            continue;

        struct rhythm rhythm = rhythm_of(finder_line(finder, index));

        if (!rhythm.steady || !add_periodic(finder, index, &rhythm))
            add_pulses(finder, index, &rhythm);
        taken[index] = true;
    }
    for (size_t i = 0; i < finder->stretch->lines.count; i++)
        if (!taken[i])
            add_idle(finder, i, taken);
}
