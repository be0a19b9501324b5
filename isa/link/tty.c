#include "isa/link/tty.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "base/device.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

static const char baud_key[] = ",baud=";

static speed_t find_speed(uint64_t baud)
{
    static const struct {
        uint32_t baud;
        speed_t speed;
    } speeds[] = {
        { 300, B300 },         { 1200, B1200 },       { 2400, B2400 },       { 4800, B4800 },
        { 9600, B9600 },       { 19200, B19200 },     { 38400, B38400 },     { 57600, B57600 },
        { 115200, B115200 },   { 230400, B230400 },   { 460800, B460800 },   { 500000, B500000 },
        { 921600, B921600 },   { 1000000, B1000000 }, { 1500000, B1500000 }, { 2000000, B2000000 },
        { 3000000, B3000000 }, { 4000000, B4000000 },
    };

    for (size_t i = 0; i < COUNT_OF(speeds); i++)
        if (speeds[i].baud == baud)
            return speeds[i].speed;
    return B0;
}

int tty_claim(const char *path, struct error *err)
{
    int fd = open(path, O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) != 0)
        device_explain(path, errno, err);
    else if (!isatty(fd))
        error_set(err, "%s is not a serial port; name one that \"pdu devices\" lists", path);
    else
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

bool tty_configure(int fd, const char *path, uint64_t baud, struct error *err)
{
    speed_t speed = find_speed(baud);
    struct termios modes;

    if (speed == B0)
        return FAIL(err, "%s: baud=%" PRIu64 " is not a standard rate; give one such as 115200",
                    path, baud);
    if (tcgetattr(fd, &modes) == 0) {
        cfmakeraw(&modes);
        modes.c_iflag &= ~(tcflag_t)IXOFF;
        modes.c_cflag = (modes.c_cflag | CLOCAL | CREAD) & ~(tcflag_t)(CSTOPB | CRTSCTS);
        cfsetspeed(&modes, speed);
        if (tcsetattr(fd, TCSANOW, &modes) == 0 && tcflush(fd, TCIFLUSH) == 0)
            return true;
    }
    return FAIL(err, "%s: cannot set it to %" PRIu64 " baud: %s; try another rate", path, baud,
                strerror(errno));
}

bool tty_is_named(const char *name)
{
    struct stat status;

    if (stat(name, &status) == 0)
        return S_ISCHR(status.st_mode);
    return strstr(name, baud_key) || text_starts_with(name, "/dev/tty") ||
           text_starts_with(name, "/dev/serial");
}

int tty_open(const char *name, uint64_t *baud, struct error *err)
{
    const char *setting = strstr(name, baud_key);

    *baud = TTY_BAUD_DEFAULT;
    if (setting && !units_parse_whole(setting + strlen(baud_key), 1, UINT32_MAX, baud, err)) {
        error_prefix(err, "baud");
        return -1;
    }

    char *path = memory_slice(name, setting ? (size_t)(setting - name) : strlen(name));
    int fd = tty_claim(path, err);

    if (fd >= 0 && !tty_configure(fd, path, *baud, err)) {
        close(fd);
        fd = -1;
    }
    free(path);
    return fd;
}
