/* The metrics as an output, which passes everything on to the next. */
#include "pdu/fleet/metrics/metrics.h"

struct tee {
    struct metrics *metrics;
    struct output *next;
};

static void begin(struct output *output, struct plan *const *plans, size_t count)
{
    struct tee *tee = output->state;

    metrics_begin(tee->metrics, output->source, &output->info->timebase);
    if (tee->next) {
        tee->next->start = output->start;
        output_begin(tee->next, output->source, output->info, plans, count);
    }
}

static void take(struct output *output, const struct plan *plan, const struct record *record)
{
    struct tee *tee = output->state;

    metrics_take(tee->metrics, plan, record);
    if (tee->next)
        output_take(tee->next, plan, record);
}

static void remark(struct output *output, const struct remark *remark)
{
    struct tee *tee = output->state;

    if (tee->next)
        output_remark(tee->next, remark);
}

static void end(struct output *output)
{
    struct tee *tee = output->state;

    if (tee->next)
        output_end(tee->next);
}

static bool flush(struct output *output, struct error *err)
{
    struct tee *tee = output->state;
    bool ok = !tee->next || output_flush(tee->next, err);

    output->failure = tee->next ? tee->next->failure : 0;
    return ok;
}

static void free_tee(struct output *output)
{
    struct tee *tee = output->state;

    metrics_free(tee->metrics);
    output_free(tee->next);
    free(tee);
}

static const struct output_class metrics_output = {
    .format = "metrics",
    .begin = begin,
    .take = take,
    .remark = remark,
    .end = end,
    .flush = flush,
    .free = free_tee,
};

bool metrics_add_output(const char *address, struct output **output, const struct notes *notes,
                        struct error *err)
{
    struct tee tee = { address ? metrics_new(address, notes, err) : NULL, *output };

    if (!tee.metrics)
        return !address;
    *output = NEW(struct output);
    **output = (struct output){ .class = &metrics_output,
                                .fd = -1,
                                .start = tee.next ? tee.next->start : 0,
                                .replaces = tee.next && tee.next->replaces,
                                .state = memory_copy(&tee, sizeof tee) };
    return true;
}
