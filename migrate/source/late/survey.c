// Goes through the steps of programs, and the other lines that hold values, in order.
#include "migrate/source/late/rewrite.h"
#include "migrate/source/late/sides.h"
#include "migrate/source/late/surveyor.h"

const OldFamily *late_family_of(const Module *module, const Statement *morphism) {
    if (morphism->form != FORM_MORPHISM || morphism->value == NULL) {
        return NULL;
    }
    const Node *name = late_callee(morphism->value);
    const Statement *declared = map_get(&module->callees, name->text);
    bool is_own = declared != NULL && declared->first < morphism->first;
    return name->kind == NODE_NAME && !is_own ? late_family(name->text) : NULL;
}

// Draws

static Numbers numbers_of_range(OldRange range) {
    switch (range) {
    case RANGE_OTHER:
        return NUMBERS_UNKNOWN;
    case RANGE_TRUTH:
        return NUMBERS_BOOL;
    case RANGE_COUNT:
    case RANGE_CLASS:
        return NUMBERS_INT;
    default:
        return NUMBERS_REAL;
    }
}

static Traits traits_of_range(OldRange range) {
    return (Traits){.numbers = numbers_of_range(range),
                    .rank = RANK_UNKNOWN,
                    .is_simplex = range == RANGE_SIMPLEX,
                    .is_probability = range == RANGE_PROBABILITY,
                    .can_be_negative = range == RANGE_REAL,
                    .can_be_zero = range >= RANGE_COUNT && range <= RANGE_TRUTH};
}

static const OldParameter *parameter_for(const OldFamily *family, const Node *list, size_t index) {
    static const OldParameter LOGITS[] = {{"logits", RANGE_REAL, 0}, {"logits", RANGE_REAL, 1}};
    static const OldParameter ENTRY = {"entry", RANGE_REAL, 0};
    const Node *argument = late_item(list, index);
    size_t count = late_parameter_count(family);
    if (argument->kind != NODE_PAIR) {
        bool is_entry = count == 1 && family->parameters[0].rank == 1 && late_count(list) > 1;
        if (is_entry) {
            return &ENTRY;
        }
        return index < count ? &family->parameters[index] : NULL;
    }
    for (const OldParameter *parameter = family->parameters; parameter->name != NULL; parameter++) {
        if (late_same(parameter->name, argument->text)) {
            return parameter;
        }
        if (late_same(parameter->name, "probs") && late_same(argument->text, "logits")) {
            return &LOGITS[parameter->rank];
        }
    }
    return NULL;
}

static void mark_in_draw(Module *module, Node *node) {
    (void)module;
    if (node->value != NULL) {
        node->value->is_in_draw = true;
    }
}

static void want_reals(Node *node) {
    if (node->kind == NODE_LIST) {
        LATE_EACH (item, node->items) {
            want_reals(item);
        }
    } else if (node->value != NULL && !late_is_number(node)) {
        node->value->wanted = NUMBERS_REAL;
        const Node *name = node->kind == NODE_SUBSCRIPT ? node->left : node;
        if (name->value->variable != NULL) {
            name->value->variable->is_argument = true;
        }
    }
}

static bool holds_law(Node *node) {
    return node->kind == NODE_CALL ||
           (node->kind == NODE_LIST && late_count(node) > 0 && holds_law(late_item(node, 0)));
}

static Traits survey_law(Surveyor *surveyor, const Node *call, const OldFamily *family);

// Gives the kind of the draws of a base, or of the components of a mixture.
static Numbers survey_base(Surveyor *surveyor, Node *node) {
    if (node->kind == NODE_CALL) {
        const OldFamily *family = late_family(node->left->text);
        return survey_law(surveyor, node, family).numbers;
    }
    Numbers numbers = NUMBERS_UNKNOWN;
    LATE_EACH (item, node->items) {
        Numbers other = survey_base(surveyor, item);
        numbers = numbers != NUMBERS_UNKNOWN ? numbers : other;
    }
    return numbers;
}

// By its keyword, or else so many from the end. NULL if there is none.
static const Node *bound_among(const Node *arguments, const char *keyword, size_t from_end) {
    const Node *pair = late_pair(arguments, keyword);
    if (pair != NULL) {
        return pair->right;
    }
    size_t count = late_count(arguments);
    return count >= 2 ? late_item(arguments, count - from_end) : NULL;
}

static Traits between(const Node *arguments) {
    const Node *low = bound_among(arguments, "low", 2);
    const Node *high = bound_among(arguments, "high", 1);
    Traits traits = traits_of_range(RANGE_BETWEEN);
    if (low != NULL && high != NULL && low->value != NULL && high->value != NULL) {
        Traits lowest = low->value->traits;
        Traits highest = high->value->traits;
        traits.can_be_negative = lowest.can_be_negative;
        traits.is_probability = lowest.is_constant && lowest.constant >= 0 && highest.is_constant &&
                                highest.constant <= 1;
    }
    return traits;
}

// The rank that it gives counts the axes that the arguments have beyond their own.
static Traits survey_law(Surveyor *surveyor, const Node *call, const OldFamily *family) {
    const Node *arguments = late_arguments(call);
    Numbers base = NUMBERS_UNKNOWN;
    int rank = 0;
    for (size_t i = 0; i < late_count(arguments); i++) {
        Node *item = late_item(arguments, i);
        Node *value = late_given(item);
        const OldParameter *parameter = family != NULL ? parameter_for(family, arguments, i) : NULL;
        if (holds_law(value)) {
            base = survey_base(surveyor, value);
            continue;
        }
        int own_rank = late_survey_value(surveyor, value).rank;
        late_walk(surveyor->module, value, mark_in_draw);
        if (parameter == NULL || parameter->range == RANGE_OTHER) {
            continue;
        }
        rank = own_rank - parameter->rank > rank ? own_rank - parameter->rank : rank;
        if (parameter->range != RANGE_COUNT) {
            want_reals(value);
        }
        VECTOR_PUSH(surveyor->arena, &surveyor->survey->arguments,
                    (Argument){surveyor->statement, family, parameter, value,
                               item != value ? item->text : NULL,
                               call != surveyor->statement->value});
    }
    if (family == NULL) {
        return TRAITS_UNKNOWN;
    }
    Traits traits =
        family->support == RANGE_BETWEEN ? between(arguments) : traits_of_range(family->support);
    if (family->support == RANGE_OTHER) {
        traits.numbers = text_among(family->name, "Transformed Pushforward") ? NUMBERS_REAL : base;
    }
    traits.rank = rank;
    return traits;
}

static Traits with_plate(Surveyor *surveyor, const Statement *step, Traits traits) {
    int event_rank = step->draw->family->event_rank;
    Nodes over = late_names_in(surveyor->module, late_option(step, "over"));
    Nodes batch = late_names_in(surveyor->module, late_option(step, "iid_over"));
    const char *annotation = late_axis_name(step->codomain);
    if (step->form == FORM_MARGINALIZE) {
        bool is_per_row = step->codomain != NULL && traits.numbers != NUMBERS_INT;
        traits.rank = over.count > 0 || is_per_row;
        traits.first_axis = over.count == 1 ? over.items[0]->text : is_per_row ? annotation : NULL;
        traits.last_axis = traits.first_axis;
    } else if (over.count > 0 || batch.count > 0) {
        bool adds_axis = batch.count == 0 && step->codomain != NULL;
        for (size_t i = 0; i < over.count; i++) {
            adds_axis &= !text_equal(over.items[i]->text, annotation);
        }
        size_t events = over.count > 0 ? over.count : (size_t)event_rank;
        traits.rank = (int)(adds_axis + batch.count + events);
        traits.first_axis =
            adds_axis ? annotation : (batch.count > 0 ? batch : over).items[0]->text;
        traits.last_axis = over.count > 0    ? over.items[over.count - 1]->text
                           : event_rank == 0 ? batch.items[batch.count - 1]->text
                                             : NULL;
    } else if (step->codomain != NULL) {
        bool is_batch = event_rank == 0 || (event_rank == 1 && surveyor->is_all_real);
        traits.rank = event_rank + is_batch;
        traits.first_axis = annotation;
        traits.last_axis = event_rank > 0 && is_batch ? NULL : annotation;
    } else {
        traits.rank += event_rank;
    }
    return traits;
}

static Traits result_of(const Surveyor *surveyor, const Node *name) {
    const Statement *declared = late_declaration_of(surveyor->module, name);
    const Traits *result =
        declared != NULL ? map_get(&surveyor->results, declared->name->text) : NULL;
    return result != NULL ? *result : TRAITS_UNKNOWN;
}

static void survey_draw(Surveyor *surveyor, Statement *step) {
    const Node *name = late_callee(step->value);
    const Statement *callee = late_declaration_of(surveyor->module, name);
    Draw *draw = step->draw = ARENA_NEW(surveyor->arena, Draw);
    draw->callee = callee != NULL && callee->first < step->declaration->first ? callee : NULL;
    Traits traits;
    if (draw->callee == NULL) {
        draw->family = late_family(name->text);
        traits = survey_law(surveyor, step->value, draw->family);
        traits = draw->family != NULL ? with_plate(surveyor, step, traits) : traits;
    } else {
        draw->family = late_family_of(surveyor->module, callee);
        survey_law(surveyor, step->value, NULL);
        traits = step->names.count == 1 ? result_of(surveyor, name) : TRAITS_UNKNOWN;
        traits.rank = step->codomain != NULL ? RANK_UNKNOWN : traits.rank;
    }
    Nodes maps = late_names_in(surveyor->module, late_option(step, "via"));
    LATE_EACH (map, maps) {
        late_survey_value(surveyor, map);
        if (map->value->variable != NULL) {
            map->value->variable->is_map = true;
        }
    }
    for (size_t i = step->names.count; i-- > 0;) {
        draw->variable = late_bind(surveyor, step->names.items[i], traits);
        draw->variable->step = step;
    }
}

// Headers

// `Real`, `Nat`, `Tensor[Real]([Row, K])` and so on.
static Traits traits_of_type(const Module *module, const Node *type) {
    bool is_tensor = late_same(type->text, "Tensor") && type->last >= type->first + 8;
    const char *element = late_token(module, type->first + (is_tensor ? 2 : 0))->text;
    Traits traits = {.numbers = late_same(element, "Real")       ? NUMBERS_REAL
                                : text_among(element, "Int Nat") ? NUMBERS_INT
                                : late_same(element, "Bool")     ? NUMBERS_BOOL
                                                                 : NUMBERS_UNKNOWN};
    if (is_tensor && late_token_is(module, type->first + 5, "[")) {
        traits.rank = (int)(late_token(module, type->first + 5)->partner - type->first - 5) / 2;
        traits.first_axis = late_token(module, type->first + 6)->text;
    } else if (type->first != type->last) {
        return TRAITS_UNKNOWN;
    }
    return traits;
}

static Traits traits_of_part(const SidePart *part) {
    bool is_real = late_is_continuous(part);
    return (Traits){.numbers = is_real ? NUMBERS_REAL : NUMBERS_INT,
                    .rank = is_real,
                    .is_simplex = late_part_is(part, "Simplex")};
}

static void bind_parameters(Surveyor *surveyor, const Statement *head) {
    SideParts domain = {0};
    if (head->form == FORM_PROGRAM && head->parameters != NULL &&
        late_option(head, "over") == NULL) {
        domain = late_side(surveyor->module, head, head->domain);
    }
    for (size_t i = 0; i < late_count(head->parameters); i++) {
        Node *parameter = late_item(head->parameters, i);
        Traits traits = TRAITS_UNKNOWN;
        if (parameter->right != NULL) {
            traits = traits_of_type(surveyor->module, parameter->right);
        } else if (i < domain.count) {
            traits = traits_of_part(domain.items[i]);
        } else if (head->form == FORM_FORMULA) {
            traits = traits_of_range(RANGE_POSITIVE);
        }
        parameter->value = ARENA_MAKE(surveyor->arena, Value, .traits = traits,
                                      .variable = late_bind(surveyor, parameter, traits));
    }
}

// The tokens tell: `t[i]`, `t[i, j]`, `t[i[n]]`, `via=i` and `via=[i, j]`.
static void find_indices(Surveyor *surveyor, const Statement *program, Map *indices) {
    const Module *module = surveyor->module;
    for (uint32_t at = program->end; at < program->block_end; at++) {
        const Lexeme *token = late_token(module, at);
        bool is_map = late_same(token[-1].text, "=") && late_same(token[-2].text, "via");
        bool follows_name = token[-1].kind == TOKEN_NAME && !late_same(token[-1].text, "in");
        if (is_map && token->kind == TOKEN_NAME) {
            map_put(surveyor->arena, indices, token->text, program);
        }
        if (token->text[0] != '[' || (!follows_name && !is_map)) {
            continue;
        }
        for (uint32_t item = at + 1; item < token->partner; item++) {
            const Lexeme *name = late_token(module, item);
            bool starts = item == at + 1 || late_same(name[-1].text, ",");
            uint32_t after = late_same(name[1].text, "[") ? name[1].partner + 1 : item + 1;
            if (starts && name->kind == TOKEN_NAME &&
                (after == token->partner || late_token_is(module, after, ","))) {
                map_put(surveyor->arena, indices, name->text, program);
            }
            item = name->partner > item ? name->partner : item;
        }
    }
}

// Declarations

static void set_result(Surveyor *surveyor, const Statement *declaration, Traits traits) {
    traits.first_axis = traits.last_axis = NULL;
    map_put(surveyor->arena, &surveyor->results, declaration->name->text,
            arena_copy(surveyor->arena, &traits, 1, sizeof traits));
}

// What a chain gives is what its last link does.
static Traits traits_of_morphism(const Surveyor *surveyor, const Node *node) {
    while (node != NULL && node->kind != NODE_NAME) {
        node = node->kind == NODE_BINARY && late_same(node->text, ">>")   ? node->right
               : node->kind == NODE_BINARY && late_same(node->text, "<<") ? node->left
               : node->kind == NODE_LIST && late_count(node) == 1         ? late_item(node, 0)
                                                                          : NULL;
    }
    return node != NULL ? result_of(surveyor, node) : TRAITS_UNKNOWN;
}

static void survey_declaration(Surveyor *surveyor, const Statement *declaration) {
    surveyor->scope = surveyor->own_indices = (Map){0};
    const OldFamily *family = late_family_of(surveyor->module, declaration);
    if (family != NULL) {
        set_result(surveyor, declaration, traits_of_range(family->support));
    } else if (declaration->form == FORM_MORPHISM && late_same(late_role(declaration), "embed")) {
        set_result(surveyor, declaration, traits_of_range(RANGE_REAL));
    } else if (declaration->form == FORM_MORPHISM || declaration->form == FORM_DEFINE) {
        set_result(surveyor, declaration, traits_of_morphism(surveyor, declaration->value));
    } else if (declaration->form == FORM_PROGRAM || declaration->form == FORM_COMPUTATION) {
        find_indices(surveyor, declaration, &surveyor->own_indices);
        bind_parameters(surveyor, declaration);
    }
}

static void survey_line(Surveyor *surveyor, Statement *line) {
    if (late_is_draw(line)) {
        survey_draw(surveyor, line);
        return;
    }
    if (line->form == FORM_FORMULA) {
        surveyor->scope = (Map){0};
        bind_parameters(surveyor, line);
    }
    Traits traits = TRAITS_UNKNOWN;
    if (line->form == FORM_DATA) {
        traits = traits_of_type(surveyor->module, line->value);
    } else if (line->form == FORM_CALL) {
        LATE_EACH_ITEM (argument, late_arguments(line->value)) {
            late_survey_value(surveyor, argument);
        }
    } else if (line->value != NULL) {
        traits = late_survey_value(surveyor, line->value);
    }
    if (line->form == FORM_SCORE && line->value != NULL) {
        line->value->value->wanted = traits.numbers = NUMBERS_REAL;
    }
    if (line->form == FORM_RETURN && line->parent->form == FORM_PROGRAM) {
        set_result(surveyor, line->parent, traits);
    } else if (line->name != NULL) {
        Variable *variable = late_bind(surveyor, line->name, traits);
        variable->step = line;
        line->name->value = ARENA_MAKE(surveyor->arena, Value, .variable = variable);
    }
}

const Survey *late_survey(Module *module) {
    if (module->survey != NULL) {
        return module->survey;
    }
    module->survey = ARENA_NEW(module->arena, Survey);
    Surveyor surveyor = {.module = module,
                         .arena = module->arena,
                         .survey = module->survey,
                         .is_all_real = module->crossing->release <= RELEASE(19, 0)};
    LATE_EACH (statement, module->statements) {
        if (statement->form == FORM_PROGRAM) {
            find_indices(&surveyor, statement, &surveyor.indices);
        }
    }
    LATE_EACH (statement, module->statements) {
        surveyor.statement = statement;
        Form outermost = statement->declaration->form;
        if (statement->parent == NULL) {
            survey_declaration(&surveyor, statement);
        } else if (outermost != FORM_DEDUCTION && outermost != FORM_DEFINE) {
            survey_line(&surveyor, statement);
        }
    }
    return module->survey;
}
