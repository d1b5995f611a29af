// Options that were ignored, and became errors: unknown keys in 0.15, and in 0.16 the keys that a
// morphism's role does not read.
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"

// NULL if there is no end to them.
static const char *keys_of(const Statement *statement) {
    switch (statement->form) {
    case FORM_MORPHISM:
        return "role replicate scale init bins over iid n_layers hidden_dim param_source rank "
               "temperature";
    case FORM_PROGRAM:
        return "effects over";
    case FORM_CONTRACTION:
        return "rule wiring share";
    case FORM_DEDUCTION:
        return "semiring axioms start depth tolerance max_iterations signature encoder";
    case FORM_RULE:
        return "learnable parent bounded";
    case FORM_WORD:
    case FORM_LEXICON:
        return "learnable";
    case FORM_ENCODER:
        return late_option(statement, "factory") != NULL ? NULL : "factory";
    case FORM_DECODER:
        return "depth";
    case FORM_LOSS:
        return "weight on global";
    case FORM_SAMPLE:
        return "over iid_over";
    case FORM_OBSERVE:
        return "over iid_over via";
    case FORM_MARGINALIZE:
        return "over reduction";
    case FORM_OTHER:
        return "dim vocab";
    default:
        return NULL;
    }
}

void late_drop_unknown_options(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (statement, module->statements) {
        const char *keys = statement->options != NULL ? keys_of(statement) : NULL;
        if (keys == NULL) {
            continue;
        }
        // Bounds are for the next hop to move.
        if (late_pair(statement->options, "low") != NULL ||
            late_pair(statement->options, "high") != NULL) {
            keys = text_format(module->arena, "%s low high", keys);
        }
        LATE_EACH_ITEM (option, statement->options) {
            if (!text_among(option->text, keys)) {
                diagnose_warning(crossing->diagnostics, option->span, "never-read",
                                 "Quivers ignored the option `%s` here before 0.15, so it is "
                                 "removed",
                                 option->text);
            }
        }
        late_keep_options(module, statement, keys);
    }
}

void late_drop_unread_options(Crossing *crossing) {
    static const struct {
        const char *role, *unread;
    } ROLES[] = {
        {"kernel", "scale init bins"},
        {"latent", "bins " NETWORK_OPTIONS},
        {"let", "scale init bins " NETWORK_OPTIONS},
        {"discretize", "scale init over iid " NETWORK_OPTIONS},
        {"embed", "scale init bins over iid " NETWORK_OPTIONS},
        {"observed", "scale init bins over iid " NETWORK_OPTIONS},
    };
    Module *module = late_read(crossing);
    LATE_EACH (morphism, module->statements) {
        for (size_t i = 0; morphism->form == FORM_MORPHISM && i < COUNT_OF(ROLES); i++) {
            if (late_same(late_role(morphism), ROLES[i].role)) {
                bool is_table = late_same(ROLES[i].role, "kernel") && morphism->value == NULL;
                late_remove_options(module, morphism,
                                    is_table ? "scale init bins " NETWORK_OPTIONS
                                             : ROLES[i].unread);
            }
        }
    }
}
