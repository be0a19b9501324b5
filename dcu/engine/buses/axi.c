/*
 * The two halves of an AXI port. Each address handshake starts a burst, and an answer belongs to
 * the oldest burst with its id. Written data has no id: it comes in the order of the addresses, and
 * may come before them.
 * A reset cuts off all that is under way, which would else take the answers of those that follow.
 *
 * Requests from before the start or a gap are answered too. Such a stray answer shows itself where
 * no request waits for it, or by its number of beats. Each that is passed over brings its id a step
 * back into line, and where it casts doubt on earlier pairs, it has a record to say so.
 */
#include <string.h>

#include "dcu/engine/buses/clocked.h"

enum {
    PENDING_MAX = 1024, /* one more cuts off the oldest */
    EARLY_MAX = 64,
    ID_CLASSES = 256, /* ids that are alike modulo this share their doubts */
    SLVERR = 2,
    DECERR = 3,
};

/* The data of one burst. */
struct beats {
    uint16_t count;
    bool unstable;
};

struct burst {
    uint64_t serial, start, address, id;
    uint16_t length; /* in beats; 0 where the port does not say */
    struct beats beats;
    bool is_written;
    uint8_t error;
};

/* What is known of requests that were under way before the first cycle. */
enum past { PAST_UNSEEN, PAST_QUIET, PAST_BUSY, PAST_RESET };

struct axi {
    struct clocked clocked;
    struct handshake request, answer, data;
    uint64_t load_from; /* the last end, or the start after a rest */
    enum past past;
    bool paired[ID_CLASSES]; /* an answer has been taken for a request's */
    bool straying;           /* a stray answer with `stray_id` has more beats to come */
    uint64_t stray_id;
    struct beats writing;
    size_t early_count, pending_count;
    struct beats early[EARLY_MAX]; /* whole data that waits for its address */
    struct burst pending[PENDING_MAX];
};

static bool is_write(const struct bus *bus)
{
    return bus->log->config.bus->opcode == ISA_AXI_WRITE;
}

static bool take_unstable(struct handshake *handshake)
{
    bool unstable = handshake->unstable;

    handshake->unstable = false;
    return unstable;
}

/* The burst as a transfer, in place of the one that `out` was. */
static void recall(const struct bus *bus, const struct burst *burst, struct carried *out)
{
    struct transfer *transfer = &out->transfer;

    out->serial = burst->serial;
    out->start = out->from = burst->start;
    transfer->error = burst->error || !burst->beats.unstable ? burst->error : BUS_UNSTABLE;
    transfer->given |= 1U << AXI_BEATS;
    transfer->values[AXI_ADDRESS] = burst->address;
    transfer->values[AXI_ID] = burst->id;
    transfer->values[AXI_BEATS] =
        is_write(bus) && burst->length ? burst->length : burst->beats.count;
}

static bool cut(const struct bus *bus, size_t index, struct carried *out)
{
    const struct axi *axi = (const struct axi *)bus;

    if (index >= axi->pending_count)
        return false;
    recall(bus, &axi->pending[index], out);
    out->load_from = index == 0 ? axi->load_from : TICK_NEVER;
    return true;
}

static void finish_burst(struct axi *axi, struct burst *burst)
{
    struct bus *bus = &axi->clocked.bus;

    recall(bus, burst, &bus->carried);
    bus->carried.load_from = axi->load_from;
    axi->load_from = bus->module->now;
    bus->confirmed = true;
    bus->settled = false;
    bus_give(bus, AXI_BEATS, bus->carried.transfer.values[AXI_BEATS]);
    bus_end(bus, bus->module->now);
    memmove(burst, burst + 1,
            (size_t)(axi->pending + --axi->pending_count - burst) * sizeof *burst);
}

static void cut_oldest(struct axi *axi)
{
    axi->pending[0].error = BUS_CUT;
    finish_burst(axi, axi->pending);
}

static void show_pending(const struct axi *axi)
{
    module_set(axi->clocked.bus.module, BUS_BUSY, axi->pending_count > 0);
    module_set(axi->clocked.bus.module, AXI_PENDING, axi->pending_count);
}

static void reset(struct axi *axi)
{
    while (axi->pending_count > 0)
        cut_oldest(axi);
    axi->request = axi->answer = axi->data = (struct handshake){ 0 };
    axi->writing = (struct beats){ 0 };
    axi->early_count = 0;
    axi->past = PAST_RESET;
    axi->straying = false;
    memset(axi->paired, 0, sizeof axi->paired);
    show_pending(axi);
}

static void give_data(struct burst *burst, struct beats beats)
{
    burst->beats.count = beats.count;
    burst->beats.unstable |= beats.unstable;
    burst->is_written = true;
}

static void take_address(struct axi *axi)
{
    struct clocked *clocked = &axi->clocked;
    struct bus *bus = &clocked->bus;

    if (axi->pending_count == PENDING_MAX)
        cut_oldest(axi);
    if (axi->pending_count == 0)
        axi->load_from = bus->module->now;
    bus_begin(bus, bus->module->now);
    bus_confirm(bus);

    struct burst *burst = &axi->pending[axi->pending_count++];

    *burst = (struct burst){
        .serial = bus->carried.serial,
        .start = bus->module->now,
        .address = clocked_word(clocked, AXI_A_ADDRESS),
        .id = clocked_word(clocked, AXI_A_ID),
        .length = (uint16_t)(clocked_word(clocked, AXI_A_LENGTH) + bus_has(bus, AXI_A_LENGTH)),
        .beats.unstable = take_unstable(&axi->request),
        .error = clocked_is_known(clocked, AXI_A_ADDRESS) ? BUS_OK : BUS_UNKNOWN,
    };
    if (bus_has(bus, AXI_A_ADDRESS))
        bus_give(bus, AXI_ADDRESS, burst->address);
    if (bus_has(bus, AXI_A_ID))
        bus_give(bus, AXI_ID, burst->id);
    if (axi->early_count > 0) {
        give_data(burst, axi->early[0]);
        memmove(axi->early, axi->early + 1, --axi->early_count * sizeof *axi->early);
    }
}

/* Counts a beat of the burst, which may not be known yet, and returns whether it is the last. */
static bool take_beat(struct axi *axi, struct beats *beats, const struct burst *burst, size_t line)
{
    struct clocked *clocked = &axi->clocked;

    clocked->bus.index = beats->count;
    bus_word(&clocked->bus, clocked_word(clocked, line), 0);
    if (beats->count < UINT16_MAX)
        beats->count++;
    if (bus_has(&clocked->bus, AXI_LAST))
        return clocked_word(clocked, AXI_LAST);
    return !burst || beats->count >= burst->length;
}

static void take_written_beat(struct axi *axi)
{
    struct burst *burst = NULL;

    for (size_t i = axi->pending_count; i > 0 && !axi->pending[i - 1].is_written; i--)
        burst = &axi->pending[i - 1];
    if (!take_beat(axi, &axi->writing, burst, AXI_WDATA))
        return;
    axi->writing.unstable = take_unstable(&axi->data);
    if (burst)
        give_data(burst, axi->writing);
    else if (axi->early_count < EARLY_MAX)
        axi->early[axi->early_count++] = axi->writing;
    axi->writing = (struct beats){ 0 };
}

static bool pairs_by_id(const struct axi *axi)
{
    return bus_has(&axi->clocked.bus, AXI_A_ID) && bus_has(&axi->clocked.bus, AXI_ANSWER_ID);
}

static struct burst *find_answered(struct axi *axi, uint64_t id)
{
    if (axi->straying && axi->stray_id == id)
        return NULL;
    for (struct burst *burst = axi->pending; burst < axi->pending + axi->pending_count; burst++) {
        /* Some slaves answer in the request's own cycle, though none may. */
        if (axi->past == PAST_BUSY && burst->start == axi->clocked.bus.module->now)
            break;
        if (!pairs_by_id(axi) || burst->id == id)
            return burst;
    }
    return NULL;
}

/* It has no beginning, so nothing times it. */
static void record_stray(struct axi *axi, uint64_t id)
{
    struct bus *bus = &axi->clocked.bus;
    struct carried last = bus->carried;
    uint64_t now = bus->module->now;

    bus->carried = (struct carried){
        .serial = bus->serial++,
        .start = now,
        .from = now,
        .load_from = now,
        .transfer = { .opcode = last.transfer.opcode, .error = BUS_PARTIAL },
    };
    if (pairs_by_id(axi))
        bus_note(bus, AXI_ID, id);
    bus->confirmed = true;
    bus->settled = false;
    bus_end(bus, now);
    bus->carried = last;
}

static void take_stray_beat(struct axi *axi, uint64_t id)
{
    const struct clocked *clocked = &axi->clocked;

    axi->stray_id = id;
    axi->straying = !is_write(&clocked->bus) && bus_has(&clocked->bus, AXI_LAST) &&
                    !clocked_word(clocked, AXI_LAST);
    if (!axi->straying && axi->paired[id % ID_CLASSES])
        record_stray(axi, id);
    if (axi->past != PAST_RESET)
        axi->past = PAST_BUSY;
}

/* An answer of the wrong length is an earlier request's, if there can be one; else a fault. */
static void end_answer(struct axi *axi, struct burst *burst, uint64_t id)
{
    bool *paired = &axi->paired[id % ID_CLASSES];
    bool fits =
        is_write(&axi->clocked.bus) || !burst->length || burst->beats.count == burst->length;

    if (fits || axi->past == PAST_RESET || (axi->past == PAST_QUIET && *paired)) {
        burst->error = fits ? burst->error : BUS_PARTIAL;
        *paired = true;
        finish_burst(axi, burst);
        return;
    }
    if (*paired || axi->past == PAST_QUIET)
        record_stray(axi, id);
    burst->beats.count = 0;
    burst->error = burst->error == BUS_UNKNOWN ? BUS_UNKNOWN : BUS_OK;
}

static void take_answer(struct axi *axi)
{
    uint64_t id = pairs_by_id(axi) ? clocked_word(&axi->clocked, AXI_ANSWER_ID) : 0;
    struct burst *burst = find_answered(axi, id);
    uint64_t response = clocked_word(&axi->clocked, AXI_ANSWER_RESPONSE) & 3;
    bool unstable = take_unstable(&axi->answer);

    if (!burst) {
        take_stray_beat(axi, id);
        return;
    }
    burst->beats.unstable |= unstable;
    if (response >= SLVERR && burst->error == BUS_OK)
        burst->error = response == DECERR ? BUS_DECODE : BUS_SLAVE;
    if (is_write(&axi->clocked.bus) || take_beat(axi, &burst->beats, burst, AXI_RDATA))
        end_answer(axi, burst, id);
}

static bool cycle(struct clocked *clocked)
{
    struct axi *axi = (struct axi *)clocked;

    if (clocked_word(clocked, AXI_RESET)) {
        reset(axi);
        return false;
    }

    bool writes = is_write(&clocked->bus);
    unsigned answer_lines = 1U << AXI_ANSWER_ID | 1U << AXI_ANSWER_RESPONSE |
                            (writes ? 0 : 1U << AXI_LAST | 1U << AXI_RDATA);
    bool addressed = handshake_passes(&axi->request, clocked, AXI_A_VALID, AXI_A_READY,
                                      1U << AXI_A_ADDRESS | 1U << AXI_A_ID | 1U << AXI_A_LENGTH);
    bool written = writes && handshake_passes(&axi->data, clocked, AXI_WVALID, AXI_WREADY,
                                              1U << AXI_LAST | 1U << AXI_WDATA);
    bool answered =
        handshake_passes(&axi->answer, clocked, AXI_ANSWER_VALID, AXI_ANSWER_READY, answer_lines);

    if (axi->past == PAST_UNSEEN)
        axi->past = answered || axi->answer.waiting ? PAST_BUSY : PAST_QUIET;
    if (addressed)
        take_address(axi);
    if (written)
        take_written_beat(axi);
    if (answered)
        take_answer(axi);
    if (addressed || answered)
        show_pending(axi);
    return addressed || written || answered || axi->request.waiting || axi->data.waiting ||
           axi->answer.waiting;
}

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    struct axi *axi = module->state;
    unsigned valids = 1U << AXI_A_VALID | 1U << AXI_ANSWER_VALID |
                      (in->opcode == ISA_AXI_WRITE ? 1U << AXI_WVALID : 0);

    if (!clocked_set_up(module, in, cycle, valids | 1U << AXI_RESET, err))
        return false;
    axi->clocked.bus.log->cut = cut;
    return true;
}

const struct module_class AXI_READ_MODULE = {
    CLOCKED_MODULE(struct axi, AXI_PENDING + 1),
    .set_up = set_up,
};

const struct module_class AXI_WRITE_MODULE = {
    CLOCKED_MODULE(struct axi, AXI_PENDING + 1),
    .set_up = set_up,
};
