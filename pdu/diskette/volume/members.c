#include "pdu/diskette/volume/members.h"

#include "pdu/diskette/label.h"
#include "pdu/diskette/volume/volume.h"

enum membership {
    MEMBERSHIP_YES,
    MEMBERSHIP_NO,      /* a recording of its own, or a volume of another set */
    MEMBERSHIP_DAMAGED, /* a diskette whose header cannot be read */
    MEMBERSHIP_UNKNOWN, /* it does not look like a diskette at all */
};

/* A `*set_id` of 0 becomes that of the first member. */
static enum membership judge(const char *name, uint64_t number, uint64_t *set_id)
{
    char *path = paths_path(name, number);
    enum membership membership = MEMBERSHIP_NO;
    struct header header;
    struct db db;

    if (volume_open(&db, path, false, &header, &(struct error){ 0 })) {
        if (header.number == number && (*set_id == 0 || header.set_id == *set_id)) {
            membership = MEMBERSHIP_YES;
            *set_id = header.set_id;
        }
        header_free(&header);
        db_close(&db);
    } else {
        membership = volume_is_marked(path) ? MEMBERSHIP_DAMAGED : MEMBERSHIP_UNKNOWN;
    }
    free(path);
    return membership;
}

static volume_numbers list(const char *name, uint64_t set_id, uint64_t known, bool doubtful)
{
    volume_numbers numbers = paths_list(name);
    size_t kept = 0;

    for (size_t i = 0; i < numbers.count; i++) {
        uint64_t number = numbers.items[i];
        enum membership membership =
            number <= known ? MEMBERSHIP_YES : judge(name, number, &set_id);
        bool next = kept > 0 && number == numbers.items[kept - 1] + 1;

        if (membership == MEMBERSHIP_YES || (doubtful && membership == MEMBERSHIP_DAMAGED) ||
            (doubtful && membership == MEMBERSHIP_UNKNOWN && next))
            numbers.items[kept++] = number;
    }
    numbers.count = kept;
    return numbers;
}

volume_numbers members_list(const char *name)
{
    return list(name, 0, 0, false);
}

volume_numbers members_list_to_read(const char *name, uint64_t set_id, uint64_t known)
{
    return list(name, set_id, known, true);
}

bool members_include(const char *name, uint64_t set_id, uint64_t number)
{
    return judge(name, number, &set_id) == MEMBERSHIP_YES;
}

bool diskette_exists(const char *name)
{
    volume_numbers numbers = paths_list(name);
    bool found = volume_is_marked(name);

    for (size_t i = 0; !found && i < numbers.count && numbers.items[i] != 0; i++) {
        enum membership membership = judge(name, numbers.items[i], &(uint64_t){ 0 });

        found = membership == MEMBERSHIP_YES || membership == MEMBERSHIP_DAMAGED;
    }
    free(numbers.items);
    return found;
}
