// `explain`: plans a build as `all` would, and has explanation/ say why it has work to do.
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/explanation/explanation.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/system/tool.h"

static void run(Invocation *invocation) {
    BuildRequest request = {.run_checks = !invocation_has(invocation, "no-check"),
                            .dry_run = true,
                            .workers = 1,
                            .time_limit = CHECKER_TIME_LIMIT,
                            .only_plans = true,
                            .conclude = explanation_show};
    if (!choose_targets(invocation, "target", &request.targets)) {
        return;
    }
    const Project *project = project_load(invocation);
    if (project != NULL && project_select(invocation, project, &request.modules) &&
        modules_list_targets(invocation, request.modules, request.targets)) {
        request.is_full = invocation->operands.count == 0 && request.targets.count == 0;
        build_run(invocation, project, request);
    }
}

const Command EXPLAIN_COMMAND = {
    .name = "explain",
    .operands = "[MODULE...]",
    .most_operands = SIZE_MAX,
    .summary = "say what is stale in the project and why, and change nothing",
    .options =
        (const Option[]){
            {"target", 0, "TARGET", "only this target; may be repeated"},
            {"no-check", 0, NULL, "leave the checks out, as `all --no-check` does"},
            {0},
        },
    .examples = "qvrbuild explain                  every stale module\n"
                "qvrbuild explain models/pricing   a module, a file or a folder\n",
    .run = run,
};
