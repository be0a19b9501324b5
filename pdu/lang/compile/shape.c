#include "pdu/lang/compile/shape.h"

#include <string.h>

#include "base/text.h"
#include "pdu/lang/vm/date.h"
#include "pdu/lang/vm/machine.h"
#include "pdu/lang/vm/map.h"
#include "signals-lib/results/result.h"

#define ALL_TYPES (MAY(TYPES) - MAY(TYPE_TRUTH))

bool shape_excludes(struct shape shape, uint64_t set)
{
    return (shape.own & ALL_TYPES) && !(shape.own & set);
}

struct value shape_example(struct shape shape)
{
    return (struct value){ .type = (enum type)__builtin_ctzll(shape.own & ALL_TYPES) };
}

uint64_t shape_results(const char *measurement, bool durations)
{
    const struct record_class *class = measurements[display_find_kind(measurement)]->records;
    uint64_t set = MAY(TYPE_RECORD);

    for (size_t i = 0; result_type_at(i); i++)
        for (const struct result_type *const *type = class->results; *type; type++)
            if (*type == result_type_at(i) && ((*type)->of_run != NULL) == durations)
                set |= MAY_RESULT(i);
    return set;
}

/* One on which an operator fails only if it does on all of that type. */
static struct value make_sample(size_t member, bool divisor)
{
    static const char *const no_fields[] = { NULL };

    switch (member) {
    case TYPE_TRUTH:
        return VALUE_TRUTH(true);
    case TYPE_REAL:
        return VALUE_WHOLE(divisor);
    case TYPE_STRING:
        return value_string("");
    case TYPE_LIST:
    case TYPE_RECORD:
        return value_record(member == TYPE_RECORD ? no_fields : NULL);
    case TYPE_MAP:
        return map_new();
    default:
        return (struct value){ .type = (enum type)member, .whole = 1 };
    }
}

static bool try_samples(enum operator_id op, size_t left, size_t right, uint64_t *results,
                        struct error *err)
{
    struct value a = make_sample(left, false);
    struct value b = make_sample(right, op == OPERATOR_DIVIDE || op == OPERATOR_MOD);
    struct value result;
    bool ok = operator_apply(op, a, b, &result, err);

    if (ok && value_is_number(result))
        *results |= MAY_NUMBER | (MAY(left) == MAY_ZERO && result.whole == 0 ? MAY_ZERO : 0);
    else if (ok)
        *results |= MAY(result.type);
    if (ok)
        value_release(result);
    value_release(a);
    value_release(b);
    return ok;
}

/* The operators themselves are asked, so that this cannot come to differ from them. */
bool shape_operate(enum operator_id op, struct shape a, struct shape b, struct shape *out,
                   struct error *err)
{
    bool of_logic = op == OPERATOR_INVERT || (op >= OPERATOR_AND && op <= OPERATOR_OR);
    bool tests = operator_compares(op) || op == OPERATOR_IN;
    bool works = false;
    bool fails = false;

    *out =
        tests ? SHAPE(MAY(TYPE_TRUTH)) : (struct shape){ 0, a.inner | b.inner, a.sites | b.sites };
    if ((a.own | b.own) & (MAY(TYPE_SIGNAL) | (of_logic ? MAY(TYPE_STRING) : 0))) {
        out->own |= tests ? MAY(TYPE_SIGNAL) : UINT64_MAX;
        return true;
    }
    FOR_EACH_BIT (left, a.own & ALL_TYPES) {
        FOR_EACH_BIT (right, op >= OPERATOR_NEGATE ? MAY(left) : b.own & ALL_TYPES) {
            bool ok = try_samples(op, left, right, &out->own, fails ? &(struct error){ 0 } : err);

            works |= ok;
            fails |= !ok;
        }
    }
    return works || !fails;
}

/* Looks through the fields of all the records that a value may be. */
struct field_search {
    const char *name;
    uint64_t owner;
    bool found;
    struct shape shape;
    struct suggestion near;
    struct buffer names;
};

static void consider(struct field_search *search, const char *name, struct shape shape)
{
    if (!text_is_one_of(name, buffer_text(&search->names)))
        buffer_printf(&search->names, " %s", name);
    suggestion_consider(&search->near, name);
    if (strcmp(name, search->name) != 0)
        return;
    search->found = true;
    search->shape = shape_either(search->shape, shape);
}

static struct shape shape_of_field(const struct field *field, uint64_t owner)
{
    switch (field->type) {
    case FIELD_LENGTH:
    case FIELD_SPREAD:
    case FIELD_MOMENT:
        return SHAPE(shape_time(owner));
    case FIELD_TEXT:
        return SHAPE(MAY(TYPE_STRING));
    case FIELD_TRUTH:
        return SHAPE(MAY(TYPE_TRUTH));
    case FIELD_COUNTS:
    case FIELD_VALUES:
        return shape_list_of(MAY_NUMBER | MAY(TYPE_STRING));
    default:
        return SHAPE(MAY_NUMBER);
    }
}

/* A name's second row is for a spectrum of duties. */
static void consider_result(struct field_search *search, const struct result_type *type)
{
    uint64_t units = search->owner & (MAY_IN_SECONDS | MAY_IN_CYCLES);

    for (const struct field *field = type->fields; field->name; field++)
        if (field->get &&
            (result_type_field(type, field->name) == field || search->owner & MAY_OF_DUTIES))
            consider(search, field->name, shape_of_field(field, search->owner));
    consider(search, "covered", SHAPE(shape_time(units)));
    if (type == result_type_find("spectrum"))
        consider(search, "durations", shape_list_of(shape_results(type->name, true) | units));
}

static void consider_transfer(struct field_search *search)
{
    consider(search, "error", SHAPE(MAY(TYPE_STRING)));
    consider(search, "continued", SHAPE(MAY(TYPE_TRUTH)));
    for (size_t i = 0; i < bus_table_size; i++) {
        for (const struct bus_field *field = bus_table[i].fields; field->name; field++) {
            if (field->kind >= BUS_FIELD_WORDS)
                consider(search, field->name,
                         SHAPE(field->kind == BUS_FIELD_WORDS  ? MAY(TYPE_STRING)
                               : field->kind == BUS_FIELD_FLAG ? MAY(TYPE_TRUTH)
                                                               : MAY_NUMBER));
            if (field->kind == BUS_FIELD_WORDS && text_starts_with(search->name, field->name) &&
                strcmp(search->name + strlen(field->name), "_words") == 0)
                consider(search, search->name, shape_list_of(MAY_NUMBER));
        }
    }
}

static void consider_records(struct field_search *search)
{
    static const char *const texts[] = { "type", "signal", "unit" };

    if (search->owner & MAY_HANDLE)
        consider(search, "started", SHAPE(MAY(TYPE_TIME) | MAY_NUMBER));
    if (!(search->owner & (MAY_IN_SECONDS | MAY_IN_CYCLES)))
        return;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        consider(search, texts[i], SHAPE(MAY(TYPE_STRING)));
    consider(search, "start", SHAPE(shape_time(search->owner)));
    consider(search, "length", SHAPE(shape_time(search->owner)));
    for (size_t i = 0; result_type_at(i); i++)
        if (search->owner & MAY_RESULT(i))
            consider_result(search, result_type_at(i));
    if (search->owner & MAY_TRANSFER)
        consider_transfer(search);
}

static bool refuse_field(struct field_search *search, struct error *err)
{
    if (search->owner & MAY_HANDLE)
        return FAIL(err, "this measurement is still running; write stop(m).%.60s", search->name);
    if (search->near.best)
        return FAIL(err, "this record has no \"%.60s\"; did you mean %s?", search->name,
                    search->near.best);
    return FAIL(err, "this record has no \"%.60s\"; its fields are%s", search->name,
                buffer_text(&search->names));
}

bool shape_field(struct shape owner, const char *name, struct shape *out, struct error *err)
{
    struct field_search search = { name, owner.own, .near = { .typed = name } };
    struct value part;

    *out = owner.own & MAY(TYPE_SIGNAL) ? SHAPE_ANY : SHAPE(0);
    if (!shape_excludes(owner, MAY(TYPE_SIGNAL)))
        return true;
    if (owner.own & MAY(TYPE_DATE) && date_field(&scale_cycles, VALUE_DATE(1), name, &part, err))
        consider(&search, name, SHAPE(MAY_NUMBER));
    consider_records(&search);
    *out = search.shape;
    if (!search.found && owner.own & MAY(TYPE_RECORD))
        refuse_field(&search, err);
    else if (!search.found && !(owner.own & MAY(TYPE_DATE)))
        machine_refuse_fields(shape_example(owner), err);
    buffer_free(&search.names);
    return search.found;
}
