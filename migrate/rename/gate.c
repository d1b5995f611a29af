#include "migrate/rename/gate.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "elab/outline.h"
#include "qiec/check.h"
#include "qiec/serial.h"
#include "syntax/parser.h"

Checked checked_of(Arena *arena, Bytes text, LexiconFiles lexicons) {
    Checked checked = {text, .diagnostics = {.arena = arena}};
    checked.syntax = syntax_parse(arena, text, &checked.diagnostics);
    const QiecModule *module = elaborate(arena, &checked.syntax, lexicons, &checked.tensors,
                                         &checked.outline, &checked.diagnostics);
    checked.module =
        module != NULL && qiec_check(arena, module, &checked.diagnostics) ? module : NULL;
    diagnostics_sort(&checked.diagnostics);
    return checked;
}

// No text holds its own hash.
const char *gate_mark(Arena *arena, Bytes text, const char *name) {
    XXH64_hash_t hash = XXH3_64bits_withSeed(text.data, text.size, XXH3_64bits(name, strlen(name)));
    return text_format(arena, "00%016" PRIx64, (uint64_t)hash);
}

typedef struct {
    const char *mark;
    bool drops_primes;
} Eraser;

static const char *erase(void *context, Arena *arena, const char *text) {
    const Eraser *eraser = context;
    if (strstr(text, eraser->mark) == NULL &&
        (!eraser->drops_primes || strchr(text, '\'') == NULL)) {
        return text;
    }
    Buffer out = {.arena = arena};
    while (*text != '\0') {
        if (text_starts_with(text, eraser->mark)) {
            text += strlen(eraser->mark);
        } else if (*text == '\'' && eraser->drops_primes) {
            text++;
        } else {
            buffer_add_character(&out, *text++);
        }
    }
    return buffer_text(&out);
}

// Either is NULL for a tensor that cannot be run.
static bool are_alike(Arena *arena, const QiecModule *plain, const QiecModule *marked,
                      Eraser *eraser) {
    return plain == NULL || marked == NULL
               ? plain == marked
               : bytes_equal(qiec_encode_respelled(arena, plain, erase, eraser),
                             qiec_encode_respelled(arena, marked, erase, eraser));
}

static const QiecModule *tensor_at(Arena *arena, const Checked *checked, size_t position) {
    return tensor_module(arena, checked->module, checked->tensors.list.items[position],
                         &(Diagnostics){.arena = arena});
}

bool gate_sees_only_marks(const Checked *plain, const Checked *marked, const char *mark,
                          bool may_unshadow) {
    Arena arena = {0};
    Eraser eraser = {mark, may_unshadow};
    bool passes = marked->module != NULL &&
                  plain->tensors.list.count == marked->tensors.list.count &&
                  are_alike(&arena, plain->module, marked->module, &eraser);
    for (size_t i = 0; passes && i < plain->tensors.list.count; i++) {
        arena_free(&arena);
        passes =
            are_alike(&arena, tensor_at(&arena, plain, i), tensor_at(&arena, marked, i), &eraser);
    }
    arena_free(&arena);
    return passes;
}

const QiecRule *gate_find_rekeyed(const Checked *before, const Checked *after) {
    for (size_t i = 0; i < before->outline->deductions.count; i++) {
        const QiecDeduction *old = before->outline->deductions.items[i].deduction;
        const QiecDeduction *new = after->outline->deductions.items[i].deduction;
        for (size_t j = 0; qiec_deduction_is_learned(old) && j < old->rules.count; j++) {
            const QiecRule *rule = &old->rules.items[j];
            if ((rule->is_learnable || rule->has_parent) && rule->key.count > 0 &&
                memcmp(rule->key.items, new->rules.items[j].key.items,
                       rule->key.count * sizeof *rule->key.items) != 0) {
                return rule;
            }
        }
    }
    return NULL;
}
