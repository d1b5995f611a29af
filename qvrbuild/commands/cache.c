// `cache`: shows, trims, empties or adds to the cache's folder.
#include <string.h>

#include "base/suggestion.h"
#include "qvrbuild/caching/extras.h"
#include "qvrbuild/caching/policy.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/project/project.h"
#include "qvrbuild/system/file.h"

typedef struct {
    const Invocation *invocation;
    Arena *arena;
    Report *report;
    const char *folder;
    CachePolicy policy;
} Task;

// In bytes.
typedef struct {
    uint64_t store, probes, other_layouts, total;
} Sizes;

static Sizes measure(const Task *task) {
    FileStamp stamp = {0};
    file_stamp(path_join(task->arena, task->folder, CACHE_FILE), &stamp);
    Sizes sizes = {(uint64_t)stamp.size, extras_size(extras_of_probes(task->arena, task->folder)),
                   .other_layouts =
                       extras_size(extras_of_other_layouts(task->arena, task->folder))};
    sizes.total = sizes.store + sizes.probes + sizes.other_layouts;
    return sizes;
}

static void set_number(const Task *task, const char *key, uint64_t number) {
    report_set(task->report, key, json_integer((json_int_t)number));
}

// Here the cache is the job, so its trouble is an error.
static void report_trouble(const Task *task, const char *verb, const char *folder,
                           const char *trouble) {
    if (trouble != NULL) {
        report_error(task->report, STATUS_USAGE, PLACE_COMMAND, "cache-unusable",
                     "cannot %s the cache in `%s`: %s", verb, folder, trouble);
    }
}

static void trim_extras(const Task *task, Extras extras, uint64_t room) {
    int error = extras_trim(extras, room);
    report_trouble(task, "change", task->folder, error != 0 ? strerror(error) : NULL);
}

static void show_stats(const Task *task) {
    Arena *arena = task->arena;
    Cache *cache = cache_open(arena, task->folder, CACHE_READ_ONLY);
    size_t records = cache_count(cache);
    report_trouble(task, "read", task->folder, cache_close(cache));
    Sizes sizes = measure(task);
    report_line(task->report, "folder:  %s%s", task->folder,
                task->policy.read_only ? " (read-only)" : "");
    report_line(task->report, "size:    %s of %s", size_text(arena, sizes.total),
                size_text(arena, task->policy.limit));
    report_line(task->report, "records: %zu, in %s", records, size_text(arena, sizes.store));
    if (sizes.probes > 0) {
        report_line(task->report, "probes:  %s", size_text(arena, sizes.probes));
    }
    if (sizes.other_layouts > 0) {
        report_line(task->report, "unused:  %s from other versions, which `cache gc` removes",
                    size_text(arena, sizes.other_layouts));
    }
    report_set(task->report, "read_only", json_boolean(task->policy.read_only));
    set_number(task, "records", records);
    set_number(task, "size", sizes.total);
    set_number(task, "store_size", sizes.store);
    set_number(task, "probes_size", sizes.probes);
    set_number(task, "unused_size", sizes.other_layouts);
}

static void show_freed(const Task *task, Sizes before) {
    uint64_t size = measure(task).total;
    uint64_t freed = before.total > size ? before.total - size : 0;
    report_line(task->report, "freed %s; the cache in %s now has %s", size_text(task->arena, freed),
                task->folder, size_text(task->arena, size));
    set_number(task, "freed", freed);
    set_number(task, "size", size);
}

// The records come first, and the probes get the room that they leave.
static void collect_garbage(const Task *task) {
    Sizes before = measure(task);
    trim_extras(task, extras_of_other_layouts(task->arena, task->folder), 0);
    if (before.store > 0) {
        Cache *cache = cache_open(task->arena, task->folder, CACHE_READ_WRITE);
        cache_trim(cache, task->policy.limit);
        report_trouble(task, "change", task->folder, cache_close(cache));
    }
    uint64_t taken = measure(task).store;
    trim_extras(task, extras_of_probes(task->arena, task->folder),
                task->policy.limit > taken ? task->policy.limit - taken : 0);
    show_freed(task, before);
}

static void clear(const Task *task) {
    Sizes before = measure(task);
    if (before.store > 0) {
        Cache *cache = cache_open(task->arena, task->folder, CACHE_READ_WRITE);
        cache_clear(cache);
        report_trouble(task, "change", task->folder, cache_close(cache));
    }
    trim_extras(task, extras_of_other_layouts(task->arena, task->folder), 0);
    trim_extras(task, extras_of_probes(task->arena, task->folder), 0);
    show_freed(task, before);
}

static void merge(const Task *task) {
    Arena *arena = task->arena;
    const Texts *operands = &task->invocation->operands;
    Cache *cache = cache_open_by(arena, task->folder, task->policy);
    size_t added = 0;
    for (size_t i = 1; i < operands->count; i++) {
        const char *folder = operands->items[i];
        if (!file_exists(path_join(arena, folder, CACHE_FILE))) {
            report_trouble(task, "read", folder, "there is no " CACHE_FILE " in that folder");
        } else if (!file_same(folder, task->folder)) {
            Cache *other = cache_open(arena, folder, CACHE_READ_ONLY);
            added += cache_merge(cache, other);
            report_trouble(task, "read", folder, cache_close(other));
        }
    }
    cache_trim(cache, task->policy.limit);
    const char *trouble = cache_close(cache);
    report_trouble(task, "change", task->folder, trouble);
    if (trouble == NULL) {
        uint64_t size = measure(task).total;
        report_line(task->report, "added %zu record%s; the cache in %s now has %s", added,
                    text_plural(added), task->folder, size_text(arena, size));
        set_number(task, "added", added);
        set_number(task, "size", size);
    }
}

typedef struct {
    const char *name;
    void (*run)(const Task *task);
    bool writes, takes_folders;
} Action;

static const Action ACTIONS[] = {
    {"stats", .run = show_stats},
    {"gc", collect_garbage, .writes = true},
    {"clear", clear, .writes = true},
    {"merge", merge, .writes = true, .takes_folders = true},
};

static const Action *choose_action(const Invocation *invocation) {
    const Texts *operands = &invocation->operands;
    Suggestion suggestion = {.typed = operands->items[0]};
    for (const Action *action = ACTIONS; action < ACTIONS + COUNT_OF(ACTIONS); action++) {
        if (!text_equal(action->name, suggestion.typed)) {
            suggestion_offer(&suggestion, action->name);
        } else if (action->takes_folders && operands->count == 1) {
            invocation_misuse(invocation, "wanted the folder of another cache after `%s`",
                              action->name);
            return NULL;
        } else if (!action->takes_folders && operands->count > 1) {
            invocation_misuse(invocation, "`%s` is one operand too many", operands->items[1]);
            return NULL;
        } else {
            return action;
        }
    }
    invocation_misuse(invocation, "wanted `stats`, `gc`, `clear` or `merge`, found `%s`%s",
                      suggestion.typed, suggestion_hint(invocation->arena, &suggestion));
    return NULL;
}

// It needs only the project's place, so a project.yaml with faults does not stop it.
static void run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Task task = {invocation, arena, invocation->report,
                 .folder = project_cache_folder(arena, project_find_root(arena))};
    const Action *action = choose_action(invocation);
    if (action == NULL || !cache_policy_read(invocation, &task.policy)) {
        return;
    }
    if (task.folder == NULL) {
        report_error(task.report, STATUS_USAGE, PLACE_FILE(PROJECT_FILE), "project-missing",
                     "there is no " PROJECT_FILE " in this folder or above it, and "
                     "QVRBUILD_CACHE_DIR is not set");
    } else if (action->writes && task.policy.read_only) {
        report_trouble(&task, "change", task.folder,
                       "--cache-read-only or QVRBUILD_CACHE_READ_ONLY forbids it");
    } else {
        report_set(task.report, "folder", report_string(task.folder));
        set_number(&task, "limit", task.policy.limit);
        action->run(&task);
    }
}

const Command CACHE_COMMAND = {
    .name = "cache",
    .operands = "stats|gc|clear|merge [FOLDER...]",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "show the cache's size, trim it, empty it, or add other caches to it",
    .options = (const Option[]){CACHE_SIZE_OPTION, {0}},
    .examples = "qvrbuild cache stats\n"
                "qvrbuild cache gc --cache-size 500M   evict what was used longest ago\n"
                "qvrbuild cache merge shards/*         gather the caches of a sharded build\n",
    .run = run,
};
