// The weights of a network. Each has one name in a program, however often it is used.
#include "elab/program/extent.h"
#include "elab/program/link.h"

typedef struct {
    Resolver *resolver;
    WrittenNetwork *written;
    Span span;
    bool has_failed;
} Listing;

// `columns` is NULL for a vector.
static void add_weight(Listing *listing, const char *part, QiecRole role, const QiecAxis *rows,
                       const QiecAxis *columns) {
    Resolver *resolver = listing->resolver;
    Arena *arena = resolver->arena;
    WrittenNetwork *written = listing->written;
    const Network *network = written->declared->network;
    const char *text = text_format(arena, "%s_param_%s", written->name, part);
    QiecShape shape = qiec_shape_of(arena, rows);
    shape = columns != NULL ? qiec_shape_join(arena, shape, qiec_shape_of(arena, columns)) : shape;
    Name *name =
        network->is_latent
            ? resolve_latent_weight(
                  resolver, (LatentWeight){text, written->name, shape, network->prior_scale},
                  listing->span)
            : resolve_implied_input(resolver, text, written->name, listing->span);
    listing->has_failed |= name == NULL;
    VECTOR_PUSH(arena, &written->weights,
                (WrittenWeight){expression_of_name(resolver, name, listing->span),
                                qiec_tensor_type(arena, ELEMENT_REAL, shape), role});
}

static void add_layer(Listing *listing, const char *prefix, const QiecAxis *outputs,
                      const QiecAxis *inputs) {
    Arena *arena = listing->resolver->arena;
    add_weight(listing, text_format(arena, "%sweight", prefix), ROLE_WEIGHT, outputs, inputs);
    add_weight(listing, text_format(arena, "%sbias", prefix), ROLE_BIAS, outputs, NULL);
}

static void list_weights(Listing *listing, const QiecAxis *inputs, const QiecAxis *outputs) {
    Arena *arena = listing->resolver->arena;
    const Network *network = listing->written->declared->network;
    switch (network->source) {
    case SOURCE_LINEAR:
    case SOURCE_MLP:
        for (size_t i = 0; i < network->hidden.count; i++) {
            const QiecAxis *hidden = qiec_axis_unnamed(arena, network->hidden.items[i]);
            add_layer(listing, text_format(arena, "layer%zu_", i), hidden, inputs);
            inputs = hidden;
        }
        add_layer(listing, "", outputs, inputs);
        break;
    case SOURCE_TABLE:
        add_weight(listing, "table", ROLE_TABLE, inputs, outputs);
        break;
    case SOURCE_IDENTITY:
        break;
    case SOURCE_POSITIONS:
        add_weight(listing, "positions", ROLE_WEIGHT, qiec_axis_unnamed(arena, network->positions),
                   inputs);
        break;
    case SOURCE_SELF_ATTENTION:
        add_layer(listing, "query_", outputs, inputs);
        add_layer(listing, "key_", outputs, inputs);
        add_layer(listing, "value_", outputs, inputs);
        add_layer(listing, "", outputs, qiec_axis_unnamed(arena, outputs->size));
        break;
    }
}

// The axis of a row of the side's coordinates, or NULL if it has none of a fixed width.
static const QiecAxis *row_axis(Arena *arena, Side side) {
    if (!side_is_continuous(side) || side_width(side) == 0) {
        return NULL;
    }
    return side.count == 1 ? side.items[0]->axis : qiec_axis_unnamed(arena, side_width(side));
}

// The axis of a function's value, or of one head.
static const QiecAxis *result_axis(Resolver *resolver, const Declared *declared) {
    const char *family = declared->family != NULL ? declared->family->name : NULL;
    if (text_equal(family, "Categorical")) {
        return extent_use(resolver->program, declared->codomain->axis);
    }
    return text_equal(family, "Bernoulli") ? qiec_axis_unnamed(resolver->arena, 1)
                                           : row_axis(resolver->arena, side_of(declared->codomain));
}

// The heads lie one after another.
static const QiecAxis *output_axis(Arena *arena, const Declared *declared, const QiecAxis *result) {
    int64_t heads = declared->family != NULL ? (int64_t)declared->family->parameter_count : 1;
    if (result == NULL || heads == 1) {
        return result;
    }
    return result->size <= INT64_MAX / heads ? qiec_axis_unnamed(arena, heads * result->size)
                                             : NULL;
}

// A copy that `stack` makes must not take the weights of a morphism that has its name.
static bool has_own_name(Resolver *resolver, Link link, const char *name) {
    const Morphism *namesake = morphism_find(resolver->program->declarations, name);
    if (namesake == NULL || namesake == link.morphism || !text_equal(namesake->name, name) ||
        text_equal(name, link.morphism->name)) {
        return true;
    }
    diagnose_error(resolver->diagnostics, link.span, "repeated-name",
                   "a copy of `%s` is called `%s`, as a declared morphism is; rename that one",
                   link.morphism->name, name);
    return false;
}

Expression *resolve_network(Resolver *resolver, Link link) {
    Arena *arena = resolver->arena;
    const Morphism *morphism = link.morphism;
    const Declared *declared = morphism->declared;
    WrittenNetwork *written = ARENA_MAKE(
        arena, WrittenNetwork, .declared = declared, .result = result_axis(resolver, declared),
        .name = text_format(arena, "%s%s", morphism->name, link.suffix != NULL ? link.suffix : ""));
    written->input = declared->network->source == SOURCE_TABLE
                         ? extent_use(resolver->program, declared->domain->axis)
                         : row_axis(arena, morphism->domain);
    const QiecAxis *outputs = output_axis(arena, declared, written->result);
    if (written->input == NULL || outputs == NULL) {
        diagnose_error(
            resolver->diagnostics, link.span, "morphism-side",
            written->input == NULL
                ? "a network reads one finite object, or continuous ones of a fixed "
                  "width, but `%s` is `%s`"
                : "the codomain has no fixed width for the network of `%s` to fill: `%s`",
            morphism->name, arrow_text(arena, morphism->domain, morphism->codomain));
        return NULL;
    }
    Expression *value = expression_make(resolver, EXPRESSION_NETWORK, link.span, 0);
    value->network = written;
    value->operands =
        link.inputs.count > 0 ? link.inputs : link_default_inputs(resolver, morphism, link.span);
    if (!has_own_name(resolver, link, written->name) ||
        !program_spend(resolver->program, link.span, declared->network->hidden.count + 1)) {
        return NULL;
    }
    Listing listing = {resolver, written, link.span, false};
    list_weights(&listing, written->input, outputs);
    return listing.has_failed ? NULL : value;
}
