/* The frames themselves, and what they share. Only frames/ needs this. */
#pragma once

#include "frames/screen.h"

extern const struct frame_class activity_frame, history_frame, state_frame, spectrum_frame,
    wordmap_frame, activity_setup_frame, history_setup_frame, state_setup_frame,
    spectrum_setup_frame, probes_frame, panel_frame, library_frame, utility_frame, playback_frame,
    diagnostics_frame, program_frame;
/* Frame 1, unless it shows the bars. */
extern const struct frame_class overview_frame;
/* Sets the waveform on the worst hang, if there is one and the source can be read there. */
bool overview_frame_open_hang(struct screen *screen);
/* Stands in for the frames that need wires, while a diskette is played. */
extern const struct frame_class unwired_frame;
/* The same on a fleet. */
extern const struct frame_class nodes_frame;

/* Stands in for frame 3 while that shows the waveform. */
extern const struct frame_class wave_frame;

/* False, with a message, if the target cannot be shown. */
bool wave_frame_open(struct screen *screen, const struct wave_target *target);
/* Unless someone has, it chooses rows and a time. */
void wave_frame_load(struct screen *screen);
/* The rows that the model's overview, and the moments of its displays, lead to, the likeliest
 * first. */
void wave_frame_list_rows(const struct model *model, word_list *out);
void wave_frame_next_worst(struct screen *screen, bool back);
/* TICK_NEVER is the latest. */
void wave_frame_visit_alert(struct screen *screen, uint64_t tick);

/* Orders the present display with one option changed. */
void frame_set_option(struct screen *screen, enum display_option option, const char *value);
void frame_next_display(struct screen *screen);
/* A click on its picture. */
void frame_pick(struct screen *screen, const struct spot *spot);

/* A key, while the program is being typed in. */
void program_frame_press(struct screen *screen, uint32_t key);
void program_frame_free(struct screen *screen);

void draft_clear(struct panel_draft *draft);
/* Opens the Panel frame on a definition, or for NULL on a new one. */
void panel_frame_open(struct screen *screen, const struct definition *definition);

/* A previewed signal's level, duty, pulses and recent past, in one row; and their headings. */
void preview_draw(struct area row, const struct station *station, const char *name);
void preview_draw_headings(struct area row, const struct station *station);

/* The list of diskettes. diskette_list_labelled() takes the text that diskette_list_act() asked
 * for. */
void diskette_list_load(struct screen *screen);
bool diskette_list_act(struct screen *screen, enum action action);
void diskette_list_labelled(struct screen *screen);
void diskette_list_draw(struct screen *screen, struct area area);
