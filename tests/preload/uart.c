/* For LD_PRELOAD: gives a pseudo-terminal what a real port has. tests/support/uart.h tells how. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/support/uart.h"

int pretend_ioctl(int fd, unsigned long request, void *argument) __asm__("ioctl");
ssize_t pretend_write(int fd, const void *bytes, size_t size) __asm__("write");
char *pretend_realpath(const char *path, char *out) __asm__("realpath");

static bool load(struct uart *uart)
{
    int fd = open("uart", O_RDONLY | O_CLOEXEC);
    bool ok = fd >= 0 && read(fd, uart, sizeof *uart) == (ssize_t)sizeof *uart;

    if (fd >= 0)
        close(fd);
    return ok;
}

int pretend_ioctl(int fd, unsigned long request, void *argument)
{
    struct uart uart;

    if ((request != TIOCMGET && request != TIOCGICOUNT && request != TIOCMBIS &&
         request != TIOCMBIC) ||
        !isatty(fd) || !load(&uart))
        return (int)syscall(SYS_ioctl, fd, request, argument);
    if (request == TIOCMGET)
        memcpy(argument, &uart.lines, sizeof uart.lines);
    if (request == TIOCGICOUNT)
        memcpy(argument, &uart.counts, sizeof uart.counts);
    return 0;
}

ssize_t pretend_write(int fd, const void *bytes, size_t size)
{
    uint8_t packet[1 + UART_PACKET_MAX] = { (uint8_t)size };

    if (size > UART_PACKET_MAX || !isatty(fd))
        return syscall(SYS_write, fd, bytes, size);
    memcpy(packet + 1, bytes, size);
    return syscall(SYS_write, fd, packet, 1 + size) < 0 ? -1 : (ssize_t)size;
}

char *pretend_realpath(const char *path, char *out)
{
    static const char ports[] = "/sys/dev/char/";
    bool ours = strncmp(path, ports, strlen(ports)) == 0;
    char *real = canonicalize_file_name(ours ? strchr(path + strlen(ports), '/') + 1 : path);

    if (!out || !real)
        return real;
    memcpy(out, real, strlen(real) + 1);
    free(real);
    return out;
}
