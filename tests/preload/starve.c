/*
 * For LD_PRELOAD. In the program that STARVE_PROGRAM names, allocation number STARVE_AT fails, and
 * the file "starved" is made to say so.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

static atomic_long left;

__attribute__((constructor)) static void begin(void)
{
    const char *program = getenv("STARVE_PROGRAM");
    const char *at = getenv("STARVE_AT");

    if (program && at && strcmp(program, program_invocation_short_name) == 0)
        left = strtol(at, NULL, 10);
}

static bool fails(void)
{
    if (--left != 0)
        return false;
    close(creat("starved", 0600));
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails() ? NULL : real_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return fails() ? NULL : real_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return fails() ? NULL : real_realloc(ptr, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? NULL : real_memalign(alignment, size);
}
