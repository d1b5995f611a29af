#include "qvrbuild/build/check_job.h"

#include <string.h>

#include "qvrbuild/system/file.h"
#include "qvrbuild/system/process.h"

Bytes check_job_encode(Arena *arena, const CheckJob *job) {
    Buffer out = {.arena = arena};
    record_add_text(&out, job->target->name);
    record_add_text(&out, job->program);
    record_add_bytes(&out, job->text);
    return buffer_bytes(&out);
}

bool check_job_decode(Bytes encoded, CheckJob *job) {
    RecordReader reader = {.rest = encoded};
    job->target = target_find(record_take_text(&reader));
    job->program = record_take_text(&reader);
    job->text = record_take_bytes(&reader);
    return !reader.failed && job->target != NULL;
}

// One start of the checker.
static const char *check_together(Arena *arena, const CheckJob *jobs, const char *const *files,
                                  Bytes *results, size_t count) {
    const Checker *checker = jobs[0].target->checker;
    Texts arguments = {0};
    VECTOR_PUSH(arena, &arguments, jobs[0].program);
    for (const char *const *argument = checker->arguments; *argument != NULL; argument++) {
        VECTOR_PUSH(arena, &arguments, *argument);
    }
    for (size_t i = 0; i < count; i++) {
        VECTOR_PUSH(arena, &arguments, files[i]);
    }
    VECTOR_PUSH(arena, &arguments, NULL);
    ProcessResult ran =
        process_run(arena, (ProcessRequest){.arguments = arguments.items, .merge_errors = true});
    Verdict *verdicts = ARENA_ARRAY(arena, Verdict, count);
    if (!checker->read(arena, ran.status, ran.output.data, verdicts, count)) {
        return text_format(arena, "it ended with status %d%s%s", ran.status,
                           ran.output.size > 0 ? ": " : "", ran.output.data);
    }
    for (size_t i = 0; i < count; i++) {
        results[i] = verdict_encode(arena, &verdicts[i]);
    }
    return NULL;
}

const char *check_jobs_run(Arena *arena, const char *prefix, const Bytes *encoded, Bytes *results,
                           size_t count) {
    CheckJob *jobs = ARENA_ARRAY(arena, CheckJob, count);
    const char **files = ARENA_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        if (!check_job_decode(encoded[i], &jobs[i])) {
            return "the list of work is damaged";
        }
        files[i] = text_format(arena, "%s_%zu.%s", prefix, i, jobs[i].target->extension);
        int error = file_write(files[i], jobs[i].text);
        if (error != 0) {
            return text_format(arena, "cannot write a scratch file: %s", strerror(error));
        }
    }
    const char *breakdown = NULL;
    for (size_t done = 0, size; done < count && breakdown == NULL; done += size) {
        size = jobs[0].target->checker->files_per_start;
        size = size < count - done ? size : count - done;
        breakdown = check_together(arena, jobs + done, files + done, results + done, size);
    }
    return breakdown;
}
