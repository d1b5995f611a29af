#include "qvrbuild/carrying/carrying.h"
#include "qvrbuild/comparison/pairs.h"
#include "qvrbuild/pipeline.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/project/compilation.h"
#include "qvrbuild/project/owner.h"
#include "qvrbuild/source.h"
#include "renderers/stan/interface.h"

typedef struct {
    const FileView *view;
    const ProjectModule *module;
    const char *revision; // that messages name it by, or NULL
} Origin;

static const IrModel *prepare(Arena *arena, const IrModel *model, IrGenerate generate) {
    IrModel *asking = arena_copy(arena, model, 1, sizeof *model);
    asking->generate = generate;
    return ir_prepare(arena, asking, &STAN_TARGET.profile, &(Diagnostics){.arena = arena});
}

static void add_spellings(Arena *arena, Spellings *spellings, const IrModel *prepared,
                          bool are_generated) {
    static const SpellingKind KINDS[] = {[GENERATE_LOG_LIK] = SPELLED_TERMS,
                                         [GENERATE_PREDICT] = SPELLED_REPLICA,
                                         [GENERATE_CLASSES] = SPELLED_CLASSES};
    Spelling *by_variable = ARENA_ARRAY(arena, Spelling, prepared->variable_count);
    VECTOR_EACH (part, &prepared->generated) {
        const IrVariable *shown =
            part->kind == GENERATE_LOG_LIK ? prepared->log_lik : part->variable;
        by_variable[shown->id].kind = KINDS[part->kind];
        VECTOR_PUSH(arena, &by_variable[shown->id].parts, part->variable);
    }
    StanVariables variables = stan_interface(arena, prepared);
    VECTOR_EACH (each, &variables) {
        Spelling spelling = by_variable[each->variable->id];
        if (spelling.parts.count == 0) {
            spelling.kind = each->is_generated ? SPELLED_COPY : SPELLED_OWN;
        }
        spelling.name = each->name;
        spelling.source = each->source;
        spelling.dense_rank = each->dense_rank;
        if (each->is_generated == are_generated) {
            VECTOR_PUSH(arena, spellings, spelling);
        }
    }
}

// Draws may have whatever could be generated, whether the settings ask for it now or not.
static Spellings spellings_of(Arena *arena, const IrModel *model) {
    Spellings spellings = {0};
    const IrModel *own = model != NULL ? prepare(arena, model, model->generate) : NULL;
    if (own != NULL) {
        const IrModel *full = prepare(arena, model, (IrGenerate){{true, true, true}});
        add_spellings(arena, &spellings, own, false);
        add_spellings(arena, &spellings, full != NULL ? full : own, true);
    }
    return spellings;
}

CarryVersion version_of(Arena *arena, const Compilation *compilation) {
    return (CarryVersion){compilation->entry, compilation->model, compilation->outline,
                          spellings_of(arena, compilation->model)};
}

// What no target takes can still be carried, so of lowering only a mistaken setting is an error.
static void compile(Arena *arena, Compilation *work, Diagnostics *diagnostics) {
    Diagnostics lowering = {.arena = arena};
    if (pipeline_run_tensor(arena, work, diagnostics) &&
        pipeline_run(arena, work, STAGE_ENTRY, diagnostics)) {
        pipeline_run(arena, work, STAGE_IR, &lowering);
    }
    pipeline_keep_mistakes(diagnostics, &lowering);
}

static bool load(const Invocation *invocation, Origin origin, CarryVersion *version,
                 Source *source) {
    Arena *arena = invocation->arena;
    const ProjectModule *module = origin.module;
    if (!source_read_in(origin.view, arena, invocation->report, module->path, PLACE_COMMAND,
                        source)) {
        return false;
    }
    Compilation work = compilation_in_view(origin.view, arena, module, source->text);
    compilation_choose_entry(&work, invocation_value(invocation, "entry"));
    Diagnostics diagnostics = {.arena = arena};
    compile(arena, &work, &diagnostics);
    if (origin.revision != NULL) {
        source->path = text_format(arena, "%s:%s", origin.revision, source->path);
    }
    // Warnings about the sources are left to `check`.
    if (diagnostics.error_count > 0) {
        report_diagnostics(invocation->report, *source, &diagnostics);
        return false;
    }
    *version = version_of(arena, &work);
    return true;
}

static bool load_both(const Invocation *invocation, Origin old, Origin new, Versions *versions) {
    return load(invocation, old, &versions->old, &(Source){0}) &&
           load(invocation, new, &versions->new, &versions->source);
}

static Origin origin_of_file(const Invocation *invocation, const char *path, Release language) {
    return (Origin){&DISK, module_of_file(invocation, path, language), NULL};
}

static const ProjectModule *choose_module(const Invocation *invocation, const Project *project) {
    Invocation one = *invocation;
    one.operands = (Texts){invocation->operands.items + 1, 1, 1};
    ProjectModules selected = {0};
    if (!project_select(&one, project, &selected)) {
        return NULL;
    }
    if (selected.count > 1) {
        invocation_misuse(invocation, "wanted one module, but `%s` has %zu", one.operands.items[0],
                          selected.count);
    }
    return selected.count == 1 ? selected.items : NULL;
}

static bool load_module(const Invocation *invocation, const Sides *sides, Versions *versions) {
    const ProjectModule *module = choose_module(invocation, sides->new.project);
    if (module == NULL) {
        return false;
    }
    Pairs pairs = pairs_match(invocation->arena, sides);
    VECTOR_EACH (pair, &pairs) {
        if (pair->old == NULL || pair->new == NULL) {
            continue;
        }
        if (text_equal(pair->new->name, module->name)) {
            return load_both(invocation, (Origin){&sides->old.view, pair->old, sides->old.label},
                             (Origin){&sides->new.view, pair->new, NULL}, versions);
        }
    }
    report_error(invocation->report, STATUS_USAGE, PLACE_COMMAND, "unknown-module",
                 "`%s` has no module that became `%s`", sides->old.label, module->name);
    return false;
}

bool versions_load(const Invocation *invocation, Versions *versions) {
    const char *const *operands = invocation->operands.items;
    SidesRequest request = {operands[0], .old_language = chosen_old_language(invocation),
                            .new_language = chosen_language(invocation)};
    if (invocation->report->status != STATUS_SUCCESS) {
        return false;
    }
    if (text_ends_with(operands[0], ".qvr")) {
        return load_both(invocation, origin_of_file(invocation, operands[0], request.old_language),
                         origin_of_file(invocation, operands[1], request.new_language), versions);
    }
    Sides sides = {0};
    bool is_loaded = sides_open(invocation->arena, invocation->report, request, &sides) &&
                     load_module(invocation, &sides, versions) && !git_has_failed(sides.git);
    if (sides.git != NULL) {
        git_close(sides.git);
    }
    return is_loaded;
}
