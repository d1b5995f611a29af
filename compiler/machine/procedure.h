// A formula or recipe, ready to be run at each position of a plate. It keeps what each of its
// bindings came to, and works one out again only when an argument that it reads has changed. So a
// covariance that all rows share is factored once.
#pragma once

#include "machine/evaluate.h"
#include "machine/random.h"

typedef struct Procedure Procedure;

// Its types must have no open axis. It lives in the evaluator's arena.
Procedure *procedure_of_formula(const Evaluator *evaluator, const Formula *formula);
Procedure *procedure_of_recipe(const Evaluator *evaluator, const Recipe *recipe);

// Arguments are told apart by where their entries are, except the last, which counts as new every
// time. The result is overwritten by the next run. Only a recipe needs `random`.
Tensor procedure_run(Procedure *procedure, const Tensor *arguments, Random *random);
