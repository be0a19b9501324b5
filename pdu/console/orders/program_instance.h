/* One runtime in the console: its source, where its words go, and what it asks the console for. */
#pragma once

#include "pdu/lang/runtime/runtime.h"

struct desk;

/* All zeros is none. */
struct program_instance {
    struct desk *desk;
    struct runtime *runtime;
    struct notes notes;
    char *source, *clock, *interval;
    word_list arguments;
    char *text;    /* of frame 16, as it was run */
    bool from_top; /* it reads the whole source by itself */
    bool in_step;  /* it keeps to the cursor of the displays */
    bool live;     /* its time is that of the diskette being recorded */
    bool is_prompt, stopping;

    char *order, *answer;
    bool obeyed, refused, asks;
    struct error refusal;
};

/* Gives it a runtime, on what the console is showing. */
bool program_instance_open(struct desk *desk, struct program_instance *instance, struct error *err);
bool program_instance_enter(struct program_instance *instance, const char *name, const char *text,
                            struct error *err);
/* As hosting_step(). One that is over is closed. */
uint64_t program_instance_step(struct program_instance *instance);
/* The first lets its finally blocks run. */
void program_instance_end(struct program_instance *instance);
void program_instance_close(struct program_instance *instance);
