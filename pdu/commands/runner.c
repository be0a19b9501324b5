#include "pdu/commands/runner.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/lines.h"
#include "base/text.h"
#include "pdu/os/interrupt.h"
#include "pdu/output/messages.h"

enum { READ_SIZE = 4096 };

static void make_way(struct runner *runner)
{
    if (runner->make_way)
        runner->make_way();
}

static void flush(void *context)
{
    struct runner *runner = context;

    output_flush(runner->output, &(struct error){ 0 });
}

/* A program may print a probe's name, and that must not steer the terminal. */
static void add_for_terminal(struct buffer *out, const char *text)
{
    while (*text) {
        uint32_t character = text_next(&text);

        if (character == U'µ' && terminal_is_ascii())
            character = 'u';
        if (text_is_control(character) && character != '\n' && character != '\t')
            character = '?';
        text_add(out, character);
    }
}

static void print(void *context, const char *text, uint64_t tick)
{
    struct runner *runner = context;

    make_way(runner);
    if (tick != TICK_NEVER && runner->output->dated) {
        runner->output->info = runtime_status(runner->runtime).info;
        if (runner->output->info)
            buffer_printf(&runner->output->text,
                          "%s: ", terminal_label(output_moment(runner->output, tick)).text);
    }
    (runner->on_terminal ? add_for_terminal : buffer_add_text)(&runner->output->text, text);
    buffer_add_text(&runner->output->text, "\n");
    output_relieve(runner->output);
}

static void report(void *context, const struct faults *faults, bool passing)
{
    ((struct runner *)context)->has_failed |= !passing;
    make_way(context);
    flush(context);
    messages_trace.say(NULL, faults_text(faults));
}

static void say_note(void *context, const char *text)
{
    make_way(context);
    flush(context);
    messages_notes.say(NULL, text);
}

enum reply runner_read_line(struct runner *runner, char **line)
{
    struct buffer *typed = &runner->typed;
    bool ended = runner->input < 0;

    while (!ended && !strchr(buffer_text(typed), '\n')) {
        if (poll(&(struct pollfd){ .fd = runner->input, .events = POLLIN }, 1, 0) <= 0)
            return REPLY_LATER;

        ssize_t count = read(runner->input, buffer_room(typed, READ_SIZE), READ_SIZE);

        typed->size += (size_t)MAX(count, 0);
        ended = count <= 0 || typed->size > LINES_FILE_LIMIT;
    }

    const char *text = buffer_text(typed);
    size_t length = strcspn(text, "\n");

    *line =
        typed->size ? memory_slice(text, length - (length > 0 && text[length - 1] == '\r')) : NULL;
    buffer_drop(typed, MIN(length + 1, typed->size));
    return REPLY_DONE;
}

static enum reply input(void *context, const char *question, char **line, struct error *err)
{
    struct runner *runner = context;

    (void)err;
    if (!runner->asked && isatty(runner->input)) {
        flush(runner);
        messages_trace.say(NULL, question);
    }

    enum reply reply = runner_read_line(runner, line);

    runner->asked = reply == REPLY_LATER;
    return reply;
}

static bool check_options(const struct invocation *call, const char *source, struct error *err)
{
    const char *const *given = call->options;
    unsigned abilities = source ? origin_abilities(source) : ORIGIN_WIRES;

    if (given[OPTION_RECORD] && !(abilities & ORIGIN_WIRES))
        return FAIL(err, "--record needs wires, and %s holds only results; leave it out", source);
    if (given[OPTION_REPLICA] && !(abilities & ORIGIN_FLEET))
        return FAIL(err,
                    "--replica needs a fleet to hold the lease; give nats://... as the source");
    if (given[OPTION_RESTRICTED] && (given[OPTION_REPLICA] || given[OPTION_METRICS]))
        return FAIL(
            err,
            "--restricted takes no lease and starts no server; leave out --replica and --metrics");
    return !given[OPTION_RESTRICTED] || !(given[OPTION_RECORD] || given[OPTION_VIA]) ||
           FAIL(err,
                "--restricted writes no file and starts no command; leave out --record and --via");
}

bool runner_open(struct runner *runner, const struct invocation *call, const char *source,
                 size_t first, bool interactive, struct error *err)
{
    const char *const *given = call->options;
    struct runtime_settings settings = {
        .host = { .context = runner,
                  .print = print,
                  .report = report,
                  .input = input,
                  .flush = flush,
                  .go_on = interrupt_is_absent,
                  .notes = &runner->notes },
        .interval = call->display_options[DISPLAY_INTERVAL],
        .arguments = &runner->arguments,
        .replica = given[OPTION_REPLICA],
        .gates = call->gates,
        .restricted = given[OPTION_RESTRICTED] != NULL,
        .interactive = interactive,
    };
    bool piped = source && text_is_one_of(source, "- /dev/stdin");

    *runner =
        (struct runner){ .output = output_new(NULL, STDOUT_FILENO, NULL),
                         .notes = { say_note, runner },
                         .on_terminal = isatty(STDOUT_FILENO),
                         .speed = -1,
                         .input = piped ? open("/dev/tty", O_RDONLY | O_CLOEXEC) : STDIN_FILENO };
    runner->output->dated = given[OPTION_UTC] != NULL;
    for (size_t i = first; i < call->arguments.count; i++)
        words_add(&runner->arguments, call->arguments.items[i]);
    /* The options of diskettes also hold for one that the program names. */
    if (!check_options(call, source, err) || !options_origin(call, source, &settings.origin, err) ||
        !options_diskette(call, given[OPTION_RECORD] ? given[OPTION_RECORD] : "?",
                          &settings.diskette, err) ||
        (given[OPTION_SPEED] && !pace_parse_speed(given[OPTION_SPEED], &runner->speed, err)))
        return false;
    settings.diskette.path = given[OPTION_RECORD];
    if (given[OPTION_METRICS] && !(runner->metrics = settings.metrics =
                                       metrics_new(given[OPTION_METRICS], &runner->notes, err)))
        return false;
    runner->library = options_library(call, source, err);
    runner->runtime = runner->library ? runtime_new(&settings) : NULL;
    return runner->runtime != NULL;
}

enum verdict runner_close(struct runner *runner, bool ok, struct error *err)
{
    int status = runner->runtime ? runtime_status(runner->runtime).exit_status : 0;

    ok = ok && (!runner->runtime || runtime_check_whole(runner->runtime, err));
    runtime_free(runner->runtime);
    metrics_free(runner->metrics);
    library_free(runner->library);
    words_free(&runner->arguments);
    buffer_free(&runner->typed);
    if (runner->input > STDIN_FILENO)
        close(runner->input);
    return command_finish(runner->output, ok, err) == VERDICT_DONE ? (enum verdict)status
                                                                   : VERDICT_FAULT;
}

/* As for the other commands, a simulation without an end keeps to the clock; but not at a prompt.
 */
static void set_pace(struct runner *runner, bool interactive)
{
    struct runtime_status status = runtime_status(runner->runtime);

    if (!status.info)
        return;
    if (runner->speed < 0)
        runner->speed =
            status.info->kind == SOURCE_SIMULATED && status.end == TICK_NEVER && !interactive;
    runner->pace = pace_from(&status.info->timebase, status.now, runner->speed);
}

bool runner_enter(struct runner *runner, struct script *script, bool *may_go_on)
{
    struct faults faults = { 0 };
    bool ok = runtime_enter(runner->runtime, script, runner->library, &faults);

    if (may_go_on)
        *may_go_on &= faults.incomplete;
    if (!ok && !(may_go_on && *may_go_on))
        report(runner, &faults, false);
    if (ok)
        set_pace(runner, may_go_on != NULL);
    faults_clear(&faults);
    return ok;
}

bool runner_step(struct runner *runner)
{
    runner->due_ns = runtime_step(runner->runtime, pace_horizon(&runner->pace), runner->watch);
    return output_flush(runner->output, &(struct error){ 0 });
}

void runner_wait(struct runner *runner, int also)
{
    runner->watch[2] = (struct pollfd){ .fd = also, .events = POLLIN };
    if (runner->due_ns > 0)
        poll(runner->watch, COUNT_OF(runner->watch), clock_timeout_ms(runner->due_ns));
}
