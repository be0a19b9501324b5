/*
 * Starts a DCU as a child, with the link on a socket pair. Our own gets standard input passed on;
 * a command that starts one elsewhere has the link as its standard input and output.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "base/words.h"
#include "pdu/client/master.h"

static char *find_dcu(void)
{
    char self[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", self, sizeof self);
    const char *slash = length > 0 ? memrchr(self, '/', (size_t)length) : NULL;
    char *beside = slash ? memory_format("%.*s/dcu", (int)(slash - self), self) : NULL;

    if (beside && access(beside, X_OK) == 0)
        return beside;
    free(beside);
    return memory_text("dcu");
}

/* SIGINT stays blocked in the child, so a Ctrl-C cannot end it before it ignores that signal. */
static int start(char *const *arguments, int link, bool on_stdio, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t blocked;

    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    if (on_stdio) {
        posix_spawn_file_actions_adddup2(&actions, link, STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, link, STDOUT_FILENO);
    } else {
        fcntl(link, F_SETFD, 0);
    }

    int failure = posix_spawnp(child, arguments[0], &actions, &attributes, arguments, environ);

    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

/* Adds the option that names the link to `words`, and runs them. On failure errno is set. */
static struct master *launch(word_list *words, bool on_stdio,
                             const struct master_settings *settings)
{
    int ends[2];
    pid_t child = 0;

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    words_add(words, on_stdio ? "--stdio" : "--link");
    if (!on_stdio)
        words_add(words, label_printf("%d", ends[1]).text);
    ARRAY_PUSH(*words, NULL);

    int failure = start(words->items, ends[1], on_stdio, &child);

    close(ends[1]);
    if (!failure)
        return master_new(ends[0], ends[0], child, settings);
    close(ends[0]);
    errno = failure;
    return NULL;
}

struct master *master_spawn(const struct master_settings *settings, struct error *err)
{
    word_list words = { 0 };

    ARRAY_PUSH(words, find_dcu());

    struct master *master = launch(&words, false, settings);

    if (!master)
        error_set(err, "cannot start the DCU: %s; put the program dcu beside pdu, or on PATH",
                  strerror(errno));
    words_free(&words);
    return master;
}

struct master *master_spawn_via(const char *command, const struct master_settings *settings,
                                struct error *err)
{
    struct master_settings remote = *settings;
    struct master *master = NULL;
    word_list words = { 0 };

    remote.unreached = "see that the --via command, with \"dcu --version\" after it, works";
    if (words_split(command, &words, err) &&
        (words.count > 0 || FAIL(err, "the command is empty; give one such as 'ssh pi'"))) {
        words_add(&words, "dcu");
        master = launch(&words, true, &remote);
        if (!master)
            error_set(err, "cannot run \"%.200s\": %s; check the command", words.items[0],
                      strerror(errno));
    }
    if (!master)
        error_prefix(err, "--via");
    words_free(&words);
    return master;
}
