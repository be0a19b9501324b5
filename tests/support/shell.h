/* Runs the built programs as a user would, in a scratch folder that is also HOME. */
#pragma once

#include <sys/types.h>

#include "base/base.h"

/*
 * cmocka's group set-up and tear-down. The first moves into a new scratch folder, puts the build
 * on PATH, and sets ROOT to the project's root. From then on a process gets 1 GiB, unless a
 * sanitizer runs, and is waited for for two minutes. The second removes the folder.
 */
int shell_set_up(void **state);
int shell_tear_down(void **state);

struct shell_result {
    int status;
    const char *out, *err; /* borrowed until the next command */
};

/* Runs a line of sh, and fails the test unless it ends with `status`; -1 takes any. */
struct shell_result shell_run(int status, const char *format, ...) PRINTF_LIKE(2, 3);
/* Starts a line of sh, in a process group of its own. Begin it with exec to signal the program. */
pid_t shell_start(const char *format, ...) PRINTF_LIKE(1, 2);
/* Sends `signal`, unless that is 0, and returns the exit status, or 128 + a fatal signal. */
int shell_finish(pid_t process, int signal);
/* Repeats a line of sh until it succeeds, and fails the test if it has not in 20 s. */
void shell_eventually(const char *format, ...) PRINTF_LIKE(1, 2);

void shell_write(const char *path, const void *bytes, size_t size);
void shell_write_text(const char *path, const char *text);
