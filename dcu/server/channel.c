#include "dcu/server/channel.h"

#include "base/clock.h"
#include "dcu/engine/units/unit.h"
#include "dcu/engine/waves.h"
#include "dcu/server/driver_request.h"
#include "dcu/server/monitor.h"
#include "dcu/server/quota.h"
#include "dcu/server/self_test.h"

struct channel {
    struct streams *streams;
    struct channel *const *siblings;
    struct kernels kernels;
    enum part broken;
    struct source_options options;
    struct engine *engine;
    struct monitor monitor;
    struct quota quota;
    struct order order; /* of the instruction that the request has come to */
    struct buffer request, outbox;
    size_t done; /* bytes of the request */
    bool midway;
};

struct channel *channel_new(struct streams *streams, struct channel *const *siblings)
{
    struct channel *channel = NEW(struct channel);

    channel->streams = streams;
    channel->siblings = siblings;
    channel->kernels = *kernels_best();
    return channel;
}

static void close_source(struct channel *channel)
{
    engine_free(channel->engine);
    monitor_free(&channel->monitor);
    quota_free(&channel->quota);
    channel->engine = NULL;
    channel->kernels = *kernels_best();
    channel->broken = PART_NONE;
}

void channel_free(struct channel *channel)
{
    if (!channel)
        return;
    close_source(channel);
    buffer_free(&channel->request);
    buffer_free(&channel->outbox);
    free(channel);
}

/* So that a file is read again once for all the probes of a request, and not for each. */
static void expect_probes(struct engine *engine, struct scanner code)
{
    struct instruction in;
    struct error err;

    while (code.left > 0 && instruction_decode(&code, &in, &err) && in.opcode != ISA_CLOSE)
        engine_expect(engine, &in);
}

void channel_request(struct channel *channel, const uint8_t *code, size_t size)
{
    if (size == 0)
        return;
    channel->request.size = channel->done = 0;
    channel->order = (struct order){ 0 };
    buffer_add(&channel->request, code, size);
    if (channel->engine)
        expect_probes(channel->engine, (struct scanner){ .next = code, .left = size });
}

static void tell_of_idle_hints(struct channel *channel, const char *name)
{
    enum hint hint = hints_first(&channel->options.hints);
    bool served = channel->streams->served != NULL;
    struct error note;

    if (hint == HINTS || (!served && source_find_driver(name, &name) == &capture_driver))
        return;
    error_set(&note, "--%s is not used: %s", hint_names[hint],
              served ? "a shared DCU takes it when it is started" : "it is for captures");
    record_encode(&channel->outbox, &(struct record){ .type = RECORD_NOTE, .text = note.text });
}

static struct stream *find_stream(struct channel *channel, const struct instruction *in,
                                  struct error *err)
{
    if (in->opcode == ISA_ATTACH) {
        const struct channel *other = channel->siblings[in->arg[0]];

        if (other && other->engine)
            return stream_share(engine_stream(other->engine));
        error_set(err, "ATTACH: channel c%" PRIu64 " has no source", in->arg[0]);
        return NULL;
    }

    if (channel->streams->served && (channel->options.raw || channel->options.rate.num))
        record_encode(&channel->outbox,
                      &(struct record){ .type = RECORD_NOTE,
                                        .text = "--raw and --rate are not used: a shared DCU "
                                                "takes them when it is started" });

    char *name = memory_slice((const char *)in->tail, in->count);

    tell_of_idle_hints(channel, name);

    struct stream *stream = stream_open(channel->streams, name, &channel->options, err);

    channel->options = (struct source_options){ 0 };
    free(name);
    return stream;
}

static bool revisit(struct channel *channel, const struct instruction *in, struct error *err)
{
    const struct channel *other = channel->siblings[in->arg[0]];

    if (!other || !other->engine)
        return FAIL(err, "REVISIT: channel c%" PRIu64 " has no source", in->arg[0]);
    channel->engine =
        engine_revisit(other->engine, in->arg[1] != 0, &channel->kernels, &channel->outbox, err);
    return channel->engine != NULL;
}

static bool open_source(struct channel *channel, const struct instruction *in, struct error *err)
{
    if (channel->engine)
        return FAIL(err, "this channel has a source; close it first");
    if (in->opcode == ISA_REVISIT)
        return revisit(channel, in, err);

    struct stream *stream = find_stream(channel, in, err);

    if (stream)
        channel->engine = engine_new(stream, in->opcode == ISA_ATTACH ? in->arg[1] : TICK_NEVER,
                                     &channel->kernels, &channel->outbox);
    return stream != NULL;
}

static bool diagnose(struct channel *channel, const struct instruction *in, struct error *err)
{
    enum part part = (enum part)MIN(in->arg[0], PARTS);

    if (part == PARTS)
        return FAIL(err, "the parts are numbered from 1 to %d", PARTS - 1);
    if (in->opcode == ISA_CHECK) {
        record_encode(
            &channel->outbox,
            &(struct record){ .type = RECORD_MARK,
                              .number = self_test_run(part, &channel->kernels, channel->broken) });
        return true;
    }
    if (!channel->engine)
        return FAIL(err, "INJECT needs an open source");
    channel->broken = part;
    channel->kernels = part == PART_KERNELS ? self_test_broken_kernels() : *kernels_best();
    engine_break(channel->engine, part);
    return true;
}

static bool take_hint(struct channel *channel, const struct instruction *in, struct error *err)
{
    char *text = memory_slice((const char *)in->tail, in->count);
    bool ok = hints_take(&channel->options.hints, text, err);

    free(text);
    return ok;
}

/* The instructions that need no open source. */
static bool prepare(struct channel *channel, const struct instruction *in, struct error *err)
{
    switch (in->opcode) {
    case ISA_RAW:
        if (in->arg[0] > ISA_RAW_PROBES)
            return FAIL(err, "RAW: a sample has up to %d probes", ISA_RAW_PROBES);
        channel->options.raw = in->arg[0];
        return true;
    case ISA_RATE:
        channel->options.rate = instruction_ratio(in, 0);
        return true;
    case ISA_HINT:
        return take_hint(channel, in, err);
    case ISA_BACKLOG:
        channel->options.backlog = in->arg[0];
        return true;
    case ISA_GRAIN:
        channel->options.grain = in->arg[0];
        return true;
    case ISA_CHECK:
    case ISA_INJECT:
        return diagnose(channel, in, err);
    case ISA_CLOSE:
        close_source(channel);
        return true;
    case ISA_STORE:
        return monitor_store(&channel->monitor, in->tail, in->count, err) || FAIL_AT(err, "STORE");
    case ISA_ECHO:
        record_encode(&channel->outbox,
                      &(struct record){ .type = RECORD_ECHO, .data = { in->tail, in->count } });
        return true;
    default:
        return open_source(channel, in, err);
    }
}

static bool charge(struct channel *channel, const struct instruction *in, struct error *err)
{
    uint64_t elsewhere = 0;

    if (!channel->streams->served || in->opcode == ISA_RUN)
        return true;
    for (size_t i = 0; i < ISA_CHANNELS; i++)
        if (channel->siblings[i] && channel->siblings[i] != channel)
            elsewhere += channel->siblings[i]->quota.total;
    return quota_charge(&channel->quota, in, elsewhere, err);
}

static enum outcome execute(struct channel *channel, const struct instruction *in,
                            struct error *err)
{
    const struct isa_info *info = isa_find_opcode(in->opcode);

    if (!charge(channel, in, err))
        return OUTCOME_FAULT;
    if (info->class == ISA_CLASS_CHANNEL)
        return prepare(channel, in, err) ? OUTCOME_DONE : OUTCOME_FAULT;
    if (info->place == ISA_STORED || !channel->engine) {
        error_set(err, "%s %s", info->name,
                  channel->engine ? "can only be stored in a program" : "needs an open source");
        return OUTCOME_FAULT;
    }

    enum outcome outcome = engine_await_source(channel->engine, err);

    if (outcome != OUTCOME_DONE)
        return outcome;
    if (in->opcode == ISA_RUN)
        return monitor_run(&channel->monitor, channel->engine, in->arg[0], &channel->outbox, err);
    if (info->class == ISA_CLASS_ACTION)
        return driver_request_run(&channel->order, engine_stream(channel->engine), in,
                                  engine_cursor(channel->engine), &channel->outbox, err);
    outcome = monitor_execute(channel->engine, in, &channel->outbox, err);
    if (outcome == OUTCOME_DONE && in->opcode == ISA_FREE)
        quota_refund(&channel->quota, in->arg[0]);
    return outcome;
}

enum outcome channel_work(struct channel *channel, uint64_t until_ns)
{
    while (channel->done < channel->request.size && channel->outbox.size < OUTBOX_FULL) {
        struct scanner code = { .next = channel->request.bytes + channel->done,
                                .left = channel->request.size - channel->done };
        struct instruction in;
        struct error err;
        enum outcome outcome =
            instruction_decode(&code, &in, &err) ? execute(channel, &in, &err) : OUTCOME_FAULT;

        if (outcome == OUTCOME_FAULT)
            record_encode(&channel->outbox,
                          &(struct record){ .type = RECORD_FAULT, .text = err.text });
        if (outcome == OUTCOME_FAULT || outcome == OUTCOME_DONE)
            channel->done = channel->request.size - (outcome == OUTCOME_DONE ? code.left : 0);
        channel->midway = outcome != OUTCOME_DONE;
        if (outcome == OUTCOME_STARVED)
            return outcome;
        if (channel->engine && engine_take_urgency(channel->engine))
            break;
        if (channel->done < channel->request.size && clock_now_ns() >= until_ns)
            return OUTCOME_BUSY;
    }
    return OUTCOME_DONE;
}

bool channel_has_broken_link(const struct channel *channel)
{
    return channel && channel->broken == PART_LINK;
}

bool channel_is_midway(const struct channel *channel)
{
    return channel->midway;
}

bool channel_has_records(const struct channel *channel)
{
    return channel->outbox.size > 0;
}

/* They go first, since the results may have their values. */
static void add_new_names(struct channel *channel)
{
    struct buffer all = { 0 };

    engine_list_names(channel->engine, &all);
    if (all.size == 0)
        return;
    buffer_add(&all, channel->outbox.bytes, channel->outbox.size);
    buffer_free(&channel->outbox);
    channel->outbox = all;
}

void channel_reply(struct channel *channel, struct buffer *reply)
{
    struct buffer emptied = { .bytes = reply->bytes, .capacity = reply->capacity };
    struct record record = { .type = RECORD_STATUS };

    record.status.unfinished = channel->done < channel->request.size;
    record.status.halted = monitor_has_halted(&channel->monitor);
    record.status.address = (uint32_t)channel->monitor.address;
    if (channel->engine) {
        engine_status(channel->engine, &record.status);
        add_new_names(channel);
    }
    record_encode(&channel->outbox, &record);
    *reply = channel->outbox;
    channel->outbox = emptied;
}
