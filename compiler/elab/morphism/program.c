// A program as a morphism, between the sides of its header.
#include "elab/morphism/checker.h"

// Bare parameters name the factors of the domain, which the link before provides.
static size_t count_typed(const Syntax *parameters) {
    bool is_typed = syntax_count(parameters) > 0 && parameters->items[0]->kind == SYNTAX_PAIR;
    return is_typed ? parameters->count : 0;
}

const Morphism *morphism_check_program(Declarations *declarations, const ProgramSymbol *symbol,
                                       const Syntax *syntax) {
    const Syntax *header = symbol->syntax;
    bool is_call = syntax->kind == SYNTAX_CALL;
    const Syntax *name = is_call ? syntax->call.name : syntax;
    const Syntax *statics = is_call ? syntax->call.statics : NULL;
    Morphism made = {
        .kind = MORPHISM_PROGRAM,
        .span = syntax->span,
        .name = symbol->name,
        .program = {.symbol = symbol, .arguments = is_call ? syntax->call.arguments : NULL}};
    Map *given = &made.program.statics;
    bool fits = !symbol->failed &&
                morphism_count_fits(declarations, name, "static argument",
                                    syntax_count(header->program.statics), syntax_count(statics)) &&
                (!is_call || morphism_count_fits(declarations, name, "argument",
                                                 count_typed(header->program.parameters),
                                                 syntax_count(made.program.arguments))) &&
                fragment_statics(declarations, symbol, statics, given) &&
                side_resolve(declarations, given, header->program.domain, &made.domain) &&
                side_resolve(declarations, given, header->program.codomain, &made.codomain);
    return fits ? morphism_make(declarations, made) : NULL;
}
