#include "tests/support/project_sample.h"

#include <string.h>
#include <zip.h>

#include "base/units.h"

void logic_sample_add(struct logic_sample *sample, struct chance *chance, uint64_t longest,
                      uint64_t pause)
{
    size_t channel = sample->count++;

    sample->first_levels |= (chance_bits(chance) & 1) << channel;
    for (uint64_t at = 0; (at += 1 + chance_below(chance, longest)) < sample->length;) {
        ARRAY_PUSH(sample->edges[channel], at);
        at += chance_one_in(chance, 100) ? pause : 0;
    }
}

uint64_t logic_sample_pulses(const struct logic_sample *sample, size_t channel)
{
    return (sample->edges[channel].count + !(sample->first_levels >> channel & 1)) / 2;
}

void logic_sample_free(struct logic_sample *sample)
{
    for (size_t i = 0; i < sample->count; i++)
        free(sample->edges[i].items);
}

struct buffer *members_at(member_list *members, const char *name)
{
    for (size_t i = 0; i < members->count; i++)
        if (strcmp(members->items[i].name, name) == 0)
            return &members->items[i].bytes;
    ARRAY_PUSH(*members, { .name = memory_text(name) });
    return &members->items[members->count - 1].bytes;
}

/* Sets a bit for each sample at which the channel is high: that of sample 0, and each `step` on. */
static void draw(const struct logic_sample *sample, size_t channel, uint8_t *bytes, uint64_t first,
                 uint64_t step)
{
    size_t count = sample->edges[channel].count;
    const uint64_t *edges = sample->edges[channel].items;

    for (size_t run = !(sample->first_levels >> channel & 1); run <= count; run += 2)
        for (uint64_t at = run ? edges[run - 1] : 0,
                      end = run < count ? edges[run] : sample->length;
             at < end; at++)
            bytes[(first + at * step) / 8] |= (uint8_t)(1U << (first + at * step) % 8);
}

static void add_parts(member_list *members, const char *stem, uint64_t number, const uint8_t *bytes,
                      size_t size, size_t part_size)
{
    for (size_t at = 0; at < size; at += part_size)
        buffer_add(members_at(members, label_printf("%s%" PRIu64, stem, number++).text), bytes + at,
                   MIN(part_size, size - at));
}

member_list members_of_sr(const struct logic_sample *sample, uint64_t span)
{
    member_list members = { 0 };
    size_t size = (sample->count + 7) / 8;
    uint8_t *bytes = memory_new(sample->length, size);

    buffer_add_text(members_at(&members, "version"), "2");
    buffer_printf(members_at(&members, "metadata"),
                  "[device 1]\ncapturefile=logic-1\nsamplerate=1 MHz\nunitsize=%zu\n", size);
    for (size_t i = 0; i < sample->count; i++) {
        buffer_printf(members_at(&members, "metadata"), "probe%zu=D%zu\n", i + 1, i);
        draw(sample, i, bytes, i, 8 * size);
    }
    add_parts(&members, "logic-1-", 1, bytes, sample->length * size, span * size);
    free(bytes);
    return members;
}

member_list members_of_dsl(const struct logic_sample *sample, uint64_t span)
{
    member_list members = { 0 };
    size_t size = (sample->length + 7) / 8;

    buffer_printf(members_at(&members, "header"),
                  "[version]\nversion = 3\n[header]\ndriver = DSLogic\ndevice mode = 0\n"
                  "capturefile = data\ntotal samples = %" PRIu64 "\nsamplerate = 1 MHz\n",
                  sample->length);
    for (size_t i = 0; i < sample->count; i++) {
        uint8_t *bytes = memory_new(size, 1);

        buffer_printf(members_at(&members, "header"), "probe%zu = D%zu\n", i, i);
        draw(sample, i, bytes, 0, 1);
        add_parts(&members, label_printf("L-%zu/", i).text, 0, bytes, size, span / 8);
        free(bytes);
    }
    return members;
}

static void add_run(struct buffer *out, uint64_t length)
{
    unsigned more = 0;

    while ((length - 1) >> (6 + 7 * more))
        more++;
    buffer_add_number(out, (length - 1) >> 7 * more | (more ? 0x40 : 0), 1);
    while (more-- > 0)
        buffer_add_number(out, ((length - 1) >> 7 * more & 0x7f) | (more ? 0x80 : 0), 1);
}

#define ADD(out, type, ...) \
    buffer_add(out, (type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }))

static void add_chunk(struct buffer *out, uint32_t version, uint64_t begin, uint64_t end, bool high,
                      const struct buffer *runs)
{
    ADD(out, uint64_t, begin, end);
    if (version == 1)
        ADD(out, uint64_t, end - begin, 1000000, 1);
    else
        ADD(out, uint16_t, high);
    ADD(out, uint64_t, runs->size);
    buffer_add(out, runs->bytes, runs->size);
    if (version == 1) {
        ADD(out, uint64_t, 1, 0, 0);
        ADD(out, uint32_t, high);
    }
}

static void add_channel(struct buffer *out, const struct logic_sample *sample, size_t channel,
                        uint64_t span, uint32_t version)
{
    size_t count = sample->edges[channel].count;
    const uint64_t *edges = sample->edges[channel].items;
    struct buffer runs = { 0 };
    size_t passed = 0;

    buffer_add_text(out, "<SALEAE>");
    ADD(out, uint32_t, version, 100);
    ADD(out, uint8_t, 1);
    ADD(out, double, 1e6);
    ADD(out, uint64_t, 1700000000000);
    ADD(out, double, 0.5);
    ADD(out, uint8_t, 0, 0);
    ADD(out, uint64_t, (sample->length + span - 1) / span);
    for (uint64_t begin = 0; begin < sample->length; begin += span) {
        uint64_t end = MIN(begin + span, sample->length);
        uint64_t at = begin;

        passed += passed < count && edges[passed] == begin;

        bool high = (sample->first_levels >> channel ^ passed) & 1;

        for (runs.size = 0; passed < count && edges[passed] < end; at = edges[passed++])
            add_run(&runs, edges[passed] - at);
        add_run(&runs, end - at);
        add_chunk(out, version, begin, end, high, &runs);
    }
    buffer_free(&runs);
}

member_list members_of_sal(const struct logic_sample *sample, uint64_t span, uint32_t version)
{
    member_list members = { 0 };

    for (size_t i = 0; i < sample->count; i++)
        add_channel(members_at(&members, label_printf("digital-%zu.bin", i).text), sample, i, span,
                    version);

    struct buffer *meta = members_at(&members, "meta.json");

    buffer_add_text(meta, "{\"version\":22,\"data\":{\"rowsSettings\":[");
    for (size_t i = 0; i < sample->count; i++)
        buffer_printf(
            meta, "%s{\"name\":\"D%zu\",\"channel\":{\"type\":\"Digital\",\"deviceChannel\":%zu}}",
            i ? "," : "", i, i);
    buffer_add_text(meta, "]},\"binData\":[");
    for (size_t i = sample->count; i-- > 0;)
        buffer_printf(meta, "{\"type\":\"Digital\",\"%s\":%zu,\"file\":\"./digital-%zu.bin\"}%s",
                      version == 1 ? "index" : "deviceChannel", i, i, i ? "," : "]}");
    return members;
}

bool members_save(member_list *members, const char *path)
{
    zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    bool ok = archive != NULL;

    for (size_t i = 0; ok && i < members->count; i++) {
        const struct archive_member *member = &members->items[i];
        zip_source_t *source =
            zip_source_buffer(archive, member->bytes.bytes, member->bytes.size, 0);

        ok = zip_file_add(archive, member->name, source, 0) >= 0 &&
             zip_set_file_compression(archive, i, ZIP_CM_DEFLATE, 6) == 0;
    }
    ok = ok && zip_close(archive) == 0;
    if (!ok && archive)
        zip_discard(archive);
    members_free(members);
    return ok;
}

void members_free(member_list *members)
{
    for (size_t i = 0; i < members->count; i++) {
        free(members->items[i].name);
        buffer_free(&members->items[i].bytes);
    }
    free(members->items);
}
