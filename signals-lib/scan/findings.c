#include "signals-lib/scan/findings.h"

#include <string.h>

#include "signals-lib/scan/finders.h"

struct scan_finding *finder_add(const struct finder *finder, const char *kind, char *summary,
                                char *expression)
{
    ARRAY_PUSH(*finder->out, { .kind = kind,
                               .summary = summary,
                               .expression = expression,
                               .form = label_printf("%s", summary) });
    return &finder->out->items[finder->out->count - 1];
}

void finding_add_line(struct scan_finding *finding, size_t line)
{
    if (finding->lines.count == 0)
        finding->own_line = line;
    ARRAY_PUSH(finding->lines, line);
}

void finding_ask(struct scan_finding *finding, const char *command, const char *subject)
{
    char *words = memory_text(command);
    char *rest = words;

    words_add(&finding->question, strsep(&rest, " "));
    words_add(&finding->question, subject);
    while (rest)
        words_add(&finding->question, strsep(&rest, " "));
    free(words);
}

static void finding_free(struct scan_finding *finding)
{
    words_free(&finding->signals);
    words_free(&finding->question);
    free(finding->summary);
    free(finding->expression);
    free(finding->lines.items);
}

void findings_free(finding_list *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(&findings->items[i]);
    free(findings->items);
    *findings = (finding_list){ 0 };
}

static struct finder finder_of(const struct stretch *stretch, finding_list *out)
{
    struct finder finder = { .stretch = stretch, .out = out };

    for (size_t i = 0; i < stretch->lines.count; i++)
        if (stretch->lines.items[i].width == 1 && stretch->lines.items[i].edges.count > 0)
            ARRAY_PUSH(finder.lively, i);
    return finder;
}

bool findings_propose_more(const struct stretch *stretch, size_t *step, finding_list *proposals)
{
    /* The stricter a bus's form, the earlier: an SPI lane can pass for a UART, but not the reverse.
     */
    static void (*const finders[])(
        const struct finder *, size_t) = { find_can, find_i2c, find_onewire, find_spi, find_uart };
    struct finder finder = finder_of(stretch, proposals);
    bool more = *step < COUNT_OF(finders) * finder.lively.count;

    if (*step == 0 && stretch->probes)
        find_clocked(&finder);
    if (more)
        finders[*step / finder.lively.count](&finder, *step % finder.lively.count);
    ++*step;
    free(finder.lively.items);
    return more;
}

static uint64_t count_garbled(const struct scan_finding *bus)
{
    uint64_t count = 0;

    for (enum bus_error error = 0; error < BUS_ERRORS; error++)
        count += bus_error_is_garbling(error) ? bus->counts[error] : 0;
    return count;
}

static uint64_t count_transfers(const struct scan_finding *bus)
{
    uint64_t count = 0;

    for (enum bus_error error = 0; error < BUS_ERRORS; error++)
        count += bus->counts[error];
    return count;
}

static uint64_t count_sound(const struct scan_finding *bus)
{
    return count_transfers(bus) - count_garbled(bus) - bus->counts[BUS_CUT];
}

/* A CRC is proof even among many errors, which is when a scan is needed most. */
static bool is_borne_out(const struct scan_finding *bus)
{
    if (!bus->tried)
        return false;
    if (bus->needs_proof)
        return count_sound(bus) > count_garbled(bus) / 50;
    return count_garbled(bus) <= count_sound(bus) / 2 &&
           2 * bus->counts[BUS_PARTIAL] <= count_sound(bus);
}

/* Of the settings that were proposed for one bus, the first that reads the most is right. */
static bool is_outdone(const finding_list *proposals, size_t index)
{
    const struct scan_finding *bus = &proposals->items[index];

    for (size_t i = index + 1; i < proposals->count && !bus->named; i++) {
        const struct scan_finding *other = &proposals->items[i];

        if (other->kind != bus->kind || other->own_line != bus->own_line)
            break;
        if (count_sound(other) > count_sound(bus) && is_borne_out(other))
            return true;
    }
    return false;
}

/* `owners` has for each line 1 + the place in `buses` of its bus. The devices on one clock share
 * lines. */
static bool has_free_lines(const struct scan_finding *bus, const finding_list *buses,
                           const size_t *owners)
{
    if (bus->named)
        return true;
    for (size_t i = 0; i < bus->lines.count; i++) {
        size_t line = bus->lines.items[i];
        const struct scan_finding *owner = owners[line] ? &buses->items[owners[line] - 1] : NULL;

        if (owner && (owner->kind != bus->kind || owner->lines.items[0] != bus->lines.items[0] ||
                      line == owner->own_line || line == bus->own_line))
            return false;
    }
    return true;
}

static void add_counts(struct scan_finding *bus)
{
    struct buffer text = { 0 };
    uint64_t count = count_transfers(bus);

    buffer_printf(&text, "%s, %s transfer%s", bus->summary, units_grouped(count).text,
                  count == 1 ? "" : "s");
    for (enum bus_error error = 0; error < BUS_ERRORS; error++)
        if (bus->counts[error] > 0 && error != BUS_OK && error != BUS_CUT)
            buffer_printf(&text, ", %s %s", units_grouped(bus->counts[error]).text,
                          bus_error_name(error));
    free(bus->summary);
    bus->summary = buffer_text(&text);
}

static int by_first_line(const void *left, const void *right)
{
    const struct scan_finding *a = left;
    const struct scan_finding *b = right;

    return a->lines.items[0] != b->lines.items[0] ? COMPARE(a->lines.items[0], b->lines.items[0])
                                                  : COMPARE(a->own_line, b->own_line);
}

static finding_list choose_buses(finding_list *proposals, size_t line_count, bool *taken)
{
    size_t *owners = memory_new(line_count, sizeof *owners);
    finding_list buses = { 0 };

    for (size_t i = 0; i < proposals->count; i++) {
        struct scan_finding *bus = &proposals->items[i];

        if (!is_borne_out(bus) || is_outdone(proposals, i) || !has_free_lines(bus, &buses, owners))
            continue;
        for (size_t k = 0; k < bus->lines.count; k++) {
            owners[bus->lines.items[k]] = buses.count + 1;
            taken[bus->lines.items[k]] = true;
        }
        add_counts(bus);
        if (count_transfers(bus) > 0)
            finding_ask(bus, "decode", bus->expression);
        ARRAY_PUSH(buses, *bus);
        *bus = (struct scan_finding){ 0 };
    }
    if (buses.count > 0)
        qsort(buses.items, buses.count, sizeof *buses.items, by_first_line);
    free(owners);
    return buses;
}

void findings_settle(const struct stretch *stretch, finding_list *findings)
{
    bool *taken = memory_new(stretch->lines.count, sizeof *taken);
    finding_list settled = choose_buses(findings, stretch->lines.count, taken);
    struct finder finder = finder_of(stretch, &settled);

    find_parallel(&finder, taken);
    find_plain(&finder, taken);
    for (struct scan_finding *each = settled.items; each && each < settled.items + settled.count;
         each++)
        for (size_t i = 0; i < each->lines.count; i++)
            words_add(&each->signals, stretch->lines.items[each->lines.items[i]].name);
    findings_free(findings);
    *findings = settled;
    free(finder.lively.items);
    free(taken);
}
