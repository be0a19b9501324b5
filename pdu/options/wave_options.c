#include "pdu/options/wave_options.h"

struct wave_aim options_wave_aim(const struct invocation *call)
{
    return (struct wave_aim){ .at = call->options[OPTION_AT],
                              .trigger = call->display_options[DISPLAY_TRIGGER],
                              .span = call->options[OPTION_SPAN] };
}

bool options_wave_rows(const struct invocation *call, size_t first, struct display *out,
                       struct error *err)
{
    *out = (struct display){ .kind = DISPLAY_STATE };
    for (size_t i = first; i < call->arguments.count; i++)
        words_add(&out->signals, call->arguments.items[i]);
    return display_set(out, DISPLAY_NAMES, call->display_options[DISPLAY_NAMES], err) &&
           display_set(out, DISPLAY_ELF, call->display_options[DISPLAY_ELF], err);
}
