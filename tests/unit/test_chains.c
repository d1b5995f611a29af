// Chains and scans: the inputs and sites that they make, what is refused, and the limits. Their
// densities are in numeric/test_chains.py.
#include <math.h>

#include "base/limits.h"
#include "tests/support/compile.h"
#include "tests/support/ir_check.h"
#include "tests/support/marks.h"
#include "tests/support/outcome.h"
#include "tests/support/test.h"

static const char OBJECTS[] = "object Row : FinSet 4\n"
                              "object K : FinSet 2\n"
                              "object Word : FinSet 3\n"
                              "object V : Real 1\n"
                              "object W : Real 2\n"
                              "morphism f, g : W -> W ~ Normal\n"
                              "morphism one : V -> V ~ Normal\n"
                              "morphism k : W * W -> W ~ Normal\n"
                              "morphism bend : W -> W [role=function]\n"
                              "morphism place : Word -> W [role=embed]\n"
                              "program cell(x, h) : V * V -> V\n"
                              "  let m = h + x\n"
                              "  sample s <- Normal(loc=m, scale=1.0)\n"
                              "  observe y <- Normal(loc=s, scale=1.0)\n"
                              "  return s\n"
                              "program pure(x, h) : V * V -> V\n"
                              "  let m = h + x\n"
                              "  return m\n"
                              "program hop(w, before) : Word * K -> K\n"
                              "  marginalize z : K <- Categorical(probs=moves[before])\n"
                              "    observe w <- Categorical(probs=says[z])\n"
                              "  return z\n"
                              "define run = scan(cell)\n"
                              "define sums = scan(pure, outputs=all)\n"
                              "define hops = scan(hop, init=start)\n";

// A program over that domain, which draws `x` from the expression after those steps.
#define DRAW(domain, expression, steps, mark)                                                      \
    "define c = " expression "\nprogram p : " domain " -> V\n" steps "  sample x <- c" mark        \
    "\n  return x\n"
#define SUM(expression, steps, mark)                                                               \
    "define c = " expression "\nprogram p : Word -> V\n" steps "  sample x <- c" mark              \
    "\n  return start\n"
#define START "  let start = [0.5, 0.5]\n"

static const char *whole(void **state, const char *source) {
    return text_format(test_arena(state), "%s%s", OBJECTS, source);
}

static void add_label(const QiecTerm *term, void *context) {
    if (term->kind == TERM_SAMPLE) {
        buffer_format(context, " %s", term->variable->name);
    }
}

// The inputs of the last program, with the types of all but weights, and then its sites.
static const char *interface(void **state, const char *source) {
    Arena *arena = test_arena(state);
    const QiecComputation *entry = test_compile(arena, whole(state, source))->default_entry;
    Buffer text = {.arena = arena};
    VECTOR_EACH (input, &entry->parameters) {
        const QiecVariable *variable = input->variable;
        if (input->role == ROLE_WEIGHT || input->role == ROLE_TABLE) {
            buffer_format(&text, "%s; ", variable->name);
        } else if (input->role != ROLE_BIAS) {
            buffer_format(&text, "%s %s %s; ", qiec_role_name(input->role), variable->name,
                          qiec_type_text(arena, variable->type));
        }
    }
    buffer_add(&text, "sites");
    qiec_walk_terms(&entry->body, add_label, &text);
    return buffer_text(&text);
}

static void inputs_and_sites(void **state) {
    static const char *const CASES[][2] = {
        {DRAW("W", "stack(stack(f, 2) >> bend, 2)", "", ""),
         "domain w Real[W:2]; f_param_weight; f_copy1_param_weight; bend_param_weight; "
         "f_copy0_copy1_param_weight; f_copy1_copy1_param_weight; bend_copy1_param_weight; "
         "sites x_chain_1 x_chain_2 x_chain_4 x_chain_5"},
        {DRAW("W", "stack(scan(k, init=learned, outputs=all), 2)", "", ""),
         "domain w Real[w_extent, W:2]; k_scan_init; k_param_weight; k_copy1_scan_init; "
         "k_copy1_param_weight; sites x$x_chain_1 x"},
        // The domain's inputs are in its own order, however late a finite one is read.
        {DRAW("Word * W", "(place @ f) >> k", "  let a = b\n", ""),
         "domain word Int; domain w Real[W:2]; data b Real; place_param_table; f_param_weight; "
         "k_param_weight; sites x_chain_1_par_0_2 x_chain_1_par_1_3 x"},
        // One input is split between two scans.
        {DRAW("W", "scan(pure) @ scan(pure)", "", ""), "domain w Real[w_extent, W:2]; sites"},
        // A cell's host data is the same at each position.
        {"program step(x, h) : V * V -> V\n  let m = a * h + t[i]\n  return m\n"
         "define c = scan(step)\nprogram p : Row -> V\n  sample x <- c(xs)\n  return x\n",
         "data xs Real[xs_extent, V:1]; data a Real; data t Real[t_extent]; data i Int; sites"},
        // A typed parameter fixes the length.
        {"program p(y : Tensor[Real]([Row, 1])) : V -> V\n  sample x <- run\n  return x\n",
         "domain v Real[Row:4, V:1]; observation y Real[Row:4, 1]; sites s"},
        {"program p : Row -> V\n  sample x <- run(y)\n  return y\n",
         "observation y Real[y_extent, V:1]; sites s"},
        // The codomain's width is not the length.
        {"program p : V -> V\n  sample x <- sums\n  let flat = sum(x)\n  return flat\n"
         "program q : V -> V\n  let flat <- p(v)\n  return flat\n",
         "domain v Real[v_extent, V:1]; sites"},
        // A sub-program has its own counter and its own domain.
        {"define c = f >> scan(k) >> g\n"
         "program sub : W -> W\n  sample h <- c\n  let out = h\n  return out\n"
         "program p : Row -> V\n  sample a <- sub\n  sample b <- sub\n  return (a, b)\n",
         "data w Real[w_extent, W:2]; f_param_weight; k_param_weight; g_param_weight; sites "
         "a$h$h_chain_1$x_in a$h$h_chain_1 a$h b$h$h_chain_1$x_in b$h$h_chain_1 b$h"},
        // What a cell observes through a sub-program gains the time axis too.
        {"program sub(m : Real, u : Real) : Row -> V\n  observe u <- Normal(loc=m, scale=1.0)\n"
         "  observe own <- Normal(loc=m, scale=1.0)\n  return m\n"
         "program step(x, h) : V * V -> V\n  let m = h[0]\n  sample r <- sub(m, seen)\n"
         "  return x\n" DRAW("V", "scan(step)", "", ""),
         "domain v Real[v_extent, V:1]; observation seen Real[v_extent]; "
         "observation r$own Real[v_extent]; sites"},
        {"program step[m : Mor[V, V]](x, h) : V * V -> V\n  sample s <- m(h)\n"
         "  observe y <- m(s)\n  return s\n" DRAW("V", "scan(step[one]())", "", ""),
         "domain v Real[v_extent, V:1]; one_param_weight; observation y Real[v_extent, V:1]; "
         "sites s"},
        // Without parameters a cell reads its objects' names, and typed ones are passed.
        {"program step(rate : Real, y : Real) : Word * V -> V\n  let m = v[0] * rate + real(word)\n"
         "  observe y <- Normal(loc=m, scale=1.0)\n  return v\n" DRAW("Word", "scan(step(a, b))",
                                                                      "", ""),
         "domain word Int[word_extent]; data a Real; observation b Real[word_extent]; sites"},
        {"program p : Word -> K\n" START "  sample path <- hops\n  return start\n",
         "observation word Int[word_extent]; data moves Real[K:2, K:2]; "
         "data says Real[K:2, says_extent1]; sites"},
        // A draw in a block moves in front of it, but for what it observes.
        {"define c = bend >> f\ndefine d = bend >> f >> g\nprogram p : V -> V\n"
         "  marginalize z <- Bernoulli(probs=0.5)\n    sample x <- run\n"
         "    let m = [x[0], real(z)]\n    observe a <- c(m)\n    observe b <- d(u)\n  return x\n",
         "domain v Real[v_extent, V:1]; observation y Real[v_extent, V:1]; data u Real[W:2]; "
         "bend_param_weight; f_param_weight; observation a Real[W:2]; g_param_weight; "
         "observation b Real[W:2]; sites s b_chain_3"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(interface(state, CASES[i][0]), CASES[i][1]);
    }
}

static void chains_that_fail(void **state) {
    EXPECT_MARKS(
        DRAW("W", "repeat(f)", "", " # chain-link"),
        DRAW("V * V", "cell >> one", "", " # chain-link"),
        "morphism at : W -> W [role=function, param_source=positions(4)]\n" DRAW("W", "at >> f", "",
                                                                                 " # chain-link"),
        "morphism t : Word -> Word\n" DRAW("Word", "t >> place", "", " # morphism-not-drawn"),
        DRAW("V", "f >> g", "", " # kernel-input"),
        DRAW("W", "f @ g", "", "(w, w, w) # chain-input"),
        DRAW("W", "f @ g", "", "(w) # chain-input"),
        DRAW("W", "f >> g", "", "(1.0) # argument-form"),
        DRAW("W", "f >> bend", "", " [iid_over=Row] # chain-end"),
        DRAW("W", "f >> g", "", " [via=i] # unknown-option"),
        DRAW("W", "f >> g", "  let x_chain_1 = 1.0\n", " # repeated-name"),
        "morphism two : W -> K * Word ~ Categorical\nmorphism kind : K -> W [role=embed]\n" DRAW(
            "W", "two >> (kind @ place)", "", " # chain-input"),
        "define c = fan(f, g)\nprogram p : W -> V\n  observe y <- c # chain-end\n"
        "  sample a : Row <- run # chain-end\n  sample (b, d) <- c # pattern-arity\n  return w\n",
        "define c = f >> g\nprogram p : W -> V\n"
        "  marginalize a <- c # marginalize-family\n    let n = 1\n"
        "  marginalize z <- Bernoulli(probs=0.5)\n    let m = [0.0, real(z)]\n"
        "    observe y <- c(m) # draw-reads-block\n  return w\n");
}

static void scans_that_fail(void **state) {
    EXPECT_MARKS(
        DRAW("V", "sums >> one", "", " # scan-sequence"),
        DRAW("V", "scan(pure) >> scan(pure)", "", " # scan-sequence"),
        DRAW("V", "one >> fan(sums, sums)", "", " # scan-sequence"),
        DRAW("V * W", "run", "", " # scan-sequence"),
        DRAW("V", "run", "", "(v, v) # scan-sequence"), DRAW("W", "run", "", " # scan-sequence"),
        DRAW("Word", "run", "", " # scan-sequence"),
        DRAW("Row", "place >> scan(k)", "", " # scan-sequence"),
        DRAW("V", "run", "  let a = [1.0, 2.0]\n", "(a) # scan-sequence"),
        DRAW("V", "run", "  let a = 2.0 * y\n", " # scan-sequence"),
        DRAW("V", "sums @ sums", "  let a = [[1.0]]\n  let b = [[1.0], [2.0]]\n",
             "(a, b) # scan-sequence"),
        DRAW("V", "sums @ scan(pure)", "", "(a, b) # fan-sequences"),
        DRAW("V", "scan(cell, init=later)", "", " # scan-init"),
        DRAW("W", "scan(k >> f, init=learned)", "", " # scan-init"),
        DRAW("V", "scan(cell, init=a)", "  let a = [1.0, 2.0]\n", " # scan-state"),
        DRAW("V", "scan(cell, init=a)", "  let a = 1\n", " # scan-state"),
        "program step(x, h) : V * W -> W\n  return x\n" DRAW("V", "scan(step)", "",
                                                             " # scan-state"),
        "program step(x, h) : V * V -> V\n  return (x, h)\n" DRAW("V", "scan(step)", "",
                                                                  " # scan-state"),
        "program step(x, h) : Word * K -> K\n  return x\n" DRAW("Word", "scan(step)", "",
                                                                " # scan-state"),
        "program step : V * V -> V\n  return v\n" DRAW("V", "scan(step)", "", " # scan-cell"),
        "program step(x, a, b) : V * K * V -> K * V\n  return (a, b)\n" DRAW("V", "scan(step)", "",
                                                                             " # scan-cell"),
        DRAW("V", "fan(run, run)", "", " # scan-label"),
        DRAW("V", "run", "  observe y <- Normal(loc=0.0, scale=1.0)\n", " # scan-label"),
        DRAW("V", "run", "  let y = 1.0\n", " # observe-bound-name"),
        "program p : V -> V\n  sample x <- run\n"
        "  sample s <- Normal(loc=x, scale=1.0) # scan-label\n  return s\n",
        "program step(x, h) : V * V -> V\n  let m = a * h # draw-reads-block\n  return m\n"
        "define c = scan(step)\nprogram p : V -> V\n  marginalize z <- Bernoulli(probs=0.5)\n"
        "    let a = real(z)\n    sample x <- c\n  return v\n",
        "program step(x, h) : V * V -> V\n  let m = a * h\n  return m\n"
        "define c = scan(step)\nprogram p : V -> V\n  sample x <- c\n"
        "  let a = 1.0 # name-bound-after-read\n  return x\n");
}

// A cell's block, under that header, after those steps.
#define MARGINAL(header, steps, block, body)                                                       \
    "program m" header "\n" steps "  marginalize z" block "\n" body "  return z\n"
#define CELL "(w, h) : Word * K -> K"
#define PRIOR " : K <- Categorical(probs=moves[h])"
#define EMISSION "    observe w <- Categorical(probs=says[z])\n"

static void marginal_scans_that_fail(void **state) {
    EXPECT_MARKS(
        DRAW("Word", "scan(hop)", "", " # marginal-scan"),
        DRAW("Word", "scan(hop, init=start, outputs=all)", START, " # marginal-scan"),
        DRAW("Word", "fan(hops, hops)", START, " # marginal-scan"),
        "morphism pick : V -> Word ~ Categorical\n" DRAW("V", "pick >> hops", START,
                                                         " # marginal-scan"),
        SUM("hops", "  let start = [0.2, 0.3, 0.5]\n", " # scan-state"),
        SUM("hops", "  let start = [1.5, -0.5]\n", " # constant-out-of-range"),
        "program p : Word -> V\n" START "  sample x <- hops\n  let a = x # marginal-scan\n"
        "  return x # marginal-scan\n",
        "program p : Word -> V\n" START "  marginalize b <- Bernoulli(probs=0.5)\n"
        "    sample x <- hops # marginal-scan\n  return start\n",
        "program p : Row -> V\n  sample a <- hop # marginal-cell\n"
        "  let b <- hop(1, 1) # marginal-cell\n  return a\n",
        "define first() : Int !{} =\n  let b <- hop(1, 1) # marginal-cell\n  return b\n",
        MARGINAL(" : Word * K -> K # marginal-cell", "", " <- Categorical(probs=[0.5, 0.5])",
                 "    let a = 1\n"),
        MARGINAL(CELL, "  score a = 1.0 # marginal-cell\n", PRIOR, EMISSION),
        MARGINAL(CELL, "", PRIOR, "    score a = 1.0 # marginal-cell\n"),
        MARGINAL(CELL, "", PRIOR, EMISSION "  let a = 1.0 # marginal-cell\n"),
        MARGINAL(CELL, "", PRIOR, "    observe y : Row <- Poisson(rate=2.0) # marginal-cell\n"),
        MARGINAL(CELL, "", PRIOR " [reduction=sum] # marginal-cell", EMISSION),
        MARGINAL(CELL, "", PRIOR " [over=Row] # marginal-cell", EMISSION),
        MARGINAL(CELL, "", " <- Bernoulli(probs=0.5) # marginal-cell", "    let a = 1\n"),
        MARGINAL(CELL, "", " <- Categorical(probs=[0.2, 0.3, 0.5])", EMISSION)
            SUM("scan(m, init=start)", START, " # scan-state"));
}

#define REDUCES(mark)                                                                              \
    "program step(x, h) : V * W -> W\n  let m = matmul(a, h)" mark "\n  return m\n"
#define SCANS_IT                                                                                   \
    "define c = scan(step)\nprogram p : V -> W\n  let a = [[1.0, 2.0], [3.0, 4.0]]\n"              \
    "  sample x <- c\n  return x\n"

static void a_cell_may_be_typed_only_in_its_scan(void **state) {
    EXPECT_MARKS(REDUCES("") SCANS_IT, REDUCES(" # data-shape-unknown") SCANS_IT "export step\n",
                 REDUCES(" # data-shape-unknown") SCANS_IT
                 "program q : Row -> W\n  let r <- step()\n  return r\n",
                 REDUCES(" # data-shape-unknown") "define c = scan(step)\n",
                 REDUCES(" # data-shape-unknown") DRAW("V", "scan(step)", "", ""));
}

static const char *failure(void **state, const char *data, const char *sites) {
    return test_failure(test_arena(state), whole(state, DRAW("V", "run", "", "")), data, sites);
}

static void errors_name_the_shape_that_is_wanted(void **state) {
    Arena *arena = test_arena(state);
    Diagnostics diagnostics = {.arena = arena};
    const char *source = whole(state, DRAW("W", "scan(k, init=a)", "  let a = [1.0]\n", ""));
    assert_null(test_try_compile(arena, source, &diagnostics));
    assert_string_equal(diagnostics.list.items[0].message,
                        "the first state of this scan must be Real[W:2], but `a` is Real[1]");
    assert_contains(failure(state, "{'v': [], 'y': []}", "{}"),
                    "the input `v` must be Real[v_extent, V:1], where `v_extent` is at least 1");
    assert_contains(failure(state, "{'v': [[1], [2, 3]], 'y': [[1], [2]]}", "{}"),
                    "`v[1]` must be an array of 1");
    assert_contains(failure(state, "{'v': [[1], [2]], 'y': [[1]]}", "{}"),
                    "its type is Real[v_extent, V:1], and `v_extent` is 2 from the shape of `v`");
    assert_contains(failure(state, "{'v': [[1]], 'y': [[1]]}", "{'s': [0]}"), "given as `s@0`");
    assert_contains(failure(state, "{'v': [[1]], 'y': [[1]]}", "{'s@1': [0]}"), "no such site");
}

#define TOTAL                                                                                      \
    "program total(u : Tensor[Real]([2, 1])) : Row -> V\n  sample all <- sums(u)\n"                \
    "  let t = sum(sum(all))\n  return t\n"

static void a_scan_that_cannot_stay_a_loop_runs_only_on_the_machine(void **state) {
    Arena *arena = test_arena(state);
    const char *in_block =
        whole(state, TOTAL
              "program p : Row -> V\n  let one = 1.0\n  marginalize z <- Bernoulli(probs=0.5)\n"
              "    let u = [[real(z)], [one]]\n    let t <- total(u)\n    score s = t\n"
              "  return one\n");
    assert_close(test_log_joint(arena, in_block, "{}", "{}"), log(0.5 * (exp(1) + exp(3))), 1e-12);
    assert_contains(test_ir_refusal(arena, in_block, &RICH_PROFILE), "enclosed-scan");

    // Each draw is resumed twice, so the two visits make four paths: 1 2, 1 3, 4 5 and 4 6.
    const char *forked = whole(
        state,
        "handler both for Random : Real -> Real [introduces=!{random}]\n"
        "  sample[a : Type](at, law) resumes omega =>\n"
        "    let left <- perform random.sample[a](at, law)\n    let first <- resume(left)\n"
        "    let right <- perform random.sample[a](at, law)\n    let second <- resume(right)\n"
        "    return first + second\n"
        "program step(x, h) : V * V -> V\n  sample d <- Normal(loc=h, scale=1.0)\n  return d\n"
        "define walk = scan(step, outputs=all)\n"
        "program total : Row -> V\n  let u = [[0.0], [0.0]]\n  sample all <- walk(u)\n"
        "  let t = 10.0 * all[0, 0] + all[1, 0]\n  return t\n"
        "define fork() : Real !{random} =\n  handle random with both in\n    total()\n"
        "program p : Row -> V\n  let t <- fork()\n  return t\n");
    const char *sites = "{'d@0': [1], 'd@1': [2], 'd@2': [3], 'd@3': [4], 'd@4': [5], 'd@5': [6]}";
    const Run *run = test_outcome(arena, forked, "{}", sites, (RunOptions){0}).run;
    assert_non_null(run);
    assert_close(run->value.entries->real, 12 + 13 + 45 + 46, 0);
    assert_contains(test_ir_refusal(arena, forked, &RICH_PROFILE), "handled-scan");
}

static void expect_limit(void **state, const char *source) {
    assert_one_error(test_arena(state), whole(state, source), "inlining-limit");
}

// Programs that each scan the one before, `count` times.
static const char *nested_cells(Arena *arena, int depth, int count) {
    Buffer source = {.arena = arena};
    buffer_add(&source, "define c0 = scan(pure)\n");
    for (int i = 1; i <= depth; i++) {
        buffer_format(&source, "program p%d(x, h) : V * V -> V\n", i);
        for (int j = 0; j < count; j++) {
            buffer_format(&source, "  sample r%d <- c%d(xs)\n", j, i - 1);
        }
        buffer_format(&source, "  return r0\ndefine c%d = scan(p%d)\n", i, i);
    }
    return buffer_text(&source);
}

static void work_and_depth_are_bounded(void **state) {
    Arena *arena = test_arena(state);
    expect_limit(state, DRAW("W", "repeat(f, 9223372036854775807)", "", ""));
    expect_limit(state, DRAW("W", "stack(repeat(stack(f, 4000000), 4000000), 4000000)", "", ""));
    expect_limit(state, nested_cells(arena, LIMIT_NESTING + 1, 1));
    test_compile(arena, whole(state, nested_cells(arena, LIMIT_NESTING, 1)));

    Buffer links = {.arena = arena};
    Buffer fans = {.arena = arena};
    buffer_add(&links, "define d = f");
    buffer_add(&fans, "define d0 = f\n");
    for (int i = 1; i < LIMIT_EXPRESSION_DEPTH; i++) {
        buffer_add(&links, " >> f");
        buffer_format(&fans, "define d%d = fan(d%d)\n", i, i - 1);
    }
    buffer_add(&links, "\n" DRAW("W", "d", "", ""));
    test_compile(arena, whole(state, buffer_text(&links)));
    buffer_add(&fans, DRAW("W", "d1999", "", ""));
    expect_limit(state, buffer_text(&fans));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(inputs_and_sites),
        ARENA_TEST(chains_that_fail),
        ARENA_TEST(scans_that_fail),
        ARENA_TEST(marginal_scans_that_fail),
        ARENA_TEST(a_cell_may_be_typed_only_in_its_scan),
        ARENA_TEST(errors_name_the_shape_that_is_wanted),
        ARENA_TEST(a_scan_that_cannot_stay_a_loop_runs_only_on_the_machine),
        ARENA_TEST(work_and_depth_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
