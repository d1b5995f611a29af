#include "qvrbuild/carrying/carrying.h"
#include "qvrbuild/comparison/pairs.h"
#include "qvrbuild/pipeline.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/project/owner.h"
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
    VECTOR_EACH (diagnostic, &lowering.list) {
        if (pipeline_blames_settings(diagnostic)) {
            diagnostics_add(diagnostics, *diagnostic);
        }
    }
}

static bool load(const Invocation *invocation, Origin origin, CarryVersion *version,
                 Source *source) {
    Arena *arena = invocation->arena;
    const ProjectModule *module = origin.module;
    if (!source_read_in(origin.view, arena, invocation->report, module->path, PLACE_COMMAND,
                        source)) {
        return false;
    }
    const char *entry = invocation_value(invocation, "entry");
    bool is_own = entry == NULL || text_equal(entry, module->settings->entry);
    Compilation work = {.source = source->text,
                        .language = module->language,
                        .lexicons = lexicons_read_in(origin.view, arena, module->path,
                                                     lexicons_named_by(arena, source->text)),
                        .entry_name = is_own ? module->settings->entry : entry,
                        .save = is_own ? module->settings->save : (Texts){0},
                        .generate = module->settings->generate};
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

// With the settings of the project that lists it, if one does.
static Origin origin_of_file(const Invocation *invocation, const char *path, Release language) {
    static const ModuleSettings NO_SETTINGS;
    Arena *arena = invocation->arena;
    const char *resolved = path_resolve(arena, path);
    const Owner *owner =
        resolved != NULL ? owners_find(&(Owners){.invocation = invocation}, path, resolved) : NULL;
    const ProjectModule *listed = owner != NULL ? map_get(&owner->modules, resolved) : NULL;
    ProjectModule *module =
        ARENA_MAKE(arena, ProjectModule, .path = path, .language = language,
                   .settings = listed != NULL ? listed->settings : &NO_SETTINGS);
    if (listed != NULL && language == RELEASE_UNKNOWN) {
        module->language = listed->language;
    }
    return (Origin){&DISK, module, NULL};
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
        if (pair->old != NULL && pair->new != NULL &&text_equal(pair->new->name, module->name)) {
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
    const char *from = invocation_value(invocation, "from");
    SidesRequest request = {operands[0], .new_language = chosen_language(invocation)};
    request.old_language = from != NULL ? choose_language(invocation->report, PLACE_COMMAND, from)
                                        : request.new_language;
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
