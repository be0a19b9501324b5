#include "pdu/measure/evidence/collector.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "pdu/measure/evidence/rows.h"
#include "pdu/measure/evidence/spotting.h"

/* A moment is ripe after this long, or after so many of the retainer's rounds. */
#define RIPE_NS (400 * NS_PER_MS)
enum { RIPE_ROUNDS = 2 };

/* A subject that is not ranked may have so many moments at once, and then one in this time. */
enum { BURST = 200 };
#define BURST_EASES_NS (500 * NS_PER_MS)

struct waiting {
    struct kept_moment moment;
    word_list signals;
    uint64_t since_ns, round;
};

struct subject {
    enum moment_kind kind;
    char *name;
    ARRAY(struct waiting) waiting;
    struct spotting spotting;
    uint64_t busy_until_ns; /* when its burst will have eased altogether */
};

struct collector {
    struct origin *origin;
    struct retained_rows rows;
    word_list others;
    ARRAY(struct subject *) subjects;
    struct tree known; /* the same */
    struct buffer name;
    uint64_t due_ns, due_round; /* when the first moment will be ripe; or UINT64_MAX */
};

static int compare_subjects(const void *first, const void *second)
{
    const struct subject *a = first;
    const struct subject *b = second;

    return a->kind == b->kind ? strcmp(a->name, b->name) : COMPARE(a->kind, b->kind);
}

struct collector *collector_new(struct origin *origin)
{
    struct collector *collector = NEW(struct collector);

    *collector = (struct collector){ .origin = origin,
                                     .rows.origin = origin,
                                     .known.compare = compare_subjects,
                                     .due_ns = UINT64_MAX,
                                     .due_round = UINT64_MAX };
    return collector;
}

static void drop_waiting(struct subject *subject, size_t place)
{
    struct waiting *waiting = &subject->waiting.items[place];

    kept_moment_free(&waiting->moment);
    words_free(&waiting->signals);
    memmove(waiting, waiting + 1, (--subject->waiting.count - place) * sizeof *waiting);
}

static void free_subject(void *item)
{
    struct subject *subject = item;

    while (subject->waiting.count > 0)
        drop_waiting(subject, subject->waiting.count - 1);
    free(subject->waiting.items);
    free(subject->name);
    free(subject);
}

void collector_release(struct collector *collector)
{
    if (collector)
        retained_rows_release(&collector->rows);
}

void collector_free(struct collector *collector)
{
    if (!collector)
        return;
    tree_free(&collector->known, free_subject);
    free(collector->subjects.items);
    words_free(&collector->others);
    words_free(&collector->rows.wishes);
    buffer_free(&collector->name);
    free(collector);
}

/* Hearing of moments */

static struct subject *subject_of(struct collector *collector, enum moment_kind kind, char *name)
{
    struct subject key = { kind, .name = name };
    struct subject *subject = tree_find(&collector->known, &key);

    if (!subject) {
        key.name = memory_text(name);
        subject = memory_copy(&key, sizeof key);
        tree_add(&collector->known, subject);
        ARRAY_PUSH(collector->subjects, subject);
    }
    return subject;
}

static bool is_within_burst(struct subject *subject)
{
    uint64_t now_ns = clock_now_ns();
    uint64_t until_ns = MAX(subject->busy_until_ns, now_ns) + BURST_EASES_NS;

    if (until_ns > now_ns + BURST * BURST_EASES_NS)
        return false;
    subject->busy_until_ns = until_ns;
    return true;
}

/* The one that it would push out: an earlier look at the same, or the least bad; else the count. */
static size_t find_rival(const struct subject *subject, const struct kept_moment *moment)
{
    size_t least = 0;

    for (size_t i = 0; i < subject->waiting.count; i++) {
        const struct kept_moment *other = &subject->waiting.items[i].moment;

        if (other->time.start == moment->time.start)
            return i;
        if (moment_ranks_before(&subject->waiting.items[least].moment, other))
            least = i;
    }
    return subject->waiting.count < MOMENTS_RANKED ? subject->waiting.count : least;
}

static bool outdoes(const struct kept_moment *moment, const struct kept_moment *rival)
{
    return moment_ranks_before(moment, rival) ||
           (rival->unfinished && moment->time.start == rival->time.start);
}

/* Its place among those that wait, which is ripe no later than what it pushes out; or NULL. */
static struct waiting *admit(struct collector *collector, struct subject *subject,
                             const struct kept_moment *moment)
{
    bool ranked = moment_kind_is_ranked(subject->kind);
    size_t rival = ranked ? find_rival(subject, moment) : subject->waiting.count;
    const struct waiting *old =
        rival < subject->waiting.count ? &subject->waiting.items[rival] : NULL;

    if (ranked ? old && !outdoes(moment, &old->moment) : !is_within_burst(subject))
        return NULL;

    struct waiting waiting = { kept_moment_copy(moment), .since_ns = clock_now_ns(),
                               .round = collector->rows.rounds };

    if (old && moment->unfinished && old->moment.time.start == moment->time.start)
        waiting.since_ns = old->since_ns;
    if (old)
        drop_waiting(subject, rival);
    ARRAY_PUSH(subject->waiting, waiting);
    collector->due_ns = MIN(collector->due_ns, waiting.since_ns + RIPE_NS);
    collector->due_round = MIN(collector->due_round, waiting.round + RIPE_ROUNDS);
    return &subject->waiting.items[subject->waiting.count - 1];
}

static void note(struct collector *collector, const char *subject, const char *text,
                 struct kept_moment moment, const word_list *signals)
{
    moment.subject = memory_text(subject ? subject : "");
    moment.text = memory_text(text);

    struct waiting *waiting =
        admit(collector, subject_of(collector, moment.kind, moment.subject), &moment);

    if (waiting)
        words_add_all(&waiting->signals, signals);
    kept_moment_free(&moment);
}

/* The bits of a real that is not negative are in its order. */
void collector_note_failure(struct collector *collector, struct failure_note failure)
{
    struct kept_moment moment = { MOMENT_FAILURE, .time = failure.time,
                                  .rank = real_to_bits(fabs(failure.excess)),
                                  .unfinished = failure.unfinished };

    if (collector)
        note(collector, failure.subject, failure.text, moment, failure.signals);
}

void collector_note(struct collector *collector, enum moment_kind kind, const char *subject,
                    const char *text, struct time_range time)
{
    if (collector)
        note(collector, subject, text, (struct kept_moment){ kind, .time = time },
             &collector->others);
}

bool collector_heeds(const struct plan *plan)
{
    return plan->columns.count > 0 &&
           (records_of(plan)->type == RECORD_SPECTRUM || records_of(plan)->type == RECORD_TRANSFER);
}

struct spotter {
    struct collector *collector;
    struct subject *subject;
    const struct plan *plan;
    const struct column *column;
};

static void take_spotted(void *context, struct kept_moment moment)
{
    const struct spotter *spotter = context;

    moment.subject = spotter->subject->name;

    struct waiting *waiting = admit(spotter->collector, spotter->subject, &moment);

    if (waiting)
        retained_rows_of(spotter->plan, spotter->column, &waiting->signals);
}

/* What ran at the end of the last interval has ended since, and may not rank at all. */
static void withdraw(struct subject *subject, uint64_t began)
{
    for (size_t i = 0; i < subject->waiting.count; i++)
        if (subject->waiting.items[i].moment.time.start == began)
            drop_waiting(subject, i);
}

static void take_spectrum(struct spotter spotter, const struct record *record)
{
    struct collector *collector = spotter.collector;
    struct sighting sighting = { collector->origin, spotter.plan, record, take_spotted, &spotter };
    struct subject *subject = spotter.subject = subject_of(
        collector, MOMENT_WORST, plan_subject(spotter.plan, spotter.column, &collector->name));
    struct spotting before = subject->spotting;

    spotting_update(&subject->spotting, &sighting);
    if (before.runs && !(subject->spotting.runs && subject->spotting.began == before.began))
        withdraw(subject, before.began);
    spotting_spot(&subject->spotting, &sighting);
}

static void take_transfer(struct spotter spotter, const struct record *record)
{
    enum bus_error error = record->transfer.error;

    if (error == BUS_OK || error == BUS_CUT ||
        record->transfer.place >= spotter.plan->columns.count)
        return;
    spotter.column += record->transfer.place;

    char *name = moment_error_subject(error, spotter.column->name);

    spotter.subject = subject_of(spotter.collector, MOMENT_ERROR, name);
    take_spotted(&spotter, (struct kept_moment){ MOMENT_ERROR, .time = record_span(record) });
    free(name);
}

void collector_take(struct collector *collector, const struct plan *plan,
                    const struct record *record)
{
    if (!collector || !plan || !collector_heeds(plan))
        return;

    struct spotter spotter = { collector, .plan = plan, .column = plan->columns.items };

    if (record->type == RECORD_SPECTRUM)
        take_spectrum(spotter, record);
    else if (record->type == RECORD_TRANSFER)
        take_transfer(spotter, record);
}

/* Keeping them */

static bool keep(struct collector *collector, struct recorder *recorder,
                 const struct waiting *waiting, struct error *err)
{
    struct kept_moment moment = waiting->moment;
    excerpt_list excerpts = { 0 };
    bool ok = retained_rows_fetch(&collector->rows, &waiting->signals, moment.time, &excerpts,
                                  &moment.own_rows, err);

    recorder_keep_moment(recorder, &moment, excerpts.items, excerpts.count);
    excerpt_list_free(&excerpts);
    return ok;
}

static bool is_ripe(const struct collector *collector, const struct waiting *waiting,
                    uint64_t now_ns)
{
    return collector->origin->cursor >= waiting->moment.time.end &&
           (now_ns >= waiting->since_ns + RIPE_NS ||
            collector->rows.rounds >= waiting->round + RIPE_ROUNDS);
}

static bool may_run(const struct subject *subject, const struct kept_moment *moment)
{
    if (subject->kind != MOMENT_WORST)
        return moment->unfinished;
    return subject->spotting.runs && subject->spotting.began == moment->time.start;
}

/* A duration that still runs goes on waiting, for a later look. */
static bool tend_subject(struct collector *collector, struct subject *subject,
                         struct recorder *recorder, bool last, struct error *err)
{
    uint64_t now_ns = clock_now_ns();
    bool ok = true;

    for (size_t i = 0; i < subject->waiting.count;) {
        struct waiting *waiting = &subject->waiting.items[i];
        bool ripe = last || is_ripe(collector, waiting, now_ns);
        bool runs = !last && may_run(subject, &waiting->moment);

        if (ripe && recorder && recorder_wants_moment(recorder, &waiting->moment, !runs))
            ok &= keep(collector, recorder, waiting, ok ? err : &(struct error){ 0 });
        if (ripe && !runs) {
            drop_waiting(subject, i);
            continue;
        }
        if (ripe) {
            waiting->since_ns = now_ns;
            waiting->round = collector->rows.rounds;
        }
        collector->due_ns = MIN(collector->due_ns, MAX(waiting->since_ns + RIPE_NS, now_ns));
        collector->due_round = MIN(collector->due_round, waiting->round + RIPE_ROUNDS);
        i++;
    }
    return ok;
}

/* Once the origin has settled, no record comes that could change what waits. */
static bool tend(struct collector *collector, struct recorder *recorder, bool last,
                 struct error *err)
{
    bool ok = retained_rows_settle(&collector->rows, err);

    collector->due_ns = collector->due_round = UINT64_MAX;
    for (size_t i = 0; i < collector->subjects.count; i++)
        ok &= tend_subject(collector, collector->subjects.items[i], recorder, last,
                           ok ? err : &(struct error){ 0 });
    return ok;
}

bool collector_tend(struct collector *collector, struct recorder *recorder, struct error *err)
{
    if (!collector || collector->due_ns == UINT64_MAX ||
        (collector->rows.rounds < collector->due_round && clock_now_ns() < collector->due_ns))
        return true;
    return tend(collector, recorder, false, err);
}

bool collector_finish(struct collector *collector, struct recorder *recorder, struct error *err)
{
    return !collector || collector->due_ns == UINT64_MAX || tend(collector, recorder, true, err);
}

bool collector_follow(struct collector *collector, const word_list *others,
                      struct recorder *recorder, struct error *err)
{
    if (!collector)
        return true;
    words_free(&collector->others);
    if (others)
        words_add_all(&collector->others, others);
    return retained_rows_suffice(&collector->rows, &collector->others) ||
           (collector_finish(collector, recorder, err) &&
            retained_rows_start(&collector->rows, &collector->others, err));
}
