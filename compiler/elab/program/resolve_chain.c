// Chains: `>>`, `repeat` and `stack` are laid out as a row of links, and each link becomes a step.
#include <string.h>

#include "elab/program/chain.h"

// Names grow with the depth of a branch, so this many bytes of one count as an operation.
enum { BYTES_OF_AN_OPERATION = 32 };

typedef VECTOR(ChainLink) LinkList;

bool morphism_is_chain(const Morphism *morphism) {
    return morphism != NULL && !morphism_is_declared(morphism) && morphism->rule == NULL;
}

static void lay_out(Arena *arena, const Morphism *morphism, const char *suffix, LinkList *links) {
    MorphismKind kind = morphism->kind;
    bool repeats = (kind == MORPHISM_REPEAT || kind == MORPHISM_STACK) && morphism->count > 0;
    if (morphism->rule != NULL || !(repeats || kind == MORPHISM_SEQUENCE)) {
        VECTOR_PUSH(arena, links, (ChainLink){morphism, suffix});
        return;
    }
    for (int64_t i = 0; i < (repeats ? morphism->count : 2); i++) {
        // Within a copy the first is numbered too, or it would be named as a copy of the original.
        bool is_copy =
            kind == MORPHISM_STACK && (i > 0 || (*suffix != '\0' && morphism->count > 1));
        lay_out(arena, morphism->parts.items[repeats ? 0 : i],
                is_copy ? text_format(arena, "_copy%lld%s", (long long)i, suffix) : suffix, links);
    }
}

ChainLinks chain_links(Arena *arena, const Morphism *morphism, const char *suffix) {
    LinkList links = {0};
    lay_out(arena, morphism, suffix, &links);
    return (ChainLinks){links.items, links.count};
}

// NULL past the limit.
static const char *number_name(Chain *chain, const char *stem, const char *word) {
    Resolver *resolver = chain->resolver;
    return program_spend(resolver->program, chain->span, strlen(stem) / BYTES_OF_AN_OPERATION)
               ? text_format(resolver->arena, "%s%s_%zu", stem, word, ++resolver->frame->link_count)
               : NULL;
}

Step *chain_add_step(Chain *chain, StepKind kind, const char *text) {
    Resolver *resolver = chain->resolver;
    const Syntax *step = chain->step;
    NameKind name_kind = kind == STEP_SAMPLE ? NAME_SITE : NAME_VALUE;
    if (!chain->is_in_scan && text_equal(text, step->draw.pattern->text)) {
        return resolve_add_step(resolver, kind, step,
                                resolve_bind(resolver, step->draw.pattern, name_kind));
    }
    Name *name =
        chain->is_in_scan
            ? ARENA_MAKE(resolver->arena, Name, name_kind, text, .span = chain->span)
            : resolve_bind(resolver, &(Syntax){.span = chain->span, .text = text}, name_kind);
    name->is_read = true;
    return resolve_add_step(resolver, kind, &(Syntax){.span = step->span}, name);
}

Step *chain_add_value(Chain *chain, Expression *value, const char *text) {
    Step *step = chain_add_step(chain, STEP_LET, text);
    step->value = value;
    return step;
}

// Single links

static bool may_be_link(Chain *chain, const Morphism *morphism, const Flow *flow) {
    Diagnostics *diagnostics = chain->resolver->diagnostics;
    const char *name = morphism->name;
    if (morphism->kind == MORPHISM_PROGRAM) {
        diagnose_error(diagnostics, chain->span, "chain-link",
                       "a link must be a kernel or a function, but `%s` is a program; draw from it "
                       "in a step of its own, or make it the cell of a `scan`",
                       name);
    } else if (morphism->kind == MORPHISM_REPEAT && morphism->rule == NULL) {
        diagnose_error(diagnostics, chain->span, "chain-link",
                       "a `repeat` that is drawn needs a count, but one in `%s` has none",
                       chain->step->draw.callee->text);
    } else if (link_reads_sequence(morphism)) {
        diagnose_error(diagnostics, chain->span, "chain-link",
                       "a link reads one value, but `%s` reads a whole sequence; apply it in a "
                       "`let`",
                       name);
    } else if (flow->kind == FLOW_SEQUENCE) {
        diagnose_error(diagnostics, chain->span, "scan-sequence",
                       "only a scan, with the links that lead to it, may follow `outputs=all`, but "
                       "no scan comes after `%s`",
                       name != NULL ? name : "...");
    } else {
        return true;
    }
    return false;
}

// The first of the flow's names that an open block binds, or NULL.
static const Name *name_in_block(const Resolver *resolver, const Flow *flow) {
    for (size_t i = 0; resolver->place.in_block && i < flow->pieces.count; i++) {
        if (flow->pieces.items[i].name->in_block) {
            return flow->pieces.items[i].name;
        }
    }
    return NULL;
}

static bool may_leave_block(Chain *chain, const Flow *flow) {
    const Name *bound = name_in_block(chain->resolver, flow);
    if (bound != NULL) {
        resolve_refuse_block_name(chain->resolver, bound->text, chain->span);
    }
    return bound == NULL;
}

static Step *add_draw(Chain *chain, Link link, const char *text, bool ends_step) {
    WrittenDraw *draw = ARENA_NEW(chain->resolver->arena, WrittenDraw);
    if (!link_draw(chain->resolver, link, ends_step ? chain->step : NULL, draw)) {
        return NULL;
    }
    Step *step = chain_add_step(chain, STEP_SAMPLE, text);
    step->sample = draw;
    return step;
}

// A function stays in a block only if it must, so that a later link may still draw from its value.
static bool run_single(Chain *chain, ChainLink single, const char *text, bool ends_step,
                       Flow *flow) {
    Resolver *resolver = chain->resolver;
    const Morphism *morphism = single.morphism;
    if (!may_be_link(chain, morphism, flow)) {
        return false;
    }
    Link link = {morphism, single.suffix, flow_inputs(chain, flow),
                 chain->is_in_scan ? text : resolve_renamed(resolver, resolver->frame, text),
                 chain->span};
    if (ends_step && chain->step->kind == SYNTAX_OBSERVE) {
        WrittenObserve *observe = ARENA_NEW(resolver->arena, WrittenObserve);
        return link_draw(resolver, link, chain->step, &observe->draw) &&
               resolve_observation(resolver, chain->step, observe);
    }
    bool is_function = morphism->kind == MORPHISM_FUNCTION;
    if (!is_function && !may_leave_block(chain, flow)) {
        return false;
    }
    Place place = resolver->place;
    if (name_in_block(resolver, flow) == NULL) {
        resolve_leave_blocks(resolver);
    }
    const Step *step = is_function ? chain_add_value(chain, link_value(resolver, link), text)
                                   : add_draw(chain, link, text, ends_step);
    resolver->place = place;
    if (step != NULL) {
        *flow = flow_of(chain, FLOW_VALUE, piece_of(step->name, morphism->codomain));
    }
    return step != NULL;
}

// `fan` and `@`

static bool run_branch(Chain *chain, ChainLink parallel, size_t position, const char *text,
                       Flow *flow) {
    Arena *arena = chain->resolver->arena;
    Naming naming = {.stem = text_format(arena, "%s_par_%zu", text, position)};
    naming.end = number_name(chain, naming.stem, "");
    return naming.end != NULL &&
           chain_run(chain,
                     chain_links(arena, parallel.morphism->parts.items[position], parallel.suffix),
                     naming, flow);
}

static bool run_branches(Chain *chain, ChainLink parallel, const char *text, Flow *flow) {
    Resolver *resolver = chain->resolver;
    MorphismList branches = parallel.morphism->parts;
    bool is_product = parallel.morphism->kind == MORPHISM_PRODUCT;
    Flow first = *flow;
    if (is_product &&
        !flow_split(chain, flow, branches.items[0]->domain, branches.items[1]->domain, &first)) {
        return false;
    }
    Flow joined = {.value =
                       expression_make(resolver, EXPRESSION_BUNDLE, chain->span, branches.count)};
    for (size_t i = 0; i < branches.count; i++) {
        Flow branch = i == 0 ? first : *flow;
        if (!run_branch(chain, parallel, i, text, &branch)) {
            return false;
        }
        if (i > 0 && branch.kind != joined.kind) {
            diagnose_error(resolver->diagnostics, chain->span, "fan-sequences",
                           "either both sides of a `@` give sequences, or neither does");
            return false;
        }
        joined.kind = branch.kind;
        joined.value->operands.items[i] = branch.value;
        VECTOR_EACH (piece, &branch.pieces) {
            VECTOR_PUSH(resolver->arena, &joined.pieces, *piece);
        }
    }
    if (joined.kind == FLOW_SEQUENCE) {
        joined.value = expression_make(resolver, EXPRESSION_ZIP, chain->span, 0);
        joined.value->operands = flow_inputs(chain, &joined);
    }
    *flow = joined;
    return true;
}

static bool run_parallel(Chain *chain, ChainLink parallel, const char *text, bool ends_step,
                         Flow *flow) {
    Resolver *resolver = chain->resolver;
    if (!resolve_nest(resolver, chain->span)) {
        return false;
    }
    bool ran = run_branches(chain, parallel, text, flow);
    resolver->nesting--;
    if (ran && ends_step) {
        Place place = resolver->place;
        if (name_in_block(resolver, flow) == NULL) {
            resolve_leave_blocks(resolver);
        }
        chain_add_value(chain, flow->value, text);
        resolver->place = place;
    }
    return ran;
}

// Rows of links

static bool is_parallel(const Morphism *morphism) {
    return morphism_is_chain(morphism) &&
           (morphism->kind == MORPHISM_FAN || morphism->kind == MORPHISM_PRODUCT);
}

static bool run_scan(Chain *chain, ChainLinks leading, ChainLink link, const char *text,
                     Flow *flow) {
    Resolver *resolver = chain->resolver;
    const char *bound = chain->step->draw.pattern->text;
    const char *label =
        text_equal(text, bound) ? bound : text_format(resolver->arena, "%s$%s", bound, text);
    return may_leave_block(chain, flow) &&
           chain_scan(chain, leading, link, text, resolve_renamed(resolver, resolver->frame, label),
                      flow);
}

// The position of the first link from `start` on that is or holds a scan; or their count.
static size_t next_scanning(ChainLinks links, size_t start) {
    while (start < links.count && !links.items[start].morphism->has_scan) {
        start++;
    }
    return start;
}

static bool run_link(Chain *chain, ChainLinks leading, ChainLink link, const char *text,
                     bool ends_step, Flow *flow) {
    if (link.morphism->kind == MORPHISM_SCAN) {
        return run_scan(chain, leading, link, text, flow);
    }
    return is_parallel(link.morphism) ? run_parallel(chain, link, text, ends_step, flow)
                                      : run_single(chain, link, text, ends_step, flow);
}

bool chain_run(Chain *chain, ChainLinks links, Naming naming, Flow *flow) {
    size_t scanning = next_scanning(links, 0);
    for (size_t i = 0; i < links.count; i++) {
        scanning = scanning < i ? next_scanning(links, i) : scanning;
        ChainLinks leading = {links.items + i, 0};
        if (scanning < links.count && links.items[scanning].morphism->kind == MORPHISM_SCAN) {
            leading.count = scanning - i;
            i = scanning;
        }
        ChainLink link = links.items[i];
        bool is_last = i + 1 == links.count;
        bool ends_step = is_last && naming.ends_step;
        const char *text = is_last ? naming.end : number_name(chain, naming.stem, "_chain");
        if (text == NULL || !run_link(chain, leading, link, text, ends_step, flow)) {
            return false;
        }
    }
    return true;
}

// Only a draw has axes, or a density to observe under.
static bool end_suits_step(Chain *chain, const Morphism *last) {
    const Syntax *step = chain->step;
    const char *noun = last->kind == MORPHISM_SCAN       ? "a scan"
                       : last->kind == MORPHISM_FUNCTION ? "a function"
                       : is_parallel(last)               ? "branches"
                                                         : NULL;
    const Syntax *extra = step->kind == SYNTAX_OBSERVE    ? step->draw.callee
                          : step->draw.annotation != NULL ? step->draw.annotation
                                                          : step->draw.options;
    if (noun != NULL && extra != NULL) {
        diagnose_error(chain->resolver->diagnostics, extra->span, "chain-end",
                       "%s a chain that ends in a kernel, but `%s` ends in %s",
                       step->kind == SYNTAX_OBSERVE ? "`observe` needs"
                                                    : "an annotation or an option needs",
                       step->draw.callee->text, noun);
    }
    return noun == NULL || extra == NULL;
}

static bool run_step(Chain *chain, const Morphism *morphism) {
    Resolver *resolver = chain->resolver;
    Flow flow = {.kind = FLOW_GIVEN};
    Expressions arguments = {0};
    if (!resolve_step_form(resolver, chain->step) ||
        !program_spend(resolver->program, chain->span, morphism->size) ||
        !link_arguments(resolver, chain->step, &arguments) ||
        !flow_take_names(chain, &flow, arguments)) {
        return false;
    }
    const char *text = chain->step->draw.pattern->text;
    ChainLinks links = chain_links(resolver->arena, morphism, "");
    return end_suits_step(chain, links.items[links.count - 1].morphism) &&
           chain_run(chain, links, (Naming){text, text, .ends_step = true}, &flow);
}

void resolve_chain(Resolver *resolver, const Syntax *step, const Morphism *morphism) {
    Chain chain = {resolver, step,
                   .span = span_join(step->draw.pattern->span, step->draw.callee->span)};
    if (!run_step(&chain, morphism)) {
        resolve_bind_failed(resolver, step->draw.pattern);
    }
}
