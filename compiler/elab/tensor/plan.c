// From the tree of a tensor to a list of steps, in which whatever is shared occurs once.
#include "elab/tensor/plan.h"

#include "base/limits.h"
#include "qiec/typing.h"

// Which copy of each `stack` around it a part is in. NULL outside all.
typedef struct Copy {
    const struct Copy *outer;
    int64_t number;
} Copy;

typedef struct {
    Plan *plan;
    Map visited; // steps, by their node and copy
    Map made;    // steps, by their node and operands
} Planner;

bool plan_spend(Plan *plan, size_t count) {
    bool was_within = plan->spent <= LIMIT_TENSOR_OPERATIONS;
    plan->spent += count;
    if (was_within && plan->spent > LIMIT_TENSOR_OPERATIONS) {
        diagnose_error(plan->diagnostics, plan->span, "tensor-operations",
                       "a tensor may take at most %d operations, with each `stack` and each use of "
                       "a rule written out",
                       LIMIT_TENSOR_OPERATIONS);
    }
    return plan->spent <= LIMIT_TENSOR_OPERATIONS;
}

// The outermost copy comes first. Zeros at the end are left out, since a first copy is the thing
// itself; any other zero is needed to keep the names apart.
static const char *name_in_copy(Plan *plan, const char *name, const Copy *copy) {
    VECTOR(int64_t) numbers = {0};
    for (; copy != NULL; copy = copy->outer) {
        if (!plan_spend(plan, 1)) {
            return NULL;
        }
        if (copy->number > 0 || numbers.count > 0) {
            VECTOR_PUSH(plan->arena, &numbers, copy->number);
        }
    }
    Buffer out = {.arena = plan->arena};
    buffer_add(&out, name);
    for (size_t i = numbers.count; i-- > 0;) {
        buffer_format(&out, "_copy%lld", (long long)numbers.items[i]);
    }
    return buffer_text(&out);
}

static const PlanStep *add_step(Plan *plan, PlanStep step) {
    PlanStep *added = arena_copy(plan->arena, &step, 1, sizeof step);
    VECTOR_PUSH(plan->arena, &plan->steps, added);
    return added;
}

static const char *source_text(Arena *arena, const Morphism *source, const char *name) {
    if (source->kind == MORPHISM_DATA) {
        return text_format(arena, "`from_data(\"%s\")`", source->key);
    }
    return text_equal(source->name, name) ? "the morphism of that name"
                                          : text_format(arena, "a copy of `%s`", source->name);
}

static bool is_same_source(const Morphism *left, const Morphism *right) {
    return left == right || (left->kind == MORPHISM_DATA && right->kind == MORPHISM_DATA &&
                             text_equal(left->key, right->key));
}

static const PlanStep *plan_input(Plan *plan, const Morphism *source, const Copy *copy) {
    Arena *arena = plan->arena;
    const char *name =
        name_in_copy(plan, source->name, source->kind == MORPHISM_DATA ? NULL : copy);
    if (name == NULL) {
        return NULL;
    }
    const PlanStep *step = map_get(&plan->inputs, name);
    if (step == NULL) {
        step = add_step(plan, (PlanStep){source, .input = name});
        map_put(arena, &plan->inputs, name, step);
    } else if (!is_same_source(step->morphism, source)) {
        diagnose_error(plan->diagnostics, source->span, "tensor-input-name",
                       "`%s` would name the data of both %s and %s; rename one", name,
                       source_text(arena, step->morphism, name), source_text(arena, source, name));
        return NULL;
    }
    return step;
}

static void equate(Plan *plan, Span span, Side given, Side wanted) {
    VECTOR_PUSH(plan->arena, &plan->equations, (SizeEquation){span, given, .wanted = wanted});
}

static void equate_indices(Plan *plan, const Morphism *call, const Wired *wired) {
    Side factors = side_join(plan->arena, wired->domain, wired->codomain);
    for (size_t i = 0; i < factors.count; i++) {
        equate(plan, call->span, (Side){&factors.items[i], 1},
               (Side){&call->contraction->indices.items[wired->indices.items[i]], 1});
    }
}

static void equate_arguments(Plan *plan, const Morphism *call) {
    for (size_t i = 0; i < call->parts.count; i++) {
        const Wired *input = &call->contraction->inputs.items[i];
        equate(plan, call->span, call->parts.items[i]->domain, input->domain);
        equate(plan, call->span, call->parts.items[i]->codomain, input->codomain);
        equate_indices(plan, call, input);
    }
    equate_indices(plan, call, &call->contraction->output);
}

// Each inversion swaps the sides.
static void equate_priors(Plan *plan, const Morphism *changed) {
    const Morphism *tensor = changed->parts.items[0];
    for (size_t i = 1; i < changed->parts.count; i++) {
        const Morphism *prior = changed->parts.items[i];
        VECTOR_PUSH(plan->arena, &plan->equations,
                    (SizeEquation){changed->span,
                                   side_join(plan->arena, prior->domain, prior->codomain),
                                   i % 2 == 1 ? tensor->domain : tensor->codomain,
                                   prior->kind == MORPHISM_DATA ? prior->codomain.items[0] : NULL});
    }
}

// Everywhere else, sides that meet are the same objects.
static void equate_sizes(Plan *plan, const Morphism *morphism) {
    if (morphism->kind == MORPHISM_RESHAPE) {
        equate(plan, morphism->span, morphism->parts.items[0]->domain, morphism->domain);
        equate(plan, morphism->span, morphism->parts.items[0]->codomain, morphism->codomain);
    } else if (morphism->kind == MORPHISM_CONTRACTION) {
        equate_arguments(plan, morphism);
    } else if (morphism->kind == MORPHISM_CHANGE_BASE) {
        equate_priors(plan, morphism);
    }
}

// A part that learns nothing, or that two stacks copy alike, comes to a step that exists.
static const PlanStep *find_or_add(Planner *planner, const PlanStep *step) {
    Plan *plan = planner->plan;
    Buffer key = {.arena = plan->arena};
    buffer_format(&key, "%p", (const void *)step->morphism);
    VECTOR_EACH (operand, &step->operands) {
        buffer_format(&key, " %p", (const void *)*operand);
    }
    const PlanStep *found = map_get(&planner->made, buffer_text(&key));
    if (found == NULL) {
        found = add_step(plan, *step);
        map_put(plan->arena, &planner->made, buffer_text(&key), found);
        equate_sizes(plan, step->morphism);
    }
    return found;
}

static bool repetition_fits(Plan *plan, const Morphism *morphism) {
    bool repeats = morphism->kind == MORPHISM_REPEAT || morphism->kind == MORPHISM_STACK;
    if (repeats && !morphism->rule->is_semiring && morphism->count > LIMIT_TENSOR_REPEATS) {
        diagnose_error(plan->diagnostics, morphism->span, "tensor-operations",
                       "`%s` is no built-in semiring, so a tensor may be repeated at most %d times",
                       morphism->rule->name, LIMIT_TENSOR_REPEATS);
        return false;
    }
    return true;
}

static const PlanStep *visit(Planner *planner, const Morphism *morphism, const Copy *copy);

static const PlanStep *plan_operation(Planner *planner, const Morphism *morphism,
                                      const Copy *copy) {
    Arena *arena = planner->plan->arena;
    PlanStep *step = ARENA_MAKE(arena, PlanStep, .morphism = morphism);
    bool is_copied = morphism->kind == MORPHISM_STACK && morphism->count > 1;
    int64_t count = is_copied ? morphism->count : (int64_t)morphism->parts.count;
    for (int64_t i = 0; i < count; i++) {
        const PlanStep *operand = visit(planner, morphism->parts.items[is_copied ? 0 : i],
                                        is_copied ? ARENA_MAKE(arena, Copy, copy, i) : copy);
        if (operand == NULL) {
            return NULL;
        }
        if (is_copied && i > 0 && operand == step->operands.items[0]) {
            break;
        }
        VECTOR_PUSH(arena, &step->operands, operand);
    }
    return repetition_fits(planner->plan, morphism) ? find_or_add(planner, step) : NULL;
}

static const PlanStep *visit(Planner *planner, const Morphism *morphism, const Copy *copy) {
    Plan *plan = planner->plan;
    if (!plan_spend(plan, 1)) {
        return NULL;
    }
    // What is frozen is not learned, so all copies of it keep the same entries.
    if (morphism->kind == MORPHISM_FREEZE) {
        return visit(planner, morphism->parts.items[0], NULL);
    }
    if (morphism->kind == MORPHISM_PARAMETER || morphism->kind == MORPHISM_STOCHASTIC ||
        morphism->kind == MORPHISM_DATA) {
        return plan_input(plan, morphism, copy);
    }
    const char *key = text_format(plan->arena, "%p %p", (const void *)morphism, (const void *)copy);
    const PlanStep *step = map_get(&planner->visited, key);
    if (step == NULL) {
        step = plan_operation(planner, morphism, copy);
        map_put(plan->arena, &planner->visited, key, step);
    }
    return step;
}

static bool find_shapes(Plan *plan, PlanStep *step) {
    const Morphism *morphism = step->morphism;
    Span span = morphism->span;
    Side indices = {0};
    if (morphism->kind == MORPHISM_CONTRACTION) {
        indices =
            (Side){morphism->contraction->indices.items, morphism->contraction->indices.count};
    }
    return qiec_rank_fits(morphism->domain.count + morphism->codomain.count, span,
                          plan->diagnostics) &&
           sizes_of_side(plan, morphism->domain, span, &step->domain) &&
           sizes_of_side(plan, morphism->codomain, span, &step->codomain) &&
           sizes_of_side(plan, indices, span, &step->indices);
}

bool plan_make(Plan *plan, const Morphism *morphism) {
    if (visit(&(Planner){.plan = plan}, morphism, NULL) == NULL || !sizes_solve(plan)) {
        return false;
    }
    VECTOR_EACH (step, &plan->steps) {
        if (!find_shapes(plan, *step)) {
            return false;
        }
    }
    return true;
}
