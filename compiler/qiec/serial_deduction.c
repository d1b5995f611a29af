// The walk of a deduction.
#include "qiec/serial_term.h"

static void walk_pattern(Archive *archive, void *structure) {
    static const char *const KINDS[] = {
        [PATTERN_ITEM] = "item", [PATTERN_INTEGER] = "integer", [PATTERN_VARIABLE] = "variable"};
    QiecPattern *pattern = structure;
    ARCHIVE_ENUM(archive, "kind", &pattern->kind, KINDS);
    if (pattern->kind == PATTERN_ITEM) {
        archive_refer(archive, "constructor", &ARCHIVED_CONSTRUCTOR, &pattern->constructor);
        ARCHIVE_SIZES(archive, "?arguments", &pattern->arguments);
    } else {
        archive_size(archive, "number", &pattern->number);
    }
}

static const ArchiveType PATTERN = {"patterns", sizeof(QiecPattern), walk_pattern};

static void walk_rule(Archive *archive, void *structure) {
    QiecRule *rule = structure;
    archive_text(archive, "name", &rule->name);
    archive_span(archive, "span", &rule->span);
    ARCHIVE_SIZES(archive, "premises", &rule->premises);
    archive_size(archive, "conclusion", &rule->conclusion);
    archive_size(archive, "variable_count", &rule->variable_count);
    ARCHIVE_SIZES(archive, "?key", &rule->key);
    archive_boolean(archive, "?learnable", &rule->is_learnable);
    archive_boolean(archive, "?bounded", &rule->is_bounded);
    archive_boolean(archive, "?has_parent", &rule->has_parent);
    if (rule->has_parent) {
        archive_size(archive, "parent", &rule->parent);
    }
}

static const ArchiveType RULE = {"rules", sizeof(QiecRule), walk_rule};

static void walk_line(Archive *archive, void *structure) {
    QiecLexiconLine *line = structure;
    archive_span(archive, "span", &line->span);
    archive_texts(archive, "words", &line->words.items, &line->words.count);
    ARCHIVE_SIZES(archive, "categories", &line->categories);
    archive_size(archive, "form", &line->form);
    archive_boolean(archive, "?learnable", &line->is_learnable);
}

static const ArchiveType LINE = {"lexicon", sizeof(QiecLexiconLine), walk_line};

static void walk_group(Archive *archive, void *structure) {
    QiecProductionGroup *group = structure;
    archive_text(archive, "label", &group->label);
    ARCHIVE_SIZES(archive, "productions", &group->productions);
}

static const ArchiveType GROUP = {"groups", sizeof(QiecProductionGroup), walk_group};

static void walk_deduction(Archive *archive, void *structure) {
    QiecDeduction *deduction = structure;
    archive_name(archive, "name", &deduction->name);
    archive_span(archive, "span", &deduction->span);
    ARCHIVE_CHOICE(archive, "semiring", &deduction->semiring, SEMIRING_COUNTING + 1,
                   qiec_semiring_name(deduction->semiring));
    archive_refer(archive, "item", &ARCHIVED_DATA, &deduction->item);
    archive_texts(archive, "symbols", &deduction->symbols.items, &deduction->symbols.count);
    archive_refer(archive, "?span_constructor", &ARCHIVED_CONSTRUCTOR,
                  &deduction->span_constructor);
    archive_refer(archive, "?bound_constructor", &ARCHIVED_CONSTRUCTOR,
                  &deduction->bound_constructor);
    ARCHIVE_STRUCTS(archive, "patterns", &PATTERN, &deduction->patterns);
    ARCHIVE_STRUCTS(archive, "rules", &RULE, &deduction->rules);
    archive_boolean(archive, "?has_lexicon", &deduction->has_lexicon);
    ARCHIVE_STRUCTS(archive, "?lexicon", &LINE, &deduction->lexicon);
    ARCHIVE_STRUCTS(archive, "?groups", &GROUP, &deduction->groups);
    archive_boolean(archive, "?has_start", &deduction->has_start);
    archive_refer(archive, "?start", &ARCHIVED_CONSTRUCTOR, &deduction->start);
    archive_boolean(archive, "?has_depth", &deduction->has_depth);
    archive_size(archive, "?depth", &deduction->depth);
}

const ArchiveNamed ARCHIVED_DEDUCTION = {{"deductions", sizeof(QiecDeduction), walk_deduction},
                                         "deduction",
                                         .name_offset = offsetof(QiecDeduction, name)};
