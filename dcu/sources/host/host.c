/*
 * "host:": this machine's own sensors, from the kernel's tables in /proc. Most are the growth of
 * one running total over that of another, or over time, between two looks at the tables. Each
 * reading is weighed by that divisor, so an interval's value is exactly its growth over theirs.
 */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "dcu/sources/host/tables.h"
#include "dcu/sources/io/settings.h"
#include "dcu/sources/source.h"

#define EVERY_NS (50 * NS_PER_MS)

static const char displays[] =
    "activity cpu.busy cpu.user cpu.system cpu.iowait memory.used memory.available paging.* "
    "disk.read disk.written net.received net.sent\n"
    "activity cpu*.busy --scale full\n"
    "history cpu.busy memory.used --scale full\n"
    "spectrum 'cpu.busy > 0.5'\n";

struct sensor {
    char *name;
    struct figure last;
    uint64_t look, look_ns; /* the number and time of the last look that found it */
};

struct host {
    struct chunk_writer *out;
    ARRAY(struct sensor) sensors; /* by lane */
    size_t likely;                /* the tables keep their order, so the search starts here */
    uint64_t look, look_ns;
};

static struct sensor *find_sensor(struct host *host, const char *name, enum sensor_units units)
{
    size_t count = host->sensors.count;

    for (size_t i = 0; i < count; i++) {
        size_t lane = (host->likely + i) % count;

        if (strcmp(host->sensors.items[lane].name, name) == 0) {
            host->likely = lane + 1;
            return &host->sensors.items[lane];
        }
    }
    chunk_writer_declare(host->out, &(struct probe){ .name = name,
                                                     .id = 64 * (uint32_t)count,
                                                     .kind = PROBE_SENSOR,
                                                     .units = (uint8_t)units });
    host->out->lanes++;
    ARRAY_PUSH(host->sensors, { .name = memory_text(name) });
    return &host->sensors.items[count];
}

/* A total that has fallen was reset, as when a device goes, and gives no reading this time. */
static void give_reading(struct host *host, const struct sensor *sensor, struct figure now)
{
    uint32_t lane = (uint32_t)(sensor - host->sensors.items);
    uint64_t microseconds = (host->look_ns - sensor->look_ns) / 1000;
    double growth = (double)(now.total - sensor->last.total);
    uint64_t whole = now.whole - sensor->last.whole;

    if (now.kind == FIGURE_LEVEL)
        chunk_writer_read(host->out, lane, (double)now.total, microseconds);
    else if (now.total < sensor->last.total || now.whole < sensor->last.whole)
        return;
    else if (now.kind == FIGURE_SHARE && whole > 0)
        chunk_writer_read(host->out, lane, fmin(growth / (double)whole, 1), whole);
    else if (now.kind == FIGURE_RATE && microseconds > 0)
        chunk_writer_read(host->out, lane, growth * 1e6 / (double)microseconds, microseconds);
}

static uint64_t take_figure(void *context, const char *name, struct figure figure)
{
    struct host *host = context;
    struct sensor *sensor = find_sensor(host, name, figure.units);
    bool goes_on = sensor->look > 0 && sensor->look + 1 == host->look;
    uint64_t growth = goes_on ? figure.total - MIN(figure.total, sensor->last.total) : 0;

    if (goes_on)
        give_reading(host, sensor, figure);
    sensor->last = figure;
    sensor->look = host->look;
    sensor->look_ns = host->look_ns;
    return growth;
}

static bool look(struct host *host, struct host_tables *tables, struct error *err)
{
    host->look++;
    host->look_ns = clock_now_ns();
    if (!host_tables_read(tables, host->look_ns, take_figure, host, err))
        return false;
    for (uint32_t lane = 0; lane < host->sensors.count; lane++)
        if (host->sensors.items[lane].look + 1 == host->look)
            chunk_writer_read(host->out, lane, (double)NAN, 0);
    return true;
}

/* A reading stands at the last tick of the time that it is about. */
static bool follow(struct host *host, struct host_tables *tables, uint64_t every_ns,
                   struct error *err)
{
    struct chunk_writer *out = host->out;

    for (uint64_t due = every_ns; chunk_writer_sleep(
             out, MIN(out->origin_ns + due, clock_now_ns() + CHUNK_WRITER_FLUSH_NS));) {
        uint64_t tick = chunk_writer_tick_at(out, clock_now_ns());

        if (tick >= due) {
            tick -= tick % every_ns;
            due = tick + every_ns;
            out->now = tick - 1;
            if (!look(host, tables, err))
                return false;
        }
        out->now = tick;
        chunk_writer_flush(out);
    }
    return true;
}

static bool parse_address(const char *address, uint64_t *every_ns, struct error *err)
{
    static const struct setting settings[] = { { "every", "TIME" } };
    const char *value = NULL;
    size_t index = 0;

    return !*address ||
           (settings_find(settings, COUNT_OF(settings), address, &index, &value, err) &&
            settings_parse_ns(value, 10 * NS_PER_MS, 3600 * NS_PER_S, every_ns, err)) ||
           FAIL_AT(err, "host:%.60s", address);
}

static bool run(const char *address, const struct source_options *options, struct chunk_writer *out,
                struct error *err)
{
    struct source_info info = { .format = "this machine's sensors",
                                .timebase = timebase_seconds(RATIO(1, NS_PER_S), 0),
                                .length = TICK_NEVER,
                                .displays = displays,
                                .growing = true };
    struct host host = { .out = out };
    uint64_t every_ns = EVERY_NS;

    if (options->raw || options->rate.num)
        return FAIL(err, "host: takes neither --raw nor --rate; host:every=TIME sets its pace");

    struct host_tables *tables = host_tables_new();
    bool ok = parse_address(address, &every_ns, err) && look(&host, tables, err);

    if (ok) {
        chunk_writer_begin(out, info, 0);
        for (uint32_t lane = 0; lane < out->lanes; lane++)
            chunk_writer_read(out, lane, (double)NAN, 0);
        ok = follow(&host, tables, every_ns, err);
    }
    for (size_t i = 0; i < host.sensors.count; i++)
        free(host.sensors.items[i].name);
    free(host.sensors.items);
    host_tables_free(tables);
    return ok;
}

const struct source_driver host_driver = { .scheme = "host", .kind = SOURCE_LIVE, .run = run };
