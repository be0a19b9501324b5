#include "dcu/server/quota.h"

#include "dcu/engine/panel/module.h"
#include "dcu/engine/units/retainer.h"
#include "dcu/engine/units/waveform.h"
#include "isa/spectrum_details.h"
#include "isa/transfer.h"

/* Upper bounds, in bytes. A node counts twice, since a sampling clock keeps a panel of its own. */
enum {
    NODE_BYTES = 5 * 1024,
    UNIT_BYTES = 256 * 1024,
    COUNTERS_BYTES = 4 * 1024,
    LINE_BYTES = 32,
    METER_BYTES = 128,
    PLAIN_LINE_BYTES = 512,
    FORMULA_BYTES = 8 * 1024,
    COUNTER_BYTES = 128,
    QUEUE_BYTES = 32 << 20,
    KEYS_BYTES = 24 << 20,
    KEY_BYTES = 32 * 1024, /* of each, where there can be only a few */
    BUS_READER_BYTES = 1024,
    BUS_TIMES_BYTES = 2 << 20,
    LISTED_BYTES = 2 * 1024,
    CLOCKED_BYTES = 4 << 20,
    WAVEFORM_BLOCK_BYTES = 4 << 20,
    ROW_BYTES = 8 * 1024,
};

static uint64_t bytes_of_keys(const struct instruction *in)
{
    uint64_t keys = 0;

    if (in->opcode == ISA_KEY || in->opcode == ISA_DWELLS || in->opcode == ISA_RETURNS)
        keys = (UINT64_C(1) << MIN(in->count, 32)) + 1;
    else if (in->opcode == ISA_BUS_TIMES && in->arg[3] != 0)
        keys = in->arg[3] == BUS_ERROR ? BUS_ERRORS : SPECTRUM_KEYS;
    return MIN(keys * KEY_BYTES, KEYS_BYTES);
}

static uint32_t bytes_max(const struct instruction *in)
{
    const struct module_class *module = module_find_class(in->opcode);
    uint64_t bytes = in->count * LINE_BYTES + (isa_makes_node(in->opcode)   ? NODE_BYTES
                                               : in->opcode == ISA_COUNTERS ? COUNTERS_BYTES
                                                                            : UNIT_BYTES);

    if (in->opcode == ISA_PLAIN)
        return (uint32_t)MIN(in->arg[2], ISA_PLAIN_LINES) * PLAIN_LINE_BYTES;
    if (in->opcode == ISA_ROW)
        return (uint32_t)(in->count * LINE_BYTES + ROW_BYTES);
    if (in->opcode == ISA_WAVEFORM) /* a log that gives up detail is copied */
        bytes += MIN(in->arg[1], WAVEFORM_BYTES_MAX) * 2 + WAVEFORM_BLOCK_BYTES;
    if (module)
        bytes += module_bytes_max(module, in);
    if (in->opcode == ISA_ARRAY)
        bytes += MIN(in->arg[1], ISA_ARRAY_COUNTERS) * COUNTER_BYTES;
    if (in->opcode == ISA_EXTEND)
        bytes += (uint64_t)ISA_LINES * (LINE_BYTES + METER_BYTES);
    if (in->opcode == ISA_FORMULA)
        bytes += FORMULA_BYTES;
    if (in->opcode == ISA_COUNTERS)
        bytes += in->count * METER_BYTES;
    if (in->opcode == ISA_QUEUE)
        bytes += QUEUE_BYTES;
    bytes += bytes_of_keys(in);
    if (in->opcode == ISA_TRANSFERS)
        bytes += in->count * BUS_READER_BYTES;
    if (in->opcode == ISA_RETAIN)
        bytes += retainer_bytes_max(MIN(in->count, ISA_RETAINED_LINES));
    if (in->opcode == ISA_BUS_TIMES)
        bytes += BUS_TIMES_BYTES;
    if (in->opcode == ISA_RANK)
        bytes +=
            (MIN(in->arg[1], SPECTRUM_LISTED) + MIN(in->arg[2], SPECTRUM_LISTED)) * LISTED_BYTES;
    return (uint32_t)bytes;
}

/* With all that its code sets up. */
static uint32_t bytes_of_clocked(const struct instruction *in)
{
    struct scanner code = { .next = in->tail, .left = in->count };
    struct instruction inner;
    struct error ignored;
    uint64_t bytes = CLOCKED_BYTES;

    while (code.left > 0 && instruction_decode(&code, &inner, &ignored))
        bytes += bytes_max(&inner);
    return (uint32_t)MIN(bytes, UINT32_MAX);
}

/* Whether its bytes come on top of those of its unit. */
static bool adds_to_unit(const struct instruction *in)
{
    return in->opcode == ISA_KEY || in->opcode == ISA_RANK || in->opcode == ISA_PLAIN ||
           in->opcode == ISA_ROW;
}

static bool makes_unit(const struct instruction *in)
{
    return isa_class_of(in->opcode) == ISA_CLASS_UNIT || in->opcode == ISA_EXTEND ||
           in->opcode == ISA_ARRAY || adds_to_unit(in);
}

/* The charge for the node or unit that the instruction makes; NULL if it makes none. */
static uint32_t *find_account(struct quota *quota, const struct instruction *in)
{
    if (makes_unit(in))
        return &quota->units[in->arg[0]];
    if (!isa_makes_node(in->opcode))
        return NULL;
    ARRAY_RESERVE(quota->nodes, in->arg[0] + 1);
    return &quota->nodes.items[in->arg[0]];
}

static bool charge(struct quota *quota, const struct instruction *in, uint64_t elsewhere,
                   struct error *err)
{
    uint32_t *account = find_account(quota, in);
    uint32_t bytes = !account                    ? 0
                     : in->opcode == ISA_CLOCKED ? bytes_of_clocked(in)
                                                 : bytes_max(in);
    uint32_t more = account ? bytes - (adds_to_unit(in) ? 0 : MIN(bytes, *account)) : 0;

    if (more == 0)
        return true;
    if (elsewhere + quota->total + more > (uint64_t)QUOTA_MIB << 20)
        return FAIL(err,
                    "that could need more than the %d MiB that a shared DCU gives each PDU; "
                    "measure less at once",
                    QUOTA_MIB);
    *account += more;
    quota->total += more;
    return true;
}

bool quota_charge(struct quota *quota, const struct instruction *in, uint64_t elsewhere,
                  struct error *err)
{
    struct scanner program = { .next = in->tail, .left = in->opcode == ISA_STORE ? in->count : 0 };
    struct instruction stored;

    /* The monitor refuses a program that does not decode. */
    while (program.left > 0 && instruction_decode(&program, &stored, err)) {
        if (!charge(quota, &stored, elsewhere, err))
            return false;
        if (makes_unit(&stored))
            quota->stored[stored.arg[0]] = true;
    }
    return charge(quota, in, elsewhere, err);
}

void quota_refund(struct quota *quota, size_t unit)
{
    if (quota->stored[unit])
        return;
    quota->total -= quota->units[unit];
    quota->units[unit] = 0;
}

void quota_free(struct quota *quota)
{
    free(quota->nodes.items);
    *quota = (struct quota){ 0 };
}
