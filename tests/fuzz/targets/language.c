/*
 * A program of the measurement language. It is checked as it is, and run as under --restricted,
 * where it can only measure and print. One that does not end in some steps is ended.
 */
#include "base/clock.h"
#include "pdu/lang/runtime.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/loopback.h"

enum { STEPS_MOST = 4, WAITS_MOST = 400 };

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
         steps < STEPS_MOST && waits < WAITS_MOST && !runtime_status(runtime).over;) {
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
    bool sound = runtime_enter(runtime, script_new("x.mp", text), library, &faults);

    if (!sound)
        report(err, &faults, false);
    faults_clear(&faults);
    library_free(library);
    return sound;
}

static bool execute(struct runtime_settings settings, const char *text, struct error *err)
{
    struct loopback loop;

    loopback_start(&loop);
    settings.master = loop.master;
    settings.source = (struct feed_source){ .name = "test:", .grain = 512 };
    settings.length = "500us";
    settings.interval = "100us";
    settings.restricted = true;

    struct runtime *runtime = runtime_new(&settings);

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
    const struct runtime_settings settings = {
        .host = { .context = err, .print = print, .report = report, .input = input },
        .arguments = &(word_list){ 0 },
    };
    char *text = fuzz_text(bytes, err);
    struct runtime *sourceless = runtime_new(&settings);
    bool sound = text && enter(sourceless, text, err) && execute(settings, text, err);

    runtime_free(sourceless);
    free(text);
    return sound;
}

const struct target language_target = { "language", run, NULL };
