// 0.20: what cannot be fully checked is refused, and so is a parser whose words are only numbered.
// Naming them in order keeps each word's index, and with it the names of its weights.
#include "base/buffer.h"
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"
#include "migrate/source/late/sides.h"

// Past this the list would bury the file. The compiler then asks for it.
enum { MOST_NAMED_WORDS = 4096 };

static void name_words(Module *module, Node *node) {
    if (node->kind != NODE_PAIR || !late_same(node->text, "terminal") || node->right == NULL) {
        return;
    }
    size_t count = late_set_size(module, node->right);
    if (count == 0 || count > MOST_NAMED_WORDS) {
        return;
    }
    SidePart *words = late_side(module, NULL, node->right).items[0];
    if (words->name == NULL || words->declaration->names.count > 1) {
        return;
    }
    Buffer list = {.arena = module->arena};
    const char *stem = text_lower(module->arena, words->name->text);
    for (size_t i = 0; i < count; i++) {
        buffer_format(&list, "%s%s", i > 0 ? ", " : "{",
                      late_fresh_name(module, text_format(module->arena, "%s_%zu", stem, i)));
    }
    buffer_add(&list, "}");
    late_replace(module, words->declaration, words->constructor->span, buffer_text(&list));
    diagnose_warning(module->crossing->diagnostics, words->name->span, "words-now-named",
                     "a parser takes its words by name, so those of `%s` are listed; word 0 of a "
                     "sentence's data becomes \"%s_0\", and so on",
                     words->name->text, stem);
    // It is an enumeration now, for any other parser that reads it.
    words->constructor = NULL;
}

void late_name_terminals(Crossing *crossing) {
    late_walk_morphisms(late_read(crossing), name_words);
}
