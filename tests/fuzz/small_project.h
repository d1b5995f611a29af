// A project of one module, for the records that only a build reads. Its cache is in memory alone.
#pragma once

#include "qvrbuild/build/build.h"
#include "tests/fuzz/record_kinds.h"

// What its one output on disk holds.
#define OLD_OUTPUT "// from an earlier build\n"

typedef struct {
    const Project *project;
    Bytes job, result; // of the worker that compiles the module
} SmallProject;

// Writes its files into the folder. The project is NULL if that fails.
SmallProject small_project_make(Arena *arena, const char *folder);
// Plans a dry run, and gives it to `conclude`, which must close its output folder.
void small_project_plan(Arena *arena, const SmallProject *small,
                        void (*conclude)(Build *build, void *context), void *context);
// Settles the module as if the worker had just ended.
void small_project_compile(const SmallProject *small, Build *build);

// For a kind from RECORD_ROSTER to RECORD_SEALS.
CacheKey key_in_build(const Build *build, RecordKind kind);
