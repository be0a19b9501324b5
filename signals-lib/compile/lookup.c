/* What a name means: a definition, a field of one, or a probe, exactly or loosely. */
#include <string.h>

#include "signals-lib/compile/compiling.h"
#include "signals-lib/sensors.h"

static bool check_kind(struct compiler *compiler, const char *name, const struct probe *probe)
{
    static const char *const refusals[PROBE_KINDS] = {
        [PROBE_NUMBER] = "a variable without bits, not a wire; name another",
        [PROBE_DURATIONS] = "a series of durations, not a wire; take its spectrum",
        [PROBE_ACTUATOR] = "an actuator, not a wire; a program can call it",
        [PROBE_FAREWELL] = "a program that has ended; name a probe",
    };

    if (probe->ranged && probe->kind == PROBE_NUMBER)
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
    bool ok =
        probes_find(probes, name, &pins) && need_width(compiler, pins.count, WORD_BITS_MAX, name);
    const struct probe *first = ok ? probes_entry(probes, pins.items[0].entry) : NULL;

    ok = first && check_kind(compiler, name, first);
    if (ok && pins.count == 1 && !compiler->in_word &&
        scope_is_clock(compiler->scope, pins.items[0]))
        ok = refuse_clock(compiler, name);
    *out =
        (struct node_word){ .width = pins.count,
                            .word = pins.count > 1,
                            .is_signed = ok && first->is_signed && pins.count == probe_width(first),
                            .sensor = ok && (PROBE_SENSORS >> first->kind & 1) };
    out->probe = out->sensor ? first : NULL;
    if (ok && pins.count == probe_width(first))
        out->names = probes_value_names(probes, first);
    for (size_t i = 0; ok && i < pins.count; i++)
        out->bits[i] = out->sensor ? sensors_connect(compiler->circuit, first)
                                   : circuit_probe(compiler->circuit, probes, pins.items[i]);
    free(pins.items);
    return ok;
}

static bool compile_definition(struct compiler *compiler, const struct definition *definition,
                               struct node_word *out)
{
    struct open_bus open = { definition->term, compiler->open_bus };

    compiler->definitions++;
    compiler->open_bus = term_has_fields(definition->term) ? &open : open.outer;

    bool ok =
        scope_has_probe(compiler->scope, definition->name)
            ? FAIL(compiler->err, "the source has a probe of this name too; rename the definition")
            : compile_term(compiler, definition->term, out);

    compiler->open_bus = open.outer;
    compiler->definitions--;
    /* "a - b" is saved as a sensor's formula, since only a source can tell that it is a word. */
    if (ok && definition->sensor && !out->sensor && definition->term->kind != TERM_OPERATION)
        ok = FAIL(compiler->err, "\"%.200s\" is no sensor; a formula has only sensors and numbers",
                  definition->term->text);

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

/*
 * The call whose field `name` is, as in "eeprom.error"; NULL where it is no such thing. Among a
 * bus's own lines it is not, so that one may write: bus spi = spi(spi.clk, mosi: spi.mosi).
 */
static const struct term *find_owner(const struct compiler *compiler, const char *name)
{
    const struct scope *scope = compiler->scope;
    const char *dot = strrchr(name, '.');
    char *owner = dot && !library_find(scope->library, name)
                      ? memory_slice(name, (size_t)(dot - name))
                      : NULL;
    const struct term *call = owner ? find_call_with_fields(scope->library, owner) : NULL;

    free(owner);
    for (const struct open_bus *open = compiler->open_bus; open; open = open->outer)
        if (open->call == call)
            return NULL;
    return call && (bus_find_field(bus_find(call->text), dot + 1) >= 0 ||
                    !scope_has_probe(scope, name))
               ? call
               : NULL;
}

/* The owner comes first, so that a fault in it gets the place of its definition. */
static bool compile_field(struct compiler *compiler, const char *name, const struct term *call,
                          struct node_word *out)
{
    if (scope_has_probe(compiler->scope, name))
        return FAIL(compiler->err,
                    "\"%.200s\" is both a probe and a field of the library's bus; rename the bus",
                    name);

    const char *dot = strrchr(name, '.');
    char *owner = memory_slice(name, (size_t)(dot - name));
    struct open_bus open = { call, compiler->open_bus };
    bool ok = compile_term(compiler, &(struct term){ .kind = TERM_NAME, .text = owner }, out);

    compiler->open_bus = &open;
    ok = ok && compile_call(compiler, call, dot + 1, out);
    compiler->open_bus = open.outer;
    free(owner);
    return ok;
}

static size_t used_size(const struct node_word *value)
{
    return offsetof(struct node_word, bits) + value->width * sizeof *value->bits;
}

bool compile_name(struct compiler *compiler, const char *name, struct node_word *out)
{
    const struct definition *definition = library_find(compiler->scope->library, name);
    const struct term *owner = find_owner(compiler, name);
    bool several = false;

    if (!owner && !definition && scope_has_probe(compiler->scope, name))
        return compile_probe(compiler, name, out);
    for (size_t i = 0; i < compiler->known.count; i++) {
        const struct known *known = &compiler->known.items[i];

        if (known->owner == owner && strcmp(known->name, name) == 0) {
            memcpy(out, known->value, used_size(known->value));
            return true;
        }
    }

    char *full = definition || owner ? NULL : find_loosely(compiler, name, &several);
    bool ok = owner        ? compile_field(compiler, name, owner, out)
              : definition ? compile_definition(compiler, definition, out)
                           : full && compile_probe(compiler, full, out);

    if (ok)
        ARRAY_PUSH(compiler->known, { memory_text(name), owner, memory_copy(out, used_size(out)) });
    free(full);
    return ok;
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

bool compile_range(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    int64_t step = term->left < term->right ? 1 : -1;
    bool brackets = true;

    if (library_find(compiler->scope->library, term->text) || find_owner(compiler, term->text))
        return compile_name(compiler, term->text, out) && slice_word(compiler, term, out);
    out->width = (size_t)(((int64_t)term->right - term->left) * step) + 1;
    out->word = term->left != term->right;
    if (!need_width(compiler, out->width, WORD_BITS_MAX, NULL))
        return false;

    char *base = find_range_base(compiler, term, &brackets);
    bool ok = base != NULL;

    compiler->in_word = out->width > 1;
    for (size_t i = 0, count = out->width; ok && i < count; i++) {
        struct term bit = { .kind = TERM_NAME,
                            .text = bit_name(base, brackets, term->left + step * (int64_t)i) };

        /* A single number may also pick a word of an array. */
        ok = count == 1 && brackets ? compile_term(compiler, &bit, out)
                                    : compile_signal(compiler, &bit, &out->bits[i]);
        free(bit.text);
    }
    compiler->in_word = false;

    const struct probe *whole = ok && brackets && scope_has_probe(compiler->scope, base)
                                    ? scope_find_probe(compiler->scope, base, compiler->err)
                                    : NULL;

    if (whole && whole->left == term->left && whole->right == term->right)
        out->names = probes_value_names(compiler->scope->probes, whole);
    free(base);
    return ok;
}
