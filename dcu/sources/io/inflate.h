/* Inflation as a layer of input: by ISA-L where the build has it, and else by zlib. */
#pragma once

#include "dcu/sources/io/input.h"

/* `gzip` takes any number of gzip members, and else a bare deflate stream. Closes `below` too. */
struct input *inflate_input(struct input *below, bool gzip);
/* Of a bare stream that has been read to its end: how many bytes past that it took from below. */
size_t inflate_overread(const struct input *input);
/* One gzip member, or else a zlib stream. False unless it fills `out`, of under 4 GiB, exactly. */
bool inflate_whole(struct scanner packed, bool gzip, const struct buffer *out);
/* The CRC-32 of zip and gzip. */
uint32_t inflate_crc(uint32_t crc, const uint8_t *bytes, size_t size);
