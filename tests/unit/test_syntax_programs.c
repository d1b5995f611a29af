// The grammar of programs, objects and values: what it takes, and how it refuses the rest.
#include "tests/support/syntax.h"
#include "tests/support/test.h"

static const SyntaxFrame WHOLE_FILE = {"", "\n"};
static const SyntaxFrame OBJECT = {"object X : ", "\n"};
static const SyntaxFrame STEP = {"program p : A -> B\n    ", "\n    return x\n"};
static const SyntaxFrame VALUE = {"program p : A -> B\n    let x = ", "\n    return x\n"};
static const SyntaxFrame HEADER = {"program p", "\n    return x\n"};

static void operators_group_by_level_and_to_the_left(void **state) {
    static const SyntaxCase cases[] = {
        {"a - b - c", "value=(- (- a b) c)\n"},
        {"a + b * c % d", "value=(+ a (% (* b c) d))\n"},
        {"a / (b / c)", "value=(/ a (/ b c))\n"},
        {"a || b && c == d + e", "value=(|| a (&& b (== c (+ d e))))\n"},
        {"a * b + c <= d && e || f", "value=(|| (&& (<= (+ (* a b) c) d) e) f)\n"},
        {"a < b != c >= d > e", "value=(> (>= (!= (< a b) c) d) e)\n"},
        {"not a == b", "value=(== (not a) b)\n"},
        {"-a * -b", "value=(* (- a) (- b))\n"},
        {"-(-a)", "value=(- (- a))\n"},
        {"a<-1", "value=(< a (- 1))\n"},
        {"a <- 1", "value=(< a (- 1))\n"},
        {"a--b", "value=(- a (- b))\n"},
        {"a * b--c * d", "value=(- (* a b) (* (- c) d))\n"},
    };
    assert_accepts(state, VALUE, cases);
}

static void values_take_every_form(void **state) {
    static const SyntaxCase cases[] = {
        {"[2.5, 2., .5, 1e-3, 2.E+4, 007]", "(array 2.5 2. .5 1e-3 2.E+4 007)"},
        {"(true, false, unit,)", "(tuple true false unit)"},
        {"[]", "value=(array)"},
        {"\"a \\\" \\\\ \\n # é\"", "value=\"a \\\" \\\\ n # é\""},
        {"f()", "(call f arguments=[])"},
        {"f(a, g(b),)", "(call f arguments=[a (call g arguments=[b])])"},
        {"m[i, j + 1]", "(subscript m [i (+ j 1)])"},
        {"chart.weight(s)", "(method chart weight [s])"},
        {"map(v, e -> e + 1)", "[v (lambda e (+ e 1))]"},
        {"1 + a -> b -> a + b", "(+ 1 (lambda a (lambda b (+ a b))))"},
        {"factor i : A, j : Real 2 in i + j", "(factor [(pair i A) (pair j (Real [2]))] (+ i j))"},
        {"factor i : A in {0 -> a, 1 -> b}", "cases=[(pair 0 a) (pair 1 b)])"},
        {"index + in + sample", "(+ (+ index in) sample)"},
        {"a #{ why }}# + b", "(+ a b)"},
        {"9223372036854775807 + 1.7e308", "(+ 9223372036854775807 1.7e308)"},
    };
    assert_accepts(state, VALUE, cases);
}

static void bad_values_are_refused(void **state) {
    static const SyntaxCase cases[] = {
        {"", "2:12 syntax-error: expected a value in this `let` step, found the end of the line"},
        {"a + # more", "2:16 syntax-error: expected a value"},
        {"a +\n        b", "does not go on to the next line"},
        {"- -a", "2:15 syntax-error"},
        {"not not a", "put parentheses around a second"},
        {"--a", "put parentheses"},
        {"(a,)", "expected a value in this `let` step, found `)`"},
        {"()", "found `)`"},
        {"(a + b", "expected `)`"},
        {"f(a]", "2:16 syntax-error: expected `,` or `)`"},
        {"f(x)[0]", "only a name can be subscripted"},
        {"m[i][j]", "`m[i, j]`"},
        {"m[]", "found `]`"},
        {"m.t", "expected `(`"},
        {"Normal(loc=0.0)", "go by position"},
        {"a ** 2", "`pow(base, exponent)`"},
        {"a ^ 2", "unexpected-character: unexpected character `^`"},
        {"!a", "write `not`"},
        {"a & b", "write `&&`"},
        {"a; b", "2:14 unexpected-character"},
        {"a − b", "U+2212; write `-`"},
        {"a + b", "no-break space"},
        {"μ", "U+03BC; names are made of ASCII"},
        {"1_000", "malformed-number"},
        {"0x10", "found `0x10`"},
        {"1e", "malformed-number"},
        {"\"abc", "2:13 unclosed-string"},
        {"\"abc\\\"", "unclosed-string"},
        {"9223372036854775808", "number-too-large"},
        {"1e309", "number-too-large"},
        {"factor i : A", "expected `in`"},
        {"factor i : A in {a -> 1}", "expected an integer"},
        {"unit -> 1", "reserved-name"},
        {"not -> 1", "reserved-name"},
        {"factor true : A in 1", "reserved-name"},
    };
    assert_rejects(state, VALUE, cases);
}

static void objects_take_every_form(void **state) {
    static const SyntaxCase cases[] = {
        {"FinSet 3", "value=(FinSet 3)"},
        {"FinSet _", "(FinSet _)"},
        {"Real 2 in 1.5", "(Real [2 in 1.5])"},
        {"Real 1 {low=- 1.0, high=top,}", "(Real [1] [(pair low -1.0) (pair high top)])"},
        {"A + B / C * D \\ E", "(+ A (\\ (/ B (* C D)) E))"},
        {"(A + B) * Simplex 3", "(* (+ A B) (Simplex [3]))"},
        {"T(A, 0)", "(call T arguments=[A 0])"},
        {"{a, b}", "(enumeration a b)"},
        {"FreeMonoid(A, max_length=4)", "(FreeMonoid A [(pair max_length 4)])"},
        {"FreeResiduated(A)", "(FreeResiduated A)"},
        {"FreeResiduated(A, ops=[slash], depth=2)", "[(pair ops (array slash)) (pair depth 2)]"},
    };
    assert_accepts(state, OBJECT, cases);
}

static void bad_objects_are_refused(void **state) {
    static const SyntaxCase cases[] = {
        {"FinSet", "expected a size"},
        {"FinSet -1", "found `-`"},
        {"FinSet 2.5", "found `2.5`"},
        {"Real", "`Real 1`"},
        {"3", "written with `FinSet`"},
        {"{}", "expected a name"},
        {"A -> B", "expected the end of the line"},
        {"A *", "expected an object"},
        {"Real 1 {low}", "expected `=`"},
        {"Real 1 [low=0.0]", "1:19 old-syntax"},
        {"FreeMonoid(A)", "expected `,`"},
        {"FreeResiduated(A, size=1)", "`depth` or `ops`"},
    };
    assert_rejects(state, OBJECT, cases);
}

static void steps_take_every_form(void **state) {
    static const SyntaxCase cases[] = {
        {"sample x <- f", "sample pattern=x callee=f\n"},
        {"sample score <- f()", "sample pattern=score callee=f arguments=[]\n"},
        {"sample (a, b,) : A * B <- f(c)",
         "pattern=(tuple a b) annotation=(* A B) callee=f arguments=[c]"},
        {"observe y <- Normal(loc=mu[z], scale=- 2)",
         "arguments=[(pair loc (subscript mu [z])) (pair scale -2)]"},
        {"sample x <- M([.5, .5], [N(a=0), P()])",
         "[(array .5 .5) (array (call N arguments=[(pair a 0)]) (call P arguments=[]))]"},
        {"sample x <- f[G, 2]()", "callee=f statics=[G 2] arguments=[]"},
        {"sample x <- f[G]", "callee=f options=[(pair G)]"},
        {"sample x <- f[\n        G,\n    ](a)", "statics=[G] arguments=[a]"},
        {"sample x <- f [a=[b, -1], c=\"d\", e=g(1), h=[]]",
         "options=[(pair a (array b -1)) (pair c \"d\") (pair e (call g arguments=[1])) (pair h "
         "(array))]"},
        {"score s = 1", "score name=s value=1"},
        {"let index = 1", "let name=index value=1"},
        {"let x <- f[Int, 2](a + 1)", "bind `let` name=x value=(call f [Int 2] [(+ a 1)])"},
        {"marginalize z : K <- C(p=w)\n        observe y <- f(z)\n    let a = 1",
         "    marginalize pattern=z annotation=K callee=C arguments=[(pair p w)]\n"
         "      body:\n"
         "        observe pattern=y callee=f arguments=[z]\n"
         "    let name=a"},
    };
    assert_accepts(state, STEP, cases);
}

static void bad_steps_are_refused(void **state) {
    static const SyntaxCase cases[] = {
        {"smaple x <- f", "did you mean `sample`?"},
        {"x <- f", "a draw is written `sample x <-"},
        {"x = 1", "bound with `let`"},
        {"sample x = f", "expected `<-`"},
        {"sample x ~ f", "old-syntax"},
        {"draw x ~ f", "before 0.4"},
        {"sample [a, b] <- f", "before 0.15"},
        {"sample x <- N(loc=2 * m)", "2:25 syntax-error: expected the end of the argument"},
        {"sample x <- N(loc=m[0])", "with `let` first"},
        {"sample x <- N(loc=m[i, j])", "after one index"},
        {"sample x <- N(loc=-m)", "a number after `-`"},
        {"sample x <- N(loc=\"m\")", "found a string"},
        {"sample x <- N(M(a,))", "expected an argument"},
        {"sample x <- f []", "expected a name"},
        {"sample x <- f [a=]", "a name, a number or a string"},
        {"sample x <- f(a) over G", "old-syntax"},
        {"observe y via i <- f", "old-syntax"},
        {"score s <- f()", "expected `=`"},
        {"let x <- 1", "expected a name"},
        {"let true = 1", "2:9 reserved-name"},
        {"sample (a, factor) <- f", "reserved-name"},
        {"marginalize (a, b) <- f", "expected a name"},
        {"marginalize z <- f", "2:23 indentation"},
        {"marginalize z <- f\n        return z", "block has no `return`"},
    };
    assert_rejects(state, STEP, cases);
}

static void headers_take_every_form(void **state) {
    static const SyntaxCase cases[] = {
        {" : A -> B", "program name=p domain=A codomain=B result=x\n"},
        {"() : A -> B", "parameters=[] "},
        {"(a, b) : A * A -> Real 1 [effects=[Pure]]",
         "parameters=[a b] domain=(* A A) codomain=(Real [1]) options=[(pair effects (array "
         "Pure))]"},
        {"(a : Real, b : Tensor[Int]([Row, 2])) : A -> B",
         "[(pair a Real) (pair b (applied Tensor [Int] [(array Row 2)]))]"},
        {"[G : FinSet, k : Mor[A, Real 2], n : Nat] : A -> B",
         "statics=[(pair G FinSet) (pair k (applied Mor [A (Real [2])])) (pair n Nat)]"},
    };
    assert_accepts(state, HEADER, cases);
}

static void bad_headers_are_refused(void **state) {
    static const SyntaxCase cases[] = {
        {"", "expected `:` in this `program` declaration"},
        {" : A", "expected `->`"},
        {" : A -> B:", "found `:`"},
        {" : A -> B ! Sample", "old-syntax"},
        {"(a, b : Real) : A -> B", "1:14 syntax-error: expected a type on every parameter"},
        {"(unit) : A -> B", "reserved-name"},
        {"[k : Mor[A]] : A -> B", "expected `,`"},
    };
    assert_rejects(state, HEADER, cases);
}

static void programs_end_in_a_result(void **state) {
    static const SyntaxCase cases[] = {
        {"program p : A -> B\n  return (a, b)", "result=(tuple a b)"},
        {"program p : A -> B\n  return (mean: a, sd: b,)",
         "result=(tuple (pair mean a) (pair sd b))"},
    };
    assert_accepts(state, WHOLE_FILE, cases);
}

static void bad_results_are_refused(void **state) {
    static const SyntaxCase cases[] = {
        {"program p : A -> B\n  return a + b", "2:12 syntax-error"},
        {"program p : A -> B\n  return 1", "returns a name or a tuple"},
        {"program p : A -> B\n  return (m: a, b)", "a label on every"},
        {"program p : A -> B\n  let a = 1\nexport p", "2:12 missing-return"},
        {"program p : A -> B\n  return a\n  let b = 1\n  let c = 2",
         "3:3 syntax-error: expected nothing more"},
        {"program p : A -> B\nlet a = 1\nreturn a", "1:19 indentation"},
        {"program p : A -> B", "indentation"},
    };
    assert_rejects(state, WHOLE_FILE, cases);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(operators_group_by_level_and_to_the_left),
        ARENA_TEST(values_take_every_form),
        ARENA_TEST(bad_values_are_refused),
        ARENA_TEST(objects_take_every_form),
        ARENA_TEST(bad_objects_are_refused),
        ARENA_TEST(steps_take_every_form),
        ARENA_TEST(bad_steps_are_refused),
        ARENA_TEST(headers_take_every_form),
        ARENA_TEST(bad_headers_are_refused),
        ARENA_TEST(programs_end_in_a_result),
        ARENA_TEST(bad_results_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
