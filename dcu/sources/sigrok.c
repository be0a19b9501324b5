/*
 * sigrok sessions (.sr): a zip with an INI file, "metadata", and packed samples in "logic-1"
 * (version 1), or in "logic-1-1", "logic-1-2" and so on (version 2).
 */
#include <string.h>

#include "base/lines.h"
#include "base/memory.h"
#include "base/text.h"
#include "dcu/sources/capture.h"
#include "dcu/sources/zip_member.h"
#include "isa/opcodes.h"

enum { METADATA_MOST = 4 << 20 };

struct member {
    uint64_t number, index;
};

struct session {
    struct input *input;
    zip_t *archive;
    char *metadata; /* the texts below point into it */
    const char *capture_file;
    struct ratio rate;
    uint64_t sample_size;
    ARRAY(const char *) names; /* by bit; NULL where the probe was switched off */
    bool analog;
    ARRAY(struct member) members;
    uint64_t bytes;
};

static char *read_text(struct session *session, const char *name, struct error *err)
{
    zip_int64_t index = zip_name_locate(session->archive, name, 0);

    if (index < 0) {
        error_set(
            err,
            "%s is a zip, but has no \"%s\" as a sigrok session does; unpack it, or export a VCD",
            session->input->name, name);
        return NULL;
    }

    struct input *member = zip_member_open(session->archive, (uint64_t)index, session->input, err);
    ssize_t count = member ? 1 : -1;
    char *text = NULL;

    while (count > 0 && member->ahead.size <= METADATA_MOST)
        count = input_look_further(member, err);
    if (count == 0)
        text = lines_decode(member->ahead.bytes, member->ahead.size);
    if (count >= 0 && !text)
        error_set(err, "%s: its \"%s\" is not text of at most 4 MiB; save it again",
                  session->input->name, name);
    input_close(member);
    return text;
}

/* GLib's key files write a leading space as \s, and a backslash twice. */
static const char *unescape(char *text)
{
    char *to = text;

    for (const char *from = text; *from; from++) {
        if (*from == '\\' && (from[1] == 's' || from[1] == '\\'))
            *to++ = *++from == 's' ? ' ' : '\\';
        else
            *to++ = *from;
    }
    *to = '\0';
    return text;
}

static bool take_probe(struct session *session, const char *number, char *name, struct error *err)
{
    uint64_t place = 0;

    if (!units_parse_whole(number, 1, ISA_RAW_PROBES, &place, err))
        return false;
    if (strlen(name) > ISA_NAME_BYTES)
        return FAIL(err, "the name is over the limit of %d bytes", ISA_NAME_BYTES);
    ARRAY_RESERVE(session->names, place);
    session->names.items[place - 1] = *name ? unescape(name) : NULL;
    session->names.count = MAX(session->names.count, place);
    return true;
}

static bool take_key(struct session *session, const char *key, char *value, struct error *err)
{
    struct ratio number;
    const char *rest = value;

    if (strcmp(key, "capturefile") == 0)
        session->capture_file = value;
    else if (strcmp(key, "unitsize") == 0)
        return units_parse_whole(value, 1, ISA_RAW_PROBES / 8, &session->sample_size, err);
    else if (strcmp(key, "samplerate") == 0) /* sigrok writes "0 Hz" for none */
        return (units_scan_decimal(&rest, &number) && number.num == 0) ||
               units_parse_rate(value, &session->rate, err);
    else if (text_starts_with(key, "probe") && key[5] >= '0' && key[5] <= '9')
        return take_probe(session, key + 5, value, err);
    else if (text_starts_with(key, "analog"))
        session->analog = true;
    return true;
}

static bool read_metadata(struct session *session, struct error *err)
{
    char *rest = session->metadata = read_text(session, "metadata", err);
    unsigned devices = 0;

    for (size_t number = 1; rest && *rest; number++) {
        char *value = text_trim(lines_next(&rest));

        if (text_starts_with(value, "[device") && ++devices == 2)
            outlet_note(session->input->out, "%s holds several devices; only the first is read",
                        session->input->name);

        char *key = text_trim(strsep(&value, "="));

        if (devices == 1 && value && !take_key(session, key, text_trim(value), err))
            return FAIL_AT(err, "%s: metadata:%zu: %.40s", session->input->name, number, key);
    }
    return rest != NULL;
}

static bool check_version(struct session *session, struct error *err)
{
    char *text = read_text(session, "version", err);
    uint64_t version = 0;
    bool known = text && units_parse_whole(text_trim(text), 1, 2, &version, err);

    if (text && !known)
        error_set(err,
                  "%s is a sigrok session of version \"%.20s\", and only 1 and 2 can be read; "
                  "export a VCD",
                  session->input->name, text);
    free(text);
    return known;
}

static int compare_members(const void *a, const void *b)
{
    return COMPARE(((const struct member *)a)->number, ((const struct member *)b)->number);
}

static bool find_members(struct session *session, struct error *err)
{
    const char *name = session->input->name;
    zip_stat_t entry;

    for (uint64_t i = 0; zip_stat_index(session->archive, i, 0, &entry) == 0; i++) {
        struct member member = { .number = 1, .index = i };

        if (!text_starts_with(entry.name, session->capture_file))
            continue;

        const char *rest = entry.name + strlen(session->capture_file);

        if (!*rest ||
            (*rest == '-' && units_parse_whole(rest + 1, 0, UINT32_MAX, &member.number, err))) {
            ARRAY_PUSH(session->members, member);
            session->bytes = add_saturating(session->bytes, entry.size);
        }
    }
    if (session->bytes == 0 && session->analog)
        return FAIL(err, "%s holds only analog channels; convert them to logic in PulseView", name);
    if (session->sample_size == 0)
        return FAIL(err, "%s: its metadata give no unitsize; save it again", name);
    if (session->bytes < session->sample_size)
        return FAIL(err, "%s holds no samples; capture again", name);
    qsort(session->members.items, session->members.count, sizeof(struct member), compare_members);
    for (size_t i = 0; i < session->members.count; i++)
        if (session->members.items[i].number != i + 1)
            return FAIL(
                err, "%s is damaged: part %zu of its samples is missing or doubled; save it again",
                name, i + 1);
    return true;
}

static bool declare_probes(struct session *session, struct error *err)
{
    struct outlet *out = session->input->out;
    size_t declared = 0;
    size_t beyond = 0;

    for (uint32_t id = 0; id < session->names.count; id++) {
        if (session->names.items[id] && id < 8 * session->sample_size) {
            outlet_declare(out, &(struct probe){ .name = session->names.items[id], .id = id });
            declared++;
        } else if (session->names.items[id]) {
            beyond++;
        }
    }
    if (beyond > 0)
        outlet_note(out, "%s names %zu more probes than its samples have bits; those are left out",
                    session->input->name, beyond);
    return declared > 0 ||
           FAIL(err, "%s has no logic probe switched on; capture again", session->input->name);
}

static bool pour_member(struct session *session, uint64_t index, struct error *err)
{
    struct outlet *out = session->input->out;
    struct input *member = zip_member_open(session->archive, index, session->input, err);
    ssize_t count = member ? 1 : -1;

    while (count > 0) {
        size_t size = 0;
        uint8_t *room = outlet_room(out, &size);

        count = input_read(member, room, size, err);
        out->progress =
            (uint32_t)ratio_floor(RATIO(out->now, session->bytes / session->sample_size), 1000000);
        outlet_fill(out, (size_t)MAX(count, 0));
    }
    input_close(member);
    return count == 0;
}

static bool read_session(struct input *input, const struct source_options *options,
                         struct error *err)
{
    struct session session = { .input = input,
                               .capture_file = "logic-1",
                               .rate = { 0, 1 },
                               .archive = zip_member_open_archive(input, err) };
    bool sound = session.archive && read_metadata(&session, err) && check_version(&session, err) &&
                 find_members(&session, err) && declare_probes(&session, err);

    if (sound) {
        struct source_info info = {
            .format = sigrok_format.name,
            .timebase = source_sampled_timebase(input->name, session.rate, options, input->out),
            .sampled = true,
            .length = session.bytes / session.sample_size,
        };

        outlet_begin(input->out, info, session.sample_size);
    }
    for (size_t i = 0; sound && i < session.members.count; i++)
        sound = pour_member(&session, session.members.items[i].index, err);
    if (session.archive)
        zip_discard(session.archive);
    free(session.metadata);
    free(session.names.items);
    free(session.members.items);
    return sound;
}

static bool recognise(const char *head, size_t size)
{
    return size >= 4 && memcmp(head, "PK\3\4", 4) == 0;
}

const struct capture_format sigrok_format = { "sigrok session", recognise, read_session };
