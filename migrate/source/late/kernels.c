// Kernels and other morphisms whose declarations came to mean something else.
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"
#include "migrate/source/late/sides.h"
#include "migrate/source/late/survey.h"

// Of a kernel. The parameters of these two never came from a network.
static const OldFamily *networked_family(const Module *module, const Statement *statement) {
    const OldFamily *family = late_family_of(module, statement);
    return family != NULL && late_same(late_role(statement), "kernel") &&
                   !late_is_family(family, "GP Horseshoe")
               ? family
               : NULL;
}

static bool has_continuous_domain(Module *module, const Statement *morphism) {
    SideParts domain = late_side(module, morphism, morphism->domain);
    LATE_EACH (part, domain) {
        if (late_is_continuous(part)) {
            return true;
        }
    }
    return false;
}

// A finite domain had a table, and a source that was named had its own widths.
void late_keep_networks(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (kernel, module->statements) {
        if (networked_family(module, kernel) == NULL) {
            continue;
        }
        const Node *width = late_pair(kernel->options, "hidden_dim");
        if (late_pair(kernel->options, "param_source") != NULL ||
            !has_continuous_domain(module, kernel)) {
            late_remove_options(module, kernel, "hidden_dim");
        } else if (width != NULL && width->right != NULL) {
            const char *size = late_text_of(module, width->right);
            late_replace(module, kernel, width->span,
                         text_format(module->arena, "param_source=mlp(%s, %s)", size, size));
        } else {
            late_add_option(module, kernel, kernel->codomain->span.end, "param_source=mlp");
        }
    }
}

// `param_source="mlp(8, 8)"` was the only way to give widths before 0.16.
void late_unquote_sources(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (kernel, module->statements) {
        const Node *source = late_option(kernel, "param_source");
        if (source != NULL && source->kind == NODE_STRING && strchr(source->text, '#') == NULL) {
            edits_replace(crossing->edits, source->span, "%.*s", (int)strlen(source->text) - 2,
                          source->text + 1);
        }
    }
}

// The names of the morphisms that a program draws from, directly or through other morphisms. A
// declaration only uses earlier ones, so one pass from the end finds them all.
static Map find_drawn(Module *module) {
    Map drawn = {0};
    for (size_t i = module->statements.count; i-- > 0;) {
        const Statement *statement = module->statements.items[i];
        const Statement *owner = statement->declaration;
        bool is_link = (owner->form == FORM_DEFINE || owner->form == FORM_MORPHISM) &&
                       map_get(&drawn, owner->name->text) != NULL;
        if (statement->value == NULL || (!is_link && !late_is_draw(statement))) {
            continue;
        }
        for (uint32_t at = statement->value->first; at <= statement->value->last; at++) {
            const Lexeme *token = late_token(module, at);
            const Statement *used = late_declaration_of(module, &(Node){.text = token->text});
            if (used != NULL) {
                map_put(module->arena, &drawn, used->name->text, used);
            }
        }
    }
    return drawn;
}

// Up to 0.18 the arguments after `~` were ignored, and a network gave every parameter.
void late_keep_learned_kernels(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (kernel, module->statements) {
        const OldFamily *family = networked_family(module, kernel);
        if (family == NULL) {
            continue;
        }
        const Node *arguments = late_arguments(kernel->value);
        if (!family->is_learned) {
            diagnose_error(crossing->findings, kernel->value->span, "kernel-no-longer-learned",
                           "up to Quivers 0.18 a network gave the parameters of this %s, and none "
                           "does now; compute them with `role=function` morphisms in a program",
                           family->name);
            if (late_count(arguments) > 0) {
                late_remove_options(module, kernel, NETWORK_OPTIONS);
            }
        } else if (late_count(arguments) > 0) {
            late_replace(module, kernel, (Span){kernel->value->left->span.end, arguments->span.end},
                         "");
            late_warn(module, arguments->span, "never-read",
                      "Quivers ignored a kernel's arguments up to 0.18 and learned them instead, "
                      "so they are removed; with them it would now be a fixed law");
        }
    }
}

// 0.42

static bool reads_a_name(const Module *module, const Node *node) {
    if (node->kind == NODE_NAME) {
        return late_declaration_of(module, node) == NULL &&
               !text_among(node->text, "Identity Exp Log Sigmoid Logit Softplus true false");
    }
    LATE_EACH (item, node->items) {
        if (reads_a_name(module, item)) {
            return true;
        }
    }
    return node->kind == NODE_SUBSCRIPT ||
           (node->right != NULL && reads_a_name(module, node->right));
}

typedef struct {
    Statements draws;
    size_t mentions;
} Uses;

// The draw of a scalar family into `Real w` has that axis, which the step must now name.
static bool can_inline(Module *module, const Statement *kernel, const Uses *uses, bool *has_axis) {
    SideParts codomain = late_side(module, kernel, kernel->codomain);
    *has_axis = codomain.count == 1 && late_part_is(codomain.items[0], "Real");
    bool fits = kernel->names.count == 1 && uses->mentions == uses->draws.count + 1 &&
                late_count(kernel->options) == (late_pair(kernel->options, "role") != NULL) &&
                late_family_of(module, kernel)->event_rank == 0 && codomain.count == 1 &&
                (!*has_axis || kernel->codomain->kind == NODE_NAME);
    LATE_EACH (draw, uses->draws) {
        fits &= late_option(draw, "over") == NULL && late_option(draw, "iid_over") == NULL;
    }
    return fits;
}

static void inline_kernel(Module *module, const Statement *kernel, const Uses *uses) {
    bool has_axis;
    if (!can_inline(module, kernel, uses, &has_axis)) {
        diagnose_error(module->crossing->diagnostics, kernel->value->span, "kernel-argument",
                       "from Quivers 0.42 a kernel's arguments are literals; write this call in "
                       "each step that draws from `%s`",
                       kernel->name->text);
        return;
    }
    const char *law = late_text_of(module, kernel->value);
    LATE_EACH (draw, uses->draws) {
        late_replace(module, draw, draw->value->span, law);
        if (has_axis) {
            late_add_option(module, draw, draw->value->span.end,
                            text_format(module->arena, "over=%s", kernel->codomain->text));
        }
    }
    // Its doc comment would pass to the next declaration.
    uint32_t start = late_token(module, kernel->first)->span.start;
    uint32_t above = kernel->first > 0 ? late_token(module, kernel->first - 1)->span.end : 0;
    for (uint32_t at = above; at + 1 < start; at = late_line_end(module, at) + 1) {
        at += (uint32_t)strspn(module->text.data + at, " \t\n");
        if (at + 1 < start && memcmp(module->text.data + at, "#!", 2) == 0) {
            edits_insert(module->crossing->edits, at, "# ");
        }
    }
    late_remove_statement(module, kernel);
}

void late_inline_kernels_with_names(Crossing *crossing) {
    Module *module = late_read(crossing);
    Statements kernels = {0};
    Map uses = {0};
    LATE_EACH (kernel, module->statements) {
        if (networked_family(module, kernel) != NULL && kernel->value->kind == NODE_CALL &&
            reads_a_name(module, kernel->value)) {
            VECTOR_PUSH(module->arena, &kernels, kernel);
            map_put(module->arena, &uses, kernel->name->text, ARENA_NEW(module->arena, Uses));
        }
    }
    if (kernels.count == 0) {
        return;
    }
    VECTOR_EACH (token, &module->tokens) {
        Uses *of_name = map_get(&uses, token->text);
        if (of_name != NULL) {
            of_name->mentions++;
        }
    }
    LATE_EACH (step, module->statements) {
        Uses *of_callee = late_is_draw(step) ? map_get(&uses, step->value->text) : NULL;
        if (of_callee != NULL) {
            VECTOR_PUSH(module->arena, &of_callee->draws, step);
        }
    }
    LATE_EACH (kernel, kernels) {
        inline_kernel(module, kernel, map_get(&uses, kernel->name->text));
    }
}

// Scans, matrix kernels, embeddings and latents

static void warn_of_scan(Module *module, Node *node) {
    if (late_is_call_of(node, "scan")) {
        late_warn(module, node->span, "scan-sites-renamed",
                  "Quivers 0.26 renamed the sites of a scan, so stored draws and initial values "
                  "need the names that `qvrbuild run --list` shows");
    }
}

void late_warn_of_scans(Crossing *crossing) {
    Module *module = late_read(crossing);
    Statements scans = {0};
    LATE_EACH (statement, module->statements) {
        Form form = statement->form;
        for (uint32_t at = statement->first;
             (form == FORM_DEFINE || form == FORM_MORPHISM) && at < statement->end; at++) {
            if (late_token_is(module, at, "scan")) {
                VECTOR_PUSH(module->arena, &scans, statement);
                break;
            }
        }
    }
    Map drawn = scans.count > 0 ? find_drawn(module) : (Map){0};
    LATE_EACH (statement, scans) {
        if (map_get(&drawn, statement->declaration->name->text) != NULL) {
            late_walk(module, statement->value, warn_of_scan);
        }
    }
}

void late_warn_of_matrix_kernels(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (kernel, module->statements) {
        if (late_is_family(networked_family(module, kernel), "MatrixNormal")) {
            late_warn(module, kernel->value->span, "matrix-normal-by-rows",
                      "the covariances apply to the entries row by row; before 0.49 the runtime of "
                      "Quivers took them column by column for a kernel");
        }
    }
}

void late_drop_embedding_initializers(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (morphism, module->statements) {
        if (morphism->form == FORM_MORPHISM && morphism->value != NULL &&
            late_same(late_role(morphism), "embed")) {
            Span initializer = {morphism->options->span.end, morphism->value->span.end};
            late_replace(module, morphism, initializer, "");
        }
    }
}

void late_warn_of_latent_draws(Crossing *crossing) {
    Module *module = late_read(crossing);
    late_survey(module);
    LATE_EACH (step, module->statements) {
        const Statement *callee = step->draw != NULL ? step->draw->callee : NULL;
        if (callee != NULL && callee->form == FORM_MORPHISM &&
            late_same(late_role(callee), "latent")) {
            late_warn(module, step->value->span, "draw-follows-prior",
                      "a draw from `%s` follows its prior; before 0.59 the runtime of Quivers read "
                      "its learned table",
                      callee->name->text);
        }
    }
}
