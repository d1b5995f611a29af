#include "base/suggestion.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum { LONGEST_COMPARED = 63 };

static size_t least(size_t left, size_t right) {
    return left < right ? left : right;
}

static bool same_letter(char left, char right) {
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

// Insertions, deletions, changes and swaps of neighbours each cost one. Case is free.
static size_t edit_distance(Bytes left, Bytes right) {
    size_t rows[3][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= left.size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= right.size; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            size_t change = above[j - 1] + !same_letter(left.data[i - 1], right.data[j - 1]);
            row[j] = least(change, least(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(left.data[i - 1], right.data[j - 2]) &&
                same_letter(left.data[i - 2], right.data[j - 1])) {
                row[j] = least(row[j], two_above[j - 2] + 1);
            }
        }
    }
    return rows[left.size % 3][right.size];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    Bytes typed = bytes_of(suggestion->typed);
    Bytes known = bytes_of(candidate);
    size_t allowed = least((typed.size + 1) / 3, 3);
    if (typed.size > LONGEST_COMPARED || known.size > LONGEST_COMPARED ||
        typed.size > known.size + allowed || known.size > typed.size + allowed) {
        return;
    }
    size_t distance = edit_distance(typed, known);
    if (distance <= allowed && (suggestion->best == NULL || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

void suggestion_offer_words(Arena *arena, Suggestion *suggestion, const char *words) {
    while (*words != '\0') {
        size_t size = strcspn(words, " ");
        suggestion_offer(suggestion, text_copy(arena, words, size));
        words += size + strspn(words + size, " ");
    }
}

void suggestion_offer_last(Suggestion *suggestion, const char *const *candidates, size_t count) {
    for (size_t i = count - least(count, SUGGESTION_WINDOW); i < count; i++) {
        suggestion_offer(suggestion, candidates[i]);
    }
}

const char *suggestion_hint(Arena *arena, const Suggestion *suggestion) {
    return suggestion->best == NULL ? ""
                                    : text_format(arena, "; did you mean `%s`?", suggestion->best);
}
