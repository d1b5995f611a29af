// The QIEC that stands for structural declarations.
#include "elab/structural/parts.h"

// The meaning of a declaration that has just been generated, or NULL after an error.
static void *generated(Declarations *declarations, Space space, const char *name) {
    Symbol *symbol = core_lookup(declarations, space, name);
    return symbol != NULL && symbol->is_generated ? core_meaning(declarations, symbol) : NULL;
}

static bool is_free(Declarations *declarations, const Syntax *origin, Space space,
                    const char *name) {
    bool is_taken = core_lookup(declarations, space, name) != NULL;
    if (is_taken) {
        diagnose_error(declarations->diagnostics, origin->slots[0]->span, "repeated-declaration",
                       "this %s needs the name `%s`, which another declaration has", origin->text,
                       name);
    }
    return !is_taken;
}

bool generate_computation(Declarations *declarations, const Syntax *origin, const char *name,
                          const char *text) {
    if (!is_free(declarations, origin, SPACE_COMPUTATION, name)) {
        return false;
    }
    core_generate(declarations, origin->slots[0]->span, text);
    QiecComputation *computation = generated(declarations, SPACE_COMPUTATION, name);
    if (computation != NULL) {
        computation->kind = COMPUTATION_DEFINED;
        computation->doc = text_equal(name, origin->slots[0]->text) ? origin->doc : NULL;
    }
    return computation != NULL;
}

void generate_attachment(Declarations *declarations, const Syntax *origin, Attachment attachment) {
    Arena *arena = declarations->arena;
    const char *name = attachment.name;
    const char *output = attachment.output;
    const char *instance = text_format(arena, "%s__compute", name);
    const char *handler_name = text_format(arena, "__structural_%s_%s", instance, name);
    const char *interface = text_format(arena, "Compute[%s, %s]", attachment.input, output);
    Buffer text = {.arena = arena};
    buffer_format(&text, "instance %s : %s\n", instance, interface);
    buffer_format(&text,
                  "handler %s for %s : %s -> %s [implementation=foreign]\n apply resumes 1\n",
                  handler_name, interface, output, output);
    buffer_format(&text, "define %s(argument : %s) : %s !{} =\n handle %s with %s in\n", name,
                  attachment.input, output, instance, handler_name);
    buffer_format(&text, "  let answer <- perform %s.apply(argument)\n", instance);
    if (attachment.weight != NULL) {
        buffer_format(&text, "  return weight(weight_value(answer) * %s)\n", attachment.weight);
    } else {
        buffer_add(&text, "  return answer\n");
    }
    if (!generate_computation(declarations, origin, name, buffer_text(&text))) {
        return;
    }
    QiecHandler *handler = generated(declarations, SPACE_HANDLER, handler_name);
    if (handler != NULL) {
        handler->provider = "attachment";
        handler->provider_option =
            text_format(arena, "structural/%s/%s/instance", attachment.role, name);
    }
}

// No source can spell a family without constructors, so these two are built and not parsed.
void generate_term_family(Declarations *declarations, const Syntax *origin, Signature *signature) {
    Arena *arena = declarations->arena;
    const Syntax *name = signature->name;
    QiecIndexSort *sort = ARENA_MAKE(
        arena, QiecIndexSort, text_format(arena, "%s__Sort", name->text), .span = name->span);
    QiecData *family = ARENA_MAKE(arena, QiecData, text_format(arena, "%s__Term", name->text),
                                  origin->doc, name->span, .host = signature->terms);
    if (!is_free(declarations, origin, SPACE_SORT, sort->name) ||
        !is_free(declarations, origin, SPACE_FAMILY, family->name)) {
        return;
    }
    const char *root = signature->root != NULL ? signature->root->name->text : "Value";
    VECTOR_EACH (each, &signature->in_order) {
        VECTOR_PUSH(arena, &sort->constructors, (QiecIndexConstructor){(*each)->name->text, 0});
    }
    if (signature->root == NULL) {
        VECTOR_PUSH(arena, &sort->constructors, (QiecIndexConstructor){root, 0});
    }
    VECTOR_PUSH(arena, &family->indices, (QiecBinder){"sort", {SORT_INDEX, .name = sort->name}});
    core_add_symbol(declarations, &(Syntax){.text = sort->name},
                    (Symbol){SPACE_SORT, .is_read = true, .meaning = sort});
    core_add_symbol(declarations, &(Syntax){.text = family->name},
                    (Symbol){SPACE_FAMILY, .is_read = true, .meaning = family});
    signature->term_type = text_format(arena, "%s(%s)", family->name, root);
}
