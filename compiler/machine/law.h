// A family with its arguments, at each position of a plate. All that it knows of the family comes
// from the catalogue's row.
#pragma once

#include "machine/procedure.h"
#include "qiec/module.h"

typedef enum {
    LAW_LOWER,
    LAW_UPPER,
    LAW_CONDITION,
    LAW_LOG_DENSITY,
    LAW_LOG_CDF,
    LAW_LOG_CCDF,
    LAW_ATOM,
    LAW_LOG_MASS,
    LAW_DRAW,
} LawPart;

// Set the first group of fields and call law_open. It lives until the evaluator's arena is rewound.
typedef struct {
    const Family *family;
    Span span;
    const QiecValue *const *sources; // of the arguments, for messages; may be NULL
    const Tensor *arguments;         // each has its own axes, after some of the plate's last
    Extents plate, event;

    Evaluator *evaluator;
    size_t count;                   // of positions on the plate
    Procedure *parts[LAW_DRAW + 1]; // parsed when first needed
    Tensor *operands;               // room for what a part is run on
} Law;

// The ends of a scalar support, or of each entry's; infinite where it has none.
typedef struct {
    double lower, upper;
} Interval;

// Checks the size of the plate, and every argument against its constraint.
bool law_open(Law *law, Evaluator *evaluator);
// Evaluates a draw's arguments and opens its law.
bool law_of_draw(Law *law, Evaluator *evaluator, const QiecDraw *draw);
// Opens the law of a distribution whose draws have that shape. One that a program's `sample` has
// made has a plate.
bool law_of_value(Law *law, Evaluator *evaluator, Span span, Tensor distribution, Extents shape);
// Room for a draw at every position.
Tensor law_make_value(const Law *law, Arena *arena);

Interval law_support(Law *law, size_t position);
bool law_admits(Law *law, size_t position, Tensor point);
// Minus infinity outside the support.
bool law_log_density(Law *law, size_t position, Tensor point, double *result);
// Whether that density rests on 1 - p, for a probability p so near 1 that few digits are left.
bool law_loses_digits(const Law *law, size_t position, double log_density);
// The sum of that over the plate.
bool law_log_density_of_all(Law *law, Tensor value, double *result);
// log P(above < X <= up_to), from the nearer tail, for a family that has distribution functions.
double law_log_mass(Law *law, size_t position, double above, double up_to);
// Reports that such a mass came out as NaN, and gives false.
bool law_refuse_tails(const Law *law, size_t position);
// log P(X = at) for a Real family: minus infinity, but at an atom.
double law_log_atom(Law *law, size_t position, double at);
// The log of the whole mass of a law that has no plate. It is 0 unless combinators made the law.
bool law_log_total(Law *law, double *result);
// Fills `point` with a draw, which is in the support.
bool law_draw(Law *law, size_t position, Random *random, Tensor point);
// The same, at every position of a value from law_make_value.
bool law_draw_all(Law *law, Random *random, Tensor value);
