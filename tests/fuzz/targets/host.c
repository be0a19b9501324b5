/* The kernel's tables, with a line "---" between two. They are read twice, as for a rate. */
#include <string.h>
#include <sys/stat.h>

#include "dcu/sources/host/tables.h"
#include "tests/fuzz/fuzz.h"

static uint64_t take(void *context, const char *name, struct figure figure)
{
    (void)context;
    INSIST(strchr(name, '.'), "the figure \"%s\" is in no group", name);
    return figure.total;
}

static bool run(struct scanner input, struct error *err)
{
    static const char *const names[] = { "stat", "meminfo", "vmstat", "diskstats", "net/dev" };

    mkdir("net", 0700);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        fuzz_write(names[i], fuzz_take_until(&input, "---\n"));
    setenv("PROBETOP_PROC", ".", true);

    struct host_tables *tables = host_tables_new();
    bool ok = true;

    for (uint64_t now_ns = 1; ok && now_ns <= 2; now_ns++)
        ok = host_tables_read(tables, now_ns, take, NULL, err);
    host_tables_free(tables);
    return ok;
}

const struct target host_target = { "host", run, NULL };
