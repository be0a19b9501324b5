#include "pdu/fleet/view/node.h"

#include <string.h>

#include "pdu/diskette/volume/display_table.h"
#include "pdu/fleet/timing.h"
#include "signals-lib/results/body.h"
#include "signals-lib/results/record_names.h"

struct node *node_new(const char *name)
{
    struct node *node = NEW(struct node);

    node->name = memory_text(name);
    return node;
}

void node_forget(struct node *node)
{
    size_t kept = 0;
    size_t first = 0;

    for (size_t i = 0; i < node->displays.count; i++)
        free(node->displays.items[i].counts.items);
    free(node->displays.items);
    memset(&node->displays, 0, sizeof node->displays);
    for (size_t i = 0; i < node->plans.count; i++) {
        if (node_keeps(node->plans.items[i])) {
            first += i < node->first_plan;
            node->plans.items[kept++] = node->plans.items[i];
        } else {
            plan_free(node->plans.items[i]);
        }
    }
    node->plans.count = kept;
    node->first_plan = first;
    words_free(&node->offers);
    free(node->source);
    node->source = NULL;
}

void node_free(struct node *node)
{
    node_forget(node);
    for (size_t i = 0; i < node->plans.count; i++)
        plan_free(node->plans.items[i]);
    free(node->plans.items);
    words_free(&node->groups);
    free(node->spool);
    free(node->read_spool);
    free(node->name);
    free(node);
}

/* Publishers that state no claim are told apart by their spools, and one spool's by their runs. */
bool node_is_rival(const struct node *node, const struct message *message, uint64_t stored_ns)
{
    if (stored_ns >= node->owned_until_ns)
        return false;
    if (message->claim_ns != 0 || node->claim_ns != 0)
        return message->claim_ns < node->claim_ns;
    return strcmp(node->spool, message->spool) != 0 || message->header.run < node->owner_run;
}

bool node_admit(struct node *node, const struct message *message, uint64_t stored_ns)
{
    node->claim_ns = message->claim_ns;
    node->owner_run = message->header.run;
    node->owned_until_ns = message->leaving ? 0 : stored_ns + FLEET_STALE_NS;
    if (!node->spool || strcmp(node->spool, message->spool) != 0) {
        free(node->spool);
        node->spool = memory_text(message->spool);
        node->number = 0;
    }
    if (message->number == 0)
        return true;
    /* After a power cut the spool may have forgotten its last numbers, and use them again. */
    if (message->number <= node->number && message->header.run <= node->numbered_run)
        return false;
    node->number = message->number;
    node->numbered_run = message->header.run;
    return true;
}

static bool same_words(const word_list *a, const word_list *b)
{
    bool same = a->count == b->count;

    for (size_t i = 0; same && i < a->count; i++)
        same = strcmp(a->items[i], b->items[i]) == 0;
    return same;
}

static void copy_words(word_list *to, const word_list *from)
{
    words_free(to);
    words_add_all(to, from);
}

/* Whoever has matched a plan against a group is given a new plan when the groups change. */
static void start_over(struct node *node, const struct message_header *header)
{
    if (!same_words(&node->groups, &header->groups))
        node->first_plan = node->plans.count;
    copy_words(&node->groups, &header->groups);
    for (size_t i = 0; i < node->displays.count; i++) {
        node->displays.items[i].counts.count = 0;
        node->displays.items[i].plan = NULL;
    }
    free(node->source);
    node->source = memory_text(header->source);
    if (node->run != header->run)
        node->missed = "it was not publishing";
    node->run = header->run;
}

void node_hear(struct node *node, const struct message *message)
{
    if (!node->read_spool || strcmp(node->read_spool, message->spool) != 0) {
        free(node->read_spool);
        node->read_spool = memory_text(message->spool);
        node->inherited_ns = MIN(node->reached_ns, node->heard_ns);
    }
    if (!node->source || node->run != message->header.run)
        start_over(node, &message->header);
    if (!same_words(&node->offers, &message->header.offers))
        copy_words(&node->offers, &message->header.offers);
    if (message->number > node->read_number + 1) {
        node->missed = node->missed ? node->missed : "its spool was full, or the log lost them";
        for (size_t i = 0; i < node->displays.count; i++)
            node->displays.items[i].counts.count = 0;
    }
    if (message->number != 0)
        node->read_number = message->number;
}

/* A display's patterns may match more as time goes on, and it is then still the same one. */
static bool is_same(const struct plan *known, const struct plan *plan)
{
    return known && known->unit == plan->unit &&
           (display_table_continues(known, plan) || display_table_continues(plan, known));
}

static struct plan *adopt(struct node *node, const struct plan *plan)
{
    for (size_t i = node->plans.count; i-- > node->first_plan;)
        if (is_same(node->plans.items[i], plan))
            return node->plans.items[i];
    ARRAY_PUSH(node->plans, plan_copy(plan));
    return node->plans.items[node->plans.count - 1];
}

struct node_display *node_learn(struct node *node, const struct message_item *item)
{
    const struct plan *plan = item->plan;

    ARRAY_RESERVE(node->displays, plan->unit + 1U);
    node->displays.count = MAX(node->displays.count, plan->unit + 1U);

    struct node_display *display = &node->displays.items[plan->unit];

    if (item->partial)
        return display->plan ? display : NULL;
    if (!is_same(display->plan, plan)) {
        display->counts.count = 0;
        display->plan = adopt(node, plan);
    }
    display_table_grow(display->plan, plan);
    for (size_t i = 0; i < plan->columns.count; i++)
        for (size_t j = 0; j < value_names_count(plan->columns.items[i].names); j++)
            column_learn_name(&display->plan->columns.items[i],
                              value_names_at(plan->columns.items[i].names, j)->first,
                              value_names_at(plan->columns.items[i].names, j)->text);
    return display;
}

/* The signals that changed come in the order of the whole. */
static bool fill_in(struct node_display *display, const struct plan *part, struct buffer *room,
                    struct record *record)
{
    const struct column *columns = display->plan->columns.items;
    size_t size = display->counts.count * sizeof *display->counts.items;
    size_t taken = 0;

    for (size_t i = 0; i < display->counts.count && taken < part->columns.count; i++)
        if (strcmp(columns[i].name, part->columns.items[taken].name) == 0 &&
            columns[i].sensor == part->columns.items[taken].sensor)
            display->counts.items[i] = record->counts.lines[taken++];
    room->size = 0;
    record->counts.lines = memcpy(buffer_room(room, size), display->counts.items, size);
    record->counts.count = display->counts.count;
    return taken == part->columns.count;
}

bool node_decode(struct node_display *display, const struct message_item *item, struct buffer *room,
                 struct record *out)
{
    *out = (struct record){ .unit = item->plan->unit };
    if (!body_decode(item->text, item->plan, room, out) ||
        (out->type == RECORD_COUNTS && out->counts.count != item->plan->columns.count))
        return false;
    if (item->partial)
        return display->counts.count > 0 && fill_in(display, item->plan, room, out);
    if (out->type == RECORD_COUNTS) {
        ARRAY_RESERVE(display->counts, out->counts.count);
        display->counts.count = out->counts.count;
        memcpy(display->counts.items, out->counts.lines,
               out->counts.count * sizeof *out->counts.lines);
    }
    return true;
}
