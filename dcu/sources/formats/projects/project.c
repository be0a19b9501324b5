#include "dcu/sources/formats/projects/project.h"

#include <string.h>

#include "dcu/sources/formats/unsupported.h"
#include "dcu/sources/io/zip/zip_archive.h"

static const struct {
    const char *member;
    const struct capture_format *format;
} projects[] = {
    { "metadata", &sigrok_format },
    { "meta.json", &sal_format },
    { "header", &dsl_format },
    { "waveform.csv", &ila_format },
};

const struct capture_format *project_open(struct input **input, struct error *err)
{
    if (!zip_archive_open(input, err))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(projects); i++)
        if (zip_archive_has(*input, projects[i].member))
            return projects[i].format;
    if (chunk_writer_is_cut((*input)->out))
        error_set(err, "what tells of its channels is lost; copy or save it again");
    else if (!unsupported_explain_zip((*input)->name, (*input)->archive, err))
        error_set(err,
                  "%s is a zip, but no capture of sigrok, Logic 2, DSView or Vivado; unpack it, "
                  "or export a VCD",
                  (*input)->name);
    return NULL;
}

static bool recognise(const char *head, size_t size)
{
    return size >= 4 && memcmp(head, "PK\3\4", 4) == 0;
}

const struct capture_format zip_format = { "zip", recognise, NULL };
