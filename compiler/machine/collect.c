#include "machine/collect.h"

#include <string.h>

typedef struct Collector Collector;
// Moves what the items, which have been moved themselves, point at.
typedef void Scan(Collector *collector, void *items, size_t count);

// A view shares entries with a larger tensor, so an address alone does not identify an object.
typedef struct {
    const void *from;
    size_t size;
    void *to;
} Forwarding;

typedef struct {
    Scan *scan;
    void *items;
    size_t count;
} Pending;

struct Collector {
    Arena *destination;
    Arena work;
    Forwarding *table; // open addressing; its capacity is a power of two
    size_t moved, capacity;
    VECTOR(Pending) pending; // in place of recursion, as lists and stacks are long
};

static Forwarding *find_forwarding(const Collector *collector, const void *from, size_t size) {
    size_t position = (size_t)(((uint64_t)(uintptr_t)from * 0x9E3779B97F4A7C15U) >> 32U);
    for (;; position++) {
        Forwarding *entry = &collector->table[position & (collector->capacity - 1)];
        if (entry->from == NULL || (entry->from == from && entry->size == size)) {
            return entry;
        }
    }
}

static void grow_table(Collector *collector) {
    const Forwarding *old = collector->table;
    size_t old_capacity = collector->capacity;
    collector->capacity = old_capacity > 0 ? 2 * old_capacity : 64;
    collector->table = ARENA_ARRAY(&collector->work, Forwarding, collector->capacity);
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].from != NULL) {
            *find_forwarding(collector, old[i].from, old[i].size) = old[i];
        }
    }
}

static void *move(Collector *collector, const void *from, size_t count, size_t size, Scan *scan) {
    if (from == NULL) {
        return NULL;
    }
    if (2 * collector->moved >= collector->capacity) {
        grow_table(collector);
    }
    Forwarding *entry = find_forwarding(collector, from, count * size);
    if (entry->from == NULL) {
        *entry =
            (Forwarding){from, count * size, arena_copy(collector->destination, from, count, size)};
        collector->moved++;
        if (scan != NULL) {
            VECTOR_PUSH(&collector->work, &collector->pending, (Pending){scan, entry->to, count});
        }
    }
    return entry->to;
}

#define MOVE(collector, pointer, count, scan)                                                      \
    ((pointer) = move(collector, pointer, count, sizeof *(pointer), scan))

static Scan scan_tensors, scan_frame, scan_segment;

static void move_shape(Collector *collector, Extents *shape) {
    shape->extents =
        arena_copy(collector->destination, shape->extents, shape->rank, sizeof(size_t));
}

static void scan_meanings(Collector *collector, void *items, size_t count) {
    for (Meaning *meaning = items; count-- > 0; meaning++) {
        move_shape(collector, &meaning->shape);
    }
}

static void scan_node(Collector *collector, void *items, size_t count) {
    (void)count;
    Node *node = items;
    if (node->constructor != NULL) {
        MOVE(collector, node->statics, node->constructor->binders.count, scan_meanings);
    }
    scan_tensors(collector, node->fields, node->count);
}

static void scan_node_entries(Collector *collector, void *items, size_t count) {
    for (Entry *entry = items; count-- > 0; entry++) {
        size_t size = sizeof(Node) + entry->node->count * sizeof(Tensor);
        entry->node = move(collector, entry->node, 1, size, scan_node);
    }
}

static void scan_text_entries(Collector *collector, void *items, size_t count) {
    for (Entry *entry = items; count-- > 0; entry++) {
        MOVE(collector, entry->string, strlen(entry->string) + 1, NULL);
    }
}

// One that is not kept is an input, a site, or what a `factor` has left in its binder's slot.
static void scan_tensors(Collector *collector, void *items, size_t count) {
    for (Tensor *tensor = items; count-- > 0; tensor++) {
        if (!tensor->is_kept) {
            continue;
        }
        Scan *scan = element_is_node(tensor->element)   ? scan_node_entries
                     : element_is_text(tensor->element) ? scan_text_entries
                                                        : NULL;
        move_shape(collector, &tensor->shape);
        if (scan == NULL && tensor->count <= 1) {
            tensor->entries =
                arena_copy(collector->destination, tensor->entries, tensor->count, sizeof(Entry));
        } else {
            MOVE(collector, tensor->entries, tensor->count, scan);
        }
    }
}

static void scan_bindings(Collector *collector, void *items, size_t count) {
    (void)count;
    Bindings *bindings = items;
    MOVE(collector, bindings->outer, 1, scan_bindings);
    MOVE(collector, bindings->meanings, bindings->binders->count, scan_meanings);
}

static void scan_environment(Collector *collector, void *items, size_t count) {
    (void)count;
    Environment *environment = items;
    environment->slots = arena_copy(collector->destination, environment->slots,
                                    environment->slot_count, sizeof(Tensor));
    scan_tensors(collector, environment->slots, environment->slot_count);
    MOVE(collector, environment->statics, 1, scan_bindings);
}

static void scan_resumption(Collector *collector, void *items, size_t count) {
    (void)count;
    Resumption *resumption = items;
    MOVE(collector, resumption->innermost, 1, scan_segment);
    MOVE(collector, resumption->outermost, 1, scan_segment);
}

static void scan_frame(Collector *collector, void *items, size_t count) {
    (void)count;
    Frame *frame = items;
    MOVE(collector, frame->below, 1, scan_frame);
    MOVE(collector, frame->environment, 1, scan_environment);
    MOVE(collector, frame->resumption, 1, scan_resumption);
}

static void scan_segment(Collector *collector, void *items, size_t count) {
    (void)count;
    Segment *segment = items;
    MOVE(collector, segment->outer, 1, scan_segment);
    MOVE(collector, segment->top, 1, scan_frame);
    MOVE(collector, segment->statics, 1, scan_bindings);
    MOVE(collector, segment->parameters, segment->parameter_count, scan_tensors);
}

static void finish(Collector *collector) {
    while (collector->pending.count > 0) {
        Pending next = collector->pending.items[--collector->pending.count];
        next.scan(collector, next.items, next.count);
    }
    arena_free(&collector->work);
}

void collect_garbage(Stack *stack) {
    Arena heap = {0};
    Collector collector = {.destination = &heap};
    MOVE(&collector, stack->innermost, 1, scan_segment);
    finish(&collector);
    arena_free(stack->heap);
    *stack->heap = heap;
}

Tensor collect_value(Arena *arena, Tensor value) {
    Collector collector = {.destination = arena};
    scan_tensors(&collector, &value, 1);
    finish(&collector);
    return value;
}
