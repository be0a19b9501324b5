/* The key of a line is its last word with the white space before it: " code" or "\n1code",
 * backwards. */
#include "dcu/sources/formats/vcd_sieve.h"

#include <string.h>

enum { CODE_BYTES_MAX = 6, PLACES_MIN = 1 << 12, PLACES_A_VARIABLE = 8 };

static size_t place_of(uint64_t key, unsigned shift)
{
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> shift);
}

static void add_key(struct vcd_sieve *sieve, uint64_t text)
{
    uint64_t key = __builtin_bswap64(text) >> (__builtin_clzll(text) & ~7);

    sieve->keys[place_of(key, sieve->shift)] = key;
}

static bool can_drop(const struct vcd_code *code)
{
    return code->key && code->variable.unwanted && code->key >> 8 * CODE_BYTES_MAX == 0 &&
           !code->long_code;
}

struct vcd_sieve *vcd_sieve_new(const struct vcd_codes *codes, const struct kernels *kernels)
{
    size_t count = 0;
    size_t places = PLACES_MIN;

    for (size_t i = 0; i < codes->capacity; i++)
        count += can_drop(&codes->places[i]);
    if (!kernels->lines || 2 * count < codes->count)
        return NULL;
    while (places < PLACES_A_VARIABLE * count)
        places *= 2;

    struct vcd_sieve *sieve = NEW(struct vcd_sieve);

    sieve->kernels = kernels;
    sieve->keys = memory_new(places, sizeof *sieve->keys);
    sieve->shift = 64 - (unsigned)__builtin_ctzll(places);
    for (const struct vcd_code *code = codes->places; code < codes->places + codes->capacity;
         code++) {
        if (can_drop(code) && code->variable.width > 1) {
            add_key(sieve, code->key << 8 | ' ');
        } else if (can_drop(code)) {
            add_key(sieve, code->key << 16 | '0' << 8 | '\n');
            add_key(sieve, code->key << 16 | '1' << 8 | '\n');
        }
    }
    return sieve;
}

void vcd_sieve_free(struct vcd_sieve *sieve)
{
    if (sieve)
        free(sieve->keys);
    free(sieve);
}

/* Read backwards, a line starts with its key. */
static inline uint64_t key_before(const char *end)
{
    uint64_t eight = 0;

    memcpy(&eight, end - sizeof eight, sizeof eight);

    /* The top bit of each byte that is a space or lower. */
    uint64_t spaces = __builtin_bswap64(~(eight + EVERY_BYTE(0x5f)) & EVERY_BYTE(0x80));

    return __builtin_bswap64(eight) & (spaces ^ (spaces - 1));
}

/* Which lines are kept is as good as random, so neither a branch nor an address depends on it. */
bool vcd_sieve_sift(struct vcd_sieve *sieve, const char *window)
{
    size_t end_count = sieve->kernels->lines(window, sieve->ends);
    const uint64_t *keys = sieve->keys;
    unsigned shift = sieve->shift;

    sieve->line_count = MAX(end_count, 1) - 1;
    for (size_t first = 0; first < sieve->line_count; first += 64) {
        const uint16_t *ends = sieve->ends + first;
        uint64_t kept = 0;

        for (size_t i = MIN(sieve->line_count - first, 64); i > 0; i--) {
            uint64_t key = key_before(window + ends[i]);

            kept = 2 * kept + (keys[place_of(key, shift)] != key);
        }
        sieve->kept[first / 64] = kept;
    }
    return sieve->line_count > 0;
}
