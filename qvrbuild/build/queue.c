#include "qvrbuild/build/queue.h"

#include <stdlib.h>
#include <string.h>

#include "cache/record.h"
#include "qvrbuild/build/progress.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/system/process.h"
#include "qvrbuild/system/tool.h"

// A batch is closed early at this size, so that large modules spread over the workers.
enum { BATCH_BYTES = 512 * 1024, LONGEST_FAILURE = 300 };

// Ninja prints this, and then the size of the batch, when one ends.
#define ENDED "ended "

struct Batch {
    const char *name; // of its list; its results and its log add an extension
    VECTOR(void *) owners;
    Arena arena; // holds the list until it is written
    Buffer list;
    bool closed;
};

static const char *in_scratch(Arena *arena, const Queue *queue, const char *name,
                              const char *extension) {
    return text_format(arena, "%s/%s%s", queue->scratch, name, extension);
}

static void write_scratch(Queue *queue, const char *name, Bytes contents) {
    Arena *arena = queue->invocation->arena;
    if (queue->scratch == NULL && queue->error == 0) {
        queue->error = folder_make_scratch(arena, &queue->scratch);
    }
    if (queue->error == 0) {
        queue->error = file_write(in_scratch(arena, queue, name, ""), contents);
    }
}

static void close_batch(Queue *queue, Batch *batch) {
    if (!batch->closed) {
        write_scratch(queue, batch->name, buffer_bytes(&batch->list));
        arena_free(&batch->arena);
        batch->closed = true;
    }
}

void queue_add(Queue *queue, Lane *lane, void *owner, Bytes job) {
    Arena *arena = queue->invocation->arena;
    if (queue->drops_jobs) {
        return;
    }
    if (lane->open == NULL || lane->open->closed) {
        lane->open =
            ARENA_MAKE(arena, Batch, .name = text_format(arena, "batch%zu", ++queue->batch_count));
        lane->open->list.arena = &lane->open->arena;
        VECTOR_PUSH(arena, &queue->batches, lane->open);
    }
    Batch *batch = lane->open;
    VECTOR_PUSH(arena, &batch->owners, owner);
    record_add_bytes(&batch->list, job);
    if (batch->owners.count >= lane->batch_size || batch->list.size >= BATCH_BYTES) {
        close_batch(queue, batch);
    }
}

// It holds no text but ours, so nothing needs escaping: sources travel in the lists, and even this
// program's path comes through the environment. Standard error must stay with Ninja, which takes
// the closing of that pipe for the end of the command and would wait for one worker at a time.
static Bytes manifest(const Queue *queue) {
    Buffer out = {.arena = queue->invocation->arena};
    buffer_format(&out,
                  "pool bounded\n"
                  "  depth = %zu\n"
                  "rule %s\n"
                  "  command = exec \"$$QVRBUILD_WORKER\" worker %s $in $out >$in.log\n"
                  "  description = $size\n"
                  "  pool = bounded\n",
                  queue->pool_depth, queue->kind, queue->kind);
    VECTOR_EACH (batch, &queue->batches) {
        buffer_format(&out, "build %s.results: %s %s\n  size = %zu\n", (*batch)->name, queue->kind,
                      (*batch)->name, (*batch)->owners.count);
    }
    return buffer_bytes(&out);
}

static void hear_ninja(void *progress, Bytes line) {
    if (text_starts_with(line.data, ENDED)) {
        progress_advance(progress, strtoul(line.data + strlen(ENDED), NULL, 10));
    }
}

static const char *first_line(Arena *arena, const char *text) {
    size_t size = strcspn(text, "\r\n");
    return text_copy(arena, text, size < LONGEST_FAILURE ? size : LONGEST_FAILURE);
}

static bool start_ninja(Queue *queue, const char *ninja, size_t job_count) {
    Arena *arena = queue->invocation->arena;
    Progress progress = progress_start(queue->activity, job_count);
    const char *arguments[] = {ninja, "-k", "0", "-j", text_format(arena, "%zu", queue->workers),
                               NULL};
    const char *environment[] = {text_format(arena, "QVRBUILD_WORKER=%s", queue->invocation->self),
                                 "NINJA_STATUS=" ENDED, NULL};
    ProcessResult result = process_run(
        arena, (ProcessRequest){.arguments = arguments,
                                .folder = queue->scratch,
                                .environment = environment,
                                .merge_errors = true,
                                .on_line = hear_ninja,
                                .context = &progress,
                                .scratch = queue->keeps_scratch ? NULL : queue->scratch});
    progress_finish(&progress);
    // A failed batch fails Ninja too, but only once every batch has ended.
    bool ran = result.status == 0 || progress.done >= job_count;
    if (!ran) {
        const char *complaint = strstr(result.output.data, "ninja: ");
        report_error(queue->invocation->report, STATUS_USAGE, queue->place, "tool-failed",
                     "`%s` stopped early, with status %d: %s", ninja, result.status,
                     first_line(arena, complaint != NULL ? complaint : result.output.data));
    }
    return ran;
}

static bool run_batches(Queue *queue) {
    Arena *arena = queue->invocation->arena;
    Report *report = queue->invocation->report;
    size_t job_count = 0;
    VECTOR_EACH (batch, &queue->batches) {
        close_batch(queue, *batch);
        job_count += (*batch)->owners.count;
    }
    write_scratch(queue, "build.ninja", manifest(queue));
    const char *ninja = tool_find(arena, &NINJA_TOOL);
    if (ninja == NULL) {
        report_error(report, STATUS_USAGE, queue->place, "tool-missing", "%s",
                     tool_absence(arena, &NINJA_TOOL));
    } else if (queue->invocation->self == NULL) {
        report_error(report, STATUS_USAGE, queue->place, "tool-missing",
                     "cannot find this program again to start workers; run it by its path");
    } else if (queue->error != 0) {
        report_error(report, STATUS_USAGE, queue->place, "file-unwritable",
                     "cannot write scratch files: %s; set TMPDIR to a folder with room",
                     strerror(queue->error));
    } else {
        return start_ninja(queue, ninja, job_count);
    }
    return false;
}

static const char *failure_of(Arena *arena, const Queue *queue, const Batch *batch) {
    Bytes log;
    file_read(arena, in_scratch(arena, queue, batch->name, ".log"), SIZE_MAX, &log);
    const char *line = first_line(arena, log.data + strspn(log.data, "\r\n"));
    return line[0] != '\0' ? line : "the worker crashed, or ran out of memory";
}

static void collect_batch(Queue *queue, const Batch *batch, Collector collect, void *context) {
    Arena arena = {0};
    RecordReader jobs = {0};
    RecordReader results = {0};
    file_read(&arena, in_scratch(&arena, queue, batch->name, ""), SIZE_MAX, &jobs.rest);
    file_read(&arena, in_scratch(&arena, queue, batch->name, ".results"), SIZE_MAX, &results.rest);
    VECTOR_EACH (owner, &batch->owners) {
        Delivery delivery = {.owner = *owner};
        delivery.job = record_take_bytes(&jobs);
        delivery.result = record_take_bytes(&results);
        if (results.failed && batch->owners.count > 1) {
            queue_add(queue, &(Lane){.batch_size = 1}, *owner, delivery.job);
            continue;
        }
        delivery.failure = results.failed ? failure_of(&arena, queue, batch) : NULL;
        collect(context, delivery);
    }
    arena_free(&arena);
}

void queue_run(Queue *queue, Collector collect, void *context) {
    while (queue->batches.count > 0 && run_batches(queue)) {
        Batches finished = queue->batches;
        queue->batches = (Batches){0};
        VECTOR_EACH (batch, &finished) {
            collect_batch(queue, *batch, collect, context);
        }
    }
}

void queue_close(const Queue *queue) {
    if (queue->scratch != NULL && !queue->keeps_scratch) {
        folder_remove(queue->scratch);
    }
}
