// Terms as text: one a line, close to the source, with every plate written out.
#include <string.h>

#include "qiec/printer.h"

void print_doc(const Printer *printer, const char *doc, size_t indent) {
    for (const char *line = doc; line != NULL;) {
        const char *end = strchr(line, '\n');
        buffer_add_repeated(printer->out, ' ', indent);
        buffer_format(printer->out, "#! %.*s\n", (int)strcspn(line, "\n"), line);
        line = end != NULL ? end + 1 : NULL;
    }
}

static void print_draw(Printer *printer, const QiecDraw *draw) {
    print_text(printer, " <- ");
    print_family(printer, draw->family, draw->arguments);
    print_shape(printer, " batch=", qiec_shape_slice(draw->plate, 0, draw->batch_rank));
    print_shape(printer,
                " iid=", qiec_shape_slice(draw->plate, draw->batch_rank, draw->plate.rank));
    print_shape(printer, " event=", draw->event);
}

static void print_observe(Printer *printer, const QiecObserve *observe) {
    buffer_format(printer->out, "observe %s", observe->label);
    print_part(printer, " = ", observe->value);
    print_draw(printer, &observe->draw);
    print_part(printer, " trunc_lower=", observe->options.truncate_lower);
    print_part(printer, " trunc_upper=", observe->options.truncate_upper);
    print_part(printer, " cens=", observe->options.censor);
    print_part(printer, " cens_upper=", observe->options.censor_upper);
    print_part(printer, " weights=", observe->options.weights);
    if (observe->via.count > 0) {
        print_list(printer, " via=[", observe->via, "]");
    }
}

static void print_marginalize(Printer *printer, const QiecMarginalize *marginalize) {
    print_draw(printer, &marginalize->prior);
    print_axis(printer, " classes=", marginalize->classes);
    print_axis(printer, " group=", marginalize->group);
    print_part(printer, " outer_groups=", marginalize->outer_groups);
    buffer_format(printer->out, " reduction=%s", primitive_info(marginalize->reduction)->spelling);
}

static void print_scan(Printer *printer, const QiecScan *scan) {
    print_binder(printer, scan->is_marginal ? "marginal scan " : "scan ", scan->position);
    print_binder(printer, ", ", scan->state);
    print_part(printer, " from ", scan->first);
    print_text(printer, scan->is_reversed ? " reverse=true" : "");
    print_text(printer, scan->keeps_all ? " outputs=all" : "");
}

static void print_action(Printer *printer, const QiecTerm *term) {
    if (term->kind == TERM_CALL) {
        print_use(printer, term->call->callee->name, term->call->statics, term->call->arguments);
    } else if (term->kind == TERM_PERFORM) {
        buffer_format(printer->out, "perform %s.", term->instance->name);
        print_use(printer, term->request->operation->name, term->request->statics,
                  term->request->arguments);
    } else if (term->kind == TERM_IF) {
        print_part(printer, "if ", term->choice->condition);
    } else if (term->kind == TERM_CASE) {
        print_part(printer, "case ", term->match->value);
        print_text(printer, term->match->indices.count > 0 ? " motive " : " motive");
        print_telescope(printer, "()", term->match->indices);
        buffer_format(printer->out, " => %s", qiec_type_text(printer->arena, term->match->motive));
    } else if (term->kind == TERM_HANDLE) {
        buffer_format(printer->out, "handle %s with ", term->instance->name);
        print_use(printer, term->handle->handler->name, term->handle->statics,
                  term->handle->arguments);
    } else if (term->kind == TERM_WITH) {
        buffer_format(printer->out, "with instance %s : %s", term->instance->name,
                      qiec_interface_text(printer->arena, term->instance->interface));
    } else if (term->kind == TERM_DERIVE) {
        print_derive(printer, term);
    } else if (term->kind == TERM_SCAN) {
        print_scan(printer, term->scan);
    } else {
        print_part(printer, "resume(", term->resume->value);
        print_text(printer, ")");
        if (term->resume->parameters.count > 0) {
            print_list(printer, " with (", term->resume->parameters, ")");
        }
    }
}

void print_telescope(const Printer *printer, const char *brackets, QiecTelescope binders) {
    print_text(printer, qiec_telescope_text(printer->arena, brackets, binders));
}

void print_binders(Printer *printer, QiecVariables variables) {
    for (size_t i = 0; i < variables.count; i++) {
        print_binder(printer, i > 0 ? ", " : "(", variables.items[i]);
    }
    print_text(printer, variables.count > 0 ? ")" : "");
}

void print_block(Printer *printer, const QiecBlock *block, size_t indent) {
    print_body(printer, &block->body, indent);
    buffer_add_repeated(printer->out, ' ', indent);
    print_text(printer, "return ");
    print_variable(printer, block->result);
    print_text(printer, "\n");
}

// Each arm of a choice stands under a line that says when it is taken.
static void print_blocks(Printer *printer, const QiecTerm *term, size_t indent) {
    bool is_choice = term->kind == TERM_IF || term->kind == TERM_CASE;
    const QiecBlock *block;
    for (size_t i = 0; (block = qiec_term_block(term, i)) != NULL; i++) {
        buffer_add_repeated(printer->out, ' ', is_choice ? indent : 0);
        if (term->kind == TERM_CASE) {
            const QiecBranch *branch = &term->match->branches.items[i];
            print_text(printer, branch->constructor->name);
            print_telescope(printer, "[]", branch->binders);
            print_binders(printer, branch->fields);
            print_text(printer, " =>\n");
        } else if (term->kind == TERM_IF) {
            print_text(printer, i == 0 ? "then\n" : "else\n");
        }
        print_block(printer, block, indent + (is_choice ? INDENT : 0));
    }
}

static void print_term(Printer *printer, const QiecTerm *term) {
    switch (term->kind) {
    case TERM_LET:
    case TERM_SCORE:
        print_binder(printer, term->kind == TERM_LET ? "let " : "score ", term->variable);
        print_part(printer, " = ", term->value);
        break;
    case TERM_SAMPLE:
        print_binder(printer, "sample ", term->variable);
        print_draw(printer, term->sample);
        break;
    case TERM_OBSERVE:
        print_observe(printer, term->observe);
        break;
    case TERM_MARGINALIZE:
        print_binder(printer, "marginalize ", term->variable);
        print_marginalize(printer, term->marginalize);
        break;
    case TERM_CALL:
    case TERM_PERFORM:
    case TERM_IF:
    case TERM_CASE:
    case TERM_HANDLE:
    case TERM_WITH:
    case TERM_RESUME:
    case TERM_DERIVE:
    case TERM_SCAN:
        print_binder(printer, "let ", term->variable);
        print_text(printer, " <- ");
        print_action(printer, term);
        return;
    }
    if (term->instance != NULL) {
        buffer_format(printer->out, " @%s", term->instance->name);
    }
}

void print_body(Printer *printer, const QiecBody *body, size_t indent) {
    VECTOR_EACH (term, body) {
        print_doc(printer, term->kind != TERM_OBSERVE ? term->variable->doc : NULL, indent);
        buffer_add_repeated(printer->out, ' ', indent);
        print_term(printer, term);
        print_text(printer, "\n");
        if (term->kind == TERM_MARGINALIZE) {
            print_body(printer, &term->marginalize->body, indent + INDENT);
        }
        print_blocks(printer, term, indent + INDENT);
    }
}
