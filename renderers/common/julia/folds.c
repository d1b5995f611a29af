// Folds and scans, as loops that assign to their state. What a scan keeps is pushed onto a list,
// since the type of its numbers is not known beforehand; unless a site's own array holds it.
#include "renderers/common/julia/renderer.h"

static Code name_of(const JuliaRenderer *renderer, const IrVariable *variable) {
    return scalar_variable(&renderer->printer, variable);
}

void julia_declare_site(JuliaRenderer *renderer, const IrVariable *site, QiecShape shape) {
    writer_line(renderer->writer, "%s = zeros(%s, %s)", name_of(renderer, site).text,
                julia_type(site->element), julia_extents(renderer, shape));
}

// Makes the array of each site in the scan, and in those inside it.
static void declare_sites(JuliaRenderer *renderer, const IrStatement *scan, IrIndices outer) {
    Arena *arena = renderer->arena;
    IrIndices visits = ir_indices_join(arena, outer, scan->indices);
    VECTOR_EACH (statement, &scan->body) {
        if (statement->is_scan) {
            declare_sites(renderer, statement, visits);
        } else if (statement->kind == IR_SAMPLE) {
            const IrVariable *site = statement->variable;
            JuliaVariable *known = &renderer->variables[site->id];
            known->array = site;
            known->visits = visits;
            known->is_rebound = true;
            julia_declare_site(
                renderer, site,
                qiec_shape_join(arena, ir_indices_shape(arena, visits), site->shape));
        }
    }
}

// The site whose array holds what is kept, or NULL.
static const IrVariable *holder_of(const JuliaRenderer *renderer, const IrStatement *keep) {
    return renderer->variables[keep->value->variable->id].array;
}

// Whatever keeps a part of a site's array is a larger part of it.
static void find_holders(JuliaRenderer *renderer, const IrStatement *scan, IrIndices outer) {
    VECTOR_EACH (statement, &scan->body) {
        if (statement->is_scan) {
            find_holders(renderer, statement,
                         ir_indices_join(renderer->arena, outer, scan->indices));
        } else if (statement->kind == IR_KEEP) {
            JuliaVariable *known = &renderer->variables[statement->variable->id];
            known->array = holder_of(renderer, statement);
            known->visits = known->array != NULL ? outer : (IrIndices){0};
        }
    }
}

void julia_write_keep(JuliaRenderer *renderer, const IrStatement *keep) {
    if (holder_of(renderer, keep) == NULL) {
        writer_line(renderer->writer, "push!(%s, %s)", name_of(renderer, keep->variable).text,
                    julia_whole(renderer, keep->value->variable).text);
    }
}

static void start_keep(JuliaRenderer *renderer, const IrStatement *keep) {
    if (holder_of(renderer, keep) == NULL) {
        renderer->variables[keep->variable->id].is_rebound = renderer->dialect->is_vectorised;
        julia_assign(renderer, keep->variable, code_atom("[]"), false);
    }
}

static void finish_keep(JuliaRenderer *renderer, const IrStatement *keep) {
    const IrVariable *kept = keep->variable;
    if (holder_of(renderer, keep) == NULL) {
        const char *join = keep->indices.count == 0 ? "qvr_dense" : "qvr_rows";
        julia_assign(renderer, kept, CODE_CALL(renderer->arena, join, name_of(renderer, kept)),
                     true);
    } else if (renderer->variables[kept->id].is_saved) {
        julia_assign(renderer, kept, julia_whole(renderer, kept), true);
    }
}

static void for_keeps(JuliaRenderer *renderer, const IrStatement *fold,
                      void (*write)(JuliaRenderer *renderer, const IrStatement *keep)) {
    VECTOR_EACH (statement, &fold->body) {
        if (statement->kind == IR_KEEP) {
            write(renderer, statement);
        }
    }
}

void julia_write_fold(JuliaRenderer *renderer, const IrStatement *fold) {
    const IrVariable *state = fold->variable;
    IrIndices outer = renderer->visits;
    if (fold->is_scan && outer.count == 0 && renderer->dialect->draws_into_arrays) {
        declare_sites(renderer, fold, outer);
        find_holders(renderer, fold, outer);
    }
    for_keeps(renderer, fold, start_keep);
    renderer->variables[state->id].is_rebound = renderer->dialect->is_vectorised;
    writer_open(renderer->writer, "for %s", julia_loops(renderer, fold->indices));
    renderer->visits =
        fold->is_scan ? ir_indices_join(renderer->arena, outer, fold->indices) : outer;
    julia_write_block(renderer, &fold->body);
    renderer->visits = outer;
    julia_assign(renderer, state, julia_whole(renderer, fold->next), false);
    writer_close(renderer->writer, "end");
    for_keeps(renderer, fold, finish_keep);
    if (renderer->variables[state->id].is_saved && !text_equal(renderer->dialect->saving, "=")) {
        julia_assign(renderer, state, name_of(renderer, state), true);
    }
}
