#include "migrate/diff/digest_tree.h"

#include <stdlib.h>

// What the names in a slot are.
typedef enum {
    SLOT_USES,
    SLOT_BINDS,   // for the later slots of the node
    SLOT_KEY,     // of an option, an operation or the like, which no local hides
    SLOT_ORDERED, // uses, in a list of pairs or statements whose order matters
    SLOT_PATTERN, // of a rule: a name that is no atom is a variable
} SlotRole;

static const unsigned char ROLES[SYNTAX_STRING_SCORE + 1][SYNTAX_SLOT_COUNT] = {
    [SYNTAX_PAIR] = {SLOT_KEY},
    [SYNTAX_METHOD] = {[1] = SLOT_KEY},
    [SYNTAX_LAMBDA] = {SLOT_BINDS},
    [SYNTAX_FACTOR] = {SLOT_BINDS},
    [SYNTAX_CONSTRUCT] = {SLOT_KEY},
    [SYNTAX_PERFORM] = {[1] = SLOT_KEY},
    [SYNTAX_MARGINALIZE] = {SLOT_BINDS},
    [SYNTAX_HANDLE] = {[3] = SLOT_ORDERED},
    [SYNTAX_WITH] = {SLOT_BINDS, [2] = SLOT_ORDERED},
    [SYNTAX_IF] = {[1] = SLOT_ORDERED, SLOT_ORDERED},
    [SYNTAX_CASE] = {[1] = SLOT_BINDS},
    [SYNTAX_SECTION] = {SLOT_ORDERED},
    [SYNTAX_ENTRY] = {SLOT_KEY, SLOT_BINDS},
    [SYNTAX_OPERATION] = {SLOT_KEY, SLOT_BINDS},
    [SYNTAX_BINDER] = {SLOT_KEY, SLOT_ORDERED, SLOT_ORDERED},
    [SYNTAX_CLAUSE] = {SLOT_KEY, SLOT_BINDS, SLOT_BINDS, [4] = SLOT_ORDERED},
    [SYNTAX_PROGRAM] = {[1] = SLOT_BINDS, SLOT_BINDS},
    [SYNTAX_CONTRACTION] = {[1] = SLOT_BINDS},
    [SYNTAX_RULE] = {SLOT_KEY, SLOT_BINDS, SLOT_PATTERN, SLOT_PATTERN},
    [SYNTAX_SCHEMA] = {[1] = SLOT_BINDS},
    [SYNTAX_FAMILY] = {[1] = SLOT_BINDS, SLOT_BINDS},
    [SYNTAX_EFFECT] = {[1] = SLOT_BINDS},
    [SYNTAX_HANDLER] = {[1] = SLOT_BINDS, [5] = SLOT_BINDS},
    [SYNTAX_COMPUTATION] = {[1] = SLOT_BINDS, SLOT_BINDS, [5] = SLOT_ORDERED},
};

// What a `where` defines is a declaration of its own. A composition is known by its place, and
// an export by what it exports.
static const Syntax *part_at(const Syntax *node, size_t position, bool is_declaration) {
    if (syntax_has_items(node->kind)) {
        return node->items[position];
    }
    bool has_name =
        is_declaration && node->kind != SYNTAX_COMPOSITION && node->kind != SYNTAX_EXPORT;
    bool is_left_out =
        (has_name && position == 0) || (node->kind == SYNTAX_DEFINE && position == 2);
    return is_left_out ? NULL : node->slots[position];
}

static Hasher head_of(const Syntax *node) {
    Hasher hasher = hasher_of("syntax");
    hash_number(&hasher, node->kind);
    if (node->kind == SYNTAX_FLOAT) {
        hash_real(&hasher, strtod(node->text, NULL));
    } else {
        hash_text(&hasher, node->text);
    }
    return hasher;
}

static Digest written_digest(const Syntax *node, bool is_declaration) {
    if (node == NULL) {
        return (Digest){0};
    }
    Hasher hasher = head_of(node);
    for (size_t i = 0; i < syntax_child_count(node); i++) {
        hash_digest(&hasher, written_digest(part_at(node, i, is_declaration), false));
    }
    return hash_finish(&hasher);
}

Digest digest_as_written(const Syntax *declaration) {
    return written_digest(declaration, true);
}

typedef struct {
    const char *name;
    const Digest *hidden; // what the name stood for before
} Binding;

typedef struct {
    Arena *arena;
    const Syntax *declaration;
    const Map *aliases;
    Map locals, atoms;
    VECTOR(Binding) bindings;
    size_t level; // how many of them are not lets
} Reader;

static void bind(Reader *reader, const char *name, Digest digest) {
    VECTOR_PUSH(reader->arena, &reader->bindings, (Binding){name, map_get(&reader->locals, name)});
    map_put(reader->arena, &reader->locals, name,
            arena_copy(reader->arena, &digest, 1, sizeof digest));
}

static void unbind(Reader *reader, size_t count) {
    while (reader->bindings.count > count) {
        Binding binding = reader->bindings.items[--reader->bindings.count];
        map_put(reader->arena, &reader->locals, binding.name, binding.hidden);
    }
}

static Digest name_digest(Reader *reader, const char *name, SlotRole role) {
    bool is_variable = role == SLOT_PATTERN && reader->declaration->kind == SYNTAX_DEDUCTION &&
                       map_get(&reader->atoms, name) == NULL;
    if (role == SLOT_BINDS || (is_variable && map_get(&reader->locals, name) == NULL)) {
        bind(reader, name, digest_of_numbers("bound", reader->level++, 0));
    }
    const Digest *local = role != SLOT_KEY ? map_get(&reader->locals, name) : NULL;
    const char *alias = role != SLOT_KEY ? map_get(reader->aliases, name) : NULL;
    return local != NULL ? *local : digest_of_text("name", alias != NULL ? alias : name);
}

static SlotRole role_of_part(const Syntax *node, size_t position, SlotRole own) {
    if (syntax_has_items(node->kind)) {
        return own == SLOT_ORDERED ? SLOT_USES : own;
    }
    if (node->kind == SYNTAX_CALL && position == 0) {
        return own == SLOT_PATTERN || own == SLOT_KEY ? SLOT_KEY : SLOT_USES;
    }
    if (own == SLOT_PATTERN || (own == SLOT_BINDS && node->kind == SYNTAX_PAIR && position == 0)) {
        return own;
    }
    return ROLES[node->kind][position];
}

static bool is_binding(const Syntax *node) {
    return node->kind == SYNTAX_LET || node->kind == SYNTAX_SCORE || node->kind == SYNTAX_BIND;
}

static Digest meant_digest(Arena *arena, const DigestTree *tree, SlotRole role) {
    const Syntax *node = tree->syntax;
    bool is_unordered = node->kind == SYNTAX_LIST && role == SLOT_USES;
    Digests parts = {0};
    for (size_t i = 0; i < tree->count; i++) {
        const DigestTree *part = tree->parts[i];
        SyntaxKind kind = part != NULL ? part->syntax->kind : SYNTAX_LIST;
        is_unordered &= kind == SYNTAX_PAIR || syntax_is_statement(kind);
        if (kind != SYNTAX_LET) {
            bool is_blank = part == NULL || (is_binding(node) && i == 0);
            VECTOR_PUSH(arena, &parts, is_blank ? (Digest){0} : part->meant);
        }
    }
    Hasher hasher = head_of(node);
    (is_unordered ? hash_sorted : hash_list)(&hasher, parts);
    return hash_finish(&hasher);
}

// Outside a program, two equal actions may give two results.
static void bind_result(Reader *reader, const DigestTree *tree) {
    const Syntax *node = tree->syntax;
    Digest value = tree->parts[2]->meant;
    if (node->kind == SYNTAX_BIND && reader->declaration->kind != SYNTAX_PROGRAM) {
        value = digest_join(value, digest_of_numbers("action", reader->level++, 0));
    }
    if (node->binding.name != NULL && node->binding.name->text != NULL) {
        bind(reader, node->binding.name->text, value);
    }
}

static const DigestTree *read_node(Reader *reader, const Syntax *node, SlotRole role) {
    Arena *arena = reader->arena;
    DigestTree *tree = ARENA_MAKE(arena, DigestTree, .syntax = node);
    Hasher written = head_of(node);
    if (node->kind >= SYNTAX_NAME && node->kind <= SYNTAX_UNIT) {
        tree->written = hash_finish(&written);
        tree->meant =
            node->kind == SYNTAX_NAME ? name_digest(reader, node->text, role) : tree->written;
        return tree;
    }
    size_t count = reader->bindings.count;
    size_t level = reader->level;
    tree->count = syntax_child_count(node);
    tree->parts = ARENA_ARRAY(arena, const DigestTree *, tree->count);
    for (size_t i = 0; i < tree->count; i++) {
        const Syntax *part = part_at(node, i, node == reader->declaration);
        tree->parts[i] = part != NULL ? read_node(reader, part, role_of_part(node, i, role)) : NULL;
        hash_digest(&written, part != NULL ? tree->parts[i]->written : (Digest){0});
    }
    tree->written = hash_finish(&written);
    tree->meant = meant_digest(arena, tree, role);
    // A list's names last to the end of what holds it, as a program's steps do for its result.
    if (role != SLOT_BINDS && role != SLOT_PATTERN &&
        (node->kind != SYNTAX_LIST || role == SLOT_ORDERED)) {
        unbind(reader, count);
        reader->level = level;
    }
    if (is_binding(node)) {
        bind_result(reader, tree);
    } else if (node->kind == SYNTAX_MARGINALIZE) {
        // The cell of a marginal scan returns it.
        bind(reader, node->draw.pattern->text, digest_of_text("class", NULL));
    }
    return tree;
}

const DigestTree *digest_tree_of(Arena *arena, const Syntax *declaration, const Map *aliases) {
    Reader reader = {arena, declaration, .aliases = aliases};
    if (declaration->kind == SYNTAX_DEDUCTION) {
        reader.atoms = syntax_atoms(arena, declaration);
    }
    return read_node(&reader, declaration, SLOT_USES);
}
