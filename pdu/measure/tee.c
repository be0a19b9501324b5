#include "pdu/measure/tee.h"

#include "pdu/fleet/metrics/metrics.h"
#include "pdu/output/saif.h"

struct tee {
    const struct job *job;
    const struct notes *notes;
    struct recorder *recorder; /* any of these four may be NULL */
    struct saif *saif;
    struct metrics *metrics;
    struct output *next;
    bool running; /* from the beginning to the end; never, if the diskette could not be made */
    bool failed;
    struct error failure;
};

static bool open_recorder(struct output *output, struct plan *const *plans, size_t count)
{
    struct tee *tee = output->state;

    tee->recorder = recorder_open(&tee->job->diskette, output->source, output->info,
                                  tee->job->origin.library, &tee->failure);
    if (!tee->recorder)
        return false;
    recorder_begin_at(tee->recorder, output->start);
    for (size_t i = 0; i < count; i++)
        recorder_declare(tee->recorder, plans[i]);
    return true;
}

static void begin(struct output *output, struct plan *const *plans, size_t count)
{
    struct tee *tee = output->state;

    tee->failed = tee->job->diskette.path && !open_recorder(output, plans, count);
    if (tee->failed)
        return;
    tee->running = true;
    if (tee->metrics)
        metrics_begin(tee->metrics, output->source, &output->info->timebase);
    if (tee->next) {
        tee->next->start = output->start;
        output_begin(tee->next, output->source, output->info, plans, count);
    }
}

static void take(struct output *output, const struct plan *plan, const struct record *record)
{
    struct tee *tee = output->state;

    if (!tee->running)
        return;
    if (tee->metrics)
        metrics_take(tee->metrics, plan, record);
    if (tee->saif && plan)
        saif_take(tee->saif, plan, record);
    if (tee->recorder)
        recorder_take(tee->recorder, plan, record);
    if (tee->next)
        output_take(tee->next, plan, record);
}

static void remark(struct output *output, const struct remark *remark)
{
    struct tee *tee = output->state;

    if (!tee->running)
        return;
    if (tee->recorder && remark->title)
        recorder_keep_frame(tee->recorder, remark->tick, remark->title, remark->text);
    else if (tee->recorder)
        recorder_alert(tee->recorder, remark->tick, remark->text);
    if (tee->next)
        output_remark(tee->next, remark);
}

static void pass(struct output *output, uint64_t tick)
{
    struct tee *tee = output->state;

    if (tee->running && tee->next)
        output_pass(tee->next, tick);
}

static void end(struct output *output)
{
    struct tee *tee = output->state;

    if (!tee->running)
        return;
    tee->running = false;
    tee->failed = !recorder_close(tee->recorder, &tee->failure) ||
                  (tee->saif && !saif_finish(tee->saif, &tee->failure));
    tee->recorder = NULL;
    if (tee->next)
        output_end(tee->next);
}

static bool flush(struct output *output, struct error *err)
{
    struct tee *tee = output->state;

    if (tee->recorder)
        tee->failed = !recorder_sync(tee->recorder, &tee->failure);

    bool passed_on = !tee->next || output_flush(tee->next, err);

    if (tee->failed)
        *err = tee->failure;
    else if (!passed_on)
        output->failure = tee->next->failure;
    return passed_on && !tee->failed;
}

/* A recorder that is still open here belongs to a run that failed, and has said why. */
static void free_tee(struct output *output)
{
    struct tee *tee = output->state;

    saif_free(tee->saif);
    metrics_free(tee->metrics);
    recorder_abandon(tee->recorder, tee->notes);
    output_free(tee->next);
    free(tee);
}

static const struct output_class tee_output = {
    .format = "tee",
    .begin = begin,
    .take = take,
    .remark = remark,
    .pass = pass,
    .end = end,
    .flush = flush,
    .free = free_tee,
};

bool tee_insert(const struct job *job, const struct timebase *base, struct output **output,
                struct error *err)
{
    struct tee tee = { .job = job, .notes = job->origin.listener.notes, .next = *output };

    if (!job->diskette.path && !job->metrics && !job->saif)
        return true;
    if (job->saif && !(tee.saif = saif_new(job->saif, job->diskette.force, base, err)))
        return false;
    if (job->metrics &&
        !(tee.metrics = metrics_new(job->metrics, job->origin.listener.notes, err))) {
        saif_free(tee.saif);
        return false;
    }

    bool replaces = job->diskette.path ? job->diskette.force : tee.next && tee.next->replaces;

    *output = NEW(struct output);
    **output = (struct output){
        .class = &tee_output, .fd = -1, .replaces = replaces, .state = memory_copy(&tee, sizeof tee)
    };
    return true;
}

struct recorder *tee_recorder(const struct output *output)
{
    return output && output->class == &tee_output ? ((struct tee *)output->state)->recorder : NULL;
}
