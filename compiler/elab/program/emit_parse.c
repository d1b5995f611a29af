// `parse`, as a call of one of the deduction's entries.
#include "elab/program/emit.h"
#include "elab/program/extent.h"
#include "elab/program/host.h"

static const QiecValue *emit_sentences(Program *program, const WrittenParse *parse) {
    Arena *arena = program->arena;
    QiecShape rows = parse->corpus != NULL ? qiec_shape_of(arena, parse->corpus) : (QiecShape){0};
    Name *untyped = host_untyped_name(parse->sentences);
    if (untyped != NULL) {
        QiecShape words = qiec_shape_of(arena, host_open_axis(program, untyped, 0, 1));
        host_declare(program, untyped,
                     qiec_tensor_type(arena, ELEMENT_STRING, qiec_shape_join(arena, rows, words)),
                     0);
    }
    const QiecValue *value = emit_value(program, parse->sentences, NULL);
    if (value == NULL) {
        return NULL;
    }
    QiecShape shape = value->type->shape;
    if (value->type->element != ELEMENT_STRING || shape.rank != rows.rank + 1 ||
        (rows.rank > 0 && !extent_unify(program, parse->corpus, shape.items[0]))) {
        diagnose_error(program->diagnostics, value->span, "type-mismatch", "%s, but this is %s",
                       rows.rank > 0 ? text_format(arena, "a corpus is a table of Strings over %s",
                                                   qiec_axis_text(arena, parse->corpus))
                                     : "a sentence is a vector of Strings",
                       qiec_type_text(arena, value->type));
        return NULL;
    }
    return value;
}

// `given` is NULL for a group of one production, which is certain.
static const QiecValue *emit_log_probabilities(Program *program, Span span, const Expression *given,
                                               const QiecProductionGroup *group) {
    Arena *arena = program->arena;
    QiecBuilder *builder = program->builder;
    if (given == NULL) {
        return qiec_list(builder, span, NULL, QIEC_VALUES(qiec_real(builder, span, 0)));
    }
    const QiecAxis *axis = qiec_axis_unnamed(arena, (int64_t)group->productions.count);
    const QiecValue *value =
        emit_typed(program, given, vector_type(arena, axis),
                   text_format(arena, "the probabilities of `%s`", group->label));
    if (value == NULL || !constant_fits(program, value, CONSTRAINT_PROBABILITY, 0, group->label)) {
        return NULL;
    }
    const Name *name = name_of_value(program, value);
    if (name != NULL && name->drawn_from != NULL &&
        name->drawn_from->support.kind != SUPPORT_SIMPLEX) {
        diagnose_error(program->diagnostics, given->span, "parse-groups",
                       "the probabilities of `%s` must sum to one, but `%s` is drawn from `%s`; "
                       "draw it from a family such as `Dirichlet`",
                       group->label, name->text, name->drawn_from->name);
        return NULL;
    }
    return qiec_apply(builder, given->span, PRIMITIVE_LOG, QIEC_VALUES(value));
}

static bool emit_arguments(Program *program, const Step *step, QiecCall *call) {
    const WrittenParse *parse = step->parse;
    size_t count = call->callee->parameters.count;
    const QiecValue **arguments = ARENA_ARRAY(program->arena, const QiecValue *, count);
    bool is_typed = (arguments[0] = emit_sentences(program, parse)) != NULL;
    for (size_t i = 1; is_typed && parse->given != NULL && i < count; i++) {
        arguments[i] = emit_log_probabilities(program, step->span, parse->given[i - 1],
                                              &parse->grammar->deduction->groups.items[i - 1]);
        is_typed = arguments[i] != NULL;
    }
    QiecShape shape = is_typed ? arguments[0]->type->shape : (QiecShape){0};
    const QiecStatic **extents = ARENA_ARRAY(program->arena, const QiecStatic *, shape.rank);
    for (size_t i = 0; i < shape.rank; i++) {
        extents[i] = qiec_static_axis(program->arena, shape.items[i]);
    }
    call->statics = (QiecStatics){extents, shape.rank};
    call->arguments = (QiecValues){arguments, count};
    return is_typed;
}

void emit_parse(Emitter *emitter, const Step *step) {
    Program *program = emitter->program;
    const WrittenParse *parse = step->parse;
    EntryForm form = (parse->corpus != NULL ? ENTRY_CORPUS : ENTRY_PLAIN) |
                     (parse->given != NULL ? ENTRY_WEIGHTED : ENTRY_PLAIN);
    QiecCall *call =
        ARENA_MAKE(emitter->arena, QiecCall,
                   .callee = grammar_entry(program->declarations, parse->grammar, form));
    if (call->callee == NULL) {
        return;
    }
    if (emitter->in_block && call->callee->row.listed.count > 0) {
        diagnose_error(emitter->diagnostics, step->span, "call-in-block",
                       "a `parse` in a `marginalize` block may read no learned weights; parse "
                       "before the block");
    } else if (emit_arguments(program, step, call)) {
        emit_term(emitter, (QiecTerm){TERM_CALL, step->span,
                                      name_define(program, step->name, call->callee->result_type),
                                      .call = call});
    }
}
