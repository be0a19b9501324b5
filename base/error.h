/*
 * Errors are messages for the user, made where the cause is known. A function that can fail
 * takes a `struct error *` last, and returns false or NULL once it has filled it in.
 */
#pragma once

#include "base/base.h"

struct error {
    char text[1024];
};

void error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts the place, and ": ", before the message that is already there. */
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Both are false, so that `return FAIL(err, ...)` reports and leaves in one line. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_AT(...) (error_prefix(__VA_ARGS__), false)

/* Receives what the user should hear of, but that stops nothing. */
struct notes {
    void (*say)(void *context, const char *text);
    void *context;
};

/* Does nothing where `notes` or its function is NULL. */
void notes_say(const struct notes *notes, const char *format, ...) PRINTF_LIKE(2, 3);
