// The walk of a module, from which base/archive.h makes its record and its JSON. Declarations may
// refer to one another in cycles, so all their headers come first, and what they hold comes after.
#include "qiec/serial.h"

#include "qiec/serial_deduction.h"

// These hold themselves.
static const ArchiveType VALUE, TERM, COMPUTATION, HANDLER;

// Values

static void walk_variable(Archive *archive, void *structure) {
    QiecVariable *variable = structure;
    archive_text(archive, "name", &variable->name);
    archive_text(archive, "doc", &variable->doc);
    archive_span(archive, "span", &variable->span);
    archive_node(archive, "type", &ARCHIVED_TYPE, &variable->type);
    archive_id(archive, "slot", &variable->slot);
    archive_boolean(archive, "generated", &variable->generated);
}

static const ArchiveType VARIABLE = {"variables", sizeof(QiecVariable), walk_variable};

static void walk_construction(Archive *archive, void *structure) {
    QiecConstruction *construction = structure;
    archive_node(archive, "constructor", &ARCHIVED_SIGNATURE, &construction->constructor);
    archive_statics(archive, "statics", &construction->statics);
}

static const ArchiveType CONSTRUCTION = {"constructions", sizeof(QiecConstruction),
                                         walk_construction};

static void walk_value(Archive *archive, void *structure) {
    static const char *const kinds[] = {
        [VALUE_LITERAL] = "literal",     [VALUE_VARIABLE] = "variable",
        [VALUE_EXTENT] = "extent",       [VALUE_PRIMITIVE] = "primitive",
        [VALUE_SUBSCRIPT] = "subscript", [VALUE_LIST] = "list",
        [VALUE_TUPLE] = "tuple",         [VALUE_PROJECT] = "project",
        [VALUE_FACTOR] = "factor",       [VALUE_LET] = "let",
        [VALUE_FOLD] = "fold",           [VALUE_DISTRIBUTION] = "distribution",
        [VALUE_CONSTRUCT] = "construct",
    };
    QiecValue *value = structure;
    ARCHIVE_ENUM(archive, "kind", &value->kind, kinds);
    archive_span(archive, "span", &value->span);
    archive_node(archive, "type", &ARCHIVED_TYPE, &value->type);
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
    case VALUE_CONSTRUCT:
        archive_node(archive, "construction", &CONSTRUCTION, &value->construction);
        break;
    case VALUE_SUBSCRIPT:
    case VALUE_TUPLE:
        break;
    }
    ARCHIVE_NODES(archive, "operands", &VALUE, &value->operands);
}

static const ArchiveType VALUE = {"values", sizeof(QiecValue), walk_value};

// Terms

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
    archive_statics(archive, "statics", &call->statics);
    ARCHIVE_NODES(archive, "arguments", &VALUE, &call->arguments);
}

static const ArchiveType CALL = {"calls", sizeof(QiecCall), walk_call};

static void walk_request(Archive *archive, void *structure) {
    QiecRequest *request = structure;
    archive_node(archive, "operation", &ARCHIVED_SIGNATURE, &request->operation);
    archive_statics(archive, "statics", &request->statics);
    ARCHIVE_NODES(archive, "arguments", &VALUE, &request->arguments);
}

static const ArchiveType REQUEST = {"requests", sizeof(QiecRequest), walk_request};

static void walk_block(Archive *archive, void *structure) {
    QiecBlock *block = structure;
    ARCHIVE_STRUCTS(archive, "body", &TERM, &block->body);
    archive_node(archive, "result", &VARIABLE, &block->result);
}

static const ArchiveType BLOCK = {"scopes", sizeof(QiecBlock), walk_block};

static void walk_if(Archive *archive, void *structure) {
    QiecIf *choice = structure;
    archive_node(archive, "condition", &VALUE, &choice->condition);
    archive_struct(archive, "then", &BLOCK, &choice->then);
    archive_struct(archive, "else", &BLOCK, &choice->otherwise);
}

static const ArchiveType IF = {"ifs", sizeof(QiecIf), walk_if};

static void walk_branch(Archive *archive, void *structure) {
    QiecBranch *branch = structure;
    archive_span(archive, "span", &branch->span);
    archive_node(archive, "constructor", &ARCHIVED_SIGNATURE, &branch->constructor);
    archive_telescope(archive, "binders", &branch->binders);
    ARCHIVE_NODES(archive, "fields", &VARIABLE, &branch->fields);
    archive_struct(archive, "block", &BLOCK, &branch->block);
}

static const ArchiveType BRANCH = {"branches", sizeof(QiecBranch), walk_branch};

static void walk_case(Archive *archive, void *structure) {
    QiecCase *match = structure;
    archive_node(archive, "value", &VALUE, &match->value);
    archive_telescope(archive, "indices", &match->indices);
    archive_node(archive, "motive", &ARCHIVED_TYPE, &match->motive);
    ARCHIVE_STRUCTS(archive, "branches", &BRANCH, &match->branches);
}

static const ArchiveType CASE = {"cases", sizeof(QiecCase), walk_case};

static void walk_handle(Archive *archive, void *structure) {
    QiecHandle *handle = structure;
    archive_node(archive, "handler", &HANDLER, &handle->handler);
    archive_statics(archive, "statics", &handle->statics);
    ARCHIVE_NODES(archive, "arguments", &VALUE, &handle->arguments);
    archive_struct(archive, "block", &BLOCK, &handle->block);
}

static const ArchiveType HANDLE = {"handles", sizeof(QiecHandle), walk_handle};

static void walk_resume(Archive *archive, void *structure) {
    QiecResume *resume = structure;
    archive_node(archive, "value", &VALUE, &resume->value);
    ARCHIVE_NODES(archive, "parameters", &VALUE, &resume->parameters);
}

static const ArchiveType RESUME = {"resumes", sizeof(QiecResume), walk_resume};

static void walk_derive(Archive *archive, void *structure) {
    QiecDerive *derive = structure;
    archive_node(archive, "deduction", &ARCHIVED_DEDUCTION, &derive->deduction);
    archive_node(archive, "input", &VALUE, &derive->input);
    archive_node(archive, "weights", &VALUE, &derive->weights);
    ARCHIVE_NODES(archive, "given", &VALUE, &derive->given);
}

static const ArchiveType DERIVE = {"derives", sizeof(QiecDerive), walk_derive};

static void walk_term(Archive *archive, void *structure) {
    static const char *const kinds[] = {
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
    };
    QiecTerm *term = structure;
    ARCHIVE_ENUM(archive, "kind", &term->kind, kinds);
    archive_span(archive, "span", &term->span);
    archive_node(archive, "variable", &VARIABLE, &term->variable);
    archive_node(archive, "instance", &ARCHIVED_INSTANCE, &term->instance);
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
    case TERM_PERFORM:
        archive_node(archive, "request", &REQUEST, &term->request);
        break;
    case TERM_IF:
        archive_node(archive, "if", &IF, &term->choice);
        break;
    case TERM_CASE:
        archive_node(archive, "case", &CASE, &term->match);
        break;
    case TERM_HANDLE:
        archive_node(archive, "handle", &HANDLE, &term->handle);
        break;
    case TERM_WITH:
        archive_node(archive, "scope", &BLOCK, &term->scope);
        break;
    case TERM_RESUME:
        archive_node(archive, "resume", &RESUME, &term->resume);
        break;
    case TERM_DERIVE:
        archive_node(archive, "derive", &DERIVE, &term->derive);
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
    static const char *const kinds[] = {[COMPUTATION_PROGRAM] = "program",
                                        [COMPUTATION_DEFINED] = "computation",
                                        [COMPUTATION_HELPER] = "helper"};
    QiecComputation *computation = structure;
    ARCHIVE_ENUM(archive, "kind", &computation->kind, kinds);
    archive_text(archive, "name", &computation->name);
    archive_text(archive, "doc", &computation->doc);
    archive_span(archive, "span", &computation->span);
    archive_telescope(archive, "binders", &computation->binders);
    ARCHIVE_STRUCTS(archive, "extents", &EXTENT, &computation->extents);
    ARCHIVE_STRUCTS(archive, "parameters", &PARAMETER, &computation->parameters);
    archive_row(archive, "row", &computation->row);
    archive_node(archive, "result_type", &ARCHIVED_TYPE, &computation->result_type);
}

static const ArchiveType COMPUTATION = {"computations", sizeof(QiecComputation), walk_computation};

static void walk_body(Archive *archive, void *structure) {
    QiecComputation *computation = structure;
    ARCHIVE_STRUCTS(archive, "body", &TERM, &computation->body);
    ARCHIVE_STRUCTS(archive, "results", &RESULT, &computation->results);
    archive_id(archive, "slot_count", &computation->slot_count);
}

static const ArchiveType BODY = {"bodies", sizeof(QiecComputation), walk_body};

// Handlers

static void walk_handler(Archive *archive, void *structure) {
    QiecHandler *handler = structure;
    archive_text(archive, "name", &handler->name);
    archive_text(archive, "doc", &handler->doc);
    archive_span(archive, "span", &handler->span);
    archive_telescope(archive, "binders", &handler->binders);
    archive_interface(archive, &handler->interface);
    archive_node(archive, "input", &ARCHIVED_TYPE, &handler->input);
    archive_node(archive, "answer", &ARCHIVED_TYPE, &handler->answer);
    ARCHIVE_NODES(archive, "parameters", &VARIABLE, &handler->parameters);
    archive_boolean(archive, "partial", &handler->is_partial);
    archive_boolean(archive, "forwards", &handler->forwards);
    archive_boolean(archive, "foreign", &handler->is_foreign);
    archive_row(archive, "introduces", &handler->introduces);
    archive_text(archive, "provider", &handler->provider);
    archive_text(archive, "provider_option", &handler->provider_option);
}

static const ArchiveType HANDLER = {"handlers", sizeof(QiecHandler), walk_handler};

static void walk_clause(Archive *archive, void *structure) {
    QiecClause *clause = structure;
    archive_span(archive, "span", &clause->span);
    archive_node(archive, "operation", &ARCHIVED_SIGNATURE, &clause->operation);
    ARCHIVE_CHOICE(archive, "resumes", &clause->grade, GRADE_OMEGA + 1,
                   qiec_grade_name(clause->grade));
    archive_telescope(archive, "binders", &clause->binders);
    ARCHIVE_NODES(archive, "parameters", &VARIABLE, &clause->parameters);
    archive_struct(archive, "block", &BLOCK, &clause->block);
}

static const ArchiveType CLAUSE = {"clauses", sizeof(QiecClause), walk_clause};

static void walk_clauses(Archive *archive, void *structure) {
    QiecHandler *handler = structure;
    ARCHIVE_STRUCTS(archive, "clauses", &CLAUSE, &handler->clauses);
    archive_id(archive, "slot_count", &handler->slot_count);
}

static const ArchiveType CLAUSES = {"clauses", sizeof(QiecHandler), walk_clauses};

// Modules

static void walk_withheld(Archive *archive, void *structure) {
    QiecWithheld *withheld = structure;
    archive_text(archive, "name", &withheld->name);
    archive_span(archive, "span", &withheld->span);
    archive_text(archive, "reason", &withheld->reason);
}

static const ArchiveType WITHHELD = {"withheld", sizeof(QiecWithheld), walk_withheld};

static void walk_module(Archive *archive, void *structure) {
    QiecModule *module = structure;
    archive_declarations(archive, module);
    ARCHIVE_NODES(archive, "handlers", &HANDLER, &module->handlers);
    ARCHIVE_NODES(archive, "computations", &COMPUTATION, &module->computations);
    ARCHIVE_CONTENTS(archive, "clauses", &CLAUSES, &module->handlers);
    ARCHIVE_CONTENTS(archive, "bodies", &BODY, &module->computations);
    ARCHIVE_STRUCTS(archive, "withheld", &WITHHELD, &module->withheld);
    archive_node(archive, "default_entry", &COMPUTATION, &module->default_entry);
    archive_text(archive, "default_withheld", &module->default_withheld);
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
