// Values in a place that wants a type.
#include "elab/program/emit.h"
#include "elab/program/extent.h"
#include "elab/program/host.h"

// The parts of a tuple, or the items of a list, each as the type wants it.
static const QiecValue *emit_parts(Program *program, const Expression *value,
                                   const QiecType *wanted) {
    Arena *arena = program->arena;
    size_t count = value->operands.count;
    bool is_list = value->kind == EXPRESSION_LIST;
    const QiecType *item =
        qiec_type_reshape(arena, wanted, qiec_shape_slice(wanted->shape, 1, wanted->shape.rank));
    const QiecValue **parts = ARENA_ARRAY(arena, const QiecValue *, count);
    for (size_t i = 0; i < count; i++) {
        parts[i] =
            emit_expected(program, value->operands.items[i], is_list ? item : wanted->parts[i]);
    }
    return is_list
               ? qiec_list(program->builder, value->span, value->axis, (QiecValues){parts, count})
               : qiec_tuple(program->builder, value->span, (QiecValues){parts, count});
}

const QiecValue *emit_expected(Program *program, const Expression *value, const QiecType *wanted) {
    if (wanted == NULL) {
        return emit_value(program, value, NULL);
    }
    size_t count = value->operands.count;
    bool is_list = value->kind == EXPRESSION_LIST && wanted->shape.rank > 0;
    if (value->kind == EXPRESSION_SITE && qiec_type_is_scalar(wanted, ELEMENT_SITE)) {
        return ARENA_MAKE(program->arena, QiecValue, VALUE_LITERAL, value->span, wanted,
                          .literal.string = value->spelling);
    }
    if (is_list && count == 0 && qiec_axis_same_extent(wanted->shape.items[0], &(QiecAxis){0})) {
        return ARENA_MAKE(program->arena, QiecValue, VALUE_LIST, value->span, wanted,
                          .axis = wanted->shape.items[0]);
    }
    if ((is_list && wanted->element > ELEMENT_STRING) ||
        (value->kind == EXPRESSION_TUPLE && qiec_type_is_scalar(wanted, ELEMENT_TUPLE) &&
         count == wanted->part_count)) {
        return emit_parts(program, value, wanted);
    }
    const QiecValue *built = emit_value(program, value, NULL);
    return wanted->element == ELEMENT_REAL ? emit_literal_as(program->builder, built, ELEMENT_REAL)
                                           : built;
}

const QiecValue *emit_typed(Program *program, const Expression *value, const QiecType *type,
                            const char *what) {
    Name *untyped = host_untyped_name(value);
    if (untyped != NULL) {
        QiecType plain = *type;
        plain.classes = NULL;
        host_declare(program, untyped, qiec_type_reshape(program->arena, &plain, type->shape),
                     type->shape.rank);
    }
    return emit_fitted(program, value, emit_expected(program, value, type), type, what);
}

const QiecValue *emit_fitted(Program *program, const Expression *value, const QiecValue *built,
                             const QiecType *type, const char *what) {
    if (program->scope == NULL) {
        built = emit_literal_as(program->builder, built, type->element);
    }
    if (built == NULL || extent_unify_types(program, type, built->type)) {
        return built;
    }
    bool is_inferred = value->kind == EXPRESSION_NAME && value->name->kind == NAME_FREE;
    diagnose_error(program->diagnostics, value->span,
                   is_inferred ? "data-type-conflict" : "type-mismatch",
                   "%s must be %s, but %s %s%s", what, qiec_type_text(program->arena, type),
                   is_inferred ? "an earlier use made this" : "this is",
                   qiec_type_text(program->arena, built->type),
                   is_inferred ? "; give its type among the program's parameters" : "");
    return NULL;
}
