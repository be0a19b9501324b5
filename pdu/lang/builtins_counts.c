/* duty(), pulses() and value(): what the ledger has of the interval that ended last. */
#include <math.h>
#include <string.h>

#include "pdu/lang/nodes.h"

/* Before the first interval, and in a gap, there is none. */
static struct datum quantity_of(const struct account *account, const struct builtin *builtin)
{
    const struct count *count = &account->count;

    if (!account->covered || (count->sensor && isnan(count_value(count))))
        return DATUM_NONE;
    if (count->sensor)
        return DATUM_REAL(count_value(count));
    if (builtin->name[0] == 'p')
        return DATUM_WHOLE(count->pulses);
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
            fleet_matches(nodes_fleet(call->runtime->nodes), pattern, account->name))
            datum_add(list, quantity_of(account, call->builtin));
    }
    return list;
}

static bool look_up(struct call *call, struct datum what, struct datum *out)
{
    struct runtime *runtime = call->runtime;
    struct signal *signal = signals_of(runtime->signals, what, call->err);

    if (!signal)
        return false;
    if (!signal->account)
        signal->account = ledger_find(&runtime->ledger, signal->text);
    if (signal->account && !fits(signal->account, call->builtin))
        return FAIL(call->err, "\"%.200s\" is a %s", signal->text,
                    signal->account->sensor ? "sensor; see value()" : "signal; see duty()");
    bool is_pattern = strpbrk(signal->text, "*?") || *signal->text == '@';

    if (!signal->account && !is_pattern && runtime->nodes) { /* its node may yet come */
        *out = DATUM_NONE;
        return true;
    }
    if (!signal->account && !is_pattern)
        return FAIL(call->err,
                    "\"%.200s\" was not counted in the last interval; write it out somewhere in "
                    "the program, or define it with signal",
                    signal->text);
    *out =
        signal->account ? quantity_of(signal->account, call->builtin) : match(call, signal->text);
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
