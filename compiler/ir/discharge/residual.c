// Writing the residual body, and naming values in it so that none is computed twice.
#include "ir/discharge/discharger.h"

void residual_emit(Discharger *work, QiecTerm term) {
    term.span = work->span;
    VECTOR_PUSH(work->builder.arena, work->region->output, term);
}

const QiecVariable *residual_temporary(Discharger *work, const char *name, const QiecType *type) {
    QiecVariable *variable = qiec_variable(&work->builder, work->span, name, type);
    variable->generated = true;
    return variable;
}

const QiecVariable *residual_variable(Discharger *work, const QiecVariable *source) {
    // Every computation has a `result`, so its own name tells the reader more.
    const char *name =
        source->generated && work->folds ? work->path.at.activation->chain.name : source->name;
    QiecVariable *variable =
        qiec_variable(&work->builder, source->span, name, scope_type(work, source->type));
    variable->doc = source->doc;
    variable->generated = source->generated;
    return variable;
}

void residual_refuse(Discharger *work, const QiecType *type) {
    work_refuse(work, "structured-value",
                "a generated model cannot compute with this %s while it runs; take it apart first, "
                "and use the numbers that it is made from",
                qiec_type_source(&work->scratch, type));
}

const QiecValue *residual_code(Discharger *work, const Known *known) {
    if (known->code != NULL) {
        return known->code;
    }
    residual_refuse(work, known->type);
    return qiec_reference(&work->builder, work->span,
                          residual_temporary(work, "refused", known->type));
}

QiecValues residual_codes(Discharger *work, Knowns knowns) {
    if (knowns.count == 0) {
        return (QiecValues){0};
    }
    const QiecValue **codes = ARENA_ARRAY(work->builder.arena, const QiecValue *, knowns.count);
    for (size_t i = 0; i < knowns.count; i++) {
        codes[i] = residual_code(work, knowns.items[i]);
    }
    return (QiecValues){codes, knowns.count};
}

static bool is_written_list(const Known *known) {
    return known->code != NULL && known->code->kind == VALUE_LIST;
}

// The rows of a list that is written out get no names, so that it stays one table.
static const Known *settle_parts(Discharger *work, const Known *known, const char *name) {
    bool is_row = known->kind == KNOWN_LIST && known->code != NULL && !is_written_list(known);
    if (known->is_settled || known->parts.count == 0 || is_row) {
        return known;
    }
    const Known **parts = ARENA_ARRAY(&work->scratch, const Known *, known->parts.count);
    for (size_t i = 0; i < known->parts.count; i++) {
        const Known *part = known->parts.items[i];
        parts[i] = is_written_list(known) && is_written_list(part)
                       ? settle_parts(work, part, name)
                       : residual_settle(work, part, name);
    }
    Known whole = *known;
    whole.parts.items = parts;
    return known_structure(work, whole);
}

// The variable is NULL if there is no code to name.
static const Known *named(Discharger *work, const Known *known, const QiecVariable *variable) {
    Known *settled = arena_copy(&work->scratch, known, 1, sizeof *known);
    settled->is_settled = true;
    if (variable != NULL) {
        residual_emit(work, (QiecTerm){TERM_LET, .variable = variable, .value = known->code});
        bool stays_constant = work->folds && known_is_constant(known);
        settled->code =
            stays_constant ? known->code : qiec_reference(&work->builder, work->span, variable);
    }
    return settled;
}

const Known *residual_settle(Discharger *work, const Known *known, const char *name) {
    if (known->is_settled) {
        return known;
    }
    known = settle_parts(work, known, name);
    return named(work, known,
                 known->code != NULL ? residual_temporary(work, name, known->type) : NULL);
}

void residual_bind(Discharger *work, const QiecVariable *variable, const Known *known) {
    bool is_outermost = scope_is_outermost(work);
    if (!known->is_settled || is_outermost || !work->folds) {
        known = settle_parts(work, known, variable->name);
        known = named(work, known,
                      known->code == NULL ? NULL
                      : is_outermost      ? variable
                                          : residual_variable(work, variable));
    }
    scope_write(work, variable, known);
}
