/*
 * Errors are messages for the user, made where the cause is known. A function that can fail
 * takes a `struct error *` last, and returns false or NULL once it has filled it in.
 */
#pragma once

#include "base/base.h"

/* The cases that some caller must tell apart. No caller goes by the text. */
enum error_code {
    ERROR_OTHER,
    ERROR_NO_SUCH_SIGNAL,
    ERROR_IN_DEFINITION, /* of the library; the text names its line */
    ERROR_NOT_DONE,      /* an actuator failed, and is known not to have done its work */
    ERROR_DECLINED,      /* a server gave a reason, which may pass */
    ERROR_MISLEADING,    /* the source was whole, but a display asked the wrong question */
};

struct error {
    char text[1024];
    enum error_code code;
};

/* The code becomes ERROR_OTHER; set any other afterwards. */
void error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts the place, and ": ", before the message that is already there. The code stays. */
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
