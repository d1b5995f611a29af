// A lowered entry shows its inputs' bounds and each site that a call or a handler gives it. For any
// other, the contract has what its terms declare.
#include "migrate/schema/contract.h"

#include "ir/lower.h"
#include "migrate/schema/forms.h"

typedef struct {
    Arena *arena;
    Contract *contract;
    SupportReader supports;
    Map inputs, sites; // the values, and the names that are taken
} Reader;

static ContractValue input_of(const QiecParameter *parameter) {
    const QiecVariable *variable = parameter->variable;
    return (ContractValue){variable->name, variable->span, variable->type, .role = parameter->role,
                           .shareable = parameter->shareable};
}

static void add_inputs(Reader *reader) {
    Contract *contract = reader->contract;
    const QiecComputation *entry = contract->entry;
    for (int place = 0; place < IR_INPUT_PLACE_COUNT; place++) {
        VECTOR_EACH (parameter, &entry->parameters) {
            if ((entry->kind == COMPUTATION_PROGRAM ? ir_input_place(parameter) : 0) == place) {
                ContractValue input = input_of(parameter);
                input.support = support_of_parameter(&reader->supports, parameter);
                VECTOR_PUSH(reader->arena, &contract->inputs, input);
            }
        }
    }
    VECTOR_EACH (input, &contract->inputs) {
        map_put(reader->arena, &reader->inputs, input->name, input);
    }
}

static void note_binders(Arena *arena, Map *binders, QiecShape shape) {
    for (size_t i = 0; i < shape.rank; i++) {
        if (shape.items[i]->binder != NULL) {
            map_put(arena, binders, shape.items[i]->binder, shape.items[i]);
        }
    }
}

static void add_sizes(Arena *arena, Contract *contract) {
    const QiecComputation *entry = contract->entry;
    Map shown = {0};
    VECTOR_EACH (input, &contract->inputs) {
        note_binders(arena, &shown, input->type->shape);
    }
    VECTOR_EACH (extent, &entry->extents) {
        if (extent->indexed_by.count == 0 && map_get(&shown, extent->axis->binder) == NULL) {
            VECTOR_PUSH(arena, &contract->sizes,
                        (ContractValue){extent->axis->binder, entry->span,
                                        qiec_scalar_type(ELEMENT_INT),
                                        .support.kind = SUPPORT_COUNT});
        }
    }
}

static void add_site(Reader *reader, ContractValue site, QiecElement element, QiecShape visits,
                     QiecShape shape) {
    site.type =
        qiec_tensor_type(reader->arena, element, qiec_shape_join(reader->arena, visits, shape));
    VECTOR_PUSH(reader->arena, &reader->contract->sites, site);
}

static QiecShape one_scan_deeper(Arena *arena, QiecShape visits, const QiecAxis *time) {
    return qiec_shape_join(arena, visits, qiec_shape_of(arena, time));
}

static void read_statements(Reader *reader, const IrBlock *block, QiecShape visits) {
    VECTOR_EACH (statement, block) {
        if (statement->kind == IR_SAMPLE) {
            ContractValue site = {statement->label, statement->span,
                                  .support = support_of_sample(&reader->supports, statement),
                                  .family = statement->law->family};
            add_site(reader, site, statement->variable->element, visits,
                     statement->variable->shape);
        } else if (statement->is_scan) {
            const QiecAxis *time = statement->indices.items[0]->axis;
            read_statements(reader, &statement->body, one_scan_deeper(reader->arena, visits, time));
        }
    }
}

static void read_model(Reader *reader, const IrModel *model) {
    VECTOR_EACH (lowered, &model->inputs) {
        ContractValue *input = map_get(&reader->inputs, lowered->variable->name);
        input->support = support_of_input(&reader->supports, lowered);
    }
    read_statements(reader, &model->body, (QiecShape){0});
}

static void read_observe(const Reader *reader, const QiecObserve *observe) {
    const QiecValue *value = observe->value;
    ContractValue *input =
        value->kind == VALUE_VARIABLE ? map_get(&reader->inputs, value->variable->name) : NULL;
    if (input != NULL && input->role == ROLE_OBSERVATION && observe->options.censor == NULL &&
        observe->options.weights == NULL) {
        support_observe(&reader->supports, &input->support, observe->draw.family);
    }
}

// A label that several steps have is numbered as lowering would, if each step ran once.
static void read_sample(Reader *reader, const QiecTerm *term, QiecShape visits) {
    const QiecVariable *variable = term->variable;
    size_t *uses = map_get(&reader->sites, variable->name);
    const char *name = uses == NULL ? variable->name
                                    : text_format(reader->arena, "%s@%zu", variable->name, ++*uses);
    if (uses == NULL) {
        map_put(reader->arena, &reader->sites, name, ARENA_NEW(reader->arena, size_t));
    }
    ContractValue site = {name, term->span, .support = support_of_draw(&reader->supports, term),
                          .family = term->sample->family};
    add_site(reader, site, variable->type->element, visits, variable->type->shape);
}

static void read_steps(Reader *reader, const QiecBody *body, QiecShape visits) {
    VECTOR_EACH (term, body) {
        if (term->kind == TERM_SAMPLE) {
            read_sample(reader, term, visits);
        } else if (term->kind == TERM_OBSERVE) {
            read_observe(reader, term->observe);
        } else if (term->kind == TERM_MARGINALIZE) {
            read_steps(reader, &term->marginalize->body, visits);
        } else if (term->kind == TERM_SCAN) {
            read_steps(reader, &term->scan->block.body,
                       one_scan_deeper(reader->arena, visits, term->scan->time));
        }
    }
}

static bool may_draw(const QiecComputation *computation) {
    bool may = false;
    VECTOR_EACH (instance, &computation->row.listed) {
        may |= qiec_instance_is(*instance, "Random");
    }
    return may;
}

// `perform random.sample(site("z"), law)`
static void read_request(Reader *reader, const QiecTerm *term) {
    if (term->kind != TERM_PERFORM || !qiec_instance_is(term->instance, "Random") ||
        term->request->arguments.items[0]->kind != VALUE_LITERAL) {
        return;
    }
    const char *name = term->request->arguments.items[0]->literal.string;
    const QiecValue *law = term->request->arguments.items[1];
    ContractValue site = {name, term->span, term->variable->type,
                          .support = support_of_law(&reader->supports, law),
                          .family = law->kind == VALUE_DISTRIBUTION ? law->family : NULL};
    if (map_get(&reader->sites, name) == NULL) {
        map_put(reader->arena, &reader->sites, name, ARENA_NEW(reader->arena, size_t));
        VECTOR_PUSH(reader->arena, &reader->contract->sites, site);
    }
}

static void read_graph(Reader *reader, const CallGraph *graph) {
    bool draws = may_draw(reader->contract->entry);
    for (size_t i = 0; i < (draws ? graph->nodes.count : 1); i++) {
        const CallNode *node = graph->nodes.items[i];
        if (node->computation != NULL && node->computation->kind == COMPUTATION_PROGRAM) {
            read_steps(reader, &node->computation->body, (QiecShape){0});
        }
        for (size_t j = 0; draws && j < node->terms.count; j++) {
            read_request(reader, node->terms.items[j]);
        }
        reader->inputs = (Map){0}; // a callee's observations are its own parameters
    }
}

// A computation's result has no name.
static void add_results(Arena *arena, Contract *contract) {
    const QiecComputation *entry = contract->entry;
    if (entry->kind != COMPUTATION_PROGRAM) {
        VECTOR_PUSH(arena, &contract->results,
                    (ContractValue){.span = entry->span, .type = entry->result_type});
        return;
    }
    VECTOR_EACH (result, &entry->results) {
        const QiecVariable *variable = result->variable;
        VECTOR_PUSH(arena, &contract->results,
                    (ContractValue){result->label != NULL ? result->label : variable->name,
                                    variable->span, .type = variable->type});
    }
}

Contract contract_of(Arena *arena, const QiecComputation *entry, const IrModel *model,
                     const Map *aliases) {
    Contract contract = {entry, .fingerprint = fingerprint_take(arena, entry, model, aliases)};
    Reader reader = {arena, &contract, .supports = {arena, &contract.fingerprint, .model = model}};
    CallGraph graph = call_graph_build(arena, entry);
    add_inputs(&reader);
    add_sizes(arena, &contract);
    if (model != NULL) {
        reader.supports.ranges = ir_ranges_find(arena, model);
        read_model(&reader, model);
    } else {
        read_graph(&reader, &graph);
    }
    add_results(arena, &contract);
    forms_find(arena, &contract, &graph);
    return contract;
}

const char *fingerprint_of(Arena *arena, const QiecComputation *entry, const IrModel *model) {
    if (model != NULL && model->fingerprint != NULL) {
        return model->fingerprint;
    }
    ArenaMark mark = arena_mark(arena);
    Digest whole = fingerprint_take(arena, entry, model, NULL).whole;
    arena_rewind(arena, mark);
    return digest_text(arena, whole);
}
