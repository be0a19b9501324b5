/* A fleet as an origin. */
#include <string.h>

#include "pdu/fleet/view/fleet.h"
#include "pdu/measure/nodes.h"
#include "pdu/measure/results.h"

enum { SUGGESTED_LINES = 16 };

struct viewed {
    struct results results;
    struct fleet *fleet;
};

struct fleet *nodes_fleet(const struct origin *origin)
{
    return origin && origin->class == &fleet_origin ? ((const struct viewed *)origin)->fleet : NULL;
}

static unsigned abilities(const char *source)
{
    return address_is_fleet(source) ? ORIGIN_NODES | ORIGIN_FLEET : 0;
}

static bool open_fleet(struct origin *origin, const struct origin_settings *settings,
                       struct error *err)
{
    struct fleet_start start = { .back_ns = settings->back_ns,
                                 .origin_ns = settings->resume.origin_ns,
                                 .tick = settings->resume.read_from };
    struct fleet *fleet = fleet_open(origin->name, start, origin->listener.notes, err);

    ((struct viewed *)origin)->fleet = fleet;
    if (fleet)
        results_open(origin, settings, fleet_contents(fleet), SOURCE_LIVE);
    return fleet != NULL;
}

static void close_fleet(struct origin *origin)
{
    results_close(origin);
    fleet_close(nodes_fleet(origin));
}

static bool list(struct origin *origin, struct error *err)
{
    struct tree known = { 0 };
    bool ok = nodes_catch_up(origin, err);

    for (size_t i = 0; ok && i < nodes_count(origin); i++)
        for (size_t j = 0; j < nodes_at(origin, i)->displays.count; j++)
            results_list_plan(origin, nodes_at(origin, i)->displays.items[j].plan, &known);
    tree_free(&known, free);
    probes_index(((struct results *)origin)->probes);
    return ok;
}

/* The same display on every node, but for a state, which is one node's. */
static struct display across_nodes(const struct plan *plan, size_t column)
{
    struct display display = plan_has_lines(plan) ? (struct display){ .kind = DISPLAY_ACTIVITY }
                                                  : display_copy(&plan->display);
    const char *name = plan->columns.items[column].name;

    words_free(&display.signals);
    ARRAY_PUSH(display.signals, records_of(plan)->momentary
                                    ? memory_format("%.*s/*", (int)strcspn(name, "/"), name)
                                    : memory_format("*%s", strchrnul(name, '/')));
    display_set(&display, DISPLAY_INTERVAL, NULL, &(struct error){ 0 });
    display_set(&display, DISPLAY_BIN, NULL, &(struct error){ 0 });
    display_set(&display, DISPLAY_BIN_START, NULL, &(struct error){ 0 });
    return display;
}

static void suggest(struct origin *origin, bool own_intervals, display_list *out)
{
    (void)own_intervals;
    if (origin->contents->plan_count > 0)
        ARRAY_PUSH(*out, { .kind = DISPLAY_ACTIVITY });
    for (size_t i = 0; i < origin->contents->plan_count; i++) {
        const struct plan *plan = origin->contents->plans[i];

        for (size_t j = 0; j < MIN(plan->columns.count, plan_has_lines(plan) ? SUGGESTED_LINES : 1);
             j++)
            ARRAY_PUSH(*out, across_nodes(plan, j));
    }
}

static bool next(struct origin *origin, uint64_t until, struct entry *out)
{
    return fleet_next(nodes_fleet(origin), until, out);
}

static enum move refresh(struct origin *origin, struct error *err)
{
    uint64_t known = origin->contents->last;

    if (!fleet_refresh(nodes_fleet(origin), 0, err))
        return MOVE_FAULT;
    return origin->contents->last > known ? MOVE_DONE : MOVE_STARVED;
}

const struct origin_class fleet_origin = {
    .noun = "a fleet",
    .instead = "do that on the node itself",
    .size = sizeof(struct viewed),
    .abilities = abilities,
    .open = open_fleet,
    .close = close_fleet,
    .list = list,
    .suggest = suggest,
    RESULTS_FUNCTIONS,
    .next = next,
    .refresh = refresh,
};

size_t nodes_count(const struct origin *origin)
{
    return nodes_fleet(origin) ? fleet_node_count(nodes_fleet(origin)) : 0;
}

const struct node *nodes_at(const struct origin *origin, size_t index)
{
    return fleet_node(nodes_fleet(origin), index);
}

const struct node *nodes_find(const struct origin *origin, const char *name)
{
    return nodes_fleet(origin) ? fleet_find_node(nodes_fleet(origin), name) : NULL;
}

bool nodes_match(const struct origin *origin, const char *pattern, const char *name)
{
    return fleet_matches(nodes_fleet(origin), pattern, name);
}

bool nodes_catch_up(struct origin *origin, struct error *err)
{
    return !nodes_fleet(origin) || fleet_catch_up(nodes_fleet(origin), err);
}

bool nodes_are_away(const struct origin *origin)
{
    return nodes_fleet(origin) && fleet_is_away(nodes_fleet(origin));
}

bool nodes_were_away(const struct origin *origin, uint64_t tick)
{
    return nodes_fleet(origin) && fleet_was_away(nodes_fleet(origin), tick);
}
