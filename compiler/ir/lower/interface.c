// What a model shows to its user: inputs, extents, results, saved lets and the labels of sites.
#include <math.h>

#include "base/suggestion.h"
#include "ir/lower/bounds.h"
#include "ir/lower/lowering.h"

int ir_input_place(const QiecParameter *parameter) {
    switch (parameter->role) {
    case ROLE_DOMAIN:
        return 0;
    case ROLE_SCALAR:
        return 1;
    case ROLE_INDEX_MAP:
        return 2;
    case ROLE_OBSERVATION:
        return 3;
    case ROLE_WEIGHT:
    case ROLE_BIAS:
    case ROLE_TABLE:
        return parameter->in_header ? 1 : 4;
    case ROLE_DATA:
    case ROLE_KERNEL_INPUT:
    case ROLE_VALUE:
        break;
    }
    return parameter->in_header ? 1 : 5;
}

static bool is_numeric(const QiecType *type) {
    const QiecType over_classes = {ELEMENT_INT, .shape = {&type->classes, type->classes != NULL}};
    return type->element >= ELEMENT_BOOL && type->element <= ELEMENT_LOG_WEIGHT &&
           discharge_can_hold(type) && discharge_can_hold(&over_classes);
}

static void add_input(Lowerer *lowerer, const QiecParameter *parameter) {
    IrBuilder *builder = lowerer->builder;
    const QiecVariable *source = parameter->variable;
    builder->span = source->span;
    if (!is_numeric(source->type)) {
        ir_refuse(builder, "non-numeric-input",
                  "a generated model takes only numbers and truths as data, but `%s` is %s; pass "
                  "it as numbers",
                  source->name, qiec_type_text(builder->arena, source->type));
        return;
    }
    QiecElement element = lower_element(source->type->element);
    const IrVariable *variable =
        ir_declare(builder, (IrName){source->name, source->doc, ORIGIN_INPUT}, element,
                   source->type->shape, false);
    VECTOR_PUSH(builder->arena, &builder->model->inputs,
                (IrInput){variable, parameter->role, parameter->shareable,
                          .support = ir_whole_support(element)});
    lowerer->slots[source->slot].view = ir_view(builder, variable, (IrIndices){0});
}

static void add_extent(Lowerer *lowerer, const QiecExtent *source) {
    IrBuilder *builder = lowerer->builder;
    IrName name = {source->axis->binder, source->axis->doc, ORIGIN_EXTENT};
    IrExtent extent = {.variable = ir_declare(builder, name, ELEMENT_INT, (QiecShape){0}, false)};
    VECTOR_EACH (indexer, &source->indexed_by) {
        const IrExpression *view = lowerer->slots[(*indexer)->slot].view;
        VECTOR_PUSH(builder->arena, &extent.indexed_by, ir_array_body(view)->variable);
    }
    VECTOR_PUSH(builder->arena, &builder->model->extents, extent);
}

// An input that may come without its first axis is asked for that axis only if no other has it.
static void find_extent_sources(IrModel *model) {
    for (int round = 0; round < 2; round++) {
        VECTOR_EACH (input, &model->inputs) {
            QiecShape shape = input->variable->shape;
            for (size_t i = round == 0 && input->shareable ? 1 : 0; i < shape.rank; i++) {
                const QiecAxis *axis = shape.items[i];
                bool open = axis->size == 0 && axis->factors.rank == 0;
                IrExtent *extent = open ? map_get(&model->extents_by_name, axis->binder) : NULL;
                if (extent != NULL && extent->input == NULL) {
                    extent->input = input->variable;
                    extent->position = i;
                }
            }
        }
    }
}

void lower_parameter(Lowerer *lowerer, const QiecParameter *parameter) {
    const QiecVariable *variable = parameter->variable;
    const IrExpression *view = lowerer->slots[variable->slot].view;
    if (parameter->nonnegative) {
        ir_require_interval(lowerer->builder, view, 0, INFINITY);
    }
    if (variable->type->classes != NULL) {
        ir_require_position(lowerer->builder, view, variable->type->classes);
    }
}

// A model learns its extents from its data, and can be told no other static.
static bool has_only_extents(IrBuilder *builder, const QiecComputation *entry) {
    VECTOR_EACH (binder, &entry->binders) {
        const IrExtent *extent = map_get(&builder->model->extents_by_name, binder->name);
        if (extent == NULL || (entry->kind != COMPUTATION_PROGRAM && extent->input == NULL)) {
            ir_refuse(builder, "polymorphism",
                      "a generated model cannot read the static `%s` from its data; compile a "
                      "program that calls `%s` with one",
                      binder->name, entry->name);
            return false;
        }
    }
    return true;
}

bool lower_inputs(Lowerer *lowerer, const QiecComputation *entry) {
    IrBuilder *builder = lowerer->builder;
    for (int place = 0; place < IR_INPUT_PLACE_COUNT; place++) {
        VECTOR_EACH (parameter, &entry->parameters) {
            if (ir_input_place(parameter) == place) {
                add_input(lowerer, parameter);
            }
        }
    }
    if (builder->model->inputs.count < entry->parameters.count) {
        return false;
    }
    builder->span = entry->span;
    VECTOR_EACH (extent, &entry->extents) {
        add_extent(lowerer, extent);
    }
    ir_map_extents(builder->arena, builder->model);
    find_extent_sources(builder->model);
    if (!has_only_extents(builder, entry)) {
        return false;
    }
    VECTOR_EACH (parameter, &entry->parameters) {
        lower_parameter(lowerer, parameter);
    }
    return true;
}

// A variable of that name that holds exactly what a view shows.
static const IrVariable *variable_of(IrBuilder *builder, const IrExpression *view,
                                     const char *name) {
    const IrVariable *variable = ir_whole_read(ir_array_body(view), ir_array_indices(view));
    if (variable != NULL && variable->origin != ORIGIN_TEMPORARY &&
        text_equal(variable->name, name)) {
        return variable;
    }
    return ir_define(builder, (IrName){.text = name, .origin = ORIGIN_LET}, ir_array_indices(view),
                     ir_array_body(view));
}

// A tuple's parts become results of their own, `t_0` and `t_1`.
static void add_result(IrBuilder *builder, const char *label, const char *name, Binding binding,
                       const QiecType *type) {
    Arena *arena = builder->arena;
    if (type->element == ELEMENT_TUPLE && binding.parts != NULL) {
        for (size_t i = 0; i < type->part_count; i++) {
            add_result(builder, label != NULL ? text_format(arena, "%s_%zu", label, i) : NULL,
                       text_format(arena, "%s_%zu", name, i), binding.parts[i], type->parts[i]);
        }
    } else if (is_numeric(type)) {
        VECTOR_PUSH(arena, &builder->model->results,
                    (IrResult){label, variable_of(builder, binding.view, name)});
    } else if (type->element != ELEMENT_UNIT) {
        ir_refuse(builder, "non-numeric-result",
                  "a generated model returns only numbers and truths, but `%s` is %s; return the "
                  "numbers that it is made from",
                  name, qiec_type_text(arena, type));
    }
}

static const QiecTerm *find_step(const QiecComputation *entry, const char *name,
                                 Suggestion *suggestion) {
    VECTOR_EACH (term, &entry->body) {
        if (term->kind == TERM_OBSERVE || term->kind == TERM_MARGINALIZE ||
            !is_numeric(term->variable->type)) {
            continue;
        }
        if (text_equal(term->variable->name, name)) {
            return term;
        }
        suggestion_offer(suggestion, term->variable->name);
    }
    return NULL;
}

static bool is_kept(const IrModel *model, const IrVariable *variable) {
    bool kept = variable->origin == ORIGIN_LATENT;
    VECTOR_EACH (result, &model->results) {
        kept = kept || result->variable == variable;
    }
    VECTOR_EACH (saved, &model->saved) {
        kept = kept || *saved == variable;
    }
    return kept;
}

static void add_saved(Lowerer *lowerer, const QiecComputation *entry, const char *name) {
    IrBuilder *builder = lowerer->builder;
    Suggestion suggestion = {.typed = name};
    const QiecTerm *step = find_step(entry, name, &suggestion);
    if (step == NULL) {
        diagnose_error(builder->diagnostics, entry->span, "unknown-save",
                       "`save` names `%s`, but `%s` has no such numeric `let` outside a block%s",
                       name, entry->name, suggestion_hint(builder->arena, &suggestion));
        return;
    }
    const IrVariable *variable =
        variable_of(builder, lowerer->slots[step->variable->slot].view, step->variable->name);
    if (!is_kept(builder->model, variable)) {
        VECTOR_PUSH(builder->arena, &builder->model->saved, variable);
    }
}

void lower_outputs(Lowerer *lowerer, const QiecComputation *entry, LowerOptions options) {
    VECTOR_EACH (result, &entry->results) {
        const QiecVariable *variable = result->variable;
        lowerer->builder->span = variable->span;
        add_result(lowerer->builder, result->label, variable->name, lowerer->slots[variable->slot],
                   variable->type);
    }
    for (size_t i = 0; i < options.save_count; i++) {
        add_saved(lowerer, entry, options.save[i]);
    }
}

typedef struct {
    IrStatement *first;
    size_t count;
} LabelUses;

static void number_label(Arena *arena, Map *labels, IrStatement *statement) {
    LabelUses *uses = map_get(labels, statement->label);
    if (uses == NULL) {
        map_put(arena, labels, statement->label, ARENA_MAKE(arena, LabelUses, statement, 1));
    } else {
        statement->label = text_format(arena, "%s@%zu", statement->label, uses->count++);
    }
    if (statement->kind != IR_SAMPLE) {
        return;
    }
    statement->address = statement->label;
    ((IrVariable *)statement->variable)->name = statement->label;
    if (uses != NULL && uses->count == 2) {
        uses->first->address = text_format(arena, "%s@0", uses->first->label);
    }
}

// Sites come first, since the reference machine counts only them.
void lower_labels(IrBuilder *builder) {
    Map labels = {0};
    IrStatements all = ir_all_statements(builder->arena, &builder->model->body);
    for (int round = 0; round < 2; round++) {
        VECTOR_EACH (statement, &all) {
            IrStatementKind kind = (*statement)->kind;
            if (round == 0 ? kind == IR_SAMPLE : kind == IR_OBSERVE || kind == IR_SCORE) {
                number_label(builder->arena, &labels, *statement);
            }
        }
    }
}
