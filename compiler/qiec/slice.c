// It follows the walk that stores a module, so it misses nothing that the module needs to load.
#include "qiec/slice.h"

#include "qiec/serial_term.h"

typedef struct {
    Arena *arena;
    const QiecModule *module;
    Map sorts;   // by name
    Map reached; // by address
} Slicer;

static const char *address_of(const Slicer *slicer, const void *declaration) {
    return text_format(slicer->arena, "%p", declaration);
}

static void follow_sort(Archive *archive, const Slicer *slicer, QiecSort sort) {
    const QiecIndexSort *declared =
        sort.kind == SORT_INDEX ? map_get(&slicer->sorts, sort.name) : NULL;
    archive_refer(archive, NULL, &ARCHIVED_SORT, &declared);
}

// Statics hold sorts and effects by their names, where the walk sees only text.
static void follow_static(Archive *archive, const Slicer *slicer, const QiecStatic *term) {
    follow_sort(archive, slicer, term->sort);
    bool is_effect = term->sort.kind == SORT_EFFECT && !term->is_variable;
    for (size_t i = 0; is_effect && i < slicer->module->effects.count; i++) {
        const QiecEffect *effect = slicer->module->effects.items[i];
        if (text_equal(effect->name, term->name)) {
            archive_refer(archive, NULL, &ARCHIVED_EFFECT, &effect);
        }
    }
}

static void visit(Archive *archive, const ArchiveType *type, const void *structure, void *context) {
    static const ArchiveNamed *const DECLARED[] = {&ARCHIVED_SORT,    &ARCHIVED_DATA,
                                                   &ARCHIVED_EFFECT,  &ARCHIVED_INSTANCE,
                                                   &ARCHIVED_HANDLER, &ARCHIVED_COMPUTATION};
    Slicer *slicer = context;
    for (size_t i = 0; i < COUNT_OF(DECLARED); i++) {
        if (type == &DECLARED[i]->type) {
            map_put(slicer->arena, &slicer->reached, address_of(slicer, structure), structure);
        }
    }
    if (type == &ARCHIVED_BINDER) {
        follow_sort(archive, slicer, ((const QiecBinder *)structure)->sort);
    } else if (type == &ARCHIVED_STATIC) {
        follow_static(archive, slicer, structure);
    }
}

#define KEEP_REACHED(slicer, slice, list)                                                          \
    VECTOR_EACH (declaration, &(slicer)->module->list) {                                           \
        if (map_get(&(slicer)->reached, address_of(slicer, *declaration)) != NULL) {               \
            VECTOR_PUSH((slicer)->arena, &(slice)->list, *declaration);                            \
        }                                                                                          \
    }

const QiecModule *qiec_slice(Arena *arena, const QiecModule *module, const QiecComputation *entry) {
    Slicer slicer = {arena, .module = module};
    VECTOR_EACH (sort, &module->sorts) {
        map_put(arena, &slicer.sorts, (*sort)->name, *sort);
    }
    archive_reach(&ARCHIVED_COMPUTATION, entry, visit, &slicer);
    QiecModule *slice = ARENA_MAKE(arena, QiecModule, .default_entry = entry);
    KEEP_REACHED(&slicer, slice, sorts)
    KEEP_REACHED(&slicer, slice, families)
    KEEP_REACHED(&slicer, slice, effects)
    KEEP_REACHED(&slicer, slice, instances)
    KEEP_REACHED(&slicer, slice, handlers)
    KEEP_REACHED(&slicer, slice, computations)
    return slice;
}
