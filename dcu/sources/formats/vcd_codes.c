/* Open addressing, at most half full. */
#include "dcu/sources/formats/vcd_codes.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* The key of a long code is a hash that ends in a space, as no short code does. */
static uint64_t key_of(const char *code)
{
    size_t length = strlen(code);

    return length <= 8 ? load_little_endian((const uint8_t *)code, length)
                       : text_hash(code, length) << 8 | ' ';
}

static struct vcd_code *find_place(const struct vcd_codes *codes, uint64_t key, const char *code)
{
    for (size_t at = vcd_codes_home(codes, key);; at = (at + 1) & (codes->capacity - 1)) {
        struct vcd_code *place = &codes->places[at];

        if (place->key == 0 || (code && place->key == key &&
                                (!place->long_code || strcmp(place->long_code, code) == 0)))
            return place;
    }
}

struct dump_variable *vcd_codes_find(const struct vcd_codes *codes, const char *code)
{
    struct vcd_code *place = codes->places ? find_place(codes, key_of(code), code) : NULL;

    return place && place->key ? &place->variable : NULL;
}

static void grow(struct vcd_codes *codes)
{
    struct vcd_codes old = *codes;

    codes->capacity = old.capacity ? 2 * old.capacity : 2048;
    codes->shift = 64 - (unsigned)__builtin_ctzll(codes->capacity);
    codes->places = memory_new(codes->capacity, sizeof *codes->places);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.places[i].key)
            *find_place(codes, old.places[i].key, NULL) = old.places[i];
    free(old.places);
}

struct dump_variable *vcd_codes_add(struct vcd_codes *codes, const char *code)
{
    if (2 * ++codes->count > codes->capacity)
        grow(codes);

    struct vcd_code *place = find_place(codes, key_of(code), NULL);

    place->key = key_of(code);
    place->long_code = strlen(code) > 8 ? memory_text(code) : NULL;
    return &place->variable;
}

bool vcd_codes_has_longer(const struct vcd_codes *codes, const char *code)
{
    for (size_t i = 0; i < codes->capacity; i++) {
        char short_code[9] = { 0 };
        const char *other = codes->places[i].long_code ? codes->places[i].long_code : short_code;

        store_little_endian((uint8_t *)short_code, codes->places[i].key, 8);
        if (strlen(other) > strlen(code) && text_starts_with(other, code))
            return true;
    }
    return false;
}

void vcd_codes_free(struct vcd_codes *codes)
{
    for (size_t i = 0; i < codes->capacity; i++)
        free(codes->places[i].long_code);
    free(codes->places);
}
