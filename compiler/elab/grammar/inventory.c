// The categories of a parser. Each round applies the constructors to all that there was before it.
#include <stdlib.h>

#include "base/limits.h"
#include "elab/grammar/parser.h"

// `slash` makes two kinds.
static const struct {
    const char *name;
    CategoryKind first, last;
} CONSTRUCTORS[] = {
    {"slash", CATEGORY_FORWARD, CATEGORY_BACKWARD},
    {"product", CATEGORY_PRODUCT, CATEGORY_PRODUCT},
    {"unit", CATEGORY_UNIT, CATEGORY_UNIT},
    {"diamond", CATEGORY_DIAMOND, CATEGORY_DIAMOND},
    {"box", CATEGORY_BOX, CATEGORY_BOX},
};

static size_t find_constructor(const char *name) {
    size_t row = 0;
    while (row < COUNT_OF(CONSTRUCTORS) && !text_equal(CONSTRUCTORS[row].name, name)) {
        row++;
    }
    return row;
}

bool constructors_check(Declarations *declarations, const Syntax *names) {
    SYNTAX_EACH (name, names) {
        if (find_constructor(name->text) == COUNT_OF(CONSTRUCTORS)) {
            diagnose_error(declarations->diagnostics, name->span, "option-value",
                           "`%s` makes no categories; the constructors are: slash product unit "
                           "diamond box",
                           name->text);
            return false;
        }
    }
    return true;
}

// Their rows, without repeats.
static QiecNumbers list_constructors(Arena *arena, const Syntax *names) {
    QiecNumbers rows = {0};
    bool is_listed[COUNT_OF(CONSTRUCTORS) + 1] = {0};
    SYNTAX_EACH (name, names) {
        size_t row = find_constructor(name->text);
        if (!is_listed[row]) {
            is_listed[row] = true;
            VECTOR_PUSH(arena, &rows, row);
        }
    }
    if (names == NULL) {
        VECTOR_PUSH(arena, &rows, find_constructor("slash"));
    }
    return rows;
}

// How many lists of parts a kind can have among `count` categories.
static size_t choice_count(CategoryKind kind, size_t count) {
    size_t arity = category_arity(kind);
    return arity == 2 ? count * count : arity == 1 ? count : 1;
}

static size_t size_after_round(size_t atom_count, size_t count, QiecNumbers rows) {
    size_t size = atom_count;
    VECTOR_EACH (row, &rows) {
        for (CategoryKind kind = CONSTRUCTORS[*row].first; kind <= CONSTRUCTORS[*row].last;
             kind++) {
            size += choice_count(kind, count);
        }
    }
    return size;
}

int64_t residuated_size(Arena *arena, const Syntax *syntax, int64_t atom_count) {
    enum { MOST_PARTS = 1 << 30 }; // so that one more round cannot overflow
    const Syntax *written = options_find(syntax->free.options, "depth");
    int64_t depth = written != NULL ? strtoll(written->text, NULL, 10) : 1;
    QiecNumbers rows = list_constructors(arena, options_find(syntax->free.options, "ops"));
    size_t count = (size_t)atom_count;
    for (int64_t round = 1; round <= depth; round++) {
        if (count > MOST_PARTS || round > LIMIT_NESTING) {
            return 0;
        }
        count = size_after_round((size_t)atom_count, count, rows);
    }
    return (int64_t)count;
}

// A category is new unless the last round had all of its parts.
static void add_round(Arena *arena, Inventory *inventory, QiecNumbers rows) {
    size_t old_count = inventory->part_count;
    size_t count = inventory->categories.count;
    VECTOR_EACH (row, &rows) {
        CategoryKind first = CONSTRUCTORS[*row].first;
        for (size_t i = 0; i < choice_count(first, count); i++) {
            bool is_binary = category_arity(first) == 2;
            uint32_t left = (uint32_t)(is_binary ? i / count : i);
            uint32_t right = (uint32_t)(is_binary ? i % count : 0);
            bool is_new = left >= old_count || right >= old_count;
            for (CategoryKind kind = first; is_new && kind <= CONSTRUCTORS[*row].last; kind++) {
                VECTOR_PUSH(arena, &inventory->categories, (Category){kind, {left, right}});
            }
        }
    }
    inventory->part_count = count;
}

static size_t place_of(const Inventory *inventory, Category category) {
    return category.parts[0] + category.parts[1] * inventory->part_count;
}

static void index_categories(Arena *arena, Inventory *inventory) {
    for (size_t i = 0; i < inventory->categories.count; i++) {
        Category category = inventory->categories.items[i];
        if (category.kind == CATEGORY_ATOM) {
            map_put(arena, &inventory->atoms_by_name, inventory->atoms.items[i],
                    &inventory->atoms.items[i]);
            continue;
        }
        if (inventory->made[category.kind] == NULL) {
            inventory->made[category.kind] =
                ARENA_ARRAY(arena, uint32_t, choice_count(category.kind, inventory->part_count));
        }
        inventory->made[category.kind][place_of(inventory, category)] = (uint32_t)i;
    }
}

bool inventory_build(Declarations *declarations, Span span, Texts atoms, const Syntax *constructors,
                     uint64_t depth, Inventory *inventory) {
    Arena *arena = declarations->arena;
    QiecNumbers rows = list_constructors(arena, constructors);
    *inventory = (Inventory){.atoms = atoms};
    for (size_t i = 0; i < atoms.count; i++) {
        VECTOR_PUSH(arena, &inventory->categories, (Category){.kind = CATEGORY_ATOM});
    }
    for (uint64_t round = 1; round <= depth; round++) {
        size_t size = size_after_round(atoms.count, inventory->categories.count, rows);
        if (size == inventory->categories.count) {
            break;
        }
        if (size > LIMIT_CATEGORIES || round > LIMIT_NESTING) {
            diagnose_error(declarations->diagnostics, span, "inventory-limit",
                           "a parser may have at most %d categories, of depth %d, but at depth "
                           "%llu this has %zu",
                           LIMIT_CATEGORIES, LIMIT_NESTING, (unsigned long long)round, size);
            return false;
        }
        add_round(arena, inventory, rows);
    }
    index_categories(arena, inventory);
    return true;
}

uint32_t inventory_find(const Inventory *inventory, Category category) {
    const uint32_t *made = inventory->made[category.kind];
    bool is_made = made != NULL && category.parts[0] < inventory->part_count &&
                   category.parts[1] < inventory->part_count;
    return is_made ? made[place_of(inventory, category)] : NO_CATEGORY;
}

uint32_t inventory_find_atom(const Inventory *inventory, const char *name) {
    const char **atom = map_get(&inventory->atoms_by_name, name);
    return atom != NULL ? (uint32_t)(atom - inventory->atoms.items) : NO_CATEGORY;
}
