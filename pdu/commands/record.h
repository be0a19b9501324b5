/* The options of recording, which several commands take. */
#pragma once

#include "pdu/diskette/recorder.h"
#include "pdu/options.h"

/* `path` is the diskette; where it is NULL, the other options of recording are refused. */
bool record_settings(const struct invocation *call, const char *path, struct recorder_settings *out,
                     struct error *err);
