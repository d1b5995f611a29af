// A program as the cell of a scan. It is inlined with no prefix, and reads the names of the program
// that scans it.
#include "elab/program/cell.h"
#include "elab/program/chain.h"

// A scan's own entry or state takes the parameter's name. Anything else needs a binding.
static Name *pass_factor(Chain *chain, const Flow *part, const QiecType *type, const char *text) {
    Piece piece = part->pieces.items[0];
    if (part->pieces.count == 1 && piece.width == piece.total && piece.entry != NULL &&
        qiec_type_equal(piece.entry, type)) {
        piece.name->text = text;
        return piece.name;
    }
    Expression *value = flow_join(
        chain, part, type, text_format(chain->resolver->arena, "the argument for `%s`", text));
    return chain_add_value(chain, value, text)->name;
}

// Without parameters, a finite factor has its object's name only until a step takes that.
static bool name_factor(Chain *chain, Frame *frame, size_t position, const Object *factor,
                        const Flow *part) {
    Resolver *resolver = chain->resolver;
    const Syntax *header = frame->symbol->syntax;
    bool is_bare = syntax_bare_parameters(header) != NULL;
    if (!is_bare && factor->name == NULL) {
        return true;
    }
    const char *text = is_bare ? header->program.parameters->items[position]->text
                               : text_lower(resolver->arena, factor->name);
    if (map_get(&frame->names, text) != NULL || map_get(&frame->entries, text) != NULL) {
        diagnose_error(resolver->diagnostics, chain->span, "scan-cell",
                       "a cell needs a name for each factor of its domain, but `%s` has `%s` for "
                       "two; give it parameters, as in `%s(x, h)`",
                       frame->symbol->name, text, frame->symbol->name);
        return false;
    }
    const QiecType *type = resolve_factor_type(resolver, factor, chain->span);
    if (type != NULL) {
        map_put(resolver->arena,
                is_bare || factor->kind == OBJECT_REAL ? &frame->names : &frame->entries, text,
                pass_factor(chain, part, type, text));
    }
    return type != NULL;
}

static bool pass_domain(Chain *chain, Frame *frame, Side domain, Flow flow) {
    const Syntax *header = frame->symbol->syntax;
    bool passed = syntax_bare_parameters(header) == NULL ||
                  resolve_count_fits(chain->resolver, header->program.name, "argument",
                                     header->program.parameters->count, domain.count);
    for (size_t i = 0; passed && i < domain.count; i++) {
        Flow part;
        passed = flow_split(chain, &flow, side_slice(domain, i, i + 1),
                            side_slice(domain, i + 1, domain.count), &part) &&
                 name_factor(chain, frame, i, domain.items[i], &part);
    }
    return passed;
}

// What the cell observes as `text` is one entry of the scanning program's input.
static Name *observed_entry(Chain *chain, const Frame *frame, const char *text, Name *whole) {
    Resolver *resolver = chain->resolver;
    if (whole == NULL || whole->has_failed) {
        return NULL;
    }
    if (!name_is_input(whole)) {
        diagnose_error(resolver->diagnostics, chain->span, "observe-bound-name",
                       "the cell `%s` observes `%s`, which must be data, but a step binds it",
                       frame->symbol->name, whole->text);
        return NULL;
    }
    return scan_add_entry(resolver, whole, text, NULL);
}

// Without arguments, each typed parameter is the scanning program's name of that spelling.
static bool pass_typed(Chain *chain, Frame *frame, const Morphism *cell, const Map *observed) {
    Resolver *resolver = chain->resolver;
    const Syntax *parameters = syntax_typed_parameters(frame->symbol->syntax);
    for (size_t i = 0; i < syntax_count(parameters); i++) {
        const char *text = parameters->items[i]->pair.name->text;
        const Syntax *given = syntax_count(cell->program.arguments) > 0
                                  ? cell->program.arguments->items[i]
                                  : &(Syntax){SYNTAX_NAME, .span = chain->span, .text = text};
        Expression *value = resolve_draw_argument(resolver, given);
        if (value->kind == EXPRESSION_NAME && map_get(observed, text) != NULL) {
            value->name = observed_entry(chain, frame, text, value->name);
            if (value->name == NULL) {
                return false;
            }
        }
        resolve_pass_argument(resolver, frame, i, value);
    }
    return true;
}

static bool pass_data(Chain *chain, Frame *frame, const Morphism *cell) {
    Resolver *resolver = chain->resolver;
    Texts texts = frame->symbol->observed;
    if (program_takes_morphism(frame->symbol) &&
        !program_find_observed(resolver->program->declarations, frame->symbol, frame->statics,
                               resolver->nesting, &texts)) {
        return false;
    }
    Map observed = {0};
    VECTOR_EACH (text, &texts) {
        map_put(resolver->arena, &observed, *text, *text);
    }
    if (!pass_typed(chain, frame, cell, &observed)) {
        return false;
    }
    VECTOR_EACH (text, &texts) {
        if (map_get(&frame->names, *text) != NULL || map_get(&frame->entries, *text) != NULL) {
            continue;
        }
        Name *entry =
            observed_entry(chain, frame, *text, resolve_read(resolver, *text, chain->span));
        if (entry == NULL) {
            return false;
        }
        map_put(resolver->arena, &frame->entries, *text, entry);
    }
    return true;
}

// A cell whose state has several factors may return one value for each.
static Expression *resolve_next(Chain *chain, const Morphism *cell, const QiecType *state_type) {
    Resolver *resolver = chain->resolver;
    const Syntax *header = cell->program.symbol->syntax;
    size_t count = syntax_returned_count(header);
    if (count != 1 && count != cell->codomain.count) {
        diagnose_error(resolver->diagnostics, chain->span, "scan-state",
                       "the state of this scan is %s, but `%s` returns %zu values",
                       qiec_type_text(resolver->arena, state_type), cell->name, count);
        return NULL;
    }
    Expressions parts = {ARENA_ARRAY(resolver->arena, Expression *, count), count};
    for (size_t i = 0; i < count; i++) {
        const QiecType *type =
            count == 1 ? state_type : vector_type(resolver->arena, cell->codomain.items[i]->axis);
        Name *name = resolve_result(resolver, syntax_returned_name(header, i));
        const char *what = text_format(resolver->arena, "the state that `%s` returns", cell->name);
        parts.items[i] =
            expression_fitted(resolver, expression_of_name(resolver, name, chain->span),
                              (WrittenFit){type, FIT_EXACT, what, .is_state = true});
    }
    return expression_joined(resolver, parts, chain->span);
}

bool scan_inline_cell(Chain *chain, const Morphism *cell, Flow flow) {
    Resolver *resolver = chain->resolver;
    WrittenScan *scan = resolver->place.scan;
    const ProgramSymbol *symbol = cell->program.symbol;
    Frame *frame =
        ARENA_MAKE(resolver->arena, Frame, symbol, resolver->frame, cell->program.statics,
                   .prefix = "", .has_domain = true, .is_cell = true);
    cell_note_scanned(resolver->program->declarations, symbol);
    if (!pass_domain(chain, frame, cell->domain, flow) || !pass_data(chain, frame, cell)) {
        return false;
    }
    Map renamed = resolver->renamed;
    resolver->renamed = (Map){0};
    resolver->frame = frame;
    resolve_codomain(resolver);
    resolve_steps(resolver, symbol->syntax->program.steps);
    bool resolved = scan->is_marginal
                        ? cell_check_marginal(resolver, &scan->body)
                        : (scan->next = resolve_next(chain, cell, scan->state_type)) != NULL;
    resolver->frame = frame->caller;
    resolver->renamed = renamed;
    return resolved;
}
