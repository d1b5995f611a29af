#include "migrate/schema/contract.h"

#include <inttypes.h>
#include <xxhash.h>

#include "ir/serial.h"
#include "qiec/serial.h"
#include "qiec/slice.h"

const char *fingerprint_of(Arena *arena, const QiecComputation *entry, const IrModel *model) {
    QiecModule alone = {.default_entry = entry};
    Bytes record = model != NULL ? ir_encode(arena, model, false) : qiec_encode(arena, &alone);
    XXH128_hash_t hash = XXH3_128bits(record.data, record.size);
    return text_format(arena, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

json_t *contract_to_json(Arena *arena, const QiecModule *module, const QiecComputation *entry,
                         const IrModel *model) {
    (void)module;
    json_t *inputs = json_array();
    VECTOR_EACH (parameter, &entry->parameters) {
        json_array_append_new(inputs, json_pack("{ssss}", "name", parameter->variable->name, "role",
                                                qiec_role_name(parameter->role)));
    }
    return json_pack("{ssso}", "fingerprint", fingerprint_of(arena, entry, model), "inputs",
                     inputs);
}
