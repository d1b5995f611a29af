// The fingerprint of a lowered entry: its sites, observations and scores, and its results. Any
// other statement counts only through what reads it.
#include "ir/expression.h"
#include "migrate/schema/fingerprint/normal.h"

typedef struct {
    const IrVariable *variable;
    Hashed value;
} Kept;

typedef VECTOR(Kept) KeptValues;

typedef struct {
    Arena *arena;
    Normaliser *normaliser;
    const Digest *functions;
    Fingerprint *fingerprint;
    VECTOR(SiteDigests *) sites;
    size_t depth;    // of the loops around the statement at hand
    KeptValues kept; // by the innermost
} Reader;

// The variable has the indices `at`. Its entry is an opaque function of those that `hashed` reads,
// and of the `own` ones, which no expression could read.
static void define_atom(const Reader *reader, const IrVariable *variable, IrIndices at,
                        IrIndices own, Hashed hashed) {
    Arena *arena = reader->arena;
    Hasher hasher = hasher_of("atom");
    hash_digest(&hasher, hashed.digest);
    hash_text(&hasher, qiec_element_name(variable->element));
    hash_shape(&hasher, reader->normaliser->naming, ir_indices_shape(arena, own));
    Hashed atom = {hash_finish(&hasher), ir_indices_join(arena, hashed.free, own),
                   hashed.is_in_loop};
    reader->normaliser->definitions[variable->id] =
        (Definition){at, normal_atom(reader->normaliser, atom, variable->element)};
}

// Its own axes lie at `position` among those of the statement's indices.
static void define_among(const Reader *reader, const IrVariable *variable, IrIndices indices,
                         size_t position, Hashed hashed) {
    Arena *arena = reader->arena;
    size_t end = position + variable->shape.rank - indices.count;
    IrIndices own = normal_indices(arena, qiec_shape_slice(variable->shape, position, end));
    IrIndices at = ir_indices_join(arena, ir_indices_slice(indices, 0, position), own);
    at = ir_indices_join(arena, at, ir_indices_slice(indices, position, indices.count));
    define_atom(reader, variable, at, own, hashed);
}

static void define_whole(const Reader *reader, const IrVariable *variable, Digest digest,
                         bool is_in_loop) {
    define_among(reader, variable, (IrIndices){0}, 0, (Hashed){digest, .is_in_loop = is_in_loop});
}

static void define_opaque(const Reader *reader, const IrStatement *statement, Hasher head) {
    size_t position = statement->kind == IR_STACK ? statement->position : statement->indices.count;
    define_among(reader, statement->variable, statement->indices, position,
                 normal_apply(reader->normaliser, &head, (IrIndices){0}, statement->values));
}

static void read_scatter(const Reader *reader, const IrStatement *statement) {
    IrIndices indices = statement->indices;
    Hasher head = hasher_of("scatter");
    define_among(reader, statement->variable, ir_indices_slice(indices, 1, indices.count), 0,
                 normal_apply(reader->normaliser, &head, ir_indices_slice(indices, 0, 1),
                              IR_LIST(statement->key, statement->value)));
}

static Digest add_term(const Reader *reader, const IrStatement *statement, const char *tag,
                       IrExpressions operands) {
    ArenaMark mark = arena_mark(reader->arena);
    Hasher head = hasher_of(tag);
    Digest term = normal_apply(reader->normaliser, &head, statement->indices, operands).digest;
    arena_rewind(reader->arena, mark);
    VECTOR_PUSH(reader->arena, &reader->fingerprint->terms, term);
    return term;
}

static void read_sample(Reader *reader, const IrStatement *statement) {
    Arena *arena = reader->arena;
    const IrVariable *variable = statement->variable;
    define_whole(reader, variable, naming_site(reader->normaliser->naming, statement->label),
                 false);
    IrIndices event = normal_indices(
        arena, qiec_shape_slice(variable->shape, statement->indices.count, variable->shape.rank));
    const IrExpression *point =
        ir_array(arena, event,
                 ir_read_at(arena, variable, ir_indices_join(arena, statement->indices, event)));
    Digest term = add_term(reader, statement, "sample", IR_LIST(statement->law, point));
    SiteDigests *site = ARENA_MAKE(arena, SiteDigests, .term = term);
    map_put(arena, &reader->fingerprint->sites, statement->label, site);
    VECTOR_PUSH(arena, &reader->sites, site);
}

static void read_block(Reader *reader, IrBlock block);

// In the body the state and the visit go by the loop's depth. What leaves the body is joined with
// the recurrence, which says what they stood for.
static void read_loop(Reader *reader, const IrStatement *loop) {
    Normaliser *normaliser = reader->normaliser;
    const IrIndex *visit = loop->indices.items[0];
    Hasher hasher = hasher_of(loop->is_reversed ? "reversed" : "loop");
    hash_number(&hasher, reader->depth);
    hash_axis(&hasher, normaliser->naming, visit->axis);
    hash_digest(&hasher, normal_whole(normaliser, loop->variable).digest);

    define_whole(reader, loop->variable, digest_of_numbers("state", reader->depth, 0), true);
    Hashed position = {digest_of_numbers("visit", reader->depth, 0), .is_in_loop = true};
    normaliser->visits[visit->id] = normal_atom(normaliser, position, ELEMENT_INT);
    Digests *terms = &reader->fingerprint->terms;
    size_t first_term = terms->count;
    size_t first_site = reader->sites.count;
    KeptValues outer = reader->kept;
    reader->kept = (KeptValues){0};
    reader->depth++;
    read_block(reader, loop->body);
    reader->depth--;
    KeptValues kept = reader->kept;
    reader->kept = outer;

    hash_digest(&hasher, normal_whole(normaliser, loop->next).digest);
    Digest recurrence = hash_finish(&hasher);
    define_whole(reader, loop->variable, recurrence, reader->depth > 0);
    VECTOR_EACH (each, &kept) {
        define_whole(reader, each->variable, digest_join(recurrence, each->value.digest),
                     reader->depth > 0);
    }
    for (size_t i = first_term; i < terms->count; i++) {
        terms->items[i] = digest_join(recurrence, terms->items[i]);
    }
    for (size_t i = first_site; i < reader->sites.count; i++) {
        SiteDigests *site = reader->sites.items[i];
        site->term = digest_join(recurrence, site->term);
        site->loops = digest_join(recurrence, site->loops);
    }
}

static void read_keep(Reader *reader, const IrStatement *statement) {
    Hasher head = hasher_of("keep");
    Hashed value =
        normal_apply(reader->normaliser, &head, statement->indices, IR_LIST(statement->value));
    VECTOR_PUSH(reader->arena, &reader->kept, (Kept){statement->variable, value});
}

static void read_branch(Reader *reader, const IrStatement *branch) {
    Hasher hasher = hasher_of("branch");
    hash_digest(&hasher, normal_hash(reader->normaliser, branch->value).digest);
    for (int i = 0; i < 2; i++) {
        IrBlock arm = ir_branch_arm(branch, i == 0);
        read_block(reader, arm);
        hash_digest(&hasher, normal_whole(reader->normaliser, ir_block_result(&arm)).digest);
    }
    define_whole(reader, branch->variable, hash_finish(&hasher), false);
}

static void read_statement(Reader *reader, const IrStatement *statement) {
    switch (statement->kind) {
    case IR_DEFINE:
        reader->normaliser->definitions[statement->variable->id] =
            (Definition){statement->indices, normal_form(reader->normaliser, statement->value)};
        break;
    case IR_STACK:
        define_opaque(reader, statement, hasher_of("stack"));
        break;
    case IR_TRANSFORM:
        define_opaque(reader, statement, hasher_of(primitive_info(statement->primitive)->name));
        break;
    case IR_CALL: {
        Hasher head = hasher_of("call");
        hash_digest(&head, reader->functions[statement->callee]);
        define_opaque(reader, statement, head);
        break;
    }
    case IR_SCATTER:
        read_scatter(reader, statement);
        break;
    case IR_FOLD:
        read_loop(reader, statement);
        break;
    case IR_KEEP:
        read_keep(reader, statement);
        break;
    case IR_BRANCH:
        read_branch(reader, statement);
        break;
    case IR_SAMPLE:
        read_sample(reader, statement);
        break;
    case IR_OBSERVE:
        add_term(reader, statement, "observe", IR_LIST(statement->law, statement->value));
        break;
    case IR_SCORE:
        add_term(reader, statement, "score", IR_LIST(statement->value));
        break;
    case IR_DRAW:
    case IR_NOTE:
        break;
    }
}

static void read_block(Reader *reader, IrBlock block) {
    VECTOR_EACH (statement, &block) {
        read_statement(reader, statement);
    }
}

// Gives the digest of its results.
static Digest read_model(Reader *reader, const IrModel *model) {
    const Naming *naming = reader->normaliser->naming;
    VECTOR_EACH (extent, &model->extents) {
        define_whole(reader, extent->variable, naming_static(naming, extent->variable->name),
                     false);
    }
    for (size_t i = 0; i < model->inputs.count; i++) {
        const IrVariable *input = model->inputs.items[i].variable;
        define_whole(reader, input,
                     model->is_function ? digest_of_numbers("argument", i, model->extents.count)
                                        : naming_input(naming, input->name),
                     false);
    }
    read_block(reader, model->body);
    Hasher results = hasher_of("results");
    VECTOR_EACH (result, &model->results) {
        hash_digest(&results, normal_whole(reader->normaliser, result->variable).digest);
    }
    return hash_finish(&results);
}

typedef struct {
    const Naming *naming;
    const IrModel *entry;
} Functions;

static Digest hash_function(void *context, size_t position, const Digest *references) {
    const Functions *functions = context;
    Arena *arena = functions->naming->arena;
    const IrModel *model = functions->entry->functions.items[position].model;
    ArenaMark mark = arena_mark(arena);
    Reader reader = {arena, normaliser_of(functions->naming, model), references,
                     .fingerprint = ARENA_NEW(arena, Fingerprint)};
    Digest digest = read_model(&reader, model);
    arena_rewind(arena, mark);
    return digest;
}

void fingerprint_model(Fingerprint *fingerprint, const IrModel *model) {
    Arena *arena = fingerprint->naming->arena;
    const Digest *functions = digest_graph(arena, model->functions.count, hash_function,
                                           &(Functions){fingerprint->naming, model});
    fingerprint->normaliser = normaliser_of(fingerprint->naming, model);
    Reader reader = {arena, fingerprint->normaliser, functions, .fingerprint = fingerprint};
    fingerprint->results = read_model(&reader, model);
}
