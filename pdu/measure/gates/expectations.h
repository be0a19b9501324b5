/* --expect: every result is held against the expectations that are about it. */
#pragma once

#include "pdu/measure/evidence/collector.h"
#include "pdu/measure/gates/gates.h"

struct expectations;

/* All are borrowed. The gates get one for each expectation, and any collector the failures. */
struct expectations *expectations_new(struct gates *gates, struct origin *origin,
                                      struct collector *collector);
void expectations_free(struct expectations *expectations);

/* With `take` NULL, nobody hears. */
struct failure_listener {
    void (*take)(void *context, struct failure_note failure);
    void *context;
};

/* It hears of each failure as it comes, in place of any collector. */
void expectations_listen(struct expectations *expectations, struct failure_listener listener);

/* Of the results of that plan; for NULL, of all that have the field. */
bool expectations_add(struct expectations *expectations, const word_list *texts,
                      const struct plan *plan, struct error *err);
/* That each is about something which one of these plans measures, or may come to. */
bool expectations_check(const struct expectations *expectations, struct plan *const *plans,
                        size_t count, struct error *err);
/*
 * Some results cannot tell a quiet line from an unknown one. This has the unknown time of their
 * signals counted beside them, so call it after the last plan has been added.
 */
void expectations_follow(struct expectations *expectations, struct plan *const *plans,
                         size_t count);
/* Adds the first signals that they are about. False if there are no expectations. */
bool expectations_list_signals(const struct expectations *expectations, word_list *out);
void expectations_take(struct expectations *expectations, const struct plan *plan,
                       const struct record *record);
/* Tells the gates. Each signal of these plans must have been tested, beside those that were seen.
 */
void expectations_conclude(struct expectations *expectations, struct plan *const *plans,
                           size_t count);
