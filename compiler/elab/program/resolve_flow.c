// What passes between links, and how it is cut and joined to suit their sides.
#include "elab/program/chain.h"

static int64_t coordinates(Side side) {
    return side_is_continuous(side) ? side_width(side) : 0;
}

Piece piece_of(Name *name, Side side) {
    return (Piece){name, side.count, .total = coordinates(side), .width = coordinates(side)};
}

Flow flow_of(Chain *chain, FlowKind kind, Piece piece) {
    Flow flow = {kind, .value = expression_of_name(chain->resolver, piece.name, chain->span)};
    VECTOR_PUSH(chain->resolver->arena, &flow.pieces, piece);
    return flow;
}

bool flow_take_names(Chain *chain, Flow *flow, Expressions values) {
    for (size_t i = 0; i < values.count; i++) {
        if (values.items[i]->name == NULL) {
            return false;
        }
        VECTOR_PUSH(chain->resolver->arena, &flow->pieces, (Piece){.name = values.items[i]->name});
    }
    return true;
}

bool flow_take_domain(Chain *chain, Flow *flow) {
    if (flow->pieces.count > 0) {
        return true;
    }
    Expressions factors = link_own_domain(chain->resolver, chain->span);
    return factors.count > 0 && flow_take_names(chain, flow, factors);
}

// How many of the step's arguments the first side takes: one for each factor, or else one in all.
// 0 if it must be told by widths.
static size_t count_own_arguments(const Flow *flow, Side side, Side rest) {
    size_t count = flow->pieces.count;
    if (flow->pieces.items[0].factors > 0) {
        return 0;
    }
    if (count == side.count + rest.count) {
        return side.count;
    }
    return count == 2 ? 1 : 0;
}

static bool size_sole_argument(Chain *chain, Flow *flow, Side side, Side rest) {
    Resolver *resolver = chain->resolver;
    if (flow->pieces.items[0].factors > 0) {
        return true;
    }
    Side whole = side;
    if (!side_append(resolver->program->declarations, chain->span, &whole, rest)) {
        return false;
    }
    if (flow->pieces.count > 1 || coordinates(whole) == 0) {
        diagnose_error(
            resolver->diagnostics, chain->span, "chain-input",
            "a `@` over `%s` needs an input for each side or for each factor, but has %zu",
            side_text(resolver->arena, whole), flow->pieces.count);
        return false;
    }
    *flow = flow_of(chain, flow->kind, piece_of(flow->pieces.items[0].name, whole));
    return true;
}

static bool split_by_widths(Chain *chain, const Flow *whole, Side side, Flow *part, Flow *rest) {
    Arena *arena = chain->resolver->arena;
    size_t next = 0;  // the first factor that no piece has reached
    int64_t owed = 0; // the coordinates before it that no piece has covered
    VECTOR_EACH (each, &whole->pieces) {
        Piece piece = *each;
        if (owed == 0 && next == side.count) {
            VECTOR_PUSH(arena, &rest->pieces, piece);
            continue;
        }
        while (owed < piece.width && next < side.count &&
               coordinates(side_slice(side, next, next + 1)) > 0) {
            owed += side.items[next++]->axis->size;
        }
        next += piece.total == 0 ? piece.factors : 0;
        if (next > side.count || (owed < piece.width && next < side.count)) {
            diagnose_error(chain->resolver->diagnostics, chain->span, "chain-input",
                           "a link needs `%s` by itself, but that is only a part of the one value "
                           "`%s`",
                           side_text(arena, side), piece.name->text);
            return false;
        }
        if (owed < piece.width) {
            Piece after = piece;
            after.start += owed;
            after.width -= owed;
            piece.width = owed;
            VECTOR_PUSH(arena, &rest->pieces, after);
        }
        owed -= piece.width;
        VECTOR_PUSH(arena, &part->pieces, piece);
    }
    return true;
}

bool flow_split(Chain *chain, Flow *flow, Side side, Side rest, Flow *part) {
    Flow whole = *flow;
    *part = *flow = (Flow){.kind = whole.kind};
    if (!flow_take_domain(chain, &whole)) {
        return false;
    }
    size_t count = count_own_arguments(&whole, side, rest);
    for (size_t i = 0; count > 0 && i < whole.pieces.count; i++) {
        Flow *taker = i < count ? part : flow;
        VECTOR_PUSH(chain->resolver->arena, &taker->pieces, whole.pieces.items[i]);
    }
    return count > 0 || (size_sole_argument(chain, &whole, side, rest) &&
                         split_by_widths(chain, &whole, side, part, flow));
}

static Expression *integer(Chain *chain, int64_t number) {
    Resolver *resolver = chain->resolver;
    return expression_of_literal(resolver,
                                 qiec_integer(resolver->program->builder, chain->span, number));
}

static Expression *piece_vector(Chain *chain, Piece piece) {
    Resolver *resolver = chain->resolver;
    Arena *arena = resolver->arena;
    Expression *whole =
        expression_fitted(resolver, expression_of_name(resolver, piece.name, chain->span),
                          (WrittenFit){vector_type(arena, qiec_axis_unnamed(arena, piece.total)),
                                       FIT_LINK, .what = "the input of a link"});
    if (piece.width == piece.total) {
        return whole;
    }
    Expression *operands[] = {whole, integer(chain, piece.start), integer(chain, piece.width)};
    return expression_of_builtin(resolver, "slice", (Expressions){operands, 3}, chain->span);
}

static Expressions read_pieces(Chain *chain, const Flow *flow, bool as_vectors) {
    Expressions values = {ARENA_ARRAY(chain->resolver->arena, Expression *, flow->pieces.count), 0};
    VECTOR_EACH (piece, &flow->pieces) {
        values.items[values.count++] =
            piece->width < piece->total || (as_vectors && piece->total > 0)
                ? piece_vector(chain, *piece)
                : expression_of_name(chain->resolver, piece->name, chain->span);
    }
    return values;
}

Expressions flow_inputs(Chain *chain, const Flow *flow) {
    return read_pieces(chain, flow, false);
}

Expression *flow_join(Chain *chain, const Flow *flow, const QiecType *type, const char *what) {
    Expressions parts = read_pieces(chain, flow, flow->pieces.count > 1);
    return expression_fitted(chain->resolver,
                             expression_joined(chain->resolver, parts, chain->span),
                             (WrittenFit){type, FIT_LINK, .what = what});
}
