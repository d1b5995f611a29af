// Each key of project.yaml is a row of KEYS, with the function that reads its value.
#include "qvrbuild/project/manifest.h"

#include <string.h>

#include "base/suggestion.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/project/yaml.h"

typedef enum { AT_TOP = 1, IN_MODULE = 2, IN_ACCEPTANCE = 4 } Level;

// An item of `accept` may name several rules.
typedef struct {
    const char *module, *reason;
    const YamlNode *rules;
} AcceptItem;

typedef struct {
    Arena *arena;
    const Invocation *invocation;
    Project *project;
    const char *key;          // the one being read
    ModuleSettings *settings; // the project's, or the entry's
    ManifestEntry *entry;     // NULL at the top level
    AcceptItem *accepted;     // NULL outside `accept`
    const YamlNode *modules;
} Reader;

typedef struct {
    const YamlNode *const *items;
    size_t count;
} Nodes;

static Place place_of(const Reader *reader, const YamlNode *node) {
    return project_place(reader->project, node->span);
}

static void fault(const Reader *reader, const YamlNode *node, const char *code,
                  const char *message) {
    report_error(reader->invocation->report, STATUS_USAGE, place_of(reader, node), code, "%s",
                 message);
}

static const char *describe(Arena *arena, const YamlNode *node) {
    switch (node->kind) {
    case NODE_NOTHING:
        break;
    case NODE_TEXT:
        return text_equal(node->text, "") ? "empty text" : text_format(arena, "`%s`", node->text);
    case NODE_LIST:
        return "a list";
    case NODE_MAPPING:
        return "keys with values";
    }
    return "nothing";
}

static void bad_value(const Reader *reader, const YamlNode *node, const char *wanted) {
    fault(reader, node, "project-bad-value",
          text_format(reader->arena, "wanted %s for `%s`, found %s", wanted, reader->key,
                      describe(reader->arena, node)));
}

static const char *text_of(const Reader *reader, const YamlNode *node, const char *wanted) {
    if (node->kind != NODE_TEXT || node->text[0] == '\0') {
        bad_value(reader, node, wanted);
        return NULL;
    }
    return node->text;
}

static const char *path_of(const Reader *reader, const YamlNode *node, const char *wanted) {
    const char *path = text_of(reader, node, wanted);
    if (path != NULL && strlen(path) > LONGEST_PATH) {
        fault(reader, node, "project-bad-value",
              text_format(reader->arena, "wanted at most %d bytes for `%s`, found %zu",
                          LONGEST_PATH, reader->key, strlen(path)));
        return NULL;
    }
    return path;
}

// One value may stand for a list of it.
static Nodes items_of(const Reader *reader, const YamlNode *node) {
    return node->kind == NODE_LIST ? (Nodes){node->items.items, node->items.count}
                                   : (Nodes){arena_copy(reader->arena, &node, 1, sizeof node), 1};
}

// The position of the value among `words`, or 0 after a fault.
static size_t word_of(const Reader *reader, const YamlNode *node, const char *const words[3]) {
    for (size_t i = 0; i < 3 && words[i] != NULL; i++) {
        if (text_equal(node->text, words[i])) {
            return i;
        }
    }
    bad_value(reader, node,
              words[2] == NULL
                  ? text_format(reader->arena, "`%s` or `%s`", words[0], words[1])
                  : text_format(reader->arena, "`%s`, `%s` or `%s`", words[0], words[1], words[2]));
    return 0;
}

static void read_name(Reader *reader, const YamlNode *value) {
    const char *name = path_of(reader, value, "a name");
    if (reader->entry == NULL) {
        reader->project->name = name;
    } else if (name != NULL && !path_is_inside(name)) {
        bad_value(reader, value, "a name that stays inside the output folder");
    } else {
        reader->entry->name = name;
    }
}

static void read_language(Reader *reader, const YamlNode *value) {
    const char *release = text_of(reader, value, "a release such as \"" CURRENT_LANGUAGE "\"");
    if (release != NULL && !invocation_has(reader->invocation, "language")) {
        reader->settings->language =
            choose_language(reader->invocation->report, place_of(reader, value), release);
    }
}

static void read_targets(Reader *reader, const YamlNode *value) {
    reader->settings->targets = (Targets){0};
    Nodes names = items_of(reader, value);
    VECTOR_EACH (node, &names) {
        if (text_of(reader, *node, "a target") != NULL) {
            choose_target(reader->arena, reader->invocation->report, place_of(reader, *node),
                          (*node)->text, &reader->settings->targets);
        }
    }
}

static void read_out(Reader *reader, const YamlNode *value) {
    if (path_of(reader, value, "a folder") != NULL) {
        reader->project->out = value->text;
        reader->project->out_span = value->span;
    }
}

static void read_on_refusal(Reader *reader, const YamlNode *value) {
    reader->settings->refusal_warns = word_of(reader, value, (const char *[3]){"error", "warn"});
}

static void read_checks(Reader *reader, const YamlNode *value) {
    static const char *const WORDS[] = {
        [CHECKS_AUTO] = "auto", [CHECKS_REQUIRED] = "required", [CHECKS_OFF] = "off"};
    reader->settings->checks = (CheckPolicy)word_of(reader, value, WORDS);
    reader->settings->checks_span = value->span;
}

static void read_generate(Reader *reader, const YamlNode *value) {
    reader->settings->generate = (IrGenerate){0};
    Nodes extras = items_of(reader, value);
    VECTOR_EACH (node, &extras) {
        if (!choose_generated((*node)->text, &reader->settings->generate)) {
            bad_value(reader, *node, GENERATE_CHOICES);
        }
    }
}

static void read_modules(Reader *reader, const YamlNode *value) {
    reader->modules = value;
}

static void read_path(Reader *reader, const YamlNode *value) {
    const char *path = path_of(reader, value, "a path or a glob");
    reader->entry->path = path == NULL ? "" : path;
    reader->entry->span = value->span;
}

static void read_entry(Reader *reader, const YamlNode *value) {
    reader->settings->entry = text_of(reader, value, "the name of a program");
}

static void read_data(Reader *reader, const YamlNode *value) {
    if (path_of(reader, value, "the path of a JSON file") != NULL) {
        reader->settings->data = path_join(reader->arena, reader->project->root, value->text);
        reader->settings->data_span = value->span;
    }
}

static void read_save(Reader *reader, const YamlNode *value) {
    Nodes names = items_of(reader, value);
    VECTOR_EACH (node, &names) {
        if (text_of(reader, *node, "the name of a let") != NULL) {
            VECTOR_PUSH(reader->arena, &reader->settings->save, (*node)->text);
        }
    }
}

static void read_accepted_module(Reader *reader, const YamlNode *value) {
    const char *module = path_of(reader, value, "the name of a module");
    reader->accepted->module = module == NULL ? "" : module;
}

static void read_accepted_rules(Reader *reader, const YamlNode *value) {
    reader->accepted->rules = value;
}

static void read_reason(Reader *reader, const YamlNode *value) {
    reader->accepted->reason = text_of(reader, value, "some words");
}

static bool read_keys(Reader *reader, const YamlNode *mapping);

static void read_acceptance(Reader reader, const YamlNode *node) {
    AcceptItem item = {0};
    reader.accepted = &item;
    if (node->kind != NODE_MAPPING) {
        bad_value(&reader, node, "a `module` and a `rule`");
    } else if (read_keys(&reader, node) && (item.module == NULL || item.rules == NULL)) {
        fault(&reader, node, "project-missing-key",
              item.module == NULL ? "wanted the `module` whose change is accepted"
                                  : "wanted the `rule` of the change that is accepted");
    }
    reader.key = "rule";
    Nodes rules = item.rules == NULL ? (Nodes){0} : items_of(&reader, item.rules);
    VECTOR_EACH (rule, &rules) {
        VECTOR_PUSH(reader.arena, &reader.project->acceptances,
                    (Acceptance){item.module, text_of(&reader, *rule, "a rule of `diff`"),
                                 item.reason, (*rule)->span});
    }
}

// The key may stay behind when its last item is deleted.
static void read_accept(Reader *reader, const YamlNode *value) {
    Nodes items = value->kind == NODE_NOTHING ? (Nodes){0} : items_of(reader, value);
    VECTOR_EACH (item, &items) {
        read_acceptance(*reader, *item);
    }
}

static const struct {
    const char *name;
    int levels;
    void (*read)(Reader *reader, const YamlNode *value);
} KEYS[] = {
    {"name", AT_TOP | IN_MODULE, read_name},
    {"language", AT_TOP | IN_MODULE, read_language},
    {"targets", AT_TOP | IN_MODULE, read_targets},
    {"out", AT_TOP, read_out},
    {"on-refusal", AT_TOP | IN_MODULE, read_on_refusal},
    {"checks", AT_TOP | IN_MODULE, read_checks},
    {"generate", AT_TOP | IN_MODULE, read_generate},
    {"modules", AT_TOP, read_modules},
    {"path", IN_MODULE, read_path},
    {"entry", IN_MODULE, read_entry},
    {"data", IN_MODULE, read_data},
    {"save", IN_MODULE, read_save},
    {"accept", AT_TOP, read_accept},
    {"module", IN_ACCEPTANCE, read_accepted_module},
    {"rule", IN_ACCEPTANCE, read_accepted_rules},
    {"reason", IN_ACCEPTANCE, read_reason},
};

// Its row of KEYS; or, after a fault, one past the last.
static size_t find_key(const Reader *reader, const YamlNode *key) {
    Level level = reader->accepted != NULL ? IN_ACCEPTANCE
                  : reader->entry != NULL  ? IN_MODULE
                                           : AT_TOP;
    Suggestion suggestion = {.typed = key->kind == NODE_TEXT ? key->text : ""};
    const char *hint = NULL;
    for (size_t row = 0; row < COUNT_OF(KEYS); row++) {
        bool named = text_equal(KEYS[row].name, key->text);
        if (KEYS[row].levels & level) {
            if (named) {
                return row;
            }
            suggestion_offer(&suggestion, KEYS[row].name);
        } else if (named && level != IN_ACCEPTANCE && KEYS[row].levels != IN_ACCEPTANCE) {
            hint = level == AT_TOP ? "; it belongs in an item of `modules`"
                                   : "; it belongs at the top level";
        }
    }
    fault(reader, key, "project-unknown-key",
          text_format(reader->arena, "wanted a setting of %s, found %s%s",
                      level == AT_TOP      ? "the project"
                      : level == IN_MODULE ? "a module"
                                           : "an acceptance",
                      describe(reader->arena, key),
                      hint != NULL ? hint : suggestion_hint(reader->arena, &suggestion)));
    return COUNT_OF(KEYS);
}

// Whether every key was a known one.
static bool read_keys(Reader *reader, const YamlNode *mapping) {
    bool seen[COUNT_OF(KEYS)] = {0};
    bool known = true;
    for (size_t i = 0; i + 1 < mapping->items.count; i += 2) {
        const YamlNode *key = mapping->items.items[i];
        size_t row = find_key(reader, key);
        if (row == COUNT_OF(KEYS)) {
            known = false;
        } else if (seen[row]) {
            fault(reader, key, "project-repeated-key",
                  text_format(reader->arena, "`%s` is given twice", key->text));
        } else {
            seen[row] = true;
            reader->key = key->text;
            KEYS[row].read(reader, mapping->items.items[i + 1]);
        }
    }
    return known;
}

static ManifestEntry read_item(Reader reader, const YamlNode *item) {
    ManifestEntry entry = {.item = item, .has_settings = item->kind == NODE_MAPPING};
    reader.entry = &entry;
    reader.key = "modules";
    if (entry.has_settings) {
        reader.settings = arena_copy(reader.arena, reader.settings, 1, sizeof *reader.settings);
        // A key that is missing was most likely mistyped, and has then been reported.
        if (read_keys(&reader, item) && entry.path == NULL) {
            fault(&reader, item, "project-missing-key", "wanted a `path` for this module");
        }
    } else {
        read_path(&reader, item);
    }
    entry.settings = reader.settings;
    return entry;
}

bool manifest_read(const Invocation *invocation, Project *project, ManifestEntries *entries) {
    Arena *arena = invocation->arena;
    Report *report = invocation->report;
    LineTable lines = line_table_build(arena, project->file.text);
    project->lines = arena_copy(arena, &lines, 1, sizeof lines);
    size_t errors_before = report->error_count;
    Diagnostics diagnostics = {.arena = arena};
    const YamlNode *root = yaml_read(arena, project->file.text, &diagnostics);
    if (root == NULL) {
        report_diagnostics(report, project->file, &diagnostics);
        report_fail(report, STATUS_USAGE);
        return false;
    }
    project->document = root;
    Reader reader = {.arena = arena,
                     .invocation = invocation,
                     .project = project,
                     .key = PROJECT_FILE,
                     .settings = ARENA_MAKE(arena, ModuleSettings, .targets = every_target(arena))};
    if (root->kind != NODE_MAPPING) {
        bad_value(&reader, root, "keys such as `targets` and `modules`");
    } else if (read_keys(&reader, root) && reader.modules == NULL) {
        fault(&reader, root, "project-missing-key", "wanted `modules`: a list of paths or globs");
    }
    project->language = reader.settings->language;
    Nodes items = reader.modules == NULL ? (Nodes){0} : items_of(&reader, reader.modules);
    VECTOR_EACH (item, &items) {
        VECTOR_PUSH(arena, entries, read_item(reader, *item));
    }
    return report->error_count == errors_before;
}
