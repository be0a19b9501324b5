#include "pdu/lang/vm/show.h"

#include <math.h>

#include "base/text.h"
#include "pdu/lang/vm/date.h"
#include "pdu/lang/vm/map.h"
#include "pdu/lang/vm/signals.h"

static bool show(struct buffer *out, struct value value, const struct scale *scale,
                 struct walk *walk, struct error *err);

static bool show_items(struct buffer *out, struct value value, const struct scale *scale,
                       struct walk *walk, struct error *err)
{
    const struct list *list = value.list;
    const struct value *items = value.type == TYPE_MAP ? map_pairs(value) : list->of.items;
    bool ok = walk_enter(walk, list, err);

    buffer_add_text(out, value.type == TYPE_LIST ? "[" : "{");
    for (size_t i = 0; ok && i < list->of.count; i++) {
        buffer_add_text(out, value.type == TYPE_MAP && i % 2 ? ": " : i ? ", " : "");
        if (list->fields)
            buffer_printf(out, "%s: ", list->fields[i]);
        ok = show(out, items[i], scale, walk, err);
    }
    buffer_add_text(out, value.type == TYPE_LIST ? "]" : "}");
    walk->depth--;
    return ok;
}

static bool show(struct buffer *out, struct value value, const struct scale *scale,
                 struct walk *walk, struct error *err)
{
    i128 whole = 0;

    if (type_has_items(value.type))
        return show_items(out, value, scale, walk, err);
    if (value.type == TYPE_STRING && walk->depth > 0)
        text_add_quoted(out, value.string->text);
    else if (value.type == TYPE_STRING)
        buffer_add(out, value.string->text, value.string->length);
    else if (value.type == TYPE_SIGNAL)
        buffer_add_text(out, value.signal->text);
    else if (value.type == TYPE_DATE)
        buffer_add_text(out, date_label(scale, value).text);
    else if (value.type == TYPE_TIME)
        buffer_add_text(out, scale_label(scale, value.whole).text);
    else if (value.type == TYPE_WHOLE || (value_to_whole(value, &whole) && fabs(value.real) < 1e19))
        buffer_add_text(out, wide_label(value.type == TYPE_WHOLE ? value.whole : whole).text);
    else if (value.type == TYPE_REAL)
        buffer_printf(out, "%.15g", value.real);
    else
        buffer_add_text(out, value.type != TYPE_TRUTH ? "none" : value.truth ? "true" : "false");
    return value_check_memory(out->size, err);
}

bool show_value(struct buffer *out, struct value value, const struct scale *scale,
                struct error *err)
{
    return show(out, value, scale, &(struct walk){ 0 }, err);
}

bool show_finish(struct buffer *text, bool ok, struct value *out, struct error *err)
{
    ok = ok && value_check_memory(text->size, err);
    if (ok)
        *out = value_slice(buffer_text(text), text->size);
    buffer_free(text);
    return ok;
}
