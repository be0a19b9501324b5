/*
 * Nodes that come and go for hours. A server's clock cannot be hurried, so these functions take the
 * place of the receiver's, and give an envelope for each second.
 */
#include <string.h>

#include "pdu/fleet/metrics/metrics.h"
#include "pdu/fleet/timing.h"
#include "pdu/fleet/view/fleet.h"
#include "pdu/fleet/view/receiver.h"
#include "pdu/measure/nodes.h"
#include "tests/support/servers.h"
#include "tests/support/test.h"

enum { SHIFT_S = 100, RETURN_S = 3 * 3600, LEAP_S = RETURN_S + 1000 };

static uint64_t first_ns, second;

struct receiver *receiver_new(struct broker *broker, uint64_t from_ns)
{
    (void)broker;
    first_ns = from_ns + FLEET_WHOLE_NS + FLEET_GREETING_NS;
    second = 0;
    return NULL;
}

void receiver_free(struct receiver *receiver)
{
    (void)receiver;
}

/* Node N works shift N, with N + 1 pulses a second. At last node 0 repeats itself, and goes on; at
 * LEAP_S a day passes. */
enum broker_result receiver_next(struct receiver *receiver, uint64_t until_ns, struct envelope *out,
                                 struct error *err)
{
    uint64_t node = second < RETURN_S ? second / SHIFT_S : 0;
    uint64_t start = second == RETURN_S ? SHIFT_S - 1 : second;

    (void)receiver, (void)until_ns, (void)err;
    second += second == LEAP_S ? FLEET_FORGOTTEN_NS / NS_PER_S : 1;
    *out = (struct envelope){ .sequence = second, .stored_ns = first_ns + second * NS_PER_S };
    buffer_printf(&out->text,
                  "{\"probetop\":1,\"node\":\"n%" PRIu64 "\",\"source\":\"x\",\"tick\":\"1/1\","
                  "\"run\":1,\"origin\":%" PRIu64 ",\"items\":[{\"display\":1,\"words\":"
                  "\"activity p\",\"interval\":\"1/1\",\"signals\":[\"p\"],\"start\":%" PRIu64
                  ",\"end\":%" PRIu64 ",\"covered\":1,\"results\":\"[[0,%" PRIu64 "]]\"}],"
                  "\"spool\":\"s\",\"number\":%" PRIu64 "}",
                  node, first_ns, start, start + 1, node + 1, start + 1);
    return BROKER_DONE;
}

static void add_gap(void *context, const struct entry *entry)
{
    *(uint64_t *)context += entry->kind == ENTRY_GAP ? entry->record.end - entry->record.start : 0;
}

static void check_total(void *context, const struct plan *plan, const struct record *total)
{
    assert_int_equal(plan->columns.count, RETURN_S / SHIFT_S);
    for (size_t i = 0; i < total->counts.count; i++)
        assert_int_equal(total->counts.lines[i].pulses, (i + 1) * SHIFT_S + (i == 0 ? 10 : 0));
    *(size_t *)context += total->counts.count;
}

TEST(departed_nodes_are_freed_and_totals_stay_right)
{
    struct error err;
    uint64_t gap_ns = 0;
    size_t totals = 0;
    struct origin_settings settings = { .source = { .name = servers_use_fleet("shifts") },
                                        .listener = { .take = add_gap, .context = &gap_ns } };
    struct origin *origin = origin_open(&settings, &err);
    struct request request = { .display = &(struct display){ .kind = DISPLAY_ACTIVITY },
                               .sink = { check_total, &totals },
                               .unmet = UNMET_PASSES };
    struct measurement *all = origin ? origin_add(origin, &request, &err) : NULL;
    uint64_t end = (RETURN_S + 11) * NS_PER_S;

    REQUIRE(all && origin_start(origin, all, &err), "%s", err.text);
    while (origin->cursor < end) {
        assert_int_not_equal(origin_advance(origin, end, &err), MOVE_FAULT);
        assert_in_range(origin->contents->plan_count, 1, 3600 / SHIFT_S + 3);
    }
    assert_null(nodes_find(origin, "n1")->source);
    assert_non_null(nodes_find(origin, "n0")->source);
    assert_int_equal(gap_ns, (RETURN_S + 1 - SHIFT_S) * NS_PER_S);
    origin_stop(origin, all);
    assert_int_equal(totals, RETURN_S / SHIFT_S);
    assert_int_equal(nodes_count(origin), RETURN_S / SHIFT_S);
    for (end += FLEET_FORGOTTEN_NS + 2000 * NS_PER_S; origin->cursor < end;)
        assert_int_not_equal(origin_advance(origin, end, &err), MOVE_FAULT);
    assert_int_equal(nodes_count(origin), 1);
    origin_close(origin);
}

static const char *take_and_scrape(struct metrics *metrics, const char *name, uint64_t hour)
{
    struct column column = { .name = memory_text(name), .width = 1 };
    struct plan plan = { .columns = { .items = &column, .count = 1 }, .interval = { 1, 1 } };

    metrics_take(metrics, &plan,
                 &(struct record){ .type = RECORD_COUNTS,
                                   .start = hour * FLEET_DEPARTED_NS,
                                   .end = hour * FLEET_DEPARTED_NS + 1,
                                   .counts = { .lines = &(struct count){ 0 }, .count = 1 } });
    free(column.name);
    return shell_run(0, "curl -sSf --noproxy '*' http://$METRICS/metrics | grep ^probetop_pulses | "
                        "cut -d'\"' -f2 | xargs")
        .out;
}

TEST(their_series_leave_the_metrics)
{
    struct error err;
    struct timebase base = timebase_seconds(RATIO(1, NS_PER_S), 0);

    setenv("METRICS", label_printf("127.0.0.1:%u", servers_free_port()).text, 1);

    struct metrics *metrics = metrics_new(getenv("METRICS"), NULL, &err);

    REQUIRE(metrics, "%s", err.text);
    metrics_begin(metrics, "nats://lab", &base);
    assert_string_equal(take_and_scrape(metrics, "a/p", 0), "a\n");
    assert_string_equal(take_and_scrape(metrics, "b/p", 1), "a b\n");
    assert_string_equal(take_and_scrape(metrics, "c/p", 2), "b c\n");
    assert_string_equal(take_and_scrape(metrics, "a/p", 3), "c a\n");
    metrics_free(metrics);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(departed_nodes_are_freed_and_totals_stay_right),
        cmocka_unit_test(their_series_leave_the_metrics),
    };

    return cmocka_run_group_tests(tests, servers_set_up, shell_tear_down);
}
