#include "pdu/output/saif.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "pdu/os/output_file.h"
#include "pdu/output/waveform/timescale.h"
#include "signals-lib/hierarchy.h"

enum { ROUNDED_UNITS = 10000 }; /* at least that many to a tick, where times are rounded */

struct saif {
    struct output_file file;
    struct ratio tick;
    const struct plan *plan;
    ARRAY(struct count) counts;
    uint64_t covered;
};

struct writer {
    const struct saif *saif;
    FILE *out;
    struct ratio units; /* of the timescale, in a tick */
    int depth;
    bool in_nets;
};

static bool is_saif(const char *path)
{
    static const char mark[] = "(SAIFILE";
    char head[sizeof mark] = "";
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    bool is = file && (!fgets(head, sizeof head, file) || strcmp(head, mark) == 0);

    if (file)
        fclose(file);
    return is;
}

struct saif *saif_new(const char *path, bool force, const struct timebase *base, struct error *err)
{
    struct saif saif = { .tick = base->tick };

    if (base->cycles)
        error_set(err, "it needs times in seconds; leave out --clock, or give a capture that "
                       "states no rate its --rate");
    else if (output_file_open(&saif.file, path, force || is_saif(path), err))
        return memory_copy(&saif, sizeof saif);
    error_prefix(err, "--saif");
    return NULL;
}

void saif_free(struct saif *saif)
{
    if (!saif)
        return;
    output_file_free(&saif->file);
    free(saif->counts.items);
    free(saif);
}

void saif_take(struct saif *saif, const struct plan *plan, const struct record *record)
{
    saif->plan = plan;
    saif->counts.count = MAX(saif->counts.count, MIN(record->counts.count, plan->columns.count));
    ARRAY_RESERVE(saif->counts, record->counts.count);
    for (size_t i = 0; i < record->counts.count; i++)
        count_add(&saif->counts.items[i], &record->counts.lines[i]);
    saif->covered += record->covered;
}

static void write_name(FILE *out, const char *name, size_t length)
{
    for (size_t i = *name == '\\'; i < length; i++) {
        unsigned char letter = (unsigned char)name[i];

        if (isgraph(letter) && !isalnum(letter) && letter != '_')
            putc('\\', out);
        putc(isgraph(letter) ? letter : '_', out);
    }
}

static void end_nets(struct writer *writer)
{
    if (writer->in_nets)
        fprintf(writer->out, "%*s)\n", 2 * writer->depth, "");
    writer->in_nets = false;
}

static void enter(void *context, const char *part, size_t length)
{
    struct writer *writer = context;

    end_nets(writer);
    fprintf(writer->out, "%*s(INSTANCE ", 2 * writer->depth++, "");
    write_name(writer->out, part, length);
    putc('\n', writer->out);
}

static void leave(void *context)
{
    struct writer *writer = context;

    end_nets(writer);
    fprintf(writer->out, "%*s)\n", 2 * --writer->depth, "");
}

static void write_net(void *context, size_t index, const char *name)
{
    struct writer *writer = context;
    const struct count *count = &writer->saif->counts.items[index];
    uint64_t all = ratio_round(writer->units, writer->saif->covered);
    uint64_t high = ratio_round(writer->units, count->active);
    uint64_t not_low = ratio_round(writer->units, count->active + count->unknown);

    if (!writer->in_nets)
        fprintf(writer->out, "%*s(NET\n", 2 * writer->depth, "");
    writer->in_nets = true;
    fprintf(writer->out, "%*s(", 2 * writer->depth + 2, "");
    write_name(writer->out, name, strlen(name));
    fprintf(writer->out,
            " (T0 %" PRIu64 ") (T1 %" PRIu64 ") (TX %" PRIu64 ") (TC %" PRIu64 ") (IG 0))\n",
            all - not_low, high, not_low - high, count->pulses + count->falls);
}

/* Every net must be in an instance, so those of a capture without scopes get one. */
bool saif_finish(struct saif *saif, struct error *err)
{
    if (!saif->plan)
        return FAIL(err, "--saif: nothing was measured, so nothing was written");

    const struct plan *plan = saif->plan;
    FILE *out = saif->file.stream;
    struct writer writer = { .saif = saif, .out = out };
    unsigned scale =
        timescale_choose(&(struct timebase){ .tick = saif->tick, .origin_den = 1 }, ROUNDED_UNITS);
    size_t count = saif->counts.count;
    bool wrapped = false;

    if (!ratio_multiply(saif->tick, RATIO(timescale_per_second(scale), 1), &writer.units))
        return FAIL(err, "--saif: this source's times do not fit in 64 bits; add --resample RATE");
    for (size_t i = 0; i < count; i++)
        wrapped |= !hierarchy_next_dot(plan->columns.items[i].name);
    fprintf(out,
            "(SAIFILE\n(SAIFVERSION \"2.0\")\n(DIRECTION \"backward\")\n"
            "(PROGRAM_NAME \"Probetop\")\n(VERSION \"" PROBETOP_VERSION "\")\n(DIVIDER / )\n"
            "(TIMESCALE %s)\n(DURATION %" PRIu64 ")\n",
            timescale_label(scale).text, ratio_round(writer.units, saif->covered));
    if (wrapped)
        enter(&writer, "top", 3);
    hierarchy_walk(plan->columns.items, count,
                   &(struct hierarchy_visitor){ enter, write_net, leave, &writer });
    if (wrapped)
        leave(&writer);
    fputs(")\n", out);
    return output_file_commit(&saif->file, err);
}
