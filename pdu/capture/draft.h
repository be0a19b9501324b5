/* A file that is written under another name, and gets its own only once it is whole. */
#pragma once

#include <stdio.h>

#include "base/error.h"

struct draft {
    char *path, *temporary;
    FILE *file; /* open on `temporary` */
    bool force; /* it may replace a file */
};

/*
 * `force` replaces a file, but never `input`, which the command reads, nor a diskette or a file
 * that is write-protected. On failure there is nothing to free.
 */
bool draft_open(struct draft *draft, const char *path, const char *input, bool force,
                struct error *err);
/* False, with the reason in errno put into words. */
bool draft_fail(const struct draft *draft, struct error *err);
bool draft_publish(struct draft *draft, struct error *err);
/* Removes what was not published. */
void draft_free(struct draft *draft);
/* A file without a name on the same disk, for the caller to close. NULL sets errno. */
FILE *draft_scratch(const struct draft *draft);
