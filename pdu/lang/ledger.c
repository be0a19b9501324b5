#include "pdu/lang/ledger.h"

#include <string.h>

struct account *ledger_find(const struct ledger *ledger, const char *name)
{
    for (size_t i = 0; i < ledger->accounts.count; i++)
        if (strcmp(ledger->accounts.items[i]->name, name) == 0)
            return ledger->accounts.items[i];
    return NULL;
}

struct account *ledger_open(struct ledger *ledger, const char *name)
{
    struct account *account = NEW(struct account);

    account->name = memory_text(name);
    ARRAY_PUSH(ledger->accounts, account);
    return account;
}

struct account *ledger_account(struct ledger *ledger, const char *name)
{
    struct account *account = ledger_find(ledger, name);

    return account ? account : ledger_open(ledger, name);
}

void ledger_free(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        free(ledger->accounts.items[i]->name);
        free(ledger->accounts.items[i]);
    }
    free(ledger->accounts.items);
}
