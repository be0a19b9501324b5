/* The models of examples/ that are compiled in. */
#pragma once

/* Their names, for messages. */
const char *builtin_model_names(void);
/* NULL where there is none of that name. */
const char *builtin_model_text(const char *name);
