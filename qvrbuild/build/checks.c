#include "qvrbuild/build/checks.h"

#include "qvrbuild/build/check_job.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/system/tool.h"
#include "qvrbuild/texts.h"

// Enough to make the start of a worker negligible, and few enough to spread over the workers.
enum { LEAST_BATCH_SIZE = 4 };
enum { LONGEST_BREAKDOWN = 300 };

static const Check PASSED = {.status = CHECK_PASSED};

// Remembered for as long as the program's file stays the same, so that a build with nothing to
// check starts no checker.
static const char *version_of(Checks *checks, const Tool *tool, const char *program) {
    FileStamp stamp = {0};
    const char *resolved = path_resolve(checks->arena, program);
    bool stamped = resolved != NULL && file_stamp(resolved, &stamp);
    CacheKey key = cache_key_chain(cache_key(bytes_of(tool->name)),
                                   (Bytes){(const char *)&stamp, sizeof stamp});
    Bytes remembered;
    if (stamped && cache_get(checks->cache, checks->arena, key, &remembered)) {
        return remembered.data;
    }
    cache_unlock(checks->cache);
    const char *version = tool_version(checks->arena, tool, program, checks->time_limit);
    if (stamped && version != NULL) {
        cache_put(checks->cache, key, bytes_of(version));
    }
    return version;
}

Examiner *checks_known_examiner(const Checks *checks, const Checker *checker) {
    VECTOR_EACH (known, &checks->examiners) {
        if ((*known)->checker == checker) {
            return *known;
        }
    }
    return NULL;
}

static Examiner *add_examiner(Checks *checks, const Checker *checker) {
    Arena *arena = checks->arena;
    size_t size = checker->files_per_start;
    Examiner *examiner =
        ARENA_MAKE(arena, Examiner, .checker = checker,
                   .lane.batch_size = size > LEAST_BATCH_SIZE ? size : LEAST_BATCH_SIZE);
    VECTOR_PUSH(arena, &checks->examiners, examiner);
    const char *program = tool_find(arena, checker->tool);
    const char *version = program == NULL ? NULL : version_of(checks, checker->tool, program);
    if (program == NULL) {
        examiner->absence = tool_absence(arena, checker->tool);
    } else if (version == NULL) {
        examiner->absence =
            text_format(arena, "`%s` does not give its version; %s, or set %s to its path", program,
                        checker->tool->remedy, checker->tool->setting);
    } else {
        examiner->program = program;
        examiner->version = version;
        examiner->key = key_of_checker(checker, version);
    }
    return examiner;
}

Examiner *checks_examiner(Checks *checks, const ModuleSettings *settings, const Target *target) {
    if (settings->checks == CHECKS_OFF) {
        return NULL;
    }
    Examiner *examiner = checks_known_examiner(checks, target->checker);
    examiner = examiner != NULL ? examiner : add_examiner(checks, target->checker);
    if (!targets_include(&examiner->targets, target)) {
        VECTOR_PUSH(checks->arena, &examiner->targets, target);
    }
    if (examiner->program != NULL) {
        return examiner;
    }
    if (settings->checks == CHECKS_REQUIRED && !examiner->absence_reported) {
        examiner->absence_reported = true;
        report_error(checks->report, STATUS_USAGE,
                     project_place(checks->project, settings->checks_span), "tool-missing",
                     "cannot check %s outputs: %s", target->name, examiner->absence);
    }
    return NULL;
}

// False if the record is not a verdict's.
static bool conclude(Checks *checks, Check *check, Bytes record, Bytes text) {
    if (!verdict_decode(bytes_copy(checks->arena, record), &check->verdict)) {
        return false;
    }
    check->status = check->verdict.passed ? CHECK_PASSED : CHECK_FAILED;
    if (!check->verdict.passed) {
        check->text = bytes_copy(checks->arena, text);
    }
    return true;
}

const Check *checks_request(Checks *checks, Arena *scratch, Examiner *examiner,
                            const Target *target, CacheKey digest, Sample sample) {
    Arena *arena = checks->arena;
    if (sample.absence != NULL) {
        return ARENA_MAKE(arena, Check, .omission = text_keep(arena, sample.absence));
    }
    CacheKey key = key_of_verdict(examiner->key, digest, sample.digest);
    Bytes record;
    Verdict verdict;
    bool known =
        cache_get(checks->cache, scratch, key, &record) && verdict_decode(record, &verdict);
    if (known && verdict.passed) {
        return &PASSED;
    }
    const char *name = cache_key_text(arena, key);
    Check *check = map_get(&checks->queued, name);
    CheckJob job = {target, examiner->program, .time_limit = checks->time_limit};
    if (check != NULL || !cache_get(checks->cache, scratch, digest, &job.text) ||
        (examiner->checker->describe_data != NULL &&
         !cache_get(checks->cache, scratch, sample.digest, &job.data))) {
        return check;
    }
    check = ARENA_MAKE(arena, Check, .key = key);
    map_put(arena, &checks->queued, name, check);
    if (known) {
        conclude(checks, check, record, job.text);
    } else {
        queue_add(&checks->queue, &examiner->lane, check, check_job_encode(scratch, &job));
    }
    return check;
}

static void collect(void *context, Delivery delivery) {
    Checks *checks = context;
    Check *check = delivery.owner;
    RecordReader result = {.rest = delivery.result};
    const char *trouble = delivery.failure != NULL ? delivery.failure : record_take_text(&result);
    Bytes record = record_take_bytes(&result);
    CheckJob job;
    if (check_job_decode(delivery.job, &job) && conclude(checks, check, record, job.text)) {
        cache_put(checks->cache, check->key, record);
    } else {
        check->status = CHECK_FAILED;
        check->breakdown = text_format(checks->arena, "%.*s", LONGEST_BREAKDOWN,
                                       *trouble != '\0' ? trouble : "its worker gave no result");
    }
}

void checks_run(Checks *checks) {
    cache_flush(checks->cache);
    queue_run(&checks->queue, (Collector){collect, .context = checks});
}

void checks_report_absences(const Checks *checks) {
    VECTOR_EACH (examiner, &checks->examiners) {
        if ((*examiner)->absence != NULL && !(*examiner)->absence_reported) {
            Texts names = targets_names(checks->arena, (*examiner)->targets);
            report_note(checks->report, "note: checks of %s outputs were skipped: %s",
                        texts_joined(checks->arena, names, ", "), (*examiner)->absence);
        }
    }
}
