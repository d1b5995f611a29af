// The walk of a model, from which base/archive.h makes its record and its JSON.
#include "ir/serial.h"

#include "ir/expression.h"
#include "qiec/serial_parts.h"

// These hold themselves.
static const ArchiveType EXPRESSION, STATEMENT;

// Expressions

static void walk_index(Archive *archive, void *structure) {
    IrIndex *index = structure;
    archive_id(archive, "id", &index->id);
    archive_text(archive, "name", &index->name);
    archive_axis(archive, "axis", &index->axis);
}

static const ArchiveType INDEX = {"indices", sizeof(IrIndex), walk_index};

static void walk_variable(Archive *archive, void *structure) {
    static const char *const origins[] = {
        [ORIGIN_EXTENT] = "extent",       [ORIGIN_INPUT] = "input",
        [ORIGIN_LATENT] = "latent",       [ORIGIN_LET] = "let",
        [ORIGIN_TEMPORARY] = "temporary", [ORIGIN_PARAMETER] = "parameter",
    };
    IrVariable *variable = structure;
    archive_id(archive, "id", &variable->id);
    archive_text(archive, "name", &variable->name);
    archive_text(archive, "doc", &variable->doc);
    archive_span(archive, "span", &variable->span);
    ARCHIVE_ENUM(archive, "origin", &variable->origin, origins);
    archive_element(archive, &variable->element);
    archive_shape(archive, "shape", &variable->shape);
    archive_boolean(archive, "varies", &variable->varies);
}

static const ArchiveType VARIABLE = {"variables", sizeof(IrVariable), walk_variable};

static void walk_expression(Archive *archive, void *structure) {
    static const char *const kinds[] = {
        [IR_CONSTANT] = "constant", [IR_INDEX] = "index",     [IR_READ] = "read",
        [IR_APPLY] = "apply",       [IR_REDUCE] = "reduce",   [IR_ARRAY] = "array",
        [IR_LAW] = "law",           [IR_MEASURE] = "measure",
    };
    static const char *const measures[] = {
        [MEASURE_LOG_DENSITY] = "log_density",
        [MEASURE_LOG_CDF] = "log_cdf",
        [MEASURE_LOG_CCDF] = "log_ccdf",
    };
    IrExpression *expression = structure;
    ARCHIVE_ENUM(archive, "kind", &expression->kind, kinds);
    archive_element(archive, &expression->element);
    switch (expression->kind) {
    case IR_CONSTANT:
        archive_literal(archive, expression->element, &expression->constant);
        break;
    case IR_INDEX:
        archive_node(archive, "index", &INDEX, &expression->index);
        break;
    case IR_READ:
        archive_node(archive, "variable", &VARIABLE, &expression->variable);
        archive_boolean(archive, "unproven", &expression->unproven);
        break;
    case IR_APPLY:
    case IR_REDUCE:
        archive_primitive(archive, "primitive", &expression->primitive);
        break;
    case IR_ARRAY:
        break;
    case IR_LAW:
        archive_family(archive, &expression->family);
        break;
    case IR_MEASURE:
        ARCHIVE_ENUM(archive, "measure", &expression->measure, measures);
        break;
    }
    ARCHIVE_NODES(archive, "indices", &INDEX, &expression->indices);
    ARCHIVE_NODES(archive, "operands", &EXPRESSION, &expression->operands);
}

static const ArchiveType EXPRESSION = {"expressions", sizeof(IrExpression), walk_expression};

// Statements

static void walk_support(Archive *archive, void *structure) {
    static const char *const kinds[] = {
        [SUPPORT_INTERVAL] = "interval",
        [SUPPORT_COUNT] = "count",
        [SUPPORT_BOOLEAN] = "boolean",
        [SUPPORT_CLASSES] = "classes",
        [SUPPORT_SIMPLEX] = "simplex",
        [SUPPORT_POSITIVE_DEFINITE] = "positive-definite",
        [SUPPORT_CORRELATION_FACTOR] = "correlation_factor",
        [SUPPORT_COMPOSITION] = "composition",
    };
    IrSupport *support = structure;
    ARCHIVE_ENUM(archive, "kind", &support->kind, kinds);
    archive_node(archive, "lower", &EXPRESSION, &support->lower);
    archive_node(archive, "upper", &EXPRESSION, &support->upper);
}

static const ArchiveType SUPPORT = {"supports", sizeof(IrSupport), walk_support};

static void walk_note(Archive *archive, IrStatement *statement) {
    static const char *const kinds[] = {
        [NOTE_OBSERVATION] = "observation",
        [NOTE_SCORE] = "score",
        [NOTE_CLASS] = "class",
        [NOTE_START] = "start",
        [NOTE_COLLECTED] = "collected",
    };
    IrNote *note = &statement->note;
    ARCHIVE_ENUM(archive, "note", &note->kind, kinds);
    archive_size(archive, "position", &statement->position);
    archive_size(archive, "depth", &note->depth);
    archive_node(archive, "key", &EXPRESSION, &statement->key);
    if (note->kind == NOTE_OBSERVATION) {
        archive_struct(archive, "support", &SUPPORT, &statement->support);
        archive_size(archive, "batch_rank", &statement->batch_rank);
        archive_boolean(archive, "weighted", &note->is_weighted);
        archive_boolean(archive, "censored", &note->is_censored);
    } else if (note->kind == NOTE_CLASS) {
        archive_primitive(archive, "primitive", &statement->primitive);
    } else if (note->kind == NOTE_START) {
        archive_boolean(archive, "reversed", &statement->is_reversed);
    }
}

static void walk_statement(Archive *archive, void *structure) {
    static const char *const kinds[] = {
        [IR_DEFINE] = "define",   [IR_STACK] = "stack", [IR_TRANSFORM] = "transform",
        [IR_SCATTER] = "scatter", [IR_FOLD] = "fold",   [IR_SAMPLE] = "sample",
        [IR_OBSERVE] = "observe", [IR_SCORE] = "score", [IR_CALL] = "call",
        [IR_BRANCH] = "branch",   [IR_KEEP] = "keep",   [IR_DRAW] = "draw",
        [IR_NOTE] = "note",
    };
    IrStatement *statement = structure;
    ARCHIVE_ENUM(archive, "kind", &statement->kind, kinds);
    archive_span(archive, "span", &statement->span);
    archive_text(archive, "doc", &statement->doc);
    archive_text(archive, "label", &statement->label);
    archive_text(archive, "address", &statement->address);
    archive_node(archive, "variable", &VARIABLE, &statement->variable);
    ARCHIVE_NODES(archive, "indices", &INDEX, &statement->indices);
    archive_node(archive, "value", &EXPRESSION, &statement->value);
    ARCHIVE_NODES(archive, "values", &EXPRESSION, &statement->values);
    archive_node(archive, "law", &EXPRESSION, &statement->law);
    switch (statement->kind) {
    case IR_DEFINE:
    case IR_KEEP:
        break;
    case IR_STACK:
        archive_size(archive, "position", &statement->position);
        break;
    case IR_TRANSFORM:
        archive_primitive(archive, "primitive", &statement->primitive);
        break;
    case IR_SCATTER:
        archive_node(archive, "key", &EXPRESSION, &statement->key);
        break;
    case IR_FOLD:
        ARCHIVE_STRUCTS(archive, "body", &STATEMENT, &statement->body);
        archive_node(archive, "next", &VARIABLE, &statement->next);
        archive_boolean(archive, "?scan", &statement->is_scan);
        archive_boolean(archive, "?reversed", &statement->is_reversed);
        archive_boolean(archive, "?sums_out", &statement->sums_out);
        break;
    case IR_CALL:
        archive_size(archive, "callee", &statement->callee);
        break;
    case IR_BRANCH:
        ARCHIVE_STRUCTS(archive, "body", &STATEMENT, &statement->body);
        archive_size(archive, "position", &statement->position);
        break;
    case IR_NOTE:
        walk_note(archive, statement);
        break;
    case IR_SAMPLE:
    case IR_DRAW:
        archive_struct(archive, "support", &SUPPORT, &statement->support);
        archive_size(archive, "batch_rank", &statement->batch_rank);
        break;
    case IR_SCORE:
        archive_boolean(archive, "sums_out", &statement->sums_out);
        break;
    case IR_OBSERVE:
        archive_size(archive, "batch_rank", &statement->batch_rank);
        break;
    }
}

static const ArchiveType STATEMENT = {"statements", sizeof(IrStatement), walk_statement};

// Models

static void walk_extent(Archive *archive, void *structure) {
    IrExtent *extent = structure;
    archive_node(archive, "variable", &VARIABLE, &extent->variable);
    archive_node(archive, "input", &VARIABLE, &extent->input);
    archive_size(archive, "position", &extent->position);
    ARCHIVE_NODES(archive, "indexed_by", &VARIABLE, &extent->indexed_by);
    // ir_decode files it under that name.
    if (extent->variable == NULL || extent->variable->name == NULL) {
        archive_reject(archive);
    }
}

static const ArchiveType EXTENT = {"extents", sizeof(IrExtent), walk_extent};

static void walk_input(Archive *archive, void *structure) {
    IrInput *input = structure;
    archive_node(archive, "variable", &VARIABLE, &input->variable);
    archive_role(archive, &input->role);
    archive_boolean(archive, "shareable", &input->shareable);
    archive_struct(archive, "support", &SUPPORT, &input->support);
}

static const ArchiveType INPUT = {"inputs", sizeof(IrInput), walk_input};

static void walk_result(Archive *archive, void *structure) {
    IrResult *result = structure;
    archive_text(archive, "label", &result->label);
    archive_node(archive, "variable", &VARIABLE, &result->variable);
}

static const ArchiveType RESULT = {"results", sizeof(IrResult), walk_result};

// There are none before ir_prepare, and then one for each id.
static void walk_names(Archive *archive, const char *key, const char ***names, size_t id_count) {
    size_t count = *names != NULL ? id_count : 0;
    archive_texts(archive, key, names, &count);
    if (count != 0 && count != id_count) {
        archive_reject(archive);
    }
}

static void walk_model(Archive *archive, void *structure) {
    IrModel *model = structure;
    archive_text(archive, "name", &model->name);
    archive_text(archive, "doc", &model->doc);
    archive_span(archive, "span", &model->span);
    ARCHIVE_STRUCTS(archive, "extents", &EXTENT, &model->extents);
    ARCHIVE_STRUCTS(archive, "inputs", &INPUT, &model->inputs);
    ARCHIVE_STRUCTS(archive, "body", &STATEMENT, &model->body);
    ARCHIVE_STRUCTS(archive, "results", &RESULT, &model->results);
    ARCHIVE_NODES(archive, "saved", &VARIABLE, &model->saved);
    archive_id(archive, "variable_count", &model->variable_count);
    archive_id(archive, "index_count", &model->index_count);
    int64_t index_base = model->index_base;
    archive_integer(archive, "index_base", &index_base);
    if (archive_is_reading(archive)) {
        model->index_base = (int)index_base;
    }
    walk_names(archive, "variable_names", &model->variable_names, model->variable_count);
    walk_names(archive, "index_names", &model->index_names, model->index_count);
}

static const ArchiveType FUNCTION_MODEL = {"models", sizeof(IrModel), walk_model};

static void walk_function(Archive *archive, void *structure) {
    IrFunction *function = structure;
    archive_text(archive, "name", &function->name);
    archive_node(archive, "model", &FUNCTION_MODEL, &function->model);
    if (function->model == NULL) {
        archive_reject(archive);
    }
}

static const ArchiveType FUNCTION = {"functions", sizeof(IrFunction), walk_function};

static void walk_term(Archive *archive, void *structure) {
    archive_span(archive, "span", structure);
}

static const ArchiveType TERM = {"terms", sizeof(Span), walk_term};

static void walk_route(Archive *archive, void *structure) {
    IrRoute *route = structure;
    archive_text(archive, "name", &route->name);
    archive_size(archive, "caller", &route->caller);
    ARCHIVE_STRUCTS(archive, "terms", &TERM, &route->terms);
}

static const ArchiveType ROUTE = {"routes", sizeof(IrRoute), walk_route};

static void walk_entry(Archive *archive, void *structure) {
    IrModel *model = structure;
    walk_model(archive, model);
    archive_text(archive, "fingerprint", &model->fingerprint);
    for (size_t i = 0; i < IR_GENERATE_KIND_COUNT; i++) {
        archive_boolean(archive, ir_generate_name((IrGenerateKind)i), &model->generate.wants[i]);
    }
    ARCHIVE_STRUCTS(archive, "functions", &FUNCTION, &model->functions);
    ARCHIVE_STRUCTS(archive, "routes", &ROUTE, &model->routes);
}

static const ArchiveType MODEL = {"ir", sizeof(IrModel), walk_entry};

json_t *ir_to_json(const IrModel *model) {
    return archive_to_json(&MODEL, model);
}

Bytes ir_encode(Arena *arena, const IrModel *model, bool with_positions) {
    return archive_encode(arena, &MODEL, model, with_positions);
}

const IrModel *ir_decode(Arena *arena, Bytes record) {
    IrModel *model = (IrModel *)archive_decode(arena, &MODEL, record);
    if (model == NULL) {
        return NULL;
    }
    ir_map_extents(arena, model);
    ir_share_functions(model);
    VECTOR_EACH (function, &model->functions) {
        IrModel *own = (IrModel *)function->model;
        own->is_function = true;
        ir_map_extents(arena, own);
    }
    return model;
}
