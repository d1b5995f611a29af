// The identities of declarations, as Quivers derives them: each is a SHA-256 digest, in hex, of
// names. No body enters one, and no path.
#pragma once

#include "qiec/declaration.h"

// `kind` is `computation` or `handler`.
const char *identity_of_declaration(Arena *arena, const char *kind, const char *name);
const char *identity_of_effect(Arena *arena, const QiecEffect *effect);
// Each takes the identity of its effect.
const char *identity_of_operation(Arena *arena, const char *effect, const char *name);
const char *identity_of_instance(Arena *arena, const char *effect, const char *name);
// `name` tells it from the other rules of its deduction.
const char *identity_of_rule(Arena *arena, const char *deduction, const char *name);
