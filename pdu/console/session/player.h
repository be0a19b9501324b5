/*
 * Plays a diskette into a model of its own, which the frames show in place of the live one. All
 * entries up to the cursor have been applied. A seek reads only so much of what comes before as
 * fills the history, so it is quick on a diskette of any length.
 */
#pragma once

#include "frames/screen.h"
#include "pdu/measure/playback.h"

struct player;

/*
 * Takes the origin over, and keeps `shown` up to date until it is closed. `follow` watches a
 * diskette that is being written.
 */
struct player *player_new(struct origin *origin, bool follow, struct playback *shown);
void player_close(struct player *player);
struct origin *player_origin(const struct player *player);

/* Reads for a few milliseconds at most. Returns when to call it again; sets *changed if it did. */
uint64_t player_step(struct player *player, bool *changed);

/* From the start. It opens on the whole run, unless it follows. */
void player_play(struct player *player);
void player_toggle(struct player *player);
/* A number, or max. */
bool player_set_speed(struct player *player, const char *text, struct error *err);
/* A time on the source's axis; start, end, earlier, later; or all, for all of it from the start. */
bool player_seek(struct player *player, const char *where, struct error *err);
/* To the next time at which there is more than a state, or the one before. */
void player_nudge(struct player *player, bool back);

/* Goes to a match. `*hit` is the reading that it is in, or NULL. */
bool player_find(struct player *player, enum search_kind kind, const char *text,
                 const struct reading **hit, struct error *err);
bool player_find_again(struct player *player, bool back, const struct reading **hit,
                       struct error *err);
/* Puts a display of what was recorded in the place of `old`, or for NULL, after the others. */
bool player_show(struct player *player, const struct reading *old, const struct display *display,
                 struct error *err);
