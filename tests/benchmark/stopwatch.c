// Measures for benchmark.py, in processor time, which other work on the machine disturbs least.
//
//     stopwatch transpile TARGET FILE   the seconds from source to output, in process; TARGET may
//                                       be `all`
//     stopwatch fingerprint FILE        the seconds of that which its fingerprint takes
//     stopwatch run FILE ENTRY DATA     the seconds from JSON to result on the machine, in process,
//                                       and that result, which is a number
//     stopwatch process PROGRAM ARG...  the seconds and the peak bytes of a whole process
//     stopwatch children LOG PROGRAM ARG...
//                                       adds to LOG the seconds of all that the program starts
//
// Each exits with 1 if what it measures fails.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/limits.h"
#include "machine/machine.h"
#include "migrate/schema/fingerprint/fingerprint.h"
#include "qvrbuild/pipeline.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/system/process.h"
#include "renderers/target.h"

static const double LEAST_SECONDS = 0.1;

// Prints the mean time of a task, after one call that shows that it works.
static bool time_task(bool (*task)(void *context), void *context) {
    if (!task(context)) {
        return false;
    }
    for (size_t rounds = 1;; rounds *= 2) {
        clock_t start = clock();
        for (size_t i = 0; i < rounds; i++) {
            task(context);
        }
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        if (seconds >= LEAST_SECONDS) {
            printf("%.9f\n", seconds / (double)rounds);
            return true;
        }
    }
}

typedef struct {
    const char *target;
    Bytes source;
} Transpilation;

// All that `transpile` does between reading and printing. Nothing is kept from one call to the
// next.
static bool transpile(void *context) {
    const Transpilation *wanted = context;
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    Compilation compilation = {.source = wanted->source};
    bool emitted = pipeline_run(&arena, &compilation, STAGE_IR, &diagnostics);
    for (size_t i = 0; emitted && target_at(i) != NULL; i++) {
        if (text_equal(wanted->target, "all") || text_equal(wanted->target, target_at(i)->name)) {
            emitted =
                target_render(&arena, target_at(i), compilation.model, &diagnostics).model != NULL;
        }
    }
    arena_free(&arena);
    return emitted;
}

static bool time_transpile(Arena *arena, const char *target, const char *path) {
    Transpilation wanted = {.target = target};
    return (text_equal(target, "all") || target_find(target) != NULL) &&
           file_read(arena, path, LIMIT_SOURCE_BYTES, &wanted.source) == 0 &&
           time_task(transpile, &wanted);
}

static bool take_fingerprint(void *context) {
    const Compilation *compilation = context;
    Arena arena = {0};
    fingerprint_take(&arena, compilation->entry, compilation->model, NULL);
    arena_free(&arena);
    return true;
}

static bool time_fingerprint(Arena *arena, const char *path) {
    Compilation compilation = {0};
    return file_read(arena, path, LIMIT_SOURCE_BYTES, &compilation.source) == 0 &&
           pipeline_run(arena, &compilation, STAGE_IR, &(Diagnostics){.arena = arena}) &&
           time_task(take_fingerprint, &compilation);
}

typedef struct {
    const QiecComputation *entry;
    json_t *data;
    double result;
} Call;

// Again nothing is kept, so a chart plans its rules each time.
static bool run(void *context) {
    Call *call = context;
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    const Inputs *inputs = inputs_bind(&arena, call->entry, call->data, &diagnostics);
    const Run *done =
        inputs != NULL ? machine_run(&arena, inputs, (RunOptions){0}, &diagnostics) : NULL;
    call->result = done != NULL ? tensor_number(done->value, 0) : 0;
    arena_free(&arena);
    return done != NULL;
}

static bool time_run(Arena *arena, const char *path, const char *entry, const char *data) {
    Diagnostics diagnostics = {.arena = arena};
    Compilation compilation = {.entry_name = entry};
    if (file_read(arena, path, LIMIT_SOURCE_BYTES, &compilation.source) != 0 ||
        !pipeline_run(arena, &compilation, STAGE_ENTRY, &diagnostics)) {
        return false;
    }
    Call call = {compilation.entry, .data = json_loads(data, 0, NULL)};
    bool measured = time_task(run, &call);
    printf("%.17g\n", call.result);
    json_decref(call.data);
    return measured;
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

// A child's peak starts at its parent's size, so Python could not take this measure itself.
static bool time_process(Arena *arena, const char *const *arguments) {
    ProcessResult result = process_run(arena, (ProcessRequest){.arguments = arguments});
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    printf("%.6f %ld\n", seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
           usage.ru_maxrss * 1024);
    return result.status == 0;
}

// A process's own clock can be read until it is reaped, and leaves out its children.
static bool time_children(const char *log_path, char **arguments) {
    pid_t child = fork();
    if (child == 0) {
        execv(arguments[0], arguments);
        _exit(1);
    }
    siginfo_t ending;
    clockid_t own_clock;
    struct timespec own;
    if (child < 0 || waitid(P_PID, (id_t)child, &ending, WEXITED | WNOWAIT) != 0 ||
        clock_getcpuclockid(child, &own_clock) != 0 || clock_gettime(own_clock, &own) != 0) {
        return false;
    }
    waitpid(child, NULL, 0);
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    double whole = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    FILE *log = fopen(log_path, "a");
    if (log == NULL) {
        return false;
    }
    fprintf(log, "%.6f\n", whole - (double)own.tv_sec - (double)own.tv_nsec / 1e9);
    return fclose(log) == 0 && ending.si_status == 0;
}

int main(int count, char **arguments) {
    Arena arena = {0};
    bool measured = false;
    if (count == 4 && text_equal(arguments[1], "transpile")) {
        measured = time_transpile(&arena, arguments[2], arguments[3]);
    } else if (count == 3 && text_equal(arguments[1], "fingerprint")) {
        measured = time_fingerprint(&arena, arguments[2]);
    } else if (count == 5 && text_equal(arguments[1], "run")) {
        measured = time_run(&arena, arguments[2], arguments[3], arguments[4]);
    } else if (count >= 3 && text_equal(arguments[1], "process")) {
        measured = time_process(&arena, (const char *const *)arguments + 2);
    } else if (count >= 4 && text_equal(arguments[1], "children")) {
        measured = time_children(arguments[2], arguments + 3);
    }
    arena_free(&arena);
    return measured ? 0 : 1;
}
