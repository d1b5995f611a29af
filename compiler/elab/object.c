// Objects: declarations, and the expressions that annotations and headers write in place. All that
// a program needs of one is its kind, its factors and its axis.
#include <stdlib.h>

#include "base/limits.h"
#include "elab/grammar/grammar.h"

// `declared` is the name that a declaration gives to the whole expression, or NULL.
typedef struct {
    Declarations *declarations;
    const Map *statics;
    const char *declared;
    const char *doc;
} Reader;

Object *object_make(Arena *arena, ObjectKind kind, const char *name, const QiecAxis *axis) {
    Object *object = ARENA_MAKE(arena, Object, .kind = kind, .name = name, .axis = axis);
    VECTOR_PUSH(arena, &object->factors, object);
    return object;
}

// An object of its own, though its extent may be another's.
static Object *make_sized(const Reader *reader, ObjectKind kind, const QiecAxis *extent) {
    Arena *arena = reader->declarations->arena;
    if (extent == NULL) {
        return NULL;
    }
    if (reader->declared != NULL) {
        QiecAxis *named = arena_copy(arena, extent, 1, sizeof *extent);
        named->name = reader->declared;
        named->doc = reader->doc;
        named->factors = extent->size > 0 ? (QiecShape){0} : extent->factors;
        extent = named;
    }
    return object_make(arena, kind, reader->declared, extent);
}

static const Object *read_name(const Reader *reader, const Syntax *name) {
    Declarations *declarations = reader->declarations;
    const Static *parameter = map_get(reader->statics, name->text);
    const Object *object =
        parameter != NULL ? parameter->object : map_get(&declarations->objects, name->text);
    if (object == NULL && !declarations_is_excused(declarations, name->text)) {
        diagnose_error(declarations->diagnostics, name->span, "unknown-object",
                       "no object `%s` is declared before this%s", name->text,
                       declarations_hint(declarations, name->text, declarations->object_names));
    }
    return object;
}

static const QiecAxis *read_size(const Reader *reader, const Syntax *size) {
    Declarations *declarations = reader->declarations;
    if (size->kind == SYNTAX_NAME) {
        return object_resolve_axis(declarations, reader->statics, size);
    }
    int64_t number = size->kind == SYNTAX_INTEGER ? strtoll(size->text, NULL, 10) : 0;
    if (number < 1) {
        diagnose_error(declarations->diagnostics, size->span, "object-size",
                       "a size must be a whole number of at least 1, but this is %s", size->text);
        return NULL;
    }
    return qiec_axis_unnamed(declarations->arena, number);
}

static const Object *read_finset(const Reader *reader, const Syntax *size) {
    Declarations *declarations = reader->declarations;
    if (!text_equal(size->text, "_")) {
        return make_sized(reader, OBJECT_FINITE, read_size(reader, size));
    }
    if (reader->declared == NULL) {
        diagnose_error(declarations->diagnostics, size->span, "object-size",
                       "`FinSet _` needs a name for the data to size; declare it with `object`");
        return NULL;
    }
    return make_sized(reader, OBJECT_FINITE, &(QiecAxis){.binder = reader->declared});
}

static Object *read_enumeration(const Reader *reader, const Syntax *syntax) {
    Declarations *declarations = reader->declarations;
    Map members = {0};
    QiecAxis *axis = ARENA_MAKE(declarations->arena, QiecAxis, .size = (int64_t)syntax->count);
    axis->levels.items = ARENA_ARRAY(declarations->arena, const char *, syntax->count);
    SYNTAX_EACH (member, syntax) {
        if (map_get(&members, member->text) != NULL) {
            diagnose_error(declarations->diagnostics, member->span, "repeated-declaration",
                           "the member `%s` is listed twice", member->text);
            return NULL;
        }
        map_put(declarations->arena, &members, member->text, member);
        axis->levels.items[axis->levels.count++] = member->text;
    }
    return make_sized(reader, OBJECT_FINITE, axis);
}

// Bounds describe a space to its readers, and never affect a density.
static bool bounds_fit(Declarations *declarations, const Syntax *space) {
    const Syntax *bounds = space->space.bounds;
    if (!options_check(declarations, bounds, space->text, "low high")) {
        return false;
    }
    const Syntax *low = options_find(bounds, "low");
    const Syntax *high = options_find(bounds, "high");
    if (syntax_is_number(low) && syntax_is_number(high) &&
        strtod(low->text, NULL) >= strtod(high->text, NULL)) {
        diagnose_error(declarations->diagnostics, high->span, "object-bounds",
                       "`low` must be below `high`, but they are %s and %s", low->text, high->text);
        return false;
    }
    return true;
}

static bool factor_count_fits(Declarations *declarations, size_t count, Span span) {
    if (count > LIMIT_FACTORS) {
        diagnose_error(declarations->diagnostics, span, "product-limit",
                       "a product may have at most %d factors", LIMIT_FACTORS);
    }
    return count <= LIMIT_FACTORS;
}

static const QiecAxis *multiply(Declarations *declarations, const QiecAxis *left,
                                const QiecAxis *right, Span span) {
    const QiecAxis *pair[] = {left, right};
    const QiecAxis *product = qiec_axis_product(declarations->arena, (QiecShape){pair, 2});
    if (product == NULL) {
        diagnose_error(declarations->diagnostics, span, "object-size",
                       "the size of this product does not fit 64 bits");
        return NULL;
    }
    return factor_count_fits(declarations, product->factors.rank, span) ? product : NULL;
}

static const Object *read_space(const Reader *reader, const Syntax *syntax) {
    bool is_real = text_equal(syntax->text, "Real");
    const QiecAxis *width = NULL;
    VECTOR(const QiecAxis *) sizes = {0};
    SYNTAX_EACH (size, syntax->space.sizes) {
        const QiecAxis *axis = read_size(reader, size);
        VECTOR_PUSH(reader->declarations->arena, &sizes, axis);
        if (axis != NULL && width != NULL) {
            axis = is_real ? multiply(reader->declarations, width, axis, syntax->span) : width;
        }
        if (axis == NULL) {
            return NULL;
        }
        width = axis;
    }
    if (width == NULL || !bounds_fit(reader->declarations, syntax)) {
        return NULL;
    }
    Object *space = make_sized(reader, is_real ? OBJECT_REAL : OBJECT_SPACE, width);
    space->space = syntax;
    space->sizes = (QiecShape){sizes.items, sizes.count};
    return space;
}

// A slash or a `T(A)` only stands for a pattern in rules, and has no elements.
bool object_is_discrete(const Object *object) {
    VECTOR_EACH (each, &object->factors) {
        const Object *factor = *each;
        const Syntax *written = factor->syntax;
        if (factor->kind == OBJECT_REAL || factor->kind == OBJECT_SPACE ||
            factor->has_infinite_part ||
            (written != NULL && written->kind != SYNTAX_ENUMERATION &&
             written->kind != SYNTAX_FREE)) {
            return false;
        }
    }
    return true;
}

int64_t object_size(const Object *object) {
    int64_t size = 1;
    VECTOR_EACH (each, &object->factors) {
        const Object *factor = *each;
        if (__builtin_mul_overflow(
                size, factor->kind == OBJECT_FINITE ? factor->axis->size : factor->size, &size)) {
            return 0;
        }
    }
    return size;
}

static int64_t sum_size(int64_t left, int64_t right) {
    return left > 0 && right > 0 && left <= INT64_MAX - right ? left + right : 0;
}

// The words of at most `max_length` letters, the empty one included.
static int64_t monoid_size(const Syntax *syntax, int64_t letters) {
    int64_t length = strtoll(options_find(syntax->free.options, "max_length")->text, NULL, 10);
    if (letters == 1) {
        return length > 0 ? sum_size(length, 1) : 1;
    }
    int64_t size = 1;
    for (int64_t i = 0; i < length && size > 0; i++) {
        size = __builtin_mul_overflow(size, letters, &size) ? 0 : sum_size(size, 1);
    }
    return size;
}

static void add_identity(Buffer *key, const Object *object) {
    VECTOR_EACH (factor, &object->factors) {
        const QiecAxis *axis = (*factor)->axis;
        if ((*factor)->name == NULL && axis != NULL && axis->size > 0) {
            buffer_format(key, " %d:%lld", (int)(*factor)->kind, (long long)axis->size);
        } else {
            buffer_format(key, " %p", (const void *)*factor);
        }
    }
}

// Sums of the same parts are one object, so that morphisms through them compose. It is kept among
// the declared ones, under a key that is no name.
static const Object *find_sum(const Reader *reader, const Object *left, const Object *right) {
    Declarations *declarations = reader->declarations;
    Buffer key = {.arena = declarations->arena};
    add_identity(&key, left);
    buffer_add(&key, " +");
    add_identity(&key, right);
    Object *sum = map_get(&declarations->objects, buffer_text(&key));
    if (sum == NULL) {
        sum = object_make(declarations->arena, OBJECT_UNSIZED, reader->declared, NULL);
        sum->left = left;
        sum->right = right;
        sum->size = sum_size(object_size(left), object_size(right));
        sum->has_infinite_part = !object_is_discrete(left) || !object_is_discrete(right);
        map_put(declarations->arena, &declarations->objects, buffer_text(&key), sum);
    }
    return sum;
}

static const Object *read_binary(const Reader *reader, const Syntax *syntax) {
    Declarations *declarations = reader->declarations;
    Arena *arena = declarations->arena;
    const Object *left = object_resolve(declarations, reader->statics, syntax->binary.left);
    const Object *right = object_resolve(declarations, reader->statics, syntax->binary.right);
    if (left == NULL || right == NULL) {
        return NULL;
    }
    if (text_equal(syntax->text, "+")) {
        return find_sum(reader, left, right);
    }
    if (!factor_count_fits(declarations, left->factors.count + right->factors.count,
                           syntax->span)) {
        return NULL;
    }
    Object *product = ARENA_MAKE(arena, Object, .kind = OBJECT_PRODUCT, .name = reader->declared);
    VECTOR_EACH (factor, &left->factors) {
        VECTOR_PUSH(arena, &product->factors, *factor);
    }
    VECTOR_EACH (factor, &right->factors) {
        VECTOR_PUSH(arena, &product->factors, *factor);
    }
    if (left->axis == NULL || right->axis == NULL) {
        return product;
    }
    product->axis = multiply(declarations, left->axis, right->axis, syntax->span);
    return product->axis != NULL ? product : NULL;
}

static const Object *written_as(Object *object, const Syntax *syntax) {
    if (object != NULL) {
        object->syntax = syntax;
    }
    return object;
}

// A slash or a `T(A)` is a pattern for rules. Its names may be atoms, which are not objects.
static bool is_pattern(const Syntax *syntax) {
    return syntax->kind == SYNTAX_CALL ||
           (syntax->kind == SYNTAX_BINARY && !text_among(syntax->text, "* +"));
}

static bool holds_pattern(const Syntax *syntax) {
    return is_pattern(syntax) ||
           (syntax->kind == SYNTAX_BINARY &&
            (holds_pattern(syntax->binary.left) || holds_pattern(syntax->binary.right)));
}

static Object *read_free(const Reader *reader, const Syntax *syntax) {
    Arena *arena = reader->declarations->arena;
    const Object *generators = read_name(reader, syntax->free.generators);
    bool is_residuated = text_equal(syntax->text, "FreeResiduated");
    if (generators == NULL ||
        (is_residuated && !residuated_check(reader->declarations, syntax, generators))) {
        return NULL;
    }
    Object *object = object_make(arena, OBJECT_UNSIZED, reader->declared, NULL);
    object->generators = generators;
    object->size = is_residuated ? residuated_size(arena, syntax, object_size(generators))
                                 : monoid_size(syntax, object_size(generators));
    return object;
}

static const Object *read_object(const Reader *reader, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_NAME) {
        return read_name(reader, syntax);
    }
    if (syntax->kind == SYNTAX_FINSET) {
        return read_finset(reader, syntax->finset.size);
    }
    if (syntax->kind == SYNTAX_ENUMERATION) {
        return written_as(read_enumeration(reader, syntax), syntax);
    }
    if (syntax->kind == SYNTAX_SPACE) {
        return read_space(reader, syntax);
    }
    if (syntax->kind == SYNTAX_BINARY &&
        !(reader->declared != NULL ? holds_pattern(syntax) : is_pattern(syntax))) {
        return read_binary(reader, syntax);
    }
    if (syntax->kind == SYNTAX_FREE) {
        return written_as(read_free(reader, syntax), syntax);
    }
    return written_as(
        object_make(reader->declarations->arena, OBJECT_UNSIZED, reader->declared, NULL), syntax);
}

const Object *object_resolve(Declarations *declarations, const Map *statics, const Syntax *syntax) {
    return read_object(&(Reader){.declarations = declarations, .statics = statics}, syntax);
}

const QiecAxis *object_resolve_axis(Declarations *declarations, const Map *statics,
                                    const Syntax *syntax) {
    const Object *object = object_resolve(declarations, statics, syntax);
    if (object != NULL && object->axis == NULL) {
        diagnose_error(declarations->diagnostics, syntax->span, "object-without-extent",
                       "an axis needs an extent, and a sum, slash or free object has none");
    }
    return object != NULL ? object->axis : NULL;
}

void declare_objects(Declarations *declarations, const Syntax *syntax) {
    Arena *arena = declarations->arena;
    SYNTAX_EACH (name, syntax->object.names) {
        if (map_get(&declarations->objects, name->text) != NULL) {
            declarations_refuse_repeat(declarations, name, "object");
            continue;
        }
        const Reader reader = {declarations, &(Map){0}, name->text, syntax->doc};
        const Object *object = read_object(&reader, syntax->object.value);
        if (object == NULL) {
            declarations_excuse(declarations, name->text);
            continue;
        }
        map_put(arena, &declarations->objects, name->text, object);
        VECTOR_PUSH(arena, &declarations->object_names, name->text);
    }
}
