#include "dcu/engine/panel/cadence.h"

#include <math.h>

#include "isa/record.h"

enum { CHANGES_MAX = 1 << 18 };

static void send_last(struct cadence *cadence)
{
    cadence->sent = cadence->last;
    cadence->least = 0;
    cadence->most = HUGE_VAL;
    record_encode(cadence->outbox, &(struct record){ .type = RECORD_CYCLE,
                                                     .start = cadence->sent.cycle,
                                                     .end = cadence->sent.cycle,
                                                     .number = cadence->sent.tick });
}

void cadence_add(struct cadence *cadence, uint64_t cycle, uint64_t tick, double tolerance)
{
    double cycles = (double)(cycle - cadence->sent.cycle);
    double ticks = (double)(tick - cadence->sent.tick);

    if (cycles > 1 && (ticks < cadence->least * cycles || ticks > cadence->most * cycles)) {
        send_last(cadence);
        if (++cadence->changes == CHANGES_MAX) {
            cadence->outbox = NULL;
            return;
        }
        cycles = 1;
        ticks = (double)(tick - cadence->sent.tick);
    }
    cadence->last = (struct cadence_point){ cycle, tick };
    if (cycle == 0) {
        send_last(cadence);
        return;
    }
    if (ticks - tolerance > cadence->least * cycles)
        cadence->least = (ticks - tolerance) / cycles;
    if (ticks + tolerance < cadence->most * cycles)
        cadence->most = (ticks + tolerance) / cycles;
}

void cadence_flush(struct cadence *cadence)
{
    if (cadence->last.cycle > cadence->sent.cycle)
        send_last(cadence);
}
