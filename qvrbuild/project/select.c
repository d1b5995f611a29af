// Picks modules by what the user typed: a module's name, or the path of a file or a folder.
#include "qvrbuild/project/project.h"

#include "base/map.h"
#include "base/suggestion.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/system/file.h"

// With the links in its folder resolved, so that any spelling of a path gives the same text.
static const char *canonical_file(Arena *arena, const char *path) {
    const char *folder = path_resolve(arena, path_folder(arena, path));
    const char *name = path_name(path);
    return folder == NULL || name[0] == '\0' ? folder : path_join(arena, folder, name);
}

typedef struct {
    const char *text;
    bool matched;
} Operand;

// Several operands may spell one path; they then share a record.
static Operand *index_operand(Arena *arena, Map *index, const char *key, const char *text) {
    Operand *operand = map_get(index, key);
    if (operand == NULL) {
        operand = ARENA_MAKE(arena, Operand, .text = text);
        map_put(arena, index, key, operand);
    }
    return operand;
}

static bool match(const Map *index, const char *key) {
    Operand *operand = map_get(index, key);
    if (operand != NULL) {
        operand->matched = true;
    }
    return operand != NULL;
}

// By the file itself, or any folder above it.
static bool match_path(Arena *arena, const Map *by_path, const char *file) {
    bool matched = false;
    const char *path = by_path->count == 0 ? NULL : canonical_file(arena, file);
    for (; path != NULL && path[1] != '\0'; path = path_folder(arena, path)) {
        matched |= match(by_path, path);
    }
    return matched;
}

static void report_unknown(const Invocation *invocation, const Project *project, const char *text) {
    Suggestion suggestion = {.typed = text};
    VECTOR_EACH (module, &project->modules) {
        suggestion_offer(&suggestion, module->name);
        if (text_equal(path_name(module->name), text)) {
            suggestion.best = module->name;
            break;
        }
    }
    report_error(invocation->report, STATUS_USAGE, PLACE_COMMAND, "unknown-module",
                 "the project has no module `%s`%s", text,
                 suggestion_hint(invocation->arena, &suggestion));
}

bool project_select(const Invocation *invocation, const Project *project,
                    ProjectModules *selected) {
    Arena *arena = invocation->arena;
    if (invocation->operands.count == 0) {
        *selected = project->modules;
        return true;
    }
    Map names = {0}, by_name = {0}, by_path = {0};
    VECTOR_EACH (module, &project->modules) {
        map_put(arena, &names, module->name, module);
    }
    VECTOR(const Operand *) operands = {0};
    VECTOR_EACH (text, &invocation->operands) {
        const char *path = NULL;
        if (map_get(&names, *text) == NULL) {
            path = folder_exists(*text) ? path_resolve(arena, *text) : canonical_file(arena, *text);
        }
        VECTOR_PUSH(arena, &operands,
                    path != NULL ? index_operand(arena, &by_path, path, *text)
                                 : index_operand(arena, &by_name, *text, *text));
    }
    VECTOR_EACH (module, &project->modules) {
        bool named = match(&by_name, module->name);
        if (match_path(arena, &by_path, module->path) || named) {
            VECTOR_PUSH(arena, selected, *module);
        }
    }
    bool complete = true;
    VECTOR_EACH (operand, &operands) {
        if (!(*operand)->matched) {
            report_unknown(invocation, project, (*operand)->text);
            complete = false;
        }
    }
    return complete;
}

// A build of nothing would look like a success.
bool modules_list_targets(const Invocation *invocation, ProjectModules modules, Targets targets) {
    bool listed = targets.count == 0;
    VECTOR_EACH (module, &modules) {
        VECTOR_EACH (target, &targets) {
            listed |= targets_include(&module->settings->targets, *target);
        }
    }
    if (!listed) {
        invocation_misuse(invocation, "no module that was asked for lists `%s` in its `targets`",
                          targets.items[0]->name);
    }
    return listed;
}
