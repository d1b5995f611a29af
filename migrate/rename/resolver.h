// What the walks of the syntax tree share. They follow the elaborator's rules of scope, but see
// every declaration as it is written, once, even one that is never elaborated.
#pragma once

#include "base/map.h"
#include "migrate/rename/bindings.h"

typedef enum {
    NAMES_OBJECT,
    NAMES_CALLABLE, // programs, morphisms, deductions, encoders and decoders
    NAMES_COMPUTATION,
    NAMES_SCHEMA,
    NAMES_CATEGORY,
    NAMES_SORT,
    NAMES_INDEX, // the constructors of all sorts
    NAMES_FAMILY,
    NAMES_CONSTRUCTOR,
    NAMES_EFFECT,
    NAMES_INSTANCE,
    NAMES_HANDLER,
    NAMES_SIGNATURE,
    NAMES_RELATION,
    NAMES_STATIC,
    NAMES_ROW,
    NAMES_LOCAL,
    NAMES_UNREAD, // nothing can refer to these
} Names;

enum { NAMES_COUNT = NAMES_UNREAD + 1 };

// What an owner has its own names for.
typedef enum { MEMBER_SYMBOL, MEMBER_RULE, MEMBER_SORT, MEMBER_EDGE } Members;

typedef VECTOR(Binding *) Bindings;

// The names of a program or a morphism expression, some of which it leaves to whoever uses it.
typedef struct Free {
    Map by_name;
    Bindings unbound; // that a draw from it reads where it stands
    Bindings seen;    // that it observes, which a scan's cell does in the scanning program
    const QiecComputation *computation;
} Free;

typedef struct {
    Names names;
    const char *name;
    Binding *hidden;
} Shadow;

typedef struct {
    Arena *arena;
    Map computations; // of the compiled module
    Map spaces[NAMES_COUNT];
    Map members;
    VECTOR(Shadow) shadows;
    Mentions mentions;
    size_t binding_count;
    size_t position; // of the declaration in hand; SIZE_MAX for one that sees all others
    Free *free;      // of the program or expression in hand, or NULL
} Resolver;

// scopes.c. Each function that takes a name does nothing for anything else, NULL included.

Binding *binding_root(Binding *binding);
void binding_join(Binding *binding, Binding *other);
Binding *binding_make(Resolver *resolver, const char *name, Span span, const char *noun);
// `binding` may be NULL. It gives that back.
Binding *mention_add(Resolver *resolver, const Syntax *name, Binding *binding);

// Until the scope is left. `syntax` is the declaration.
Binding *names_declare(Resolver *resolver, Names names, const Syntax *name, const char *noun,
                       const Syntax *syntax);
// The first mention declares it.
Binding *names_declare_once(Resolver *resolver, Names names, const Syntax *name, const char *noun);
static inline size_t scope_enter(const Resolver *resolver) {
    return resolver->shadows.count;
}
void scope_leave(Resolver *resolver, size_t scope);
Binding *names_find(const Resolver *resolver, Names names, const char *name);
// It also knows the names that declarations generate, and gives NULL for those.
Binding *names_refer(Resolver *resolver, Names names, const Syntax *name);
// To a name or each in a list.
void names_refer_all(Resolver *resolver, Names names, const Syntax *syntax);

// `owner` may be NULL. With a noun, the first mention declares it.
Binding *member_find(const Resolver *resolver, const Binding *owner, Members members,
                     const char *name);
Binding *member_refer(Resolver *resolver, const Binding *owner, Members members, const Syntax *name,
                      const char *noun);

// The value of the option, or NULL.
const Syntax *option_of(const Syntax *options, const char *key);

// values.c

void walk_object(Resolver *resolver, const Syntax *object);
void walk_value(Resolver *resolver, const Syntax *value);
// Whether that argument of a call is the word for a map, as `Exp` is in `Transformed(base, Exp)`.
bool is_bijector(const Syntax *call, size_t position);
// A local, or in a program or expression a name that it binds or leaves free.
Binding *read_name(Resolver *resolver, const Syntax *name);
// The name in the free names in hand, made there if it is new.
Binding *free_name(Resolver *resolver, const char *name, Span span);

// programs.c

void walk_program(Resolver *resolver, const Syntax *program);
// Of a draw or a prior.
void walk_argument(Resolver *resolver, const Syntax *argument);
// Joins it, unless it is NULL, with the same name here.
void share_name(Resolver *resolver, Binding *name);
// What a program that is called with so many arguments passes on.
void share_inputs(Resolver *resolver, const Binding *callee, size_t given);
// An object or a morphism that is given to a program, which may be NULL.
void walk_static_argument(Resolver *resolver, const Binding *template, size_t position,
                          const Syntax *argument);

// morphisms.c
void walk_morphism_declaration(Resolver *resolver, const Syntax *syntax);

// core.c

void declare_core(Resolver *resolver, const Syntax *syntax);
void walk_core(Resolver *resolver, const Syntax *syntax);
void walk_type(Resolver *resolver, const Syntax *type);
void walk_action(Resolver *resolver, const Syntax *action);
void walk_construction(Resolver *resolver, const Syntax *construction);

// grammars.c

void declare_deduction_names(Resolver *resolver, const Syntax *deduction);
// Those that the value of a `define` or an `export` lists, if it is a parser.
void declare_parser_names(Resolver *resolver, const Syntax *value);
void walk_grammar(Resolver *resolver, const Syntax *syntax);
void walk_parser(Resolver *resolver, const Syntax *call);

// structures.c: signatures with all that is over them, and relations.

void declare_signature_names(Resolver *resolver, const Syntax *signature);
void walk_structure(Resolver *resolver, const Syntax *syntax);
