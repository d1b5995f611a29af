// Gives every variable and index a name that the target takes.
//
//     theta$z -> theta__z      s@1 -> s_at_1      lambda -> lambda_      a second mu -> mu_2
//
// Names that are fine as they are claim their spelling first, and among them what the user supplies
// or reads back comes before what is local. The variable keeps its source name, so the two can be
// matched in either direction.
#include <ctype.h>

#include "ir/pass.h"

typedef struct {
    Arena *arena;
    const IrProfile *profile;
    IrModel *model;
    Map taken; // from the name of a variable to the last number that was tried after it
    Map index_verdicts;
    IrScope scope;
    const IrIndex **indices; // by id, those that are bound anywhere
    IrScope *neighbours;     // by id: the indices bound around or inside it
    Texts spare_names;       // for indices: no variable has them
    size_t spare_tries;
} Naming;

static bool is_plain_character(char character) {
    return character == '_' || (character > 0 && isalnum(character));
}

static const char *plain_spelling(Arena *arena, const char *name) {
    const char *at = name;
    while (is_plain_character(*at)) {
        at++;
    }
    if (*at == '\0') {
        return name;
    }
    Buffer out = {.arena = arena};
    for (at = name; *at != '\0'; at++) {
        if (is_plain_character(*at)) {
            buffer_add_character(&out, *at);
        } else if (*at == '$' || *at == '@') {
            buffer_add(&out, *at == '$' ? "__" : "_at_");
        } else {
            buffer_format(&out, "x%02x", (unsigned char)*at);
        }
    }
    return buffer_text(&out);
}

static bool is_free(const Naming *naming, const char *name) {
    return map_get(&naming->taken, name) == NULL && !naming->profile->is_reserved(name);
}

// Most indices want one of a few letters, and a target's list of reserved words is long.
static bool is_free_for_index(Naming *naming, const char *name) {
    const bool *known = map_get(&naming->index_verdicts, name);
    if (known == NULL) {
        known = ARENA_MAKE(naming->arena, bool, is_free(naming, name));
        map_put(naming->arena, &naming->index_verdicts, name, known);
    }
    return *known;
}

// A target may reserve whole words, beginnings or endings.
const char *ir_legal_name(Arena *arena, const char *name, bool (*is_reserved)(const char *name)) {
    static const char *const AFFIXES[][2] = {{"", "_"}, {"v_", ""}, {"", "v"}, {"v_", "v"}};
    name = plain_spelling(arena, name);
    const char *candidate = name;
    for (size_t i = 0; i < COUNT_OF(AFFIXES) && is_reserved(candidate); i++) {
        candidate = text_format(arena, "%s%s%s", AFFIXES[i][0], name, AFFIXES[i][1]);
    }
    return candidate;
}

static const char *take(Naming *naming, const char *name) {
    map_put(naming->arena, &naming->taken, name, ARENA_MAKE(naming->arena, size_t, 1));
    return name;
}

static void take_own_name(Naming *naming, const IrVariable *variable) {
    const char *name = variable->name;
    if (naming->model->variable_names[variable->id] == NULL &&
        plain_spelling(naming->arena, name) == name && is_free(naming, name)) {
        naming->model->variable_names[variable->id] = take(naming, name);
    }
}

static const char *nearest_free_name(Naming *naming, const char *wanted) {
    const char *stem = ir_legal_name(naming->arena, wanted, naming->profile->is_reserved);
    size_t *number = map_get(&naming->taken, stem);
    const char *name = stem;
    while (number != NULL && map_get(&naming->taken, name) != NULL) {
        name = ir_legal_name(naming->arena, text_format(naming->arena, "%s_%zu", stem, ++*number),
                             naming->profile->is_reserved);
    }
    return name;
}

static void take_nearest_name(Naming *naming, const IrVariable *variable) {
    if (naming->model->variable_names[variable->id] == NULL) {
        naming->model->variable_names[variable->id] =
            take(naming, nearest_free_name(naming, variable->name));
    }
}

typedef VECTOR(const IrVariable *) Variables;

static void gather_defined(Arena *arena, const IrBlock *block, IrOrigin origin, Variables *list) {
    VECTOR_EACH (statement, block) {
        if (statement->variable != NULL && statement->variable->origin == origin) {
            VECTOR_PUSH(arena, list, statement->variable);
        }
        gather_defined(arena, &statement->body, origin, list);
    }
}

static void name_all(Naming *naming, Variables *list) {
    VECTOR_EACH (variable, list) {
        take_own_name(naming, *variable);
    }
    VECTOR_EACH (variable, list) {
        take_nearest_name(naming, *variable);
    }
    list->count = 0;
}

static void name_variables(Naming *naming) {
    Arena *arena = naming->arena;
    const IrModel *model = naming->model;
    Variables list = {0};
    VECTOR_EACH (input, &model->inputs) {
        VECTOR_PUSH(arena, &list, input->variable);
    }
    gather_defined(arena, &model->body, ORIGIN_LATENT, &list);
    VECTOR_EACH (extent, &model->extents) {
        VECTOR_PUSH(arena, &list, extent->variable);
    }
    VECTOR_EACH (result, &model->results) {
        VECTOR_PUSH(arena, &list, result->variable);
    }
    VECTOR_EACH (saved, &model->saved) {
        VECTOR_PUSH(arena, &list, *saved);
    }
    if (model->log_lik != NULL) {
        VECTOR_PUSH(arena, &list, model->log_lik);
    }
    name_all(naming, &list);
    gather_defined(arena, &model->body, ORIGIN_LET, &list);
    name_all(naming, &list);
    gather_defined(arena, &model->body, ORIGIN_TEMPORARY, &list);
    name_all(naming, &list);
}

static void enter(Naming *naming, IrIndices indices) {
    for (size_t i = 0; i < indices.count; i++) {
        const IrIndex *index = indices.items[i];
        naming->indices[index->id] = index;
        // Indices are named in the order of their ids, so only the later needs to know the other.
        VECTOR_EACH (outer, &naming->scope) {
            bool later = index->id > (*outer)->id;
            IrScope *neighbours = &naming->neighbours[later ? index->id : (*outer)->id];
            VECTOR_PUSH(naming->arena, neighbours, later ? *outer : index);
        }
        VECTOR_PUSH(naming->arena, &naming->scope, index);
    }
}

static bool find_neighbours(const IrExpression *expression, void *context) {
    Naming *naming = context;
    if (expression->indices.count == 0) {
        return true;
    }
    enter(naming, expression->indices);
    ir_walk(expression->operands.items[0], find_neighbours, naming);
    naming->scope.count -= expression->indices.count;
    return false;
}

static void find_block_neighbours(Naming *naming, const IrBlock *block) {
    VECTOR_EACH (statement, block) {
        enter(naming, statement->indices);
        if (statement->body.count > 0) {
            ir_walk(statement->value, find_neighbours, naming);
            find_block_neighbours(naming, &statement->body);
        } else {
            ir_walk_statement(statement, find_neighbours, naming);
        }
        naming->scope.count -= statement->indices.count;
    }
}

static bool is_neighbours_name(const Naming *naming, const IrIndex *index, const char *name) {
    VECTOR_EACH (neighbour, &naming->neighbours[index->id]) {
        if (text_equal(naming->model->index_names[(*neighbour)->id], name)) {
            return true;
        }
    }
    return false;
}

// i, j, k, then i2, j2, k2 and so on, less those that are not free.
static const char *spare_name(Naming *naming, size_t position) {
    static const char *const LETTERS[] = {"i", "j", "k"};
    while (naming->spare_names.count <= position) {
        size_t round = naming->spare_tries / COUNT_OF(LETTERS);
        const char *letter = LETTERS[naming->spare_tries++ % COUNT_OF(LETTERS)];
        const char *name =
            round == 0 ? letter : text_format(naming->arena, "%s%zu", letter, round + 1);
        if (is_free(naming, name)) {
            VECTOR_PUSH(naming->arena, &naming->spare_names, name);
        }
    }
    return naming->spare_names.items[position];
}

// The source's binder, or else the initial of the axis; but not `l` or `o`, which look like digits.
static const char *preferred_name(Arena *arena, const IrIndex *index) {
    if (index->name != NULL) {
        return plain_spelling(arena, index->name);
    }
    const char *axis = index->axis->name;
    char initial = (char)(axis != NULL && axis[0] > 0 ? tolower(axis[0]) : 0);
    return islower(initial) && initial != 'l' && initial != 'o' ? text_copy(arena, &initial, 1)
                                                                : NULL;
}

static void name_index(Naming *naming, const IrIndex *index) {
    const char *name = preferred_name(naming->arena, index);
    name = name != NULL && is_free_for_index(naming, name) ? name : NULL;
    for (size_t i = 0; name == NULL || is_neighbours_name(naming, index, name); i++) {
        name = spare_name(naming, i);
    }
    naming->model->index_names[index->id] = name;
}

// The prefix keeps them apart from whatever a target's library defines.
static void name_functions(Naming *naming) {
    const IrProfile *profile = naming->profile;
    bool (*is_reserved)(const char *name) = profile->is_reserved_function != NULL
                                                ? profile->is_reserved_function
                                                : profile->is_reserved;
    VECTOR_EACH (function, &naming->model->functions) {
        const char *wanted = text_format(naming->arena, "qiec_%s", function->name);
        function->name = take(
            naming, nearest_free_name(naming, ir_legal_name(naming->arena, wanted, is_reserved)));
    }
}

void ir_choose_names(IrBuilder *builder, const IrProfile *profile) {
    Arena *arena = builder->arena;
    IrModel *model = builder->model;
    model->variable_names = ARENA_ARRAY(arena, const char *, model->variable_count);
    model->index_names = ARENA_ARRAY(arena, const char *, model->index_count);
    Naming naming = {.arena = arena,
                     .profile = profile,
                     .model = model,
                     .indices = ARENA_ARRAY(arena, const IrIndex *, model->index_count),
                     .neighbours = ARENA_ARRAY(arena, IrScope, model->index_count)};
    for (size_t i = 0; model->is_function && i < model->functions.count; i++) {
        take(&naming, model->functions.items[i].name);
    }
    name_variables(&naming);
    if (!model->is_function) {
        name_functions(&naming);
    }
    VECTOR_EACH (law, &model->laws) {
        // The passes made it, so it is theirs to change.
        ((IrDefinedLaw *)*law)->name =
            take(&naming, nearest_free_name(&naming, (*law)->family->name));
    }
    find_block_neighbours(&naming, &model->body);
    for (size_t id = 0; id < model->index_count; id++) {
        if (naming.indices[id] != NULL) {
            name_index(&naming, naming.indices[id]);
        }
    }
}
