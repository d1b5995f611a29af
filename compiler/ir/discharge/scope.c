// What the names of an activation stand for. Its slots are a trie that is copied along the way to
// each write, unless no other place can have seen it.
#include "ir/discharge/discharger.h"

enum { DIGIT_BITS = 3, FAN_OUT = 1 << DIGIT_BITS };

typedef struct SlotNode {
    size_t time;
    const void *children[FAN_OUT]; // nodes, or at the last level values
} SlotNode;

Activation *scope_activate(Discharger *work, const char *name, uint32_t slot_count) {
    Activation *activation = ARENA_MAKE(&work->scratch, Activation, .chain.name = name,
                                        .slot_count = slot_count, .decisions = work->decisions);
    const Activation *caller = work->path.at.activation;
    if (caller != NULL) {
        activation->chain.caller = &caller->chain;
        activation->depth = caller->depth + 1;
        activation->recursing = caller->recursing;
        activation->blind_depth = caller->decisions == work->decisions ? caller->blind_depth : 0;
    }
    return activation;
}

// A Map cannot be shared and extended, so it is made again.
void scope_add_statics(Discharger *work, Activation *activation, QiecTelescope binders,
                       QiecStatics statics) {
    if (statics.count == 0) {
        return;
    }
    QiecTelescope all_binders = {0};
    VECTOR(const QiecStatic *) all = {0};
    size_t known = activation->binders.count;
    for (size_t i = 0; i < known + binders.count; i++) {
        VECTOR_PUSH(&work->scratch, &all_binders,
                    i < known ? activation->binders.items[i] : binders.items[i - known]);
        VECTOR_PUSH(&work->scratch, &all,
                    i < known ? activation->statics.items[i] : statics.items[i - known]);
    }
    activation->binders = all_binders;
    activation->statics = (QiecStatics){all.items, all.count};
    activation->substitution = (Map){0};
    qiec_bind_statics(work->builder.arena, &activation->substitution, activation->binders,
                      activation->statics);
}

static unsigned first_shift(const Cursor *at) {
    unsigned shift = 0;
    while ((uint64_t)FAN_OUT << shift < at->activation->slot_count) {
        shift += DIGIT_BITS;
    }
    return shift;
}

const Known *scope_read(const Discharger *work, const QiecVariable *variable) {
    const SlotNode *node = work->path.at.slots;
    for (unsigned shift = first_shift(&work->path.at); shift > 0; shift -= DIGIT_BITS) {
        node = node->children[(variable->slot >> shift) % FAN_OUT];
    }
    return node->children[variable->slot % FAN_OUT];
}

static SlotNode *writable(Discharger *work, const SlotNode *node) {
    if (node != NULL && node->time >= work->frozen_at) {
        return (SlotNode *)node;
    }
    SlotNode *copy = node != NULL ? arena_copy(&work->scratch, node, 1, sizeof *node)
                                  : ARENA_NEW(&work->scratch, SlotNode);
    copy->time = work->time;
    return copy;
}

void scope_write(Discharger *work, const QiecVariable *variable, const Known *known) {
    SlotNode *node = writable(work, work->path.at.slots);
    work->path.at.slots = node;
    for (unsigned shift = first_shift(&work->path.at); shift > 0; shift -= DIGIT_BITS) {
        const void **child = &node->children[(variable->slot >> shift) % FAN_OUT];
        node = writable(work, *child);
        *child = node;
    }
    node->children[variable->slot % FAN_OUT] = known;
}

void scope_freeze(Discharger *work) {
    work->frozen_at = ++work->time;
}

bool scope_is_outermost(const Discharger *work) {
    const Cursor *at = &work->path.at;
    return at->activation == work->entry && at->body == &work->entry->computation->body;
}

static const Map *substitution(const Discharger *work) {
    return &work->path.at.activation->substitution;
}

const QiecAxis *scope_axis(Discharger *work, const QiecAxis *axis) {
    return qiec_substitute_axis(work->builder.arena, substitution(work), axis);
}

QiecShape scope_shape(Discharger *work, QiecShape shape) {
    return qiec_substitute_shape(work->builder.arena, substitution(work), shape);
}

const QiecType *scope_type(Discharger *work, const QiecType *type) {
    return qiec_substitute_type(work->builder.arena, substitution(work), type);
}

QiecStatics scope_statics(Discharger *work, QiecStatics statics) {
    statics = qiec_substitute_statics(work->builder.arena, substitution(work), statics);
    work_check_statics(work, statics);
    return statics;
}
