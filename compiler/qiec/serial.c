// The walk of a module, from which base/archive.h makes its record and its JSON.
#include "qiec/serial.h"

#include "qiec/serial_parts.h"

// These hold themselves.
static const ArchiveType TYPE, VALUE, TERM, COMPUTATION;

// Values

static void walk_type(Archive *archive, void *structure) {
    QiecType *type = structure;
    archive_element(archive, &type->element);
    archive_shape(archive, "shape", &type->shape);
    archive_axis(archive, "classes", &type->classes);
    archive_nodes(archive, "parts", &TYPE, &type->parts, &type->part_count);
}

static const ArchiveType TYPE = {"types", sizeof(QiecType), walk_type};

static void walk_variable(Archive *archive, void *structure) {
    QiecVariable *variable = structure;
    archive_text(archive, "name", &variable->name);
    archive_text(archive, "doc", &variable->doc);
    archive_span(archive, "span", &variable->span);
    archive_node(archive, "type", &TYPE, &variable->type);
    archive_id(archive, "slot", &variable->slot);
    archive_boolean(archive, "generated", &variable->generated);
}

static const ArchiveType VARIABLE = {"variables", sizeof(QiecVariable), walk_variable};

static void walk_value(Archive *archive, void *structure) {
    static const char *const kinds[] = {
        [VALUE_LITERAL] = "literal",     [VALUE_VARIABLE] = "variable",
        [VALUE_EXTENT] = "extent",       [VALUE_PRIMITIVE] = "primitive",
        [VALUE_SUBSCRIPT] = "subscript", [VALUE_LIST] = "list",
        [VALUE_TUPLE] = "tuple",         [VALUE_PROJECT] = "project",
        [VALUE_FACTOR] = "factor",       [VALUE_LET] = "let",
        [VALUE_FOLD] = "fold",           [VALUE_DISTRIBUTION] = "distribution",
    };
    QiecValue *value = structure;
    ARCHIVE_ENUM(archive, "kind", &value->kind, kinds);
    archive_span(archive, "span", &value->span);
    archive_node(archive, "type", &TYPE, &value->type);
    switch (value->kind) {
    case VALUE_LITERAL:
        if (value->type == NULL) {
            archive_reject(archive);
        } else {
            archive_literal(archive, value->type->element, &value->literal);
        }
        break;
    case VALUE_VARIABLE:
    case VALUE_FACTOR:
    case VALUE_LET:
        archive_node(archive, "variable", &VARIABLE, &value->variable);
        break;
    case VALUE_EXTENT:
    case VALUE_LIST:
        archive_axis(archive, "axis", &value->axis);
        break;
    case VALUE_PRIMITIVE:
        archive_primitive(archive, "primitive", &value->primitive);
        break;
    case VALUE_PROJECT:
        archive_size(archive, "position", &value->position);
        break;
    case VALUE_FOLD:
        archive_node(archive, "state", &VARIABLE, &value->fold.state);
        archive_node(archive, "item", &VARIABLE, &value->fold.item);
        break;
    case VALUE_DISTRIBUTION:
        archive_family(archive, &value->family);
        break;
    case VALUE_SUBSCRIPT:
    case VALUE_TUPLE:
        break;
    }
    ARCHIVE_NODES(archive, "operands", &VALUE, &value->operands);
}

static const ArchiveType VALUE = {"values", sizeof(QiecValue), walk_value};

// Terms

static void walk_instance(Archive *archive, void *structure) {
    QiecInstance *instance = structure;
    archive_text(archive, "name", &instance->name);
    archive_text(archive, "interface", &instance->interface);
}

static const ArchiveType INSTANCE = {"instances", sizeof(QiecInstance), walk_instance};

static void walk_draw(Archive *archive, void *structure) {
    QiecDraw *draw = structure;
    archive_span(archive, "span", &draw->span);
    archive_family(archive, &draw->family);
    ARCHIVE_NODES(archive, "arguments", &VALUE, &draw->arguments);
    archive_shape(archive, "plate", &draw->plate);
    archive_size(archive, "batch_rank", &draw->batch_rank);
    archive_shape(archive, "event", &draw->event);
}

static const ArchiveType DRAW = {"samples", sizeof(QiecDraw), walk_draw};

static void walk_observe(Archive *archive, void *structure) {
    QiecObserve *observe = structure;
    archive_text(archive, "label", &observe->label);
    archive_node(archive, "value", &VALUE, &observe->value);
    archive_struct(archive, "draw", &DRAW, &observe->draw);
    archive_node(archive, "truncate_lower", &VALUE, &observe->options.truncate_lower);
    archive_node(archive, "truncate_upper", &VALUE, &observe->options.truncate_upper);
    archive_node(archive, "censor", &VALUE, &observe->options.censor);
    archive_node(archive, "censor_upper", &VALUE, &observe->options.censor_upper);
    archive_node(archive, "weights", &VALUE, &observe->options.weights);
    ARCHIVE_NODES(archive, "via", &VALUE, &observe->via);
}

static const ArchiveType OBSERVE = {"observes", sizeof(QiecObserve), walk_observe};

static void walk_marginalize(Archive *archive, void *structure) {
    QiecMarginalize *marginalize = structure;
    archive_struct(archive, "prior", &DRAW, &marginalize->prior);
    archive_axis(archive, "classes", &marginalize->classes);
    archive_axis(archive, "group", &marginalize->group);
    archive_primitive(archive, "reduction", &marginalize->reduction);
    archive_node(archive, "outer_groups", &VALUE, &marginalize->outer_groups);
    ARCHIVE_STRUCTS(archive, "body", &TERM, &marginalize->body);
}

static const ArchiveType MARGINALIZE = {"marginalizes", sizeof(QiecMarginalize), walk_marginalize};

static void walk_call(Archive *archive, void *structure) {
    QiecCall *call = structure;
    archive_node(archive, "callee", &COMPUTATION, &call->callee);
    archive_shape(archive, "extents", &call->extents);
    ARCHIVE_NODES(archive, "arguments", &VALUE, &call->arguments);
}

static const ArchiveType CALL = {"calls", sizeof(QiecCall), walk_call};

static void walk_term(Archive *archive, void *structure) {
    static const char *const kinds[] = {
        [TERM_LET] = "let",     [TERM_SAMPLE] = "sample",           [TERM_OBSERVE] = "observe",
        [TERM_SCORE] = "score", [TERM_MARGINALIZE] = "marginalize", [TERM_CALL] = "call",
    };
    QiecTerm *term = structure;
    ARCHIVE_ENUM(archive, "kind", &term->kind, kinds);
    archive_span(archive, "span", &term->span);
    archive_node(archive, "variable", &VARIABLE, &term->variable);
    archive_node(archive, "instance", &INSTANCE, &term->instance);
    switch (term->kind) {
    case TERM_LET:
    case TERM_SCORE:
        archive_node(archive, "value", &VALUE, &term->value);
        break;
    case TERM_SAMPLE:
        archive_node(archive, "sample", &DRAW, &term->sample);
        break;
    case TERM_OBSERVE:
        archive_node(archive, "observe", &OBSERVE, &term->observe);
        break;
    case TERM_MARGINALIZE:
        archive_node(archive, "marginalize", &MARGINALIZE, &term->marginalize);
        break;
    case TERM_CALL:
        archive_node(archive, "call", &CALL, &term->call);
        break;
    }
}

static const ArchiveType TERM = {"terms", sizeof(QiecTerm), walk_term};

// Computations

static void walk_extent(Archive *archive, void *structure) {
    QiecExtent *extent = structure;
    archive_axis(archive, "axis", &extent->axis);
    ARCHIVE_NODES(archive, "indexed_by", &VARIABLE, &extent->indexed_by);
}

static const ArchiveType EXTENT = {"extents", sizeof(QiecExtent), walk_extent};

static void walk_parameter(Archive *archive, void *structure) {
    QiecParameter *parameter = structure;
    archive_node(archive, "variable", &VARIABLE, &parameter->variable);
    archive_role(archive, &parameter->role);
    archive_boolean(archive, "in_header", &parameter->in_header);
    archive_boolean(archive, "nonnegative", &parameter->nonnegative);
    archive_boolean(archive, "shareable", &parameter->shareable);
}

static const ArchiveType PARAMETER = {"parameters", sizeof(QiecParameter), walk_parameter};

static void walk_result(Archive *archive, void *structure) {
    QiecResult *result = structure;
    archive_text(archive, "label", &result->label);
    archive_node(archive, "variable", &VARIABLE, &result->variable);
}

static const ArchiveType RESULT = {"results", sizeof(QiecResult), walk_result};

static void walk_computation(Archive *archive, void *structure) {
    QiecComputation *computation = structure;
    archive_text(archive, "name", &computation->name);
    archive_text(archive, "doc", &computation->doc);
    archive_span(archive, "span", &computation->span);
    ARCHIVE_STRUCTS(archive, "extents", &EXTENT, &computation->extents);
    ARCHIVE_STRUCTS(archive, "parameters", &PARAMETER, &computation->parameters);
    ARCHIVE_NODES(archive, "row", &INSTANCE, &computation->row);
    ARCHIVE_STRUCTS(archive, "body", &TERM, &computation->body);
    ARCHIVE_STRUCTS(archive, "results", &RESULT, &computation->results);
    archive_node(archive, "result_type", &TYPE, &computation->result_type);
    archive_id(archive, "slot_count", &computation->slot_count);
}

static const ArchiveType COMPUTATION = {"computations", sizeof(QiecComputation), walk_computation};

static void walk_module(Archive *archive, void *structure) {
    QiecModule *module = structure;
    ARCHIVE_NODES(archive, "instances", &INSTANCE, &module->instances);
    ARCHIVE_NODES(archive, "computations", &COMPUTATION, &module->computations);
    archive_node(archive, "default_entry", &COMPUTATION, &module->default_entry);
}

static const ArchiveType MODULE = {"qiec", sizeof(QiecModule), walk_module};

json_t *qiec_to_json(const QiecModule *module) {
    return archive_to_json(&MODULE, module);
}

Bytes qiec_encode(Arena *arena, const QiecModule *module) {
    return archive_encode(arena, &MODULE, module, true);
}

const QiecModule *qiec_decode(Arena *arena, Bytes record) {
    return archive_decode(arena, &MODULE, record);
}
