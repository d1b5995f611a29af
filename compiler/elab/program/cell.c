#include "elab/program/cell.h"

#include "base/limits.h"

typedef struct {
    VECTOR(Diagnostic) held;
    bool has_errors, is_scanned;
} Cell;

static void find_cells(Declarations *declarations, const Syntax *syntax) {
    if (syntax == NULL) {
        return;
    }
    if (syntax_is_call_of(syntax, "scan") && syntax_count(syntax->call.arguments) > 0) {
        const Syntax *cell = syntax_head(syntax->call.arguments->items[0]);
        if (cell->kind == SYNTAX_NAME) {
            map_put(declarations->arena, &declarations->cells, cell->text,
                    ARENA_NEW(declarations->arena, Cell));
        }
    }
    for (size_t i = 0; i < syntax_child_count(syntax); i++) {
        find_cells(declarations, syntax_child(syntax, i));
    }
}

void cells_look_ahead(Declarations *declarations, const SyntaxFile *file) {
    SYNTAX_EACH (syntax, file->declarations) {
        if (syntax->kind == SYNTAX_DEFINE || syntax->kind == SYNTAX_MORPHISM) {
            find_cells(declarations, syntax);
        }
    }
}

bool cell_hold_errors(Declarations *declarations, const ProgramSymbol *symbol, size_t first) {
    Diagnostics *diagnostics = declarations->diagnostics;
    Cell *cell = map_get(&declarations->cells, symbol->name);
    // The limit has only one error in a module, on which every later failure relies.
    if (cell == NULL || declarations->inlined_size > LIMIT_INLINED_SIZE) {
        return false;
    }
    for (size_t i = first; i < diagnostics->list.count; i++) {
        Diagnostic diagnostic = diagnostics->list.items[i];
        VECTOR_PUSH(declarations->arena, &cell->held, diagnostic);
        diagnostics->error_count -= diagnostic.severity == SEVERITY_ERROR;
        cell->has_errors |= diagnostic.severity == SEVERITY_ERROR;
    }
    diagnostics->list.count = first;
    return cell->has_errors;
}

void cell_note_scanned(Declarations *declarations, const ProgramSymbol *symbol) {
    Cell *cell = map_get(&declarations->cells, symbol->name);
    if (cell != NULL) {
        cell->is_scanned = true;
    }
}

bool cell_release_errors(Declarations *declarations, const ProgramSymbol *symbol) {
    Cell *cell = map_get(&declarations->cells, symbol->name);
    if (cell == NULL) {
        return false;
    }
    VECTOR_EACH (diagnostic, &cell->held) {
        diagnostics_add(declarations->diagnostics, *diagnostic);
    }
    cell->held.count = 0;
    return cell->has_errors;
}

void cells_finish(Declarations *declarations) {
    // The step that scans a cell may be one that has failed.
    if (declarations->diagnostics->error_count > 0) {
        return;
    }
    VECTOR_EACH (name, &declarations->program_names) {
        const Cell *cell = map_get(&declarations->cells, *name);
        if (cell != NULL && !cell->is_scanned) {
            cell_release_errors(declarations, map_get(&declarations->programs, *name));
        }
    }
}

// Marginal cells

// The block whose latent the program returns first, or NULL.
static const Syntax *returned_block(const Syntax *program) {
    const char *returned = syntax_returned_name(program, 0)->text;
    SYNTAX_EACH (step, program->program.steps) {
        if (step->kind == SYNTAX_MARGINALIZE && text_equal(step->draw.pattern->text, returned)) {
            return step;
        }
    }
    return NULL;
}

bool cell_is_marginal(const Syntax *program) {
    return syntax_returned_count(program) == 1 && returned_block(program) != NULL;
}

static bool refuse_form(Resolver *resolver, Span span, const char *fault) {
    diagnose_error(resolver->diagnostics, span, "marginal-cell",
                   "`%s` returns the latent that it sums out, so %s", resolver->frame->symbol->name,
                   fault);
    resolver->program->is_halted = true;
    return false;
}

static bool is_plain_let(const Resolver *resolver, const Syntax *step) {
    return step->kind == SYNTAX_LET && !resolve_is_parse(resolver, step->binding.value);
}

static bool check_emissions(Resolver *resolver, const Syntax *block) {
    SYNTAX_EACH (step, block->draw.body) {
        if (step->kind != SYNTAX_OBSERVE && !is_plain_let(resolver, step)) {
            return refuse_form(resolver, step->span,
                               "its block may hold only `let` and `observe`, and this is neither");
        }
        if (step->kind == SYNTAX_OBSERVE &&
            (step->draw.annotation != NULL ||
             options_find(step->draw.options, "iid_over") != NULL)) {
            return refuse_form(resolver, step->span,
                               "it observes one value at each position, but this has a plate");
        }
    }
    return true;
}

bool cell_check_marginal(Resolver *resolver, const Steps *steps) {
    const Syntax *header = resolver->frame->symbol->syntax;
    const Syntax *block = returned_block(header);
    if (syntax_count(syntax_bare_parameters(header)) != 2) {
        return refuse_form(resolver, header->program.name->span,
                           "it needs two bare parameters, for the input and the state before");
    }
    bool is_past = false;
    SYNTAX_EACH (step, header->program.steps) {
        if (step != block && (is_past || !is_plain_let(resolver, step))) {
            return refuse_form(resolver, step->span,
                               is_past
                                   ? "its block must be its last step, but this follows"
                                   : "only `let` may come before its block, and this is not one");
        }
        is_past = step == block;
    }
    if (!check_emissions(resolver, block) || program_has_failed(resolver->program)) {
        return false;
    }
    const Step *last = steps->items[steps->count - 1];
    WrittenBlock *written = last->block;
    written->is_transition = true;
    return (text_equal(written->prior.family->name, "Categorical") &&
            written->prior.batch.rank == 0 && written->reduction == PRIMITIVE_LOGSUMEXP) ||
           refuse_form(resolver, last->span,
                       "its block must be over one Categorical, without `over` or another "
                       "`reduction`");
}

void cell_refuse_marginal(Diagnostics *diagnostics, const Syntax *name) {
    diagnose_error(diagnostics, name->span, "marginal-cell",
                   "`%s` returns the latent that it sums out, so it can only be the cell of a "
                   "`scan`",
                   name->text);
}
