// Which names a fingerprint keeps. Those by which data and draws are given stay. An open axis goes
// by where its size comes from, and a static or a computation's parameter by its position.
#pragma once

#include "migrate/schema/digest.h"
#include "qiec/module.h"

typedef struct {
    Arena *arena;
    const Map *aliases; // from the name of an input or a site to one that it is hashed as; or NULL
    Map inputs;         // of Digest
    Map statics;        // likewise
} Naming;

Naming naming_of(Arena *arena, const QiecComputation *entry, const Map *aliases);
// Binders that are entered at different depths never stand for one another.
void naming_bind(Naming *naming, QiecTelescope binders, size_t depth);

Digest naming_input(const Naming *naming, const char *name);
Digest naming_site(const Naming *naming, const char *name);
Digest naming_static(const Naming *naming, const char *binder);

void hash_axis(Hasher *hasher, const Naming *naming, const QiecAxis *axis);
void hash_shape(Hasher *hasher, const Naming *naming, QiecShape shape);
void hash_type(Hasher *hasher, const Naming *naming, const QiecType *type);
void hash_statics(Hasher *hasher, const Naming *naming, QiecStatics statics);
void hash_sorts(Hasher *hasher, QiecTelescope binders);
void hash_family(Hasher *hasher, Arena *arena, const Family *family);
void hash_literal(Hasher *hasher, QiecElement element, QiecLiteral literal);
