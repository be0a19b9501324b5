/* The analyzers' own files: .sal, .dsl and .ila; and zips that were not finished, or that lie. */
#include <stdio.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/units.h"
#include "tests/support/captures.h"
#include "tests/support/project_sample.h"
#include "tests/support/test.h"

/* Where the first channel's header has these; a chunk of version 2 follows. */
enum { AT_VERSION = 8, AT_TYPE = 12, AT_RATE = 17, AT_TRIM = 41, AT_CHUNKS = 43, AT_CHUNK = 51 };

#define D0 "D0,s,0,6.4e-05,6.4e-05,3.4e-05,2 "
#define D1 "D1,s,0,6.4e-05,6.4e-05,3.2e-05,0 "
#define EXPECT(...) CHECK_CAPTURES({ NULL, __VA_ARGS__ })
#define REFUSED(message) EXPECT("", NULL, message)

/* 64 samples. D0 is high from 10 to 20 and from 40 on, and D1 until 32. */
static const struct logic_sample small = {
    2, 64, 2, { { (uint64_t[]){ 10, 20, 40 }, 3, 0 }, { (uint64_t[]){ 32 }, 1, 0 } }
};

static void save(member_list members, const char *path)
{
    assert_true(members_save(&members, path));
}

static void splice(struct buffer *bytes, size_t at, size_t size, const void *with, size_t with_size)
{
    struct buffer old = *bytes;

    *bytes = (struct buffer){ 0 };
    buffer_add(bytes, old.bytes, at);
    buffer_add(bytes, with, with_size);
    buffer_add(bytes, old.bytes + at + size, old.size - at - size);
    buffer_free(&old);
}

static member_list edited(member_list members, const char *name, const char *from, const char *to)
{
    struct buffer *bytes = members_at(&members, name);
    const char *found = strstr(buffer_text(bytes), from);

    assert_non_null(found);
    splice(bytes, (size_t)(found - buffer_text(bytes)), strlen(from), to, strlen(to));
    return members;
}

static member_list small_sal(void)
{
    return members_of_sal(&small, 32, 3);
}

static void save_sal_with(const char *from, const char *to)
{
    save(edited(small_sal(), "meta.json", from, to), "x");
}

static void save_sal_number(uint32_t version, size_t at, uint64_t value, size_t size)
{
    member_list members = members_of_sal(&small, 32, version);

    store_little_endian(members_at(&members, "digital-0.bin")->bytes + at, value, size);
    save(members, "x");
}

static void save_dsl_with(const char *from, const char *to)
{
    save(edited(members_of_dsl(&small, 32), "header", from, to), "x");
}

static void rename_member(member_list *members, const char *from, const char *to)
{
    for (size_t i = 0; i < members->count; i++) {
        if (strcmp(members->items[i].name, from) == 0) {
            free(members->items[i].name);
            members->items[i].name = memory_text(to);
        }
    }
}

/* Busy ones are drawn into samples, and quiet ones listed; pauses are held. */
TEST(every_layout_gives_what_the_same_capture_does_as_a_sigrok_session)
{
    static const struct {
        size_t count;
        uint64_t length, longest, pause;
    } cases[] = {
        { 1, 1, 1, 0 },        { 3, 300001, 3, 0 },         { 8, 600000, 9, 70000 },
        { 13, 400003, 50, 0 }, { 16, 3000000, 2, 1500000 }, { 32, 200000, 20, 40000 },
        { 64, 70007, 100, 0 }, { 5, 3000000, 30000, 0 },    { 64, 500000, 400000, 0 },
        { 2, 900000, 64, 0 },
    };
    struct chance chance = { 1 };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct logic_sample sample = { .length = cases[i].length };

        while (sample.count < cases[i].count)
            logic_sample_add(&sample, &chance, cases[i].longest, cases[i].pause);
        save(members_of_sr(&sample, 1 << 20), "x.sr");
        save(members_of_dsl(&sample, i % 2 ? 1 << 24 : 99992), "x.dsl");
        save(members_of_sal(&sample, 1000 + chance_below(&chance, 200000), 1 + i % 4), "x.sal");
        shell_run(0,
                  "m() { pdu activity $1 'D*' \"D0 ^ D%zu\" --interval 7777us --format csv &&\n"
                  "  pdu activity $1 'D*' --start %" PRIu64 "us --format csv; }\n"
                  "m x.sr >want && test -s want && m x.sal | cmp - want &&\n"
                  "m x.dsl | cmp - want",
                  sample.count - 1, sample.length / 3 * 2);
        logic_sample_free(&sample);
    }
}

TEST(they_may_be_piped_packed_or_served)
{
    save(small_sal(), "a");
    save(members_of_dsl(&small, 32), "b");
    assert_string_equal(
        shell_run(0, "for f in a b; do cat $f | pdu activity - D0 --format csv\n"
                     "xz <$f >x; pdu activity x D0 --format csv; done | grep D0 | uniq -c")
            .out,
        "      4 activity,1,D0,s,0,6.4e-05,6.4e-05,3.4e-05,0.53125,2,0\n");

    struct logic_sample sample = { .length = 200000, .count = 1 };

    save(members_of_dsl(&sample, 1 << 24), "idle");

    pid_t server = shell_start("exec dcu --listen link idle");

    shell_eventually("pdu probes dcu:link | grep -q 'DSView session'");
    assert_int_equal(shell_finish(server, 15), 0);
}

TEST(a_sal_has_its_names_date_and_trigger)
{
    save_sal_with("\"D0\"", "\"Z\\u00e4hler\"");
    assert_contains(shell_run(0, "pdu probes x").out, "Zähler  D1");
    assert_contains(shell_run(0, "pdu probes x").out, "2023-11-14 22:13:20 UTC");
    save_sal_with("{\"type\":\"Digital\",\"deviceChannel\":0}",
                  "{\"type\":\"Analog\",\"index\":0}");
    assert_contains(shell_run(0, "pdu probes x").out, "Channel 0  D1");
    save_sal_with("\"rowsSettings", "\"digitalTriggerTime\":1e-5,\"timeManager\":{\"t0\":{\"type\":"
                                    "\"trigger\"}},\"rowsSettings");
    EXPECT("D0", "D0,s,-1e-05,6.4e-05,6.4e-05,3.4e-05,2 ", NULL);
    save_sal_with("\"binData\":[", "\"binData\":[{\"type\":\"Analog\",\"index\":0},");
    EXPECT("", D0 D1, "analog channels, which are left out");
    save_sal_with("\"rowsSettings",
                  "\"legacySettings\":{\"glitchFilter\":{\"enabled\":true}},\"rowsSettings");
    EXPECT("", D0 D1, "glitch filter");
}

TEST(what_was_trimmed_off_a_sal_is_left_out)
{
    static const uint8_t window[] = { 1, 10, [9] = 1, 36, [17] = 0 };
    member_list members = small_sal();

    splice(members_at(&members, "digital-1.bin"), AT_TRIM, 2, window, sizeof window);
    save(members, "x");
    EXPECT("", "D0,s,1e-05,2.6e-05,2.6e-05,1e-05,0 D1,s,1e-05,2.6e-05,2.6e-05,2.2e-05,0 ", NULL);
    save_sal_with("\"rowsSettings", "\"captureProgress\":{\"processedInterval\":{\"begin\":33e-6,"
                                    "\"end\":50e-6}},\"rowsSettings");
    EXPECT("D0", "D0,s,3.3e-05,1.7e-05,1.7e-05,1e-05,1 ", NULL);
}

TEST(a_sal_that_is_not_as_we_know_it_is_refused_with_the_export_to_use)
{
    static const struct {
        uint32_t version;
        size_t at;
        uint64_t value;
        size_t size;
        const char *message;
    } cases[] = {
        { 3, AT_VERSION, 5, 4, "data of version 5, and only 1 to 4" },
        { 3, AT_VERSION, 0, 4, "data of version 0" },
        { 3, 0, 'x', 1, "does not start with" },
        { 3, AT_TYPE, 101, 4, "header differs" },
        { 3, AT_TRIM, 2, 1, "header differs" },
        { 3, AT_RATE, 0, 8, "no whole number" },
        { 3, AT_RATE + 7, 0x43, 1, "no whole number" },
        { 3, AT_RATE + 6, 0x3e, 1, "differ in rate" },
        { 3, AT_CHUNKS, UINT64_MAX, 8, "less than it states" },
        { 3, AT_CHUNKS, 1, 8, "more follows" },
        { 3, AT_CHUNK + 8, 33, 8, "do not add up" },
        { 3, AT_CHUNK + 8, UINT64_MAX, 8, "chunk's header differs" },
        { 3, AT_CHUNK + 16, 2, 2, "chunk's header differs" },
        { 3, AT_CHUNK + 18, UINT64_MAX, 8, "less than it states" },
        { 3, AT_CHUNK + 26, 0x80, 1, "do not add up" },
        { 3, AT_CHUNK + 29, 33, 8, "does not start where" },
        { 1, AT_CHUNK + 40, UINT64_MAX, 8, "over the limit" },
        { 1, AT_CHUNK + 51, UINT64_MAX, 8, "less than it states" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        save_sal_number(cases[i].version, cases[i].at, cases[i].value, cases[i].size);
        REFUSED(cases[i].message);
        REFUSED("Export Raw Data");
    }
    save_sal_with("binData", "other");
    REFUSED("lists no channel");
    save_sal_with("{", "[");
    REFUSED("x: meta.json:1:");
    save_sal_with("digital-1", "digital-9");
    REFUSED("lacks its \"digital-9.bin\"");
}

TEST(a_dsl_gives_its_names_to_its_planes_in_order)
{
    member_list members = members_of_dsl(&small, 64);

    rename_member(&members, "L-1/0", "L-11/0");
    save(edited(members, "header", "version = 3", "version = 2"), "x");
    EXPECT("", D0 D1, NULL);
    save_dsl_with("samples = 64", "samples = 43");
    EXPECT("D0", "D0,s,0,4.3e-05,4.3e-05,1.3e-05,2 ", NULL);
    save_dsl_with("samples = 64", "samples = 71");
    EXPECT("--threshold 1", D0 D1, "--threshold is not used");
    save_dsl_with("samples = 64", "samples = 18446744073709551615");
    EXPECT("", D0 D1, "cut short: it has 64 of the");
}

TEST(a_dsl_that_is_not_as_we_know_it_is_refused_with_the_export_to_use)
{
    static const char *const cases[][3] = {
        { "version = 3", "version = 4", "of version 4, and only 2 and 3 can be read; in DSView" },
        { "version = 3", "", "of version 1" },
        { "mode = 0", "mode = 1", "of an oscilloscope" },
        { "probe1 = D1", "", "more channels than names; in DSView" },
        { "probe1", "probe2 = x\nprobe1", "fewer channels than names" },
        { "1 MHz", "fast", "x: header:8: samplerate" },
        { "samples = 64", "samples = 0", "holds no samples" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        save_dsl_with(cases[i][0], cases[i][1]);
        REFUSED(cases[i][2]);
    }

    member_list members = members_of_dsl(&small, 16);

    rename_member(&members, "L-1/1", "other");
    save(members, "x");
    REFUSED("part 1 of its samples is missing");
    members = members_of_dsl(&small, 16);
    rename_member(&members, "L-1/3", "other");
    save(members, "x");
    REFUSED("channels differ in length");
}

TEST(a_sal_that_is_cut_short_is_not_blamed_on_its_layout)
{
    save(small_sal(), "x");
    shell_run(
        0, "truncate -s $(($(grep -abo PK$(printf '\\1\\2') x | head -n 1 | cut -d: -f1) - 20)) x");
    REFUSED("x is cut short: part of its channels is lost; copy or save it again");
}

TEST(a_dsl_that_is_cut_short_keeps_its_whole_channels)
{
    save(members_of_dsl(&small, 32), "x");
    shell_run(0, "truncate -s $(grep -abo L-1/1 x | head -n 1 | cut -d: -f1) x");
    EXPECT("", D0, "cut short, and has lost its channels from \"D1\" on");
    shell_run(0, "truncate -s $(grep -abo L-0/0 x | head -n 1 | cut -d: -f1) x");
    REFUSED("x is cut short: it has no logic samples; copy or save it again");
}

static void save_text(const char *name, const char *text)
{
    member_list members = { 0 };

    buffer_add_text(members_at(&members, "hw_ila_data_1.wcfg"), "<wave_config/>");
    buffer_add_text(members_at(&members, name), text);
    save(members, "x");
}

TEST(an_ila_is_read_as_its_table)
{
    save_text("waveform.csv", "Sample in Buffer,Sample in Window,TRIGGER,top/d[7:0]\r\n"
                              "Radix - UNSIGNED,UNSIGNED,UNSIGNED,HEX\r\n"
                              "0,0,0,00\r\n1,1,1,10\r\n2,2,0,10\r\n3,3,0,0f\r\n");
    EXPECT("'top/d == 16' --rate 1k", "top/d == 16,s,0,0.004,0.004,0.002,1 ", NULL);
    EXPECT("'top/d == 16' --columns 'TRIGGER=skip'", "top/d == 16,cycles,0,4,4,2,1 ", "--rate");
    save_text("waveform.csv", "Time [s],a\n0,0\n1,1\n");
    REFUSED("not laid out as in a Vivado ILA archive (.ila)");
    save_text("waveform.dmp", "0");
    REFUSED("export the ILA data as CSV");
}

enum sizes { SIZES_STATED, SIZES_FOLLOW, SIZES_UNWRITTEN, SIZES_OF_ZIP64 };

/* A member as a writer leaves it. It returns the size of its data. */
static size_t add_member(struct buffer *zip, const char *name, struct scanner content,
                         enum sizes sizes)
{
    uint8_t packed[1 << 16];
    z_stream stream = { .next_in = content.next,
                        .avail_in = (uInt)content.left,
                        .next_out = packed,
                        .avail_out = sizeof packed };

    deflateInit2(&stream, 6, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);

    uint32_t stated[] = { (uint32_t)crc32_z(0, content.next, content.left),
                          (uint32_t)stream.total_out, (uint32_t)content.left };
    uint32_t open = sizes == SIZES_OF_ZIP64 ? UINT32_MAX : 0;

    buffer_add(zip, sizes == SIZES_FOLLOW ? "PK\3\4\x14\0\x08\0\x08\0" : "PK\3\4\x14\0\0\0\x08\0",
               10);
    buffer_add_number(zip, 0, 4);
    buffer_add(zip, sizes == SIZES_STATED ? stated : (uint32_t[]){ 0, open, open }, sizeof stated);
    buffer_add_number(zip, strlen(name), 4);
    buffer_add_text(zip, name);
    buffer_add(zip, packed, stream.total_out);
    if (sizes == SIZES_FOLLOW) {
        buffer_add_text(zip, "PK\7\x08");
        buffer_add(zip, stated, sizeof stated);
    }
    return stream.total_out;
}

/* How many samples it measured; they must be those of the whole session. */
static uint64_t measure_cut(void)
{
    struct shell_result result = shell_run(2, "pdu activity x --format csv >got");

    assert_contains(result.err, "x is cut short\n");
    return strtoull(shell_run(0, "s=$(sed -n 2p got | cut -d, -f6)\n"
                                 "pdu activity whole --for ${s}s --format csv | cmp - got &&\n"
                                 "awk \"BEGIN { print $s * 1e6 }\"")
                        .out,
                    NULL, 10);
}

TEST(a_session_whose_writer_died_is_read_as_far_as_it_goes)
{
    struct logic_sample sample = { .length = 90000 };
    struct chance chance = { 2 };

    while (sample.count < 8)
        logic_sample_add(&sample, &chance, 20, 0);
    save(members_of_sr(&sample, 30000), "whole");
    for (enum sizes sizes = SIZES_STATED; sizes <= SIZES_OF_ZIP64; sizes++) {
        member_list members = members_of_sr(&sample, 30000);
        struct buffer zip = { 0 };
        size_t last = 0;

        for (size_t i = 0; i < members.count; i++) {
            const struct buffer *bytes = &members.items[i].bytes;

            last = add_member(&zip, members.items[i].name,
                              (struct scanner){ .next = bytes->bytes, .left = bytes->size },
                              sizes == SIZES_UNWRITTEN && i + 1 < members.count ? SIZES_STATED
                                                                                : sizes);
        }
        shell_write("x", zip.bytes, zip.size);
        assert_int_equal(measure_cut(), 90000);
        shell_write("x", zip.bytes, (zip.size - last / 2) / 4096 * 4096);

        uint64_t measured = measure_cut();

        assert_in_range(measured, 65000, 80000);
        shell_run(0, "truncate -s +100000 x"); /* as a loss of power leaves it */
        assert_int_equal(measure_cut(), measured);
        buffer_free(&zip);
        members_free(&members);
    }
    logic_sample_free(&sample);
}

static struct buffer read_zip(void)
{
    struct buffer zip = { 0 };
    FILE *file = fopen("x", "rb");

    zip.size = fread(buffer_room(&zip, 4096), 1, 4096, file);
    fclose(file);
    return zip;
}

/* A process has 1 GiB here. */
static void expect_quick_refusal(struct buffer *zip, const char *message)
{
    shell_write("x", zip->bytes, zip->size);
    buffer_free(zip);
    assert_contains(shell_run(2, "ulimit -t 5; pdu probes x").err, message);
}

TEST(a_zip_that_claims_absurd_sizes_or_counts_is_refused_at_once)
{
    for (size_t at = 20; at <= 24; at += 4) {
        save(members_of_sr(&small, 64), "x");

        struct buffer zip = read_zip();
        uint8_t *entry = zip.bytes + zip.size - 22 - strlen("logic-1-1") - 46;

        assert_memory_equal(entry, "PK\1\2", 4);
        store_little_endian(entry + at, 4000000000, 4);
        expect_quick_refusal(&zip, "\"logic-1-1\" in it claims 4,000,000,000 bytes");
    }
    for (unsigned bits = 28; bits < 64; bits += 16) {
        save(members_of_sr(&small, 64), "x");

        struct buffer zip = read_zip();
        uint64_t list = load_little_endian(zip.bytes + zip.size - 6, 4);
        uint64_t end = zip.size -= 22;

        buffer_add(&zip, "PK\6\6\x2c\0\0\0\0\0\0\0\x2d\0\x2d\0\0\0\0\0\0\0\0\0", 24);
        buffer_add(&zip, (uint64_t[]){ 1ULL << bits, 1ULL << bits, end - list, list }, 32);
        buffer_add(&zip, "PK\6\7\0\0\0\0", 8);
        buffer_add_number(&zip, end, 8);
        buffer_add(&zip, "\1\0\0\0PK\5\6\0\0\0\0", 12);
        buffer_add_number(&zip, UINT64_MAX, 8);
        buffer_add_number(&zip, UINT32_MAX, 6);
        expect_quick_refusal(&zip, "x is a zip that is damaged");
    }

    member_list members = small_sal();

    buffer_printf(members_at(&members, "meta.json"), "%*s", 5 << 20, "");
    save(members, "x");
    REFUSED("at most 4 MiB");
    members = members_of_dsl(&small, 64);
    for (unsigned i = 0; i < 100; i++)
        buffer_printf(members_at(&members, "header"), "probe%u = x\n", i);
    save(members, "x");
    REFUSED("over the limit of 64 channels");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_what_the_same_capture_does_as_a_sigrok_session),
        cmocka_unit_test(they_may_be_piped_packed_or_served),
        cmocka_unit_test(a_sal_has_its_names_date_and_trigger),
        cmocka_unit_test(what_was_trimmed_off_a_sal_is_left_out),
        cmocka_unit_test(a_sal_that_is_not_as_we_know_it_is_refused_with_the_export_to_use),
        cmocka_unit_test(a_dsl_gives_its_names_to_its_planes_in_order),
        cmocka_unit_test(a_dsl_that_is_not_as_we_know_it_is_refused_with_the_export_to_use),
        cmocka_unit_test(a_sal_that_is_cut_short_is_not_blamed_on_its_layout),
        cmocka_unit_test(a_dsl_that_is_cut_short_keeps_its_whole_channels),
        cmocka_unit_test(an_ila_is_read_as_its_table),
        cmocka_unit_test(a_session_whose_writer_died_is_read_as_far_as_it_goes),
        cmocka_unit_test(a_zip_that_claims_absurd_sizes_or_counts_is_refused_at_once),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
