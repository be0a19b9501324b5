#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <unicode/ucsdet.h>

#include "base/loader.h"
#include "base/text.h"

/* ICU gives this much to one character of UTF-8, or to seven of UTF-16 without a byte order mark.
 */
enum { CONFIDENT = 80, CONTEXT_BYTES = 32 };

static const char *const names[] = {
    [ENCODING_UNKNOWN] = "unknown",           [ENCODING_UTF8] = "UTF-8",
    [ENCODING_WINDOWS_1252] = "windows-1252", [ENCODING_UTF16LE] = "UTF-16LE",
    [ENCODING_UTF16BE] = "UTF-16BE",
};

#define FUNCTIONS(X) \
    X(ucsdet_open)   \
    X(ucsdet_setText) X(ucsdet_detectAll) X(ucsdet_getConfidence) X(ucsdet_getName) X(ucsdet_close)
/* ICU's header gives each name its version. */
#define VERSIONED_NAME(name) LOADER_NAME(name)

/* With the C++ library, it would slow every start by a third. */
static struct {
    FUNCTIONS(LOADER_POINTER)
} icu;

static bool load_icu(void)
{
    return loader_load("libicui18n.so." U_ICU_VERSION_SHORT,
                       (const char *const[]){ FUNCTIONS(VERSIONED_NAME) NULL }, &icu,
                       &(struct error){ 0 });
}

/* Every byte of a text capture passes here, so they are taken 64 at a time. */
size_t encoding_ascii_length(const uint8_t *bytes, size_t size)
{
    size_t at = 0;

    for (uint64_t words[8]; size - at >= sizeof words; at += sizeof words) {
        memcpy(words, bytes + at, sizeof words);
        if ((words[0] | words[1] | words[2] | words[3] | words[4] | words[5] | words[6] |
             words[7]) &
            UINT64_C(0x8080808080808080))
            break;
    }
    while (at < size && bytes[at] < 0x80)
        at++;
    return at;
}

/*
 * Of the code pages only one is on offer. ICU ranks them by the statistics of languages, which say
 * nothing of a file whose only letter beyond ASCII is the one in "[µs]".
 */
enum encoding encoding_of(const uint8_t *bytes, size_t size)
{
    size_t ascii = encoding_ascii_length(bytes, size);

    if (size == 0 || (ascii == size && !memchr(bytes, 0, size)))
        return ENCODING_UTF8;
    if (!load_icu())
        return ENCODING_UNKNOWN;

    size_t start = (ascii - MIN(ascii, (size_t)CONTEXT_BYTES)) / 2 * 2;
    enum encoding found = ENCODING_WINDOWS_1252;
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = icu.ucsdet_open(&status);
    int32_t count = 0;

    icu.ucsdet_setText(detector, (const char *)bytes + start,
                       (int32_t)(MIN(size, ascii + ENCODING_SAMPLE_BYTES) - start), &status);

    const UCharsetMatch **matches = icu.ucsdet_detectAll(detector, &count, &status);

    for (int32_t i = 0; i < count && found == ENCODING_WINDOWS_1252; i++)
        for (enum encoding each = ENCODING_UTF8; each < COUNT_OF(names); each++)
            if (icu.ucsdet_getConfidence(matches[i], &status) >= CONFIDENT &&
                strcmp(icu.ucsdet_getName(matches[i], &status), names[each]) == 0)
                found = each;
    icu.ucsdet_close(detector);
    /* The second is how ICU says that nothing matches. */
    return U_SUCCESS(status) || status == U_INVALID_CHAR_FOUND ? found : ENCODING_UNKNOWN;
}

bool encoding_is_wide(enum encoding encoding)
{
    return encoding == ENCODING_UTF16LE || encoding == ENCODING_UTF16BE;
}

bool encoding_convert(enum encoding encoding, struct buffer *from, struct buffer *to)
{
    if (encoding == ENCODING_UTF8) {
        buffer_add(to, from->bytes, from->size);
        from->size = 0;
        return true;
    }

    iconv_t converter = iconv_open("UTF-8", names[encoding]);
    size_t unit = encoding_is_wide(encoding) ? 2 : 1;
    char *next = (char *)from->bytes;
    size_t left = from->size;

    if ((intptr_t)converter == -1)
        return false;
    while (left > 0) {
        size_t room = 3 * left;
        char *end = (char *)buffer_room(to, room);
        bool invalid = iconv(converter, &next, &left, &end, &room) == (size_t)-1 && errno == EILSEQ;

        to->size = (size_t)(end - (char *)to->bytes);
        if (!invalid)
            break;
        text_add(to, TEXT_REPLACEMENT);
        next += unit;
        left -= unit;
    }
    iconv_close(converter);
    buffer_drop(from, from->size - left);
    return true;
}
