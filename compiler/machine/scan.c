// Scans. All that a plain one remembers is in its frame's slots, so a handler can resume in the
// middle of it any number of times. Until it ends, its own slot has the states that it keeps, as a
// list with the latest first.
//
// A marginal one is the forward algorithm. Each visit runs the block once for each class before.
#include <math.h>

#include "machine/state.h"

static void set_integer(Machine *machine, const QiecVariable *variable, int64_t number) {
    *machine_slot(machine, variable) =
        tensor_keep(&machine->heap, tensor_of_integer(&machine->scratch, number));
}

static size_t length_of(const Machine *machine, const QiecScan *scan) {
    return environment_extent(machine->top->environment, scan->time);
}

// False after the last visit.
static bool advance(Machine *machine, const QiecScan *scan) {
    int64_t position = machine_slot(machine, scan->position)->entries->integer;
    position += scan->is_reversed ? -1 : 1;
    set_integer(machine, scan->position, position);
    return position >= 0 && (size_t)position < length_of(machine, scan);
}

static void close_scan(Machine *machine, const QiecTerm *term, Tensor value) {
    size_t first = machine->top->first_site;
    if (machine->run->sites.count > first) {
        VECTOR_PUSH(
            machine->arena, &machine->run->scans,
            (RunScan){first, machine->run->sites.count - first, length_of(machine, term->scan)});
    }
    stack_pop(&machine->stack);
    machine->top = stack_top(&machine->stack);
    *machine_slot(machine, term->variable) = tensor_keep(&machine->heap, value);
}

// Marginal scans

static void clear(Tensor log_weights) {
    for (size_t i = 0; i < log_weights.count; i++) {
        log_weights.entries[i].real = -INFINITY;
    }
}

static bool open_forward(Machine *machine, const QiecTerm *term, Tensor first) {
    Arena *arena = &machine->blocks;
    ArenaMark mark = arena_mark(arena);
    Block *block = ARENA_MAKE(
        arena, Block, .term = term, .group_count = 1, .class_count = first.count,
        .totals = tensor_copy(arena, first), .outer_groups = tensor_of_integer(arena, 0),
        .drawn = tensor_of_integer(arena, 0), .reached = tensor_copy(arena, first), .mark = mark);
    clear(block->reached);
    double total = 0;
    for (size_t i = 0; i < first.count; i++) {
        double probability = first.entries[i].real;
        if (!(probability >= 0 && probability < INFINITY)) {
            return evaluator_fail(&machine->evaluator, term->scan->first->span,
                                  "a marginal scan starts from probabilities, but entry %zu is %g",
                                  i, probability);
        }
        block->totals.entries[i].real = log(probability);
        // Each class takes over by its share of the total so far, which leaves a fair draw.
        total += probability;
        if (machine->steering != NULL && random_uniform(&machine->random) * total < probability) {
            block->drawn.entries->integer = (int64_t)i;
        }
    }
    machine->top->block = block;
    set_integer(machine, term->scan->state, 0);
    return true;
}

void scan_take_transition(Block *scan, const Block *transition) {
    double before = scan->totals.entries[scan->class].real;
    for (size_t i = 0; i < scan->class_count; i++) {
        Entry *reached = &scan->reached.entries[i];
        Entry ways[] = {*reached, {.real = before + transition->totals.entries[i].real}};
        reached->real = reduce_reals(
            PRIMITIVE_LOGSUMEXP, (Tensor){ELEMENT_REAL, .count = COUNT_OF(ways), .entries = ways});
    }
    if (transition->drawn.count > 0 && block_is_at_drawn(scan, 0)) {
        scan->drawn_next = transition->drawn.entries->integer;
    }
}

static bool add_paths(Machine *machine, const void *closed) {
    const Block *block = closed;
    machine_trace_request(machine, "score.add", block->term->variable->name);
    tally_start_block(machine, block);
    return machine_add(machine, block->term->span, 0,
                       reduce_reals(PRIMITIVE_LOGSUMEXP, block->totals));
}

static bool continue_forward(Machine *machine, const QiecTerm *term) {
    Block *block = machine->top->block;
    block->class = (block->class + 1) % block->class_count;
    set_integer(machine, term->scan->state, (int64_t)block->class);
    if (block->class > 0) {
        return true;
    }
    tensor_put(block->totals, 0, block->reached);
    clear(block->reached);
    block->drawn.entries->integer = block->drawn_next;
    if (advance(machine, term->scan)) {
        return true;
    }
    close_scan(machine, term, tensor_make(&machine->scratch, ELEMENT_UNIT, (Extents){0}));
    bool added = run_scoring(machine, term, add_paths, block);
    arena_rewind(&machine->blocks, block->mark);
    return added;
}

// Plain scans

static bool stack_states(Machine *machine, const QiecTerm *term, Tensor *states) {
    size_t length = length_of(machine, term->scan);
    Tensor last = *machine_slot(machine, term->scan->state);
    Extents shape = extents_join(&machine->scratch, (Extents){&length, 1}, last.shape);
    if (!evaluator_make(&machine->evaluator, term->span, last.element, shape, states)) {
        return false;
    }
    Tensor list = *machine_slot(machine, term->variable);
    for (size_t visit = length; visit-- > 0; list = tensor_node(list)->fields[1]) {
        tensor_put(*states, term->scan->is_reversed ? length - 1 - visit : visit,
                   tensor_node(list)->fields[0]);
    }
    return true;
}

bool continue_scan(Machine *machine) {
    const QiecTerm *term = machine->top->scan;
    const QiecScan *scan = term->scan;
    machine->top->next = 0;
    machine->has_garbage = true;
    if (scan->is_marginal) {
        return continue_forward(machine, term);
    }
    Tensor state = tensor_keep(&machine->heap, *machine_slot(machine, scan->block.result));
    *machine_slot(machine, scan->state) = state;
    if (scan->keeps_all) {
        Tensor *list = machine_slot(machine, term->variable);
        *list = tensor_keep(&machine->heap,
                            tensor_of_parts(&machine->scratch, (Tensor[]){state, *list}, 2));
    }
    if (advance(machine, scan)) {
        return true;
    }
    if (scan->keeps_all && !stack_states(machine, term, &state)) {
        return false;
    }
    close_scan(machine, term, state);
    return true;
}

bool open_scan(Machine *machine, const QiecTerm *term) {
    const QiecScan *scan = term->scan;
    size_t length = length_of(machine, scan);
    Tensor first;
    if (!machine_evaluate(machine, scan->first, &first)) {
        return false;
    }
    if (length == 0) {
        return evaluator_fail(&machine->evaluator, term->span,
                              "a scan needs at least one position, but its sequence is empty");
    }
    machine->top = machine_push_body(machine, &scan->block.body, NULL);
    machine->top->scan = term;
    machine->top->is_in_scan = true;
    machine->top->first_site = machine->run->sites.count;
    set_integer(machine, scan->position, scan->is_reversed ? (int64_t)length - 1 : 0);
    set_integer(machine, term->variable, 0);
    *machine_slot(machine, scan->state) = first;
    return !scan->is_marginal || open_forward(machine, term, first);
}
