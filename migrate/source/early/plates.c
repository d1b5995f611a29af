// 0.4.1: a plate is drawn once for a whole batch, and a free name in a `let` is data. Neither
// changes the density of a program that ran before, so both get a warning and no edit.
#include "base/map.h"
#include "migrate/source/early/changes.h"

// One warning for the file is enough: it says the same of every plate.
static void review_plates(Crossing *crossing, const EarlyTree *tree) {
    VECTOR_EACH (node, &tree->nodes) {
        const EarlyNode *plate =
            node->kind == EARLY_DRAW ? early_child(node, EARLY_ANNOTATION) : NULL;
        if (plate != NULL) {
            diagnose_warning(crossing->diagnostics, early_span(tree, plate), "plate-now-shared",
                             "up to Quivers 0.4.0 each input of a batch drew a plate anew; from "
                             "0.4.1 the batch shares one draw");
            return;
        }
    }
}

static void review_free_names(Crossing *crossing, const EarlyTree *tree, const EarlyNode *program,
                              const Map *declared) {
    Arena *arena = crossing->arena;
    Map known = {0};
    for (uint32_t token = program->first; token < program->end; token++) {
        if (tree->tokens.items[token].role == AS_BINDER) {
            map_put(arena, &known, early_text(arena, tree, token), program);
        }
    }
    EARLY_EACH_WITHIN (step, program) {
        for (uint32_t token = step->first; step->kind == EARLY_LET && token < step->end; token++) {
            if (tree->tokens.items[token].role != AS_VARIABLE) {
                continue;
            }
            const char *name = early_text(arena, tree, token);
            if (map_get(&known, name) == NULL && map_get(declared, name) == NULL) {
                map_put(arena, &known, name, program);
                diagnose_warning(crossing->diagnostics, early_token_span(tree, token),
                                 "free-name-now-data",
                                 "nothing binds `%s`, which was an error up to Quivers 0.4.0; from "
                                 "0.4.1 it is an input of the program",
                                 name);
            }
        }
    }
}

void early_review_plates(Crossing *crossing) {
    const EarlyTree *tree = early_parse(crossing, RELEASE(4, 0));
    // Almost any file of 0.4 to 0.10 could be for 0.4.0, and a free name shows that it is not.
    if (tree == NULL || crossing->is_guess) {
        return;
    }
    review_plates(crossing, tree);
    Map deductions = {0};
    EARLY_EACH_CHILD (node, tree->nodes.items) {
        if (node->kind == EARLY_DEDUCTION) {
            map_put(crossing->arena, &deductions,
                    early_text(crossing->arena, tree, node->first + 1), node);
        } else if (node->kind == EARLY_PROGRAM) {
            review_free_names(crossing, tree, node, &deductions);
        }
    }
}
