#include "machine/chart/plan.h"

#include <string.h>

typedef struct {
    Id skeleton;
    VECTOR(Hole) holes; // each is ground or free
    bool is_placed;     // in the join at hand
} Premise;

typedef struct {
    Arena *arena, *scratch;
    const Terms *terms;
    Plan *plan;
    Tuples index_table; // a skeleton, and its flags
    Ids words;
    // Of the rule at hand.
    Premise *premises;
    size_t premise_count;
    bool *is_bound; // each variable, in the join at hand
} Planner;

static void add_word(Planner *planner, Id word) {
    VECTOR_PUSH(planner->arena, &planner->words, word);
}

static void cut_holes(Planner *planner, size_t position, Premise *premise) {
    const QiecPattern *pattern = &planner->terms->deduction->patterns.items[position];
    Id term = planner->terms->of_pattern[position];
    if (term != NO_ID || pattern->kind == PATTERN_VARIABLE) {
        add_word(planner, HOLE);
        VECTOR_PUSH(planner->scratch, &premise->holes,
                    term != NO_ID ? (Hole){HOLE_GROUND, term}
                                  : (Hole){HOLE_FREE, (Id)pattern->number});
        return;
    }
    add_word(planner, (Id)pattern->constructor->position);
    VECTOR_EACH (argument, &pattern->arguments) {
        cut_holes(planner, *argument, premise);
    }
}

static Premise analyse_premise(Planner *planner, size_t pattern) {
    Plan *plan = planner->plan;
    Premise premise = {0};
    planner->words.count = 0;
    cut_holes(planner, pattern, &premise);
    Ids words = planner->words;
    premise.skeleton = tuples_add(&plan->skeletons, words.items, words.count);
    if (premise.skeleton == plan->skeleton_indexes.count) {
        size_t head =
            words.items[0] == HOLE ? planner->terms->deduction->symbols.count : words.items[0];
        VECTOR_PUSH(planner->arena, &plan->head_skeletons[head], premise.skeleton);
        VECTOR_PUSH(planner->arena, &plan->skeleton_indexes, (Ids){0});
        plan->most_words = words.count > plan->most_words ? words.count : plan->most_words;
    }
    return premise;
}

static bool is_known(const Planner *planner, Hole hole) {
    return hole.kind == HOLE_GROUND || planner->is_bound[hole.value];
}

static Id find_index(Planner *planner, const Premise *premise) {
    Plan *plan = planner->plan;
    planner->words.count = 0;
    add_word(planner, premise->skeleton);
    VECTOR_EACH (hole, &premise->holes) {
        add_word(planner, is_known(planner, *hole));
    }
    Id index = tuples_add(&planner->index_table, planner->words.items, planner->words.count);
    if (index == plan->indexes.count) {
        const Id *is_keyed =
            arena_copy(planner->arena, planner->words.items + 1, premise->holes.count, sizeof(Id));
        VECTOR_PUSH(planner->arena, &plan->indexes,
                    (Index){.skeleton = premise->skeleton, .is_keyed = is_keyed});
        VECTOR_PUSH(planner->arena, &plan->skeleton_indexes.items[premise->skeleton], index);
    }
    return index;
}

static Probe place_premise(Planner *planner, size_t position) {
    Premise *premise = &planner->premises[position];
    premise->is_placed = true;
    Hole *holes = ARENA_ARRAY(planner->arena, Hole, premise->holes.count);
    Probe probe = {.premise = (Id)position, .index = find_index(planner, premise), .holes = holes};
    VECTOR_EACH (hole, &premise->holes) {
        if (is_known(planner, *hole)) {
            holes[probe.hole_count++] =
                (Hole){hole->kind == HOLE_GROUND ? HOLE_GROUND : HOLE_BOUND, hole->value};
        }
    }
    probe.key_count = probe.hole_count;
    const Id *is_keyed = planner->plan->indexes.items[probe.index].is_keyed;
    for (size_t i = 0; i < premise->holes.count; i++) {
        Hole hole = premise->holes.items[i];
        if (!is_keyed[i]) {
            hole.kind = is_known(planner, hole) ? HOLE_REPEAT : HOLE_FREE;
            planner->is_bound[hole.value] = true;
            holes[probe.hole_count++] = hole;
        }
    }
    return probe;
}

// A premise with nothing left to bind has at most one item. Otherwise, the more variables it shares
// with those before it, the fewer it is likely to have.
static size_t selectivity(const Planner *planner, const Premise *premise) {
    size_t known = 0;
    size_t shared = 0;
    VECTOR_EACH (hole, &premise->holes) {
        known += is_known(planner, *hole);
        shared += is_known(planner, *hole) && hole->kind != HOLE_GROUND;
    }
    return known == premise->holes.count ? SIZE_MAX : 1 + shared;
}

static size_t next_premise(const Planner *planner) {
    size_t best = 0;
    size_t best_score = 0;
    for (size_t i = 0; i < planner->premise_count; i++) {
        const Premise *premise = &planner->premises[i];
        size_t score = premise->is_placed ? 0 : selectivity(planner, premise);
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

static void file_join(Planner *planner, Join join) {
    Plan *plan = planner->plan;
    const Probe *first = &join.probes[0];
    planner->words.count = 0;
    add_word(planner, first->index);
    for (size_t i = 0; i < first->key_count; i++) {
        add_word(planner, first->holes[i].value);
    }
    Id start = tuples_add(&plan->starts, planner->words.items, planner->words.count);
    if (start == plan->from_start.count) {
        VECTOR_PUSH(planner->arena, &plan->from_start, (Joins){0});
    }
    VECTOR_PUSH(planner->arena, &plan->from_start.items[start], join);
}

static void plan_join(Planner *planner, Id rule, size_t first) {
    Probe *probes = ARENA_ARRAY(planner->arena, Probe, planner->premise_count);
    for (size_t i = 0; i < planner->premise_count; i++) {
        probes[i] = place_premise(planner, i == 0 ? first : next_premise(planner));
        Index *index = &planner->plan->indexes.items[probes[i].index];
        index->starts_joins |= i == 0;
        index->is_probed |= i > 0;
    }
    file_join(planner, (Join){rule, probes});
}

static bool plan_rule(Planner *planner, Budget *budget, Id number) {
    const QiecRule *rule = &planner->terms->deduction->rules.items[number];
    size_t count = rule->premises.count;
    budget->place = rule->span;
    if (count > LIMIT_PREMISES) {
        return budget_refuse(budget, "takes rules of up to %d premises, but `%s` has %zu",
                             LIMIT_PREMISES, rule->name, count);
    }
    planner->premises = ARENA_ARRAY(planner->scratch, Premise, count);
    planner->premise_count = count;
    planner->is_bound = ARENA_ARRAY(planner->scratch, bool, rule->variable_count);
    size_t hole_count = 0;
    for (size_t i = 0; i < count; i++) {
        planner->premises[i] = analyse_premise(planner, rule->premises.items[i]);
        hole_count += planner->premises[i].holes.count;
    }
    for (size_t first = 0; first < count; first++) {
        if (!budget_spend(budget, count * hole_count)) {
            return false;
        }
        memset(planner->is_bound, 0, rule->variable_count * sizeof *planner->is_bound);
        for (size_t i = 0; i < count; i++) {
            planner->premises[i].is_placed = false;
        }
        plan_join(planner, number, first);
    }
    if (rule->variable_count > planner->plan->most_variables) {
        planner->plan->most_variables = rule->variable_count;
    }
    return true;
}

bool plan_rules(Budget *budget, const Terms *terms, Plan *plan) {
    const QiecDeduction *deduction = terms->deduction;
    Arena *arena = &budget->lasting;
    *plan = (Plan){.skeletons.arena = arena,
                   .head_skeletons = ARENA_ARRAY(arena, Ids, deduction->symbols.count + 1),
                   .starts.arena = arena};
    Planner planner = {.arena = arena,
                       .scratch = &budget->scratch,
                       .terms = terms,
                       .plan = plan,
                       .index_table.arena = arena};
    bool is_planned = true;
    for (Id rule = 0; is_planned && rule < deduction->rules.count; rule++) {
        is_planned = plan_rule(&planner, budget, rule);
        arena_free(&budget->scratch);
    }
    return is_planned;
}
