/* One capture, laid out as sigrok, Logic 2 and DSView save it. Its channels are D0, D1... at 1 MHz.
 */
#pragma once

#include "base/buffer.h"
#include "base/memory.h"
#include "tests/support/chance.h"

struct logic_sample {
    size_t count;
    uint64_t length;
    uint64_t first_levels;
    ARRAY(uint64_t) edges[64]; /* rising, and between 0 and the length */
};

struct archive_member {
    char *name;
    struct buffer bytes;
};

typedef ARRAY(struct archive_member) member_list;

/* Adds a channel whose runs are from 1 to `longest` samples, with a rest of `pause` now and then.
 */
void logic_sample_add(struct logic_sample *sample, struct chance *chance, uint64_t longest,
                      uint64_t pause);
uint64_t logic_sample_pulses(const struct logic_sample *sample, size_t channel);
void logic_sample_free(struct logic_sample *sample);

/* A block or a chunk has `span` samples; for DSView, whole bytes of them. */
member_list members_of_sr(const struct logic_sample *sample, uint64_t span);
member_list members_of_dsl(const struct logic_sample *sample, uint64_t span);
member_list members_of_sal(const struct logic_sample *sample, uint64_t span, uint32_t version);

/* That of the member, which is added if it is not there. Borrowed until the next is added. */
struct buffer *members_at(member_list *members, const char *name);
/* Deflates them into a new zip. Both of these free the list. */
bool members_save(member_list *members, const char *path);
void members_free(member_list *members);
