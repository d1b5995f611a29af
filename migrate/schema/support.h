// Where the values of an input or a site may lie, and the proof that one support contains another.
#pragma once

#include "ir/range.h"
#include "migrate/schema/fingerprint/fingerprint.h"
#include "qiec/combinator.h"

// A bound, which may depend on data or on other sites.
typedef struct {
    double least, most; // it lies between them; they are equal for a constant
    Digest digest;      // equal for bounds that are always equal
    const char *text;
} Limit;

typedef struct {
    VECTOR(Limit) limits; // all of them hold
    bool is_open;
} SupportEnd;

typedef struct {
    SupportKind kind; // never SUPPORT_CLASSES
    SupportEnd lower, upper;
    bool has_atoms; // a Real may lie exactly on a bound
    // Where the ends give only a hull around the support, its law and the pieces of that.
    const Composition *gaps;
    Digest pieces;
} ValueSupport;

typedef struct {
    Arena *arena;
    const Fingerprint *fingerprint;
    const IrModel *model; // or NULL
    IrRanges ranges;
} SupportReader;

ValueSupport support_of_input(const SupportReader *reader, const IrInput *input);
ValueSupport support_of_sample(const SupportReader *reader, const IrStatement *sample);
// The others are for an entry that does not lower.
ValueSupport support_of_parameter(const SupportReader *reader, const QiecParameter *parameter);
ValueSupport support_of_draw(const SupportReader *reader, const QiecTerm *sample);
// Of the draws of a value that is a distribution.
ValueSupport support_of_law(const SupportReader *reader, const QiecValue *law);
// Narrows an input's by the fixed bounds of a law that it is seen under.
void support_observe(const SupportReader *reader, ValueSupport *support, const Family *family);

// It has only those of the family's bounds that are numbers.
ValueSupport support_of_family(Arena *arena, const Family *family);
// Whether that is all of them.
bool support_is_fixed(const Family *row);
// An infinite one adds nothing.
void support_add_bound(Arena *arena, SupportEnd *end, double number);

// containment.c: false unless it is shown.
bool support_contains(Arena *arena, const ValueSupport *wider, const ValueSupport *narrower);

const char *support_kind_name(SupportKind kind);
// "[0, n]", "the real line", "the simplex".
const char *support_text(Arena *arena, const ValueSupport *support);
// The tightest limit, as a number or a formula; NULL if the end has none.
const char *support_end_text(Arena *arena, const SupportEnd *end, bool is_upper);
