/*
 * A program of the measurement language. It is checked as it is, and run as under --restricted,
 * where it can only measure and print. One that does not end in some steps is ended.
 * Also the checkpoint of such a program, as one replica leaves it to the next.
 */
#include <string.h>

#include "base/clock.h"
#include "pdu/lang/runtime/checkpoint.h"
#include "pdu/lang/runtime/runtime.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/loopback.h"

enum { STEPS_MAX = 4, WAITS_MAX = 400 };

static void print(void *context, const char *text, uint64_t tick)
{
    (void)context, (void)text, (void)tick;
}

static void report(void *context, const struct faults *faults, bool passing)
{
    if (!passing)
        error_set(context, "%s", faults_text(faults));
}

static enum reply input(void *context, const char *question, char **line, struct error *err)
{
    (void)context, (void)question, (void)err;
    *line = memory_text("12us");
    return REPLY_DONE;
}

static void run_for_a_while(struct runtime *runtime)
{
    for (unsigned steps = 0, waits = 0;
         steps < STEPS_MAX && waits < WAITS_MAX && !runtime_status(runtime).over;) {
        struct pollfd watch[2];
        uint64_t due_ns = runtime_step(runtime, TICK_NEVER, watch);

        *(due_ns ? &waits : &steps) += 1;
        if (due_ns)
            poll(watch, COUNT_OF(watch), clock_timeout_ms(due_ns));
    }
}

static bool enter(struct runtime *runtime, const char *text, struct error *err)
{
    struct faults faults = { 0 };
    struct library *library =
        library_parse("x.sig", "", (struct library_source){ "test:", "test:" }, err);
    bool ok = runtime_enter(runtime, script_new("x.mp", text), library, &faults);

    if (!ok)
        report(err, &faults, false);
    faults_clear(&faults);
    library_free(library);
    return ok;
}

static struct runtime_settings plain_settings(struct error *err)
{
    static const word_list no_arguments = { 0 };

    return (struct runtime_settings){
        .host = { .context = err, .print = print, .report = report, .input = input },
        .arguments = &no_arguments,
    };
}

static struct runtime *start(struct loopback *loop, struct error *err)
{
    struct runtime_settings settings = plain_settings(err);

    loopback_start(loop);
    settings.origin.link = loop->master;
    settings.origin.source = (struct feed_source){ .name = "test:", .grain = 512 };
    settings.origin.length = "500us";
    settings.interval = "100us";
    settings.restricted = true;
    return runtime_new(&settings);
}

static bool execute(const char *text, struct error *err)
{
    struct loopback loop;
    struct runtime *runtime = start(&loop, err);

    if (enter(runtime, text, err)) {
        run_for_a_while(runtime);
        runtime_end(runtime);
        run_for_a_while(runtime);
    }
    runtime_free(runtime);
    loopback_stop(&loop);
    return !*err->text;
}

static bool run(struct scanner bytes, struct error *err)
{
    const struct runtime_settings settings = plain_settings(err);
    char *text = fuzz_text(bytes, err);
    struct runtime *sourceless = runtime_new(&settings);
    bool ok = text && enter(sourceless, text, err) && execute(text, err);

    runtime_free(sourceless);
    free(text);
    return ok;
}

/* Restores `text`, unless that is NULL, to a program with every type of value, and saves that. */
static bool hand_over(const char *text, struct buffer *out, struct error *err)
{
    static const char program[] =
        "let a = [1, 2.5, 3us, true, \"text\", pulse & ack, none]; let b = [a, a]; let n = 0\n"
        "let m = {1: a, \"d\": date(\"2026-01-01\"), ack: activity(pulse, 1us)}; let c = [m, "
        "m[ack]]\n"
        "every 200us do n += 1 end\nwhen pulses(pulse) > 1 do n += 1 end";
    struct checkpoint heading = { .interval = { 1, 1 } };
    struct loopback loop;
    struct runtime *runtime = start(&loop, err);

    INSIST(enter(runtime, program, err), "%s", err->text);
    while (!runtime_status(runtime).over)
        run_for_a_while(runtime);

    bool ok = !text || ((checkpoint_read(text, &heading) || FAIL(err, "it has no heading")) &&
                        checkpoint_restore(text, runtime, err));

    ok = ok && checkpoint_write(&heading, runtime, SIZE_MAX, out, err);
    runtime_free(runtime);
    loopback_stop(&loop);
    return ok;
}

static bool run_checkpoint(struct scanner bytes, struct error *err)
{
    char *text = memory_slice((const char *)bytes.next, bytes.left);
    struct buffer first = { 0 }, second = { 0 };
    bool ok = hand_over(text, &first, err);

    INSIST(!ok || (hand_over(buffer_text(&first), &second, err) &&
                   strcmp(buffer_text(&first), buffer_text(&second)) == 0),
           "this does not read back: %s", buffer_text(&first));
    buffer_free(&first);
    buffer_free(&second);
    free(text);
    return ok;
}

static void sow_checkpoints(seed_list *seeds)
{
    struct error err = { 0 };

    INSIST(hand_over(NULL, seeds_add(seeds, "saved"), &err), "%s", err.text);
    buffer_add_text(seeds_add(seeds, "bad-cut-short"), "2 0 0 0 0 0 1 1 0 0 1 0 2 ");
}

const struct target language_target = { "language", run, NULL };
const struct target checkpoint_target = { "checkpoint", run_checkpoint, sow_checkpoints };
