#include "migrate/schema/identity.h"

#include <jansson.h>
#include <sha2.h>
#include <stdlib.h>
#include <string.h>

#define CORE "qiec-core/v1alpha1"
// What Quivers calls a module that it has not loaded by its path.
#define MODULE "source"

// Takes over the reference.
static const char *digest_of(Arena *arena, json_t *parts) {
    char *text = json_dumps(parts, JSON_COMPACT);
    char *digest = ARENA_ARRAY(arena, char, SHA256_DIGEST_STRING_LENGTH);
    SHA256Data((const uint8_t *)text, strlen(text), digest);
    free(text);
    json_decref(parts);
    return digest;
}

const char *identity_of_declaration(Arena *arena, const char *kind, const char *name) {
    return digest_of(arena, json_pack("[sssss]", CORE, kind, MODULE, kind, name));
}

const char *identity_of_effect(Arena *arena, const QiecEffect *effect) {
    return effect->is_prelude
               ? digest_of(arena, json_pack("[ssss]", CORE, "effect", "prelude", effect->name))
               : identity_of_declaration(arena, "effect", effect->name);
}

const char *identity_of_operation(Arena *arena, const char *effect, const char *name) {
    return digest_of(arena,
                     json_pack("[ss s+ s]", CORE, "operation", "qiec:effect:", effect, name));
}

const char *identity_of_instance(Arena *arena, const char *effect, const char *name) {
    return digest_of(arena, json_pack("[ss s+ [] s [ss]]", CORE, "effect-instance",
                                      "qiec:effect:", effect, MODULE, "instances", name));
}

const char *identity_of_rule(Arena *arena, const char *deduction, const char *name) {
    return digest_of(arena, json_pack("[sssss]", CORE, "rule", MODULE, deduction, name));
}
