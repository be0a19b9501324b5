/* The shared DCU: one source, kept live, for any number of masters that come and go. */
#pragma once

#include "dcu/sources/source.h"

struct shared_settings {
    const char *path;  /* of a socket to make, or a serial port as PATH[,baud=N] */
    const char *group; /* that may connect too; or NULL */
    const char *source;
    struct source_options options;
    bool outputs;            /* clients may set them */
    const struct notes *log; /* hears of clients that were dropped, and why */
};

/* Serves until `stop` can be read, or the source has ended and the last client has left. */
bool shared_run(const struct shared_settings *settings, int stop, struct error *err);
