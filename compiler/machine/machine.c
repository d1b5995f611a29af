// The machine's loop. Each step runs one term of the top frame, or ends a frame that has no more.
#include <inttypes.h>
#include <math.h>

#include "machine/collect.h"
#include "machine/json.h"
#include "machine/state.h"

enum { LEAST_COLLECTED_BYTES = 1024 * 1024 };

bool machine_add(Machine *machine, Span span, size_t group, double weight) {
    const Block *block = machine->top->block;
    double *total = block != NULL
                        ? &block->totals.entries[group * block->class_count + block->class].real
                        : machine->total;
    if (isnan(*total + weight)) {
        Buffer sum = {.arena = &machine->scratch};
        buffer_add_real(&sum, *total);
        buffer_add(&sum, " + ");
        buffer_add_real(&sum, weight);
        return evaluator_fail(&machine->evaluator, span,
                              "the log joint has no value, as this makes it %s", buffer_text(&sum));
    }
    *total += weight;
    tally_add(machine, group, weight);
    return true;
}

static bool run_term(Machine *machine, const QiecTerm *term) {
    switch (term->kind) {
    case TERM_LET:
        return machine_evaluate(machine, term->value, machine_slot(machine, term->variable));
    case TERM_SAMPLE:
        return run_sample(machine, term);
    case TERM_OBSERVE:
        return run_scoring(machine, term, score_observation, term->observe);
    case TERM_SCORE:
        return run_score(machine, term);
    case TERM_MARGINALIZE:
        return open_block(machine, term);
    case TERM_CALL:
        return run_call(machine, term);
    case TERM_PERFORM:
        return run_perform(machine, term);
    case TERM_IF:
        return run_if(machine, term);
    case TERM_CASE:
        return run_case(machine, term);
    case TERM_HANDLE:
        return run_handle(machine, term);
    case TERM_WITH:
        return run_with(machine, term);
    case TERM_RESUME:
        return run_resume(machine, term);
    case TERM_DERIVE:
        return run_derive(machine, term);
    case TERM_SCAN:
        return open_scan(machine, term);
    }
    return false;
}

static bool spend_fuel(Machine *machine) {
    uint64_t fuel = machine->options.fuel;
    if (fuel > 0 && machine->fuel_left-- == 0) {
        diagnose_error(machine->evaluator.diagnostics, machine->place, "qiec-run-fuel",
                       "the run has used its fuel of %" PRIu64 " step%s, and is not finished", fuel,
                       text_plural(fuel));
        return false;
    }
    return true;
}

static bool step(Machine *machine) {
    Frame *frame = machine->top = stack_top(&machine->stack);
    machine->evaluator.environment = frame->environment;
    if (frame->routine != NULL) {
        return spend_fuel(machine) && frame->routine(machine, frame);
    }
    if (frame->next < frame->body->count) {
        const QiecTerm *term = &frame->body->items[frame->next++];
        machine->place = term->span;
        return spend_fuel(machine) && run_term(machine, term);
    }
    // Only a trace has kept such a frame, and tracing must not change what a run costs.
    if (!frame_ends_in_tail(frame) && !spend_fuel(machine)) {
        return false;
    }
    if (frame->scan != NULL) {
        return continue_scan(machine);
    }
    if (frame->block != NULL && frame->result == NULL) {
        return continue_block(machine);
    }
    machine_return(machine, frame_result(machine, frame));
    return true;
}

static size_t entries_held(const Machine *machine, size_t arena_start) {
    return (arena_size(&machine->heap) + arena_size(&machine->blocks) + arena_size(machine->arena) -
            arena_start) /
           sizeof(Entry);
}

static bool depth_allowed(Machine *machine) {
    if (machine->stack.depth > LIMIT_RUN_DEPTH) {
        diagnose_error(machine->evaluator.diagnostics, machine->place, "qiec-run-depth",
                       "the reference machine holds at most %d unfinished calls, blocks and "
                       "handlers, but this makes more",
                       LIMIT_RUN_DEPTH);
    }
    return machine->stack.depth <= LIMIT_RUN_DEPTH;
}

static bool run_steps(Machine *machine) {
    // Rewinding to here keeps the arena's first block.
    arena_allocate(&machine->scratch, 1, 1);
    ArenaMark empty = arena_mark(&machine->scratch);
    size_t arena_start = arena_size(machine->arena);
    size_t survived = 0;
    while (step(machine) && depth_allowed(machine)) {
        if (machine->is_finished) {
            return true;
        }
        arena_rewind(&machine->scratch, empty);
        // Waiting for the heap to double makes the cost of collecting constant for each byte made.
        bool is_due = arena_size(&machine->heap) > 2 * survived + LEAST_COLLECTED_BYTES ||
                      entries_held(machine, arena_start) > LIMIT_RUN_ENTRIES;
        if (is_due && machine->has_garbage) {
            collect_garbage(&machine->stack);
            survived = arena_size(&machine->heap);
            machine->has_garbage = false;
        }
        if (!entries_allowed(entries_held(machine, arena_start), machine->place,
                             machine->evaluator.diagnostics)) {
            return false;
        }
    }
    return false;
}

static void start(Machine *machine) {
    const Inputs *inputs = machine->inputs;
    const QiecComputation *entry = inputs->entry;
    // The map of open extents is not the collector's to move.
    Environment environment = environment_open(machine->arena, entry, inputs->extents);
    if (inputs->statics.count > 0) {
        environment.statics =
            bindings_add(&machine->heap, NULL, &entry->binders,
                         environment_statics(&environment, &machine->heap, inputs->statics));
    }
    machine->stack = stack_open(&machine->heap);
    machine_enter(machine, entry, environment, inputs->values);
    machine_trace(machine, (RunEvent){.event = "run.started"});
}

static bool finish(Machine *machine) {
    const QiecComputation *entry = machine->inputs->entry;
    const char *obstacle = tensor_json_obstacle(&machine->scratch, machine->run->value);
    if (obstacle != NULL) {
        diagnose_error(machine->evaluator.diagnostics, entry->span, "qiec-run-result",
                       "the result of `%s` %s", entry->name, obstacle);
        return false;
    }
    machine_trace(machine, (RunEvent){.event = "run.completed", .computation = entry->name});
    finish_learned(machine);
    return finish_sites(machine, entry->span);
}

const Run *machine_run_steered(Arena *arena, const Inputs *inputs, RunOptions options,
                               Steering *steering, Diagnostics *diagnostics) {
    Run *run = ARENA_NEW(arena, Run);
    Machine machine = {
        .arena = arena,
        .evaluator = {.arena = &machine.scratch, .heap = &machine.heap, .diagnostics = diagnostics},
        .inputs = inputs,
        .options = options,
        .fuel_left = options.fuel,
        .steering = steering,
        .random = {options.seed},
        .run = run,
        .total = &run->log_joint,
        .place = inputs->entry->span,
    };
    start(&machine);
    bool finished = run_steps(&machine) && finish(&machine);
    arena_free(&machine.heap);
    arena_free(&machine.scratch);
    arena_free(&machine.blocks);
    return finished ? run : NULL;
}

const Run *machine_run(Arena *arena, const Inputs *inputs, RunOptions options,
                       Diagnostics *diagnostics) {
    return machine_run_steered(arena, inputs, options, NULL, diagnostics);
}
