// A link is one use of a declared morphism: a draw through a kernel, or a function's value. A step
// is one link, and a chain is several, which have no syntax of their own.
#pragma once

#include "elab/program/resolve.h"

typedef struct {
    const Morphism *morphism;
    const char *suffix; // ends the names of its weights: NULL, or as in `_copy1`
    // They are flattened and joined into one row. With none, it reads the program's domain.
    Expressions inputs;
    const char *site; // the label of a draw, after which a bare MultivariateNormal names its data
    Span span;
} Link;

// resolve_link.c

// What a declaration or a `Mor` parameter has given the name to, or NULL.
const Morphism *resolve_find_morphism(const Resolver *resolver, const char *text);
// A draw with its plate settled. `step` has its annotation and options, and is NULL for a link that
// has none. False after an error, as for any morphism that is not one kernel, embedding or prior.
bool link_draw(Resolver *resolver, Link link, const Syntax *step, WrittenDraw *draw);
// The value of a MORPHISM_FUNCTION: a scalar if its width is 1. A failed one after an error.
Expression *link_value(Resolver *resolver, Link link);
// Whether it is a function of a whole sequence.
bool link_reads_sequence(const Morphism *morphism);
// `f(a, b)` in a value.
Expression *link_call(Resolver *resolver, const Morphism *function, const Syntax *call);

// resolve_link_input.c

// The arguments of a step that draws from a morphism, which are names. False after an error.
bool link_arguments(Resolver *resolver, const Syntax *step, Expressions *inputs);
// One for each factor of the current program's own domain, even where it is inlined.
Expressions link_own_domain(Resolver *resolver, Span span);
// What a link without inputs reads: the real factors, or for a table its own object.
Expressions link_default_inputs(Resolver *resolver, const Morphism *morphism, Span span);

// resolve_network.c

// An EXPRESSION_NETWORK over the link's inputs, with its weights; or NULL after an error.
Expression *resolve_network(Resolver *resolver, Link link);

// latent_weights.c

// A weight that is a site. The first mention draws it, at the top of the program.
Name *resolve_latent_weight(Resolver *resolver, LatentWeight weight, Span span);
// What a call of the program calls, if that has latent weights: the same, with those as its last
// parameters. NULL after an error.
const QiecComputation *resolve_given_weights(Resolver *resolver, const ProgramSymbol *callee,
                                             Span span);
