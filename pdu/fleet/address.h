/* Where a fleet is: nats://HOST[:PORT][,HOST[:PORT]...][,fleet=NAME][,since=TIME]. */
#pragma once

#include "base/words.h"

enum { ADDRESS_NAME_BYTES = 64 };

struct address {
    word_list servers; /* as URLs */
    char fleet[ADDRESS_NAME_BYTES + 1];
    uint64_t since_ns; /* how far back a viewer starts */
};

bool address_is_fleet(const char *source);
/* Whether it is one with a `since`. */
bool address_looks_back(const char *source);
/* On failure there is nothing to free. */
bool address_parse(const char *text, struct address *out, struct error *err);
void address_free(struct address *address);

/* Refuses a word that is a URL, or has a fleet's, with credentials, without repeating them. */
bool address_check_secrets(const char *word, struct error *err);
/* The name of a fleet, node, group or replica, which becomes part of a subject or a file's name. */
bool address_check_name(const char *name, struct error *err);
