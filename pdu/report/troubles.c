#include "pdu/report/troubles.h"

#include <string.h>

#include "frames/overview/overview.h"
#include "pdu/report/table.h"
#include "signals-lib/hierarchy.h"
#include "signals-lib/measurements/spectrum.h"

enum { ALERTS_SHOWN = 5, OTHERS_TOLD = 3 };

typedef ARRAY(const struct kept_moment *) moment_refs;

static int compare_ranks(const void *first, const void *second)
{
    const struct kept_moment *a = *(const struct kept_moment *const *)first;
    const struct kept_moment *b = *(const struct kept_moment *const *)second;

    return moment_ranks_before(a, b) ? -1 : moment_ranks_before(b, a);
}

/* Those of one kind and subject, the worst first. The caller frees the items. */
static moment_refs moments_of(const kept_moment_list *moments, enum moment_kind kind,
                              const char *subject)
{
    moment_refs found = { 0 };

    for (size_t i = 0; i < moments->count; i++)
        if (moments->items[i].kind == kind && strcmp(moments->items[i].subject, subject) == 0)
            ARRAY_PUSH(found, &moments->items[i]);
    if (found.count > 1)
        qsort(found.items, found.count, sizeof(const struct kept_moment *), compare_ranks);
    return found;
}

/* It takes the text over. Where there is a moment, that tells the time. */
static struct trouble *add(struct report *report, enum trouble_kind kind, const char *subject,
                           char *text, const struct kept_moment *moment)
{
    ARRAY_PUSH(report->troubles, { kind, memory_text(subject), text, .moment = moment,
                                   .at = moment ? moment->time.start : TICK_NEVER });
    return &report->troubles.items[report->troubles.count - 1];
}

/* "Also at 1.2 s and 3.4 s." With `timing`, each has its length. */
static char *others_text(const struct report *report, const moment_refs *refs,
                         const struct kept_moment *shown, const struct timing *timing)
{
    struct buffer text = { 0 };
    size_t told = 0;

    for (size_t i = 0; i < refs->count && told < OTHERS_TOLD; i++) {
        const struct kept_moment *other = refs->items[i];

        if (other == shown || (timing && other->unfinished))
            continue;
        buffer_add_text(&text, told++ > 0 ? ", " : timing ? "Next: " : "Also ");
        if (timing)
            buffer_printf(&text, "%s ",
                          spectrum_label(timing->plan, timing->base, (double)other->rank, 4).text);
        buffer_printf(&text, "at %s", report_moment(report->contents, other->time.start).text);
    }
    buffer_add_text(&text, told > 0 ? "." : "");
    return buffer_text(&text);
}

static void find_failures(struct report *report, const kept_moment_list *moments)
{
    struct tree seen = { 0 };

    for (size_t i = 0; i < moments->count; i++) {
        const struct kept_moment *moment = &moments->items[i];

        if ((moment->kind != MOMENT_FAILURE && moment->kind != MOMENT_EXPECT) ||
            !tree_add_text(&seen, moment->subject))
            continue;

        moment_refs all = moments_of(moments, moment->kind, moment->subject);
        const struct kept_moment *worst = all.items[0];
        struct trouble *trouble =
            add(report, TROUBLE_FAILURE, worst->subject, memory_text(worst->text), worst);

        trouble->others = others_text(report, &all, worst, NULL);
        if (worst->kind == MOMENT_EXPECT)
            trouble->at = worst->time.end;
        free(all.items);
    }
    tree_free(&seen, free);
}

/* One that ran was kept with the length that it had then. Its own clock's cycles are no ticks. */
static const struct kept_moment *find_duration(const moment_refs *all, const struct timing *timing,
                                               struct elapsed worst)
{
    for (size_t i = 0; i < all->count; i++)
        if (plan_is_clocked(timing->plan) ? all->items[i]->rank == worst.length
                                          : all->items[i]->time.start == worst.began)
            return all->items[i];
    return NULL;
}

static char *duration_text(const struct timing *timing, struct elapsed worst,
                           const struct kept_moment *moment)
{
    const struct spectrum *total = &timing->total;
    double median = total->count > 1 ? (double)spectrum_percentile(total, 500) : 0;
    struct buffer text = { 0 };

    buffer_add_text(&text,
                    spectrum_is_unfinished(total)
                        ? spectrum_unfinished_label(total, timing->base).text
                        : spectrum_label(timing->plan, timing->base, (double)worst.length, 6).text);
    if (moment && *moment->text)
        buffer_printf(&text, ", for %s", moment->text);
    if (total->count > 1)
        buffer_printf(&text, "; the median of all %s is %s", units_grouped(total->count).text,
                      spectrum_label(timing->plan, timing->base, median, 3).text);
    return buffer_text(&text);
}

/* By the overview's rule. A machine may stay in a state for as long as it likes. */
static enum trouble_kind judge(const struct timing *timing)
{
    const struct plan *plan = timing->plan;
    const struct column *column = plan->columns.items;
    bool inner = !timing->paired && hierarchy_last_part(column->name) != column->name;

    if (spectrum_is_of_duties(plan) || (column->word && !timing->paired))
        return TROUBLE_WORST;
    if (overview_judge_durations(&timing->total, column->was_bus || inner, inner) != FAULT_NONE)
        return TROUBLE_HANG;
    return spectrum_is_unfinished(&timing->total) ? TROUBLE_UNFINISHED : TROUBLE_WORST;
}

/* Those that stand out the most from their like come first. */
static double excess_of(const struct timing *timing)
{
    const struct spectrum *total = &timing->total;

    return total->count > 0
               ? quotient_to_double(total->max, MAX(spectrum_percentile(total, 900), 1))
               : 0;
}

static int compare_excesses(const void *a, const void *b)
{
    const struct timing *const *first = a;
    const struct timing *const *second = b;
    double difference = excess_of(*second) - excess_of(*first);

    return difference != 0 ? COMPARE(difference, 0) : strcmp((*first)->name, (*second)->name);
}

static void add_duration(struct report *report, const kept_moment_list *moments,
                         const struct timing *timing, enum trouble_kind kind)
{
    struct elapsed worst;

    if (!spectrum_worst(&timing->total, &worst) || judge(timing) != kind)
        return;

    moment_refs all = moments_of(moments, MOMENT_WORST, timing->name);
    const struct kept_moment *moment = find_duration(&all, timing, worst);
    struct trouble *trouble =
        add(report, kind, timing->name, duration_text(timing, worst, moment), moment);

    trouble->others = others_text(report, &all, moment, timing);
    if (!plan_is_clocked(timing->plan))
        trouble->at = worst.began;
    free(all.items);
}

static void find_durations(struct report *report, const kept_moment_list *moments,
                           enum trouble_kind kind)
{
    size_t count = report->timings.count;
    struct timing **sorted = memory_copy(report->timings.items, count * sizeof(struct timing *));

    if (count > 1)
        qsort(sorted, count, sizeof(struct timing *), compare_excesses);
    for (size_t i = 0; i < count; i++)
        add_duration(report, moments, sorted[i], kind);
    free(sorted);
}

static bool is_error(enum bus_error error)
{
    return error != BUS_OK && error != BUS_CUT;
}

static void find_errors(struct report *report, const kept_moment_list *moments)
{
    for (size_t i = 0; i < report->buses.count; i++) {
        const struct traffic *traffic = &report->buses.items[i].total.traffic;

        for (enum bus_error error = BUS_OK; error < BUS_ERRORS; error++) {
            if (!is_error(error) || traffic->counts[error] == 0)
                continue;

            char *subject = moment_error_subject(error, report->buses.items[i].name);
            moment_refs all = moments_of(moments, MOMENT_ERROR, subject);
            const struct kept_moment *first = all.count > 0 ? all.items[0] : NULL;
            char *text =
                memory_format("%s of %s transfers%s", units_grouped(traffic->counts[error]).text,
                              units_grouped(traffic_count(traffic)).text,
                              first && traffic->counts[error] > 1 ? "; this is the first" : "");

            add(report, TROUBLE_ERROR, subject, text, first)->others =
                others_text(report, &all, first, NULL);
            free(all.items);
            free(subject);
        }
    }
}

/* Those that only repeat an earlier one's text are left to the table. */
static void find_alerts(struct report *report, const kept_moment_list *moments)
{
    moment_refs all = moments_of(moments, MOMENT_ALERT, "");
    struct tree seen = { 0 };

    for (size_t i = 0, shown = 0; i < report->alerts.count && shown < ALERTS_SHOWN; i++) {
        const struct report_alert *alert = &report->alerts.items[i];
        const struct kept_moment *moment = NULL;

        if (!tree_add_text(&seen, alert->text))
            continue;
        for (size_t j = 0; !moment && j < all.count; j++)
            moment = all.items[j]->time.start == alert->tick ? all.items[j] : NULL;
        add(report, TROUBLE_ALERT, alert->text, memory_text(""), moment)->at = alert->tick;
        shown++;
    }
    tree_free(&seen, free);
    free(all.items);
}

void troubles_find(struct report *report, const kept_moment_list *moments)
{
    find_failures(report, moments);
    find_durations(report, moments, TROUBLE_HANG);
    find_errors(report, moments);
    find_alerts(report, moments);
    find_durations(report, moments, TROUBLE_UNFINISHED);
    find_durations(report, moments, TROUBLE_WORST);
}

void troubles_free(trouble_list *troubles)
{
    for (size_t i = 0; i < troubles->count; i++) {
        free(troubles->items[i].subject);
        free(troubles->items[i].text);
        free(troubles->items[i].others);
    }
    free(troubles->items);
}

const char *trouble_kind_name(enum trouble_kind kind)
{
    static const char *const names[] = {
        [TROUBLE_FAILURE] = "Failed",        [TROUBLE_HANG] = "Hang",
        [TROUBLE_UNFINISHED] = "Unfinished", [TROUBLE_ERROR] = "Error",
        [TROUBLE_ALERT] = "Alert",           [TROUBLE_WORST] = "Worst",
    };

    return names[kind];
}

void troubles_add_summary(const struct report *report, struct buffer *out)
{
    static const char *const nouns[TROUBLE_WORST] = {
        [TROUBLE_FAILURE] = "failed expectation",
        [TROUBLE_HANG] = "hang",
        [TROUBLE_UNFINISHED] = "unfinished duration",
        [TROUBLE_ERROR] = "bus error",
        [TROUBLE_ALERT] = "alert",
    };
    uint64_t counts[TROUBLE_WORST + 1] = { 0 };
    const char *comma = "";

    for (size_t i = 0; i < report->troubles.count; i++)
        counts[report->troubles.items[i].kind]++;
    counts[TROUBLE_ALERT] = report->alert_count;
    counts[TROUBLE_ERROR] = 0;
    for (size_t i = 0; i < report->buses.count; i++)
        counts[TROUBLE_ERROR] += traffic_errors(&report->buses.items[i].total.traffic);
    for (size_t kind = 0; kind < COUNT_OF(nouns); kind++) {
        if (counts[kind] == 0)
            continue;
        buffer_printf(out, "%s%s %s%s", comma, units_grouped(counts[kind]).text, nouns[kind],
                      counts[kind] > 1 ? "s" : "");
        comma = ", ";
    }
}
