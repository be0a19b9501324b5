/*
 * A fuzz target hands bytes to a parser, and to the code that trusts what the parser makes. It may
 * accept or refuse them. It must not crash, leak, hang, refuse without a message, or break a rule
 * that it states with INSIST.
 *
 * The bytes are only ever content. They name no file, device, host or command that is then opened,
 * and all that a target writes stays in a scratch folder.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"

struct seed {
    char *name; /* starts with "bad-" if the target must refuse it */
    struct buffer bytes;
};

typedef ARRAY(struct seed) seed_list;

struct target {
    const char *name; /* also of its folder in corpus/ */
    bool (*run)(struct scanner input, struct error *err);
    /* Makes the seeds of a binary format, which would be unreadable as files. May be NULL. */
    void (*sow)(seed_list *seeds);
};

extern const struct target *const fuzz_targets[];
extern const size_t fuzz_target_count;

/* The files of its corpus, and what it sows. Call it from the project's root. */
seed_list seeds_gather(const struct target *target);
/* A new, empty seed, borrowed until the next. */
struct buffer *seeds_add(seed_list *seeds, const char *name);
void seeds_free(seed_list *seeds);

/* Moves into a new scratch folder, with no program on PATH; and removes that folder. */
void fuzz_begin(void);
void fuzz_end(void);
bool fuzz_run(const struct target *target, const uint8_t *bytes, size_t size, struct error *err);

/* For the targets: */

_Noreturn void fuzz_abort(const char *format, ...) PRINTF_LIKE(1, 2);
#define INSIST(condition, ...) ((condition) ? (void)0 : fuzz_abort(__VA_ARGS__))

/* Takes the bytes up to `mark`, or all that are left, and drops the mark. */
struct scanner fuzz_take_until(struct scanner *input, const char *mark);
/* The next line, for the caller to free. */
char *fuzz_take_line(struct scanner *input);
/* The bytes as a typed file's text, for the caller to free. */
char *fuzz_text(struct scanner input, struct error *err);
void fuzz_write(const char *path, struct scanner content);

static inline struct scanner fuzz_scan(const struct buffer *buffer)
{
    return (struct scanner){ .next = buffer->bytes, .left = buffer->size };
}
