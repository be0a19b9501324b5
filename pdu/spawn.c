/* Starts a DCU as a child, with the link on a socket pair and standard input passed on. */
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
#include "pdu/master.h"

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
static int start(char *path, int link, pid_t *child)
{
    char option[] = "--link";
    struct label number = label_printf("%d", link);
    char *arguments[] = { path, option, number.text, NULL };
    posix_spawnattr_t attributes;
    sigset_t blocked;

    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    fcntl(link, F_SETFD, 0);

    int failure = posix_spawnp(child, path, NULL, &attributes, arguments, environ);

    posix_spawnattr_destroy(&attributes);
    return failure;
}

struct master *master_spawn(const struct master_settings *settings, struct error *err)
{
    int ends[2];
    pid_t child = 0;

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set(err, "cannot make a link to the DCU: %s", strerror(errno));
        return NULL;
    }

    char *path = find_dcu();
    int failure = start(path, ends[1], &child);

    free(path);
    close(ends[1]);
    if (!failure)
        return master_new(ends[0], ends[0], child, settings);
    close(ends[0]);
    error_set(err, "cannot start the DCU: %s; put the program dcu beside pdu, or on PATH",
              strerror(failure));
    return NULL;
}
