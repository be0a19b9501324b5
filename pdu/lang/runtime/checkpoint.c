/*
 * It is all whole numbers, each with a space after it. A value is its type and then its contents:
 * text has its length before it, and a list its count. A list that has come before is written as
 * its place among the lists, so that two variables that share one still do.
 */
#include "pdu/lang/runtime/checkpoint.h"

#include <string.h>

#include "isa/sensor.h"
#include "pdu/lang/runtime/active_rules.h"
#include "pdu/lang/runtime/schedule.h"
#include "signals-lib/results/body.h"

enum { VERSION = 2, SAME_LIST = 100, DEPTH_MOST = 200 };

struct scribe {
    struct runtime *runtime;
    struct buffer *out; /* NULL while it reads */
    size_t most;
    const char *next, *end;
    ARRAY(struct list *) lists;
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
    struct duties *duties = schedule_duties(scribe->runtime->schedule);

    scribe->runtime->lost = pass(scribe, scribe->runtime->lost);
    scribe->failed |= pass(scribe, duties->all.count) != duties->all.count;
    for (size_t i = 0; i < duties->all.count && !scribe->failed; i++) {
        struct duty *duty = &duties->all.items[i];
        uint64_t *const fields[] = { &duty->period.num, &duty->period.den, &duty->origin,
                                     &duty->count,      &duty->due,        &duty->needed,
                                     &duty->held };

        for (size_t k = 0; k < COUNT_OF(fields); k++)
            *fields[k] = pass(scribe, *fields[k]);
        duty->fired = pass(scribe, duty->fired);
        scribe->failed |= duty->rule.kind == RULE_EVERY && (!duty->period.num || !duty->period.den);
    }
    duties_plan_ahead(duties);
}

static void write_text(struct scribe *scribe, const char *text)
{
    pass(scribe, strlen(text));
    buffer_add_text(scribe->out, text);
}

static void write_datum(struct scribe *scribe, struct datum datum, unsigned depth)
{
    bool shared = datum.type == TYPE_LIST && datum.list->references > 1;

    for (size_t i = 0; shared && i < scribe->lists.count; i++) {
        if (scribe->lists.items[i] == datum.list) {
            pass(scribe, SAME_LIST);
            pass(scribe, i);
            return;
        }
    }
    scribe->failed |= depth > DEPTH_MOST || datum.type == TYPE_RECORD;
    pass(scribe, datum.type);
    if (datum.type == TYPE_TRUTH)
        pass(scribe, datum.truth);
    else if (datum.type == TYPE_WHOLE || datum.type == TYPE_TIME)
        pass_wide(scribe, (u128)datum.whole);
    else if (datum.type == TYPE_REAL)
        pass(scribe, real_to_bits(datum.real));
    else if (datum.type == TYPE_SIGNAL || datum.type == TYPE_STRING)
        write_text(scribe, datum.type == TYPE_SIGNAL ? datum.signal->text : datum.string->text);
    if (datum.type != TYPE_LIST)
        return;
    pass(scribe, datum.list->of.count);
    for (size_t i = 0; i < datum.list->of.count && !scribe->failed; i++)
        write_datum(scribe, datum.list->of.items[i], depth + 1);
    ARRAY_PUSH(scribe->lists, datum.list); /* only now, so that no list can be read into itself */
}

static struct datum read_text(struct scribe *scribe, enum type type)
{
    uint64_t length = pass(scribe, 0);

    scribe->failed |= length > (uint64_t)(scribe->end - scribe->next);
    if (scribe->failed)
        return DATUM_NONE;

    struct datum string = datum_slice(scribe->next, length);

    scribe->next += length;
    if (type == TYPE_STRING)
        return string;

    struct signal *signal = signals_of(scribe->runtime->signals, string, &(struct error){ 0 });

    datum_release(string);
    scribe->failed |= !signal;
    return signal ? DATUM_SIGNAL(signal) : DATUM_NONE;
}

static struct datum read_datum(struct scribe *scribe, unsigned depth);

static struct datum read_list(struct scribe *scribe, unsigned depth)
{
    struct datum list = datum_list();

    scribe->failed |= depth > DEPTH_MOST;
    for (uint64_t count = pass(scribe, 0); count > 0 && !scribe->failed; count--)
        datum_add(list, read_datum(scribe, depth + 1));
    ARRAY_PUSH(scribe->lists, list.list);
    return list;
}

static struct datum read_datum(struct scribe *scribe, unsigned depth)
{
    uint64_t type = pass(scribe, 0);
    uint64_t place = type == SAME_LIST ? pass(scribe, 0) : UINT64_MAX;

    if (place < scribe->lists.count)
        return datum_share((struct datum){ .type = TYPE_LIST, .list = scribe->lists.items[place] });
    switch (type) {
    case TYPE_TRUTH:
        return DATUM_TRUTH(pass(scribe, 0) != 0);
    case TYPE_WHOLE:
    case TYPE_TIME:
        return (struct datum){ .type = (enum type)type, .whole = (i128)pass_wide(scribe, 0) };
    case TYPE_REAL:
        return DATUM_REAL(real_from_bits(pass(scribe, 0)));
    case TYPE_SIGNAL:
    case TYPE_STRING:
        return read_text(scribe, (enum type)type);
    case TYPE_LIST:
        return read_list(scribe, depth);
    default:
        scribe->failed |= type > TYPE_NONE;
        return (struct datum){ .type = type == TYPE_UNSET ? TYPE_UNSET : TYPE_NONE };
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
        write_datum(&scribe, runtime->program.globals.items[i], 0);
    free(scribe.lists.items);
    return (!scribe.failed && out->size <= most) ||
           FAIL(err,
                "a replica's variables must fit in %zu kB, in lists at most %d deep; keep less in "
                "them",
                most / 1000, DEPTH_MOST);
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
        datum_release(runtime->program.globals.items[i]);
        runtime->program.globals.items[i] = read_datum(&scribe, 0);
    }
    free(scribe.lists.items);
    return !scribe.failed ||
           FAIL(err, "the last replica's state cannot be read; wait a minute, for a fresh start");
}
