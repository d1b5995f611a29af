// The path of a module from its source to the IR. target_render takes it on from there.
#pragma once

#include "elab/elaborate.h"
#include "ir/lower.h"
#include "migrate/source/release.h"
#include "qvrbuild/cli/report.h"
#include "qvrbuild/lexicons.h"
#include "syntax/tree.h"

typedef enum {
    STAGE_NONE,
    STAGE_SYNTAX, // brought to the current release and parsed, perhaps with errors
    STAGE_QIEC,   // elaborated and checked
    STAGE_ENTRY,  // the entry is chosen
    STAGE_IR,     // and lowered
} Stage;

// Set the first group of fields, and pipeline_run fills in the others.
typedef struct {
    Bytes source;     // QVR, or the JSON of its QIEC
    Release language; // what it was written for; RELEASE_UNKNOWN has that found out
    const char *path; // of the source, to find its lexicon files; or NULL, to use `lexicons`
    LexiconFiles lexicons;
    const char *entry_name; // NULL for the module's default
    Texts save;             // lets to keep in the draws
    IrGenerate generate;

    Stage reached;
    bool needed_meaning_kept; // today the same text would mean something else
    SyntaxFile syntax;
    const QiecModule *module;
    TensorEntries tensors;
    const Outline *outline; // NULL unless source was elaborated
    const QiecComputation *entry;
    const IrModel *model;
} Compilation;

// Runs the stages after the one reached, up to `goal`. False if one of them failed.
bool pipeline_run(Arena *arena, Compilation *compilation, Stage goal, Diagnostics *diagnostics);

// Reaches STAGE_QIEC. If `entry_name` is that of a tensor and of no computation, the module is then
// replaced by the tensor's own. So it is for NULL, if a module without a program exports a tensor.
bool pipeline_run_tensor(Arena *arena, Compilation *compilation, Diagnostics *diagnostics);

// Whether the module is valid but has no program, and nothing was asked of an entry. It then has no
// model, which is no failure.
bool pipeline_is_library(const Compilation *compilation);
// As pipeline_run, but a library stops at STAGE_QIEC without an error.
bool pipeline_run_model(Arena *arena, Compilation *compilation, Stage goal,
                        Diagnostics *diagnostics);

// Whether an error after STAGE_QIEC is a mistake in `entry_name` or `save`, and no refusal.
bool pipeline_blames_settings(const Diagnostic *diagnostic);
// Adds those of `lowering` that are such mistakes, and gives the last of them or NULL.
const Diagnostic *pipeline_keep_mistakes(Diagnostics *diagnostics, const Diagnostics *lowering);

// Tells the user why a library gives no result.
void source_note_library(const Report *report, Source source);
