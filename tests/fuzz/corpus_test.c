/* Replays each fuzz target's corpus. A seed is accepted, unless its name starts with "bad-". */
#include "base/text.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/test.h"

struct corpus {
    const struct target *target;
    seed_list seeds;
};

static void replay(void **state)
{
    const struct corpus *corpus = *state;
    size_t accepted = 0;
    size_t wrong = 0;

    for (size_t i = 0; i < corpus->seeds.count; i++) {
        const struct seed *seed = &corpus->seeds.items[i];
        uint8_t *exact = memory_copy(seed->bytes.bytes, seed->bytes.size);
        struct error err;

        print_message("%s\n", seed->name);

        bool sound = fuzz_run(corpus->target, exact, seed->bytes.size, &err);

        free(exact);
        accepted += sound;
        if (sound == text_starts_with(seed->name, "bad-")) {
            print_error("  WRONG: %s\n", sound ? "it was accepted" : err.text);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
    assert_true(accepted > 0);
}

int main(void)
{
    struct corpus *corpora = memory_new(fuzz_target_count, sizeof *corpora);
    struct CMUnitTest *tests = memory_new(fuzz_target_count, sizeof *tests);

    for (size_t i = 0; i < fuzz_target_count; i++) {
        corpora[i] = (struct corpus){ fuzz_targets[i], seeds_gather(fuzz_targets[i]) };
        tests[i] = (struct CMUnitTest){ .name = fuzz_targets[i]->name,
                                        .test_func = replay,
                                        .initial_state = &corpora[i] };
    }
    fuzz_begin();

    int failures = _cmocka_run_group_tests("corpus", tests, fuzz_target_count, NULL, NULL);

    fuzz_end();
    for (size_t i = 0; i < fuzz_target_count; i++)
        seeds_free(&corpora[i].seeds);
    free(corpora);
    free(tests);
    return failures;
}
