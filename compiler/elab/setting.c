// The values that options take.
#include <math.h>
#include <stdlib.h>

#include "base/suggestion.h"
#include "elab/declarations.h"

static double number_of(const Syntax *value) {
    return syntax_is_number(value) ? strtod(value->text, NULL) : 0;
}

// Upstream reads every option as a real, so `4.0` counts too.
bool setting_count(Declarations *declarations, const Syntax *value, int64_t *count) {
    if (value == NULL) {
        return true;
    }
    double number = number_of(value);
    if (number < 1 || number >= 0x1p53 || number != floor(number)) {
        diagnose_error(declarations->diagnostics, value->span, "option-value",
                       "this must be a whole number of at least 1, and below 2^53");
        return false;
    }
    *count = (int64_t)number;
    return true;
}

bool setting_positive(Declarations *declarations, const Syntax *value, double *number) {
    if (value == NULL) {
        return true;
    }
    *number = number_of(value);
    if (*number <= 0) {
        diagnose_error(declarations->diagnostics, value->span, "option-value",
                       "this must be a positive number");
    }
    return *number > 0;
}

bool setting_word(Declarations *declarations, const Syntax *value, const char *words,
                  const char **word) {
    if (value == NULL) {
        return true;
    }
    bool is_name = value->kind == SYNTAX_NAME;
    if (is_name && text_among(value->text, words)) {
        *word = value->text;
        return true;
    }
    Suggestion suggestion = {.typed = is_name ? value->text : ""};
    suggestion_offer_words(declarations->arena, &suggestion, words);
    diagnose_error(declarations->diagnostics, value->span, "option-value",
                   "this must be one of: %s%s", words,
                   suggestion_hint(declarations->arena, &suggestion));
    return false;
}

bool settings_absent(Declarations *declarations, const Syntax *options, const char *keys,
                     const char *reason) {
    SYNTAX_EACH (option, options) {
        const Syntax *key = option->pair.name;
        if (text_among(key->text, keys)) {
            diagnose_error(declarations->diagnostics, key->span, "option-without-effect",
                           "`%s` has no effect %s", key->text, reason);
            return false;
        }
    }
    return true;
}
