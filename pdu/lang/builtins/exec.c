/* exec: a command, with no shell. The program waits for it, and its host does not. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pdu/lang/builtins/actions.h"
#include "pdu/lang/runtime/state.h"
#include "pdu/lang/vm/show.h"

enum { COMMAND_OUTPUT_MAX = 1 << 16 };

/* Its input is not ours, which may be the source. Returns an errno. */
static int spawn(struct runtime *runtime, const word_list *words)
{
    const struct host *host = &runtime->settings.host;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t ignored;

    sigemptyset(&ignored);
    sigaddset(&ignored, SIGPIPE);
    sigaddset(&ignored, SIGXFSZ);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (host->flush)
        host->flush(host->context);
    else
        runtime->child.output = memfd_create("output", MFD_CLOEXEC);
    for (int fd = STDOUT_FILENO; !host->flush && fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_adddup2(&actions, runtime->child.output, fd);

    int failure = posix_spawnp(&runtime->child.id, words->items[0], &actions, &attributes,
                               words->items, environ);

    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (failure)
        runtime->child.id = 0;
    return failure;
}

static bool start_command(struct call *call)
{
    const struct list *list = call->args[0].list;
    word_list words = { 0 };
    bool ok = list->of.count > 0 || FAIL(call->err, "this list names no command");

    for (size_t i = 0; ok && i < list->of.count; i++) {
        struct buffer word = { 0 };

        ok = show_value(&word, list->of.items[i], &call->runtime->scale, call->err);
        words_add(&words, buffer_text(&word));
        buffer_free(&word);
    }
    ARRAY_PUSH(words, NULL);

    int failure = ok ? spawn(call->runtime, &words) : 0;

    if (failure)
        notes_say(call->runtime->settings.host.notes, "cannot run \"%.200s\": %s", words.items[0],
                  strerror(failure));
    words_free(&words);
    return ok;
}

static void pass_output_on(struct runtime *runtime)
{
    const struct host *host = &runtime->settings.host;
    struct buffer text = { 0 };
    ssize_t size =
        pread(runtime->child.output, buffer_room(&text, COMMAND_OUTPUT_MAX), COMMAND_OUTPUT_MAX, 0);

    text.size = size > 0 ? (size_t)size - (text.bytes[size - 1] == '\n') : 0;
    if (size > 0)
        host->print(host->context, buffer_text(&text), TICK_NEVER);
    buffer_free(&text);
}

void builtins_end_child(struct runtime *runtime)
{
    if (runtime->child.id) {
        kill(runtime->child.id, SIGKILL);
        waitpid(runtime->child.id, NULL, 0);
    }
    if (runtime->child.output >= 0)
        close(runtime->child.output);
    runtime->child.id = 0;
    runtime->child.output = -1;
}

BUILTIN(exec)
{
    struct runtime *runtime = call->runtime;
    int status = 1;
    bool ok = call_needs(call, 0, TYPE_LIST);

    if (!ok || (!runtime->child.id && !actions_claim(call, &ok)))
        return ok;
    if (!runtime->child.id && !start_command(call))
        return false;
    if (runtime->child.id && waitpid(runtime->child.id, &status, WNOHANG) == 0)
        return call_halts(call, HALT_AGAIN);
    runtime->child.id = 0;
    if (runtime->child.output >= 0)
        pass_output_on(runtime);
    builtins_end_child(runtime);
    actions_settle(call, status == 0);
    return call_gives(call, VALUE_TRUTH(status == 0));
}
