// Formulas and the lines of a rule, written out at their arguments. A value cannot call anything,
// so each use gets a copy with variables of its own.
#include "qiec/formula.h"

#include <assert.h>

#include "elab/tensor/writer.h"

typedef struct {
    TensorWriter *writer;
    const QiecValue **meanings; // of the formula's variables, by slot
    Map statics;
} Use;

const QiecValue *tensor_bind(TensorWriter *writer, const char *name, const QiecValue *value) {
    if (value == NULL || value->kind == VALUE_VARIABLE) {
        return value;
    }
    return generated_term(writer->builder, writer->body,
                          (QiecTerm){TERM_LET, writer->span, .value = value}, name, value->type);
}

// What the compiler has written has no place of its own.
static Span place_of(const Use *use, Span span) {
    return span.end > 0 ? span : use->writer->span;
}

static const QiecVariable *renew(Use *use, const QiecVariable *variable, const QiecType *type) {
    QiecBuilder *builder = use->writer->builder;
    Span span = place_of(use, variable->span);
    const QiecVariable *fresh = qiec_variable(
        builder, span, variable->name,
        type != NULL ? type : qiec_substitute_type(builder->arena, &use->statics, variable->type));
    use->meanings[variable->slot] = qiec_reference(builder, span, fresh);
    return fresh;
}

static const QiecValue *copy_value(Use *use, const QiecValue *value) {
    Arena *arena = use->writer->arena;
    if (value->kind == VALUE_VARIABLE) {
        return use->meanings[value->variable->slot];
    }
    if (!plan_spend(use->writer->plan, 1)) {
        return NULL;
    }
    QiecValue *copy = arena_copy(arena, value, 1, sizeof *value);
    copy->span = place_of(use, value->span);
    copy->type = qiec_substitute_type(arena, &use->statics, value->type);
    if (value->kind == VALUE_FACTOR || value->kind == VALUE_LET) {
        copy->variable = renew(use, value->variable, NULL);
    } else if (value->kind == VALUE_FOLD) {
        copy->fold.state = renew(use, value->fold.state, NULL);
        copy->fold.item = renew(use, value->fold.item, NULL);
    } else if (value->kind == VALUE_EXTENT || value->kind == VALUE_LIST) {
        copy->axis = qiec_substitute_axis(arena, &use->statics, value->axis);
    }
    const QiecValue **operands = ARENA_ARRAY(arena, const QiecValue *, value->operands.count);
    for (size_t i = 0; i < value->operands.count; i++) {
        operands[i] = copy_value(use, value->operands.items[i]);
        if (operands[i] == NULL) {
            return NULL;
        }
    }
    copy->operands.items = operands;
    return copy;
}

static const QiecValue *write_out(TensorWriter *writer, Formula formula, QiecValues arguments,
                                  Map statics) {
    Use use = {writer, ARENA_ARRAY(writer->arena, const QiecValue *, formula.slot_count), statics};
    const QiecVariable **bound = ARENA_ARRAY(writer->arena, const QiecVariable *, arguments.count);
    for (size_t i = 0; i < arguments.count; i++) {
        if (arguments.items[i]->kind == VALUE_VARIABLE) {
            use.meanings[formula.parameters[i]->slot] = arguments.items[i];
        } else {
            bound[i] = renew(&use, formula.parameters[i], arguments.items[i]->type);
        }
    }
    const QiecValue *value = copy_value(&use, formula.body);
    for (size_t i = arguments.count; i-- > 0;) {
        if (bound[i] != NULL) {
            value = qiec_let(writer->builder, writer->span, bound[i], arguments.items[i], value);
        }
    }
    return value;
}

static bool are_present(QiecValues values) {
    for (size_t i = 0; i < values.count; i++) {
        if (values.items[i] == NULL) {
            return false;
        }
    }
    return true;
}

const QiecValue *tensor_formula(TensorWriter *writer, const char *text, QiecValues arguments) {
    if (!are_present(arguments)) {
        return NULL;
    }
    static const char *const PARAMETERS[] = {"", "t", "ab"};
    assert(arguments.count < COUNT_OF(PARAMETERS));
    const QiecType **types = ARENA_ARRAY(writer->arena, const QiecType *, arguments.count);
    for (size_t i = 0; i < arguments.count; i++) {
        types[i] = arguments.items[i]->type;
    }
    return write_out(writer,
                     *formula_of_text(writer->arena, text, PARAMETERS[arguments.count], types),
                     arguments, (Map){0});
}

const QiecValue *tensor_rule(TensorWriter *writer, const CompositionRule *rule,
                             RuleOperation operation, QiecValues arguments) {
    if (rule->definitions == NULL) {
        return tensor_formula(writer, rule->formulas[operation], arguments);
    }
    if (!are_present(arguments)) {
        return NULL;
    }
    const RuleDefinition *line = &rule->definitions[operation];
    Map statics = {0};
    if (operation == RULE_JOIN) {
        map_put(writer->arena, &statics, line->parameters[0]->type->shape.items[0]->binder,
                qiec_static_axis(writer->arena, arguments.items[0]->type->shape.items[0]));
    }
    return write_out(writer,
                     (Formula){line->parameters, arguments.count, line->slot_count, line->value},
                     arguments, statics);
}
