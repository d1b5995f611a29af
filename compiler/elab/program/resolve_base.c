// The leaves of a tree of combinators: families, kernels and names of distributions. Also the two
// places where a tree starts, which are a step and a value.
#include <string.h>

#include "elab/program/extent.h"
#include "elab/program/link.h"
#include "elab/program/resolve_law.h"

void law_add_argument(LawReader *reader, Expression *argument, LawSlot slot) {
    slot.depth += reader->depth;
    VECTOR_PUSH(reader->resolver->arena, &reader->law->arguments, argument);
    VECTOR_PUSH(reader->resolver->arena, &reader->law->slots, slot);
}

// The first name that the argument reads, or NULL.
static const Syntax *name_in(const Syntax *syntax) {
    const Syntax *found = NULL;
    for (size_t i = 0; syntax->kind == SYNTAX_ARRAY && found == NULL && i < syntax->count; i++) {
        found = name_in(syntax->items[i]);
    }
    bool is_name = syntax->kind == SYNTAX_SUBSCRIPT ||
                   (syntax->kind == SYNTAX_NAME && !text_among(syntax->text, "true false"));
    return is_name ? syntax : found;
}

Expression *law_read_argument(LawReader *reader, const Syntax *syntax) {
    Resolver *resolver = reader->resolver;
    const Syntax *name = reader->is_fixed ? name_in(syntax) : NULL;
    if (name != NULL) {
        diagnose_error(
            resolver->diagnostics, name->span, "kernel-argument",
            "a kernel's arguments are literals; to use a name, write the call in the step");
        return expression_failed(resolver, syntax->span);
    }
    return reader->has_keywords ? resolve_draw_argument(resolver, syntax)
                                : resolve_value(resolver, syntax);
}

static const Composition *add_row(LawReader *reader, const Family *row,
                                  Expression *const *arguments) {
    for (size_t i = 0; i < row->parameter_count; i++) {
        bool is_below_next = i + 1 < row->parameter_count &&
                             text_equal(row->support.lower, row->parameters[i].name) &&
                             text_equal(row->support.upper, row->parameters[i + 1].name);
        law_add_argument(
            reader, arguments[i],
            (LawSlot){.parameter = row->parameters[i], .is_below_next = is_below_next});
    }
    const char *fault;
    return composition_make(reader->resolver->arena,
                            (Composition){.kind = COMPOSITION_ROW, .row = row}, &fault);
}

const Composition *law_read_family(LawReader *reader, const Syntax *callee,
                                   const Syntax *arguments) {
    Resolver *resolver = reader->resolver;
    const Family *row = resolve_family(resolver, callee);
    if (row != NULL) {
        row = reader->has_keywords ? resolve_variant(resolver, callee, arguments, row)
                                   : resolve_positional_variant(row, syntax_count(arguments));
    }
    if (row == NULL || !resolve_count_fits(resolver, callee, "argument", row->parameter_count,
                                           syntax_count(arguments))) {
        return NULL;
    }
    Expression **read = ARENA_ARRAY(resolver->arena, Expression *, row->parameter_count);
    for (size_t i = 0; i < row->parameter_count; i++) {
        read[i] = law_read_argument(
            reader, reader->has_keywords ? resolve_keyword(arguments, row->parameters[i].name)
                                         : arguments->items[i]);
    }
    return add_row(reader, row, read);
}

static const Composition *splice(LawReader *reader, const WrittenLaw *law) {
    for (size_t i = 0; i < law->arguments.count; i++) {
        law_add_argument(reader, law->arguments.items[i], law->slots.items[i]);
    }
    return law->tree;
}

// A GP is a MultivariateNormal of mean zero, whose covariance comes from the input `x`.
static const Composition *read_process(LawReader *reader, const Kernel *process, Span span) {
    Resolver *resolver = reader->resolver;
    Name *locations = resolve_read(resolver, "x", span);
    if (locations != NULL && !name_is_input(locations)) {
        diagnose_error(resolver->diagnostics, span, "repeated-name",
                       "a GP reads its locations from the input `x`, but a step binds that name; "
                       "rename the step's");
        return NULL;
    }
    Expression *mean = expression_make(resolver, EXPRESSION_FACTOR, span, 1);
    mean->axis = extent_use(resolver->program, process->grid);
    mean->name = ARENA_MAKE(resolver->arena, Name, .kind = NAME_BINDER, .text = "i", .span = span);
    mean->operands.items[0] =
        expression_of_literal(resolver, qiec_real(resolver->program->builder, span, 0));
    Expression *covariance = expression_make(resolver, EXPRESSION_COVARIANCE, span, 1);
    covariance->process = process;
    covariance->operands.items[0] = expression_of_name(resolver, locations, span);
    const Family *row = family_find("MultivariateNormal");
    Expression **arguments = ARENA_ARRAY(resolver->arena, Expression *, row->parameter_count);
    arguments[0] = mean;
    arguments[1] = covariance;
    return add_row(reader, row, arguments);
}

// The names in a prior are those of the program that draws from it.
static const Composition *read_declared(LawReader *reader, const Declared *declared, Span span) {
    const Kernel *kernel = declared->kernel;
    if (kernel == NULL) {
        LawReader prior = *reader;
        prior.has_keywords = true;
        size_t size_before = reader->resolver->size;
        const Composition *tree = law_read(&prior, declared->prior);
        return program_spend(reader->resolver->program, span, reader->resolver->size - size_before)
                   ? tree
                   : NULL;
    }
    if (kernel->grid != NULL) {
        return read_process(reader, kernel, span);
    }
    return program_spend(reader->resolver->program, span, kernel->size)
               ? splice(reader, kernel->law)
               : NULL;
}

// The call that a `let` bound the name to, perhaps through other names; or NULL.
static const Expression *bound_call(const Name *name) {
    const Expression *value = NULL;
    for (size_t links = 0; name != NULL && links < COMPOSITION_MOST_DEPTH; links++) {
        value = name->step != NULL && name->step->kind == STEP_LET ? name->step->value : NULL;
        name = value != NULL && value->kind == EXPRESSION_NAME ? value->name : NULL;
    }
    return value;
}

static const Composition *refuse_base(LawReader *reader, const Syntax *syntax) {
    diagnose_error(reader->resolver->diagnostics, syntax->span, "combinator-base",
                   "a distribution is wanted here: a call of a family or combinator, the name of a "
                   "kernel, or a name that `let` binds to such a call");
    return NULL;
}

// The arguments of the name's call are computed again, as those of the larger tree.
static const Composition *read_bound_name(LawReader *reader, const Syntax *syntax) {
    Resolver *resolver = reader->resolver;
    const Name *name = resolve_read(resolver, syntax->text, syntax->span);
    const Expression *call = bound_call(name);
    if (name == NULL || name->has_failed || (call != NULL && call->kind == EXPRESSION_FAILED)) {
        resolver->program->is_excused = true;
        return NULL;
    }
    if (call == NULL ||
        (call->kind != EXPRESSION_COMBINATION && call->kind != EXPRESSION_DISTRIBUTION)) {
        return refuse_base(reader, syntax);
    }
    if (!program_spend(resolver->program, syntax->span, expression_size(call))) {
        return NULL;
    }
    if (call->kind == EXPRESSION_COMBINATION) {
        return splice(reader, call->law);
    }
    // A wrong number of arguments is an error of the `let`.
    resolver->program->is_excused |= call->operands.count != call->family->parameter_count;
    return call->operands.count == call->family->parameter_count
               ? add_row(reader, call->family, call->operands.items)
               : NULL;
}

// A base is one law as it stands: it has no input to read, and no plate of its own.
static const Composition *read_morphism(LawReader *reader, const Syntax *syntax,
                                        const Morphism *morphism) {
    const Declared *declared = morphism_is_declared(morphism) ? morphism->declared : NULL;
    bool is_fixed = declared != NULL && declared->kernel != NULL && declared->kernel->grid == NULL;
    bool reads_names =
        declared != NULL && !is_fixed && (declared->kernel != NULL || declared->prior != NULL);
    const char *fault = NULL;
    if (!is_fixed && !reads_names) {
        fault = "is not a fixed law, a GP or a parameter with a prior";
    } else if (reads_names && !resolve_is_in_program(reader->resolver)) {
        fault = "reads the names of a program, and this is outside one";
    } else if (declared->over.rank + declared->iid.rank > 0) {
        fault = "has `over` or `iid`, which a combinator would drop";
    }
    if (fault != NULL) {
        diagnose_error(reader->resolver->diagnostics, syntax->span, "combinator-base",
                       "`%s` cannot be the base of a combinator: it %s", syntax->text, fault);
        return NULL;
    }
    return read_declared(reader, declared, syntax->span);
}

const Composition *law_read(LawReader *reader, const Syntax *syntax) {
    Resolver *resolver = reader->resolver;
    if (syntax->kind == SYNTAX_CALL) {
        return law_read_call(reader, syntax->call.name, syntax->call.arguments);
    }
    if (syntax->kind != SYNTAX_NAME) {
        return refuse_base(reader, syntax);
    }
    if (resolve_lookup(resolver, syntax->text) != NULL) {
        return read_bound_name(reader, syntax);
    }
    const Morphism *morphism = resolve_find_morphism(resolver, syntax->text);
    if (morphism != NULL) {
        return read_morphism(reader, syntax, morphism);
    }
    return resolve_excuse(resolver, syntax->text, syntax->span) ? NULL
                                                                : refuse_base(reader, syntax);
}

// What stands for the family until the arguments have types.
static const Family *outline(Arena *arena, const WrittenLaw *law, const char *name) {
    FamilyParameter *parameters = ARENA_ARRAY(arena, FamilyParameter, law->slots.count);
    for (size_t i = 0; i < law->slots.count; i++) {
        parameters[i] = law->slots.items[i].parameter;
    }
    char *event = ARENA_ARRAY(arena, char, law->tree->rank + 1);
    memset(event, 'A', law->tree->rank);
    return ARENA_MAKE(arena, Family, .name = name, .parameters = parameters,
                      .parameter_count = law->slots.count, .event = event);
}

// A lone family stays a plain call of it.
static bool finish_drawn(LawReader *reader, const Composition *raw, const char *name,
                         WrittenDraw *draw) {
    Arena *arena = reader->resolver->arena;
    WrittenLaw *law = reader->law;
    if (raw == NULL) {
        return false;
    }
    draw->arguments = law->arguments.items;
    if (raw->kind == COMPOSITION_ROW) {
        draw->family = raw->row;
        return true;
    }
    const char *fault = NULL;
    law->tree = composition_wrap(arena, (Composition){.kind = COMPOSITION_NORMALIZE}, raw, &fault);
    if (law_report(reader, law->span, law->tree, fault) == NULL) {
        return false;
    }
    draw->law = law;
    draw->family = outline(arena, law, name);
    return true;
}

static LawReader open_reader(Resolver *resolver, Span span) {
    return (LawReader){.resolver = resolver,
                       .law = ARENA_MAKE(resolver->arena, WrittenLaw, .span = span),
                       .has_keywords = true};
}

bool resolve_drawn_law(Resolver *resolver, const Syntax *step, WrittenDraw *draw) {
    const Syntax *callee = step->draw.callee;
    LawReader reader = open_reader(resolver, callee->span);
    return finish_drawn(&reader, law_read_call(&reader, callee, step->draw.arguments), callee->text,
                        draw);
}

bool resolve_declared_law(Resolver *resolver, const Morphism *morphism, Span span,
                          WrittenDraw *draw) {
    LawReader reader = open_reader(resolver, span);
    return finish_drawn(&reader, read_declared(&reader, morphism->declared, span), morphism->name,
                        draw);
}

Expression *resolve_law_value(Resolver *resolver, const Syntax *call) {
    WrittenLaw *law = ARENA_MAKE(resolver->arena, WrittenLaw, .span = call->call.name->span);
    law->tree = law_read(&(LawReader){.resolver = resolver, .law = law}, call);
    if (law->tree == NULL) {
        return NULL;
    }
    Expression *value = expression_make(resolver, EXPRESSION_COMBINATION, call->span, 0);
    value->law = law;
    value->operands = (Expressions){law->arguments.items, law->arguments.count};
    return value;
}
