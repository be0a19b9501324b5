/* The instructions that choose a channel's clock, and make its nodes and units. */
#include "dcu/engine/engine_state.h"
#include "dcu/engine/units/own_clock.h"

static bool use_external_clock(struct engine *engine, uint64_t node, struct error *err)
{
    const struct trace *clock = panel_trace(engine->panel, node, err);

    if (!clock)
        return false;
    if (engine->joined_late && panel_needs_past(engine->panel))
        return FAIL(err, "this --clock has a memory, and its start has left the DCU's backlog; "
                         "raise --backlog, or clock by a plain signal");
    unit_table_clear(&engine->table, engine->panel);
    engine->has_clock = true;
    engine->clocked_from.tick = engine->cursor;
    engine->sampler = sampler_new_external(engine->panel, clock, engine->cursor);
    sampler_count_from(engine->sampler, engine->clocked_from.cycles);
    engine->info.timebase = TIMEBASE_CYCLES;
    engine->info.length = TICK_NEVER;
    engine->cursor = engine->clocked_from.cycles;
    return true;
}

static bool use_internal_clock(struct engine *engine, struct ratio rate, struct error *err)
{
    struct source_info *info = &engine->info;
    struct ratio period = { rate.den, rate.num };
    struct ratio step;

    if (info->timebase.cycles)
        return FAIL(err, "--resample needs the source's own rate; give that with --rate");
    if (!ratio_divide(period, info->timebase.tick, &step))
        return FAIL(err,
                    "--resample: that rate is too far from the source's own; give a nearer one");
    unit_table_clear(&engine->table, engine->panel);
    panel_free(engine->panel);
    engine->sampler = sampler_new_internal(step);
    info->timebase.tick = period;
    if (info->length != TICK_NEVER)
        info->length = ratio_ceil(RATIO(step.den, step.num), info->length);
    engine->cursor = ratio_ceil(RATIO(step.den, step.num), engine->cursor);
    return true;
}

static bool use_clock(struct engine *engine, const struct instruction *in, struct error *err)
{
    if (in->opcode == ISA_CYCLES)
        return (!engine->begun && engine->sampler &&
                sampler_tell_cycles(engine->sampler, engine->table.outbox)) ||
               FAIL(err, "give this after CLOCK, and before the cursor moves");
    if (engine->begun || engine->sampler)
        return FAIL(err, "a channel takes one sampling clock, before its cursor moves");
    if (in->opcode == ISA_CLOCK ? !use_external_clock(engine, in->arg[0], err)
                                : !use_internal_clock(engine, instruction_ratio(in, 0), err))
        return false;
    engine->panel = panel_new(engine->table.kernels, in->opcode == ISA_CLOCK);
    engine->info.sampled = true;
    return true;
}

/* A simulation's own events are paired by job, if some jobs pulse both. */
static void pair_by_job(struct engine *engine, const struct instruction *in)
{
    struct catalogue *catalogue = stream_catalogue(engine_stream(engine));
    uint32_t request = 0;
    uint32_t answer = 0;

    if (!engine->sampler && panel_find_probe(engine->panel, in->arg[1], &request) &&
        panel_find_probe(engine->panel, in->arg[2], &answer) &&
        (catalogue_job_classes(catalogue, request) & catalogue_job_classes(catalogue, answer)))
        timer_pair_by_job(engine->table.units[in->arg[0]], request, answer);
}

static bool add_plain_probes(struct engine *engine, const struct unit_table *table,
                             const struct instruction *in, struct error *err)
{
    struct catalogue *catalogue = stream_catalogue(engine_stream(engine));
    struct unit *unit = unit_table_unit(table, in->arg[0], err);
    uint32_t first = (uint32_t)in->arg[1];

    if (in->arg[2] == 0 || !catalogue_has(catalogue, add_saturating(first, in->arg[2] - 1)))
        return FAIL(err,
                    "the source has no %" PRIu64 " probes from p%" PRIu32 " on; list its catalogue",
                    in->arg[2], first);
    if (!unit ||
        !counters_add_probes(unit, first, catalogue_twin(catalogue, first), in->arg[2], err))
        return false;
    engine->plain_unknowns |= catalogue_twin(catalogue, first) != 0;
    FOR_EACH_WORD (lane, first, first + in->arg[2])
        intake_want(engine->intake, (uint32_t)MAX(64 * lane, first), true);
    return true;
}

static bool is_for_panel(const struct instruction *in)
{
    return isa_class_of(in->opcode) == ISA_CLASS_PANEL || isa_makes_node(in->opcode);
}

static bool configure(struct engine *engine, struct domain domain, const struct instruction *in,
                      struct error *err)
{
    struct catalogue *catalogue = stream_catalogue(engine_stream(engine));

    if (in->opcode == ISA_PLAIN)
        return add_plain_probes(engine, domain.table, in, err);
    if (in->opcode == ISA_SENSOR && (engine->sampler || domain.panel != engine->panel))
        return FAIL(err, "a sensor's readings cannot be sampled; leave out --clock and --resample");
    if ((in->opcode == ISA_CONNECT || in->opcode == ISA_SENSOR) &&
        !catalogue_has(catalogue, in->arg[1]))
        return FAIL(err, "the source has no probe p%" PRIu64 "; list its catalogue", in->arg[1]);
    if (in->opcode == ISA_CONNECT)
        return panel_add(domain.panel, NULL, in, catalogue_twin(catalogue, (uint32_t)in->arg[1]),
                         err);
    if (is_for_panel(in))
        return panel_define(domain.panel, in, err);
    return unit_table_execute(domain.table, domain.panel, domain.base, in, domain.cursor, err);
}

static bool runs_unit(const struct instruction *in)
{
    return in->opcode == ISA_START || in->opcode == ISA_FOLLOW || in->opcode == ISA_STOP ||
           in->opcode == ISA_FREE || in->opcode == ISA_SAMPLE || in->opcode == ISA_RECALL;
}

static bool sets_up(const struct instruction *in, uint64_t unit)
{
    enum isa_class class = isa_class_of(in->opcode);

    return is_for_panel(in) ||
           ((class == ISA_CLASS_UNIT || class == ISA_CLASS_UNIT_TABLE) && in->arg[0] == unit &&
            in->opcode != ISA_CLOCKED && in->opcode != ISA_WAVEFORM && !runs_unit(in));
}

static bool add_clocked(struct engine *engine, struct domain outer, struct instruction in,
                        struct error *err)
{
    struct scanner code = { .next = in.tail, .left = in.count };
    uint64_t unit = in.arg[0];

    in.count = 0;
    if (engine->sampler)
        return FAIL(err, "CLOCKED: this channel has a sampling clock already");
    if (!configure(engine, outer, &in, err))
        return false;

    struct domain inner = own_clock_domain(engine->table.units[unit]);
    bool ok = true;

    while (ok && code.left > 0)
        ok = instruction_decode(&code, &in, err) &&
             (sets_up(&in, unit) ||
              FAIL(err, "CLOCKED: its code may only make nodes, and set up its own unit")) &&
             configure(engine, inner, &in, err);
    if (ok && unit_table_unit(inner.table, unit, err))
        return true;
    configure(engine, outer, &INSTRUCTION(FREE, unit), &(struct error){ 0 });
    return false;
}

static bool configure_clocked(struct engine *engine, struct domain outer, struct instruction in,
                              struct error *err)
{
    struct unit *unit = engine->table.units[in.arg[0]];

    if (!runs_unit(&in))
        return configure(engine, own_clock_domain(unit), &in, err);
    return (in.opcode == ISA_STOP || in.opcode == ISA_FREE || own_clock_start(unit, &in, err)) &&
           configure(engine, outer, &in, err);
}

bool engine_configure(struct engine *engine, const struct instruction *in, struct error *err)
{
    struct domain domain = { engine->panel, &engine->table, &engine->info.timebase,
                             engine->cursor };
    enum isa_class class = isa_class_of(in->opcode);

    if (class == ISA_CLASS_CLOCK)
        return use_clock(engine, in, err);
    if (is_for_panel(in) || in->opcode == ISA_START || in->opcode == ISA_EXTEND)
        engine_leave_block(engine);
    if (in->opcode == ISA_CLOCKED)
        return add_clocked(engine, domain, *in, err);
    if (class == ISA_CLASS_UNIT_TABLE && unit_is_clocked(engine->table.units[in->arg[0]]))
        return configure_clocked(engine, domain, *in, err);
    if (!configure(engine, domain, in, err))
        return false;
    if (in->opcode == ISA_QUEUE)
        pair_by_job(engine, in);
    return true;
}

static void want_probe(struct engine *engine, const struct instruction *in)
{
    if ((in->opcode == ISA_CONNECT || in->opcode == ISA_SENSOR) &&
        catalogue_has(stream_catalogue(engine_stream(engine)), in->arg[1]))
        intake_want(engine->intake, (uint32_t)in->arg[1], false);
}

void engine_expect(struct engine *engine, const struct instruction *in)
{
    struct scanner code = { .next = in->tail, .left = in->opcode == ISA_CLOCKED ? in->count : 0 };
    struct instruction inner;
    struct error ignored;

    want_probe(engine, in);
    while (code.left > 0 && instruction_decode(&code, &inner, &ignored))
        want_probe(engine, &inner);
}
