/*
 * Another program, run without a shell, whose output is read. It has a process group of its own, so
 * the terminal's signals pass it by, and the kernel kills it when the thread that started it ends.
 */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"

struct child {
    pid_t id;
    int input;              /* nothing is written there; it ends when the child should */
    int output, errors;     /* they never block, and are -1 once they have ended */
    struct buffer messages; /* the last of its standard error; the caller frees it */
};

/* `arguments` end in NULL, and the first is looked for on PATH. Gives 0, or an errno. */
int child_start(struct child *child, char *const *arguments);
/* Takes in its messages, and gives the size of what output was waiting. It never waits. */
size_t child_read(struct child *child, void *bytes, size_t size);
/* Ends its input, and after a moment kills its group. Gives the status, as waitpid() does. */
int child_stop(struct child *child);
