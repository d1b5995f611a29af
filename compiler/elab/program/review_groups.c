// A grouped block runs its body once per class, with every group in that class. That gives the
// right density only if each row reads the class of its own group and no other, which this shows.
//
// For each value it finds which entry of the latent an entry of the value reads, as a symbolic
// index: `mu[z]` reads z at its own first position, and `mu[z[g]]` reads it at `g[position]`. An
// observation's arguments must read it where `via` sends the row.
#include <string.h>

#include "base/limits.h"
#include "elab/program/review.h"

enum { LARGEST_INDEX = 64 };

// An Int as a term over a value's own positions. Equal terms are equal numbers.
typedef struct Index Index;
struct Index {
    const void *head; // a variable, a primitive, an extent's binder, or one of the two below
    int64_t number;
    const Index *const *operands;
    size_t count;
    size_t size;
};

static const char NUMBER[] = "number", POSITION[] = "position";

typedef struct {
    const Index *entry; // what an entry of an Int value is; NULL if that is not known
    const Index *reads; // where an entry reads the latent; NULL if it does not
} Summary;

typedef struct {
    Summary summary;
    const QiecMarginalize *block; // whose latent `reads` speaks of
    bool is_local; // to a value, so perhaps different at each position of a `factor` around it
} Slot;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Slot *slots;
    const Index *positions[LIMIT_RANK];
    const QiecMarginalize *block; // under review, or NULL
    const QiecVariable *latent;
    bool has_failed;
} Review;

// NULL if an operand is unknown, or the term is too large to be worth keeping.
static const Index *index_make(Review *review, const void *head, int64_t number,
                               const Index *const *operands, size_t count) {
    size_t size = 1;
    for (size_t i = 0; i < count; i++) {
        size += operands[i] != NULL ? operands[i]->size : LARGEST_INDEX;
    }
    if (size > LARGEST_INDEX) {
        return NULL;
    }
    return ARENA_MAKE(review->arena, Index, head, number,
                      count > 0 ? arena_copy(review->arena, operands, count, sizeof *operands)
                                : NULL,
                      count, size);
}

static bool index_equal(const Index *left, const Index *right) {
    if (left == NULL || right == NULL) {
        return false;
    }
    bool equal =
        left->head == right->head && left->number == right->number && left->count == right->count;
    for (size_t i = 0; equal && i < left->count; i++) {
        equal = index_equal(left->operands[i], right->operands[i]);
    }
    return equal;
}

// How the positions of an operand become those of a result. NULL stands for one that the result
// ranges over, so that no single entry is read.
typedef struct {
    const Index *positions[LIMIT_RANK];
    const QiecVariable *binder; // becomes the first position
} Moves;

static const Index *index_move(Review *review, const Index *index, const Moves *moves) {
    if (index == NULL || index->head == POSITION) {
        return index == NULL ? NULL : moves->positions[index->number];
    }
    if (index->head == moves->binder) {
        return review->positions[0];
    }
    const Index *operands[LIMIT_RANK];
    for (size_t i = 0; i < index->count; i++) {
        operands[i] = index_move(review, index->operands[i], moves);
    }
    return index_make(review, index->head, index->number, operands, index->count);
}

// `count` positions from `first` on become those from `target` on.
static void move_positions(const Review *review, Moves *moves, size_t first, size_t count,
                           size_t target) {
    for (size_t i = 0; i < count; i++) {
        moves->positions[first + i] = review->positions[target + i];
    }
}

static void report(Review *review, Span span) {
    if (!review->has_failed) {
        diagnose_error(review->diagnostics, span, "latent-crosses-groups",
                       "each group may read only its own entry of `%s`; use it entry by entry, or "
                       "subscript it with the `via` map of the observation",
                       review->latent->name);
    }
    review->has_failed = true;
}

static void add_reads(Review *review, Summary *result, const Index *reads, const Moves *moves,
                      Span span) {
    if (reads == NULL) {
        return;
    }
    reads = moves != NULL ? index_move(review, reads, moves) : reads;
    if (reads == NULL || (result->reads != NULL && !index_equal(result->reads, reads))) {
        report(review, span);
    }
    result->reads = reads;
}

static void remember(Review *review, const QiecVariable *variable, Summary summary) {
    review->slots[variable->slot] = (Slot){.summary = summary, .block = review->block};
}

static Summary summarise_variable(Review *review, const QiecVariable *variable) {
    const Slot *slot = &review->slots[variable->slot];
    Summary summary = {slot->summary.entry,
                       slot->block == review->block ? slot->summary.reads : NULL};
    if (summary.entry == NULL && summary.reads == NULL && !slot->is_local &&
        variable->type->element == ELEMENT_INT) {
        summary.entry =
            index_make(review, variable, 0, review->positions, variable->type->shape.rank);
    }
    return summary;
}

static Summary summarise(Review *review, const QiecValue *value);

// How many leading positions of the operand are positions of the result.
static size_t positions_kept(const QiecValue *value, size_t operand) {
    size_t rank = value->operands.items[operand]->type->shape.rank;
    if (value->kind != VALUE_PRIMITIVE || value->primitive == PRIMITIVE_LOG_PROB ||
        (value->primitive == PRIMITIVE_MATMUL && operand == 1)) {
        return 0;
    }
    size_t mixed = primitive_is_entrywise(value->primitive) ? 0
                   : value->primitive == PRIMITIVE_CHOLESKY ? 2
                                                            : 1;
    return rank > mixed ? rank - mixed : 0;
}

static Summary summarise_operands(Review *review, const QiecValue *value) {
    bool is_entrywise = value->kind == VALUE_PRIMITIVE && primitive_is_entrywise(value->primitive);
    const Index *entries[3] = {NULL};
    Summary result = {0};
    for (size_t i = 0; i < value->operands.count; i++) {
        const QiecValue *operand = value->operands.items[i];
        Summary summary = summarise(review, operand);
        if (is_entrywise) {
            entries[i] = summary.entry;
            add_reads(review, &result, summary.reads, NULL, value->span);
            continue;
        }
        Moves moves = {0};
        bool is_list = value->kind == VALUE_LIST;
        move_positions(review, &moves, 0,
                       is_list ? operand->type->shape.rank : positions_kept(value, i), is_list);
        add_reads(review, &result, summary.reads, &moves, value->span);
    }
    if (is_entrywise && value->type->element == ELEMENT_INT) {
        result.entry =
            index_make(review, primitive_info(value->primitive), 0, entries, value->operands.count);
    }
    return result;
}

static Summary summarise_subscript(Review *review, const QiecValue *value) {
    const QiecValue *base = value->operands.items[0];
    size_t count = value->operands.count - 1;
    size_t rest = base->type->shape.rank - count;
    Summary result = {0};
    Moves moves = {0};
    for (size_t i = 0; i < count; i++) {
        Summary index = summarise(review, value->operands.items[i + 1]);
        moves.positions[i] = index.entry;
        add_reads(review, &result, index.reads, NULL, value->span);
    }
    move_positions(review, &moves, count, rest, value->type->shape.rank - rest);
    Summary whole = summarise(review, base);
    add_reads(review, &result, whole.reads, &moves, value->span);
    result.entry = index_move(review, whole.entry, &moves);
    return result;
}

static Summary summarise_factor(Review *review, const QiecValue *value) {
    const QiecValue *body = value->operands.items[0];
    Summary inner = summarise(review, body);
    Moves moves = {.binder = value->variable};
    move_positions(review, &moves, 0, body->type->shape.rank, 1);
    Summary result = {.entry = index_move(review, inner.entry, &moves)};
    add_reads(review, &result, inner.reads, &moves, value->span);
    return result;
}

static Summary summarise(Review *review, const QiecValue *value) {
    switch (value->kind) {
    case VALUE_LITERAL:
        return (Summary){value->type->element == ELEMENT_INT
                             ? index_make(review, NUMBER, value->literal.integer, NULL, 0)
                             : NULL,
                         NULL};
    case VALUE_EXTENT:
        return (Summary){value->axis->binder != NULL
                             ? index_make(review, value->axis->binder, 0, NULL, 0)
                             : index_make(review, value, 0, NULL, 0),
                         NULL};
    case VALUE_VARIABLE:
        return summarise_variable(review, value->variable);
    case VALUE_SUBSCRIPT:
        return summarise_subscript(review, value);
    case VALUE_FACTOR:
        return summarise_factor(review, value);
    case VALUE_LET:
        remember(review, value->variable, summarise(review, value->operands.items[0]));
        review->slots[value->variable->slot].is_local = true;
        return summarise(review, value->operands.items[1]);
    case VALUE_PRIMITIVE:
    case VALUE_LIST:
    case VALUE_TUPLE:
    case VALUE_PROJECT:
    case VALUE_FOLD:
    case VALUE_DISTRIBUTION:
    case VALUE_CONSTRUCT:
        break;
    }
    return summarise_operands(review, value);
}

// Where the row at the first position may read the latent: one place, written in up to two ways.
typedef struct {
    const Index *ways[2];
} Allowed;

static void require_local(Review *review, const QiecValue *value, bool starts_with_rows,
                          Allowed allowed) {
    const Index *reads = value != NULL ? summarise(review, value).reads : NULL;
    if (reads != NULL && !(starts_with_rows && (index_equal(reads, allowed.ways[0]) ||
                                                index_equal(reads, allowed.ways[1])))) {
        report(review, value->span);
    }
}

static void require_local_draw(Review *review, const QiecDraw *draw, Allowed allowed) {
    for (size_t i = 0; i < draw->arguments.count; i++) {
        const QiecValue *argument = draw->arguments.items[i];
        size_t own_rank = strlen(draw->family->parameters[i].axes);
        require_local(review, argument, argument->type->shape.rank == draw->plate.rank + own_rank,
                      allowed);
    }
}

static const Index *at_position(Review *review, const Index *index, const Index *position) {
    return index_move(review, index, &(Moves){.positions = {position}});
}

// `reviewed` gives the reviewed block's group for each group of the block that observes.
static void review_observe(Review *review, const QiecObserve *observe, const QiecAxis *group,
                           const Index *reviewed) {
    const Index *own_group = review->positions[0];
    Allowed allowed = {0};
    for (size_t i = 0; i < observe->via.count; i++) {
        require_local(review, observe->via.items[i], false, allowed);
        const Index *position = summarise(review, observe->via.items[i]).entry;
        const QiecAxis *factor = observe->via.count > 1 ? group->factors.items[i] : NULL;
        if (factor != NULL && allowed.ways[1] == NULL && group != review->block->group &&
            qiec_axis_same_object(factor, review->block->group)) {
            allowed.ways[1] = position;
        }
        if (factor != NULL && i > 0) {
            const Index *extent = factor->size > 0
                                      ? index_make(review, NUMBER, factor->size, NULL, 0)
                                      : index_make(review, factor->binder, 0, NULL, 0);
            const Index *scaled = index_make(review, primitive_info(PRIMITIVE_MULTIPLY), 0,
                                             (const Index *[]){own_group, extent}, 2);
            position = index_make(review, primitive_info(PRIMITIVE_ADD), 0,
                                  (const Index *[]){scaled, position}, 2);
        }
        own_group = position;
    }
    allowed.ways[0] = at_position(review, reviewed, own_group);

    const QiecObserveOptions *options = &observe->options;
    const QiecValue *rowwise[] = {observe->value,  options->truncate_lower, options->truncate_upper,
                                  options->censor, options->censor_upper,   options->weights};
    require_local_draw(review, &observe->draw, allowed);
    for (size_t i = 0; i < COUNT_OF(rowwise); i++) {
        require_local(review, rowwise[i], rowwise[i] != NULL && rowwise[i]->type->shape.rank > 0,
                      allowed);
    }
}

static void review_binding(Review *review, const QiecTerm *term) {
    if (term->kind == TERM_LET || term->kind == TERM_SCORE) {
        remember(review, term->variable, summarise(review, term->value));
    } else if (term->kind == TERM_CALL) {
        const QiecValue arguments = {
            .kind = VALUE_TUPLE, .span = term->span, .operands = term->call->arguments};
        remember(review, term->variable, summarise_operands(review, &arguments));
    }
}

static void review_block(Review *review, const QiecMarginalize *block, const Index *reviewed) {
    VECTOR_EACH (term, &block->body) {
        review_binding(review, term);
        if (term->kind == TERM_OBSERVE) {
            review_observe(review, term->observe, block->group, reviewed);
        } else if (term->kind == TERM_MARGINALIZE) {
            const QiecMarginalize *inner = term->marginalize;
            const Index *through =
                inner->outer_groups == NULL
                    ? reviewed
                    : at_position(review, reviewed, summarise(review, inner->outer_groups).entry);
            require_local_draw(review, &inner->prior, (Allowed){{through}});
            review_block(review, inner, through);
        }
    }
}

static void review_body(Review *review, const QiecBody *body) {
    VECTOR_EACH (term, body) {
        review_binding(review, term);
        if (term->kind == TERM_SCAN) {
            review_body(review, &term->scan->block.body);
        }
        if (term->kind != TERM_MARGINALIZE) {
            continue;
        }
        if (term->marginalize->group != NULL) {
            review->block = term->marginalize;
            review->latent = term->variable;
            review->has_failed = false;
            remember(review, term->variable, (Summary){.reads = review->positions[0]});
            review_block(review, term->marginalize, review->positions[0]);
            review->block = NULL;
        }
        review_body(review, &term->marginalize->body);
    }
}

void review_group_locality(Program *program) {
    if (!program->has_grouped_block) {
        return;
    }
    Review review = {.arena = program->arena,
                     .diagnostics = program->diagnostics,
                     .slots = ARENA_ARRAY(program->arena, Slot, program->builder->slot_count)};
    for (int64_t i = 0; i < LIMIT_RANK; i++) {
        review.positions[i] = index_make(&review, POSITION, i, NULL, 0);
    }
    review_body(&review, &program->computation->body);
}
