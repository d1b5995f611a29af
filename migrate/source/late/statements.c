// Declarations, and the lines of their blocks.
#include "migrate/source/late/reader.h"

// Parses a line up to its break. Gives the rule for the lines of the block below it, if it has one.
typedef struct LineRule {
    const struct LineRule *(*parse)(Reader *reader, Statement *statement);
} LineRule;

static const LineRule NESTED_DEFINE, STEP, STATEMENT, PLAIN_LINE, FORMULA, DEDUCTION_LINE, WORD;

static void skip_line(Reader *reader) {
    while (late_peek(reader, 0)->kind > TOKEN_NEWLINE) {
        late_skip(reader);
    }
}

static void skip_to(Reader *reader, const char *text) {
    while (late_peek(reader, 0)->kind > TOKEN_NEWLINE && !late_at(reader, text)) {
        late_skip(reader);
    }
}

static void parse_names(Reader *reader, Statement *statement, TermRule *name) {
    do {
        VECTOR_PUSH(reader->arena, &statement->names, name(reader));
    } while (late_accept(reader, ","));
}

static void parse_arrow(Reader *reader, Statement *statement) {
    late_expect(reader, ":");
    statement->domain = late_parse_object(reader);
    late_expect(reader, "->");
    statement->codomain = late_parse_object(reader);
}

static void parse_options(Reader *reader, Statement *statement) {
    statement->options =
        late_parse_list(reader, late_at(reader, "#[") ? "#[" : "[", late_parse_option);
}

// Deductions

// rule = NAME variables? ':' object,* ('|-' | '⊢' | '=>') object pragma?
static const LineRule *parse_rule(Reader *reader, Statement *rule) {
    rule->name = late_parse_name(reader);
    rule->parameters = late_parse_list(reader, late_at(reader, "[") ? "[" : "(", late_parse_name);
    late_expect(reader, ":");
    if (!late_at(reader, "|-") && !late_at(reader, "⊢")) {
        parse_names(reader, rule, late_parse_object);
    }
    if (!late_accept(reader, "=>") && !late_accept(reader, "⊢")) {
        late_expect(reader, "|-");
    }
    rule->value = late_parse_object(reader);
    parse_options(reader, rule);
    return NULL;
}

// word = STRING,+ ':' category '=' value pragma?
static const LineRule *parse_word(Reader *reader, Statement *word) {
    word->form = FORM_WORD;
    skip_to(reader, "=");
    late_expect(reader, "=");
    word->value = late_parse_value(reader);
    parse_options(reader, word);
    return NULL;
}

static const LineRule *parse_deduction_line(Reader *reader, Statement *line) {
    if (late_accept(reader, "rule")) {
        line->form = FORM_RULE;
        return parse_rule(reader, line);
    }
    if (late_accept(reader, "atoms") || late_accept(reader, "binders")) {
        line->form = FORM_ATOMS;
        parse_names(reader, line, late_parse_name);
        return NULL;
    }
    if (!late_accept(reader, "lexicon")) {
        late_unexpected(reader, "`atoms`, `binders`, `rule` or `lexicon`");
    }
    line->form = FORM_LEXICON;
    if (!late_accept(reader, "from")) {
        return &WORD;
    }
    late_advance(reader);
    parse_options(reader, line);
    return NULL;
}

// Compositions, encoders, decoders, losses, signatures

// formula = (head ('=' | '|->'))? value, where only the line of a loss has no head
static const LineRule *parse_formula(Reader *reader, Statement *line) {
    line->form = FORM_FORMULA;
    if (line->parent->form != FORM_LOSS) {
        while (late_peek(reader, 0)->kind > TOKEN_NEWLINE && !late_at(reader, "=") &&
               !late_at(reader, "|->")) {
            if (late_at(reader, "(")) {
                line->parameters = late_parse_list(reader, "(", late_parse_variable);
            } else if (text_among(late_peek(reader, 0)->text, "recurrent attention as") &&
                       reader->at > line->first && late_peek(reader, 1)->kind == TOKEN_NAME) {
                late_advance(reader);
                late_parse_variable(reader);
            } else {
                late_skip(reader);
            }
        }
        if (!late_accept(reader, "=") && !late_accept(reader, "|->")) {
            return NULL;
        }
    }
    line->value = late_parse_value(reader);
    return NULL;
}

// A word alone heads a section of a signature. A sort may have options.
static const LineRule *parse_plain_line(Reader *reader, Statement *line) {
    if (late_ahead(reader, 1, ":") && late_ahead(reader, 3, "[") &&
        text_among(late_peek(reader, 2)->text, "object index data") &&
        late_token_is(reader->module, line->declaration->first, "signature")) {
        reader->at += 3;
        parse_options(reader, line);
    }
    skip_line(reader);
    return reader->at == line->first + 1 ? &PLAIN_LINE : NULL;
}

// Programs

// draw = (NAME | '(' NAME,+ ')' | '[' NAME,+ ']') (':' object)? '<-' law options?
static void parse_draw(Reader *reader, Statement *step) {
    step->parameters =
        late_parse_list(reader, late_at(reader, "[") ? "[" : "(", late_parse_variable);
    if (late_count(step->parameters) > 0) {
        step->names = step->parameters->items;
    } else {
        VECTOR_PUSH(reader->arena, &step->names, late_parse_variable(reader));
    }
    step->name = step->names.items[0];
    if (late_accept(reader, ":")) {
        step->codomain = late_parse_object(reader);
    }
    late_expect(reader, "<-");
    step->value = late_parse_law(reader);
    parse_options(reader, step);
}

// component = (NAME ':')? NAME
static Node *parse_component(Reader *reader) {
    reader->at += late_ahead(reader, 1, ":") ? 2 : 0;
    return late_parse_variable(reader);
}

static const struct {
    const char *keyword;
    Form form;
} STEPS[] = {
    {"sample", FORM_SAMPLE}, {"let", FORM_LET},     {"observe", FORM_OBSERVE},
    {"return", FORM_RETURN}, {"score", FORM_SCORE}, {"marginalize", FORM_MARGINALIZE},
    {"data", FORM_DATA},
};

static Form step_at(const Reader *reader) {
    for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
        if (late_at(reader, STEPS[i].keyword)) {
            return STEPS[i].form;
        }
    }
    return FORM_OTHER;
}

static const LineRule *parse_step(Reader *reader, Statement *step) {
    step->form = step_at(reader);
    if (step->form == FORM_OTHER) {
        late_unexpected(reader, "`sample`, `observe`, `let`, `score`, `marginalize` or `return`");
    }
    late_advance(reader);
    if (late_is_draw(step)) {
        parse_draw(reader, step);
        return step->form == FORM_MARGINALIZE ? &STEP : NULL;
    }
    if (step->form == FORM_RETURN) {
        step->value = late_at(reader, "(") ? late_parse_list(reader, "(", parse_component)
                                           : late_parse_variable(reader);
        return NULL;
    }
    step->name = late_parse_variable(reader);
    if (step->form == FORM_DATA) {
        late_expect(reader, ":");
        step->value = late_parse_tokens(reader);
    } else if (step->form == FORM_LET && late_at(reader, "<-")) {
        late_require(reader, RELEASE(19, 0));
        late_advance(reader);
        step->form = FORM_CALL;
        step->value = late_parse_call(reader);
    } else {
        late_expect(reader, "=");
        step->value = late_parse_value(reader);
    }
    return NULL;
}

// program = NAME ('[' parameter,+ ']')? ('(' parameter,* ')')? ':' arrow options?
static const LineRule *parse_program(Reader *reader, Statement *program) {
    program->name = late_parse_name(reader);
    if (late_at(reader, "[")) {
        late_require(reader, RELEASE(65, 0));
    }
    program->statics = late_parse_list(reader, "[", late_parse_parameter);
    program->parameters = late_parse_list(reader, "(", late_parse_parameter);
    parse_arrow(reader, program);
    parse_options(reader, program);
    return &STEP;
}

// Computations and handlers

static bool at_call(const Reader *reader) {
    const Lexeme *second = late_peek(reader, 1);
    uint32_t opener = late_ahead(reader, 1, "[") ? second->partner + 1 : reader->at + 1;
    return late_at_kind(reader, TOKEN_NAME) && late_token_is(reader->module, opener, "(") &&
           !text_among(late_peek(reader, 0)->text, "resume if case") &&
           late_token(reader->module, late_token(reader->module, opener)->partner + 1)->kind ==
               TOKEN_NEWLINE;
}

// Also the head of a clause or a branch.
static const LineRule *parse_statement(Reader *reader, Statement *line) {
    bool is_head = line->parent->form == FORM_HANDLER ||
                   late_token_is(reader->module, line->parent->first, "case");
    if (!is_head && late_accept(reader, "let")) {
        line->name = late_parse_name(reader);
        while (late_peek(reader, 0)->kind > TOKEN_NEWLINE && !late_at(reader, "=") &&
               !late_at(reader, "<-")) {
            late_skip(reader);
        }
        line->form = late_at(reader, "=") ? FORM_LET : FORM_OTHER;
        late_advance(reader);
    } else if (!is_head && late_accept(reader, "return")) {
        line->form = FORM_RETURN;
    }
    if (line->form != FORM_OTHER) {
        line->value = late_parse_value(reader);
        return NULL;
    }
    if (!is_head && at_call(reader)) {
        line->form = FORM_CALL;
        line->value = late_parse_call(reader);
        return NULL;
    }
    skip_line(reader);
    bool has_block =
        late_token_is(reader->module, line->first, "case") ||
        text_among(late_token(reader->module, reader->at - 1)->text, "=> in then else");
    return has_block ? &STATEMENT : NULL;
}

// computation = NAME binders? parameters? ':' type '!' '{' ... '}' '='
static const LineRule *parse_computation(Reader *reader, Statement *computation) {
    computation->form = FORM_COMPUTATION;
    late_require(reader, RELEASE(19, 0));
    computation->statics = late_parse_list(reader, "[", late_parse_tokens);
    computation->parameters = late_parse_list(reader, "(", late_parse_parameter);
    late_expect(reader, ":");
    skip_to(reader, "!");
    late_expect(reader, "!");
    if (!late_at(reader, "{")) {
        late_unexpected(reader, "`{`");
    }
    computation->value = late_parse_list(reader, "{", late_parse_tokens);
    late_expect(reader, "=");
    return &STATEMENT;
}

// The last brackets of the header hold options if they start with one of the keys.
static const LineRule *parse_handler(Reader *reader, Statement *handler) {
    handler->name = late_parse_name(reader);
    while (late_peek(reader, 0)->kind > TOKEN_NEWLINE &&
           !(late_at(reader, "[") && late_ahead(reader, 2, "="))) {
        late_skip(reader);
    }
    parse_options(reader, handler);
    return &STATEMENT;
}

// Other declarations

// object = NAME,+ ':' ('{' NAME,+ '}' | 'Free...' '(' ... ')' | object)
static const LineRule *parse_object(Reader *reader, Statement *object) {
    parse_names(reader, object, late_parse_name);
    object->name = object->names.items[0];
    late_expect(reader, ":");
    if (late_at(reader, "{")) {
        object->value = late_parse_list(reader, "{", late_parse_name);
    } else if (late_at(reader, "FreeResiduated") || late_at(reader, "FreeMonoid")) {
        object->value = late_parse_tokens(reader);
    } else {
        object->value = late_parse_object(reader);
    }
    return NULL;
}

// morphism = NAME,+ ':' arrow options? ('~' morphism)?
static const LineRule *parse_morphism(Reader *reader, Statement *morphism) {
    parse_names(reader, morphism, late_parse_name);
    morphism->name = morphism->names.items[0];
    parse_arrow(reader, morphism);
    parse_options(reader, morphism);
    if (late_accept(reader, "~")) {
        morphism->value = late_parse_morphism(reader);
    }
    return NULL;
}

// define = NAME '=' morphism 'where'? | computation
static const LineRule *parse_define(Reader *reader, Statement *define) {
    define->name = late_parse_name(reader);
    if (!late_at(reader, "=") && define->parent == NULL &&
        late_token_is(reader->module, define->first, "define")) {
        return parse_computation(reader, define);
    }
    late_expect(reader, "=");
    define->value = late_parse_morphism(reader);
    return late_accept(reader, "where") ? &NESTED_DEFINE : NULL;
}

static const LineRule *parse_nested_define(Reader *reader, Statement *define) {
    if (!late_accept(reader, "let")) {
        late_expect(reader, "define");
    }
    define->form = FORM_DEFINE;
    return parse_define(reader, define);
}

static const LineRule *parse_export(Reader *reader, Statement *export) {
    export->value = late_parse_morphism(reader);
    return NULL;
}

// composition = NAME ('as' NAME | options)?
static const LineRule *parse_composition(Reader *reader, Statement *composition) {
    composition->name = late_parse_name(reader);
    if (late_accept(reader, "as")) {
        composition->value = late_parse_name(reader);
    } else {
        parse_options(reader, composition);
    }
    return &FORMULA;
}

// A contraction or a schema.
static const LineRule *parse_wiring(Reader *reader, Statement *statement) {
    statement->name = late_parse_name(reader);
    statement->parameters =
        late_parse_list(reader, late_at(reader, "[") ? "[" : "(", late_parse_tokens);
    parse_arrow(reader, statement);
    parse_options(reader, statement);
    return NULL;
}

// bundle = NAME ('=' | ':') '[' NAME,* ']'
static const LineRule *parse_bundle(Reader *reader, Statement *bundle) {
    bundle->name = late_parse_name(reader);
    if (!late_accept(reader, "=")) {
        late_expect(reader, ":");
    }
    bundle->value = late_parse_list(reader, "[", late_parse_name);
    return NULL;
}

static const LineRule *parse_deduction(Reader *reader, Statement *deduction) {
    deduction->name = late_parse_name(reader);
    parse_arrow(reader, deduction);
    parse_options(reader, deduction);
    return &DEDUCTION_LINE;
}

// An encoder, a decoder or a loss.
static const LineRule *parse_structural(Reader *reader, Statement *statement) {
    statement->name = late_parse_name(reader);
    skip_to(reader, "[");
    parse_options(reader, statement);
    return &FORMULA;
}

static const LineRule *parse_plain(Reader *reader, Statement *statement) {
    (void)statement;
    skip_line(reader);
    return NULL;
}

static const LineRule *parse_plain_head(Reader *reader, Statement *statement) {
    parse_plain(reader, statement);
    return &PLAIN_LINE;
}

static const struct {
    const char *keyword;
    Form form;
    Release since;
    LineRule rule;
} DECLARATIONS[] = {
    {"object", FORM_OBJECT, 0, {parse_object}},
    {"morphism", FORM_MORPHISM, 0, {parse_morphism}},
    {"program", FORM_PROGRAM, 0, {parse_program}},
    {"export", FORM_EXPORT, 0, {parse_export}},
    {"let", FORM_DEFINE, 0, {parse_define}},
    {"define", FORM_DEFINE, RELEASE(15, 0), {parse_define}},
    {"composition", FORM_COMPOSITION, 0, {parse_composition}},
    {"contraction", FORM_CONTRACTION, 0, {parse_wiring}},
    {"category", FORM_OTHER, 0, {parse_plain}},
    {"rule", FORM_RULE, 0, {parse_rule}},
    {"schema", FORM_SCHEMA, 0, {parse_wiring}},
    {"bundle", FORM_BUNDLE, 0, {parse_bundle}},
    {"deduction", FORM_DEDUCTION, 0, {parse_deduction}},
    {"signature", FORM_OTHER, 0, {parse_plain_head}},
    {"encoder", FORM_ENCODER, 0, {parse_structural}},
    {"decoder", FORM_DECODER, 0, {parse_structural}},
    {"loss", FORM_LOSS, 0, {parse_structural}},
    {"index", FORM_OTHER, RELEASE(19, 0), {parse_plain}},
    {"family", FORM_OTHER, RELEASE(19, 0), {parse_plain_head}},
    {"effect", FORM_OTHER, RELEASE(19, 0), {parse_plain_head}},
    {"instance", FORM_OTHER, RELEASE(19, 0), {parse_plain}},
    {"handler", FORM_HANDLER, RELEASE(19, 0), {parse_handler}},
};

static void declare(Reader *reader, Statement *statement) {
    Map *callees = &reader->module->callees;
    if (statement->form == FORM_MORPHISM) {
        LATE_EACH (name, statement->names) {
            map_put(reader->arena, callees, name->text, statement);
        }
    } else if (statement->form == FORM_PROGRAM || statement->form == FORM_COMPUTATION ||
               statement->form == FORM_CONTRACTION || statement->form == FORM_DEFINE) {
        map_put(reader->arena, callees, statement->name->text, statement);
    }
}

static const LineRule *parse_declaration(Reader *reader, Statement *statement) {
    for (size_t i = 0; i < COUNT_OF(DECLARATIONS); i++) {
        if (late_at(reader, DECLARATIONS[i].keyword)) {
            late_require(reader, DECLARATIONS[i].since);
            late_advance(reader);
            statement->form = DECLARATIONS[i].form;
            reader->in_deduction = statement->form == FORM_DEDUCTION;
            const LineRule *lines = DECLARATIONS[i].rule.parse(reader, statement);
            declare(reader, statement);
            return lines;
        }
    }
    if (!late_at(reader, "#[") && !late_at(reader, "#![")) {
        late_unexpected(reader, "a declaration");
    }
    return parse_plain(reader, statement);
}

static const LineRule DECLARATION = {parse_declaration}, NESTED_DEFINE = {parse_nested_define},
                      STEP = {parse_step}, STATEMENT = {parse_statement},
                      PLAIN_LINE = {parse_plain_line}, FORMULA = {parse_formula},
                      DEDUCTION_LINE = {parse_deduction_line}, WORD = {parse_word};

// Blocks

static void parse_line(Reader *reader, const LineRule *rule, Statement *parent, uint32_t indent);

// Since `return` closes a program, a step may stand to the left of the first.
static bool block_continues(const Reader *reader, const Statement *head, uint32_t indent) {
    if (head->form == FORM_PROGRAM) {
        return head->body.items[head->body.count - 1]->form != FORM_RETURN &&
               (step_at(reader) != FORM_OTHER || late_peek(reader, 0)->width >= indent);
    }
    return late_peek(reader, 0)->width >= indent;
}

// The compiler tells of a block that is missing.
static void parse_block(Reader *reader, const LineRule *rule, Statement *head) {
    uint32_t indent = late_peek(reader, 0)->width;
    if (indent > head->indent) {
        late_enter(reader);
        do {
            parse_line(reader, rule, head, indent);
        } while (!reader->has_failed && block_continues(reader, head, indent));
        reader->nesting--;
    }
}

static void parse_line(Reader *reader, const LineRule *rule, Statement *parent, uint32_t indent) {
    Statement *statement = ARENA_NEW(reader->arena, Statement);
    statement->first = reader->at;
    statement->indent = indent;
    statement->parent = parent;
    statement->declaration = parent != NULL ? parent->declaration : statement;
    VECTOR_PUSH(reader->arena, &reader->module->statements, statement);
    if (parent != NULL) {
        VECTOR_PUSH(reader->arena, &parent->body, statement);
    }
    const LineRule *lines = rule->parse(reader, statement);
    statement->end = reader->at;
    if (!late_at_kind(reader, TOKEN_NEWLINE)) {
        late_unexpected(reader, "the end of the line");
    }
    late_advance(reader);
    if (lines != NULL && !reader->has_failed) {
        parse_block(reader, lines, statement);
    }
    statement->block_end = reader->at;
}

Module *late_read(Crossing *crossing) {
    Module *module = (Module *)*crossing->parse;
    if (module == NULL) {
        module = ARENA_MAKE(crossing->arena, Module, .arena = crossing->arena, .crossing = crossing,
                            .text = crossing->text);
        Reader reader = {.module = module, .arena = crossing->arena};
        late_scan(&reader);
        while (!reader.has_failed && !late_at_kind(&reader, TOKEN_END)) {
            parse_line(&reader, &DECLARATION, NULL, 0);
        }
        if (reader.has_failed) {
            *module = (Module){.arena = crossing->arena};
        }
        *crossing->parse = module;
    }
    module->crossing = crossing;
    return module;
}
