/* sigrok sessions of both versions, with the oddities of real ones, and damaged. */
#include <stdio.h>
#include <zip.h>

#include "base/memory.h"
#include "base/units.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define DEVICE "[global]\nsigrok version=0.5.2\n\n[device 1]\ncapturefile=logic-1\n"
#define PLAIN DEVICE "samplerate=1 Hz\nunitsize=1\nprobe1=a\n"
#define WRITE(version, metadata, ...) \
    write_session(ZIP_CM_DEFLATE, version, metadata, (const char *const[]){ __VA_ARGS__, NULL })

static void add_member(zip_t *archive, int method, const char *name, const char *text)
{
    zip_int64_t index =
        zip_file_add(archive, name, zip_source_buffer(archive, text, strlen(text), 0), 0);

    assert_int_equal(zip_set_file_compression(archive, (zip_uint64_t)index, method, 0), 0);
}

/* `members` are names and contents in turn. Samples are digits, whose low bits are their value. */
static void write_session(int method, const char *version, const char *metadata,
                          const char *const *members)
{
    zip_t *archive = zip_open("x.sr", ZIP_CREATE | ZIP_TRUNCATE, NULL);

    assert_non_null(archive);
    add_member(archive, method, "version", version);
    for (; *members; members += 2)
        add_member(archive, method, members[0], members[1]);
    if (metadata)
        add_member(archive, method, "metadata", metadata);
    assert_int_equal(zip_close(archive), 0);
}

static void expect(const char *arguments, const char *rows, const char *note)
{
    struct shell_result result = shell_run(
        strstr(note, "cut short") ? 2 : 0,
        "pdu activity x.sr %s --format csv >out; s=$?; sed 1d out | cut -d, -f3-; exit $s",
        arguments);

    assert_string_equal(result.out, rows);
    assert_contains(result.err, note);
    assert_int_equal(!*result.err, !*note);
}

static void expect_refusal(const char *message)
{
    struct shell_result result = shell_run(2, "pdu activity x.sr");

    assert_contains(result.err, "x.sr");
    assert_contains(result.err, message);
    assert_string_equal(result.out, "");
}

TEST(version_1_has_one_member_and_spaces_in_its_keys)
{
    WRITE("1",
          "[device 1]\r\ncapturefile = logic-1\r\nunitsize = 1\r\ntotal probes = 8\r\n"
          "samplerate = 2 mHz\r\nprobe1 = a\r\nprobe2 = b c\r\n",
          "logic-1", "0131");
    expect("", "a,s,0,2e-06,2e-06,1.5e-06,0.75,1,0\nb c,s,0,2e-06,2e-06,5e-07,0.25,1,0\n", "");
}

TEST(version_2_is_read_in_numeric_order_whatever_the_zips)
{
    WRITE("2\n", PLAIN, "logic-1-10", "1", "logic-1-2", "0", "logic-1-1", "0", "logic-1-9", "1",
          "logic-1-8", "1", "logic-1-7", "1", "logic-1-6", "1", "logic-1-5", "0", "logic-1-4", "",
          "logic-1-3", "00", "analog-1-9-1", "1111");
    expect("", "a,s,0,10,10,5,0.5,1,0\n", "");
}

TEST(samples_may_have_five_bytes_and_straddle_members)
{
    WRITE("2", DEVICE "samplerate=1\nunitsize=5\nprobe1=a\nprobe34=b\n", "logic-1-1", "1000010",
          "logic-1-2", "002000020000211");
    expect("", "a,s,0,4,4,2,0.5,0,0\nb,s,0,4,4,3,0.75,1,0\n", "cut short: its last 2 bytes");
}

TEST(probes_may_be_skipped_repeated_or_beyond_the_sample)
{
    WRITE("2", PLAIN "probe2=\nprobe3=a\nprobe4=\\sx\\\\\nprobe9=far\n", "logic-1-1", "04");
    expect("", "a,s,0,2,2,0,0,0,0\na#2,s,0,2,2,1,0.5,1,0\n x\\,s,0,2,2,0,0,0,0\n",
           "names 1 more probes");
}

TEST(without_a_rate_time_counts_in_cycles_unless_one_is_given)
{
    WRITE("2", DEVICE "samplerate=0 Hz\nunitsize=1\nprobe1=a\n", "logic-1-1", "01");
    expect("", "a,cycles,0,2,2,1,0.5,1,0\n", "states no sample rate");
    expect("--rate 2Hz", "a,s,0,1,1,0.5,0.5,1,0\n", "");
    WRITE("2", PLAIN, "logic-1-1", "01");
    expect("--rate 2Hz", "a,s,0,2,2,1,0.5,1,0\n", "so --rate is not used");
}

TEST(only_the_first_of_several_devices_is_read)
{
    WRITE("2", PLAIN "[device 2]\ncapturefile=logic-2\nprobe1=b\n", "logic-1-1", "01", "logic-2-1",
          "111");
    expect("", "a,s,0,2,2,1,0.5,1,0\n", "only the first is read");
}

/* As floats, "AAAA" is 12.08, "AAA@" is 3.02 and "AAA?" is 0.755. */
TEST(analog_channels_join_the_logic_through_a_threshold)
{
    WRITE("2", PLAIN "analog2=v\nanalog3=w\n", "logic-1-1", "01", "logic-1-2", "10", "analog-1-2-2",
          "A@AAAAAAA@", "analog-1-2-1", "AAA?AA", "analog-1-3-1", "AAA?AAA?AAA?AAAA");
    expect("--threshold 3,w=13", "a,s,0,4,4,2,0.5,1,0\nv,s,0,4,4,3,0.75,1,0\nw,s,0,4,4,0,0,0,0\n",
           "");
    expect("v --threshold 3 --hysteresis 1", "v,s,0,4,4,2,0.5,1,0\n", "");
    expect("", "a,s,0,4,4,2,0.5,1,0\n", "\"v\", seen from 0.7549 to 12.08, are left out");
    assert_contains(shell_run(2, "pdu spectrum x.sr v").err, "--threshold");
    expect("a 'v > 3' 'w > 3'",
           "a,s,0,4,4,2,0.5,1,0\nv > 3,s,0,4,4,3,0.75,1,0\nw > 3,s,0,4,4,1,0.25,1,0\n", "");
    expect("v 'w > 3' --threshold v=3", "v,s,0,4,4,3,0.75,1,0\nw > 3,s,0,4,4,1,0.25,1,0\n", "");
    assert_contains(shell_run(0, "pdu activity x.sr 'max(w)' --format json").out,
                    "\"value\":12.0784311");
    shell_write_text(
        "late.mp", "sleep 2s\nprint round(activity(signal(\"min(\" + \"w)\"), 2s).value, 0.01)\n");
    assert_string_equal(shell_run(0, "pdu run late.mp x.sr").out, "0.75\n");
    assert_contains(shell_run(2, "pdu activity x.sr --threshold u=1").err,
                    "no analog channel \"u\"");

    /* This one is the float nearest to 0.1, which is a little more. */
    WRITE("2", "[device 1]\nsamplerate=1 Hz\nanalog1=v\n", "analog-1-1-1",
          "\xcd\xcc\xcc\x3d"
          "AAAA");
    expect("--threshold 100mV", "v,s,0,2,2,1,0.5,1,0\n", "");
    assert_contains(shell_run(2, "pdu activity x.sr").err,
                    "seen from 0.1 to 12.08; say above which it is high, as in --threshold 6.1");
    expect("'v > 0.1' 'v <= 0.1'", "v > 0.1,s,0,2,2,1,0.5,1,0\nv <= 0.1,s,0,2,2,1,0.5,0,0\n", "");
}

TEST(other_programs_zips_are_named_with_the_export_to_use)
{
    WRITE("2", NULL, "xl/workbook.xml", "<workbook/>");
    expect_refusal("save the sheet as CSV");
}

TEST(metadata_and_names_have_limits)
{
    char *long_name = memory_format(PLAIN "probe2=%04097d\n", 0);
    char *long_text = memory_format(PLAIN "%*s", 4 << 20, "");

    WRITE("2", long_name, "logic-1-1", "01");
    expect_refusal("over the limit of 4096 bytes");
    WRITE("2", long_text, "logic-1-1", "01");
    expect_refusal("at most 4 MiB");

    char *crowded =
        memory_format(PLAIN "%s", shell_run(0, "seq 2 66 | sed 's/.*/analog&=v&/'").out);

    WRITE("2", crowded, "logic-1-1", "01");
    expect_refusal("over the limit of 64 analog channels");
    free(crowded);
    free(long_name);
    free(long_text);
}

TEST(a_long_member_is_streamed_from_a_file_or_a_pipe)
{
    static char samples[3000001];

    for (size_t i = 0; i + 1 < sizeof samples; i++)
        samples[i] = i % 3 == 1 ? '1' : '0';
    WRITE("2", PLAIN, "logic-1-1", samples);
    expect("", "a,s,0,3000000,3000000,1000000,0.3333333333333333,1000000,0\n", "");
    assert_contains(shell_run(0, "cat x.sr | pdu activity - --for 1e7s --format csv").out,
                    "a,s,0,3000000,3000000,1000000,0.3333333333333333,1000000,0\n");
    assert_contains(shell_run(2, "cat x.sr | TMPDIR=nowhere pdu activity -").err,
                    "cannot spool it in nowhere");
}

/* Inflating passes over those without writing them. The second member starts within a sample. */
TEST(long_runs_measure_alike_whether_they_are_packed_or_stored)
{
    static const char commands[] =
        "pdu activity x.sr a b '!a' --interval 70001s --start 5s --format csv; "
        "pdu activity x.sr a b --resample 0.3Hz --format csv; "
        "pdu activity x.sr a --resample 2.5Hz --format csv; "
        "pdu activity x.sr b --clock a --format csv";
    static char samples[1500002];

    for (size_t size = 1; size <= 3; size++) {
        struct label metadata =
            label_printf("unitsize=%zu\nprobe1=a\nprobe%zu=b\n", size, 8 * size - 6);
        char *whole = memory_format(DEVICE "samplerate=1 Hz\n%s", metadata.text);
        const char *members[] = { "logic-1-1", samples + 2, "logic-1-2", samples, NULL };

        for (size_t i = 0; i + 1 < sizeof samples; i++)
            samples[i] = (char)('0' + (i * i / 170000000000 * (i % size + 1) + i % size) % 4);
        write_session(ZIP_CM_STORE, "2", whole, members);

        char *stored = memory_text(shell_run(0, "%s", commands).out);

        write_session(ZIP_CM_DEFLATE, "2", whole, members);
        assert_string_equal(shell_run(0, "%s", commands).out, stored);
        free(stored);
        free(whole);
    }
}

TEST(a_session_that_lacks_something_is_refused)
{
    WRITE("2", NULL, "readme.txt", "hello");
    expect_refusal("is a zip, but no capture of sigrok");
    WRITE("3", PLAIN, "logic-1-1", "01");
    expect_refusal("only 1 and 2 can be read");
    WRITE("2", PLAIN, "logic-1-1", "");
    expect_refusal("holds no samples");
    WRITE("2", PLAIN, "logic-1-1", "01", "logic-1-3", "01");
    expect_refusal("part 2 of its samples is missing");
    WRITE("2", DEVICE "probe1=a\n", "logic-1-1", "01");
    expect_refusal("no unitsize");
    WRITE("2", DEVICE "unitsize=0\n", "logic-1-1", "01");
    expect_refusal("metadata:6: unitsize: \"0\" is not a whole number");
    WRITE("2", DEVICE "samplerate=fast\n", "logic-1-1", "01");
    expect_refusal("metadata:6: samplerate: \"fast\" is not a rate");
    WRITE("2", DEVICE "unitsize=1\n", "logic-1-1", "01");
    expect_refusal("no logic probe");
}

TEST(damage_to_any_byte_gives_the_right_result_or_a_message)
{
    static const int methods[] = { ZIP_CM_STORE, ZIP_CM_DEFLATE };
    static const char *const members[] = { "logic-1-1", "00000000000000001111111111111111", NULL };
    size_t refused = 0;

    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        uint8_t bytes[1000];

        write_session(methods[i], "2", PLAIN, members);

        FILE *file = fopen("x.sr", "rb");
        size_t size = fread(bytes, 1, sizeof bytes, file);

        fclose(file);
        for (size_t at = i; at < size; at += 7) {
            bytes[at] ^= 1;
            shell_write("x.sr", bytes, size);
            bytes[at] ^= 1;

            struct shell_result result = shell_run(-1, "exec pdu activity x.sr --format csv");

            refused += result.status == 2;
            assert_contains(result.status == 2 ? result.err : result.out,
                            result.status == 2 ? "x.sr" : "a,s,0,32,32,16,0.5,1,0\n");
        }
        shell_write("x.sr", bytes, size - 30);
        expect("", "a,s,0,32,32,16,0.5,1,0\n", "x.sr is cut short");
    }
    assert_true(refused > 20);
}

/* sigrok writes the metadata ahead of the samples. */
TEST(a_session_that_is_cut_short_is_measured_as_far_as_it_goes)
{
    static const char plain[] = PLAIN;
    static const char *const members[] = { "metadata",  plain,        "logic-1-1", "0011",
                                           "logic-1-2", "0001110000", NULL };

    write_session(ZIP_CM_STORE, "2", NULL, members);
    shell_run(0, "truncate -s $(($(grep -abo 0001110000 x.sr | cut -d: -f1) + 5)) x.sr");
    expect("", "a,s,0,9,9,4,0.4444444444444444,2,0\n", "x.sr is cut short");
    assert_contains(shell_run(2, "pdu probes x.sr").out, "9 s long");
    shell_run(0, "truncate -s -20 x.sr");
    expect("", "a,s,0,4,4,2,0.5,1,0\n", "x.sr is cut short");
    shell_run(0, "truncate -s 50 x.sr");
    expect_refusal("is cut short: what tells of its channels is lost");

    char *idle = memory_format("%0*d", 4000000, 0);

    WRITE("2", NULL, "metadata", plain, "logic-1-1", "0011", "logic-1-2", idle);
    free(idle);

    struct shell_result result =
        shell_run(2, "truncate -s 2500 x.sr; pdu activity x.sr --format csv >out; s=$?; sed 1d out "
                     "| cut -d, -f6,8,10; exit $s");

    assert_in_range(strtoul(result.out, NULL, 10), 1000000, 3000000);
    assert_contains(result.out, ",2,1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_has_one_member_and_spaces_in_its_keys),
        cmocka_unit_test(version_2_is_read_in_numeric_order_whatever_the_zips),
        cmocka_unit_test(samples_may_have_five_bytes_and_straddle_members),
        cmocka_unit_test(probes_may_be_skipped_repeated_or_beyond_the_sample),
        cmocka_unit_test(without_a_rate_time_counts_in_cycles_unless_one_is_given),
        cmocka_unit_test(only_the_first_of_several_devices_is_read),
        cmocka_unit_test(analog_channels_join_the_logic_through_a_threshold),
        cmocka_unit_test(other_programs_zips_are_named_with_the_export_to_use),
        cmocka_unit_test(metadata_and_names_have_limits),
        cmocka_unit_test(a_long_member_is_streamed_from_a_file_or_a_pipe),
        cmocka_unit_test(long_runs_measure_alike_whether_they_are_packed_or_stored),
        cmocka_unit_test(a_session_that_lacks_something_is_refused),
        cmocka_unit_test(damage_to_any_byte_gives_the_right_result_or_a_message),
        cmocka_unit_test(a_session_that_is_cut_short_is_measured_as_far_as_it_goes),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
