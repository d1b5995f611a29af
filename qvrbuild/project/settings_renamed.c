#include "qvrbuild/project/settings_renamed.h"

#include <string.h>

#include "base/map.h"
#include "qvrbuild/system/file.h"

// A name in project.yaml, with what some module needs it to be.
typedef struct {
    const YamlNode *node;
    const char *name;
    const ProjectModule *module;
} Need;

typedef struct {
    Report *report;
    const Project *project;
    Edits *edits;
    Map needs; // by the place of the name
    bool has_failed;
} Reviser;

static const YamlNode *setting_of(const Project *project, const ProjectModule *module,
                                  const char *key) {
    const YamlNode *own = module->item->kind == NODE_MAPPING ? yaml_get(module->item, key) : NULL;
    return own != NULL ? own : yaml_get(project->document, key);
}

// An anchor, an alias or an escape could make an edit mean more, or less, than it says.
static void rewrite(Reviser *reviser, const YamlNode *node, const char *name) {
    Span extent = node->extent;
    const char *written =
        text_copy(reviser->edits->arena, reviser->project->file.text.data + extent.start,
                  extent.end - extent.start);
    uint32_t quotes = written[0] == '"' || written[0] == '\'';
    if (node->is_alias || strlen(written) != strlen(node->text) + 2 * (size_t)quotes) {
        report_error(reviser->report, STATUS_FINDINGS, project_place(reviser->project, node->span),
                     "rename-setting",
                     "this would have to become `%s`; write it as a plain name first", name);
        reviser->has_failed = true;
        return;
    }
    const char *quote = quotes == 0 && text_among(name, "null Null NULL") ? "\"" : "";
    edits_replace(reviser->edits, (Span){extent.start + quotes, extent.end - quotes}, "%s%s%s",
                  quote, name, quote);
}

static void require(Reviser *reviser, Need need) {
    Arena *arena = reviser->edits->arena;
    const char *key = text_format(arena, "%u", need.node->span.start);
    const Need *earlier = map_get(&reviser->needs, key);
    bool changes = !text_equal(need.name, need.node->text);
    if (earlier == NULL) {
        map_put(arena, &reviser->needs, key, arena_copy(arena, &need, 1, sizeof need));
        if (changes) {
            rewrite(reviser, need.node, need.name);
        }
    } else if (!text_equal(earlier->name, need.name) && !reviser->has_failed) {
        report_error(reviser->report, STATUS_FINDINGS,
                     project_place(reviser->project, need.node->span), "rename-setting",
                     "this would have to become `%s` for `%s`, but it serves `%s` too; give each "
                     "its own first",
                     (changes ? &need : earlier)->name, (changes ? &need : earlier)->module->name,
                     (changes ? earlier : &need)->module->name);
        reviser->has_failed = true;
    }
}

// `renamed` is NULL for a module of another source.
static void revise(Reviser *reviser, const ProjectModule *module, const Renamed *renamed) {
    const YamlNode *entry = setting_of(reviser->project, module, "entry");
    const YamlNode *save = setting_of(reviser->project, module, "save");
    if (entry != NULL && entry->kind == NODE_TEXT) {
        require(reviser,
                (Need){entry, renamed != NULL ? renamed_entry(renamed, entry->text) : entry->text,
                       module});
    }
    bool is_list = save != NULL && save->kind == NODE_LIST;
    for (size_t i = 0; i < (is_list ? save->items.count : save != NULL); i++) {
        const YamlNode *let = is_list ? save->items.items[i] : save;
        if (let->kind == NODE_TEXT) {
            require(reviser, (Need){let,
                                    renamed != NULL
                                        ? renamed_let(renamed, module->settings->entry, let->text)
                                        : let->text,
                                    module});
        }
    }
}

bool settings_rename(Report *report, const Project *project, const char *path,
                     const Renamed *renamed, Edits *edits) {
    Reviser reviser = {report, project, .edits = edits};
    VECTOR_EACH (module, &project->modules) {
        if (module->settings->entry != NULL || module->settings->save.count > 0) {
            revise(&reviser, module, file_same(module->path, path) ? renamed : NULL);
        }
    }
    return !reviser.has_failed;
}
