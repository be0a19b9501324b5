#include "isa/instruction.h"

#include <string.h>
#include <strings.h>

#define AS_INFO(name, code, class, place, operands, synopsis, effect) \
    { #name, ISA_##name, ISA_CLASS_##class, ISA_##place, operands, synopsis, effect },
const struct isa_info isa_table[] = { ISA_OPCODES(AS_INFO) };
const size_t isa_table_size = COUNT_OF(isa_table);

#define AS_PLACE(name, ...) PLACE_##name,
enum { ISA_OPCODES(AS_PLACE) };

const struct isa_info *isa_find_opcode(unsigned opcode)
{
    /* A code that is used twice does not compile. */
#define AS_CASE(name, code, ...) \
    case code:                   \
        return &isa_table[PLACE_##name];

    switch (opcode) {
        ISA_OPCODES(AS_CASE)
    default:
        return NULL;
    }
}

const struct isa_info *isa_find_name(const char *name)
{
    for (size_t i = 0; i < isa_table_size; i++)
        if (strcasecmp(isa_table[i].name, name) == 0)
            return &isa_table[i];
    return NULL;
}

bool isa_makes_node(enum isa_opcode opcode)
{
    enum isa_class class = isa_class_of(opcode);

    return class == ISA_CLASS_GATE || class == ISA_CLASS_MODULE || class == ISA_CLASS_NODE;
}

/* The bytes of an operand, of each half of a fraction, or of each item of a tail. */
static size_t operand_size(char letter, bool wide)
{
    switch (letter) {
    case 'u':
        return wide ? 2 : 1;
    case 'n':
    case 'x':
    case 'l':
        return 2;
    case 'p':
    case 'a':
        return 4;
    case 'q':
    case 'd':
    case 't':
    case 'f':
    case 'r':
        return 8;
    default:
        return 1;
    }
}

static bool is_tail(char letter)
{
    return letter == 'l' || letter == 's' || letter == 'b';
}

static bool is_fraction(char letter)
{
    return letter == 'f' || letter == 'r';
}

static bool check_tail(const struct instruction *in, char letter, struct error *err)
{
    if (letter == 's' && (in->count > ISA_NAME_BYTES || memchr(in->tail, '\0', in->count)))
        return FAIL(err, "text may have up to %d bytes, none of them 0", ISA_NAME_BYTES);
    if (letter == 'l' && in->count > ISA_LINES)
        return FAIL(err, "a list may have up to %d nodes", ISA_LINES);
    return true;
}

static bool decode_operands(struct scanner *code, const char *letters, bool wide,
                            struct instruction *out, struct error *err)
{
    for (uint64_t *arg = out->arg; *letters; letters++) {
        size_t size = operand_size(*letters, wide);

        if (is_tail(*letters)) {
            out->count = scanner_number(code, 4);
            out->tail = scanner_bytes(code, out->count * size);
            return code->overrun || check_tail(out, *letters, err);
        }
        *arg++ = scanner_number(code, size);
        if (is_fraction(*letters))
            *arg++ = scanner_number(code, size);
        if (code->overrun)
            break;
        if (is_fraction(*letters) && (arg[-1] == 0 || (*letters == 'r' && arg[-2] == 0)))
            return FAIL(err, "a denominator or a rate is 0");
        if (*letters == 'k' && arg[-1] >= ISA_REGISTERS)
            return FAIL(err, "the registers are r0 to r%d", ISA_REGISTERS - 1);
        if (*letters == 'u' && arg[-1] >= ISA_UNITS)
            return FAIL(err, "the units are u0 to u%d", ISA_UNITS - 1);
    }
    return true;
}

bool instruction_decode(struct scanner *code, struct instruction *out, struct error *err)
{
    unsigned opcode = (unsigned)scanner_number(code, 1);
    bool wide = opcode == ISA_WIDE;

    if (wide)
        opcode = (unsigned)scanner_number(code, 1);
    if (opcode == ISA_ESCAPE)
        opcode = opcode << 8 | (unsigned)scanner_number(code, 1);

    const struct isa_info *info = isa_find_opcode(opcode);

    if (!info)
        return FAIL(err, "opcode 0x%02x is not an instruction of this DCU", opcode);
    *out = (struct instruction){ .opcode = info->opcode };
    if (!decode_operands(code, info->operands, wide, out, err))
        return FAIL_AT(err, "%s", info->name);
    return !code->overrun || FAIL(err, "%s: its operands are cut short", info->name);
}

size_t instruction_input_count(const struct instruction *in)
{
    return strspn(isa_find_opcode(in->opcode)->operands + 1, "n") + in->count;
}

uint16_t instruction_input(const struct instruction *in, size_t index)
{
    size_t operands = instruction_input_count(in) - in->count;

    return index < operands ? (uint16_t)in->arg[index + 1] : instruction_node(in, index - operands);
}

void instruction_encode(struct buffer *code, const struct instruction *in)
{
    const uint64_t *arg = in->arg;
    const char *letters = isa_find_opcode(in->opcode)->operands;
    bool wide = *letters == 'u' && *arg > UINT8_MAX; /* a unit is always the first operand */

    if (wide)
        buffer_add_number(code, ISA_WIDE, 1);
    if (in->opcode >> 8 == ISA_ESCAPE)
        buffer_add_number(code, ISA_ESCAPE, 1);
    buffer_add_number(code, in->opcode, 1);
    for (const char *letter = letters; *letter; letter++) {
        size_t size = operand_size(*letter, wide);

        if (is_tail(*letter)) {
            buffer_add_number(code, in->count, 4);
            buffer_add(code, in->tail, in->count * size);
            break;
        }
        buffer_add_number(code, *arg++, size);
        if (is_fraction(*letter))
            buffer_add_number(code, *arg++, size);
    }
}

void instruction_encode_list(struct buffer *code, struct instruction in, const uint16_t *nodes,
                             size_t count)
{
    struct buffer list = { 0 };

    for (size_t i = 0; i < count; i++)
        buffer_add_number(&list, nodes[i], 2);
    in.tail = list.bytes;
    in.count = count;
    instruction_encode(code, &in);
    buffer_free(&list);
}

void instruction_encode_bytes(struct buffer *code, enum isa_opcode opcode, const void *bytes,
                              size_t size)
{
    instruction_encode(code,
                       &(struct instruction){ .opcode = opcode, .tail = bytes, .count = size });
}

void instruction_land(struct buffer *code, size_t after)
{
    store_little_endian(code->bytes + after - 4, code->size, 4);
}
