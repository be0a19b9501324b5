#include "dcu/sources/formats/vcd_dumpall.h"

#include <string.h>
#include <zlib.h>

struct dumpall_value {
    uLong checksum;
    uint64_t repeated_at; /* the number of the timestamp, from 1 */
};

void dumpall_init(struct dumpall *dumpall, const struct vcd_codes *codes)
{
    bool has_events = false;

    *dumpall = (struct dumpall){ .codes = codes, .timestamps = 1 };
    for (size_t i = 0; i < codes->capacity; i++) {
        const struct vcd_variable *variable = &codes->places[i];

        has_events |= variable->key && variable->kind == PROBE_EVENT;
        dumpall->variables += variable->key && variable->kind != PROBE_EVENT && !variable->constant;
    }
    if (has_events && dumpall->variables > 0)
        dumpall->values = memory_new(codes->capacity, sizeof *dumpall->values);
}

void dumpall_free(struct dumpall *dumpall)
{
    free(dumpall->values);
    free(dumpall->held.items);
}

void dumpall_see(struct dumpall *dumpall, const struct vcd_variable *variable, const char *value)
{
    struct dumpall_value *last = &dumpall->values[variable - dumpall->codes->places];
    uLong checksum = crc32_z(0, (const Bytef *)value, strlen(value));

    if (checksum == last->checksum && last->repeated_at != dumpall->timestamps &&
        !variable->constant) {
        last->repeated_at = dumpall->timestamps;
        dumpall->repeated++;
    }
    last->checksum = checksum;
}

bool dumpall_end_timestamp(struct dumpall *dumpall)
{
    bool found = dumpall->repeated == dumpall->variables;

    dumpall->repeated = 0;
    dumpall->timestamps++;
    return found;
}
