#include "pdu/os/interrupt.h"

#include <signal.h>
#include <stdatomic.h>

#include "base/clock.h"

/* timeout signals the program and then its group, and that is one interrupt, not two. */
#define SAME_INTERRUPT_NS (200 * NS_PER_MS)

static atomic_uint_least64_t first_ns;
static atomic_bool never_kill, only_control_c = true;

static void note_interrupt(int number)
{
    uint64_t now_ns = clock_now_ns();

    if (number != SIGINT)
        only_control_c = false;
    if (first_ns == 0) {
        first_ns = now_ns;
    } else if (!never_kill && now_ns - first_ns > SAME_INTERRUPT_NS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

/* A signal that was ignored, as under nohup or in a background job, stays so. */
void interrupt_catch(void)
{
    static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
    struct sigaction action = { .sa_handler = note_interrupt };
    struct sigaction before;

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
}

void interrupt_keep_catching(void)
{
    never_kill = true;
}

bool interrupt_is_pending(void)
{
    return first_ns != 0;
}

bool interrupt_dismiss(void)
{
    return only_control_c && atomic_exchange(&first_ns, 0) != 0;
}

bool interrupt_is_absent(void *unused)
{
    (void)unused;
    return first_ns == 0;
}
