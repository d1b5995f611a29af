// Seeded programs of handlers, in nestings that no one would list. The machine runs each source,
// and the IR's interpreter what discharging leaves of it.
#include "ir/validate.h"
#include "machine/simulate.h"
#include "tests/support/compile.h"
#include "tests/support/ir_check.h"
#include "tests/support/test.h"

enum { PROGRAM_COUNT = 400, POINT_COUNT = 6, HANDLER_COUNT = 4, COMPUTATION_COUNT = 3, DEPTH = 3 };

// A row is a set of these, by position. The third is declared by `with instance`.
static const char *const INSTANCES[] = {"a", "b", "own", "score"};
enum { OWN = 2, SCORE = 3 };

typedef struct {
    unsigned row;
    size_t least, most; // resumptions
} Effects;

typedef struct {
    unsigned introduces;
    bool is_partial;
} Handler;

typedef struct {
    Arena *arena;
    uint64_t state;
    Buffer out;
    Texts names;
    size_t name_count;
    VECTOR(Handler) handlers;
    VECTOR(unsigned) computations; // their rows
    bool sees_own;
    size_t resumptions_left; // in a clause
    size_t recursions_left;  // where `n` is positive
} Generator;

static size_t pick(Generator *generator, size_t count) {
    return test_pick(&generator->state, count);
}

static const char *any_name(Generator *generator) {
    size_t first = pick(generator, generator->names.count);
    size_t second = pick(generator, generator->names.count);
    return generator->names.items[first > second ? first : second];
}

static const char *value(Generator *generator) {
    Arena *arena = generator->arena;
    const char *x = any_name(generator);
    const char *y = any_name(generator);
    switch (pick(generator, 6)) {
    case 0:
        return text_format(arena, "%zu.25 - 1.0", pick(generator, 3));
    case 1:
        return text_format(arena, "sin(%s * %s + 1.0)", x, y);
    case 2:
        return text_format(arena, "0.5 * %s - 0.75 * %s", x, y);
    case 3:
        return text_format(arena, "%s - 0.125", x);
    default:
        return x;
    }
}

static const char *row_text(Generator *generator, unsigned row) {
    Buffer text = {.arena = generator->arena};
    for (size_t i = 0; i < COUNT_OF(INSTANCES); i++) {
        if (row & 1U << i) {
            buffer_format(&text, "%s%s", text.size > 0 ? ", " : "", INSTANCES[i]);
        }
    }
    return text_format(generator->arena, "!{%s}", buffer_text(&text));
}

static Effects then(Effects first, Effects second) {
    return (Effects){first.row | second.row, first.least + second.least, first.most + second.most};
}

static Effects write_request(Generator *generator, size_t instance) {
    const char *operation = pick(generator, 2) == 0 ? "ask" : "tell";
    buffer_format(&generator->out, "perform %s.%s(%s)\n", INSTANCES[instance], operation,
                  value(generator));
    return (Effects){.row = 1U << instance};
}

static Effects write_action(Generator *generator) {
    Buffer *out = &generator->out;
    const char *argument = value(generator);
    if (generator->resumptions_left > 0 && pick(generator, 4) > 0) {
        generator->resumptions_left--;
        buffer_format(out, "resume(%s)", argument);
        buffer_add(out, pick(generator, 2) == 0
                            ? text_format(generator->arena, " with (%s)\n", value(generator))
                            : "\n");
        return (Effects){0, 1, 1};
    }
    if (generator->recursions_left > 0) {
        generator->recursions_left--;
        buffer_format(out, "f%zu(%s, n - 1)\n", generator->computations.count, argument);
        return (Effects){0};
    }
    if (generator->computations.count > 0 && pick(generator, 3) == 0) {
        size_t callee = pick(generator, generator->computations.count);
        buffer_format(out, "f%zu(%s, %zu)\n", callee, argument, pick(generator, 2));
        return (Effects){.row = generator->computations.items[callee]};
    }
    return write_request(generator, pick(generator, generator->sees_own ? 3 : 2));
}

static void indent(Generator *generator, int level) {
    buffer_format(&generator->out, "%*s", 4 * level, "");
}

static Effects write_let(Generator *generator, int level, size_t instance) {
    const char *name = text_format(generator->arena, "v%zu", generator->name_count++);
    indent(generator, level);
    buffer_format(&generator->out, "let %s <- ", name);
    Effects effects =
        instance < SCORE ? write_request(generator, instance) : write_action(generator);
    VECTOR_PUSH(generator->arena, &generator->names, name);
    return effects;
}

static Effects write_block(Generator *generator, int level, int depth);

static Effects write_if(Generator *generator, int level, int depth) {
    const char *tested = any_name(generator);
    const char *name = text_format(generator->arena, "v%zu", generator->name_count++);
    size_t resumptions = generator->resumptions_left;
    buffer_format(&generator->out, "if %s > 0.0 then\n", tested);
    // It has no value in the other arm.
    indent(generator, level + 1);
    buffer_format(&generator->out, "let %s = sqrt(%s) - 0.5\n", name, tested);
    VECTOR_PUSH(generator->arena, &generator->names, name);
    Effects yes = write_block(generator, level + 1, depth - 1);
    generator->names.count--;
    generator->resumptions_left = resumptions;
    indent(generator, level);
    buffer_add(&generator->out, "else\n");
    Effects no = write_block(generator, level + 1, depth - 1);
    return (Effects){yes.row | no.row, yes.least < no.least ? yes.least : no.least,
                     yes.most > no.most ? yes.most : no.most};
}

// The first handler is total and introduces nothing.
static Effects write_handle(Generator *generator, int level, int depth, size_t instance) {
    size_t chosen = pick(generator, generator->handlers.count);
    chosen = instance == OWN && generator->handlers.items[chosen].is_partial ? 0 : chosen;
    Handler handler = generator->handlers.items[chosen];
    buffer_format(&generator->out, "handle %s with h%zu(%s) in\n", INSTANCES[instance], chosen,
                  value(generator));
    Effects effects = write_let(generator, level + 1, instance);
    effects = then(effects, write_block(generator, level + 1, depth - 1));
    generator->names.count--;
    effects.row = (effects.row & ~(handler.is_partial ? 0 : 1U << instance)) | handler.introduces;
    return effects;
}

static Effects write_with(Generator *generator, int level, int depth) {
    bool saw_own = generator->sees_own;
    generator->sees_own = true;
    buffer_add(&generator->out, "with instance own : Talk in\n");
    indent(generator, level + 1);
    Effects effects = write_handle(generator, level + 1, depth, OWN);
    generator->sees_own = saw_own;
    return effects;
}

static Effects write_ending(Generator *generator, int level, int depth) {
    size_t form = pick(generator, depth > 0 ? 8 : 2);
    indent(generator, level);
    if (form >= 5 && generator->handlers.count > 0) {
        return form == 7 ? write_with(generator, level, depth)
                         : write_handle(generator, level, depth, form - 5);
    }
    if (form >= 2) {
        return write_if(generator, level, depth);
    }
    if (form == 1 || generator->resumptions_left > 0) {
        return write_action(generator);
    }
    buffer_format(&generator->out, "return %s\n", value(generator));
    return (Effects){0};
}

static Effects write_block(Generator *generator, int level, int depth) {
    size_t name_count = generator->names.count;
    Effects effects = {0};
    while (pick(generator, 3) == 0) {
        effects = then(effects, write_let(generator, level, SCORE));
    }
    if (pick(generator, 6) == 0) {
        indent(generator, level);
        buffer_format(&generator->out, "perform score.add(weight(%s))\n", value(generator));
        effects.row |= 1U << SCORE;
    }
    effects = then(effects, write_ending(generator, level, depth));
    generator->names.count = name_count;
    return effects;
}

// A header states what its body does, so the body is written first and then moved behind it.
static const char *cut_from(Generator *generator, size_t start) {
    const char *text = text_keep(generator->arena, buffer_text(&generator->out) + start);
    buffer_truncate(&generator->out, start);
    return text;
}

static unsigned write_clause(Generator *generator, const char *operation) {
    size_t start = generator->out.size;
    bool is_return = text_equal(operation, "return");
    generator->resumptions_left = is_return ? 0 : (pick(generator, 6) + 2) / 3;
    Effects effects = write_block(generator, 2, (int)pick(generator, 2));
    generator->resumptions_left = 0;
    const char *body = cut_from(generator, start);
    const char *grade = effects.most > 1     ? "omega"
                        : effects.least == 1 ? "1"
                        : effects.most == 1  ? "aff"
                                             : "0";
    buffer_format(&generator->out, "    %s%s =>\n%s", operation,
                  is_return ? " x" : text_format(generator->arena, "(x) resumes %s", grade), body);
    return effects.row;
}

static void write_handler(Generator *generator) {
    size_t start = generator->out.size;
    Handler handler = {.is_partial = pick(generator, 4) == 0};
    handler.introduces = write_clause(generator, "ask");
    handler.introduces |= handler.is_partial ? 0 : write_clause(generator, "tell");
    handler.introduces |= pick(generator, 2) == 0 ? 0 : write_clause(generator, "return");
    const char *clauses = cut_from(generator, start);
    buffer_format(&generator->out,
                  "handler h%zu for Talk : Real -> Real with (s : Real) [%sintroduces=%s]\n%s",
                  generator->handlers.count,
                  handler.is_partial ? "coverage=partial, forwards=unknown, " : "",
                  row_text(generator, handler.introduces), clauses);
    VECTOR_PUSH(generator->arena, &generator->handlers, handler);
}

static void write_computation(Generator *generator) {
    size_t start = generator->out.size;
    buffer_add(&generator->out, "    if n == 0 then\n");
    unsigned row = write_block(generator, 2, 0).row;
    buffer_add(&generator->out, "    else\n");
    generator->recursions_left = pick(generator, 2);
    row |= write_block(generator, 2, DEPTH - 1).row;
    generator->recursions_left = 0;
    const char *body = cut_from(generator, start);
    buffer_format(&generator->out, "define f%zu(x : Real, n : Int) : Real %s =\n%s",
                  generator->computations.count, row_text(generator, row), body);
    VECTOR_PUSH(generator->arena, &generator->computations, row);
}

static const char *program(Arena *arena, uint64_t seed) {
    Generator generator = {arena, seed, .out.arena = arena};
    buffer_add(&generator.out, "object One : FinSet 1\n"
                               "effect Talk\n    ask : Real -> Real\n    tell : Real -> Real\n"
                               "instance a : Talk\ninstance b : Talk\n"
                               "handler h0 for Talk : Real -> Real with (s : Real)\n"
                               "    return x =>\n        return x + 0.25 * s\n"
                               "    ask(x) resumes 1 =>\n        resume(s - x)\n"
                               "    tell(x) resumes 1 =>\n        resume(s) with (x)\n");
    VECTOR_PUSH(arena, &generator.handlers, (Handler){0});
    VECTOR_PUSH(arena, &generator.names, "x");
    VECTOR_PUSH(arena, &generator.names, "s");
    while (generator.handlers.count < HANDLER_COUNT) {
        write_handler(&generator);
    }
    generator.names.count = 1;
    while (generator.computations.count < COMPUTATION_COUNT) {
        write_computation(&generator);
    }
    VECTOR_PUSH(arena, &generator.names, "s");
    buffer_add(&generator.out, "define main(x : Real, s : Real) : Real !{score} =\n"
                               "    handle a with h0(x) in\n"
                               "        handle b with h0(s) in\n"
                               "            perform a.ask(x)\n"
                               "            perform b.ask(x)\n"
                               "            perform score.add(weight(s))\n"
                               "            ");
    write_handle(&generator, 3, DEPTH, pick(&generator, 2));
    buffer_add(&generator.out, "program p : One -> One\n"
                               "    sample x <- Normal(loc=0.0, scale=1.0)\n"
                               "    sample s <- Normal(loc=0.0, scale=1.0)\n"
                               "    let r <- main(x, s)\n"
                               "    return r\n");
    return buffer_text(&generator.out);
}

// False if the program grows past the limit, as resuming twice under recursion may.
static bool agrees(Arena *arena, const char *source) {
    Diagnostics diagnostics = {.arena = arena};
    const QiecComputation *entry = test_compile(arena, source)->default_entry;
    const IrModel *model = ir_lower(arena, entry, (LowerOptions){0}, &diagnostics);
    if (model == NULL) {
        assert_contains(test_diagnostics_text(source, &diagnostics), "[call-size-limit]");
        return false;
    }
    assert_null(ir_validate(arena, model));
    const Inputs *inputs = simulate_inputs(arena, entry, 1, &diagnostics);
    for (uint64_t seed = 0; seed < POINT_COUNT; seed++) {
        const Run *run = machine_run(arena, inputs, (RunOptions){.seed = seed}, &diagnostics);
        assert_non_null(run);
        IrEvaluation found = test_ir_evaluate(arena, model, inputs, run);
        if (!test_is_close(found.log_joint, run->log_joint, 1e-10) ||
            !test_is_close(found.results.items[0], tensor_number(run->value, 0), 1e-10)) {
            fail_msg("the machine and the IR differ at seed %d of\n%s", (int)seed, source);
        }
    }
    return true;
}

static void random_handlers_agree_with_the_machine(void **state) {
    Arena *arena = test_arena(state);
    size_t compared = 0;
    for (uint64_t seed = 0; seed < PROGRAM_COUNT; seed++) {
        ArenaMark mark = arena_mark(arena);
        compared += agrees(arena, program(arena, seed));
        arena_rewind(arena, mark);
    }
    assert_true(compared >= PROGRAM_COUNT * 9 / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {ARENA_TEST(random_handlers_agree_with_the_machine)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
