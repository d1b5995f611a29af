#include "qvrbuild/build/queue.h"

#include <stdlib.h>
#include <string.h>

#include "cache/record.h"
#include "qvrbuild/build/progress.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/system/large_file.h"
#include "qvrbuild/system/process.h"
#include "qvrbuild/system/tool.h"

// A batch is closed early at this size, so that large modules spread over the workers.
enum { BATCH_BYTES = 512 * 1024, LONGEST_FAILURE = 300 };

// Ninja prints this, and then the place of the batch in its round, when one ends.
#define ENDED "ended "

struct Batch {
    const char *name; // of its list; its results and its log add an extension
    VECTOR(void *) owners;
    Arena arena; // holds the list until it is written
    Buffer list;
    bool closed, ended;
};

// One start of Ninja.
typedef struct {
    Queue *queue;
    Batches batches;
    size_t collected; // of those
    Collector collector;
    Progress progress;
} Round;

static const char *in_scratch(Arena *arena, const Queue *queue, const char *name,
                              const char *extension) {
    return text_format(arena, "%s/%s%s", queue->scratch, name, extension);
}

static Queue *host_of(Queue *queue) {
    return queue->host != NULL ? queue->host : queue;
}

static void write_scratch(Queue *queue, const char *name, Bytes contents) {
    Arena *arena = queue->invocation->arena;
    Queue *host = host_of(queue);
    if (host->scratch == NULL && queue->error == 0) {
        queue->error = scratch_open(arena, &host->own);
        host->scratch = host->own.path;
    }
    queue->scratch = host->scratch;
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
        size_t number = ++host_of(queue)->batch_count;
        lane->open = ARENA_MAKE(arena, Batch, .name = text_format(arena, "batch%zu", number));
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
static Bytes manifest(const Queue *queue, Batches batches) {
    Buffer out = {.arena = queue->invocation->arena};
    buffer_format(&out,
                  "pool bounded\n"
                  "  depth = %zu\n"
                  "rule %s\n"
                  "  command = exec \"$$QVRBUILD_WORKER\" worker %s $in $out >$in.log\n"
                  "  description = $place\n"
                  "  pool = bounded\n",
                  queue->pool_depth, queue->kind, queue->kind);
    for (size_t place = 0; place < batches.count; place++) {
        const char *name = batches.items[place]->name;
        buffer_format(&out, "build %s.results: %s %s\n  place = %zu\n", name, queue->kind, name,
                      place);
    }
    return buffer_bytes(&out);
}

static const char *first_line(Arena *arena, const char *text) {
    size_t size = strcspn(text, "\r\n");
    return text_copy(arena, text, size < LONGEST_FAILURE ? size : LONGEST_FAILURE);
}

static const char *failure_of(Arena *arena, const Queue *queue, const Batch *batch) {
    Bytes log;
    file_read(arena, in_scratch(arena, queue, batch->name, ".log"), SIZE_MAX, &log);
    const char *line = first_line(arena, log.data + strspn(log.data, "\r\n"));
    return line[0] != '\0' ? line : "the worker crashed, or ran out of memory";
}

static void report_unwritten(Queue *queue, const char *cause) {
    if (!queue->lacks_room) {
        report_error(queue->invocation->report, STATUS_USAGE, queue->place, "file-unwritable",
                     UNWRITTEN "%s; set TMPDIR to a folder with room", cause);
    }
    queue->lacks_room = true;
}

// The results are removed at once, before the system has spent time on writing them to the disk.
static void collect_batch(const Round *round, const Batch *batch) {
    Queue *queue = round->queue;
    Collector collector = round->collector;
    Arena arena = {0};
    RecordReader jobs = {0};
    file_read(&arena, in_scratch(&arena, queue, batch->name, ""), SIZE_MAX, &jobs.rest);
    const char *path = in_scratch(&arena, queue, batch->name, ".results");
    LargeFile file;
    large_file_open(&arena, path, SIZE_MAX, &file);
    file_remove(&arena, path);
    RecordReader results = {.rest = file.text};
    VECTOR_EACH (owner, &batch->owners) {
        Delivery delivery = {.owner = *owner};
        delivery.job = record_take_bytes(&jobs);
        delivery.result = record_take_bytes(&results);
        delivery.failure = results.failed ? failure_of(&arena, queue, batch) : NULL;
        if (results.failed && text_starts_with(delivery.failure, UNWRITTEN)) {
            report_unwritten(queue, delivery.failure + strlen(UNWRITTEN));
            break;
        }
        if (results.failed && batch->owners.count > 1) {
            queue_add(queue, &(Lane){.batch_size = 1}, *owner, delivery.job);
            continue;
        }
        collector.take(collector.context, delivery);
    }
    if (collector.pause != NULL) {
        collector.pause(collector.context);
    }
    large_file_close(&file);
    arena_free(&arena);
}

static void hear_ninja(void *context, Bytes line) {
    Round *round = context;
    Batches batches = round->batches;
    size_t place = text_starts_with(line.data, ENDED) ? strtoul(line.data + strlen(ENDED), NULL, 10)
                                                      : SIZE_MAX;
    if (place >= batches.count) {
        return;
    }
    batches.items[place]->ended = true;
    while (round->collected < batches.count && batches.items[round->collected]->ended) {
        collect_batch(round, batches.items[round->collected++]);
    }
    progress_advance(&round->progress, batches.items[place]->owners.count);
}

static bool start_ninja(Round *round, const char *ninja, size_t job_count) {
    const Queue *queue = round->queue;
    Arena *arena = queue->invocation->arena;
    round->progress = progress_start(queue->activity, job_count);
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
                                .context = round,
                                .scratch = queue->keeps_scratch ? NULL : queue->scratch});
    progress_finish(&round->progress);
    // A failed batch fails Ninja too, but only once every batch has ended.
    bool ran = result.status == 0 || round->collected == round->batches.count;
    if (!ran) {
        const char *complaint = strstr(result.output.data, "ninja: ");
        report_error(queue->invocation->report, STATUS_USAGE, queue->place, "tool-failed",
                     "`%s` stopped early, with status %d: %s", ninja, result.status,
                     first_line(arena, complaint != NULL ? complaint : result.output.data));
    }
    return ran;
}

static bool run_round(Round *round) {
    Queue *queue = round->queue;
    Arena *arena = queue->invocation->arena;
    Report *report = queue->invocation->report;
    size_t job_count = 0;
    VECTOR_EACH (batch, &round->batches) {
        close_batch(queue, *batch);
        job_count += (*batch)->owners.count;
    }
    write_scratch(queue, "build.ninja", manifest(queue, round->batches));
    const char *ninja = tool_find(arena, &NINJA_TOOL);
    if (ninja == NULL) {
        report_error(report, STATUS_USAGE, queue->place, "tool-missing", "%s",
                     tool_absence(arena, &NINJA_TOOL));
    } else if (queue->invocation->self == NULL) {
        report_error(report, STATUS_USAGE, queue->place, "tool-missing",
                     "cannot find this program again to start workers; run it by its path");
    } else if (queue->error != 0) {
        report_unwritten(queue, strerror(queue->error));
    } else {
        return start_ninja(round, ninja, job_count);
    }
    return false;
}

void queue_run(Queue *queue, Collector collector) {
    while (queue->batches.count > 0) {
        Round round = {queue, queue->batches, .collector = collector};
        queue->batches = (Batches){0};
        if (!run_round(&round)) {
            return;
        }
        while (round.collected < round.batches.count) {
            process_heed_interrupt();
            collect_batch(&round, round.batches.items[round.collected++]);
        }
    }
}

void queue_close(const Queue *queue) {
    if (queue->own.path != NULL) {
        scratch_close(&queue->own);
    } else if (queue->scratch != NULL && !queue->keeps_scratch) {
        folder_remove(queue->scratch);
    }
}
