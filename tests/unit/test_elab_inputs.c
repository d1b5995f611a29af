// The inputs and sites that a program is given: their names, order, types and roles.
#include "base/buffer.h"
#include "tests/support/compile.h"
#include "tests/support/test.h"

static const char OBJECTS[] = "object Row : FinSet 5\n"
                              "object Site : FinSet 2\n"
                              "object Kind : FinSet 3\n"
                              "object Open : FinSet _\n"
                              "object State : Real 4\n";

// `<extents> inputs -> sites`. An input is `name:type`, then its role unless that is `data`, and
// `?` if its first axis may be left out. An extent is followed by the data that indexes it.
static const char *contract_text(Arena *arena, const QiecComputation *entry) {
    Buffer text = {.arena = arena};
    VECTOR_EACH (extent, &entry->extents) {
        buffer_format(&text, "<%s", extent->axis->binder);
        VECTOR_EACH (input, &extent->indexed_by) {
            buffer_format(&text, " %s", (*input)->name);
        }
        buffer_add(&text, "> ");
    }
    VECTOR_EACH (input, &entry->parameters) {
        bool is_data = input->role == ROLE_DATA;
        buffer_format(&text, "%s:%s%s%s%s ", input->variable->name,
                      qiec_type_text(arena, input->variable->type), input->shareable ? "?" : "",
                      is_data ? "" : "/", is_data ? "" : qiec_role_name(input->role));
    }
    buffer_add(&text, "->");
    VECTOR_EACH (term, &entry->body) {
        if (term->kind == TERM_SAMPLE) {
            buffer_format(&text, " %s:%s", term->variable->name,
                          qiec_type_text(arena, term->variable->type));
        }
    }
    return buffer_text(&text);
}

static void expect_contract(void **state, const char *programs, const char *wanted) {
    Arena *arena = test_arena(state);
    const QiecModule *module = test_compile(arena, text_format(arena, "%s%s", OBJECTS, programs));
    assert_string_equal(contract_text(arena, module->default_entry), wanted);
}

#define STEPS(text) "program p : Row -> Row\n  let s = 1.5\n" text "  return s\n"

// clang-format off
static void headers_come_first(void **state) {
    expect_contract(state, "program p : Row * State * Real 2 -> Row\n  return state\n",
                    "state:Real[State:4]/domain ->");
    expect_contract(state, "program p(k, h, q) : Open * State * Simplex 3 -> Row\n  return k\n",
                    "<Open k> k:Int/domain h:Real[State:4]/domain q:Real/domain ->");
    expect_contract(state,
                    "program p[n : Nat](k : Nat, i : Int, y : Tensor[Real]([n, 2])) : State -> Row\n"
                    "  let a = c\n  observe y <- Normal(loc=0, scale=1) [over=[n, Site]]\n  return a\n",
                    "<n> state:Real[State:4]/domain k:Int/scalar i:Int y:Real[n, 2]/observation c:Real ->");
    expect_contract(state,
                    "program m : Row -> Row\n  sample a : Open <- Poisson(rate=1)\n  return a\n"
                    "program p(a) : Row -> Row [posterior_of=m]\n  return a\n",
                    "<Open> a:Int[Open]/domain ->");
}

static void the_default_entry_is_the_first_export(void **state) {
    expect_contract(state, "export b\nprogram a(x : Int) : Row -> Row\n  return x\n"
                           "program b(y : Int) : Row -> Row\n  return y\n"
                           "program c(z : Int) : Row -> Row\n  return z\nexport a\n", "y:Int ->");
}

static void plates(void **state) {
    expect_contract(state, STEPS("  sample a : Row <- Normal(loc=0, scale=1) [over=Kind]\n"
                                 "  sample b <- Normal(loc=0, scale=1) [over=Kind, iid_over=[Row, Site]]\n"
                                 "  sample c : Site * Kind <- Normal(loc=0, scale=1)\n"
                                 "  sample d <- Normal(loc=a, scale=[1, 2, 3])\n"),
                    "-> a:Real[Row:5, Kind:3] b:Real[Row:5, Site:2, Kind:3] c:Real[Site*Kind:6] "
                    "d:Real[Row:5, Kind:3]");
    expect_contract(state, STEPS("  sample a : Kind <- Dirichlet(concentration=2)\n"
                                 "  sample b : Row <- Dirichlet(concentration=[1, 2, 3])\n"
                                 "  sample c : Kind <- Dirichlet(concentration=[1, 2, 3])\n"
                                 "  sample d <- Dirichlet(concentration=s) [over=[Site, Kind]]\n"
                                 "  sample e <- Dirichlet(concentration=2.0)\n"
                                 "  sample f : Kind <- LKJCholesky(concentration=s)\n"),
                    "-> a:Real[Kind:3] b:Real[Row:5, 3] c:Real[Kind:3] d:Real[Site:2, Kind:3] "
                    "e:Real[Row:5] f:Real[Kind:3, Kind:3]");
}

static void free_names_in_values(void **state) {
    // Behind an argument, through lets but not through draws.
    expect_contract(state, STEPS("  sample u : Site <- Normal(loc=0, scale=1)\n"
                                 "  let t = c + 1.0\n  sample v <- Normal(loc=t, scale=1)\n"
                                 "  let a = u[g] * x\n  let m = a + v\n"
                                 "  observe y : Row <- Poisson(rate=m)\n"),
                    "c:Real g:Int[Row:5] x:Real[Row:5] y:Int[Row:5]/observation -> u:Real[Site:2] v:Real");
    // By meeting a plate, which a subscript does not have; `b` needs the second walk.
    expect_contract(state, STEPS("  sample u : Site <- Normal(loc=0, scale=1) [over=Kind]\n"
                                 "  let a = u[0, 0] * c\n"
                                 "  let total = sum(exp(w) * sum(u))\n"
                                 "  let later = sum(b * d) + sum(d * w)\n"),
                    "c:Real w:Real[Site:2] b:Real[Site:2] d:Real[Site:2] -> u:Real[Site:2, Kind:3]");
    // A lambda's argument is used as its body uses it.
    expect_contract(state, STEPS("  let t = [1.0, 2.0]\n  let pick = i -> t[i]\n  let a = pick(k)\n"),
                    "k:Int ->");
}

static void tables(void **state) {
    expect_contract(state, STEPS("  let m = M[i, j] + factor r : Row in t[k[r]]\n"
                                 "  observe y : Row <- Poisson(rate=m)\n"),
                    "<M_extent0 i> <M_extent1 j> <t_extent k> <k_extent> M:Real[M_extent0, M_extent1] "
                    "i:Int[Row:5] j:Int[Row:5] t:Real[t_extent] k:Int[k_extent] y:Int[Row:5]/observation ->");
    // The family solves the entries' extent, and the observation that of the whole.
    expect_contract(state, STEPS("  let a = T[g]\n  let first = y[0, 0]\n"
                                 "  observe y : Row <- Dirichlet(concentration=a) [over=Kind]\n"),
                    "<T_extent0 g> T:Real[T_extent0, Kind:3] g:Int[Row:5] y:Real[Row:5, Kind:3]/observation ->");
}

static void free_names_in_draws(void **state) {
    expect_contract(state, STEPS("  observe y : Row <- Normal(scale=b, loc=a) [weights=w, cens=c]\n"),
                    "a:Real[Row:5]? b:Real[Row:5]? y:Real[Row:5]/observation w:Real[Row:5] c:Int[Row:5] ->");
    expect_contract(state, STEPS("  observe y : Row <- Categorical(probs=q)\n"),
                    "<q_extent1> q:Real[Row:5, q_extent1]? y:Int[Row:5]/observation ->");
    expect_contract(state, STEPS("  sample a <- Dirichlet(concentration=c) [over=Kind]\n"
                                 "  sample b <- MultivariateNormal(loc=m, scale_tril=L) [over=Site]\n"
                                 "  sample k <- Categorical(probs=[q, 1.0])\n"
                                 "  sample d <- Binomial(total_count=n[k], probs=0.5)\n"),
                    "c:Real m:Real[Site:2]? L:Real[Site:2, Site:2] q:Real n:Int[2] "
                    "-> a:Real[Kind:3] b:Real[Site:2] k:Int d:Int");
    expect_contract(state, "program p : Row -> State\n  sample a <- Dirichlet(concentration=c)\n  return a\n",
                    "c:Real[State:4] -> a:Real[State:4]");
}

static void maps_come_at_the_first_gather(void **state) {
    expect_contract(state, STEPS("  let mu = [0.0, 1.0, 2.0]\n"
                                 "  marginalize z : Kind <- Categorical(probs=q) [over=Open]\n"
                                 "    sample hoisted <- Normal(loc=0, scale=1)\n"
                                 "    observe y : Row <- Normal(loc=mu[z], scale=e) [via=g]\n"
                                 "    observe w : Row <- Normal(loc=hoisted, scale=1) [via=h]\n"),
                    "<Open g h> q:Real[Open, Kind:3]? g:Int[Row:5]/index_map e:Real[Row:5]? "
                    "y:Real[Row:5]/observation w:Real[Row:5]/observation h:Int[Row:5]/index_map -> hoisted:Real");
}

#define PAIR                                                                                       \
    "program pair[G : FinSet](k : Real) : G -> Row\n"                                              \
    "  sample z : G <- Normal(loc=0, scale=k)\n  sample a <- Normal(loc=shared, scale=1)\n"        \
    "  let b = z * k\n  observe y : G <- Normal(loc=b, scale=1)\n  return (a, b)\n"

static void sub_programs_are_renamed(void **state) {
    expect_contract(state, PAIR STEPS("  sample (u, v) <- pair[Site](2)\n  sample t <- pair[Kind](c)\n"),
                    "shared:Real u_v$y:Real[Site:2]/observation c:Real t$y:Real[Kind:3]/observation "
                    "-> u_v$z:Real[Site:2] u:Real t$z:Real[Kind:3] t$a:Real");
    expect_contract(state, PAIR "program outer[f : Mor[Row, Row]] : Row -> Row\n"
                                "  sample (a, b) <- f[Site](1.0)\n  return b\n"
                                STEPS("  let shared = s\n  sample x <- outer[pair]()\n"),
                    "x$a_x$y:Real[Site:2]/observation -> x$a_x$z:Real[Site:2] x$a:Real");
    expect_contract(state, "program fit(y : Tensor[Real]([Row])) : Row -> Row\n"
                           "  sample m <- Normal(loc=0, scale=1)\n"
                           "  observe y : Row <- Normal(loc=m, scale=1)\n  return m\n"
                           STEPS("  sample level <- fit(heights)\n"),
                    "heights:Real[Row:5]/observation -> level:Real");
}

static void calls_pass_on_their_inputs(void **state) {
    expect_contract(state, PAIR STEPS("  let r <- pair[Site](s)\n"),
                    "shared:Real y:Real[Site:2]/observation ->");
    expect_contract(state, PAIR STEPS("  let r <- pair(s, 0, [1.0, 2.0, 3.0])\n  let t = r[1]\n"
                                      "  observe w <- Normal(loc=t, scale=1)\n"),
                    "w:Real[3]/observation ->");
    expect_contract(state, PAIR STEPS("  let r <- pair(c)\n"),
                    "<G> c:Real shared:Real y:Real[G]/observation ->");
}
// clang-format on

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(headers_come_first),
        ARENA_TEST(the_default_entry_is_the_first_export),
        ARENA_TEST(plates),
        ARENA_TEST(free_names_in_values),
        ARENA_TEST(tables),
        ARENA_TEST(free_names_in_draws),
        ARENA_TEST(maps_come_at_the_first_gather),
        ARENA_TEST(sub_programs_are_renamed),
        ARENA_TEST(calls_pass_on_their_inputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
