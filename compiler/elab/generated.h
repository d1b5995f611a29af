// Variables that the compiler names, and that no source mentions.
#pragma once

#include "qiec/build.h"
#include "qiec/term.h"

QiecVariable *generated_variable(QiecBuilder *builder, Span span, const char *name,
                                 const QiecType *type);
QiecVariable *generated_index(QiecBuilder *builder, Span span, const char *name,
                              const QiecAxis *axis);
// Adds the term with a new variable, and gives a reference to that.
const QiecValue *generated_term(QiecBuilder *builder, QiecBody *body, QiecTerm term,
                                const char *name, const QiecType *type);
