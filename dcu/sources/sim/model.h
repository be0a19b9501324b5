/*
 * A queueing model, as its file describes it: resources, signals, and classes of jobs. Each class's
 * route is compiled into a flat list of steps, with its routines written out in place. The blocks
 * of the language nest, so a job always gives back what it took, and lowers what it raised.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"
#include "dcu/sources/sim/random.h"

enum {
    SIM_JOBS_MAX = 65535, /* in the system at once */
    SIM_SIGNALS_MAX = 4096,
    SIM_REPEATS_MAX = 4, /* one inside another */
};

#define SIM_NONE UINT32_MAX
/* A hundred years of nanoseconds: where every simulation ends, and the longest time in a model. */
#define SIM_HORIZON (UINT64_C(36525) * 86400 * 1000000000)

enum sim_signal_kind { SIM_WIRE, SIM_EVENT, SIM_WORD };

struct sim_signal {
    char *name;
    enum sim_signal_kind kind;
    unsigned width;
    bool automatic;  /* a resource, a job or a word drives it, so steps may not */
    uint32_t strobe; /* of a declared word */
};

struct sim_resource {
    char *name;
    size_t line;
    uint32_t servers;
    uint32_t busy, wait, queue, used; /* signals; `wait` and `used` may be SIM_NONE */
    uint32_t crowd, last_class;       /* how many jobs could want it, and whose were counted last */
};

struct sim_class {
    char *name;
    size_t line;
    bool closed;             /* its jobs start again when they are done */
    uint32_t population;     /* the most that there can be */
    struct distribution gap; /* between the arrivals of an open class */
    uint32_t first_step;
    uint32_t arrive, done; /* signals */
};

enum sim_action {
    SIM_TAKE,      /* queue for a server of resource `subject` */
    SIM_GIVE,      /* give it back */
    SIM_DELAY,     /* let `time` pass */
    SIM_RAISE,     /* keep wire `subject` high */
    SIM_LOWER,     /* no longer */
    SIM_PULSE,     /* event `subject` */
    SIM_SEND,      /* put `value` on word `subject`, and strobe it */
    SIM_IF_CHANCE, /* go on with that `chance`, else to `target` */
    SIM_IF_FREE,   /* go on if resource `subject` has an idle server, else to `target` */
    SIM_IF_HIGH,   /* go on if wire `subject` is high, else to `target` */
    SIM_JUMP,      /* to `target` */
    SIM_COUNT,     /* set the job's counter `subject` to a number in `rounds` */
    SIM_LOOP,      /* count it down and go on, or to `target` if it is 0 */
    SIM_FINISH,
};

struct sim_step {
    enum sim_action action;
    uint32_t subject, target;
    union {
        struct distribution time;
        double chance;
        uint32_t value;
        struct {
            uint64_t least, most;
        } rounds;
    };
};

struct sim_model {
    char *path;
    ARRAY(struct sim_signal) signals;
    ARRAY(struct sim_resource) resources;
    ARRAY(struct sim_class) classes;
    ARRAY(struct sim_step) steps;
    struct buffer displays; /* lines of a library */
};

/* A NAME=VALUE from the source's name, which overrides a parameter. */
struct sim_setting {
    const char *name, *value;
};

/* `path` is for messages. The caller releases the result with sim_model_free(). */
struct sim_model *sim_model_parse(const char *path, const char *text,
                                  const struct sim_setting *settings, size_t setting_count,
                                  struct error *err);
void sim_model_free(struct sim_model *model);
