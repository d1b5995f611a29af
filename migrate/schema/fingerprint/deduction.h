// The hash of a deduction. It is blind to the names of variables, and to those of rules that no
// weight is named after.
#pragma once

#include "migrate/schema/digest.h"
#include "qiec/deduction.h"

Digest digest_deduction(Arena *arena, const QiecDeduction *deduction);
// Of a pattern without variables.
Digest digest_pattern(const QiecDeduction *deduction, size_t pattern);

typedef struct {
    Digest patterns; // its premises and conclusion
    Digest key;      // which of their variables name its weights, in order
} RuleDigests;

RuleDigests digest_rule(Arena *arena, const QiecDeduction *deduction, const QiecRule *rule);
