/* For LD_PRELOAD. Gives a pseudo-terminal modem lines, with RTS tied to CTS and DTR to DSR. */
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int outputs;

int ioctl(int fd, unsigned long request, ...)
{
    va_list args;

    va_start(args, request);

    int *bits = va_arg(args, int *);
    int now = outputs;

    va_end(args);
    if (request == TIOCMBIS)
        outputs |= *bits;
    else if (request == TIOCMBIC)
        outputs &= ~*bits;
    else if (request == TIOCMGET)
        *bits = now | (now & TIOCM_RTS ? TIOCM_CTS : 0) | (now & TIOCM_DTR ? TIOCM_DSR : 0);
    else
        return (int)syscall(SYS_ioctl, fd, request, bits);
    return 0;
}
