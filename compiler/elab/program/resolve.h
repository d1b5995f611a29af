// Resolution: from a program's syntax to its steps. It reports unknown, repeated and misplaced
// names, and goes on after each error.
#pragma once

#include "elab/program/program.h"

// One reading of a program's text: the entry itself, or a sub-program where it is drawn from.
struct Frame {
    const ProgramSymbol *symbol;
    Frame *caller;
    Map statics;
    Map names;            // by the text that this program uses
    const char *prefix;   // what its bindings are renamed with: "" or `pattern$`
    Map returned;         // the names that its returned locals take instead
    Map observed;         // the names that it observes, which are renamed even where read earlier
    const Object *domain; // of a sub-program, only once a link has asked for it
    const Object *codomain;
    Steps bare_arguments; // what was passed for the factors of a sub-program's domain
    Map entries;          // of a cell: the inputs that are one position of the scanning program's
    size_t link_count;    // the names that its chains have made
    bool is_cell;
    bool has_domain; // its names include the factors of its domain, though it has no parameters
};

typedef struct Binder Binder;

struct Binder {
    const char *text;
    Name *name;
    const Binder *outer;
};

// Where the next step goes.
typedef struct {
    Steps *steps;
    WrittenScan *scan; // the innermost one, or NULL
    bool in_block;     // that is itself in that scan
    bool is_hoisting;  // the step is written in a block, and moves in front of it
} Place;

typedef struct {
    Program *program;
    Arena *arena;
    Diagnostics *diagnostics;
    Frame *frame;
    Place place;
    const Binder *binders;      // of the factors and lambdas around the current value
    size_t nesting;             // blocks and sub-programs around the current step
    size_t depth;               // operations around the current value
    size_t size;                // operations resolved so far
    size_t lambda_nesting;      // named lambdas being applied
    VECTOR(Name *) block_names; // bound by the blocks that are open
    Map renamed;                // by their new texts
    bool is_checking_lambda;    // at its definition, where it may introduce no host data
    bool has_lost_binding;      // a step that did not parse may have bound anything
} Resolver;

// names.c

// Without making a free name: NULL if the text is unbound.
Name *resolve_lookup(const Resolver *resolver, const char *text);
// What a binding of the frame is called once its program is inlined.
const char *resolve_renamed(const Resolver *resolver, const Frame *frame, const char *text);
// A mention. NULL after an error.
Name *resolve_read(Resolver *resolver, const char *text, Span span);
// False in a computation, and in the pieces of a program that stand in other declarations.
bool resolve_is_in_program(const Resolver *resolver);
// Reports that a step which moves out of a block reads one of the block's names.
void resolve_refuse_block_name(Resolver *resolver, const char *text, Span span);
Frame *resolve_entry_frame(const Resolver *resolver);
// That of the innermost cell, or else of the entry: whichever the current steps are inlined into.
Frame *resolve_inlining_frame(const Resolver *resolver);
// Notes that the program observes the input, here or in a program that it calls.
void resolve_note_observed(Resolver *resolver, Name *name);
// An input of the entry that the morphism `owner` reads under a name of its own making. NULL after
// an error.
Name *resolve_implied_input(Resolver *resolver, const char *text, const char *owner, Span span);
// Whether the current program may bind the text; if not, it says why.
bool resolve_may_bind(Resolver *resolver, const Syntax *syntax);
// Always gives a name. After an error it is one that nothing can mention.
Name *resolve_bind(Resolver *resolver, const Syntax *syntax, NameKind kind);
// Binds a name or each name of a tuple, so that its mentions fail in silence.
void resolve_bind_failed(Resolver *resolver, const Syntax *pattern);
// A program that the current one may draw from or call, or NULL.
const ProgramSymbol *resolve_find_program(const Resolver *resolver, const char *text);
// Whether the text names a declaration that has had its error, or a morphism, which cannot stand
// here and gets one now. If so the program is excused too.
bool resolve_excuse(Resolver *resolver, const char *text, Span span);
// "; did you mean `x`?" among the names bound lately.
const char *resolve_name_hint(const Resolver *resolver, const char *text);

// expression.c

Expression *expression_make(Resolver *resolver, ExpressionKind kind, Span span, size_t operands);
// In operations.
size_t expression_size(const Expression *expression);
Expression *expression_failed(Resolver *resolver, Span span);
Expression *expression_of_literal(Resolver *resolver, const QiecValue *value);
// One that reads the name whole; a failed one for NULL.
Expression *expression_of_name(Resolver *resolver, Name *name, Span span);
// The same, for the base of a subscript, which is not read whole.
Expression *expression_of_base(Resolver *resolver, Name *name, Span span);
// It copies the list.
Expression *expression_of_builtin(Resolver *resolver, const char *spelling, Expressions operands,
                                  Span span);
Expression *expression_fitted(Resolver *resolver, Expression *value, WrittenFit fit);
// The parts of a vector, end to end.
Expression *expression_joined(Resolver *resolver, Expressions parts, Span span);

// resolve_value.c

// Makes the text mean the name, or a new binder for NULL, until `binders` is put back.
Name *resolve_push_binder(Resolver *resolver, const Syntax *syntax, Name *name);
Expression *resolve_value(Resolver *resolver, const Syntax *syntax);
Expressions resolve_values(Resolver *resolver, const Syntax *list);
// The body of a lambda, or of the name of one, with a new binder for each of its `count` nested
// parameters.
Expression *resolve_lambda(Resolver *resolver, const Syntax *syntax, Name **binders, size_t count);
// `f(a)`, for a named lambda.
Expression *resolve_application(Resolver *resolver, const Name *lambda, const Syntax *call);

// resolve_construct.c

// Where types and other statics are read.
Scope resolve_scope(const Resolver *resolver);
Expression *resolve_construct(Resolver *resolver, const Syntax *syntax);
Expression *resolve_site(Resolver *resolver, const Syntax *call);

// resolve_parse.c

bool resolve_is_parse(const Resolver *resolver, const Syntax *value);
void resolve_parse(Resolver *resolver, const Syntax *step);
Expression *resolve_method(Resolver *resolver, const Syntax *syntax);

// resolve_builtin.c

bool resolve_is_builtin(const char *text);
Expression *resolve_function_call(Resolver *resolver, const Syntax *call);

// resolve_draw.c

Expression *resolve_draw_argument(Resolver *resolver, const Syntax *syntax);
// The first row of the family that a draw names. NULL after an error.
const Family *resolve_family(Resolver *resolver, const Syntax *callee);
// The row that has just these keywords. NULL after an error.
const Family *resolve_variant(Resolver *resolver, const Syntax *callee, const Syntax *arguments,
                              const Family *first);
// The first row that takes that many arguments, or else the first of all.
const Family *resolve_positional_variant(const Family *first, size_t count);
// The value of the argument that has the keyword, or NULL.
const Syntax *resolve_keyword(const Syntax *arguments, const char *keyword);
// Reports arguments that lack keywords, or whose keywords are not those of the `wanted` calls.
void resolve_refuse_keywords(Resolver *resolver, const Syntax *callee, const Syntax *arguments,
                             const char *wanted);
// Whether a step that gives one value binds one name, and has no statics and only its own options.
bool resolve_step_form(Resolver *resolver, const Syntax *step);
// The family, arguments and plate of a step. A block's prior is left without a plate. False after
// an error.
bool resolve_draw(Resolver *resolver, const Syntax *step, WrittenDraw *draw);

// resolve_plate.c

// The axis of an object, which the program then depends on. NULL after an error.
const QiecAxis *resolve_axis(Resolver *resolver, const Syntax *object);
// The axes that an option lists. False after an error.
bool resolve_axes(Resolver *resolver, const Syntax *option, QiecShape *axes);
bool resolve_names_axis(QiecShape axes, const QiecAxis *axis);
// Settles the axes that the annotation, `over` and `iid_over` fix. False after an error.
bool resolve_plate(Resolver *resolver, const Syntax *step, WrittenDraw *draw);

// resolve_step.c

void resolve_steps(Resolver *resolver, const Syntax *steps);
// `let f = x -> value`
void resolve_named_lambda(Resolver *resolver, const Syntax *step);
// Adds a step that binds `name`, which may be NULL.
Step *resolve_add_step(Resolver *resolver, StepKind kind, const Syntax *syntax, Name *name);
// Makes the next steps go in front of the blocks that are open, until `place` is put back.
void resolve_leave_blocks(Resolver *resolver);
// Enters a block or a sub-program. False, after an error, past the limit.
bool resolve_nest(Resolver *resolver, Span span);
// Whether a list of arguments has the length wanted; if not, it says so.
bool resolve_count_fits(Resolver *resolver, const Syntax *callee, const char *noun, size_t wanted,
                        size_t found);
Name *resolve_result(Resolver *resolver, const Syntax *name);

// resolve_observe.c

void resolve_observe(Resolver *resolver, const Syntax *step);
// Adds an `observe` whose draw is resolved already. False after an error.
bool resolve_observation(Resolver *resolver, const Syntax *step, WrittenObserve *observe);

// resolve_header.c

// False if the body cannot be understood without it.
bool resolve_header(Resolver *resolver);
// Once the steps are resolved, since a finite factor is an input only if a link reads it.
void resolve_list_domain_inputs(Resolver *resolver);
void resolve_codomain(Resolver *resolver);

// resolve_type.c

// The type of a typed parameter, or NULL after an error.
const QiecType *resolve_type(Resolver *resolver, const Syntax *syntax, bool *nonnegative);
// The type of a bare parameter that names a factor of the domain.
const QiecType *resolve_factor_type(Resolver *resolver, const Object *factor, Span span);

// resolve_subprogram.c

void resolve_subprogram(Resolver *resolver, const Syntax *step, const ProgramSymbol *callee);
// Gives the value to the parameter at that position of the frame, which is not yet the current one.
void resolve_pass_argument(Resolver *resolver, Frame *frame, size_t position, Expression *value);

// resolve_static.c

bool static_is_morphism(const Syntax *parameter);
// What a static argument stands for, checked against its parameter. NULL after an error.
const Static *resolve_static(Resolver *resolver, const Frame *callee, const Syntax *parameter,
                             const Syntax *argument);

// resolve_call.c

void resolve_call(Resolver *resolver, const Syntax *step);
bool resolve_is_traverse(const Resolver *resolver, const Syntax *call);
// The lambda of a `traverse`, whose body is a call. NULL after an error.
const Syntax *resolve_traversal(Resolver *resolver, const Syntax *call);

// One file each.

void resolve_marginalize(Resolver *resolver, const Syntax *step);
// Notes that scans run along the first axes of the name. A factor of a domain gains those axes.
void resolve_as_sequence(Resolver *resolver, Name *name, size_t time_rank);
