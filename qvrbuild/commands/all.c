// `all`: turns the command line into a request for the build in build/.
#include <stdlib.h>

#include "qvrbuild/build/build.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/system/process.h"
#include "qvrbuild/system/tool.h"

typedef struct {
    long index, count; // from 1
} Shard;

static bool read_shard(const Invocation *invocation, Shard *shard) {
    const char *text = invocation_value(invocation, "shard");
    if (text == NULL) {
        return true;
    }
    char *rest;
    shard->index = strtol(text, &rest, 10);
    shard->count = *rest == '/' ? strtol(rest + 1, &rest, 10) : 0;
    if (*rest != '\0' || shard->index < 1 || shard->index > shard->count) {
        invocation_misuse(invocation, "wanted I/N after --shard, with I from 1 to N, found `%s`",
                          text);
        return false;
    }
    return true;
}

// By a hash of the name, so that adding a module moves no other to a shard with a cold cache.
static ProjectModules take_shard(Arena *arena, ProjectModules modules, Shard shard) {
    if (shard.count == 1) {
        return modules;
    }
    ProjectModules taken = {0};
    VECTOR_EACH (module, &modules) {
        uint64_t hash = cache_key(bytes_of(module->name)).low;
        if (hash % (uint64_t)shard.count + 1 == (uint64_t)shard.index) {
            VECTOR_PUSH(arena, &taken, *module);
        }
    }
    return taken;
}

static void run(Invocation *invocation) {
    BuildRequest request = {.run_checks = !invocation_has(invocation, "no-check"),
                            .dry_run = invocation_has(invocation, "check")};
    int64_t workers = (int64_t)processor_count();
    int64_t time_limit = CHECKER_TIME_LIMIT;
    Shard shard = {1, 1};
    if (!invocation_integer(invocation, "jobs", 1, MOST_WORKERS, &workers) ||
        !invocation_integer(invocation, "time-limit", 1, MOST_TIME_LIMIT, &time_limit) ||
        !read_shard(invocation, &shard) ||
        !choose_targets(invocation, "target", &request.targets)) {
        return;
    }
    const Project *project = project_load(invocation);
    if (project == NULL || !project_select(invocation, project, &request.modules) ||
        !modules_list_targets(invocation, request.modules, request.targets)) {
        return;
    }
    request.modules = take_shard(invocation->arena, request.modules, shard);
    request.workers = (size_t)workers;
    request.time_limit = (unsigned)time_limit;
    // The shards of a `--check` must together find all that one run would.
    request.is_full = invocation->operands.count == 0 && request.targets.count == 0 &&
                      (shard.count == 1 || (request.dry_run && shard.index == 1));
    build_run(invocation, project, request);
}

const Command ALL_COMMAND = {
    .name = "all",
    .operands = "[MODULE...]",
    .most_operands = SIZE_MAX,
    .summary = "compile, transpile and check what is stale in the project",
    .options =
        (const Option[]){
            {"target", 0, "TARGET", "only this target; may be repeated"},
            {"jobs", 'j', "N", "run N workers at once; one per processor by default"},
            {"shard", 0, "I/N", "only part I of N, counted from 1"},
            {"out", 0, "DIR", "use this output folder, and not the project's"},
            {"no-check", 0, NULL, "do not run the targets' own checkers"},
            {"time-limit", 0, "SECONDS", "stop a checker that runs for longer (120)"},
            {"check", 0, NULL, "write nothing, and fail if an output would change"},
            CACHE_SIZE_OPTION,
            {0},
        },
    .examples = "qvrbuild all\n"
                "qvrbuild all models/pricing --target stan   a module, a file or a folder\n"
                "qvrbuild all --check --deny-warnings        are the committed outputs current?\n"
                "qvrbuild all --shard 2/4 --format json\n",
    .run = run,
};
