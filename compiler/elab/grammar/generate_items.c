// The family `D__Item`, and the pure computations over it. `case` has no wildcard and does not
// nest, so three helpers take items apart for the rest, which keeps the text linear in the symbols.
#include "elab/grammar/draft.h"

typedef struct {
    const Draft *draft;
    Buffer text;
} Writer;

#define LINE(writer, ...) generate_line(&(writer)->text, (writer)->draft->deduction, __VA_ARGS__)

enum { BRANCH_INDENT = 3 };

typedef void WriteBranch(Writer *writer, const ItemSymbol *symbol);

static bool holds_item(const ItemSymbol *symbol, size_t field) {
    return slot_holds(&symbol->slots[field]) != HOLDS_POSITION;
}

static void write_family(Writer *writer) {
    LINE(writer, 0, "family @Item : Type");
    VECTOR_EACH (each, &writer->draft->symbols) {
        const ItemSymbol *symbol = *each;
        Buffer fields = {.arena = writer->text.arena};
        for (size_t i = 0; i < symbol->arity; i++) {
            buffer_add(&fields, holds_item(symbol, i) ? "@Item" : "Int");
            buffer_add(&fields, i + 1 < symbol->arity ? " * " : " -> ");
        }
        LINE(writer, 1, "constructor @%s : %s@Item", symbol->text, buffer_text(&fields));
    }
}

static void write_case(Writer *writer, const char *subject, const char *type, WriteBranch *write) {
    LINE(writer, 1, "case %s motive => %s", subject, type);
    VECTOR_EACH (each, &writer->draft->symbols) {
        const ItemSymbol *symbol = *each;
        Buffer fields = {.arena = writer->text.arena};
        for (size_t i = 0; i < symbol->arity; i++) {
            buffer_format(&fields, "%sarg%zu%s", i == 0 ? "(" : ", ", i,
                          i + 1 == symbol->arity ? ")" : "");
        }
        LINE(writer, 2, "@%s%s =>", symbol->text, buffer_text(&fields));
        write(writer, symbol);
    }
}

static void write_symbol(Writer *writer, const ItemSymbol *symbol) {
    LINE(writer, BRANCH_INDENT, "return %zu", symbol->position);
}

// A field of the other kind gives the filler.
static void write_field(Writer *writer, const ItemSymbol *symbol, bool is_item,
                        const char *filler) {
    Buffer fields = {.arena = writer->text.arena};
    bool has_any = false;
    for (size_t i = 0; i < symbol->arity; i++) {
        buffer_add(&fields, i > 0 ? ", " : "");
        if (holds_item(symbol, i) == is_item) {
            buffer_format(&fields, "arg%zu", i);
            has_any = true;
        } else {
            buffer_add(&fields, filler);
        }
    }
    if (has_any) {
        LINE(writer, BRANCH_INDENT, "let fields = [%s]", buffer_text(&fields));
    }
    LINE(writer, BRANCH_INDENT, "return %s", has_any ? "fields[field]" : filler);
}

static void write_part(Writer *writer, const ItemSymbol *symbol) {
    write_field(writer, symbol, true, "item");
}

static void write_position(Writer *writer, const ItemSymbol *symbol) {
    write_field(writer, symbol, false, "0");
}

static void write_equality(Writer *writer, const ItemSymbol *symbol) {
    if (symbol->arity == 0) {
        LINE(writer, BRANCH_INDENT, "return symbol == %zu", symbol->position);
        return;
    }
    size_t indent = BRANCH_INDENT + 1;
    LINE(writer, BRANCH_INDENT, "if symbol == %zu then", symbol->position);
    LINE(writer, indent, "let same0 = true");
    for (size_t i = 0; i < symbol->arity; i++) {
        if (holds_item(symbol, i)) {
            LINE(writer, indent, "let other%zu <- @part(right, %zu)", i, i);
            LINE(writer, indent, "let equal%zu <- @eq(arg%zu, other%zu)", i, i, i);
        } else {
            LINE(writer, indent, "let other%zu <- @position(right, %zu)", i, i);
            LINE(writer, indent, "let equal%zu = arg%zu == other%zu", i, i, i);
        }
        LINE(writer, indent, "let same%zu = same%zu && equal%zu", i + 1, i, i);
    }
    LINE(writer, indent, "return same%zu", symbol->arity);
    LINE(writer, BRANCH_INDENT, "else");
    LINE(writer, indent, "return false");
}

static void write_display(Writer *writer, const ItemSymbol *symbol) {
    if (symbol->arity == 0) {
        LINE(writer, BRANCH_INDENT, "return \"%s\"", symbol->text);
        return;
    }
    LINE(writer, BRANCH_INDENT, "let text0 = \"%s(\"", symbol->text);
    for (size_t i = 0; i < symbol->arity; i++) {
        LINE(writer, BRANCH_INDENT, "let shown%zu <- @%s(arg%zu)", i,
             holds_item(symbol, i) ? "show" : "decimal", i);
        LINE(writer, BRANCH_INDENT, "let text%zu = text%zu + shown%zu + \"%s\"", i + 1, i, i,
             i + 1 < symbol->arity ? "," : ")");
    }
    LINE(writer, BRANCH_INDENT, "return text%zu", symbol->arity);
}

static void write_depth(Writer *writer, const ItemSymbol *symbol) {
    if (symbol == writer->draft->span) {
        LINE(writer, BRANCH_INDENT, "@depth(arg2)");
        return;
    }
    if (symbol->arity == 0 || symbol == writer->draft->bound) {
        LINE(writer, BRANCH_INDENT, "return 0");
        return;
    }
    Buffer depths = {.arena = writer->text.arena};
    for (size_t i = 0; i < symbol->arity; i++) {
        if (holds_item(symbol, i)) {
            LINE(writer, BRANCH_INDENT, "let depth%zu <- @depth(arg%zu)", i, i);
            buffer_format(&depths, ", depth%zu", i);
        }
    }
    LINE(writer, BRANCH_INDENT, "return 1 + max([0%s])", buffer_text(&depths));
}

static void write_decimal(Writer *writer) {
    LINE(writer, 0,
         "define @decimal(number : Int) : String !{} =\n"
         " let digits = [\"0\", \"1\", \"2\", \"3\", \"4\", \"5\", \"6\", \"7\", \"8\", \"9\"]\n"
         " let last = digits[abs(number %% 10)]\n"
         " if number / 10 == 0 then\n"
         "  if number < 0 then\n"
         "   return \"-\" + last\n"
         "  else\n"
         "   return last\n"
         " else\n"
         "  let rest <- @decimal(number / 10)\n"
         "  return rest + last");
}

static void write_goal(Writer *writer) {
    const Draft *draft = writer->draft;
    LINE(writer, 0, "define @goal(item : @Item) : Bool !{} =");
    if (draft->start == NULL) {
        LINE(writer, 1, "return %s", draft->deduction->has_start ? "false" : "true");
        return;
    }
    size_t start = draft->start->position;
    LINE(writer, 1, "let symbol <- @symbol(item)");
    if (draft->span == NULL || draft->start->arity > 0) {
        LINE(writer, 1, "return symbol == %zu", start);
        return;
    }
    LINE(writer, 1,
         "if symbol == %zu then\n"
         "  let category <- @part(item, 2)\n"
         "  let head <- @symbol(category)\n"
         "  return head == %zu\n"
         " else\n"
         "  return symbol == %zu",
         draft->span->position, start, start);
}

static void write_computations(Writer *writer) {
    LINE(writer, 0, "define @symbol(item : @Item) : Int !{} =");
    write_case(writer, "item", "Int", write_symbol);
    LINE(writer, 0, "define @part(item : @Item, field : Int) : @Item !{} =");
    write_case(writer, "item", "@Item", write_part);
    LINE(writer, 0, "define @position(item : @Item, field : Int) : Int !{} =");
    write_case(writer, "item", "Int", write_position);
    write_decimal(writer);
    LINE(writer, 0, "define @eq(left : @Item, right : @Item) : Bool !{} =");
    LINE(writer, 1, "let symbol <- @symbol(right)");
    write_case(writer, "left", "Bool", write_equality);
    LINE(writer, 0, "define @show(item : @Item) : String !{} =");
    write_case(writer, "item", "String", write_display);
    write_goal(writer);
    if (writer->draft->deduction->has_depth) {
        LINE(writer, 0, "define @depth(item : @Item) : Int !{} =");
        write_case(writer, "item", "Int", write_depth);
    }
}

static void attach_constructors(const Draft *draft) {
    QiecDeduction *deduction = draft->deduction;
    const QiecSignature **constructors =
        ARENA_ARRAY(draft->arena, const QiecSignature *, draft->symbols.count);
    for (size_t i = 0; i < draft->symbols.count; i++) {
        const char *text = draft->symbols.items[i]->text;
        constructors[i] = generate_meaning(draft->declarations, deduction, SPACE_CONSTRUCTOR, text);
        VECTOR_PUSH(draft->arena, &deduction->symbols, text);
    }
    VECTOR_EACH (pattern, &deduction->patterns) {
        if (pattern->kind == PATTERN_ITEM) {
            pattern->constructor = constructors[pattern->number];
            pattern->number = 0;
        }
    }
    deduction->item = constructors[0]->result->data;
    deduction->span_constructor = draft->span != NULL ? constructors[draft->span->position] : NULL;
    deduction->bound_constructor =
        draft->bound != NULL ? constructors[draft->bound->position] : NULL;
    deduction->start = draft->start != NULL ? constructors[draft->start->position] : NULL;
}

bool draft_generate_items(Draft *draft) {
    if (draft->symbols.count == 0) {
        diagnose_error(draft->diagnostics, draft->deduction->span, "pattern-form",
                       "`%s` has no atom or constructor, so there can be no item",
                       draft->deduction->name);
        return false;
    }
    Writer writer = {draft, {.arena = draft->arena}};
    write_family(&writer);
    write_computations(&writer);
    if (!generate_declarations(draft->declarations, draft->deduction, NULL, &writer.text,
                               "eq show goal depth")) {
        return false;
    }
    attach_constructors(draft);
    return true;
}
