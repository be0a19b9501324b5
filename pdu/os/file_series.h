/*
 * Numbered files within a budget: late.vcd stands for late.000001.vcd, late.000002.vcd and so on.
 * Those that are there already count too, and the numbers go on after theirs.
 */
#pragma once

#include "base/error.h"

struct file_series;

/* Once the budget is spent it fails, or with `rotates` deletes its oldest files. */
struct file_series *file_series_open(const char *path, uint64_t budget, bool rotates,
                                     struct error *err);
void file_series_free(struct file_series *series);

/* The name of the next file, borrowed until that is added. */
const char *file_series_next(const struct file_series *series);
/* Whether the next file can fit, if it has come to that size. */
bool file_series_check_size(struct file_series *series, uint64_t size, struct error *err);
/* The next file has been made. If there is no room for it, it is deleted again. */
bool file_series_add(struct file_series *series, struct error *err);
