// The limit on what inlining adds to a module. A few programs that each draw twice from the one
// before would pass it, so steps are counted from the syntax before any is inlined.
#include "base/limits.h"
#include "elab/declarations.h"

bool inlining_spend(Declarations *declarations, Span span, size_t size) {
    size_t *spent = &declarations->inlined_size;
    if (*spent > LIMIT_INLINED_SIZE) {
        return false;
    }
    if (size <= LIMIT_INLINED_SIZE - *spent) {
        *spent += size;
        return true;
    }
    diagnose_error(declarations->diagnostics, span, "inlining-limit",
                   "inlining may add %d steps and operations to a module at most",
                   LIMIT_INLINED_SIZE);
    *spent = LIMIT_INLINED_SIZE + 1;
    return false;
}

// `sizes` has the number of steps of each earlier program, with its own sub-programs inlined.
static size_t count_steps(Declarations *declarations, const Map *sizes, const Syntax *steps) {
    size_t count = syntax_count(steps);
    SYNTAX_EACH (step, steps) {
        const size_t *inlined =
            step->kind == SYNTAX_SAMPLE ? map_get(sizes, step->draw.callee->text) : NULL;
        if (inlined != NULL && inlining_spend(declarations, step->span, *inlined)) {
            count += *inlined;
        } else if (step->kind == SYNTAX_MARGINALIZE) {
            count += count_steps(declarations, sizes, step->draw.body);
        }
    }
    return count;
}

void inlining_look_ahead(Declarations *declarations, const SyntaxFile *file) {
    Map sizes = {0};
    SYNTAX_EACH (syntax, file->declarations) {
        if (syntax->kind == SYNTAX_PROGRAM) {
            size_t count = count_steps(declarations, &sizes, syntax->program.steps);
            map_put(declarations->arena, &sizes, syntax->program.name->text,
                    ARENA_MAKE(declarations->arena, size_t, count));
        }
    }
    // Within the limit, the count starts again and takes in operations too.
    if (declarations->inlined_size <= LIMIT_INLINED_SIZE) {
        declarations->inlined_size = 0;
    }
}
