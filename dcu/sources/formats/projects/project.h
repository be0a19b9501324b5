/* The files in which analyzers keep their own captures. All are zips, and are told by a member. */
#pragma once

#include "dcu/sources/formats/capture.h"

/* Stands for any of them, until project_open() has looked inside. */
extern const struct capture_format zip_format;
/* These, like `sigrok_format`, read an input that has an `archive`. */
extern const struct capture_format sal_format, dsl_format, ila_format;

/* Puts a layer with an `archive` over `*input`, which the caller closes in any case. */
const struct capture_format *project_open(struct input **input, struct error *err);
