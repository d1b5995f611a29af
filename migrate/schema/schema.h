// The schemas of a module, in the JSON that panproto loads. docs/commands/schema.md describes them.
#pragma once

#include <jansson.h>

#include "elab/elaborate.h"
#include "ir/ir.h"

// Of what lies under the key `qvrbuild`. Adding a key does not change it.
enum { SCHEMA_FORMAT = 1 };

// A module, as far as it was compiled.
typedef struct {
    const Outline *outline;       // NULL for a dump of QIEC, which has none
    const QiecModule *module;     // NULL if it has errors
    const char *fault;            // the first of those
    const QiecComputation *entry; // the one that targets get, or NULL
    const IrModel *model;         // of that entry; NULL if lowering refuses it
} SchemaSubject;

// As yet without name maps.
Bytes schema_of_program(Arena *arena, SchemaSubject subject);
Bytes schema_of_deductions(Arena *arena, SchemaSubject subject);

// Why some declarations are missing from the schemas; or "".
const char *schema_gap(Arena *arena, SchemaSubject subject);
// The names in a prepared model that are not the source's, as a new array. `names` are those that
// the output gives its variables, by id.
json_t *schema_changed_names(Arena *arena, const IrModel *prepared, const char *const *names);
// What `generate` has added to it, likewise.
json_t *schema_generated(Arena *arena, const IrModel *prepared, const char *const *names);

// Name maps are joined to a schema as text, so that a build can change its targets without
// compiling anything.
typedef struct {
    const char *target;
    Bytes text;  // from schema_name_map; or empty, if the target has no output
    Bytes arviz; // from schema_arviz_keywords; or empty, if ArviZ does not read the target's draws
    Bytes generated; // schema_generated, as a name map; or empty, if the output has no such value
} NameMap;

typedef VECTOR(NameMap) NameMaps;

Bytes schema_name_map(Arena *arena, const json_t *changes);
Bytes schema_arviz_keywords(Arena *arena, const json_t *keywords);
// `text` is from schema_of_program. The maps become the last members of its last key, `qvrbuild`.
Bytes schema_with_names(Arena *arena, Bytes text, NameMaps maps);
