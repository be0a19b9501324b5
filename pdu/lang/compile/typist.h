/* For types.c and types_builtin.c, which are one pass over the tree. */
#pragma once

#include "pdu/lang/compile/shape.h"
#include "pdu/lang/compile/syntax.h"
#include "pdu/lang/vm/machine.h"

enum { TYPIST_SITES = 64 };

struct function_shape {
    const struct syntax *definition; /* NULL for an earlier piece's */
    struct shape result;
};

struct typist {
    struct machine *machine;
    bool whole;
    uint64_t units; /* of the source */
    ARRAY(struct shape) locals;
    struct shape *globals;
    struct function_shape *functions;
    struct shape
        stored[TYPIST_SITES]; /* the last is for all further sites, and may hold anything */
    size_t sites;             /* that this pass has met */
    bool grew;

    struct faults *faults;           /* NULL until the last pass */
    struct function_shape *function; /* that is being gone through; or NULL */
    bool lenient;
    struct error err;
};

struct shape typist_infer(struct typist *typist, const struct syntax *node);
struct shape typist_infer_builtin(struct typist *typist, const struct syntax *node);
/* Of `err`, in the last pass. What has failed may be anything, so that one slip is one error. */
struct shape typist_report(struct typist *typist, const struct syntax *node);
void typist_check_condition(struct typist *typist, const struct syntax *node);
/* `letter` is one of builtin.h. */
void typist_check_argument(struct typist *typist, const struct syntax *node, char letter,
                           struct shape shape);

struct shape typist_item_of(const struct typist *typist, struct shape holder);
void typist_store_in(struct typist *typist, struct shape holder, struct shape item);
/* None unless the node has been folded. */
struct value typist_constant_of(const struct typist *typist, const struct syntax *node);
