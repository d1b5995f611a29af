// The walk of a module, from which base/archive.h makes its record and its JSON.
// docs/internals/qiec.md describes the JSON, so a change that an older reader would misread needs a
// new version.
#include "qiec/serial.h"

#include <ctype.h>
#include <inttypes.h>

#include "qiec/serial_term.h"

static const char FORMAT[] = "qvrbuild-qiec";
enum { VERSION = 1 };

// Computations

static void walk_extent(Archive *archive, void *structure) {
    QiecExtent *extent = structure;
    archive_axis(archive, "axis", &extent->axis);
    ARCHIVE_REFER_ALL(archive, "?indexed_by", &ARCHIVED_VARIABLE, &extent->indexed_by);
}

static const ArchiveType EXTENT = {"extents", sizeof(QiecExtent), walk_extent};

static void walk_parameter(Archive *archive, void *structure) {
    QiecParameter *parameter = structure;
    archive_declare(archive, "binds", &ARCHIVED_VARIABLE, &parameter->variable);
    archive_role(archive, &parameter->role);
    archive_boolean(archive, "?in_header", &parameter->in_header);
    archive_boolean(archive, "?nonnegative", &parameter->nonnegative);
    archive_boolean(archive, "?shareable", &parameter->shareable);
}

static const ArchiveType PARAMETER = {"parameters", sizeof(QiecParameter), walk_parameter};

static void walk_result(Archive *archive, void *structure) {
    QiecResult *result = structure;
    archive_name(archive, "?label", &result->label);
    archive_refer(archive, "variable", &ARCHIVED_VARIABLE, &result->variable);
}

static const ArchiveType RESULT = {"results", sizeof(QiecResult), walk_result};

static void walk_computation(Archive *archive, void *structure) {
    static const char *const KINDS[] = {[COMPUTATION_PROGRAM] = "program",
                                        [COMPUTATION_DEFINED] = "computation",
                                        [COMPUTATION_HELPER] = "helper"};
    QiecComputation *computation = structure;
    archive_name(archive, "name", &computation->name);
    ARCHIVE_ENUM(archive, "kind", &computation->kind, KINDS);
    archive_text(archive, "?doc", &computation->doc);
    archive_span(archive, "span", &computation->span);
    archive_telescope(archive, "?binders", &computation->binders);
    ARCHIVE_STRUCTS(archive, "parameters", &PARAMETER, &computation->parameters);
    ARCHIVE_STRUCTS(archive, "?extents", &EXTENT, &computation->extents);
    archive_row(archive, "row", &computation->row);
    archive_node(archive, "result_type", &ARCHIVED_TYPE, &computation->result_type);
    ARCHIVE_STRUCTS(archive, "body", &ARCHIVED_TERM, &computation->body);
    ARCHIVE_STRUCTS(archive, "results", &RESULT, &computation->results);
    archive_end_scope(archive, &computation->slot_count);
}

const ArchiveNamed ARCHIVED_COMPUTATION = {
    {"computations", sizeof(QiecComputation), walk_computation},
    "computation",
    .name_offset = offsetof(QiecComputation, name)};

// Handlers

static void walk_foreign_clause(Archive *archive, void *structure) {
    QiecClause *clause = structure;
    archive_refer(archive, "?operation", &ARCHIVED_OPERATION, &clause->operation);
    ARCHIVE_CHOICE(archive, "resumes", &clause->grade, GRADE_OMEGA + 1,
                   qiec_grade_name(clause->grade));
    archive_span(archive, "span", &clause->span);
}

static void walk_clause(Archive *archive, void *structure) {
    QiecClause *clause = structure;
    walk_foreign_clause(archive, clause);
    archive_telescope(archive, "?binders", &clause->binders);
    ARCHIVE_DECLARE_ALL(archive, "parameters", &ARCHIVED_VARIABLE, &clause->parameters);
    archive_struct(archive, "block", &ARCHIVED_BLOCK, &clause->block);
}

static const ArchiveType FOREIGN_CLAUSE = {"clauses", sizeof(QiecClause), walk_foreign_clause};
static const ArchiveType CLAUSE = {"clauses", sizeof(QiecClause), walk_clause};

static void walk_handler(Archive *archive, void *structure) {
    QiecHandler *handler = structure;
    archive_name(archive, "name", &handler->name);
    archive_text(archive, "?doc", &handler->doc);
    archive_span(archive, "span", &handler->span);
    archive_telescope(archive, "?binders", &handler->binders);
    archive_interface(archive, &handler->interface);
    archive_node(archive, "input", &ARCHIVED_TYPE, &handler->input);
    archive_node(archive, "answer", &ARCHIVED_TYPE, &handler->answer);
    ARCHIVE_DECLARE_ALL(archive, "?parameters", &ARCHIVED_VARIABLE, &handler->parameters);
    archive_boolean(archive, "?partial", &handler->is_partial);
    archive_boolean(archive, "?forwards", &handler->forwards);
    archive_boolean(archive, "?foreign", &handler->is_foreign);
    archive_row(archive, "introduces", &handler->introduces);
    archive_text(archive, "?provider", &handler->provider);
    archive_text(archive, "?provider_option", &handler->provider_option);
    ARCHIVE_STRUCTS(archive, "clauses", handler->is_foreign ? &FOREIGN_CLAUSE : &CLAUSE,
                    &handler->clauses);
    archive_end_scope(archive, &handler->slot_count);
}

const ArchiveNamed ARCHIVED_HANDLER = {{"handlers", sizeof(QiecHandler), walk_handler},
                                       "handler",
                                       .name_offset = offsetof(QiecHandler, name)};

// Modules

static void walk_withheld(Archive *archive, void *structure) {
    QiecWithheld *withheld = structure;
    archive_name(archive, "name", &withheld->name);
    archive_span(archive, "span", &withheld->span);
    archive_text(archive, "reason", &withheld->reason);
}

static const ArchiveType WITHHELD = {"withheld", sizeof(QiecWithheld), walk_withheld};

static void walk_version(Archive *archive) {
    const char *format = archive_is_reading(archive) ? NULL : FORMAT;
    archive_text(archive, "?format", &format);
    if (!text_equal(format, FORMAT)) {
        archive_refuse(
            archive, "format", "dump-format",
            "wanted QVR source, or what `qvrbuild dump --stage qiec --json` prints for a "
            "valid module; found other JSON");
    }
    int64_t version = VERSION;
    archive_integer(archive, "version", &version);
    if (version != VERSION) {
        archive_refuse(archive, "version", "dump-version",
                       "wanted version %d of the JSON, found %" PRId64 "; dump the source again",
                       VERSION, version);
    }
}

static void walk_module(Archive *archive, void *structure) {
    QiecModule *module = structure;
    walk_version(archive);
    archive_refer(archive, "?entry", &ARCHIVED_COMPUTATION, &module->default_entry);
    archive_name(archive, "?withheld_entry", &module->default_withheld);
    archive_declarations(archive, module);
    ARCHIVE_DECLARE_ALL(archive, "handlers", &ARCHIVED_HANDLER, &module->handlers);
    ARCHIVE_DECLARE_ALL(archive, "computations", &ARCHIVED_COMPUTATION, &module->computations);
    ARCHIVE_STRUCTS(archive, "?withheld", &WITHHELD, &module->withheld);
}

static const ArchiveType MODULE = {"qiec", sizeof(QiecModule), walk_module};

json_t *qiec_to_json(const QiecModule *module) {
    return archive_to_document(&MODULE, module);
}

bool qiec_is_json(Bytes text) {
    size_t at = byte_order_mark_size(text);
    while (at < text.size && isspace((unsigned char)text.data[at])) {
        at++;
    }
    return at < text.size && text.data[at] == '{';
}

const QiecModule *qiec_from_json(Arena *arena, Bytes text, ArchiveSpans spans,
                                 Diagnostics *diagnostics) {
    return archive_from_document(arena, &MODULE, text, spans, diagnostics);
}

Bytes qiec_encode(Arena *arena, const QiecModule *module) {
    return archive_encode(arena, &MODULE, module, true);
}

Bytes qiec_encode_respelled(Arena *arena, const QiecModule *module, ArchiveRespeller *respell,
                            void *context) {
    return archive_encode_respelled(arena, &MODULE, module, respell, context);
}

const QiecModule *qiec_decode(Arena *arena, Bytes record) {
    return archive_decode(arena, &MODULE, record);
}
