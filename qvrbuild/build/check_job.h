// The check of one output, as it travels to a worker and back.
#pragma once

#include "qvrbuild/build/records.h"

typedef struct {
    const Target *target;
    const char *program; // the path of its checker's tool
    Bytes text;
} CheckJob;

Bytes check_job_encode(Arena *arena, const CheckJob *job);
bool check_job_decode(Bytes encoded, CheckJob *job);
// Does encoded jobs, all for one target, on files whose names start with `prefix`. Each result is
// the record of a verdict. Gives NULL; or, if the checker broke down, what went wrong.
const char *check_jobs_run(Arena *arena, const char *prefix, const Bytes *encoded, Bytes *results,
                           size_t count);
