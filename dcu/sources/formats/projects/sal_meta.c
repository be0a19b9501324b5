#include "dcu/sources/formats/projects/sal_meta.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "base/loader.h"
#include "base/memory.h"
#include "base/text.h"
#include "dcu/sources/io/zip/zip_archive.h"
#include "dcu/sources/io/zip/zip_member.h"
#include "isa/opcodes.h"

#ifndef JANSSON_FILE /* the Makefile gives it its version */
#define JANSSON_FILE "libjansson.so"
#endif

/* clang-format off */
#define JANSSON_FUNCTIONS(X) \
    X(json_array_get) X(json_delete) X(json_loads) X(json_number_value) X(json_object_getn) \
    X(json_string_value)
/* clang-format on */

static struct {
    JANSSON_FUNCTIONS(LOADER_POINTER)
} jansson;

/* Each of these goes down a path of keys with dots between. */
static const json_t *find(const json_t *value, const char *path)
{
    for (size_t length = 0; *path; path += length + (path[length] == '.')) {
        length = strcspn(path, ".");
        value = jansson.json_object_getn(value, path, length);
    }
    return value;
}

static const char *text_at(const json_t *value, const char *path)
{
    const char *text = jansson.json_string_value(find(value, path));

    return text ? text : "";
}

static double number_at(const json_t *value, const char *path, double otherwise)
{
    const json_t *number = find(value, path);

    return json_is_number(number) ? jansson.json_number_value(number) : otherwise;
}

/* The key has changed with the version, and is another for the pods of an oscilloscope. */
static struct sal_entry identify(const json_t *channel)
{
    return (struct sal_entry){
        .port = number_at(channel, "instrumentPort", -1),
        .number =
            number_at(channel, "deviceChannel",
                      number_at(channel, "index", number_at(channel, "instrumentChannel", -1))),
    };
}

static int compare_entries(const void *first, const void *second)
{
    const struct sal_entry *a = first;
    const struct sal_entry *b = second;

    return COMPARE(a->port, b->port) ? COMPARE(a->port, b->port) : COMPARE(a->number, b->number);
}

static bool is_digital(const json_t *channel)
{
    return strcmp(text_at(channel, "type"), "Digital") == 0;
}

static char *name_of(const struct sal_entry *entry, const json_t *rows)
{
    const json_t *row = NULL;

    for (size_t i = 0; (row = jansson.json_array_get(rows, i)); i++) {
        struct sal_entry shown = identify(find(row, "channel"));

        if (is_digital(find(row, "channel")) && compare_entries(&shown, entry) == 0 &&
            *text_at(row, "name"))
            return memory_text(text_at(row, "name"));
    }
    return memory_format("Channel %g", entry->number);
}

static bool add_channel(struct sal_meta *meta, const json_t *file, const json_t *root,
                        const struct input *input, struct error *err)
{
    struct sal_entry entry = identify(file);
    const char *member = text_at(file, "file");

    if (entry.number < 0 || !*member)
        return sal_refuse(input, "a channel has no number or no file", err);
    if (meta->count == SAL_CHANNELS_MAX)
        return FAIL(err, "%s is over the limit of %d channels; save fewer", input->name,
                    SAL_CHANNELS_MAX);
    entry.member = memory_text(member + (text_starts_with(member, "./") ? 2 : 0));
    entry.name = name_of(&entry, find(root, "data.rowsSettings"));
    meta->digital[meta->count++] = entry;
    return strlen(entry.name) <= ISA_NAME_BYTES ||
           FAIL(err, "%s has a channel whose name is over the limit of %d bytes; rename it",
                input->name, ISA_NAME_BYTES);
}

static bool list_channels(struct sal_meta *meta, const json_t *root, const struct input *input,
                          struct error *err)
{
    const json_t *file = NULL;

    for (size_t i = 0; (file = jansson.json_array_get(find(root, "binData"), i)); i++) {
        if (!is_digital(file))
            meta->others++;
        else if (!add_channel(meta, file, root, input, err))
            return false;
    }
    qsort(meta->digital, meta->count, sizeof *meta->digital, compare_entries);
    if (meta->count == 0 && meta->others > 0)
        return FAIL(err,
                    "%s is a Saleae Logic 2 capture (.sal) of analog channels, and only digital "
                    "ones can be read from those; " SAL_EXPORT,
                    input->name);
    return meta->count > 0 || sal_refuse(input, "its \"meta.json\" lists no channel", err);
}

static void take_settings(struct sal_meta *meta, const json_t *data)
{
    meta->begin = number_at(data, "captureProgress.processedInterval.begin", -HUGE_VAL);
    meta->end = number_at(data, "captureProgress.processedInterval.end", HUGE_VAL);
    /* An analog filter's delay puts it a little before the start; any more, and it is not of that.
     */
    if (meta->begin < -0.01)
        meta->end = HUGE_VAL;
    if (strcmp(text_at(data, "timeManager.t0.type"), "trigger") == 0)
        meta->zero = fmax(number_at(data, "digitalTriggerTime", 0), 0);

    const json_t *filter = find(data, "captureSettings.glitchFilter.enabled");

    if (!filter)
        filter = find(data, "legacySettings.glitchFilter.enabled");
    meta->filtered = json_is_true(filter);
}

bool sal_meta_read(struct sal_meta *meta, const struct input *input, struct error *err)
{
    static const char *const names[] = { JANSSON_FUNCTIONS(LOADER_NAME) NULL };
    char *text = loader_load(JANSSON_FILE, names, &jansson, err)
                     ? zip_archive_text(input, "meta.json", err)
                     : NULL;
    json_error_t fault;

    *meta = (struct sal_meta){ 0 };
    if (!text)
        return false;

    json_t *root = jansson.json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);

    free(text);
    if (!root && chunk_writer_is_cut(input->out))
        return sal_refuse(input, fault.text, err);
    if (!root)
        return FAIL(err, "%s: meta.json:%d:%d: %s; save it again, or " SAL_EXPORT, input->name,
                    fault.line, fault.column, fault.text);

    bool ok = list_channels(meta, root, input, err);

    take_settings(meta, find(root, "data"));
    jansson.json_delete(root);
    return ok;
}

void sal_meta_free(struct sal_meta *meta)
{
    for (size_t i = 0; i < meta->count; i++) {
        free(meta->digital[i].name);
        free(meta->digital[i].member);
    }
}

bool sal_refuse(const struct input *input, const char *oddity, struct error *err)
{
    if (chunk_writer_is_cut(input->out))
        return FAIL(err, "part of its channels is lost; " ZIP_REMEDY);
    return FAIL(err, "%s is a Saleae Logic 2 capture (.sal) of an unknown layout: %s; " SAL_EXPORT,
                input->name, oddity);
}
