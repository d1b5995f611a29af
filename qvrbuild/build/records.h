// What a build keeps in the cache, and under which keys. No key holds a path or a time.
//
//     this build, release, source, files  -> module key:  QIEC and its diagnostics
//     module key, entry, saved lets       -> entry key:   a Summary; beside it the IR, and the
//                                                         schema without its name maps
//     this build, IR sans places, target  -> output key:  an Outcome
//     entry key, target                   -> placed key:  an Outcome that has diagnostics
//     entry key, listed targets           -> roster key:  a Roster
//     an output's text                    -> its digest:  that text
//     entry key, data                     -> data key:    a DataVerdict
//     data key or entry key, target       -> sample key:  a Sample
//     digests, checker and its version    -> verdict key: a Verdict
//
// Decoded records point into the bytes that they were read from.
#pragma once

#include "base/diagnostic.h"
#include "cache/record.h"
#include "qvrbuild/dataset/verdict.h"
#include "qvrbuild/pipeline.h"
#include "renderers/target.h"

CacheKey key_of_module(Bytes source, Release language, LexiconFiles lexicons);
CacheKey key_of_entry(CacheKey module, const char *entry, Texts save, IrGenerate generate);
CacheKey key_of_model(CacheKey entry);
CacheKey key_of_output(CacheKey model_digest, const Target *target);
CacheKey key_of_placed_output(CacheKey entry, const Target *target);
CacheKey key_of_bare_schema(CacheKey entry);
CacheKey key_of_roster(CacheKey entry, Targets targets);
CacheKey key_of_data(CacheKey entry, Bytes data);
CacheKey key_of_sample(CacheKey data, const Target *target);
CacheKey key_of_checker(const Checker *checker, const char *version);
CacheKey key_of_verdict(CacheKey checker, CacheKey digest, CacheKey data_digest);

// How far a module got.
typedef struct {
    Stage reached;
    CacheKey model_digest;   // at STAGE_IR
    Diagnostics diagnostics; // up to STAGE_QIEC
    Diagnostics lowering;    // after it
    bool is_library;
} Summary;

// Whether the module is valid, but nothing that any target can take.
bool summary_is_refusal(const Summary *summary);
// A module has a schema unless it fails.
bool summary_has_schema(const Summary *summary);

// What a target made of a model.
typedef struct {
    bool refused;
    CacheKey digest;
    Bytes name_map, arviz, generated; // for the schema
    Diagnostics diagnostics;
} Outcome;

// All that a build with nothing to do needs of a module's outputs, in one record for twelve.
typedef struct {
    CacheKey schema;          // the digest of the whole
    VECTOR(Outcome) outcomes; // of the listed targets, in order, without their parts for the schema
} Roster;

// The data that an output is checked with. Its text is kept under its digest.
typedef struct {
    const char *absence; // why there is none, or NULL
    CacheKey digest;
} Sample;

void record_add_diagnostics(Buffer *record, const Diagnostics *diagnostics);
Diagnostics record_take_diagnostics(Arena *arena, RecordReader *reader);

Bytes summary_encode(Arena *arena, const Summary *summary);
Bytes outcome_encode(Arena *arena, const Outcome *outcome);
Bytes roster_encode(Arena *arena, const Roster *roster);
Bytes data_verdict_encode(Arena *arena, const DataVerdict *verdict);
Bytes sample_encode(Arena *arena, const Sample *sample);
Bytes verdict_encode(Arena *arena, const Verdict *verdict);

// Each gives false for bytes that are not such a record.
bool summary_decode(Arena *arena, Bytes record, Summary *summary);
bool outcome_decode(Arena *arena, Bytes record, Outcome *outcome);
bool roster_decode(Arena *arena, Bytes record, Roster *roster);
bool data_verdict_decode(Arena *arena, Bytes record, DataVerdict *verdict);
bool sample_decode(Bytes record, Sample *sample);
bool verdict_decode(Bytes record, Verdict *verdict);
