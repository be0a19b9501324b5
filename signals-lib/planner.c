#include "signals-lib/planner.h"

#include <string.h>

#include "signals-lib/hierarchy.h"
#include "signals-lib/results/record_names.h"
#include "signals-lib/sensors.h"

/* 1 + the place in the catalogue of the probe that `name` means, if that can go; else 0. */
static uint32_t find_named(const struct scope *scope, const char *name)
{
    const struct probe *probe = scope->growing && !library_find(scope->library, name)
                                    ? scope_find_probe(scope, name, &(struct error){ 0 })
                                    : NULL;
    size_t entry = probe ? probes_entry_count(scope->probes) : 0;

    while (entry > 0 && probes_entry(scope->probes, entry - 1) != probe)
        entry--;
    return (uint32_t)entry;
}

static struct value_names *share_names(const struct planner *planner, const struct node_word *word)
{
    return value_names_share(compiler_shown_names(planner->compiler, word->names));
}

bool planner_add_column(struct planner *planner, const char *name, const struct node_word *value)
{
    struct plan *plan = planner->plan;
    const struct measurement_class *class = measurement_of(plan);

    for (size_t i = 0; class->records->momentary && i < plan->columns.count; i++)
        if (strcmp(plan->columns.items[i].name, name) == 0)
            return true; /* a state's values are known by their names */
    if (plan->nodes.count - planner->plain_count + value->width > ISA_LINES)
        return FAIL(planner->err,
                    "that is more than the limit of %s signals at once; name some, or pick them "
                    "with a pattern such as 'top.cpu.*'",
                    units_grouped(ISA_LINES).text);
    if (class->columns_max && plan->columns.count == class->columns_max)
        return FAIL(planner->err,
                    "a %s has up to %zu signals; for more, use activity with --interval",
                    class->name, class->columns_max);
    ARRAY_PUSH(plan->columns, { .name = memory_text(name),
                                .names = value->names ? share_names(planner, value) : NULL,
                                .first = plan->nodes.count,
                                .width = value->width,
                                .word = value->word,
                                .is_signed = value->is_signed,
                                .sensor = value->sensor,
                                .entry = planner->entry,
                                .named = planner->entry ? 0 : find_named(planner->scope, name) });
    for (size_t i = 0; i < value->width; i++)
        ARRAY_PUSH(plan->nodes, value->bits[i]);
    return true;
}

bool planner_add_plain(struct planner *planner, struct pin pin, const char *name)
{
    struct plan *plan = planner->plan;

    if (planner->plain_count++ == ISA_PLAIN_LINES)
        return FAIL(planner->err,
                    "that is more than the limit of %s bits at once; pick a scope with a pattern "
                    "such as 'top.cpu.*'",
                    units_grouped(ISA_PLAIN_LINES).text);
    ARRAY_PUSH(plan->columns, { .name = memory_text(name),
                                .first = plan->nodes.count,
                                .width = 1,
                                .entry = pin.entry + 1,
                                .plain = probes_id(planner->scope->probes, pin) + 1 });
    ARRAY_PUSH(plan->nodes, ISA_LOW);
    return true;
}

/* Lines that come while their unit runs need nodes. */
static bool is_plain(const struct planner *planner, struct pin pin)
{
    const struct plan *plan = planner->plan;

    return plan_has_lines(plan) && !measurement_of(plan)->columns_max && !plan->open &&
           PROBE_WIRES >> probes_entry(planner->scope->probes, pin.entry)->kind & 1;
}

static bool add_probe(struct planner *planner, struct pin pin, const char *name)
{
    const struct probes *probes = planner->scope->probes;
    const struct probe *probe = probes_entry(probes, pin.entry);
    struct node_word value = { .width = 1, .sensor = PROBE_SENSORS >> probe->kind & 1 };

    value.bits[0] = value.sensor ? sensors_connect(planner->circuit, probe)
                                 : circuit_probe(planner->circuit, probes, pin);
    planner->entry = pin.entry + 1;

    /* A full plan has the better remedy to offer. */
    bool ok = (circuit_check(planner->circuit, planner->err) ||
               planner->plan->nodes.count - planner->plain_count == ISA_LINES) &&
              planner_add_column(planner, name, &value);

    planner->entry = 0;
    return ok;
}

bool planner_add_matches(struct planner *planner, const char *pattern, bool newcomers)
{
    const struct probes *probes = planner->scope->probes;
    unsigned kinds = plan_has_lines(planner->plan) && !measurement_of(planner->plan)->plain_only
                         ? PROBE_QUANTITIES
                         : PROBE_WIRES;
    struct pin pin = { (uint32_t)(planner->plan->entries_seen - 1), 0 };
    struct buffer name = { 0 };
    bool ok = true;

    while (ok && probes_next_of(probes, kinds, &pin))
        if ((newcomers || !probes_is_gone(probes, pin.entry)) &&
            !scope_is_clock(planner->scope, pin) &&
            hierarchy_matches(pattern, probes_name(probes, pin, &name)))
            ok = is_plain(planner, pin) ? planner_add_plain(planner, pin, buffer_text(&name))
                                        : add_probe(planner, pin, buffer_text(&name));
    buffer_free(&name);
    return ok;
}

static bool add_bits_of_vectors(struct planner *planner, const char *pattern)
{
    char *bits = memory_format("%s[*]", pattern);
    bool ok = planner_add_matches(planner, bits, false);

    free(bits);
    return ok;
}

/* A pattern takes reals only if it finds nothing else, and "*", which is the default, never. */
static bool consider_reals(struct planner *planner, const char *pattern, bool found)
{
    const struct probes *probes = planner->scope->probes;
    bool takes = !found && strcmp(pattern, "*") != 0 && plan_has_lines(planner->plan) &&
                 !measurement_of(planner->plan)->plain_only;
    struct buffer name = { 0 };
    bool ok = true;

    for (struct pin pin = PIN_BEFORE_FIRST; ok && probes_next_of(probes, 1U << PROBE_REAL, &pin);) {
        const struct probe *real = probes_entry(probes, pin.entry);

        if (!hierarchy_matches(pattern, probes_name(probes, pin, &name)))
            continue;
        if (found) {
            notes_say(planner->scope->notes,
                      "analog values, such as \"%.100s\"%s, are left out; name them, or give "
                      "--threshold VOLTS",
                      real->name, sensors_range(real).text);
            break;
        }
        ok = takes ? add_probe(planner, pin, buffer_text(&name))
                   : sensors_refuse_real(real, planner->err);
    }
    buffer_free(&name);
    return ok;
}

static bool add_reals_and_texts(struct planner *planner, const char *pattern)
{
    const struct probes *probes = planner->scope->probes;

    for (size_t i = 0; i < probes_entry_count(probes); i++) {
        const struct probe *probe = probes_entry(probes, i);

        if ((probe->kind == PROBE_REAL || probe->is_text) &&
            hierarchy_matches(pattern, probe->name) &&
            !measurement_of(planner->plan)->add_argument(planner, probe->name))
            return false;
    }
    return true;
}

bool planner_add_pattern(struct planner *planner, const char *pattern)
{
    struct plan *plan = planner->plan;
    size_t had = plan->columns.count;

    plan->open =
        planner->scope->growing && plan_has_lines(plan) && !measurement_of(plan)->plain_only;
    if (!planner_add_matches(planner, pattern, false) ||
        (plan->columns.count == had && !plan->open && !add_bits_of_vectors(planner, pattern)) ||
        !(records_of(plan)->momentary && plan->states == 0
              ? add_reals_and_texts(planner, pattern)
              : consider_reals(planner, pattern, plan->columns.count > had)))
        return false;
    if (plan->columns.count == had && scope_resembles_formula(planner->scope, pattern))
        return FAIL(planner->err,
                    "no probe matches the pattern \"%.200s\"; to multiply, put a space on each "
                    "side of the *",
                    pattern);
    if (plan->columns.count == had && plan->open && strcmp(pattern, "*") != 0)
        notes_say(planner->scope->notes, "no probe matches \"%.200s\" yet", pattern);
    return plan->columns.count > had || plan->open ||
           FAIL(planner->err,
                "no probe matches \"%.200s\"%s; a pattern must match a whole name or its last "
                "part, and \"pdu probes\" lists them",
                pattern, planner->scope->clock_probe ? " (patterns pass over the clock)" : "");
}

bool planner_take_names(struct planner *planner)
{
    struct plan *plan = planner->plan;
    const struct column *sole = plan_sole_word(plan);
    struct node_word word;

    if (!display_gives_names(&plan->display))
        return true;
    if (!sole && !compiler_has_used_names(planner->compiler))
        return FAIL(planner->err,
                    "--%s is for one word, and there is none or several; or write the names with "
                    "their word, as in '%s'",
                    plan->display.options[DISPLAY_ELF] ? "elf" : "names",
                    plan->display.options[DISPLAY_ELF] ? "pc symbols firmware.elf"
                                                       : "task names 0:idle 1:net");
    for (size_t i = 0; !plan_has_lines(plan) && i < plan->columns.count; i++) {
        struct column *column = &plan->columns.items[i];

        word = (struct node_word){ .width = column->width, .is_signed = column->is_signed };
        memcpy(word.bits, plan->nodes.items + column->first, column->width * sizeof *word.bits);
        if (!compiler_give_names(planner->compiler, &word, column == sole, planner->err))
            return false;
        if (word.names) {
            value_names_free(column->names);
            column->names = share_names(planner, &word);
            column->word = true;
        }
    }
    return true;
}

bool planner_option_signal(struct planner *planner, enum display_option option, uint16_t *out)
{
    const char *text = planner->plan->display.options[option];

    if (text && !(option == DISPLAY_GATE ? compiler_signal : compiler_event)(
                    planner->compiler, text, out, planner->err))
        return FAIL_AT(planner->err, "--%s", display_option_table[option].name);
    ARRAY_PUSH(planner->plan->nodes, *out);
    return true;
}
