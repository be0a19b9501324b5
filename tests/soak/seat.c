#include "tests/soak/seat.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/shell.h"
#include "tests/support/test.h"

enum { KEPT = 1 << 16 };

struct seat seat_take(const char *line)
{
    struct seat seat = { 0 };

    seat.process =
        forkpty(&seat.terminal, NULL, NULL, &(struct winsize){ .ws_row = 24, .ws_col = 80 });
    if (seat.process == 0) {
        signal(SIGHUP, SIG_DFL);
        signal(SIGINT, SIG_DFL);
        setenv("TERM", "xterm-256color", 1);
        execl("/bin/sh", "sh", "-c", line, (char *)NULL);
        _exit(127);
    }
    REQUIRE(seat.process > 0, "cannot start %s", line);
    fcntl(seat.terminal, F_SETFD, FD_CLOEXEC);
    fcntl(seat.terminal, F_SETFL, O_NONBLOCK);
    return seat;
}

bool seat_read(struct seat *seat)
{
    ssize_t count = 0;

    if (seat->terminal < 0)
        return false;
    if (seat->drawn.size > 2 * (size_t)KEPT)
        buffer_drop(&seat->drawn, seat->drawn.size - KEPT);
    while ((count = read(seat->terminal, buffer_room(&seat->drawn, KEPT), KEPT)) > 0)
        seat->drawn.size += (size_t)count;
    return count < 0 && errno == EAGAIN;
}

bool seat_has_shown(struct seat *seat, const char *text)
{
    return memmem(buffer_text(&seat->drawn), seat->drawn.size, text, strlen(text)) != NULL;
}

void seat_type(const struct seat *seat, const char *keys)
{
    assert_int_equal(write(seat->terminal, keys, strlen(keys)), strlen(keys));
}

void seat_hang_up(struct seat *seat)
{
    if (seat->terminal >= 0)
        close(seat->terminal);
    seat->terminal = -1;
}

int seat_leave(struct seat *seat)
{
    int status = shell_finish(seat->process, 0);

    seat_hang_up(seat);
    buffer_free(&seat->drawn);
    return status;
}
