#include "pdu/report/page.h"

#include <string.h>

#include "base/text.h"

static const char head[] = "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
                           "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
                           "<meta http-equiv=Content-Security-Policy content=\"default-src 'none';"
                           "style-src 'unsafe-inline'\">\n";

static const char text_style[] =
    ":root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--ink:#1b2230;--dim:#626c7d;"
    "--rule:#e1e5eb;--a:#1868c9;--b:#c25608;--bad:#c62828;--good:#1d7a3e}\n"
    "@media screen and (prefers-color-scheme:dark){:root{--page:#11151c;--card:#1a202a;"
    "--ink:#e5e9f0;--dim:#97a1b2;--rule:#2c3442;--a:#62a8ff;--b:#ffa257;--bad:#ff7b72;"
    "--good:#63d48a}}\n"
    "body{font:15px/1.45 system-ui,sans-serif;background:var(--page);color:var(--ink);"
    "max-width:1120px;margin:auto;padding:32px 20px;font-variant-numeric:tabular-nums;"
    "print-color-adjust:exact}\n"
    "h1{font-size:28px;margin:0 0 16px}h2{font-size:19px;margin:36px 0 2px}\n"
    "h1,h3,dd,p,figcaption{overflow-wrap:anywhere}p{color:var(--dim);margin:0 0 12px}\n"
    "footer p{margin-top:32px;font-size:13px}\n"
    "dl,figure,article,.table{background:var(--card);border:1px solid var(--rule);"
    "border-radius:8px;margin:0;padding:14px 18px}\n"
    "dl{display:flex;flex-wrap:wrap;gap:10px 40px}dd{margin:0;font-weight:600}\n"
    "dt,thead th,.axis{color:var(--dim);font-size:12px;font-weight:400}\n"
    ".table{overflow-x:auto;padding:8px 10px;margin-top:12px}\n"
    "table{border-collapse:collapse;width:100%}\n"
    "td,th{padding:5px 8px;text-align:left;white-space:nowrap}.r{text-align:right}\n"
    "td.l{white-space:normal;overflow-wrap:break-word}td.l:first-child{min-width:9em;"
    "overflow-wrap:anywhere}\n"
    "tbody tr{border-top:1px solid var(--rule)}td:first-child{font-weight:600}\n"
    ".a{color:var(--a)}.b{color:var(--b)}.bad{color:var(--bad)}.good{color:var(--good)}\n"
    ".verdict{font-size:19px;font-weight:600}\n";

static const char plot_style[] =
    ".cards{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(420px,100%),1fr));"
    "gap:12px;margin:12px 0}\n"
    "figcaption{margin-bottom:8px}figcaption small{float:right;margin-left:12px;"
    "color:var(--dim);font-size:13px}\n"
    "svg{display:block;width:100%;overflow:visible}path{vector-effect:non-scaling-stroke}\n"
    "figure svg{height:120px;border-bottom:1px solid var(--rule)}\n"
    ".strip{width:36%;min-width:200px}.strip svg{height:34px;background:var(--page)}\n"
    ".axis{display:flex;justify-content:space-between;gap:12px}\n"
    ".band{fill:currentColor;opacity:.16}.bars{fill:currentColor}"
    ".whole{color:var(--dim);opacity:.5}\n"
    ".unknown{fill:none;stroke:var(--b);stroke-width:5;stroke-dasharray:2 2}\n"
    ".line{fill:none;stroke:currentColor;stroke-width:1.5;stroke-linejoin:round}\n";

/* A lane's words are spans over its trace, so they keep their size at any width. */
static const char wave_style[] =
    "article{margin-top:12px;border-left:4px solid;color:var(--bad)}\n"
    "article.b{color:var(--b)}article.a{color:var(--a)}\n"
    "h3{font-size:16px;margin:0;color:var(--ink)}article p{margin:2px 0 0}\n"
    "article>small{font-size:12px;font-weight:700;letter-spacing:.05em;text-transform:uppercase}\n"
    "article p b{color:var(--ink)}h4{font-size:13px;color:var(--dim);margin:14px 0 0}\n"
    ".wave{display:grid;grid-template-columns:fit-content(22%) minmax(0,1fr);column-gap:10px;"
    "margin:8px 0 4px;font:12px/26px ui-monospace,monospace}\n"
    ".wave>span{color:var(--dim);white-space:nowrap;overflow:hidden;text-overflow:ellipsis}\n"
    ".wave>.own{color:var(--ink);font-weight:600}\n"
    ".lane,.ruler{position:relative;height:26px}.lane svg{height:100%}\n"
    ".ruler{height:18px;line-height:16px;color:var(--dim);font-size:11px}\n"
    ".ruler i{position:absolute;font-style:normal;white-space:nowrap;translate:-50%}\n"
    ".lane i{position:absolute;top:4px;height:18px;line-height:18px;font-style:normal;"
    "color:var(--ink);text-align:center;container-type:inline-size}\n"
    ".lane u{display:block;text-decoration:none;white-space:nowrap;overflow:hidden;"
    "text-overflow:ellipsis;padding:0 2px}@container(max-width:18px){.lane u{display:none}}\n"
    ".lane .void{color:var(--dim);min-width:1px;background:repeating-linear-gradient(135deg,"
    "var(--rule) 0 2px,transparent 2px 7px)}\n"
    "@container(max-width:32px){.lane .long{display:none}}\n"
    "@container(max-width:64px){.lane .void u{display:none}}\n"
    ".lane .range{left:0;width:100%;text-align:right;color:var(--dim);font-size:10px}\n"
    ".lane .x{background:color-mix(in srgb,var(--b) 35%,transparent);min-width:1px}\n"
    ".span{fill:currentColor;opacity:.09}.grid{stroke:var(--rule)}.ends{stroke:currentColor;"
    "stroke-dasharray:3 2}\n"
    ".trace{fill:none;stroke:var(--dim);stroke-width:1.25}.own+.lane .trace{stroke:var(--ink)}\n"
    ".busy{fill:var(--dim);fill-opacity:.45}.failed{fill:var(--bad);fill-opacity:.3}\n"
    ".high{fill:var(--a);opacity:.13}\n"
    ".zooms{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(400px,100%),1fr));"
    "column-gap:28px}\n";

/* On a narrow screen, a row of a table becomes a block in which each cell has its heading. */
static const char media_style[] =
    "@media screen and (max-width:640px){body{padding:18px 10px}h1{font-size:22px}\n"
    "dl,figure,article{padding:12px}dl{gap:8px 24px}\n"
    ".wave{grid-template-columns:minmax(0,1fr)}.wave>span{line-height:15px}\n"
    ".wave>span:empty{display:none}}\n"
    "@media screen and (max-width:880px){thead,td:empty{display:none}\n"
    "tbody tr{display:flex;flex-wrap:wrap;gap:2px 18px;padding:8px 2px}\n"
    "tbody tr:first-child{border:0}td{padding:0}.r{text-align:left}\n"
    "td:first-child,.strip{width:100%;overflow-wrap:anywhere}\n"
    "td[data-head]::before{content:attr(data-head);display:block;color:var(--dim);"
    "font-size:12px}}\n"
    "@media print{:root{--page:#fff}body{font-size:12px;padding:0;max-width:none}\n"
    "h2{margin-top:20px}h2,h2+p,h4{break-after:avoid}dl,figure,article,tr{break-inside:avoid}\n"
    ".table{overflow:visible}td,th{padding:3px 5px}td.l:first-child{min-width:7em}\n"
    ".strip{width:30%;min-width:120px}\n"
    ".cards,.zooms{grid-template-columns:repeat(auto-fit,minmax(300px,1fr))}\n"
    ".wave{font-size:10px;line-height:22px}.lane{height:22px}.lane i{top:2px}}\n";

void page_add_text(struct buffer *out, const char *text)
{
    while (*text) {
        uint32_t character = text_next(&text);

        if (character < 0x80 && strchr("<>&\"'", (int)character))
            buffer_printf(out, "&#%" PRIu32 ";", character);
        else
            text_add(out, text_is_control(character) ? TEXT_REPLACEMENT : character);
    }
}

void page_add_element(struct buffer *out, const char *tag, const char *class, const char *text)
{
    buffer_printf(out, *class ? "<%s class='%s'>" : "<%s%s>", tag, class);
    page_add_text(out, text);
    buffer_printf(out, "</%s>", tag);
}

void page_begin(struct buffer *out, const char *title)
{
    buffer_printf(out, "%s<style>\n%s%s%s%s</style>\n", head, text_style, plot_style, wave_style,
                  media_style);
    page_add_element(out, "title", "", title);
    buffer_add_text(out, "\n<body>");
}

void page_end(struct buffer *out)
{
    buffer_add_text(out, "<footer><p>Probetop " PROBETOP_VERSION "</p></footer></body></html>\n");
}
