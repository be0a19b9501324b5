#include "pdu/fleet/publish/publisher.h"

#include <string.h>

#include "base/clock.h"
#include "pdu/fleet/message.h"
#include "pdu/fleet/timing.h"
#include "signals-lib/results/search.h"

#define DRIFT_NS NS_PER_S          /* a source's clock is set again when it is this far out, */
#define LAGGING_NS (60 * NS_PER_S) /* and if it is behind, has been for this long */

/* What is remembered of each display. */
struct display_state {
    const struct plan *plan;
    ARRAY(struct count) sent; /* the last results, for --changes */
    uint64_t whole_tick;      /* the end of the last ones that went whole */
    bool met;                 /* they met the condition of --only */
    bool in_draft;
    bool withheld;                     /* --only left the last ones out */
    uint64_t untold_start, untold_end; /* what it has left out since the last gap */
};

struct publisher {
    const struct publication_settings *settings;
    struct broker *broker;
    struct sender *sender;
    struct message_header header;
    struct ratio tick_ns;
    struct search *only;
    struct display_state displays[ISA_UNITS];
    struct message_writer *draft; /* a message that has been begun, or NULL */
    uint64_t spoke_ns, described_ns, punctual_ns;
    bool running; /* from the beginning to the end */
    bool told_of_size, failed;
    struct error failure;
};

static struct message_writer *begin_message(const struct publisher *publisher)
{
    return message_begin(&publisher->header, broker_limit(publisher->broker));
}

static void drop_draft(struct publisher *publisher)
{
    if (publisher->draft)
        free(message_end(publisher->draft, false));
    publisher->draft = NULL;
}

static void post_draft(struct publisher *publisher, bool leaving)
{
    if (!publisher->draft)
        return;

    char *text = message_end(publisher->draft, leaving);

    publisher->failed =
        publisher->failed || !sender_post(publisher->sender, text, &publisher->failure);
    publisher->draft = NULL;
    free(text);
    publisher->spoke_ns = clock_now_ns();
    for (size_t i = 0; i < ISA_UNITS; i++)
        publisher->displays[i].in_draft = false;
}

/* Viewers learn of a display with a long interval, or whose results are left out, from these. */
static void greet(struct publisher *publisher)
{
    uint64_t now_ns = clock_now_ns();
    bool describe = now_ns - publisher->described_ns >= FLEET_WHOLE_NS;

    if (!describe && now_ns - publisher->spoke_ns < FLEET_GREETING_NS)
        return;

    struct message_writer *writer = begin_message(publisher);

    for (size_t i = 0; describe && i < ISA_UNITS; i++)
        if (publisher->displays[i].plan && publisher->displays[i].plan->columns.count > 0)
            message_add_display(writer, publisher->displays[i].plan, NULL, false);

    char *text = message_end(writer, false);

    sender_greet(publisher->sender, text);
    free(text);
    publisher->spoke_ns = now_ns;
    if (describe)
        publisher->described_ns = now_ns;
}

static bool set_up(struct output *output, struct plan *const *plans, size_t count,
                   struct error *err)
{
    struct publisher *publisher = output->state;
    const char *only = publisher->settings->only;
    struct contents contents = {
        .path = output->source, .info = *output->info, .plans = plans, .plan_count = count
    };

    if (output->info->timebase.cycles ||
        !ratio_multiply(output->info->timebase.tick, RATIO(NS_PER_S, 1), &publisher->tick_ns))
        return FAIL(err, "a fleet keeps time in seconds, and %s counts cycles; give --rate",
                    output->source);
    publisher->only = only ? search_new(&(struct recorded_scope){ .contents = &contents },
                                        SEARCH_CONDITION, only, err)
                           : NULL;
    return !only || publisher->only || FAIL_AT(err, "--only");
}

static void begin(struct output *output, struct plan *const *plans, size_t count)
{
    struct publisher *publisher = output->state;
    struct message_header *header = &publisher->header;

    publisher->failed = !set_up(output, plans, count, &publisher->failure);
    if (publisher->failed)
        return;
    publisher->running = true;
    header->source = memory_text(output->source);
    header->run = clock_wall_ns();
    header->tick = output->info->timebase.tick;
    header->origin_ns = header->run - ratio_floor(publisher->tick_ns, output->start);
    if (output->info->kind == SOURCE_LIVE && output->info->utc_ns != 0)
        header->origin_ns = output->info->utc_ns;
    publisher->punctual_ns = clock_now_ns();
    publisher->described_ns = clock_now_ns() - FLEET_WHOLE_NS;
    for (size_t i = 0; i < count; i++)
        publisher->displays[plans[i]->unit].plan = plans[i];
}

/* Puts a device's crystal right. Files and simulations need none of it: the job paces them. */
static void keep_time(struct output *output, uint64_t tick)
{
    struct publisher *publisher = output->state;
    uint64_t *origin_ns = &publisher->header.origin_ns;
    uint64_t due_ns = add_saturating(*origin_ns, ratio_floor(publisher->tick_ns, tick));
    uint64_t now_ns = clock_wall_ns();

    if (due_ns + DRIFT_NS >= now_ns)
        publisher->punctual_ns = clock_now_ns();
    if (source_is_shared(output->info->kind) &&
        (due_ns > now_ns + DRIFT_NS || clock_now_ns() - publisher->punctual_ns > LAGGING_NS)) {
        post_draft(publisher, false);
        *origin_ns -= MIN(*origin_ns, due_ns - MIN(due_ns, now_ns));
        *origin_ns += now_ns - MIN(due_ns, now_ns);
        publisher->punctual_ns = clock_now_ns();
    }
}

/* The first interval that no longer meets the condition goes too, to say so. */
static bool is_wanted(struct publisher *publisher, const struct plan *plan,
                      const struct record *record)
{
    struct display_state *display = &publisher->displays[plan->unit];
    bool met_before = display->met;

    if (!publisher->only || !search_concerns(publisher->only, plan))
        return true;
    display->met =
        search_matches(publisher->only, &(struct entry){ .plan = plan, .record = *record });
    return display->met || met_before;
}

static bool add_changes(struct message_writer *out, const struct plan *plan,
                        const struct record *record, const struct count *before)
{
    struct plan changed = { .display = plan->display, .unit = plan->unit };
    struct record part = *record;
    ARRAY(struct count) lines = { 0 };

    for (size_t i = 0; i < record->counts.count; i++) {
        if (!count_equals(&before[i], &record->counts.lines[i])) {
            ARRAY_PUSH(changed.columns, plan->columns.items[i]);
            ARRAY_PUSH(lines, record->counts.lines[i]);
        }
    }
    part.counts.lines = lines.items;
    part.counts.count = lines.count;

    bool added = message_add_display(out, &changed, &part, true);

    free(changed.columns.items);
    free(lines.items);
    return added;
}

static bool add_results(struct publisher *publisher, const struct plan *plan,
                        const struct record *record)
{
    struct display_state *display = &publisher->displays[plan->unit];

    if (record->type == RECORD_COUNTS && display->sent.count == record->counts.count &&
        ratio_floor(publisher->tick_ns, record->end - display->whole_tick) < FLEET_WHOLE_NS)
        return add_changes(publisher->draft, plan, record, display->sent.items);
    display->whole_tick = record->end;
    return message_add_display(publisher->draft, plan, record, false);
}

/* False, leaving the draft as it was, if that would make it too large. */
static bool add_item(struct publisher *publisher, const struct plan *plan,
                     const struct record *record)
{
    bool begins = !publisher->draft;

    if (begins)
        publisher->draft = begin_message(publisher);
    if (plan ? add_results(publisher, plan, record) : message_add_gap(publisher->draft, record))
        return true;
    if (begins)
        drop_draft(publisher);
    if (plan)
        publisher->displays[plan->unit].sent.count = 0;
    return false;
}

static void add_oversize_gap(struct output *output, const struct plan *plan,
                             const struct record *record)
{
    struct publisher *publisher = output->state;
    struct label reason = label_printf("display %u was too large to send", plan->unit + 1U);

    if (!publisher->told_of_size)
        notes_say(output->notes, "%s; narrow it, as with --mask, or raise the servers' max_payload",
                  reason.text);
    publisher->told_of_size = true;
    add_item(publisher, NULL,
             &(struct record){ .start = record->start, .end = record->end, .text = reason.text });
}

static void tell_of_withheld(struct publisher *publisher, struct display_state *display)
{
    if (display->untold_start == display->untold_end)
        return;

    struct label reason = label_printf("display %u left out by --only", display->plan->unit + 1U);
    struct record gap = { .start = display->untold_start,
                          .end = display->untold_end,
                          .text = reason.text };

    if (!add_item(publisher, NULL, &gap)) {
        post_draft(publisher, false);
        add_item(publisher, NULL, &gap);
    }
    display->untold_start = display->untold_end;
}

/* Viewers hear of the first interval at once, and of those after it several at a time. */
static void withhold(struct publisher *publisher, struct display_state *display,
                     const struct record *record)
{
    if (!display->withheld)
        display->untold_start = record->start;
    display->untold_end = record->end;
    if (!display->withheld ||
        ratio_floor(publisher->tick_ns, record->end - display->untold_start) >= FLEET_WHOLE_NS)
        tell_of_withheld(publisher, display);
    display->withheld = true;
}

static void take(struct output *output, const struct plan *plan, const struct record *record)
{
    struct publisher *publisher = output->state;
    struct display_state *display = plan ? &publisher->displays[plan->unit] : NULL;

    if (publisher->failed || (record->type == RECORD_COUNTS && record->counts.count == 0))
        return;
    keep_time(output, record->end);
    if (publisher->failed)
        return;
    if (display && !is_wanted(publisher, plan, record)) {
        withhold(publisher, display, record);
        return;
    }
    if (display) {
        tell_of_withheld(publisher, display);
        display->withheld = false;
    }
    if (display && display->in_draft)
        post_draft(publisher, false);
    if (!add_item(publisher, plan, record)) {
        post_draft(publisher, false);
        if (!add_item(publisher, plan, record) && plan) {
            add_oversize_gap(output, plan, record);
            return;
        }
    }
    if (display)
        display->in_draft = record->type != RECORD_STATE && !records_of(plan)->listed;
    if (display && publisher->settings->changes && record->type == RECORD_COUNTS) {
        display->sent.count = 0;
        for (size_t i = 0; i < record->counts.count; i++)
            ARRAY_PUSH(display->sent, record->counts.lines[i]);
    }
}

static void end(struct output *output)
{
    struct publisher *publisher = output->state;

    if (publisher->failed)
        return;
    for (size_t i = 0; i < ISA_UNITS; i++)
        tell_of_withheld(publisher, &publisher->displays[i]);
    if (!publisher->draft)
        publisher->draft = begin_message(publisher);
    post_draft(publisher, true);
    publisher->running = false;
}

static bool flush(struct output *output, struct error *err)
{
    struct publisher *publisher = output->state;

    if (publisher->running && !publisher->failed) {
        post_draft(publisher, false);
        greet(publisher);
        publisher->failed =
            publisher->failed || !sender_check(publisher->sender, &publisher->failure);
    }
    return !publisher->failed || FAIL(err, "%s", publisher->failure.text);
}

static void free_publisher(struct output *output)
{
    struct publisher *publisher = output->state;

    for (size_t i = 0; i < ISA_UNITS; i++)
        free(publisher->displays[i].sent.items);
    message_header_free(&publisher->header);
    search_free(publisher->only);
    drop_draft(publisher);
    free(publisher);
}

static const struct output_class publisher_output = {
    .format = "fleet",
    .begin = begin,
    .take = take,
    .end = end,
    .flush = flush,
    .free = free_publisher,
};

void publisher_offer(struct output *output, word_list names)
{
    struct publisher *publisher = output->state;

    words_free(&publisher->header.offers);
    publisher->header.offers = names;
    publisher->spoke_ns = clock_now_ns() - FLEET_GREETING_NS;
}

struct output *publisher_new(const struct publication_settings *settings, struct broker *broker,
                             struct sender *sender)
{
    struct publisher *publisher = NEW(struct publisher);
    struct output *output = NEW(struct output);

    publisher->settings = settings;
    publisher->broker = broker;
    publisher->sender = sender;
    publisher->header.node = memory_text(settings->node);
    words_add_all(&publisher->header.groups, &settings->groups);
    *output = (struct output){
        .class = &publisher_output, .fd = -1, .notes = settings->notes, .state = publisher
    };
    return output;
}
