#include "dcu/sources/io/zip/zip_archive.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/lines.h"
#include "base/memory.h"
#include "dcu/sources/io/zip/zip_member.h"
#include "dcu/sources/io/zip/zip_repair.h"

/* Deflate needs two bits for 258 bytes. */
enum { TEXT_BYTES_MAX = 4 << 20, DEFLATE_RATIO_MAX = 1032 };

/* Takes the descriptor. */
static zip_t *open_file(int fd, const struct input *input, struct error *err)
{
    int code = 0;
    zip_t *archive = libzip.zip_fdopen(fd, 0, &code);
    zip_error_t cause;

    if (archive)
        return archive;
    if (code == ZIP_ER_NOZIP && (archive = zip_repair(fd, input))) {
        chunk_writer_cut(input->out, "%s is cut short", input->name);
    } else {
        libzip.zip_error_init_with_code(&cause, code);
        error_set(err, "%s is a zip that is damaged or cut short (%s); " ZIP_REMEDY, input->name,
                  libzip.zip_error_strerror(&cause));
        libzip.zip_error_fini(&cause);
    }
    close(fd);
    return archive;
}

/* Members that share their bytes, or claim more than those can hold, would make work without end.
 */
static bool check_sizes(const struct input *input, uint64_t file_size, struct error *err)
{
    zip_stat_t member;

    for (uint64_t i = 0; libzip.zip_stat_index(input->archive, i, 0, &member) == 0; i++) {
        if (member.comp_size > file_size ||
            (member.comp_method == ZIP_CM_STORE && member.size > member.comp_size) ||
            (member.comp_method == ZIP_CM_DEFLATE &&
             member.size / DEFLATE_RATIO_MAX > member.comp_size))
            return FAIL(err,
                        "%s is damaged: \"%.100s\" in it claims %s bytes, more than it can "
                        "hold; " ZIP_REMEDY,
                        input->name, member.name,
                        units_grouped(MAX(member.size, member.comp_size)).text);
        file_size -= member.comp_size;
    }
    return true;
}

static void close_archive(struct input *input)
{
    libzip.zip_discard(input->archive);
}

bool zip_archive_open(struct input **input, struct error *err)
{
    int fd = libzip_load(err) ? input_as_file(*input, err) : -1;
    struct stat status;
    uint64_t size = fd >= 0 && fstat(fd, &status) == 0 ? (uint64_t)status.st_size : 0;
    zip_t *archive = fd >= 0 ? open_file(fd, *input, err) : NULL;

    if (!archive)
        return false;

    struct input *layer = NEW(struct input);

    *layer = input_layer(*input, NULL, close_archive);
    layer->archive = archive;
    layer->pipe = -1;
    *input = layer;
    return check_sizes(layer, size, err);
}

bool zip_archive_has(const struct input *input, const char *name)
{
    return libzip.zip_name_locate(input->archive, name, 0) >= 0;
}

struct input *zip_archive_member(const struct input *input, const char *name, struct error *err)
{
    zip_int64_t index = libzip.zip_name_locate(input->archive, name, 0);

    if (index >= 0)
        return zip_member_open(input->archive, (uint64_t)index, input, err);
    if (chunk_writer_is_cut(input->out))
        error_set(err, "its \"%.100s\" is lost; " ZIP_REMEDY, name);
    else
        error_set(err, "%s lacks its \"%.100s\"; " ZIP_REMEDY, input->name, name);
    return NULL;
}

char *zip_archive_text(const struct input *input, const char *name, struct error *err)
{
    struct input *member = zip_archive_member(input, name, err);
    ssize_t count = member ? 1 : -1;
    char *text = NULL;

    while (count > 0 && member->ahead.size <= TEXT_BYTES_MAX)
        count = input_look_further(member, err);
    if (count == 0)
        text = lines_decode(member->ahead.bytes, member->ahead.size);
    if (count >= 0 && !text)
        error_set(err, "%s: its \"%s\" is not text of at most 4 MiB; save it again", input->name,
                  name);
    input_close(member);
    return text;
}
