/* What every test includes: cmocka, and checks of text. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/base.h"

/* cmocka 1.1 does not say that a failure never returns, so the analyzer is told here. */
#define REQUIRE(condition, ...)      \
    do {                             \
        if (!(condition)) {          \
            fail_msg(__VA_ARGS__);   \
            __builtin_unreachable(); \
        }                            \
    } while (0)

#define TEST(name) static void name(__attribute__((unused)) void **state)

static inline void check_contains(const char *text, const char *part, const char *file, int line)
{
    REQUIRE(strstr(text, part), "%s:%d: \"%s\" is not in:\n%s", file, line, part, text);
}

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
