// `targets`: what we can write, and which external tools were found.
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/system/tool.h"
#include "renderers/probe.h"
#include "renderers/target.h"

typedef struct {
    const Tool *tool;
    Texts checks, verifies; // the targets that it serves
} Use;

typedef VECTOR(Use) Uses;

static Use *use_of(Arena *arena, Uses *uses, const Tool *tool) {
    VECTOR_EACH (known, uses) {
        if (known->tool == tool) {
            return known;
        }
    }
    VECTOR_PUSH(arena, uses, (Use){.tool = tool});
    return &uses->items[uses->count - 1];
}

static void list_targets(const Invocation *invocation, Uses *uses) {
    Arena *arena = invocation->arena;
    json_t *list = json_array();
    report_line(invocation->report, "Targets:");
    const Target *target;
    for (size_t i = 0; (target = target_at(i)) != NULL; i++) {
        Use *checker = use_of(arena, uses, target->checker->tool);
        VECTOR_PUSH(arena, &checker->checks, target->name);
        Use *runtime = use_of(arena, uses, target->probe->runtime);
        VECTOR_PUSH(arena, &runtime->verifies, target->name);
        const char *tool = target->checker->tool->name;
        report_line(invocation->report, "  %-8s .%-6s checked by %s", target->name,
                    target->extension, tool);
        json_array_append_new(list, json_pack("{ss ss ss}", "name", target->name, "extension",
                                              target->extension, "checker", tool));
    }
    report_set(invocation->report, "targets", list);
}

static json_t *describe_service(const Invocation *invocation, const char *verb, Texts targets) {
    json_t *list = json_array();
    Buffer names = {.arena = invocation->arena};
    VECTOR_EACH (name, &targets) {
        json_array_append_new(list, json_string(*name));
        buffer_format(&names, " %s", *name);
    }
    if (targets.count > 0) {
        report_line(invocation->report, "  %-10s %s%s", "", verb, buffer_text(&names));
    }
    return list;
}

static json_t *describe_tool(const Invocation *invocation, const Use *use) {
    Arena *arena = invocation->arena;
    const Tool *tool = use->tool;
    const char *path = tool_find(arena, tool);
    const char *version = path == NULL ? NULL : tool_version(arena, tool, path, CHECKER_TIME_LIMIT);
    const char *state = path == NULL ? text_format(arena, "not found; %s", tool->remedy)
                                     : text_format(arena, "%s (%s)", path,
                                                   version != NULL ? version : "gives no version");
    report_line(invocation->report, "  %-10s %s", tool->name, state);
    json_t *settings = json_pack("[s]", tool->setting);
    const char *home = "";
    if (tool->home_setting != NULL) {
        json_array_append_new(settings, json_string(tool->home_setting));
        home = text_format(arena, ", else $%s/%s", tool->home_setting, tool->in_home);
    }
    report_line(invocation->report, "  %-10s from $%s%s, else PATH", "", tool->setting, home);
    json_t *described = json_pack("{ss so so so}", "name", tool->name, "path", report_string(path),
                                  "version", report_string(version), "settings", settings);
    json_object_set_new(described, "checks", describe_service(invocation, "checks", use->checks));
    json_object_set_new(described, "verifies",
                        describe_service(invocation, "verifies", use->verifies));
    return described;
}

static void run(Invocation *invocation) {
    Uses uses = {0};
    use_of(invocation->arena, &uses, &NINJA_TOOL);
    use_of(invocation->arena, &uses, &GIT_TOOL);
    list_targets(invocation, &uses);
    report_line(invocation->report, "%s", "");
    report_line(invocation->report, "Tools:");
    json_t *list = json_array();
    VECTOR_EACH (use, &uses) {
        json_array_append_new(list, describe_tool(invocation, use));
    }
    report_set(invocation->report, "tools", list);
}

const Command TARGETS_COMMAND = {
    .name = "targets",
    .summary = "list the targets, the tools found, and the settings that name them",
    .examples = "qvrbuild targets\n"
                "CMDSTAN=~/cmdstan qvrbuild targets --format json\n",
    .run = run,
};
