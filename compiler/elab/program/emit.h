// Typing: from resolved steps to QIEC terms. A value that fails is NULL, and has had its error.
#pragma once

#include "elab/program/program.h"
#include "qiec/typing.h"

// Where terms go: the program's body, or that of a block.
typedef struct {
    Program *program;
    Arena *arena;
    Diagnostics *diagnostics;
    QiecBuilder *builder;
    QiecBody *body;
    bool in_block;
    const QiecAxis *group; // of the innermost block, if it is grouped
    bool lists_factors;    // its `over` is a list, so `via` needs a map for each factor
    // The groups of the blocks around it that it matches by position, which are as good as it.
    QiecShape same_groups;
} Emitter;

// emit.c

void emit_steps(Emitter *emitter, const Steps *steps);
void emit_term(Emitter *emitter, QiecTerm term);
// Binds a value under a name of the compiler's, and gives a reference to it.
const QiecValue *emit_temporary(Emitter *emitter, const char *name, const QiecValue *value);

// emit_value.c

// A whole value, typing the host data that it is the first to use. `plate` may be NULL.
const QiecValue *emit_value(Program *program, const Expression *value, Plate *plate);
// A literal, or a list of them, as the element that is wanted, if that loses nothing. Any other
// value is left as it is.
const QiecValue *emit_literal_as(QiecBuilder *builder, const QiecValue *value, QiecElement element);

// emit_typed.c

// A whole value, in which literals, sites and empty lists take the type that is wanted, if any. It
// may still be of another.
const QiecValue *emit_expected(Program *program, const Expression *value, const QiecType *wanted);
// What `value` is if it has the type; a free name gets the type. `what` names the place, for
// the error.
const QiecValue *emit_typed(Program *program, const Expression *value, const QiecType *type,
                            const char *what);
// The same, for an expression that has been built.
const QiecValue *emit_fitted(Program *program, const Expression *value, const QiecValue *built,
                             const QiecType *type, const char *what);

// emit_law.c

typedef struct {
    const Family *family;
    QiecElement element; // of its draws, and so of its point masses
    // The axes of an outermost Independent, which the family leaves to the plate.
    size_t plated_rank;
} SettledLaw;

// An argument of a step is NULL if it is host data without a type yet. False after an error.
bool law_settle(Program *program, const WrittenLaw *law, const QiecValue *const *arguments,
                bool is_step, SettledLaw *settled);
// The value of a point mass, as the Real that the family takes.
const QiecValue *law_place_point(Program *program, const QiecValue *value, QiecElement element);
// An EXPRESSION_COMBINATION, whose operands are built already.
const QiecValue *emit_combination(Program *program, const Expression *value,
                                  const QiecValue **operands);

// emit_network.c

// An EXPRESSION_NETWORK that is a function's.
const QiecValue *emit_function(Program *program, const Expression *value);
// The arguments of a draw through a learned kernel. False after an error.
bool emit_heads(Emitter *emitter, const WrittenDraw *draw, const QiecValue **arguments);

// emit_draw.c

// A draw is built in stages, between which a grouped block reads arguments at each row's group.
typedef struct {
    const WrittenDraw *written;
    const QiecValue **arguments;
    size_t count;
    QiecDraw draw;
    SettledLaw law; // zero for a plain call of a family
    bool knows_event;
} DrawStages;

// Types the arguments and settles the plate. `via` are met at the first argument over `group`.
bool draw_begin(Emitter *emitter, const WrittenDraw *written, Expressions via, DrawStages *stages);
// Gives the type of what is drawn.
const QiecType *draw_finish(Emitter *emitter, DrawStages *stages);
size_t draw_own_rank(const DrawStages *stages, size_t argument);

// emit_group.c

// The position in `part` of each position of the product `whole`, or NULL if some factor of `part`
// is not one of its factors.
const QiecValue *group_projection(Emitter *emitter, Span span, const QiecAxis *whole,
                                  const QiecAxis *part);
// Reads a value over the block's groups at the group of each row, and leaves any other as it is.
// `flat` keeps the one map that several of `via` make, and starts as NULL.
const QiecValue *group_gather(Emitter *emitter, const QiecValue *value, size_t own_rank,
                              const QiecDraw *draw, QiecValues via, const QiecValue **flat);
// Whether the value's first axis comes from two different objects of one extent.
bool group_joins_objects(const Program *program, const QiecValue *value);

// emit_flow.c

// An EXPRESSION_FITTED.
const QiecValue *emit_fit(Program *program, const Expression *fitted);
// What `value` is, if it has that many time axes before those of `entry`. A free name gets them.
const QiecValue *emit_scanned(Program *program, const Expression *value, size_t time_rank,
                              const QiecType *entry);
// Whether two variables have one first axis; if not, it says so.
bool emit_same_length(Program *program, Span span, const QiecValue *first, const QiecValue *other);
// A list if they have one type, and else a tuple.
const QiecValue *emit_bundle(Program *program, Span span, QiecValues results);
const QiecValue *emit_zip(Program *program, Span span, QiecValues sequences);

// constant.c

// Reports a value that is known already, and breaks the constraint. `what` names it.
bool constant_fits(Program *program, const QiecValue *value, Constraint constraint, size_t own_rank,
                   const char *what);
// False unless it is a scalar that is known already.
bool constant_scalar(const Program *program, const QiecValue *value, double *number);
// Reports two that are known already, unless the first is the less. Either may be NULL.
bool constant_in_order(Program *program, const QiecValue *lower, const QiecValue *upper,
                       const char *lower_name, const char *upper_name);
bool constant_arguments_fit(Program *program, const Family *family, QiecValues arguments);

// emit_call.c

void emit_call(Emitter *emitter, const Step *step);
void emit_argument(Emitter *emitter, const Step *step);
// Whether the first extent is fixed; if not, it says so.
bool emit_may_traverse(Program *program, const QiecValue *items);

// One file each.

const QiecValue *emit_covariance(Program *program, const Expression *value);
void emit_observe(Emitter *emitter, const Step *step);
void emit_marginalize(Emitter *emitter, const Step *step);
void emit_scan(Emitter *emitter, const Step *step);
void emit_parse(Emitter *emitter, const Step *step);
