/*
 * Value change dumps: the changes, after the header. Two loops take turns. The careful one reads
 * any token, across reads, and makes every error. The quick one runs over the text at hand for as
 * long as it sees only the commonest forms, and leaves everything else to the careful one.
 * Where most variables are unwanted, it takes only the lines that the sieve has kept.
 */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "dcu/kernels/kernels.h"
#include "dcu/sources/formats/capture.h"
#include "dcu/sources/formats/vcd_header.h"
#include "dcu/sources/formats/vcd_sieve.h"

/* The quick loop looks at most this far past the start of a change. */
enum { QUICK_REACH = 96 };
/* Where the sieve fails it rests, each time for twice as many bytes, up to this. */
enum { SIEVE_REST_MAX = 1 << 18 };

struct vcd {
    i128 first;       /* the timestamp of tick 0, in ticks */
    i128 quick_first; /* the same; but where timestamps must be scaled, later than all of them */
    struct vcd_header header;
    struct dump *dump;
    struct tokens tokens;
    struct chunk_writer *out;
    const struct kernels *kernels;
    struct vcd_sieve *sieve; /* or NULL */
    size_t rest, rest_left;  /* of the sieve */
    bool begun;
    bool in_section;   /* between $dumpvars or its like, and its $end */
    bool resumed_bare; /* it is a $dumpon, and no value has come since */
    bool given_up;     /* the writer has */
    struct buffer value;
    bool told_of_width;
    struct error *err;
};

static void start_variables(struct vcd *vcd)
{
    const struct vcd_codes *codes = &vcd->header.codes;
    const struct demand *demand =
        vcd->out->picks_lanes ? chunk_writer_await_demand(vcd->out) : NULL;

    for (struct vcd_code *code = codes->places; code < codes->places + codes->capacity; code++) {
        code->variable.unwanted = code->key && demand && !dump_is_wanted(&code->variable, demand);
        if (code->key && !code->variable.unwanted)
            dump_start_variable(vcd->dump, &code->variable);
    }
    vcd->sieve = vcd_sieve_new(codes, vcd->kernels);
}

/* The start is known only at the first timestamp, or at a value before that, which stands at 0. */
static void begin(struct vcd *vcd, i128 first)
{
    struct source_info info = {
        .format = vcd_format.name,
        .timebase = timebase_seconds(vcd->header.tick,
                                     first + vcd->header.time_zero * vcd->header.ticks_per_unit),
        .length = TICK_NEVER,
    };

    vcd->begun = true;
    vcd->first = first;
    vcd->quick_first = vcd->header.ticks_per_unit == 1 ? first : (i128)1 << 100;
    chunk_writer_begin(vcd->out, info, 0);
    start_variables(vcd);
}

static void set_digits(struct vcd *vcd, struct dump_variable *variable, const char *digits)
{
    size_t length = strlen(digits);

    dump_set_digits(vcd->dump, variable, digits, length);
    if (variable->kind == PROBE_WIRE && length > variable->width && !vcd->told_of_width &&
        strcspn(digits, "1hH") < length - variable->width) {
        vcd->told_of_width = true;
        chunk_writer_note(
            vcd->out,
            "%s:%" PRIu64
            ": a value is wider than its variable; only the low bits of such are used",
            vcd->tokens.input->name, vcd->tokens.line);
    }
}

static double parse_real(const char *text)
{
    char *end = NULL;
    double value = strtod(text, &end);

    return end > text && !*end ? value : (double)NAN;
}

static void mark_cut(struct vcd *vcd)
{
    chunk_writer_cut(vcd->out, "%s is cut short at line %" PRIu64, vcd->tokens.input->name,
                     vcd->tokens.line);
}

/* What is wrong with the very last token is only that the writer did not finish it. */
static bool fail_unless_cut(struct vcd *vcd)
{
    if (vcd->tokens.failed)
        return false;
    if (!vcd->tokens.cut || !vcd->begun)
        return tokens_fail_here(&vcd->tokens, vcd->err);
    mark_cut(vcd);
    return true;
}

/* Only what is finer than the finest tick is rounded: that is the noise of a writer's floats. */
static bool parse_timestamp(struct vcd *vcd, const char *text, i128 *ticks)
{
    const struct vcd_header *header = &vcd->header;
    struct vcd_time time;

    if (!vcd_parse_time(text + 1, &time))
        return FAIL(vcd->err,
                    "\"%.40s\" is not a timestamp, which is a number below 2^64; dump with a "
                    "timescale that fits",
                    text);
    if (header->ticks_per_unit % time.size.den != 0 &&
        header->ticks_per_unit < VCD_TICKS_PER_UNIT_MAX)
        return FAIL(
            vcd->err,
            "%.40s is finer than the timestamps at the start, which set the tick; give --rate %s "
            "for a finer one",
            text,
            units_exact(quotient_to_double((u128)vcd_ticks_per_unit(time) * header->timescale.den,
                                           header->timescale.num))
                .text);
    *ticks =
        (i128)(((u128)time.size.num * header->ticks_per_unit + time.size.den / 2) / time.size.den);
    *ticks = time.negative ? -*ticks : *ticks;
    return true;
}

static bool read_timestamp(struct vcd *vcd)
{
    /* Scopy runs those at which only a hidden channel changed into the next: "#5#7". */
    const char *text = strrchr(vcd->tokens.text, '#');
    i128 time = 0;

    if (!parse_timestamp(vcd, text, &time))
        return fail_unless_cut(vcd);
    if (!vcd->begun)
        begin(vcd, time);
    if (time - vcd->first < vcd->out->now) {
        error_set(vcd->err,
                  "time runs backwards, to %.40s; if two runs were joined, measure each alone",
                  text);
        return fail_unless_cut(vcd);
    }
    if (time - vcd->first >= TICK_NEVER - 1) {
        error_set(vcd->err, "%.40s is over the limit of 2^64 ticks; dump with a coarser timescale",
                  text);
        return tokens_fail_here(&vcd->tokens, vcd->err);
    }
    vcd->in_section = vcd->dump->restating = false;
    dump_move_to(vcd->dump, (uint64_t)(time - vcd->first));
    return true;
}

/* A scalar's code may follow it at once; after any other value it is the next token. */
static bool read_change(struct vcd *vcd)
{
    static const char levels[] = "01xXzZuUwWhHlL-";
    struct tokens *tokens = &vcd->tokens;
    const char *text = tokens->text;
    bool scalar = strchr(levels, *text) != NULL;
    bool bits = (*text | 0x20) == 'b';
    bool real = (*text | 0x20) == 'r';
    bool string = (*text | 0x20) == 's';
    const char *value = scalar                                     ? text
                        : bits && text_starts_with(text + 1, "0b") ? text + 3 /* PyMTL's */
                                                                   : text + 1;

    if (!scalar && !(bits && !value[strspn(value, levels)]) && !real && !string) {
        error_set(vcd->err,
                  "expected a value or a timestamp, but found \"%.40s\"; the file is damaged, so "
                  "write it again",
                  text);
        return fail_unless_cut(vcd);
    }
    vcd->value.size = 0;
    buffer_add(&vcd->value, value, scalar ? 1 : strlen(value));
    if (vcd->value.size == 0 && !string)
        buffer_add_text(&vcd->value, "x");

    const char *code = scalar && text[1]               ? text + 1
                       : tokens_next(tokens, vcd->err) ? tokens->text
                                                       : NULL;
    struct dump_variable *variable = code ? vcd_codes_find(&vcd->header.codes, code) : NULL;

    if (tokens->failed)
        return false;
    if (!variable || (tokens->cut && vcd_codes_has_longer(&vcd->header.codes, code))) {
        error_set(vcd->err,
                  "no $var declares the code \"%.40s\"; the file is damaged, so write it again",
                  code ? code : "");
        return fail_unless_cut(vcd);
    }
    if (!vcd->begun)
        begin(vcd, 0);
    vcd->resumed_bare = false;
    if (variable->unwanted)
        return true;
    if (variable->real)
        dump_set_real(vcd->dump, variable, parse_real(buffer_text(&vcd->value)));
    else if (string)
        dump_set_string(vcd->dump, variable, dump_unescape(buffer_text(&vcd->value)));
    else
        set_digits(vcd, variable, real ? "x" : buffer_text(&vcd->value));
    return true;
}

/* IEEE 1364 has a dump end with a comment at $dumplimit, but leaves the words to the writer. */
static void read_comment(struct vcd *vcd, const char *text)
{
    if (strstr(text, "the data break off here")) /* as "pdu capture" marks a gap of no length */
        chunk_writer_break(vcd->out);
    vcd->given_up = strcasestr(text, "dump") && strcasestr(text, "limit") &&
                    (strcasestr(text, "exceeded") || strcasestr(text, "reached"));
    if (vcd->given_up)
        chunk_writer_cut(vcd->out,
                         "%s is cut short at line %" PRIu64
                         " by the simulation's $dumplimit; raise that for the rest",
                         vcd->tokens.input->name, vcd->tokens.line);
}

static bool read_command(struct vcd *vcd)
{
    struct label keyword = label_printf("%.40s", vcd->tokens.text);

    if (strcmp(keyword.text, "$end") == 0) {
        /* fst2vcd leaves $dumpon empty, and has its values follow, up to the next timestamp. */
        vcd->dump->restating &= vcd->resumed_bare;
        vcd->in_section = false;
        return true;
    }
    if (text_is_one_of(keyword.text, "$dumpvars $dumpall $dumpon $dumpoff")) {
        vcd->in_section = vcd->dump->restating = true;
        vcd->resumed_bare = strcmp(keyword.text, "$dumpon") == 0;
        vcd->dump->restatements++;
        if (strcmp(keyword.text, "$dumpoff") == 0)
            chunk_writer_gap(vcd->out, "$dumpoff");
        if (text_is_one_of(keyword.text, "$dumpon $dumpvars"))
            chunk_writer_gap(vcd->out, NULL);
        return true;
    }
    vcd->value.size = 0;
    if (text_is_one_of(keyword.text, "$comment $attrbegin $attrend $vcdclose $enddefinitions") &&
        vcd_skip_section(&vcd->tokens, &vcd->value, vcd->err)) {
        read_comment(vcd, buffer_text(&vcd->value));
        return true;
    }
    if (!vcd->tokens.failed)
        error_set(vcd->err,
                  "%s cannot stand among the changes; if two dumps were joined, measure each alone",
                  keyword.text);
    return fail_unless_cut(vcd);
}

static bool read_carefully(struct vcd *vcd)
{
    switch (*vcd->tokens.text) {
    case '#':
        return read_timestamp(vcd);
    case '$':
        return read_command(vcd);
    case '\0':
    case '\x1a': /* the end of a file, to DOS */
        return true;
    default:
        return read_change(vcd);
    }
}

/* Both return the white space after what they took, or NULL where they took nothing. */
static inline const char *quick_timestamp(struct vcd *vcd, const char *at)
{
    const char *end = ++at + 24;
    const char *digits = at;
    uint64_t time = 0;

    for (; at < end && (unsigned char)(*at - '0') < 10 && time < UINT64_MAX / 10 - 1; at++)
        time = 10 * time + (unsigned char)(*at - '0');

    i128 tick = time - vcd->quick_first;

    if (at == digits || !tokens_is_space(*at) || tick < vcd->out->now || tick >= TICK_NEVER - 1)
        return NULL;
    dump_move_to(vcd->dump, (uint64_t)tick);
    return at;
}

static inline const char *quick_change(struct vcd *vcd, const char *code, uint64_t value)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t eight = 0;

    memcpy(&eight, code, sizeof eight);

    /* The top bit of the first byte that is a space or lower; else of the eighth, which fails. */
    uint64_t ends = ((eight - ones * 0x21) & ~eight & ones * 0x80) | UINT64_C(1) << 63;
    unsigned length = (unsigned)__builtin_ctzll(ends) / 8;
    const struct dump_variable *variable =
        vcd_codes_find_short(&vcd->header.codes, eight & ((UINT64_C(1) << 8 * length) - 1));

    if (!tokens_is_space(code[length]))
        return NULL;
    if (value >= variable->plain_below)
        return variable->unwanted ? code + length : NULL;
    chunk_writer_set(vcd->out, variable->lane, value);
    return code + length;
}

/* PyMTL's "b0b0101". Kept out of line, so that the others' loop keeps its registers. */
__attribute__((noinline, cold)) static const char *quick_prefixed(struct vcd *vcd, const char *at)
{
    uint64_t value = 0;
    size_t length = at[1] == '0' && at[2] == 'b' ? vcd->kernels->binary(at + 3, &value) : 0;

    return length && at[length + 3] == ' ' ? quick_change(vcd, at + length + 4, value) : NULL;
}

static inline __attribute__((always_inline)) const char *quick_token(struct vcd *vcd,
                                                                     const char *at)
{
    uint64_t value = 0;

    if (*at == 'b') {
        size_t length = vcd->kernels->binary(at + 1, &value);

        return length && at[length + 1] == ' ' ? quick_change(vcd, at + length + 2, value)
                                               : quick_prefixed(vcd, at);
    }
    if ((*at | 1) == '1')
        return quick_change(vcd, at + 1, *at == '1');
    if (*at == '#')
        return quick_timestamp(vcd, at);
    return tokens_is_space(*at) ? at : NULL;
}

/* Both are false where they stop at a token for the careful loop. This takes those before `end`. */
static bool read_plainly(struct vcd *vcd, const char *end)
{
    const char *at = vcd->tokens.next;
    uint64_t line = vcd->tokens.line;

    for (const char *space = NULL; at < end && (space = quick_token(vcd, at)); at = space + 1)
        line += *space == '\n';
    vcd->tokens.next = at;
    vcd->tokens.line = line;
    return at >= end;
}

static bool read_sifted(struct vcd *vcd, const char *window)
{
    const struct vcd_sieve *sieve = vcd->sieve;

    for (size_t word = 0; 64 * word < sieve->line_count; word++) {
        FOR_EACH_BIT (bit, sieve->kept[word]) {
            const char *line = window + sieve->ends[64 * word + bit] + 1;

            if (!quick_token(vcd, line)) {
                vcd->tokens.next = line;
                vcd->tokens.line += 64 * word + bit;
                return false;
            }
        }
    }
    vcd->tokens.next = window + sieve->ends[sieve->line_count] + 1;
    vcd->tokens.line += sieve->line_count;
    return true;
}

static bool can_sift(const struct vcd *vcd)
{
    const struct tokens *tokens = &vcd->tokens;

    return vcd->rest_left == 0 && tokens->next - tokens->buffer > VCD_SIEVE_REACH_BACK &&
           tokens->next[-1] == '\n';
}

static void read_quickly(struct vcd *vcd)
{
    struct tokens *tokens = &vcd->tokens;
    bool more = true;

    while (more && vcd->sieve && tokens->end - tokens->next > KERNEL_LINES_BYTES + QUICK_REACH) {
        const char *start = tokens->next;

        if (can_sift(vcd)) {
            bool sifted = vcd_sieve_sift(vcd->sieve, start - 1) && read_sifted(vcd, start - 1);

            vcd->rest = sifted ? 0 : CLAMP(2 * vcd->rest, QUICK_REACH, SIEVE_REST_MAX);
            vcd->rest_left = vcd->rest;
        } else {
            more = read_plainly(vcd, start + CLAMP(vcd->rest_left, 1, KERNEL_LINES_BYTES));
            vcd->rest_left -= MIN(vcd->rest_left, (size_t)(tokens->next - start));
        }
    }
    if (more && tokens->end - tokens->next > QUICK_REACH)
        read_plainly(vcd, tokens->end - QUICK_REACH);
}

static bool read_changes(struct vcd *vcd)
{
    do {
        if (!read_carefully(vcd))
            return false;
        if (vcd->begun && !vcd->dump->restating && !vcd->given_up)
            read_quickly(vcd);
    } while (!vcd->given_up && tokens_next(&vcd->tokens, vcd->err));
    if (vcd->tokens.failed)
        return false;
    if (vcd->in_section && !vcd->given_up)
        mark_cut(vcd);
    else if (vcd->begun && vcd->first == 0 && !chunk_writer_is_cut(vcd->out))
        vcd->out->now = MAX(vcd->out->now, vcd_header_length(&vcd->header));
    return vcd->begun ||
           FAIL(vcd->err,
                "%s has declarations, but no values; let the simulation run before it is dumped",
                vcd->tokens.input->name);
}

static bool read_vcd(struct input *input, const struct source_options *options, struct error *err)
{
    struct vcd vcd = {
        .dump = &vcd.header.dump, .out = input->out, .kernels = kernels_best(), .err = err
    };

    *vcd.dump = (struct dump){
        .out = input->out, .name = input->name, .line = &vcd.tokens.line, .hints = &options->hints
    };
    /* Whoever keeps a backlog will connect probes late, and text is slow to read again. */
    input->out->picks_lanes = options->backlog == 0;
    tokens_init(&vcd.tokens, input);

    bool ok = vcd_header_read(&vcd.header, &vcd.tokens, options->rate, err) && read_changes(&vcd);

    tokens_free(&vcd.tokens);
    vcd_sieve_free(vcd.sieve);
    vcd_header_free(&vcd.header);
    buffer_free(&vcd.value);
    return ok;
}

static bool recognise(const char *head, size_t size)
{
    static const char *const keywords[] = { "$date",  "$version", "$timescale", "$comment",
                                            "$scope", "$var",     "$attrbegin", "$timezero" };
    const char *first = memchr(head, '$', strnlen(head, size));

    for (size_t i = 0; first && i < COUNT_OF(keywords); i++)
        if (text_starts_with(first, keywords[i]))
            return true;
    return false;
}

const struct capture_format vcd_format = { "VCD", recognise, read_vcd };
