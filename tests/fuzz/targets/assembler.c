/* Assembly text. What it makes must decode, and its listing must assemble to the same bytes. */
#include "isa/assembler.h"

#include <string.h>

#include "isa/instruction.h"
#include "isa/listing.h"
#include "tests/fuzz/fuzz.h"

static bool find_probe(void *context, const char *name, uint32_t *id, struct error *err)
{
    (void)context;
    *id = (uint32_t)strlen(name);
    return *name || FAIL(err, "no such probe");
}

static void check_listing(const struct assembler_target *target, const struct buffer *code)
{
    struct buffer listing = { 0 };
    struct assembly again;
    struct error err;

    for (struct scanner rest = fuzz_scan(code); rest.left > 0;)
        INSIST(instruction_decode(&rest, &(struct instruction){ 0 }, &err), "%s", err.text);
    listing_add_code(&listing, "", code->bytes, code->size);
    /* A listing escapes odd text for the terminal's sake, but assembly text has no escapes. */
    if (strchr(buffer_text(&listing), '\\')) {
        buffer_free(&listing);
        return;
    }
    INSIST(assemble("listing", buffer_text(&listing), target, &again, &err), "%s", err.text);
    INSIST(again.code.size == code->size &&
               (code->size == 0 || memcmp(again.code.bytes, code->bytes, code->size) == 0),
           "this listing is of another program:\n%s", buffer_text(&listing));
    assembly_free(&again);
    buffer_free(&listing);
}

static bool run(struct scanner input, struct error *err)
{
    const struct assembler_target target = { .timebase = timebase_seconds(RATIO(1, 24000000), 0),
                                             .find_probe = find_probe };
    char *text = fuzz_text(input, err);
    struct assembly assembly = { 0 };
    bool ok = text && assemble("x.s", text, &target, &assembly, err);

    if (ok)
        check_listing(&target, &assembly.code);
    assembly_free(&assembly);
    free(text);
    return ok;
}

const struct target assembler_target = { "assembler", run, NULL };
