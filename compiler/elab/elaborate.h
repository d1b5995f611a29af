// From the syntax tree to QIEC.
#pragma once

#include "base/diagnostic.h"
#include "elab/grammar/lexicon_file.h"
#include "elab/tensor/tensor.h"
#include "qiec/module.h"
#include "syntax/tree.h"

typedef struct Outline Outline; // see outline.h

// Reports every error that does not follow from another, and gives NULL if the diagnostics then
// hold any. The tree may have come with syntax errors. The module has no computation for a tensor;
// those that can get one are put in `tensors`. There is an outline even after errors.
const QiecModule *elaborate(Arena *arena, const SyntaxFile *whole, LexiconFiles lexicons,
                            TensorEntries *tensors, const Outline **outline,
                            Diagnostics *diagnostics);
// A closed static term, such as `Real` or `Next(Zero)`, over a module's declarations. NULL after an
// error, whose place is in the text.
const QiecStatic *elaborate_static(Arena *arena, const QiecModule *module, const char *text,
                                   QiecSort sort, Diagnostics *diagnostics);
