/*
 * The PDU's copy of a source's catalogue, and the look-up of names in it. Vectors stay one entry
 * each, so a dump with millions of bits costs little. A repeated name gets #2, #3 and so on.
 */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "isa/record.h"
#include "signals-lib/names/value_names.h"

struct probes;

/* One bit of one entry; bit 0 is the least significant. */
struct pin {
    uint32_t entry, bit;
};

typedef ARRAY(struct pin) pin_list;

struct probes *probes_new(void);
void probes_free(struct probes *probes);
/* Copies a probe record's entry. Its name can be found once probes_index() has been called. */
void probes_add(struct probes *probes, const struct probe *probe);
void probes_index(struct probes *probes);
/* Takes a name record's name, whether or not its vector has been added. */
void probes_name_value(struct probes *probes, uint32_t id, uint64_t value, const char *text);
/* The names that the source has for an entry's values, or NULL; borrowed. */
struct value_names *probes_value_names(const struct probes *probes, const struct probe *probe);
/* The entry of texts whose table this is, and which may gain more of them; or NULL. */
const struct probe *probes_find_text(const struct probes *probes, const struct value_names *names);

size_t probes_entry_count(const struct probes *probes);
/* Borrowed. A name such as "a[3]" has become bit 3 of a vector "a". */
const struct probe *probes_entry(const struct probes *probes, size_t entry);
/* What the DCU knows it by. Names of one net share that. */
uint32_t probes_id(const struct probes *probes, struct pin pin);
/* Whether its program has ended, as a later entry says. */
bool probes_is_gone(const struct probes *probes, size_t entry);
/* How many wires there are: each bit of a vector counts. */
uint64_t probes_pin_count(const struct probes *probes);
/* Steps through them as declared. Start from PIN_BEFORE_FIRST; false after the last. */
bool probes_next(const struct probes *probes, struct pin *pin);
/* The same for all probes of some kinds, a bit each, even those that have gone. */
bool probes_next_of(const struct probes *probes, unsigned kinds, struct pin *pin);
#define PIN_BEFORE_FIRST ((struct pin){ UINT32_MAX, 0 })

/* Puts the probe's whole name in place of what `out` held, and returns that text. */
const char *probes_name(const struct probes *probes, struct pin pin, struct buffer *out);
/* The same for an entry: a vector has its range, as in "top.addr[31:0]". */
const char *probes_entry_name(const struct probes *probes, size_t entry, struct buffer *out);

/* Adds the one probe, or the bits of the vector, most significant first, of exactly this name. */
bool probes_find(const struct probes *probes, const char *name, pin_list *out);
/*
 * The one name that matches when case, leading scopes and backslashes are ignored, or whose probe
 * has this as its other name; for the caller to free. Of several that are all one net, it is the
 * shortest. Else NULL, and *err names the candidates, with `*several` set, or the nearest names.
 * Those take long to find, so `err` may be NULL.
 */
char *probes_find_loosely(const struct probes *probes, const char *name, bool *several,
                          struct error *err);
