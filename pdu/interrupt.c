#include "pdu/interrupt.h"

#include <signal.h>

static volatile sig_atomic_t pending;

static void note_interrupt(int number)
{
    (void)number;
    pending = 1;
}

/* A signal that was ignored, as under nohup or in a background job, stays so. */
static void install(int flags)
{
    static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
    struct sigaction action = { .sa_handler = note_interrupt, .sa_flags = flags };
    struct sigaction before;

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
}

void interrupt_catch(void)
{
    install((int)SA_RESETHAND);
}

void interrupt_keep_catching(void)
{
    install(0);
}

bool interrupt_is_pending(void)
{
    return pending;
}

bool interrupt_is_absent(void *unused)
{
    (void)unused;
    return !pending;
}
