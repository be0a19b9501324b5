/* Fulfils a waveform pane's wishes from an origin, one question at a time, and never waits. */
#pragma once

#include "frames/wave/wave_pane.h"
#include "pdu/measure/waves/viewer.h"

struct wave_feed;

/* It borrows the origin. A printed pane leads it, as viewer_open() says. */
struct wave_feed *wave_feed_open(struct origin *origin, struct wave_pane *pane, struct error *err);
/* The pane keeps its picture. */
void wave_feed_close(struct wave_feed *feed);

/* Gives the pane a copy of those rows. On failure it keeps the ones that it had. */
bool wave_feed_set_rows(struct wave_feed *feed, const struct display *rows, struct error *err);
/*
 * Sets `*changed` if the picture has, and returns when to call it again, unless `watch` wakes.
 * While it is `held`, the pane gets no newer data. What fails is told in the pane.
 */
uint64_t wave_feed_step(struct wave_feed *feed, bool held, bool *changed, struct pollfd watch[2]);
/* Whether it has all that the pane wishes for, or will get. */
bool wave_feed_is_idle(const struct wave_feed *feed);
/* In place of a step while the pane is out of sight: only the index is read on. */
uint64_t wave_feed_rest(struct wave_feed *feed, struct pollfd watch[2]);

/* As viewer_index() and viewer_index_progress(). */
void wave_feed_index(struct wave_feed *feed, const word_list *signals);
bool wave_feed_has_index(const struct wave_feed *feed);
double wave_feed_index_progress(const struct wave_feed *feed);
