/* Two passes over the text: the first only places the labels, and the second uses them. */
#include "isa/assembler.h"

#include <string.h>
#include <strings.h>

#include "base/lines.h"
#include "base/text.h"
#include "isa/instruction.h"
#include "isa/sensor.h"

#define LABEL_LIMIT 4096
#define LABEL_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

struct place {
    char *label;
    size_t address;
};

struct assembler {
    const struct assembler_target *target;
    struct timebase timebase; /* `clock` and `resample` change it for the lines after them */
    ARRAY(struct place) places;
    bool placed;
    struct buffer *code;
    struct buffer tail;
    struct error *err;
};

static const struct place *find_label(const struct assembler *as, const char *label)
{
    for (size_t i = 0; i < as->places.count; i++)
        if (strcmp(as->places.items[i].label, label) == 0)
            return &as->places.items[i];
    return NULL;
}

static bool define_label(struct assembler *as, const char *label)
{
    if (as->placed)
        return true;
    if (find_label(as, label))
        return FAIL(as->err, "the label \"%.60s\" is defined twice; rename one", label);
    if (as->places.count == LABEL_LIMIT)
        return FAIL(as->err, "more than the limit of %d labels; split the program", LABEL_LIMIT);
    ARRAY_PUSH(as->places, { memory_text(label), as->code->size });
    return true;
}

static bool parse_address(struct assembler *as, const char *text, uint64_t *out)
{
    const struct place *place = find_label(as, text);

    *out = place ? place->address : 0;
    return place || !as->placed ||
           FAIL(as->err, "there is no label \"%.60s\"; define it as \"%.60s:\"", text, text);
}

/* Such as n3, u0 or r1. */
static bool parse_numbered(struct assembler *as, const char *text, char letter, const char *what,
                           uint64_t count, uint64_t *out)
{
    if ((*text | 0x20) == letter && units_parse_whole(text + 1, 0, count - 1, out, as->err))
        return true;
    return FAIL(as->err, "expected %s, %c0 to %c%" PRIu64 ", but found \"%.60s\"", what, letter,
                letter, count - 1, text);
}

static bool parse_probe(struct assembler *as, char *text, uint64_t *out)
{
    uint32_t id = 0;

    if (*text != '"' || strlen(text) < 2 || !text_ends_with(text, "\""))
        return parse_numbered(as, text, 'p', "a probe's name in quotes, or its id",
                              UINT64_C(1) << 32, out);
    text[strlen(text) - 1] = '\0';
    if (!as->target->find_probe(as->target->context, text + 1, &id, as->err))
        return false;
    *out = id;
    return true;
}

/* A plain number or NUM/DEN; else a time, or for `rate` a rate, with its unit. */
static bool parse_fraction(struct assembler *as, char *text, bool rate, struct ratio *out)
{
    char *slash = strchr(text, '/');

    if (slash) {
        *slash = '\0';
        return units_parse_whole(text, rate, UINT64_MAX, &out->num, as->err) &&
               units_parse_whole(slash + 1, 1, UINT64_MAX, &out->den, as->err);
    }
    if (rate)
        return units_parse_rate(text, out, as->err);
    out->den = 1;
    return units_parse_whole(text, 0, UINT64_MAX, &out->num, as->err) ||
           timebase_parse(&as->timebase, text, out, as->err);
}

static bool parse_real(struct assembler *as, const char *text, uint64_t *out)
{
    char *end = NULL;

    *out = real_to_bits(strtod(text, &end));
    return (end != text && !*end) ||
           FAIL(as->err, "expected a number, such as -2.5 or inf, but found \"%.60s\"", text);
}

static bool parse_list(struct assembler *as, char *text, struct instruction *in)
{
    char *rest = NULL;

    for (char *word = strtok_r(text, " \t,", &rest); word; word = strtok_r(NULL, " \t,", &rest)) {
        uint64_t node = 0;

        if (!parse_numbered(as, word, 'n', "a node", ISA_NODES, &node))
            return false;
        if (++in->count > ISA_LINES)
            return FAIL(as->err, "a list may have up to %d nodes; use two units", ISA_LINES);
        buffer_add_number(&as->tail, node, 2);
    }
    return true;
}

static bool parse_text(struct assembler *as, const char *text, struct instruction *in)
{
    in->count = strlen(text) - MIN(strlen(text), 2);
    if (*text != '"' || !text_ends_with(text + 1, "\"") || in->count > ISA_NAME_BYTES)
        return FAIL(as->err, "expected up to %d bytes in double quotes, but found %.60s",
                    ISA_NAME_BYTES, text);
    buffer_add(&as->tail, text + 1, in->count);
    return true;
}

static bool parse_hex(struct assembler *as, const char *text, struct instruction *in)
{
    for (; *text; text += 2, in->count++) {
        uint64_t byte = 0;

        if (!text[1] ||
            !units_parse_whole(label_printf("0x%.2s", text).text, 0, 255, &byte, as->err))
            return FAIL(as->err, "expected pairs of hex digits, but found \"%.60s\"", text);
        buffer_add_number(&as->tail, byte, 1);
    }
    return true;
}

static bool parse_operand(struct assembler *as, char letter, char *text, struct instruction *in,
                          uint64_t *arg)
{
    struct ratio fraction = { 0, 1 };
    bool ok = true;

    if (strcasecmp(text, letter == 't' ? "never" : "all") == 0 && strchr("tq", letter)) {
        *arg = UINT64_MAX;
        return true;
    }
    switch (letter) {
    case 'n':
        return parse_numbered(as, text, 'n', "a node", ISA_NODES, arg);
    case 'u':
        return parse_numbered(as, text, 'u', "a unit", ISA_UNITS, arg);
    case 'k':
        return parse_numbered(as, text, 'r', "a register", ISA_REGISTERS, arg);
    case 'p':
        return parse_probe(as, text, arg);
    case 'a':
        return parse_address(as, text, arg);
    case 'd':
        return parse_real(as, text, arg);
    case 'l':
        return parse_list(as, text, in);
    case 's':
        return parse_text(as, text, in);
    case 'b':
        return parse_hex(as, text, in);
    case 't':
        ok = parse_fraction(as, text, false, &fraction);
        *arg = ok ? ratio_ceil(fraction, 1) : 0;
        return ok;
    case 'f':
    case 'r':
        ok = parse_fraction(as, text, letter == 'r', &fraction);
        arg[0] = fraction.num;
        arg[1] = fraction.den;
        return ok;
    default:
        return units_parse_whole(text, 0, letter == 'x' ? UINT16_MAX : UINT64_MAX, arg, as->err);
    }
}

/* A comma does not end a list, and nor does one in quotes. */
static char *find_end(char *text, const char *letter)
{
    if (!letter[1] && strchr("lps", *letter))
        return strchr(text, '\0');
    return strchrnul(*text == '"' ? strchrnul(text + 1, '"') : text, ',');
}

static bool parse_operands(struct assembler *as, const struct isa_info *info, char *text,
                           struct instruction *in)
{
    uint64_t *arg = in->arg;
    const char *letter = info->operands;

    for (; *letter && (*text || strchr("lb", *letter)); letter++) {
        char *end = find_end(text, letter);
        char *rest = end + (*end != '\0');

        *end = '\0';
        if (!parse_operand(as, *letter, text_trim(text), in, arg))
            return false;
        arg += strchr("fr", *letter) ? 2 : 1;
        text = text_trim(rest);
    }
    if (*letter || *text)
        return FAIL(as->err, "too %s operands; %s takes %s", *letter ? "few" : "many", info->name,
                    *info->synopsis ? info->synopsis : "none");
    return true;
}

static bool refuse_name(struct assembler *as, const char *name)
{
    struct suggestion near = { .typed = name };

    for (size_t i = 0; i < isa_table_size; i++)
        suggestion_consider(&near, isa_table[i].name);
    if (near.best)
        return FAIL(as->err, "\"%.60s\" is not an instruction; did you mean %s?", name, near.best);
    return FAIL(as->err, "\"%.60s\" is not an instruction; \"pdu help instructions\" lists them",
                name);
}

static bool assemble_line(struct assembler *as, char *line)
{
    line[lines_comment_at(line, ';')] = '\0';
    line = text_trim(line);

    size_t length = strspn(line, LABEL_LETTERS);

    if (length > 0 && line[length] == ':') {
        line[length] = '\0';
        if (!define_label(as, line))
            return false;
        line = text_trim(line + length + 1);
    }
    if (!*line)
        return true;

    const char *name = strsep(&line, " \t");
    const struct isa_info *info = isa_find_name(name);
    char none[] = "";

    if (!info)
        return refuse_name(as, name);
    if (!(info->place & ISA_STORED))
        return FAIL(as->err, "%s is the PDU's to send, and cannot be stored; leave it out",
                    info->name);

    struct instruction in = { .opcode = info->opcode };

    as->tail.size = 0;
    if (!parse_operands(as, info, line ? text_trim(line) : none, &in))
        return false;
    in.tail = as->tail.bytes;
    instruction_encode(as->code, &in);
    if (in.opcode == ISA_CLOCK)
        as->timebase = TIMEBASE_CYCLES;
    if (in.opcode == ISA_RESAMPLE)
        as->timebase.tick = RATIO(in.arg[1], in.arg[0]);
    return true;
}

static bool assemble_pass(struct assembler *as, const char *path, const char *text,
                          struct assembly *out)
{
    char *copy = memory_text(text);
    char *rest = copy;
    bool ok = true;

    out->code.size = out->line_ends.count = 0;
    as->timebase = as->target->timebase;
    while (ok && *rest) {
        ok = assemble_line(as, lines_next(&rest));
        ARRAY_PUSH(out->line_ends, out->code.size);
    }
    as->placed = true;
    free(copy);
    return ok || FAIL_AT(as->err, "%s:%zu", path, out->line_ends.count);
}

bool assemble(const char *path, const char *text, const struct assembler_target *target,
              struct assembly *out, struct error *err)
{
    struct assembler as = { .target = target, .code = &out->code, .err = err };
    bool ok = true;

    *out = (struct assembly){ 0 };
    for (int pass = 0; ok && pass < 2; pass++)
        ok = assemble_pass(&as, path, text, out);
    for (size_t i = 0; i < as.places.count; i++)
        free(as.places.items[i].label);
    free(as.places.items);
    buffer_free(&as.tail);
    return ok;
}

void assembly_free(struct assembly *assembly)
{
    buffer_free(&assembly->code);
    free(assembly->line_ends.items);
}

size_t assembly_line(const struct assembly *assembly, size_t address)
{
    size_t line = 0;

    while (line + 1 < assembly->line_ends.count && assembly->line_ends.items[line] <= address)
        line++;
    return line + 1;
}
