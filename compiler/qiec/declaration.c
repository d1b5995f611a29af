#include "qiec/declaration.h"

const QiecSignature *qiec_find_signature(QiecSignatures signatures, const char *name) {
    VECTOR_EACH (signature, &signatures) {
        if (text_equal((*signature)->name, name)) {
            return *signature;
        }
    }
    return NULL;
}

bool qiec_signatures_have(QiecSignatures signatures, const QiecSignature *signature) {
    return signature->position < signatures.count &&
           signatures.items[signature->position] == signature;
}

bool qiec_instances_have(QiecInstances instances, const QiecInstance *instance) {
    VECTOR_EACH (each, &instances) {
        if (*each == instance) {
            return true;
        }
    }
    return false;
}

bool qiec_instance_is(const QiecInstance *instance, const char *effect) {
    return instance->interface.effect->is_prelude &&
           text_equal(instance->interface.effect->name, effect);
}

const char *qiec_interface_text(Arena *arena, QiecInterface interface) {
    return text_format(arena, "%s%s", interface.effect->name,
                       qiec_statics_text(arena, "[]", interface.arguments));
}

static void add_names(Buffer *out, const char *opener, QiecInstances instances) {
    for (size_t i = 0; i < instances.count; i++) {
        buffer_format(out, "%s%s", i > 0 ? ", " : opener, instances.items[i]->name);
    }
}

const char *qiec_row_text(Arena *arena, QiecRow row) {
    Buffer out = {.arena = arena};
    buffer_add(&out, "!{");
    add_names(&out, "", row.listed);
    if (row.tail != NULL) {
        buffer_format(&out, "%s| %s", row.listed.count > 0 ? " " : "", row.tail);
        add_names(&out, " lacks ", row.lacks);
    }
    buffer_add(&out, "}");
    return buffer_text(&out);
}
