#include "qvrbuild/verify/order.h"

#include "cache/record.h"
#include "qvrbuild/build/queue.h"
#include "qvrbuild/system/attempts.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/texts.h"
#include "renderers/probe.h"

static const char *const ANSWERS[] = {"sites", "densities", "gradient", "draw", "log"};

typedef struct {
    Arena *arena;
    ProbeOrder *orders;
} Work;

Bytes probe_order_encode(Arena *arena, const ProbeOrder *order) {
    Buffer out = {.arena = arena};
    record_add_text(&out, order->target->name);
    record_add_text(&out, order->runtime);
    record_add_text(&out, order->kept);
    record_add_text(&out, order->folder);
    record_add_number(&out, order->time_limit);
    return buffer_bytes(&out);
}

static bool decode(Bytes encoded, ProbeOrder *order) {
    RecordReader reader = {.rest = encoded};
    order->target = target_find(record_take_text(&reader));
    order->runtime = record_take_text(&reader);
    order->kept = record_take_text(&reader);
    order->folder = record_take_text(&reader);
    order->time_limit = (unsigned)record_take_number(&reader);
    return !reader.failed && order->target != NULL;
}

static bool has_file(Arena *arena, const char *folder, const char *name) {
    return file_exists(path_join(arena, folder, name));
}

static bool start_probe(void *context, size_t first, size_t count, ProcessResult *result) {
    const Work *work = context;
    Arena *arena = work->arena;
    const ProbeOrder *orders = work->orders + first;
    const char *interpreter = orders->target->probe->interpreter;
    Texts arguments = {0};
    texts_add_all(arena, &arguments,
                  (const char *const[]){interpreter != NULL ? interpreter : orders->runtime,
                                        PROBE_SCRIPT, orders->runtime, orders->kept, NULL});
    for (size_t i = 0; i < count; i++) {
        VECTOR_PUSH(arena, &arguments, path_name(orders[i].folder));
        for (size_t answer = 0; answer < COUNT_OF(ANSWERS); answer++) {
            file_remove(arena, path_join(arena, orders[i].folder, ANSWERS[answer]));
        }
    }
    VECTOR_PUSH(arena, &arguments, NULL);
    const char *folder = path_folder(arena, orders->folder);
    *result = process_run(arena, (ProcessRequest){.arguments = arguments.items,
                                                  .folder = folder,
                                                  .merge_errors = true,
                                                  .time_limit = orders->time_limit});
    bool answered = result->status == 0;
    for (size_t i = 0; i < count; i++) {
        file_write(path_join(arena, orders[i].folder, PROBE_OUTPUT), result->output);
        answered = answered && (has_file(arena, orders[i].folder, "densities") ||
                                has_file(arena, orders[i].folder, "log"));
    }
    return answered || has_file(arena, folder, PROBE_ABSENCE);
}

const char *probe_orders_run(Arena *arena, const Bytes *encoded, Buffer *results, size_t count) {
    Work work = {arena, ARENA_ARRAY(arena, ProbeOrder, count)};
    for (size_t i = 0; i < count; i++) {
        if (!decode(encoded[i], &work.orders[i])) {
            return DAMAGED_LIST;
        }
    }
    const char **troubles = attempts_run((Attempts){arena, count, start_probe, &work}, count);
    for (size_t i = 0; i < count; i++) {
        record_add_text(results, troubles[i] != NULL ? troubles[i] : "");
    }
    return NULL;
}
