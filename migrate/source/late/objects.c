// The algebra of morphisms: which objects are the same, and which rules are associative.
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"
#include "migrate/source/late/sides.h"

// 0.57. From 0.11 finite sets of one size were one object. Those that a module's morphisms rely on
// being the same are found by typing its expressions, and made aliases of the earliest.

typedef struct {
    SideParts domain, codomain;
} Arrow;

typedef struct {
    Module *module;
    const Statement *statement;
    Map arrows;
    SideParts joined; // each part that must become another
} Joining;

static SidePart *earliest(SidePart *part) {
    SidePart *root = part;
    while (root->same != NULL) {
        root = root->same;
    }
    while (part != root) {
        SidePart *next = part->same;
        part->same = root;
        part = next;
    }
    return root;
}

// A part with a name comes before any without.
static bool comes_first(const SidePart *part, const SidePart *other) {
    if (part->name == NULL || other->name == NULL) {
        return part->name != NULL;
    }
    return part->name->first < other->name->first;
}

static void join_parts(Joining *joining, SidePart *left, SidePart *right) {
    left = earliest(left);
    right = earliest(right);
    if (left != right && late_is_sized_set(left) && late_is_sized_set(right) &&
        late_same(late_item(left->constructor, 0)->text, late_item(right->constructor, 0)->text)) {
        SidePart *later = comes_first(left, right) ? right : left;
        later->same = later == left ? right : left;
        VECTOR_PUSH(joining->module->arena, &joining->joined, later);
    }
}

static void join_sides(Joining *joining, SideParts left, SideParts right) {
    for (size_t i = 0; left.count == right.count && i < left.count; i++) {
        join_parts(joining, left.items[i], right.items[i]);
    }
}

static SideParts slice(SideParts side, size_t start, size_t end) {
    return start < end && end <= side.count ? (SideParts){side.items + start, end - start, 0}
                                            : (SideParts){0};
}

static SideParts side_at(Joining *joining, const Node *arguments, size_t index) {
    return index < late_count(arguments)
               ? late_side(joining->module, joining->statement, late_item(arguments, index))
               : (SideParts){0};
}

static Arrow type_morphism(Joining *joining, const Node *node);

static Arrow type_binary(Joining *joining, const Node *node) {
    Arrow left = type_morphism(joining, node->left);
    Arrow right = type_morphism(joining, node->right);
    if (late_same(node->text, "@")) {
        return (Arrow){late_side_product(joining->module, left.domain, right.domain),
                       late_side_product(joining->module, left.codomain, right.codomain)};
    }
    Arrow first = late_same(node->text, "<<") ? right : left;
    Arrow second = late_same(node->text, "<<") ? left : right;
    join_sides(joining, first.codomain, second.domain);
    return (Arrow){first.domain, second.codomain};
}

// It dropped every factor of the size that it named.
static SideParts marginalize(Joining *joining, SideParts codomain, const Node *names) {
    SideParts rest = {0};
    LATE_EACH (part, codomain) {
        bool is_dropped = false;
        for (size_t i = 0; i < late_count(names); i++) {
            SideParts named = side_at(joining, names, i);
            if (named.count == 1) {
                join_parts(joining, part, named.items[0]);
                is_dropped |= earliest(part) == earliest(named.items[0]);
            }
        }
        if (!is_dropped) {
            VECTOR_PUSH(joining->module->arena, &rest, part);
        }
    }
    return rest;
}

static Arrow type_method(Joining *joining, const Node *node) {
    Arrow arrow = type_morphism(joining, node->left);
    if (late_same(node->text, "dagger") ||
        (late_same(node->text, "change_base") && late_count(node->right) == 1 &&
         late_same(late_item(node->right, 0)->text, "bayes_invert"))) {
        return (Arrow){arrow.codomain, arrow.domain};
    }
    if (late_same(node->text, "marginalize")) {
        return (Arrow){arrow.domain, marginalize(joining, arrow.codomain, node->right)};
    }
    if (late_same(node->text, "trace")) {
        SideParts traced = side_at(joining, node->right, 0);
        join_sides(joining, traced, slice(arrow.domain, 0, traced.count));
        join_sides(joining, traced, slice(arrow.codomain, 0, traced.count));
        return (Arrow){slice(arrow.domain, traced.count, arrow.domain.count),
                       slice(arrow.codomain, traced.count, arrow.codomain.count)};
    }
    return text_starts_with(node->text, "curry") ? (Arrow){0} : arrow;
}

static Arrow type_fan(Joining *joining, const Node *branches) {
    Arrow fan = type_morphism(joining, late_item(branches, 0));
    for (size_t i = 1; i < late_count(branches); i++) {
        Arrow branch = type_morphism(joining, late_item(branches, i));
        join_sides(joining, fan.domain, branch.domain);
        fan.codomain = late_side_product(joining->module, fan.codomain, branch.codomain);
    }
    return fan;
}

// Its categories are the domain of every rule, and each side of what the rules rewrite them to.
static void type_chart(Joining *joining, const Node *arguments) {
    const Node *lexicon = late_pair(arguments, "lex");
    SideParts categories =
        lexicon != NULL ? type_morphism(joining, lexicon->right).domain : (SideParts){0};
    LATE_EACH_ITEM (argument, arguments) {
        if (argument->kind == NODE_PAIR && text_among(argument->text, "binary unary")) {
            Arrow rule = type_morphism(joining, argument->right);
            join_sides(joining, categories, rule.domain);
            for (size_t i = 0; i < rule.codomain.count; i++) {
                join_sides(joining, categories, slice(rule.codomain, i, i + 1));
            }
        }
    }
}

static Arrow type_name(Joining *joining, const Node *name) {
    const Arrow *arrow = map_get(&joining->arrows, name->text);
    const Statement *declared = arrow == NULL ? late_declaration_of(joining->module, name) : NULL;
    arrow = declared != NULL ? map_get(&joining->arrows, declared->name->text) : arrow;
    return arrow != NULL ? *arrow : (Arrow){0};
}

static Arrow type_call(Joining *joining, const Node *call) {
    const char *name = call->left->text;
    if (late_count(call->right) == 0) {
        return (Arrow){0};
    }
    if (text_among(name, "identity cup cap")) {
        SideParts side = side_at(joining, call->right, 0);
        SideParts pair = late_side_product(joining->module, side, side);
        return late_same(name, "identity") ? (Arrow){side, side}
               : late_same(name, "cup")    ? (Arrow){.codomain = pair}
                                           : (Arrow){.domain = pair};
    }
    if (text_among(name, "repeat stack scan")) {
        Arrow cell = type_morphism(joining, late_item(call->right, 0));
        size_t inputs = cell.domain.count - cell.codomain.count;
        join_sides(joining, slice(cell.domain, inputs, cell.domain.count), cell.codomain);
        return late_same(name, "scan") ? (Arrow){slice(cell.domain, 0, inputs), cell.codomain}
                                       : cell;
    }
    if (late_same(name, "chart_fold")) {
        type_chart(joining, call->right);
    }
    return late_same(name, "fan") ? type_fan(joining, call->right) : type_name(joining, call->left);
}

static Arrow type_morphism(Joining *joining, const Node *node) {
    switch (node->kind) {
    case NODE_NAME:
        return type_name(joining, node);
    case NODE_BINARY:
        return type_binary(joining, node);
    case NODE_METHOD:
        return type_method(joining, node);
    case NODE_CALL:
        return type_call(joining, node);
    default:
        return node->kind == NODE_LIST && late_count(node) == 1
                   ? type_morphism(joining, late_item(node, 0))
                   : (Arrow){0};
    }
}

static void type_declaration(Joining *joining, const Statement *statement) {
    Module *module = joining->module;
    Arrow *arrow = ARENA_NEW(module->arena, Arrow);
    if (statement->form == FORM_DEFINE) {
        LATE_EACH (inner, statement->body) {
            type_declaration(joining, inner);
        }
    }
    joining->statement = statement;
    if (statement->value != NULL) {
        *arrow = type_morphism(joining, statement->value);
    }
    // An alias keeps the sides of its expression.
    if (statement->domain != NULL && !late_same(late_role(statement), "let")) {
        *arrow = (Arrow){late_side(module, statement, statement->domain),
                         late_side(module, statement, statement->codomain)};
    }
    if (statement->name != NULL) {
        map_put(module->arena, &joining->arrows, statement->name->text, arrow);
    }
    LATE_EACH (name, statement->names) {
        map_put(module->arena, &joining->arrows, name->text, arrow);
    }
}

// Each alias among several names gets a line of its own below them.
static void split_names(Module *module, const Statement *statement) {
    Edits *edits = module->crossing->edits;
    const Node *kept = NULL;
    Texts aliases = {0};
    for (size_t i = 0; i < statement->names.count; i++) {
        const Node *name = statement->names.items[i];
        SideParts side = late_side(module, statement, name);
        SidePart *root = side.count == 1 ? earliest(side.items[0]) : NULL;
        if (root == NULL || root->name == NULL || root->name == name) {
            if (kept == NULL && i > 0) {
                late_replace(module, statement,
                             (Span){statement->name->span.start, name->span.start}, "");
            }
            kept = name;
            continue;
        }
        if (kept == NULL && i + 1 == statement->names.count) {
            late_replace(module, statement, (Span){statement->name->span.start, name->span.start},
                         "");
            late_replace(module, statement, statement->value->span, root->name->text);
            continue;
        }
        if (kept != NULL) {
            late_replace(module, statement,
                         (Span){statement->names.items[i - 1]->span.end, name->span.end}, "");
        }
        VECTOR_PUSH(module->arena, &aliases,
                    text_format(module->arena, "object %s : %s", name->text, root->name->text));
    }
    LATE_EACH (alias, aliases) {
        edits_insert(edits, late_end_of(module, statement), "\n%s", alias);
    }
}

void late_alias_equal_sets(Crossing *crossing) {
    if (crossing->written_for < RELEASE(11, 0)) {
        return;
    }
    Module *module = late_read(crossing);
    Joining joining = {.module = module};
    LATE_EACH (statement, module->statements) {
        Form form = statement->form;
        if (statement->parent == NULL &&
            (form == FORM_MORPHISM || form == FORM_DEFINE || form == FORM_EXPORT ||
             form == FORM_PROGRAM || form == FORM_CONTRACTION)) {
            type_declaration(&joining, statement);
        }
    }
    Map split = {0};
    LATE_EACH (part, joining.joined) {
        const Node *name = earliest(part)->name;
        const Statement *statement = part->declaration;
        if (name == NULL || name->first > part->constructor->first) {
            continue;
        }
        if (part->name == NULL) {
            late_replace(module, statement, part->constructor->span, name->text);
        } else if (map_get(&split, statement->name->text) == NULL) {
            map_put(module->arena, &split, statement->name->text, statement);
            split_names(module, statement);
        }
    }
}

// 0.58

static void warn_of_currying(Module *module, Node *node) {
    if (node->kind == NODE_METHOD && text_among(node->text, "curry_left curry_right")) {
        late_warn(module, node->span, "curry-moves-factor",
                  "`%s` moves a factor of the domain into the codomain; before 0.58 Quivers left "
                  "the codomain and the tensor as they were",
                  node->text);
    }
}

// These rules compute what they did. They only lost a claim to be associative.
void late_lower_composition_levels(Crossing *crossing) {
    Module *module = late_read(crossing);
    late_walk_morphisms(module, warn_of_currying);
    LATE_EACH (composition, module->statements) {
        const Node *level = late_option(composition, "level");
        if (composition->form != FORM_COMPOSITION || composition->body.count > 0 ||
            !late_is_name(level, "semigroupoid")) {
            continue;
        }
        const char *name = text_lower(module->arena, composition->name->text);
        if (text_among(name,
                       "product_fuzzy lukasiewicz probability reichenbach dual_lukasiewicz")) {
            edits_replace(crossing->edits, level->span, "algebra");
        } else if (late_same(name, "material_impl")) {
            edits_replace(crossing->edits, level->span, "bilinear_form");
        }
    }
}
