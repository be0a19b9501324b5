#include "pdu/measure/scan/bus_watch.h"

#include "pdu/measure/scan/scan.h"

enum {
    TRANSFERS_MIN = 20,
    GARBLED_ONE_IN = 10,
    BIT_TICKS_MIN = 2,
    SCAN_CHANNEL = ISA_CHANNELS - 2, /* and the next */
};

struct watched_bus {
    uint16_t node;
    uint64_t transfers, garbled;
};

void bus_watch_init(struct bus_watch *watch, struct origin *origin,
                    const struct origin_settings *settings)
{
    const struct feed_source *source = &settings->source;

    *watch = (struct bus_watch){
        .origin = origin,
        .settings = { .source = { .name = origin->name, .raw = source->raw, .rate = source->rate },
                      .listener = origin->listener },
    };
    for (size_t i = 0; i < HINTS; i++)
        watch->settings.source.hints[i] = watch->hints[i] = memory_text(source->hints[i]);
}

void bus_watch_free(struct bus_watch *watch)
{
    for (size_t i = 0; i < HINTS; i++)
        free(watch->hints[i]);
    free(watch->buses.items);
    tree_free(&watch->told, free);
}

/* The ticks of its shortest bit, by the rates that its user gave; 0 if there are none. */
static double shortest_bit(const struct bus_config *config)
{
    double shortest = 0;

    for (size_t i = 0; i < bus_setting_count(config->bus); i++) {
        const struct bus_setting *setting = &config->bus->settings[i];
        double ticks = quotient_to_double(config->settings[i].num, config->settings[i].den);

        if (setting->kind == BUS_SETTING_RATE && setting->name && !setting->limit && ticks > 0 &&
            (shortest == 0 || ticks < shortest))
            shortest = ticks;
    }
    return shortest;
}

static bool is_axi(const struct bus_info *bus)
{
    return bus->opcode == ISA_AXI_READ || bus->opcode == ISA_AXI_WRITE;
}

bool bus_watch_update(struct bus_watch *watch)
{
    struct feed *feed = watch->origin->feed;
    size_t had = watch->buses.count;
    size_t place = 0;
    node_list nodes = { 0 };
    const struct bus_use *use = NULL;

    for (size_t i = 0; watch->origin->listener.notes && (use = circuit_bus_at(feed->circuit, i));
         i++)
        if ((shortest_bit(&use->config) > 0 || is_axi(use->config.bus)) && place++ >= had)
            ARRAY_PUSH(watch->buses, { .node = use->node });
    if (watch->buses.count == had)
        return false;
    if (had > 0) {
        EMIT(feed_code(feed), STOP, BUS_WATCH_UNIT);
        EMIT(feed_code(feed), FREE, BUS_WATCH_UNIT);
    }
    for (size_t i = 0; i < MIN(watch->buses.count, ISA_LINES); i++)
        ARRAY_PUSH(nodes, watch->buses.items[i].node);
    instruction_encode_list(feed_code(feed), INSTRUCTION(TRANSFERS, BUS_WATCH_UNIT, 0), nodes.items,
                            nodes.count);
    free(nodes.items);
    return true;
}

/* A file is judged as a whole, since a capture may well begin in the middle of a frame. */
struct ratio bus_watch_interval(const struct bus_watch *watch)
{
    return watch->origin->info->kind == SOURCE_FILE ? RATIO(0, 1)
                                                    : origin_usual_interval(watch->origin);
}

void bus_watch_drop(struct bus_watch *watch)
{
    if (watch->buses.count > 0)
        EMIT(feed_code(watch->origin->feed), FREE, BUS_WATCH_UNIT);
    watch->buses.count = 0;
}

/* Equal buses compile to one node, however they are written. */
static bool are_alike(struct scope scope, const char *a, const char *b)
{
    scope.notes = NULL;
    scope.loose = NULL;

    struct circuit *scratch = circuit_new();
    struct compiler *compiler = compiler_new(&scope, scratch);
    uint16_t nodes[2] = { 0 };
    struct error ignored;
    bool alike = compiler_signal(compiler, a, &nodes[0], &ignored) &&
                 compiler_signal(compiler, b, &nodes[1], &ignored) && nodes[0] == nodes[1];

    compiler_free(compiler);
    circuit_free(scratch);
    return alike;
}

static void tell(struct bus_watch *watch, const struct bus_use *use, const char *symptom,
                 const char *remedy)
{
    struct origin *origin = watch->origin;
    const struct notes *notes = origin->listener.notes;

    if (!tree_add_text(&watch->told, use->text))
        return;
    watch->settings.library = origin->scope->library;

    char *found =
        scan_suggest(origin, &watch->settings, SCAN_CHANNEL, use->config.bus->name, &use->lines);

    origin->garbled = true;
    if (!found)
        notes_say(notes, "%.300s: %s; %s", use->text, symptom, remedy);
    else if (are_alike(*origin->scope, use->text, found))
        notes_say(
            notes,
            "%.300s: %s; \"pdu scan\" finds the same setting, so sample faster, or look for noise",
            use->text, symptom);
    else
        notes_say(notes, "%.300s: %s; \"pdu scan\" finds %.300s", use->text, symptom, found);
    free(found);
}

static void tell_of_strays(struct bus_watch *watch, const struct bus_use *use)
{
    if (!tree_add_text(&watch->told, use->text))
        return;
    watch->origin->garbled = true;
    notes_say(watch->origin->listener.notes,
              "%.300s: an answer fits no request, so transfers before it may have the wrong "
              "address and length; \"pdu decode\" lists it as partial; begin the source in reset, "
              "or with no request under way",
              use->text);
}

void bus_watch_take(struct bus_watch *watch, const struct record *record)
{
    if (record->type != RECORD_TRAFFIC || record->traffic.place >= watch->buses.count)
        return;

    struct watched_bus *bus = &watch->buses.items[record->traffic.place];
    const struct bus_use *use = circuit_find_bus(watch->origin->feed->circuit, bus->node);
    double bit = shortest_bit(&use->config);
    struct error symptom;

    for (enum bus_error error = BUS_OK; error < BUS_ERRORS; error++) {
        bus->transfers += record->traffic.counts[error];
        bus->garbled += bus_error_is_garbling(error) ? record->traffic.counts[error] : 0;
    }
    if (is_axi(use->config.bus)) {
        if (record->traffic.counts[BUS_PARTIAL] > 0)
            tell_of_strays(watch, use);
    } else if (bit < BIT_TICKS_MIN) {
        error_set(&symptom,
                  "a bit is only %.3g tick%s long, and under %d its data cannot be trusted", bit,
                  bit == 1 ? "" : "s", BIT_TICKS_MIN);
        tell(watch, use, symptom.text, "check the rate, or sample faster");
    } else if (bus->transfers >= TRANSFERS_MIN && bus->garbled * GARBLED_ONE_IN > bus->transfers) {
        error_set(&symptom, "%s of %s transfers are garbled", units_grouped(bus->garbled).text,
                  units_grouped(bus->transfers).text);
        tell(watch, use, symptom.text,
             "check the rate and the format, and whether the line is inverted");
    }
}
