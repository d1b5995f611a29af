// The grammar of morphisms, deductions, signatures and relations.
#include "tests/support/syntax.h"
#include "tests/support/test.h"

static const SyntaxFrame WHOLE_FILE = {"", "\n"};
static const SyntaxFrame MORPHISM = {"define f = ", "\n"};

static void morphisms_take_every_form(void **state) {
    static const SyntaxCase cases[] = {
        {"a >> b @ c << d >>> e", "value=(>>> (<< (>> a (@ b c)) d) e)"},
        {"(a >> b).dagger.trace(A)", "(method (method (>> a b) dagger) trace [A])"},
        {"a.marginalize().change_base(b @ c)",
         "(method (method a marginalize []) change_base [(@ b c)])"},
        {"identity(A) @ from_data(\"w\")",
         "(@ (call identity arguments=[A]) (call from_data arguments=[\"w\"]))"},
        {"fan(a, repeat(b), repeat(c, 2), stack(d, 3))",
         "[a (call repeat arguments=[b]) (call repeat arguments=[c 2]) (call stack arguments=[d "
         "3])]"},
        {"scan(a, init=h, outputs=all, reverse=true)",
         "[a (pair init h) (pair outputs all) (pair reverse true)]"},
        {"ccg(rules=[a, b], depth=2, start=S)",
         "[(pair rules (array a b)) (pair depth 2) (pair start S)]"},
        {"chart_fold(lex=a >> b, depth=1)", "[(pair lex (>> a b)) (pair depth 1)]"},
        {"t[G, 0.5]() >> u(a)", "(>> (call t [G 0.5] []) (call u arguments=[a]))"},
        {"g where\n  #! One.\n  define g = h\n  #! Two.\n  define h = k",
         "  where:\n"
         "    define name=g value=h doc=\"One.\"\n"
         "    define name=h value=k doc=\"Two.\"\n"},
    };
    assert_accepts(state, MORPHISM, cases);
}

static void bad_morphisms_are_refused(void **state) {
    static const SyntaxCase cases[] = {
        {"a >>", "expected a morphism"},
        {"a >=> b", "`>=>` here is the syntax of releases before 0.15"},
        {"a ~> b", "write `>>`"},
        {"a.transpose", "`trace` or `change_base`"},
        {"identity", "expected `(`"},
        {"stack(a)", "expected `,`"},
        {"from_data(w)", "expected a string"},
        {"scan(a, outputs=first)", "`last` or `all`"},
        {"scan(a, init=h, init=k)", "1:28 repeated-option"},
        {"parser(size=1)", "`depth` or `constructors`"},
        {"t[G]", "expected `(`"},
        {"u()", "expected a name"},
        {"g where", "indentation"},
        {"g where\n  let g = h", "old-syntax"},
    };
    assert_rejects(state, MORPHISM, cases);
}

static void declarations_take_every_form(void **state) {
    static const SyntaxCase cases[] = {
        {"composition real", "composition name=real\n"},
        {"composition c [level=magmoid]\n  join(t) = sum(t)\n  zero = 0",
         "options=[(pair level magmoid)]\n"
         "  laws:\n"
         "    entry name=join arguments=[t] value=(call sum arguments=[t])\n"
         "    entry name=zero value=0\n"},
        {"category S, N", "category names=[S N]"},
        {"object A, B : C", "object names=[A B] value=C"},
        {"export a >> b", "export value=(>> a b)"},
        {"morphism f, g : A -> Real 1 [role=embed]",
         "morphism names=[f g] domain=A codomain=(Real [1]) options=[(pair role embed)]\n"},
        {"morphism f : A -> B ~ Normal", "value=Normal"},
        {"morphism f : A -> B ~ Normal(loc=0)", "distribution=(call Normal"},
        {"morphism f : A -> B ~ N()", "distribution=(call N"},
        {"morphism f : A -> B ~ t(a, b)", "value=(call t"},
        {"morphism f : A -> B ~ scan(g >> h)", "value=(call scan"},
        {"contraction c(a : A -> B) : A -> B [rule=real]", "inputs=[(pair a (-> A B))] domain=A"},
        {"rule r[X, Y] : X / Y, Y ⊢ X",
         "rule name=r variables=[X Y] premises=[(/ X Y) Y] conclusion=X"},
        {"schema s[X, Y : C, Z : D] : X -> Y", "parameters=[(pair [X Y] C) (pair [Z] D)]"},
        {"bundle b : []", "bundle name=b rules=[]"},
        {"deduction d : A -> B [start=S]\n"
         "  atoms S, N\n"
         "  binders Lam\n"
         "  rule r : s(X, 0) |- X #[learnable, parent=q]\n"
         "  rule a : |- S",
         "    section `atoms` entries=[S N]\n"
         "    section `binders` entries=[Lam]\n"
         "    rule name=r premises=[(call s arguments=[X 0])] conclusion=X options=[(pair "
         "learnable) (pair parent q)]\n"
         "    rule name=a conclusion=S\n"},
        {"deduction d : A -> B\n"
         "  lexicon\n"
         "    \"a\", \"b\" : * = x #[learnable]\n"
         "    \"c\" : {S, N} = y\n"
         "  lexicon from \"w.tsv\" [learnable]",
         "word spellings=[\"a\" \"b\"] value=x options=[(pair learnable)]\n"
         "        word spellings=[\"c\"] category=(enumeration S N) value=y\n"
         "    entry `lexicon` options=[(pair learnable)] value=\"w.tsv\"\n"},
        {"interpret i : d -> Int\n  rule r = f\n  axiom a = g",
         "deduction=d type=Int\n"
         "  entries:\n"
         "    entry `rule` name=r value=f\n"
         "    entry `axiom` name=a value=g\n"},
        {"signature S(A)\n"
         "  sorts\n"
         "    T : data [dim=8]\n"
         "  constructors\n"
         "    Nil : -> T\n"
         "    Two : T, T -> T",
         "entry name=T options=[(pair dim 8)] value=data\n"
         "    section `constructors`\n"
         "      entries:\n"
         "        operation name=Nil result=T\n"
         "        operation name=Two arguments=[T T] result=T\n"},
        {"signature S\n"
         "  binders\n"
         "    Lam : binds (x : T : t : U) in (b : T) -> T\n"
         "  edge_kinds\n"
         "    e : V -- W",
         "bound=[(pair x (pair T (pair t U)))] scoped=[(pair b T)] result=T\n"
         "    section `edge_kinds`\n"
         "      entries:\n"
         "        operation `--` name=e arguments=[V] result=W\n"},
        {"encoder E : S(A) [factory=f]",
         "encoder name=E signature=S arguments=[A] options=[(pair factory f)]\n"},
        {"encoder E : S\n"
         "  dim T = 8\n"
         "  iterations 2\n"
         "  op C(a, b) recurrent s |-> a",
         "entry `dim` name=T value=8\n"
         "    entry `iterations` value=2\n"
         "    entry `op` name=C arguments=[a b] options=[(pair recurrent s)] value=a\n"},
        {"encoder E : S\n"
         "  readout |-> r\n"
         "  init V(v) |-> v\n"
         "  message[e](a, b) |-> a\n"
         "  var_init T from U as u |-> u",
         "entry `init` name=V arguments=[v] value=v\n"
         "    entry `message` name=e arguments=[a b] value=a\n"
         "    entry `var_init` name=T options=[(pair from U) (pair as u)] value=u\n"},
        {"decoder D : S\n  body |-> recursive\n  factor(v) |-> v",
         "entry `body` value=recursive\n    entry `factor` arguments=[v] value=v\n"},
        {"loss l [on=program(p)]\n  a + 1",
         "loss name=l options=[(pair on (call program arguments=[p]))] value=(+ a 1)"},
        {"relation r [algebra=markov, states=2]\n"
         "  input A\n"
         "  final 1 [weight=w]\n"
         "  arc 0 -> 1 [labels=(0, eps), weight=w]",
         "entry `input` name=A\n"
         "    entry `final` arguments=[1] options=[(pair weight w)]\n"
         "    entry `arc` arguments=[0 1] options=[(pair labels (tuple 0 eps)) (pair weight w)]\n"},
        {"relation r = union(a, b)", "recipe=(call union arguments=[a b])"},
        {"relation r = project(a, (1, 0))", "[a (tuple 1 0)]"},
        {"relation r = condition(a, 0, ())", "[a 0 (tuple)]"},
        {"relation r = auto_intersect(a, 0, 1)", "[a 0 1]"},
        {"relation r = join(a, b, 1, 0, keep_shared=false)", "[a b 1 0 (pair keep_shared false)]"},
        {"string_graph g\n  variable x : A [observed=(1)]\n  factor r(x)",
         "entry `variable` name=x options=[(pair observed (tuple 1))] value=A\n"
         "    entry `factor` name=r arguments=[x]\n"},
        {"relation_score s : r [operation=pair_weight, relation=q]",
         "string_score `relation_score` name=s subject=r options=[(pair operation pair_weight) "
         "(pair relation q)]"},
        {"string_graph_score s : g [operation=tree_partition]",
         "string_score `string_graph_score` name=s"},
    };
    assert_accepts(state, WHOLE_FILE, cases);
}

static void bad_declarations_are_refused(void **state) {
    static const SyntaxCase cases[] = {
        {"objet A : B", "1:1 syntax-error: expected a declaration such as `object` or `program`, "
                        "found `objet`; did you mean `object`?"},
        {"sample x <- f\nobserve y <- g", "steps go in the indented body"},
        {"#[fast]", "misplaced-pragma"},
        {"#![fast]", "misplaced-pragma"},
        {"composition c [kind=rule]", "expected `level`"},
        {"composition c [level=monoid]", "`magmoid` or `rule`"},
        {"composition c [level=rule, level=rule]", "repeated-option"},
        {"category S,", "expected a name"},
        {"export", "expected a morphism"},
        {"morphism f : A -> B ~ t(a, 1.0)", "expected a name"},
        {"contraction c() : A -> B", "expected a name"},
        {"rule r[X] : |- X", "expected an object"},
        {"rule r[X] : X -> X", "expected `,` or `|-`"},
        {"schema s[X] : X -> X", "expected `:`"},
        {"bundle b : [a,]", "expected a name"},
        {"deduction d : A -> B", "indentation"},
        {"deduction d : A -> B\n  atom S", "`atoms`, `binders`, `rule` or `lexicon`"},
        {"deduction d : A -> B\n  lexicon\n    a : S = x", "3:5 syntax-error: expected a string"},
        {"deduction d : A -> B\n  rule r : X |- X #[a", "expected `,` or `]`"},
        {"interpret i : d -> Int\n  rule r = 1", "expected a name"},
        {"signature S\n  sort\n    T : data", "`vertex_kinds` or `edge_kinds`"},
        {"signature S\n  sorts\n    T : thing", "`object`, `index` or `data`"},
        {"signature S\n  edge_kinds\n    e : V, W", "`->` or `--`"},
        {"encoder E : S\n  C(a) |-> a", "`update` or `var_init`"},
        {"decoder D : S\n  body |-> flat", "expected `recursive`"},
        {"loss l\n  a\n  b", "one value"},
        {"relation r", "expected `[` or `=`"},
        {"relation r [states=2, algebra=markov]\n  input A", "expected `algebra`"},
        {"relation r [algebra=markov, states=1]\n"
         "  arc 0 -> 0 [labels=(a), weight=w]",
         "an integer or `eps`"},
        {"relation r = reverse(a)", "an operation on relations"},
        {"relation r = compose(a)", "expected `,`"},
        {"relation_score s : r [operation=tree_partition]", "`expected_path_cost`"},
    };
    assert_rejects(state, WHOLE_FILE, cases);
}

static void older_syntax_is_named(void **state) {
    static const SyntaxCase cases[] = {
        {"output p",
         "1:1 old-syntax: `output` here is the syntax of releases before 0.4; write `export`"},
        {"quantale real", "write `composition`"},
        {"type S = Euclidean 2", "write `object"},
        {"latent w : A -> B", "write `morphism`"},
        {"let f = g", "write `define`"},
        {"object A = {x}", "write `:`"},
        {"composition c as algebra", "`[level=algebra]`"},
        {"composition c [level=bilinear_form]", "write `magmoid`"},
        {"rule r(X) : X |- X", "before 0.65"},
        {"rule r[X] : X => X", "write `|-`"},
        {"bundle b = [r]", "before 0.15"},
        {"decoder D over S\n  dim T = 1", "before 0.15"},
    };
    assert_rejects(state, WHOLE_FILE, cases);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(morphisms_take_every_form),    ARENA_TEST(bad_morphisms_are_refused),
        ARENA_TEST(declarations_take_every_form), ARENA_TEST(bad_declarations_are_refused),
        ARENA_TEST(older_syntax_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
