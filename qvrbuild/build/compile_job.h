// The work on one stale module, as it travels to a worker and back.
#pragma once

#include "qvrbuild/build/records.h"

typedef struct {
    Bytes source;          // the very bytes that were hashed
    LexiconFiles lexicons; // likewise
    Release language;
    const char *entry; // or NULL
    Texts save;
    IrGenerate generate;
    // The cache's records of the module, or empty. The worker starts from the later one.
    Bytes module_record, model_record;
    Targets targets;   // those that have no outcome yet
    Targets sampled;   // those of them whose checkers need data
    bool wants_schema; // the bare one
    bool has_data;
    bool judges_data; // since it has no verdict yet
    Bytes data;
} CompileJob;

Bytes compile_job_encode(Arena *arena, const CompileJob *job);
bool compile_job_decode(Arena *arena, Bytes encoded, CompileJob *job);
// Does an encoded job. The result is a run of keys, each with a record for the cache; it is empty
// if the job cannot be read.
Bytes compile_job_run(Arena *arena, Bytes encoded);
