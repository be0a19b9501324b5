/* dcu: the Data Collecting Unit. It does nothing but what its master, a pdu, asks for. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "dcu/server.h"
#include "dcu/shared.h"
#include "isa/opcodes.h"

static const char usage[] =
    "usage: dcu --link FD             serve a PDU on a descriptor; pdu starts it this way\n"
    "       dcu --stdio               serve a PDU on standard input and output\n"
    "       dcu --listen PATH SOURCE  share SOURCE with PDUs that name it dcu:PATH\n"
    "PATH is a socket to make, or a serial port as DEVICE[,baud=N]. With --listen:\n"
    "  --group NAME     that group may connect too, and not only you\n"
    "  --allow-outputs  clients may set outputs and levels, and call actuators\n"
    "  --backlog SIZE   how far a client may fall behind before it gets a gap (32MiB)\n"
    "  --raw N          the input is bare samples of N probes\n"
    "  --rate RATE      the sample rate of input that states none\n"
    "  --threshold VOLTS, --hysteresis, --columns, --time-unit, --decimal, --dates\n"
    "                   how to read a capture, as \"pdu help probes\" explains\n"
    "The DCU is Probetop's data collecting unit. To measure something, run pdu.\n";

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

static bool take_value(const char *option, const char *value, struct shared_settings *out,
                       struct error *err)
{
    if (strcmp(option, "raw") == 0)
        return units_parse_whole(value, 1, ISA_RAW_PROBES, &out->options.raw, err);
    if (strcmp(option, "rate") == 0)
        return units_parse_rate(value, &out->options.rate, err);
    if (hints_find(option) < HINTS)
        return hints_set(&out->options.hints, hints_find(option), value, err);
    if (strcmp(option, "backlog") == 0)
        return units_parse_size(value, &out->options.backlog, err);
    *(strcmp(option, "group") == 0 ? &out->group : &out->path) = value;
    return true;
}

static bool take_word(struct word_reader *reader, struct shared_settings *out, struct error *err)
{
    if (!*reader->option && !out->source) {
        out->source = reader->word;
        return true;
    }
    if (strcmp(reader->option, "allow-outputs") == 0) {
        out->outputs = true;
        return words_value(reader, NULL, err) != NULL;
    }
    if (!*reader->option || (hints_find(reader->option) == HINTS &&
                             !text_is_one_of(reader->option, "listen group backlog raw rate")))
        return FAIL(err, "\"%.60s\" has no place here; \"dcu --help\" shows the usage",
                    reader->word);

    const char *value = words_value(reader, "VALUE", err);

    return value &&
           (take_value(reader->option, value, out, err) || FAIL_AT(err, "--%s", reader->option));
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
    struct word_reader reader = { .words = words, .count = count };
    struct shared_settings settings = { .log = &(struct notes){ .say = say } };

    while (words_next(&reader))
        if (!take_word(&reader, &settings, err))
            return false;
    if (!settings.path || !settings.source)
        return FAIL(err, "an argument is missing; write: dcu --listen PATH SOURCE");
    return shared_run(&settings, catch_stop_signals(), err);
}

static bool asks_to_listen(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (text_starts_with(argv[i], "--listen"))
            return true;
    return false;
}

int main(int argc, char **argv)
{
    const char *option = argc > 1 ? argv[1] : "";
    struct error err;
    bool sound = false;

    /* Ctrl-C is the master's business: it still wants what has been measured. */
    signal(SIGINT, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    if (argc == 2 && (strcmp(option, "--help") == 0 || strcmp(option, "--version") == 0)) {
        fputs(strcmp(option, "--help") == 0 ? usage : "dcu (Probetop) " PROBETOP_VERSION "\n",
              stdout);
        return fflush(stdout) == 0 ? 0 : 2;
    }
    if (argc == 2 && strcmp(option, "--stdio") == 0) {
        sound = serve_stdio(&err);
    } else if (argc == 3 && strcmp(option, "--link") == 0) {
        sound = serve_descriptor(argv[2], &err);
    } else if (asks_to_listen(argc, argv)) {
        sound = serve_shared(argv + 1, (size_t)argc - 1, &err);
    } else {
        fputs(usage, stderr);
        return 2;
    }
    if (!sound)
        say(NULL, err.text);
    return sound ? 0 : 2;
}
