#include "signals-lib/compiler.h"

#include <string.h>

#include "signals-lib/compile/compiling.h"
#include "signals-lib/constant.h"
#include "signals-lib/sensors.h"

/* Of terms, through all the definitions that they use. */
enum { DEPTH_MAX = 1200 };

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
    for (size_t i = 0; i < compiler->known.count; i++) {
        free(compiler->known.items[i].name);
        free(compiler->known.items[i].value);
    }
    for (size_t i = 0; i < compiler->tables.count; i++)
        value_names_free(compiler->tables.items[i]);
    free(compiler->tables.items);
    free(compiler->lines.items);
    free(compiler->compared.items);
    free(compiler->known.items);
    free(compiler);
}

bool refuse_clock(struct compiler *compiler, const char *name)
{
    return FAIL(compiler->err,
                "\"%.200s\" is the clock, which looks the same in each of its cycles; leave it "
                "out, since every cycle counts already (a rule for each is \"every 1\"), or to "
                "measure the clock, leave out --clock",
                name);
}

bool need_wires(struct compiler *compiler, const struct node_word *value, const char *name)
{
    if (!value->sensor)
        return true;
    if (value->probe && value->probe->kind == PROBE_REAL)
        return sensors_refuse_real(value->probe, compiler->err);
    return FAIL(compiler->err,
                "%s%.200s%s is a sensor, a number, where wires must stand; take its activity or "
                "history, or compare it, as in S > 0.5",
                name ? "\"" : "", name ? name : "this", name ? "\"" : "");
}

bool need_signal(struct compiler *compiler, const struct node_word *value, const char *name)
{
    if (value->width == 1)
        return need_wires(compiler, value, name);
    return FAIL(compiler->err,
                "%s%.200s%s is a word of %zu bits where a signal must stand; compare it, as in W "
                "!= 0, or pick a bit, as in W[0]",
                name ? "\"" : "", name ? name : "this", name ? "\"" : "", value->width);
}

bool need_width(struct compiler *compiler, size_t width, size_t most, const char *name)
{
    if (width <= most)
        return true;
    return FAIL(compiler->err,
                "%s%.200s%s has %zu bits, more than the %zu bits that a word can have%s; take a "
                "range, such as [31:0]",
                name ? "\"" : "", name ? name : "this", name ? "\"" : "", width, most,
                most < WORD_BITS_MAX ? " where it is taken as a number" : "");
}

const char *name_of_term(const struct term *term)
{
    return term->kind == TERM_NAME || term->kind == TERM_RANGE ? term->text : NULL;
}

bool compile_wires(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    return compile_term(compiler, term, out) && need_wires(compiler, out, name_of_term(term));
}

bool compile_signal(struct compiler *compiler, const struct term *term, uint16_t *out)
{
    struct node_word *value = NEW(struct node_word);
    bool ok =
        compile_term(compiler, term, value) && need_signal(compiler, value, name_of_term(term));

    *out = value->bits[0];
    free(value);
    return ok;
}

static bool compile_kind(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    switch (term->kind) {
    case TERM_NAME:
        return compile_name(compiler, term->text, out);
    case TERM_RANGE:
        return compile_range(compiler, term, out);
    case TERM_SLICE:
        return compile_term(compiler, term->parts.items[0], out) && slice_word(compiler, term, out);
    case TERM_LITERAL:
        return constant_parse(term->text, out, compiler->err);
    case TERM_NOT:
        return compile_not(compiler, term, out);
    case TERM_COMPARE:
        return compile_comparison(compiler, term, out);
    case TERM_VALUE:
        return FAIL(compiler->err,
                    "\"%.100s\" needs itself, as no value has that name; break the cycle",
                    term->text);
    case TERM_NAMED:
    case TERM_SYMBOLS:
        return compile_naming(compiler, term, out);
    case TERM_JOIN:
        return compile_join(compiler, term, out);
    case TERM_CALL:
        return compile_call(compiler, term, NULL, out);
    case TERM_FIELD:
        return compile_call(compiler, term->parts.items[0], term->text, out);
    case TERM_CONSTANT:
        out->sensor = out->derived = true;
        return sensors_constant(compiler->circuit, term->text, out->bits, compiler->err);
    case TERM_OPERATION:
        return compile_operation(compiler, term, out);
    default:
        return compile_chain(compiler, term, out);
    }
}

bool compile_term(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    memset(out, 0, sizeof *out);
    out->width = 1;

    bool ok = ++compiler->depth <= DEPTH_MAX
                  ? compile_kind(compiler, term, out)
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
    if (strpbrk(text, "!~&|^=<>{,\"") || strstr(text, " names") || strstr(text, " symbols") ||
        !*text || (strchr(text, '(') && !strstr(text, " (")))
        error_set(compiler->err, "\"%.60s%s\", %s", text, strlen(text) > 60 ? "..." : "",
                  syntax.text);
    return false;
}

/* Only in a formula does a slash divide, as in "a/b + c". */
static bool compile_as_formula(struct compiler *compiler, const char *text, struct node_word *out)
{
    struct term *term = strchr(text, '/') && compiler->err->code == ERROR_NO_SUCH_SIGNAL
                            ? formula_parse(text, &(struct error){ 0 })
                            : NULL;
    bool ok = term && compile_term(compiler, term, out);

    term_free(term);
    return ok;
}

/* A name with a dash in it looks like arithmetic, so arithmetic that fails may still be a name. */
static bool compile_arithmetic(struct compiler *compiler, const char *text, const struct term *term,
                               struct node_word *out)
{
    if (compile_term(compiler, term, out))
        return true;
    if (compiler->placed)
        return false;
    return strpbrk(text, " +*/([{") ? compile_as_formula(compiler, text, out)
                                    : compile_name(compiler, text, out);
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
    bool ok = exact                          ? compile_name(compiler, text, out)
              : !term                        ? compile_odd_name(compiler, text, out)
              : term->kind == TERM_OPERATION ? compile_arithmetic(compiler, text, term, out)
                                             : compile_term(compiler, term, out);

    term_free(term);
    return circuit_check(compiler->circuit, err) && ok;
}

bool compiler_wide_value(struct compiler *compiler, const char *text, struct node_word *out,
                         struct error *err)
{
    return compile_text(compiler, text, out, err) && need_wires(compiler, out, text);
}

bool compiler_line(struct compiler *compiler, const char *text, struct node_word *out,
                   struct error *err)
{
    return compile_text(compiler, text, out, err) &&
           (sensors_take_bits(compiler->circuit, out) || need_wires(compiler, out, text));
}

bool compiler_value(struct compiler *compiler, const char *text, struct node_word *out,
                    struct error *err)
{
    return compiler_wide_value(compiler, text, out, err) &&
           need_width(compiler, out->width, ISA_WORD_BITS, text);
}

bool compiler_quantity(struct compiler *compiler, const char *text, struct node_word *out,
                       struct error *err)
{
    return compile_text(compiler, text, out, err) &&
           need_width(compiler, out->width, ISA_WORD_BITS, text);
}

bool compiler_signal(struct compiler *compiler, const char *text, uint16_t *out, struct error *err)
{
    struct node_word value;

    if (!compiler_wide_value(compiler, text, &value, err))
        return false;
    *out = value.bits[0];
    return need_signal(compiler, &value, text);
}

bool compiler_event(struct compiler *compiler, const char *text, uint16_t *out, struct error *err)
{
    struct node_word value;

    if (!compiler_wide_value(compiler, text, &value, err))
        return false;
    *out = value.strobe == ISA_LOW ? value.bits[0] : node_word_event(compiler->circuit, &value);
    return value.strobe != ISA_LOW || need_signal(compiler, &value, text);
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

    value.names = NULL;
    if (ok && out)
        *out = value;
    compiler_free(compiler);
    circuit_free(circuit);
    return ok;
}
