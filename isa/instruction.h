/* Instructions as bytes and as values. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/ratio.h"
#include "isa/opcodes.h"

#define ISA_OPERANDS 6

struct isa_info {
    const char *name; /* in upper case; listings use lower */
    enum isa_opcode opcode;
    enum isa_class class;
    enum isa_place place;
    const char *operands, *synopsis, *effect;
};

extern const struct isa_info isa_table[];
extern const size_t isa_table_size;

/* NULL for a code or name that is not assigned. */
const struct isa_info *isa_find_opcode(unsigned opcode);
const struct isa_info *isa_find_name(const char *name);

static inline enum isa_class isa_class_of(enum isa_opcode opcode)
{
    return isa_find_opcode(opcode)->class;
}

/* Whether its first operand is a new node. */
bool isa_makes_node(enum isa_opcode opcode);

struct instruction {
    enum isa_opcode opcode;
    uint64_t arg[ISA_OPERANDS]; /* the operands in order; a fraction takes two places */
    const uint8_t *tail;        /* the list, text or bytes, as they are sent; borrowed */
    size_t count;               /* of the tail's items */
};

static inline uint16_t instruction_node(const struct instruction *in, size_t index)
{
    return (uint16_t)load_little_endian(in->tail + 2 * index, 2);
}

static inline struct ratio instruction_ratio(const struct instruction *in, size_t first)
{
    return RATIO(in->arg[first], in->arg[first + 1]);
}

/* What a new node or unit reads: the nodes that follow the first operand, and then the list. */
size_t instruction_input_count(const struct instruction *in);
uint16_t instruction_input(const struct instruction *in, size_t index);

/* Takes one instruction off `code`, checking everything that needs no machine state. */
bool instruction_decode(struct scanner *code, struct instruction *out, struct error *err);
void instruction_encode(struct buffer *code, const struct instruction *in);
/* Encodes one whose tail is the list `nodes`. */
void instruction_encode_list(struct buffer *code, struct instruction in, const uint16_t *nodes,
                             size_t count);
/* Encodes one whose only operand is text or bytes. */
void instruction_encode_bytes(struct buffer *code, enum isa_opcode opcode, const void *bytes,
                              size_t size);
/* Points the jump that ends at offset `after` of `code` to the present end of `code`. */
void instruction_land(struct buffer *code, size_t after);

/* EMIT(code, AND, node, a, b). An instruction without operands takes a 0. */
#define INSTRUCTION(name, ...) \
    ((struct instruction){ .opcode = ISA_##name, .arg = { __VA_ARGS__ } })
#define EMIT(code, name, ...) instruction_encode((code), &INSTRUCTION(name, __VA_ARGS__))
