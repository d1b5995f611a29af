// Gathers the predictor of an observation into the shape that a GLM function takes: see
// ir_regression_parts. Whatever is linear in data goes into one design matrix.
#include "ir/fuse/fuse.h"

enum { MOST_MATRICES = 8, MOST_FACTORS = 8 };

// Data, and what multiplies them: both scalars, or both IR_ARRAYs over one index.
typedef struct {
    IrExpressionList data, slopes;
} Columns;

typedef struct {
    IrBuilder *builder;
    IrIndices row;
    Columns matrices, singles;
    IrTerms offsets; // data
    IrTerms others;
    bool is_open; // the one matrix has an open axis, to which nothing can be joined
} Predictor;

typedef struct {
    IrPass pass;
    const IrProfile *profile;
    IrFacts facts;
    bool changed;
} Gathering;

typedef struct {
    const IrExpression *data, *slope;
} Factors;

// False if a factor both varies and reads the row.
static bool gather_factors(const Predictor *predictor, const IrExpression *product, size_t depth,
                           Factors *factors) {
    bool reads_row = ir_reads_index(product, predictor->row.items[0]);
    if (reads_row && ir_varies(product)) {
        return ir_applies(product, PRIMITIVE_MULTIPLY) && depth < MOST_FACTORS &&
               gather_factors(predictor, product->operands.items[0], depth + 1, factors) &&
               gather_factors(predictor, product->operands.items[1], depth + 1, factors);
    }
    const IrExpression **part = reads_row ? &factors->data : &factors->slope;
    *part =
        *part == NULL ? product : IR_APPLY_TO(predictor->builder->arena, MULTIPLY, *part, product);
    return true;
}

static bool has_columns(const Predictor *predictor) {
    return predictor->matrices.data.count + predictor->singles.data.count > 0;
}

static void add_column(Arena *arena, Columns *columns, IrIndices over, Factors factors) {
    VECTOR_PUSH(arena, &columns->data, ir_array(arena, over, factors.data));
    VECTOR_PUSH(arena, &columns->slopes, ir_array(arena, over, factors.slope));
}

static bool add_slope(Predictor *predictor, IrTerm term) {
    Arena *arena = predictor->builder->arena;
    bool is_matrix = term.value->kind == IR_REDUCE && term.value->primitive == PRIMITIVE_SUM;
    IrIndices over = is_matrix ? term.value->indices : (IrIndices){0};
    bool is_open = is_matrix && over.items[0]->axis->size <= 0;
    size_t count = predictor->matrices.data.count;
    Factors factors = {0};
    if (predictor->is_open || (is_open && has_columns(predictor)) ||
        (is_matrix && count == MOST_MATRICES) ||
        !gather_factors(predictor, is_matrix ? term.value->operands.items[0] : term.value, 1,
                        &factors) ||
        factors.data == NULL || factors.slope == NULL) {
        return false;
    }
    predictor->is_open = is_open;
    factors.slope = ir_signed(arena, (IrTerm){factors.slope, term.is_negative});
    add_column(arena, is_matrix ? &predictor->matrices : &predictor->singles, over, factors);
    return true;
}

// An offset becomes a column with the slope 1, if that leaves one intercept for all rows.
static void sort_terms(Predictor *predictor, IrTerms terms) {
    Arena *arena = predictor->builder->arena;
    bool is_shared = true;
    VECTOR_EACH (term, &terms) {
        bool reads_row = ir_reads_index(term->value, predictor->row.items[0]);
        if (reads_row && !ir_varies(term->value)) {
            VECTOR_PUSH(arena, &predictor->offsets, *term);
        } else if (!reads_row || !add_slope(predictor, *term)) {
            VECTOR_PUSH(arena, &predictor->others, *term);
            is_shared &= !reads_row;
        }
    }
    if (predictor->offsets.count == 0) {
        return;
    }
    const IrExpression *offset = ir_add_up(arena, predictor->offsets);
    if (is_shared && has_columns(predictor) && !predictor->is_open) {
        add_column(arena, &predictor->singles, (IrIndices){0},
                   (Factors){offset, ir_real(arena, 1)});
    } else {
        VECTOR_PUSH(arena, &predictor->others, (IrTerm){.value = offset});
    }
}

// variable[leading, a new axis of that size], as a statement of that kind defines it from pieces
static const IrVariable *emit_joined(IrBuilder *builder, IrStatementKind kind, const char *role,
                                     IrIndices leading, IrExpressionList pieces) {
    Arena *arena = builder->arena;
    int64_t size = 0;
    VECTOR_EACH (piece, &pieces) {
        size += kind == IR_STACK ? 1 : (*piece)->indices.items[0]->axis->size;
    }
    QiecShape shape = qiec_shape_join(arena, ir_indices_shape(arena, leading),
                                      qiec_shape_of(arena, qiec_axis_unnamed(arena, size)));
    const IrVariable *joined = ir_declare(builder, ir_temporary(role), ELEMENT_REAL, shape,
                                          ir_any_varies(ir_listed(pieces)));
    ir_emit(builder, (IrStatement){.kind = kind,
                                   .variable = joined,
                                   .indices = leading,
                                   .values = ir_listed(pieces),
                                   .position = kind == IR_STACK ? leading.count : 0,
                                   .primitive = PRIMITIVE_CONCAT});
    return joined;
}

// One variable that holds the arrays and then the scalars, along its last axis.
static const IrVariable *join(IrBuilder *builder, const char *role, IrIndices leading,
                              IrExpressionList arrays, IrExpressionList scalars) {
    Arena *arena = builder->arena;
    if (arrays.count == 0) {
        return emit_joined(builder, IR_STACK, role, leading, scalars);
    }
    if (scalars.count > 0) {
        const IrVariable *more =
            emit_joined(builder, IR_STACK, text_format(arena, "more_%s", role), leading, scalars);
        VECTOR_PUSH(arena, &arrays, ir_view(builder, more, leading));
    }
    if (arrays.count > 1) {
        return emit_joined(builder, IR_TRANSFORM, role, leading, arrays);
    }
    IrIndices all = ir_indices_join(arena, leading, arrays.items[0]->indices);
    const IrExpression *entry = ir_array_body(arrays.items[0]);
    const IrVariable *whole = ir_whole_read(entry, all);
    return whole != NULL ? whole : ir_define(builder, ir_temporary(role), all, entry);
}

static const IrExpression *product_of(const Predictor *predictor, const IrExpression *scale) {
    IrBuilder *builder = predictor->builder;
    Arena *arena = builder->arena;
    const Columns *matrices = &predictor->matrices, *singles = &predictor->singles;
    const IrVariable *design =
        join(builder, "design", predictor->row, matrices->data, singles->data);
    const IrVariable *slopes =
        join(builder, "slopes", (IrIndices){0}, matrices->slopes, singles->slopes);
    IrIndices column = ir_new_indices(builder, slopes->shape);
    const IrExpression *entry =
        ir_read_at(arena, design, ir_indices_join(arena, predictor->row, column));
    const IrExpression *slope =
        IR_APPLY_TO(arena, MULTIPLY, scale, ir_read_at(arena, slopes, column));
    return ir_reduce(arena, PRIMITIVE_SUM, column.items[0],
                     IR_APPLY_TO(arena, MULTIPLY, entry, slope));
}

const IrExpression *ir_scaled_regression(IrBuilder *builder, IrIndices row, IrTerms terms,
                                         const IrExpression *scale) {
    Arena *arena = builder->arena;
    Predictor predictor = {.builder = builder, .row = row};
    sort_terms(&predictor, terms);
    const IrExpression *sum = ir_add_up(arena, predictor.others);
    sum = predictor.others.count > 0 ? IR_APPLY_TO(arena, MULTIPLY, scale, sum) : sum;
    return has_columns(&predictor) ? IR_APPLY_TO(arena, ADD, sum, product_of(&predictor, scale))
                                   : sum;
}

// Whether the sum subtracted that, which it then no longer does.
static bool take_subtracted(IrTerms *terms, const IrExpression *value) {
    size_t at = 0;
    while (at < terms->count &&
           !(terms->items[at].is_negative && ir_equal(terms->items[at].value, value))) {
        at++;
    }
    if (at == terms->count) {
        return false;
    }
    for (terms->count--; at < terms->count; at++) {
        terms->items[at] = terms->items[at + 1];
    }
    return true;
}

// NULL if it would not suit the form.
static const IrExpression *gathered(const Gathering *gathering, const IrRegression *form,
                                    const IrStatement *site) {
    IrBuilder *builder = gathering->pass.builder;
    Arena *arena = builder->arena;
    const IrExpression *argument = site->law->operands.items[form->parameter];
    if (form->has_link) {
        argument = ir_unfold(arena, &gathering->facts, argument, 1);
        if (!ir_applies(argument, form->link)) {
            return NULL;
        }
        argument = argument->operands.items[0];
    }
    Predictor predictor = {.builder = builder, .row = site->indices};
    IrTerms terms = ir_terms_of(arena, &gathering->facts, argument);
    const IrExpression *first = site->law->operands.items[0];
    bool is_log_mean =
        form->takes_log_mean && take_subtracted(&terms, IR_APPLY_TO(arena, LOG, first));
    sort_terms(&predictor, terms);
    bool has_slopes = has_columns(&predictor);
    bool has_intercept = predictor.others.count > 0;
    if ((!has_slopes && !form->may_lack_slopes) || (has_intercept && form->lacks_intercept)) {
        return NULL;
    }
    const IrExpression *sum =
        ir_reusable(builder, has_slopes ? "intercept" : "predictor",
                    has_slopes ? ir_add_up(arena, predictor.others) : argument);
    sum =
        has_slopes ? IR_APPLY_TO(arena, ADD, sum, product_of(&predictor, ir_real(arena, 1))) : sum;
    if (is_log_mean) {
        first = ir_reusable(builder, site->law->family->parameters[0].name, first);
        sum = IR_APPLY_TO(arena, SUBTRACT, sum, IR_APPLY_TO(arena, LOG, first));
    }
    return form->has_link ? ir_apply(arena, form->link, IR_LIST(sum)) : sum;
}

static const IrRegression *form_of(const IrProfile *profile, const IrStatement *site) {
    if (site->kind != IR_OBSERVE || site->indices.count != 1 || site->defined != NULL) {
        return NULL;
    }
    const IrRegression *form = profile->regression(site->law->family);
    const IrExpression *argument = form != NULL ? site->law->operands.items[form->parameter] : NULL;
    bool suits =
        argument != NULL && ir_varies(argument) && ir_reads_index(argument, site->indices.items[0]);
    return suits && !ir_varies(site->value) ? form : NULL;
}

static void replace(IrPass *pass, IrStatement *site) {
    Gathering *gathering = (Gathering *)pass;
    IrBuilder *builder = pass->builder;
    const IrRegression *form =
        ir_is_outside_loops(builder) ? form_of(gathering->profile, site) : NULL;
    ir_bind(builder, site->indices);
    const IrExpression *predictor = form == NULL ? NULL : gathered(gathering, form, site);
    if (predictor != NULL) {
        IrExpressions old = site->law->operands;
        const IrExpression **items = ARENA_ARRAY(builder->arena, const IrExpression *, old.count);
        for (size_t i = 0; i < old.count; i++) {
            const char *role = site->law->family->parameters[i].name;
            items[i] = i == form->parameter ? predictor : ir_reusable(builder, role, old.items[i]);
        }
        site->law = ir_with_operands(builder->arena, site->law, (IrExpressions){items, old.count});
        gathering->changed = true;
    }
    ir_unbind(builder, site->indices);
    ir_emit(builder, *site);
}

bool ir_gather_regressions(IrBuilder *builder, const IrProfile *profile) {
    VECTOR_EACH (statement, &builder->model->body) {
        if (form_of(profile, statement) != NULL) {
            Gathering gathering = {
                {.builder = builder, .replace = replace}, profile, .facts = ir_facts_find(builder)};
            ir_pass_run(&gathering.pass);
            return gathering.changed;
        }
    }
    return false;
}

static bool read_product(const IrExpression *sum, IrIndices row, IrRegressionParts *parts) {
    if (sum->kind != IR_REDUCE || sum->primitive != PRIMITIVE_SUM ||
        !ir_applies(sum->operands.items[0], PRIMITIVE_MULTIPLY)) {
        return false;
    }
    const IrExpression *const *factors = sum->operands.items[0]->operands.items;
    const IrIndex *both[] = {row.items[0], sum->indices.items[0]};
    parts->design = ir_whole_read(factors[0], (IrIndices){both, COUNT_OF(both)});
    parts->slopes = ir_whole_read(factors[1], sum->indices);
    return parts->design != NULL && !parts->design->varies && parts->slopes != NULL;
}

bool ir_regression_parts(const IrRegression *form, const IrStatement *site,
                         IrRegressionParts *parts) {
    const IrExpression *sum = site->law->operands.items[form->parameter];
    if (site->indices.count != 1 || (form->has_link && !ir_applies(sum, form->link))) {
        return false;
    }
    sum = form->has_link ? sum->operands.items[0] : sum;
    const IrExpression *last = ir_applies(sum, PRIMITIVE_SUBTRACT) ? sum->operands.items[1] : sum;
    *parts = (IrRegressionParts){
        .is_log_mean = form->takes_log_mean && last != sum && ir_applies(last, PRIMITIVE_LOG) &&
                       ir_equal(last->operands.items[0], site->law->operands.items[0])};
    sum = parts->is_log_mean ? sum->operands.items[0] : sum;
    if (sum->kind == IR_READ) {
        parts->intercept = sum;
        return form->may_lack_slopes;
    }
    if (ir_applies(sum, PRIMITIVE_ADD) && !form->lacks_intercept) {
        parts->intercept = sum->operands.items[0];
        sum = sum->operands.items[1];
    }
    return read_product(sum, site->indices, parts);
}
