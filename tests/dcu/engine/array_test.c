/* The associative counter array and the repeat detector, against plain lists that do the same. */
#include "dcu/engine/modules/repeats.h"
#include "dcu/engine/units/array.h"
#include "dcu/stream/block.h"
#include "isa/opcodes.h"
#include "tests/support/chance.h"
#include "tests/support/test.h"

enum { COUNTERS_MAX = 40, VALUES = 20000 };

struct plain {
    struct word_tally tally;
    uint64_t assigned, used;
};

static bool leaves_first(enum policy policy, const struct plain *a, const struct plain *b)
{
    if (policy == POLICY_FIFO)
        return a->assigned < b->assigned;
    if (policy == POLICY_LFU && a->tally.count != b->tally.count)
        return a->tally.count < b->tally.count;
    return a->used < b->used;
}

static struct word_tally count_plainly(struct plain *all, size_t size, enum policy policy,
                                       uint64_t value, uint64_t now)
{
    struct plain *victim = all;

    for (struct plain *one = all; one < all + size; one++) {
        if (one->tally.count > 0 && one->tally.value == value) {
            one->tally.count++;
            one->tally.time += now;
            one->used = now;
            return (struct word_tally){ 0 };
        }
        victim = leaves_first(policy, one, victim) ? one : victim;
    }

    struct word_tally left = victim->tally;

    *victim = (struct plain){ { value, 1, now, 0 }, now, now };
    return left;
}

TEST(each_policy_gives_up_the_counter_that_it_should_and_loses_no_count)
{
    struct chance chance = { 1 };

    for (unsigned round = 0; round < 10 * POLICIES; round++) {
        enum policy policy = round % POLICIES;
        size_t size = 1 + chance_below(&chance, COUNTERS_MAX);
        struct array *array = array_new(size, policy);
        struct plain plain[COUNTERS_MAX] = { 0 };
        uint64_t total = 0;

        for (uint64_t now = 1; now <= 3000; now++) {
            uint64_t value = (chance_size(&chance, 8) - 1) << 40;
            struct word_tally left = array_add(array, (struct word_tally){ value, 1, now, 0 });
            struct word_tally expected = count_plainly(plain, size, policy, value, now);

            assert_int_equal(left.value, expected.value);
            assert_int_equal(left.count, expected.count);
            assert_int_equal(left.time, expected.time);
            total += left.count;
        }
        for (struct word_tally tally; array_take(array, &tally);)
            total += tally.count;
        assert_int_equal(total, 3000);
        array_free(array);
    }
}

/* Each block is first drawn in vain, as when the cursor stops inside it. */
static void compare_repeats(uint64_t modulo, uint64_t within)
{
    static struct {
        uint64_t count, began;
    } plain[VALUES];
    struct repeats *repeats = repeats_new(modulo, within);
    struct chance chance = { modulo };
    uint64_t fired = 0;

    memset(plain, 0, sizeof plain);
    for (uint64_t now = 0; now < UINT64_C(40) * BLOCK_ROWS;) {
        repeats_begin(repeats, now == 0, now);
        for (size_t row = 0; row < BLOCK_ROWS; row++)
            repeats_count(repeats, chance_below(&chance, VALUES), now + row);
        repeats_begin(repeats, now == 0, now);
        for (size_t row = 0; row < BLOCK_ROWS; row++, now++) {
            uint64_t value = chance_below(&chance, VALUES);

            if (plain[value].count == 0 || now - plain[value].began > within) {
                plain[value].count = 0;
                plain[value].began = now;
            }
            plain[value].count = (plain[value].count + 1) % modulo;
            fired += plain[value].count == 0;
            assert_int_equal(repeats_count(repeats, value, now), plain[value].count == 0);
        }
        repeats_commit(repeats);
    }
    assert_true(fired > 100);
    repeats_free(repeats);
}

TEST(a_repeat_detector_forgets_what_was_not_committed)
{
    compare_repeats(1, TICK_NEVER);
    compare_repeats(5, TICK_NEVER);
    compare_repeats(3, 9000);
}

static bool fills_up(uint64_t within)
{
    struct repeats *repeats = repeats_new(2, within);

    for (uint64_t now = 0; now < UINT64_C(2) * ISA_REPEAT_VALUES; now++) {
        if (now % BLOCK_ROWS == 0) {
            repeats_commit(repeats);
            repeats_begin(repeats, now == 0, now);
        }
        repeats_count(repeats, now, now);
    }

    bool full = repeats_is_full(repeats);

    repeats_free(repeats);
    return full;
}

TEST(only_counters_that_still_count_fill_a_repeat_detector)
{
    assert_true(fills_up(TICK_NEVER));
    assert_false(fills_up(1000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_policy_gives_up_the_counter_that_it_should_and_loses_no_count),
        cmocka_unit_test(a_repeat_detector_forgets_what_was_not_committed),
        cmocka_unit_test(only_counters_that_still_count_fill_a_repeat_detector),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
