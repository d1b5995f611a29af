// The stages of one program, and the computation that they make.
#include "elab/program/program.h"

#include "elab/program/cell.h"
#include "elab/program/emit.h"
#include "elab/program/extent.h"
#include "elab/program/host.h"
#include "elab/program/resolve.h"
#include "elab/program/review.h"

bool program_has_failed(const Program *program) {
    return program->is_excused || program->diagnostics->error_count > program->errors_before;
}

bool program_spend(Program *program, Span span, size_t size) {
    bool fits = inlining_spend(program->declarations, span, size);
    program->is_excused |= !fits;
    program->is_halted |= !fits;
    return fits;
}

const QiecVariable *name_define(Program *program, Name *name, const QiecType *type) {
    name->variable = qiec_variable(program->builder, name->span, name->text, type);
    name->variable->doc = name->step != NULL ? name->step->doc : NULL;
    while (program->names_by_slot.count < name->variable->slot) {
        VECTOR_PUSH(program->arena, &program->names_by_slot, NULL);
    }
    VECTOR_PUSH(program->arena, &program->names_by_slot, name);
    return name->variable;
}

Name *name_of_value(const Program *program, const QiecValue *value) {
    bool is_named =
        value->kind == VALUE_VARIABLE && value->variable->slot < program->names_by_slot.count;
    return is_named ? program->names_by_slot.items[value->variable->slot] : NULL;
}

bool name_is_input(const Name *name) {
    return name->kind == NAME_FREE || name->kind == NAME_HEADER;
}

bool name_stands_for_factor(const Name *name) {
    return name->kind == NAME_HEADER ? !name->input.in_header
                                     : name->kind == NAME_FREE && name->domain_factor != NULL;
}

Name *name_whole(Name *name) {
    while (name->whole != NULL) {
        name = name->whole;
    }
    return name;
}

const QiecType *vector_type(Arena *arena, const QiecAxis *axis) {
    return qiec_tensor_type(arena, ELEMENT_REAL, qiec_shape_of(arena, axis));
}

Plate plate_of_type(const QiecType *type, size_t rank) {
    rank = rank < type->shape.rank ? rank : type->shape.rank;
    return (Plate){qiec_shape_slice(type->shape, 0, rank), type->shape.rank - rank};
}

static void resolve_results(Resolver *resolver, const Syntax *syntax) {
    Program *program = resolver->program;
    const Syntax *result = syntax->program.result;
    Map labels = {0};
    for (size_t i = 0; i < syntax_returned_count(syntax); i++) {
        const Syntax *name = syntax_returned_name(syntax, i);
        const Syntax *item = result->kind == SYNTAX_TUPLE ? result->items[i] : result;
        const char *label = item->kind == SYNTAX_PAIR ? item->pair.name->text : NULL;
        if (label != NULL && map_get(&labels, label) != NULL) {
            diagnose_error(program->diagnostics, item->span, "repeated-name",
                           "the label `%s` is given twice", label);
        } else if (label != NULL) {
            map_put(program->arena, &labels, label, item);
        }
        VECTOR_PUSH(program->arena, &program->results,
                    (WrittenResult){label, resolve_result(resolver, name), name->span});
    }
}

static void resolve_program(Program *program, const ProgramSymbol *symbol, Map statics,
                            size_t nesting) {
    Frame frame = {.symbol = symbol, .statics = statics, .prefix = ""};
    Resolver resolver = {.program = program,
                         .arena = program->arena,
                         .diagnostics = program->diagnostics,
                         .frame = &frame,
                         .place.steps = &program->steps,
                         .nesting = nesting};
    if (!resolve_header(&resolver)) {
        return;
    }
    resolve_steps(&resolver, symbol->syntax->program.steps);
    if (symbol->is_marginal_cell) {
        cell_check_marginal(&resolver, &program->steps);
    } else {
        resolve_results(&resolver, symbol->syntax);
    }
    resolve_list_domain_inputs(&resolver);
    program->codomain = frame.codomain;
}

// A returned real vector or square matrix of open extent takes the width of a `Real` codomain.
static void fit_result_to_codomain(Program *program, const QiecType *type) {
    const Object *codomain = program->codomain;
    QiecShape shape = type->shape;
    if (codomain != NULL && codomain->kind == OBJECT_REAL && type->element == ELEMENT_REAL &&
        (shape.rank == 1 ||
         (shape.rank == 2 && qiec_axis_same_extent(shape.items[0], shape.items[1]))) &&
        extent_is_solvable(program, shape.items[0])) {
        extent_unify(program, extent_use(program, codomain->axis), shape.items[0]);
    }
}

static void emit_results(Program *program) {
    QiecComputation *computation = program->computation;
    size_t count = program->results.count;
    const QiecValue **values = ARENA_ARRAY(program->arena, const QiecValue *, count);
    for (size_t i = 0; i < count; i++) {
        const WrittenResult *result = &program->results.items[i];
        values[i] = qiec_reference(program->builder, result->span, result->name->variable);
        VECTOR_PUSH(program->arena, &computation->results,
                    (QiecResult){result->label, result->name->variable});
    }
    const QiecValue *whole =
        count == 1 ? values[0]
                   : qiec_tuple(program->builder, computation->span, (QiecValues){values, count});
    if (whole != NULL) {
        computation->result_type = whole->type;
        fit_result_to_codomain(program, whole->type);
    }
}

typedef struct {
    const QiecInstance *instance;
    bool is_performed;
} Sought;

static void seek_instance(const QiecTerm *term, void *context) {
    Sought *sought = context;
    sought->is_performed |= term->instance == sought->instance ||
                            (term->kind == TERM_CALL &&
                             qiec_instances_have(term->call->callee->row.listed, sought->instance));
}

void program_find_row(Declarations *declarations, QiecComputation *computation) {
    static const char *const STANDARD[] = {"random", "score", "params"};
    for (size_t i = 0; i < COUNT_OF(STANDARD); i++) {
        const Symbol *symbol = core_lookup(declarations, SPACE_INSTANCE, STANDARD[i]);
        Sought sought = {symbol != NULL ? symbol->meaning : NULL, false};
        if (sought.instance != NULL) {
            qiec_walk_terms(&computation->body, seek_instance, &sought);
        }
        if (sought.is_performed) {
            VECTOR_PUSH(declarations->arena, &computation->row.listed, sought.instance);
        }
    }
}

static void finish_computation(Program *program) {
    QiecComputation *computation = program->computation;
    emit_results(program);
    extent_finish(program);
    VECTOR_EACH (name, &program->domain_inputs) {
        if ((*name)->is_listed) {
            VECTOR_PUSH(program->arena, &computation->parameters, (*name)->input);
        }
    }
    VECTOR_EACH (name, &program->inputs) {
        if (!(*name)->is_domain_input) {
            VECTOR_PUSH(program->arena, &computation->parameters, (*name)->input);
        }
    }
    VECTOR_EACH (extent, &computation->extents) {
        VECTOR_PUSH(program->arena, &computation->binders,
                    (QiecBinder){extent->axis->binder, {.kind = SORT_NAT}});
    }
    program_find_row(program->declarations, computation);
    computation->slot_count = program->builder->slot_count;
}

Program program_open(Declarations *declarations) {
    Arena *arena = declarations->arena;
    Diagnostics *diagnostics = declarations->diagnostics;
    return (Program){declarations, arena, diagnostics,
                     ARENA_MAKE(arena, QiecBuilder, .arena = arena, .diagnostics = diagnostics),
                     .errors_before = diagnostics->error_count};
}

bool program_find_observed(Declarations *declarations, const ProgramSymbol *symbol, Map statics,
                           size_t nesting, Texts *observed) {
    Program program = program_open(declarations);
    resolve_program(&program, symbol, statics, nesting);
    *observed = program.observed;
    return !program_has_failed(&program);
}

static void type_program(Program *program, const ProgramSymbol *symbol) {
    program->computation =
        ARENA_MAKE(program->arena, QiecComputation, .name = symbol->name,
                   .doc = symbol->syntax->doc, .span = symbol->syntax->program.name->span);
    host_infer(program);
    Emitter emitter = {program, program->arena, program->diagnostics, program->builder,
                       .body = &program->computation->body};
    emit_steps(&emitter, &program->weight_steps);
    emit_steps(&emitter, &program->steps);
    if (!program_has_failed(program) && !symbol->is_marginal_cell) {
        finish_computation(program);
        review_group_locality(program);
    }
}

static void elaborate_program(Declarations *declarations, ProgramSymbol *symbol) {
    Program program = program_open(declarations);
    resolve_program(&program, symbol, (Map){0}, 0);
    review_labels(&program);
    bool is_resolved = !program_has_failed(&program);
    size_t before_typing = declarations->diagnostics->list.count;
    type_program(&program, symbol);
    symbol->latent_weights = program.latent_weights;
    symbol->observed = program.observed;
    if (program_has_failed(&program)) {
        symbol->failed = !is_resolved || !cell_hold_errors(declarations, symbol, before_typing);
    } else if (!symbol->is_marginal_cell) {
        review_names(&program);
        symbol->computation = program.computation;
        symbol->times = extent_list_times(&program);
    }
}

bool program_takes_morphism(const ProgramSymbol *symbol) {
    SYNTAX_EACH (parameter, symbol->syntax->program.statics) {
        if (static_is_morphism(parameter)) {
            return true;
        }
    }
    return false;
}

const QiecComputation *program_callable(Declarations *declarations, Diagnostics *diagnostics,
                                        const ProgramSymbol *symbol, const Syntax *name) {
    if (symbol->is_marginal_cell) {
        cell_refuse_marginal(diagnostics, name);
    } else if (symbol->computation == NULL && !symbol->failed &&
               !cell_release_errors(declarations, symbol)) {
        diagnose_error(diagnostics, name->span, "call-target",
                       "`%s` has a `Mor` parameter, so it can only be drawn from", name->text);
    }
    return symbol->computation;
}

void declare_program(Declarations *declarations, const Syntax *syntax) {
    Arena *arena = declarations->arena;
    const Syntax *name = syntax->program.name;
    if (core_lookup(declarations, SPACE_COMPUTATION, name->text) != NULL) {
        diagnose_error(declarations->diagnostics, name->span, "repeated-declaration",
                       "`%s` is also the name of a computation", name->text);
        return;
    }
    if (!declarations_claim(declarations, name, "program")) {
        return;
    }
    ProgramSymbol *symbol = ARENA_MAKE(arena, ProgramSymbol, .name = name->text, .syntax = syntax,
                                       .position = declarations->program_names.count,
                                       .is_marginal_cell = cell_is_marginal(syntax));
    if (!program_takes_morphism(symbol)) {
        elaborate_program(declarations, symbol);
    }
    if (symbol->computation != NULL) {
        VECTOR_PUSH(arena, &declarations->module->computations, symbol->computation);
    }
    map_put(arena, &declarations->programs, name->text, symbol);
    VECTOR_PUSH(arena, &declarations->program_names, name->text);
}
