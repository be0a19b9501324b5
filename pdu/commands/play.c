/* pdu play: a diskette's records, as the command that measured them would have printed them. */
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "pdu/commands/command.h"
#include "pdu/console/console.h"
#include "pdu/measure/gates/expectations.h"
#include "pdu/measure/playback.h"
#include "pdu/os/interrupt.h"
#include "pdu/output/messages.h"

enum { FOLLOW_MS = 200 };

struct player {
    struct origin *origin;
    const struct contents *contents;
    struct source_info info;
    struct output *output;
    bool follows;
    const char *type; /* the only one that is printed, or NULL */
    uint64_t display; /* the same, from 1, or 0 */
    struct search *search;
    struct expectations *expectations;
    ARRAY(struct plan *) plans; /* that are printed, of those that it has at the start */
    uint64_t printed;
};

static const char *type_of_plan(const struct plan *plan)
{
    return records_of(plan)->results[0]->name;
}

static bool wants_plan(const struct player *player, const struct plan *plan)
{
    const struct result_type *only = player->output->only;

    return (only ? result_type_is_of(only, plan)
                 : !player->type || strcmp(player->type, type_of_plan(plan)) == 0) &&
           (!player->display || player->display == plan->unit + 1U) &&
           (!player->search || search_concerns(player->search, plan));
}

/* A gap goes with any measurement: it tells why numbers are missing. */
static bool wants_entry(const struct player *player, const struct entry *entry)
{
    static const char *const names[] = {
        [ENTRY_GAP] = "gap", [ENTRY_ALERT] = "alert", [ENTRY_FRAME] = "frame"
    };

    if (entry->plan && !wants_plan(player, entry->plan))
        return false;
    if (player->search)
        return search_matches(player->search, entry);
    if (entry->kind == ENTRY_GAP && player->output->class == &csv_output && player->type &&
        result_type_find(player->type))
        return true;
    return entry->plan || !player->type || strcmp(player->type, names[entry->kind]) == 0;
}

static void print_entry(struct player *player, const struct entry *entry)
{
    output_entry(player->output, entry);
    player->printed++;
    if (entry->plan)
        expectations_take(player->expectations, entry->plan, &entry->record);
}

/* A table has one header, and so one type of record, and of states one display. */
static void narrow_to_table(struct player *player)
{
    const struct plan *first = NULL;
    size_t left_out = 0;

    for (size_t i = 0; i < player->contents->plan_count; i++) {
        const struct plan *plan = player->contents->plans[i];

        if (!wants_plan(player, plan))
            continue;
        left_out += first && (strcmp(type_of_plan(plan), type_of_plan(first)) != 0 ||
                              records_of(plan)->momentary);
        first = first ? first : plan;
    }
    if (!player->type)
        player->type = first ? type_of_plan(first) : "activity";
    if (first && records_of(first)->momentary)
        player->display = first->unit + 1U;
    if (left_out > 0)
        notes_say(&messages_notes, "these are the %s records; --type and --display pick others",
                  player->type);
}

static bool begin_output(struct player *player, struct error *err)
{
    const struct contents *contents = player->contents;

    player->output->only = player->type ? result_type_find(player->type) : NULL;
    if (player->output->class == &csv_output)
        narrow_to_table(player);
    for (size_t i = 0; i < contents->plan_count; i++)
        if (wants_plan(player, contents->plans[i]))
            ARRAY_PUSH(player->plans, contents->plans[i]);
    if (!expectations_check(player->expectations, player->plans.items, player->plans.count, err))
        return false;
    player->info = contents->info;
    player->info.kind = player->follows ? SOURCE_LIVE : SOURCE_FILE;
    player->output->type = player->type;
    output_begin(player->output, contents->source, &player->info, player->plans.items,
                 player->plans.count);
    return true;
}

static bool play_on(struct player *player, struct error *err)
{
    while (!interrupt_is_pending() && !player->output->failure) {
        const struct entry *entry = playback_next(player->origin);

        if (entry) {
            if (wants_entry(player, entry))
                print_entry(player, entry);
        } else if (!player->follows) {
            return true;
        } else if (output_flush(player->output, err) && !playback_refresh(player->origin)) {
            poll(NULL, 0, FOLLOW_MS);
        }
    }
    return output_flush(player->output, err) &&
           (player->follows ||
            FAIL(err, "interrupted before the end of %s", player->contents->path));
}

static bool seek(struct player *player, const char *time, struct error *err)
{
    const struct contents *contents = player->contents;
    uint64_t tick = contents->last;

    if (strcmp(time, "end") != 0 && !playback_parse_time(player->origin, time, &tick, err))
        return FAIL_AT(err, "--seek");
    if (tick > contents->last && !player->follows)
        return FAIL(err, "--seek %.60s is past the end of %s, at %s; give less", time,
                    contents->path, timebase_moment(&contents->info.timebase, contents->last).text);
    playback_seek(player->origin, tick);
    return true;
}

static bool take_options(struct player *player, const char *const *given, struct error *err)
{
    const char *worst = given[OPTION_WORST];
    const char *sought = worst ? worst : given[OPTION_FIND];
    struct recorded_scope scope = origin_recorded_scope(player->origin);

    if (worst && (given[OPTION_FIND] || given[OPTION_SEEK] || player->follows))
        return FAIL(err,
                    "--worst looks at the whole diskette; leave out --find, --seek and --follow");
    if (sought && (player->type || given[OPTION_DISPLAY]))
        return FAIL(err, "a search picks its own records; leave out --type and --display");
    if (given[OPTION_DISPLAY] &&
        !units_parse_whole(given[OPTION_DISPLAY], 1, player->contents->plan_count, &player->display,
                           err))
        return FAIL_AT(err, "--display");
    if (sought && !(player->search =
                        search_new(&scope, worst ? SEARCH_WORST : SEARCH_CONDITION, sought, err)))
        return FAIL_AT(err, worst ? "--worst" : "--find");
    return !given[OPTION_SEEK] || seek(player, given[OPTION_SEEK], err);
}

static bool play(struct player *player, const struct invocation *call, struct error *err)
{
    const char *const *given = call->options;
    struct entry worst;

    player->contents = player->origin->contents;
    player->expectations = expectations_new(call->gates, player->origin, NULL);
    if (!take_options(player, given, err) ||
        !expectations_add(player->expectations, &call->expectations, NULL, err) ||
        !begin_output(player, err))
        return false;
    if (!given[OPTION_WORST] && !play_on(player, err))
        return false;
    if (given[OPTION_WORST] &&
        playback_find(player->origin, player->search, 0, SEARCH_FORWARD, &worst))
        print_entry(player, &worst);
    output_end(player->output);
    if (player->search && player->printed == 0)
        notes_say(&messages_notes, "no interval matches");
    return output_flush(player->output, err) && origin_check_whole(player->origin, err);
}

static enum verdict print(const struct invocation *call, struct error *err)
{
    struct invocation opening = *call;

    opening.options[OPTION_FOLLOW] = NULL; /* which is for a capture there */

    struct player player = {
        .origin = command_open(&opening, call->arguments.items[1], NULL, ORIGIN_SEEKS, err),
        .output = output_new(call->options[OPTION_FORMAT], STDOUT_FILENO, &messages_notes),
        .follows = call->options[OPTION_FOLLOW] != NULL,
        .type = call->options[OPTION_TYPE],
    };

    player.output->dated = call->options[OPTION_UTC] != NULL;

    bool ok = player.origin && play(&player, call, err);

    if (player.expectations)
        expectations_conclude(player.expectations, player.plans.items, player.plans.count);
    expectations_free(player.expectations);
    free(player.plans.items);
    search_free(player.search);
    origin_close(player.origin);
    return command_finish(player.output, ok, err);
}

/* On a terminal the console shows it, unless an option asks for something printed. */
static enum verdict run(const struct invocation *call, struct error *err)
{
    const char *path = call->arguments.items[1];
    bool is_diskette = origin_abilities(path) & ORIGIN_SEEKS;
    bool prints =
        !isatty(STDOUT_FILENO) || !is_diskette ||
        options_first_of(call, GROUP_FORMAT | GROUP_PLAY | GROUP_EXPECT | GROUP_JUNIT | GROUP_UTC);

    if (!prints)
        return console_run(call, path, err) ? VERDICT_DONE : VERDICT_FAULT;
    for (size_t i = 0; i < OPTIONS; i++) {
        if (call->options[i] && option_table[i].group == GROUP_CONSOLE && is_diskette) {
            error_set(
                err,
                "--%s is for the console, which needs a terminal and no --format; leave it out",
                option_table[i].name);
            return VERDICT_FAULT;
        }
    }
    return print(call, err);
}

const struct command play_command = {
    .name = "play",
    .synopsis = "FILE",
    .summary = "a diskette, or a set of volumes: look through it, or print its records",
    .example = "pdu play week.dsk --find 'cpu1.busy > 90%' --format csv",
    .least = 1,
    .most = 1,
    .groups = GROUP_FORMAT | GROUP_PLAY | GROUP_PLACE | GROUP_CONSOLE | GROUP_EXPECT | GROUP_JUNIT |
              GROUP_UTC,
    .run = run,
};
