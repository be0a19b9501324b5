/* Gives signals and words their meaning on one source, as nodes of a circuit. */
#pragma once

#include "signals-lib/circuit.h"
#include "signals-lib/library.h"

/* What names and times mean. The library and the notes may be NULL. */
struct scope {
    const struct probes *probes;
    const struct library *library;
    struct timebase timebase;
    const struct notes *notes;
    bool growing; /* more probes may come */
};

/* A signal has one bit. A word has up to 64, the most significant first. A sensor has one node. */
struct value {
    uint16_t bits[ISA_WORD_BITS];
    size_t width;
    bool word, sensor;
    bool derived; /* a sensor that has a value each interval, but no readings */
};

struct compiler;

/* It remembers what it has compiled, so it must not outlive a sweep of the circuit. */
struct compiler *compiler_new(const struct scope *scope, struct circuit *circuit);
void compiler_free(struct compiler *compiler);

/* `text` is exactly a probe's or a library signal's name, or else an expression. */
bool compiler_value(struct compiler *compiler, const char *text, struct value *out,
                    struct error *err);
/* The same, where only one bit will do. */
bool compiler_signal(struct compiler *compiler, const char *text, uint16_t *out, struct error *err);

/* The same, for a signal or a sensor; `text` may also be a formula. */
bool compiler_quantity(struct compiler *compiler, const char *text, struct value *out,
                       struct error *err);

/* The companion, such as NAME.id, of the probe that `name` means; borrowed, and NULL for none. */
const struct probe *scope_find_companion(const struct scope *scope, const char *name,
                                         const char *suffix);
/* The one probe that `name` means, exactly or loosely; borrowed. */
const struct probe *scope_find_probe(const struct scope *scope, const char *name,
                                     struct error *err);
/* Whether a probe, a vector or a library signal has exactly this name. */
bool scope_has_name(const struct scope *scope, const char *name);
/* Whether `text` is a pattern: it has * or ? outside quotes, and is no probe's name. */
bool scope_is_pattern(const struct scope *scope, const char *text);
/* Whether `text` means a sensor, or is a formula that can be measured. */
bool scope_is_sensor(const struct scope *scope, const char *text);
/* Compiles into a scratch circuit, only to see whether it can. `out` may be NULL. */
bool scope_check(const struct scope *scope, const char *text, bool one_bit, struct value *out,
                 struct error *err);
