#include "dcu/sources/io/tokens.h"

#include <string.h>

#include "base/memory.h"

enum { READ_BYTES = 1 << 17 };

void tokens_init(struct tokens *tokens, struct input *input)
{
    *tokens = (struct tokens){ .input = input, .buffer = memory_aligned(READ_BYTES), .line = 1 };
    tokens->next = tokens->end = tokens->buffer;
    tokens->text = "";
}

void tokens_free(struct tokens *tokens)
{
    free(tokens->buffer);
    buffer_free(&tokens->token);
}

/* Adds to the text at hand, which starts the buffer. */
static void read_more(struct tokens *tokens, size_t room, struct error *err)
{
    size_t size = (size_t)(tokens->end - tokens->buffer);
    ssize_t count = input_read(tokens->input, (uint8_t *)tokens->buffer + size, room - size, err);

    tokens->end += MAX(count, 0);
    tokens->ended = count <= 0;
    tokens->failed = count < 0;
}

bool tokens_gather(struct tokens *tokens, size_t size, struct error *err)
{
    size_t room = MAX(size, READ_BYTES);
    size_t had = (size_t)(tokens->end - tokens->next);
    char *buffer = memcpy(memory_aligned(room), tokens->next, had);

    free(tokens->buffer);
    tokens->next = tokens->buffer = buffer;
    tokens->end = buffer + had;
    for (uint64_t deadline_ns = clock_now_ns() + INPUT_PATIENCE_NS;
         !tokens->ended && tokens->end < buffer + room &&
         input_is_ready(tokens->input, deadline_ns);)
        read_more(tokens, room, err);
    return !tokens->failed;
}

/* Whether there is text at hand, after reading more if need be. */
static bool have_text(struct tokens *tokens, struct error *err)
{
    if (tokens->next == tokens->end && !tokens->ended) {
        tokens->next = tokens->end = tokens->buffer;
        read_more(tokens, READ_BYTES, err);
    }
    return tokens->next < tokens->end;
}

static bool refuse(struct tokens *tokens, const char *cause, struct error *err)
{
    tokens->failed = true;
    error_set(err, "%s; the file is damaged, so write it again", cause);
    return tokens_fail_here(tokens, err);
}

/* A crash can leave a file with zeros in place of the end that was never written. */
static bool skip_zeros(struct tokens *tokens, struct error *err)
{
    while (have_text(tokens, err) && !*tokens->next)
        tokens->next++;
    if (tokens->next < tokens->end)
        return refuse(tokens, "a zero byte stands in the text", err);
    chunk_writer_cut(tokens->input->out,
                     "%s is cut short at line %" PRIu64 ", where zero bytes follow",
                     tokens->input->name, tokens->line);
    return true;
}

bool tokens_next(struct tokens *tokens, struct error *err)
{
    uint64_t line = tokens->line;

    while (have_text(tokens, err) && tokens_is_space(*tokens->next))
        line += *tokens->next++ == '\n';
    if (tokens->next < tokens->end)
        tokens->line = line;
    tokens->token.size = 0;
    while (have_text(tokens, err) && !tokens_is_space(*tokens->next)) {
        const char *start = tokens->next;

        while (tokens->next < tokens->end && !tokens_is_space(*tokens->next))
            tokens->next++;

        const char *zero = memchr(start, '\0', (size_t)(tokens->next - start));

        tokens->next = zero ? zero : tokens->next;
        buffer_add(&tokens->token, start, (size_t)(tokens->next - start));
        if (zero && !skip_zeros(tokens, err))
            return false;
        if (tokens->token.size > TOKEN_BYTES_MAX)
            return refuse(tokens, "a word is over the limit of 1 MiB", err);
    }
    tokens->text = buffer_text(&tokens->token);
    tokens->cut = tokens->next == tokens->end;
    return tokens->token.size > 0 && !tokens->failed;
}

bool tokens_fail_here(const struct tokens *tokens, struct error *err)
{
    return FAIL_AT(err, "%s:%" PRIu64, tokens->input->name, tokens->line);
}
