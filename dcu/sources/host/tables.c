#include "dcu/sources/host/tables.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/lines.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

enum { FIELDS_MAX = 12, SECTOR_BYTES = 512, READ_BYTES = 1 << 14 };

struct host_tables {
    const char *folder;
    struct buffer text;
    uint64_t now_ns;
    figure_taker *take;
    void *context;
    /* Sums of each device's growth, which do not jump when one comes or goes with its totals. */
    uint64_t read, written, received, sent;
};

/* A line of a table: a name, and the numbers after it. Those that it lacks are 0. */
struct entry {
    const char *name;
    uint64_t fields[FIELDS_MAX];
};

struct host_tables *host_tables_new(void)
{
    struct host_tables *tables = NEW(struct host_tables);
    const char *folder = getenv("PROBETOP_PROC");

    tables->folder = folder && *folder ? folder : "/proc";
    return tables;
}

void host_tables_free(struct host_tables *tables)
{
    buffer_free(&tables->text);
    free(tables);
}

/* Borrowed until the next one. Empty, with errno set, where it cannot be read. */
static char *read_table(struct host_tables *tables, const char *name)
{
    char *path = memory_format("%s/%s", tables->folder, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    free(path);
    tables->text.size = 0;
    for (ssize_t count = fd >= 0; count > 0; tables->text.size += (size_t)MAX(count, 0))
        count = read(fd, buffer_room(&tables->text, READ_BYTES), READ_BYTES);
    if (fd >= 0)
        close(fd);
    return buffer_text(&tables->text);
}

/* The name is the word after `skipped` others, and may end in a colon. */
static bool next_entry(char **text, unsigned skipped, struct entry *out)
{
    char *line = lines_next(text);

    if (!line)
        return false;
    for (unsigned i = 0; i <= skipped; i++) {
        out->name = line += strspn(line, " \t");
        line += strcspn(line, " \t:");
    }
    if (*line)
        *line++ = '\0';
    for (size_t i = 0; i < FIELDS_MAX; i++)
        out->fields[i] = strtoull(line, &line, 10);
    return true;
}

static uint64_t give(const struct host_tables *tables, const char *group, const char *name,
                     struct figure figure)
{
    return tables->take(tables->context, label_printf("%s.%s", group, name).text, figure);
}

static struct figure level(uint64_t value)
{
    return (struct figure){ .kind = FIGURE_LEVEL, .total = value, .units = UNITS_BYTES };
}

static struct figure rate(uint64_t total)
{
    return (struct figure){ .kind = FIGURE_RATE, .total = total, .units = UNITS_A_SECOND };
}

static struct figure flow(uint64_t bytes)
{
    return (struct figure){ .kind = FIGURE_RATE, .total = bytes, .units = UNITS_BYTES_A_SECOND };
}

static struct figure share(uint64_t total, uint64_t whole)
{
    return (struct figure){
        .kind = FIGURE_SHARE, .total = total, .whole = whole, .units = UNITS_SHARE
    };
}

/* A guest's time is part of the user's already. Stolen time is neither busy nor idle. */
static void give_processor(const struct host_tables *tables, const struct entry *entry)
{
    enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL };
    const uint64_t *ticks = entry->fields;
    uint64_t user = ticks[USER] + ticks[NICE];
    uint64_t system = ticks[SYSTEM] + ticks[IRQ] + ticks[SOFTIRQ];
    uint64_t all = user + system + ticks[IDLE] + ticks[IOWAIT] + ticks[STEAL];

    give(tables, label_printf("%.32s", entry->name).text, "busy", share(user + system, all));
    if (strcmp(entry->name, "cpu") != 0)
        return;
    give(tables, "cpu", "user", share(user, all));
    give(tables, "cpu", "system", share(system, all));
    give(tables, "cpu", "iowait", share(ticks[IOWAIT], all));
    give(tables, "cpu", "stolen", share(ticks[STEAL], all));
}

static bool read_processors(struct host_tables *tables, struct error *err)
{
    struct entry entry;

    errno = ENODATA;

    char *text = read_table(tables, "stat");

    if (!*text)
        return FAIL(err, "host: cannot read %.200s/stat: %s; mount the kernel's tables there",
                    tables->folder, strerror(errno));
    while (next_entry(&text, 0, &entry)) {
        if (text_starts_with(entry.name, "cpu"))
            give_processor(tables, &entry);
        else if (strcmp(entry.name, "ctxt") == 0)
            give(tables, "cpu", "switches", rate(entry.fields[0]));
        else if (strcmp(entry.name, "intr") == 0)
            give(tables, "cpu", "interrupts", rate(entry.fields[0]));
    }
    return true;
}

/* The first number of each of the lines that `names` has, or 0. False without the first of them. */
static bool pick(struct host_tables *tables, const char *table, const char *const *names,
                 uint64_t *values)
{
    struct entry entry;
    bool found = false;

    for (char *text = read_table(tables, table); next_entry(&text, 0, &entry);) {
        for (size_t i = 0; names[i]; i++) {
            if (strcmp(entry.name, names[i]) == 0) {
                values[i] = entry.fields[0];
                found |= i == 0;
            }
        }
    }
    return found;
}

static void read_memory(struct host_tables *tables)
{
    static const char *const names[] = { "MemAvailable", "MemTotal", "Cached",
                                         "SwapTotal",    "SwapFree", NULL };
    enum { AVAILABLE, TOTAL, CACHED, SWAP, SWAP_FREE };
    uint64_t kib[COUNT_OF(names)] = { 0 };

    if (!pick(tables, "meminfo", names, kib))
        return;
    give(tables, "memory", "used", level(1024 * (kib[TOTAL] - MIN(kib[TOTAL], kib[AVAILABLE]))));
    give(tables, "memory", "available", level(1024 * kib[AVAILABLE]));
    give(tables, "memory", "cached", level(1024 * kib[CACHED]));
    give(tables, "memory", "swapped", level(1024 * (kib[SWAP] - MIN(kib[SWAP], kib[SWAP_FREE]))));
}

static void read_paging(struct host_tables *tables)
{
    static const char *const names[] = { "pgfault", "pgmajfault", "pswpin", "pswpout", NULL };
    static const char *const sensors[] = { "faults", "major", "in", "out" };
    uint64_t pages[COUNT_OF(names)] = { 0 };

    if (pick(tables, "vmstat", names, pages))
        for (size_t i = 0; i < COUNT_OF(sensors); i++)
            give(tables, "paging", sensors[i], rate(pages[i]));
}

/* A partition follows its disk: sda, sda1; or where that ends in a digit: nvme0n1, nvme0n1p1. */
static bool is_partition(const char *name, const char *disk)
{
    if (!*disk || !text_starts_with(name, disk))
        return false;

    const char *rest = name + strlen(disk);

    return isdigit((unsigned char)rest[-1]) ? *rest == 'p' : isdigit((unsigned char)*rest);
}

/* What is built on files, memory or other disks would be counted twice. */
static bool is_virtual(const char *name)
{
    static const char *const starts[] = { "loop", "ram", "zram", "dm-", "md" };

    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(name, starts[i]))
            return true;
    return false;
}

static void read_disks(struct host_tables *tables)
{
    enum { READS = 0, READ_SECTORS = 2, WRITES = 4, WRITTEN_SECTORS = 6, BUSY_MS = 9 };
    char *text = read_table(tables, "diskstats");
    bool readable = *text;
    const char *disk = "";

    for (struct entry entry; next_entry(&text, 2, &entry);) {
        if (is_partition(entry.name, disk) || is_virtual(entry.name))
            continue;
        disk = entry.name;
        if (entry.fields[READS] + entry.fields[WRITES] == 0)
            continue;

        struct label group = label_printf("disk.%.32s", disk);

        give(tables, group.text, "busy", share(entry.fields[BUSY_MS], tables->now_ns / NS_PER_MS));
        tables->read +=
            give(tables, group.text, "read", flow(SECTOR_BYTES * entry.fields[READ_SECTORS]));
        tables->written +=
            give(tables, group.text, "written", flow(SECTOR_BYTES * entry.fields[WRITTEN_SECTORS]));
    }
    if (!readable)
        return;
    give(tables, "disk", "read", flow(tables->read));
    give(tables, "disk", "written", flow(tables->written));
}

static void read_network(struct host_tables *tables)
{
    enum { HEADINGS = 2, RECEIVED = 0, SENT = 8 };
    char *text = read_table(tables, "net/dev");
    size_t lines = 0;

    for (struct entry entry; next_entry(&text, 0, &entry);) {
        struct label group = label_printf("net.%.32s", entry.name);

        if (++lines <= HEADINGS)
            continue;
        uint64_t received = give(tables, group.text, "received", flow(entry.fields[RECEIVED]));
        uint64_t sent = give(tables, group.text, "sent", flow(entry.fields[SENT]));
        if (strcmp(entry.name, "lo") != 0) {
            tables->received += received;
            tables->sent += sent;
        }
    }
    if (lines == 0)
        return;
    give(tables, "net", "received", flow(tables->received));
    give(tables, "net", "sent", flow(tables->sent));
}

bool host_tables_read(struct host_tables *tables, uint64_t now_ns, figure_taker *take,
                      void *context, struct error *err)
{
    tables->now_ns = now_ns;
    tables->take = take;
    tables->context = context;
    if (!read_processors(tables, err))
        return false;
    read_memory(tables);
    read_paging(tables);
    read_disks(tables);
    read_network(tables);
    return true;
}
