// A module as text for people, as JSON for tools, and as a compact record for the cache.
#pragma once

#include "base/archive.h"
#include "qiec/module.h"

void qiec_print(Buffer *out, const QiecModule *module);

// A new reference.
json_t *qiec_to_json(const QiecModule *module);
// Whether the text starts as a JSON object does, which no source can.
bool qiec_is_json(Bytes text);
// NULL after an error. Nothing but qiec_check may be given the module until it has passed that.
const QiecModule *qiec_from_json(Arena *arena, Bytes text, ArchiveSpans spans,
                                 Diagnostics *diagnostics);

Bytes qiec_encode(Arena *arena, const QiecModule *module);
// See archive_encode_respelled.
Bytes qiec_encode_respelled(Arena *arena, const QiecModule *module, ArchiveRespeller *respell,
                            void *context);
// NULL for bytes that this build's qiec_encode did not make.
const QiecModule *qiec_decode(Arena *arena, Bytes record);
