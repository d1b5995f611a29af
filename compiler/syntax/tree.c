#include "syntax/tree.h"

Map syntax_atoms(Arena *arena, const Syntax *deduction) {
    Map atoms = {0};
    SYNTAX_EACH (entry, deduction->deduction.entries) {
        if (entry->kind == SYNTAX_SECTION && text_equal(entry->text, "atoms")) {
            SYNTAX_EACH (name, entry->section.entries) {
                map_put(arena, &atoms, name->text, name);
            }
        }
    }
    return atoms;
}
