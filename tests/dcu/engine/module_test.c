/*
 * What the panel promises a module: fields, strobes and deadlines that are right at every tick,
 * however the source is cut into chunks and blocks, and wherever the cursor stops. The modules here
 * are a serial receiver and a delay, and each is compared with a loop over the ticks.
 */
#include "base/memory.h"
#include "dcu/engine/panel/panel.h"
#include "tests/support/chance.h"
#include "tests/support/test.h"

/* The receiver: a start bit, eight data bits and a stop bit, each read in its middle. */

enum { BUSY, DATA, INDEX, ERROR, RECEIVER_FIELDS };
enum { STOP_BIT = 9 };

struct receiver {
    uint64_t bit_ticks;
    unsigned index, data;
    bool busy;
};

static bool receiver_set_up(struct module *module, const struct instruction *in, struct error *err)
{
    struct receiver *receiver = module->state;

    receiver->bit_ticks = in->arg[2];
    module_listen(module, 0, MODULE_FALLS);
    return receiver->bit_ticks >= 2 || FAIL(err, "a bit is under two ticks long");
}

static void receiver_step(struct module *module)
{
    struct receiver *receiver = module->state;

    if (receiver->busy)
        return;
    *receiver = (struct receiver){ receiver->bit_ticks, .busy = true };
    module->deadline = module->now + receiver->bit_ticks / 2;
    module_set(module, BUSY, true);
}

static void receiver_wake(struct module *module)
{
    struct receiver *receiver = module->state;
    bool level = module_level(module, 0);

    module_set(module, INDEX, receiver->index);
    module_strobe(module, INDEX);
    if (receiver->index == STOP_BIT) {
        module_set(module, DATA, receiver->data >> 1);
        module_strobe(module, level ? DATA : ERROR);
    }
    receiver->busy = receiver->index == 0 ? !level : receiver->index < STOP_BIT;
    receiver->data |= (unsigned)level << receiver->index++;
    if (receiver->busy)
        module->deadline = module->now + receiver->bit_ticks;
    module_set(module, BUSY, receiver->busy);
}

static const struct module_class receiver_class = {
    .state_size = sizeof(struct receiver),
    .field_count = RECEIVER_FIELDS,
    .set_up = receiver_set_up,
    .step = receiver_step,
    .wake = receiver_wake,
};

/* The delay gives the word of its inputs a tick after each change. */

static bool delay_set_up(struct module *module, const struct instruction *in, struct error *err)
{
    (void)in;
    (void)err;
    for (size_t i = 0; i < module->input_count; i++)
        module_listen(module, i, MODULE_EDGES);
    return true;
}

static void delay_start(struct module *module)
{
    module_set(module, 0, module_word(module, 0, module->input_count, module->row));
}

static void delay_step(struct module *module)
{
    module->deadline = module->now + 1;
}

static void delay_wake(struct module *module)
{
    module_set(module, 0, module_word(module, 0, module->input_count, module->row_before));
    module_strobe(module, 0);
}

static const struct module_class delay_class = {
    .field_count = 1,
    .strobed = true,
    .set_up = delay_set_up,
    .start = delay_start,
    .step = delay_step,
    .wake = delay_wake,
};

/* The panel: the line, its receiver, and a delay of the word {line, strobe of INDEX}. */

enum node {
    LINE = 2,
    RECEIVER,
    INDEX_STROBE,
    DELAY,
    DATA_STROBE, /* it and those after it come and go */
    ERROR_STROBE,
    DELAYED_0,
    DELAYED_1,
    DATA_0,
    NODES = DATA_0 + 8,
};

enum { TICKS = 60000 };

struct trial {
    struct chance chance;
    struct panel *panel;
    uint64_t bit_ticks;
    uint64_t from; /* where the panel was last started */
    bool defined[NODES];
    uint8_t samples[TICKS + KERNEL_OVERREAD];
    uint32_t expected[TICKS]; /* a bit a node */
    size_t words, errors, blocks;
};

static struct error err;

static struct instruction definition(enum node node)
{
    switch (node) {
    case INDEX_STROBE:
        return INSTRUCTION(STROBE, node, RECEIVER, INDEX);
    case DATA_STROBE:
        return INSTRUCTION(STROBE, node, RECEIVER, DATA);
    case ERROR_STROBE:
        return INSTRUCTION(STROBE, node, RECEIVER, ERROR);
    case DELAYED_0:
    case DELAYED_1:
        return INSTRUCTION(FIELD, node, DELAY, 0, node - DELAYED_0);
    default:
        return INSTRUCTION(FIELD, node, RECEIVER, DATA, node - DATA_0);
    }
}

static void toggle_node(struct trial *trial, enum node node)
{
    struct instruction in = trial->defined[node] ? INSTRUCTION(RELEASE, node) : definition(node);

    REQUIRE(panel_define(trial->panel, &in, &err), "%s", err.text);
    trial->defined[node] = !trial->defined[node];
}

/* The modules borrow the operands of FILTER and LATCH. */
static struct trial *trial_new(uint64_t seed, uint64_t bit_ticks)
{
    struct trial *trial = NEW(struct trial);
    struct panel *panel = trial->panel = panel_new(kernels_best(), false);

    trial->chance.state = seed;
    trial->bit_ticks = bit_ticks;
    assert_true(panel_define(panel, &INSTRUCTION(CONNECT, LINE, 0), &err));
    assert_true(panel_add(panel, &receiver_class, &INSTRUCTION(FILTER, RECEIVER, LINE, bit_ticks),
                          0, &err));
    toggle_node(trial, INDEX_STROBE);
    assert_true(
        panel_add(panel, &delay_class, &INSTRUCTION(LATCH, DELAY, LINE, INDEX_STROBE), 0, &err));
    trial->defined[LINE] = trial->defined[RECEIVER] = trial->defined[DELAY] = true;
    for (enum node node = DATA_STROBE; node < NODES; node++)
        toggle_node(trial, node);
    return trial;
}

static void trial_free(struct trial *trial)
{
    panel_free(trial->panel);
    free(trial);
}

static void add_level(struct trial *trial, size_t *tick, bool level, uint64_t ticks)
{
    for (; ticks > 0 && *tick < TICKS; ticks--)
        trial->samples[(*tick)++] = level;
}

/* Frames, and unless they are all zeros, pauses, glitches and wrong stop bits among them. */
static void invent_line(struct trial *trial, bool zeros)
{
    struct chance *chance = &trial->chance;

    for (size_t tick = 0; tick < TICKS;) {
        uint64_t frame = zeros ? 0 : chance_below(chance, 256) << 1;

        frame |= (uint64_t)(zeros || !chance_one_in(chance, 8)) << STOP_BIT;
        for (unsigned bit = 0; bit <= STOP_BIT; bit++)
            add_level(trial, &tick, frame >> bit & 1, trial->bit_ticks);
        while (!zeros && chance_one_in(chance, 3))
            add_level(trial, &tick, !chance_one_in(chance, 4), chance_size(chance, 10));
    }
}

static void expect(struct trial *trial, enum node node, uint64_t from, uint64_t to, unsigned value)
{
    for (uint64_t tick = from; tick < MIN(to, TICKS); tick++)
        trial->expected[tick] |= value << node;
}

/* Reads a frame from the fall at `fall`, and returns the tick of the last bit that was read. */
static uint64_t expect_frame(struct trial *trial, uint64_t fall, unsigned *data, uint64_t *since)
{
    uint64_t tick = fall + trial->bit_ticks / 2;
    unsigned bits = 0;

    for (unsigned bit = 0; tick < TICKS; bit++, tick += trial->bit_ticks) {
        expect(trial, INDEX_STROBE, tick, tick + 1, 1);
        bits |= (unsigned)trial->samples[tick] << bit;
        if (bit == STOP_BIT) {
            expect(trial, trial->samples[tick] ? DATA_STROBE : ERROR_STROBE, tick, tick + 1, 1);
            ++*(trial->samples[tick] ? &trial->words : &trial->errors);
            expect(trial, DATA_0, *since, tick, *data);
            *data = bits >> 1 & 0xff;
            *since = tick;
        }
        if (bit == STOP_BIT || bits & 1)
            break;
    }
    expect(trial, RECEIVER, fall, tick, 1);
    return tick;
}

static unsigned delay_input(const struct trial *trial, uint64_t tick)
{
    return (unsigned)trial->samples[tick] << 1 | (trial->expected[tick] >> INDEX_STROBE & 1);
}

static void expect_from(struct trial *trial, uint64_t from)
{
    unsigned data = 0;
    uint64_t since = from;

    trial->from = from;
    memset(trial->expected, 0, sizeof trial->expected);
    for (uint64_t tick = from + 1; tick < TICKS;)
        tick = trial->samples[tick - 1] > trial->samples[tick]
                   ? expect_frame(trial, tick, &data, &since)
                   : tick + 1;
    expect(trial, DATA_0, since, TICKS, data);
    for (uint64_t tick = from; tick < TICKS; tick++) {
        unsigned before = delay_input(trial, MAX(tick, from + 1) - 1);

        expect(trial, LINE, tick, tick + 1, trial->samples[tick]);
        expect(trial, DELAYED_0, tick, tick + 1, before);
        expect(trial, DELAY, tick, tick + 1, before != delay_input(trial, MAX(tick, from + 2) - 2));
    }
}

static void check_block(struct trial *trial, const struct block *block)
{
    uint64_t before = MAX(block->start, trial->from + 1) - 1;

    for (enum node node = LINE; node < NODES; node++) {
        const struct trace *trace = panel_trace(trial->panel, node, &err);
        size_t row = 0;

        assert_int_equal(trace != NULL, trial->defined[node]);
        if (!trace)
            continue;
        assert_int_equal(trace_level_before(trace), trial->expected[before] >> node & 1);
        for (uint64_t tick = block->start; tick < block->end; tick++) {
            row += row + 1 < block->rows && block_time(block, row + 1) == tick;
            REQUIRE(trace_level(trace, row) == (trial->expected[tick] >> node & 1),
                    "n%d is wrong at tick %" PRIu64, node, tick);
        }
    }
    trial->blocks++;
}

/* If `restless`, the cursor stops within blocks, and nodes come and go there. */
static void run_chunk(struct trial *trial, uint64_t start, uint64_t end, bool sampled,
                      bool restless)
{
    struct chance *chance = &trial->chance;
    struct change *changes = memory_new(end - start, sizeof *changes);
    struct chunk chunk = { .start = start, .end = end, .changes = changes, .lanes = 1 };

    if (sampled) {
        chunk.samples = trial->samples + start;
        chunk.sample_size = 1;
    }
    for (uint64_t tick = start; tick < end && !sampled; tick++)
        if (tick == start || trial->samples[tick] != trial->samples[tick - 1])
            changes[chunk.change_count++] = (struct change){ tick, .value = trial->samples[tick] };
    unpacker_enter(panel_unpacker(trial->panel), &chunk);
    for (uint64_t cursor = start; cursor < end;) {
        const struct block *block = panel_evaluate(trial->panel, cursor, TICK_NEVER);
        uint64_t stop = cursor + chance_size(chance, 13);

        assert_true(panel_check(trial->panel, &err));
        check_block(trial, block);
        cursor = restless ? MIN(block->end, stop) : block->end;
        panel_commit(trial->panel, cursor);
        if (restless)
            toggle_node(trial, DATA_STROBE + (unsigned)chance_below(chance, NODES - DATA_STROBE));
    }
    unpacker_leave(panel_unpacker(trial->panel));
    free(changes);
}

static void run_trials(bool sampled)
{
    static const uint64_t bit_ticks[] = { 2, 3, 4, 7, 16, 33, 100, 250 };

    for (size_t i = 0; i < COUNT_OF(bit_ticks); i++) {
        struct trial *trial = trial_new(i, bit_ticks[i]);

        invent_line(trial, false);
        expect_from(trial, 0);
        assert_true(trial->words > 0 && trial->errors > 0);
        for (uint64_t start = 0, end = 0; start < TICKS; start = end) {
            uint64_t length = chance_size(&trial->chance, 14);

            end = MIN(start + length, TICKS);
            if (chance_one_in(&trial->chance, 10)) { /* as after a gap */
                panel_restart(trial->panel);
                expect_from(trial, start);
            }
            run_chunk(trial, start, end, sampled, chance_one_in(&trial->chance, 2));
        }
        trial_free(trial);
    }
}

TEST(fields_are_right_at_every_tick_of_samples)
{
    run_trials(true);
}

TEST(fields_are_right_at_every_tick_of_a_list_of_changes)
{
    run_trials(false);
}

TEST(a_block_is_cut_short_where_deadlines_need_more_rows_than_it_holds)
{
    struct trial *trial = trial_new(0, 6);

    invent_line(trial, true); /* 2,000 changes, which is under one block */
    expect_from(trial, 0);
    run_chunk(trial, 0, TICKS, false, false);
    assert_int_equal(trial->blocks, 11); /* 44 rows a frame */
    trial_free(trial);
}

TEST(a_deadline_that_changes_no_node_takes_no_row)
{
    struct panel *panel = panel_new(kernels_best(), false);
    const struct change changes[] = { { 0, .value = 1 }, { 100, .value = 0 }, { 190, .value = 1 } };
    const struct chunk chunk = { .end = 1000, .changes = changes, .change_count = 3, .lanes = 1 };

    assert_true(panel_define(panel, &INSTRUCTION(CONNECT, LINE, 0), &err));
    assert_true(
        panel_add(panel, &receiver_class, &INSTRUCTION(FILTER, RECEIVER, LINE, 10), 0, &err));
    unpacker_enter(panel_unpacker(panel), &chunk);

    const struct block *block = panel_evaluate(panel, 0, TICK_NEVER);

    assert_int_equal(block->rows, 4);
    assert_memory_equal(block->times, ((uint64_t[]){ 0, 100, 190, 195 }), 4 * sizeof(uint64_t));
    panel_free(panel);
}

TEST(a_refused_module_leaves_nothing_and_one_whose_fields_are_shown_stays)
{
    struct trial *trial = trial_new(0, 2);
    struct panel *panel = trial->panel;

    assert_false(
        panel_add(panel, &receiver_class, &INSTRUCTION(FILTER, NODES, DATA_0, 1), 0, &err));
    assert_contains(err.text, "under two ticks");
    assert_null(panel_trace(panel, NODES, &err));
    toggle_node(trial, DATA_0);
    assert_false(panel_define(panel, &INSTRUCTION(RELEASE, RECEIVER), &err));
    assert_contains(err.text, "in use");
    trial_free(trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_are_right_at_every_tick_of_samples),
        cmocka_unit_test(fields_are_right_at_every_tick_of_a_list_of_changes),
        cmocka_unit_test(a_block_is_cut_short_where_deadlines_need_more_rows_than_it_holds),
        cmocka_unit_test(a_deadline_that_changes_no_node_takes_no_row),
        cmocka_unit_test(a_refused_module_leaves_nothing_and_one_whose_fields_are_shown_stays),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
