/*
 * Who runs when. At one tick the order is: the interval closes; `every` and `when` rules run, and
 * then `on` rules, each in the order of the file; then the body. After that `now` moves on.
 */
#pragma once

#include "pdu/lang/runtime/state.h"

enum turn {
    TURN_TAKEN,   /* there is more to do at once */
    TURN_STARVED, /* it waits for the link, the host or the horizon */
    TURN_OVER,
};

struct schedule *schedule_new(struct runtime *runtime);
void schedule_free(struct schedule *schedule);

/* The body starts as soon as `now` has caught up with the DCU's cursor. */
void schedule_enter(struct schedule *schedule, const struct routine *body);
/* Works until the machine's budget is spent. */
enum turn schedule_turn(struct schedule *schedule, uint64_t horizon);
/* As those of the runtime. */
void schedule_end(struct schedule *schedule);
void schedule_cancel(struct schedule *schedule);

struct active_rules *schedule_active_rules(struct schedule *schedule);
bool schedule_is_idle(const struct schedule *schedule);
bool schedule_is_over(const struct schedule *schedule);
/* Where the body stands; without a script while it is not running. */
struct place schedule_place(const struct schedule *schedule);
