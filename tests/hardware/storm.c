/*
 * For the benchmark: a kernel that has a queue full of edges whenever it is asked. Linked into a
 * DCU in place of gpio/request.c, with --wrap=read,--wrap=ioctl, it leaves all that follows the
 * system call as it is. The edges go round the lines, so pulses are half of them.
 *
 * A chip called "calm" has an edge on its first line only every few milliseconds instead.
 */
#include <string.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <sys/types.h>

#include "dcu/sources/gpio/request.h"

ssize_t __real_read(int fd, void *bytes, size_t size);
ssize_t __wrap_read(int fd, void *bytes, size_t size);
int __wrap_ioctl(int fd, unsigned long request, ...);

#define CALM_NS UINT64_C(7300000)

static struct {
    int fd;
    uint32_t lines, line, sequence;
    bool falling, calm;
    uint64_t last_ns;
} storm = { .fd = -1 };

int gpio_request(const struct gpio_bank *bank, struct gpio_grant *grant, struct error *err)
{
    (void)err;
    for (uint32_t line = 0; line < bank->count; line++)
        grant->offsets[line] = line;
    storm.lines = bank->count;
    storm.last_ns = clock_now_ns();
    storm.calm = strcmp(bank->chip, "calm") == 0;
    storm.fd = storm.calm ? timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)
                          : eventfd(1, EFD_CLOEXEC); /* always readable */
    if (storm.calm)
        timerfd_settime(storm.fd, 0, &(struct itimerspec){ { 0, CALM_NS }, { 0, CALM_NS } }, NULL);
    return storm.fd;
}

/* The driver asks for the levels, which start low, and sets outputs. */
int __wrap_ioctl(int fd, unsigned long request, ...)
{
    (void)request;
    return fd == storm.fd ? 0 : -1;
}

/* They are spread over the time since the last read, and one short of an overflow. */
ssize_t __wrap_read(int fd, void *bytes, size_t size)
{
    if (fd != storm.fd)
        return __real_read(fd, bytes, size);

    struct gpio_v2_line_event *events = bytes;
    size_t count = size / sizeof *events - 1;
    uint64_t step_ns = storm.calm ? CALM_NS : (clock_now_ns() - storm.last_ns) / count;
    uint64_t expired = 0;

    if (storm.calm)
        count = __real_read(fd, &expired, sizeof expired) > 0 ? MIN(expired, count) : 0;

    for (size_t i = 0; i < count; i++) {
        storm.last_ns += step_ns;
        events[i] = (struct gpio_v2_line_event){
            .timestamp_ns = storm.last_ns,
            .id = storm.falling ? GPIO_V2_LINE_EVENT_FALLING_EDGE : GPIO_V2_LINE_EVENT_RISING_EDGE,
            .offset = storm.line,
            .seqno = ++storm.sequence,
        };
        storm.line = storm.line + 1 < storm.lines && !storm.calm ? storm.line + 1 : 0;
        storm.falling ^= storm.line == 0;
    }
    return (ssize_t)(count * sizeof *events);
}
