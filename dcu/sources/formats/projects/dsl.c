/*
 * DSView sessions (.dsl): an INI file, "header", and for channel N a bit plane in the members
 * "L-N/0", "L-N/1" and so on. As in DSView, the names go to the planes in order, whatever their
 * numbers: some versions count the channels that were switched off, and some do not.
 */
#include <string.h>

#include "base/lines.h"
#include "base/memory.h"
#include "base/text.h"
#include "dcu/sources/formats/projects/planes.h"
#include "dcu/sources/formats/projects/project.h"
#include "dcu/sources/io/zip/zip_archive.h"
#include "dcu/sources/io/zip/zip_member.h"
#include "dcu/sources/io/zip/zip_parts.h"
#include "isa/opcodes.h"

/* DSView writes whole words of samples, and counts the rest too. */
enum { NUMBERS_MAX = 128, UNWRITTEN_MAX = 63 };

#define EXPORT "in DSView, choose File, Export, as VCD or CSV"

struct dsl {
    struct input *input;
    char *header;
    uint64_t version, mode, stated_length;
    struct ratio rate;
    const char *names[PLANES_MAX]; /* in `header` */
    size_t name_count;
    struct input *planes[PLANES_MAX];
    size_t count;
};

static bool take_key(struct dsl *dsl, const char *key, const char *value, struct error *err)
{
    if (strcmp(key, "version") == 0)
        return units_parse_whole(value, 0, UINT64_MAX, &dsl->version, err);
    if (strcmp(key, "device mode") == 0)
        return units_parse_whole(value, 0, UINT64_MAX, &dsl->mode, err);
    if (strcmp(key, "total samples") == 0)
        return units_parse_whole(value, 0, UINT64_MAX, &dsl->stated_length, err);
    if (strcmp(key, "samplerate") == 0)
        return units_parse_rate(value, &dsl->rate, err);
    if (!text_starts_with(key, "probe") || key[5] < '0' || key[5] > '9')
        return true;
    if (dsl->name_count == PLANES_MAX || strlen(value) > ISA_NAME_BYTES)
        return FAIL(err, "over the limit of %d channels with names of %d bytes", PLANES_MAX,
                    ISA_NAME_BYTES);
    dsl->names[dsl->name_count++] = *value ? value : key;
    return true;
}

static bool read_header(struct dsl *dsl, struct error *err)
{
    const char *name = dsl->input->name;
    char *rest = dsl->header = zip_archive_text(dsl->input, "header", err);

    if (!rest)
        return false;
    for (size_t number = 1; rest && *rest; number++) {
        char *value = lines_next(&rest);
        char *key = text_trim(strsep(&value, "="));

        if (value && !take_key(dsl, key, text_trim(value), err))
            return FAIL_AT(err, "%s: header:%zu: %.40s", name, number, key);
    }
    if (dsl->version != 2 && dsl->version != 3)
        return FAIL(err,
                    "%s is a DSView session (.dsl) of version %" PRIu64
                    ", and only 2 and 3 can be read; " EXPORT,
                    name, dsl->version);
    return dsl->mode == 0 ||
           FAIL(err,
                "%s is a DSView session (.dsl) of an oscilloscope or data logger, and only those "
                "of a logic analyzer can be read; in DSView, choose File, Export, as CSV",
                name);
}

static bool refuse_layout(const struct dsl *dsl, const char *what, struct error *err)
{
    if (chunk_writer_is_cut(dsl->input->out))
        return FAIL(err, "%s; " ZIP_REMEDY, what);
    return FAIL(err, "%s is a DSView session (.dsl) of an unknown layout: %s; " EXPORT,
                dsl->input->name, what);
}

static bool open_planes(struct dsl *dsl, struct error *err)
{
    for (unsigned number = 0; number < NUMBERS_MAX; number++) {
        if (!zip_archive_has(dsl->input, label_printf("L-%u/0", number).text))
            continue;
        if (dsl->count == dsl->name_count)
            return refuse_layout(dsl, "it has more channels than names", err);
        dsl->planes[dsl->count] = zip_parts_open_folder(
            dsl->input->archive, label_printf("L-%u/", number).text, dsl->input, err);
        if (!dsl->planes[dsl->count])
            return false;
        dsl->count++;
    }
    return dsl->count > 0 || refuse_layout(dsl, "it has no logic samples", err);
}

/* One channel is written after another, so a file that is cut short lacks the last of them. */
static bool check_planes(struct dsl *dsl, struct error *err)
{
    struct chunk_writer *out = dsl->input->out;

    if (chunk_writer_is_cut(out) && dsl->planes[dsl->count - 1]->size < dsl->planes[0]->size)
        input_close(dsl->planes[--dsl->count]);
    for (size_t i = 1; i < dsl->count; i++)
        if (dsl->planes[i]->size != dsl->planes[0]->size)
            return refuse_layout(dsl, "its channels differ in length", err);
    if (dsl->count < dsl->name_count && !chunk_writer_is_cut(out))
        return refuse_layout(dsl, "it has fewer channels than names", err);
    if (dsl->count < dsl->name_count)
        chunk_writer_cut(out, "%s is cut short, and has lost its channels from \"%.100s\" on",
                         dsl->input->name, dsl->names[dsl->count]);
    return true;
}

static bool pour(struct dsl *dsl, const struct source_options *options, struct error *err)
{
    struct chunk_writer *out = dsl->input->out;
    const char *name = dsl->input->name;
    uint64_t length = (uint64_t)MIN(dsl->stated_length, (u128)8 * dsl->planes[0]->size);

    if (length == 0)
        return FAIL(err, "%s holds no samples; capture again", name);
    if (dsl->stated_length - length > UNWRITTEN_MAX && !chunk_writer_is_cut(out))
        chunk_writer_cut(out, "%s is cut short: it has %s of the %s samples that it states", name,
                         units_grouped(length).text, units_grouped(dsl->stated_length).text);
    for (uint32_t id = 0; id < dsl->count; id++)
        chunk_writer_declare(out, &(struct probe){ .name = dsl->names[id], .id = id });

    struct source_info info = {
        .format = dsl_format.name,
        .timebase = source_sampled_timebase(name, dsl->rate, options, out),
        .sampled = true,
        .length = chunk_writer_is_cut(out) ? TICK_NEVER : length, /* so that it is read through */
    };

    chunk_writer_begin(out, info, planes_sample_size(dsl->count));
    return planes_pour(dsl->planes, dsl->count, length, out, err);
}

static bool read_dsl(struct input *input, const struct source_options *options, struct error *err)
{
    struct dsl dsl = { .input = input, .version = 1, .rate = { 0, 1 } };
    bool ok = read_header(&dsl, err) && open_planes(&dsl, err) && check_planes(&dsl, err) &&
              pour(&dsl, options, err);

    for (size_t i = 0; i < dsl.count; i++)
        input_close(dsl.planes[i]);
    free(dsl.header);
    return ok;
}

const struct capture_format dsl_format = { "DSView session", NULL, read_dsl };
