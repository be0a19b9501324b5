#include "frames/diagnosis.h"

#include <string.h>

const char *const part_names[PARTS] = {
    [PART_NONE] = "none",         [PART_LINK] = "link",       [PART_PANEL] = "panel",
    [PART_COUNTERS] = "counters", [PART_TIMER] = "timer",     [PART_WORDMAP] = "wordmap",
    [PART_STATE] = "state",       [PART_KERNELS] = "kernels", [PART_TABLES] = "tables",
    [PART_BUFFERS] = "buffers",   [PART_BUSES] = "buses",
};

enum part part_find(const char *name)
{
    enum part part = PART_NONE;

    while (part < PARTS && strcmp(part_names[part], name) != 0)
        part++;
    return part;
}
