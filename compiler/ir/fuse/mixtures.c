// Writes out the densities inside a mixture, for a target whose own give the terms of a vector only
// as their sum. Arithmetic then runs over all rows at once, and what a class adds to every row is
// computed once:
//
//     score z = logsumexp(k: z_height[k] + -0.5 * square((y[n] - centre[k]) / spread[k]))
#include "ir/fuse/fuse.h"
#include "ir/laws/measure.h"

typedef struct {
    IrPass pass;
    const IrProfile *profile;
    IrRanges ranges;
    bool changed;
} Writing;

typedef struct {
    const IrProfile *profile;
    const IrIndex *row;
    bool holds;
} Smoothness;

// A test for each row would need a loop, and there a native density is the faster.
static bool check_smooth(const IrExpression *expression, void *context) {
    Smoothness *smooth = context;
    bool is_plain = expression->kind == IR_APPLY
                        ? expression->primitive != PRIMITIVE_SELECT &&
                              smooth->profile->has_primitive(expression->primitive)
                        : expression->kind != IR_MEASURE;
    if (!is_plain && ir_reads_index(expression, smooth->row)) {
        smooth->holds = false;
    }
    return is_plain && smooth->holds;
}

static bool is_mixture(const IrStatement *statement) {
    return statement->kind == IR_SCORE && statement->indices.count == 1 &&
           statement->value->kind == IR_REDUCE &&
           statement->value->primitive == PRIMITIVE_LOGSUMEXP && ir_varies(statement->value);
}

// At the end of a closed range, such as a rate of 0, a target guards its own density's gradient.
static bool has_open_parameters(const Family *family) {
    bool holds = family->event[0] == '\0';
    for (size_t i = 0; holds && i < family->parameter_count; i++) {
        Constraint constraint = family->parameters[i].constraint;
        holds = constraint == CONSTRAINT_FINITE || constraint == CONSTRAINT_POSITIVE;
    }
    return holds;
}

static const IrExpression *written_out(Writing *writing, const IrExpression *term,
                                       const IrIndex *row) {
    if (term->kind != IR_MEASURE || term->measure != MEASURE_LOG_DENSITY ||
        !has_open_parameters(term->operands.items[0]->family) || !ir_reads_index(term, row)) {
        return term;
    }
    writing->changed = true;
    const IrExpression *const *operands = term->operands.items;
    return ir_write_measure(writing->pass.builder, &writing->ranges,
                            (IrMeasurement){MEASURE_LOG_DENSITY, operands[0], operands[1], false});
}

// If it gives up, what it has emitted is dead.
static const IrExpression *class_weight(Writing *writing, const IrExpression *weight,
                                        const IrIndex *row) {
    IrBuilder *builder = writing->pass.builder;
    Arena *arena = builder->arena;
    size_t first = builder->block->count;
    Smoothness smooth = {writing->profile, row, .holds = true};
    IrTerms terms = ir_terms_of(arena, NULL, weight), shared = {0}, own = {0};
    bool is_new = false;
    VECTOR_EACH (term, &terms) {
        IrTerm whole = {written_out(writing, term->value, row), term->is_negative};
        is_new |= whole.value != term->value;
        IrTerms parts = ir_terms_of(arena, NULL, ir_signed(arena, whole));
        VECTOR_EACH (part, &parts) {
            ir_walk(part->value, check_smooth, &smooth);
            IrTerms *kind = ir_reads_index(part->value, row) ? &own : &shared;
            VECTOR_PUSH(arena, kind, *part);
        }
    }
    for (size_t i = first; i < builder->block->count; i++) {
        ir_walk_statement(&builder->block->items[i], check_smooth, &smooth);
    }
    if (!is_new || !smooth.holds) {
        return weight;
    }
    return IR_APPLY_TO(arena, ADD, ir_reusable(builder, "height", ir_add_up(arena, shared)),
                       ir_add_up(arena, own));
}

static void replace(IrPass *pass, IrStatement *statement) {
    IrBuilder *builder = pass->builder;
    if (ir_is_outside_loops(builder) && is_mixture(statement)) {
        const IrExpression *total = statement->value;
        IrIndices both = ir_indices_join(builder->arena, statement->indices, total->indices);
        ir_bind(builder, both);
        const IrExpression *weight =
            class_weight((Writing *)pass, total->operands.items[0], both.items[0]);
        ir_unbind(builder, both);
        statement->value = ir_with_operands(builder->arena, total, IR_LIST(weight));
    }
    ir_emit(builder, *statement);
}

bool ir_write_out_mixtures(IrBuilder *builder, const IrProfile *profile) {
    VECTOR_EACH (statement, &builder->model->body) {
        if (is_mixture(statement)) {
            Writing writing = {{.builder = builder, .replace = replace},
                               profile,
                               .ranges = ir_ranges_find(builder->arena, builder->model)};
            ir_pass_run(&writing.pass);
            return writing.changed;
        }
    }
    return false;
}
