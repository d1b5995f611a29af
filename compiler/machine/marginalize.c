// Summed-out latents. The body runs once for each class and adds to a table of groups by classes,
// whose rows are then reduced.
#include "machine/state.h"

static bool fill_prior(Machine *machine, Block *block, Law *prior) {
    if (machine->steering != NULL) {
        block->drawn = law_make_value(prior, &machine->blocks);
    }
    Entry class;
    Tensor point = {.element = family_element(prior->family), .count = 1, .entries = &class};
    Entry *next = block->totals.entries;
    for (size_t group = 0; group < block->group_count; group++) {
        for (class.integer = 0; class.integer < (int64_t)block->class_count; class.integer++) {
            if (!law_log_density(prior, group, point, &next++->real)) {
                return false;
            }
        }
        if (machine->steering != NULL &&
            !law_draw(prior, group, &machine->random, tensor_block(block->drawn, 0, group))) {
            return false;
        }
    }
    return true;
}

static bool find_outer_groups(Machine *machine, Block *block) {
    const QiecValue *map = block->term->marginalize->outer_groups;
    block->outer_groups =
        tensor_make(&machine->blocks, ELEMENT_INT, (Extents){&block->group_count, 1});
    const QiecTerm *outer = block->outer != NULL ? block->outer->term : NULL;
    if (outer == NULL || outer->kind == TERM_SCAN || outer->marginalize->group == NULL) {
        return true;
    }
    if (map == NULL) {
        for (size_t group = 0; group < block->group_count; group++) {
            block->outer_groups.entries[group].integer = (int64_t)group;
        }
        return true;
    }
    Tensor groups;
    if (!evaluate(&machine->evaluator, map, &groups)) {
        return false;
    }
    tensor_put(block->outer_groups, 0, groups);
    return evaluator_check_indices(&machine->evaluator, map, groups, block->outer->group_count);
}

static void start_class(Machine *machine) {
    Frame *frame = machine->top;
    const Block *block = frame->block;
    const QiecVariable *latent = block->term->variable;
    Tensor value = tensor_make(&machine->heap, latent->type->element,
                               (Extents){&block->group_count, latent->type->shape.rank});
    for (size_t group = 0; group < value.count; group++) {
        value.entries[group].integer = (int64_t)block->class;
    }
    value.is_kept = true;
    frame->environment->slots[latent->slot] = value;
    frame->next = 0;
    machine_trace(machine, (RunEvent){.event = "resumption.invoked",
                                      .operation = "random.sample",
                                      .address = latent->name,
                                      .serial = block->class});
}

bool open_block(Machine *machine, const QiecTerm *term) {
    Law prior;
    if (!law_of_draw(&prior, &machine->evaluator, &term->marginalize->prior)) {
        return false;
    }
    size_t class_count = environment_extent(machine->top->environment, term->marginalize->classes);
    Extents table = {(size_t[]){prior.count, class_count}, 2};
    if (!extents_allowed(table, term->span, machine->evaluator.diagnostics)) {
        return false;
    }
    ArenaMark mark = arena_mark(&machine->blocks);
    Block *block =
        ARENA_MAKE(&machine->blocks, Block, .term = term, .outer = machine->top->block,
                   .group_count = prior.count, .class_count = class_count,
                   .totals = tensor_make(&machine->blocks, ELEMENT_REAL, table), .mark = mark);
    if (!fill_prior(machine, block, &prior) || !find_outer_groups(machine, block) ||
        !tally_open_block(machine, block)) {
        return false;
    }
    machine->top = machine_push_body(machine, &term->marginalize->body, NULL);
    machine->top->block = block;
    start_class(machine);
    return true;
}

static bool add_results(Machine *machine, const void *closed) {
    const Block *block = closed;
    const QiecTerm *term = block->term;
    machine_trace_request(machine, "score.add", term->variable->name);
    tally_start_block(machine, block);
    for (size_t group = 0; group < block->group_count; group++) {
        double result =
            reduce_reals(term->marginalize->reduction, tensor_block(block->totals, 1, group));
        if (!machine_add(machine, term->span, (size_t)block->outer_groups.entries[group].integer,
                         result)) {
            return false;
        }
    }
    return true;
}

bool continue_block(Machine *machine) {
    Block *block = machine->top->block;
    machine->has_garbage = true;
    if (++block->class < block->class_count) {
        start_class(machine);
        return true;
    }
    stack_pop(&machine->stack);
    machine->top = stack_top(&machine->stack);
    bool added = true;
    if (block->outer != NULL && block->outer->term->kind == TERM_SCAN) {
        scan_take_transition(block->outer, block);
    } else {
        added = run_scoring(machine, block->term, add_results, block);
    }
    arena_rewind(&machine->blocks, block->mark);
    return added;
}

bool block_is_at_drawn(const Block *block, size_t group) {
    for (; block != NULL; block = block->outer) {
        if (block->drawn.entries[group].integer != (int64_t)block->class) {
            return false;
        }
        group = (size_t)block->outer_groups.entries[group].integer;
    }
    return true;
}
