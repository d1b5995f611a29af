// What the files of this folder share. Whatever fails is NULL or false, and has had its error.
#pragma once

#include "elab/morphism/morphism.h"

struct Morphisms {
    const CompositionRule *rule; // of the last `composition`; NULL if that one failed
    Map by_name, replicas, transformations, contractions;
    Map data; // what `from_data` has made, by key
    Texts names;
    TensorEntries entries;
};

// names.c

Morphisms *morphisms_of(Declarations *declarations);
// Claims the name. With NULL for the morphism, its uses fail in silence.
void morphism_bind(Declarations *declarations, const Syntax *name, const char *noun,
                   const Morphism *morphism);
// Says why the name is not the `wanted` thing.
void morphism_refuse_name(Declarations *declarations, const Syntax *name, const char *wanted);

// composition.c

const CompositionRule *composition_resolve(Declarations *declarations, const Syntax *name);
// The module's rule, which the operation of this name needs to be an algebra.
const CompositionRule *composition_algebra(Declarations *declarations, const Syntax *name);

// fragment.c

bool fragment_is_distribution(const char *name);
// Whether a value that calls the name would get a builtin or a distribution.
bool fragment_is_built_in(const char *name);
// A call of a family or combinator, whose arguments are literals.
const Kernel *fragment_fixed_law(Declarations *declarations, const Syntax *call);
bool fragment_check_prior(Declarations *declarations, const Syntax *call);
// A line of a `composition` body, whose parameters are numbers or else vectors.
bool fragment_definition(Declarations *declarations, const Syntax *line, bool takes_vector,
                         RuleDefinition *definition);
// Maps each static parameter of the program to its argument.
bool fragment_statics(Declarations *declarations, const ProgramSymbol *symbol,
                      const Syntax *arguments, Map *statics);

// expression.c

// A lasting copy, with what follows from its parts filled in.
const Morphism *morphism_make(Declarations *declarations, Morphism morphism);
const Morphism *morphism_check(Declarations *declarations, const Syntax *syntax);
// The same, for what is built on: anything but a chart.
const Morphism *morphism_check_part(Declarations *declarations, const Syntax *syntax);
// The same, for a tensor. `owner` names what needs one.
const Morphism *morphism_check_tensor(Declarations *declarations, const Syntax *syntax,
                                      const char *owner);
MorphismList morphism_list_of(Arena *arena, const Morphism *morphism);
bool morphism_count_fits(Declarations *declarations, const Syntax *callee, const char *noun,
                         size_t wanted, size_t found);
// Whether it can be read at those sides.
bool morphism_sizes_fit(Declarations *declarations, Span span, const Morphism *morphism,
                        Side domain, Side codomain);

// transformation.c

// Whether the expression is one, and so no morphism.
bool is_transformation(Declarations *declarations, const Syntax *syntax);
const Transformation *transformation_check(Declarations *declarations, const Syntax *syntax);
// Makes the rule and the sides of `changed` those that the transformation gives.
bool transformation_apply(Declarations *declarations, const Transformation *transformation,
                          Span span, Morphism *changed);

// contraction.c

void declare_contraction(Declarations *declarations, const Syntax *syntax);
const Morphism *contraction_call(Declarations *declarations, const Contraction *contraction,
                                 const Syntax *call);

// kernel.c

#define KERNEL_NETWORK_OPTIONS                                                                     \
    "param_source hidden_dim n_layers rank temperature weights prior_scale"

#define KERNEL_PROCESS_OPTIONS "length_scale kernel"

// Fills in the family and network of a kernel with an initializer, or else its fixed law or grid.
bool kernel_read(Declarations *declarations, Declared *declared);
// False if it is a GP with arguments or an amplitude.
bool kernel_lacks_keywords(Declarations *declarations, const Syntax *syntax);

// One file each.

// NULL unless a network gives the parameters of the family, which then becomes the variant that it
// gives.
const HeadRange *heads_find(const Family **family);
// What the names of a `morphism` declaration stand for.
const Morphism *role_read(Declarations *declarations, const Syntax *syntax);
// Reads `over` and `iid`.
bool role_read_axes(Declarations *declarations, Declared *declared);
void declare_replicated(Declarations *declarations, const Syntax *syntax);
const Network *network_read(Declarations *declarations, const Declared *declared, bool is_function);
bool wiring_read(Declarations *declarations, const Syntax *syntax, Contraction *contraction);
// A call of a keyword, such as `fan`; else of a contraction or a program.
const Morphism *morphism_check_call(Declarations *declarations, const Syntax *call);
const Morphism *morphism_check_method(Declarations *declarations, const Syntax *syntax);
const Morphism *morphism_check_chart(Declarations *declarations, const Syntax *call);
// A program's name, or a call that gives it statics and arguments.
const Morphism *morphism_check_program(Declarations *declarations, const ProgramSymbol *symbol,
                                       const Syntax *syntax);
