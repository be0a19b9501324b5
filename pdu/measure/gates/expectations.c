#include "pdu/measure/gates/expectations.h"

#include <math.h>
#include <string.h>

#include "base/tree.h"
#include "pdu/measure/evidence/spotting.h"
#include "signals-lib/results/expectation.h"

enum { UNTESTED_NAMED = 3, SIGNALS_LISTED = 64 };

/* How near a subject's records have come to testing an expectation, from the furthest on. */
enum progress { NO_RECORD, NO_TIME, ONLY_NULL, ONLY_IDLE, ONLY_SHORT, ONLY_PARTIAL, TESTED };

/* What is measured of one signal, by its name: the plans of a fleet's nodes come and go. */
struct subject {
    char *name;
    const struct result_type *type;
    enum progress progress;
    uint64_t first; /* the start of its first record */
    bool partial;   /* some record could not show all that there was */
};

struct failure {
    double distance; /* from the bound */
    const struct subject *subject;
    struct label value, key;
    struct occurrence when;
    word_list signals;
    char *clock; /* of its display, or NULL */
};

struct test {
    struct expectation expectation;
    struct gate *gate;
    const struct plan *plan;  /* or NULL for any */
    bool for_clocked;         /* its expectation is for displays with their own clock, */
    struct expectation other; /* and this is for the rest; it may be empty */
    struct tree known;
    ARRAY(struct subject *) subjects;
    uint64_t tested, failed;
    struct failure worst;
};

/* The signals of a plan, and a bit for each that has not been known yet. */
struct followed {
    const struct plan *plan, *counter;
    uint64_t unknown;
};

struct expectations {
    struct gates *gates;
    struct origin *origin;
    struct failure_listener listener;
    ARRAY(struct followed) followed;
    ARRAY(struct test) tests;
    struct buffer name;
};

static void tell_collector(void *collector, struct failure_note failure)
{
    collector_note_failure(collector, failure);
}

struct expectations *expectations_new(struct gates *gates, struct origin *origin,
                                      struct collector *collector)
{
    struct expectations *expectations = NEW(struct expectations);

    *expectations =
        (struct expectations){ .gates = gates,
                               .origin = origin,
                               .listener = { collector ? tell_collector : NULL, collector } };
    return expectations;
}

void expectations_listen(struct expectations *expectations, struct failure_listener listener)
{
    expectations->listener = listener;
}

static void free_subject(void *subject)
{
    free(((struct subject *)subject)->name);
    free(subject);
}

static void free_failure(struct failure *failure)
{
    free(failure->clock);
    words_free(&failure->signals);
}

void expectations_free(struct expectations *expectations)
{
    if (!expectations)
        return;
    for (size_t i = 0; i < expectations->tests.count; i++) {
        struct test *test = &expectations->tests.items[i];

        expectation_free(&test->expectation);
        expectation_free(&test->other);
        tree_free(&test->known, free_subject);
        free(test->subjects.items);
        free_failure(&test->worst);
    }
    free(expectations->tests.items);
    free(expectations->followed.items);
    buffer_free(&expectations->name);
    free(expectations);
}

static int compare_subjects(const void *first, const void *second)
{
    const struct subject *a = first;
    const struct subject *b = second;

    return a->type == b->type ? strcmp(a->name, b->name) : strcmp(a->type->name, b->type->name);
}

static bool has_clocked_display(const struct origin *origin)
{
    bool any = false;

    for (size_t i = 0; origin->contents && i < origin->contents->plan_count; i++)
        any |= plan_is_clocked(origin->contents->plans[i]);
    for (size_t i = 0; i < origin->measurements.count; i++)
        any |=
            origin->measurements.items[i] && plan_is_clocked(origin->measurements.items[i]->plan);
    return any;
}

/* One that is of any display is read both in seconds and in cycles, and must suit one of them. */
static bool parse(struct test *test, const struct origin *origin, const char *text,
                  struct error *err)
{
    const struct plan *plan = test->plan;
    bool ok = expectation_parse(text, plan ? &plan->display : NULL,
                                plan_base(plan, &origin->info->timebase), &test->expectation, err);

    test->for_clocked = plan_is_clocked(plan) || !ok;
    if (plan || !has_clocked_display(origin))
        return ok;
    return expectation_parse(text, NULL, &timebase_cycles, ok ? &test->other : &test->expectation,
                             &(struct error){ 0 }) ||
           ok;
}

bool expectations_add(struct expectations *expectations, const word_list *texts,
                      const struct plan *plan, struct error *err)
{
    for (size_t i = 0; i < texts->count; i++) {
        struct test test = { .plan = plan,

                             .known = { .compare = compare_subjects } };

        if (!parse(&test, expectations->origin, texts->items[i], err))
            return false;

        char *display = plan ? display_text(&plan->display) : NULL;

        test.gate = gates_add(expectations->gates, display ? display : expectations->origin->name,
                              texts->items[i]);
        ARRAY_PUSH(expectations->tests, test);
        free(display);
    }
    return true;
}

static const struct expectation *expectation_for(const struct test *test, const struct plan *plan)
{
    return plan_is_clocked(plan) == test->for_clocked ? &test->expectation : &test->other;
}

static struct subject *subject_of(struct expectations *expectations, struct test *test,
                                  const struct result *result)
{
    struct subject key = { plan_subject(result->plan, result->column, &expectations->name),
                           result->type, NO_RECORD, .first = TICK_NEVER };
    struct subject *subject = tree_find(&test->known, &key);

    if (!subject) {
        key.name = memory_text(key.name);
        subject = memory_copy(&key, sizeof key);
        tree_add(&test->known, subject);
        ARRAY_PUSH(test->subjects, subject);
    }
    return subject;
}

/*
 * The condition for the result, or NULL. A state is one result for all its lines, so this moves it
 * to the one that is meant.
 */
static const struct condition *condition_for(const struct expectation *expectation,
                                             struct result *result)
{
    const struct plan *plan = result->plan;
    const struct condition *condition = NULL;

    if (plan->columns.count == 0)
        return NULL;
    if (!records_of(plan)->momentary)
        return expectation_condition(expectation, result->type, plan, result->column);
    for (size_t i = 0; !condition && i < plan->columns.count; i++) {
        result->column = &plan->columns.items[i];
        condition = expectation_condition(expectation, result->type, plan, result->column);
    }
    return condition;
}

static bool is_chosen(const struct expectation *where, struct result result,
                      const struct timebase *base)
{
    const struct condition *condition = where ? condition_for(where, &result) : NULL;

    return !where || (condition &&
                      condition->outcomes &
                          condition_compare(condition, field_get(condition->field, &result), base));
}

/* Whether the plan has a signal that the test is about. With `expectations`, they become subjects.
 */
static bool meet_plan(struct expectations *expectations, struct test *test, const struct plan *plan)
{
    size_t count = MIN(plan_subject_count(plan), records_of(plan)->momentary ? 1 : SIZE_MAX);
    bool any = false;

    if (test->plan && test->plan != plan)
        return false;
    for (const struct result_type *const *type = records_of(plan)->results; *type; type++) {
        for (size_t i = 0; i < count; i++) {
            struct result result = { *type, plan, .column = &plan->columns.items[i] };
            bool concerned = condition_for(expectation_for(test, plan), &result) != NULL;

            if (concerned && expectations)
                subject_of(expectations, test, &result);
            any |= concerned;
        }
    }
    return any;
}

static struct error lack_of(const struct expectation *expectation)
{
    const char *field = expectation->conditions.items[0].condition.field->name;
    struct error lack;

    if (expectation->line)
        error_set(&lack, "\"%.100s\" is not a line of the state; name one as its record does",
                  expectation->line);
    else if (expectation->signal)
        error_set(&lack, "no %s of \"%.100s\" is measured; name the signal as its record does",
                  field, expectation->signal);
    else
        error_set(&lack, "nothing that is measured has a field \"%s\"", field);
    return lack;
}

static bool check_line(const struct expectation *expectation, const struct plan *plan,
                       struct error *err)
{
    for (size_t i = 0; plan && expectation->line && i < plan->columns.count; i++) {
        const struct column *column = &plan->columns.items[i];

        if (strcmp(column->name, expectation->line) != 0)
            continue;
        if (!expectation_condition(expectation, records_of(plan)->results[0], plan, column))
            return FAIL(err, "\"%.100s\" is a %s; compare it with a number such as %s",
                        column->name, column->sensor ? "real" : "word",
                        column->sensor ? "1.5" : "100 or 0x1f");
        return column->width <= ISA_WORD_BITS ||
               FAIL(err,
                    "it tests words of up to %d bits; make the comparison itself a line, as "
                    "'W == 5', and expect that '== 1'",
                    ISA_WORD_BITS);
    }
    return !plan || !expectation->line || FAIL(err, "%s", lack_of(expectation).text);
}

/* A slip in a name would pass every test with !=. */
static bool check_name(const struct scope *scope, const struct expectation *expectation,
                       const struct plan *only, struct plan *const *plans, size_t count,
                       struct error *err)
{
    const char *name = expectation->conditions.items[0].condition.name;
    const char *line = expectation->line;

    if (!*name)
        return true;
    value_names_refuse(NULL, line ? line : "the word", name, err);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; (!only || only == plans[i]) && j < plans[i]->columns.count; j++) {
            const struct column *column = &plans[i]->columns.items[j];

            if (column->names && (!line || strcmp(line, column->name) == 0) &&
                scope_need_name(scope, column->names, column->name, name, err))
                return true;
        }
    }
    return false;
}

/* A fleet's signals and names may be still to come. */
static bool check_test(const struct origin *origin, struct test *test, struct plan *const *plans,
                       size_t count, struct error *err)
{
    bool possible = false;

    if (origin_can(origin, ORIGIN_NODES))
        return true;
    for (size_t i = 0; !possible && i < count; i++)
        possible = (plans[i]->open && origin->info->growing) || meet_plan(NULL, test, plans[i]);
    if (!possible)
        return check_line(&test->expectation, test->plan, err) &&
               FAIL(err, "%s", lack_of(&test->expectation).text);
    for (const struct expectation *part = &test->expectation; part; part = part->where)
        if (!check_line(part, test->plan, err) ||
            !check_name(origin->scope, part, test->plan, plans, count, err))
            return false;
    return true;
}

/* A time is never held against a bound in the other unit, nor passed over. */
static bool check_units(const struct expectations *expectations, struct test *test,
                        struct plan *const *plans, size_t count, struct error *err)
{
    struct test crossed = *test;

    crossed.for_clocked = !test->for_clocked;
    for (size_t i = 0; i < count; i++) {
        const struct timebase *base = plan_base(plans[i], &expectations->origin->info->timebase);

        if (!meet_plan(NULL, &crossed, plans[i]) || meet_plan(NULL, test, plans[i]))
            continue;

        char *display = display_text(&plans[i]->display);

        error_set(err,
                  "\"%.200s\" counts in %s; name the signal that is meant, or "
                  "test that display by itself, as with an --expect on its line of the library",
                  display, base->cycles ? "cycles" : "seconds");
        free(display);
        return false;
    }
    return true;
}

bool expectations_check(const struct expectations *expectations, struct plan *const *plans,
                        size_t count, struct error *err)
{
    for (size_t i = 0; i < expectations->tests.count; i++) {
        struct test *test = &expectations->tests.items[i];

        if (!check_units(expectations, test, plans, count, err) ||
            !check_test(expectations->origin, test, plans, count, err))
            return FAIL_AT(err, "--expect '%.100s'", test->gate->name);
    }
    return true;
}

static void take_unknown_time(void *context, const struct plan *plan, const struct record *record)
{
    struct followed *followed = ((struct expectations *)context)->followed.items;

    while (followed->counter != plan)
        followed++;
    for (size_t i = 0; i < record->counts.count; i++)
        if (record->counts.lines[i].active < record_covered(record, i))
            followed->unknown &= ~(UINT64_C(1) << i);
}

static void follow(struct expectations *expectations, const struct plan *plan)
{
    struct display display = { .kind = DISPLAY_ACTIVITY };
    struct request request = { .display = &display, .sink = { take_unknown_time, expectations } };
    word_list signals = { 0 };
    struct error ignored;

    plan_list_signals(plan, plan->columns.items, &signals);
    display.options[DISPLAY_CLOCK] = memory_text(plan->display.options[DISPLAY_CLOCK]);
    for (size_t i = 0; i < signals.count; i++)
        ARRAY_PUSH(display.signals, memory_format("unknown(%s)", signals.items[i]));

    struct measurement *counter = origin_add(expectations->origin, &request, &ignored);

    if (counter && origin_start(expectations->origin, counter, &ignored))
        ARRAY_PUSH(expectations->followed, { plan, counter->plan, low_bits(signals.count) });
    words_free(&signals);
    display_free(&display);
}

void expectations_follow(struct expectations *expectations, struct plan *const *plans, size_t count)
{
    for (size_t i = 0; origin_may_have_unknowns(expectations->origin) && i < count; i++) {
        bool tested = false;

        for (size_t j = 0; j < expectations->tests.count; j++)
            tested |= meet_plan(NULL, &expectations->tests.items[j], plans[i]);
        if (tested && records_of(plans[i])->results[0]->is_idle)
            follow(expectations, plans[i]);
    }
}

static void list_tested(const struct test *test, const struct plan *plan, word_list *out)
{
    for (const struct result_type *const *type = records_of(plan)->results; *type; type++) {
        for (size_t i = 0; i < plan_subject_count(plan) && out->count < SIGNALS_LISTED; i++) {
            struct result result = { *type, plan, .column = &plan->columns.items[i] };

            if (condition_for(expectation_for(test, plan), &result))
                plan_list_signals(plan, result.column, out);
        }
    }
}

bool expectations_list_signals(const struct expectations *expectations, word_list *out)
{
    const struct origin *origin = expectations->origin;

    for (size_t i = 0; i < expectations->tests.count; i++) {
        const struct test *test = &expectations->tests.items[i];

        for (size_t unit = 0; unit < origin->measurements.count; unit++) {
            const struct measurement *each = origin->measurements.items[unit];

            if (each && each->request.kept && (!test->plan || test->plan == each->plan))
                list_tested(test, each->plan, out);
        }
    }
    return expectations->tests.count > 0;
}

/* "at least 949 ms", and if it is `named`, ", for irq to isr". */
static struct error failure_text(const struct failure *failure, bool named)
{
    const char *bound = failure->when.unfinished ? "at least " : "";
    struct error text;

    if (named)
        error_set(&text, "%s%s, for %.300s%s%s", bound, failure->value.text, failure->subject->name,
                  *failure->key.text ? " = " : "", failure->key.text);
    else
        error_set(&text, "%s%s", bound, failure->value.text);
    return text;
}

/* Two displays may well have the same expectation, so one of a single signal says which it is. */
static void note_failure(const struct expectations *expectations, const struct test *test,
                         const struct result *result, const struct failure *failure)
{
    struct sighting sighting = { expectations->origin, result->plan, .record = result->record };
    bool single = test->plan && plan_subject_count(test->plan) == 1;
    char *subject = memory_format("%s%s%s", single ? failure->subject->name : "",
                                  single ? ": " : "", test->gate->name);
    struct error text = failure_text(failure, !single || *failure->key.text);
    struct failure_note note = { subject,
                                 text.text,
                                 failure->when.time,
                                 failure->distance,
                                 failure->when.unfinished,
                                 &failure->signals };

    if (!sighting_place(&sighting, &note.time))
        note.time = record_span(result->record);
    expectations->listener.take(expectations->listener.context, note);
    free(subject);
}

static void take_failure(struct expectations *expectations, struct test *test,
                         const struct condition *condition, const struct result *result,
                         const struct subject *subject)
{
    const struct timebase *base = plan_base(result->plan, &expectations->origin->info->timebase);
    struct field_value value = field_get(condition->field, result);
    double excess = value.unknown || *condition->name
                        ? HUGE_VAL
                        : field_number(condition->field, value, base) - condition->number;
    bool worst = test->failed++ == 0 || !(fabs(excess) <= test->worst.distance);

    if (!worst && !expectations->listener.take)
        return;

    struct failure failure = {
        .distance = fabs(excess),
        .subject = subject,
        .value = condition->field->type == FIELD_WORD && value.column && field_word_name(value).text
                     ? column_label(value.column, (uint64_t)value.num)
                     : field_label(condition->field, value, base),
        .key = result->type->key_label ? result->type->key_label(result) : (struct label){ "" },
        .when = result_occurrence(result, condition->field, excess >= 0),
        .clock = memory_text(result->plan->display.options[DISPLAY_CLOCK]),
    };

    plan_list_signals(result->plan, result->column, &failure.signals);
    if (expectations->listener.take)
        note_failure(expectations, test, result, &failure);
    free_failure(worst ? &test->worst : &failure);
    if (worst)
        test->worst = failure;
}

/*
 * What grows with the length proves nothing in a short last interval, unless it is too great
 * already: a glitch at the very end must not pass "pulses == 0".
 */
static enum progress judge(const struct condition *condition, const struct result *result,
                           enum outcome outcome, struct field_value value, bool first)
{
    bool is_short =
        !result->type->single && !first && plan_record_is_short(result->plan, result->record);
    bool fails = outcome != OUTCOME_NULL && !(condition->outcomes & outcome);
    bool too_great = fails && outcome != OUTCOME_BELOW && !(condition->outcomes & OUTCOME_ABOVE);

    if (result->covered == 0 && !records_of(result->plan)->momentary)
        return condition->field->uncovered && too_great ? TESTED : NO_TIME;
    if (outcome == OUTCOME_NULL)
        return ONLY_NULL;
    if (!fails && condition->field->of_work && result->type->is_idle(result))
        return ONLY_IDLE;
    if (!fails && value.partial && !(condition->outcomes & OUTCOME_ABOVE))
        return ONLY_PARTIAL;
    return (condition->field->grows || value.grows) && !too_great && is_short ? ONLY_SHORT : TESTED;
}

static void take_result(void *context, const struct result *given)
{
    struct expectations *expectations = context;
    const struct timebase *base = plan_base(given->plan, &expectations->origin->info->timebase);

    for (size_t i = 0; i < expectations->tests.count; i++) {
        struct test *test = &expectations->tests.items[i];
        struct result result = *given;
        const struct condition *condition =
            !test->plan || test->plan == result.plan
                ? condition_for(expectation_for(test, result.plan), &result)
                : NULL;

        if (!condition || !is_chosen(expectation_for(test, result.plan)->where, *given, base))
            continue;

        struct subject *subject = subject_of(expectations, test, &result);
        struct field_value value = field_get(condition->field, &result);
        enum outcome outcome = condition_compare(condition, value, base);

        subject->first = MIN(subject->first, result.record->start);

        enum progress progress =
            judge(condition, &result, outcome, value, subject->first == result.record->start);

        subject->progress = MAX(subject->progress, progress);
        subject->partial |= progress == ONLY_PARTIAL;
        test->tested += progress == TESTED;
        if (progress == TESTED && !(condition->outcomes & outcome))
            take_failure(expectations, test, condition, &result, subject);
    }
}

void expectations_take(struct expectations *expectations, const struct plan *plan,
                       const struct record *record)
{
    if (expectations->tests.count > 0)
        results_each_measured(plan, record, take_result, expectations);
}

static void tell_of_failures(struct expectations *expectations, const struct test *test)
{
    const struct origin *origin = expectations->origin;
    const struct occurrence *when = &test->worst.when;

    gate_find(test->gate, GATE_FAILED,
              "\"%.200s\" failed in %s of %s record%s; the worst is %s, %s", test->gate->name,
              units_grouped(test->failed).text, units_grouped(test->tested).text,
              test->tested == 1 ? "" : "s", failure_text(&test->worst, true).text,
              occurrence_text(when, test->worst.clock ? &timebase_cycles : &origin->info->timebase,
                              origin->info->cycle_times)
                  .text);
    gates_show(expectations->gates, test->gate,
               &(struct evidence){ origin->name, origin->info, origin_can(origin, ORIGIN_SEEKS),
                                   &test->worst.signals, when->time, when->filed,
                                   test->worst.clock });
}

static void tell_of_untested(const struct test *test)
{
    static const char *const reasons[] = {
        [NO_RECORD] = "it gave no record, as nothing was counted",
        [NO_TIME] = "none of its time was measured; it was unknown, or there was no data",
        [ONLY_NULL] = ("the field is always null; nothing was there to measure, or it was not "
                       "recorded"),
        [ONLY_IDLE] = "no request or pulse ever came; if none should, expect 'count == 0'",
        [ONLY_PARTIAL] = (FIELD_PARTIAL "; record it again, or test max_finished"),
        [ONLY_SHORT] = "only the last interval has it, and that is too short to tell",
    };
    size_t count = 0;

    for (size_t i = 0; i < test->subjects.count; i++) {
        const struct subject *subject = test->subjects.items[i];

        if ((subject->progress != TESTED || subject->partial) && count++ < UNTESTED_NAMED)
            gate_find(test->gate, GATE_UNTESTED, "\"%.200s\" was not tested for %.300s: %s",
                      test->gate->name, subject->name,
                      test->expectation.where && subject->progress == NO_RECORD
                          ? "no record meets what comes after \"where\""
                          : reasons[subject->partial ? ONLY_PARTIAL : subject->progress]);
    }
    if (count > UNTESTED_NAMED)
        gate_find(test->gate, GATE_UNTESTED, "\"%.200s\" was not tested for %zu more",
                  test->gate->name, count - UNTESTED_NAMED);
    if (test->subjects.count == 0)
        gate_find(test->gate, GATE_UNTESTED, "\"%.200s\" was not tested: %s", test->gate->name,
                  lack_of(&test->expectation).text);
}

static void discount_unknown(struct expectations *expectations, struct test *test)
{
    for (size_t i = 0; i < expectations->followed.count; i++) {
        const struct plan *plan = expectations->followed.items[i].plan;
        struct result result = { records_of(plan)->results[0], plan,
                                 .column = plan->columns.items };

        if (expectations->followed.items[i].unknown && meet_plan(NULL, test, plan))
            subject_of(expectations, test, &result)->progress = NO_TIME;
    }
}

void expectations_conclude(struct expectations *expectations, struct plan *const *plans,
                           size_t count)
{
    for (size_t i = 0; i < expectations->tests.count; i++) {
        struct test *test = &expectations->tests.items[i];

        for (size_t j = 0; j < count; j++)
            meet_plan(expectations, test, plans[j]);
        if (test->failed == 0)
            discount_unknown(expectations, test);
        if (test->failed > 0)
            tell_of_failures(expectations, test);
        tell_of_untested(test);
    }
}
