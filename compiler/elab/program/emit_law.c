// Turns a written law into a family, once the types of its arguments are known: what its point
// masses are, and along which axes of an Independent each argument varies.
#include <string.h>

#include "elab/program/emit.h"
#include "elab/program/law.h"

// Beside other parts, a point mass draws what they do. Among point masses, a Real decides.
static QiecElement element_of(const WrittenLaw *law, const QiecValue *const *arguments) {
    QiecElement element = law->tree->element;
    for (size_t i = 0; law->tree->element == ELEMENT_UNIT && i < law->slots.count; i++) {
        QiecElement own = arguments[i] != NULL ? arguments[i]->type->element : ELEMENT_REAL;
        element = law->slots.items[i].is_point && own > element ? own : element;
    }
    return element;
}

static size_t rank_of(const WrittenLaw *law, const QiecValue *const *arguments, bool is_step) {
    size_t rank = law->tree->rank;
    for (size_t i = 0; !law->tree->has_rank && !is_step && i < law->slots.count; i++) {
        size_t own = law->slots.items[i].is_point ? arguments[i]->type->shape.rank : 0;
        rank = own > rank ? own : rank;
    }
    return rank;
}

// How many axes an argument has before its parameter's own, in a law whose draws have that rank.
static size_t leading_rank(const LawSlot *slot, const QiecValue *argument, size_t rank) {
    size_t own = slot->is_point ? rank - slot->depth : strlen(slot->parameter.axes);
    size_t all = argument != NULL ? argument->type->shape.rank : 0;
    return all > own ? all - own : 0;
}

// The outermost axes of an Independent become part of a step's plate, so that the targets see its
// base. A bound that stands outside it lacks those axes, so it must be one number for that.
static size_t plated_axes(const WrittenLaw *law, const QiecValue *const *arguments) {
    size_t count = 0;
    for (const Composition *part = law->tree; part->kind == COMPOSITION_REPEAT;
         part = part->parts[0]) {
        count++;
    }
    for (size_t i = 0; i < law->slots.count; i++) {
        const LawSlot *slot = &law->slots.items[i];
        if (slot->depth < count && leading_rank(slot, arguments[i], law->tree->rank) > 0) {
            count = slot->depth;
        }
    }
    return count;
}

// An argument's last leading axes are those of the innermost Independents around it.
static const char *repeats_of(Arena *arena, const WrittenLaw *law,
                              const QiecValue *const *arguments, size_t rank, size_t plated) {
    char *repeats = ARENA_ARRAY(arena, char, law->slots.count + 1);
    for (size_t i = 0; i < law->slots.count; i++) {
        const LawSlot *slot = &law->slots.items[i];
        size_t leading = leading_rank(slot, arguments[i], rank);
        unsigned bits = 0;
        for (size_t axis = 0; axis < COMPOSITION_MOST_RANK; axis++) {
            bool is_taken = plated + axis < slot->depth && plated + axis + leading >= slot->depth;
            bits |= (unsigned)is_taken << axis;
        }
        repeats[i] = (char)('0' + bits);
    }
    return repeats;
}

// Equal laws share one family, and so one definition in a generated model.
static const Family *shared_family(Program *program, Composed composed, Span span) {
    const char *key = composed_key(program->arena, composed);
    const Family *family = map_get(&program->declarations->composed, key);
    const char *fault = NULL;
    if (family == NULL &&
        program_spend(program, span, composed.tree->size * composed.tree->depth)) {
        family = composed_family(program->arena, composed, &fault);
        map_put(program->arena, &program->declarations->composed, key, family);
    }
    if (fault != NULL) {
        diagnose_error(program->diagnostics, span, "combinator-parts", "%s", fault);
    }
    return family;
}

static bool constants_fit(Program *program, const WrittenLaw *law,
                          const QiecValue *const *arguments) {
    for (size_t i = 0; i < law->slots.count; i++) {
        const LawSlot *slot = &law->slots.items[i];
        const FamilyParameter *parameter = &slot->parameter;
        size_t own_rank = strlen(parameter->axes);
        bool has_axes = arguments[i] != NULL && arguments[i]->type->shape.rank >= own_rank;
        if ((has_axes && !constant_fits(program, arguments[i], parameter->constraint, own_rank,
                                        parameter->name)) ||
            (slot->is_below_next && !constant_in_order(program, arguments[i], arguments[i + 1],
                                                       parameter->name, slot[1].parameter.name))) {
            return false;
        }
    }
    return true;
}

bool law_settle(Program *program, const WrittenLaw *law, const QiecValue *const *arguments,
                bool is_step, SettledLaw *settled) {
    if (!constants_fit(program, law, arguments)) {
        return false;
    }
    size_t rank = rank_of(law, arguments, is_step);
    settled->element = element_of(law, arguments);
    settled->plated_rank = is_step ? plated_axes(law, arguments) : 0;
    const Composition *tree = law->tree;
    for (size_t i = 0; i < settled->plated_rank; i++) {
        tree = tree->parts[0];
    }
    Composed composed = {
        .tree = tree,
        .element = settled->element,
        .rank = rank - settled->plated_rank,
        .repeats = repeats_of(program->arena, law, arguments, rank, settled->plated_rank)};
    settled->family =
        tree->kind == COMPOSITION_ROW ? tree->row : shared_family(program, composed, law->span);
    if (is_step && settled->family != NULL && settled->family->draw == NULL) {
        diagnose_error(
            program->diagnostics, law->span, "combinator-parts",
            "inside another combinator, an `Independent` can be drawn only if its base draws "
            "one value, and not a vector");
        return false;
    }
    return settled->family != NULL;
}

const QiecValue *law_place_point(Program *program, const QiecValue *value, QiecElement element) {
    value = emit_literal_as(program->builder, value, element);
    if (value != NULL && value->type->element != element) {
        diagnose_error(
            program->diagnostics, value->span, "argument-type",
            "`value` of PointMass must be %s, like the components beside it, but this is %s",
            qiec_element_name(element), qiec_type_text(program->arena, value->type));
        return NULL;
    }
    return element == ELEMENT_BOOL && value != NULL
               ? qiec_apply(program->builder, value->span, PRIMITIVE_REAL_OF_BOOL,
                            QIEC_VALUES(value))
               : qiec_as_real(program->builder, value);
}

const QiecValue *emit_combination(Program *program, const Expression *value,
                                  const QiecValue **operands) {
    const WrittenLaw *law = value->law;
    for (size_t i = 0; i < law->slots.count; i++) {
        if (!law->slots.items[i].is_point) {
            operands[i] = emit_literal_as(program->builder, operands[i],
                                          qiec_parameter_element(&law->slots.items[i].parameter));
        }
    }
    SettledLaw settled;
    if (!law_settle(program, law, operands, false, &settled)) {
        return NULL;
    }
    for (size_t i = 0; i < law->slots.count; i++) {
        if (law->slots.items[i].is_point) {
            operands[i] = law_place_point(program, operands[i], settled.element);
        }
    }
    return qiec_distribution(program->builder, value->span, settled.family,
                             (QiecValues){operands, law->slots.count});
}
