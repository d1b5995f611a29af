#include "qiec/prelude.h"

#include "base/text.h"

// The checker compares an effect's text with these, so they keep to one layout.
static const struct {
    const char *name, *text;
} EFFECTS[] = {
    {"Random", "effect Random\n sample[a : Type] : Site[a] * Sampleable[a] -> a\n"},
    {"Score", "effect Score\n add : LogWeight -> Unit\n"},
    {"State", "effect State[S : Type]\n get : S\n put : S -> Unit\n"},
    {"Abort", "effect Abort[E : Type]\n abort[a : Type] : E -> a\n"},
    {"Choose", "effect Choose\n choose[a : Type] : Choices[a] -> a\n"},
    {"Weight", "effect Weight[K : Type]\n add : K -> Unit\n"},
    {"Compute", "effect Compute[X : Type, A : Type]\n apply : X -> A\n"},
    {"Param", "effect Param\n get[a : Type] : String -> a\n"},
    {"Search", "effect Search\n choose[a : Type, n : Nat] : Tensor[a]([n]) -> a\n"},
    {"Settle", "effect Settle\n stop[a : Type] : a * Bool * Real -> a\n"},
};

const char *qiec_prelude_effect(const char *name) {
    for (size_t i = 0; i < COUNT_OF(EFFECTS); i++) {
        if (text_equal(EFFECTS[i].name, name)) {
            return EFFECTS[i].text;
        }
    }
    return NULL;
}

// The grammar wants a constructor, but nothing enters this one: no source can make the value.
const char *qiec_prelude_family(const char *name) {
    return text_equal(name, "Choices")
               ? "family Choices[a : Type] : Type\n constructor None : Choices[a]\n"
               : NULL;
}
