#include "pdu/lang/runtime/runtime.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "pdu/lang/compile/checker.h"
#include "pdu/lang/compile/emitter.h"
#include "pdu/lang/compile/parser.h"
#include "pdu/lang/compile/traits.h"
#include "pdu/lang/compile/types.h"
#include "pdu/lang/runtime/binding.h"
#include "pdu/lang/runtime/constants.h"
#include "pdu/lang/runtime/headless_displays.h"
#include "pdu/lang/runtime/intervals.h"
#include "pdu/lang/runtime/last_results.h"
#include "pdu/lang/runtime/measuring.h"
#include "pdu/lang/runtime/program_evidence.h"
#include "pdu/lang/runtime/replica.h"
#include "pdu/lang/runtime/schedule.h"
#include "pdu/lang/runtime/snapshots.h"
#include "pdu/measure/actor.h"
#include "pdu/measure/evidence/collector.h"
#include "pdu/measure/wires/backlog.h"

enum { BUDGET = 512, SCRIPT_MAX = 1 << 20, NOTES_KEPT = 256 };

#define SLICE_NS (5 * NS_PER_MS)
#define PATIENCE_NS (10 * NS_PER_MS)

/* Each signal is compiled on its own, and would say again what a loose name is taken to mean. */
static void say_once(void *context, const char *text)
{
    struct runtime *runtime = context;

    for (size_t i = 0; i < runtime->noted.count; i++)
        if (strcmp(runtime->noted.items[i], text) == 0)
            return;
    if (runtime->noted.count < NOTES_KEPT)
        words_add(&runtime->noted, text);
    notes_say(runtime->settings.host.notes, "%s", text);
}

struct runtime *runtime_new(const struct runtime_settings *settings)
{
    struct runtime *runtime = NEW(struct runtime);

    runtime->settings = *settings;
    runtime->machine = (struct machine){ .program = &runtime->program,
                                         .scale = &runtime->scale,
                                         .runtime = runtime };
    runtime->notes_once = (struct notes){ say_once, runtime };
    runtime->schedule = schedule_new(runtime);
    runtime->child.output = -1;
    if (settings->origin.source.name)
        runtime->abilities = origin_abilities(settings->origin.source.name);
    return runtime;
}

void runtime_free(struct runtime *runtime)
{
    if (!runtime)
        return;
    builtins_end_child(runtime);
    schedule_free(runtime->schedule);
    wires_close(runtime->wires);
    replica_free(runtime->replica);
    actor_free(runtime->actor);
    origin_close(runtime->origin);
    tracer_free(runtime->tracer);
    collector_free(runtime->collector);
    headless_displays_free(runtime->headless);
    measuring_free_all(runtime);
    last_results_free(runtime);
    intervals_free(runtime->intervals);
    last_interval_free(&runtime->last_interval);
    expects_free(&runtime->expects);
    witness_free(&runtime->witness);
    program_free(&runtime->program);
    signals_free(runtime->signals);
    library_free(runtime->library);
    for (size_t i = 0; i < runtime->definitions.count; i++) {
        free(runtime->definitions.items[i].name);
        free(runtime->definitions.items[i].text);
    }
    free(runtime->definitions.items);
    free(runtime->uses.named.items);
    free(runtime->uses.counted.items);
    free(runtime->uses.kept.items);
    free(runtime->pause.watches.items);
    words_free(&runtime->noted);
    free(runtime);
}

static void tell_of_gap(struct runtime *runtime, const struct record *gap)
{
    runtime->lost += gap->end - gap->start;
    record_note_gap(gap, runtime->info, runtime->settings.host.notes);
}

/* A replica reads again some of what its predecessor has told of. */
static void take_entry(void *context, const struct entry *entry)
{
    struct runtime *runtime = context;
    bool news = runtime->wires || entry->tick > runtime->range.start;

    if (!runtime->info)
        return;
    if (entry->kind == ENTRY_GAP && news)
        tell_of_gap(runtime, &entry->record);
    if (entry->kind == ENTRY_ALERT && news && origin_can(runtime->origin, ORIGIN_NODES))
        notes_say(runtime->settings.host.notes, "%s", entry->text);
    if (!entry_is_remark(entry) && runtime->settings.metrics)
        metrics_take(runtime->settings.metrics, entry->plan, &entry->record);
    if (!entry_is_remark(entry) && runtime->headless)
        headless_displays_take(runtime->headless, entry);
    if (runtime->headless && headless_displays_recorder(runtime->headless))
        collector_take(runtime->collector, entry->plan, &entry->record);
}

static bool take_trace(void *context, const struct record *record, struct error *err)
{
    struct runtime *runtime = context;

    return (!runtime->tracer || tracer_take(runtime->tracer, record, err)) &&
           (record->type != RECORD_STATUS || !runtime->headless ||
            headless_displays_commit(runtime->headless, err));
}

static bool go_on(void *context)
{
    const struct host *host = &((struct runtime *)context)->settings.host;

    return !host->go_on || host->go_on(host->context);
}

static bool open_origin(struct runtime *runtime, const struct library *library, struct error *err)
{
    struct runtime_settings *settings = &runtime->settings;
    struct feed_source *source = &settings->origin.source;

    settings->origin.library = library;
    settings->origin.listener =
        (struct origin_listener){ take_entry, go_on, runtime, settings->host.notes };
    if (!source->backlog && (settings->interactive || (runtime->program.traits & TRAIT_SNAPSHOT)))
        source->backlog = BACKLOG_USUAL_BYTES;
    if (!runtime->actor)
        runtime->actor = actor_new(settings->host.notes);
    if (settings->replica && !runtime->replica && !(runtime->replica = replica_new(runtime, err)))
        return false;
    if (!runtime->origin && !(runtime->origin = origin_open(&settings->origin, err)))
        return false;
    runtime->origin->stepwise = true;
    runtime->origin->scope->notes = &runtime->notes_once;
    runtime->range = runtime->origin->range;
    runtime->info = runtime->origin->info;
    actor_attach(runtime->actor, runtime->origin);
    if (runtime->replica)
        replica_attach(runtime->replica);
    if (origin_can(runtime->origin, ORIGIN_WIRES))
        runtime->wires = wires_open(
            runtime->origin, (struct feed_listener){ .take = take_trace, .context = runtime });
    return true;
}

static bool open_source(struct runtime *runtime, const struct library *library, struct error *err)
{
    const struct runtime_settings *settings = &runtime->settings;

    if (!open_origin(runtime, library, err))
        return false;

    const struct timebase *base = &runtime->info->timebase;

    if (settings->metrics)
        metrics_begin(settings->metrics, runtime->origin->name, base);
    runtime->now = runtime->range.start;
    runtime->interval = origin_usual_interval(runtime->origin);
    runtime->interval_given = settings->interval != NULL;
    runtime->signals = runtime->machine.signals =
        signals_new(runtime->wires ? runtime->origin->scope : NULL, &runtime->scale);
    return scale_init(&runtime->scale, base, err) &&
           (!settings->interval ||
            plan_parse_interval(base, settings->interval, &runtime->interval, err));
}

bool runtime_reach(struct runtime *runtime, struct error *err)
{
    return !runtime->wires || wires_reach(runtime->wires, runtime->now, err);
}

/* Nodes that a later piece defines start where the cursor is, so that is brought up first. */
static bool prepare_source(struct runtime *runtime, const struct library *library,
                           struct faults *faults)
{
    struct error err;

    return (runtime->signals ? runtime_reach(runtime, &err)
                             : open_source(runtime, library, &err)) ||
           faults_add_plain(faults, &err);
}

static bool compile(struct runtime *runtime, struct syntax *tree, const struct library *library,
                    struct faults *faults)
{
    struct error err;

    if (!(runtime->abilities & ORIGIN_WIRES) &&
        !traits_refuse_wires(tree, runtime->abilities & ORIGIN_FLEET, faults))
        return false;
    if (runtime->settings.replica && !traits_refuse_sleep(tree, faults))
        return false;
    if (!prepare_source(runtime, library, faults))
        return false;

    bool ok = binding_define(runtime, library, tree, faults) &&
              constants_fold(&runtime->machine, tree, !runtime->settings.interactive, faults) &&
              types_check(&runtime->machine, tree, !runtime->settings.interactive, faults);

    if (!origin_sync(runtime->origin, &err))
        return faults_add_plain(faults, &err);
    if (ok) {
        expects_collect(runtime, tree);
        schedule_enter(runtime->schedule, emitter_emit(&runtime->program, tree));
    }
    return ok;
}

static uint64_t fingerprint(const struct runtime_settings *settings, const struct script *script)
{
    struct buffer all = { 0 };

    buffer_printf(&all, "%s\n%s\n", script->text, settings->interval ? settings->interval : "");
    for (size_t i = 0; settings->arguments && i < settings->arguments->count; i++)
        words_quote(&all, settings->arguments->items[i]);

    uint64_t hash = text_hash(all.bytes, all.size);

    buffer_free(&all);
    return hash;
}

bool runtime_enter(struct runtime *runtime, struct script *script, const struct library *library,
                   struct faults *faults)
{
    const struct runtime_settings *settings = &runtime->settings;
    struct program_size before = program_size(&runtime->program);
    size_t last_results = runtime->last_results.count;
    struct syntax *tree = NULL;

    runtime->fingerprint = fingerprint(settings, script);
    if (strlen(script->text) > SCRIPT_MAX)
        faults_add(faults, (struct place){ script, SCRIPT_MAX, 1 },
                   "a program has up to %d bytes; keep data in a file, for read_lines", SCRIPT_MAX);
    else
        tree = parser_parse(script, faults);

    bool ok = tree &&
              checker_check(&runtime->program, tree, settings->restricted, settings->interactive,
                            faults) &&
              (settings->origin.source.name
                   ? compile(runtime, tree, library, faults)
                   : types_check(&runtime->machine, tree, !settings->interactive, faults));

    syntax_free(tree);
    if (ok) {
        ARRAY_PUSH(runtime->program.scripts, script);
    } else {
        program_cut(&runtime->program, before);
        last_results_cut(runtime, last_results);
        script_free(script);
    }
    return ok;
}

bool runtime_begin(struct runtime *runtime, struct error *err)
{
    const char *start = runtime->settings.origin.start;

    if (runtime->wires && wires_have_ended(runtime->wires) && start)
        return FAIL(err, "--start %.60s is not before the end of the source; give less", start);
    if (runtime->wires)
        runtime->now = runtime->origin->cursor;
    return origin_skip(runtime->origin, err) && origin_begin(runtime->origin, err) &&
           (!runtime->replica || replica_begin(runtime->replica, err));
}

/* Without wires, time moves by intervals; and where all are counted, no signal can be new. */
static bool needs_new_intervals(const struct runtime *runtime, size_t counted)
{
    if (!runtime->intervals)
        return !runtime->wires || (runtime->program.traits & TRAIT_INTERVALS);
    return last_results_have_new(runtime) || (counted > runtime->uses.counted_before &&
                                              (runtime->wires || !runtime->uses.counts_all));
}

bool runtime_begin_piece(struct runtime *runtime, struct error *err)
{
    struct uses *uses = &runtime->uses;
    unsigned traits = runtime->program.traits;
    bool shows = (traits & TRAIT_DISPLAYS) || runtime->settings.diskette.path;

    witness_follow(runtime, uses->named.items, uses->named.count);
    if (shows && !runtime->headless && !runtime->settings.host.order &&
        !headless_displays_start(runtime, err))
        return false;
    if (needs_new_intervals(runtime,
                            uses->counted.count + (uses->counts_others ? uses->named.count : 0))) {
        if (runtime->settings.interactive && runtime->wires)
            notes_say(runtime->settings.host.notes,
                      "counting starts here; there is a value once an interval has passed");
        if (!intervals_start(runtime, err))
            return false;
        uses->counted_before = uses->counted.count + (uses->counts_others ? uses->named.count : 0);
    }
    return (!(traits & TRAIT_SNAPSHOT) || snapshots_prepare(runtime, err)) &&
           program_evidence_follow(runtime, err);
}

bool runtime_compile(struct runtime *runtime, struct signal *signal, struct error *err)
{
    recycling_note_used(&runtime->recycling, signal);
    if (signal->nodes.count > 0)
        return true;
    if (!wires_reach(runtime->wires, runtime->now, err))
        return false;

    bool ok = signals_compile(runtime->signals, signal, wires_circuit(runtime->wires), err);

    signal->fixed |=
        ok && runtime->now == runtime->range.start && signals_remember(runtime->signals, signal);
    if (ok && runtime->now > runtime->range.start && !runtime->told_of_late &&
        signals_remember(runtime->signals, signal)) {
        runtime->told_of_late = true;
        notes_say(runtime->settings.host.notes,
                  "%.200s starts only at %s, and knows no edge before that; build it before the "
                  "first wait",
                  signal->text, timebase_moment(&runtime->info->timebase, runtime->now).text);
    }
    witness_follow(runtime, &signal, 1);
    return origin_sync(runtime->origin, ok ? err : &(struct error){ 0 }) && ok &&
           (!runtime->tracer || snapshots_meet(runtime, signal, err));
}

struct watch *runtime_watch(struct runtime *runtime, struct value value, bool stops,
                            struct error *err)
{
    struct signal *signal = signals_of(runtime->signals, value, err);

    if (!signal || !runtime_compile(runtime, signal, err) ||
        (!signal->event && !signal_check_one_bit(signal, err)))
        return NULL;

    struct watch *watch =
        wires_watch(runtime->wires, signal->event ? signal->event : signal->nodes.items[0], err);

    if (watch) {
        signal->looked_at = true;
        watch->holders++;
        watch->stoppers += stops;
    }
    return watch;
}

void runtime_end_pause(struct runtime *runtime)
{
    struct pause *pause = &runtime->pause;

    while (pause->watches.count > 0) {
        struct watch *watch = pause->watches.items[--pause->watches.count];

        watch->holders--;
        watch->stoppers--;
    }
    if (runtime->actor)
        actor_cancel(runtime->actor);
    if (runtime->measuring)
        measuring_end(runtime);
}

bool runtime_finish(struct runtime *runtime, struct error *err)
{
    struct error later;
    bool ok = !runtime->wires || wires_end(runtime->wires, runtime->now, err);

    expects_conclude(runtime);
    if (runtime->tracer)
        ok &= tracer_finish(runtime->tracer, ok ? err : &later);
    ok &= program_evidence_finish(runtime, ok ? err : &later);
    if (runtime->headless)
        ok &= headless_displays_stop_recording(runtime->headless, ok ? err : &later);
    if (ok && runtime->wires && runtime->settings.origin.source.clock &&
        runtime->origin->cursor == 0 && runtime->wires->watched == 0 &&
        (runtime->program.traits & TRAIT_WAITS))
        return FAIL(err, "--clock: \"%.200s\" never rises; name a signal that does",
                    runtime->settings.origin.source.clock);
    return ok;
}

uint64_t runtime_step(struct runtime *runtime, uint64_t horizon, struct pollfd watch[2])
{
    uint64_t began_ns = clock_now_ns();
    enum turn turn = TURN_TAKEN;

    watch[0].fd = watch[1].fd = -1;
    while (turn == TURN_TAKEN && clock_now_ns() - began_ns < SLICE_NS) {
        runtime->machine.budget = BUDGET;
        turn = schedule_turn(runtime->schedule, horizon);
    }
    if (turn != TURN_STARVED)
        return 0;
    if (runtime->wires && wires_are_busy(runtime->wires) && !runtime->child.id)
        return MIN(origin_watch(runtime->origin, watch), began_ns + PATIENCE_NS * 5);
    return began_ns + (runtime->child.id ? NS_PER_MS : PATIENCE_NS);
}

void runtime_end(struct runtime *runtime)
{
    schedule_end(runtime->schedule);
}

void runtime_cancel(struct runtime *runtime)
{
    schedule_cancel(runtime->schedule);
}

struct runtime_status runtime_status(const struct runtime *runtime)
{
    return (struct runtime_status){
        .idle = schedule_is_idle(runtime->schedule),
        .over = schedule_is_over(runtime->schedule),
        .deposed = runtime->deposed,
        .exit_status = runtime->exit_status,
        .start = runtime->range.start,
        .now = runtime->now,
        .end = runtime->range.end,
        .info = runtime->info,
        .scope = runtime->wires ? runtime->origin->scope : NULL,
        .share_done = runtime->origin ? origin_share_done(runtime->origin, runtime->now) : -1,
        .place = schedule_place(runtime->schedule),
    };
}

bool runtime_check_whole(const struct runtime *runtime, struct error *err)
{
    if (runtime->wires && runtime->now >= runtime->origin->cursor)
        return origin_check_whole(runtime->origin, err);
    return !runtime->origin || origin_check_doubts(runtime->origin, err);
}

static void offer(word_list *out, const char *start, const char *word)
{
    if (text_starts_with(word, start) && !strchr(word, ' '))
        words_add(out, word);
}

void runtime_complete(const struct runtime *runtime, const char *start, word_list *out)
{
    word_list keywords = { 0 };

    words_split(LEXER_KEYWORDS " word", &keywords, &(struct error){ 0 });
    for (size_t i = 0; i < keywords.count; i++)
        offer(out, start, keywords.items[i]);
    words_free(&keywords);
    for (size_t i = 0; i < builtin_count(); i++)
        if (builtin_at(i)->synopsis)
            offer(out, start, builtin_at(i)->name);
    for (size_t i = 0; runtime && i < runtime->program.global_names.count; i++)
        offer(out, start, runtime->program.global_names.items[i]);
    for (size_t i = 0; runtime && i < runtime->program.procedures.count; i++)
        offer(out, start, runtime->program.procedures.items[i].name);
}
