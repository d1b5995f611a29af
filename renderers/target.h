// The table of targets. Shared code asks a target what it can do, never what it is called.
#pragma once

#include "ir/prepare.h"
#include "renderers/checker.h"
#include "renderers/common/writer.h"
#include "renderers/data.h"
#include "renderers/draws.h"

typedef struct {
    const char *name;
    const char *extension; // without the dot
    // Whether a file's stem must be an identifier, for the runtime to import or compile it.
    bool stem_is_identifier;
    // Space-separated stems that it could not import, or that would hide what an output imports.
    const char *reserved_stems;
    IrProfile profile;
    // Prints a prepared model. It may still refuse, by reporting an error.
    Draws (*render)(Buffer *out, const IrModel *model, Diagnostics *diagnostics);
    bool is_read_by_arviz; // only then does `render` list the values of the draws
    // The names that it prints for variables, by id; or NULL, if they are the prepared model's.
    const char **(*respell)(Arena *arena, const IrModel *model);
    const Checker *checker; // how `all` checks an output
    const Probe *probe;     // how `verify` gets a log density from one
    DataFormat data;
} Target;

typedef VECTOR(const Target *) Targets;

extern const Target BUGS_TARGET, CHURCH_TARGET, EDWARD2_TARGET, GEN_TARGET, JAGS_TARGET,
    NUMPYRO_TARGET, PYMC_TARGET, PYRO_TARGET, STAN_TARGET, TURING_TARGET, WEBPPL_TARGET;

// NULL if there is none.
const Target *target_find(const char *name);
// Every target in turn, by name; NULL past the last.
const Target *target_at(size_t index);

typedef struct {
    const IrModel *model; // as prepared, with the names that the text uses; NULL if refused
    Bytes text;
    LineOrigins origins;
    Draws draws;
} Rendering;

Rendering target_render(Arena *arena, const Target *target, const IrModel *model,
                        Diagnostics *diagnostics);
// The step that a line of the text comes from, counted from 1; or else the program's name.
Span rendering_origin(Rendering rendering, size_t line);
