#include "pdu/client/steering.h"

#include <string.h>

#include "base/text.h"

bool steering_prepare_call(struct feed *feed, const char *name, char *const *words, size_t count,
                           struct error *err)
{
    const struct probe *probe = scope_find_probe(&feed->scope, name, err);
    struct buffer line = { 0 };

    if (!probe)
        return false;
    if (probe->kind != PROBE_ACTUATOR)
        return FAIL(err, "\"%.200s\" is no actuator; \"pdu probes\" shows which are", name);
    for (size_t i = 0; i < count; i++)
        words_quote(&line, words[i]);

    bool fits = line.size <= ISA_NAME_BYTES;

    if (fits)
        instruction_encode(feed_code(feed), &(struct instruction){ .opcode = ISA_CALL,
                                                                   .arg = { probe->id },
                                                                   .tail = line.bytes,
                                                                   .count = line.size });
    error_set(&feed->refusal, "it gave no answer");
    buffer_free(&line);
    return fits || FAIL(err, "that is too much for an actuator; give it less");
}

bool steering_succeeded(const struct feed *feed, struct error *err)
{
    if (!*feed->refusal.text)
        return true;
    *err = feed->refusal;
    return false;
}

bool steering_parse_level(const char *text, unsigned *level, struct error *err)
{
    const char *name = LEVEL_NAMES;

    for (*level = 0; *level < LEVELS; ++*level, name += strcspn(name, "|") + 1)
        if (strcspn(name, "|") == strlen(text) && text_starts_with(name, text))
            return true;
    return FAIL(err, "\"%.60s\" is no information level; give one of " LEVEL_NAMES, text);
}

bool steering_set_level(struct feed *feed, const char *probes, unsigned level, struct error *err)
{
    bool pattern = scope_is_pattern(&feed->scope, probes);
    const struct probe *one = pattern ? NULL : scope_find_probe(&feed->scope, probes, err);
    bool any = false;

    for (size_t i = 0; (pattern || one) && i < probes_entry_count(feed->probes); i++) {
        const struct probe *probe = probes_entry(feed->probes, i);

        if (pattern ? !probe->leveled || probes_is_gone(feed->probes, i) ||
                          !text_matches(probes, probe->name)
                    : probe != one)
            continue;
        if (!probe->leveled)
            return FAIL(err, "\"%.200s\" has no information level; only programs' probes do",
                        probes);
        EMIT(feed_code(feed), LEVEL, probe->id, level);
        any = true;
    }
    if (pattern && !any)
        return FAIL(err, "no program's probe matches \"%.200s\"; \"pdu probes\" lists them",
                    probes);
    return any && feed_call(feed, err);
}
