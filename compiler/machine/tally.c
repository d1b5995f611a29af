// The terms of the log joint, step by step.
//
// A block keeps its table of groups by classes once for each number of the outermost block's
// observations: `partial[j]` has its prior, its scores and the first j. The terms of an observation
// are the difference that it makes to the reduced rows.
#include <math.h>

#include "machine/state.h"

static Tensor add_terms(Machine *machine, RunTermsKind kind, const char *label, Extents rows) {
    Arena *arena = machine->arena;
    RunTerms terms = {kind, text_keep(arena, label),
                      .terms = tensor_make(arena, ELEMENT_REAL, rows)};
    VECTOR_PUSH(arena, &machine->run->terms, terms);
    return terms.terms;
}

void tally_start(Machine *machine, RunTermsKind kind, const char *label, Extents rows,
                 size_t per_term) {
    Tally *tally = &machine->tally;
    tally->terms = (Tensor){0};
    tally->earlier = tally->added = 0;
    tally->per_term = per_term;
    if (machine->options.terms && machine_reaches_log_joint(machine)) {
        tally->terms = add_terms(machine, kind, label, rows);
    }
}

void tally_start_observation(Machine *machine, const Observation *seen) {
    Tally *tally = &machine->tally;
    const QiecObserve *observe = seen->term;
    tally_start(machine, RUN_TERMS_OBSERVATION, observe->label,
                extents_slice(seen->law.plate, 0, observe->draw.batch_rank),
                observation_row_size(seen));
    for (size_t i = 0; machine->top->block != NULL && i < tally->observations.count; i++) {
        tally->earlier = tally->observations.items[i] == observe ? i + 1 : tally->earlier;
    }
}

static double *partial_at(const Block *block, size_t count, size_t group) {
    size_t row = count * block->group_count + group;
    return &block->partial.entries[row * block->class_count + block->class].real;
}

void tally_add(Machine *machine, size_t group, double weight) {
    Tally *tally = &machine->tally;
    const Block *block = machine->top->block;
    if (tally->terms.count > 0) {
        tally->terms.entries[tally->added++ / tally->per_term].real += weight;
    }
    if (block != NULL && block->partial.count > 0) {
        for (size_t count = tally->earlier; count <= tally->observations.count; count++) {
            *partial_at(block, count, group) += weight;
        }
    }
}

static void note_step(const QiecTerm *term, void *context) {
    Machine *machine = context;
    Tally *tally = &machine->tally;
    tally->has_scores |= term->kind == TERM_SCORE;
    if (term->kind == TERM_MARGINALIZE && term->marginalize->reduction != PRIMITIVE_LOGSUMEXP) {
        tally->is_mixture = false;
    } else if (term->kind == TERM_OBSERVE) {
        VECTOR_PUSH(machine->arena, &tally->observations, term->observe);
    }
}

static void study(Machine *machine, const QiecTerm *outermost) {
    machine->tally.observations.count = 0;
    machine->tally.has_scores = false;
    machine->tally.is_mixture = true;
    qiec_walk_terms(&(QiecBody){(QiecTerm *)outermost, 1, 1}, note_step, machine);
}

bool tally_open_block(Machine *machine, Block *block) {
    if (!machine->options.terms || (block->outer != NULL && block->outer->partial.count == 0)) {
        return true;
    }
    if (block->outer == NULL) {
        study(machine, block->term);
    }
    size_t layers = machine->tally.observations.count + 1;
    Extents shape = extents_join(&machine->blocks, (Extents){&layers, 1}, block->totals.shape);
    if (!extents_allowed(shape, block->term->span, machine->evaluator.diagnostics)) {
        return false;
    }
    block->partial = tensor_make(&machine->blocks, ELEMENT_REAL, shape);
    for (size_t count = 0; count < layers; count++) {
        tensor_put(block->partial, count, block->totals);
    }
    return true;
}

static double reduced(const Block *block, size_t count, size_t group) {
    return reduce_reals(block->term->marginalize->reduction,
                        tensor_block(block->partial, 1, count * block->group_count + group));
}

static void pass_outward(const Machine *machine, const Block *block) {
    for (size_t count = 0; count <= machine->tally.observations.count; count++) {
        for (size_t group = 0; group < block->group_count; group++) {
            size_t outer = (size_t)block->outer_groups.entries[group].integer;
            *partial_at(block->outer, count, outer) += reduced(block, count, group);
        }
    }
}

static void add_chain(Machine *machine, const Block *block, Extents groups) {
    const Tally *tally = &machine->tally;
    bool has_own = tally->has_scores || tally->observations.count == 0;
    for (size_t count = has_own ? 0 : 1; count <= tally->observations.count; count++) {
        Tensor terms =
            count == 0 ? add_terms(machine, RUN_TERMS_SCORE, block->term->variable->name, groups)
                       : add_terms(machine, RUN_TERMS_OBSERVATION,
                                   tally->observations.items[count - 1]->label, groups);
        machine->run->terms.items[machine->run->terms.count - 1].follows_others = count > 1;
        for (size_t group = 0; group < block->group_count; group++) {
            double before = count > (has_own ? 0 : 1) ? reduced(block, count - 1, group) : 0;
            terms.entries[group].real =
                before == -INFINITY ? 0 : reduced(block, count, group) - before;
        }
    }
}

// All of a marginal scan's observations have one term together.
static void start_scan(Machine *machine, const QiecTerm *scan) {
    study(machine, scan);
    Buffer names = {.arena = &machine->scratch};
    VECTOR_EACH (observe, &machine->tally.observations) {
        buffer_format(&names, "%s%s", names.size > 0 ? "," : "", (*observe)->label);
    }
    tally_start(machine, names.size > 0 ? RUN_TERMS_OBSERVATION : RUN_TERMS_SCORE,
                names.size > 0 ? buffer_text(&names) : scan->variable->name, (Extents){0}, 1);
}

void tally_start_block(Machine *machine, const Block *block) {
    Tally *tally = &machine->tally;
    if (!machine->options.terms) {
        return;
    }
    if (block->term->kind == TERM_SCAN) {
        start_scan(machine, block->term);
        return;
    }
    // The results that are added next have been counted here.
    tally->terms = (Tensor){0};
    tally->earlier = tally->observations.count + 1;
    Extents groups = {&block->group_count, block->term->marginalize->group != NULL};
    if (block->outer != NULL) {
        pass_outward(machine, block);
    } else if (!tally->is_mixture) {
        tally_start(machine, RUN_TERMS_SCORE, block->term->variable->name, groups, 1);
    } else if (machine_reaches_log_joint(machine)) {
        add_chain(machine, block, groups);
    }
}
