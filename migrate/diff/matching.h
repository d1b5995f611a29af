// Pairs what one version lost with what the other gained, where a signature leaves no choice.
#pragma once

#include "migrate/schema/digest.h"

typedef struct {
    Digest signature;
    void *item;
} Candidate;

typedef VECTOR(Candidate) Candidates;

typedef struct {
    void *old, *new;
} Match;

typedef VECTOR(Match) Matches;

// Those whose signature just one on each side has, in the order of the old.
Matches match_uniquely(Arena *arena, Candidates old, Candidates new);
