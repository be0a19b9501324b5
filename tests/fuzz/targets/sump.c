/* What a SUMP analyzer says of itself. The linker puts these functions in place of the port's. */
#include <string.h>

#include "dcu/sources/serial/serial.h"
#include "tests/fuzz/fuzz.h"

enum { IDENTIFY = 2, METADATA = 4, SAMPLES_MAX = 4 << 16 };

static struct scanner metadata, answer;

ssize_t pretend_receive(struct port *port, struct chunk_writer *out, uint8_t *bytes, size_t size,
                        uint64_t until_ns, struct error *err) __asm__("__wrap_port_read");
bool pretend_send(struct port *port, const uint8_t *bytes, size_t size, uint64_t pause_ns,
                  struct error *err) __asm__("__wrap_port_write");

ssize_t pretend_receive(struct port *port, struct chunk_writer *out, uint8_t *bytes, size_t size,
                        uint64_t until_ns, struct error *err)
{
    size_t count = MIN(size, answer.left);

    (void)port, (void)out, (void)until_ns, (void)err;
    if (count > 0)
        memcpy(bytes, scanner_bytes(&answer, count), count);
    return (ssize_t)count;
}

bool pretend_send(struct port *port, const uint8_t *bytes, size_t size, uint64_t pause_ns,
                  struct error *err)
{
    (void)port, (void)size, (void)pause_ns, (void)err;
    answer = (struct scanner){ 0 };
    if (*bytes == IDENTIFY)
        answer = (struct scanner){ .next = (const uint8_t *)"1ALS", .left = 4 };
    else if (*bytes == METADATA)
        answer = metadata;
    return true;
}

static bool run(struct scanner input, struct error *err)
{
    struct serial serial = { .path = "port", .out = &(struct chunk_writer){ 0 } };

    metadata = input;
    if (!sump_mode.greet(&serial, err))
        return false;
    INSIST(serial.sump.probes >= 1 && serial.sump.probes <= 32 && serial.sump.samples >= 4 &&
               serial.sump.samples <= SAMPLES_MAX && serial.sump.samples % 4 == 0 &&
               serial.sump.period >= 1 && serial.sump.period <= 1 << 24,
           "the analyzer could not be armed so");
    return true;
}

static void sow(seed_list *seeds)
{
    static const char whole[] = "\x01Small\0\x21\0\0\x08\0\x23\x01\x31\x2d\0\x40\x10";

    buffer_add(seeds_add(seeds, "whole"), whole, sizeof whole);
    seeds_add(seeds, "silent");
    buffer_add(seeds_add(seeds, "bad-memory"), "\x21\0\0\0\3", 5);
}

const struct target sump_target = { "sump", run, sow };
