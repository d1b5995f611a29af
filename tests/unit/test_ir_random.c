// Seeded, well-typed programs that nest the forms of values in ways that no one would list.
#include "tests/support/ir_check.h"
#include "tests/support/test.h"

enum { PROGRAM_COUNT = 300, DEPTH = 4 };

// A shape is a word over A and B, which have one size, and N, which is open.
typedef struct {
    const char *name;
    const char *shape;
    char axis; // for an Int whose entries are positions on that axis; 0 for a Real
} Name;

typedef struct {
    Arena *arena;
    uint64_t state;
    VECTOR(Name) names;
    size_t step_names; // how many of them steps have bound; the others are binders
    Buffer *steps;
    const char *indent;
    size_t *table_count;
} Generator;

static size_t pick(Generator *generator, size_t count) {
    return test_pick(&generator->state, count);
}

static char pick_axis(Generator *generator) {
    return "ABN"[pick(generator, 3)];
}

static const char *bind(Generator *generator, const char *shape, char axis) {
    const char *name = text_format(generator->arena, "t%zu", generator->names.count);
    VECTOR_PUSH(generator->arena, &generator->names, (Name){name, shape, axis});
    return name;
}

// NULL if no name fits.
static const char *pick_name(Generator *generator, const char *shape, char axis) {
    const char *chosen = NULL;
    size_t seen = 0;
    VECTOR_EACH (name, &generator->names) {
        if (name->axis == axis && text_equal(name->shape, shape) && pick(generator, ++seen) == 0) {
            chosen = name->name;
        }
    }
    return chosen;
}

static const char *value(Generator *generator, const char *shape, char axis, int depth);

static const char *factor(Generator *generator, const char *shape, char axis, int depth) {
    const char *index = bind(generator, "", shape[0]);
    const char *body = value(generator, shape + 1, axis, depth - 1);
    generator->names.count--;
    return text_format(generator->arena, "(factor %s : %c in %s)", index, shape[0], body);
}

// Only a name takes subscripts, so a table gets a step of its own, which sees no binder.
static const char *table(Generator *generator, const char *shape, char axis, int depth) {
    const char *name = pick_name(generator, shape, axis);
    if (name != NULL) {
        return name;
    }
    Generator outside = *generator;
    outside.names.count = outside.names.capacity = generator->step_names;
    const char *bound = value(&outside, shape, axis, depth - 1);
    name = text_format(generator->arena, "table%zu", (*generator->table_count)++);
    buffer_format(generator->steps, "%slet %s = %s\n", generator->indent, name, bound);
    return name;
}

static const char *gather(Generator *generator, const char *shape, char axis, int depth) {
    Arena *arena = generator->arena;
    size_t split = pick(generator, strlen(shape) + 1);
    char along = pick_axis(generator);
    const char *base =
        table(generator, text_format(arena, "%c%s", along, shape + split), axis, depth);
    return text_format(arena, "%s[%s]", base,
                       value(generator, text_copy(arena, shape, split), along, depth - 1));
}

static const char *fold(Generator *generator, const char *shape, int depth) {
    const char *items = value(generator, "A", 0, depth - 1);
    const char *first = value(generator, shape, 0, depth - 1);
    const char *state = bind(generator, shape, 0);
    const char *item = bind(generator, "", 0);
    const char *next = value(generator, shape, 0, depth - 1);
    generator->names.count -= 2;
    return text_format(generator->arena, "fold(%s, %s, %s -> %s -> %s * cos(%s) + %s)", items,
                       first, state, item, state, item, next);
}

static const char *real_value(Generator *generator, const char *shape, int depth) {
    static const char *const REDUCTIONS[] = {"sum", "mean", "max", "logsumexp"};
    static const char *const ROWWISE[] = {"softmax", "cumsum", "sort", "rms_norm"};
    Arena *arena = generator->arena;
    size_t form = pick(generator, 7);
    if (form == 0) {
        const char *rows = text_format(arena, "%s%c", shape, pick_axis(generator));
        const char *reduced = value(generator, rows, 0, depth - 1);
        return text_format(arena, "%s(%s)", REDUCTIONS[pick(generator, 4)], reduced);
    }
    if (form == 1) {
        return fold(generator, shape, depth);
    }
    if (form == 2) {
        return text_format(arena, "real(%s)", value(generator, shape, 'A', depth - 1));
    }
    const char *first = value(generator, shape, 0, depth - 1);
    if (form == 3) {
        return text_format(arena, "%s(%s)", shape[0] != '\0' ? ROWWISE[pick(generator, 4)] : "mish",
                           first);
    }
    if (form == 4) {
        return text_format(arena, "(sin(%s) * (1.0 - sin(%s)))", first, first);
    }
    const char *second = value(generator, form == 5 ? "" : shape, 0, depth - 1);
    return text_format(arena, "(%s %c %s)", first, "+-*"[pick(generator, 3)], second);
}

static const char *position_value(Generator *generator, const char *shape, char axis, int depth) {
    const char *inner = value(generator, shape, axis, depth - 1);
    return axis == 'N' || pick(generator, 2) == 0
               ? text_format(generator->arena, "max(%s - 1, 0)", inner)
               : text_format(generator->arena, "(1 - %s)", inner);
}

static const char *value(Generator *generator, const char *shape, char axis, int depth) {
    size_t form = depth > 0 ? pick(generator, 8) : 0;
    const char *name = form == 0 ? pick_name(generator, shape, axis) : NULL;
    if (name != NULL) {
        return name;
    }
    if (form <= 1 && shape[0] != '\0') {
        return factor(generator, shape, axis, depth);
    }
    if (form == 2 && shape[0] != '\0' && shape[0] != 'N') {
        const char *first = value(generator, shape + 1, axis, depth - 1);
        return text_format(generator->arena, "[%s, %s]", first,
                           value(generator, shape + 1, axis, depth - 1));
    }
    if (form == 3) {
        return gather(generator, shape, axis, depth);
    }
    return axis == 0 ? real_value(generator, shape, depth)
                     : position_value(generator, shape, axis, depth);
}

static const char *program(Arena *arena, uint64_t seed) {
    static const Name GIVEN[] = {{"s", "", 0},   {"a", "A", 0},   {"b", "B", 0},   {"u", "N", 0},
                                 {"m", "NA", 0}, {"g", "N", 'A'}, {"h", "B", 'N'}, {"i", "", 'A'},
                                 {"i", "", 'B'}, {"j", "", 'N'}};
    static const char *const SHAPES[] = {"", "A", "N", "BN"};
    Buffer source = {.arena = arena};
    buffer_add(&source, "object A : FinSet 2\nobject B : FinSet 2\nobject N : FinSet _\n"
                        "program p(b : Tensor[Real]([B]), u : Tensor[Real]([N]),"
                        " m : Tensor[Real]([N, A]), g : Tensor[Int]([N]), h : Tensor[Int]([B]),"
                        " i : Int, j : Int) : A -> A\n"
                        "    sample s <- Normal(loc=0.0, scale=1.0)\n"
                        "    sample a : A <- Normal(loc=0.0, scale=1.0)\n");
    Generator generator = {.arena = arena,
                           .state = seed,
                           .steps = &source,
                           .indent = "    ",
                           .table_count = &(size_t){0}};
    for (size_t i = 0; i < COUNT_OF(GIVEN); i++) {
        VECTOR_PUSH(arena, &generator.names, GIVEN[i]);
    }
    generator.step_names = generator.names.count;
    const char *shape = SHAPES[pick(&generator, COUNT_OF(SHAPES))];
    buffer_format(&source, "    let r = %s\n    marginalize z <- Categorical(logits=b)\n",
                  value(&generator, shape, 0, DEPTH));
    VECTOR_PUSH(arena, &generator.names, (Name){"r", shape, 0});
    VECTOR_PUSH(arena, &generator.names, (Name){"z", "", 'B'});
    generator.step_names = generator.names.count;
    generator.indent = "        ";
    buffer_format(&source,
                  "        let e = %s + real(z)\n"
                  "        observe y : N <- Normal(loc=e, scale=2.0)\n"
                  "    return r\n",
                  value(&generator, "N", 0, DEPTH));
    return buffer_text(&source);
}

static void random_programs_agree_with_the_machine(void **state) {
    Arena *arena = test_arena(state);
    for (uint64_t seed = 0; seed < PROGRAM_COUNT; seed++) {
        ArenaMark mark = arena_mark(arena);
        test_ir_agrees_at(arena, program(arena, seed),
                          "{'b': [0.3, -0.8], 'u': [1.1, -0.4, 0.6], 'y': [0.2, 1.5, -1.0],"
                          " 'm': [[0.5, 0.9], [-1.2, 0.1], [0.7, -0.3]], 'g': [1, 0, 1],"
                          " 'h': [2, 0], 'i': 1, 'j': 2}",
                          "{'s': 0.45, 'a': [-0.65, 1.25]}");
        arena_rewind(arena, mark);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {ARENA_TEST(random_programs_agree_with_the_machine)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
