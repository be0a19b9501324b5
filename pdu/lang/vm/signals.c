#include "pdu/lang/vm/signals.h"

#include <string.h>

#include "base/text.h"
#include "signals-lib/names/value_names.h"

enum { BUCKETS = 4096, SIGNALS_MAX = 32768, TEXT_MAX = 8192, SPARE_SIGNALS = 1024 };

struct signals {
    const struct scope *scope;
    const struct scale *scale;
    struct signal *buckets[BUCKETS];
    signal_list all;
    size_t survivors; /* of the last collection */
};

struct signals *signals_new(const struct scope *scope, const struct scale *scale)
{
    struct signals *signals = NEW(struct signals);

    signals->scope = scope;
    signals->scale = scale;
    return signals;
}

static void free_signal(struct signal *signal)
{
    free(signal->text);
    free(signal->nodes.items);
    value_names_free(signal->names);
    free(signal);
}

void signals_free(struct signals *signals)
{
    if (!signals)
        return;
    for (size_t i = 0; i < signals->all.count; i++)
        free_signal(signals->all.items[i]);
    free(signals->all.items);
    free(signals);
}

void signals_forget(struct signals *signals)
{
    memset(signals->buckets, 0, sizeof signals->buckets);
    for (size_t i = 0; i < signals->all.count; i++)
        signals->all.items[i]->fixed |= signals->all.items[i]->nodes.count > 0;
}

static struct signal **bucket_of(struct signals *signals, const char *text)
{
    return &signals->buckets[text_hash(text, strlen(text)) % BUCKETS];
}

static void unlist(struct signals *signals, const struct signal *signal)
{
    struct signal **link = bucket_of(signals, signal->text);

    while (*link && *link != signal)
        link = &(*link)->next;
    if (*link)
        *link = signal->next;
}

void signals_collect(struct signals *signals)
{
    signal_list *all = &signals->all;

    if (all->count <=
        signals->survivors + MIN(SPARE_SIGNALS, (SIGNALS_MAX - signals->survivors) / 2))
        return;
    signals->survivors = 0;
    for (size_t i = 0; i < all->count; i++) {
        struct signal *signal = all->items[i];

        if (signal->references > 0 || signal->fixed || signal->nodes.count > 0) {
            all->items[signals->survivors++] = signal;
            continue;
        }
        unlist(signals, signal);
        free_signal(signal);
    }
    all->count = signals->survivors;
}

const signal_list *signals_all(const struct signals *signals)
{
    return &signals->all;
}

struct signal *signals_get(struct signals *signals, const char *text, struct error *err)
{
    struct signal **bucket = bucket_of(signals, text);

    for (struct signal *signal = *bucket; signal; signal = signal->next)
        if (strcmp(signal->text, text) == 0)
            return signal;
    if (strlen(text) > TEXT_MAX || signals->all.count == SIGNALS_MAX) {
        error_set(err, "a program may hold %d different signals, of %d bytes each; keep fewer",
                  SIGNALS_MAX, TEXT_MAX);
        return NULL;
    }
    *bucket = memory_copy(&(struct signal){ .text = memory_text(text), .next = *bucket },
                          sizeof(struct signal));
    ARRAY_PUSH(signals->all, *bucket);
    return *bucket;
}

struct signal *signals_of(struct signals *signals, struct value value, struct error *err)
{
    if (value.type == TYPE_SIGNAL)
        return value.signal;
    if (value.type == TYPE_STRING)
        return signals_get(signals, value.string->text, err);
    error_set(err, "this must be a signal, not %s%s", value_type_name(value),
              value_is_number(value) ? "; for a probe with a number as its name, write \"17\""
                                     : "");
    return NULL;
}

bool signals_finish(struct signals *signals, struct buffer *text, struct value *out,
                    struct error *err)
{
    struct signal *signal = signals_get(signals, buffer_text(text), err);

    *out = signal ? value_share(VALUE_SIGNAL(signal)) : VALUE_NONE;
    buffer_free(text);
    return signal != NULL;
}

void signals_add_operand(const struct signals *signals, const struct signal *signal,
                         struct buffer *out)
{
    const char *text = signal->text;
    bool name = expression_is_name(text) ||
                (signals->scope && scope_has_name(signals->scope, text) && !strchr(text, '['));
    struct term *term = name ? NULL : term_parse(text, &(struct error){ 0 });
    char *quoted = term ? NULL : expression_quote(text);
    bool loose =
        term && (term->kind == TERM_AND || term->kind == TERM_XOR || term->kind == TERM_OR ||
                 term->kind == TERM_COMPARE || term->kind == TERM_OPERATION);

    buffer_printf(out, loose ? "(%s)" : "%s", quoted ? quoted : text);
    free(quoted);
    term_free(term);
}

static bool invert(struct signals *signals, const struct signal *signal, struct value *out,
                   struct error *err)
{
    struct buffer text = { 0 };

    buffer_add_text(&text, "!");
    signals_add_operand(signals, signal, &text);
    if (text_starts_with(buffer_text(&text), "!!")) /* so that `s = !s` makes only two */
        buffer_drop(&text, 2);
    return signals_finish(signals, &text, out, err);
}

/* A sensor is compared with any number, or with a time. */
static bool is_limit(const struct signals *signals, const struct signal *signal, struct value limit)
{
    return (value_is_number(limit) || limit.type == TYPE_TIME) && signals->scope &&
           scope_is_sensor(signals->scope, signal->text);
}

static bool take_as_signal(struct signals *signals, enum operator_id op, struct value *operand,
                           struct error *err)
{
    if (operand->type != TYPE_STRING ||
        !(op == OPERATOR_INVERT || (op >= OPERATOR_AND && op <= OPERATOR_OR)))
        return true;
    *operand = VALUE_SIGNAL(signals_of(signals, *operand, err));
    return operand->signal != NULL;
}

static bool is_operand(const struct signals *signals, struct value value, struct value other)
{
    return value.type == TYPE_SIGNAL || value_to_whole(value, &(i128){ 0 }) ||
           is_limit(signals, other.signal, value);
}

static void add_value(const struct signals *signals, struct value value, struct buffer *text)
{
    i128 number = 0;

    if (value.type == TYPE_SIGNAL)
        signals_add_operand(signals, value.signal, text);
    else if (value_to_whole(value, &number))
        buffer_add_text(text, wide_label(number).text);
    else
        buffer_add_text(text,
                        units_exact(value_real(scale_in_seconds(signals->scale, value))).text);
}

/* Only a sensor can be multiplied or divided, by a number or another. */
static bool is_factor(const struct signals *signals, const struct signal *sensor,
                      struct value other)
{
    return is_limit(signals, sensor, other.type == TYPE_SIGNAL ? VALUE_WHOLE(0) : other);
}

static bool makes_signal(const struct signals *signals, enum operator_id op, struct value a,
                         struct value b)
{
    bool adds = op == OPERATOR_ADD || op == OPERATOR_SUBTRACT;

    if (op == OPERATOR_MULTIPLY || op == OPERATOR_DIVIDE)
        return a.type == TYPE_SIGNAL ? is_factor(signals, a.signal, b)
                                     : b.type == TYPE_SIGNAL && is_factor(signals, b.signal, a);
    if (a.type != TYPE_SIGNAL)
        return adds && b.type == TYPE_SIGNAL && is_operand(signals, a, b);
    if (adds || operator_compares(op))
        return is_operand(signals, b, a);
    return b.type == TYPE_SIGNAL && op >= OPERATOR_AND && op <= OPERATOR_OR;
}

static bool compare_with_name(struct signals *signals, const struct signal *word,
                              enum operator_id op, const char *name, struct value *out,
                              struct error *err)
{
    struct buffer text = { 0 };
    char *quoted = expression_quote(name);

    signals_add_operand(signals, word, &text);
    buffer_printf(&text, " %s %s", operator_marks[op], quoted);
    free(quoted);
    return signals_finish(signals, &text, out, err);
}

bool signals_operate(struct signals *signals, enum operator_id op, struct value a, struct value b,
                     struct value *out, struct error *err)
{
    struct buffer text = { 0 };

    if (!take_as_signal(signals, op, &a, err) || !take_as_signal(signals, op, &b, err))
        return false;
    if (a.type == TYPE_SIGNAL && b.type == TYPE_STRING && operator_compares(op))
        return compare_with_name(signals, a.signal, op, b.string->text, out, err);
    if (a.type == TYPE_SIGNAL && op == OPERATOR_INVERT)
        return invert(signals, a.signal, out, err);
    if (!makes_signal(signals, op, a, b))
        return operator_apply(op, a, b, out, err);
    add_value(signals, a, &text);
    buffer_printf(&text, " %s ", operator_marks[op]);
    add_value(signals, b, &text);
    return signals_finish(signals, &text, out, err);
}

bool signals_field(struct signals *signals, const struct signal *owner, const char *field,
                   struct value *out, struct error *err)
{
    struct buffer text = { 0 };

    buffer_printf(&text, "%s.%s", owner->text, field);
    return signals_finish(signals, &text, out, err);
}

bool signals_slice(struct signals *signals, const struct signal *word, struct value left,
                   struct value right, struct value *out, struct error *err)
{
    struct buffer text = { 0 };
    i128 first = 0;
    i128 last = 0;

    if (!value_to_whole(left, &first) || !value_to_whole(right, &last))
        return FAIL(err, "the bits of a word have whole numbers, as in A[15:8]");
    signals_add_operand(signals, word, &text);
    buffer_printf(&text, "[%s", wide_label(first).text);
    if (first != last)
        buffer_printf(&text, ":%s", wide_label(last).text);
    buffer_add_text(&text, "]");
    return signals_finish(signals, &text, out, err);
}

bool signals_compile(struct signals *signals, struct signal *signal, struct circuit *circuit,
                     struct error *err)
{
    struct node_word value = { .width = 0 };

    if (signal->nodes.count > 0)
        return true;

    struct compiler *compiler = compiler_new(signals->scope, circuit);
    bool ok = compiler_line(compiler, signal->text, &value, err);

    value_names_free(signal->names);
    signal->names = ok && value.names ? value_names_share(value.names) : NULL;
    compiler_free(compiler);
    for (size_t i = 0; ok && i < value.width; i++)
        ARRAY_PUSH(signal->nodes, value.bits[i]);
    signal->event = ok && value.strobe != ISA_LOW ? node_word_event(circuit, &value) : ISA_LOW;
    signal->word = value.word;
    signal->is_real = value.sensor;
    signal->is_signed = value.is_signed;
    return ok;
}

bool signals_remember(const struct signals *signals, struct signal *signal)
{
    if (signal->memory != MEMORY_UNSEEN)
        return signal->memory == MEMORY_SOME;

    struct circuit *scratch = circuit_new();
    struct compiler *compiler = compiler_new(signals->scope, scratch);
    struct node_word value;
    bool remembers = compiler_wide_value(compiler, signal->text, &value, &(struct error){ 0 }) &&
                     circuit_has_memory(scratch);

    compiler_free(compiler);
    circuit_free(scratch);
    signal->memory = remembers ? MEMORY_SOME : MEMORY_NONE;
    return remembers;
}

bool signal_check_one_bit(const struct signal *signal, struct error *err)
{
    if (signal->is_real)
        return FAIL(err,
                    "\"%.200s\" is a real where a signal must stand; compare it, as in R > 1.5",
                    signal->text);
    return signal->nodes.count == 1 ||
           FAIL(err,
                "\"%.200s\" is a word of %zu bits where a signal must stand; compare it, as in "
                "W != 0, or pick a bit, as in W[0]",
                signal->text, signal->nodes.count);
}

void signal_list_add(signal_list *list, struct signal *signal)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == signal)
            return;
    ARRAY_PUSH(*list, signal);
}
