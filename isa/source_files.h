/* The files behind the name of a source, which both programs must know so that none is written to.
 */
#pragma once

#include "base/units.h"
#include "base/words.h"

/* Adds the paths of a capture, a folder of them, or a model. They need not exist. */
void source_files_list(const char *name, word_list *out);
/* One word that is the same under any spelling or link; empty unless it is a plain file. */
struct label source_files_identify(const char *path);
/* The identities of all those files, with spaces between. The caller frees them. */
char *source_files_identify_all(const char *name);
