#include "qvrbuild/build/check_job.h"

#include <string.h>

#include "qvrbuild/build/queue.h"
#include "qvrbuild/system/attempts.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/texts.h"

typedef struct {
    Arena *arena;
    CheckJob *jobs;
    const char **files;
    Verdict *verdicts;
} Work;

Bytes check_job_encode(Arena *arena, const CheckJob *job) {
    Buffer out = {.arena = arena};
    record_add_text(&out, job->target->name);
    record_add_text(&out, job->program);
    record_add_number(&out, job->time_limit);
    record_add_bytes(&out, job->text);
    record_add_bytes(&out, job->data);
    return buffer_bytes(&out);
}

bool check_job_decode(Bytes encoded, CheckJob *job) {
    RecordReader reader = {.rest = encoded};
    job->target = target_find(record_take_text(&reader));
    job->program = record_take_text(&reader);
    job->time_limit = (unsigned)record_take_number(&reader);
    job->text = record_take_bytes(&reader);
    job->data = record_take_bytes(&reader);
    return !reader.failed && job->target != NULL;
}

static bool start_checker(void *context, size_t first, size_t count, ProcessResult *result) {
    const Work *work = context;
    const CheckJob *job = &work->jobs[first];
    const Checker *checker = job->target->checker;
    Texts arguments = {0};
    VECTOR_PUSH(work->arena, &arguments,
                checker->interpreter != NULL ? checker->interpreter : job->program);
    texts_add_all(work->arena, &arguments, checker->arguments);
    if (checker->interpreter != NULL) {
        VECTOR_PUSH(work->arena, &arguments, job->program);
    }
    for (size_t i = first; i < first + count; i++) {
        VECTOR_PUSH(work->arena, &arguments, work->files[i]);
    }
    VECTOR_PUSH(work->arena, &arguments, NULL);
    *result = process_run(work->arena, (ProcessRequest){.arguments = arguments.items,
                                                        .merge_errors = true,
                                                        .time_limit = job->time_limit});
    return checker->read(work->arena, result->status, result->output.data, work->verdicts + first,
                         count);
}

static int write_files(Arena *arena, const CheckJob *job, const char *path) {
    int error = file_write(path, job->text);
    return error != 0 || job->target->checker->describe_data == NULL
               ? error
               : file_write(text_format(arena, "%s.data", path), job->data);
}

const char *check_jobs_run(Arena *arena, const char *prefix, const Bytes *encoded, Buffer *results,
                           size_t count) {
    Work work = {arena, ARENA_ARRAY(arena, CheckJob, count),
                 ARENA_ARRAY(arena, const char *, count), ARENA_ARRAY(arena, Verdict, count)};
    size_t files_per_start = 1;
    for (size_t i = 0; i < count; i++) {
        CheckJob *job = &work.jobs[i];
        if (!check_job_decode(encoded[i], job)) {
            return DAMAGED_LIST;
        }
        files_per_start = job->target->checker->files_per_start;
        work.files[i] = text_format(arena, "%s_%zu.%s", prefix, i, job->target->extension);
        int error = write_files(arena, job, work.files[i]);
        if (error != 0) {
            return text_format(arena, UNWRITTEN "%s", strerror(error));
        }
    }
    const char **troubles =
        attempts_run((Attempts){arena, files_per_start, start_checker, &work}, count);
    for (size_t i = 0; i < count; i++) {
        Buffer result = {.arena = arena};
        record_add_text(&result, troubles[i] != NULL ? troubles[i] : "");
        if (troubles[i] == NULL) {
            record_add_bytes(&result, verdict_encode(arena, &work.verdicts[i]));
        }
        record_add_bytes(results, buffer_bytes(&result));
    }
    return NULL;
}
