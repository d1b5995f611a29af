// The grammar of types, effects, handlers and computations.
#include "tests/support/syntax.h"
#include "tests/support/test.h"

static const SyntaxFrame WHOLE_FILE = {"", "\n"};
static const SyntaxFrame TYPE = {"define f : ", " !{} =\n  return x\n"};
static const SyntaxFrame BODY = {"define f : Int !{} =\n  ", "\n"};

static void types_take_every_form(void **state) {
    static const SyntaxCase cases[] = {
        {"A * B * C -> D -> E", "type=(-> (tuple A B C) (-> D E)) "},
        {"(A -> B) * (C * D)", "(tuple (-> A B) (tuple C D))"},
        {"Vec[A, 2,](S(n), [1, m], [])",
         "(applied Vec [A 2] [(applied S indices=[n]) (array 1 m) (array)])"},
        {"Real", "type=Real "},
    };
    assert_accepts(state, TYPE, cases);
}

static void bad_types_are_refused(void **state) {
    static const SyntaxCase cases[] = {
        {"A *", "expected a type"},        {"Vec[]", "expected a type"},
        {"Vec(1.5)", "expected an index"}, {"Real 3", "expected an effect row"},
        {"(A, B)", "expected `)`"},
    };
    assert_rejects(state, TYPE, cases);
}

static void statements_take_every_form(void **state) {
    static const SyntaxCase cases[] = {
        {"let a : Int = 1\n  let b <- g(a)\n  h()",
         "let name=a type=Int value=1\n"
         "    bind `let` name=b value=(call g arguments=[a])\n"
         "    bind value=(call h arguments=[])\n"},
        {"perform s.put[Int](1)", "bind value=(perform s (call put [Int] [1]))"},
        {"resume()", "bind value=(resume)"},
        {"resume(a) with (b, c)", "(resume a [b c])"},
        {"return construct Cons[A](a, construct Nil() as V) as W",
         "return operand=(construct (call Cons [A] [a (construct (call Nil arguments=[]) V)]) W)"},
        {"handle s with h[Int](0) in\n    g()",
         "handle instance=s handler=(applied h [Int]) arguments=[0]\n      body:\n"},
        {"with instance s : State[Int] in\n    g()",
         "with name=s effect=(applied State [Int])\n      body:\n"},
        {"if a then\n"
         "    if b then\n"
         "      return 1\n"
         "    else\n"
         "      return 2\n"
         "\n"
         "  # or\n"
         "  else\n"
         "    return 3",
         "          otherwise:\n"
         "            return operand=2\n"
         "      otherwise:\n"
         "        return operand=3\n"},
        {"case v motive (n : Nat) => Int\n"
         "    Nil =>\n"
         "      return 0\n"
         "    Cons[m](a : Int, b) =>\n"
         "      return a",
         "case value=v indices=[(pair n Nat)] motive=Int\n"
         "      branches:\n"
         "        clause name=Nil\n"
         "          body:\n"
         "            return operand=0\n"
         "        clause name=Cons binders=[m] parameters=[(pair a Int) b]\n"},
    };
    assert_accepts(state, BODY, cases);
}

static void bad_statements_are_refused(void **state) {
    static const SyntaxCase cases[] = {
        {"let a = 1", "2:3 missing-return"},
        {"return 1\n  g()", "3:3 syntax-error: expected nothing more here; the `return` above"},
        {"let a 1\n  return a", "expected `=` or `<-`"},
        {"retrun a", "did you mean `return`?"},
        {"perform put(1)", "expected `.`"},
        {"resume(a, b)", "expected `)`"},
        {"let a <- if b then\n    return 1\n  else\n    return 2", "can only end a computation"},
        {"if a then\n    return 1", "2:3 syntax-error: expected an `else`"},
        {"if a\n    return 1\n  else\n    return 2", "expected `then`"},
        {"return (construct Nil() as V, 1)", "found `Nil`"},
        {"handle s in\n    g()", "expected `with`"},
        {"case v\n    Nil =>\n      g()", "expected `motive`"},
    };
    assert_rejects(state, BODY, cases);
}

static void declarations_take_every_form(void **state) {
    static const SyntaxCase cases[] = {
        {"index N = Z | S(N, Shape[2], Context[c])",
         "constructors=[Z (applied S indices=[N (applied Shape [2]) (applied Context [c])])]"},
        {"family V[A : Type](n : N) : Type\n  constructor Nil : V[A](Z)",
         "binders=[(pair A Type)] indices=[(pair n N)]\n"
         "  constructors:\n"
         "    operation name=Nil result=(applied V [A] [Z])\n"},
        {"effect E\n  op[n : Nat] : A * (B -> C) -> D * E",
         "operation name=op binders=[(pair n Nat)] arguments=[A (-> B C)] result=(tuple D E)"},
        {"instance s : State[Int]", "instance name=s effect=(applied State [Int])"},
        {"define f[n : Nat](a : Int) : Int !{s, t | r lacks u, v} =\n  g()",
         "computation `define` name=f binders=[(pair n Nat)] parameters=[(pair a Int)] type=Int "
         "row=(row [s t] r [u v])\n"},
        {"define f() : Int !{| r} =\n  g()", "row=(row tail=r)"},
        {"handler h for E : A -> B [coverage=total, introduces=!{s},]\n"
         "  get resumes omega",
         "answer=B options=[(pair coverage total) (pair introduces (row [s]))]\n"
         "  clauses:\n"
         "    clause name=get resumes=omega\n"},
        {"handler h for E : A -> List[coverage]\n  get resumes 0",
         "answer=(applied List [coverage])\n"},
        {"handler h for E : A -> B with (n : Int)\n"
         "  return a : A =>\n"
         "    g()\n"
         "  put(v) resumes 1 =>\n"
         "    g()",
         "parameters=[(pair n Int)]\n"
         "  clauses:\n"
         "    clause `return` parameters=[(pair a A)]\n"},
    };
    assert_accepts(state, WHOLE_FILE, cases);
}

static void bad_declarations_are_refused(void **state) {
    static const SyntaxCase cases[] = {
        {"index N = Z |", "expected a name"},
        {"family V : Effect\n  constructor A : V", "expected `Type`"},
        {"family V : Type\n  Nil : V", "expected `constructor`"},
        {"effect E\n  op : A * B", "expected `->`"},
        {"effect E[c : Context]\n  op : A", "expected `[`"},
        {"instance s : State[Int](n)", "the end of the line"},
        {"define f(a) : Int !{} =\n  g()", "expected `:`"},
        {"define f : Int =\n  g()", "write `!{}`"},
        {"define f : Int !{} = g()", "the end of the line"},
        {"handler h for E : A -> B [coverage=some]\n  get resumes 1", "`total` or `partial`"},
        {"handler h for E : A -> B\n  get resumes 2", "`0`, `1`, `aff` or `omega`"},
        {"handler h for E : A -> B\n  return a", "expected `=>`"},
    };
    assert_rejects(state, WHOLE_FILE, cases);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(types_take_every_form),        ARENA_TEST(bad_types_are_refused),
        ARENA_TEST(statements_take_every_form),   ARENA_TEST(bad_statements_are_refused),
        ARENA_TEST(declarations_take_every_form), ARENA_TEST(bad_declarations_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
