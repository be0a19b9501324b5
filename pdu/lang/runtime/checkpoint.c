/*
 * It is all whole numbers, each with a space after it. A value is its type and then its contents:
 * text has its length before it, and a list its count; a map's is of its keys and values, and a
 * record's names come before its items. One of those three that has come before is written as
 * its place among the lists, so that two variables that share one still do.
 */
#include "pdu/lang/runtime/checkpoint.h"

#include <string.h>

#include "isa/sensor.h"
#include "pdu/lang/runtime/active_rules.h"
#include "pdu/lang/runtime/schedule.h"
#include "pdu/lang/vm/map.h"
#include "signals-lib/results/body.h"

enum { VERSION = 2, SAME_LIST = 100, DEPTH_MAX = 200, FIELDS_MAX = 256 };

struct scribe {
    struct runtime *runtime;
    struct buffer *out; /* NULL while it reads */
    size_t most;
    const char *next, *end;
    ARRAY(struct value) lists;
    bool failed;
};

/* These both write and read, so that the two cannot differ. */

static u128 pass_wide(struct scribe *scribe, u128 value)
{
    if (scribe->out) {
        body_add_decimal(scribe->out, value);
        buffer_add_text(scribe->out, " ");
        scribe->failed |= scribe->out->size > scribe->most;
    } else if (body_scan(&scribe->next, &value) && *scribe->next == ' ') {
        scribe->next++;
    } else {
        scribe->failed = true;
    }
    return scribe->failed ? 0 : value;
}

static uint64_t pass(struct scribe *scribe, uint64_t value)
{
    return (uint64_t)pass_wide(scribe, value);
}

static void pass_heading(struct scribe *scribe, struct checkpoint *checkpoint)
{
    uint64_t *const fields[] = { &checkpoint->program,      &checkpoint->origin_ns,
                                 &checkpoint->tick,         &checkpoint->actions,
                                 &checkpoint->longest,      &checkpoint->interval.num,
                                 &checkpoint->interval.den, &checkpoint->filled.start,
                                 &checkpoint->filled.end };

    scribe->failed |= pass(scribe, VERSION) != VERSION;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        *fields[i] = pass(scribe, *fields[i]);
    checkpoint->has_rules = pass(scribe, checkpoint->has_rules);
    scribe->failed |= checkpoint->interval.num == 0 || checkpoint->interval.den == 0;
}

static void pass_rules(struct scribe *scribe)
{
    struct active_rules *rules = schedule_active_rules(scribe->runtime->schedule);

    scribe->runtime->lost = pass(scribe, scribe->runtime->lost);
    scribe->failed |= pass(scribe, rules->all.count) != rules->all.count;
    for (size_t i = 0; i < rules->all.count && !scribe->failed; i++) {
        struct active_rule *active = &rules->all.items[i];
        uint64_t *const fields[] = { &active->period.num, &active->period.den, &active->origin,
                                     &active->count,      &active->due,        &active->needed,
                                     &active->held };

        for (size_t k = 0; k < COUNT_OF(fields); k++)
            *fields[k] = pass(scribe, *fields[k]);
        active->fired = pass(scribe, active->fired);
        scribe->failed |=
            active->rule.kind == RULE_EVERY && (!active->period.num || !active->period.den);
    }
    active_rules_plan_ahead(rules);
}

static void write_text(struct scribe *scribe, const char *text)
{
    pass(scribe, strlen(text));
    buffer_add_text(scribe->out, text);
}

static void write_value(struct scribe *scribe, struct value value, unsigned depth)
{
    bool shared = type_has_items(value.type) && value.list->references > 1;

    for (size_t i = 0; shared && i < scribe->lists.count; i++) {
        if (scribe->lists.items[i].list == value.list) {
            pass(scribe, SAME_LIST);
            pass(scribe, i);
            return;
        }
    }
    scribe->failed |= depth > DEPTH_MAX;
    pass(scribe, value.type);
    if (value.type == TYPE_TRUTH)
        pass(scribe, value.truth);
    else if (value.type == TYPE_WHOLE || value.type == TYPE_TIME || value.type == TYPE_DATE)
        pass_wide(scribe, (u128)value.whole);
    else if (value.type == TYPE_REAL)
        pass(scribe, real_to_bits(value.real));
    else if (value.type == TYPE_SIGNAL || value.type == TYPE_STRING)
        write_text(scribe, value.type == TYPE_SIGNAL ? value.signal->text : value.string->text);
    if (!type_has_items(value.type))
        return;

    const struct value *items = value.type == TYPE_MAP ? map_pairs(value) : value.list->of.items;

    pass(scribe, value.list->of.count);
    for (size_t i = 0; value.list->fields && i < value.list->of.count; i++)
        write_text(scribe, value.list->fields[i]);
    for (size_t i = 0; i < value.list->of.count && !scribe->failed; i++)
        write_value(scribe, items[i], depth + 1);
    ARRAY_PUSH(scribe->lists, value); /* only now, so that no list can be read into itself */
}

static struct value read_text(struct scribe *scribe, enum type type)
{
    uint64_t length = pass(scribe, 0);

    scribe->failed |= length > (uint64_t)(scribe->end - scribe->next);
    if (scribe->failed)
        return VALUE_NONE;

    struct value string = value_slice(scribe->next, length);

    scribe->next += length;
    if (type == TYPE_STRING)
        return string;

    struct signal *signal = signals_of(scribe->runtime->signals, string, &(struct error){ 0 });

    value_release(string);
    scribe->failed |= !signal;
    return signal ? value_share(VALUE_SIGNAL(signal)) : VALUE_NONE;
}

static struct value read_value(struct scribe *scribe, unsigned depth);

static const char *const *read_fields(struct scribe *scribe, uint64_t count)
{
    struct value texts = value_list();
    const char *names[FIELDS_MAX];

    scribe->failed |= count > FIELDS_MAX;
    for (size_t i = 0; i < count && !scribe->failed; i++) {
        value_add(texts, read_text(scribe, TYPE_STRING));
        names[i] = scribe->failed ? NULL : texts.list->of.items[i].string->text;
    }

    const char *const *fields = value_fields(names, scribe->failed ? 0 : count);

    value_release(texts);
    return fields;
}

/* Each key comes once, as a list that a second one replaced could still be referred to. */
static void read_pair(struct scribe *scribe, struct value map, unsigned depth)
{
    struct value key = read_value(scribe, depth);
    struct value item = read_value(scribe, depth);
    struct error ignored;

    scribe->failed |= key.type == TYPE_UNSET || item.type == TYPE_UNSET ||
                      !map_check_key(key, &ignored) || map_find(map, key) ||
                      !map_put(map, key, item, &ignored);
    value_release(key);
    value_release(item);
}

static struct value read_items(struct scribe *scribe, enum type type, unsigned depth)
{
    uint64_t count = pass(scribe, 0);
    struct value list = type == TYPE_MAP    ? map_new()
                        : type == TYPE_LIST ? value_list()
                                            : value_record(read_fields(scribe, count));

    scribe->failed |= depth > DEPTH_MAX;
    while (list.list->of.count < count && !scribe->failed) {
        if (type == TYPE_MAP)
            read_pair(scribe, list, depth + 1);
        else
            value_add(list, read_value(scribe, depth + 1));
    }
    ARRAY_PUSH(scribe->lists, list);
    return list;
}

static struct value read_value(struct scribe *scribe, unsigned depth)
{
    uint64_t type = pass(scribe, 0);
    uint64_t place = type == SAME_LIST ? pass(scribe, 0) : UINT64_MAX;

    if (scribe->failed)
        return VALUE_NONE;
    if (place < scribe->lists.count)
        return value_share(scribe->lists.items[place]);
    switch (type) {
    case TYPE_TRUTH:
        return VALUE_TRUTH(pass(scribe, 0) != 0);
    case TYPE_WHOLE:
    case TYPE_TIME:
    case TYPE_DATE:
        return (struct value){ .type = (enum type)type, .whole = (i128)pass_wide(scribe, 0) };
    case TYPE_REAL:
        return VALUE_REAL(real_from_bits(pass(scribe, 0)));
    case TYPE_SIGNAL:
    case TYPE_STRING:
        return read_text(scribe, (enum type)type);
    case TYPE_LIST:
    case TYPE_RECORD:
    case TYPE_MAP:
        return read_items(scribe, (enum type)type, depth);
    default:
        scribe->failed |= type != TYPE_UNSET && type != TYPE_NONE;
        return (struct value){ .type = type == TYPE_UNSET ? TYPE_UNSET : TYPE_NONE };
    }
}

bool checkpoint_write(const struct checkpoint *checkpoint, struct runtime *runtime, size_t most,
                      struct buffer *out, struct error *err)
{
    struct scribe scribe = { .runtime = runtime, .out = out, .most = most };
    struct checkpoint heading = *checkpoint;

    heading.has_rules = runtime != NULL;
    pass_heading(&scribe, &heading);
    if (runtime)
        pass_rules(&scribe);
    for (size_t i = 0; runtime && i < runtime->program.globals.count && !scribe.failed; i++)
        write_value(&scribe, runtime->program.globals.items[i], 0);
    free(scribe.lists.items);
    return (!scribe.failed && out->size <= most) ||
           FAIL(err,
                "a replica's variables must fit in %zu kB, in lists at most %d deep; keep less in "
                "them",
                most / 1000, DEPTH_MAX);
}

bool checkpoint_read(const char *text, struct checkpoint *out)
{
    struct scribe scribe = { .next = text };

    pass_heading(&scribe, out);
    if (scribe.failed)
        *out = (struct checkpoint){ 0 };
    return !scribe.failed;
}

bool checkpoint_restore(const char *text, struct runtime *runtime, struct error *err)
{
    struct scribe scribe = { .runtime = runtime, .next = text, .end = text + strlen(text) };

    pass_heading(&scribe, &(struct checkpoint){ 0 });
    pass_rules(&scribe);
    for (size_t i = 0; i < runtime->program.globals.count && !scribe.failed; i++) {
        value_release(runtime->program.globals.items[i]);
        runtime->program.globals.items[i] = read_value(&scribe, 0);
    }
    free(scribe.lists.items);
    return !scribe.failed ||
           FAIL(err, "the last replica's state cannot be read; wait a minute, for a fresh start");
}
