// Rules and variables are local to a `subninja`, but pools and targets are not. So the pool is
// named for the output folder, short names start with a variable that a larger build may set, and
// there is no `default`, which would become that build's.
#include "qvrbuild/ninja/statements.h"

#include <string.h>

#include "qvrbuild/cli/display.h"
#include "qvrbuild/ninja/step.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/system/file.h"

#define SCOPE "${qvrbuild_scope}"
#define OPTIONS_OF_EVERY_STEP "deny-warnings cache-read-only cache-size"

typedef struct {
    Arena *arena;
    NinjaFile file;
    const Plan *plan;
    ManifestStyle style;
    NinjaState *state;
    const char *root, *out; // resolved
    const char *out_name, *program_name;
    Texts built, checked; // the names of stamps
} Draft;

static void add(Draft *draft, const char *syntax) {
    buffer_add(&draft->file.text, syntax);
}

static const char *in_out(const Draft *draft, const char *name) {
    return path_join(draft->file.scratch, draft->out_name, name);
}

static const char *in_state(const Draft *draft, const char *name) {
    return text_format(draft->arena, "%s/" NINJA_STATE_FOLDER "/%s", draft->out_name, name);
}

// A larger build may make the program itself. Any other is found from wherever the tree is moved.
static const char *name_program(const Draft *draft) {
    const char *path = path_resolve_folders(draft->arena, draft->style.invocation->self);
    const char *base = draft->style.base;
    return base != NULL && path_lies_in(path, base)
               ? path_join(draft->arena, ".", path_relative(draft->arena, path, base))
               : path;
}

static void keep_options(Draft *draft, const char *names) {
    VECTOR_EACH (given, &draft->style.invocation->options) {
        const Option *option = given->option;
        if (text_among(option->name, names) && option->value != NULL) {
            ninja_add_option(&draft->file, option->name, given->value);
        } else if (text_among(option->name, names)) {
            buffer_format(&draft->file.text, " --%s", option->name);
        }
    }
}

static const char *from_root(const Draft *draft, const char *path) {
    return path_join(draft->arena, ".", path_relative(draft->arena, path, draft->root));
}

static void write_plan_rule(Draft *draft) {
    NinjaFile *file = &draft->file;
    add(draft, "\nrule qvr_plan\n  command = $qvrbuild ninja");
    ninja_add_option(file, "directory", ninja_name_of(file, draft->root));
    if (invocation_has(draft->style.invocation, "out")) {
        ninja_add_option(file, "out", from_root(draft, draft->out));
    }
    if (draft->style.base != NULL) {
        ninja_add_option(file, "relative-to", from_root(draft, draft->style.base));
    }
    keep_options(draft, "language jobs no-check time-limit " OPTIONS_OF_EVERY_STEP);
    add(draft, "\n  description = QVR plan ");
    ninja_add_text(file, display_text(draft->arena, in_out(draft, NINJA_MANIFEST)));
    add(draft, "\n  generator = 1\n  restat = 1\n  pool = console\n");
}

// The checkers are those that were found, and a new version of one changes the command.
static void write_check_rule(Draft *draft) {
    Arena *arena = draft->arena;
    const char *pool = text_format(arena, "qvr_checks_%.12s",
                                   cache_key_text(arena, cache_key(bytes_of(draft->out_name))));
    buffer_format(&draft->file.text,
                  "\npool %s\n  depth = %zu\n\nrule qvr_check\n  command =", pool,
                  draft->style.check_depth);
    CacheKey versions = {0};
    VECTOR_EACH (examiner, &draft->plan->examiners) {
        buffer_format(&draft->file.text, " export");
        ninja_add_word(
            &draft->file,
            text_format(arena, "%s=%s", (*examiner)->checker->tool->setting, (*examiner)->program));
        add(draft, ";");
        versions = cache_key_chain(versions, bytes_of(cache_key_text(arena, (*examiner)->key)));
    }
    add(draft, " $step $module");
    keep_options(draft, "time-limit");
    buffer_format(&draft->file.text, " # %.12s\n  description = QVR check $name\n  pool = %s\n",
                  cache_key_text(arena, versions), pool);
}

static void write_rules(Draft *draft) {
    NinjaFile *file = &draft->file;
    add(draft,
        NINJA_MANIFEST_MARK ", and again when the project changes. A larger build needs:\n"
                            "#   qvrbuild_scope = some/\n"
                            "#   subninja path/to/build.ninja\n"
                            "#   build build.ninja: phony some/qvr$:plan\n"
                            "ninja_required_version = 1.7\n" NINJA_BAR_DEFINITION "builddir =");
    ninja_add_output(file, in_out(draft, NINJA_STATE_FOLDER));
    add(draft, "\nqvrbuild =");
    ninja_add_word(file, draft->program_name);
    add(draft, "\nstep = $qvrbuild ninja-step");
    ninja_add_option(file, "root", ninja_name_of(file, draft->root));
    ninja_add_option(file, "out", draft->out_name);
    keep_options(draft, OPTIONS_OF_EVERY_STEP);
    add(draft, "\n");
    write_plan_rule(draft);
    add(draft, "\nrule qvr_build\n  command = $step $module\n"
               "  description = QVR build $name\n  restat = 1\n");
    write_check_rule(draft);
}

static void write_bindings(Draft *draft, const PlannedModule *planned, const char *stamp) {
    NinjaFile *file = &draft->file;
    add(draft, "\n  name = ");
    ninja_add_text(file, display_text(file->scratch, planned->module->name));
    add(draft, "\n  module =");
    ninja_add_option(file, "stamp", stamp);
    ninja_add_option(file, "name", planned->module->name);
    if (planned->needs_project) {
        keep_options(draft, "language");
    } else {
        step_add_module(file, planned->module, planned->owned);
    }
}

// A stale module loses its stamp, since the change may have a date that Ninja takes for old.
static const char *write_build(Draft *draft, const PlannedModule *planned) {
    NinjaFile *file = &draft->file;
    bool keeps_stamp = !planned->is_stale && !planned->needs_project;
    const char *stamp =
        in_state(draft, state_stamp(draft->state, planned->module->name, "built", keeps_stamp));
    add(draft, "\nbuild");
    VECTOR_EACH (name, &planned->outputs) {
        ninja_add_output(file, in_out(draft, *name));
    }
    ninja_add_output(file, stamp);
    add(draft, ": qvr_build");
    VECTOR_EACH (path, &planned->inputs) {
        ninja_add_input(file, ninja_name_of(file, *path));
    }
    add(draft, " |");
    ninja_add_input(file, draft->program_name);
    add(draft, " || " SCOPE "qvr$:plan");
    write_bindings(draft, planned, stamp);
    add(draft, "\n");
    VECTOR_PUSH(draft->arena, &draft->built, stamp);
    return stamp;
}

// It follows the outputs and not the source, so an edit that leaves them alone checks nothing.
static void write_check(Draft *draft, const PlannedModule *planned, const char *built) {
    NinjaFile *file = &draft->file;
    const ProjectModule *module = planned->module;
    const char *stamp = in_state(draft, state_stamp(draft->state, module->name, "checked", true));
    add(draft, "build");
    ninja_add_output(file, stamp);
    add(draft, ": qvr_check");
    VECTOR_EACH (target, &planned->checked) {
        ninja_add_input(file, in_out(draft, output_name(file->scratch, *target, module->name)));
    }
    if (module->settings->data != NULL) {
        ninja_add_input(file, ninja_name_of(file, module->settings->data));
    }
    add(draft, " |");
    ninja_add_input(file, draft->program_name);
    add(draft, " ||");
    ninja_add_input(file, built);
    write_bindings(draft, planned, stamp);
    ninja_add_list(file, "check", targets_names(file->scratch, planned->checked));
    add(draft, "\n");
    VECTOR_PUSH(draft->arena, &draft->checked, stamp);
}

// A glob may pass through folders that every build changes, and that hold no source.
static bool is_ours(const Draft *draft, const char *folder) {
    if (!path_lies_in(folder, draft->out)) {
        return false;
    }
    Texts parts = path_split(draft->arena, folder + strlen(draft->out));
    return parts.count == 0
               ? !path_lies_in(draft->root, draft->out)
               : is_output_folder(parts.items[0]) || text_equal(parts.items[0], NINJA_STATE_FOLDER);
}

// A folder above the manifest cannot go missing, and a link to it would make a loop.
static void write_watched(Draft *draft) {
    Map seen = {0};
    VECTOR_EACH (watched, &draft->plan->watched) {
        bool is_folder = folder_exists(*watched);
        const char *path = is_folder ? path_resolve(draft->arena, *watched) : NULL;
        if (path != NULL && (is_ours(draft, path) || map_get(&seen, path) != NULL)) {
            continue;
        }
        if (path != NULL && path_lies_in(draft->out, path)) {
            map_put(draft->arena, &seen, path, path);
            ninja_add_input(&draft->file, ninja_name_of(&draft->file, path));
        } else {
            state_link(draft->state, path_resolve_folders(draft->arena, *watched));
        }
    }
}

static void write_phony(Draft *draft, const char *name, const char *first, Texts inputs) {
    buffer_format(&draft->file.text, "\nbuild " SCOPE "%s: phony%s", name, first);
    VECTOR_EACH (input, &inputs) {
        add(draft, " $\n   ");
        ninja_add_input(&draft->file, *input);
    }
    add(draft, "\n");
}

// Ninja reads a manifest again only if it is a target under the very name that it was opened by.
static void write_alias(Draft *draft, const char *name) {
    add(draft, "build " SCOPE);
    ninja_add_text(&draft->file, name);
    add(draft, ": phony " SCOPE "qvr$:plan\n");
}

static void write_plan(Draft *draft) {
    NinjaFile *file = &draft->file;
    const char *manifest = in_out(draft, NINJA_MANIFEST);
    add(draft, "\nbuild");
    ninja_add_output(file, manifest);
    add(draft, ": qvr_plan");
    ninja_add_input(file, ninja_name_of(file, draft->plan->project->file.path));
    ninja_add_input(file, draft->program_name);
    write_watched(draft);
    Texts links = {0};
    VECTOR_EACH (link, &draft->state->links) {
        VECTOR_PUSH(draft->arena, &links, in_state(draft, *link));
    }
    // Folders are listed in no fixed order.
    texts_sort(&links);
    VECTOR_EACH (link, &links) {
        add(draft, " $\n   ");
        ninja_add_input(file, *link);
    }
    add(draft, "\n");
    VECTOR_EACH (link, &links) {
        add(draft, "build");
        ninja_add_input(file, *link);
        add(draft, ": phony\n");
    }
    add(draft, "\nbuild " SCOPE "qvr$:plan: phony");
    ninja_add_input(file, manifest);
    add(draft, "\n");
    const char *out = path_relative(
        draft->arena, path_resolve_folders(draft->arena, draft->plan->project->out), draft->root);
    if (draft->style.base == NULL) {
        write_alias(draft, NINJA_MANIFEST);
    }
    if (draft->style.base == NULL && out[0] != '\0') {
        write_alias(draft, path_join(draft->arena, out, NINJA_MANIFEST));
    }
}

Bytes statements_write(const Plan *plan, ManifestStyle style, NinjaState *state) {
    Arena *arena = style.invocation->arena;
    const Project *project = plan->project;
    Draft draft = {
        .arena = arena,
        .file = {.text.arena = arena,
                 .scratch = arena,
                 .report = style.invocation->report,
                 .base = style.base,
                 .place = project_place(project, project->out_span)},
        .plan = plan,
        .style = style,
        .state = state,
        .root = path_resolve_folders(arena, path_join(arena, project->root, ".")),
        .out = path_folder(arena, state->path),
    };
    draft.out_name = ninja_name_of(&draft.file, draft.out);
    draft.program_name = name_program(&draft);
    write_rules(&draft);
    write_plan(&draft);
    // Every module would have the same fault.
    if (draft.file.has_refused) {
        return bytes_of("");
    }
    VECTOR_EACH (planned, &plan->modules) {
        Arena scratch = {0};
        draft.file.scratch = &scratch;
        ninja_blame(&draft.file, project_place(project, planned->module->span));
        const char *built = write_build(&draft, planned);
        if (planned->checked.count > 0) {
            write_check(&draft, planned, built);
        }
        draft.file.scratch = arena;
        arena_free(&scratch);
    }
    write_phony(&draft, "qvr$:outputs", " " SCOPE "qvr$:plan", draft.built);
    write_phony(&draft, "qvr$:all", " " SCOPE "qvr$:outputs", draft.checked);
    return buffer_bytes(&draft.file.text);
}
