#include "pdu/fleet/view/fleet.h"

#include <string.h>

#include "base/text.h"
#include "pdu/client/programs.h"
#include "pdu/fleet/timing.h"
#include "pdu/fleet/view/receiver.h"
#include "pdu/os/interrupt.h"
#include "signals-lib/hierarchy.h"
#include "signals-lib/measurement.h"

enum { ENVELOPES_A_TURN = 256, FAULTS_TOLD = 3, RETRY_MS = 100 };

#define WARM_UP_NS (FLEET_WHOLE_NS + FLEET_GREETING_NS)
#define ROLL_CALL_NS (250 * NS_PER_MS)
#define DECLINED_NS (15 * NS_PER_S) /* an ended viewer's consumer lasts for less */
#define SWEEP_NS (60 * NS_PER_S)

struct arrival {
    uint64_t placed_ns; /* when it counts */
    struct node *node;
    struct message message;
};

struct fleet {
    char *address;
    const struct notes *notes;
    struct broker *broker;
    struct receiver *receiver;
    struct contents contents;
    ARRAY(struct plan *) plans; /* which the nodes own */
    ARRAY(struct node *) nodes;
    bool keeps_departed;
    uint64_t opened_ns;
    uint64_t start_ns, log_ns; /* tick 0, and when the latest envelope was stored */
    ARRAY(struct time_range) outages;
    bool away;
    unsigned faults;

    ARRAY(struct arrival) queue; /* in order; those before `first` are done */
    size_t first, item;          /* `item` counts from 1 once the first has been begun */
    uint64_t roll_call_ns;
    struct buffer room, text;
};

static uint64_t tick_of(const struct fleet *fleet, uint64_t time_ns)
{
    return time_ns - MIN(time_ns, fleet->start_ns);
}

/* Everything that counts by this time has arrived. */
static uint64_t settled_ns(const struct fleet *fleet)
{
    return fleet->log_ns - MIN(fleet->log_ns, FLEET_GRACE_NS + 1);
}

static struct ratio tick_in_ns(const struct message_header *header)
{
    struct ratio tick_ns = { 1, 1 };

    return ratio_multiply(header->tick, RATIO(NS_PER_S, 1), &tick_ns) ? tick_ns : RATIO(0, 1);
}

static uint64_t time_of(const struct message_header *header, uint64_t tick)
{
    return add_saturating(header->origin_ns, ratio_floor(tick_in_ns(header), tick));
}

static size_t place_of(const struct fleet *fleet, const char *name)
{
    size_t low = 0;

    for (size_t high = fleet->nodes.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (strverscmp(fleet->nodes.items[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct node *enrol(struct fleet *fleet, const char *name)
{
    size_t place = place_of(fleet, name);

    if (place == fleet->nodes.count || strcmp(fleet->nodes.items[place]->name, name) != 0) {
        ARRAY_PUSH(fleet->nodes, NULL);
        for (size_t i = fleet->nodes.count - 1; i > place; i--)
            fleet->nodes.items[i] = fleet->nodes.items[i - 1];
        fleet->nodes.items[place] = node_new(name);
        fleet->nodes.items[place]->stale = true;
    }
    return fleet->nodes.items[place];
}

static void tell_of_fault(struct fleet *fleet, const char *whose, const char *why)
{
    if (++fleet->faults <= FAULTS_TOLD)
        notes_say(fleet->notes, "a message %s is left out: %s%s", whose, why,
                  fleet->faults == FAULTS_TOLD ? "; no more such notes will come" : "");
}

static void tell_of_rival(struct fleet *fleet, struct node *node)
{
    if (!node->told_of_rival)
        notes_say(fleet->notes,
                  "two publishers have used the name %s at once, and the results of one are left "
                  "out; give each its own --node",
                  node->name);
    node->told_of_rival = true;
}

static void queue_up(struct fleet *fleet, struct arrival arrival)
{
    uint64_t end_ns = 0;

    for (size_t i = 0; i < arrival.message.items.count; i++) {
        struct message_item *item = &arrival.message.items.items[i];

        if (item->text)
            end_ns = MAX(end_ns, time_of(&arrival.message.header, item->end));
        if (item->plan && !item->partial &&
            !ratio_multiply(item->plan->interval, tick_in_ns(&arrival.message.header),
                            &item->plan->interval))
            item->plan->interval = RATIO(0, 1);
    }
    arrival.placed_ns =
        MAX(CLAMP(end_ns, settled_ns(fleet) + 1, fleet->log_ns), arrival.node->placed_ns);
    arrival.node->placed_ns = arrival.placed_ns;
    ARRAY_PUSH(fleet->queue, arrival);

    struct arrival *place = &fleet->queue.items[fleet->queue.count - 1];

    for (; place > fleet->queue.items + fleet->first && place[-1].placed_ns > arrival.placed_ns;
         place--)
        *place = place[-1];
    *place = arrival;
}

static void take_envelope(struct fleet *fleet, const struct envelope *envelope)
{
    struct arrival arrival = { 0 };
    struct error why;

    if (fleet->log_ns != 0 && envelope->stored_ns > fleet->log_ns + FLEET_OUTAGE_NS)
        ARRAY_PUSH(fleet->outages, { tick_of(fleet, settled_ns(fleet)),
                                     tick_of(fleet, envelope->stored_ns + FLEET_OUTAGE_NS) });
    fleet->log_ns = MAX(fleet->log_ns, envelope->stored_ns);
    if (envelope->text.size == 0)
        return;
    if (!message_read(&envelope->text, &arrival.message, &why)) {
        tell_of_fault(fleet, label_printf("(%" PRIu64 " in the log)", envelope->sequence).text,
                      why.text);
        return;
    }
    arrival.node = enrol(fleet, arrival.message.header.node);
    if (node_is_rival(arrival.node, &arrival.message, fleet->log_ns)) {
        tell_of_rival(fleet, arrival.node);
    } else if (node_admit(arrival.node, &arrival.message, fleet->log_ns)) {
        queue_up(fleet, arrival);
        return;
    }
    message_free(&arrival.message);
}

static void tidy_queue(struct fleet *fleet)
{
    if (fleet->first < ENVELOPES_A_TURN || fleet->first < fleet->queue.count / 2)
        return;
    fleet->queue.count -= fleet->first;
    memmove(fleet->queue.items, fleet->queue.items + fleet->first,
            fleet->queue.count * sizeof *fleet->queue.items);
    fleet->first = 0;
}

bool fleet_refresh(struct fleet *fleet, uint64_t until_ns, struct error *err)
{
    enum broker_result result = BROKER_DONE;
    struct envelope envelope;

    tidy_queue(fleet);
    for (size_t i = 0; i < ENVELOPES_A_TURN && result == BROKER_DONE; i++) {
        result = receiver_next(fleet->receiver, i == 0 ? until_ns : 0, &envelope, err);
        if (result == BROKER_DONE) {
            take_envelope(fleet, &envelope);
            buffer_free(&envelope.text);
        }
    }
    if (result == BROKER_AWAY && !fleet->away)
        notes_say(fleet->notes, "%s",
                  err->code == ERROR_DECLINED
                      ? err->text
                      : "the servers are away; what the nodes spool will come later");
    if (result != BROKER_AWAY && fleet->away)
        notes_say(fleet->notes, "the servers are back");
    fleet->away = result == BROKER_AWAY;
    fleet->contents.last = tick_of(fleet, settled_ns(fleet));
    return result != BROKER_REFUSED;
}

static bool alert(struct fleet *fleet, const struct node *node, uint64_t time_ns, const char *what,
                  struct entry *out)
{
    uint64_t tick = tick_of(fleet, time_ns);

    fleet->text.size = 0;
    buffer_printf(&fleet->text, "node %s %s", node->name, what);
    *out = (struct entry){ .kind = ENTRY_ALERT,
                           .tick = tick,
                           .record = { .start = tick, .end = tick },
                           .text = buffer_text(&fleet->text) };
    return tick > 0;
}

/* For that long, and with no message in the queue. */
static bool has_been_silent(const struct node *node, uint64_t length_ns, uint64_t now_ns)
{
    return node->stale && node->placed_ns == node->heard_ns && now_ns >= node->stale_ns + length_ns;
}

static bool has_departed(const struct node *node, uint64_t now_ns)
{
    return node->source && has_been_silent(node, FLEET_DEPARTED_NS, now_ns);
}

static void free_departed(struct fleet *fleet, uint64_t now_ns)
{
    size_t kept = 0;

    for (size_t i = 0; i < fleet->plans.count; i++) {
        struct plan *plan = fleet->plans.items[i];

        if (node_keeps(plan) ||
            !has_departed(fleet_find_node(fleet, plan->columns.items[0].name), now_ns))
            fleet->plans.items[kept++] = plan;
    }
    fleet->contents.plans_freed += fleet->plans.count - kept;
    fleet->contents.plan_count = fleet->plans.count = kept;
    kept = 0;
    for (size_t i = 0; i < fleet->nodes.count; i++) {
        struct node *node = fleet->nodes.items[i];

        if (has_departed(node, now_ns))
            node_forget(node);
        if (node->plans.count == 0 && has_been_silent(node, FLEET_FORGOTTEN_NS, now_ns))
            node_free(node);
        else
            fleet->nodes.items[kept++] = node;
    }
    fleet->nodes.count = kept;
}

/* Looks for nodes that have fallen silent, at set times up to `until_ns`. */
static bool call_roll(struct fleet *fleet, uint64_t until_ns, struct entry *out)
{
    for (; fleet->roll_call_ns <= until_ns; fleet->roll_call_ns += ROLL_CALL_NS) {
        uint64_t now_ns = fleet->roll_call_ns;

        if (now_ns % SWEEP_NS == 0 && !fleet->keeps_departed)
            free_departed(fleet, now_ns);
        for (size_t i = 0; i < fleet->nodes.count; i++) {
            struct node *node = fleet->nodes.items[i];

            if (node->stale || now_ns < node->heard_ns + FLEET_STALE_NS ||
                fleet_was_away(fleet, tick_of(fleet, now_ns)))
                continue;
            node->stale = true;
            node->stale_ns = now_ns;
            if (alert(fleet, node, now_ns, "is stale", out))
                return true;
        }
    }
    return false;
}

static bool give_gap(struct fleet *fleet, const struct arrival *arrival, struct time_range when_ns,
                     const char *reason, struct entry *out)
{
    fleet->text.size = 0;
    buffer_printf(&fleet->text, "node %s: %s", arrival->node->name, reason);
    *out = (struct entry){ .kind = ENTRY_GAP,
                           .tick = tick_of(fleet, arrival->placed_ns),
                           .record = { .type = RECORD_GAP,
                                       .start = tick_of(fleet, when_ns.start),
                                       .end = tick_of(fleet, when_ns.end),
                                       .text = buffer_text(&fleet->text) } };
    return out->record.end > out->record.start;
}

struct node_axis {
    const struct fleet *fleet;
    const struct message_header *header;
};

static uint64_t tick_of_node(const void *context, uint64_t tick)
{
    const struct node_axis *axis = context;

    return tick_of(axis->fleet, time_of(axis->header, tick));
}

/* Every node has a tick of its own, and the fleet's is a nanosecond. */
static void convert_results(const struct node_axis *axis, const struct message_item *item,
                            struct record *record)
{
    const struct record_class *class = records_of(item->plan);
    struct ratio tick_ns = tick_in_ns(axis->header);

    if (class->move)
        class->move(record, tick_of_node, axis);
    if (class->rescale && tick_ns.num != tick_ns.den)
        class->rescale(record, tick_ns, item->covered);
}

static bool give_record(struct fleet *fleet, const struct arrival *arrival,
                        struct node_display *display, const struct message_item *item,
                        struct entry *out)
{
    const struct message_header *header = &arrival->message.header;
    struct time_range when_ns = { time_of(header, item->start), time_of(header, item->end) };
    struct record *record = &out->record;

    if (!display || !node_decode(display, item, &fleet->room, record))
        return give_gap(fleet, arrival, when_ns,
                        item->partial ? "only changes were sent, to results that were lost"
                                      : "its results could not be read",
                        out);
    record->start = tick_of(fleet, when_ns.start);
    record->end = tick_of(fleet, when_ns.end);
    record->covered = item->covered == item->end - item->start
                          ? when_ns.end - when_ns.start
                          : ratio_floor(tick_in_ns(header), item->covered);
    convert_results(&(struct node_axis){ fleet, header }, item, record);
    *out = (struct entry){ .kind = ENTRY_RECORD,
                           .tick = tick_of(fleet, arrival->placed_ns),
                           .plan = display->plan,
                           .record = *record };
    return true;
}

static struct node_display *learn(struct fleet *fleet, struct node *node, struct message_item *item)
{
    size_t known = node->plans.count;
    struct node_display *display = node_learn(node, item);

    if (node->plans.count > known) {
        ARRAY_PUSH(fleet->plans, node->plans.items[known]);
        fleet->contents.plans = fleet->plans.items;
        fleet->contents.plan_count = fleet->plans.count;
    }
    return display;
}

/* The gap before a node's results comes first, and then the same item is read again. */
static bool read_item(struct fleet *fleet, struct arrival *arrival, struct entry *out)
{
    struct message_item *item = &arrival->message.items.items[fleet->item - 1];
    const struct message_header *header = &arrival->message.header;
    struct time_range when_ns = { time_of(header, item->start), time_of(header, item->end) };
    struct node *node = arrival->node;
    const char *missed = item->text ? node->missed : NULL;

    if (item->text && when_ns.start < node->inherited_ns) {
        fleet->item++;
        tell_of_rival(fleet, node);
        return false;
    }
    if (missed) {
        node->missed = NULL;
        return node->reached_ns != 0 &&
               give_gap(fleet, arrival, (struct time_range){ node->reached_ns, when_ns.start },
                        missed, out);
    }
    fleet->item++;

    struct node_display *display = item->plan ? learn(fleet, node, item) : NULL;

    if (!item->text)
        return false;
    node->reached_ns = MAX(node->reached_ns, when_ns.end);
    return item->plan ? give_record(fleet, arrival, display, item, out)
                      : give_gap(fleet, arrival, when_ns, item->text, out);
}

/* One step through the first message of the queue, which may or may not give an entry. */
static bool read_on(struct fleet *fleet, struct entry *out)
{
    struct arrival *arrival = &fleet->queue.items[fleet->first];
    struct node *node = arrival->node;
    bool leaving = arrival->message.leaving;

    if (fleet->item == 0) {
        bool is_back = node->stale && node->heard_ns != 0;

        fleet->item++;
        node->stale = false;
        node->heard_ns = arrival->placed_ns;
        node_hear(node, &arrival->message);
        return is_back && alert(fleet, node, arrival->placed_ns, "is back", out);
    }
    if (fleet->item <= arrival->message.items.count)
        return read_item(fleet, arrival, out);
    message_free(&arrival->message);
    fleet->first++;
    fleet->item = 0;
    node->stale = leaving;
    node->stale_ns = arrival->placed_ns;
    return leaving && alert(fleet, node, arrival->placed_ns, "has left", out);
}

bool fleet_next(struct fleet *fleet, uint64_t until, struct entry *out)
{
    uint64_t until_ns = MIN(settled_ns(fleet), add_saturating(fleet->start_ns, until));
    while (fleet->first < fleet->queue.count &&
           fleet->queue.items[fleet->first].placed_ns <= until_ns)
        if (call_roll(fleet, fleet->queue.items[fleet->first].placed_ns, out) ||
            read_on(fleet, out))
            return true;
    return call_roll(fleet, until_ns, out);
}

static bool read_more(struct fleet *fleet, struct error *err)
{
    return fleet_refresh(fleet, clock_now_ns() + RETRY_MS * NS_PER_MS, err) &&
           (!interrupt_is_pending() || FAIL(err, "interrupted before the fleet was heard"));
}

bool fleet_catch_up(struct fleet *fleet, struct error *err)
{
    struct entry entry;

    fleet->keeps_departed = true;
    do {
        while (fleet_next(fleet, TICK_NEVER, &entry))
            continue;
    } while (settled_ns(fleet) < fleet->opened_ns && read_more(fleet, err));
    return settled_ns(fleet) >= fleet->opened_ns;
}

/* Reads up to that time. The displays are learned now, but the entries are left for the caller. */
static bool warm_up(struct fleet *fleet, uint64_t from_ns, struct error *err)
{
    uint64_t until_ns = clock_now_ns() + DECLINED_NS;

    fleet->roll_call_ns = from_ns - from_ns % ROLL_CALL_NS;
    fleet->receiver = receiver_new(fleet->broker, from_ns - MIN(from_ns, WARM_UP_NS));
    while (settled_ns(fleet) < from_ns)
        if (!read_more(fleet, err) ||
            (fleet->away && err->code == ERROR_DECLINED && clock_now_ns() > until_ns))
            return false;
    for (size_t i = 0; i < fleet->queue.count; i++) {
        struct arrival *arrival = &fleet->queue.items[i];

        if (!arrival->node->source)
            node_hear(arrival->node, &arrival->message);
        for (size_t j = 0; j < arrival->message.items.count; j++)
            if (arrival->message.items.items[j].plan)
                learn(fleet, arrival->node, &arrival->message.items.items[j]);
    }
    return true;
}

static bool choose_start(struct fleet *fleet, uint64_t back_ns, struct error *err)
{
    struct address address;

    if (!address_parse(fleet->address, &address, err))
        return false;
    back_ns = MAX(back_ns, address.since_ns);
    address_free(&address);
    if (!broker_await(fleet->broker, &fleet->opened_ns, err))
        return false;
    fleet->start_ns = fleet->opened_ns - MIN(fleet->opened_ns, back_ns);
    return true;
}

struct fleet *fleet_open(const char *address, struct fleet_start start, const struct notes *notes,
                         struct error *err)
{
    struct fleet *fleet = NEW(struct fleet);

    fleet->address = memory_text(address);
    fleet->notes = notes;
    fleet->start_ns = start.origin_ns;
    fleet->broker = broker_new(address, err);
    if (!fleet->broker || !(start.origin_ns ? broker_await(fleet->broker, NULL, err)
                                            : choose_start(fleet, start.back_ns, err))) {
        fleet_close(fleet);
        return NULL;
    }
    fleet->contents = (struct contents){
        .path = fleet->address,
        .label = "",
        .source = fleet->address,
        .definitions = "",
        .info = { .kind = SOURCE_LIVE,
                  .format = "fleet",
                  .timebase = timebase_seconds(RATIO(1, NS_PER_S), 0),
                  .length = TICK_NEVER,
                  .utc_ns = fleet->start_ns,
                  .displays = "" },
        .created_ns = fleet->start_ns,
    };
    if (warm_up(fleet, fleet->start_ns + start.tick, err))
        return fleet;
    fleet_close(fleet);
    return NULL;
}

void fleet_close(struct fleet *fleet)
{
    if (!fleet)
        return;
    receiver_free(fleet->receiver);
    broker_free(fleet->broker);
    for (size_t i = fleet->first; i < fleet->queue.count; i++)
        message_free(&fleet->queue.items[i].message);
    for (size_t i = 0; i < fleet->nodes.count; i++)
        node_free(fleet->nodes.items[i]);
    free(fleet->queue.items);
    free(fleet->nodes.items);
    free(fleet->plans.items);
    free(fleet->outages.items);
    buffer_free(&fleet->room);
    buffer_free(&fleet->text);
    free(fleet->address);
    free(fleet);
}

const struct contents *fleet_contents(const struct fleet *fleet)
{
    return &fleet->contents;
}

struct broker *fleet_broker(const struct fleet *fleet)
{
    return fleet->broker;
}

bool fleet_is_away(const struct fleet *fleet)
{
    return fleet->away;
}

bool fleet_was_away(const struct fleet *fleet, uint64_t tick)
{
    for (size_t i = fleet->outages.count; i-- > 0 && tick <= fleet->outages.items[i].end;)
        if (tick > fleet->outages.items[i].start)
            return true;
    return false;
}

size_t fleet_node_count(const struct fleet *fleet)
{
    return fleet->nodes.count;
}

const struct node *fleet_node(const struct fleet *fleet, size_t index)
{
    return fleet->nodes.items[index];
}

const struct node *fleet_find_node(const struct fleet *fleet, const char *name)
{
    char wanted[ADDRESS_NAME_BYTES + 2] = "";

    memcpy(wanted, name, MIN(strcspn(name, "/"), sizeof wanted - 1));

    size_t place = place_of(fleet, wanted);

    return place < fleet->nodes.count && strcmp(fleet->nodes.items[place]->name, wanted) == 0
               ? fleet->nodes.items[place]
               : NULL;
}

bool fleet_matches(const struct fleet *fleet, const char *pattern, const char *name)
{
    if (*pattern != '@')
        return hierarchy_matches(pattern, name);

    const struct node *node = fleet ? fleet_find_node(fleet, name) : NULL;
    const char *rest = strchrnul(pattern, '/');
    size_t length = (size_t)(rest - pattern) - 1;

    for (size_t i = 0; node && i < node->groups.count; i++)
        if (strlen(node->groups.items[i]) == length &&
            memcmp(node->groups.items[i], pattern + 1, length) == 0)
            return !*rest || text_matches(rest, strchrnul(name, '/'));
    return false;
}
