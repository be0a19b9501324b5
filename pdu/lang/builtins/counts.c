/* duty(), pulses() and value(): what the ledger has of the interval that ended last. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "pdu/lang/runtime/state.h"
#include "pdu/measure/nodes.h"

/* Before the first interval, and in a gap, there is none. Pulses count only once. */
static struct datum quantity_of(const struct account *account, const struct builtin *builtin)
{
    const struct count *count = &account->count;

    if (!account->covered || (count->sensor && isnan(count_value(count))))
        return DATUM_NONE;
    if (count->sensor)
        return DATUM_REAL(count_value(count));
    if (builtin->name[0] == 'p')
        return account->held ? DATUM_NONE : DATUM_WHOLE(count->pulses);
    return DATUM_REAL(quotient_to_double(count->active, account->covered));
}

/* A share of time can come from either, so only pulses() and value() choose. */
static bool fits(const struct account *account, const struct builtin *builtin)
{
    return builtin->name[0] == 'd' || account->sensor == (builtin->name[0] == 'v');
}

static struct datum match(const struct call *call, const char *pattern)
{
    const struct ledger *ledger = &call->runtime->ledger;
    struct datum list = datum_list();

    for (size_t i = 0; i < ledger->accounts.count; i++) {
        const struct account *account = ledger->accounts.items[i];

        if (account->matchable && !account->absent && fits(account, call->builtin) &&
            nodes_match(call->runtime->origin, pattern, account->name))
            datum_add(list, quantity_of(account, call->builtin));
    }
    return list;
}

/* A pattern from a variable must not pass for one that matches fewer probes than it does. */
static bool check_pattern(const struct call *call, const struct signal *pattern)
{
    const struct runtime *runtime = call->runtime;
    const struct ledger *ledger = &runtime->ledger;
    bool counted = runtime->uses.counts_all;
    bool matches = origin_can(runtime->origin, ORIGIN_NODES) || runtime->info->growing;

    for (size_t i = 0; i < runtime->uses.counted.count; i++)
        counted |= runtime->uses.counted.items[i] == pattern;
    for (size_t i = 0; !matches && i < ledger->accounts.count; i++)
        matches = ledger->accounts.items[i]->matchable &&
                  text_matches(pattern->text, ledger->accounts.items[i]->name);
    if (!counted)
        return FAIL(call->err,
                    "this source has too many probes to count them all; write the pattern "
                    "\"%.200s\" out in the call",
                    pattern->text);
    return matches ||
           FAIL(call->err, "nothing matches \"%.200s\"; a pattern must match the whole name",
                pattern->text);
}

static struct account *find_recorded(const struct runtime *runtime, const char *name)
{
    const struct ledger *ledger = &runtime->ledger;
    struct recorded_scope scope = origin_recorded_scope(runtime->origin);
    word_list names = { 0 };

    for (size_t i = 0; i < ledger->accounts.count; i++)
        if (ledger->accounts.items[i]->matchable)
            ARRAY_PUSH(names, ledger->accounts.items[i]->name);

    const char *full = recorded_find(&scope, &names, name, &(struct error){ 0 });

    free(names.items);
    return full ? ledger_find(ledger, full) : NULL;
}

static struct account *find_account(const struct runtime *runtime, const char *name)
{
    struct account *account = ledger_find(&runtime->ledger, name);
    bool defined = library_find(runtime->library, name) != NULL;

    if (!runtime->wires && !strpbrk(name, "*?") && (!account || (defined && account->matchable)))
        return find_recorded(runtime, name);

    char *full = account || !runtime->wires || defined || strpbrk(name, "*?")
                     ? NULL
                     : probes_find_loosely(runtime->origin->scope->probes, name, &(bool){ false },
                                           &(struct error){ 0 });

    account = full ? ledger_find(&runtime->ledger, full) : account;
    free(full);
    return account;
}

static bool look_up(struct call *call, struct datum what, struct datum *out)
{
    struct runtime *runtime = call->runtime;
    struct signal *signal = signals_of(runtime->signals, what, call->err);

    if (!signal)
        return false;
    if (!signal->account)
        signal->account = find_account(runtime, signal->text);
    if (signal->account && !fits(signal->account, call->builtin))
        return FAIL(call->err, "\"%.200s\" is a %s", signal->text,
                    signal->account->sensor ? "sensor; see value()" : "signal; see duty()");
    if (signal->account) {
        *out = quantity_of(signal->account, call->builtin);
        return true;
    }

    bool is_pattern = strpbrk(signal->text, "*?") || *signal->text == '@';

    if (!is_pattern && origin_can(runtime->origin, ORIGIN_NODES)) { /* its node may yet come */
        *out = DATUM_NONE;
        return true;
    }
    if (!is_pattern)
        return FAIL(call->err,
                    "\"%.200s\" was not counted in the last interval; write it out somewhere in "
                    "the program, or define it with signal",
                    signal->text);
    if (!check_pattern(call, signal))
        return false;
    *out = match(call, signal->text);
    return true;
}

BUILTIN(counted)
{
    if (call->args[0].type != TYPE_LIST)
        return look_up(call, call->args[0], &call->result);
    call->result = datum_list();
    for (size_t i = 0; i < call->args[0].list->of.count; i++) {
        struct datum item;

        if (!look_up(call, call->args[0].list->of.items[i], &item))
            return false;
        datum_add(call->result, item);
    }
    return true;
}
