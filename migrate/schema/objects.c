// Objects have counted ids. A side or an alias shares the vertex of what it stands for, while each
// component has one of its own, since edges are a set and `A * A` needs two.
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "migrate/schema/parts.h"

typedef struct {
    size_t vertices, levels;
} Size;

// The vertex of a whole side.
typedef struct {
    const char *id;
    const char *name; // of the first declaration that binds to it, or NULL
    Size size;        // with its parts
} Written;

typedef struct {
    SchemaGraph *graph;
    Arena *arena;
    Size size; // of all that is written
    Map sides; // Written, by side_key
} Writer;

static const char *write_side(Writer *writer, Side side);

// Whatever takes over a side shares its array, which lives as long as the module.
static const char *side_key(const Writer *writer, Side side) {
    return text_format(writer->arena, "%p %zu", (const void *)side.items, side.count);
}

static const char *open_vertex(Writer *writer, const char *kind) {
    return schema_vertex(writer->graph,
                         text_format(writer->arena, "%s_%zu", kind, ++writer->size.vertices), kind);
}

static const char *number_text(Arena *arena, int64_t number) {
    return text_format(arena, "%lld", (long long)number);
}

// An open extent goes by the name of the object that the data sizes.
static const char *extent_text(Arena *arena, const QiecAxis *axis) {
    QiecAxis bare = *axis;
    bare.name = axis->binder;
    return axis->factors.rank == 0 || axis->size > 0 ? qiec_axis_text(arena, &bare) : "_";
}

// Finite sets

static const char *write_finset(Writer *writer, const char *name, const char *cardinality) {
    const char *id = open_vertex(writer, "finset");
    schema_constrain(writer->graph, id, "name",
                     name != NULL ? name : text_format(writer->arena, "_FinSet_%s", cardinality));
    schema_constrain(writer->graph, id, "cardinality", cardinality);
    return id;
}

static const char *write_enumeration(Writer *writer, const Object *object) {
    const char *id = open_vertex(writer, "enum_set");
    schema_constrain(writer->graph, id, "name", object->name);
    SYNTAX_EACH (level, object->syntax) {
        schema_constrain(writer->graph, id, "element", level->text);
    }
    writer->size.levels += object->syntax->count;
    return id;
}

// Parts

// A declared object by its name and size alone.
static const char *write_summary(Writer *writer, const Object *object, const Written *declared) {
    int64_t size = object_size(object);
    return write_finset(writer, declared->name, size > 0 ? number_text(writer->arena, size) : "_");
}

static const Written *find_declared(const Writer *writer, const Object *object) {
    const Written *written = map_get(&writer->sides, side_key(writer, side_of(object)));
    return written != NULL && written->name != NULL ? written : NULL;
}

// Sums can double in size with each line of source, so only what is small is copied.
static bool is_large(const Written *declared) {
    return declared != NULL && (declared->size.vertices > LIMIT_COPIED_VERTICES ||
                                declared->size.levels > LIMIT_COPIED_LEVELS);
}

static const char *write_part(Writer *writer, const Object *object) {
    const Written *declared = find_declared(writer, object);
    return is_large(declared) ? write_summary(writer, object, declared)
                              : write_side(writer, side_of(object));
}

static void add_summands(Writer *writer, const char *sum, const Object *object) {
    const Object *summands[] = {object->left, object->right};
    for (size_t i = 0; i < COUNT_OF(summands); i++) {
        if (summands[i]->left != NULL && !is_large(find_declared(writer, summands[i]))) {
            add_summands(writer, sum, summands[i]);
        } else {
            schema_edge(writer->graph, sum, "component", write_part(writer, summands[i]));
        }
    }
}

// Free constructions

static const char *option_number(Arena *arena, const Syntax *free, const char *key) {
    const Syntax *value = options_find(free->free.options, key);
    return number_text(arena, value != NULL ? strtoll(value->text, NULL, 10) : 1);
}

static const char *write_free(Writer *writer, const Object *object) {
    SchemaGraph *graph = writer->graph;
    const Syntax *syntax = object->syntax;
    bool is_monoid = text_equal(syntax->text, "FreeMonoid");
    const char *id = open_vertex(writer, is_monoid ? "free_monoid" : "free_residuated");
    const char *bound = is_monoid ? "max_length" : "depth";
    schema_constrain(graph, id, bound, option_number(writer->arena, syntax, bound));
    const Syntax *operators = options_find(syntax->free.options, "ops");
    SYNTAX_EACH (operator, operators) {
        schema_constrain(graph, id, "op", operator->text);
    }
    writer->size.levels += syntax_count(operators);
    if (!is_monoid && operators == NULL) {
        schema_constrain(graph, id, "op", "slash");
    }
    // The protocol has only plain sets for generators.
    const Object *generators = object->generators;
    const Written named = {.name = syntax->free.generators->text};
    schema_edge(graph, id, "generators",
                generators->kind == OBJECT_FINITE ? write_part(writer, generators)
                                                  : write_summary(writer, generators, &named));
    return id;
}

// Spaces

// As Python prints it: the fewest digits, with an exponent below 1e-4 and from 1e16 on.
static const char *python_float(Arena *arena, double number) {
    const char *digits = NULL;
    int decimals = -1;
    while (digits == NULL || strtod(digits, NULL) != number) {
        digits = text_format(arena, "%.*e", ++decimals, number);
    }
    int exponent = (int)strtol(strchr(digits, 'e') + 1, NULL, 10);
    if (exponent < -4 || exponent >= 16) {
        return digits;
    }
    return text_format(arena, "%.*f", decimals > exponent ? decimals - exponent : 1, number);
}

static void add_bound(const Writer *writer, const char *id, const Syntax *space, const char *key) {
    const Syntax *bound = options_find(space->space.bounds, key);
    if (bound != NULL) {
        schema_constrain(writer->graph, id, key,
                         bound->kind == SYNTAX_NAME
                             ? bound->text
                             : python_float(writer->arena, strtod(bound->text, NULL)));
    }
}

// The protocol has no kind for a sphere or a space of matrices. Each lies within a Euclidean space,
// and its name says which it is.
static const char *write_space(Writer *writer, const Object *object) {
    Arena *arena = writer->arena;
    const Syntax *space = object->space;
    const char *id =
        open_vertex(writer, text_equal(space->text, "Simplex") ? "simplex" : "euclidean");
    Buffer name = {.arena = arena};
    buffer_format(&name, "_%s", space->text);
    for (size_t i = 0; i < object->sizes.rank; i++) {
        buffer_format(&name, "_%s", extent_text(arena, object->sizes.items[i]));
    }
    schema_constrain(writer->graph, id, "name", buffer_text(&name));
    schema_constrain(writer->graph, id, "dim", extent_text(arena, object->axis));
    add_bound(writer, id, space, "low");
    add_bound(writer, id, space, "high");
    return id;
}

// Sides

static const char *write_factor(Writer *writer, const Object *object) {
    if (object->space != NULL) {
        return write_space(writer, object);
    }
    if (object->kind == OBJECT_FINITE) {
        return object->syntax != NULL
                   ? write_enumeration(writer, object)
                   : write_finset(writer, object->name, extent_text(writer->arena, object->axis));
    }
    if (object->generators != NULL) {
        return write_free(writer, object);
    }
    if (object->left == NULL) { // a pattern for rules, which has no elements
        return open_vertex(writer, "empty_set");
    }
    const char *id = open_vertex(writer, "coproduct_set");
    add_summands(writer, id, object);
    return id;
}

static bool has_space(Side side) {
    bool found = false;
    for (size_t i = 0; i < side.count; i++) {
        found |= side.items[i]->space != NULL;
    }
    return found;
}

static const char *write_side(Writer *writer, Side side) {
    if (side.count < 2) {
        return side.count == 0 ? write_finset(writer, "1", "1")
                               : write_factor(writer, side.items[0]);
    }
    const char *id = open_vertex(writer, has_space(side) ? "product_space" : "product_set");
    for (size_t i = 0; i < side.count; i++) {
        schema_edge(writer->graph, id, "component", write_part(writer, side.items[i]));
    }
    return id;
}

// `name` is that of the declaration, or NULL for the side of a morphism.
static const char *share_side(Writer *writer, Side side, const char *name) {
    const char *key = side_key(writer, side);
    const Written *written = map_get(&writer->sides, key);
    if (written == NULL) {
        Size before = writer->size;
        const char *id = side.count == 1 && name == NULL ? write_part(writer, side.items[0])
                                                         : write_side(writer, side);
        written = ARENA_MAKE(
            writer->arena, Written, id, name,
            {writer->size.vertices - before.vertices, writer->size.levels - before.levels});
        map_put(writer->arena, &writer->sides, key, written);
    }
    return written->id;
}

static void declare_each(Writer *writer, const Outline *outline, bool spaces) {
    VECTOR_EACH (declared, &outline->objects) {
        Side side = side_of(declared->object);
        if (has_space(side) == spaces) {
            const char *id = schema_declare(writer->graph, spaces ? "space_decl" : "object_decl",
                                            declared->name);
            schema_edge(writer->graph, id, "binds_to", share_side(writer, side, declared->name));
        }
    }
}

static const char *kind_of(const OutlinedMorphism *morphism) {
    if (morphism->kind == MORPHISM_EMBED || morphism->kind == MORPHISM_DISCRETIZE) {
        return morphism->kind == MORPHISM_EMBED ? "embed_decl" : "discretize_decl";
    }
    bool is_tensor = morphism->is_tensor || morphism->kind == MORPHISM_CHART;
    return is_tensor && morphism->kind != MORPHISM_STOCHASTIC ? "morphism_decl" : "kernel_decl";
}

static void add_side(Writer *writer, const char *morphism, const char *edge, const Side *side) {
    if (side != NULL) {
        schema_edge(writer->graph, morphism, edge, share_side(writer, *side, NULL));
    }
}

void schema_add_objects(SchemaGraph *graph, const Outline *outline) {
    Writer writer = {.graph = graph, .arena = graph->arena};
    declare_each(&writer, outline, false);
    declare_each(&writer, outline, true);
    VECTOR_EACH (morphism, &outline->morphisms) {
        const char *id = schema_declare(graph, kind_of(morphism), morphism->name);
        add_side(&writer, id, "domain", morphism->domain);
        add_side(&writer, id, "codomain", morphism->codomain);
    }
}
