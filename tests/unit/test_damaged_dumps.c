// Dumps are damaged at random, most often with parts of themselves, so that much of the damage
// gets past the reader. Each must be refused at a place in it, or else be safe to print, run and
// render; and what a run gives must have the type that was checked. QVRBUILD_MUTATIONS asks for
// more.
#include <stdlib.h>

#include "ir/lower.h"
#include "machine/machine.h"
#include "machine/provider/providers.h"
#include "machine/random.h"
#include "migrate/schema/schema.h"
#include "qiec/check.h"
#include "qiec/diagram.h"
#include "qiec/serial.h"
#include "qiec/slice.h"
#include "renderers/target.h"
#include "tests/support/compile.h"
#include "tests/support/test.h"

enum { MUTATIONS_PER_ENTRY = 100, FUEL = 2000 };

// A member of an object, or an item of the array that has the key.
typedef struct {
    json_t *holder;
    const char *key;
    size_t position;
} Spot;

typedef VECTOR(Spot) Spots;

static json_t *value_at(Spot spot) {
    return json_is_array(spot.holder) ? json_array_get(spot.holder, spot.position)
                                      : json_object_get(spot.holder, spot.key);
}

static void gather(Arena *arena, json_t *holder, const char *key, Spots *spots) {
    for (size_t i = 0; i < json_array_size(holder); i++) {
        VECTOR_PUSH(arena, spots, (Spot){holder, key, i});
        gather(arena, json_array_get(holder, i), key, spots);
    }
    json_object_del(holder, "span");
    for (void *member = json_object_iter(holder); member != NULL;
         member = json_object_iter_next(holder, member)) {
        key = text_keep(arena, json_object_iter_key(member));
        VECTOR_PUSH(arena, spots, (Spot){holder, key, 0});
        gather(arena, json_object_iter_value(member), key, spots);
    }
}

static size_t pick(Random *random, size_t count) {
    return random_bits(random) % count;
}

// Whether the two hold the same sort of thing: both a value, a type or an axis, or one key's.
static bool are_alike(Spot left, Spot right) {
    static const char *const KEYS[] = {"value condition operands arguments weights via",
                                       "type result_type motive answer parts",
                                       "axis classes group shape plate event factors addends"};
    bool alike = text_equal(left.key, right.key);
    for (size_t i = 0; !alike && i < COUNT_OF(KEYS); i++) {
        alike = text_among(left.key, KEYS[i]) && text_among(right.key, KEYS[i]);
    }
    return alike && json_is_array(value_at(left)) == json_is_array(value_at(right));
}

// One that differs from it, if there is any.
static Spot pick_peer(Random *random, Spots spots, Spot spot) {
    size_t start = pick(random, spots.count);
    for (size_t i = 0; i < spots.count; i++) {
        Spot other = spots.items[(start + i) % spots.count];
        if (are_alike(spot, other) && !json_equal(value_at(spot), value_at(other))) {
            return other;
        }
    }
    return spot;
}

static json_t *oddity(Random *random) {
    static const char *const TEXTS[] = {
        "null", "true",    "false",      "0",   "1",       "2",
        "3",    "-1",      "17",         "0.5", "\"\"",    "[]",
        "{}",   "\"Int\"", "4294967296", "[0]", "\"nan\"", "9223372036854775807"};
    return json_loads(TEXTS[pick(random, COUNT_OF(TEXTS))], JSON_DECODE_ANY, NULL);
}

static void put(Spot spot, json_t *value) {
    if (json_is_array(spot.holder)) {
        json_array_set_new(spot.holder, spot.position, value);
    } else {
        json_object_set_new(spot.holder, spot.key, value);
    }
}

// Gives every member that equals this one the new value, so that the module stays consistent.
static void put_everywhere(Spots spots, Spot spot, json_t *value) {
    json_t *old = json_deep_copy(value_at(spot));
    for (size_t i = spots.count; i-- > 0;) {
        if (text_equal(spots.items[i].key, spot.key) && json_equal(value_at(spots.items[i]), old)) {
            put(spots.items[i], json_deep_copy(value));
        }
    }
    json_decref(old);
    json_decref(value);
}

static void damage(Arena *arena, Random *random, json_t *document) {
    Spots spots = {0};
    gather(arena, document, NULL, &spots);
    if (spots.count == 0) {
        return;
    }
    Spot spot = spots.items[pick(random, spots.count)];
    Spot peer = pick_peer(random, spots, spot);
    json_t *borrowed = json_deep_copy(value_at(peer));
    switch (pick(random, 8)) {
    case 0:
        json_array_remove(spot.holder, spot.position);
        json_object_del(spot.holder, spot.key);
        break;
    case 1:
        put(spot, oddity(random));
        break;
    case 2:
        json_array_insert(spot.holder, spot.position, borrowed);
        json_object_update_missing(value_at(spot), borrowed);
        break;
    case 3:
        put_everywhere(spots, spot, oddity(random));
        break;
    case 4:
    case 5:
        put_everywhere(spots, spot, json_incref(borrowed));
        break;
    default:
        put(spot, json_incref(borrowed));
    }
    json_decref(borrowed);
}

static void assert_has_type(Tensor value, const QiecType *type) {
    assert_int_equal(value.element, type->element);
    assert_int_equal(value.shape.rank, type->shape.rank);
    for (size_t i = 0; i < value.shape.rank; i++) {
        int64_t size = type->shape.items[i]->size;
        assert_true(size == 0 || value.shape.extents[i] == (size_t)size);
    }
    for (size_t i = 0; type->element == ELEMENT_TUPLE && i < value.count; i++) {
        const Node *tuple = value.entries[i].node;
        assert_int_equal(tuple->count, type->part_count);
        for (size_t j = 0; j < tuple->count; j++) {
            assert_has_type(tuple->fields[j], type->parts[j]);
        }
    }
}

// Numbers that suit most inputs: an index, a status, a weight.
static json_t *filler(const QiecType *type, size_t axis) {
    if (axis == type->shape.rank) {
        return type->element == ELEMENT_STRING ? json_string("a")
                                               : json_integer(type->element != ELEMENT_BOOL);
    }
    int64_t size = type->shape.items[axis]->size;
    json_t *items = json_array();
    for (int64_t i = 0; i < (size > 0 && size < 5 ? size : 2); i++) {
        json_array_append_new(items, filler(type, axis + 1));
    }
    return items;
}

static bool runs(Arena *arena, const QiecComputation *entry) {
    json_t *data = json_object();
    VECTOR_EACH (parameter, &entry->parameters) {
        json_object_set_new(data, parameter->variable->name, filler(parameter->variable->type, 0));
    }
    Diagnostics diagnostics = {.arena = arena};
    Providers providers = providers_open(arena);
    RunOptions options = {.host = &providers.host, .fuel = FUEL, .trace = true};
    const Inputs *inputs = inputs_bind(arena, entry, data, &diagnostics);
    const Run *run = inputs != NULL ? machine_run(arena, inputs, options, &diagnostics) : NULL;
    json_decref(data);
    assert_true((run == NULL) == (diagnostics.error_count > 0));
    if (run != NULL) {
        assert_has_type(run->value, entry->result_type);
    }
    return run != NULL;
}

typedef struct {
    size_t unread, ill_typed, accepted, finished;
    size_t next_target;
} Tally;

static void use(Arena *arena, const QiecModule *module, Tally *tally) {
    Buffer out = {.arena = arena};
    qiec_print(&out, module);
    Diagram diagram = diagram_of(arena, module, true);
    diagram_write_mermaid(&out, &diagram);
    Bytes text = schema_of_program(arena, (SchemaSubject){.module = module});
    json_t *schema = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, NULL);
    assert_non_null(schema);
    json_decref(schema);
    assert_non_null(qiec_decode(arena, qiec_encode(arena, module)));
    const QiecComputation *entry = module->default_entry;
    if (entry == NULL) {
        return;
    }
    Diagnostics diagnostics = {.arena = arena};
    assert_true(qiec_check(arena, qiec_slice(arena, module, entry), &diagnostics));
    tally->finished += entry->binders.count == entry->extents.count && runs(arena, entry);
    const IrModel *model = ir_lower(arena, entry, (LowerOptions){0}, &diagnostics);
    if (model != NULL) {
        tally->next_target = target_at(tally->next_target) != NULL ? tally->next_target : 0;
        target_render(arena, target_at(tally->next_target++), model, &diagnostics);
    }
}

static void try_damaged(const json_t *whole, uint64_t seed, Tally *tally) {
    Arena arena = {0};
    Random random = {seed};
    json_t *document = json_deep_copy(whole);
    for (size_t left = pick(&random, 4) == 0 ? 2 : 1; left > 0; left--) {
        damage(&arena, &random, document);
    }
    char *text = json_dumps(document, JSON_COMPACT);
    Diagnostics diagnostics = {.arena = &arena};
    const QiecModule *module =
        qiec_from_json(&arena, bytes_of(text), SPANS_OF_DOCUMENT, &diagnostics);
    if (module != NULL && qiec_check(&arena, module, &diagnostics)) {
        tally->accepted++;
        use(&arena, module, tally);
    } else {
        *(module == NULL ? &tally->unread : &tally->ill_typed) += 1;
        assert_true(diagnostics.error_count > 0);
        VECTOR_EACH (diagnostic, &diagnostics.list) {
            assert_in_range(diagnostic->span.start, 1, strlen(text) - 1);
        }
    }
    free(text);
    json_decref(document);
    arena_free(&arena);
}

static void damaged_dumps_are_refused_or_safe(void **state) {
    Arena *arena = test_arena(state);
    size_t count = test_rounds("QVRBUILD_MUTATIONS", MUTATIONS_PER_ENTRY);
    Texts paths = test_paths(arena, "tests/dumps/*.qvr");
    Tally tally = {0};
    uint64_t seed = 0;
    VECTOR_EACH (path, &paths) {
        const QiecModule *module = test_compile(arena, test_read_file(arena, *path));
        VECTOR_EACH (each, &module->computations) {
            const QiecComputation *entry = *each;
            // This helper reaches all the others of its deduction, and their providers.
            bool is_tried =
                entry->kind != COMPUTATION_HELPER || text_ends_with(entry->name, "__enumerate");
            json_t *whole = qiec_to_json(qiec_slice(arena, module, entry));
            for (size_t left = is_tried ? count : 0; left > 0; left--) {
                try_damaged(whole, seed++, &tally);
            }
            json_decref(whole);
        }
    }
    print_message("%zu unread, %zu ill typed, %zu accepted, of which %zu ran to the end\n",
                  tally.unread, tally.ill_typed, tally.accepted, tally.finished);
    assert_true(tally.unread > seed / 10 && tally.ill_typed > seed / 10 &&
                tally.finished > seed / 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {ARENA_TEST(damaged_dumps_are_refused_or_safe)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
