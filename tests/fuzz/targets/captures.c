/*
 * Capture files. A first line such as "#! threshold=1.5 rate=1MHz gzip" gives options; "gzip"
 * packs the rest. What can be read to its end is then measured, so that its names and times go
 * through the link and into an output.
 */
#include <math.h>
#include <string.h>
#include <zip.h>
#include <zlib.h>

#include "base/text.h"
#include "pdu/measure/job.h"
#include "tests/fuzz/trial.h"
#include "tests/support/fst_sample.h"
#include "tests/support/project_sample.h"

enum { CHUNKS_MAX = 200 };

struct capture {
    struct source_options options;
    bool packed;
};

static bool take_option(struct capture *capture, const char *word, struct error *err)
{
    struct source_options *options = &capture->options;

    if (text_starts_with(word, "raw="))
        return units_parse_whole(word + strlen("raw="), 1, ISA_RAW_PROBES, &options->raw, err);
    if (text_starts_with(word, "rate="))
        return units_parse_rate(word + strlen("rate="), &options->rate, err);
    capture->packed |= strcmp(word, "gzip") == 0;
    return strcmp(word, "gzip") == 0 || hints_take(&options->hints, word, err);
}

static bool take_options(struct scanner *input, struct capture *out, struct error *err)
{
    *out = (struct capture){ .options.grain = 256 };
    if (input->left < 2 || memcmp(input->next, "#!", 2) != 0)
        return true;

    char *line = fuzz_take_line(input);
    word_list words = { 0 };
    bool ok = words_split(line + 2, &words, err);

    for (size_t i = 0; ok && i < words.count; i++)
        ok = take_option(out, words.items[i], err);
    words_free(&words);
    free(line);
    return ok;
}

static bool try_file(const struct source_options *options, size_t choice, struct error *err)
{
    struct job job = { .origin.source = { .name = "x",
                                          .raw = options->raw,
                                          .rate = options->rate,
                                          .grain = options->grain },
                       .displays = &(struct display){ .kind = DISPLAY_ACTIVITY },
                       .display_count = 1 };
    bool ended = false;

    for (enum hint hint = 0; hint < HINTS; hint++)
        job.origin.source.hints[hint] =
            *options->hints.values[hint] ? options->hints.values[hint] : NULL;
    return trial_read("x", options, CHUNKS_MAX, &ended, err) &&
           (!ended || trial_measure(job, choice, err));
}

static void add_gzip(struct buffer *out, struct scanner content)
{
    size_t room = content.left + content.left / 8 + 64;
    uint8_t *copy = memory_copy(content.next, content.left);
    z_stream stream = { .next_in = copy,
                        .avail_in = (uInt)content.left,
                        .next_out = buffer_room(out, room),
                        .avail_out = (uInt)room };

    INSIST(deflateInit2(&stream, 1, Z_DEFLATED, 16 + 9, 1, Z_DEFAULT_STRATEGY) == Z_OK &&
               deflate(&stream, Z_FINISH) == Z_STREAM_END,
           "cannot pack it");
    out->size += stream.total_out;
    deflateEnd(&stream);
    free(copy);
}

static bool run_capture(struct scanner input, struct error *err)
{
    struct capture capture;
    struct buffer packed = { 0 };

    if (!take_options(&input, &capture, err))
        return false;
    if (capture.packed)
        add_gzip(&packed, input);
    fuzz_write("x", capture.packed ? fuzz_scan(&packed) : input);
    buffer_free(&packed);
    return try_file(&capture.options, input.left, err);
}

/* A member is a line with its name, and its bytes; "\n--- " stands between two. */
static void add_zip(struct buffer *out, struct scanner members, bool packed)
{
    zip_source_t *file = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *archive = zip_open_from_source(file, ZIP_TRUNCATE, NULL);

    zip_source_keep(file);
    while (members.left > 0) {
        char *name = fuzz_take_line(&members);
        struct scanner content = fuzz_take_until(&members, "\n--- ");
        zip_source_t *source = zip_source_buffer(archive, content.next, content.left, 0);
        zip_int64_t index = zip_file_add(archive, name, source, 0);

        if (index < 0)
            zip_source_free(source);
        else
            zip_set_file_compression(archive, (zip_uint64_t)index,
                                     packed ? ZIP_CM_DEFLATE : ZIP_CM_STORE, 0);
        free(name);
    }
    if (zip_close(archive) != 0) {
        zip_discard(archive);
    } else if (zip_source_open(file) == 0) {
        for (zip_int64_t count = 1; count > 0; out->size += (size_t)MAX(count, 0))
            count = zip_source_read(file, buffer_room(out, 4096), 4096);
        zip_source_close(file);
    }
    zip_source_free(file);
}

static bool run_members(struct scanner input, struct error *err)
{
    struct capture capture;
    struct buffer zip = { 0 };

    if (!take_options(&input, &capture, err))
        return false;
    add_zip(&zip, input, capture.packed);
    fuzz_write("x", fuzz_scan(&zip));
    buffer_free(&zip);
    return try_file(&capture.options, input.left, err);
}

#define ADD(out, type, ...) \
    buffer_add(out, (type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }))

static struct buffer *sow_saleae(seed_list *seeds, uint32_t version, bool analog)
{
    struct buffer *out =
        seeds_add(seeds, label_printf("saleae-%u-%s", version, analog ? "analog" : "digital").text);

    buffer_printf(out, "%s<SALEAE>", analog ? "#! threshold=1.5 hysteresis=0.2\n" : "");
    ADD(out, uint32_t, version, analog);
    if (version == 1)
        ADD(out, uint64_t, 2);
    return out;
}

static void sow_saleae_files(seed_list *seeds, uint32_t version)
{
    struct buffer *out = sow_saleae(seeds, version, false);

    for (uint32_t range = 0; range <= version; range++) {
        ADD(out, uint32_t, 1);
        if (version == 1)
            ADD(out, double, 1e6);
        ADD(out, double, 2 * range, 2 * range + 1);
        ADD(out, uint64_t, 2);
        ADD(out, double, 2 * range + 0.25, 2 * range + 0.5);
    }
    out = sow_saleae(seeds, version, true);
    for (uint32_t range = 0; range <= version; range++) {
        if (version == 1) {
            ADD(out, double, range, 0, 1e6);
        } else {
            ADD(out, double, 0);
            ADD(out, uint64_t, 1000000);
        }
        ADD(out, uint64_t, 1, 4);
        ADD(out, float, 0, 3.3F, NAN, 0.1F);
    }
}

static struct scanner scan_text(const char *text)
{
    return (struct scanner){ .next = (const uint8_t *)text, .left = strlen(text) };
}

static void sow_captures(seed_list *seeds)
{
    static const char table[] = "Time [s],a\n0,0\n1,1\n2,0\n";
    static const char session[] = "version\n2\n--- metadata\n[device 1]\nunitsize=1\nprobe1=a\n"
                                  "--- logic-1-1\n0101010101010101010101";
    struct buffer *wide = seeds_add(seeds, "utf-16");

    buffer_add_number(wide, 0xfeff, 2);
    for (const char *at = table; *at; at++)
        buffer_add_number(wide, (uint8_t)*at, 2);
    add_gzip(seeds_add(seeds, "gzip"), scan_text(table));
    add_zip(seeds_add(seeds, "zip-stored"), scan_text(session), false);
    add_zip(seeds_add(seeds, "zip-deflated"), scan_text(session), true);
    sow_saleae_files(seeds, 0);
    sow_saleae_files(seeds, 1);
}

static void sow_fst(seed_list *seeds)
{
    struct buffer *plain = seeds_add(seeds, "plain");

    buffer_add_text(plain, "#! threshold=1\n");
    fst_sample((struct fst_form){ FST_CHANGES, FST_HIERARCHY_LZ4, true }, plain);
    fst_sample((struct fst_form){ FST_CHANGES_SHARED, FST_HIERARCHY_LZ4_TWICE, false },
               seeds_add(seeds, "shared"));
    fst_sample((struct fst_form){ FST_CHANGES_SHARED_SHORT, FST_HIERARCHY_LZ4, false },
               seeds_add(seeds, "short"));
}

/* Three probes that are busy, or nearly idle. */
static struct logic_sample make_sample(bool busy)
{
    struct logic_sample sample = { .length = busy ? 100 : 100000 };
    struct chance chance = { 1 };

    while (sample.count < 3)
        logic_sample_add(&sample, &chance, sample.length / 4, 0);
    return sample;
}

static void join_members(struct buffer *out, member_list members)
{
    for (size_t i = 0; i < members.count; i++) {
        buffer_printf(out, "%s%s\n", i ? "\n--- " : "", members.items[i].name);
        buffer_add(out, members.items[i].bytes.bytes, members.items[i].bytes.size);
    }
    members_free(&members);
}

static void sow_sal(seed_list *seeds)
{
    for (uint32_t version = 1; version <= 4; version++) {
        struct logic_sample sample = make_sample(version % 3 == 1);

        join_members(seeds_add(seeds, label_printf("version-%u", version).text),
                     members_of_sal(&sample, sample.length / 2, version));
        logic_sample_free(&sample);
    }
}

static void sow_dsl(seed_list *seeds)
{
    struct logic_sample sample = make_sample(true);

    join_members(seeds_add(seeds, "stored"), members_of_dsl(&sample, 64));

    struct buffer *packed = seeds_add(seeds, "deflated");

    buffer_add_text(packed, "#! gzip\n");
    join_members(packed, members_of_dsl(&sample, 128));
    logic_sample_free(&sample);
}

/* Whole, and without the end of their lists. Idle planes take little room only when deflated. */
static void sow_zips(seed_list *seeds)
{
    for (unsigned i = 0; i < 5; i++) {
        struct logic_sample sample = make_sample(i < 4);
        struct buffer *zip =
            seeds_add(seeds, label_printf("%s-%u", i % 2 ? "bad-cut" : "whole", i).text);
        struct buffer members = { 0 };

        join_members(&members,
                     i < 4 ? members_of_sr(&sample, 64) : members_of_dsl(&sample, 1 << 16));
        add_zip(zip, fuzz_scan(&members), i >= 2);
        zip->size -= i % 2 ? 30 : 0;
        buffer_free(&members);
        logic_sample_free(&sample);
    }
}

/* Those that run alike differ only in their seeds, so that each format gets its share of the time.
 */
const struct target vcd_target = { "vcd", run_capture, NULL };
const struct target table_target = { "table", run_capture, NULL };
const struct target capture_target = { "capture", run_capture, sow_captures };
const struct target fst_target = { "fst", run_capture, sow_fst };
const struct target zip_target = { "zip", run_capture, sow_zips };
const struct target packed_target = { "packed", run_capture, NULL };
const struct target sal_target = { "sal", run_members, sow_sal };
const struct target dsl_target = { "dsl", run_members, sow_dsl };
const struct target ila_target = { "ila", run_members, NULL };
const struct target sigrok_target = { "sigrok", run_members, NULL };
