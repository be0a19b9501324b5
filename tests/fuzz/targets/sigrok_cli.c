/*
 * An address after "sigrok:", on the first line; then what sigrok-cli might print, which is taken
 * as a description, as messages and as samples.
 */
#include <string.h>

#include "dcu/sources/sigrok/address.h"
#include "dcu/sources/sigrok/description.h"
#include "dcu/sources/sigrok/samples.h"
#include "tests/fuzz/fuzz.h"

static bool take_address(struct scanner *input, struct error *err)
{
    char *line = fuzz_take_line(input);
    struct sigrok_address address;
    bool ok = sigrok_address_parse(line, &address, err);

    INSIST(!ok || !address.driver || *address.driver != '-', "a driver looks like an option");
    INSIST(address.names.count == address.channels.count, "a channel has no name");
    for (size_t i = 0; i < address.options.count; i++)
        INSIST(!strchr(address.options.items[i], ':'), "an option holds a second one");
    sigrok_address_free(&address);
    free(line);
    return ok;
}

static struct sigrok_samples sift(struct scanner input, size_t step)
{
    struct sigrok_samples samples = { 0 };

    while (input.left > 0) {
        size_t size = MIN(step, input.left);

        buffer_add(&samples.bytes, scanner_bytes(&input, size), size);
        while (!sigrok_samples_sift(&samples, 1))
            continue;
        INSIST(samples.bytes.size - samples.ready < 200, "too much is held back");
    }
    return samples;
}

static void take_samples(struct scanner input)
{
    struct sigrok_samples whole = sift(input, SIZE_MAX);
    struct sigrok_samples parts = sift(input, 3);

    INSIST(whole.ready == parts.ready && whole.rate == parts.rate &&
               (whole.ready == 0 || memcmp(whole.bytes.bytes, parts.bytes.bytes, whole.ready) == 0),
           "the samples depend on where reads end");
    buffer_free(&whole.bytes);
    buffer_free(&parts.bytes);
}

static bool run(struct scanner input, struct error *err)
{
    bool ok = take_address(&input, err);
    struct buffer text = { 0 };
    struct sigrok_description description;
    struct error explained = { 0 };

    take_samples(input);
    buffer_add(&text, input.next, input.left);
    sigrok_cli_explain(buffer_text(&text), 1 << 8, &explained);
    INSIST(*explained.text, "a failure has no words");
    if (sigrok_description_parse(buffer_text(&text), &description))
        INSIST(description.logic.count > 0 && sigrok_rate_up_to(&description, 1000) <= 1000,
               "a description has no channels, or gives too high a rate");
    else
        ok = ok && FAIL(err, "it names no device");
    sigrok_description_free(&description);
    buffer_free(&text);
    return ok;
}

const struct target sigrok_cli_target = { "sigrok-cli", run, NULL };
