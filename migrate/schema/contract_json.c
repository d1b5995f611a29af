// A contract as the schema holds it. docs/commands/schema.md lists the keys.
#include "migrate/schema/contract.h"
#include "migrate/schema/schema.h"

typedef struct {
    Arena *arena;
    json_t *levels; // by the name of their axis
} Printer;

static json_t *axis_to_json(const Printer *printer, const QiecAxis *axis) {
    json_t *object = json_pack("{ss? so?}", "name", axis->name, "size",
                               qiec_axis_is_literal(axis) ? json_integer(axis->size) : NULL);
    if (axis->factors.rank > 0) {
        json_t *factors = json_array();
        for (size_t i = 0; i < axis->factors.rank; i++) {
            json_array_append_new(factors, axis_to_json(printer, axis->factors.items[i]));
        }
        json_object_set_new(object, "factors", factors);
    }
    if (axis->levels.count > 0 &&
        (axis->name == NULL || json_object_get(printer->levels, axis->name) == NULL)) {
        json_t *levels = json_array();
        VECTOR_EACH (level, &axis->levels) {
            json_array_append_new(levels, json_string(*level));
        }
        json_object_set_new(axis->name != NULL ? printer->levels : object,
                            axis->name != NULL ? axis->name : "levels", levels);
    }
    return object;
}

static json_t *value_to_json(const Printer *printer, const ContractValue *value) {
    const QiecType *type = value->type;
    json_t *axes = json_array();
    for (size_t i = 0; i < type->shape.rank; i++) {
        json_array_append_new(axes, axis_to_json(printer, type->shape.items[i]));
    }
    return json_pack("{ss? ss ss so so*}", "name", value->name, "type",
                     qiec_type_source(printer->arena, type), "element",
                     qiec_element_name(type->element), "axes", axes, "classes",
                     type->classes != NULL ? axis_to_json(printer, type->classes) : NULL);
}

// The terms that a target joins all go by the name of the whole.
json_t *schema_generated(Arena *arena, const IrModel *prepared, const char *const *names) {
    Printer printer = {arena, json_object()};
    json_t *list = json_array();
    VECTOR_EACH (each, &prepared->generated) {
        const IrVariable *variable = each->variable;
        bool is_joined = each->kind == GENERATE_LOG_LIK && prepared->log_lik != NULL;
        ContractValue value = {
            .name = names[(is_joined ? prepared->log_lik : variable)->id],
            .type = &(QiecType){.element = variable->element, .shape = variable->shape}};
        json_t *row =
            json_pack("{ss ss}", "kind", ir_generate_name(each->kind), "source", each->source);
        json_object_update_new(row, value_to_json(&printer, &value));
        json_array_append_new(list, row);
    }
    json_decref(printer.levels);
    return list;
}

// A number, or the text of what it depends on.
static json_t *end_to_json(Arena *arena, const SupportEnd *end, bool is_upper) {
    const char *text = support_end_text(arena, end, is_upper);
    if (text == NULL) {
        return NULL;
    }
    json_t *number = json_loads(text, JSON_DECODE_ANY, NULL);
    if (json_is_number(number)) {
        return number;
    }
    json_decref(number);
    return json_string(text);
}

static void add_support(const Printer *printer, json_t *object, const ContractValue *value) {
    const ValueSupport *support = &value->support;
    if (value->type->element >= ELEMENT_BOOL && value->type->element <= ELEMENT_LOG_WEIGHT) {
        json_object_set_new(object, "support",
                            json_pack("{ss so* so* so*}", "kind", support_kind_name(support->kind),
                                      "lower", end_to_json(printer->arena, &support->lower, false),
                                      "upper", end_to_json(printer->arena, &support->upper, true),
                                      "is_hull", support->gaps != NULL ? json_true() : NULL));
    }
}

static json_t *inputs_to_json(const Printer *printer, const Contract *contract) {
    json_t *list = json_array();
    VECTOR_EACH (input, &contract->inputs) {
        json_t *object = value_to_json(printer, input);
        json_object_set_new(object, "role", json_string(qiec_role_name(input->role)));
        json_object_set_new(object, "shareable", json_boolean(input->shareable));
        add_support(printer, object, input);
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *sizes_to_json(const Contract *contract) {
    json_t *list = json_array();
    VECTOR_EACH (size, &contract->sizes) {
        json_array_append_new(list, json_string(size->name));
    }
    return list;
}

static json_t *sites_to_json(const Printer *printer, const Contract *contract) {
    json_t *list = json_array();
    VECTOR_EACH (site, &contract->sites) {
        json_t *object = value_to_json(printer, site);
        json_object_set_new(object, "family",
                            site->family != NULL ? json_string(site->family->name) : json_null());
        add_support(printer, object, site);
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *returns_to_json(const Printer *printer, const Contract *contract) {
    json_t *list = json_array();
    VECTOR_EACH (result, &contract->results) {
        json_array_append_new(list, value_to_json(printer, result));
    }
    return list;
}

// A deduction's are too many to list, so each rule stands for all its keys, and each run of
// entries goes by its first and last.
static void add_deduction(Arena *arena, json_t *list, const QiecDeduction *deduction) {
    VECTOR_EACH (rule, &deduction->rules) {
        if (rule->is_learnable) {
            json_array_append_new(list, json_sprintf("%s.rule.%s:%s", deduction->name, rule->name,
                                                     rule->key.count > 0 ? "*" : ""));
        }
    }
    size_t first = 0;
    size_t next = 0;
    for (size_t i = 0; i <= deduction->lexicon.count; i++) {
        const QiecLexiconLine *line =
            i < deduction->lexicon.count ? &deduction->lexicon.items[i] : &(QiecLexiconLine){0};
        if (!line->is_learnable && next > first) {
            const char *last = next > first + 1 ? text_format(arena, "..%zu", next - 1) : "";
            json_array_append_new(list, json_sprintf("%s.lex.%zu%s", deduction->name, first, last));
        }
        next += line->words.count * line->categories.count;
        first = line->is_learnable ? first : next;
    }
}

static json_t *weights_to_json(Arena *arena, const Contract *contract) {
    json_t *list = json_array();
    VECTOR_EACH (input, &contract->inputs) {
        if (qiec_role_is_learned(input->role)) {
            json_array_append_new(list, json_string(input->name));
        }
    }
    VECTOR_EACH (form, &contract->forms) {
        if (form->is_weight) {
            json_array_append_new(list, json_string(form->name));
        }
    }
    VECTOR_EACH (deduction, &contract->learned) {
        add_deduction(arena, list, *deduction);
    }
    return list;
}

json_t *contract_to_json(Arena *arena, const QiecModule *module, const QiecComputation *entry,
                         const IrModel *model) {
    ArenaMark mark = arena_mark(arena);
    Contract contract = contract_of(arena, entry, model, NULL);
    Printer printer = {arena, json_object()};
    json_t *object =
        json_pack("{ss sb sb}", "fingerprint",
                  model != NULL && model->fingerprint != NULL
                      ? model->fingerprint
                      : digest_text(arena, contract.fingerprint.whole),
                  "lowers", model != NULL, "is_default", entry == module->default_entry);
    json_object_set_new(object, "inputs", inputs_to_json(&printer, &contract));
    json_object_set_new(object, "sizes", sizes_to_json(&contract));
    json_object_set_new(object, "sites", sites_to_json(&printer, &contract));
    json_object_set_new(object, "returns", returns_to_json(&printer, &contract));
    json_object_set_new(object, "weights", weights_to_json(arena, &contract));
    json_object_set_new(object, "levels", printer.levels);
    arena_rewind(arena, mark);
    return object;
}
