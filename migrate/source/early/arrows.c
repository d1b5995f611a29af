// 0.4: every step binds with `<-`, and `output` becomes `export`. The drafts that led to it had
// plates, loops over observations, a `marginalize` with no block, and `posterior`.
#include "base/map.h"
#include "migrate/source/early/changes.h"

typedef struct {
    Crossing *crossing;
    const EarlyTree *tree;
    Map morphisms; // the declared ones
} Rewriter;

static void replace(const Rewriter *rewriter, uint32_t token, const char *text) {
    edits_replace(rewriter->crossing->edits, early_token_span(rewriter->tree, token), "%s", text);
}

static void delete_node(const Rewriter *rewriter, const EarlyNode *node) {
    early_delete(rewriter->crossing->edits, rewriter->tree, node->first, node->end);
}

// With the spaces after it, so that the next word takes its place.
static void delete_keyword(const Rewriter *rewriter, uint32_t token) {
    Bytes text = rewriter->tree->text;
    Span span = early_token_span(rewriter->tree, token);
    while (span.end < text.size && (text.data[span.end] == ' ' || text.data[span.end] == '\t')) {
        span.end++;
    }
    edits_delete(rewriter->crossing->edits, span);
}

static bool is_tuple(const EarlyNode *target) {
    return target->size > 2;
}

// The one name of a target that is no tuple.
static const char *name_of(const Rewriter *rewriter, const EarlyNode *step) {
    const EarlyNode *target = early_child(step, EARLY_TARGET);
    return is_tuple(target) ? NULL
                            : early_text(rewriter->crossing->arena, rewriter->tree,
                                         target->first + target->size - 1);
}

// `(x)` and `(x,)` are `x`.
static void rewrite_target(const Rewriter *rewriter, const EarlyNode *target) {
    if (is_tuple(target)) {
        replace(rewriter, target->first, "[");
        replace(rewriter, target->end - 1, "]");
    } else if (target->size > 1) {
        uint32_t start = early_span(rewriter->tree, target).start;
        bool is_spaced = early_is_blank(rewriter->tree->text.data[start - 1]);
        replace(rewriter, target->first, is_spaced ? "" : " ");
        early_delete(rewriter->crossing->edits, rewriter->tree, target->first + 2, target->end);
    }
}

static void drop_plate_codomain(const Rewriter *rewriter, const EarlyNode *draw) {
    const EarlyNode *codomain = early_child(draw, EARLY_PLATE_CODOMAIN);
    if (codomain == NULL) {
        return;
    }
    Crossing *crossing = rewriter->crossing;
    const EarlyTree *tree = rewriter->tree;
    const char *callee =
        early_text(crossing->arena, tree, early_child(draw, EARLY_CALL)->first + 1);
    bool is_scalar = codomain->end - codomain->first == 2 && early_is(tree, codomain->end - 1, "1");
    if (!is_scalar && map_get(&rewriter->morphisms, callee) == NULL) {
        diagnose_error(crossing->findings, early_span(tree, codomain), "plate-codomain-dropped",
                       "no release gives a plate a codomain, so each entry becomes one draw of "
                       "`%s`, whatever size is written here",
                       callee);
    }
    delete_node(rewriter, codomain);
}

static void rewrite_draw(const Rewriter *rewriter, const EarlyNode *draw, bool opens_block) {
    const EarlyTree *tree = rewriter->tree;
    uint32_t arrow = early_child(draw, EARLY_CALL)->first;
    if (early_is(tree, arrow, "~")) {
        if (opens_block) {
            replace(rewriter, draw->first, "marginalize");
        } else {
            delete_keyword(rewriter, draw->first);
        }
        rewrite_target(rewriter, early_child(draw, EARLY_TARGET));
        drop_plate_codomain(rewriter, draw);
        replace(rewriter, arrow, "<-");
    } else if (opens_block) {
        edits_insert(rewriter->crossing->edits, early_span(tree, draw).start, "marginalize ");
    }
    if (opens_block) {
        edits_insert(rewriter->crossing->edits, early_span(tree, draw).end, " in {");
    }
}

// `observe y[n] ~ f(a[n]) for n in N` is `observe y : N <- f(a)`.
static void rewrite_loop(const Rewriter *rewriter, const EarlyNode *observe,
                         const EarlyNode *loop) {
    const EarlyTree *tree = rewriter->tree;
    Crossing *crossing = rewriter->crossing;
    const EarlyNode *subscript = early_child(observe, EARLY_SUBSCRIPT);
    const EarlyNode *call = early_child(observe, EARLY_CALL);
    Bytes index = early_bytes(tree, subscript->first + 1);
    for (uint32_t token = call->first; token < call->end; token++) {
        if (!bytes_equal(early_bytes(tree, token), index)) {
            continue;
        }
        if (early_is(tree, token - 1, "[") && early_is(tree, token + 1, "]")) {
            early_delete(crossing->edits, tree, token - 1, token + 2);
        } else {
            diagnose_error(crossing->diagnostics, early_token_span(tree, token), "no-rewrite",
                           "from Quivers 0.4 the rows of an `observe` have no index to read; make "
                           "this argument with `factor` in a `let`");
        }
    }
    delete_node(rewriter, subscript);
    edits_insert(crossing->edits, early_span(tree, subscript).end, " : %s",
                 early_joined(crossing->arena, tree, loop->first + 3, loop->end));
    delete_node(rewriter, loop);
}

static void rewrite_observe(const Rewriter *rewriter, const EarlyNode *observe) {
    const EarlyNode *target = early_child(observe, EARLY_TARGET);
    const EarlyNode *loop = early_child(observe, EARLY_LOOP);
    rewrite_target(rewriter, target);
    replace(rewriter, early_child(observe, EARLY_CALL)->first, "<-");
    if (is_tuple(target)) {
        diagnose_error(rewriter->crossing->diagnostics, early_span(rewriter->tree, target),
                       "no-rewrite",
                       "from Quivers 0.4 an `observe` takes one name; observe each part in the "
                       "program that draws it");
    } else if (loop != NULL) {
        rewrite_loop(rewriter, observe, loop);
    }
}

// A bare `marginalize z` closes a block that the draw of `z` opens.

typedef struct {
    size_t depth; // among the open blocks, from 1; 0 while it is not open
} Latent;

static Map bare_latents(const Rewriter *rewriter, const EarlyNode *body) {
    Arena *arena = rewriter->crossing->arena;
    Map latents = {0};
    EARLY_EACH_CHILD (step, body) {
        if (step->kind == EARLY_MARGINALIZE) {
            map_put(arena, &latents, name_of(rewriter, step), ARENA_NEW(arena, Latent));
        }
    }
    return latents;
}

// Bare steps that stand together close the innermost blocks, in any order. Gives the step after.
static const EarlyNode *close_blocks(const Rewriter *rewriter, const EarlyNode *first,
                                     const Map *latents, size_t *depth) {
    size_t count = 0;
    const EarlyNode *after = first;
    for (; after->kind == EARLY_MARGINALIZE; after += after->size) { // the `return` stops it
        count++;
    }
    *depth -= count < *depth ? count : *depth;
    for (const EarlyNode *step = first; step < after; step += step->size) {
        Latent *latent = map_get(latents, name_of(rewriter, step));
        if (latent->depth <= *depth) {
            diagnose_error(
                rewriter->crossing->diagnostics, early_span(rewriter->tree, step), "no-rewrite",
                latent->depth == 0 ? "a `marginalize` becomes a block from the draw of its name to "
                                     "here, but no step before it draws that name alone"
                                   : "a `marginalize` becomes a block from the draw of its name to "
                                     "here, but that would cross another block; reorder the steps");
        }
        latent->depth = 0;
        replace(rewriter, step->first, "}");
        early_delete(rewriter->crossing->edits, rewriter->tree, step->first + 1, step->end);
    }
    return after;
}

static void rewrite_steps(const Rewriter *rewriter, const EarlyNode *body) {
    Map latents = bare_latents(rewriter, body);
    size_t depth = 0;
    for (const EarlyNode *step = body + 1; step < body + body->size;) {
        if (step->kind == EARLY_MARGINALIZE) {
            step = close_blocks(rewriter, step, &latents, &depth);
            continue;
        }
        if (step->kind == EARLY_DRAW) {
            const char *name = latents.count > 0 ? name_of(rewriter, step) : NULL;
            Latent *latent = name != NULL ? map_get(&latents, name) : NULL;
            if (latent != NULL) {
                latent->depth = ++depth;
            }
            rewrite_draw(rewriter, step, latent != NULL);
        } else if (step->kind == EARLY_OBSERVE) {
            rewrite_observe(rewriter, step);
        }
        step += step->size;
    }
}

// `posterior p (m) [a, b] : A -> B` is `program p (a, b) : A -> B over m`.
static void rewrite_posterior(const Rewriter *rewriter, const EarlyNode *posterior,
                              const EarlyNode *model) {
    Crossing *crossing = rewriter->crossing;
    const EarlyNode *parameters = early_child(posterior, EARLY_PARAMETERS);
    replace(rewriter, posterior->first, "program");
    delete_node(rewriter, model);
    if (parameters != NULL) {
        replace(rewriter, parameters->first, "(");
        replace(rewriter, parameters->end - 1, ")");
    }
    edits_insert(crossing->edits,
                 early_span(rewriter->tree, early_child(posterior, EARLY_ARROW)).end, " over %s",
                 early_text(crossing->arena, rewriter->tree, model->first + 1));
}

void early_bind_with_arrows(Crossing *crossing) {
    const EarlyTree *tree = early_parse(crossing, RELEASE(3, 0));
    if (tree == NULL) {
        return;
    }
    Rewriter rewriter = {.crossing = crossing, .tree = tree};
    EARLY_EACH_CHILD (node, tree->nodes.items) {
        if (node->kind == EARLY_EXPORT) {
            replace(&rewriter, node->first, "export");
        } else if (node->kind == EARLY_PROGRAM) {
            const EarlyNode *model = early_child(node, EARLY_MODEL);
            if (model != NULL) {
                rewrite_posterior(&rewriter, node, model);
            }
            rewrite_steps(&rewriter, early_child(node, EARLY_BLOCK));
        }
        if (node->kind == EARLY_MORPHISM || node->kind == EARLY_PROGRAM ||
            early_is(tree, node->first, "let")) {
            map_put(crossing->arena, &rewriter.morphisms,
                    early_text(crossing->arena, tree, node->first + 1), node);
        }
    }
}
