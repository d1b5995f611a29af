#include "migrate/schema/forms.h"

typedef struct {
    Arena *arena;
    Contract *contract;
    Map met;                          // by noun and name
    VECTOR(const QiecData *) waiting; // so that a long chain of families costs no depth
} Search;

static bool is_new(Search *search, const char *noun, const char *name) {
    const char *key = text_format(search->arena, "%s %s", noun, name);
    bool is = map_get(&search->met, key) == NULL;
    map_put(search->arena, &search->met, key, key);
    return is;
}

static void add_form(Search *search, const char *noun, const char *owner, const char *name,
                     Span span, const Hasher *hasher) {
    VECTOR_PUSH(search->arena, &search->contract->forms,
                (ContractForm){noun, text_format(search->arena, "%s.%s", owner, name),
                               hash_finish(hasher), .span = span});
}

static void follow_type(Search *search, const QiecType *type);

static void follow_statics(Search *search, QiecStatics statics) {
    VECTOR_EACH (term, &statics) {
        if ((*term)->sort.kind == SORT_TYPE) {
            follow_type(search, (*term)->type);
        }
    }
}

static void follow_type(Search *search, const QiecType *type) {
    for (size_t i = 0; i < type->part_count; i++) {
        follow_type(search, type->parts[i]);
    }
    if (type->element == ELEMENT_DATA) {
        follow_statics(search, type->statics);
        if (is_new(search, "family", type->data->name)) {
            VECTOR_PUSH(search->arena, &search->waiting, type->data);
        }
    }
}

static void add_signatures(Search *search, const char *noun, const char *owner,
                           QiecTelescope parameters, QiecSignatures signatures) {
    VECTOR_EACH (each, &signatures) {
        const QiecSignature *signature = *each;
        Naming naming = {.arena = search->arena};
        naming_bind(&naming, parameters, 0);
        naming_bind(&naming, signature->binders, 1);
        Hasher hasher = hasher_of("signature");
        hash_sorts(&hasher, signature->binders);
        hash_type(&hasher, &naming, signature->result);
        follow_type(search, signature->result);
        VECTOR_EACH (type, &signature->parameters) {
            hash_type(&hasher, &naming, *type);
            follow_type(search, *type);
        }
        add_form(search, noun, owner, signature->name, signature->span, &hasher);
    }
}

static void hash_names(Hasher *hasher, Texts names) {
    hash_number(hasher, names.count);
    VECTOR_EACH (name, &names) {
        hash_text(hasher, *name);
    }
}

static void add_operator(Search *search, const char *noun, const QiecData *data,
                         const QiecHostOperator *form) {
    Hasher hasher = hasher_of("operator");
    hash_names(&hasher, form->arguments);
    hash_names(&hasher, form->bound);
    hash_number(&hasher, form->first_scoped);
    hash_text(&hasher, form->result);
    hash_number(&hasher, form->is_undirected);
    add_form(search, noun, data->host->name, form->name, data->span, &hasher);
}

static void add_host_terms(Search *search, const QiecData *data) {
    VECTOR_EACH (sort, &data->host->sorts) {
        Hasher hasher = hasher_of("sort");
        hash_number(&hasher, sort->kind);
        hash_number(&hasher, sort->is_vertex);
        hash_names(&hasher, sort->vocabulary);
        add_form(search, "sort", data->host->name, sort->name, data->span, &hasher);
    }
    VECTOR_EACH (form, &data->host->operators) {
        add_operator(search, "operator", data, form);
    }
    VECTOR_EACH (form, &data->host->edges) {
        add_operator(search, "kind of edge", data, form);
    }
}

static void add_interface(Search *search, QiecInterface interface) {
    const QiecEffect *effect = interface.effect;
    follow_statics(search, interface.arguments);
    if (!effect->is_prelude && is_new(search, "effect", effect->name)) {
        add_signatures(search, "operation", effect->name, effect->parameters, effect->operations);
    }
}

// A weight comes from the data only if no handler answers for it.
static void add_weights(Search *search, const QiecTerm *term) {
    Contract *contract = search->contract;
    if (term->instance == NULL || !qiec_instance_is(term->instance, "Param") ||
        !qiec_instances_have(contract->entry->row.listed, term->instance)) {
        return;
    }
    if (term->kind == TERM_DERIVE && is_new(search, "deduction", term->derive->deduction->name)) {
        VECTOR_PUSH(search->arena, &contract->learned, term->derive->deduction);
    }
    const QiecValue *name = term->kind == TERM_PERFORM ? term->request->arguments.items[0] : NULL;
    if (name != NULL && name->kind == VALUE_LITERAL &&
        is_new(search, "weight", name->literal.string)) {
        Hasher hasher = hasher_of("weight");
        hash_type(&hasher, contract->fingerprint.naming, term->variable->type);
        VECTOR_PUSH(search->arena, &contract->forms,
                    (ContractForm){"learned weight", name->literal.string, hash_finish(&hasher),
                                   term->span, .is_weight = true});
    }
}

void forms_find(Arena *arena, Contract *contract, const CallGraph *graph) {
    Search search = {arena, contract, .met = {0}};
    const QiecComputation *entry = contract->entry;
    VECTOR_EACH (parameter, &entry->parameters) {
        follow_type(&search, parameter->variable->type);
    }
    follow_type(&search, entry->result_type);
    VECTOR_EACH (instance, &entry->row.listed) {
        add_interface(&search, (*instance)->interface);
    }
    VECTOR_EACH (node, &graph->nodes) {
        const QiecHandler *handler = (*node)->handler;
        if (handler != NULL && handler->is_foreign && handler->provider == NULL) {
            add_interface(&search, handler->interface);
        }
        VECTOR_EACH (term, &(*node)->terms) {
            add_weights(&search, *term);
        }
    }
    for (size_t i = 0; i < search.waiting.count; i++) {
        const QiecData *data = search.waiting.items[i];
        add_signatures(&search, "constructor", data->name, data->parameters, data->constructors);
        if (data->host != NULL) {
            add_host_terms(&search, data);
        }
    }
}
