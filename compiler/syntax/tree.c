#include "syntax/tree.h"

Map syntax_atoms(Arena *arena, const Syntax *deduction) {
    Map atoms = {0};
    SYNTAX_EACH (entry, deduction->deduction.entries) {
        if (entry->kind == SYNTAX_SECTION && text_equal(entry->text, "atoms")) {
            SYNTAX_EACH (name, entry->section.entries) {
                map_put(arena, &atoms, name->text, name);
            }
        }
    }
    return atoms;
}

static const Syntax *parameters_of_kind(const Syntax *program, SyntaxKind kind) {
    const Syntax *parameters = program->program.parameters;
    return syntax_count(parameters) > 0 && parameters->items[0]->kind == kind ? parameters : NULL;
}

const Syntax *syntax_bare_parameters(const Syntax *program) {
    return parameters_of_kind(program, SYNTAX_NAME);
}

const Syntax *syntax_typed_parameters(const Syntax *program) {
    return parameters_of_kind(program, SYNTAX_PAIR);
}

size_t syntax_returned_count(const Syntax *program) {
    const Syntax *result = program->program.result;
    return result->kind == SYNTAX_TUPLE ? result->count : 1;
}

const Syntax *syntax_returned_name(const Syntax *program, size_t position) {
    const Syntax *result = program->program.result;
    const Syntax *item = result->kind == SYNTAX_TUPLE ? result->items[position] : result;
    return item->kind == SYNTAX_PAIR ? item->pair.value : item;
}

bool syntax_is_product(const Syntax *syntax) {
    return syntax->kind == SYNTAX_BINARY && text_equal(syntax->text, "*");
}

// An operation's span takes in the parentheses around its left operand, and the operand's does not.
bool syntax_is_long_product(const Syntax *syntax) {
    return syntax_is_product(syntax) && syntax_is_product(syntax->binary.left) &&
           syntax->binary.left->span.start == syntax->span.start;
}
