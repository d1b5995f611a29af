// `scan`: its sequences, its first state, and the steps of one visit.
#include "elab/program/chain.h"

// In operations: its state, its position, its first state and its entries, each with a scope.
enum { SIZE_OF_A_SCAN = 16 };

static void lengthen(size_t *time_rank, size_t rank) {
    *time_rank = rank > *time_rank ? rank : *time_rank;
}

// The parameters of a posterior program have the types of its model's latents.
static bool can_gain_axes(const Resolver *resolver, const Name *name) {
    const Syntax *options = resolve_entry_frame(resolver)->symbol->syntax->program.options;
    return name_stands_for_factor(name) &&
           (name->kind == NAME_FREE || options_find(options, "posterior_of") == NULL);
}

void resolve_as_sequence(Resolver *resolver, Name *name, size_t time_rank) {
    if (name->whole != NULL || can_gain_axes(resolver, name)) {
        if (name->whole == NULL && name->time_rank == 0) {
            VECTOR_PUSH(resolver->arena, &resolver->program->scanned_domain, name);
        }
        lengthen(&name->time_rank, time_rank);
    }
    for (const Frame *frame = resolver->frame; frame != NULL; frame = frame->caller) {
        VECTOR_EACH (step, &frame->bare_arguments) {
            if ((*step)->name == name || (*step)->argument->value->name == name) {
                lengthen(&(*step)->argument->time_rank, time_rank);
            }
        }
    }
}

Name *scan_add_entry(Resolver *resolver, Name *whole, const char *text, const QiecType *type) {
    WrittenScan *scan = resolver->place.scan;
    Name *entry = ARENA_MAKE(resolver->arena, Name, name_is_input(whole) ? NAME_FREE : NAME_VALUE,
                             text, scan->span, .whole = whole, .scan = scan);
    VECTOR_PUSH(resolver->arena, &scan->entries, (WrittenEntry){entry, type});
    return entry;
}

// The type of one value of the side, or NULL. A program takes a space as one number, as it does
// anywhere.
static const QiecType *side_type(Resolver *resolver, Side side, const Morphism *reader, Span span) {
    Arena *arena = resolver->arena;
    if (side.count == 1 &&
        (side.items[0]->kind != OBJECT_SPACE || reader->kind == MORPHISM_PROGRAM)) {
        return resolve_factor_type(resolver, side.items[0], span);
    }
    if (!side_is_continuous(side) || side_width(side) == 0) {
        diagnose_error(resolver->diagnostics, span, "scan-cell",
                       "the input and the state of a scan are each one finite object, or "
                       "continuous ones of a fixed width, but one is `%s`",
                       side_text(arena, side));
        return NULL;
    }
    return qiec_tensor_type(arena, ELEMENT_REAL,
                            qiec_shape_of(arena, qiec_axis_unnamed(arena, side_width(side))));
}

// Makes what the step gives a sequence of the side that `reader` takes at each position.
static bool take_sequence(Chain *chain, Side side, const Morphism *reader, Flow *flow) {
    Resolver *resolver = chain->resolver;
    bool has_arguments = flow->pieces.count > 0;
    if (flow->kind == FLOW_VALUE) {
        diagnose_error(resolver->diagnostics, chain->span, "scan-sequence",
                       "a scan needs a sequence, but it is given the one value `%s`; only a scan "
                       "with `outputs=all` gives a sequence to the next link",
                       flow->pieces.items[0].name->text);
        return false;
    }
    if (flow->kind == FLOW_SEQUENCE || !flow_take_domain(chain, flow)) {
        return flow->kind == FLOW_SEQUENCE;
    }
    if (flow->pieces.count > 1) {
        diagnose_error(resolver->diagnostics, chain->span, "scan-sequence",
                       has_arguments ? "a scan runs over one sequence, but is given %zu"
                                     : "a scan runs over one sequence, but the program's domain "
                                       "has %zu factors; name one as the argument",
                       flow->pieces.count);
        return false;
    }
    Piece piece = flow->pieces.items[0];
    if (piece.factors == 0) {
        piece = piece_of(piece.name, side);
        piece.entry = side_type(resolver, side, reader, chain->span);
    } else {
        piece.entry = vector_type(resolver->arena, qiec_axis_unnamed(resolver->arena, piece.total));
    }
    *flow = flow_of(chain, FLOW_SEQUENCE, piece);
    return piece.entry != NULL;
}

static Expression *learned_start(Chain *chain, ChainLink link, const QiecType *type) {
    Resolver *resolver = chain->resolver;
    const char *cell = link.morphism->scan.cell_name;
    if (cell == NULL || type->element != ELEMENT_REAL) {
        diagnose_error(resolver->diagnostics, chain->span, "scan-init",
                       cell == NULL ? "`init=learned` is named after the cell, but this one has no "
                                      "name; `define` it first"
                                    : "`init=learned` needs a real state, but this one is a class");
        return NULL;
    }
    bool is_copied = link.morphism->parts.items[0]->kind != MORPHISM_PROGRAM;
    const char *text =
        text_format(resolver->arena, "%s%s_scan_init", cell, is_copied ? link.suffix : "");
    Name *name = resolve_implied_input(resolver, text, cell, chain->span);
    return name != NULL ? expression_of_name(resolver, name, chain->span) : NULL;
}

static Expression *named_start(Chain *chain, const char *text) {
    Resolver *resolver = chain->resolver;
    if (resolve_lookup(resolver, text) == NULL) {
        if (!resolver->has_lost_binding) {
            diagnose_error(resolver->diagnostics, chain->span, "scan-init",
                           "`init` must be `zeros`, `learned` or a name that is bound before this "
                           "step, but it is `%s`%s",
                           text, resolve_name_hint(resolver, text));
        }
        return NULL;
    }
    Name *name = resolve_read(resolver, text, chain->span);
    return name != NULL ? expression_of_name(resolver, name, chain->span) : NULL;
}

static bool resolve_start(Chain *chain, ChainLink link, WrittenScan *scan) {
    Resolver *resolver = chain->resolver;
    const Syntax *init = link.morphism->scan.init;
    if (init == NULL) {
        return true;
    }
    scan->is_learned = text_equal(init->text, "learned");
    Expression *start = scan->is_learned ? learned_start(chain, link, scan->state_type)
                                         : named_start(chain, init->text);
    if (start == NULL) {
        return false;
    }
    WrittenFit fit = {scan->state_type, FIT_SCALAR, "the first state of this scan",
                      .is_state = true};
    if (scan->is_marginal) {
        fit.type = vector_type(resolver->arena, scan->state_type->classes);
        fit.what = "the probabilities that this scan starts from";
    }
    scan->first = expression_fitted(resolver, start, fit);
    return true;
}

static bool may_sum_paths(Chain *chain, const Morphism *scan, bool is_whole_step) {
    const Syntax *init = scan->scan.init;
    const char *fault = NULL;
    if (!is_whole_step) {
        fault = "must be all that a step draws, but here it has other links";
    } else if (chain->resolver->place.in_block) {
        fault = "must be outside any `marginalize`, but this is inside one";
    } else if (scan->gives_sequence) {
        fault = "has no states to give, but this has `outputs=all`";
    } else if (init == NULL || text_equal(init->text, "learned")) {
        fault = "needs `init=p`, where `p` has the probabilities of the state before the first "
                "position, but this names none";
    } else if (scan->codomain.count > 1 || scan->codomain.items[0]->kind != OBJECT_FINITE) {
        fault = "needs a finite state, but the codomain of the cell is not one";
    }
    if (fault != NULL) {
        diagnose_error(chain->resolver->diagnostics, chain->span, "marginal-scan",
                       "`%s` sums out its state, so a scan of it %s", scan->parts.items[0]->name,
                       fault);
    }
    return fault == NULL;
}

static bool resolve_visit(Chain *chain, ChainLinks leading, ChainLink link, const char *label,
                          const Flow *sequences) {
    Resolver *resolver = chain->resolver;
    Arena *arena = resolver->arena;
    WrittenScan *scan = resolver->place.scan;
    const Morphism *cell = link.morphism->parts.items[0];
    Flow flow = {.kind = FLOW_VALUE};
    VECTOR_EACH (sequence, &sequences->pieces) {
        Piece piece = *sequence;
        piece.name =
            scan_add_entry(resolver, piece.name, text_format(arena, "%s$x_t", label), piece.entry);
        VECTOR_PUSH(arena, &flow.pieces, piece);
    }
    const char *input = text_format(arena, "%s$x_in", label);
    if (!chain_run(chain, leading, (Naming){input, input, .ends_step = false}, &flow)) {
        return false;
    }
    Piece state = piece_of(scan->state, cell->codomain);
    state.entry = scan->state_type;
    VECTOR_PUSH(arena, &flow.pieces, state);
    if (cell->kind == MORPHISM_PROGRAM) {
        return scan_inline_cell(chain, cell, flow);
    }
    if (!chain_run(chain, chain_links(arena, cell, link.suffix),
                   (Naming){label, label, .ends_step = false}, &flow)) {
        return false;
    }
    scan->next = flow_join(chain, &flow, scan->state_type, "the next state of this scan");
    return true;
}

static bool resolve_inside(Chain *chain, WrittenScan *scan, ChainLinks leading, ChainLink link,
                           const char *label, const Flow *sequences) {
    Resolver *resolver = chain->resolver;
    if (!program_spend(resolver->program, chain->span, SIZE_OF_A_SCAN) ||
        !resolve_nest(resolver, chain->span)) {
        return false;
    }
    Chain inside = *chain;
    inside.is_in_scan = true;
    resolver->place = (Place){.steps = &scan->body, .scan = scan};
    bool resolved = resolve_visit(&inside, leading, link, label, sequences);
    resolver->nesting--;
    VECTOR_EACH (entry, &scan->entries) {
        resolve_as_sequence(resolver, entry->name->whole, entry->name->time_rank + 1);
    }
    return resolved;
}

bool chain_scan(Chain *chain, ChainLinks leading, ChainLink link, const char *text,
                const char *label, Flow *flow) {
    Resolver *resolver = chain->resolver;
    const Morphism *morphism = link.morphism;
    const Morphism *cell = morphism->parts.items[0];
    WrittenScan *scan = ARENA_MAKE(
        resolver->arena, WrittenScan, .span = chain->span,
        .state = ARENA_MAKE(resolver->arena, Name, NAME_VALUE,
                            text_format(resolver->arena, "%s$h_prev", label), .span = chain->span),
        .is_reversed = morphism->scan.is_reversed, .keeps_all = morphism->gives_sequence,
        .is_marginal = cell->kind == MORPHISM_PROGRAM && cell->program.symbol->is_marginal_cell);
    bool is_whole_step = leading.count == 0 && flow->kind == FLOW_GIVEN &&
                         text_equal(text, chain->step->draw.pattern->text);
    const Morphism *reader = leading.count > 0 ? leading.items[0].morphism : cell;
    if ((scan->is_marginal && !may_sum_paths(chain, morphism, is_whole_step)) ||
        (scan->state_type = side_type(resolver, morphism->codomain, cell, chain->span)) == NULL) {
        return false;
    }
    Place place = resolver->place;
    resolve_leave_blocks(resolver);
    Place outside = resolver->place;
    bool resolved =
        take_sequence(chain, leading.count > 0 ? reader->domain : morphism->domain, reader, flow) &&
        resolve_start(chain, link, scan) && resolve_inside(chain, scan, leading, link, label, flow);
    resolver->place = outside;
    if (resolved) {
        Step *step = chain_add_step(chain, STEP_SCAN, text);
        step->scan = scan;
        step->name->is_summed_out = scan->is_marginal;
        resolver->program->has_scan = true;
        Piece states = piece_of(step->name, morphism->codomain);
        states.entry = scan->keeps_all ? scan->state_type : NULL;
        *flow = flow_of(chain, scan->keeps_all ? FLOW_SEQUENCE : FLOW_VALUE, states);
    }
    resolver->place = place;
    return resolved;
}
