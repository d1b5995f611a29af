// What the files that print a module share. `before` is left out with whatever is absent.
#pragma once

#include "qiec/module.h"

enum { INDENT = 4 };

typedef struct {
    Buffer *out;
    Arena *arena;
    Map holders;         // from a name to how many variables of this declaration have had it so far
    const char **labels; // what each slot's variable has been printed as
} Printer;

static inline void print_text(const Printer *printer, const char *text) {
    buffer_add(printer->out, text);
}

// print_value.c
void print_variable(Printer *printer, const QiecVariable *variable);
void print_axis(const Printer *printer, const char *before, const QiecAxis *axis);
void print_shape(const Printer *printer, const char *before, QiecShape shape);
void print_binder(Printer *printer, const char *before, const QiecVariable *variable);
void print_part(Printer *printer, const char *before, const QiecValue *value);
void print_list(Printer *printer, const char *open, QiecValues values, const char *close);
void print_use(Printer *printer, const char *name, QiecStatics statics, QiecValues arguments);
void print_string(const Printer *printer, const char *text);
void print_family(Printer *printer, const Family *family, QiecValues arguments);

// print_term.c
void print_doc(const Printer *printer, const char *doc, size_t indent);
void print_telescope(const Printer *printer, const char *brackets, QiecTelescope binders);
void print_binders(Printer *printer, QiecVariables variables);
void print_body(Printer *printer, const QiecBody *body, size_t indent);
void print_block(Printer *printer, const QiecBlock *block, size_t indent);

// print_deduction.c
// Those that the module's computations evaluate.
void print_deductions(Buffer *out, const QiecModule *module);
void print_derive(Printer *printer, const QiecTerm *term);
