#include "migrate/schema/fingerprint/naming.h"

#include <string.h>

#include "qiec/combinator.h"

static void put(Arena *arena, Map *map, const char *name, Digest digest) {
    map_put(arena, map, name, arena_copy(arena, &digest, 1, sizeof digest));
}

static const char *alias_of(const Naming *naming, const char *name) {
    const char *alias = naming->aliases != NULL ? map_get(naming->aliases, name) : NULL;
    return alias != NULL ? alias : name;
}

void naming_bind(Naming *naming, QiecTelescope binders, size_t depth) {
    for (size_t i = 0; i < binders.count; i++) {
        QiecBinder binder = binders.items[i];
        Digest digest = digest_of_numbers("static", depth, i);
        put(naming->arena, &naming->statics, binder.name, digest);
        if (binder.sort.kind != SORT_SHAPE || !binder.sort.has_rank) {
            continue;
        }
        QiecShape shape = qiec_static_variable(naming->arena, binder)->shape;
        for (size_t j = 0; j < shape.rank; j++) {
            put(naming->arena, &naming->statics, shape.items[j]->binder,
                digest_join(digest, digest_of_numbers("axis", j, 0)));
        }
    }
}

// An axis of an input.
typedef struct {
    const char *input;
    size_t position;
    bool may_be_left_out;
} Source;

static bool is_preferred(Source source, const Source *other) {
    if (other == NULL || source.may_be_left_out != other->may_be_left_out) {
        return other == NULL || other->may_be_left_out;
    }
    return strcmp(source.input, other->input) < 0;
}

// The choice among several ignores the order of the inputs, and so that of the steps.
static Map find_sources(const Naming *naming, const QiecComputation *entry) {
    Map sources = {0};
    VECTOR_EACH (parameter, &entry->parameters) {
        QiecShape shape = parameter->variable->type->shape;
        for (size_t i = 0; i < shape.rank; i++) {
            const char *binder = shape.items[i]->binder;
            Source source = {alias_of(naming, parameter->variable->name), i,
                             i == 0 && parameter->shareable};
            if (binder != NULL && is_preferred(source, map_get(&sources, binder))) {
                map_put(naming->arena, &sources, binder,
                        arena_copy(naming->arena, &source, 1, sizeof source));
            }
        }
    }
    return sources;
}

static Digest extent_digest(const Naming *naming, const QiecExtent *extent, const Source *source) {
    Hasher hasher = hasher_of(source != NULL ? "axis of" : "indexed by");
    if (source != NULL) {
        hash_text(&hasher, source->input);
        hash_number(&hasher, source->position);
        return hash_finish(&hasher);
    }
    Digests indexers = {0};
    VECTOR_EACH (indexer, &extent->indexed_by) {
        VECTOR_PUSH(naming->arena, &indexers, naming_input(naming, (*indexer)->name));
    }
    hash_sorted(&hasher, indexers);
    return hash_finish(&hasher);
}

// QiecAxes that the data's arrays do not tell apart can be told only by their names.
static void name_extents(Naming *naming, const QiecComputation *entry) {
    Arena *arena = naming->arena;
    Map sources = find_sources(naming, entry);
    Map holders = {0};
    VECTOR_EACH (extent, &entry->extents) {
        const char *binder = extent->axis->binder;
        const Source *source = map_get(&sources, binder);
        Digest digest = extent_digest(naming, extent, source);
        const char *key = digest_text(arena, digest);
        const char *rival = map_get(&holders, key);
        map_put(arena, &holders, key, binder);
        if (rival != NULL) {
            put(arena, &naming->statics, rival,
                digest_join(digest, digest_of_text("named", rival)));
            digest = digest_join(digest, digest_of_text("named", binder));
        }
        put(arena, &naming->statics, binder, digest);
    }
}

Naming naming_of(Arena *arena, const QiecComputation *entry, const Map *aliases) {
    Naming naming = {arena, aliases, .inputs = {0}};
    bool is_program = entry->kind == COMPUTATION_PROGRAM;
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const QiecParameter *parameter = &entry->parameters.items[i];
        const char *name = parameter->variable->name;
        put(arena, &naming.inputs, name,
            !is_program && parameter->role == ROLE_VALUE
                ? digest_of_numbers("parameter", i, 0)
                : digest_of_text("input", alias_of(&naming, name)));
    }
    naming_bind(&naming, entry->binders, 0);
    if (is_program) {
        name_extents(&naming, entry);
    }
    return naming;
}

Digest naming_input(const Naming *naming, const char *name) {
    return *(const Digest *)map_get(&naming->inputs, name);
}

Digest naming_site(const Naming *naming, const char *name) {
    return digest_of_text("site", alias_of(naming, name));
}

Digest naming_static(const Naming *naming, const char *binder) {
    const Digest *digest = map_get(&naming->statics, binder);
    return digest != NULL ? *digest : digest_of_text("free", binder);
}

void hash_axis(Hasher *hasher, const Naming *naming, const QiecAxis *axis) {
    if (axis == NULL || axis->size > 0) {
        hash_number(hasher, axis == NULL ? UINT64_MAX : (uint64_t)axis->size);
        return;
    }
    hash_number(hasher, 0);
    hash_digest(hasher, axis->binder != NULL ? naming_static(naming, axis->binder) : (Digest){0});
    hash_shape(hasher, naming, axis->factors);
    hash_number(hasher, (uint64_t)axis->offset);
    Digests addends = {0};
    for (size_t i = 0; i < axis->addends.rank; i++) {
        Hasher addend = hasher_of("addend");
        hash_axis(&addend, naming, axis->addends.items[i]);
        VECTOR_PUSH(naming->arena, &addends, hash_finish(&addend));
    }
    hash_sorted(hasher, addends);
}

void hash_shape(Hasher *hasher, const Naming *naming, QiecShape shape) {
    hash_number(hasher, shape.rank);
    for (size_t i = 0; i < shape.rank; i++) {
        hash_axis(hasher, naming, shape.items[i]);
    }
}

void hash_type(Hasher *hasher, const Naming *naming, const QiecType *type) {
    hash_text(hasher, qiec_element_name(type->element));
    hash_shape(hasher, naming, type->shape);
    hash_number(hasher, type->part_count);
    for (size_t i = 0; i < type->part_count; i++) {
        hash_type(hasher, naming, type->parts[i]);
    }
    if (type->element == ELEMENT_DATA) {
        hash_text(hasher, type->data->name);
        hash_statics(hasher, naming, type->statics);
    } else if (type->element == ELEMENT_VARIABLE) {
        hash_digest(hasher, naming_static(naming, type->binder));
    }
}

void hash_statics(Hasher *hasher, const Naming *naming, QiecStatics statics) {
    hash_number(hasher, statics.count);
    for (size_t i = 0; i < statics.count; i++) {
        const QiecStatic *term = statics.items[i];
        hash_number(hasher, term->sort.kind);
        if (term->sort.kind == SORT_TYPE) {
            hash_type(hasher, naming, term->type);
        } else if (term->sort.kind == SORT_NAT) {
            hash_axis(hasher, naming, term->axis);
        } else if (term->sort.kind == SORT_SHAPE) {
            hash_shape(hasher, naming, term->shape);
        } else {
            hash_digest(hasher, term->is_variable ? naming_static(naming, term->name)
                                                  : digest_of_text("constant", term->name));
            hash_statics(hasher, naming, term->arguments);
        }
    }
}

void hash_sorts(Hasher *hasher, QiecTelescope binders) {
    hash_number(hasher, binders.count);
    VECTOR_EACH (binder, &binders) {
        hash_number(hasher, binder->sort.kind);
        hash_text(hasher, binder->sort.kind >= SORT_CONTEXT ? binder->sort.name : NULL);
        hash_number(hasher, binder->sort.has_rank ? binder->sort.rank + 1 : 0);
    }
}

void hash_family(Hasher *hasher, Arena *arena, const Family *family) {
    hash_text(hasher,
              family->composed != NULL ? composed_key(arena, *family->composed) : family->name);
    hash_number(hasher, family->parameter_count);
    for (size_t i = 0; i < family->parameter_count; i++) {
        hash_text(hasher, family->parameters[i].name);
    }
}

void hash_literal(Hasher *hasher, QiecElement element, QiecLiteral literal) {
    hash_text(hasher, qiec_element_name(element));
    if (element == ELEMENT_BOOL) {
        hash_number(hasher, literal.boolean);
    } else if (element == ELEMENT_INT) {
        hash_number(hasher, (uint64_t)literal.integer);
    } else if (element == ELEMENT_REAL || element == ELEMENT_LOG_WEIGHT) {
        hash_real(hasher, literal.real);
    } else if (element == ELEMENT_STRING || element == ELEMENT_SITE) {
        hash_text(hasher, literal.string);
    }
}
