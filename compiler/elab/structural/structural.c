#include "elab/structural/structural.h"

#include "elab/structural/parts.h"

void structures_enter(Declarations *declarations, const SyntaxFile *file) {
    declarations->structures = ARENA_NEW(declarations->arena, Structures);
    SYNTAX_EACH (syntax, file->declarations) {
        if (syntax->kind == SYNTAX_SIGNATURE) {
            signature_declare(declarations, syntax);
        } else if (syntax->kind == SYNTAX_ENCODER || syntax->kind == SYNTAX_DECODER) {
            coder_declare(declarations, syntax);
        }
    }
    // A loss may come before what it names.
    SYNTAX_EACH (syntax, file->declarations) {
        if (syntax->kind == SYNTAX_LOSS) {
            loss_declare(declarations, syntax);
        }
    }
}

void structures_claim(Declarations *declarations, const Syntax *syntax) {
    const Syntax *name = syntax->slots[0];
    const Coder *coder = map_get(&declarations->structures->coders, name->text);
    if (syntax->kind == SYNTAX_SIGNATURE) {
        Signature *signature = map_get(&declarations->structures->signatures, name->text);
        signature->is_claimed = true;
    } else if (coder != NULL && coder->syntax == syntax) {
        declarations_claim(declarations, name, syntax->text);
    }
}

bool structures_have_signature(const Declarations *declarations, const char *name) {
    const Signature *signature = map_get(&declarations->structures->signatures, name);
    return signature != NULL && signature->is_claimed;
}
