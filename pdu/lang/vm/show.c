#include "pdu/lang/vm/show.h"

#include <math.h>

#include "base/text.h"
#include "pdu/lang/vm/signals.h"

static bool show(struct buffer *out, struct datum datum, const struct scale *scale,
                 struct walk *walk, struct error *err);

static bool show_items(struct buffer *out, const struct list *list, const struct scale *scale,
                       struct walk *walk, struct error *err)
{
    bool sound = walk_enter(walk, list, err);

    buffer_add_text(out, list->fields ? "{" : "[");
    for (size_t i = 0; sound && i < list->of.count; i++) {
        buffer_add_text(out, i ? ", " : "");
        if (list->fields)
            buffer_printf(out, "%s: ", list->fields[i]);
        sound = show(out, list->of.items[i], scale, walk, err);
    }
    buffer_add_text(out, list->fields ? "}" : "]");
    walk->depth--;
    return sound;
}

static bool show(struct buffer *out, struct datum datum, const struct scale *scale,
                 struct walk *walk, struct error *err)
{
    i128 whole = 0;

    if (datum.type >= TYPE_LIST)
        return show_items(out, datum.list, scale, walk, err);
    if (datum.type == TYPE_STRING && walk->depth > 0)
        text_add_quoted(out, datum.string->text);
    else if (datum.type == TYPE_STRING)
        buffer_add(out, datum.string->text, datum.string->length);
    else if (datum.type == TYPE_SIGNAL)
        buffer_add_text(out, datum.signal->text);
    else if (datum.type == TYPE_TIME)
        buffer_add_text(out, scale_label(scale, datum.whole).text);
    else if (datum.type == TYPE_WHOLE || (datum_to_whole(datum, &whole) && fabs(datum.real) < 1e19))
        buffer_add_text(out, wide_label(datum.type == TYPE_WHOLE ? datum.whole : whole).text);
    else if (datum.type == TYPE_REAL)
        buffer_printf(out, "%.15g", datum.real);
    else
        buffer_add_text(out, datum.type != TYPE_TRUTH ? "none" : datum.truth ? "true" : "false");
    return datum_check_memory(out->size, err);
}

bool show_datum(struct buffer *out, struct datum datum, const struct scale *scale,
                struct error *err)
{
    return show(out, datum, scale, &(struct walk){ 0 }, err);
}

bool show_finish(struct buffer *text, bool sound, struct datum *out, struct error *err)
{
    sound = sound && datum_check_memory(text->size, err);
    if (sound)
        *out = datum_slice(buffer_text(text), text->size);
    buffer_free(text);
    return sound;
}
