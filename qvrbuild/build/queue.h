// Runs jobs in worker processes, through Ninja.
//
// Ninja judges by time, so it is given only what is known to be stale, in a fresh scratch folder.
// Jobs go in batches, each in a list file, since a process costs more than most jobs do.
#pragma once

#include "base/buffer.h"
#include "qvrbuild/cli/command.h"
#include "qvrbuild/system/scratch.h"

#define DAMAGED_LIST "the list of work is damaged"
// A worker prints this, and then the cause, if the fault is not its jobs' but the disk's.
#define UNWRITTEN "cannot write scratch files: "

typedef struct Batch Batch;
typedef VECTOR(Batch *) Batches;

// Jobs that may share a batch. Set the first field.
typedef struct {
    size_t batch_size;
    Batch *open; // the one being filled
} Lane;

// Set the first group of fields.
typedef struct Queue {
    const Invocation *invocation;
    Place place;          // to blame if the work cannot be run at all
    const char *kind;     // the worker's first operand
    const char *activity; // for the progress line
    size_t workers;       // the most at once
    size_t pool_depth;    // a further bound, for work that only computes; or 0
    const char *scratch;  // where it runs; if NULL, a folder is made for the first job
    bool keeps_scratch;   // rather than remove it when the queue is closed or interrupted
    bool drops_jobs;      // for a build that is only planned
    struct Queue *host;   // whose folder it shares, so that one interrupt clears both; or NULL

    Scratch own;        // the folder, if it was made here
    Batches batches;    // those not yet run
    size_t batch_count; // of all that there have been
    int error;          // from the first scratch file that failed
    bool lacks_room;    // and has said so
} Queue;

// What came of a job. All that it points to lasts only while it is being collected.
typedef struct {
    void *owner;
    Bytes job, result;
    const char *failure; // why there is no result, or NULL
} Delivery;

typedef struct {
    void (*take)(void *context, Delivery delivery);
    void (*pause)(void *context); // after each batch, when the next may be long in coming; or NULL
    void *context;
} Collector;

// The job is copied. `owner` comes back with its result.
void queue_add(Queue *queue, Lane *lane, void *owner, Bytes job);
// Runs all that was added, and collects each job once, in the order of the batches and while later
// ones run. The jobs of a batch that crashes are tried again, each alone. If the work cannot be run
// at all, this reports why and collects no more.
void queue_run(Queue *queue, Collector collector);
void queue_close(const Queue *queue);
