#include "migrate/values/stored.h"

#include <string.h>

#include "ir/expression.h"

const char *stored_noun(const Stored *stored) {
    static const char *const NOUNS[] = {[STORED_DATA] = "input",
                                        [STORED_WEIGHT] = "weight",
                                        [STORED_SITE] = "site",
                                        [STORED_SIZE] = "size",
                                        [STORED_GENERATED] = "generated value"};
    return NOUNS[stored->kind];
}

size_t stored_event_rank(const Stored *stored) {
    switch (stored->support.kind) {
    case SUPPORT_SIMPLEX:
    case SUPPORT_COMPOSITION:
        return 1;
    case SUPPORT_CORRELATION_FACTOR:
    case SUPPORT_POSITIVE_DEFINITE:
        return 2;
    default:
        return 0;
    }
}

// `variable` is the IR's, if it has one.
static Stored *add(Arena *arena, Inventory *inventory, Stored value, const IrVariable *variable) {
    Stored *stored = map_get(&inventory->by_name, value.name);
    if (stored != NULL) {
        return stored;
    }
    stored = arena_copy(arena, &value, 1, sizeof value);
    size_t rank = stored_rank(stored);
    stored->is_traced |= variable != NULL;
    stored->visit_rank = variable != NULL ? rank - variable->shape.rank : 0;
    stored->axes = ARENA_ARRAY(arena, Positions, rank);
    for (size_t i = 0; i < rank; i++) {
        stored->axes[i] = variable != NULL && i >= stored->visit_rank
                              ? ties_of_axis(inventory->ties, variable, i - stored->visit_rank)
                              : ties_of_object(inventory->ties, stored->type->shape.items[i]);
        if (i < stored->visit_rank) {
            stored->axes[i].order = "it is drawn in a scan along them";
        }
    }
    if (variable != NULL) {
        stored->codes = ties_of_codes(inventory->ties, variable);
    } else if (stored->type != NULL && stored->type->classes != NULL) {
        stored->codes = ties_of_object(inventory->ties, stored->type->classes);
    }
    map_put(arena, &inventory->by_name, stored->name, stored);
    VECTOR_PUSH(arena, &inventory->list, stored);
    return stored;
}

static Map inputs_of(Arena *arena, const IrModel *model) {
    Map variables = {0};
    for (size_t i = 0; model != NULL && i < model->inputs.count; i++) {
        const IrVariable *input = model->inputs.items[i].variable;
        map_put(arena, &variables, input->name, input);
    }
    return variables;
}

static Map sites_of(Arena *arena, const IrModel *model) {
    Map variables = {0};
    IrStatements all = model != NULL ? ir_all_statements(arena, &model->body) : (IrStatements){0};
    VECTOR_EACH (statement, &all) {
        if ((*statement)->kind == IR_SAMPLE) {
            map_put(arena, &variables, (*statement)->label, (*statement)->variable);
        }
    }
    return variables;
}

static void add_contract(Arena *arena, Inventory *inventory) {
    const Contract *contract = &inventory->contract;
    Map inputs = inputs_of(arena, inventory->version.model);
    Map sites = sites_of(arena, inventory->version.model);
    VECTOR_EACH (input, &contract->inputs) {
        add(arena, inventory,
            (Stored){qiec_role_is_learned(input->role) ? STORED_WEIGHT : STORED_DATA, input->name,
                     .type = input->type, .support = input->support,
                     .is_shareable = input->shareable},
            map_get(&inputs, input->name));
    }
    VECTOR_EACH (site, &contract->sites) {
        Stored *input = map_get(&inventory->by_name, site->name);
        Stored *added =
            add(arena, inventory,
                (Stored){STORED_SITE,
                         input != NULL ? text_format(arena, "%s@0", site->name) : site->name,
                         .type = site->type, .support = site->support,
                         .label = input != NULL ? site->name : NULL},
                map_get(&sites, site->name));
        if (input != NULL) {
            input->namesake = added;
        }
    }
    VECTOR_EACH (form, &contract->forms) {
        if (form->is_weight) {
            add(arena, inventory, (Stored){STORED_WEIGHT, form->name, .form = form->digest}, NULL);
        }
    }
}

static void add_sizes(Arena *arena, Inventory *inventory) {
    Stored size = {STORED_SIZE, .type = qiec_scalar_type(ELEMENT_INT), .is_traced = true};
    VECTOR_EACH (needed, &inventory->contract.sizes) {
        size.name = needed->name;
        add(arena, inventory, size, NULL);
    }
    size.is_optional = true;
    VECTOR_EACH (extent, &inventory->version.entry->extents) {
        size.name = extent->axis->binder;
        size.codes = ties_of_object(inventory->ties, extent->axis);
        add(arena, inventory, size, NULL);
    }
}

// An input or a site that is returned has its own name already.
static Stored *add_copy(Arena *arena, Inventory *inventory, const IrVariable *variable) {
    const Stored *taken = map_get(&inventory->by_name, variable->name);
    bool is_taken = taken != NULL && taken->kind != STORED_GENERATED;
    return add(arena, inventory,
               (Stored){STORED_GENERATED,
                        is_taken ? text_format(arena, "%s_value", variable->name) : variable->name,
                        .type = qiec_tensor_type(arena, variable->element, variable->shape),
                        .is_optional = true, .from = variable},
               variable);
}

// By the names of what they copy.
static Map add_copies(Arena *arena, Inventory *inventory) {
    const IrModel *model = inventory->version.model;
    Map copies = {0};
    for (size_t i = 0; model != NULL && i < model->saved.count + model->results.count; i++) {
        const IrVariable *variable = i < model->saved.count
                                         ? model->saved.items[i]
                                         : model->results.items[i - model->saved.count].variable;
        map_put(arena, &copies, variable->name, add_copy(arena, inventory, variable));
    }
    return copies;
}

static void add_axes(Arena *arena, QiecAxes *axes, QiecShape more) {
    for (size_t i = 0; i < more.rank; i++) {
        VECTOR_PUSH(arena, axes, more.items[i]);
    }
}

// The terms of one observation come row by row. Those of several cannot be told apart.
static Positions join_terms(Arena *arena, Ties *ties, const Spelling *terms) {
    QiecAxes factors = {0};
    QiecAxes rivals = {0};
    VECTOR_EACH (part, &terms->parts) {
        for (size_t i = 0; i < (*part)->shape.rank; i++) {
            Positions own = ties_of_object(ties, (*part)->shape.items[i]);
            add_axes(arena, terms->parts.count == 1 ? &factors : &rivals, own.factors);
            add_axes(arena, &rivals, own.rivals);
        }
    }
    return (Positions){{factors.items, factors.count}, .rivals = {rivals.items, rivals.count}};
}

const char *generated_subject(Arena *arena, const Spelling *spelling, size_t part) {
    const char *name = spelling->parts.items[part]->name;
    if (spelling->kind == SPELLED_REPLICA) {
        return text_copy(arena, name, strlen(name) - strlen("_rep"));
    }
    return text_starts_with(name, "log_lik_") ? name + strlen("log_lik_") : name;
}

// Its variable is not the lowered model's, so its axes go by their objects.
static Stored *add_asked(Arena *arena, Inventory *inventory, const Spelling *spelling) {
    const IrVariable *first = spelling->parts.items[0];
    bool is_joined =
        spelling->kind == SPELLED_TERMS && (spelling->parts.count > 1 || first->shape.rank != 1);
    QiecShape shape = is_joined
                          ? qiec_shape_of(arena, ARENA_MAKE(arena, QiecAxis, .binder = "log_lik"))
                          : first->shape;
    bool is_taken = map_get(&inventory->by_name, spelling->source) != NULL;
    Stored *stored = add(arena, inventory,
                         (Stored){STORED_GENERATED, is_taken ? spelling->name : spelling->source,
                                  .type = qiec_tensor_type(arena, first->element, shape),
                                  .is_optional = true, .asked = spelling},
                         NULL);
    const Stored *seen = spelling->kind == SPELLED_REPLICA
                             ? map_get(&inventory->by_name, generated_subject(arena, spelling, 0))
                             : NULL;
    if (seen != NULL && stored_rank(seen) == shape.rank) {
        stored->axes = seen->axes;
        stored->codes = seen->codes;
        stored->is_traced = true;
    } else if (is_joined && stored->asked == spelling) {
        stored->axes[0] = join_terms(arena, inventory->ties, spelling);
    }
    return stored;
}

Inventory inventory_of(Arena *arena, CarryVersion version) {
    Inventory inventory = {version, contract_of(arena, version.entry, version.model, NULL),
                           .ties = ties_find(arena, version.entry, version.model)};
    add_contract(arena, &inventory);
    add_sizes(arena, &inventory);
    Map copies = add_copies(arena, &inventory);
    VECTOR_EACH (spelling, &version.stan) {
        Stored *stored =
            spelling->parts.count > 0
                ? add_asked(arena, &inventory, spelling)
                : map_get(spelling->kind == SPELLED_COPY ? &copies : &inventory.by_name,
                          spelling->source);
        stored = stored != NULL && stored->stan_name != NULL ? stored->namesake : stored;
        if (stored == NULL || stored->stan_name != NULL) {
            continue;
        }
        stored->stan_name = spelling->name;
        stored->dense_rank = spelling->dense_rank;
        map_put(arena, &inventory.by_stan_name, spelling->name, stored);
        if (stored_is_drawn(stored)) {
            VECTOR_PUSH(arena, &inventory.columns, stored);
        }
    }
    return inventory;
}
