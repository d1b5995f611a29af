// A program as a morphism, between the sides of its header.
#include "elab/morphism/checker.h"

const Morphism *morphism_check_program(Declarations *declarations, const ProgramSymbol *symbol,
                                       const Syntax *syntax) {
    const Syntax *header = symbol->syntax;
    bool is_call = syntax->kind == SYNTAX_CALL;
    const Syntax *name = syntax_head(syntax);
    const Syntax *statics = is_call ? syntax->call.statics : NULL;
    Morphism made = {
        .kind = MORPHISM_PROGRAM,
        .span = syntax->span,
        .name = symbol->name,
        .program = {.symbol = symbol, .arguments = is_call ? syntax->call.arguments : NULL}};
    // Bare parameters name the factors of the domain, which the link before provides.
    size_t typed_count = syntax_count(syntax_typed_parameters(header));
    Map *given = &made.program.statics;
    bool fits = !symbol->failed &&
                morphism_count_fits(declarations, name, "static argument",
                                    syntax_count(header->program.statics), syntax_count(statics)) &&
                (!is_call || morphism_count_fits(declarations, name, "argument", typed_count,
                                                 syntax_count(made.program.arguments))) &&
                fragment_statics(declarations, symbol, statics, given) &&
                side_resolve(declarations, given, header->program.domain, &made.domain) &&
                side_resolve(declarations, given, header->program.codomain, &made.codomain);
    return fits ? morphism_make(declarations, made) : NULL;
}
