// The order of a build: claim names, clear what is stale, compile, check, report.
#include "qvrbuild/build/build.h"

#include "qvrbuild/build/survey.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/system/process.h"

// A process for each hundred modules costs next to nothing.
enum { COMPILE_BATCH_SIZE = 100 };

// `guesses` has one for the schema, and one for each listed target.
static void claim_for(Build *build, const ProjectModule *module, bool requested, size_t *guesses) {
    const Targets *wanted = &build->request.targets;
    const Targets *listed = &module->settings->targets;
    Arena scratch = {0};
    Unit unit = {.module = module, .rendering = {.arena = build->arena}};
    unit.schema =
        outputs_claim(&build->folder, schema_name(&scratch, module->name), module, guesses++);
    unit.outputs.capacity = requested ? listed->count : 0;
    unit.outputs.items = ARENA_ARRAY(build->arena, Output, unit.outputs.capacity);
    VECTOR_EACH (target, listed) {
        const char *name = output_name(&scratch, *target, module->name);
        OutputFile *file = outputs_claim(&build->folder, name, module, guesses++);
        if (requested && (wanted->count == 0 || targets_include(wanted, *target))) {
            VECTOR_PUSH(build->arena, &unit.outputs, (Output){.target = *target, .file = file});
        }
    }
    if (requested && (unit.outputs.count > 0 || wanted->count == 0)) {
        VECTOR_PUSH(build->arena, &build->units, unit);
    }
    arena_free(&scratch);
}

// Modules that are not being built claim their names too, so that a clash does not depend on
// which were asked for. Both lists are in the order of their names.
static void claim_outputs(Build *build) {
    const ProjectModules *requests = &build->request.modules;
    build->units.capacity = requests->count;
    build->units.items = ARENA_ARRAY(build->arena, Unit, requests->count);
    VECTOR(size_t) guesses = {0};
    size_t next = 0;
    VECTOR_EACH (module, &build->project->modules) {
        while (guesses.count <= module->settings->targets.count) {
            VECTOR_PUSH(build->arena, &guesses, 0);
        }
        bool requested = next < requests->count && requests->items[next].name == module->name;
        claim_for(build, module, requested, guesses.items);
        next += requested;
    }
}

// First, so that a new file can take the place of an old folder, or of a name in another case.
static void remove_unclaimed(Build *build) {
    VECTOR_EACH (file, &build->folder.files) {
        if ((*file)->producer == NULL) {
            outputs_remove(&build->folder, *file);
        }
    }
}

static void plan(Build *build) {
    const BuildRequest *request = &build->request;
    Survey *survey = request->is_full && request->workers > 1 ? survey_start(&build->folder) : NULL;
    claim_outputs(build);
    if (request->is_full) {
        remove_unclaimed(build);
    }
    VECTOR_EACH (unit, &build->units) {
        process_heed_interrupt();
        unit_plan(build, unit);
    }
    survey_finish(survey);
}

static void release_cache(void *build) {
    cache_unlock(((Build *)build)->cache);
}

static void run_stages(Build *build) {
    plan(build);
    if (build->request.only_plans) {
        build->request.conclude(build, build->request.context);
        return;
    }
    cache_flush(build->cache);
    queue_run(&build->compiles, (Collector){unit_collect, release_cache, build});
    checks_run(&build->checks);
    cache_unlock(build->cache);
    queue_close(&build->compiles);
    if (build->request.conclude != NULL) {
        build->request.conclude(build, build->request.context);
        outputs_close(&build->folder);
        return;
    }
    build_report_units(build);
    outputs_close(&build->folder);
    if (!build->policy.read_only) {
        history_save(build);
    }
    build_report_totals(build);
}

void build_run(const Invocation *invocation, const Project *project, BuildRequest request) {
    Arena *arena = invocation->arena;
    Report *report = invocation->report;
    CachePolicy policy;
    if (!cache_policy_read(invocation, &policy)) {
        return;
    }
    policy.read_only |= request.dry_run;
    Cache *cache = cache_open_by(arena, project->cache_folder, policy);
    Queue compiles = {.invocation = invocation,
                      .place = PLACE_FILE(project->file.path),
                      .kind = "compile",
                      .activity = "compiling",
                      .workers = request.workers,
                      .drops_jobs = request.only_plans};
    Queue checks = compiles;
    checks.kind = "check";
    checks.activity = "checking";
    checks.pool_depth = processor_count();
    Build build = {
        .arena = arena,
        .report = request.module_report != NULL ? request.module_report : report,
        .project = project,
        .request = request,
        .policy = policy,
        .cache = cache,
        .folder = {.arena = arena,
                   .report = report,
                   .project = project,
                   .cache = cache,
                   .dry_run = request.dry_run,
                   .only_lists = request.only_lists,
                   .listed = request.listed},
        .compiles = compiles,
        .lane = {.batch_size = COMPILE_BATCH_SIZE},
        .checks = {arena, report, project, cache, checks, .time_limit = request.time_limit},
    };
    build.checks.queue.host = &build.compiles;
    if (outputs_open(&build.folder)) {
        run_stages(&build);
    }
    cache_close_by(arena, report, cache, project->cache_folder, policy);
}
