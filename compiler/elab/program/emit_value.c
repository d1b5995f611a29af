// Values. `map`, `length` and the like become the core's few forms here.
#include <math.h>

#include "elab/program/emit.h"
#include "elab/program/extent.h"
#include "elab/program/host.h"

static const double LARGEST_EXACT_INTEGER = 9007199254740992.0;
static const double LAYER_NORM_EPSILON = 1e-5;
static const double RMS_NORM_EPSILON = 1e-6;

// `is_reduced`: the value stands where a tensor is needed.
static const QiecValue *build(Program *program, const Expression *value, bool is_reduced);

const QiecValue *emit_literal_as(QiecBuilder *builder, const QiecValue *value,
                                 QiecElement element) {
    if (value == NULL || value->type->element == element ||
        !qiec_element_is_number(value->type->element) || !qiec_element_is_number(element)) {
        return value;
    }
    if (value->kind == VALUE_LITERAL && element == ELEMENT_REAL) {
        return qiec_as_real(builder, value);
    }
    if (value->kind == VALUE_LITERAL) {
        double number = value->literal.real;
        bool is_whole = number == trunc(number) && fabs(number) <= LARGEST_EXACT_INTEGER;
        return is_whole ? qiec_integer(builder, value->span, (int64_t)number) : value;
    }
    if (value->kind != VALUE_LIST) {
        return value;
    }
    size_t count = value->operands.count;
    const QiecValue **items = ARENA_ARRAY(builder->arena, const QiecValue *, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = emit_literal_as(builder, value->operands.items[i], element);
        if (items[i]->type->element != element) {
            return value;
        }
    }
    return qiec_list(builder, value->span, value->axis, (QiecValues){items, count});
}

static const QiecValue *build_name(Program *program, const Expression *value, bool is_reduced) {
    Name *name = value->name;
    if (host_is_untyped(name)) {
        host_declare_in_value(program, name, value->span, is_reduced);
    }
    // A literal passed to a sub-program, and the item of a `traverse`, have no variable.
    if (name->variable == NULL && name->definition != NULL) {
        return name->definition;
    }
    return qiec_reference(program->builder, value->span, name->variable);
}

// With room for one more, which a builtin's default may take. NULL if any failed.
static const QiecValue **build_operands(Program *program, const Expression *value,
                                        bool is_reduced) {
    size_t count = value->operands.count;
    const QiecValue **operands = ARENA_ARRAY(program->arena, const QiecValue *, count + 1);
    bool built = true;
    for (size_t i = 0; i < count; i++) {
        operands[i] = build(program, value->operands.items[i], is_reduced);
        built = built && operands[i] != NULL;
    }
    return built ? operands : NULL;
}

static const QiecValue *build_operator(Program *program, const Expression *value, bool is_reduced) {
    const QiecValue *left = build(program, value->operands.items[0], is_reduced);
    if (value->operands.count == 1) {
        Primitive primitive = text_equal(value->spelling, "not") ? PRIMITIVE_NOT : PRIMITIVE_NEGATE;
        return qiec_apply(program->builder, value->span, primitive, QIEC_VALUES(left));
    }
    const QiecValue *right = build(program, value->operands.items[1], is_reduced);
    return qiec_operator(program->builder, value->span, value->spelling, left, right);
}

static const QiecValue *build_builtin(Program *program, const Expression *value, bool is_reduced) {
    size_t count = value->operands.count;
    // `logsumexp_over` is the one spelling that no primitive has.
    Primitive primitive = PRIMITIVE_LOGSUMEXP;
    bool is_over = !primitive_find(value->spelling, count, ELEMENT_REAL, &primitive);
    bool takes_scalars = primitive_is_entrywise(primitive) || primitive == PRIMITIVE_LOG_PROB ||
                         primitive == PRIMITIVE_LOG_MASS;
    const QiecValue **operands = build_operands(program, value, is_reduced || !takes_scalars);
    if (operands == NULL) {
        return NULL;
    }
    if (is_over && operands[0]->type->shape.rank != 1) {
        diagnose_error(program->diagnostics, value->span, "type-mismatch",
                       "the lambda of `logsumexp_over` must give one Real, not a tensor");
        return NULL;
    }
    if (count > 0) {
        primitive_find(value->spelling, count, operands[0]->type->element, &primitive);
    }
    if (count == 1 && (primitive == PRIMITIVE_LAYER_NORM || primitive == PRIMITIVE_RMS_NORM)) {
        operands[count++] =
            qiec_real(program->builder, value->span,
                      primitive == PRIMITIVE_LAYER_NORM ? LAYER_NORM_EPSILON : RMS_NORM_EPSILON);
    }
    if (count == 2 && primitive == PRIMITIVE_LOG_PROB &&
        operands[0]->type->element == ELEMENT_DISTRIBUTION) {
        operands[1] =
            emit_literal_as(program->builder, operands[1], operands[0]->type->parts[0]->element);
    }
    return qiec_apply(program->builder, value->span, primitive, (QiecValues){operands, count});
}

static const QiecValue *build_distribution(Program *program, const Expression *value) {
    const Family *family = value->family;
    const QiecValue **operands = build_operands(program, value, false);
    if (operands == NULL) {
        return NULL;
    }
    QiecValues arguments = {operands, value->operands.count};
    for (size_t i = 0; i < arguments.count && i < family->parameter_count; i++) {
        operands[i] = emit_literal_as(program->builder, operands[i],
                                      qiec_parameter_element(&family->parameters[i]));
    }
    const QiecValue *law = qiec_distribution(program->builder, value->span, family, arguments);
    return law != NULL && constant_arguments_fit(program, family, arguments) ? law : NULL;
}

// An open axis may take its extent from the data that gathers along it.
static void note_index_data(Program *program, const QiecAxis *axis, const QiecValue *index) {
    while (index->kind == VALUE_SUBSCRIPT) {
        index = index->operands.items[0];
    }
    const Name *name = name_of_value(program, index);
    if (name != NULL && name_is_input(name)) {
        extent_note_index(program, axis, name->variable);
    }
}

// An index that runs through more positions than the axis has would fail every run.
static bool stays_on_axis(Program *program, const Expression *index, const QiecAxis *axis) {
    bool runs_through = index->kind == EXPRESSION_NAME && index->name->takes_every_class;
    const QiecAxis *range = runs_through ? index->name->variable->type->classes : NULL;
    if (range != NULL && axis->size > 0 && range->size > axis->size) {
        diagnose_error(program->diagnostics, index->span, "index-out-of-range",
                       "`%s` runs through %s, but this axis is %s", index->name->text,
                       qiec_axis_text(program->arena, range), qiec_axis_text(program->arena, axis));
        return false;
    }
    return true;
}

static const QiecValue *build_subscript(Program *program, const Expression *value) {
    const QiecValue **operands = build_operands(program, value, false);
    if (operands == NULL) {
        return NULL;
    }
    const QiecValue *base = operands[0];
    QiecValues indices = {operands + 1, value->operands.count - 1};
    if (qiec_type_is_scalar(base->type, ELEMENT_TUPLE)) {
        const QiecValue *position = indices.items[0];
        if (indices.count > 1 || position->kind != VALUE_LITERAL ||
            position->type->element != ELEMENT_INT || position->literal.integer < 0) {
            diagnose_error(program->diagnostics, position->span, "literal-wanted",
                           "the subscript of a tuple must be one literal position");
            return NULL;
        }
        return qiec_project(program->builder, value->span, base, (size_t)position->literal.integer);
    }
    const QiecValue *picked = qiec_subscript(program->builder, value->span, base, indices);
    for (size_t i = 0; picked != NULL && i < indices.count; i++) {
        const QiecAxis *axis = base->type->shape.items[i];
        note_index_data(program, axis, indices.items[i]);
        picked = stays_on_axis(program, value->operands.items[i + 1], axis) ? picked : NULL;
    }
    return picked;
}

static const QiecValue *build_list(Program *program, const Expression *value) {
    const QiecValue **items = build_operands(program, value, false);
    size_t count = value->operands.count;
    bool has_real = false;
    for (size_t i = 0; items != NULL && i < count; i++) {
        has_real = has_real || items[i]->type->element == ELEMENT_REAL;
    }
    for (size_t i = 0; has_real && i < count; i++) {
        items[i] = emit_literal_as(program->builder, items[i], ELEMENT_REAL);
    }
    return items == NULL
               ? NULL
               : qiec_list(program->builder, value->span, value->axis, (QiecValues){items, count});
}

static const QiecValue *build_tuple(Program *program, const Expression *value) {
    const QiecValue **items = build_operands(program, value, false);
    return items == NULL ? NULL
                         : qiec_tuple(program->builder, value->span,
                                      (QiecValues){items, value->operands.count});
}

static const QiecValue *build_branches(Program *program, const Expression *value) {
    QiecValues results = {build_operands(program, value, false), value->operands.count};
    if (results.items == NULL) {
        return NULL;
    }
    return value->kind == EXPRESSION_ZIP ? emit_zip(program, value->span, results)
                                         : emit_bundle(program, value->span, results);
}

static const QiecValue *build_factor(Program *program, const Expression *value) {
    Name *index = value->name;
    index->takes_every_class = true;
    index->variable = qiec_index_variable(program->builder, index->span, index->text, value->axis);
    return qiec_factor(program->builder, value->span, index->variable,
                       build(program, value->operands.items[0], false));
}

static const QiecValue *build_let(Program *program, Name *name, const QiecValue *bound,
                                  const Expression *body, bool is_reduced) {
    if (bound == NULL) {
        return NULL;
    }
    const QiecVariable *variable = name_define(program, name, bound->type);
    return qiec_let(program->builder, body->span, variable, bound,
                    build(program, body, is_reduced));
}

static const QiecValue *build_collection(Program *program, const Expression *value) {
    const QiecValue *items = build(program, value->operands.items[0], true);
    if (items != NULL && (items->type->shape.rank == 0 || items->type->shape.items[0]->is_shape)) {
        diagnose_error(program->diagnostics, items->span, "tensor-wanted",
                       "a tensor with a first axis is wanted here, but this is %s",
                       qiec_type_text(program->arena, items->type));
        return NULL;
    }
    return items;
}

// map(xs, x -> v) is `let items = xs in factor i in let x = items[i] in v`.
static const QiecValue *build_map(Program *program, const Expression *value) {
    QiecBuilder *builder = program->builder;
    Span span = value->span;
    const QiecValue *items = build_collection(program, value);
    if (items == NULL) {
        return NULL;
    }
    QiecVariable *held = items->kind == VALUE_VARIABLE
                             ? NULL
                             : generated_variable(builder, span, "items", items->type);
    QiecVariable *index = generated_index(builder, span, "i", items->type->shape.items[0]);
    const QiecValue *item =
        qiec_subscript(builder, span, held != NULL ? qiec_reference(builder, span, held) : items,
                       QIEC_VALUES(qiec_reference(builder, span, index)));
    const QiecValue *mapped =
        qiec_factor(builder, span, index,
                    build_let(program, value->name, item, value->operands.items[1], false));
    return held != NULL ? qiec_let(builder, span, held, items, mapped) : mapped;
}

static const QiecValue *build_fold(Program *program, const Expression *value) {
    const QiecValue *items = build_collection(program, value);
    const QiecValue *first = build(program, value->operands.items[1], false);
    if (items == NULL || first == NULL) {
        return NULL;
    }
    // What is known of the first state's range need not hold for the later ones.
    QiecType *state_type = arena_copy(program->arena, first->type, 1, sizeof *first->type);
    state_type->classes = NULL;
    QiecShape shape = items->type->shape;
    const QiecVariable *state = name_define(program, value->state, state_type);
    const QiecVariable *item = name_define(
        program, value->name,
        qiec_type_reshape(program->arena, items->type, qiec_shape_slice(shape, 1, shape.rank)));
    return qiec_fold(program->builder, value->span, state, item,
                     QIEC_VALUES(items, first, build(program, value->operands.items[2], false)));
}

static const QiecValue *build_length(Program *program, const Expression *value) {
    const QiecValue *items = build_collection(program, value);
    return items == NULL ? NULL
                         : qiec_extent(program->builder, value->span, items->type->shape.items[0]);
}

static const QiecValue *build_construct(Program *program, const Expression *value) {
    const WrittenConstruct *written = value->construct;
    size_t count = value->operands.count;
    const QiecValue **fields = ARENA_ARRAY(program->arena, const QiecValue *, count);
    for (size_t i = 0; i < count; i++) {
        fields[i] =
            emit_typed(program, value->operands.items[i], written->use.parameters.items[i],
                       text_format(program->arena, "field %zu of `%s`", i + 1, written->use.name));
    }
    return qiec_construct(program->builder, value->span, written->construction,
                          (QiecValues){fields, count}, written->stated);
}

static const QiecValue *build(Program *program, const Expression *value, bool is_reduced) {
    switch (value->kind) {
    case EXPRESSION_FAILED:
        program->is_excused = true;
        break;
    case EXPRESSION_LITERAL:
        return value->literal;
    case EXPRESSION_NAME:
        return build_name(program, value, is_reduced);
    case EXPRESSION_OPERATOR:
        return build_operator(program, value, is_reduced);
    case EXPRESSION_BUILTIN:
        return build_builtin(program, value, is_reduced);
    case EXPRESSION_DISTRIBUTION:
        return build_distribution(program, value);
    case EXPRESSION_COMBINATION: {
        const QiecValue **operands = build_operands(program, value, false);
        return operands != NULL ? emit_combination(program, value, operands) : NULL;
    }
    case EXPRESSION_COVARIANCE:
        return emit_covariance(program, value);
    case EXPRESSION_NETWORK:
        return emit_function(program, value);
    case EXPRESSION_SUBSCRIPT:
        return build_subscript(program, value);
    case EXPRESSION_LIST:
        return build_list(program, value);
    case EXPRESSION_TUPLE:
        return build_tuple(program, value);
    case EXPRESSION_FACTOR:
        return build_factor(program, value);
    case EXPRESSION_LET:
        return build_let(program, value->name, build(program, value->operands.items[0], is_reduced),
                         value->operands.items[1], is_reduced);
    case EXPRESSION_LENGTH:
        return build_length(program, value);
    case EXPRESSION_MAP:
        return build_map(program, value);
    case EXPRESSION_FOLD:
        return build_fold(program, value);
    case EXPRESSION_CONSTRUCT:
        return build_construct(program, value);
    case EXPRESSION_FITTED:
        return emit_fit(program, value);
    case EXPRESSION_BUNDLE:
    case EXPRESSION_ZIP:
        return build_branches(program, value);
    case EXPRESSION_SITE:
        diagnose_error(
            program->diagnostics, value->span, "site-form",
            "`site(...)` can stand only where a `Site` of a known type is wanted, as in a request");
        break;
    }
    return NULL;
}

const QiecValue *emit_value(Program *program, const Expression *value, Plate *plate) {
    bool has_untyped = false;
    Plate found = host_meet(program, value, &has_untyped);
    bool had_untyped = has_untyped;
    // A second time, because the shape that one name took can settle another's.
    if (had_untyped) {
        host_meet(program, value, &has_untyped);
    }
    const QiecValue *built = build(program, value, false);
    if (plate != NULL) {
        *plate = had_untyped ? host_meet(program, value, &has_untyped) : found;
    }
    return built;
}
