/*
 * The buses of a design are found by their lines' standard names, in any letter case. Their clock
 * is a wire with "clk" or "clock" in its name, in the nearest scope that has one: of several, the
 * one that the handshake keeps step with. Where time counts in cycles, they need none.
 */
#include <assert.h>
#include <string.h>
#include <strings.h>

#include "isa/bus.h"
#include "signals-lib/expression.h"
#include "signals-lib/scan/finders.h"

enum { PORTS_MAX = 128, CLOCKS_MAX = 8, EDGES_STUDIED = 256 };

/* The wires and vectors of the catalogue, in the order of their names. */
struct index {
    const struct probes *probes;
    ARRAY(const struct probe *) sorted;
    ARRAY(const struct probe *) clocks;
};

struct port {
    const struct bus_info *bus;
    const struct probe *first;                /* the line that it was found by */
    size_t prefix;                            /* the length of what its lines' names share */
    const struct probe *lines[BUS_LINES_MAX]; /* by the bus's row; NULL for one that is not there */
};

typedef ARRAY(struct port) port_list;

static int by_name(const void *left, const void *right)
{
    return strcasecmp((*(const struct probe *const *)left)->name,
                      (*(const struct probe *const *)right)->name);
}

static size_t scope_length(const char *name)
{
    const char *dot = strrchr(name, '.');

    return dot ? (size_t)(dot + 1 - name) : 0;
}

static bool is_wire(const struct probe *probe)
{
    return probe->kind == PROBE_WIRE && probe_width(probe) == 1;
}

/* Sorting waits until a name is looked up, which most sources never need. */
static const struct probe *find_sibling(struct index *index, const struct port *port,
                                        const char *suffix)
{
    if (index->sorted.count == 0) {
        for (size_t i = 0; i < probes_entry_count(index->probes); i++) {
            const struct probe *probe = probes_entry(index->probes, i);
            const char *leaf = probe->name + scope_length(probe->name);

            ARRAY_PUSH(index->sorted, probe);
            if (is_wire(probe) && (strcasestr(leaf, "clk") || strcasestr(leaf, "clock")))
                ARRAY_PUSH(index->clocks, probe);
        }
        assert(index->sorted.items); /* the port has a line */
        qsort(index->sorted.items, index->sorted.count, sizeof(const struct probe *), by_name);
    }

    char *name = memory_format("%.*s%s", (int)port->prefix, port->first->name, suffix);
    const struct probe *key = &(struct probe){ .name = name };
    const struct probe *const *found = bsearch(&key, index->sorted.items, index->sorted.count,
                                               sizeof(const struct probe *), by_name);

    free(name);
    return found && (*found)->kind == PROBE_WIRE ? *found : NULL;
}

/* Whether the probe is the first line after the clock of such a bus, and the rest are there. */
static bool find_port(struct index *index, const struct bus_info *bus, const struct probe *probe,
                      struct port *port)
{
    size_t length = strlen(probe->name);
    size_t suffix = strlen(bus->lines[BUS_CLOCK + 1].name);

    if (length < suffix ||
        strcasecmp(probe->name + length - suffix, bus->lines[BUS_CLOCK + 1].name) != 0)
        return false;
    *port = (struct port){ .bus = bus, .first = probe, .prefix = length - suffix };
    for (size_t i = BUS_CLOCK + 1; bus->lines[i].name; i++) {
        const struct probe *line = find_sibling(index, port, bus->lines[i].name);

        port->lines[i] = line && probe_width(line) <= bus->lines[i].width_max ? line : NULL;
        if (bus->lines[i].required && !port->lines[i])
            return false;
    }
    return true;
}

/* A port goes by several names as it passes through modules, and AXI's channels are streams too. */
static bool is_known(const port_list *ports, const struct port *port)
{
    for (const struct port *each = ports->items; each && each < ports->items + ports->count; each++)
        for (size_t i = 0; i < BUS_LINES_MAX; i++)
            if (each->lines[i] && each->lines[i]->id == port->first->id &&
                (each->bus != port->bus ||
                 each->lines[BUS_CLOCK + 2]->id == port->lines[BUS_CLOCK + 2]->id))
                return true;
    return false;
}

/* Those with a prefix of their own come before the streams. */
static port_list find_ports(struct index *index)
{
    port_list ports = { 0 };

    for (const struct bus_info *bus = bus_table + bus_table_size; bus-- > bus_table;) {
        for (size_t i = 0;
             bus->clocked && i < probes_entry_count(index->probes) && ports.count < PORTS_MAX;
             i++) {
            const struct probe *probe = probes_entry(index->probes, i);
            struct port port;

            if (is_wire(probe) && find_port(index, bus, probe, &port) && !is_known(&ports, &port))
                ARRAY_PUSH(ports, port);
        }
    }
    return ports;
}

/* Gives the clocks of the port's scope, or else of the nearest above it. */
static size_t find_clocks(const struct index *index, const struct port *port,
                          const struct probe *out[CLOCKS_MAX])
{
    size_t nearest = 0;
    size_t count = 0;

    for (size_t i = 0; i < index->clocks.count; i++) {
        const struct probe *clock = index->clocks.items[i];
        size_t scope = scope_length(clock->name);

        if (scope < nearest || strncmp(clock->name, port->first->name, scope) != 0)
            continue;
        count = scope > nearest ? 0 : count;
        nearest = scope;
        if (count < CLOCKS_MAX)
            out[count++] = clock;
    }
    return count;
}

static void index_free(struct index *index)
{
    free(index->sorted.items);
    free(index->clocks.items);
}

id_list findings_wanted_probes(const struct probes *probes)
{
    struct index index = { .probes = probes };
    port_list ports = find_ports(&index);
    id_list ids = { 0 };

    for (const struct port *port = ports.items; port && port < ports.items + ports.count; port++) {
        const struct probe *clocks[CLOCKS_MAX];

        for (size_t i = find_clocks(&index, port, clocks); i-- > 0;)
            ARRAY_PUSH(ids, clocks[i]->id);
        for (size_t i = 0; i < BUS_LINES_MAX; i++)
            if (port->lines[i] && is_wire(port->lines[i]))
                ARRAY_PUSH(ids, port->lines[i]->id);
    }
    free(ports.items);
    index_free(&index);
    return ids;
}

/* NULL if it was not looked at. */
static const struct scan_line *line_of(const struct stretch *stretch, const struct probe *probe)
{
    for (size_t i = 0; probe && i < stretch->lines.count; i++)
        if (stretch->lines.items[i].id == probe->id &&
            stretch->lines.items[i].width == probe_width(probe))
            return &stretch->lines.items[i];
    return NULL;
}

/* How many of the line's edges come at another time after the clock's last rise than the one
 * before. */
static size_t count_slips(const struct scan_line *line, const struct scan_line *clock)
{
    size_t slips = 0;
    uint64_t last = 0;

    for (size_t i = 0; i < MIN(line_edges_by(line, clock->until), EDGES_STUDIED); i++) {
        size_t edges = line_edges_by(clock, line->edges.items[i]);
        size_t back = line_level(clock, edges) ? 1 : 2;
        uint64_t delay =
            edges >= back ? line->edges.items[i] - clock->edges.items[edges - back] : 0;

        slips += i > 0 && delay != last;
        last = delay;
    }
    return slips;
}

static size_t shared_length(const char *a, const char *b)
{
    size_t length = 0;

    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

/* Of those that it keeps step with alike: the nearest in name, then the slowest. NULL if none runs.
 */
static const struct probe *choose_clock(const struct stretch *stretch, const struct index *index,
                                        const struct port *port)
{
    const struct probe *clocks[CLOCKS_MAX];
    size_t count = find_clocks(index, port, clocks);
    const struct probe *best = NULL;
    double best_merit[4] = { 0 };

    for (size_t i = 0; i < count; i++) {
        const struct scan_line *clock = line_of(stretch, clocks[i]);

        if (!clock || clock->edges.count < 4)
            continue;

        double merit[COUNT_OF(best_merit)] = {
            line_is_periodic(clock), -(double)count_slips(line_of(stretch, port->first), clock),
            (double)shared_length(clocks[i]->name, port->first->name), line_period(clock)
        };
        size_t k = 0;

        while (k + 1 < COUNT_OF(merit) && merit[k] == best_merit[k])
            k++;
        if (!best || merit[k] > best_merit[k]) {
            best = clocks[i];
            memcpy(best_merit, merit, sizeof merit);
        }
    }
    return best;
}

static void add_name(struct buffer *text, const char *before, const char *name)
{
    char *quoted = expression_quote(name);

    buffer_printf(text, "%s%s", before, quoted);
    free(quoted);
}

static char *expression_of(const struct port *port, const struct probe *clock)
{
    const struct bus_line *lines = port->bus->lines;
    struct buffer text = { 0 };

    buffer_printf(&text, "%s(", port->bus->name);
    if (lines[BUS_CLOCK + 1].prefixed) {
        buffer_add_text(&text, "\"");
        for (const char *at = port->first->name; at < port->first->name + port->prefix; at++)
            buffer_printf(&text, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
        buffer_add_text(&text, "\"");
    }
    for (size_t i = BUS_CLOCK + 1; lines[i].name && !lines[i].prefixed; i++)
        if (port->lines[i])
            add_name(&text,
                     lines[i].positional ? (i == BUS_CLOCK + 1 ? "" : ", ")
                                         : label_printf(", %s: ", lines[i].name).text,
                     port->lines[i]->name);
    if (clock)
        add_name(&text, ", clock: ", clock->name);
    buffer_add_text(&text, ")");
    return buffer_text(&text);
}

static void propose(const struct finder *finder, const struct index *index, const struct port *port)
{
    const struct stretch *stretch = finder->stretch;
    const struct scan_line *first = line_of(stretch, port->first);
    const struct probe *clock = first ? choose_clock(stretch, index, port) : NULL;

    /* A design has many handshakes, and one that is never used is just two idle lines. */
    if (!first || (!clock && !stretch->base.cycles) ||
        (port->bus->opcode == ISA_STREAM && first->edges.count == 0 && !first->starts_high))
        return;

    struct scan_finding *finding = finder_add(
        finder, port->bus->name,
        !clock ? memory_text(port->bus->name)
               : memory_format("%s, %s", port->bus->name,
                               stretch_rate(stretch, line_period(line_of(stretch, clock)), 4).text),
        expression_of(port, clock));

    finding->named = true;
    for (size_t i = 0; i < BUS_LINES_MAX; i++) {
        const struct scan_line *line = line_of(stretch, port->lines[i]);

        if (line)
            finding_add_line(finding, (size_t)(line - stretch->lines.items));
    }
}

void find_clocked(const struct finder *finder)
{
    struct index index = { .probes = finder->stretch->probes };
    port_list ports = find_ports(&index);

    for (size_t i = 0; i < ports.count; i++)
        propose(finder, &index, &ports.items[i]);
    free(ports.items);
    index_free(&index);
}
