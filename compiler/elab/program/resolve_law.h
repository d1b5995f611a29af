// Reading a distribution that is built from others. A tree that fails is NULL, and has had its
// error.
#pragma once

#include "base/suggestion.h"
#include "elab/program/law.h"
#include "elab/program/resolve.h"

typedef struct {
    Resolver *resolver;
    WrittenLaw *law; // which gains the arguments of each part that is read
    bool has_keywords;
    bool is_fixed; // a kernel's, whose arguments are literals
    size_t depth;  // as in LawSlot
} LawReader;

// resolve_law.c

bool law_is_combinator(const char *name);
// Offers each combinator and family.
void law_offer_names(Suggestion *suggestion);
const Composition *law_read_call(LawReader *reader, const Syntax *callee, const Syntax *arguments);
// Gives `made`, after an error if that is NULL.
const Composition *law_report(const LawReader *reader, Span span, const Composition *made,
                              const char *fault);

// resolve_base.c

// What stands where a distribution is wanted.
const Composition *law_read(LawReader *reader, const Syntax *syntax);
const Composition *law_read_family(LawReader *reader, const Syntax *callee,
                                   const Syntax *arguments);
Expression *law_read_argument(LawReader *reader, const Syntax *syntax);
void law_add_argument(LawReader *reader, Expression *argument, LawSlot slot);

// A step's call of a combinator, normalised. False after an error.
bool resolve_drawn_law(Resolver *resolver, const Syntax *step, WrittenDraw *draw);
// The same, for a GP, a fixed law or the prior of a parameter.
bool resolve_declared_law(Resolver *resolver, const Morphism *morphism, Span span,
                          WrittenDraw *draw);
// A call of a combinator in a value, or NULL after an error.
Expression *resolve_law_value(Resolver *resolver, const Syntax *call);
