#include "dcu/sources/sim/builtin.h"

#include <string.h>

#include "base/base.h"

#define MODELS(X) X(dualcpu) X(mm1) X(deadlock) X(phonedb)

/* The assembler copies the file in, and ends it as a string. */
#define AS_TEXT(name)                                                 \
    __asm__(".pushsection .rodata\n"                                  \
            "builtin_" #name ": .incbin \"examples/" #name ".sim\"\n" \
            ".byte 0\n"                                               \
            ".popsection");                                           \
    extern const char builtin_##name[] __attribute__((visibility("hidden")));
MODELS(AS_TEXT)

const char *builtin_model_names(void)
{
#define AS_NAME(name) " " #name
    return &MODELS(AS_NAME)[1];
}

const char *builtin_model_text(const char *name)
{
#define AS_ROW(name) { #name, builtin_##name },
    static const struct {
        const char *name, *text;
    } models[] = { MODELS(AS_ROW) };

    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (strcmp(models[i].name, name) == 0)
            return models[i].text;
    return NULL;
}
