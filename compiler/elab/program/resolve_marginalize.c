// A `marginalize` block: what its header means, and the scope of its body.
#include "elab/program/link.h"
#include "elab/program/resolve_law.h"

static bool resolve_reduction(Resolver *resolver, const Syntax *option, WrittenBlock *block) {
    block->reduction = PRIMITIVE_LOGSUMEXP;
    if (option == NULL) {
        return true;
    }
    if (!syntax_is_word(option, "logsumexp sum mean")) {
        diagnose_error(resolver->diagnostics, option->span, "option-value",
                       "`reduction` is one of `logsumexp`, `sum` and `mean`");
        return false;
    }
    return primitive_find(option->text, 1, ELEMENT_REAL, &block->reduction);
}

static bool has_atoms(const Family *family) {
    return text_among(family->name, "Categorical Bernoulli");
}

static bool refuse_family(Resolver *resolver, const Syntax *callee) {
    diagnose_error(resolver->diagnostics, callee->span, "marginalize-family",
                   "`marginalize` sums over a Categorical or a Bernoulli, and `%s` is neither; "
                   "`sample` it instead",
                   callee->text);
    return false;
}

static bool resolve_prior(Resolver *resolver, const Syntax *step, WrittenBlock *block) {
    const Syntax *callee = step->draw.callee;
    const Family *family = family_find(callee->text);
    if (resolve_find_morphism(resolver, callee->text) == NULL &&
        (family != NULL ? !has_atoms(family)
                        : law_is_combinator(callee->text) ||
                              resolve_find_program(resolver, callee->text) != NULL)) {
        return refuse_family(resolver, callee);
    }
    const Syntax *options = step->draw.options;
    QiecShape over = {0};
    if (!resolve_draw(resolver, step, &block->prior) ||
        !resolve_reduction(resolver, options_find(options, "reduction"), block) ||
        !resolve_axes(resolver, options_find(options, "over"), &over)) {
        return false;
    }
    if (block->prior.law != NULL || !has_atoms(block->prior.family)) {
        return refuse_family(resolver, callee);
    }
    WrittenDraw *prior = &block->prior;
    const QiecAxis *group = over.rank > 0 ? qiec_axis_product(resolver->arena, over) : NULL;
    if (over.rank > 0 && group == NULL) {
        diagnose_error(resolver->diagnostics, options->span, "object-size",
                       "the size of this product does not fit 64 bits");
        return false;
    }
    // On a Bernoulli the annotation gives the groups, unless `over` has given others.
    bool is_bernoulli = prior->family->support.kind == SUPPORT_BOOLEAN;
    block->classes = prior->annotation;
    if (is_bernoulli && prior->annotation != NULL &&
        (group == NULL || qiec_axis_same_extent(group, prior->annotation))) {
        group = group != NULL ? group : prior->annotation;
        block->classes = NULL;
    }
    block->written_group_rank = over.rank > 0 ? over.rank : 1;
    prior->has_axes = true;
    prior->batch = group != NULL ? qiec_shape_of(resolver->arena, group) : (QiecShape){0};
    return true;
}

// With no `over`, an annotation that an observation of the body repeats gives the groups.
static void read_annotation_as_group(Resolver *resolver, WrittenBlock *block) {
    if (block->prior.batch.rank > 0 || block->classes == NULL) {
        return;
    }
    VECTOR_EACH (step, &block->body) {
        const QiecAxis *rows =
            (*step)->kind == STEP_OBSERVE ? (*step)->observe->draw.annotation : NULL;
        if (rows != NULL && qiec_axis_same_object(rows, block->classes)) {
            block->prior.batch = qiec_shape_of(resolver->arena, block->classes);
            block->annotation_is_group = true;
            block->classes = NULL;
            return;
        }
    }
}

// Observed names are inputs and outlive the block, though its draws may not read them.
static void end_names(Resolver *resolver, size_t first) {
    size_t kept = first;
    for (size_t i = first; i < resolver->block_names.count; i++) {
        Name *name = resolver->block_names.items[i];
        name->has_ended = !name_is_input(name);
        name->in_block = resolver->place.in_block && !name->has_ended;
        if (name->in_block) {
            resolver->block_names.items[kept++] = name;
        }
    }
    resolver->block_names.count = kept;
}

void resolve_marginalize(Resolver *resolver, const Syntax *step) {
    WrittenBlock *block = ARENA_NEW(resolver->arena, WrittenBlock);
    bool resolved = resolve_prior(resolver, step, block);
    if (!resolve_nest(resolver, step->span)) {
        resolver->has_lost_binding = true;
        return;
    }
    Place outer = resolver->place;
    size_t first_name = resolver->block_names.count;
    resolver->place.steps = &block->body;
    resolver->place.in_block = true;

    Name *latent = resolve_bind(resolver, step->draw.pattern, NAME_LATENT);
    resolve_steps(resolver, step->draw.body);

    resolver->place = outer;
    resolver->nesting--;
    end_names(resolver, first_name);
    if (resolved) {
        read_annotation_as_group(resolver, block);
        Step *added = resolve_add_step(resolver, STEP_MARGINALIZE, step, latent);
        added->span.end = block->prior.span.end;
        added->block = block;
    } else {
        resolver->program->is_excused = true;
    }
}
