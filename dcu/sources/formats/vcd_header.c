#include "dcu/sources/formats/vcd_header.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "dcu/sources/formats/capture.h"
#include "dcu/sources/formats/vcd_preview.h"
#include "isa/opcodes.h"

#define WIDTH_MAX (TOKEN_BYTES_MAX - 1)
#define SECTION_START_BYTES 100

/* Whether a string is a wire or a word is known only later; to keep their order, all probes after
 * it wait. */
struct waiting_probe {
    struct probe probe;
    char *name;
    char *code; /* of a string; else NULL */
};

struct reader {
    struct vcd_header *header;
    struct tokens *tokens;
    struct chunk_writer *out;
    struct buffer scope;       /* the names so far, each with a dot after it */
    ARRAY(size_t) scope_sizes; /* its size before each $scope */
    struct buffer words;       /* of the present section, joined by spaces */
    struct buffer name;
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

const char *vcd_string_level(const char *value)
{
    return strcasecmp(value, "true") == 0 ? "1" : strcasecmp(value, "false") == 0 ? "0" : "x";
}

/* GTKWave's tools write a space as \040, and Amaranth's library as \x20. */
bool vcd_text_value(struct vcd_header *header, struct chunk_writer *out,
                    const struct vcd_variable *variable, char *text, uint64_t *value)
{
    static const char letters[] = "abfnrtv'\"\\?";
    static const char meanings[] = "\a\b\f\n\r\t\v'\"\\?";
    char *to = text;

    for (const char *at = text; *at; to++) {
        const char *letter = *at == '\\' && at[1] ? strchr(letters, at[1]) : NULL;
        bool octal = *at == '\\' && strspn(at + 1, "01234567") >= 3;
        bool hex = *at == '\\' && at[1] == 'x' && strspn(at + 2, "0123456789abcdefABCDEF") >= 2;

        if (octal || hex)
            *to =
                (char)strtol(label_printf("%.*s", 3 - hex, at + 1 + hex).text, NULL, hex ? 16 : 8);
        else
            *to = *(letter ? meanings + (letter - letters) : at);
        at += octal || hex ? 4 : letter ? 2 : 1;
    }
    return text_states_value(&header->states, out, 64 * variable->lane, text,
                             strnlen(text, (size_t)(to - text)), value);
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

    ARRAY_PUSH(reader->scope_sizes, reader->scope.size);
    if (name)
        buffer_printf(&reader->scope, "%s.", name + 1);
    if (MAX(reader->scope.size, reader->scope_sizes.count) > ISA_NAME_BYTES)
        return FAIL(
            reader->err,
            "these scopes are over the limit of %d bytes for a name; dump from a deeper one",
            ISA_NAME_BYTES);
    return words != NULL;
}

static bool read_upscope(struct reader *reader)
{
    if (reader->scope_sizes.count > 0)
        reader->scope.size = reader->scope_sizes.items[--reader->scope_sizes.count];
    return read_words(reader, "$upscope", -1) != NULL;
}

static bool scan_index(char **text, int32_t *out)
{
    char *start = *text;
    long index = strtol(start, text, 10);

    *out = (int32_t)CLAMP(index, INT32_MIN / 2, INT32_MAX / 2);
    *text += strspn(*text, " ");
    return *text != start && *out == index;
}

/* Cuts the bit numbers off a name such as "a [7:0]", "a[1:4]" or "a [3]", and joins what stays. */
static void take_range(char *name, uint32_t width, struct probe *probe)
{
    char *bracket = strrchr(name, '[');
    char *at = bracket ? bracket + 1 : NULL;
    bool numbered = bracket && bracket > name && scan_index(&at, &probe->left);
    bool range = numbered && *at == ':';

    probe->right = probe->left;
    at = range ? at + 1 : at;
    numbered = numbered && (!range || scan_index(&at, &probe->right)) && strcmp(at, "]") == 0;
    probe->vector = width > 1 || numbered;
    /* A single number on a wide variable picks a word of a memory, and is part of its name. */
    if (numbered && (range || width == 1))
        *bracket = '\0';
    if (!numbered || probe_width(probe) != width) {
        probe->left = (int32_t)width - 1;
        probe->right = 0;
    }

    char *to = name;

    for (const char *from = name; *from; from++)
        if (*from != ' ' || (from[1] && from[1] != '['))
            *to++ = *from;
    *to = '\0';
}

static enum probe_kind kind_of(const char *type)
{
    if (strstr(type, "real") || strcmp(type, "string") == 0)
        return PROBE_NUMBER;
    return strcmp(type, "event") == 0 ? PROBE_EVENT : PROBE_WIRE;
}

static void set_kind(struct reader *reader, struct vcd_variable *variable, enum probe_kind kind)
{
    variable->kind = kind;
    variable->lane = reader->out->lanes;
    if (kind != PROBE_NUMBER) {
        reader->out->lanes += 2 * vcd_lanes(variable->width);
        reader->header->has_wires = true;
    }
}

static struct vcd_variable *add_variable(struct reader *reader, const char *code,
                                         enum probe_kind kind, uint32_t width)
{
    struct vcd_variable *variable = vcd_codes_add(&reader->header->codes, code);

    variable->width = width;
    set_kind(reader, variable, kind);
    return variable;
}

static void connect_probe(struct probe *probe, const struct vcd_variable *variable)
{
    probe->kind = variable->kind;
    probe->id = 64 * variable->lane;
    if (probe->kind == PROBE_WIRE)
        probe->unknown = probe->id + 64 * vcd_lanes(variable->width);
}

static bool check_lanes(const struct reader *reader)
{
    return reader->out->lanes <= CHUNK_LANES_MAX ||
           FAIL(reader->err,
                "over the limit of 8 million variables of up to 64 bits; dump fewer scopes");
}

static bool declare(struct reader *reader, const struct vcd_variable *variable, const char *code,
                    char *name)
{
    struct probe probe = { 0 };

    connect_probe(&probe, variable);
    take_range(name, variable->width, &probe);
    reader->name.size = 0;
    buffer_printf(&reader->name, "%s%s", buffer_text(&reader->scope), name);
    if (reader->name.size > ISA_NAME_BYTES)
        return FAIL(reader->err, "this name is over the limit of %d bytes; shorten it",
                    ISA_NAME_BYTES);
    probe.name = buffer_text(&reader->name);
    if (reader->header->has_strings)
        ARRAY_PUSH(reader->waiting,
                   { probe, memory_text(probe.name), memory_text(variable->string ? code : NULL) });
    else
        chunk_writer_declare(reader->out, &probe);
    return check_lanes(reader);
}

static bool declare_waiting(struct reader *reader)
{
    for (size_t i = 0; i < reader->waiting.count; i++) {
        struct waiting_probe *waiting = &reader->waiting.items[i];
        struct vcd_variable *variable =
            waiting->code ? vcd_codes_find(&reader->header->codes, waiting->code) : NULL;

        if (variable && variable->kind != PROBE_WIRE) {
            variable->width = vcd_is_text(variable) ? TEXT_STATE_BITS : 1;
            set_kind(reader, variable, PROBE_WIRE);
        }
        if (variable)
            connect_probe(&waiting->probe, variable);
        if (variable && vcd_is_text(variable))
            text_states_describe(&waiting->probe);
        waiting->probe.name = waiting->name;
        chunk_writer_declare(reader->out, &waiting->probe);
    }
    return check_lanes(reader);
}

/* With a threshold, a real is a wire. */
static struct vcd_variable *add_real(struct reader *reader, const char *code, const char *name)
{
    struct vcd_header *header = reader->header;
    char *full_name =
        memory_format("%s%.*s", buffer_text(&reader->scope), (int)strcspn(name, " "), name);
    struct comparator comparator = comparator_for(header->hints, full_name, '\0');
    struct vcd_variable *variable =
        add_variable(reader, code, comparator.set ? PROBE_WIRE : PROBE_NUMBER, 1);

    ARRAY_PUSH(header->real_names, full_name);
    ARRAY_PUSH(header->comparators, comparator);
    variable->real = (uint32_t)header->comparators.count;
    return variable;
}

/* $var TYPE WIDTH CODE NAME [RANGE] $end */
static bool read_variable(struct reader *reader)
{
    char *name = read_words(reader, "$var", 2);

    if (!name)
        return false;

    const char *type = strsep(&name, " ");
    const char *size = strsep(&name, " ");
    const char *code = strsep(&name, " ");
    enum probe_kind kind = kind_of(type);
    uint64_t width = 0;

    if (!name)
        return FAIL(reader->err, "a $var needs a type, a width, a code and a name");
    if (strcmp(type, "port") == 0)
        return FAIL(reader->err,
                    "this is an extended VCD, from $dumpports; convert it with evcd2vcd");
    if (!units_parse_whole(size, 0, kind == PROBE_WIRE ? WIDTH_MAX : UINT64_MAX, &width,
                           reader->err))
        return FAIL_AT(reader->err, "the width of \"%.100s\"", name);
    if (kind == PROBE_WIRE && width == 0)
        kind = PROBE_NUMBER; /* VHDL's null ranges have values, but no bits */
    if (kind != PROBE_WIRE)
        width = 1;

    struct vcd_variable *variable = vcd_codes_find(&reader->header->codes, code);

    if (variable && variable->width != width)
        return FAIL(reader->err,
                    "the code \"%.20s\" was declared before with %" PRIu32
                    " bits; give \"%.100s\" a code of its own",
                    code, variable->width, name);
    if (!variable)
        variable = strstr(type, "real") ? add_real(reader, code, name)
                                        : add_variable(reader, code, kind, (uint32_t)width);
    variable->constant = strstr(type, "parameter") != NULL;
    if (strcmp(type, "string") == 0 && variable->kind == PROBE_NUMBER && !variable->real) {
        variable->string = STRING_UNSEEN;
        reader->header->has_strings = true;
    }
    return declare(reader, variable, code, name);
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
    if (strcmp(keyword.text, "$end") == 0 || vcd_skip_section(tokens, NULL, reader->err))
        return true;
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

static bool check_probes(const struct reader *reader)
{
    const struct tokens *tokens = reader->tokens;
    const struct vcd_header *header = reader->header;

    if (!header->has_wires && header->real_names.count == 0)
        return FAIL(reader->err, "%s declares no wires or vectors; dump some signals",
                    tokens->input->name);
    return comparators_check_names(&header->comparators, tokens->input->name, header->hints,
                                   reader->err);
}

/* --rate gives the tick of a dump whose first fraction comes too late for the preview. */
static void choose_tick(const struct reader *reader, struct ratio rate)
{
    struct vcd_header *header = reader->header;
    const char *name = reader->tokens->input->name;
    struct ratio asked;

    if (header->timescale.num == 0) {
        header->timescale = RATIO(1, 1000000000);
        chunk_writer_note(reader->out, "%s states no timescale, so 1 ns is taken", name);
    }
    if (rate.num && ratio_multiply(header->timescale, rate, &asked) && asked.den == 1 &&
        asked.num > header->ticks_per_unit && asked.num <= VCD_TICKS_PER_UNIT_MAX &&
        asked.num % header->ticks_per_unit == 0)
        header->ticks_per_unit = asked.num;
    else
        capture_ignore_rate(name, &(struct source_options){ .rate = rate }, reader->out);
    while (!ratio_divide(header->timescale, RATIO(header->ticks_per_unit, 1), &header->tick))
        header->ticks_per_unit = MAX(header->ticks_per_unit / 10, 1);
}

bool vcd_header_read(struct vcd_header *header, struct tokens *tokens, struct ratio rate,
                     struct error *err)
{
    struct reader reader = {
        .header = header, .tokens = tokens, .out = tokens->input->out, .err = err
    };
    bool ok = read_sections(&reader) && vcd_preview(header, tokens, err) &&
              declare_waiting(&reader) && check_probes(&reader);

    if (ok && header->has_strings)
        vcd_preview_texts(header, tokens);
    if (ok)
        choose_tick(&reader, rate);
    for (size_t i = 0; i < reader.waiting.count; i++) {
        free(reader.waiting.items[i].name);
        free(reader.waiting.items[i].code);
    }
    free(reader.waiting.items);
    buffer_free(&reader.scope);
    buffer_free(&reader.words);
    buffer_free(&reader.name);
    free(reader.scope_sizes.items);
    return ok;
}

void vcd_header_free(struct vcd_header *header)
{
    vcd_codes_free(&header->codes);
    text_states_free(&header->states);
    free(header->comparators.items);
    words_free(&header->real_names);
}
