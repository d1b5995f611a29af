#include "qvrbuild/project/choices.h"

#include "base/buffer.h"
#include "base/suggestion.h"

Release choose_language(Report *report, Place place, const char *release) {
    // `HEAD` is upstream's name for the newest.
    Release read = text_equal(release, "HEAD") ? RELEASE_CURRENT : release_read(release);
    if (read == RELEASE_UNKNOWN || release_minor(read) > RELEASE_CURRENT) {
        report_error(report, STATUS_USAGE, place, "unknown-language",
                     "wanted a release of Quivers from 0.1 up to " CURRENT_LANGUAGE ", found `%s`",
                     release);
        return RELEASE_UNKNOWN;
    }
    return read < RELEASE_CURRENT ? read : RELEASE_CURRENT;
}

Release chosen_language(const Invocation *invocation) {
    const char *release = invocation_value(invocation, "language");
    return release == NULL ? RELEASE_UNKNOWN
                           : choose_language(invocation->report, PLACE_COMMAND, release);
}

Release chosen_old_language(const Invocation *invocation) {
    const char *release = invocation_value(invocation, "from");
    return release != NULL ? choose_language(invocation->report, PLACE_COMMAND, release)
                           : chosen_language(invocation);
}

Targets every_target(Arena *arena) {
    Targets targets = {0};
    for (size_t i = 0; target_at(i) != NULL; i++) {
        VECTOR_PUSH(arena, &targets, target_at(i));
    }
    return targets;
}

Texts targets_names(Arena *arena, Targets targets) {
    Texts names = {0};
    VECTOR_EACH (target, &targets) {
        VECTOR_PUSH(arena, &names, (*target)->name);
    }
    return names;
}

bool targets_include(const Targets *targets, const Target *target) {
    VECTOR_EACH (listed, targets) {
        if (*listed == target) {
            return true;
        }
    }
    return false;
}

bool choose_target(Arena *arena, Report *report, Place place, const char *name, Targets *targets) {
    bool found = false;
    Suggestion suggestion = {.typed = name};
    Buffer known = {.arena = arena};
    const Target *target;
    for (size_t i = 0; (target = target_at(i)) != NULL; i++) {
        bool named = text_equal(name, "all") || text_equal(name, target->name);
        if (named && !targets_include(targets, target)) {
            VECTOR_PUSH(arena, targets, target);
        }
        found |= named;
        suggestion_offer(&suggestion, target->name);
        buffer_format(&known, "%s%s", i == 0 ? "" : ", ", target->name);
    }
    if (!found) {
        report_error(report, STATUS_USAGE, place, "unknown-target",
                     "wanted a target (%s), found `%s`%s", buffer_text(&known), name,
                     suggestion_hint(arena, &suggestion));
    }
    return found;
}

bool choose_targets(const Invocation *invocation, const char *option, Targets *targets) {
    Texts names = invocation_list(invocation, option);
    VECTOR_EACH (name, &names) {
        if (!choose_target(invocation->arena, invocation->report, PLACE_COMMAND, *name, targets)) {
            return false;
        }
    }
    return true;
}

bool choose_generated(const char *name, IrGenerate *generate) {
    for (size_t kind = 0; kind < IR_GENERATE_KIND_COUNT; kind++) {
        if (text_equal(name, ir_generate_name((IrGenerateKind)kind))) {
            generate->wants[kind] = true;
            return true;
        }
    }
    return false;
}

bool choose_generate(const Invocation *invocation, IrGenerate *generate) {
    Texts names = invocation_list(invocation, "generate");
    VECTOR_EACH (name, &names) {
        if (!choose_generated(*name, generate)) {
            invocation_misuse(invocation,
                              "wanted " GENERATE_CHOICES " after --generate, found `%s`", *name);
            return false;
        }
    }
    return true;
}
