// Finds the known name that a mistyped one was probably meant to be.
#pragma once

#include "base/arena.h"

// Start with `Suggestion suggestion = {.typed = name};`, then offer each candidate.
typedef struct {
    const char *typed;
    const char *best; // NULL while nothing is close
    size_t distance;  // from `typed` to `best`
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
// Offers each of the space-separated words.
void suggestion_offer_words(Arena *arena, Suggestion *suggestion, const char *words);
// Offers the last SUGGESTION_WINDOW candidates at most, so that many mistakes among many names
// still cost linear time.
enum { SUGGESTION_WINDOW = 100 };
void suggestion_offer_last(Suggestion *suggestion, const char *const *candidates, size_t count);
// "; did you mean `x`?", or "" when nothing was close.
const char *suggestion_hint(Arena *arena, const Suggestion *suggestion);
