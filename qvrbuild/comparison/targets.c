// The rules for the targets that a module builds for.
#include "qvrbuild/comparison/judge.h"
#include "qvrbuild/project/choices.h"

typedef enum {
    TARGET_SAME,
    TARGET_STOPPED,
    TARGET_REMOVED,
    TARGET_ADDED,
} TargetEvent;

// The targets to which one thing happened for one reason.
typedef struct {
    TargetEvent event;
    const Diagnostic *refusal; // of the new side, or NULL
    Buffer names;
} TargetGroup;

typedef VECTOR(TargetGroup) TargetGroups;

// NULL if the target takes it.
static const Diagnostic *refusal_by(Arena *arena, const Compiled *edition, const Target *target) {
    Diagnostics diagnostics = {.arena = arena};
    if (edition->refusal != NULL) {
        return edition->refusal;
    }
    ArenaMark mark = arena_mark(arena);
    if (target_render(arena, target, edition->work.model, &diagnostics).model == NULL) {
        return diagnostics_first_error(&diagnostics);
    }
    arena_rewind(arena, mark);
    return NULL;
}

// The old side is rendered only for a target whose output is now gone.
static TargetGroup follow_target(const Judge *judge, const Target *target) {
    bool was_listed = targets_include(&judge->old.module->settings->targets, target);
    bool is_listed = targets_include(&judge->new.module->settings->targets, target);
    const Diagnostic *refusal = is_listed ? refusal_by(judge->arena, &judge->new, target) : NULL;
    TargetEvent event = TARGET_SAME;
    if (is_listed && !was_listed && !pipeline_is_library(&judge->new.work)) {
        event = TARGET_ADDED;
    } else if (was_listed && (!is_listed || refusal != NULL) &&
               refusal_by(judge->arena, &judge->old, target) == NULL) {
        event = is_listed ? TARGET_STOPPED : TARGET_REMOVED;
    }
    return (TargetGroup){event, .refusal = refusal};
}

static void add_targets(Judge *judge, const TargetGroup *group) {
    Arena *arena = judge->arena;
    const char *names = buffer_text(&group->names);
    const char *why = group->refusal != NULL ? diagnostic_quoted(arena, group->refusal) : NULL;
    Span span = group->refusal != NULL ? group->refusal->span : (Span){0};
    switch (group->event) {
    case TARGET_SAME:
        break;
    case TARGET_STOPPED:
        judge_add(judge,
                  (Change){"target-stopped", IMPACT_BREAKING, .old_value = names, .span = span,
                           .message = text_format(arena,
                                                  "it no longer builds for %s (%s): callers lose "
                                                  "the output",
                                                  names, why)});
        break;
    case TARGET_REMOVED:
        judge_add_setting(
            judge, "targets",
            (Change){"target-removed", IMPACT_BREAKING, .old_value = names,
                     .message = text_format(
                         arena, "`targets` no longer has %s: callers lose the output", names)});
        break;
    case TARGET_ADDED:
        judge_add_setting(
            judge, "targets",
            (Change){"target-added", IMPACT_COMPATIBLE, .new_value = names,
                     .message = text_format(
                         arena, "`targets` now has %s%s", names,
                         why == NULL ? "" : text_format(arena, ", but it is refused (%s)", why))});
        break;
    }
}

void judge_targets(Judge *judge) {
    TargetGroups groups = {0};
    const Target *target;
    for (size_t i = 0; (target = target_at(i)) != NULL; i++) {
        TargetGroup found = follow_target(judge, target);
        size_t at = 0;
        while (at < groups.count && (groups.items[at].event != found.event ||
                                     groups.items[at].refusal != found.refusal)) {
            at++;
        }
        if (at == groups.count) {
            found.names.arena = judge->arena;
            VECTOR_PUSH(judge->arena, &groups, found);
        }
        Buffer *names = &groups.items[at].names;
        buffer_format(names, "%s%s", names->size > 0 ? ", " : "", target->name);
    }
    VECTOR_EACH (group, &groups) {
        add_targets(judge, group);
    }
}
