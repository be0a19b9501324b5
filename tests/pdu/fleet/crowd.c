/*
 * usage: crowd ADDRESS NODES SIGNALS SECONDS
 * Simulated nodes, for the benchmark. Each publishes once a second, at a moment of its own, and its
 * signal number k has k pulses every time.
 */
#include <poll.h>
#include <stdio.h>

#include "base/clock.h"
#include "pdu/diskette/rotation.h"
#include "pdu/fleet/broker.h"
#include "pdu/fleet/message.h"

static struct plan *make_plan(size_t signals)
{
    struct plan *plan = NEW(struct plan);

    plan->interval = RATIO(NS_PER_S, 1);
    for (size_t i = 0; i < signals; i++)
        ARRAY_PUSH(plan->columns, { .name = memory_format("unit%zu.busy", i), .width = 1 });
    return plan;
}

static bool publish(struct bus *bus, const struct plan *plan, size_t node, uint64_t origin_ns,
                    uint64_t second, struct error *err)
{
    struct masthead masthead = { .node = memory_format("rig%zu", node),
                                 .source = memory_text("crowd"),
                                 .tick = { 1, NS_PER_S },
                                 .origin_ns = origin_ns };
    struct count *counts = memory_new(plan->columns.count, sizeof *counts);
    struct record record = { .type = RECORD_COUNTS,
                             .start = second * NS_PER_S,
                             .end = (second + 1) * NS_PER_S,
                             .covered = NS_PER_S,
                             .counts = { counts, plan->columns.count, NULL } };
    struct bulletin_writer *writer = bulletin_begin(&masthead, bus_limit(bus));

    for (size_t i = 0; i < plan->columns.count; i++)
        counts[i] =
            (struct count){ .active = (origin_ns + second) * (i + 7) % NS_PER_S, .pulses = i };
    bulletin_add_display(writer, plan, &record, false);

    char *text = bulletin_end(writer, false);
    char *stamped =
        bulletin_stamp(text, &(struct stamp){ .spool = masthead.node, .number = second + 1 });

    while (wall_clock_ns() < origin_ns + record.end)
        poll(NULL, 0, 1);

    char *topic = memory_format("log.%s", masthead.node);
    bool sound = bus_append(bus, topic, stamped, err) == BUS_DONE;

    free(topic);
    free(counts);
    free(text);
    free(stamped);
    masthead_free(&masthead);
    return sound;
}

int main(int argc, char **argv)
{
    struct error err = { .text = "usage: crowd ADDRESS NODES SIGNALS SECONDS" };
    struct bus *bus = argc == 5 ? bus_new(argv[1], &err) : NULL;
    bool sound = bus && bus_await(bus, NULL, &err);

    if (sound) {
        size_t nodes = strtoul(argv[2], NULL, 10);
        struct plan *plan = make_plan(strtoul(argv[3], NULL, 10));
        uint64_t start_ns = wall_clock_ns();

        for (size_t i = 0; sound && i < nodes * strtoul(argv[4], NULL, 10); i++)
            sound = publish(bus, plan, i % nodes, start_ns + i % nodes * NS_PER_S / nodes,
                            i / nodes, &err);
        plan_free(plan);
    }
    bus_free(bus);
    if (!sound)
        fprintf(stderr, "crowd: %s\n", err.text);
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
