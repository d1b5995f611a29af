// Draws through a declared morphism, with their plates, and calls of a learned function.
#include <string.h>

#include "elab/program/extent.h"
#include "elab/program/link.h"
#include "elab/program/resolve_law.h"

const Morphism *resolve_find_morphism(const Resolver *resolver, const char *text) {
    const Static *parameter = map_get(&resolver->frame->statics, text);
    return parameter != NULL ? parameter->morphism
                             : morphism_find(resolver->program->declarations, text);
}

static bool refuse_draw(Resolver *resolver, Link link) {
    const Morphism *morphism = link.morphism;
    const char *reason = "this is a tensor, which has no density";
    if (morphism->kind == MORPHISM_FUNCTION) {
        reason = text_format(resolver->arena,
                             "`%s` is a function; bind its value, as in `let y = %s(x)`",
                             morphism->name, morphism->name);
    } else if (morphism->kind == MORPHISM_PARAMETER) {
        reason = text_format(resolver->arena, "the parameter `%s` has no prior", morphism->name);
    } else if (morphism->kind == MORPHISM_KERNEL && morphism->declared->family != NULL) {
        reason = text_format(resolver->arena,
                             "no network gives the parameters of %s; give `%s` literal arguments",
                             morphism->declared->family->name, morphism->name);
    } else if (morphism_is_declared(morphism)) {
        reason = text_format(resolver->arena, "`%s` has no `~ Family`", morphism->name);
    }
    diagnose_error(resolver->diagnostics, link.span, "morphism-not-drawn",
                   "nothing can be drawn here: %s", reason);
    return false;
}

static bool read_learned(Resolver *resolver, Link link, WrittenDraw *draw) {
    draw->family = link.morphism->declared->family;
    draw->network = resolve_network(resolver, link);
    draw->arguments = ARENA_ARRAY(resolver->arena, Expression *, draw->family->parameter_count);
    for (size_t i = 0; i < draw->family->parameter_count; i++) {
        draw->arguments[i] = draw->network;
    }
    return draw->network != NULL;
}

// Each parameter is data, which is named after the site.
static bool read_structured(Resolver *resolver, Link link, WrittenDraw *draw) {
    const Family *family = link.morphism->declared->family;
    draw->family = family;
    draw->arguments = ARENA_ARRAY(resolver->arena, Expression *, family->parameter_count);
    for (size_t i = 0; i < family->parameter_count; i++) {
        const char *text =
            text_format(resolver->arena, "%s_%s", link.site, family->parameters[i].name);
        Name *name = resolve_implied_input(resolver, text, link.morphism->name, link.span);
        if (name == NULL) {
            return false;
        }
        draw->arguments[i] = expression_of_name(resolver, name, link.span);
    }
    return true;
}

static bool read_law(Resolver *resolver, Link link, WrittenDraw *draw) {
    const Morphism *morphism = link.morphism;
    if (morphism->kind > MORPHISM_EMBED) {
        return refuse_draw(resolver, link);
    }
    const Declared *declared = morphism->declared;
    if (declared->heads != NULL) {
        return read_learned(resolver, link, draw);
    }
    if (declared->kernel != NULL && declared->kernel->grid != NULL && link.inputs.count > 0) {
        diagnose_error(resolver->diagnostics, link.span, "argument-count",
                       "`%s` is a GP, which takes no arguments: its locations are the input `x`",
                       morphism->name);
        return false;
    }
    if (declared->kernel != NULL || declared->prior != NULL) {
        return resolve_declared_law(resolver, morphism, link.span, draw);
    }
    return declared->family != NULL &&
                   text_among(declared->family->name, "MultivariateNormal MatrixNormal")
               ? read_structured(resolver, link, draw)
               : refuse_draw(resolver, link);
}

// The event of a draw whose step gives none. Empty if it is left to the arguments.
static QiecShape own_event(Resolver *resolver, const Declared *declared, const WrittenDraw *draw) {
    Arena *arena = resolver->arena;
    size_t rank = strlen(draw->family->event);
    if (declared->over.rank > 0 || rank == 0) {
        return extent_use_all(resolver->program, declared->over);
    }
    if (declared->kernel != NULL && declared->kernel->grid != NULL) {
        return qiec_shape_of(arena, declared->kernel->grid);
    }
    if (draw->network != NULL) {
        return qiec_shape_of(arena, draw->network->network->result);
    }
    // A vector over a product is as long as its first factor, as upstream has it.
    QiecShape event = {0};
    VECTOR_EACH (factor, &declared->codomain->factors) {
        if ((*factor)->axis != NULL && (rank > 1 || event.rank == 0)) {
            event = qiec_shape_join(arena, event, qiec_shape_of(arena, (*factor)->axis));
        }
    }
    return event.rank == rank ? extent_use_all(resolver->program, event) : (QiecShape){0};
}

static bool gives_class(const Family *family) {
    return text_among(family->name, "Categorical Bernoulli");
}

// The axis along which a family of one number is drawn, to fill the codomain; or NULL.
static const QiecAxis *width_axis(Resolver *resolver, const Declared *declared,
                                  const WrittenDraw *draw) {
    if (draw->network != NULL) {
        return gives_class(draw->family) ? NULL : draw->network->network->result;
    }
    return declared->codomain->kind == OBJECT_REAL
               ? extent_use(resolver->program, declared->codomain->axis)
               : NULL;
}

static bool settle_own_plate(Resolver *resolver, Link link, const Syntax *step, WrittenDraw *draw) {
    Arena *arena = resolver->arena;
    const Declared *declared = link.morphism->declared;
    draw->event = own_event(resolver, declared, draw);
    draw->has_axes = draw->event.rank > 0 || draw->family->event[0] == '\0';
    const Syntax *annotation = step != NULL ? step->draw.annotation : NULL;
    if (draw->event.rank > 0 && annotation != NULL &&
        !resolve_names_axis(draw->event, draw->annotation)) {
        diagnose_error(resolver->diagnostics, annotation->span, "unused-annotation",
                       "`%s` draws one value over %s; for one at each element of this, use "
                       "`[iid_over=...]`",
                       link.morphism->name, qiec_shape_text(arena, draw->event));
        return false;
    }
    if (draw->event.rank > 0 || !draw->has_axes) {
        return true;
    }
    const QiecAxis *axes[] = {draw->annotation, width_axis(resolver, declared, draw)};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        if (axes[i] != NULL) {
            draw->batch = qiec_shape_join(arena, draw->batch, qiec_shape_of(arena, axes[i]));
        }
    }
    draw->has_axes = draw->batch.rank > 0;
    return true;
}

static void warn_of_unused_iid(Resolver *resolver, Link link, const WrittenDraw *draw) {
    QiecShape iid = link.morphism->declared->iid;
    for (size_t i = 0; i < iid.rank; i++) {
        if (!resolve_names_axis(draw->batch, iid.items[i])) {
            diagnose_warning(resolver->diagnostics, link.span, "option-ignored",
                             "the `iid` of `%s` adds no axis to a draw; for one value at each "
                             "element of %s, give the step `[iid_over=...]`",
                             link.morphism->name, qiec_axis_text(resolver->arena, iid.items[i]));
            return;
        }
    }
}

static bool settle_plate(Resolver *resolver, Link link, const Syntax *step, WrittenDraw *draw) {
    const Syntax *options = step != NULL ? step->draw.options : NULL;
    if (options_find(options, "over") == NULL && options_find(options, "iid_over") == NULL) {
        return settle_own_plate(resolver, link, step, draw);
    }
    if (!resolve_plate(resolver, step, draw)) {
        return false;
    }
    if (draw->event.rank == 0 && draw->family->event[0] != '\0') {
        draw->event = own_event(resolver, link.morphism->declared, draw);
    }
    return true;
}

bool link_draw(Resolver *resolver, Link link, const Syntax *step, WrittenDraw *draw) {
    *draw = (WrittenDraw){.span = link.span};
    if (!read_law(resolver, link, draw)) {
        return false;
    }
    draw->codomain = link.morphism->declared->codomain->axis;
    if (step != NULL && step->draw.annotation != NULL &&
        (draw->annotation = resolve_axis(resolver, step->draw.annotation)) == NULL) {
        return false;
    }
    // The plate of a block's prior is the block's group.
    if (step != NULL && step->kind == SYNTAX_MARGINALIZE) {
        return true;
    }
    if (!settle_plate(resolver, link, step, draw)) {
        return false;
    }
    warn_of_unused_iid(resolver, link, draw);
    return true;
}

bool link_reads_sequence(const Morphism *morphism) {
    return morphism->kind == MORPHISM_FUNCTION &&
           morphism->declared->network->source >= SOURCE_POSITIONS;
}

Expression *link_value(Resolver *resolver, Link link) {
    Expression *value = resolve_network(resolver, link);
    return value != NULL ? value : expression_failed(resolver, link.span);
}

Expression *link_call(Resolver *resolver, const Morphism *function, const Syntax *call) {
    const Syntax *name = call->call.name;
    if (resolver->binders != NULL) {
        diagnose_error(resolver->diagnostics, name->span, "function-under-binder",
                       "the learned function `%s` cannot be called inside a `factor` or a lambda; "
                       "bind its value in a `let` first",
                       name->text);
        return NULL;
    }
    if (!resolve_count_fits(resolver, name, "argument", function->domain.count,
                            syntax_count(call->call.arguments))) {
        return NULL;
    }
    Expression *value =
        resolve_network(resolver, (Link){.morphism = function,
                                         .inputs = resolve_values(resolver, call->call.arguments),
                                         .span = call->span});
    if (value != NULL) {
        value->network->is_call = true;
    }
    return value;
}
