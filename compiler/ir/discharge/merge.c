// The value at the point where two paths meet. Numbers become a `select`. What a model cannot hold
// is merged part by part, and where the forms differ it becomes a choice among them.
#include "base/limits.h"
#include "ir/discharge/discharger.h"

typedef struct {
    Discharger *work;
    const Known *test;
    size_t depth;
} Merge;

static const Known *merge(Merge *merging, const Known *yes, const Known *no);

static bool is_same_literal(const QiecValue *left, const QiecValue *right) {
    QiecElement element = left->type->element;
    return element == ELEMENT_BOOL     ? left->literal.boolean == right->literal.boolean
           : element == ELEMENT_STRING ? text_equal(left->literal.string, right->literal.string)
                                       : left->literal.integer == right->literal.integer;
}

static bool is_same(const Known *left, const Known *right) {
    if (left == right || left->type->element == ELEMENT_UNIT) {
        return true;
    }
    if (left->code == NULL || right->code == NULL || left->code->kind != right->code->kind) {
        return false;
    }
    return left->code->kind == VALUE_VARIABLE
               ? left->code->variable == right->code->variable
               : left->code->kind == VALUE_LITERAL && is_same_literal(left->code, right->code);
}

// `select` takes only numbers.
static const Known *choose(const Merge *merging, const Known *yes, const Known *no) {
    Discharger *work = merging->work;
    const Known *test = merging->test;
    yes = residual_settle(work, yes, "chosen");
    no = residual_settle(work, no, "chosen");
    switch (yes->type->element) {
    case ELEMENT_BOOL:
        return KNOWN_APPLY(work, OR, KNOWN_APPLY(work, AND, test, yes),
                           KNOWN_APPLY(work, AND, KNOWN_APPLY(work, NOT, test), no));
    case ELEMENT_LOG_WEIGHT:
        return KNOWN_APPLY(work, WEIGHT,
                           KNOWN_APPLY(work, SELECT, test, KNOWN_APPLY(work, WEIGHT_VALUE, yes),
                                       KNOWN_APPLY(work, WEIGHT_VALUE, no)));
    case ELEMENT_STRING: {
        const QiecValue *both =
            qiec_list(&work->builder, work->span, NULL, QIEC_VALUES(no->code, yes->code));
        const QiecValue *position = KNOWN_APPLY(work, INT_OF_BOOL, test)->code;
        return known_code(work,
                          qiec_subscript(&work->builder, work->span, both, QIEC_VALUES(position)));
    }
    default:
        return KNOWN_APPLY(work, SELECT, test, yes, no);
    }
}

// `form` is what the two have in common.
static const Known *merge_parts(Merge *merging, Known form, const Known *yes, const Known *no) {
    Discharger *work = merging->work;
    const Known **parts = ARENA_ARRAY(&work->scratch, const Known *, form.parts.count);
    for (size_t i = 0; i < form.parts.count; i++) {
        parts[i] = merge(merging, known_part(work, yes, i), known_part(work, no, i));
    }
    form.parts.items = parts;
    return known_structure(work, form);
}

static bool have_one_form(const Known *left, const Known *right) {
    if (left->kind == KNOWN_SITE) {
        return text_equal(left->label, right->label);
    }
    if (left->kind == KNOWN_DATA) {
        return left->construction.constructor == right->construction.constructor &&
               qiec_statics_equal(left->construction.statics, right->construction.statics);
    }
    bool same = left->draw->family == right->draw->family &&
                left->draw->plate.rank == right->draw->plate.rank &&
                left->draw->batch_rank == right->draw->batch_rank;
    for (size_t i = 0; same && i < left->parts.count; i++) {
        same = qiec_type_equal(left->parts.items[i]->type, right->parts.items[i]->type);
    }
    return same;
}

static Known as_choice(Discharger *work, const Known *known) {
    if (known->kind == KNOWN_CHOICE) {
        return *known;
    }
    const Known **pair = ARENA_ARRAY(&work->scratch, const Known *, 2);
    pair[0] = known;
    pair[1] = known_truth(work, true);
    return (Known){KNOWN_CHOICE, known->type, .parts = {pair, 1}, .conditions = {pair + 1, 1}};
}

// Where the form stands among the choice's, or their count.
static size_t find_form(const Known *choice, const Known *form) {
    size_t position = 0;
    while (position < choice->parts.count && !have_one_form(choice->parts.items[position], form)) {
        position++;
    }
    return position;
}

static const Known *merge_forms(Merge *merging, Known yes, Known no) {
    Discharger *work = merging->work;
    const Known *never = known_truth(work, false);
    VECTOR(const Known *) forms = {0};
    VECTOR(const Known *) conditions = {0};
    work_spend(work, yes.parts.count * no.parts.count);
    for (size_t i = 0; i < yes.parts.count; i++) {
        const Known *form = yes.parts.items[i];
        size_t other = find_form(&no, form);
        bool is_shared = other < no.parts.count;
        VECTOR_PUSH(&work->scratch, &forms,
                    is_shared ? merge_parts(merging, *form, form, no.parts.items[other]) : form);
        VECTOR_PUSH(&work->scratch, &conditions,
                    merge(merging, yes.conditions.items[i],
                          is_shared ? no.conditions.items[other] : never));
    }
    for (size_t i = 0; i < no.parts.count; i++) {
        if (find_form(&yes, no.parts.items[i]) == yes.parts.count) {
            VECTOR_PUSH(&work->scratch, &forms, no.parts.items[i]);
            VECTOR_PUSH(&work->scratch, &conditions, merge(merging, never, no.conditions.items[i]));
        }
    }
    if (forms.count == 1) {
        return forms.items[0];
    }
    VECTOR_EACH (condition, &conditions) {
        *condition = residual_settle(work, *condition, "form");
    }
    yes.parts = (Knowns){forms.items, forms.count};
    yes.conditions = (Knowns){conditions.items, conditions.count};
    return known_structure(work, yes);
}

static const Known *merge_unlike(Merge *merging, const Known *yes, const Known *no) {
    Discharger *work = merging->work;
    const QiecType *type = yes->type;
    if (type->element <= ELEMENT_STRING && yes->code != NULL) {
        return choose(merging, yes, no);
    }
    // Each side is read more than once.
    yes = residual_settle(work, yes, "chosen");
    no = residual_settle(work, no, "chosen");
    if (type->shape.rank > 0) {
        return merge_parts(merging, *yes, yes, no);
    }
    if (type->element == ELEMENT_TUPLE) {
        return merge_parts(merging, (Known){KNOWN_TUPLE, type, .parts.count = type->part_count},
                           yes, no);
    }
    if (yes->kind == KNOWN_OPAQUE || no->kind == KNOWN_OPAQUE) {
        residual_refuse(work, type);
        return yes;
    }
    return merge_forms(merging, as_choice(work, yes), as_choice(work, no));
}

static const Known *merge(Merge *merging, const Known *yes, const Known *no) {
    if (is_same(yes, no) || !work_spend(merging->work, 1)) {
        return yes;
    }
    if (merging->depth == LIMIT_MERGED_DEPTH) {
        work_refuse(merging->work, "structured-value",
                    "a run-time condition chooses between values that differ more than %d levels "
                    "down; use a tensor",
                    LIMIT_MERGED_DEPTH);
        return yes;
    }
    merging->depth++;
    const Known *merged = merge_unlike(merging, yes, no);
    merging->depth--;
    return merged;
}

const Known *known_merge(Discharger *work, const Known *test, const Known *yes, const Known *no) {
    return merge(&(Merge){.work = work, .test = test}, yes, no);
}
