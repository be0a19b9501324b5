#include "pdu/measure/selection.h"

#include <string.h>

#include "base/text.h"
#include "pdu/measure/nodes.h"
#include "signals-lib/results/record_names.h"

struct wish {
    char *typed;
    char *name; /* the recorded one that it means; or NULL */
    bool pattern, met;
};

struct newcomer {
    size_t wish;
    size_t place; /* in the order of meeting; or 0, to go by name */
    struct member *member;
};

static int compare_picks(const void *first, const void *second)
{
    return COMPARE((uintptr_t)((const struct pick *)first)->from,
                   (uintptr_t)((const struct pick *)second)->from);
}

static int compare_members(const void *first, const void *second)
{
    return strverscmp(((const struct member *)first)->column.name,
                      ((const struct member *)second)->column.name);
}

static int compare_newcomers(const void *first, const void *second)
{
    const struct newcomer *a = first;
    const struct newcomer *b = second;

    return a->wish != b->wish     ? COMPARE(a->wish, b->wish)
           : a->place != b->place ? COMPARE(a->place, b->place)
                                  : compare_members(a->member, b->member);
}

static void free_pick(void *item)
{
    struct pick *pick = item;

    plan_free(pick->plan);
    free(pick->lines.items);
    free(pick->members.items);
    free(pick);
}

static void free_member(void *item)
{
    column_free(&((struct member *)item)->column);
    plan_free(((struct member *)item)->words);
    free(item);
}

static void forget_all(struct selection *selection)
{
    tree_free(&selection->picks, free_pick);
    tree_free(&selection->names, free_member);
    selection->columns.count = selection->members.count = selection->newcomers.count = 0;
}

void selection_free(struct selection *selection)
{
    forget_all(selection);
    for (size_t i = 0; i < selection->wishes.count; i++) {
        free(selection->wishes.items[i].typed);
        free(selection->wishes.items[i].name);
    }
    free(selection->wishes.items);
    free(selection->columns.items);
    free(selection->members.items);
    free(selection->newcomers.items);
}

/* Addresses that have been masked or summed can no longer be told apart. */
static bool can_be_named(const struct plan *recorded, const struct display *wanted)
{
    const struct column *word = plan_sole_word(recorded);

    return word && value_names_kind(word->names) == NAMES_OF_VALUES &&
           !display_gives_names(&recorded->display) &&
           !(wanted->options[DISPLAY_ELF] && recorded->display.options[DISPLAY_MASK]);
}

/* The nodes need not have the same bins: theirs are sorted into the display's. */
static bool answers(const struct selection *selection, const struct plan *recorded)
{
    struct recorded_scope scope = origin_recorded_scope(selection->origin);
    struct display wanted = selection->plan->display;

    if (scope.of_nodes)
        wanted.options[DISPLAY_BIN] = wanted.options[DISPLAY_BIN_START] = NULL;
    if (selection->renames && !can_be_named(recorded, &wanted))
        return false;
    if (selection->renames)
        wanted.options[DISPLAY_NAMES] = wanted.options[DISPLAY_ELF] =
            wanted.options[DISPLAY_WORD_BY] = NULL;
    return recorded_answers(&scope, &recorded->display, &wanted);
}

bool selection_rename(struct selection *selection, struct error *err)
{
    struct plan *plan = selection->plan;
    const struct column *sole = selection->renames ? plan_sole_word(plan) : NULL;

    return !sole || column_take_names(&plan->columns.items[sole - plan->columns.items],
                                      &plan->display, selection->origin->scope, err);
}

/* Finds what the names that mean nothing yet mean in these displays. Fails if one means several. */
static bool resolve(struct selection *selection, const struct plan *const *plans, size_t count,
                    struct error *err)
{
    struct recorded_scope scope = origin_recorded_scope(selection->origin);
    struct error several = { 0 };
    word_list names = { 0 };

    for (size_t i = 0; i < count; i++)
        for (size_t j = answers(selection, plans[i]) ? 0 : SIZE_MAX; j < plans[i]->columns.count;
             j++)
            ARRAY_PUSH(names, plans[i]->columns.items[j].name);
    for (size_t i = 0; !*several.text && i < selection->wishes.count; i++) {
        struct wish *wish = &selection->wishes.items[i];

        for (size_t j = 0; wish->pattern && j < names.count; j++)
            wish->pattern = strcmp(names.items[j], wish->typed) != 0;
        if (!wish->pattern && !wish->name)
            wish->name = memory_text(recorded_find(&scope, &names, wish->typed, &several));
    }
    free(names.items);
    return !*several.text || FAIL(err, "%s", several.text);
}

/* Of toggles, a name that is no bit's is a vector's. */
static void wish_for_bits(struct wish *wish)
{
    if (wish->pattern || wish->name)
        return;

    char *bits = memory_format("%s[*]", wish->typed);

    free(wish->typed);
    *wish = (struct wish){ .typed = bits, .pattern = true };
}

static bool means(const struct selection *selection, const struct wish *wish, const char *name)
{
    return wish->pattern ? nodes_match(selection->origin, wish->typed, name)
                         : wish->name && strcmp(wish->name, name) == 0;
}

/* NULL if it is new and nobody wants it. */
static struct member *enrol(struct selection *selection, const struct column *column)
{
    struct member *member = tree_find(&selection->names, &(struct member){ .column = *column });
    bool by_name = origin_can(selection->origin, ORIGIN_NODES) && plan_has_lines(selection->plan);

    if (member || selection->narrow)
        return member;
    for (size_t i = 0; i < selection->wishes.count; i++) {
        struct wish *wish = &selection->wishes.items[i];

        if (!means(selection, wish, column->name))
            continue;
        if (!member) {
            member = NEW(struct member);
            *member =
                (struct member){ .column = column_copy(column, column->name), .finest = { 0, 1 } };
            tree_add(&selection->names, member);
            ARRAY_PUSH(selection->members, member);
        }
        if (!wish->pattern || !member->matched)
            ARRAY_PUSH(selection->newcomers, { i, by_name ? 0 : selection->members.count, member });
        member->matched |= wish->pattern;
        wish->met = true;
    }
    return member;
}

static void copy_words(struct pick *pick, struct member *member)
{
    records_of(pick->from)->copy_words(pick->plan, pick->from);
    if (!member->words)
        member->words = plan_copy(pick->from);
}

static void choose_columns(struct selection *selection, struct pick *pick)
{
    struct ratio interval = plan_record_interval(pick->from);

    for (; pick->seen < plan_subject_count(pick->from); pick->seen++) {
        struct column column = pick->from->columns.items[pick->seen];
        struct member *member = enrol(selection, &column);

        if (!member || member->column.sensor != column.sensor ||
            (records_of(pick->from)->momentary && member->column.width != column.width))
            continue;
        if (interval.num && (!member->finest.num || ratio_compare(interval, member->finest) < 0))
            member->finest = interval;
        if (plan_has_lines(pick->from))
            column.first = pick->lines.count;
        ARRAY_PUSH(pick->plan->columns, column_copy(&column, column.name));
        ARRAY_PUSH(pick->members, member);
        ARRAY_PUSH(pick->lines, pick->seen);
        selection->plan->durations |= pick->from->durations;
        if (records_of(pick->from)->copy_words)
            copy_words(pick, member);
    }
}

const struct pick *selection_pick(struct selection *selection, const struct plan *recorded)
{
    if (selection->plans_freed != selection->origin->contents->plans_freed)
        tree_free(&selection->picks, free_pick);
    selection->plans_freed = selection->origin->contents->plans_freed;

    struct pick *pick = tree_find(&selection->picks, &(struct pick){ .from = recorded });

    if (!pick) {
        struct plan bare = *recorded;

        bare.unit = selection->plan->unit;
        bare.columns.count = 0;
        pick = NEW(struct pick);
        pick->from = recorded;
        pick->plan =
            selection->wishes.count && answers(selection, recorded) ? plan_copy(&bare) : NULL;
        tree_add(&selection->picks, pick);
    }
    if (pick->plan && pick->seen < plan_subject_count(recorded)) {
        resolve(selection, &recorded, 1, &(struct error){ 0 });
        choose_columns(selection, pick);
    }
    return pick;
}

/* What many nodes add up to has one column, which is called as it was asked for. */
void selection_grow(struct selection *selection)
{
    struct plan *plan = selection->plan;
    bool merges =
        !plan_has_lines(plan) && !records_of(plan)->momentary && !records_of(plan)->listed;

    if (selection->newcomers.count > 1)
        qsort(selection->newcomers.items, selection->newcomers.count, sizeof(struct newcomer),
              compare_newcomers);
    for (size_t i = 0; i < selection->newcomers.count && !(merges && plan->columns.count); i++) {
        struct member *member = selection->newcomers.items[i].member;
        const struct wish *wish = &selection->wishes.items[selection->newcomers.items[i].wish];
        const struct column *last =
            plan->columns.count ? &plan->columns.items[plan->columns.count - 1] : NULL;
        size_t had = plan->columns.count;
        bool typed = !wish->pattern || (merges && !selection->narrow);
        struct column column =
            column_copy(&member->column, typed ? wish->typed : member->column.name);

        column.entry = wish->pattern ? (uint32_t)plan->columns.count + 1 : 0;
        column.first = last ? last->first + last->width : 0;
        ARRAY_PUSH(plan->columns, column);
        ARRAY_PUSH(selection->columns, member);
        if (member->words)
            records_of(plan)->copy_words(plan, member->words);
        while (had < plan->columns.count)
            column_own_names(&plan->columns.items[had++]);
    }
    selection->newcomers.count = 0;
}

struct name_merge {
    struct selection *selection;
    const struct pick *pick;
};

/* Of a state, each column has its member. Any other display has them in order, with its key last.
 */
static void merge_name(void *context, size_t place, uint64_t value, const char *text)
{
    const struct name_merge *merge = context;
    const struct pick *pick = merge->pick;
    struct plan *plan = merge->selection->plan;

    for (size_t i = 0; i < plan->columns.count; i++) {
        bool last = i + 1 == plan->columns.count;
        bool same = !records_of(plan)->momentary &&
                    (place + 1 == pick->from->columns.count ? last : i == place && !last);

        for (size_t j = 0; records_of(plan)->momentary && j < pick->lines.count; j++)
            same |= pick->lines.items[j] == place &&
                    pick->members.items[j] == merge->selection->columns.items[i];
        if (same)
            column_merge_name(&plan->columns.items[i], value, text);
    }
}

void selection_learn_names(struct selection *selection, const struct pick *pick,
                           const struct record *record)
{
    if (selection->renames || !plan_has_names(pick->from))
        return;
    selection_grow(selection);
    record_names_each(pick->from, record, merge_name, &(struct name_merge){ selection, pick });
}

static bool has_all(const struct selection *selection, const struct plan *recorded)
{
    bool all = answers(selection, recorded);

    for (size_t i = 0; all && i < selection->wishes.count; i++) {
        all = false;
        for (size_t j = 0; !all && j < plan_subject_count(recorded); j++)
            all = means(selection, &selection->wishes.items[i], recorded->columns.items[j].name);
    }
    return all;
}

bool selection_narrow(struct selection *selection, const struct plan *recorded)
{
    struct plan *plan = selection->plan;

    resolve(selection, &recorded, 1, &(struct error){ 0 });
    if (!has_all(selection, recorded))
        return false;
    forget_all(selection);
    while (plan->columns.count > 0)
        column_free(&plan->columns.items[--plan->columns.count]);
    selection->narrow = false;
    selection_pick(selection, recorded);
    selection->narrow = true;
    selection_grow(selection);
    return true;
}

/* A state is of one display. So is whatever has one signal, or names none, unless nodes add up. */
bool selection_init(struct selection *selection, struct origin *origin, struct plan *plan,
                    const struct display *display, struct error *err)
{
    const struct contents *contents = origin->contents;
    bool of_nodes = origin_can(origin, ORIGIN_NODES);

    *selection = (struct selection){
        .origin = origin,
        .plan = plan,
        .picks = { .compare = compare_picks },
        .names = { .compare = compare_members },
        .narrow = records_of(plan)->momentary ||
                  (!of_nodes && !records_of(plan)->listed &&
                   (!plan_has_lines(plan) || plan->display.signals.count == 0)),
    };
    plan->open = of_nodes && plan_has_lines(plan);

    bool renames = !of_nodes && display_gives_names(&plan->display);

    for (size_t i = 0; renames && i < contents->plan_count; i++)
        renames = !answers(selection, contents->plans[i]);
    selection->renames = renames;
    for (size_t i = 0; display && i < MAX(display->signals.count, 1); i++) {
        const char *typed = display->signals.count ? display->signals.items[i] : "*";

        ARRAY_PUSH(selection->wishes, { .typed = memory_text(typed),
                                        .pattern = strpbrk(typed, "*?") || *typed == '@' });
    }
    if (!resolve(selection, (const struct plan *const *)contents->plans, contents->plan_count, err))
        return false;
    for (size_t i = 0; !of_nodes && measurement_of(plan)->plain_only && i < selection->wishes.count;
         i++)
        wish_for_bits(&selection->wishes.items[i]);
    for (size_t i = 0; selection->narrow && i < contents->plan_count; i++)
        if (selection_narrow(selection, contents->plans[i]))
            break;
    for (size_t i = 0; i < contents->plan_count; i++)
        selection_pick(selection, contents->plans[i]);
    return true;
}

static void explain_on_nodes(const struct selection *selection, const char *typed,
                             struct error *err)
{
    const struct contents *contents = selection->origin->contents;
    const char *example = "NODE/SIGNAL";
    struct suggestion near = { .typed = typed };

    for (size_t i = 0; i < contents->plan_count; i++) {
        for (size_t j = 0; j < contents->plans[i]->columns.count; j++) {
            const char *name = contents->plans[i]->columns.items[j].name;

            suggestion_consider(&near, name);
            if (strchr(name, '/') && strcmp(strchr(name, '/') + 1, typed) == 0)
                example = name;
        }
    }
    if (contents->plan_count == 0)
        error_set(err, "no node has published to %s lately", contents->source);
    else
        error_set(err,
                  "no node has published the %s of \"%.100s\", with those options; a fleet has "
                  "results, not wires, with names such as %.100s%s",
                  measurement_of(selection->plan)->name, typed, near.best ? near.best : example,
                  origin_can(selection->origin, ORIGIN_FLEET) ? " (\"pdu nodes\" lists them)" : "");
}

static void explain(const struct selection *selection, const char *typed, struct error *err)
{
    const struct contents *contents = selection->origin->contents;
    struct buffer list = { 0 };

    for (int alike = 1; alike >= 0; alike--) { /* those of its own kind first */
        for (size_t i = 0; i < contents->plan_count && list.size < sizeof err->text; i++) {
            char *text = display_text(&contents->plans[i]->display);

            if ((records_of(contents->plans[i]) == records_of(selection->plan)) == alike)
                buffer_printf(&list, "%s%.160s", list.size ? "; " : "", text);
            free(text);
        }
    }
    error_set(
        err,
        "%.200s holds results, not wires, and that %s of \"%.100s\" was not recorded; ask for "
        "one of these, or some of its signals: %s",
        contents->path, measurement_of(selection->plan)->name, typed, buffer_text(&list));
    buffer_free(&list);
}

bool selection_check(const struct selection *selection, struct error *err)
{
    for (size_t i = 0; i < selection->wishes.count; i++) {
        const struct wish *wish = &selection->wishes.items[i];

        if (wish->met)
            continue;
        (origin_can(selection->origin, ORIGIN_NODES) ? explain_on_nodes
                                                     : explain)(selection, wish->typed, err);
        return false;
    }
    return true;
}
