#include "signals-lib/results/sum.h"

bool sum_begin(struct sum *sum, const struct display *display, const struct timebase *base,
               struct error *err)
{
    sum->display = display;
    sum->base = base;
    return !sum->class->begin || sum->class->begin(sum, display, base, err);
}

bool sum_is_exact(const struct sum *sum, const struct record *part)
{
    return !sum->class->is_exact || sum->class->is_exact(sum, part);
}

bool sum_add(struct sum *sum, const struct record *part, struct error *err)
{
    return !sum->class->add || sum->class->add(sum, part, err);
}

void sum_finish(struct sum *sum, struct record *out)
{
    *out = sum->record;
    out->type = sum->class->type;
    if (sum->class->finish)
        sum->class->finish(sum, out);
}

void sum_clear(struct sum *sum)
{
    totals_free(&sum->totals);
    if (sum->class->clear)
        sum->class->clear(sum);
    else
        sum->record = (struct record){ 0 };
}
