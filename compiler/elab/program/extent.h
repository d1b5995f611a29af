// A program's open axes, whose extents a run reads from the data. Those that the source names
// stay as they are. Those that inference makes up may yet be solved: equated with another axis.
#pragma once

#include "elab/program/program.h"

// Makes each open factor of the axis a binder of the program. It takes NULL, and gives the axis.
const QiecAxis *extent_use(Program *program, const QiecAxis *axis);
QiecShape extent_use_all(Program *program, QiecShape axes);
const QiecAxis *extent_make_up(Program *program, const char *binder);
// Notes that a scan runs along the axis. If that is made up, it keeps its name beside another, and
// only a use that equates it with an axis of the source solves it.
void extent_note_time(Program *program, const QiecAxis *axis);
// The binders of those that are still open.
Map extent_list_times(const Program *program);
// False for a time axis.
bool extent_is_solvable(const Program *program, const QiecAxis *axis);

// Whether they are equal, once any that can be solved has been.
bool extent_unify(Program *program, const QiecAxis *left, const QiecAxis *right);
bool extent_unify_types(Program *program, const QiecType *left, const QiecType *right);

// Notes that the input's entries are positions on the axis, if that is open.
void extent_note_index(Program *program, const QiecAxis *axis, const QiecVariable *input);
// Lists the axes that are still open as the computation's binders.
void extent_finish(Program *program);
