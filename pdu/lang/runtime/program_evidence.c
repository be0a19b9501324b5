#include "pdu/lang/runtime/program_evidence.h"

#include "pdu/lang/runtime/headless_displays.h"
#include "pdu/measure/actor.h"
#include "pdu/measure/evidence/collector.h"
#include "pdu/measure/gates/gates.h"

static struct recorder *recorder_of(const struct runtime *runtime)
{
    const struct host *host = &runtime->settings.host;

    if (runtime->headless)
        return headless_displays_recorder(runtime->headless);
    return host->recorder ? host->recorder(host->context) : NULL;
}

bool program_evidence_follow(struct runtime *runtime, struct error *err)
{
    struct recorder *recorder = recorder_of(runtime);
    word_list named = { 0 };

    if (!recorder || !recorder_keeps_evidence(recorder) || !runtime->origin)
        return true;
    if (!runtime->collector)
        runtime->collector = collector_new(runtime->origin);
    if (runtime->settings.gates && !runtime->settings.diskette.append)
        runtime->settings.gates->diskette = runtime->settings.diskette.path;
    for (size_t i = 0; i < runtime->uses.named.count; i++)
        words_add(&named, runtime->uses.named.items[i]->text);

    bool ok = collector_follow(runtime->collector, &named, recorder, err);

    words_free(&named);
    return ok;
}

void program_evidence_note(struct runtime *runtime, enum moment_kind kind, const char *subject,
                           const char *text, struct time_range time)
{
    if (recorder_of(runtime))
        collector_note(runtime->collector, kind, subject, text, time);
}

/* The console may start to record at any time. A request would break an actuator's call off. */
bool program_evidence_tend(struct runtime *runtime, struct error *err)
{
    if (runtime->actor && actor_is_calling(runtime->actor))
        return true;
    return (runtime->collector || program_evidence_follow(runtime, err)) &&
           collector_tend(runtime->collector, recorder_of(runtime), err);
}

bool program_evidence_finish(struct runtime *runtime, struct error *err)
{
    return collector_finish(runtime->collector, recorder_of(runtime), err);
}
