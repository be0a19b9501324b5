/* Gives signals and words their meaning on one source, as nodes of a circuit. */
#pragma once

#include "signals-lib/node_word.h"
#include "signals-lib/scope.h"

struct compiler;

/* It remembers what it has compiled, so it must not outlive a sweep of the circuit. */
struct compiler *compiler_new(const struct scope *scope, struct circuit *circuit);
void compiler_free(struct compiler *compiler);

/* `text` is exactly a probe's or a library signal's name, or else an expression. */
bool compiler_wide_value(struct compiler *compiler, const char *text, struct node_word *out,
                         struct error *err);
/* The same, for what a state can hold: a real too, as sensors_take_bits() gives it. */
bool compiler_line(struct compiler *compiler, const char *text, struct node_word *out,
                   struct error *err);
/* As the first, of up to ISA_WORD_BITS. */
bool compiler_value(struct compiler *compiler, const char *text, struct node_word *out,
                    struct error *err);
/* The same, where only one bit will do. */
bool compiler_signal(struct compiler *compiler, const char *text, uint16_t *out, struct error *err);

/* The same, for its events: a word that has a strobe will also do. */
bool compiler_event(struct compiler *compiler, const char *text, uint16_t *out, struct error *err);

/* The same, for a sensor too; `text` may also be a formula. */
bool compiler_quantity(struct compiler *compiler, const char *text, struct node_word *out,
                       struct error *err);

/* From now on its --names or --elf serve comparisons. It is borrowed. */
void compiler_take_display(struct compiler *compiler, const struct display *display);
/* Whether some comparison has taken a name from those. */
bool compiler_has_used_names(const struct compiler *compiler);
/*
 * Gives them to the word that was so compared, and to the display's `sole` word, unless a list has
 * turned out to be another's. Tables last as long as the compiler.
 */
bool compiler_give_names(struct compiler *compiler, struct node_word *word, bool sole,
                         struct error *err);
/* What results show in place of a word's `names`: under --by line, its source lines. */
struct value_names *compiler_shown_names(const struct compiler *compiler,
                                         struct value_names *names);

/* Whether `text` means a sensor, or is a formula that can be measured. */
bool scope_is_sensor(const struct scope *scope, const char *text);
/* Whether `text` is a bus, or the name of one; and not one of its fields. */
bool scope_is_bus(const struct scope *scope, const char *text);
/* Compiles into a scratch circuit, only to see whether it can. `out` may be NULL. */
bool scope_check(const struct scope *scope, const char *text, bool one_bit, struct node_word *out,
                 struct error *err);
