// A module as text for people.
#include "qiec/printer.h"
#include "qiec/serial.h"

// Starts a declaration, whose variables have names of their own.
static Printer open_declaration(Buffer *out, const char *keyword, const char *name,
                                const char *doc) {
    Printer printer = {.out = out, .arena = out->arena};
    buffer_add(out, out->size > 0 ? "\n" : "");
    print_doc(&printer, doc, 0);
    buffer_format(out, "%s %s", keyword, name);
    return printer;
}

static void print_sort(Buffer *out, const QiecIndexSort *sort) {
    open_declaration(out, "index", sort->name, sort->doc);
    VECTOR_EACH (constructor, &sort->constructors) {
        buffer_format(out, " %c %s", constructor == sort->constructors.items ? '=' : '|',
                      constructor->name);
        for (size_t i = 0; i < constructor->arity; i++) {
            buffer_format(out, "%s%s%s", i > 0 ? ", " : "(", sort->name,
                          i + 1 == constructor->arity ? ")" : "");
        }
    }
    buffer_add(out, "\n");
}

static void print_signatures(const Printer *printer, const char *keyword,
                             QiecSignatures signatures) {
    print_text(printer, "\n");
    VECTOR_EACH (each, &signatures) {
        const QiecSignature *signature = *each;
        buffer_format(printer->out, "    %s%s", keyword, signature->name);
        print_telescope(printer, "[]", signature->binders);
        for (size_t i = 0; i < signature->parameters.count; i++) {
            buffer_format(printer->out, "%s%s%s", i > 0 ? ", " : "(",
                          qiec_type_text(printer->arena, signature->parameters.items[i]),
                          i + 1 == signature->parameters.count ? ")" : "");
        }
        buffer_format(printer->out, " : %s\n", qiec_type_text(printer->arena, signature->result));
    }
}

static void print_data(Buffer *out, const QiecData *data) {
    Printer printer = open_declaration(out, "family", data->name, data->doc);
    print_telescope(&printer, "[]", data->parameters);
    print_telescope(&printer, "()", data->indices);
    print_signatures(&printer, "constructor ", data->constructors);
}

static void print_effect(Buffer *out, const QiecEffect *effect) {
    Printer printer = open_declaration(out, "effect", effect->name, effect->doc);
    print_telescope(&printer, "[]", effect->parameters);
    print_signatures(&printer, "", effect->operations);
}

static void print_clause(Printer *printer, const QiecClause *clause) {
    buffer_format(printer->out, "    %s",
                  clause->operation != NULL ? clause->operation->name : "return");
    print_telescope(printer, "[]", clause->binders);
    print_binders(printer, clause->parameters);
    if (clause->operation != NULL) {
        buffer_format(printer->out, " resumes %s", qiec_grade_name(clause->grade));
    }
    print_text(printer, clause->block.result != NULL ? " =>\n" : "\n");
    if (clause->block.result != NULL) {
        print_block(printer, &clause->block, (size_t)2 * INDENT);
    }
}

static void print_handler(Buffer *out, const QiecHandler *handler) {
    Arena *arena = out->arena;
    Printer printer = open_declaration(out, "handler", handler->name, handler->doc);
    printer.labels = ARENA_ARRAY(arena, const char *, handler->slot_count);
    print_telescope(&printer, "[]", handler->binders);
    print_binders(&printer, handler->parameters);
    buffer_format(out, " for %s : %s -> %s %s%s%s%s",
                  qiec_interface_text(arena, handler->interface),
                  qiec_type_text(arena, handler->input), qiec_type_text(arena, handler->answer),
                  qiec_row_text(arena, handler->introduces), handler->is_partial ? " partial" : "",
                  handler->forwards ? " forwarding" : "", handler->is_foreign ? " foreign" : "");
    if (handler->provider != NULL) {
        buffer_format(out, " %s(%s)", handler->provider,
                      handler->provider_option != NULL ? handler->provider_option : "");
    }
    buffer_add(out, "\n");
    VECTOR_EACH (clause, &handler->clauses) {
        print_clause(&printer, clause);
    }
}

static void print_interface(Printer *printer, const QiecComputation *computation) {
    VECTOR_EACH (binder, &computation->binders) {
        if (binder->sort.kind != SORT_NAT) {
            buffer_format(printer->out, "    static %s : %s\n", binder->name,
                          qiec_sort_text(printer->arena, binder->sort));
        }
    }
    VECTOR_EACH (extent, &computation->extents) {
        print_axis(printer, "    extent ", extent->axis);
        for (size_t i = 0; i < extent->indexed_by.count; i++) {
            print_text(printer, i > 0 ? ", " : " indexed by ");
            print_variable(printer, extent->indexed_by.items[i]);
        }
        print_text(printer, "\n");
    }
    VECTOR_EACH (parameter, &computation->parameters) {
        print_binder(printer, "    input ", parameter->variable);
        buffer_format(printer->out, " (%s%s%s%s)\n", qiec_role_name(parameter->role),
                      parameter->in_header ? ", in the header" : "",
                      parameter->nonnegative ? ", not negative" : "",
                      parameter->shareable ? ", shareable" : "");
    }
}

static void print_results(Printer *printer, const QiecComputation *computation) {
    print_text(printer, "    return");
    for (size_t i = 0; i < computation->results.count; i++) {
        const QiecResult *result = &computation->results.items[i];
        print_text(printer, i > 0 ? ", " : " ");
        if (result->label != NULL) {
            buffer_format(printer->out, "%s: ", result->label);
        }
        print_variable(printer, result->variable);
    }
    print_text(printer, "\n");
}

static void print_computation(Buffer *out, const QiecComputation *computation) {
    Printer printer = open_declaration(out, "computation", computation->name, computation->doc);
    printer.labels = ARENA_ARRAY(out->arena, const char *, computation->slot_count);
    buffer_format(out, " : %s %s\n", qiec_type_text(out->arena, computation->result_type),
                  qiec_row_text(out->arena, computation->row));
    print_interface(&printer, computation);
    print_body(&printer, &computation->body, INDENT);
    print_results(&printer, computation);
}

void qiec_print(Buffer *out, const QiecModule *module) {
    VECTOR_EACH (instance, &module->instances) {
        buffer_format(out, "instance %s : %s\n", (*instance)->name,
                      qiec_interface_text(out->arena, (*instance)->interface));
    }
    VECTOR_EACH (sort, &module->sorts) {
        print_sort(out, *sort);
    }
    VECTOR_EACH (data, &module->families) {
        print_data(out, *data);
    }
    VECTOR_EACH (effect, &module->effects) {
        if (!(*effect)->is_prelude) {
            print_effect(out, *effect);
        }
    }
    VECTOR_EACH (handler, &module->handlers) {
        print_handler(out, *handler);
    }
    print_deductions(out, module);
    VECTOR_EACH (computation, &module->computations) {
        print_computation(out, *computation);
    }
    VECTOR_EACH (withheld, &module->withheld) {
        buffer_format(out, "\nwithheld %s: %s\n", withheld->name, withheld->reason);
    }
    if (module->default_entry != NULL) {
        buffer_format(out, "\nentry %s\n", module->default_entry->name);
    }
}
