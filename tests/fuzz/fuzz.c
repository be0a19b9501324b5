#include "tests/fuzz/fuzz.h"

#include <ftw.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/lines.h"

static char *scratch;

void fuzz_abort(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    abort();
}

void fuzz_begin(void)
{
    const char *folder = getenv("TMPDIR");

    scratch = memory_format("%s/probetop-fuzz-XXXXXX", folder ? folder : "/tmp");
    INSIST(mkdtemp(scratch) && chdir(scratch) == 0, "cannot make %s", scratch);
    setenv("PATH", scratch, true);
    setenv("HOME", scratch, true);
    setenv("TMPDIR", scratch, true);
    setenv("TZ", "UTC", true);
    signal(SIGPIPE, SIG_IGN);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void fuzz_end(void)
{
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(scratch);
}

bool fuzz_run(const struct target *target, const uint8_t *bytes, size_t size, struct error *err)
{
    *err->text = '\0';

    bool accepted = target->run((struct scanner){ .next = bytes, .left = size }, err);

    INSIST(accepted || *err->text, "it was refused without a message");
    return accepted;
}

struct scanner fuzz_take_until(struct scanner *input, const char *mark)
{
    const uint8_t *end = input->left ? memmem(input->next, input->left, mark, strlen(mark)) : NULL;
    struct scanner part = { .next = input->next,
                            .left = end ? (size_t)(end - input->next) : input->left };

    scanner_bytes(input, part.left + (end ? strlen(mark) : 0));
    return part;
}

char *fuzz_take_line(struct scanner *input)
{
    struct scanner line = fuzz_take_until(input, "\n");

    return memory_slice((const char *)line.next, line.left);
}

char *fuzz_text(struct scanner input, struct error *err)
{
    char *text = lines_decode(input.next, input.left);

    if (!text)
        error_set(err, "it is not text");
    return text;
}

void fuzz_write(const char *path, struct scanner content)
{
    unlink(path); /* a file that is truncated instead may be flushed to the disk */

    FILE *file = fopen(path, "w");

    INSIST(file && (content.left == 0 || fwrite(content.next, content.left, 1, file) == 1) &&
               fclose(file) == 0,
           "cannot write %s", path);
}
