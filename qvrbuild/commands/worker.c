// `worker`: what Ninja runs for one batch of `all`. It reads a list of jobs and writes a list of
// results, in the same order, or nothing. It never opens the cache or a file of the project.
#include <string.h>

#include "qvrbuild/build/check_job.h"
#include "qvrbuild/build/compile_job.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/system/file.h"

typedef VECTOR(Bytes) Jobs;

static void compile_each(const Jobs *jobs, Buffer *results) {
    VECTOR_EACH (job, jobs) {
        Arena arena = {0};
        record_add_bytes(results, compile_job_run(&arena, *job));
        arena_free(&arena);
    }
}

static const char *check_each(const char *list_path, const Jobs *jobs, Buffer *results) {
    Bytes *verdicts = ARENA_ARRAY(results->arena, Bytes, jobs->count);
    const char *fault =
        check_jobs_run(results->arena, list_path, jobs->items, verdicts, jobs->count);
    for (size_t i = 0; i < jobs->count; i++) {
        record_add_bytes(results, verdicts[i]);
    }
    return fault;
}

static const char *work(Arena *arena, const char *kind, const char *list_path,
                        const char *results_path) {
    RecordReader list = {0};
    int error = file_read(arena, list_path, SIZE_MAX, &list.rest);
    if (error != 0) {
        return text_format(arena, "cannot read the list of work: %s", strerror(error));
    }
    Jobs jobs = {0};
    while (record_has_more(&list)) {
        VECTOR_PUSH(arena, &jobs, record_take_bytes(&list));
    }
    Buffer results = {.arena = arena};
    const char *fault = NULL;
    if (list.failed || !text_among(kind, "compile check")) {
        fault = "the list of work is damaged";
    } else if (text_equal(kind, "compile")) {
        compile_each(&jobs, &results);
    } else {
        fault = check_each(list_path, &jobs, &results);
    }
    error = fault != NULL ? 0 : file_replace(arena, results_path, buffer_bytes(&results));
    return error != 0 ? text_format(arena, "cannot write the results: %s", strerror(error)) : fault;
}

// What it prints becomes part of the parent's diagnostic.
static void run(Invocation *invocation) {
    const char *const *operands = invocation->operands.items;
    const char *fault = work(invocation->arena, operands[0], operands[1], operands[2]);
    if (fault != NULL) {
        report_print(invocation->report, bytes_of(fault));
        report_fail(invocation->report, STATUS_FINDINGS);
    }
}

const Command WORKER_COMMAND = {
    .name = "worker",
    .operands = "compile|check LIST RESULTS",
    .least_operands = 3,
    .most_operands = 3,
    .run = run,
};
