/* One instrumented program, from when its file is found until it has been cleaned up after. */
#pragma once

#include "base/tree.h"
#include "dcu/sources/soft/tap.h"

struct process {
    char *file_name;
    char *name; /* PROGRAM.PID */
    int file;
    struct mapping mapping;
    ARRAY(struct tap) taps;        /* by slot */
    bool followed;                 /* else its file is only waiting to be removed */
    uint64_t started_ns, ended_ns; /* the second is 0 while it runs */
    uint64_t next;                 /* the number of the next entry of its log */
    uint64_t known_ns;             /* all that it did before then is in the event queue */
    uint64_t seen_head, seen_ns;   /* of the last look: later entries are from after that time */
    uint32_t refused;
    bool left_out; /* some of its probes came after the source was full */
    bool busy;     /* its log fills so fast that it must be read sooner */
};

typedef ARRAY(struct process *) process_list;

/* One look at the folder. */
struct look {
    int folder;
    const char *pattern; /* for the programs to follow */
    struct tree *names;  /* all that programs have been given */
    bool first;          /* what it finds is followed from now on, and not from its start */
    uint64_t since_ns;   /* nothing that is to be followed happened before */
};

/* Never NULL. It is followed if the file is a region, and of a program that the look is for. */
struct process *process_open(const struct look *look, const char *file_name,
                             struct event_queue *queue);
void process_free(struct process *process);

/* Reads its log. Unless `reading_ns` is 0, it also takes the sensors' readings, for that time. */
void process_poll(struct process *process, uint64_t reading_ns, struct event_queue *queue);
/* NULL unless the lane is of one of its probes. */
struct tap *process_find_tap(const struct process *process, uint32_t lane);
