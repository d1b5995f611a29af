#include "qvrbuild/system/tool.h"

#include <string.h>
#include <unistd.h>

#include "qvrbuild/system/environment.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/system/process.h"
#include "qvrbuild/texts.h"

const Tool GIT_TOOL = {
    .setting = "QVRBUILD_GIT",
    .name = "git",
    .remedy = "install git",
};

const Tool NINJA_TOOL = {
    .setting = "QVRBUILD_NINJA",
    .name = "ninja",
    .remedy = "install Ninja",
};

static const char *runnable(Arena *arena, const char *path) {
    return access(path, X_OK) == 0 && !folder_exists(path) ? path_absolute(arena, path) : NULL;
}

static const char *search_path(Arena *arena, const char *name) {
    const char *folders = environment_value("PATH");
    while (folders != NULL && name != NULL) {
        size_t size = strcspn(folders, ":");
        const char *found =
            runnable(arena, path_join(arena, text_copy(arena, folders, size), name));
        if (found != NULL) {
            return found;
        }
        folders = folders[size] == ':' ? folders + size + 1 : NULL;
    }
    return NULL;
}

// As a shell would: a name with a slash is a path, and any other is looked up.
static const char *find_command(Arena *arena, const char *command) {
    return strchr(command, '/') != NULL ? runnable(arena, command) : search_path(arena, command);
}

const char *tool_find(Arena *arena, const Tool *tool) {
    const char *command = environment_value(tool->setting);
    if (command != NULL) {
        return find_command(arena, command);
    }
    const char *home = environment_value(tool->home_setting);
    const char *found =
        home == NULL ? NULL : runnable(arena, path_join(arena, home, tool->in_home));
    found = found != NULL ? found : search_path(arena, tool->name);
    found = found != NULL ? found : search_path(arena, tool->near_path);
    return found != NULL ? found : search_path(arena, tool->other_name);
}

const char *tool_absence(Arena *arena, const Tool *tool) {
    const char *command = environment_value(tool->setting);
    if (command != NULL) {
        return text_format(arena, "wanted `%s`, but %s is `%s`, which is not a program", tool->name,
                           tool->setting, command);
    }
    return text_format(arena, "wanted `%s`, found none on PATH; %s, or set %s to its path",
                       tool->name, tool->remedy, tool->setting);
}

const char *tool_version(Arena *arena, const Tool *tool, const char *path, unsigned time_limit) {
    static const char *const USUAL[] = {"--version", NULL};
    Texts command = {0};
    VECTOR_PUSH(arena, &command, path);
    texts_add_all(arena, &command,
                  tool->version_arguments != NULL ? tool->version_arguments : USUAL);
    VECTOR_PUSH(arena, &command, NULL);
    ProcessResult result = process_run(arena, (ProcessRequest){.arguments = command.items,
                                                               .merge_errors = true,
                                                               .time_limit = time_limit});
    const char *text = result.output.data + strspn(result.output.data, " \r\n");
    const char *line = text_copy(arena, text, strcspn(text, "\r\n"));
    const char *end = tool->after_version != NULL ? strstr(line, tool->after_version) : NULL;
    line = end != NULL ? text_copy(arena, line, (size_t)(end - line)) : line;
    return result.status == 0 ? line : NULL;
}

const char *tool_find_self(Arena *arena, const char *invoked_as) {
    return find_command(arena, invoked_as);
}
