/* An instrumented program to measure: a child process that runs a function of the test. */
#pragma once

#include "tests/support/shell.h"

/* It is called "subject". Returns once it has called subject_pause(), or has ended. */
pid_t subject_start(void (*run)(void));
/* In the child: waits for the test to say subject_resume(). */
void subject_pause(void);
/* Returns once it has paused again, or has ended. */
void subject_resume(void);
/* In the child: ends it with status 1 unless the condition holds. */
void subject_require(bool condition);
/* Resumes it, and fails the test unless it then ends with status 0. */
void subject_finish(void);
/* Sends it SIGKILL, if there is one. It is also cmocka's tear-down for a test. */
int subject_kill(void **state);

/*
 * Measures all that `run` does after its first pause, as one interval. The result is the JSON, and
 * the notes, of "pdu COMMAND SOURCE ARGUMENTS".
 */
struct shell_result subject_measure(void (*run)(void), const char *command, const char *arguments);
/* The number after the `index`-th "NAME": in some JSON, from 0. */
double subject_field(const char *json, const char *name, unsigned index);
