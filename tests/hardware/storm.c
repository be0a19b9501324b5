/*
 * For the benchmark: a kernel that has a queue full of edges whenever it is asked. Linked into a
 * DCU in place of gpio_request.c, with --wrap=read,--wrap=ioctl, it leaves all that follows the
 * system call as it is. The edges go round the lines, so pulses are half of them.
 */
#include <sys/eventfd.h>
#include <sys/types.h>

#include "dcu/sources/gpio_request.h"

ssize_t __real_read(int fd, void *bytes, size_t size);
ssize_t __wrap_read(int fd, void *bytes, size_t size);
int __wrap_ioctl(int fd, unsigned long request, ...);

static _Thread_local struct {
    int fd;
    uint32_t lines, line, sequence;
    bool falling;
    uint64_t last_ns;
} storm = { .fd = -1 };

int gpio_request(const struct gpio_bank *bank, struct gpio_grant *grant, struct error *err)
{
    (void)err;
    for (uint32_t line = 0; line < bank->count; line++)
        grant->offsets[line] = line;
    storm.lines = bank->count;
    storm.last_ns = clock_now_ns();
    storm.fd = eventfd(1, EFD_CLOEXEC); /* always readable */
    return storm.fd;
}

/* The driver's only one asks for the levels, which start low. */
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
    uint64_t step_ns = (clock_now_ns() - storm.last_ns) / count;

    for (size_t i = 0; i < count; i++) {
        storm.last_ns += step_ns;
        events[i] = (struct gpio_v2_line_event){
            .timestamp_ns = storm.last_ns,
            .id = storm.falling ? GPIO_V2_LINE_EVENT_FALLING_EDGE : GPIO_V2_LINE_EVENT_RISING_EDGE,
            .offset = storm.line,
            .seqno = ++storm.sequence,
        };
        storm.line = storm.line + 1 < storm.lines ? storm.line + 1 : 0;
        storm.falling ^= storm.line == 0;
    }
    return (ssize_t)(count * sizeof *events);
}
