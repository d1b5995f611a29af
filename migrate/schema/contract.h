// What users of an entry rely on: its contract, and the fingerprint of its density.
#pragma once

#include <jansson.h>

#include "ir/ir.h"

// Equal ones mean the same density; unequal ones mean only that it was not shown. `model` is the
// entry as lowered, or NULL if lowering refuses it.
const char *fingerprint_of(Arena *arena, const QiecComputation *entry, const IrModel *model);
// A new object, as a schema holds it for each entry under the key `qvrbuild`.
json_t *contract_to_json(Arena *arena, const QiecModule *module, const QiecComputation *entry,
                         const IrModel *model);
