#include "qvrbuild/project/languages.h"

#include <string.h>

#include "base/buffer.h"
#include "base/map.h"

#define KEY "language"

// A mapping's `language`, and what the modules that take theirs from it need.
typedef struct {
    const YamlNode *mapping;
    Release before, after;
    size_t follower_count;
    bool is_wanted; // one of them is at the goal, and should be said to be
    bool must_stay;
} Key;

typedef struct {
    Arena *arena;
    Bytes text;
    const YamlNode *list; // the value of `modules`, which may be a single item
    Edits *edits;
    Key root;
    Map keys; // of items, by place
    VECTOR(Key *) keys_in_order;
} Editor;

static void add_quoted(Buffer *out, const char *text) {
    buffer_add_character(out, '"');
    for (; *text != '\0'; text++) {
        if ((unsigned char)*text < ' ' || *text == '\x7F') {
            buffer_format(out, "\\x%02X", (unsigned)*text);
        } else {
            buffer_add_repeated(out, '\\', *text == '"' || *text == '\\');
            buffer_add_character(out, *text);
        }
    }
    buffer_add_character(out, '"');
}

// No setting is more than a list of texts.
static void add_value(Buffer *out, const YamlNode *value) {
    if (value->kind == NODE_TEXT) {
        add_quoted(out, value->text);
        return;
    }
    buffer_add(out, "[");
    for (size_t i = 0; i < value->items.count; i++) {
        buffer_add(out, i == 0 ? "" : ", ");
        add_value(out, value->items.items[i]);
    }
    buffer_add(out, "]");
}

static uint32_t line_start(const Editor *editor, uint32_t offset) {
    size_t first = byte_order_mark_size(editor->text);
    while (offset > first && editor->text.data[offset - 1] != '\n') {
        offset--;
    }
    return offset;
}

static int column_of(const Editor *editor, uint32_t offset) {
    return (int)(offset - line_start(editor, offset));
}

// After any comment on the node's last line.
static uint32_t line_end(const Editor *editor, const YamlNode *node) {
    return node->extent.end + (uint32_t)strcspn(editor->text.data + node->extent.end, "\r\n");
}

static const char *pair_for(const Editor *editor, Release release) {
    return text_format(editor->arena, KEY ": \"%s\"", release_text(editor->arena, release));
}

static void replace_value(const Editor *editor, const YamlNode *value, Release release) {
    const char *text = editor->text.data;
    Span span = value->extent;
    // An anchor or a tag stays.
    while (text[span.start] == '&' || text[span.start] == '!') {
        span.start += (uint32_t)strcspn(text + span.start, " \t\r\n");
        span.start += (uint32_t)strspn(text + span.start, " \t\r\n");
    }
    char quote = text[span.start] == '\'' ? '\'' : '"';
    edits_replace(editor->edits, span, "%c%s%c", quote, release_text(editor->arena, release),
                  quote);
}

// The column of its keys, or of what will be its first.
static int indent_of(const Editor *editor, const YamlNode *item) {
    return column_of(editor,
                     (item->kind == NODE_MAPPING ? item->items.items[0] : item)->extent.start);
}

static void set_key(const Editor *editor, const YamlNode *mapping, Release release) {
    const YamlNode *value = yaml_get(mapping, KEY);
    const YamlNode *first = mapping->items.items[1];
    if (value != NULL) {
        replace_value(editor, value, release);
    } else if (mapping->is_flow) {
        edits_insert(editor->edits, first->extent.end, ", %s", pair_for(editor, release));
    } else if (first == editor->list) {
        edits_insert(editor->edits, mapping->items.items[0]->extent.start, "%s\n%*s",
                     pair_for(editor, release), indent_of(editor, mapping), "");
    } else {
        edits_insert(editor->edits, line_end(editor, first), "\n%*s%s", indent_of(editor, mapping),
                     "", pair_for(editor, release));
    }
}

static bool is_in_block_list(const Editor *editor) {
    return editor->list->kind == NODE_LIST && !editor->list->is_flow;
}

// A mapping like `item`, for one path. `gap` goes between its pairs.
static const char *pairs_for(const Editor *editor, const YamlNode *item, const char *path,
                             Release release, const char *gap) {
    Buffer out = {.arena = editor->arena};
    buffer_add(&out, "path: ");
    add_quoted(&out, path);
    buffer_format(&out, "%s%s", gap, pair_for(editor, release));
    for (size_t i = 0; item->kind == NODE_MAPPING && i < item->items.count; i += 2) {
        const char *key = item->items.items[i]->text;
        if (!text_among(key, "path " KEY)) {
            buffer_format(&out, "%s%s: ", gap, key);
            add_value(&out, item->items.items[i + 1]);
        }
    }
    return buffer_text(&out);
}

// For an item that is the module's own path.
static void set_on_item(const Editor *editor, const YamlNode *item, Release release) {
    if (item->kind == NODE_MAPPING) {
        set_key(editor, item, release);
    } else if (is_in_block_list(editor)) {
        edits_insert(editor->edits, item->extent.start, "path: ");
        edits_insert(editor->edits, line_end(editor, item), "\n%*s%s", indent_of(editor, item), "",
                     pair_for(editor, release));
    } else {
        edits_replace(editor->edits, item->extent, "{%s}",
                      pairs_for(editor, item, item->text, release, ", "));
    }
}

static bool is_single_block(const Editor *editor) {
    return editor->list->kind == NODE_MAPPING && !editor->list->is_flow;
}

// Makes a list of the one item that stands for one. Items that are added next go inside it.
static void open_list(const Editor *editor) {
    const YamlNode *item = editor->list;
    if (is_single_block(editor)) {
        edits_insert(editor->edits, item->items.items[0]->extent.start, "- ");
        for (uint32_t at = item->items.items[0]->extent.start; at < item->extent.end; at++) {
            if (editor->text.data[at] == '\n' && editor->text.data[at + 1] == ' ') {
                edits_insert(editor->edits, at + 1, "  ");
            }
        }
    } else if (item->kind == NODE_TEXT) {
        Buffer quoted = {.arena = editor->arena};
        add_quoted(&quoted, item->text);
        edits_replace(editor->edits, item->extent, "[%s", buffer_text(&quoted));
    } else {
        edits_insert(editor->edits, item->extent.start, "[");
    }
}

// That of the first line of the list to start with a dash.
static int dash_column(const Editor *editor) {
    const char *text = editor->text.data;
    const char *line = text + line_start(editor, editor->list->extent.start);
    while (line != NULL && line[strspn(line, " ")] != '-') {
        line = strchr(line, '\n');
        line = line != NULL ? line + 1 : NULL;
    }
    return line != NULL ? (int)strspn(line, " ") : 0;
}

// For a module that a glob found. The new item follows the glob's, and has its settings.
static void add_item(const Editor *editor, const ProjectModule *module, Release release) {
    const YamlNode *item = module->item;
    if (!is_in_block_list(editor) && !is_single_block(editor)) {
        edits_insert(editor->edits, item->extent.end, ", {%s}",
                     pairs_for(editor, item, module->match, release, ", "));
        return;
    }
    int dash = is_single_block(editor) ? indent_of(editor, item) : dash_column(editor);
    const char *gap = text_format(editor->arena, "\n%*s", dash + 2, "");
    edits_insert(editor->edits, line_end(editor, item), "\n%*s- %s", dash, "",
                 pairs_for(editor, item, module->match, release, gap));
}

static Key *key_of(Editor *editor, const ProjectModule *module) {
    if (yaml_get(module->item, KEY) == NULL) {
        return &editor->root;
    }
    const char *place = text_format(editor->arena, "%u", module->item->extent.start);
    Key *key = map_get(&editor->keys, place);
    if (key == NULL) {
        key = ARENA_MAKE(editor->arena, Key, module->item, .before = module->settings->language);
        map_put(editor->arena, &editor->keys, place, key);
        VECTOR_PUSH(editor->arena, &editor->keys_in_order, key);
    }
    return key;
}

// With no key, a valid file is current.
static bool says(Release declared, Release release) {
    return declared == release || (declared == RELEASE_UNKNOWN && release == RELEASE_CURRENT);
}

static void decide_keys(Editor *editor, const Project *project, const Standing *standings,
                        Release goal) {
    bool is_whole = true;
    for (size_t i = 0; i < project->modules.count; i++) {
        const ProjectModule *module = &project->modules.items[i];
        Standing standing = standings[i];
        Key *key = key_of(editor, module);
        key->follower_count++;
        key->is_wanted |=
            standing.release == goal && (standing.is_rewritten || !says(key->before, goal));
        key->must_stay |= standing.release == RELEASE_UNKNOWN ||
                          (!standing.is_considered && standing.release != goal);
        is_whole &= standing.is_considered;
        if (key != &editor->root && module->match == NULL) {
            key->after = standing.release;
        }
    }
    Key *root = &editor->root;
    root->is_wanted |= root->follower_count == 0 && is_whole && root->before != RELEASE_UNKNOWN &&
                       root->before < goal;
    VECTOR_PUSH(editor->arena, &editor->keys_in_order, root);
    VECTOR_EACH (each, &editor->keys_in_order) {
        Key *key = *each;
        if (key->after == RELEASE_UNKNOWN) {
            key->after = key->is_wanted && !key->must_stay ? goal : key->before;
        }
    }
}

static void write_keys(const Editor *editor) {
    bool has_change = false;
    VECTOR_EACH (key, &editor->keys_in_order) {
        has_change |= (*key)->after != (*key)->before;
    }
    VECTOR_EACH (each, &editor->keys_in_order) {
        const Key *key = *each;
        const YamlNode *value = yaml_get(key->mapping, KEY);
        // What an alias stands for may be among the changes.
        if (key->after != key->before || (has_change && value != NULL && value->is_alias)) {
            set_key(editor, key->mapping, key->after);
        }
    }
}

static void write_exceptions(Editor *editor, const Project *project, const Standing *standings) {
    VECTOR(size_t) found = {0};
    for (size_t i = 0; i < project->modules.count; i++) {
        const ProjectModule *module = &project->modules.items[i];
        if (says(key_of(editor, module)->after, standings[i].release)) {
            continue;
        }
        if (module->match == NULL) {
            set_on_item(editor, module->item, standings[i].release);
        } else {
            VECTOR_PUSH(editor->arena, &found, i);
        }
    }
    bool needs_list = found.count > 0 && editor->list->kind != NODE_LIST;
    if (needs_list) {
        open_list(editor);
    }
    VECTOR_EACH (i, &found) {
        add_item(editor, &project->modules.items[*i], standings[*i].release);
    }
    if (needs_list && !is_single_block(editor)) {
        edits_insert(editor->edits, editor->list->extent.end, "]");
    }
}

static bool same_but_for_language(const ModuleSettings *left, const ModuleSettings *right) {
    return settings_build_alike(left, right) && left->refusal_warns == right->refusal_warns &&
           left->checks == right->checks && text_equal(left->data, right->data);
}

// YAML has more layouts than the edits know, so the result is loaded as any project would be.
static bool confirm(const Editor *editor, const Project *project, const Standing *standings) {
    if (edits_find_misfit(editor->edits, editor->text) != NULL) {
        return false;
    }
    const OffsetMap *map = NULL;
    Source file = {project->file.path, edits_apply(editor->edits, editor->text, &map)};
    Report quiet = {.format = FORMAT_JSON};
    const Project *edited =
        project_read_in(project->view, &(Invocation){.arena = editor->arena, .report = &quiet},
                        project->root, file);
    report_discard(&quiet);
    bool is_right = edited != NULL && edited->modules.count == project->modules.count;
    for (size_t i = 0; is_right && i < project->modules.count; i++) {
        const ProjectModule *before = &project->modules.items[i];
        const ProjectModule *after = &edited->modules.items[i];
        is_right = text_equal(before->name, after->name) && text_equal(before->path, after->path) &&
                   same_but_for_language(before->settings, after->settings) &&
                   says(after->settings->language, standings[i].release);
    }
    return is_right;
}

bool languages_record(Arena *arena, const Project *project, const Standing *standings, Release goal,
                      Edits *edits) {
    Editor editor = {arena, project->file.text, yaml_get(project->document, "modules"), edits,
                     .root = {project->document, .before = project->language}};
    decide_keys(&editor, project, standings, goal);
    write_keys(&editor);
    write_exceptions(&editor, project, standings);
    return edits->list.count == 0 || confirm(&editor, project, standings);
}
