/* Parallel buses: a dump's vectors, and numbered wires that change together. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "signals-lib/expression.h"
#include "signals-lib/hierarchy.h"
#include "signals-lib/scan/finders.h"

enum { WIRES_MIN = 4, EDGES_MIN = 4, EDGES_STUDIED = 2048, STATE_BITS_MAX = 32 };

bool findings_is_state(const struct probes *probes, const struct probe *probe)
{
    const char *name = hierarchy_last_part(probe->name);

    return probe_width(probe) > 1 && probe_width(probe) <= STATE_BITS_MAX &&
           (probes_value_names(probes, probe) || strcasestr(name, "state") ||
            strcasestr(name, "fsm") || strcasecmp(name, "st") == 0);
}

static void add_vector(const struct finder *finder, size_t index)
{
    const struct stretch *stretch = finder->stretch;
    const struct scan_line *line = finder_line(finder, index);
    struct buffer text = { 0 };

    buffer_printf(&text, "bus, %" PRIu32 " bits, %s change%s", line->width,
                  units_grouped(line->edges.count).text, line->edges.count == 1 ? "" : "s");
    if (line->until < stretch->time.end)
        buffer_printf(&text, " in the first %s",
                      stretch_length(stretch, (double)(line->until - stretch->time.start)).text);

    struct scan_finding *finding =
        finder_add(finder, "bus", buffer_text(&text), memory_text(line->term));

    finding_add_line(finding, index);
    if (line->width <= 64 && line->edges.count >= EDGES_MIN)
        finding_ask(finding, "wordmap", line->term);
}

/* The length of a name without the number at its end. */
static size_t stem_length(const char *name)
{
    size_t length = strlen(name);

    while (length > 0 && isdigit((unsigned char)name[length - 1]))
        length--;
    return length;
}

static long number_of(const struct scan_line *line)
{
    return strtol(line->name + stem_length(line->name), NULL, 10);
}

/* Whether it has the stem of `first`, and goes on counting, up or down. A bare number says nothing.
 */
static bool continues(const struct scan_line *first, size_t distance, const struct scan_line *line)
{
    size_t stem = stem_length(first->name);

    return stem > 0 && first->name[stem] && strlen(first->name + stem) < 6 && line->width == 1 &&
           line->id != SCAN_NO_PROBE && stem_length(line->name) == stem && line->name[stem] &&
           strncmp(first->name, line->name, stem) == 0 &&
           labs(number_of(line) - number_of(first)) == (long)distance &&
           (distance == 0 || labs(number_of(line) - number_of(line - 1)) == 1);
}

static bool has_edge_near(const struct scan_line *line, uint64_t tick)
{
    return line_edges_by(line, tick + 1) > line_edges_by(line, tick - MIN(tick, 2));
}

/* Whether half of its edges come within a tick of one of another wire of the family. */
static bool keeps_step(const struct scan_line *family, size_t count, size_t member)
{
    const struct scan_line *line = &family[member];
    size_t studied = MIN(line->edges.count, EDGES_STUDIED);
    size_t together = 0;

    for (size_t i = 0; i < studied; i++) {
        size_t other = 0;

        while (other < count &&
               (other == member || !has_edge_near(&family[other], line->edges.items[i])))
            other++;
        together += other < count;
    }
    return 2 * together >= studied;
}

/* An analyzer's own D0 to D7 are numbered too, so only their timing makes them a bus. */
static bool changes_together(const struct scan_line *family, size_t count)
{
    size_t lively = 0;
    size_t in_step = 0;

    for (size_t i = 0; i < count; i++) {
        lively += family[i].edges.count >= EDGES_MIN;
        in_step += family[i].edges.count >= EDGES_MIN && keeps_step(family, count, i);
    }
    return in_step >= WIRES_MIN && 4 * in_step >= 3 * lively && 2 * lively >= count;
}

static void add_family(const struct finder *finder, size_t first, size_t count)
{
    const struct scan_line *line = finder_line(finder, first);
    char *stem = memory_slice(line->name, stem_length(line->name));
    char *quoted = expression_quote(stem);
    struct scan_finding *finding = finder_add(
        finder, "bus", memory_format("bus, %zu lines that change together", count),
        memory_format("%s[%ld:%ld]", quoted, MAX(number_of(line), number_of(line + count - 1)),
                      MIN(number_of(line), number_of(line + count - 1))));

    for (size_t i = 0; i < count; i++)
        finding_add_line(finding, first + i);
    finding_ask(finding, "wordmap", finding->expression);
    free(quoted);
    free(stem);
}

void find_parallel(const struct finder *finder, bool *taken)
{
    size_t total = finder->stretch->lines.count;

    for (size_t first = 0, count = 0; first < total; first += MAX(count, 1)) {
        const struct scan_line *line = finder_line(finder, first);

        for (count = 0; first + count < total && count < 64 && !taken[first + count] &&
                        continues(line, count, line + count);)
            count++;
        if (line->width > 1 && line->edges.count > 0 && !taken[first]) {
            add_vector(finder, first);
            taken[first] = true;
        } else if (changes_together(line, count)) {
            add_family(finder, first, count);
            memset(taken + first, true, count);
        }
    }
}
