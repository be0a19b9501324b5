/* One small dump as an FST of two blocks, in each of the forms that writers have used. */
#pragma once

#include "dcu/sources/formats/fst/file.h"

struct fst_form {
    enum fst_section_type blocks, hierarchy;
    bool big_endian; /* its writer's reals */
};

/* The same dump. Its enumeration is not in it. */
extern const char fst_sample_vcd[];

void fst_sample(struct fst_form form, struct buffer *out);
