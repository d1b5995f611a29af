// A project: project.yaml, with its globs expanded and its overrides applied. Every path here can
// be opened from the current folder.
#pragma once

#include "migrate/source/release.h"
#include "qvrbuild/cli/command.h"
#include "qvrbuild/project/yaml.h"
#include "qvrbuild/system/view.h"
#include "renderers/target.h"

#define PROJECT_FILE "project.yaml"

typedef enum { CHECKS_AUTO, CHECKS_REQUIRED, CHECKS_OFF } CheckPolicy;

// Spans are in project.yaml, and empty for what it leaves unsaid.
typedef struct {
    Release language; // or RELEASE_UNKNOWN
    Targets targets;
    bool refusal_warns; // `on-refusal: warn`
    CheckPolicy checks;
    const char *entry; // or NULL
    const char *data;  // a path, or NULL
    Texts save;
    IrGenerate generate;
    Span checks_span, data_span;
} ModuleSettings;

// Whether one source, read as one release, gives the same outputs under both.
bool settings_build_alike(const ModuleSettings *left, const ModuleSettings *right);

typedef struct {
    const char *name; // a relative path that stays inside its folder
    const char *path;
    Span span; // of the path or glob that lists it
    const ModuleSettings *settings;
    Release language;     // to read it as: that of its settings, unless something overrides it
    const YamlNode *item; // of `modules`
    const char *match;    // what a glob or folder found, from the project's folder; else NULL
} ProjectModule;

typedef VECTOR(ProjectModule) ProjectModules;

// An item of `accept`: an intended break, which does not fail `diff`.
typedef struct {
    const char *module; // a name, or a pattern of names
    const char *rule;
    const char *reason; // or NULL
    Span span;          // of the rule
} Acceptance;

typedef struct {
    Source file;
    const LineTable *lines; // of the file, once it is read
    const FileView *view;   // that it was read in
    const YamlNode *document;
    const char *root; // the file's folder; "" for the current one
    const char *name; // or NULL
    Release language; // at the top level, or RELEASE_UNKNOWN
    const char *out;
    Span out_span;
    const char *cache_folder;
    ProjectModules modules; // sorted by name, and no two share one
    VECTOR(Acceptance) acceptances;
} Project;

// The current folder or its nearest parent that has a project.yaml; NULL if there is none.
const char *project_find_root(Arena *arena);
// Loads the project of the current folder or its nearest parent. Reports all that is wrong with
// it, and then gives NULL.
const Project *project_load(const Invocation *invocation);
const Project *project_load_in(const FileView *view, const Invocation *invocation);
// The same for the project of `root`, whose file is given.
const Project *project_read(const Invocation *invocation, const char *root, Source file);
// And among other files than those on disk.
const Project *project_read_in(const FileView *view, const Invocation *invocation, const char *root,
                               Source file);

// $QVRBUILD_CACHE_DIR, or else the one in `root`. NULL if that is NULL too.
const char *project_cache_folder(Arena *arena, const char *root);

// The modules that the operands pick, by name, file or folder; all, if there is no operand.
// Reports an operand that picks none, and then gives false.
bool project_select(const Invocation *invocation, const Project *project, ProjectModules *selected);

// Whether one of the modules lists one of the targets, or there are no targets. Reports if not.
bool modules_list_targets(const Invocation *invocation, ProjectModules modules, Targets targets);

static inline Place project_place(const Project *project, Span span) {
    return (Place){project->file, span, project->lines};
}

// Where a module's output goes, from the output folder: `<target>/<module>.<extension>`, with the
// file's stem changed if the runtime could not import it.
const char *output_name(Arena *arena, const Target *target, const char *module_name);
#define SCHEMA_FOLDER "schema"
const char *schema_name(Arena *arena, const char *module_name);
// Whether the names of some outputs start with this part.
bool is_output_folder(const char *name);
// The name that a module has by default: its path without `.qvr`, and without any leading part
// that would lead out of the output folder.
const char *module_name_of(Arena *arena, const char *path);
