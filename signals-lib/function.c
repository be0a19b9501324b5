#include "signals-lib/function.h"

#include <string.h>

static const struct function *(*const families[])(void) = {
    panel_functions,
    word_functions,
    number_functions,
    bus_functions,
};

const struct function *function_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        for (const struct function *function = families[i](); function->name; function++)
            if (index-- == 0)
                return function;
    return NULL;
}

const struct function *function_find(const char *name)
{
    size_t index = 0;

    while (function_at(index) && strcmp(function_at(index)->name, name) != 0)
        index++;
    return function_at(index);
}
