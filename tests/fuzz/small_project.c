#include "tests/fuzz/small_project.h"

#include "qvrbuild/build/compile_job.h"
#include "qvrbuild/build/output_list.h"

static const char SETTINGS[] = "targets: [stan, numpyro]\nmodules: a.qvr\n";
// Stan refuses it, so that one output has a diagnostic.
static const char SOURCE[] = "object Row : FinSet 3\n"
                             "object Value : Real 1\n"
                             "program tally : Row -> Value\n"
                             "    sample count <- Poisson(rate=3.0)\n"
                             "    let mean = 2.0 * count\n"
                             "    observe y : Row <- Normal(loc=mean, scale=1.0)\n"
                             "    return mean\n";

static const struct {
    const char *path, *text;
} FILES[] = {
    {"a.qvr", SOURCE},
    {"qvr-out/numpyro/a.py", OLD_OUTPUT},
    {"qvr-out/" LIST_NAME, "numpyro/a.py\nschema/a.json\nstan/a.stan\n"},
};

SmallProject small_project_make(Arena *arena, const char *folder) {
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        if (file_replace(arena, path_join(arena, folder, FILES[i].path), bytes_of(FILES[i].text)) !=
            0) {
            return (SmallProject){0};
        }
    }
    Project *project =
        (Project *)project_read(&(Invocation){.arena = arena, .report = &(Report){0}}, folder,
                                (Source){PROJECT_FILE, bytes_of(SETTINGS)});
    // Whatever the environment says.
    project->cache_folder = path_join(arena, folder, "no-cache");
    Bytes job = compile_job_encode(
        arena, &(CompileJob){.source = bytes_of(SOURCE),
                             .targets = project->modules.items[0].settings->targets,
                             .wants_schema = true});
    return (SmallProject){project, job, compile_job_run(arena, job)};
}

void small_project_plan(Arena *arena, const SmallProject *small,
                        void (*conclude)(Build *build, void *context), void *context) {
    Report report = {.format = FORMAT_JSON};
    build_run(&(Invocation){.arena = arena, .report = &report}, small->project,
              (BuildRequest){.modules = small->project->modules,
                             .is_full = true,
                             .dry_run = true,
                             .workers = 1,
                             .only_plans = true,
                             .conclude = conclude,
                             .context = context});
    report_discard(&report);
}

void small_project_compile(const SmallProject *small, Build *build) {
    unit_collect(build, (Delivery){build->units.items, small->job, .result = small->result});
}

CacheKey key_in_build(const Build *build, RecordKind kind) {
    const Unit *unit = build->units.items;
    switch (kind) {
    case RECORD_ROSTER:
        return key_of_roster(unit->entry_key, unit->module->settings->targets);
    case RECORD_HISTORY:
        return key_of_history(build->arena, build->project);
    case RECORD_STATES:
        return key_of_states(key_of_history(build->arena, build->project));
    case RECORD_LATEST_HISTORY:
        return key_of_latest_history(build->project);
    default:
        return build->folder.seals_key;
    }
}
