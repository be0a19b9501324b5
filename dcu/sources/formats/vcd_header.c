#include "dcu/sources/formats/vcd_header.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "dcu/sources/formats/capture.h"
#include "dcu/sources/formats/vcd_preview.h"
#include "isa/opcodes.h"

#define SECTION_START_BYTES 100

/* Whether a string is a wire or a word is known only later; to keep their order, all probes after
 * it wait. */
struct waiting_probe {
    struct probe probe;
    char *name, *code;
};

struct reader {
    struct vcd_header *header;
    struct tokens *tokens;
    struct dump *dump;
    struct buffer words; /* of the present section, joined by spaces */
    ARRAY(struct waiting_probe) waiting;
    struct error *err;
};

bool vcd_skip_section(struct tokens *tokens, struct buffer *start, struct error *err)
{
    while (tokens_next(tokens, err)) {
        if (text_ends_with(tokens->text, "$end"))
            return true;
        if (start && start->size < SECTION_START_BYTES)
            buffer_printf(start, " %s", tokens->text);
    }
    return false;
}

bool vcd_parse_time(const char *text, struct vcd_time *out)
{
    out->negative = *text == '-';
    text += out->negative;
    return units_scan_decimal(&text, &out->size) && !*text;
}

uint64_t vcd_ticks_per_unit(struct vcd_time time)
{
    uint64_t ticks = 1;

    while (ticks % time.size.den != 0 && ticks < VCD_TICKS_PER_UNIT_MAX)
        ticks *= 10;
    return ticks;
}

/* An identifier code can be any word, even "$end"; `code_at` is its place, or -1. */
static char *read_words(struct reader *reader, const char *section, int code_at)
{
    struct tokens *tokens = reader->tokens;

    reader->words.size = 0;
    for (int at = 0; tokens_next(tokens, reader->err); at++) {
        if (at != code_at && strcmp(tokens->text, "$end") == 0)
            return buffer_text(&reader->words);
        if (at != code_at && text_is_one_of(tokens->text, "$var $scope $upscope $enddefinitions"))
            break;
        buffer_printf(&reader->words, "%s%s", at ? " " : "", tokens->text);
        if (reader->words.size > (size_t)2 * ISA_NAME_BYTES) {
            error_set(reader->err, "this %s is over the limit of %d bytes for a name; shorten it",
                      section, ISA_NAME_BYTES);
            return NULL;
        }
    }
    if (!tokens->failed)
        error_set(reader->err,
                  "%s has no $end; the file is damaged or cut short, so write it again", section);
    return NULL;
}

/* Nothing but a dump counts in attoseconds; elsewhere "As" is a charge. */
static bool parse_attoseconds(const char *text, struct ratio *out)
{
    struct ratio count;

    return units_scan_decimal(&text, &count) && count.num > 0 &&
           strcasecmp(text + strspn(text, " "), "as") == 0 &&
           ratio_multiply(count, RATIO(1, UINT64_C(1000000000000000000)), out);
}

static bool read_timescale(struct reader *reader)
{
    const char *words = read_words(reader, "$timescale", -1);
    struct duration time;

    if (!words)
        return false;
    if (!*words || parse_attoseconds(words, &reader->header->timescale))
        return true;
    if (!units_parse_time(words, &time, reader->err) || time.bare || time.value.num == 0)
        return FAIL(reader->err, "\"%.40s\" is not a timescale; write one such as 1 ns", words);
    reader->header->timescale = time.value;
    return true;
}

static bool read_time_zero(struct reader *reader)
{
    const char *words = read_words(reader, "$timezero", -1);
    struct vcd_time time;

    if (!words)
        return false;
    if (!vcd_parse_time(words, &time) || time.size.den != 1)
        return FAIL(reader->err, "$timezero takes a whole number, not \"%.40s\"", words);
    reader->header->time_zero = time.negative ? -(i128)time.size.num : time.size.num;
    return true;
}

static bool read_scope(struct reader *reader)
{
    const char *words = read_words(reader, "$scope", -1);
    const char *name = words ? strchr(words, ' ') : NULL;

    return words && dump_enter_scope(reader->dump, name ? name + 1 : "", reader->err);
}

static bool read_upscope(struct reader *reader)
{
    dump_leave_scope(reader->dump);
    return read_words(reader, "$upscope", -1) != NULL;
}

static enum dump_type type_of(const char *word)
{
    return strstr(word, "real")           ? DUMP_REAL
           : strcmp(word, "string") == 0  ? DUMP_STRING
           : strcmp(word, "event") == 0   ? DUMP_EVENT
           : strcmp(word, "integer") == 0 ? DUMP_INTEGER
                                          : DUMP_BITS;
}

static bool declare_waiting(struct reader *reader)
{
    for (size_t i = 0; i < reader->waiting.count; i++) {
        struct waiting_probe *waiting = &reader->waiting.items[i];
        struct dump_variable *variable = vcd_codes_find(&reader->header->codes, waiting->code);

        dump_settle_string(reader->dump, variable);
        waiting->probe.name = waiting->name;
        if (!dump_declare(reader->dump, variable, waiting->probe, reader->err))
            return false;
    }
    return true;
}

/* $var TYPE WIDTH CODE NAME [RANGE] $end */
static bool read_variable(struct reader *reader)
{
    char *name = read_words(reader, "$var", 2);

    if (!name)
        return false;

    const char *type_name = strsep(&name, " ");
    const char *size = strsep(&name, " ");
    const char *code = strsep(&name, " ");
    enum dump_type type = type_of(type_name);
    uint64_t width = 0;

    if (!name)
        return FAIL(reader->err, "a $var needs a type, a width, a code and a name");
    if (strcmp(type_name, "port") == 0)
        return FAIL(reader->err,
                    "this is an extended VCD, from $dumpports; convert it with evcd2vcd");
    if (!units_parse_whole(size, 0,
                           type == DUMP_BITS || type == DUMP_INTEGER ? DUMP_WIDTH_MAX : UINT64_MAX,
                           &width, reader->err))
        return FAIL_AT(reader->err, "the width of \"%.100s\"", name);

    struct dump_variable *variable = vcd_codes_find(&reader->header->codes, code);
    struct probe probe;

    if (variable && variable->width != dump_width(type, width))
        return FAIL(reader->err,
                    "the code \"%.20s\" was declared before with %" PRIu32
                    " bits; give \"%.100s\" a code of its own",
                    code, variable->width, name);
    if (!variable) {
        variable = vcd_codes_add(&reader->header->codes, code);
        dump_add_variable(reader->dump, variable, type, (uint32_t)width, name);
    }
    reader->header->has_strings |= variable->string != STRING_NONE;
    if (!dump_name_probe(reader->dump, type, (uint32_t)width, name, &probe, reader->err))
        return false;
    if (!reader->header->has_strings)
        return dump_declare(reader->dump, variable, probe, reader->err);
    ARRAY_PUSH(reader->waiting, { probe, memory_text(probe.name), memory_text(code) });
    return reader->dump->out->lanes <= CHUNK_LANES_MAX ||
           dump_declare(reader->dump, variable, probe, reader->err); /* which refuses it */
}

static void take_sample_count(struct vcd_header *header, const char *comment)
{
    static const char words[] = " samples acquired at ";
    char *rest = NULL;
    double count = strtod(comment, &rest);

    if (!text_starts_with(rest, words))
        return;
    header->samples.rate = strtod(rest + strlen(words), &rest);
    header->samples.count = strcmp(rest, " Hz") == 0 ? count : 0;
}

static bool read_section(struct reader *reader)
{
    static const struct {
        const char *keyword;
        bool (*read)(struct reader *reader);
    } sections[] = {
        { "$var", read_variable },       { "$scope", read_scope },
        { "$upscope", read_upscope },    { "$timescale", read_timescale },
        { "$timezero", read_time_zero },
    };
    struct tokens *tokens = reader->tokens;
    struct label keyword = label_printf("%.40s", tokens->text);

    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (strcmp(keyword.text, sections[i].keyword) == 0)
            return sections[i].read(reader);
    if (*keyword.text != '$')
        return FAIL(reader->err,
                    "expected a declaration such as $var, but found \"%s\"; remove it, or put it "
                    "in a $comment",
                    keyword.text);
    reader->words.size = 0;
    if (strcmp(keyword.text, "$end") == 0 ||
        vcd_skip_section(tokens, &reader->words, reader->err)) {
        take_sample_count(reader->header, buffer_text(&reader->words));
        return true;
    }
    return !tokens->failed &&
           FAIL(reader->err, "%s has no $end; the file is cut short, so write it again",
                keyword.text);
}

/* Some writers leave $enddefinitions out. */
static bool starts_changes(const char *token)
{
    return *token == '#' || text_starts_with(token, "$dump") ||
           strcmp(token, "$enddefinitions") == 0;
}

static bool read_sections(struct reader *reader)
{
    struct tokens *tokens = reader->tokens;
    bool more = tokens_next(tokens, reader->err);

    /* A line such as sigrok-cli's "META samplerate" may come first. */
    while (more && *tokens->text != '$')
        more = tokens_next(tokens, reader->err);
    for (; more && !starts_changes(tokens->text); more = tokens_next(tokens, reader->err))
        if (!read_section(reader))
            return !tokens->failed && tokens_fail_here(tokens, reader->err);
    if (more && strcmp(tokens->text, "$enddefinitions") == 0)
        tokens_next(tokens, reader->err);
    return !tokens->failed;
}

/* --rate gives the tick of a dump whose first fraction comes too late for the preview. */
static void choose_tick(const struct reader *reader, struct ratio rate)
{
    struct vcd_header *header = reader->header;
    const char *name = reader->tokens->input->name;
    struct ratio asked;

    if (header->timescale.num == 0) {
        header->timescale = RATIO(1, 1000000000);
        chunk_writer_note(reader->dump->out, "%s states no timescale, so 1 ns is taken", name);
    }
    if (rate.num && ratio_multiply(header->timescale, rate, &asked) && asked.den == 1 &&
        asked.num > header->ticks_per_unit && asked.num <= VCD_TICKS_PER_UNIT_MAX &&
        asked.num % header->ticks_per_unit == 0)
        header->ticks_per_unit = asked.num;
    else
        capture_ignore_rate(name, &(struct source_options){ .rate = rate }, reader->dump->out);
    while (!ratio_divide(header->timescale, RATIO(header->ticks_per_unit, 1), &header->tick))
        header->ticks_per_unit = MAX(header->ticks_per_unit / 10, 1);
}

bool vcd_header_read(struct vcd_header *header, struct tokens *tokens, struct ratio rate,
                     struct error *err)
{
    struct reader reader = {
        .header = header, .tokens = tokens, .dump = &header->dump, .err = err
    };
    bool ok = read_sections(&reader) && vcd_preview(header, tokens, err) &&
              declare_waiting(&reader) && dump_check_probes(&header->dump, err);

    if (ok && header->has_strings)
        vcd_preview_texts(header, tokens);
    if (ok)
        choose_tick(&reader, rate);
    for (size_t i = 0; i < reader.waiting.count; i++) {
        free(reader.waiting.items[i].name);
        free(reader.waiting.items[i].code);
    }
    free(reader.waiting.items);
    buffer_free(&reader.words);
    return ok;
}

/* A timescale of one sample, and the rate, are each rounded to six digits. */
uint64_t vcd_header_length(const struct vcd_header *header)
{
    double sample = quotient_to_double(header->tick.den, header->tick.num) / header->samples.rate;
    double ticks = round(header->samples.count * (fabs(sample - 1) < 1e-4 ? 1 : sample));

    return ticks > 0 && ticks < 0x1p62 ? (uint64_t)ticks : 0;
}

void vcd_header_free(struct vcd_header *header)
{
    vcd_codes_free(&header->codes);
    dump_close(&header->dump);
}
