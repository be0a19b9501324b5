#include "pdu/diskette/recording_output.h"

struct recording {
    struct recorder_settings settings;
    const struct library *library;
    struct output *next;
    struct recorder *recorder; /* from the beginning to the end */
    bool failed;
    struct error failure;
};

static void begin(struct output *output, struct plan *const *plans, size_t count)
{
    struct recording *recording = output->state;

    recording->recorder = recorder_open(&recording->settings, output->source, output->info,
                                        recording->library, &recording->failure);
    recording->failed = !recording->recorder;
    if (recording->failed)
        return;
    if (output->start != TICK_NEVER)
        recorder_begin_at(recording->recorder, output->start);
    for (size_t i = 0; i < count; i++)
        recorder_declare(recording->recorder, plans[i]);
    if (!recording->next)
        return;
    if (output->start != TICK_NEVER)
        recording->next->start = output->start;
    output_begin(recording->next, output->source, output->info, plans, count);
}

static void take(struct output *output, const struct plan *plan, const struct record *record)
{
    struct recording *recording = output->state;

    if (!recording->recorder)
        return;
    recorder_take(recording->recorder, plan, record);
    if (recording->next)
        output_take(recording->next, plan, record);
}

static void remark(struct output *output, const struct remark *remark)
{
    struct recording *recording = output->state;

    if (!recording->recorder)
        return;
    if (remark->title)
        recorder_keep_frame(recording->recorder, remark->tick, remark->title, remark->text);
    else
        recorder_alert(recording->recorder, remark->tick, remark->text);
    if (recording->next)
        output_remark(recording->next, remark);
}

static void end(struct output *output)
{
    struct recording *recording = output->state;

    if (!recording->recorder)
        return;
    recording->failed = !recorder_close(recording->recorder, &recording->failure);
    recording->recorder = NULL;
    if (recording->next)
        output_end(recording->next);
}

static bool flush(struct output *output, struct error *err)
{
    struct recording *recording = output->state;

    if (recording->recorder)
        recording->failed = !recorder_sync(recording->recorder, &recording->failure);

    bool passed_on = !recording->next || output_flush(recording->next, err);

    if (recording->failed)
        *err = recording->failure;
    else if (!passed_on)
        output->failure = recording->next->failure;
    return passed_on && !recording->failed;
}

/* A recorder that is still open here belongs to a run that failed, and has said why. */
static void free_recording(struct output *output)
{
    struct recording *recording = output->state;

    recorder_close(recording->recorder, &recording->failure);
    output_free(recording->next);
    free(recording);
}

static const struct output_class recording_output = {
    .format = "diskette",
    .begin = begin,
    .take = take,
    .remark = remark,
    .end = end,
    .flush = flush,
    .free = free_recording,
};

struct output *recording_new(const struct recorder_settings *settings,
                             const struct library *library, struct output *next)
{
    struct recording *recording = NEW(struct recording);
    struct output *output = NEW(struct output);

    *recording = (struct recording){ .settings = *settings, .library = library, .next = next };
    *output = (struct output){ .class = &recording_output,
                               .fd = -1,
                               .start = TICK_NEVER,
                               .replaces = settings->force,
                               .state = recording };
    return output;
}
