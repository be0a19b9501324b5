/*
 * The hierarchy is a row of entries, each with a tag. It is read twice: first for the signals, so
 * that the first values can tell which strings are booleans, and then for the probes.
 */
#include "dcu/sources/formats/fst/design.h"

#include <string.h>

#include "base/text.h"
#include "dcu/sources/formats/fst/walk.h"

/* A variable's tag is its type. The others have bits like any wire. */
enum tag {
    TAG_EVENT = 0,
    TAG_INTEGER = 1,
    TAG_PARAMETER = 2,
    TAG_REAL = 3,
    TAG_REAL_PARAMETER = 4,
    TAG_PORT = 18,
    TAG_REALTIME = 20,
    TAG_STRING = 21,
    TAG_SHORTREAL = 29,
    TAG_ATTRIBUTE = 252,
    TAG_ATTRIBUTE_END = 253,
    TAG_SCOPE = 254,
    TAG_UPSCOPE = 255,
};

enum { ATTRIBUTE_ENUMERATION = 0x0700 }; /* its two bytes of type */
enum { PREVIEW_CHANGES = 256 };
/* A few packed bytes can stand for any number of long names, or of uses of a long enumeration. */
enum { VARIABLES_MAX = 1 << 23, NAMES_BYTES_MAX = 1 << 29, ENUMERATED_BYTES_MAX = 1 << 23 };
enum { ENUMERATIONS_MAX = 1 << 20 };

struct entry {
    enum tag tag;
    const char *name;
    uint64_t number; /* a variable's width, or an attribute's argument */
    uint64_t alias;  /* the earlier signal that a variable names, from 1; else 0 */
    unsigned attribute;
};

struct reader {
    struct fst_design *design;
    struct dump *dump;
    struct buffer entries, text;
    size_t variables, names_size, declared;
    ARRAY(const char *) enumerations; /* by their numbers */
    const char *enumeration;          /* of the next variable, or NULL */
    size_t enumerated_size;
    struct error *err;
};

typedef bool entry_taker(struct reader *reader, const struct entry *entry);

static bool fail_damaged(const struct reader *reader)
{
    const struct fst_file *file = reader->design->file;

    return FST_DAMAGED(file, file->hierarchy.offset, "the names of its signals", reader->err);
}

/* The padding ends one that has no end of its own. */
static const char *scan_text(struct scanner *entries)
{
    const char *text = (const char *)entries->next;

    scanner_bytes(entries, strlen(text) + 1);
    return text;
}

static struct entry scan_entry(struct scanner *entries)
{
    struct entry entry = { .tag = (enum tag)scanner_number(entries, 1), .name = "" };

    if (entry.tag == TAG_ATTRIBUTE) {
        entry.attribute = (unsigned)scanner_number(entries, 2);
        entry.name = scan_text(entries);
        entry.number = fst_scan_varint(entries);
    } else if (entry.tag == TAG_SCOPE) {
        scanner_number(entries, 1); /* its kind */
        entry.name = scan_text(entries);
        scan_text(entries); /* its component */
    } else if (entry.tag < TAG_ATTRIBUTE) {
        scanner_number(entries, 1); /* its direction */
        entry.name = scan_text(entries);
        entry.number = fst_scan_varint(entries);
        entry.alias = fst_scan_varint(entries);
    }
    return entry;
}

static bool take_entries(struct reader *reader, entry_taker *take)
{
    for (struct scanner entries = fst_scan(&reader->entries); entries.left > 0;) {
        struct entry entry = scan_entry(&entries);

        if (entries.overrun)
            return fail_damaged(reader);
        if (!take(reader, &entry))
            return false;
    }
    return true;
}

static enum dump_type type_of(enum tag tag)
{
    switch (tag) {
    case TAG_EVENT:
        return DUMP_EVENT;
    case TAG_INTEGER:
        return DUMP_INTEGER;
    case TAG_REAL:
    case TAG_REAL_PARAMETER:
    case TAG_REALTIME:
    case TAG_SHORTREAL:
        return DUMP_REAL;
    case TAG_STRING:
        return DUMP_STRING;
    default:
        return DUMP_BITS;
    }
}

static bool add_signal(struct reader *reader, const struct entry *entry)
{
    struct fst_design *design = reader->design;
    enum dump_type type = type_of(entry->tag);
    uint64_t width = type == DUMP_REAL ? sizeof(double) : type == DUMP_STRING ? 0 : entry->number;

    if (entry->tag >= TAG_ATTRIBUTE)
        return true;
    if (entry->tag == TAG_PORT)
        return FAIL(reader->err, "%s has the ports of an extended VCD; convert that with evcd2vcd",
                    design->file->name);
    if (++reader->variables > VARIABLES_MAX)
        return FAIL(reader->err, "%s is over the limit of 8 million variables; dump fewer scopes",
                    design->file->name);
    if (entry->alias > 0)
        return entry->alias <= design->signals.count || fail_damaged(reader);
    if (width > DUMP_WIDTH_MAX)
        return FAIL(reader->err, "%s: \"%.100s\" is over the limit of %s bits; leave it out",
                    design->file->name, entry->name, units_grouped(DUMP_WIDTH_MAX).text);
    ARRAY_PUSH(design->signals,
               { .variable.string = type == DUMP_STRING ? STRING_UNSEEN : STRING_NONE,
                 .frame_offset = design->frame_size,
                 .width = (uint32_t)width,
                 .type = type,
                 .constant = entry->tag == TAG_PARAMETER || entry->tag == TAG_REAL_PARAMETER });
    design->frame_size += width;
    /* The file has a frame with a byte for each bit. */
    return design->frame_size / FST_DEFLATE_RATIO_MAX <= design->file->size || fail_damaged(reader);
}

/* Before the strings are settled it tells what they are; afterwards it names their values. */
static void see_string(struct reader *reader, struct dump_variable *variable,
                       const struct buffer *chain)
{
    struct fst_walk walk = fst_walk_start(chain, 0);

    for (size_t i = 0; i < PREVIEW_CHANGES && fst_walk_next(&walk); i++) {
        if (variable->kind == PROBE_WIRE && variable->width > 0)
            dump_name_string(reader->dump, variable, fst_walk_text(&walk, &reader->text));
        else
            dump_preview_string(variable, fst_walk_text(&walk, &reader->text));
    }
}

static bool see_strings(struct reader *reader)
{
    const struct fst_design *design = reader->design;
    struct fst_block block;
    struct buffer scratch = { 0 };
    struct buffer chain = { 0 };
    uint32_t unpacked = 0; /* the holder of `chain` */
    bool ok = fst_design_open_block(design, 0, &block, reader->err);

    for (size_t i = 0; ok && i < block.chains.count; i++) {
        const struct fst_chain *place = &block.chains.items[i];
        struct fst_signal *signal = &design->signals.items[place->signal];

        if (signal->type != DUMP_STRING)
            continue;
        ok = (chain.bytes && place->holder == unpacked) ||
             fst_block_chain(&block, place, &scratch, &chain, reader->err);
        unpacked = place->holder;
        if (ok)
            see_string(reader, &signal->variable, &chain);
    }
    fst_block_close(&block);
    buffer_free(&scratch);
    buffer_free(&chain);
    return ok;
}

/* One with a name is a table; one without says that the next variable has that table. */
static void take_enumeration(struct reader *reader, const struct entry *entry)
{
    if (entry->attribute != ATTRIBUTE_ENUMERATION || entry->number >= ENUMERATIONS_MAX)
        return;
    ARRAY_RESERVE(reader->enumerations, entry->number + 1);
    if (*entry->name)
        reader->enumerations.items[entry->number] = entry->name;
    else
        reader->enumeration = reader->enumerations.items[entry->number];
}

/* The table has a name, a count, that many names, and as many values in binary. */
static void name_values(struct reader *reader, const struct dump_variable *variable)
{
    size_t length = strlen(reader->enumeration);
    word_list words = { 0 };

    if (reader->enumerated_size > ENUMERATED_BYTES_MAX)
        return;
    reader->enumerated_size += length;
    if (reader->enumerated_size > ENUMERATED_BYTES_MAX) {
        chunk_writer_note(reader->dump->out,
                          "%s is over the limit of 8 MiB of enumerations, so the values of its "
                          "later variables are shown as numbers",
                          reader->dump->name);
        return;
    }

    char *table = memory_slice(reader->enumeration, length);

    for (char *rest = table; rest;)
        ARRAY_PUSH(words, strsep(&rest, " "));
    for (size_t count = (MAX(words.count, 2) - 2) / 2, i = 0; i < count; i++) {
        const char *name = dump_unescape(words.items[2 + i]);
        const char *digits = words.items[2 + count + i];
        size_t bits = strspn(digits, "01");

        if (*name && strlen(name) <= TEXT_STATE_BYTES_MAX && bits > 0 && bits <= 64 &&
            !digits[bits])
            catalogue_name_value(reader->dump->out->catalogue, 64 * variable->lane,
                                 strtoull(digits, NULL, 2), name);
    }
    free(words.items);
    free(table);
}

static bool declare_variable(struct reader *reader, const struct entry *entry)
{
    struct fst_signal *signal =
        &reader->design->signals.items[entry->alias ? entry->alias - 1 : reader->declared++];
    struct dump_variable *variable = &signal->variable;
    enum dump_type type = signal->type;
    struct probe probe;

    if (entry->alias == 0) {
        dump_add_variable(reader->dump, variable, type, signal->width, entry->name);
        dump_settle_string(reader->dump, variable);
    }
    if ((type == DUMP_BITS || type == DUMP_INTEGER) && signal->width > 0) {
        type = entry->tag == TAG_INTEGER ? DUMP_INTEGER : DUMP_BITS;
        if (reader->enumeration && !signal->enumerated && signal->width <= 64)
            name_values(reader, variable);
        signal->enumerated |= reader->enumeration != NULL;
    }
    reader->enumeration = NULL;
    reader->text.size = 0;
    buffer_add_text(&reader->text, entry->name);
    if (!dump_name_probe(reader->dump, type, signal->width, buffer_text(&reader->text), &probe,
                         reader->err))
        return false;
    reader->names_size += strlen(probe.name);
    if (reader->names_size > NAMES_BYTES_MAX)
        return FAIL(reader->err, "the names are over the limit of 512 MiB; dump fewer scopes");
    return dump_declare(reader->dump, variable, probe, reader->err);
}

static bool declare(struct reader *reader, const struct entry *entry)
{
    bool ok = true;

    if (entry->tag == TAG_SCOPE)
        ok = dump_enter_scope(reader->dump, entry->name, reader->err);
    else if (entry->tag == TAG_UPSCOPE)
        dump_leave_scope(reader->dump);
    else if (entry->tag == TAG_ATTRIBUTE)
        take_enumeration(reader, entry);
    else if (entry->tag != TAG_ATTRIBUTE_END)
        ok = declare_variable(reader, entry);
    return ok || FAIL_AT(reader->err, "%s: \"%.100s\"", reader->dump->name, entry->name);
}

static bool has_strings(const struct fst_design *design)
{
    for (size_t i = 0; i < design->signals.count; i++)
        if (design->signals.items[i].type == DUMP_STRING)
            return true;
    return false;
}

bool fst_design_read(struct fst_design *design, const struct fst_file *file, struct dump *dump,
                     struct error *err)
{
    struct reader reader = { .design = design, .dump = dump, .err = err };

    *design = (struct fst_design){ .file = file };

    bool ok = fst_file_hierarchy(file, &reader.entries, err) && take_entries(&reader, add_signal);
    bool strings = has_strings(design);

    ok = ok && (!strings || see_strings(&reader)) && take_entries(&reader, declare) &&
         (!strings || see_strings(&reader)) && dump_check_probes(dump, err);
    buffer_free(&reader.entries);
    buffer_free(&reader.text);
    free(reader.enumerations.items);
    return ok;
}

void fst_design_free(struct fst_design *design)
{
    free(design->signals.items);
}

bool fst_design_open_block(const struct fst_design *design, size_t number, struct fst_block *out,
                           struct error *err)
{
    const struct fst_file *file = design->file;
    size_t count = design->signals.count;

    if (!fst_block_open(out, file, number, count, err))
        return false;
    if (out->frame_signals <= count &&
        out->frame_size == (out->frame_signals < count
                                ? design->signals.items[out->frame_signals].frame_offset
                                : design->frame_size))
        return true;
    if (file->hierarchy.size > 0)
        return FST_DAMAGED(file, out->frame_offset, "the first values of a block", err);
    return FAIL(err, "%s has other signals than the %s.hier beside it; run the simulation again",
                file->name, file->name);
}
