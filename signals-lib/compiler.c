#include "signals-lib/compiler.h"

#include <string.h>

#include "base/text.h"
#include "signals-lib/logic.h"
#include "signals-lib/sensors.h"

/* Of terms, through all the definitions that they use. */
enum { DEPTH_MAX = 1200 };

struct known {
    char *name;
    struct node_word value;
};

struct compiler {
    const struct scope *scope;
    struct circuit *circuit;
    ARRAY(struct known) known; /* definitions and loose names: each costs, and is noted, once */
    unsigned depth;
    bool in_word; /* a bit of a range is being compiled, and may be the clock */
    bool placed;  /* the error has the place of a definition */
    struct error *err;
};

struct compiler *compiler_new(const struct scope *scope, struct circuit *circuit)
{
    struct compiler *compiler = NEW(struct compiler);

    compiler->scope = scope;
    compiler->circuit = circuit;
    return compiler;
}

void compiler_free(struct compiler *compiler)
{
    if (!compiler)
        return;
    for (size_t i = 0; i < compiler->known.count; i++)
        free(compiler->known.items[i].name);
    free(compiler->known.items);
    free(compiler);
}

static bool compile(struct compiler *compiler, const struct term *term, struct node_word *out);

static bool too_wide(struct compiler *compiler, const char *what)
{
    return FAIL(
        compiler->err,
        "%.200s has more than the %d bits that a word can have; take a range, such as [31:0]", what,
        ISA_WORD_BITS);
}

static bool refuse_clock(struct compiler *compiler, const char *name)
{
    return FAIL(compiler->err,
                "\"%.200s\" is the clock, which looks the same in each of its cycles; leave it "
                "out, since every cycle counts already (a rule for each is \"every 1\"), or to "
                "measure the clock, leave out --clock",
                name);
}

static bool check_kind(struct compiler *compiler, const char *name, const struct probe *probe)
{
    static const char *const refusals[PROBE_KINDS] = {
        [PROBE_NUMBER] = ("a real number or a string, not a wire; an analog value becomes one with "
                          "--threshold VOLTS, and \"pdu probes\" tells its range"),
        [PROBE_DURATIONS] = "a series of durations, not a wire; take its spectrum",
        [PROBE_ACTUATOR] = "an actuator, not a wire; a program can call it",
        [PROBE_FAREWELL] = "a program that has ended; name a probe",
    };

    if (probe->ranged)
        return FAIL(compiler->err,
                    "\"%.200s\" is analog, seen from %.4g to %.4g; say above which it is high, as "
                    "in --threshold %.2g",
                    name, probe->least, probe->most, probe->least / 2 + probe->most / 2);
    return !refusals[probe->kind] ||
           FAIL(compiler->err, "\"%.200s\" is %s", name, refusals[probe->kind]);
}

static bool compile_probe(struct compiler *compiler, const char *name, struct node_word *out)
{
    const struct probes *probes = compiler->scope->probes;
    pin_list pins = { 0 };
    bool ok = probes_find(probes, name, &pins) && pins.count <= ISA_WORD_BITS;
    const struct probe *first = ok ? probes_entry(probes, pins.items[0].entry) : NULL;

    ok = first ? check_kind(compiler, name, first) : too_wide(compiler, name);
    if (ok && pins.count == 1 && !compiler->in_word &&
        scope_is_clock(compiler->scope, pins.items[0]))
        ok = refuse_clock(compiler, name);
    *out =
        (struct node_word){ .width = pins.count,
                            .word = pins.count > 1,
                            .is_signed = ok && first->is_signed && pins.count == probe_width(first),
                            .sensor = ok && first->kind == PROBE_SENSOR };
    for (size_t i = 0; ok && i < pins.count; i++)
        out->bits[i] = out->sensor ? sensors_connect(compiler->circuit, first)
                                   : circuit_probe(compiler->circuit, probes, pins.items[i]);
    free(pins.items);
    return ok;
}

static bool need_wires(struct compiler *compiler, const struct node_word *value, const char *name)
{
    if (!value->sensor)
        return true;
    return FAIL(compiler->err,
                "%s%.200s%s is a sensor, a number, where wires must stand; take its activity or "
                "history, or compare it, as in S > 0.5",
                name ? "\"" : "", name ? name : "this", name ? "\"" : "");
}

static bool compile_wires(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    return compile(compiler, term, out) &&
           need_wires(compiler, out, term->kind == TERM_NAME ? term->text : NULL);
}

static bool compile_sensor(struct compiler *compiler, const struct term *term,
                           struct node_word *out)
{
    return compile(compiler, term, out) &&
           (out->sensor ||
            FAIL(compiler->err, "\"%.200s\" is no sensor; a formula has only sensors and numbers",
                 term->text));
}

static bool compile_definition(struct compiler *compiler, const struct definition *definition,
                               struct node_word *out)
{
    bool ok =
        scope_has_probe(compiler->scope, definition->name)
            ? FAIL(compiler->err, "the source has a probe of this name too; rename the definition")
            : (definition->sensor ? compile_sensor : compile)(compiler, definition->term, out);

    if (ok) {
        out->word |= definition->word;
    } else if (!compiler->placed) {
        compiler->placed = true;
        error_prefix(compiler->err, "%s:%zu: %s", library_path(compiler->scope->library),
                     definition->line, definition->name);
        compiler->err->code = ERROR_IN_DEFINITION;
    }
    return ok;
}

/* The full name of the one probe that `name` loosely means, for the caller to free. */
static char *find_loosely(struct compiler *compiler, const char *name, bool *several)
{
    const struct scope *scope = compiler->scope;
    char *full = probes_find_loosely(scope->probes, name, several, compiler->err);
    const char *near = full || *several ? NULL : library_nearest(scope->library, name);

    if (near) {
        error_set(compiler->err,
                  "there is no signal \"%.200s\"; did you mean the library's \"%.200s\"?", name,
                  near);
        compiler->err->code = ERROR_NO_SUCH_SIGNAL;
    }
    if (full)
        loose_names_add(scope->loose, scope->notes, name, full);
    return full;
}

static bool compile_name(struct compiler *compiler, const char *name, struct node_word *out)
{
    const struct definition *definition = library_find(compiler->scope->library, name);
    bool several = false;

    if (!definition && scope_has_probe(compiler->scope, name))
        return compile_probe(compiler, name, out);
    for (size_t i = 0; i < compiler->known.count; i++) {
        if (strcmp(compiler->known.items[i].name, name) == 0) {
            *out = compiler->known.items[i].value;
            return true;
        }
    }

    char *full = definition ? NULL : find_loosely(compiler, name, &several);
    bool ok = definition ? compile_definition(compiler, definition, out)
                         : full && compile_probe(compiler, full, out);

    if (ok)
        ARRAY_PUSH(compiler->known, { memory_text(name), *out });
    free(full);
    return ok;
}

static bool need_signal(struct compiler *compiler, const struct node_word *value, const char *name)
{
    if (value->width == 1)
        return need_wires(compiler, value, name);
    return FAIL(compiler->err,
                "%s%.200s%s is a word of %zu bits where a signal must stand; compare it, as in W "
                "!= 0, or pick a bit, as in W[0]",
                name ? "\"" : "", name ? name : "this", name ? "\"" : "", value->width);
}

static bool compile_signal(struct compiler *compiler, const struct term *term, uint16_t *out)
{
    struct node_word value;

    if (!compile(compiler, term, &value))
        return false;
    *out = value.bits[0];
    return need_signal(compiler, &value,
                       term->kind == TERM_NAME || term->kind == TERM_RANGE ? term->text : NULL);
}

static char *bit_name(const char *base, bool brackets, int64_t index)
{
    return brackets ? memory_format("%s[%" PRId64 "]", base, index)
                    : memory_format("%s%" PRId64, base, index);
}

/* The first bit of a range settles how all are named: A[15] or A15, and in which scope. */
static char *find_range_base(struct compiler *compiler, const struct term *term, bool *brackets)
{
    char *names[] = { bit_name(term->text, true, term->left),
                      bit_name(term->text, false, term->left) };
    struct error first_error = { 0 };
    char *full = NULL;
    bool several = false;

    for (unsigned way = 0; way < 4 && !full && !several; way++) {
        *brackets = way % 2 == 0;
        if (way >= 2)
            full = find_loosely(compiler, names[way % 2], &several);
        else if (scope_has_name(compiler->scope, names[way % 2]))
            full = memory_text(names[way % 2]);
        if (way == 2 && !full)
            first_error = *compiler->err;
    }
    if (full)
        full[strlen(full) - (strlen(names[!*brackets]) - strlen(term->text))] = '\0';
    else if (!several && scope_has_probe(compiler->scope, term->text))
        *compiler->err = first_error;
    free(names[0]);
    free(names[1]);
    return full;
}

static bool slice_definition(struct compiler *compiler, const struct term *term,
                             struct node_word *out)
{
    struct node_word whole;

    if (!compile_name(compiler, term->text, &whole) || !need_wires(compiler, &whole, term->text))
        return false;
    if (MIN(term->left, term->right) < 0 || (size_t)MAX(term->left, term->right) >= whole.width)
        return FAIL(compiler->err, "\"%.200s\" has the bits [%zu:0]; take a range within those",
                    term->text, whole.width - 1);
    for (int32_t i = 0; i < (int32_t)out->width; i++)
        out->bits[i] =
            whole
                .bits[whole.width - 1 - (size_t)(term->left + (term->left < term->right ? i : -i))];
    return true;
}

static bool compile_range(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    int64_t step = term->left < term->right ? 1 : -1;
    bool brackets = true;

    *out = (struct node_word){ .width = (size_t)(((int64_t)term->right - term->left) * step) + 1,
                               .word = term->left != term->right };
    if (out->width > ISA_WORD_BITS)
        return too_wide(compiler, "this range");
    if (library_find(compiler->scope->library, term->text))
        return slice_definition(compiler, term, out);

    char *base = find_range_base(compiler, term, &brackets);
    bool ok = base != NULL;

    compiler->in_word = out->width > 1;
    for (size_t i = 0, count = out->width; ok && i < count; i++) {
        struct term bit = { .kind = TERM_NAME,
                            .text = bit_name(base, brackets, term->left + step * (int64_t)i) };

        /* A single number may also pick a word of an array. */
        ok = count == 1 && brackets ? compile(compiler, &bit, out)
                                    : compile_signal(compiler, &bit, &out->bits[i]);
        free(bit.text);
    }
    compiler->in_word = false;
    free(base);
    return ok;
}

static bool compile_join(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    *out = (struct node_word){ .word = true };
    for (size_t i = 0; i < term->parts.count; i++) {
        struct node_word part;

        if (!compile_wires(compiler, term->parts.items[i], &part))
            return false;
        if (out->width + part.width > ISA_WORD_BITS)
            return too_wide(compiler, "this list");
        memcpy(out->bits + out->width, part.bits, part.width * sizeof *part.bits);
        out->width += part.width;
    }
    return true;
}

static bool compile_not(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    if (!compile_wires(compiler, term->parts.items[0], out))
        return false;
    for (size_t i = 0; i < out->width; i++)
        out->bits[i] = circuit_not(compiler->circuit, out->bits[i]);
    return true;
}

static bool compile_comparison(struct compiler *compiler, const struct term *term, uint16_t *out)
{
    const struct term *second = term->parts.items[1];
    bool equality = text_is_one_of(term->text, "== !=");
    uint64_t ignored = 0;
    struct node_word left;
    struct node_word right;

    if (!compile(compiler, term->parts.items[0], &left))
        return false;
    if (left.sensor)
        return sensors_compare(compiler->circuit, &left, term, out, compiler->err);
    if (!(second->kind == TERM_LITERAL
              ? logic_constant(second->text, &left, equality, &right, &ignored, compiler->err)
              : compile_wires(compiler, second, &right)))
        return false;

    if (ignored && !equality)
        return FAIL(compiler->err, "x bits, as in %.80s, go only with == and !=", second->text);
    if (equality && second->kind == TERM_LITERAL && right.width > left.width)
        notes_say(compiler->scope->notes, "a word of %zu bits never equals %.80s", left.width,
                  second->text);
    *out = logic_compare(compiler->circuit, &left, term->text, &right, ignored);
    return true;
}

/* The arguments of a function or chain, once compiled. */
struct arguments {
    node_list signals;
    uint64_t number;
    struct ratio ticks;
};

static bool compile_arguments(struct compiler *compiler, const struct term *term,
                              struct arguments *out)
{
    uint64_t most = term->kind == TERM_LUT     ? UINT16_MAX
                    : term->kind == TERM_BURST ? ISA_BURST_RISES
                                               : UINT64_MAX;
    bool timed = term->kind == TERM_FILTER || term->kind == TERM_SEQ || term->kind == TERM_BURST;
    bool ok = true;

    for (size_t i = 0; ok && i < term->parts.count; i++) {
        const struct term *part = term->parts.items[i];

        if (part->kind != TERM_LITERAL) {
            ARRAY_PUSH(out->signals, ISA_LOW);
            ok = compile_signal(compiler, part, &out->signals.items[out->signals.count - 1]);
        } else if (timed && i + 1 == term->parts.count) {
            ok = timebase_parse(&compiler->scope->timebase, part->text, &out->ticks, compiler->err);
        } else {
            ok = units_parse_whole(part->text, term->kind != TERM_LUT, most, &out->number,
                                   compiler->err);
        }
    }
    if (ok && term->kind == TERM_SEQ && out->signals.count > ISA_SEQUENCE_STEPS)
        return FAIL(compiler->err, "a sequence has up to %d steps; nest two", ISA_SEQUENCE_STEPS);
    return ok;
}

static uint16_t apply(struct circuit *circuit, enum term_kind kind, const struct arguments *args)
{
    const uint16_t *in = args->signals.items;
    uint64_t ticks = ratio_ceil(args->ticks, 1);
    uint16_t node = in[0];

    switch (kind) {
    case TERM_LUT:
        return circuit_node(circuit, INSTRUCTION(LUT, 0, args->number), in, args->signals.count);
    case TERM_TRISTATE:
        return circuit_tristate(circuit, in[0], in[1]);
    case TERM_FILTER:
        return circuit_node(circuit, INSTRUCTION(FILTER, 0, in[0], ticks), NULL, 0);
    case TERM_RISE:
        return circuit_node(circuit, INSTRUCTION(RISE, 0, in[0]), NULL, 0);
    case TERM_FALL:
        return circuit_node(circuit, INSTRUCTION(RISE, 0, circuit_not(circuit, in[0])), NULL, 0);
    case TERM_LATCH:
        return circuit_node(circuit, INSTRUCTION(LATCH, 0, in[0], in[1]), NULL, 0);
    case TERM_SEQ:
        return circuit_node(circuit, INSTRUCTION(SEQUENCE, 0, ratio_floor(args->ticks, 1)), in,
                            args->signals.count);
    case TERM_DIVIDE:
        return circuit_node(circuit, INSTRUCTION(DIVIDE, 0, in[0], args->number), NULL, 0);
    case TERM_BURST:
        return circuit_node(circuit, INSTRUCTION(BURST, 0, in[0], args->number, ticks), NULL, 0);
    default:
        for (size_t i = 1; i < args->signals.count; i++)
            node = circuit_gate(circuit,
                                kind == TERM_AND  ? ISA_AND
                                : kind == TERM_OR ? ISA_OR
                                                  : ISA_XOR,
                                node, in[i]);
        return node;
    }
}

static bool compile_function(struct compiler *compiler, const struct term *term,
                             struct node_word *out)
{
    struct arguments args = { .ticks = { TICK_NEVER, 1 } };
    bool ok = compile_arguments(compiler, term, &args) && args.signals.count > 0;

    if (ok && term->kind == TERM_ENCODE)
        logic_encode(compiler->circuit, &args.signals, out);
    else if (ok)
        out->bits[0] = apply(compiler->circuit, term->kind, &args);
    free(args.signals.items);
    return ok;
}

static bool compile_repeat(struct compiler *compiler, const struct term *term, uint16_t *out)
{
    struct term *const *parts = term->parts.items;
    struct ratio within = { TICK_NEVER, 1 };
    uint64_t modulo = 0;
    uint16_t strobe = ISA_LOW;
    struct node_word word;

    if (!compile_wires(compiler, parts[0], &word) || !compile_signal(compiler, parts[1], &strobe) ||
        !units_parse_whole(parts[2]->text, 1, UINT64_MAX - 1, &modulo, compiler->err) ||
        (term->kind == TERM_SURGE &&
         !timebase_parse(&compiler->scope->timebase, parts[3]->text, &within, compiler->err)))
        return false;
    *out = circuit_node(compiler->circuit,
                        INSTRUCTION(REPEAT, 0, strobe, modulo, ratio_floor(within, 1)), word.bits,
                        word.width);
    return true;
}

static bool compile_unknown(struct compiler *compiler, const struct term *term, uint16_t *out)
{
    struct node_word word;

    if (!compile_wires(compiler, term->parts.items[0], &word))
        return false;
    *out = circuit_unknown(compiler->circuit, word.bits, word.width);
    return true;
}

static bool compile_formula(struct compiler *compiler, const struct term *term,
                            struct node_word *out)
{
    struct node_word left;
    struct node_word right;

    out->sensor = out->derived = true;
    if (term->kind == TERM_CONSTANT)
        return sensors_constant(compiler->circuit, term->text, out->bits, compiler->err);
    if (!compile_sensor(compiler, term->parts.items[0], &left) ||
        !compile_sensor(compiler, term->parts.items[1], &right))
        return false;
    out->bits[0] = sensors_operate(compiler->circuit, term->text, left.bits[0], right.bits[0]);
    return true;
}

static bool compile_term(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    *out = (struct node_word){ .width = 1 };
    switch (term->kind) {
    case TERM_NAME:
        return compile_name(compiler, term->text, out);
    case TERM_RANGE:
        return compile_range(compiler, term, out);
    case TERM_NOT:
        return compile_not(compiler, term, out);
    case TERM_COMPARE:
        return compile_comparison(compiler, term, &out->bits[0]);
    case TERM_JOIN:
        return compile_join(compiler, term, out);
    case TERM_UNKNOWN:
        return compile_unknown(compiler, term, &out->bits[0]);
    case TERM_MODULO:
    case TERM_SURGE:
        return compile_repeat(compiler, term, &out->bits[0]);
    case TERM_CONSTANT:
    case TERM_OPERATION:
        return compile_formula(compiler, term, out);
    default:
        return compile_function(compiler, term, out);
    }
}

static bool compile(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    bool ok = ++compiler->depth <= DEPTH_MAX
                  ? compile_term(compiler, term, out)
                  : FAIL(compiler->err, "definitions are nested too deep here; flatten some");

    compiler->depth--;
    return ok;
}

/* What is no expression may still be an odd name, typed loosely or with a slip. */
static bool compile_odd_name(struct compiler *compiler, const char *text, struct node_word *out)
{
    struct error syntax = *compiler->err;

    if (compile_name(compiler, text, out))
        return true;
    if (strpbrk(text, "!~&|^=<>{,\"") || !*text || (strchr(text, '(') && !strstr(text, " (")))
        error_set(compiler->err, "\"%.60s%s\", %s", text, strlen(text) > 60 ? "..." : "",
                  syntax.text);
    return false;
}

/* A name with a dash in it looks like a formula, so a formula that fails may still be a name. */
static bool compile_formula_or_name(struct compiler *compiler, const char *text,
                                    const struct term *term, struct node_word *out)
{
    if (compile(compiler, term, out))
        return true;
    return !compiler->placed && !strpbrk(text, " +*/") && compile_name(compiler, text, out);
}

static bool compile_text(struct compiler *compiler, const char *text, struct node_word *out,
                         struct error *err)
{
    compiler->err = err;
    compiler->placed = false;
    if (compiler->scope->clock && strcmp(text, compiler->scope->clock) == 0)
        return refuse_clock(compiler, text);

    bool exact = scope_has_name(compiler->scope, text);
    struct term *term = exact ? NULL : term_parse(text, err);
    bool ok = exact                   ? compile_name(compiler, text, out)
              : !term                 ? compile_odd_name(compiler, text, out)
              : term_is_formula(term) ? compile_formula_or_name(compiler, text, term, out)
                                      : compile(compiler, term, out);

    term_free(term);
    return circuit_check(compiler->circuit, err) && ok;
}

bool compiler_value(struct compiler *compiler, const char *text, struct node_word *out,
                    struct error *err)
{
    return compile_text(compiler, text, out, err) && need_wires(compiler, out, text);
}

bool compiler_quantity(struct compiler *compiler, const char *text, struct node_word *out,
                       struct error *err)
{
    return compile_text(compiler, text, out, err) &&
           (out->sensor || need_signal(compiler, out, text));
}

bool compiler_signal(struct compiler *compiler, const char *text, uint16_t *out, struct error *err)
{
    struct node_word value;

    if (!compiler_value(compiler, text, &value, err))
        return false;
    *out = value.bits[0];
    return need_signal(compiler, &value, text);
}

bool scope_is_sensor(const struct scope *scope, const char *text)
{
    struct scope quiet = *scope;
    struct node_word value;

    quiet.notes = NULL;
    return scope_check(&quiet, text, false, &value, &(struct error){ 0 }) && value.sensor;
}

bool scope_check(const struct scope *scope, const char *text, bool one_bit, struct node_word *out,
                 struct error *err)
{
    struct circuit *circuit = circuit_new();
    struct compiler *compiler = compiler_new(scope, circuit);
    struct node_word value;
    bool ok = compile_text(compiler, text, &value, err) &&
              (!one_bit || need_signal(compiler, &value, text));

    if (ok && out)
        *out = value;
    compiler_free(compiler);
    circuit_free(circuit);
    return ok;
}
