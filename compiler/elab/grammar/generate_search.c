// A deduction as a computation over `Search` and `Weight`: `D__derive` chooses one derivation and
// adds its weights, and `D__enumerate` sums over those that reach a goal. It is the definition that
// the chart must agree with, and takes exponential time.
#include "base/limits.h"
#include "elab/grammar/draft.h"

static const struct {
    const char *reduction, *combination;
    const char *one; // NULL where weights are read
} SEMIRINGS[] = {
    [SEMIRING_LOG_PROB] = {"logsumexp", "add", NULL},
    [SEMIRING_VITERBI] = {"max", "add", NULL},
    [SEMIRING_BOOLEAN] = {"or", "and", "true"},
    [SEMIRING_COUNTING] = {"sum", "mul", "1"},
};

typedef struct {
    const char *word;
    size_t category;
    const QiecLexiconLine *line;
} Entry;

typedef struct {
    Arena *arena;
    const QiecDeduction *deduction;
    Buffer text;
    VECTOR(Entry) entries;
    size_t *groups;     // of each production, if there are any
    const char *inputs; // as arguments
    size_t indent;      // of the next statement
    size_t local_count;
    const char **variables; // of the rule in hand: the locals that they stand for, or NULL
} Writer;

#define LINE(writer, ...) generate_line(&(writer)->text, (writer)->deduction, 0, __VA_ARGS__)
#define STATEMENT(writer, ...)                                                                     \
    generate_line(&(writer)->text, (writer)->deduction, (writer)->indent, __VA_ARGS__)

// Size

// Takes the nodes of the pattern from what is left. False once nothing is.
static bool spend_pattern(const QiecDeduction *deduction, size_t pattern, size_t *left) {
    bool fits = *left > 0;
    *left -= fits;
    VECTOR_EACH (argument, &deduction->patterns.items[pattern].arguments) {
        fits = fits && spend_pattern(deduction, *argument, left);
    }
    return fits;
}

static bool spend_rule(const QiecDeduction *deduction, const QiecRule *rule, size_t *left) {
    bool fits = spend_pattern(deduction, rule->conclusion, left);
    VECTOR_EACH (premise, &rule->premises) {
        fits = fits && spend_pattern(deduction, *premise, left);
    }
    for (; fits && rule->has_parent; rule = &deduction->rules.items[rule->parent]) {
        fits = *left > 0;
        *left -= fits;
    }
    return fits;
}

// Lists the entries on the way.
static bool is_small(Writer *writer) {
    const QiecDeduction *deduction = writer->deduction;
    size_t left = LIMIT_SEARCH_SIZE;
    VECTOR_EACH (rule, &deduction->rules) {
        if (!spend_rule(deduction, rule, &left)) {
            return false;
        }
    }
    VECTOR_EACH (line, &deduction->lexicon) {
        VECTOR_EACH (word, &line->words) {
            VECTOR_EACH (category, &line->categories) {
                if (!spend_pattern(deduction, *category, &left) ||
                    (qiec_has_forms(deduction) && !spend_pattern(deduction, line->form, &left))) {
                    return false;
                }
                VECTOR_PUSH(writer->arena, &writer->entries, (Entry){*word, *category, line});
            }
        }
    }
    return true;
}

// Items

// `let <a new name> <rest>`
static const char *bind(Writer *writer, const char *stem, const char *format, ...)
    PRINTF_LIKE(3, 4);

static const char *bind(Writer *writer, const char *stem, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *name = text_format(writer->arena, "%s%zu", stem, writer->local_count++);
    STATEMENT(writer, "let %s %s", name, text_format_list(writer->arena, format, arguments));
    va_end(arguments);
    return name;
}

static const char *construct(Writer *writer, const QiecSignature *constructor, const char *fields) {
    return bind(writer, "item", "= construct %s(%s) as @Item", constructor->name, fields);
}

static const char *build(Writer *writer, size_t position) {
    const QiecPattern *pattern = &writer->deduction->patterns.items[position];
    if (pattern->kind != PATTERN_ITEM) {
        return pattern->kind == PATTERN_VARIABLE
                   ? writer->variables[pattern->number]
                   : text_format(writer->arena, "%zu", pattern->number);
    }
    Buffer fields = {.arena = writer->arena};
    VECTOR_EACH (argument, &pattern->arguments) {
        buffer_add(&fields, fields.size > 0 ? ", " : "");
        buffer_add(&fields, build(writer, *argument));
    }
    return construct(writer, pattern->constructor, buffer_text(&fields));
}

static void match(Writer *writer, size_t position, const char *value, bool is_item) {
    const QiecPattern *pattern = &writer->deduction->patterns.items[position];
    if (pattern->kind == PATTERN_VARIABLE && writer->variables[pattern->number] == NULL) {
        writer->variables[pattern->number] = value;
    } else if (!is_item) {
        STATEMENT(writer, "@require(%s == %s)", value, build(writer, position));
    } else if (pattern->kind == PATTERN_VARIABLE) {
        STATEMENT(writer, "@require(%s)",
                  bind(writer, "same", "<- @eq(%s, %s)", value, build(writer, position)));
    } else {
        STATEMENT(writer, "@require(%s == %zu)", bind(writer, "symbol", "<- @symbol(%s)", value),
                  pattern->constructor->position);
    }
    for (size_t i = 0; i < pattern->arguments.count; i++) {
        bool holds_item = pattern->constructor->parameters.items[i]->element == ELEMENT_DATA;
        const char *kind = holds_item ? "part" : "position";
        match(writer, pattern->arguments.items[i],
              bind(writer, kind, "<- @%s(%s, %zu)", kind, value, i), holds_item);
    }
}

// Weights

static const char *read_weight(Writer *writer, const char *name) {
    return bind(writer, "learned", "<- perform params.get[Real](%s)", name);
}

static const char *entry_weight(Writer *writer, size_t number) {
    return writer->entries.items[number].line->is_learnable
               ? read_weight(writer, text_format(writer->arena, "\"%s.lex.%zu\"",
                                                 writer->deduction->name, number))
               : "0.0";
}

static const char *rule_key(Writer *writer, const QiecRule *rule) {
    const char *key = "\"\"";
    for (size_t i = 0; i < rule->key.count; i++) {
        const char *shown =
            bind(writer, "key", "<- @show(%s)", writer->variables[rule->key.items[i]]);
        key = i == 0 ? shown : bind(writer, "key", "= %s + \"|\" + %s", key, shown);
    }
    return key;
}

static const char *rule_weight(Writer *writer, const QiecRule *rule) {
    const QiecDeduction *deduction = writer->deduction;
    const char *key = rule->is_learnable || rule->has_parent ? rule_key(writer, rule) : NULL;
    const char *sum = NULL;
    for (; rule != NULL; rule = rule->has_parent ? &deduction->rules.items[rule->parent] : NULL) {
        if (!rule->is_learnable) {
            continue;
        }
        const char *own = read_weight(writer, text_format(writer->arena, "\"%s.rule.%s:\" + %s",
                                                          deduction->name, rule->name, key));
        if (rule->is_bounded) {
            own = bind(writer, "bounded", "= -softplus(%s) - log(%zu.0)", own,
                       qiec_bounded_rule_count(deduction));
        }
        sum = sum == NULL ? own : bind(writer, "sum", "= %s + %s", sum, own);
    }
    return sum != NULL ? sum : "0.0";
}

// Before it is normalised.
static const char *free_weight(Writer *writer, size_t production) {
    size_t rule_count = writer->deduction->rules.count;
    return production < rule_count
               ? rule_weight(writer, &writer->deduction->rules.items[production])
               : entry_weight(writer, production - rule_count);
}

static void add_weight(Writer *writer, size_t production) {
    const char *one = SEMIRINGS[writer->deduction->semiring].one;
    if (one != NULL) {
        STATEMENT(writer, "perform @weight.add(%s)", one);
        return;
    }
    const char *weight = free_weight(writer, production);
    if (writer->deduction->groups.count > 0) {
        weight = text_format(writer->arena, "%s - %s", weight,
                             bind(writer, "total", "<- @lhs%zu()", writer->groups[production]));
    }
    STATEMENT(writer, "perform @weight.add(weight(%s))", weight);
}

static void write_normaliser(Writer *writer, size_t position) {
    const QiecDeduction *deduction = writer->deduction;
    QiecNumbers productions = deduction->groups.items[position].productions;
    size_t rule_count = deduction->rules.count;
    bool reads = false;
    VECTOR_EACH (production, &productions) {
        writer->groups[*production] = position;
        reads |= *production < rule_count
                     ? deduction->rules.items[*production].is_learnable
                     : writer->entries.items[*production - rule_count].line->is_learnable;
    }
    LINE(writer, "define @lhs%zu() : Real !{%s} =", position, reads ? "params" : "");
    Buffer weights = {.arena = writer->arena};
    VECTOR_EACH (production, &productions) {
        buffer_add(&weights, weights.size > 0 ? ", " : "");
        buffer_add(&weights, free_weight(writer, *production));
    }
    STATEMENT(writer, "return logsumexp([%s])", buffer_text(&weights));
}

// Derivations

static void write_rule(Writer *writer, size_t position) {
    const QiecDeduction *deduction = writer->deduction;
    const QiecRule *rule = &deduction->rules.items[position];
    writer->variables = ARENA_ARRAY(writer->arena, const char *, rule->variable_count);
    STATEMENT(writer, "@require(height > 0)");
    VECTOR_EACH (premise, &rule->premises) {
        match(writer, *premise,
              bind(writer, "premise", "<- @derive[n](%s, height - 1)", writer->inputs), true);
    }
    const char *conclusion = build(writer, rule->conclusion);
    if (deduction->has_depth) {
        STATEMENT(writer, "@require(%s <= %zu)", bind(writer, "depth", "<- @depth(%s)", conclusion),
                  deduction->depth);
    }
    add_weight(writer, position);
    STATEMENT(writer, "return %s", conclusion);
}

static const char *quoted(Arena *arena, const char *word) {
    Buffer out = {.arena = arena};
    for (; *word != '\0'; word++) {
        buffer_add(&out, *word == '"' || *word == '\\' ? "\\" : "");
        buffer_add_character(&out, *word);
    }
    return text_format(arena, "\"%s\"", buffer_text(&out));
}

static const char *choose_input(Writer *writer) {
    return bind(writer, "at", "<- perform @choice.choose[Int, n](factor i : n in i)");
}

static void write_entry(Writer *writer, size_t number) {
    const QiecDeduction *deduction = writer->deduction;
    Entry entry = writer->entries.items[number];
    const char *at = choose_input(writer);
    STATEMENT(writer, "@require(tokens[%s] == %s)", at, quoted(writer->arena, entry.word));
    add_weight(writer, deduction->rules.count + number);
    const char *fields =
        text_format(writer->arena, "%s, %s + 1, %s", at, at, build(writer, entry.category));
    if (qiec_has_forms(deduction)) {
        fields = text_format(writer->arena, "%s, %s", fields, build(writer, entry.line->form));
    }
    STATEMENT(writer, "return %s", construct(writer, deduction->span_constructor, fields));
}

static void write_axiom(Writer *writer) {
    const char *at = choose_input(writer);
    STATEMENT(writer, "perform @weight.add(weights[%s])", at);
    STATEMENT(writer, "return axioms[%s]", at);
}

// Chooses among the productions from `first` up to `end` by halves, which keeps the nesting low.
// Without a lexicon, the one after the rules stands for all the axioms.
static void write_choice(Writer *writer, size_t first, size_t end) {
    size_t rule_count = writer->deduction->rules.count;
    if (end - first > 1) {
        size_t middle = first + (end - first) / 2;
        STATEMENT(writer, "if %s then",
                  bind(writer, "earlier", "<- perform @choice.choose[Bool, 2]([true, false])"));
        writer->indent++;
        write_choice(writer, first, middle);
        generate_line(&writer->text, writer->deduction, writer->indent - 1, "else");
        write_choice(writer, middle, end);
        writer->indent--;
    } else if (first < rule_count) {
        write_rule(writer, first);
    } else if (writer->deduction->has_lexicon) {
        write_entry(writer, first - rule_count);
    } else {
        write_axiom(writer);
    }
}

// The whole search

static void write_effects(Writer *writer, const char *carrier) {
    LINE(writer,
         "instance @choice : Search\n"
         "instance @weight : Weight[%s]\n"
         "handler @collect for Weight[%s] : Unit -> Unit * %s [implementation=foreign]\n"
         " add resumes 1\n"
         "handler @search for Search : (Unit * %s) -> %s [implementation=foreign]\n"
         " choose resumes omega\n"
         "define @require(holds : Bool) : Unit !{@choice} =\n"
         " if holds then\n"
         "  return unit\n"
         " else\n"
         "  perform @choice.choose[Unit, 0]([])",
         carrier, carrier, carrier, carrier, carrier);
}

static void write_enumeration(Writer *writer, const char *carrier) {
    const QiecDeduction *deduction = writer->deduction;
    LINE(writer,
         "define @enumerate[n : Nat](%s, height : Int) : %s !{%s} =\n"
         " handle @choice with @search in\n"
         "  handle @weight with @collect in\n"
         "   let item <- @derive[n](%s, height)\n"
         "   let is_goal <- @goal(item)",
         generate_inputs(writer->arena, deduction), carrier,
         qiec_deduction_is_learned(deduction) ? "params" : "", writer->inputs);
    if (!deduction->has_lexicon) {
        LINE(writer, "   @require(is_goal)");
        return;
    }
    LINE(writer,
         "   let symbol <- @symbol(item)\n"
         "   if symbol == %zu then\n"
         "    let first <- @position(item, 0)\n"
         "    let last <- @position(item, 1)\n"
         "    @require(is_goal && first == 0 && last == length(tokens))\n"
         "   else\n"
         "    @require(is_goal)",
         deduction->span_constructor->position);
}

static void provide(Declarations *declarations, const QiecDeduction *deduction,
                    const char *provider, const char *option) {
    QiecHandler *handler = generate_meaning(declarations, deduction, SPACE_HANDLER, provider);
    handler->provider = provider;
    handler->provider_option = option;
}

bool generate_search(Declarations *declarations, const QiecDeduction *deduction) {
    Arena *arena = declarations->arena;
    Writer writer = {arena,
                     deduction,
                     {.arena = arena},
                     .inputs = deduction->has_lexicon ? "tokens" : "axioms, weights",
                     .indent = 1};
    if (!is_small(&writer)) {
        return true;
    }
    size_t count = deduction->rules.count + (deduction->has_lexicon ? writer.entries.count : 1);
    if (count == 0) {
        return true;
    }
    const char *carrier = generate_carrier(deduction);
    write_effects(&writer, carrier);
    writer.groups = ARENA_ARRAY(arena, size_t, count);
    for (size_t i = 0; i < deduction->groups.count; i++) {
        write_normaliser(&writer, i);
    }
    LINE(&writer, "define @derive[n : Nat](%s, height : Int) : @Item !{@choice, @weight%s} =",
         generate_inputs(arena, deduction), qiec_deduction_is_learned(deduction) ? ", params" : "");
    write_choice(&writer, 0, count);
    write_enumeration(&writer, carrier);
    if (!generate_declarations(declarations, deduction, NULL, &writer.text, "")) {
        return false;
    }
    provide(declarations, deduction, "search", SEMIRINGS[deduction->semiring].reduction);
    provide(declarations, deduction, "collect", SEMIRINGS[deduction->semiring].combination);
    return true;
}
