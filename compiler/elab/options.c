// Option lists. The grammar takes any key and value; each owner says which ones it reads.
#include "base/suggestion.h"
#include "elab/declarations.h"

const Syntax *options_find_pair(const Syntax *options, const char *key) {
    SYNTAX_EACH (option, options) {
        if (text_equal(option->pair.name->text, key)) {
            return option;
        }
    }
    return NULL;
}

const Syntax *options_find(const Syntax *options, const char *key) {
    const Syntax *pair = options_find_pair(options, key);
    return pair != NULL ? pair->pair.value : NULL;
}

bool options_check(Declarations *declarations, const Syntax *options, const char *owner,
                   const char *keys) {
    Diagnostics *diagnostics = declarations->diagnostics;
    SYNTAX_EACH (option, options) {
        const Syntax *key = option->pair.name;
        if (!text_among(key->text, keys)) {
            Suggestion suggestion = {.typed = key->text};
            suggestion_offer_words(declarations->arena, &suggestion, keys);
            diagnose_error(diagnostics, key->span, "unknown-option", "`%s` has no option `%s`%s",
                           owner, key->text,
                           suggestion.best != NULL
                               ? suggestion_hint(declarations->arena, &suggestion)
                               : text_format(declarations->arena, "; it takes: %s", keys));
            return false;
        }
        if (options_find_pair(options, key->text) != option) {
            diagnose_error(diagnostics, key->span, "repeated-option",
                           "the option `%s` is given twice", key->text);
            return false;
        }
        if (option->pair.value == NULL) {
            diagnose_error(diagnostics, key->span, "option-value",
                           "the option `%s` needs a value, as in `%s=...`", key->text, key->text);
            return false;
        }
    }
    return true;
}

const Syntax *options_names(Declarations *declarations, const Syntax *value) {
    if (value->kind == SYNTAX_NAME) {
        Syntax **items = arena_copy(declarations->arena, &value, 1, sizeof value);
        return ARENA_MAKE(declarations->arena, Syntax, .kind = SYNTAX_ARRAY, .span = value->span,
                          .items = items, .count = 1);
    }
    bool all_names = value->kind == SYNTAX_ARRAY;
    for (size_t i = 0; all_names && i < value->count; i++) {
        all_names = value->items[i]->kind == SYNTAX_NAME;
    }
    if (!all_names) {
        diagnose_error(declarations->diagnostics, value->span, "option-value",
                       "this option takes a name, or a list of names");
        return NULL;
    }
    return value;
}
