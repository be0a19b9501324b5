/* dcu: the Data Collecting Unit. It does nothing but what its master, a pdu, asks for. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "dcu/server.h"

static const char usage[] =
    "usage: dcu --link FD    serve a PDU on a descriptor; pdu starts it this way\n"
    "       dcu --stdio      serve a PDU on standard input and output\n"
    "The DCU is Probetop's data collecting unit. To measure something, run pdu.\n";

/* Moves the link off standard input, so that the source "-" cannot read from it. */
static bool serve_stdio(struct error *err)
{
    int in = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);

    if (in < 0 || !freopen("/dev/null", "r", stdin))
        return FAIL(err, "cannot use standard input as the link");
    return server_run(in, STDOUT_FILENO, err);
}

static bool serve_descriptor(const char *number, struct error *err)
{
    uint64_t fd = 0;

    if (!units_parse_whole(number, 3, INT32_MAX, &fd, err) ||
        fcntl((int)fd, F_SETFD, FD_CLOEXEC) != 0)
        return FAIL(err, "--link takes an open descriptor above 2");
    return server_run((int)fd, (int)fd, err);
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
    } else {
        fputs(usage, stderr);
        return 2;
    }
    if (!sound)
        fprintf(stderr, "dcu: %s\n", err.text);
    return sound ? 0 : 2;
}
