#include "dcu/kernels/kernels.h"

#include <stdlib.h>
#include <string.h>

const struct kernels *kernels_available(size_t index)
{
    const struct kernels *const all[] = { kernels_avx512(), kernels_avx2(), &kernels_portable };

    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i] && index-- == 0)
            return all[i];
    return NULL;
}

const struct kernels *kernels_best(void)
{
    const char *name = getenv("PROBETOP_KERNELS");

    for (size_t i = 0; name && kernels_available(i); i++)
        if (strcmp(kernels_available(i)->name, name) == 0)
            return kernels_available(i);
    return kernels_available(0);
}
