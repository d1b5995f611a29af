#include "qiec/serial_term.h"

#include <string.h>

static const ArchiveType VALUE;

// What a pointer of a value or term leads to, whose fields are walked as if they were its holder's.
static void *own_part(Archive *archive, void *field, size_t size) {
    void *part =
        archive_is_reading(archive) ? arena_allocate(archive_arena(archive), 1, size) : NULL;
    if (part != NULL) {
        memcpy(field, &part, sizeof part);
    }
    memcpy(&part, field, sizeof part);
    return part;
}

#define OWN_PART(archive, pointer) own_part(archive, &(pointer), sizeof *(pointer))

// Values

static void walk_variable(Archive *archive, void *structure) {
    QiecVariable *variable = structure;
    archive_name(archive, "name", &variable->name);
    archive_text(archive, "?doc", &variable->doc);
    archive_span(archive, "span", &variable->span);
    archive_node(archive, "type", &ARCHIVED_TYPE, &variable->type);
    archive_slot(archive, &variable->slot);
    archive_boolean(archive, "?generated", &variable->generated);
}

const ArchiveNamed ARCHIVED_VARIABLE = {{"variables", sizeof(QiecVariable), walk_variable},
                                        "variable",
                                        offsetof(QiecVariable, name),
                                        .is_local = true};

// It has a type of its own only where it sees its variable's under other names of axes.
static void walk_reference(Archive *archive, QiecValue *value) {
    archive_refer(archive, "variable", &ARCHIVED_VARIABLE, &value->variable);
    const QiecType *usual = value->variable != NULL ? value->variable->type : NULL;
    const QiecType *own = value->type != usual ? value->type : NULL;
    archive_node(archive, "?type", &ARCHIVED_TYPE, &own);
    if (archive_is_reading(archive)) {
        value->type = own != NULL ? own : usual;
    }
}

static void walk_construction(Archive *archive, QiecConstruction *construction) {
    archive_refer(archive, "constructor", &ARCHIVED_CONSTRUCTOR, &construction->constructor);
    archive_statics(archive, "?statics", &construction->statics);
}

static void walk_value(Archive *archive, void *structure) {
    static const char *const KINDS[] = {
        [VALUE_LITERAL] = "literal",     [VALUE_VARIABLE] = "variable",
        [VALUE_EXTENT] = "extent",       [VALUE_PRIMITIVE] = "primitive",
        [VALUE_SUBSCRIPT] = "subscript", [VALUE_LIST] = "list",
        [VALUE_TUPLE] = "tuple",         [VALUE_PROJECT] = "project",
        [VALUE_FACTOR] = "factor",       [VALUE_LET] = "let",
        [VALUE_FOLD] = "fold",           [VALUE_DISTRIBUTION] = "distribution",
        [VALUE_CONSTRUCT] = "construct",
    };
    QiecValue *value = structure;
    ARCHIVE_ENUM(archive, "kind", &value->kind, KINDS);
    archive_span(archive, "span", &value->span);
    if (value->kind != VALUE_VARIABLE) {
        archive_node(archive, "type", &ARCHIVED_TYPE, &value->type);
    }
    switch (value->kind) {
    case VALUE_LITERAL:
        if (value->type == NULL) {
            archive_reject(archive);
        } else {
            archive_literal(archive, value->type->element, &value->literal);
        }
        break;
    case VALUE_VARIABLE:
        walk_reference(archive, value);
        break;
    case VALUE_FACTOR:
    case VALUE_LET:
        archive_declare(archive, "binds", &ARCHIVED_VARIABLE, &value->variable);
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
        archive_declare(archive, "state", &ARCHIVED_VARIABLE, &value->fold.state);
        archive_declare(archive, "item", &ARCHIVED_VARIABLE, &value->fold.item);
        break;
    case VALUE_DISTRIBUTION:
        archive_family(archive, &value->family);
        break;
    case VALUE_CONSTRUCT:
        walk_construction(archive, OWN_PART(archive, value->construction));
        break;
    case VALUE_SUBSCRIPT:
    case VALUE_TUPLE:
        break;
    }
    ARCHIVE_NODES(archive, "?operands", &VALUE, &value->operands);
}

static const ArchiveType VALUE = {"values", sizeof(QiecValue), walk_value};

// The steps of programs

static void walk_draw(Archive *archive, void *structure) {
    QiecDraw *draw = structure;
    archive_family(archive, &draw->family);
    archive_span(archive, "span", &draw->span);
    ARCHIVE_NODES(archive, "arguments", &VALUE, &draw->arguments);
    archive_shape(archive, "?plate", &draw->plate);
    archive_size(archive, "?batch_rank", &draw->batch_rank);
    archive_shape(archive, "?event", &draw->event);
}

static const ArchiveType DRAW = {"draws", sizeof(QiecDraw), walk_draw};

static void walk_observe(Archive *archive, QiecObserve *observe) {
    archive_name(archive, "label", &observe->label);
    archive_node(archive, "value", &VALUE, &observe->value);
    archive_struct(archive, "draw", &DRAW, &observe->draw);
    archive_node(archive, "?truncate_lower", &VALUE, &observe->options.truncate_lower);
    archive_node(archive, "?truncate_upper", &VALUE, &observe->options.truncate_upper);
    archive_node(archive, "?censor", &VALUE, &observe->options.censor);
    archive_node(archive, "?censor_upper", &VALUE, &observe->options.censor_upper);
    archive_node(archive, "?weights", &VALUE, &observe->options.weights);
    ARCHIVE_NODES(archive, "?via", &VALUE, &observe->via);
}

static void walk_marginalize(Archive *archive, QiecMarginalize *marginalize) {
    archive_struct(archive, "draw", &DRAW, &marginalize->prior);
    archive_axis(archive, "classes", &marginalize->classes);
    archive_axis(archive, "?group", &marginalize->group);
    archive_primitive(archive, "reduction", &marginalize->reduction);
    archive_node(archive, "?outer_groups", &VALUE, &marginalize->outer_groups);
    ARCHIVE_STRUCTS(archive, "body", &ARCHIVED_TERM, &marginalize->body);
}

// The effect calculus

static void walk_use(Archive *archive, QiecStatics *statics, QiecValues *arguments) {
    archive_statics(archive, "?statics", statics);
    ARCHIVE_NODES(archive, "arguments", &VALUE, arguments);
}

static void walk_call(Archive *archive, QiecCall *call) {
    archive_refer(archive, "callee", &ARCHIVED_COMPUTATION, &call->callee);
    walk_use(archive, &call->statics, &call->arguments);
}

static void walk_request(Archive *archive, QiecRequest *request) {
    archive_refer(archive, "operation", &ARCHIVED_OPERATION, &request->operation);
    walk_use(archive, &request->statics, &request->arguments);
}

static void walk_block(Archive *archive, void *structure) {
    QiecBlock *block = structure;
    ARCHIVE_STRUCTS(archive, "body", &ARCHIVED_TERM, &block->body);
    archive_refer(archive, "result", &ARCHIVED_VARIABLE, &block->result);
}

const ArchiveType ARCHIVED_BLOCK = {"blocks", sizeof(QiecBlock), walk_block};

static void walk_if(Archive *archive, QiecIf *choice) {
    archive_node(archive, "condition", &VALUE, &choice->condition);
    archive_struct(archive, "then", &ARCHIVED_BLOCK, &choice->then);
    archive_struct(archive, "else", &ARCHIVED_BLOCK, &choice->otherwise);
}

static void walk_branch(Archive *archive, void *structure) {
    QiecBranch *branch = structure;
    archive_refer(archive, "constructor", &ARCHIVED_CONSTRUCTOR, &branch->constructor);
    archive_span(archive, "span", &branch->span);
    archive_telescope(archive, "?binders", &branch->binders);
    ARCHIVE_DECLARE_ALL(archive, "?fields", &ARCHIVED_VARIABLE, &branch->fields);
    archive_struct(archive, "block", &ARCHIVED_BLOCK, &branch->block);
}

static const ArchiveType BRANCH = {"branches", sizeof(QiecBranch), walk_branch};

static void walk_case(Archive *archive, QiecCase *match) {
    archive_node(archive, "value", &VALUE, &match->value);
    archive_telescope(archive, "?indices", &match->indices);
    archive_node(archive, "motive", &ARCHIVED_TYPE, &match->motive);
    ARCHIVE_STRUCTS(archive, "branches", &BRANCH, &match->branches);
}

static void walk_handle(Archive *archive, QiecHandle *handle) {
    archive_refer(archive, "handler", &ARCHIVED_HANDLER, &handle->handler);
    walk_use(archive, &handle->statics, &handle->arguments);
    archive_struct(archive, "block", &ARCHIVED_BLOCK, &handle->block);
}

static void walk_resume(Archive *archive, QiecResume *resume) {
    archive_node(archive, "value", &VALUE, &resume->value);
    ARCHIVE_NODES(archive, "?parameters", &VALUE, &resume->parameters);
}

static void walk_derive(Archive *archive, QiecDerive *derive) {
    archive_share(archive, "deduction", &ARCHIVED_DEDUCTION, &derive->deduction);
    archive_node(archive, "input", &VALUE, &derive->input);
    archive_node(archive, "?weights", &VALUE, &derive->weights);
    ARCHIVE_NODES(archive, "?given", &VALUE, &derive->given);
}

static void walk_scan(Archive *archive, QiecScan *scan) {
    archive_axis(archive, "time", &scan->time);
    archive_node(archive, "first", &VALUE, &scan->first);
    archive_declare(archive, "position", &ARCHIVED_VARIABLE, &scan->position);
    archive_declare(archive, "state", &ARCHIVED_VARIABLE, &scan->state);
    archive_boolean(archive, "?reversed", &scan->is_reversed);
    archive_boolean(archive, "?keeps_all", &scan->keeps_all);
    archive_boolean(archive, "?marginal", &scan->is_marginal);
    archive_struct(archive, "block", &ARCHIVED_BLOCK, &scan->block);
}

static void walk_instance_of(Archive *archive, QiecTerm *term) {
    bool has_none = term->kind == TERM_LET || term->kind == TERM_CALL || term->kind == TERM_IF ||
                    term->kind == TERM_CASE || term->kind == TERM_RESUME || term->kind == TERM_SCAN;
    if (term->kind == TERM_WITH) {
        archive_declare(archive, "declares", &ARCHIVED_INSTANCE, &term->instance);
    } else if (!has_none) {
        archive_refer(archive, term->kind == TERM_DERIVE ? "?instance" : "instance",
                      &ARCHIVED_INSTANCE, &term->instance);
    }
}

static void walk_term(Archive *archive, void *structure) {
    static const char *const KINDS[] = {
        [TERM_LET] = "let",
        [TERM_SAMPLE] = "sample",
        [TERM_OBSERVE] = "observe",
        [TERM_SCORE] = "score",
        [TERM_MARGINALIZE] = "marginalize",
        [TERM_CALL] = "call",
        [TERM_PERFORM] = "perform",
        [TERM_IF] = "if",
        [TERM_CASE] = "case",
        [TERM_HANDLE] = "handle",
        [TERM_WITH] = "with",
        [TERM_RESUME] = "resume",
        [TERM_DERIVE] = "derive",
        [TERM_SCAN] = "scan",
    };
    QiecTerm *term = structure;
    ARCHIVE_ENUM(archive, "kind", &term->kind, KINDS);
    archive_span(archive, "span", &term->span);
    if (term->kind != TERM_OBSERVE) {
        archive_declare(archive, "binds", &ARCHIVED_VARIABLE, &term->variable);
    }
    walk_instance_of(archive, term);
    switch (term->kind) {
    case TERM_LET:
    case TERM_SCORE:
        archive_node(archive, "value", &VALUE, &term->value);
        break;
    case TERM_SAMPLE:
        archive_struct(archive, "draw", &DRAW, OWN_PART(archive, term->sample));
        break;
    case TERM_OBSERVE:
        walk_observe(archive, OWN_PART(archive, term->observe));
        break;
    case TERM_MARGINALIZE:
        walk_marginalize(archive, OWN_PART(archive, term->marginalize));
        break;
    case TERM_CALL:
        walk_call(archive, OWN_PART(archive, term->call));
        break;
    case TERM_PERFORM:
        walk_request(archive, OWN_PART(archive, term->request));
        break;
    case TERM_IF:
        walk_if(archive, OWN_PART(archive, term->choice));
        break;
    case TERM_CASE:
        walk_case(archive, OWN_PART(archive, term->match));
        break;
    case TERM_HANDLE:
        walk_handle(archive, OWN_PART(archive, term->handle));
        break;
    case TERM_WITH:
        archive_struct(archive, "block", &ARCHIVED_BLOCK, OWN_PART(archive, term->scope));
        break;
    case TERM_RESUME:
        walk_resume(archive, OWN_PART(archive, term->resume));
        break;
    case TERM_DERIVE:
        walk_derive(archive, OWN_PART(archive, term->derive));
        break;
    case TERM_SCAN:
        walk_scan(archive, OWN_PART(archive, term->scan));
        break;
    }
}

const ArchiveType ARCHIVED_TERM = {"terms", sizeof(QiecTerm), walk_term};
