#include <ctype.h>
#include <string.h>

#include "migrate/values/carrier.h"

const char *policy_flag(PolicyKind kind) {
    static const char *const FLAGS[] = {[POLICY_RENAME] = "rename",
                                        [POLICY_DROP] = "drop",
                                        [POLICY_KEEP] = "keep",
                                        [POLICY_SET] = "set",
                                        [POLICY_RESIZE] = "resize"};
    return FLAGS[kind];
}

static const char *key_of(Arena *arena, PolicyKind kind, const char *name) {
    return text_format(arena, "%s %s", policy_flag(kind), name);
}

void policies_index(Carrier *carrier) {
    Arena *arena = carrier->arena;
    VECTOR_EACH (policy, carrier->policies) {
        if (policy->kind != POLICY_RENAME && text_ends_with(policy->name, "*")) {
            VECTOR_PUSH(arena, &carrier->open_policies, policy);
        } else {
            map_put(arena, &carrier->named_policies, key_of(arena, policy->kind, policy->name),
                    policy);
        }
    }
}

const Policy *policy_find(const Carrier *carrier, PolicyKind kind, const char *name) {
    if (name == NULL) {
        return NULL;
    }
    ArenaMark mark = arena_mark(carrier->arena);
    Policy *found = map_get(&carrier->named_policies, key_of(carrier->arena, kind, name));
    arena_rewind(carrier->arena, mark);
    for (size_t i = carrier->open_policies.count; found == NULL && i-- > 0;) {
        Policy *open = carrier->open_policies.items[i];
        bool matches = open->kind == kind && strncmp(open->name, name, strlen(open->name) - 1) == 0;
        found = matches ? open : NULL;
    }
    if (found != NULL) {
        found->is_used = true;
    }
    return found;
}

const char *policy_text(Arena *arena, PolicyKind kind, const char *name, const char *value) {
    const char *word = value != NULL ? text_format(arena, "%s=%s", name, value) : name;
    Buffer quoted = {.arena = arena};
    bool is_plain = true;
    for (const char *at = word; *at != '\0'; at++) {
        is_plain &= isalnum((unsigned char)*at) || strchr("_.=@", *at) != NULL;
        buffer_add(&quoted, *at == '\'' ? "'\\''" : (char[]){*at, '\0'});
    }
    return is_plain ? text_format(arena, "`--%s %s`", policy_flag(kind), word)
                    : text_format(arena, "`--%s '%s'`", policy_flag(kind), buffer_text(&quoted));
}
