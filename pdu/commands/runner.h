/* A program's host outside the console, for pdu run and pdu shell: the standard streams. */
#pragma once

#include "pdu/commands/command.h"
#include "pdu/lang/runtime/runtime.h"
#include "pdu/os/pace.h"

#define RUNNER_GROUPS                                                                       \
    (GROUP_SOURCE | GROUP_CLOCK | GROUP_RANGE | GROUP_LIBRARY | GROUP_LINK | GROUP_RECORD | \
     GROUP_DISKETTE | GROUP_PROGRAM)

struct runner {
    struct runtime *runtime;
    struct metrics *metrics;
    struct library *library;
    struct output *output;
    word_list arguments;
    struct notes notes;
    bool on_terminal;
    double speed; /* -1 until the source is known, unless it was given */
    struct pace pace;
    struct pollfd watch[3];
    uint64_t due_ns;
    void (*make_way)(void); /* called before anything is printed; may be NULL */

    int input; /* a descriptor; or -1 */
    struct buffer typed;
    bool asked;
    bool has_failed; /* an error has been reported */
};

/*
 * The program's arguments are those of the call from `first` on. `source` may be NULL, for a
 * program that is only checked. Close the runner in either case.
 */
bool runner_open(struct runner *runner, const struct invocation *call, const char *source,
                 size_t first, bool interactive, struct error *err);
/* The verdict is the program's exit status, unless it was not `ok`. */
enum verdict runner_close(struct runner *runner, bool ok, struct error *err);

/* As runtime_enter(). It prints the errors, but not that the text is unfinished if it `may_go_on`.
 */
bool runner_enter(struct runner *runner, struct script *script, bool *may_go_on);
/* Runs the program for a moment. False if its output cannot be written. */
bool runner_step(struct runner *runner);
/* Until there is more to do, or the descriptor `also` has input. That may be -1. */
void runner_wait(struct runner *runner, int also);
/* The next line of the input, as a host gives it. */
enum reply runner_read_line(struct runner *runner, char **line);
