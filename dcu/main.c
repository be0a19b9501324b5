/* dcu: the Data Collecting Unit. It does nothing but what its master, a pdu, asks for. */
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "dcu/server/options.h"
#include "dcu/server/server.h"

/*
 * A short run would spend a fifth of its time on first touching its few megabytes, a page at a
 * time. So, before anything is allocated, all threads get one heap, which starts with huge pages.
 */
static void prepare_heap(void)
{
    enum { HUGE_PAGE = 2 << 20, HEAP_START = 4 * HUGE_PAGE };

    /* The page that malloc() touches at once stays small, so it comes just before those. */
    sbrk((intptr_t)(-((uintptr_t)sbrk(0) + (size_t)getpagesize()) % HUGE_PAGE));
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE);
    mallopt(M_TOP_PAD, HEAP_START);

    void *start = sbrk(0);
    void *volatile first = malloc(1);

    madvise(start, HEAP_START, MADV_HUGEPAGE);
    free(first);
}

/* Moves the link off standard input, so that the source "-" cannot read from it. */
static bool serve_stdio(struct error *err)
{
    int in = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);

    if (in < 0 || !freopen("/dev/null", "r", stdin))
        return FAIL(err, "cannot use standard input as the link");
    return server_run(in, STDOUT_FILENO, err);
}

static void die_of_term(int number)
{
    (void)number;
    signal(SIGTERM, SIG_DFL);
    raise(SIGTERM);
}

/* timeout and systemd signal both programs at once, and the master still wants its last results. */
static void end_soon(int number)
{
    (void)number;
    signal(SIGALRM, die_of_term);
    alarm(2);
}

static bool serve_descriptor(const char *number, struct error *err)
{
    uint64_t fd = 0;

    if (!units_parse_whole(number, 3, INT32_MAX, &fd, err) ||
        fcntl((int)fd, F_SETFD, FD_CLOEXEC) != 0)
        return FAIL(err, "--link takes an open descriptor above 2");
    prepare_heap();
    signal(SIGTERM, end_soon);
    signal(SIGHUP, end_soon);
    return server_run((int)fd, (int)fd, err);
}

static void say(void *context, const char *text)
{
    struct buffer safe = { 0 };

    (void)context;
    text_add_safe(&safe, text, false);
    fprintf(stderr, "dcu: %s\n", buffer_text(&safe));
    buffer_free(&safe);
}

/* Before any thread starts, so that all of them inherit the mask. */
static int catch_stop_signals(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

static bool serve_shared(char *const *words, size_t count, struct error *err)
{
    struct shared_settings settings = { .log = &(struct notes){ .say = say } };

    return dcu_options_parse(words, count, &settings, err) &&
           shared_run(&settings, catch_stop_signals(), err);
}

static bool asks_to_listen(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (text_starts_with(argv[i], "--listen"))
            return true;
    return false;
}

static bool print(struct buffer *text, FILE *stream)
{
    fputs(buffer_text(text), stream);
    buffer_free(text);
    return fflush(stream) == 0;
}

int main(int argc, char **argv)
{
    const char *option = argc > 1 ? argv[1] : "";
    struct buffer text = { 0 };
    struct error err;
    bool ok = false;

    /* Ctrl-C is the master's business: it still wants what has been measured. */
    signal(SIGINT, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    if (argc == 2 && strcmp(option, "--help") == 0)
        dcu_options_explain(&text);
    else if (argc == 2 && strcmp(option, "--version") == 0)
        buffer_add_text(&text, "dcu (Probetop) " PROBETOP_VERSION "\n");
    else if (strcmp(option, "--complete") == 0)
        dcu_options_complete(argv + 2, (size_t)argc - 2, &text);
    if (text.size > 0)
        return print(&text, stdout) ? 0 : 2;
    if (argc == 2 && strcmp(option, "--stdio") == 0) {
        ok = serve_stdio(&err);
    } else if (argc == 3 && strcmp(option, "--link") == 0) {
        ok = serve_descriptor(argv[2], &err);
    } else if (asks_to_listen(argc, argv)) {
        ok = serve_shared(argv + 1, (size_t)argc - 1, &err);
    } else {
        dcu_options_explain(&text);
        print(&text, stderr);
        return 2;
    }
    if (!ok)
        say(NULL, err.text);
    return ok ? 0 : 2;
}
