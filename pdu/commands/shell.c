/* pdu shell: the measurement language at a readline prompt. On a live source, rules run meanwhile.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

#include "base/text.h"
#include "frames/widgets/choices.h"
#include "pdu/commands/runner.h"
#include "pdu/lang/builtins/manual.h"
#include "pdu/os/folders.h"
#include "pdu/os/interrupt.h"

enum { HISTORY_LINES = 1000 };

/* Readline's state is global, so the shell's is too. */
static struct runner runner;
static struct buffer piece; /* the lines of a block that is still open */
static word_list matches;
static char *entered;
static bool has_entered, hidden;

static char *next_match(const char *text, int index)
{
    (void)text;
    return (size_t)index < matches.count ? memory_text(matches.items[index]) : NULL;
}

static char **complete(const char *text, int start, int end)
{
    const struct scope *scope = runtime_status(runner.runtime).scope;

    (void)start;
    (void)end;
    rl_attempted_completion_over = 1;
    rl_completion_append_character = '\0';
    words_free(&matches);
    runtime_complete(runner.runtime, text, &matches);
    if (scope)
        choices_complete(scope, text, &matches);
    return rl_completion_matches(text, next_match);
}

static void take_line(char *line)
{
    entered = line;
    has_entered = true;
    rl_callback_handler_remove();
}

static void hide_prompt(void)
{
    if (!hidden) {
        rl_clear_visible_line();
        fflush(rl_outstream);
    }
    hidden = true;
}

/* False if it is over. Only a live source goes on by itself. */
static bool idle(void)
{
    struct runtime_status status = runtime_status(runner.runtime);

    if (status.info->kind == SOURCE_LIVE) {
        runner_step(&runner);
    } else {
        runner.watch[0].fd = runner.watch[1].fd = -1;
        runner.due_ns = clock_now_ns() + NS_PER_S;
    }
    return !runtime_status(runner.runtime).over;
}

static char *edit_line(void)
{
    has_entered = false;
    entered = NULL;
    runner.make_way = hide_prompt;
    rl_callback_handler_install(piece.size ? "...> " : "pdu> ", take_line);
    while (!has_entered && !interrupt_is_pending() && idle()) {
        if (hidden)
            rl_forced_update_display();
        hidden = false;
        runner_wait(&runner, runner.input);
        if (poll(&runner.watch[2], 1, 0) > 0)
            rl_callback_read_char();
    }
    runner.make_way = NULL;
    if (!has_entered) {
        rl_free_line_state();
        rl_callback_sigcleanup();
        rl_callback_handler_remove();
    }
    if (!entered && !hidden)
        rl_crlf();
    if (entered && entered[strspn(entered, " \t")])
        add_history(entered);
    return entered;
}

static char *read_plain_line(void)
{
    char *line = NULL;

    while (runner_read_line(&runner, &line) == REPLY_LATER && !interrupt_is_pending() && idle())
        runner_wait(&runner, runner.input);
    return line;
}

/* Ctrl-C breaks the piece off. False where the shell must end. */
static bool run_piece(bool to_the_end)
{
    for (struct runtime_status status = { 0 }; !status.over && (to_the_end || !status.idle);) {
        bool writes = runner_step(&runner);

        if (!to_the_end && interrupt_dismiss()) {
            runtime_cancel(runner.runtime);
            notes_say(&runner.notes, "broken off");
        } else if (!writes || interrupt_is_pending()) {
            return false;
        }
        status = runtime_status(runner.runtime);
        if (to_the_end || !status.idle)
            runner_wait(&runner, -1);
    }
    return !runtime_status(runner.runtime).over;
}

static bool obey(char *line)
{
    const char *text = text_trim(line);
    bool may_go_on = true;

    if (!piece.size && (strcmp(text, "help") == 0 || text_starts_with(text, "help "))) {
        manual_explain(text + strlen("help") + strspn(text + strlen("help"), " "),
                       &runner.output->text);
        return output_flush(runner.output, &(struct error){ 0 });
    }
    if (!piece.size && strcmp(text, "quit") == 0)
        return false;
    buffer_printf(&piece, "%s\n", line);

    bool ok = runner_enter(&runner, script_new("prompt", buffer_text(&piece)), &may_go_on);

    piece.size = may_go_on ? piece.size : 0;
    return !ok || run_piece(false);
}

static void converse(bool on_terminal)
{
    for (bool more = true; more;) {
        char *line = on_terminal ? edit_line() : read_plain_line();

        if (!line && on_terminal && interrupt_dismiss())
            piece.size = 0;
        else
            more = line && obey(line);
        free(line);
    }
    if (piece.size)
        runner_enter(&runner, script_new("prompt", buffer_text(&piece)), &(bool){ false });
}

static void converse_on_terminal(bool restricted)
{
    static char breaks[] = " \t!&|^(){}[],<>=+-*/\"";
    char *path = restricted ? NULL : folders_state_file("shell-history", true);

    rl_readline_name = "pdu";
    rl_catch_signals = 0;
    rl_instream = runner.input == STDIN_FILENO ? stdin : fopen("/dev/tty", "re");
    rl_outstream = stderr;
    rl_attempted_completion_function = complete;
    rl_completer_word_break_characters = breaks;
    stifle_history(HISTORY_LINES);
    if (path)
        read_history(path);
    fputs("Type help for the language, and Ctrl-D to leave. Tab completes.\n", stderr);
    converse(true);
    if (path)
        write_history(path);
    free(path);
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    const char *source = call->arguments.count > 1 ? call->arguments.items[1] : "sim:dualcpu";

    if (!runner_open(&runner, call, source, 2, true, err))
        return runner_close(&runner, false, err);
    *err->text = '\0';

    bool ok = runner_enter(&runner, script_new("prompt", ""), &(bool){ false });

    if (ok && run_piece(false)) {
        if (isatty(runner.input))
            converse_on_terminal(call->options[OPTION_RESTRICTED] != NULL);
        else
            converse(false);
        if (!runtime_status(runner.runtime).over)
            runtime_end(runner.runtime);
        run_piece(true);
    }
    buffer_free(&piece);
    words_free(&matches);
    return runner_close(&runner, ok && (isatty(runner.input) || !runner.has_failed), err);
}

const struct command shell_command = {
    .name = "shell",
    .synopsis = "[SOURCE] [-- ARGUMENT...]",
    .summary = "the measurement language at a prompt",
    .example = "pdu shell run.vcd",
    .most = SIZE_MAX,
    .groups = RUNNER_GROUPS,
    .run = run,
    .display_options = COMMAND_TAKES(INTERVAL),
    .instead = "a program says what it measures",
};
