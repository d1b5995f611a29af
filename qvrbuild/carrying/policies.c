#include <string.h>

#include "qvrbuild/carrying/carrying.h"

static bool is_json(const char *text) {
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    json_decref(value);
    return value != NULL;
}

static bool read_policy(const Invocation *invocation, PolicyKind kind, const char *text,
                        Policy *policy) {
    bool takes_value = kind != POLICY_DROP && kind != POLICY_KEEP;
    const char *equals = takes_value ? strchr(text, '=') : NULL;
    *policy = (Policy){kind, text, .value = NULL};
    if (equals != NULL) {
        policy->name = text_copy(invocation->arena, text, (size_t)(equals - text));
        policy->value = equals + 1;
    }
    bool is_whole = equals != NULL ? is_json(policy->value) : kind != POLICY_SET;
    const char *form = takes_value ? "NAME=JSON" : "a name";
    if (kind == POLICY_RENAME) {
        is_whole = equals != NULL && equals[1] != '\0';
        form = "OLD=NEW";
    }
    if (!is_whole || policy->name[0] == '\0') {
        invocation_misuse(invocation, "wanted %s after --%s, found `%s`", form, policy_flag(kind),
                          text);
        return false;
    }
    return true;
}

bool policies_read(const Invocation *invocation, Policies *policies) {
    Arena *arena = invocation->arena;
    Map stated[2] = {0};
    for (PolicyKind kind = POLICY_RENAME; kind <= POLICY_RESIZE; kind++) {
        Texts texts = invocation_values(invocation, policy_flag(kind));
        VECTOR_EACH (text, &texts) {
            Policy policy;
            if (!read_policy(invocation, kind, *text, &policy)) {
                return false;
            }
            Map *names = &stated[kind == POLICY_RENAME];
            if (map_get(names, policy.name) != NULL) {
                invocation_misuse(invocation, "`%s` has two policies, --%s and --%s", policy.name,
                                  (const char *)map_get(names, policy.name), policy_flag(kind));
                return false;
            }
            map_put(arena, names, policy.name, policy_flag(kind));
            VECTOR_PUSH(arena, policies, policy);
        }
    }
    return true;
}
