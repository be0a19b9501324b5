/*
 * usage: crowd ADDRESS NODES SIGNALS SECONDS
 * Simulated nodes, for the benchmark. Each publishes once a second, at a moment of its own, and its
 * signal number k has k pulses every time.
 */
#include <poll.h>
#include <stdio.h>

#include "base/clock.h"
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

static bool publish(struct broker *broker, const struct plan *plan, size_t node, uint64_t origin_ns,
                    uint64_t second, struct error *err)
{
    struct message_header header = { .node = memory_format("rig%zu", node),
                                     .source = memory_text("crowd"),
                                     .tick = { 1, NS_PER_S },
                                     .origin_ns = origin_ns };
    struct count *counts = memory_new(plan->columns.count, sizeof *counts);
    struct record record = { .type = RECORD_COUNTS,
                             .start = second * NS_PER_S,
                             .end = (second + 1) * NS_PER_S,
                             .covered = NS_PER_S,
                             .counts = { counts, plan->columns.count, NULL } };
    struct message_writer *writer = message_begin(&header, broker_limit(broker));

    for (size_t i = 0; i < plan->columns.count; i++)
        counts[i] =
            (struct count){ .active = (origin_ns + second) * (i + 7) % NS_PER_S, .pulses = i };
    message_add_display(writer, plan, &record, false);

    char *text = message_end(writer, false);
    char *stamped =
        message_stamp(text, &(struct stamp){ .spool = header.node, .number = second + 1 });

    while (clock_wall_ns() < origin_ns + record.end)
        poll(NULL, 0, 1);

    char *topic = memory_format("log.%s", header.node);
    bool ok = broker_append(broker, topic, stamped, err) == BROKER_DONE;

    free(topic);
    free(counts);
    free(text);
    free(stamped);
    message_header_free(&header);
    return ok;
}

int main(int argc, char **argv)
{
    struct error err = { .text = "usage: crowd ADDRESS NODES SIGNALS SECONDS" };
    struct broker *broker = argc == 5 ? broker_new(argv[1], &err) : NULL;
    bool ok = broker && broker_await(broker, NULL, &err);

    if (ok) {
        size_t nodes = strtoul(argv[2], NULL, 10);
        struct plan *plan = make_plan(strtoul(argv[3], NULL, 10));
        uint64_t start_ns = clock_wall_ns();

        for (size_t i = 0; ok && i < nodes * strtoul(argv[4], NULL, 10); i++)
            ok = publish(broker, plan, i % nodes, start_ns + i % nodes * NS_PER_S / nodes,
                         i / nodes, &err);
        plan_free(plan);
    }
    broker_free(broker);
    if (!ok)
        fprintf(stderr, "crowd: %s\n", err.text);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
