#include "pdu/lang/runtime/expects.h"

#include <string.h>

#include "pdu/lang/runtime/program_evidence.h"
#include "pdu/lang/runtime/state.h"
#include "pdu/lang/vm/show.h"
#include "pdu/measure/gates/gates.h"

enum { FAILURES_SHOWN = 3 };

void expects_free(struct expects *expects)
{
    for (size_t i = 0; i < expects->sites.count; i++) {
        free(expects->sites.items[i].message);
        free(expects->sites.items[i].name);
    }
    free(expects->sites.items);
    free(expects->waits.items);
}

/* A function stands under an `if` when every call of it does. */
struct callee {
    const struct syntax *body; /* NULL once it has been surveyed, and for an earlier piece's */
    bool called, needed;
};

struct survey {
    struct runtime *runtime;
    struct callee *functions; /* by their index */
    ARRAY(size_t) needed;     /* of those, the ones that are still to be surveyed */
};

static void mark_calls(struct survey *survey, const struct syntax *node)
{
    if (node->kind == SYNTAX_FUNC)
        survey->functions[node->index].body = syntax_part(node, 1);
    if (node->kind == SYNTAX_FUNCTION)
        survey->functions[node->index].called = true;
    for (size_t i = 0; i < node->parts.count; i++)
        mark_calls(survey, syntax_part(node, i));
}

static void need_function(struct survey *survey, size_t index)
{
    if (!survey->functions[index].needed)
        ARRAY_PUSH(survey->needed, index);
    survey->functions[index].needed = true;
}

static bool is_false(const struct program *program, const struct syntax *node)
{
    const struct value *value =
        node->kind == SYNTAX_CONSTANT ? &program->constants.items[node->index] : NULL;

    return value && value->type == TYPE_TRUTH && !value->truth;
}

/* `need` is EXPECT_NEVER in a rule that may rightly never fire. */
static void find_sites(struct survey *survey, const struct syntax *node, enum expect_need need)
{
    struct runtime *runtime = survey->runtime;

    if (node->kind == SYNTAX_FUNC)
        return;
    if (node->kind == SYNTAX_ON || node->kind == SYNTAX_WHEN)
        need = EXPECT_NEVER;
    if (node->kind == SYNTAX_FUNCTION && need != EXPECT_OPTIONAL)
        need_function(survey, node->index);
    if (node->kind == SYNTAX_BUILTIN && builtin_at(node->index)->run == builtin_expect) {
        bool can_pass = !is_false(&runtime->program, syntax_part(node, 0));

        ARRAY_PUSH(runtime->expects.sites,
                   { node->place, need == EXPECT_NEVER && can_pass ? EXPECT_REQUIRED : need,
                     .last = runtime->now });
    }
    for (size_t i = 0; i < node->parts.count; i++)
        find_sites(survey, syntax_part(node, i),
                   node->kind == SYNTAX_IF && i > 0 ? EXPECT_OPTIONAL : need);
}

static void survey_function(struct survey *survey, size_t index, enum expect_need need)
{
    if (survey->functions[index].body)
        find_sites(survey, survey->functions[index].body, need);
    survey->functions[index].body = NULL;
}

static int compare_sites(const void *a, const void *b)
{
    return COMPARE(((const struct expect_site *)a)->place.at,
                   ((const struct expect_site *)b)->place.at);
}

void expects_collect(struct runtime *runtime, const struct syntax *tree)
{
    struct expects *expects = &runtime->expects;
    size_t count = runtime->program.procedures.count;
    size_t had = expects->sites.count;
    struct survey survey = { runtime, .functions = memory_new(count + 1, sizeof(struct callee)) };

    mark_calls(&survey, tree);
    find_sites(&survey, tree, EXPECT_REQUIRED);
    for (size_t i = 0; i < count; i++)
        if (!survey.functions[i].called)
            need_function(&survey, i);
    while (survey.needed.count > 0)
        survey_function(&survey, survey.needed.items[--survey.needed.count], EXPECT_REQUIRED);
    for (size_t i = 0; i < count; i++)
        survey_function(&survey, i, EXPECT_OPTIONAL);
    if (expects->sites.count > had)
        qsort(expects->sites.items + had, expects->sites.count - had, sizeof(struct expect_site),
              compare_sites);
    free(survey.functions);
    free(survey.needed.items);
}

/* The search starts at the latest one, since it is mostly that or the next. */
static struct expect_site *site_at(struct expects *expects, const struct place *place)
{
    struct expect_site *sites = expects->sites.items;

    while (sites[expects->latest].place.at != place->at ||
           sites[expects->latest].place.script != place->script)
        expects->latest = (expects->latest + 1) % expects->sites.count;
    return &sites[expects->latest];
}

static struct wait_site *wait_at(struct expects *expects, struct place place)
{
    for (size_t i = 0; i < expects->waits.count; i++)
        if (expects->waits.items[i].place.at == place.at &&
            expects->waits.items[i].place.script == place.script)
            return &expects->waits.items[i];
    ARRAY_PUSH(expects->waits, { .place = place });
    return &expects->waits.items[expects->waits.count - 1];
}

void expects_time_wait(struct runtime *runtime, struct place place)
{
    struct wait_site *site = wait_at(&runtime->expects, place);

    site->longest = MAX(site->longest, runtime->now - runtime->pause.began);
}

void expects_note_wait(struct runtime *runtime, struct place place)
{
    const struct timebase *base = &runtime->info->timebase;
    const struct pause *pause = &runtime->pause;
    uint64_t waited = runtime->now - pause->began;

    if (runtime->expects.sites.count > 0 && pause->watches.count > 0 &&
        pause->deadline == TICK_NEVER && waited > wait_at(&runtime->expects, place)->longest)
        notes_say(runtime->settings.host.notes,
                  "%s:%zu: the source ended %s into this wait, longer than any before it there; "
                  "to fail on a hang, write expect wait S within T",
                  place.script->name, place_line(place),
                  timebase_label(base, timebase_length(base, waited), 6).text);
}

static struct label moment_of(const struct runtime *runtime, uint64_t tick)
{
    return cycle_times_moment(runtime->info->cycle_times, &runtime->info->timebase, tick);
}

/* For the caller to free. */
static char *name_of(const struct expect_site *site, size_t line)
{
    const char *text = site->place.script->text + site->place.at;

    return memory_format("line %zu: %.*s", line, (int)strcspn(text, "\n"), text);
}

static void report_failure(struct call *call, struct expect_site *site, const char *text)
{
    struct runtime *runtime = call->runtime;
    struct faults faults = { 0 };

    faults_add(&faults, *call->place, "failed at %s%s%s", moment_of(runtime, runtime->now).text,
               *text ? ": " : "", text);
    runtime->settings.host.report(runtime->settings.host.context, &faults, true);
    if (site->failed == 1) {
        site->first = (struct time_range){ site->last, runtime->now };
        site->message = memory_text(text);
    }
    faults_clear(&faults);
}

static bool take_failure(struct call *call, struct expect_site *site)
{
    struct runtime *runtime = call->runtime;
    struct buffer text = { 0 };

    if (site->failed > FAILURES_SHOWN && !runtime->collector)
        return true;

    bool ok = call->count < 2 || call->args[1].type == TYPE_UNSET ||
              show_value(&text, call->args[1], &runtime->scale, call->err);

    if (site->failed <= FAILURES_SHOWN)
        report_failure(call, site, buffer_text(&text));
    if (!site->name)
        site->name = name_of(site, place_line(site->place));
    program_evidence_note(runtime, MOMENT_EXPECT, site->name, buffer_text(&text),
                          (struct time_range){ site->last, runtime->now });
    buffer_free(&text);
    return ok;
}

BUILTIN(expect)
{
    struct runtime *runtime = call->runtime;

    if (call->args[0].type != TYPE_TRUTH)
        return machine_refuse_condition(call->args[0], call->err);

    struct expect_site *site = site_at(&runtime->expects, call->place);
    bool fails = !call->args[0].truth;
    bool ok = true;

    site->reached++;
    site->failed += fails;
    if (fails)
        ok = take_failure(call, site);
    if (fails && site->failed == FAILURES_SHOWN + 1)
        notes_say(runtime->settings.host.notes,
                  "%s:%zu: from here on its failures are only counted", site->place.script->name,
                  place_line(site->place));
    if (fails && !runtime->settings.gates)
        runtime->exit_status = MAX(runtime->exit_status, GATE_FAILED);
    site->last = runtime->now;
    return ok;
}

static void tell_of_failures(const struct runtime *runtime, struct gates *gates, struct gate *gate,
                             const struct expect_site *site, const char *place)
{
    struct time_range first = site->first;

    gate_find(gate, GATE_FAILED, "%s: failed %s of %s time%s, first at %s%s%s", place,
              units_grouped(site->failed).text, units_grouped(site->reached).text,
              site->reached == 1 ? "" : "s", moment_of(runtime, first.end).text,
              *site->message ? ": " : "", site->message);
    gates_show(gates, gate,
               &(struct evidence){ runtime->origin->name, runtime->info,
                                   origin_can(runtime->origin, ORIGIN_SEEKS), .time = first,
                                   .filed = first.end - (first.end > 0) });
}

static bool saw_time(const struct runtime *runtime)
{
    return runtime->now - runtime->range.start > runtime->lost;
}

static void tell_of_unreached(const struct runtime *runtime, struct gate *gate,
                              const struct expect_site *site, const char *place, const char *cause)
{
    bool resumed = runtime->settings.origin.resume.origin_ns != 0;

    if (site->need == EXPECT_NEVER && !saw_time(runtime))
        gate_find(gate, GATE_UNTESTED, "%s: this expect tested nothing, as no time was measured",
                  place);
    if (site->need != EXPECT_REQUIRED || resumed)
        return;
    gate_find(gate, GATE_UNTESTED,
              "%s: this expect was never reached%s; if that may happen, put it under an if", place,
              cause);
}

static void add_gate(const struct runtime *runtime, struct gates *gates,
                     const struct expect_site *site, size_t line, const char *cause)
{
    char *place = memory_format("%s:%zu", site->place.script->name, line);
    char *name = name_of(site, line);
    struct gate *gate = gates_add(gates, site->place.script->name, name);

    if (site->failed > (runtime->settings.gates ? 0 : FAILURES_SHOWN))
        tell_of_failures(runtime, gates, gate, site, place);
    else if (site->reached == 0 && !runtime->settings.interactive)
        tell_of_unreached(runtime, gate, site, place, cause);
    free(place);
    free(name);
}

/* Where no time was measured, that has been said, and it is the reason. */
static void tell_of_unknowns(const struct runtime *runtime, struct gates *gates)
{
    const signal_list *signals = &runtime->witness.signals;
    const char *name = runtime->expects.sites.items[0].place.script->name;
    struct gate *gate = NULL;

    if (!saw_time(runtime) && gates_outcome(gates) == GATE_UNTESTED)
        return;
    for (size_t i = 0; i < signals->count; i++) {
        if (!witness_was_blind(runtime, signals->items[i]))
            continue;
        gate = gate ? gate : gates_add(gates, name, "its signals are known");
        gate_find(gate, GATE_UNTESTED,
                  "%s: nothing was tested of %.200s, which was never known in this run; drive it, "
                  "or if it is meant to be x, test unknown(S)",
                  name, signals->items[i]->text);
    }
}

void expects_conclude(struct runtime *runtime)
{
    struct gates own = { 0 };
    struct gates *gates = runtime->settings.gates ? runtime->settings.gates : &own;
    struct label cause = { "" };
    struct place counted = { 0 }; /* the lines up to here, so that each is counted once */
    size_t line = 1;

    if (runtime->left_waiting.script)
        cause =
            label_printf(", as the source ended in line %zu", place_line(runtime->left_waiting));
    for (size_t i = 0; !runtime->deposed && i < runtime->expects.sites.count; i++) {
        const struct expect_site *site = &runtime->expects.sites.items[i];

        if (i == 0 || site->place.script != counted.script) {
            counted = (struct place){ .script = site->place.script };
            line = 1;
        }
        while (counted.at < site->place.at)
            line += site->place.script->text[counted.at++] == '\n';
        add_gate(runtime, gates, site, line, cause.text);
    }
    if (runtime->expects.sites.count > 0 && !runtime->deposed && !runtime->settings.interactive)
        tell_of_unknowns(runtime, gates);
    for (size_t i = 0; i < own.list.count; i++)
        for (size_t j = 0; j < own.list.items[i]->findings.count; j++)
            notes_say(runtime->settings.host.notes, "%s", own.list.items[i]->findings.items[j]);
    runtime->exit_status = MAX(runtime->exit_status, (int)gates_outcome(&own));
    gates_free(&own);
}
