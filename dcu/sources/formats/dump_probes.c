#include <string.h>

#include "base/text.h"
#include "dcu/sources/formats/dump.h"
#include "isa/opcodes.h"

bool dump_enter_scope(struct dump *dump, const char *name, struct error *err)
{
    ARRAY_PUSH(dump->scope_sizes, dump->scope.size);
    if (*name) {
        buffer_add_text(&dump->scope, name);
        buffer_add_text(&dump->scope, ".");
    }
    return MAX(dump->scope.size, dump->scope_sizes.count) <= ISA_NAME_BYTES ||
           FAIL(err,
                "these scopes are over the limit of %d bytes for a name; dump from a deeper one",
                ISA_NAME_BYTES);
}

void dump_leave_scope(struct dump *dump)
{
    if (dump->scope_sizes.count > 0)
        dump->scope.size = dump->scope_sizes.items[--dump->scope_sizes.count];
}

/* VHDL's null ranges have values, but no bits. */
static bool has_bits(enum dump_type type, uint64_t declared_width)
{
    return (type == DUMP_BITS || type == DUMP_INTEGER) && declared_width > 0;
}

uint32_t dump_width(enum dump_type type, uint64_t declared_width)
{
    return has_bits(type, declared_width) ? (uint32_t)declared_width : 1;
}

static void give_lanes(struct dump *dump, struct dump_variable *variable, enum probe_kind kind)
{
    variable->kind = kind;
    variable->lane = dump->out->lanes;
    if (kind != PROBE_NUMBER) {
        dump->out->lanes += kind == PROBE_REAL ? 1 : 2 * dump_lanes(variable->width);
        dump->has_probes = true;
    }
}

/* With a threshold, a real is a wire. */
static void add_real(struct dump *dump, struct dump_variable *variable, const char *name)
{
    char *full_name =
        memory_format("%s%.*s", buffer_text(&dump->scope), (int)strcspn(name, " "), name);
    struct comparator comparator = comparator_for(dump->hints, full_name, '\0');

    give_lanes(dump, variable, comparator.set ? PROBE_WIRE : PROBE_REAL);
    ARRAY_PUSH(dump->real_names, full_name);
    ARRAY_PUSH(dump->comparators, comparator);
    variable->real = (uint32_t)dump->comparators.count;
}

void dump_add_variable(struct dump *dump, struct dump_variable *variable, enum dump_type type,
                       uint32_t width, const char *name)
{
    variable->width = dump_width(type, width);
    if (type == DUMP_REAL)
        add_real(dump, variable, name);
    else
        give_lanes(dump, variable,
                   type == DUMP_EVENT      ? PROBE_EVENT
                   : has_bits(type, width) ? PROBE_WIRE
                                           : PROBE_NUMBER);
    if (type == DUMP_STRING && variable->string == STRING_NONE)
        variable->string = STRING_UNSEEN;
}

void dump_preview_string(struct dump_variable *variable, const char *text)
{
    if (variable->string != STRING_TEXT)
        variable->string = *dump_string_level(text) != 'x' ? STRING_BOOLEAN : STRING_TEXT;
}

void dump_settle_string(struct dump *dump, struct dump_variable *variable)
{
    if (variable->string == STRING_NONE || variable->kind == PROBE_WIRE)
        return;
    variable->width = dump_is_text(variable) ? TEXT_STATE_BITS : 1;
    give_lanes(dump, variable, PROBE_WIRE);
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

bool dump_name_probe(struct dump *dump, enum dump_type type, uint32_t width, char *name,
                     struct probe *probe, struct error *err)
{
    *probe = (struct probe){ 0 };
    take_range(name, dump_width(type, width), probe);
    probe->is_signed = type == DUMP_INTEGER && width > 1;
    dump->probe_name.size = 0;
    buffer_add(&dump->probe_name, dump->scope.bytes, dump->scope.size);
    buffer_add_text(&dump->probe_name, name);
    probe->name = buffer_text(&dump->probe_name);
    if (type == DUMP_INTEGER && width == 1 && !dump->told_of_integers) {
        dump->told_of_integers = true;
        chunk_writer_note(dump->out,
                          "%s has only the lowest bit of integers such as \"%.100s\", as GHDL 2 "
                          "writes them to an FST; to measure those, dump with --vcd",
                          dump->name, probe->name);
    }
    return dump->probe_name.size <= ISA_NAME_BYTES ||
           FAIL(err, "this name is over the limit of %d bytes; shorten it", ISA_NAME_BYTES);
}

bool dump_declare(struct dump *dump, const struct dump_variable *variable, struct probe probe,
                  struct error *err)
{
    if (dump->out->lanes > CHUNK_LANES_MAX)
        return FAIL(err,
                    "over the limit of 8 million variables of up to 64 bits; dump fewer scopes");
    probe.kind = variable->kind;
    probe.id = 64 * variable->lane;
    if (probe.kind == PROBE_WIRE)
        probe.unknown = probe.id + 64 * dump_lanes(variable->width);
    if (dump_is_text(variable))
        text_states_describe(&probe);
    chunk_writer_declare(dump->out, &probe);
    return true;
}

bool dump_check_probes(const struct dump *dump, struct error *err)
{
    if (!dump->has_probes)
        return FAIL(err, "%s declares no wires or vectors; dump some signals", dump->name);
    comparators_note_unused(&dump->comparators, dump->name, dump->hints, dump->out);
    return comparators_check_names(&dump->comparators, dump->name, dump->hints, err);
}
