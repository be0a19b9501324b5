#include "dcu/sources/tokens.h"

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

/* Whether there is text at hand, after reading more if need be. */
static bool have_text(struct tokens *tokens, struct error *err)
{
    if (tokens->next == tokens->end && !tokens->ended) {
        ssize_t count = input_read(tokens->input, (uint8_t *)tokens->buffer, READ_BYTES, err);

        tokens->next = tokens->buffer;
        tokens->end = tokens->buffer + MAX(count, 0);
        tokens->ended = count <= 0;
        tokens->failed = count < 0;
    }
    return tokens->next < tokens->end;
}

static bool refuse(struct tokens *tokens, const char *cause, struct error *err)
{
    tokens->failed = true;
    error_set(err, "%s; the file is damaged, so write it again", cause);
    return tokens_fail_here(tokens, err);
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
        if (memchr(start, '\0', (size_t)(tokens->next - start)))
            return refuse(tokens, "a zero byte stands in the text", err);
        buffer_add(&tokens->token, start, (size_t)(tokens->next - start));
        if (tokens->token.size > TOKEN_BYTES_MOST)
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
