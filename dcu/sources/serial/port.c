#include "dcu/sources/serial/port.h"

#include <errno.h>
#include <libserialport.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "isa/link/tty.h"

#define DRAIN_NS NS_PER_S

static bool configure(struct sp_port *known, uint64_t baud)
{
    return sp_set_baudrate(known, (int)baud) == SP_OK && sp_set_bits(known, 8) == SP_OK &&
           sp_set_parity(known, SP_PARITY_NONE) == SP_OK && sp_set_stopbits(known, 1) == SP_OK &&
           sp_set_flowcontrol(known, SP_FLOWCONTROL_NONE) == SP_OK &&
           sp_flush(known, SP_BUF_INPUT) == SP_OK;
}

/* Moves the claimed port over to the library, if that knows it. It follows no links itself. */
static void hand_over(struct port *port, const char *path)
{
    char *real = realpath(path, NULL);
    struct sp_port *known = NULL;

    if (real && sp_get_port_by_name(real, &known) == SP_OK) {
        flock(port->fd, LOCK_UN); /* later versions of it take this lock themselves */
        if (sp_open(known, SP_MODE_READ_WRITE) == SP_OK) {
            close(port->fd);
            sp_get_port_handle(known, &port->fd);
            port->known = known;
        } else {
            sp_free_port(known);
        }
        flock(port->fd, LOCK_EX | LOCK_NB);
    }
    free(real);
}

bool port_open(struct port *port, const char *path, uint64_t baud, struct error *err)
{
    *port = (struct port){ .fd = tty_claim(path, err) };
    if (port->fd < 0)
        return false;
    hand_over(port, path);
    if (port->known
            ? configure(port->known, baud) ||
                  FAIL(err, "%s: cannot set it to %" PRIu64 " baud; try another rate", path, baud)
            : tty_configure(port->fd, path, baud, err))
        return true;
    port_close(port);
    return false;
}

void port_close(struct port *port)
{
    if (port->known) {
        sp_close(port->known);
        sp_free_port(port->known);
    } else if (port->fd >= 0) {
        close(port->fd);
    }
    *port = (struct port){ .fd = -1 };
}

ssize_t port_read(struct port *port, struct chunk_writer *out, uint8_t *bytes, size_t size,
                  uint64_t until_ns, struct error *err)
{
    struct pollfd watch[2] = { { .fd = port->fd, .events = POLLIN } };

    while (chunk_writer_poll(out, watch, 1, until_ns) &&
           (watch->revents || clock_now_ns() < until_ns)) {
        if (!watch->revents)
            continue;

        ssize_t count = read(port->fd, bytes, size);

        if (count > 0)
            return count;
        if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
            error_set(err, "%s", count == 0 ? "it hung up" : strerror(errno));
            return -1;
        }
    }
    return 0;
}

bool port_write(struct port *port, const uint8_t *bytes, size_t size, uint64_t pause_ns,
                struct error *err)
{
    uint64_t until_ns = clock_now_ns() + DRAIN_NS;
    ssize_t count = write(port->fd, bytes, size);
    int waiting = 0;

    if (count < 0 && errno != EAGAIN)
        return FAIL(err, "%s", strerror(errno));
    /* tcdrain() would wait for ever on a USB device that has hung. */
    while (ioctl(port->fd, TIOCOUTQ, &waiting) == 0 && waiting > 0 && clock_now_ns() < until_ns)
        usleep(100);
    usleep((useconds_t)(pause_ns / 1000));
    return (count == (ssize_t)size && waiting == 0) || FAIL(err, "it takes no bytes");
}

bool port_count(const struct port *port, struct serial_icounter_struct *out)
{
    *out = (struct serial_icounter_struct){ 0 };
    return ioctl(port->fd, TIOCGICOUNT, out) == 0;
}

struct port_faults port_faults(const struct port *port)
{
    struct serial_icounter_struct counts;

    port_count(port, &counts);
    return (struct port_faults){
        .dropped = (unsigned)counts.overrun + (unsigned)counts.buf_overrun,
        .damaged = (unsigned)counts.frame + (unsigned)counts.parity + (unsigned)counts.brk,
    };
}
