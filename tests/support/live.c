#include "tests/support/live.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#include "base/lines.h"
#include "base/units.h"
#include "tests/support/test.h"

pid_t live_listen(const char *arguments)
{
    pid_t dcu = shell_start("exec dcu --listen link %s 2>log", arguments);

    shell_eventually("pdu probes dcu:link");
    return dcu;
}

pid_t live_follow(const char *name, const char *arguments)
{
    unlink(name); /* a test that failed may have left its pdu writing there */

    pid_t pdu = shell_start("exec pdu %s --format json >%s 2>%s.err", arguments, name, name);

    shell_eventually("cat %s.err >&2; grep -q '\"type\":\"source\"' %s", name, name);
    return pdu;
}

void live_await_more(const char *name, const char *text, unsigned count)
{
    unsigned long before = strtoul(shell_run(-1, "grep -cF '%s' %s", text, name).out, NULL, 10);

    shell_eventually("test $(grep -cF '%s' %s) -ge %lu", text, name, before + count);
}

static double field(const char *record, const char *name)
{
    struct label key = label_printf("\"%s\":", name);
    const char *place = strstr(record, key.text);

    REQUIRE(place, "no %s in %s", name, record);
    return strtod(place + strlen(key.text), NULL);
}

struct live_totals live_total(const char *name, const char *signal)
{
    struct live_totals totals = { 0 };
    struct error err;
    char *text = lines_read_file(name, &err);
    char *rest = text;

    REQUIRE(text, "%s", err.text);
    for (const char *record = NULL; (record = lines_next(&rest));) {
        if (strstr(record, "\"type\":\"gap\"")) {
            totals.gaps++;
            totals.gap_length += field(record, "length");
        } else if (strstr(record, label_printf("\"signal\":\"%s\"", signal).text)) {
            totals.intervals++;
            totals.pulses += (uint64_t)field(record, "pulses");
            totals.length += field(record, "length");
            totals.covered += field(record, "covered");
            totals.active += field(record, "active");
        }
    }
    free(text);
    return totals;
}

/* The far side stays open here too, or the near one would hang up between two users of the port. */
struct pty pty_plug(const char *link)
{
    struct pty pty = { .near = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), .link = link };
    struct termios modes;

    REQUIRE(pty.near >= 0 && unlockpt(pty.near) == 0, "cannot make a pseudo-terminal");
    pty.far = open(ptsname(pty.near), O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_int_equal(tcgetattr(pty.far, &modes), 0);
    cfmakeraw(&modes);
    assert_int_equal(tcsetattr(pty.far, TCSANOW, &modes), 0);
    unlink(link);
    assert_int_equal(symlink(ptsname(pty.near), link), 0);
    return pty;
}

void pty_unplug(struct pty *pty)
{
    unlink(pty->link);
    close(pty->near);
    close(pty->far);
}

void pty_write(const struct pty *pty, const void *bytes, size_t size)
{
    assert_int_equal(write(pty->near, bytes, size), size);
}
