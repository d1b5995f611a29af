// The names that declarations take, and the errors about them.
#include "elab/declarations.h"

#include "base/suggestion.h"

bool declarations_claim(Declarations *declarations, const Syntax *name, const char *noun) {
    const char *earlier = map_get(&declarations->nouns, name->text);
    if (earlier != NULL) {
        declarations_refuse_repeat(declarations, name, earlier);
    } else {
        map_put(declarations->arena, &declarations->nouns, name->text, noun);
    }
    return earlier == NULL;
}

void declarations_refuse_repeat(Declarations *declarations, const Syntax *name, const char *noun) {
    diagnose_error(declarations->diagnostics, name->span, "repeated-declaration",
                   "the %s `%s` is already declared", noun, name->text);
}

void declarations_excuse(Declarations *declarations, const char *name) {
    if (name != NULL) {
        map_put(declarations->arena, &declarations->excused, name, name);
    }
}

bool declarations_is_excused(const Declarations *declarations, const char *name) {
    return map_get(&declarations->excused, name) != NULL;
}

const char *declarations_hint(const Declarations *declarations, const char *typed, Texts names) {
    Suggestion suggestion = {.typed = typed};
    suggestion_offer_last(&suggestion, names.items, names.count);
    return suggestion_hint(declarations->arena, &suggestion);
}
