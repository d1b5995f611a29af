// The pieces of a program's syntax that stand in other declarations. Each is read as in a program
// that has no names, so that it means there what it means in a step.
#include "elab/morphism/checker.h"
#include "elab/program/emit.h"
#include "elab/program/resolve_law.h"

static Resolver open_resolver(Declarations *declarations) {
    Arena *arena = declarations->arena;
    Diagnostics *diagnostics = declarations->diagnostics;
    Program *program = ARENA_NEW(arena, Program);
    *program = program_open(declarations);
    const ProgramSymbol *symbol =
        ARENA_MAKE(arena, ProgramSymbol, .position = declarations->program_names.count);
    return (Resolver){.program = program,
                      .arena = arena,
                      .diagnostics = diagnostics,
                      .frame = ARENA_MAKE(arena, Frame, .symbol = symbol, .prefix = "")};
}

bool fragment_is_distribution(const char *name) {
    return family_find(name) != NULL || law_is_combinator(name);
}

bool fragment_is_built_in(const char *name) {
    return fragment_is_distribution(name) || resolve_is_builtin(name);
}

static const WrittenLaw *read_law(Declarations *declarations, const Syntax *call, bool is_fixed) {
    Resolver resolver = open_resolver(declarations);
    WrittenLaw *law = ARENA_MAKE(declarations->arena, WrittenLaw, .span = call->span);
    law->tree = law_read(
        &(LawReader){.resolver = &resolver, .law = law, .has_keywords = true, .is_fixed = is_fixed},
        call);
    return law->tree != NULL && !program_has_failed(resolver.program) ? law : NULL;
}

const Kernel *fragment_fixed_law(Declarations *declarations, const Syntax *call) {
    const WrittenLaw *law = read_law(declarations, call, true);
    if (law == NULL) {
        return NULL;
    }
    Kernel *kernel = ARENA_MAKE(declarations->arena, Kernel, .law = law);
    VECTOR_EACH (argument, &law->arguments) {
        kernel->size += expression_size(*argument);
    }
    return kernel;
}

bool fragment_check_prior(Declarations *declarations, const Syntax *call) {
    return read_law(declarations, call, false) != NULL;
}

static const Expression *first_free_name(const Expression *value) {
    const Expression *found =
        value->kind == EXPRESSION_NAME && value->name->kind == NAME_FREE ? value : NULL;
    for (size_t i = 0; found == NULL && i < value->operands.count; i++) {
        found = first_free_name(value->operands.items[i]);
    }
    return found;
}

static const QiecValue *read_number(Resolver *resolver, const Syntax *syntax) {
    Program *program = resolver->program;
    const Expression *resolved = resolve_value(resolver, syntax);
    const Expression *unbound = first_free_name(resolved);
    if (unbound != NULL) {
        diagnose_error(resolver->diagnostics, unbound->span, "composition-body",
                       "an operation of a rule reads only its parameters, and `%s` is not one",
                       unbound->name->text);
        return NULL;
    }
    const QiecValue *value =
        program_has_failed(program) ? NULL : emit_value(program, resolved, NULL);
    if (value == NULL) {
        return NULL;
    }
    value = emit_literal_as(program->builder, value, ELEMENT_REAL);
    if (!qiec_type_is_scalar(value->type, ELEMENT_REAL)) {
        diagnose_error(resolver->diagnostics, syntax->span, "type-mismatch",
                       "an operation of a rule gives one Real, but this is %s",
                       qiec_type_text(resolver->arena, value->type));
        return NULL;
    }
    return value;
}

bool fragment_definition(Declarations *declarations, const Syntax *line, bool takes_vector,
                         RuleDefinition *definition) {
    static const QiecAxis any_length = {.name = "n", .binder = "n"};
    Arena *arena = declarations->arena;
    Resolver resolver = open_resolver(declarations);
    const QiecType *type =
        takes_vector ? vector_type(arena, &any_length) : qiec_scalar_type(ELEMENT_REAL);
    for (size_t i = 0; i < syntax_count(line->entry.arguments); i++) {
        const Syntax *parameter = line->entry.arguments->items[i];
        if (resolve_lookup(&resolver, parameter->text) != NULL) {
            diagnose_error(declarations->diagnostics, parameter->span, "repeated-name",
                           "two parameters are called `%s`", parameter->text);
            return false;
        }
        definition->parameters[i] =
            name_define(resolver.program, resolve_push_binder(&resolver, parameter, NULL), type);
    }
    definition->value = read_number(&resolver, line->entry.value);
    definition->slot_count = resolver.program->builder->slot_count;
    return definition->value != NULL;
}

bool fragment_statics(Declarations *declarations, const ProgramSymbol *symbol,
                      const Syntax *arguments, Map *statics) {
    Resolver resolver = open_resolver(declarations);
    Frame callee = {.symbol = symbol};
    for (size_t i = 0; i < syntax_count(arguments); i++) {
        const Syntax *parameter = symbol->syntax->program.statics->items[i];
        const Static *given = resolve_static(&resolver, &callee, parameter, arguments->items[i]);
        if (given == NULL) {
            return false;
        }
        map_put(declarations->arena, &callee.statics, parameter->pair.name->text, given);
    }
    *statics = callee.statics;
    return true;
}
