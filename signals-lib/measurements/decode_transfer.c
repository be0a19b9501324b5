/* A transfer's fields, and how it is stored. Both follow from the table of buses. */
#include <string.h>

#include "signals-lib/measurements/decode.h"
#include "signals-lib/results/body.h"

enum { BUSES_MAX = 32, OBJECT_AT = 5 };

/* A transfer on its way to a visitor. */
struct visit {
    const struct bus_info *bus;
    struct buffer *words; /* the text of the lane that was last asked for */
};

static struct field fields[RESULT_FIELDS_MAX];
/* For each bus and each of those: the number of its field of that name, or 0 if it has none. */
static uint8_t numbers[BUSES_MAX][RESULT_FIELDS_MAX];
static uint64_t lacking[BUSES_MAX]; /* the fields that are only other buses' */

static struct field_value get_error(const struct result *result, size_t unused)
{
    const char *name = bus_error_name(result->record->transfer.error);

    (void)unused;
    return name ? FIELD_STRING(name) : FIELD_NULL;
}

static struct field_value get_continued(const struct result *result, size_t unused)
{
    (void)unused;
    return FIELD_WHOLE(result->record->transfer.continued);
}

static bool is_continued(const struct result *result, size_t unused)
{
    (void)unused;
    return !result->record || result->record->transfer.continued;
}

static struct field_value get_own(const struct result *result, size_t index)
{
    const struct transfer *transfer = &result->record->transfer;
    const struct visit *visit = result->data;
    size_t field = numbers[visit->bus - bus_table][index];

    if (field == 0 || !transfer_has(transfer, field))
        return FIELD_NULL;
    if (fields[index].type != FIELD_TEXT)
        return FIELD_WHOLE(transfer->values[field]);
    visit->words->size = 0;
    transfer_add_words(visit->words, transfer, field - BUS_DATA);
    return FIELD_STRING(buffer_text(visit->words));
}

/* A column that comes from a diskette or a node may be of any bus. */
static bool has_own(const struct result *result, size_t index)
{
    const struct bus_config *config = result->column->bus;
    const struct visit *visit = result->data;

    if (!visit && !config)
        return true;

    size_t field = numbers[(visit ? visit->bus : config->bus) - bus_table][index];

    if (field == 0 || fields[index].type != FIELD_TEXT)
        return field != 0;
    return visit ? transfer_has(&result->record->transfer, field)
                 : bus_field_width(config, field) > 0;
}

/* The place of the field of that name, which is added if it is new. */
static size_t enrol(const char *name, enum field_type type)
{
    static char sql[RESULT_FIELDS_MAX][sizeof(struct label)];
    size_t index = 0;

    while (fields[index].name && strcmp(fields[index].name, name) != 0)
        index++;
    memcpy(sql[index], label_printf("json_extract(body, '$[%d].%s')", OBJECT_AT, name).text,
           sizeof *sql);
    fields[index] = (struct field){ name, type, get_own, index, .sql = sql[index], .has = has_own };
    return index;
}

static void enrol_all(bool lanes)
{
    static const enum field_type types[] = { [BUS_FIELD_WORDS] = FIELD_TEXT,
                                             [BUS_FIELD_HEX] = FIELD_WORD,
                                             [BUS_FIELD_FLAG] = FIELD_TRUTH,
                                             [BUS_FIELD_COUNT] = FIELD_COUNT };

    for (size_t bus = 0; bus < MIN(bus_table_size, BUSES_MAX); bus++) {
        for (size_t i = 0; i < bus_field_count(&bus_table[bus]); i++) {
            const struct bus_field *field = &bus_table[bus].fields[i];

            if (lanes ? field->kind == BUS_FIELD_WORDS : field->kind > BUS_FIELD_WORDS)
                numbers[bus][enrol(field->name, types[field->kind])] = (uint8_t)i;
        }
    }
}

/* The data stand after the short fields. */
__attribute__((constructor)) static void make_fields(void)
{
    struct field *error = &fields[enrol("error", FIELD_TEXT)];

    error->get = get_error;
    error->has = NULL;
    enrol_all(false);
    enrol_all(true);

    struct field *continued = &fields[enrol("continued", FIELD_TRUTH)];

    continued->get = get_continued;
    continued->has = is_continued;
    for (size_t bus = 0; bus < BUSES_MAX; bus++)
        for (size_t i = 0; fields[i].name; i++)
            lacking[bus] |= (uint64_t)(fields[i].has == has_own && numbers[bus][i] == 0) << i;
}

static void pinpoint(const struct result *result, const struct field *field, bool high,
                     struct occurrence *out)
{
    (void)field;
    (void)high;
    out->filed = result->record->end;
    out->pinpointed = true;
}

const struct result_type transfer_type = {
    .name = "transfer",
    .fields = fields,
    .single = true,
    .pinpoint = pinpoint,
    .sql_columns = "start length signal display",
    .sql_from = "timed t CROSS JOIN columns c WHERE kind = 'decode' AND body LIKE '[0,%'\n"
                "  AND c.display = t.display AND place = json_extract(body, '$[1]')",
};

void transfer_each(struct result *result, result_visitor *visit, void *context)
{
    static _Thread_local struct buffer spare; /* so that not every transfer takes memory anew */
    struct buffer words = spare;
    struct visit data = { bus_find_opcode(result->record->transfer.opcode), &words };

    result->data = &data;
    result->lacks = lacking[data.bus - bus_table];
    result->covered = MAX(result->record->end - result->record->start, 1);
    spare = (struct buffer){ 0 };
    visit(context, result);
    buffer_free(&spare);
    spare = words;
}

static void write_object(struct buffer *out, const struct bus_info *bus,
                         const struct transfer *transfer)
{
    const char *error = bus_error_name(transfer->error);

    buffer_printf(out, ",{\"error\":%s%s%s", error ? "\"" : "", error ? error : "null",
                  error ? "\"" : "");
    FOR_EACH_BIT (i, transfer->given) {
        const struct bus_field *field = &bus->fields[i];

        buffer_printf(out, ",\"%s\":", field->name);
        if (field->kind == BUS_FIELD_WORDS) {
            buffer_add_text(out, "\"");
            transfer_add_words(out, transfer, i - BUS_DATA);
            buffer_add_text(out, "\"");
        } else {
            buffer_printf(out, field->kind == BUS_FIELD_HEX ? "\"0x%" PRIx64 "\"" : "%" PRIu64,
                          transfer->values[i]);
        }
    }
    buffer_add_text(out, transfer->continued ? ",\"continued\":1}" : "}");
}

/* What follows the name in the object, after any quote; NULL if it is not there. */
static const char *find_member(const char *object, const char *name)
{
    struct label key = label_printf("\"%s\":", name);
    const char *at = strstr(object, key.text);

    return at ? at + strlen(key.text) + strspn(at + strlen(key.text), " \"") : NULL;
}

static size_t read_words(const char *text, const struct transfer *transfer, struct buffer *room)
{
    size_t count = 0;

    for (char *end = NULL;; text = end, count++) {
        uint64_t word = strtoull(text, &end, 16);

        if (end == text)
            return count;
        buffer_add_number(room, word, transfer_word_size(transfer));
    }
}

static void read_object(struct body *body, const struct bus_info *bus, struct transfer *transfer)
{
    const char *error = find_member(body->text, "error");
    size_t lanes_at[BUS_LANES] = { 0 };
    size_t lanes = 0;

    for (enum bus_error each = BUS_CUT; error && each < BUS_ERRORS; each++)
        if (strncmp(error, bus_error_name(each), strcspn(error, "\"")) == 0 &&
            strlen(bus_error_name(each)) == strcspn(error, "\""))
            transfer->error = each;
    transfer->continued = find_member(body->text, "continued") != NULL;
    for (size_t i = 0; i < bus_field_count(bus); i++) {
        enum bus_field_kind kind = bus->fields[i].kind;
        const char *text =
            kind >= BUS_FIELD_WORDS ? find_member(body->text, bus->fields[i].name) : NULL;

        if (!text)
            continue;
        transfer->given |= (uint16_t)(1U << i);
        if (kind != BUS_FIELD_WORDS) {
            transfer->values[i] = strtoull(text, NULL, 0);
            continue;
        }
        lanes_at[i - BUS_DATA] = body->room->size;

        size_t count = read_words(text, transfer, body->room);

        body->failed |= count > (transfer->word_bits ? TRANSFER_WORDS_MAX : 0) ||
                        (lanes++ > 0 && count != transfer->word_count);
        transfer->word_count = (uint32_t)count;
    }
    for (size_t lane = 0; lane < BUS_LANES; lane++)
        transfer->words[lane] = body->room->bytes + lanes_at[lane];
    body->text += strlen(body->text);
}

/* The fields are an object, so that SQL finds them by their names. */
void transfer_code(struct body *body, struct transfer *transfer)
{
    BODY_FIELD(transfer->opcode);
    BODY_FIELD(transfer->word_bits);
    BODY_FIELD(transfer->more);

    const struct bus_info *bus = bus_find_opcode(transfer->opcode);

    body->failed |= !bus || transfer->word_bits > ISA_WORD_BITS;
    if (bus && body->out)
        write_object(body->out, bus, transfer);
    else if (bus && !body->failed)
        read_object(body, bus, transfer);
}
