// A syntax tree with two digests on each node. Where two nodes differ in both, someone edited that
// very place: a renamed local changes only the first, and an edit upstream only the second.
#pragma once

#include "base/map.h"
#include "migrate/schema/digest.h"
#include "syntax/tree.h"

typedef struct DigestTree {
    const Syntax *syntax;
    Digest written; // of its tokens
    // With lets substituted and binders nameless, and blind to the order of steps and options.
    Digest meant;
    const struct DigestTree **parts; // for its slots or items; NULL where they are
    size_t count;
} DigestTree;

// Of a declaration, without the names that it declares.
Digest digest_as_written(const Syntax *declaration);
// Likewise. Each name in `aliases` is read as what that maps it to.
const DigestTree *digest_tree_of(Arena *arena, const Syntax *declaration, const Map *aliases);
