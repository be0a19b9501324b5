/* One seeded waveform, written in many forms, must give the same numbers as its samples do. */
#include <string.h>

#include "base/buffer.h"
#include "base/units.h"
#include "tests/support/chance.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

enum { WAVES = 8, TABLES = 12, PROBES = 3, NS_A_SAMPLE = 125, CHANGES_MAX = 20000 };

/* At 8 MHz. The last entry is the end, and changes nothing. */
struct wave {
    size_t count;
    uint64_t sample[CHANGES_MAX + 1];
    uint8_t levels[CHANGES_MAX + 1];
};

/* The choices that one table's writer makes. */
struct style {
    char separator, mark;
    const char *line_end, *quote, *padding, *encoding;
    const char *const *words; /* for low and high; NULL for volts */
    enum {
        SECONDS,
        EXPONENTS,
        MILLISECONDS,
        UNIT_IN_CELL,
        CALENDAR,
        SAMPLE_NUMBERS,
        NO_TIMES,
        CLOCKS
    } clock;
    bool time_last, title, empty_rows, remarks, trailing;
};

static void make_wave(struct wave *wave, struct chance *chance, size_t changes)
{
    wave->count = changes + 1;
    wave->levels[0] = (uint8_t)chance_below(chance, 1 << PROBES);
    for (size_t i = 1; i <= changes; i++) {
        wave->sample[i] = wave->sample[i - 1] + chance_size(chance, changes > 1000 ? 2 : 6);
        wave->levels[i] =
            wave->levels[i - 1] ^ (i < changes ? (uint8_t)chance_below(chance, 1 << PROBES) : 0);
    }
}

static struct style choose_style(struct chance *chance)
{
    static const char *const words[][2] = {
        { "0", "1" }, { "0", "1" }, { "FALSE", "TRUE" }, { "low", "high" }, { "L", "H" }
    };
    static const char *const line_ends[] = { "\n", "\r\n", "\r" };
    static const char *const encodings[] = { "cat", "gzip -1", "iconv -f UTF-8 -t UTF-16",
                                             "iconv -f UTF-8 -t WINDOWS-1252",
                                             "(printf '\\357\\273\\277'; cat)" };
    struct style style = { .separator = ",;\t"[chance_below(chance, 3)] };

    style.quote = chance_one_in(chance, 4) ? "\"" : "";
    style.mark = (style.separator != ',' || *style.quote) && chance_one_in(chance, 2) ? ',' : '.';
    style.line_end = CHANCE_PICK(chance, line_ends);
    style.encoding = CHANCE_PICK(chance, encodings);
    style.padding = chance_one_in(chance, 4) ? " " : "";
    style.words = chance_one_in(chance, 5) ? NULL : CHANCE_PICK(chance, words);
    style.clock = (unsigned)chance_below(chance, CLOCKS);
    style.time_last = style.clock < SAMPLE_NUMBERS && chance_one_in(chance, 4);
    style.title = chance_one_in(chance, 2);
    style.empty_rows = chance_one_in(chance, 3);
    style.remarks = chance_one_in(chance, 4);
    style.trailing = chance_one_in(chance, 4);
    return style;
}

static struct label time_cell(const struct style *style, uint64_t sample)
{
    uint64_t ns = sample * NS_A_SAMPLE;

    switch (style->clock) {
    case SECONDS:
        return label_printf("0.%09" PRIu64, ns);
    case EXPONENTS:
        return label_printf("%.9E", (double)ns / 1e9);
    case MILLISECONDS:
        return label_printf("%.12g", (double)ns / 1e6);
    case UNIT_IN_CELL:
        return ns % 1000 ? label_printf("%" PRIu64 " ns", ns)
                         : label_printf("%" PRIu64 " \u00b5s", ns / 1000);
    case CALENDAR:
        ns += 999900000;
        return label_printf("%s.%09" PRIu64 "Z",
                            ns < 1000000000 ? "2025-12-31T23:59:59" : "2026-01-01T00:00:00",
                            ns % 1000000000);
    default:
        return label_printf("%" PRIu64, sample);
    }
}

static void add_row(struct buffer *text, const struct style *style, struct label time,
                    const struct label values[PROBES], const char *remark)
{
    struct label cells[PROBES + 2];
    size_t count = 0;

    if (style->clock != NO_TIMES && !style->time_last)
        cells[count++] = time;
    for (size_t probe = 0; probe < PROBES; probe++)
        cells[count++] = values[probe];
    if (style->time_last)
        cells[count++] = time;
    if (style->remarks)
        cells[count++] = label_printf("%s", remark);
    for (size_t i = 0; i < count; i++) {
        char *point = strchr(cells[i].text, '.');

        if (point)
            *point = style->mark;
        buffer_printf(text, "%s%s%s%s%.*s", i ? style->padding : "", style->quote, cells[i].text,
                      style->quote, i + 1 < count || style->trailing, &style->separator);
    }
    buffer_add_text(text, style->line_end);
}

static void add_levels(struct buffer *text, const struct style *style, struct chance *chance,
                       uint64_t sample, unsigned levels)
{
    struct label values[PROBES];

    for (unsigned probe = 0; probe < PROBES; probe++) {
        unsigned level = levels >> probe & 1;

        values[probe] =
            style->words ? label_printf("%s", style->words[level])
                         : label_printf("%.4f", 2.5 * level +
                                                    (double)chance_below(chance, 9999) / 1e4 - 0.2);
    }
    add_row(text, style, time_cell(style, sample), values, chance_one_in(chance, 3) ? "seen" : "");
    if (style->empty_rows && chance_one_in(chance, 9))
        buffer_printf(text, "%.*s%s", (int)chance_below(chance, 2), &style->separator,
                      style->line_end);
}

static void write_table(struct buffer *text, const struct wave *wave, const struct style *style,
                        struct chance *chance)
{
    static const char *const headings[CLOCKS] = { "Time [s]", "time (s)",  "Zeit in ms",
                                                  "Times",    "timestamp", "Sample" };
    const struct label names[PROBES] = { { "D0" }, { "D1" }, { "D2" } };
    bool sampled = style->clock >= SAMPLE_NUMBERS;

    if (style->title)
        buffer_printf(text, "Pr\u00fcfstand 3%cday 2%s%s", style->separator, style->line_end,
                      style->line_end);
    if (sampled)
        buffer_printf(text, "# Sample rate: 8 MHz%s", style->line_end);
    add_row(text, style, label_printf("%s", style->clock == NO_TIMES ? "" : headings[style->clock]),
            names, "Remarks");
    for (size_t i = 0; i + 1 < wave->count; i++)
        for (uint64_t sample = wave->sample[i]; sample < wave->sample[i + 1]; sample++)
            if (sample == wave->sample[i] || style->clock == NO_TIMES)
                add_levels(text, style, chance, sample, wave->levels[i]);
    if (style->clock != NO_TIMES)
        add_levels(text, style, chance, wave->sample[wave->count - 1] - sampled,
                   wave->levels[wave->count - 1]);
}

static void write_raw(struct buffer *bytes, const struct wave *wave)
{
    for (size_t i = 0; i + 1 < wave->count; i++)
        for (uint64_t sample = wave->sample[i]; sample < wave->sample[i + 1]; sample++)
            buffer_add(bytes, &wave->levels[i], 1);
}

static void add_seconds(struct buffer *bytes, uint64_t sample)
{
    buffer_add(bytes, &(double){ (double)sample / 8e6 }, sizeof(double));
}

static void write_saleae(struct buffer *bytes, const struct wave *wave, unsigned probe)
{
    buffer_add(bytes, "<SALEAE>\0\0\0\0\0\0\0\0", 16);
    buffer_add_number(bytes, wave->levels[0] >> probe & 1, 4);
    add_seconds(bytes, 0);
    add_seconds(bytes, wave->sample[wave->count - 1]);
    buffer_add_number(bytes, 0, 8);

    size_t start = bytes->size;

    for (size_t i = 1; i < wave->count; i++)
        if ((wave->levels[i] ^ wave->levels[i - 1]) >> probe & 1)
            add_seconds(bytes, wave->sample[i]);
    store_little_endian(bytes->bytes + start - 8, (bytes->size - start) / 8, 8);
}

static void write_hex_table(struct buffer *text, const struct wave *wave)
{
    buffer_add_text(text, "Time[s], Data[Hex]\n");
    for (size_t i = 0; i < wave->count; i++)
        buffer_printf(text, "%.15f, %X\n", (double)wave->sample[i] / 8e6,
                      0x10U * wave->levels[i] + 0xa);
}

static void save(struct buffer *bytes, const char *path)
{
    shell_write(path, bytes->bytes, bytes->size);
    bytes->size = 0;
}

/* Active times and pulses in each interval, and the delays from one probe to another. */
static struct shell_result measure(const char *source, const char *probes, const char *check)
{
    return shell_run(
        -1,
        "set -- %s\n"
        "{ pdu activity %s \"$@\" --interval 100us --format csv | cut -d, -f4-\n"
        "  pdu spectrum %s \"$1\" --to \"$2\" --bin 1us --format csv | cut -d, -f4-44; } %s",
        probes, source, source, check);
}

static void expect_truth(const char *source, const char *probes, size_t wave, size_t form)
{
    struct shell_result result = measure(source, probes, "| diff - truth");

    REQUIRE(result.status == 0, "wave %zu, form %zu, %s:\n%.900s%s", wave, form, source, result.out,
            result.err);
}

TEST(every_form_of_a_wave_gives_the_same_numbers)
{
    static struct wave wave;
    struct buffer bytes = { 0 };

    for (size_t seed = 0; seed < WAVES; seed++) {
        struct chance chance = { seed };

        /* The first is longer than a table's head. */
        make_wave(&wave, &chance, seed == 0 ? CHANGES_MAX : 3 + chance_size(&chance, 8));
        write_raw(&bytes, &wave);
        save(&bytes, "raw");
        measure("raw --raw 3 --rate 8MHz", "D0 D1 D2", ">truth");
        shell_run(0, "test $(wc -l <truth) -ge 6 && mkdir -p folder");
        for (size_t form = 0; form < TABLES; form++) {
            struct style style = choose_style(&chance);

            write_table(&bytes, &wave, &style, &chance);
            save(&bytes, "plain");
            shell_run(0, "%s <plain >table", style.encoding);
            expect_truth(style.words ? "table" : "table --threshold 1.5", "D0 D1 D2", seed, form);
        }
        write_hex_table(&bytes, &wave);
        save(&bytes, "words");
        expect_truth("words", "'Data[4]' 'Data[5]' 'Data[6]'", seed, 0);
        for (unsigned probe = 0; probe < PROBES; probe++) {
            write_saleae(&bytes, &wave, probe);
            save(&bytes, label_printf("folder/digital_%u.bin", probe).text);
        }
        expect_truth("folder", "'Channel 0' 'Channel 1' 'Channel 2'", seed, 0);
    }
    buffer_free(&bytes);
}

TEST(random_damage_to_a_table_gives_a_result_or_a_message)
{
    static const char harms[] = ",;\t\n\r\"#:.-e0159xX( \xff";
    static struct wave wave;
    struct buffer bytes = { 0 };
    size_t refused = 0;

    for (size_t seed = 0; seed < 100; seed++) {
        struct chance chance = { seed };
        struct style style = choose_style(&chance);

        make_wave(&wave, &chance, chance_size(&chance, 3));
        write_table(&bytes, &wave, &style, &chance);
        for (uint64_t harm = chance_size(&chance, 3); harm > 0; harm--)
            bytes.bytes[chance_below(&chance, bytes.size)] = (uint8_t)CHANCE_PICK(&chance, harms);
        save(&bytes, "table");

        struct shell_result result = shell_run(-1, "pdu activity table --threshold 1.5");

        REQUIRE(result.status == 0 || (result.status == 2 && strstr(result.err, "pdu: table")),
                "seed %zu: %s", seed, result.err);
        refused += result.status == 2;
    }
    assert_in_range(refused, 10, 90);
    buffer_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_a_wave_gives_the_same_numbers),
        cmocka_unit_test(random_damage_to_a_table_gives_a_result_or_a_message),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
