// The values that pass between links, and into and out of scans.
#include "elab/program/emit.h"
#include "elab/program/extent.h"
#include "elab/program/host.h"

static const char *subject_text(Arena *arena, const Expression *value) {
    return value->kind == EXPRESSION_NAME ? text_format(arena, "`%s`", value->name->text) : "this";
}

// An element of a larger set would be past the end of whatever is over the one that is wanted.
static bool has_other_classes(const QiecType *wanted, const QiecType *found) {
    return wanted->classes != NULL && found->classes != NULL && wanted->classes->size > 0 &&
           found->classes->size > wanted->classes->size;
}

static const char *type_text(Arena *arena, const QiecType *type) {
    return type->classes != NULL && type->shape.rank == 0
               ? text_format(arena, "an Int of %s", qiec_axis_text(arena, type->classes))
               : qiec_type_text(arena, type);
}

static const QiecValue *convert(QiecBuilder *builder, const QiecValue *value, WrittenFit fit) {
    const QiecType *type = fit.type;
    if (fit.slack == FIT_LINK && type->element == ELEMENT_REAL && value->type->classes == NULL) {
        value = qiec_as_real(builder, value);
    }
    if (fit.slack == FIT_LINK && type->classes != NULL &&
        qiec_type_is_scalar(value->type, ELEMENT_BOOL)) {
        value = qiec_apply(builder, value->span, PRIMITIVE_INT_OF_BOOL, QIEC_VALUES(value));
    }
    if (fit.slack != FIT_EXACT && qiec_type_is_scalar(value->type, ELEMENT_REAL) &&
        type->shape.rank == 1 && type->shape.items[0]->size == 1) {
        value = qiec_list(builder, value->span, type->shape.items[0], QIEC_VALUES(value));
    }
    return value;
}

const QiecValue *emit_fit(Program *program, const Expression *fitted) {
    Arena *arena = program->arena;
    const Expression *value = fitted->operands.items[0];
    WrittenFit fit = *fitted->fit;
    const QiecValue *built = host_untyped_name(value) != NULL
                                 ? emit_typed(program, value, fit.type, fit.what)
                                 : emit_expected(program, value, fit.type);
    if (built == NULL) {
        return NULL;
    }
    const QiecValue *converted = convert(program->builder, built, fit);
    if (extent_unify_types(program, fit.type, converted->type) &&
        !has_other_classes(fit.type, converted->type)) {
        return converted;
    }
    diagnose_error(program->diagnostics, fitted->span, fit.is_state ? "scan-state" : "chain-input",
                   "%s must be %s, but %s is %s", fit.what, type_text(arena, fit.type),
                   subject_text(arena, value), type_text(arena, built->type));
    return NULL;
}

static const char *sequence_text(Arena *arena, size_t time_rank, const QiecType *entry) {
    QiecShape shape = entry->shape;
    for (size_t i = 0; i < time_rank; i++) {
        const QiecAxis *length = ARENA_MAKE(arena, QiecAxis, .name = "length", .binder = "length");
        shape = qiec_shape_join(arena, qiec_shape_of(arena, length), shape);
    }
    return qiec_type_text(arena, qiec_type_reshape(arena, entry, shape));
}

const QiecValue *emit_scanned(Program *program, const Expression *value, size_t time_rank,
                              const QiecType *entry) {
    Arena *arena = program->arena;
    if (host_untyped_name(value) != NULL) {
        host_declare_sequence(program, value->name, time_rank, entry);
    }
    const QiecValue *built =
        emit_literal_as(program->builder, emit_value(program, value, NULL), entry->element);
    if (built == NULL) {
        return NULL;
    }
    QiecShape shape = built->type->shape;
    if (shape.rank < time_rank || !qiec_shape_has_rank(shape) ||
        !extent_unify_types(program, entry,
                            qiec_type_reshape(arena, built->type,
                                              qiec_shape_slice(shape, time_rank, shape.rank)))) {
        diagnose_error(program->diagnostics, value->span, "scan-sequence",
                       "the sequence of this scan must be %s, but %s is %s",
                       sequence_text(arena, time_rank, entry), subject_text(arena, value),
                       qiec_type_text(arena, built->type));
        return NULL;
    }
    if (has_other_classes(entry, built->type)) {
        diagnose_error(program->diagnostics, value->span, "scan-sequence",
                       "the sequence of this scan must have elements of %s, but %s has those of %s",
                       qiec_axis_text(arena, entry->classes), subject_text(arena, value),
                       qiec_axis_text(arena, built->type->classes));
        return NULL;
    }
    return built;
}

const QiecValue *emit_bundle(Program *program, Span span, QiecValues results) {
    bool is_uniform = true;
    for (size_t i = 0; i < results.count; i++) {
        const QiecType *type = results.items[i]->type;
        is_uniform &=
            type->element != ELEMENT_TUPLE && qiec_type_equal(type, results.items[0]->type);
    }
    return is_uniform ? qiec_list(program->builder, span, NULL, results)
                      : qiec_tuple(program->builder, span, results);
}

bool emit_same_length(Program *program, Span span, const QiecValue *first, const QiecValue *other) {
    Arena *arena = program->arena;
    QiecShape shape = other->type->shape;
    const QiecAxis *time = first->type->shape.items[0];
    if (shape.rank > 0 && qiec_shape_has_rank(shape) &&
        extent_unify(program, time, shape.items[0])) {
        return true;
    }
    diagnose_error(
        program->diagnostics, span, "scan-sequence",
        "`%s` must have an entry for each position of `%s`, so the first axis %s, but it "
        "is %s",
        other->variable->name, first->variable->name, qiec_axis_text(arena, time),
        qiec_type_text(arena, other->type));
    return false;
}

const QiecValue *emit_zip(Program *program, Span span, QiecValues sequences) {
    QiecBuilder *builder = program->builder;
    const QiecValue *first = sequences.items[0];
    for (size_t i = 1; i < sequences.count; i++) {
        const QiecType *type = sequences.items[i]->type;
        if (!emit_same_length(program, span, first, sequences.items[i])) {
            return NULL;
        }
        if (type->element != first->type->element || type->shape.rank != first->type->shape.rank) {
            diagnose_error(program->diagnostics, span, "fan-sequences",
                           "sequences that are joined must all have vectors or all have classes, "
                           "but one is %s and another %s",
                           qiec_type_text(program->arena, first->type),
                           qiec_type_text(program->arena, type));
            return NULL;
        }
    }
    if (first->type->shape.rank > 1) {
        return sequences.count > 1 ? qiec_apply(builder, span, PRIMITIVE_CONCAT, sequences) : first;
    }
    QiecVariable *position = generated_index(builder, span, "t", first->type->shape.items[0]);
    const QiecValue **entries = ARENA_ARRAY(program->arena, const QiecValue *, sequences.count);
    for (size_t i = 0; i < sequences.count; i++) {
        entries[i] = qiec_subscript(builder, span, sequences.items[i],
                                    QIEC_VALUES(qiec_reference(builder, span, position)));
    }
    return qiec_factor(builder, span, position,
                       qiec_list(builder, span, NULL, (QiecValues){entries, sequences.count}));
}
