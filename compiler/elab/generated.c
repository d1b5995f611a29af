#include "elab/generated.h"

QiecVariable *generated_variable(QiecBuilder *builder, Span span, const char *name,
                                 const QiecType *type) {
    QiecVariable *variable = qiec_variable(builder, span, name, type);
    variable->generated = true;
    return variable;
}

QiecVariable *generated_index(QiecBuilder *builder, Span span, const char *name,
                              const QiecAxis *axis) {
    QiecVariable *index = qiec_index_variable(builder, span, name, axis);
    index->generated = true;
    return index;
}

const QiecValue *generated_term(QiecBuilder *builder, QiecBody *body, QiecTerm term,
                                const char *name, const QiecType *type) {
    term.variable = generated_variable(builder, term.span, name, type);
    VECTOR_PUSH(builder->arena, body, term);
    return qiec_reference(builder, term.span, term.variable);
}
