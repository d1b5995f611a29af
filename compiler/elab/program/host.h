// Host data: the names that a program reads but never binds. Each becomes an input, and its first
// use fixes its type.
#pragma once

#include "elab/program/program.h"

// The passes over the whole body, which give free names their row axes, tables their ranks, and
// the factors of the domain that are scanned their time axes.
void host_infer(Program *program);

// Whether it is host data that has no type yet.
bool host_is_untyped(const Name *name);
// The name, if the expression is such a name and nothing more.
Name *host_untyped_name(const Expression *expression);

// Reserves the name's place among the inputs, for a use that will type it a little later.
void host_enlist(Program *program, Name *name, QiecRole role);
// Makes it an input, whose first `plate_rank` axes other free names may take on.
void host_declare(Program *program, Name *name, const QiecType *type, size_t plate_rank);
// Makes it an input that has new time axes before those of the entry.
void host_declare_sequence(Program *program, Name *name, size_t time_rank, const QiecType *entry);
// For a first use inside a value. A reduction needs a tensor, so there a name cannot be scalar.
void host_declare_in_value(Program *program, Name *name, Span span, bool is_reduced);
// A new open axis for the given position of a name's shape.
const QiecAxis *host_open_axis(Program *program, const Name *name, size_t position, size_t rank);

// Lets each untyped name in a value take the plate of the operand that it meets, and gives the
// value's own plate. It sets `has_untyped` if it passed such a name.
Plate host_meet(Program *program, const Expression *value, bool *has_untyped);
