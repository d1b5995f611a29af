// The order of a build: claim names, clear what is stale, compile, check, report.
#include "qvrbuild/build/build.h"

#include "qvrbuild/project/choices.h"
#include "qvrbuild/system/process.h"

// A process for each hundred modules costs next to nothing.
enum { COMPILE_BATCH_SIZE = 100 };

// Modules that are not being built claim their names too, so that a clash does not depend on
// which were asked for. Both lists are in the order of their names.
static void claim_outputs(Build *build) {
    const BuildRequest *request = &build->request;
    size_t next = 0;
    VECTOR_EACH (module, &build->project->modules) {
        bool requested =
            next < request->modules.count && request->modules.items[next].name == module->name;
        Unit unit = {.module = module, .rendering = {.arena = build->arena}};
        unit.schema =
            outputs_claim(&build->folder, schema_name(build->arena, module->name), module);
        VECTOR_EACH (target, &module->settings->targets) {
            const char *name = output_name(build->arena, *target, module->name);
            OutputFile *file = outputs_claim(&build->folder, name, module);
            if (requested &&
                (request->targets.count == 0 || targets_include(&request->targets, *target))) {
                VECTOR_PUSH(build->arena, &unit.outputs, (Output){.target = *target, .file = file});
            }
        }
        if (requested && (unit.outputs.count > 0 || request->targets.count == 0)) {
            VECTOR_PUSH(build->arena, &build->units, unit);
        }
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

static void release_cache(void *build) {
    cache_flush(((Build *)build)->cache);
}

static void run_stages(Build *build) {
    claim_outputs(build);
    if (build->request.is_full) {
        remove_unclaimed(build);
    }
    VECTOR_EACH (unit, &build->units) {
        process_heed_interrupt();
        unit_plan(build, unit);
    }
    if (build->request.inspect != NULL) {
        build->request.inspect(build);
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
                      .drops_jobs = request.inspect != NULL};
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
        .checks =
            {
                .arena = arena,
                .report = report,
                .project = project,
                .cache = cache,
                .queue = checks,
                .time_limit = request.time_limit,
            },
    };
    build.checks.queue.host = &build.compiles;
    if (outputs_open(&build.folder)) {
        run_stages(&build);
    }
    cache_close_by(arena, report, cache, project->cache_folder, policy);
}
