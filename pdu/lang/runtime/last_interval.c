#include "pdu/lang/runtime/last_interval.h"

#include <string.h>

static int compare_names(const void *first, const void *second)
{
    return strverscmp(((const struct account *)first)->name,
                      ((const struct account *)second)->name);
}

struct account *ledger_find(const struct ledger *ledger, const char *name)
{
    struct account key = { .name = memory_text(name) };
    struct account *found = ledger->accounts.count ? tree_find(&ledger->by_name, &key) : NULL;

    free(key.name);
    return found;
}

struct account *ledger_account(struct ledger *ledger, const char *name)
{
    struct account *account = ledger_find(ledger, name);

    if (account)
        return account;
    account = NEW(struct account);
    account->name = memory_text(name);
    ledger->by_name.compare = compare_names;
    tree_add(&ledger->by_name, account);
    ARRAY_PUSH(ledger->accounts, account);
    return account;
}

static int compare_places(const void *first, const void *second)
{
    return compare_names(*(struct account *const *)first, *(struct account *const *)second);
}

void ledger_sort(struct ledger *ledger)
{
    qsort(ledger->accounts.items, ledger->accounts.count, sizeof(struct account *), compare_places);
}

static void free_account(void *item)
{
    free(((struct account *)item)->name);
    free(item);
}

void ledger_free(struct ledger *ledger)
{
    tree_free(&ledger->by_name, free_account);
    free(ledger->accounts.items);
    free(ledger->live_nodes.items);
}
