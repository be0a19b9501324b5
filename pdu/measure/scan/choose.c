/*
 * The lines that a scan looks at. A dump may have more than one channel can trace: then those of
 * its clocked buses and its state words come first, and the rest by how busy they are and by the
 * depth of their scope. Each net is taken once.
 */
#include <string.h>

#include "pdu/measure/scan/steps.h"
#include "signals-lib/compiler.h"
#include "signals-lib/hierarchy.h"
#include "signals-lib/sensors.h"

/* A vector says less than as many wires, so vectors get more than their share only if it is spare.
 */
enum { BITS_MAX = ISA_LINES, VECTOR_BITS_SHARE = BITS_MAX / 4 };

enum { SURVEYED_MAX = 1 << 18, BUSY_EDGES = 16 };

struct candidate {
    uint32_t entry, id, width;
    enum rank { RANK_WANTED, RANK_BUSY, RANK_USUAL, RANK_IDLE } rank;
    size_t depth;
};

typedef ARRAY(struct candidate) candidate_list;

struct chooser {
    struct scan *scan;
    candidate_list candidates;
    size_t room;           /* in bits */
    struct survey *survey; /* NULL where none is needed */
};

static int by_id(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static int by_entry(const void *left, const void *right)
{
    return COMPARE(((const struct candidate *)left)->entry,
                   ((const struct candidate *)right)->entry);
}

static int by_rank(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;

    if (a->rank != b->rank)
        return COMPARE(a->rank, b->rank);
    return a->depth != b->depth ? COMPARE(a->depth, b->depth) : by_entry(left, right);
}

static int by_net(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;

    if (a->id != b->id)
        return COMPARE(a->id, b->id);
    return a->width != b->width ? COMPARE(a->width, b->width) : by_rank(left, right);
}

static struct candidate candidate_of(const struct probes *probes, uint32_t entry,
                                     const id_list *wanted)
{
    const struct probe *probe = probes_entry(probes, entry);
    struct candidate candidate = { entry, probe->id, probe_width(probe), RANK_USUAL, 0 };

    for (const char *dot = strchr(probe->name, '.'); dot; dot = strchr(dot + 1, '.'))
        candidate.depth++;
    if (candidate.width == 1 && wanted->count > 0 &&
        bsearch(&probe->id, wanted->items, wanted->count, sizeof *wanted->items, by_id))
        candidate.rank = RANK_WANTED;
    if (findings_is_state(probes, probe))
        candidate.rank = RANK_WANTED;
    return candidate;
}

static bool is_among(const struct probe *probe, const word_list *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (hierarchy_matches(patterns->items[i], probe->name))
            return true;
    return patterns->count == 0;
}

static candidate_list list_candidates(const struct probes *probes, const word_list *patterns)
{
    id_list wanted = findings_wanted_probes(probes);
    candidate_list all = { 0 };

    if (wanted.count > 0)
        qsort(wanted.items, wanted.count, sizeof *wanted.items, by_id);
    for (uint32_t entry = 0; entry < probes_entry_count(probes); entry++) {
        const struct probe *probe = probes_entry(probes, entry);

        if ((PROBE_WIRES >> probe->kind & 1) && !probes_is_gone(probes, entry) &&
            is_among(probe, patterns))
            ARRAY_PUSH(all, candidate_of(probes, entry, &wanted));
    }
    free(wanted.items);
    return all;
}

/* Leaves one name of each net, the foremost first. Returns how many probes those are. */
static size_t drop_aliases(candidate_list *all)
{
    size_t nets = 0;
    size_t bits = 0;

    qsort(all->items, all->count, sizeof *all->items, by_net);
    for (size_t i = 0; i < all->count; i++) {
        if (nets == 0 || all->items[i].id != all->items[nets - 1].id ||
            all->items[i].width != all->items[nets - 1].width) {
            bits += all->items[i].width;
            all->items[nets++] = all->items[i];
        }
    }
    all->count = nets;
    qsort(all->items, nets, sizeof *all->items, by_rank);
    return bits;
}

static bool is_surveyed(const struct candidate *candidate)
{
    return candidate->width == 1 && candidate->rank == RANK_USUAL;
}

static struct survey *start_survey(const struct scan *scan, const candidate_list *all)
{
    id_list ids = { 0 };

    for (size_t i = 0; i < all->count && ids.count < SURVEYED_MAX; i++)
        if (is_surveyed(&all->items[i]))
            ARRAY_PUSH(ids, all->items[i].id);

    struct survey *survey = ids.count > 0 ? survey_new(scan, &ids) : NULL;

    free(ids.items);
    return survey;
}

static void rank_by_edges(const struct survey *survey, candidate_list *all)
{
    for (size_t i = 0, next = 0; i < all->count && next < SURVEYED_MAX; i++) {
        if (is_surveyed(&all->items[i])) {
            uint64_t count = survey_edges(survey, next++);

            all->items[i].rank = count >= BUSY_EDGES ? RANK_BUSY
                                 : count > 0         ? RANK_USUAL
                                                     : RANK_IDLE;
        }
    }
    qsort(all->items, all->count, sizeof *all->items, by_rank);
}

/* Leaves those that there is room for, in the catalogue's order. Returns how many it dropped. */
static size_t keep_foremost(candidate_list *all, size_t room)
{
    size_t nets = all->count;
    size_t kept = 0;
    size_t wires = 0;

    for (size_t i = 0; i < nets; i++)
        wires += all->items[i].width == 1 && all->items[i].rank != RANK_IDLE;

    size_t vector_room = MAX(room - MIN(room, wires), VECTOR_BITS_SHARE);

    for (size_t i = 0; i < nets; i++) {
        size_t width = all->items[i].width;

        if (width <= room && (width == 1 || width <= vector_room)) {
            room -= width;
            vector_room -= width > 1 ? width : 0;
            all->items[kept++] = all->items[i];
        }
    }
    all->count = kept;
    if (kept > 0)
        qsort(all->items, kept, sizeof *all->items, by_entry);
    return nets - kept;
}

static void add_line(struct scan *scan, struct scan_line line, const uint16_t *nodes)
{
    instruction_encode_list(feed_code(scan->origin->feed),
                            INSTRUCTION(TRACE, scan->stretch.lines.count), nodes, line.width);
    ARRAY_PUSH(scan->stretch.lines, line);
}

static void add_probe(struct scan *scan, const struct candidate *candidate)
{
    const struct feed *feed = scan->origin->feed;
    const struct probe *probe = probes_entry(feed->probes, candidate->entry);
    struct buffer name = { 0 };
    uint16_t nodes[ISA_LINES];

    for (uint32_t bit = 0; bit < candidate->width; bit++)
        nodes[bit] =
            circuit_probe(feed->circuit, feed->probes, (struct pin){ candidate->entry, bit });
    if (candidate->width == 1)
        probes_name(feed->probes, (struct pin){ candidate->entry, 0 }, &name);
    else
        probes_entry_name(feed->probes, candidate->entry, &name);

    char *base = expression_quote(probe->name);

    add_line(scan,
             (struct scan_line){
                 .name = buffer_text(&name),
                 .term = memory_format("%s%s", base, buffer_text(&name) + strlen(probe->name)),
                 .id = probe->id,
                 .width = candidate->width,
                 .is_state = findings_is_state(feed->probes, probe) },
             nodes);
    free(base);
}

/* The first analog probe among those asked for; or NULL. */
static const struct probe *find_real(const struct probes *probes, const word_list *patterns)
{
    for (struct pin pin = PIN_BEFORE_FIRST; probes_next_of(probes, 1U << PROBE_REAL, &pin);)
        if (is_among(probes_entry(probes, pin.entry), patterns))
            return probes_entry(probes, pin.entry);
    return NULL;
}

static bool list_probes(struct chooser *chooser, const word_list *patterns, struct error *err)
{
    struct scan *scan = chooser->scan;
    candidate_list *chosen = &chooser->candidates;
    const struct probe *real = find_real(scan->origin->feed->probes, patterns);

    *chosen = list_candidates(scan->origin->feed->probes, patterns);
    if (real && chosen->count == 0)
        return sensors_refuse_real(real, err);
    if (real)
        notes_say(scan->origin->listener.notes,
                  "analog values, such as \"%.100s\"%s, are left out; give --threshold VOLTS",
                  real->name, sensors_range(real).text);

    if (chosen->count == 0 && patterns->count > 0)
        return FAIL(err, "no probe matches the pattern \"%.200s\"; \"pdu probes\" lists them",
                    patterns->items[0]);
    if (chosen->count == 0)
        return FAIL(err, "%.200s has no wires to scan; \"pdu probes\" lists what it has",
                    scan->origin->name);
    scan->stretch.probes = scan->origin->feed->probes;
    for (size_t i = 0; i < scan->stretch.lines.count; i++)
        chooser->room -= MIN(chooser->room, scan->stretch.lines.items[i].width);
    if (drop_aliases(chosen) > chooser->room && scan->origin->info->kind == SOURCE_FILE &&
        chosen->count > chooser->room / 4)
        chooser->survey = start_survey(scan, chosen);
    return true;
}

static bool add_signal(struct scan *scan, const char *text, struct error *err)
{
    struct feed *feed = scan->origin->feed;
    struct compiler *compiler = compiler_new(&feed->scope, feed->circuit);
    struct node_word *value = NEW(struct node_word);
    bool ok = (scan->stretch.lines.count < BITS_MAX ||
               FAIL(err, "that is more than the limit of %d signals; name fewer", BITS_MAX)) &&
              compiler_wide_value(compiler, text, value, err);

    if (ok)
        add_line(scan,
                 (struct scan_line){ .name = memory_text(text),
                                     .term = scope_has_name(&feed->scope, text)
                                                 ? expression_quote(text)
                                                 : memory_text(text),
                                     .id = SCAN_NO_PROBE,
                                     .width = (uint32_t)value->width },
                 value->bits);
    free(value);
    compiler_free(compiler);
    return ok;
}

struct chooser *chooser_new(struct scan *scan, struct error *err)
{
    struct chooser *chooser = NEW(struct chooser);
    const word_list *signals = scan->request.signals;
    word_list patterns = { 0 };
    bool ok = true;

    *chooser = (struct chooser){ .scan = scan, .room = BITS_MAX };
    for (size_t i = 0; ok && signals && i < signals->count; i++)
        if (scope_is_pattern(scan->origin->scope, signals->items[i]))
            words_add(&patterns, signals->items[i]);
        else
            ok = add_signal(scan, signals->items[i], err);
    if (ok && (patterns.count > 0 || scan->stretch.lines.count == 0))
        ok = list_probes(chooser, &patterns, err);
    words_free(&patterns);
    if (ok)
        return chooser;
    chooser_free(chooser);
    return NULL;
}

enum move chooser_advance(struct chooser *chooser, struct error *err)
{
    struct scan *scan = chooser->scan;
    candidate_list *chosen = &chooser->candidates;
    enum move move = chooser->survey ? survey_advance(chooser->survey) : MOVE_ENDED;

    if (move != MOVE_ENDED)
        return move;
    if (chooser->survey)
        rank_by_edges(chooser->survey, chosen);
    scan->left_out = keep_foremost(chosen, chooser->room);
    for (size_t i = 0; i < chosen->count; i++)
        add_probe(scan, &chosen->items[i]);
    return circuit_check(scan->origin->feed->circuit, err) ? MOVE_ENDED : MOVE_FAULT;
}

void chooser_free(struct chooser *chooser)
{
    if (!chooser)
        return;
    survey_free(chooser->survey);
    free(chooser->candidates.items);
    free(chooser);
}
