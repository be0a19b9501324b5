/* pdu run and pdu check: a program of the measurement language. */
#include "pdu/commands/runner.h"
#include "pdu/os/interrupt.h"
#include "pdu/output/messages.h"

static void show_progress(const struct runner *runner, const struct runtime_status *status)
{
    if (!runner->asked && (status->share_done >= 0 || runner->speed == 0))
        messages_show_progress(&status->info->timebase, status->now, status->share_done);
}

/* An interrupt is the way to end an endless run, but leaves any other unfinished. */
static bool run_to_end(struct runner *runner, struct error *err)
{
    struct runtime_status status = runtime_status(runner->runtime);
    bool interrupted = false;

    while (!status.over) {
        if ((!runner_step(runner) || interrupt_is_pending()) && !interrupted &&
            !runtime_status(runner->runtime).over) {
            interrupted = true;
            runtime_end(runner->runtime);
            continue;
        }
        status = runtime_status(runner->runtime);
        show_progress(runner, &status);
        runner_wait(runner, -1);
    }
    if (!interrupt_is_pending() || !interrupted ||
        (status.info->kind != SOURCE_FILE && status.end == TICK_NEVER))
        return true;
    return FAIL(err, "interrupted at %s", timebase_moment(&status.info->timebase, status.now).text);
}

/* It takes the script over. `*deposed` says that another replica has taken over. */
static enum verdict run_once(const struct invocation *call, struct script *script, bool *deposed,
                             struct error *err)
{
    const word_list *arguments = &call->arguments;
    bool only_check = command_find(arguments->items[0]) == &check_command;
    struct runner runner;
    if (!runner_open(&runner, call, arguments->count > 2 ? arguments->items[2] : NULL, 3, false,
                     err)) {
        script_free(script);
        return runner_close(&runner, false, err);
    }
    *err->text = '\0';

    bool entered = runner_enter(&runner, script, NULL);
    bool stood_by = !entered && call->options[OPTION_REPLICA] && interrupt_is_pending();
    bool ok = stood_by || (entered && (only_check || run_to_end(&runner, err)));

    *deposed = runtime_status(runner.runtime).deposed;
    return runner_close(&runner, ok, err);
}

/* A replica that has been replaced forgets all that it knew, and stands by. */
static enum verdict run(const struct invocation *call, struct error *err)
{
    struct script *script = script_read(call->arguments.items[1], err);
    enum verdict verdict = VERDICT_FAULT;

    for (bool again = script != NULL; again;) {
        again = false;
        verdict = run_once(call, script_new(script->name, script->text), &again, err);
    }
    script_free(script);
    return verdict;
}

const struct command run_command = {
    .name = "run",
    .synopsis = "PROGRAM SOURCE [-- ARGUMENT...]",
    .summary = "a program of the measurement language: waits, rules, snapshots",
    .example = "pdu run examples/watchdog.mp examples/interrupts.vcd -- 40us",
    .least = 2,
    .most = SIZE_MAX,
    .groups = RUNNER_GROUPS | GROUP_REPLICA | GROUP_METRICS | GROUP_JUNIT | GROUP_UTC,
    .run = run,
    .display_options = COMMAND_TAKES(INTERVAL),
    .instead = "a program says what it measures",
};

const struct command check_command = {
    .name = "check",
    .synopsis = "PROGRAM [SOURCE]",
    .summary = "find a program's errors without running it; with SOURCE, its signals' too",
    .example = "pdu check examples/deadlock.mp sim:deadlock",
    .least = 1,
    .most = 2,
    .groups = RUNNER_GROUPS & ~(unsigned)(GROUP_RECORD | GROUP_DISKETTE),
    .run = run,
    .display_options = COMMAND_TAKES(INTERVAL),
    .instead = "a program says what it measures",
};
