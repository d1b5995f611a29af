#include "migrate/source/late/sides.h"

#include <stdlib.h>

#include "base/limits.h"

static SideParts side_of_one(Module *module, SidePart part) {
    SideParts side = {ARENA_NEW(module->arena, SidePart *), 1, 1};
    side.items[0] = arena_copy(module->arena, &part, 1, sizeof part);
    return side;
}

SideParts late_side_product(Module *module, SideParts left, SideParts right) {
    SideParts product = {0};
    if (left.count > 0 && right.count > 0 && left.count + right.count <= LIMIT_FACTORS) {
        LATE_EACH (part, left) {
            VECTOR_PUSH(module->arena, &product, part);
        }
        LATE_EACH (part, right) {
            VECTOR_PUSH(module->arena, &product, part);
        }
    }
    return product;
}

static SideParts resolve(Module *module, const Statement *statement, const Node *object,
                         const Node *name) {
    if (object->kind == NODE_LIST && late_same(object->text, "(") && late_count(object) == 1) {
        return resolve(module, statement, late_item(object, 0), name);
    }
    if (object->kind == NODE_BINARY && late_same(object->text, "*")) {
        return late_side_product(module, resolve(module, statement, object->left, NULL),
                                 resolve(module, statement, object->right, NULL));
    }
    bool is_space = object->kind == NODE_SPACE;
    // `FinSet A` is `A`.
    if (is_space && late_same(object->text, "FinSet") && late_item(object, 0)->kind == NODE_NAME &&
        !late_is_name(late_item(object, 0), "_")) {
        object = late_item(object, 0);
    }
    if (object->kind == NODE_NAME) {
        const SideParts *side = map_get(module->objects, object->text);
        return side != NULL ? *side : (SideParts){0};
    }
    return side_of_one(module, (SidePart){statement, name, is_space ? object : NULL, NULL});
}

static void declare_objects(Module *module) {
    module->objects = ARENA_NEW(module->arena, Map);
    LATE_EACH (statement, module->statements) {
        if (statement->form != FORM_OBJECT) {
            continue;
        }
        // Several names share one expression, which is walked once.
        SideParts first = resolve(module, statement, statement->value, statement->name);
        bool is_new = first.count == 1 && first.items[0]->name == statement->name;
        LATE_EACH (name, statement->names) {
            SideParts side = first;
            if (is_new && name != statement->name) {
                side = side_of_one(module,
                                   (SidePart){statement, name, first.items[0]->constructor, NULL});
            }
            map_put(module->arena, module->objects, name->text,
                    arena_copy(module->arena, &side, 1, sizeof side));
        }
    }
}

SideParts late_side(Module *module, const Statement *statement, const Node *object) {
    if (module->objects == NULL) {
        declare_objects(module);
    }
    return resolve(module, statement, object, NULL);
}

size_t late_set_size(Module *module, const Node *object) {
    SideParts side = object != NULL ? late_side(module, NULL, object) : (SideParts){0};
    return side.count == 1 && late_is_sized_set(side.items[0])
               ? strtoul(late_item(side.items[0]->constructor, 0)->text, NULL, 10)
               : 0;
}
