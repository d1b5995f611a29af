// `worker`: what Ninja runs for one batch of `all` or `verify`. It reads a list of jobs and writes
// a list of results, in the same order, or nothing. It never opens the cache or a file of the
// project.
#include <string.h>

#include "qvrbuild/build/check_job.h"
#include "qvrbuild/build/compile_job.h"
#include "qvrbuild/build/queue.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/system/large_file.h"
#include "qvrbuild/system/process.h"
#include "qvrbuild/verify/order.h"

typedef VECTOR(Bytes) Jobs;

// Each result is written at once, since a batch of them takes megabytes.
static void compile_each(Arena *arena, const Jobs *jobs, NewFile *results) {
    Buffer field = {.arena = arena};
    VECTOR_EACH (job, jobs) {
        Arena scratch = {0};
        record_add_bytes(&field, compile_job_run(&scratch, *job));
        arena_free(&scratch);
        new_file_add(results, buffer_bytes(&field));
        buffer_truncate(&field, 0);
    }
}

static const char *do_jobs(Arena *arena, const char *kind, const char *list_path, const Jobs *jobs,
                           NewFile *results) {
    if (text_equal(kind, "compile")) {
        compile_each(arena, jobs, results);
        return NULL;
    }
    Buffer fields = {.arena = arena};
    const char *fault = text_equal(kind, "check")
                            ? check_jobs_run(arena, list_path, jobs->items, &fields, jobs->count)
                            : probe_orders_run(arena, jobs->items, &fields, jobs->count);
    new_file_add(results, buffer_bytes(&fields));
    return fault;
}

static const char *unwritten(Arena *arena, int error) {
    return error == 0 ? NULL : text_format(arena, UNWRITTEN "%s", strerror(error));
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
    if (list.failed || !text_among(kind, "compile check probe")) {
        return DAMAGED_LIST;
    }
    NewFile results;
    error = new_file_open(arena, results_path, &results);
    if (error != 0) {
        return unwritten(arena, error);
    }
    const char *fault = do_jobs(arena, kind, list_path, &jobs, &results);
    error = new_file_close(&results);
    if (fault == NULL && error == 0) {
        return unwritten(arena, new_file_publish(&results));
    }
    new_file_discard(&results);
    return fault != NULL ? fault : unwritten(arena, error);
}

// What it prints becomes part of the parent's diagnostic.
static void run(Invocation *invocation) {
    process_end_with_parent();
    const char *const *operands = invocation->operands.items;
    const char *fault = work(invocation->arena, operands[0], operands[1], operands[2]);
    if (fault != NULL) {
        report_print(invocation->report, bytes_of(fault));
        report_fail(invocation->report, STATUS_FINDINGS);
    }
}

const Command WORKER_COMMAND = {
    .name = "worker",
    .operands = "compile|check|probe LIST RESULTS",
    .least_operands = 3,
    .most_operands = 3,
    .run = run,
};
