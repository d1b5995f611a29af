// What such a form means may yet change, so nothing that depends on one is elaborated. Dependence
// is read from the syntax. A use that this misses finds no declaration later, and is an error.
#include "elab/unreleased.h"

#include <string.h>

// The name spaces. Programs, morphisms, deductions and rules go with computations.
typedef enum { CALLABLES, TYPES, INSTANCES, HANDLERS, NAME_SPACE_COUNT } NameSpace;

// What the names in a part of the tree can refer to: a set of spaces.
enum {
    AS_AROUND = 0,
    AS_CALLABLE = 1 << CALLABLES,
    AS_TYPE = 1 << TYPES,
    AS_STATIC = AS_CALLABLE | AS_TYPE,
    AS_INSTANCE = 1 << INSTANCES,
    AS_HANDLER = 1 << HANDLERS,
    AS_LOCAL = 1 << NAME_SPACE_COUNT,
    AS_PARAMETER = AS_LOCAL << 1, // a local, perhaps in a pair with its type
};

static const unsigned char SLOT_ROLES[SYNTAX_STRING_SCORE + 1][SYNTAX_SLOT_COUNT] = {
    [SYNTAX_PAIR] = {AS_LOCAL},
    [SYNTAX_CALL] = {[1] = AS_STATIC},
    [SYNTAX_METHOD] = {[1] = AS_LOCAL},
    [SYNTAX_APPLIED] = {[1] = AS_TYPE, AS_LOCAL},
    [SYNTAX_ROW] = {AS_INSTANCE, AS_LOCAL, AS_INSTANCE},
    [SYNTAX_CONSTRUCT] = {[1] = AS_TYPE},
    [SYNTAX_PERFORM] = {AS_INSTANCE},
    [SYNTAX_SAMPLE] = {[2] = AS_CALLABLE, AS_STATIC},
    [SYNTAX_OBSERVE] = {[2] = AS_CALLABLE, AS_STATIC},
    [SYNTAX_MARGINALIZE] = {[2] = AS_CALLABLE, AS_STATIC},
    [SYNTAX_LET] = {[1] = AS_TYPE},
    [SYNTAX_BIND] = {[1] = AS_TYPE},
    [SYNTAX_HANDLE] = {AS_INSTANCE, AS_HANDLER},
    [SYNTAX_WITH] = {[1] = AS_TYPE},
    [SYNTAX_CASE] = {[2] = AS_TYPE},
    [SYNTAX_OPERATION] = {[2] = AS_TYPE, AS_TYPE},
    [SYNTAX_CLAUSE] = {[2] = AS_PARAMETER},
    [SYNTAX_PROGRAM] = {[2] = AS_PARAMETER},
    [SYNTAX_EXPORT] = {AS_CALLABLE},
    [SYNTAX_MORPHISM] = {[5] = AS_CALLABLE},
    [SYNTAX_DEFINE] = {[1] = AS_CALLABLE},
    [SYNTAX_BUNDLE] = {[1] = AS_CALLABLE},
    [SYNTAX_INSTANCE] = {[1] = AS_TYPE},
    [SYNTAX_HANDLER] = {[2] = AS_TYPE, AS_TYPE, AS_TYPE, AS_TYPE},
    [SYNTAX_COMPUTATION] = {[2] = AS_TYPE, AS_TYPE},
};

typedef struct Node Node;

// A declaration.
struct Node {
    const Syntax *syntax;
    VECTOR(Node *) users;
    // Once it is withheld:
    const char *form;
    Span span;
    const Node *through; // what it uses that leads to the form; NULL if it has the form itself
};

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Map names[NAME_SPACE_COUNT]; // of Node
    Map grammars;                // those that generate names, as `D` does `D__run`
    size_t longest_grammar;
    VECTOR(Node *) withheld;
    Node *current;
} Survey;

// Names

// NAME_SPACE_COUNT for a declaration that no other could depend on for such a form.
static NameSpace space_of(const Syntax *syntax) {
    switch (syntax->kind) {
    case SYNTAX_PROGRAM:
    case SYNTAX_MORPHISM:
    case SYNTAX_DEFINE:
    case SYNTAX_RULE:
    case SYNTAX_SCHEMA:
    case SYNTAX_BUNDLE:
    case SYNTAX_DEDUCTION:
    case SYNTAX_INTERPRET:
    case SYNTAX_COMPUTATION:
    case SYNTAX_STRING_SCORE:
        return CALLABLES;
    case SYNTAX_FAMILY:
    case SYNTAX_EFFECT:
        return TYPES;
    case SYNTAX_INSTANCE:
        return INSTANCES;
    case SYNTAX_HANDLER:
        return HANDLERS;
    default:
        return NAME_SPACE_COUNT;
    }
}

static bool is_grammar(const Syntax *syntax) {
    return syntax->kind == SYNTAX_DEDUCTION ||
           (syntax->kind == SYNTAX_DEFINE &&
            syntax_is_call_of(syntax->define.value, "parser ccg lambek"));
}

static void enter_names(Survey *survey, const Node *node) {
    NameSpace space = space_of(node->syntax);
    const Syntax *name = node->syntax->slots[0];
    if (space == NAME_SPACE_COUNT) {
        return;
    }
    if (name->kind == SYNTAX_LIST) {
        SYNTAX_EACH (each, name) {
            map_put(survey->arena, &survey->names[space], each->text, node);
        }
        return;
    }
    map_put(survey->arena, &survey->names[space], name->text, node);
    if (is_grammar(node->syntax)) {
        map_put(survey->arena, &survey->grammars, name->text, node);
        size_t length = strlen(name->text);
        survey->longest_grammar =
            length > survey->longest_grammar ? length : survey->longest_grammar;
    }
}

// The deduction or parser that would generate the name, or NULL.
static Node *find_generator(Survey *survey, const char *name) {
    Node *grammar = NULL;
    ArenaMark mark = arena_mark(survey->arena);
    for (const char *end = strstr(name, "__");
         grammar == NULL && end != NULL && (size_t)(end - name) <= survey->longest_grammar;
         end = strstr(end + 1, "__")) {
        grammar = map_get(&survey->grammars, text_copy(survey->arena, name, (size_t)(end - name)));
        arena_rewind(survey->arena, mark);
    }
    return grammar;
}

// Forms and uses

static void withhold(Survey *survey, Node *node, const char *form, Span span, const Node *through) {
    if (node->form == NULL) {
        *node = (Node){node->syntax, node->users, form, span, through};
        VECTOR_PUSH(survey->arena, &survey->withheld, node);
    }
}

static void note_form(Survey *survey, Span span, const char *form) {
    diagnose_warning(survey->diagnostics, span, "unreleased-form",
                     "%s is in no release of the language, so what depends on it is not checked "
                     "and cannot be run or compiled",
                     form);
    withhold(survey, survey->current, form, span, NULL);
}

static bool names_results(const char *type) {
    return text_ends_with(type, "Outcomes") || text_ends_with(type, "Proofs") ||
           text_ends_with(type, "Proof");
}

static void note_use(Survey *survey, const Syntax *name, unsigned role) {
    for (NameSpace space = 0; space < NAME_SPACE_COUNT; space++) {
        if ((role & 1U << space) == 0) {
            continue;
        }
        Node *used = map_get(&survey->names[space], name->text);
        if (used == NULL && (used = find_generator(survey, name->text)) != NULL && space == TYPES &&
            names_results(name->text)) {
            note_form(survey, name->span, text_format(survey->arena, "the type `%s`", name->text));
        }
        if (used != NULL) {
            VECTOR_PUSH(survey->arena, &used->users, survey->current);
        }
    }
}

static void note_call(Survey *survey, const Syntax *call) {
    const Syntax *name = call->call.name;
    const Syntax *first =
        syntax_count(call->call.arguments) > 0 ? call->call.arguments->items[0] : NULL;
    if (first == NULL || first->kind != SYNTAX_NAME) {
        return;
    }
    if (text_equal(name->text, "parse")) {
        note_use(survey, first, AS_CALLABLE);
    } else if (text_starts_with(name->text, "parse_") &&
               (text_ends_with(name->text, "_outcomes") || text_ends_with(name->text, "_proofs")) &&
               map_get(&survey->grammars, first->text) != NULL) {
        note_form(survey, name->span, text_format(survey->arena, "`%s`", name->text));
    }
}

// Only an action calls a computation, perhaps by way of `traverse`.
static void note_action(Survey *survey, const Syntax *action) {
    if (action->kind != SYNTAX_CALL) {
        return;
    }
    note_use(survey, action->call.name, AS_CALLABLE);
    SYNTAX_EACH (argument, action->call.arguments) {
        if (argument->kind == SYNTAX_LAMBDA) {
            note_action(survey, argument->lambda.body);
        }
    }
}

// The first integer among the arguments in a pattern or a list of them, or NULL.
static const Syntax *find_position(const Syntax *pattern) {
    if (pattern == NULL || pattern->kind == SYNTAX_INTEGER) {
        return pattern;
    }
    if (pattern->kind == SYNTAX_CALL) {
        return find_position(pattern->call.arguments);
    }
    const Syntax *found = NULL;
    if (pattern->kind == SYNTAX_BINARY) {
        found = find_position(pattern->binary.left);
        return found != NULL ? found : find_position(pattern->binary.right);
    }
    for (size_t i = 0; found == NULL && pattern->kind == SYNTAX_LIST && i < pattern->count; i++) {
        found = find_position(pattern->items[i]);
    }
    return found;
}

static void note_patterns(Survey *survey, const Syntax *first, const Syntax *second) {
    const Syntax *position = find_position(first);
    if (position != NULL || (position = find_position(second)) != NULL) {
        note_form(survey, position->span, "an integer in a pattern");
    }
}

static void note_node(Survey *survey, const Syntax *syntax, unsigned role) {
    switch (syntax->kind) {
    case SYNTAX_NAME:
        note_use(survey, syntax, role);
        break;
    case SYNTAX_CALL:
        note_call(survey, syntax);
        break;
    case SYNTAX_BIND:
        note_action(survey, syntax->binding.value);
        break;
    case SYNTAX_PROGRAM:
        SYNTAX_EACH (option, syntax->program.options) {
            const Syntax *model = option->pair.value;
            if (text_equal(option->pair.name->text, "posterior_of") && model != NULL &&
                model->kind == SYNTAX_NAME) {
                note_use(survey, model, AS_CALLABLE);
            }
        }
        break;
    case SYNTAX_RULE:
        if (syntax->rule.premises == NULL) {
            note_form(survey, syntax->rule.name->span, "a rule without premises");
        } else {
            note_patterns(survey, syntax->rule.premises, syntax->rule.conclusion);
        }
        break;
    case SYNTAX_SCHEMA:
        note_patterns(survey, syntax->schema.domain, syntax->schema.codomain);
        break;
    case SYNTAX_WORD:
        note_patterns(survey, syntax->word.category, NULL);
        break;
    case SYNTAX_INTERPRET:
    case SYNTAX_RELATION:
    case SYNTAX_STRING_GRAPH:
    case SYNTAX_STRING_SCORE:
        note_form(survey, span_join(syntax->span, syntax->slots[0]->span),
                  text_format(survey->arena, "`%s`", syntax->text));
        break;
    default:
        break;
    }
}

static void walk(Survey *survey, const Syntax *syntax, unsigned role) {
    if (syntax == NULL || syntax->kind == SYNTAX_SIGNATURE) { // its sorts are no types
        return;
    }
    note_node(survey, syntax, role);
    if (syntax_has_items(syntax->kind)) {
        SYNTAX_EACH (item, syntax) {
            walk(survey, item, role);
        }
        return;
    }
    role = role == AS_PARAMETER ? AS_TYPE : role;
    for (size_t i = 0; i < SYNTAX_SLOT_COUNT; i++) {
        unsigned own = SLOT_ROLES[syntax->kind][i];
        walk(survey, syntax->slots[i], own != AS_AROUND ? own : role);
    }
}

// What is withheld

static const char *name_of(const Node *node) {
    const Syntax *name = node->syntax->slots[0];
    return name->kind == SYNTAX_LIST ? name->items[0]->text : name->text;
}

// The entry that it would give the module, or NULL.
static const char *entry_of(Arena *arena, const Node *node) {
    SyntaxKind kind = node->syntax->kind;
    if (is_grammar(node->syntax)) {
        return text_format(arena, "%s__run", name_of(node));
    }
    return kind == SYNTAX_PROGRAM || kind == SYNTAX_COMPUTATION || kind == SYNTAX_INTERPRET ||
                   kind == SYNTAX_STRING_SCORE
               ? name_of(node)
               : NULL;
}

static void list_entry(Survey *survey, QiecModule *module, const Node *node) {
    Arena *arena = survey->arena;
    const char *entry = entry_of(arena, node);
    const char *reason = node->through != NULL ? text_format(arena, "%s, by way of `%s`",
                                                             node->form, name_of(node->through))
                                               : node->form;
    if (entry != NULL) {
        VECTOR_PUSH(arena, &module->withheld, (QiecWithheld){entry, node->span, reason});
    }
}

// The elaborator will not see both, so it could not say that two entries have one name.
static void check_entries_differ(Survey *survey, const Node *nodes, size_t count) {
    Map entries = {0};
    for (const Node *node = nodes; node < nodes + count; node++) {
        const char *entry = entry_of(survey->arena, node);
        const Node *earlier = entry != NULL ? map_get(&entries, entry) : NULL;
        if (earlier != NULL && (earlier->form != NULL || node->form != NULL)) {
            diagnose_error(survey->diagnostics, node->syntax->slots[0]->span,
                           "repeated-declaration", "`%s` is already declared", name_of(node));
        } else if (entry != NULL) {
            map_put(survey->arena, &entries, entry, node);
        }
    }
}

// The first exported program, or else the last program; NULL if there is none.
static const Node *default_program(const Survey *survey, const Node *nodes, size_t count) {
    const Node *last = NULL;
    for (const Node *node = nodes; node < nodes + count; node++) {
        const Syntax *syntax = node->syntax;
        const Node *exported =
            syntax->kind == SYNTAX_EXPORT && syntax->export.value->kind == SYNTAX_NAME
                ? map_get(&survey->names[CALLABLES], syntax->export.value->text)
                : NULL;
        if (exported != NULL && exported->syntax->kind == SYNTAX_PROGRAM) {
            return exported;
        }
        last = syntax->kind == SYNTAX_PROGRAM ? node : last;
    }
    return last;
}

static void spread(Survey *survey) {
    for (size_t i = 0; i < survey->withheld.count; i++) {
        const Node *node = survey->withheld.items[i];
        VECTOR_EACH (user, &node->users) {
            withhold(survey, *user, node->form, node->span, node);
        }
    }
}

const SyntaxFile *unreleased_withhold(Declarations *declarations, const SyntaxFile *file) {
    Arena *arena = declarations->arena;
    Survey survey = {arena, .diagnostics = declarations->diagnostics};
    size_t count = file->declarations->count;
    Node *nodes = ARENA_ARRAY(arena, Node, count);
    for (size_t i = 0; i < count; i++) {
        nodes[i].syntax = file->declarations->items[i];
        enter_names(&survey, &nodes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        survey.current = &nodes[i];
        walk(&survey, nodes[i].syntax, AS_LOCAL);
    }
    if (survey.withheld.count == 0) {
        return file;
    }
    spread(&survey);
    check_entries_differ(&survey, nodes, count);
    const Node *program = default_program(&survey, nodes, count);
    if (program != NULL && program->form != NULL) {
        declarations->module->default_withheld = name_of(program);
    }
    Syntax *kept = ARENA_MAKE(arena, Syntax, SYNTAX_LIST, .span = file->declarations->span,
                              .items = ARENA_ARRAY(arena, Syntax *, count));
    for (size_t i = 0; i < count; i++) {
        if (nodes[i].form == NULL) {
            kept->items[kept->count++] = file->declarations->items[i];
        } else {
            list_entry(&survey, declarations->module, &nodes[i]);
        }
    }
    return ARENA_MAKE(arena, SyntaxFile, file->source, kept, file->comments);
}
