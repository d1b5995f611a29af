#include "migrate/schema/fingerprint/normal.h"

#include "ir/builder.h"

// The id of the indices that are made here.
static const uint32_t NO_ID = UINT32_MAX;

typedef struct {
    IrVariable variable;
    Digest digest;
    bool is_in_loop;
} Atom;

Normaliser *normaliser_of(const Naming *naming, const IrModel *model) {
    Arena *arena = naming->arena;
    return ARENA_MAKE(arena, Normaliser, arena, naming,
                      ARENA_ARRAY(arena, Definition, model->variable_count),
                      ARENA_ARRAY(arena, const IrExpression *, model->index_count),
                      .variable_count = model->variable_count);
}

IrIndices normal_indices(Arena *arena, QiecShape shape) {
    const IrIndex **items = ARENA_ARRAY(arena, const IrIndex *, shape.rank);
    for (size_t i = 0; i < shape.rank; i++) {
        items[i] = ARENA_MAKE(arena, IrIndex, NO_ID, .axis = shape.items[i]);
    }
    return (IrIndices){items, shape.rank};
}

const IrExpression *normal_atom(Normaliser *normaliser, Hashed hashed, QiecElement element) {
    Arena *arena = normaliser->arena;
    IrVariable variable = {normaliser->variable_count + normaliser->atom_count++,
                           .origin = ORIGIN_LET, .element = element};
    const Atom *atom = ARENA_MAKE(arena, Atom, variable, hashed.digest, hashed.is_in_loop);
    return ir_read_at(arena, &atom->variable, hashed.free);
}

// Hashing

static size_t place_of(const IrIndex **indices, size_t *count, const IrIndex *index) {
    size_t place = ir_indices_find((IrIndices){indices, *count}, index);
    if (place == *count) {
        indices[(*count)++] = index;
    }
    return place;
}

// The bound indices come first among all, so the places say which are bound and by what.
static Hashed hash_node(Normaliser *normaliser, Hasher *hasher, IrIndices bound,
                        const Hashed *operands, size_t count) {
    size_t room = bound.count;
    for (size_t i = 0; i < count; i++) {
        room += operands[i].free.count;
    }
    const IrIndex **all = ARENA_ARRAY(normaliser->arena, const IrIndex *, room);
    size_t known = 0;
    hash_number(hasher, bound.count);
    for (; known < bound.count; known++) {
        all[known] = bound.items[known];
        hash_axis(hasher, normaliser->naming, all[known]->axis);
    }
    bool is_in_loop = false;
    for (size_t i = 0; i < count; i++) {
        is_in_loop |= operands[i].is_in_loop;
        hash_number(hasher, operands[i].free.count);
        hash_digest(hasher, operands[i].digest);
        for (size_t j = 0; j < operands[i].free.count; j++) {
            hash_number(hasher, place_of(all, &known, operands[i].free.items[j]));
        }
    }
    return (Hashed){hash_finish(hasher), {all + bound.count, known - bound.count}, is_in_loop};
}

static const Hashed *sorted(Arena *arena, const Hashed *operands, size_t count) {
    Digest *digests = ARENA_ARRAY(arena, Digest, count);
    for (size_t i = 0; i < count; i++) {
        digests[i] = operands[i].digest;
    }
    const size_t *order = digest_order(arena, digests, count);
    Hashed *result = ARENA_ARRAY(arena, Hashed, count);
    for (size_t i = 0; i < count; i++) {
        result[i] = operands[order[i]];
    }
    return result;
}

// A read at distinct indices only renames those of its atom.
static bool find_renaming(Arena *arena, IrExpressions subscripts, IrIndices *indices) {
    const IrIndex **items = ARENA_ARRAY(arena, const IrIndex *, subscripts.count);
    size_t count = 0;
    for (size_t i = 0; i < subscripts.count && subscripts.items[i]->kind == IR_INDEX; i++) {
        place_of(items, &count, subscripts.items[i]->index);
    }
    *indices = (IrIndices){items, count};
    return count == subscripts.count;
}

static Hasher head_of(Arena *arena, const IrExpression *expression) {
    static const char *const TAGS[] = {
        [IR_CONSTANT] = "constant", [IR_INDEX] = "index",    [IR_READ] = "read",
        [IR_APPLY] = "apply",       [IR_REDUCE] = "reduce",  [IR_ARRAY] = "array",
        [IR_LAW] = "law",           [IR_MEASURE] = "measure"};
    Hasher hasher = hasher_of(TAGS[expression->kind]);
    switch (expression->kind) {
    case IR_CONSTANT:
        hash_literal(&hasher, expression->element, expression->constant);
        break;
    case IR_READ:
        hash_digest(&hasher, ((const Atom *)expression->variable)->digest);
        break;
    case IR_APPLY:
    case IR_REDUCE:
        hash_text(&hasher, primitive_info(expression->primitive)->name);
        break;
    case IR_LAW:
        hash_family(&hasher, arena, expression->family);
        break;
    case IR_MEASURE:
        hash_number(&hasher, expression->measure);
        break;
    case IR_INDEX:
    case IR_ARRAY:
        break;
    }
    return hasher;
}

static Hashed hash_normal(Normaliser *normaliser, const IrExpression *expression) {
    Arena *arena = normaliser->arena;
    if (expression->kind == IR_INDEX) {
        return (Hashed){digest_of_text("index", NULL), .free = {&expression->index, 1}};
    }
    const Atom *atom = expression->kind == IR_READ ? (const Atom *)expression->variable : NULL;
    IrIndices renaming;
    if (atom != NULL && find_renaming(arena, expression->operands, &renaming)) {
        return (Hashed){atom->digest, renaming, atom->is_in_loop};
    }
    size_t count = expression->operands.count;
    Hashed *operands = ARENA_ARRAY(arena, Hashed, count);
    for (size_t i = 0; i < count; i++) {
        operands[i] = hash_normal(normaliser, expression->operands.items[i]);
    }
    // Swapping these changes no bit of the result, as regrouping them would.
    bool commutes =
        ir_applies(expression, PRIMITIVE_ADD) || ir_applies(expression, PRIMITIVE_MULTIPLY);
    if (commutes && operands[0].digest.high > operands[1].digest.high) {
        Hashed first = operands[0];
        operands[0] = operands[1];
        operands[1] = first;
    }
    Hasher head = head_of(arena, expression);
    Hashed hashed = hash_node(normaliser, &head, expression->indices, operands, count);
    hashed.is_in_loop |= atom != NULL && atom->is_in_loop;
    return hashed;
}

// Substitution

typedef struct Scope {
    IrIndices indices;
    IrExpressions values;
    const struct Scope *outer;
} Scope;

static const IrExpression *substitute(Normaliser *normaliser, const IrExpression *expression,
                                      const Scope *scope);

static const IrExpression *look_up(Normaliser *normaliser, const IrExpression *position,
                                   const Scope *scope) {
    for (; scope != NULL; scope = scope->outer) {
        size_t place = ir_indices_find(scope->indices, position->index);
        if (place < scope->indices.count) {
            return scope->values.items[place];
        }
    }
    uint32_t id = position->index->id;
    return id != NO_ID && normaliser->visits[id] != NULL ? normaliser->visits[id] : position;
}

typedef VECTOR(Hashed) Addends;

static void find_addends(Normaliser *normaliser, const IrExpression *sum, bool is_negated,
                         const Scope *scope, Addends *addends) {
    if (sum->is_total) {
        find_addends(normaliser, sum->operands.items[0], is_negated, scope, addends);
        find_addends(normaliser, sum->operands.items[1],
                     is_negated != (sum->primitive == PRIMITIVE_SUBTRACT), scope, addends);
        return;
    }
    const IrExpression *addend = substitute(normaliser, sum, scope);
    addend = is_negated ? IR_APPLY_TO(normaliser->arena, NEGATE, addend) : addend;
    VECTOR_PUSH(normaliser->arena, addends, hash_normal(normaliser, addend));
}

static const IrExpression *seal_total(Normaliser *normaliser, const IrExpression *sum,
                                      const Scope *scope) {
    Addends addends = {0};
    find_addends(normaliser, sum, false, scope, &addends);
    Hasher head = hasher_of("total");
    Hashed total =
        hash_node(normaliser, &head, (IrIndices){0},
                  sorted(normaliser->arena, addends.items, addends.count), addends.count);
    return normal_atom(normaliser, total, ELEMENT_REAL);
}

// The head stays, for what is around it may yet fold with it.
static const IrExpression *seal_operands(Normaliser *normaliser, const IrExpression *expression) {
    Arena *arena = normaliser->arena;
    size_t count = expression->operands.count;
    const IrExpression **operands = ARENA_ARRAY(arena, const IrExpression *, count);
    for (size_t i = 0; i < count; i++) {
        const IrExpression *operand = expression->operands.items[i];
        operands[i] =
            operand->operands.count == 0
                ? operand
                : normal_atom(normaliser, hash_normal(normaliser, operand), operand->element);
    }
    return ir_with_operands(arena, expression, (IrExpressions){operands, count});
}

static const IrExpression *substitute(Normaliser *normaliser, const IrExpression *expression,
                                      const Scope *scope) {
    Arena *arena = normaliser->arena;
    if (expression->kind == IR_INDEX) {
        return look_up(normaliser, expression, scope);
    }
    if (expression->is_total) {
        return seal_total(normaliser, expression, scope);
    }
    // Each copy of a binder is new, so that it captures nothing that is put under it.
    Scope inner = {expression->indices, .outer = scope};
    if (expression->indices.count > 0) {
        IrExpression *copy = arena_copy(arena, expression, 1, sizeof *copy);
        copy->indices = normal_indices(arena, ir_indices_shape(arena, expression->indices));
        inner.values = ir_positions(arena, copy->indices);
        expression = copy;
        scope = &inner;
    }
    size_t count = expression->operands.count;
    const IrExpression **operands = ARENA_ARRAY(arena, const IrExpression *, count);
    for (size_t i = 0; i < count; i++) {
        operands[i] = substitute(normaliser, expression->operands.items[i], scope);
    }
    if (expression->kind == IR_READ && expression->variable->id < normaliser->variable_count) {
        Definition definition = normaliser->definitions[expression->variable->id];
        Scope subscripts = {definition.indices, {operands, count}, NULL};
        return count == 0 ? definition.entry
                          : substitute(normaliser, definition.entry, &subscripts);
    }
    expression = ir_with_operands(arena, expression, (IrExpressions){operands, count});
    return ir_is_small(expression) ? expression : seal_operands(normaliser, expression);
}

const IrExpression *normal_form(Normaliser *normaliser, const IrExpression *expression) {
    return substitute(normaliser, expression, NULL);
}

Hashed normal_hash(Normaliser *normaliser, const IrExpression *expression) {
    return hash_normal(normaliser, normal_form(normaliser, expression));
}

Hashed normal_whole(Normaliser *normaliser, const IrVariable *variable) {
    Definition definition = normaliser->definitions[variable->id];
    Hashed entry = hash_normal(normaliser, definition.entry);
    Hasher head = hasher_of("array");
    return hash_node(normaliser, &head, definition.indices, &entry, 1);
}

Hashed normal_apply(Normaliser *normaliser, Hasher *hasher, IrIndices bound,
                    IrExpressions operands) {
    Hashed *hashed = ARENA_ARRAY(normaliser->arena, Hashed, operands.count);
    for (size_t i = 0; i < operands.count; i++) {
        hashed[i] = normal_hash(normaliser, operands.items[i]);
    }
    return hash_node(normaliser, hasher, bound, hashed, operands.count);
}
