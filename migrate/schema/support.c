#include "migrate/schema/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ir/expression.h"
#include "ir/serial.h"
#include "migrate/schema/fingerprint/normal.h"

static Limit constant_limit(Arena *arena, double number) {
    Buffer text = {.arena = arena};
    buffer_add_number(&text, number);
    return (Limit){number, number, digest_of_text("constant", text.data), text.data};
}

void support_add_bound(Arena *arena, SupportEnd *end, double number) {
    if (isfinite(number)) {
        VECTOR_PUSH(arena, &end->limits, constant_limit(arena, number));
    }
}

static bool read_number(const char *formula, double *number) {
    char *end;
    *number = strtod(formula, &end);
    return end != formula && *end == '\0';
}

static bool is_fixed(const char *formula) {
    return formula == NULL || read_number(formula, &(double){0});
}

bool support_is_fixed(const Family *row) {
    return is_fixed(row->support.lower) && is_fixed(row->support.upper) &&
           row->support.kind != SUPPORT_CLASSES;
}

ValueSupport support_of_family(Arena *arena, const Family *family) {
    Support own = family->support;
    ValueSupport support = {own.kind == SUPPORT_CLASSES ? SUPPORT_COUNT : own.kind,
                            .lower.is_open = own.lower_open, .upper.is_open = own.upper_open,
                            .has_atoms = family->atom != NULL};
    double number = 0;
    if (own.kind == SUPPORT_CLASSES || (own.lower != NULL && read_number(own.lower, &number))) {
        support_add_bound(arena, &support.lower, number);
    }
    if (own.upper != NULL && read_number(own.upper, &number)) {
        support_add_bound(arena, &support.upper, number);
    }
    return support;
}

// Laws with gaps

static bool fills_hull(const Composition *part) {
    return part->kind == COMPOSITION_ROW ||
           (part->kind != COMPOSITION_MIXTURE && part->kind != COMPOSITION_POINT &&
            part->kind != COMPOSITION_REPEAT && fills_hull(part->parts[0]));
}

static void hash_row(Hasher *hasher, const Family *row, const Digest *arguments) {
    Support own = row->support;
    hash_number(hasher, own.kind);
    hash_text(hasher, own.lower);
    hash_text(hasher, own.upper);
    hash_number(hasher, own.lower_open + 2U * own.upper_open);
    for (size_t i = 0; !support_is_fixed(row) && i < row->parameter_count; i++) {
        const char *name = row->parameters[i].name;
        if (own.kind == SUPPORT_CLASSES || (own.lower != NULL && strstr(own.lower, name) != NULL) ||
            (own.upper != NULL && strstr(own.upper, name) != NULL)) {
            hash_text(hasher, name);
            hash_digest(hasher, arguments[i]);
        }
    }
}

// Takes the arguments that say where the mass lies, and not those that say how much of it.
static void hash_pieces(Hasher *hasher, const Composition *part, const Digest *arguments) {
    hash_number(hasher, part->kind);
    if (part->kind == COMPOSITION_ROW) {
        hash_row(hasher, part->row, arguments);
        return;
    }
    hash_number(hasher, part->part_count);
    hash_number(hasher, part->low);
    hash_number(hasher, part->high);
    hash_number(hasher, part->bijector);
    size_t next = part->kind == COMPOSITION_MIXTURE ? 1 : 0;
    for (size_t i = 0; i < part->part_count; i++) {
        hash_pieces(hasher, part->parts[i], arguments + next);
        next += part->parts[i]->parameter_count;
    }
    for (; next < part->parameter_count; next++) {
        hash_digest(hasher, arguments[next]);
    }
}

static void find_gaps(ValueSupport *support, const Family *family, const Digest *arguments) {
    if (family->composed != NULL && !fills_hull(family->composed->tree)) {
        support->gaps = family->composed->tree;
        Hasher hasher = hasher_of("pieces");
        hash_pieces(&hasher, support->gaps, arguments);
        support->pieces = hash_finish(&hasher);
    }
}

// From the IR

// `sample` is NULL for what bounds an input.
static Digest digest_at(const SupportReader *reader, const IrStatement *sample,
                        const IrExpression *expression) {
    Hasher head = hasher_of("at");
    Hashed hashed =
        normal_apply(reader->fingerprint->normaliser, &head,
                     sample != NULL ? sample->indices : (IrIndices){0}, IR_LIST(expression));
    if (sample == NULL || !hashed.is_in_loop) {
        return hashed.digest;
    }
    const SiteDigests *site = map_get(&reader->fingerprint->sites, sample->label);
    return digest_join(site->loops, hashed.digest);
}

// `tightest` is the primitive that joins several limits of this end into one.
static void add_limits(const SupportReader *reader, SupportEnd *end, Primitive tightest,
                       const IrStatement *sample, const IrExpression *bound) {
    Arena *arena = reader->arena;
    if (bound == NULL) {
        return;
    }
    if (ir_applies(bound, tightest)) {
        add_limits(reader, end, tightest, sample, bound->operands.items[0]);
        add_limits(reader, end, tightest, sample, bound->operands.items[1]);
        return;
    }
    IrRange range = ir_range(&reader->ranges, bound);
    if (range.low == range.high) {
        support_add_bound(arena, end, range.low);
        return;
    }
    Buffer text = {.arena = arena};
    ir_print_expression(&text, reader->model, bound);
    VECTOR_PUSH(arena, &end->limits,
                (Limit){range.low, range.high, digest_at(reader, sample, bound), text.data});
}

static ValueSupport lowered_support(const SupportReader *reader, const IrStatement *sample,
                                    IrSupport lowered) {
    ValueSupport support = {.kind = lowered.kind};
    add_limits(reader, &support.lower, PRIMITIVE_MAX, sample, lowered.lower);
    add_limits(reader, &support.upper, PRIMITIVE_MIN, sample, lowered.upper);
    return support;
}

ValueSupport support_of_input(const SupportReader *reader, const IrInput *input) {
    return lowered_support(reader, NULL, input->support);
}

ValueSupport support_of_sample(const SupportReader *reader, const IrStatement *sample) {
    const IrExpression *law = sample->law;
    ValueSupport support = lowered_support(reader, sample, sample->support);
    support.lower.is_open = law->family->support.lower_open;
    support.upper.is_open = law->family->support.upper_open;
    support.has_atoms = law->family->atom != NULL;
    Digest *arguments = ARENA_ARRAY(reader->arena, Digest, law->operands.count);
    for (size_t i = 0; law->family->composed != NULL && i < law->operands.count; i++) {
        arguments[i] = digest_at(reader, sample, law->operands.items[i]);
    }
    find_gaps(&support, law->family, arguments);
    return support;
}

// From QIEC

static void add_last_class(const SupportReader *reader, SupportEnd *end, const QiecAxis *axis,
                           int64_t offset) {
    if (axis->size > 0) {
        support_add_bound(reader->arena, end, (double)axis->size + (double)offset);
        return;
    }
    Hasher hasher = hasher_of("last class");
    hash_axis(&hasher, reader->fingerprint->naming, axis);
    hash_number(&hasher, (uint64_t)offset);
    const char *text = text_format(reader->arena, "%s%s", qiec_axis_text(reader->arena, axis),
                                   offset < 0 ? " - 1" : "");
    VECTOR_PUSH(reader->arena, &end->limits, (Limit){0, INFINITY, hash_finish(&hasher), text});
}

ValueSupport support_of_parameter(const SupportReader *reader, const QiecParameter *parameter) {
    const QiecType *type = parameter->variable->type;
    ValueSupport support = {.kind = type->element == ELEMENT_BOOL  ? SUPPORT_BOOLEAN
                                    : type->element == ELEMENT_INT ? SUPPORT_COUNT
                                                                   : SUPPORT_INTERVAL};
    if (parameter->nonnegative || type->classes != NULL) {
        support_add_bound(reader->arena, &support.lower, 0);
    }
    if (type->classes != NULL) {
        add_last_class(reader, &support.upper, type->classes, -1);
    }
    return support;
}

void support_observe(const SupportReader *reader, ValueSupport *support, const Family *family) {
    ValueSupport own = support_of_family(reader->arena, family);
    VECTOR_EACH (limit, &own.lower.limits) {
        VECTOR_PUSH(reader->arena, &support->lower.limits, *limit);
    }
    VECTOR_EACH (limit, &own.upper.limits) {
        VECTOR_PUSH(reader->arena, &support->upper.limits, *limit);
    }
    if (own.kind >= SUPPORT_SIMPLEX && own.kind != SUPPORT_COMPOSITION) {
        support->kind = own.kind;
    }
}

static bool is_literal(const QiecValue *value, double *number) {
    bool is_real = value->type->element == ELEMENT_REAL;
    if (value->kind != VALUE_LITERAL || (!is_real && value->type->element != ELEMENT_INT)) {
        return false;
    }
    *number = is_real ? value->literal.real : (double)value->literal.integer;
    return true;
}

// Away from the entry's own steps, an argument is known to be the same only if everything is.
static const Digest *arguments_of(const SupportReader *reader, QiecValues values,
                                  const Digest *known) {
    Digest *digests = ARENA_ARRAY(reader->arena, Digest, values.count);
    for (size_t i = 0; i < values.count; i++) {
        double number;
        if (is_literal(values.items[i], &number)) {
            digests[i] = constant_limit(reader->arena, number).digest;
        } else if (known != NULL) {
            digests[i] = known[i];
        } else {
            digests[i] = digest_join(reader->fingerprint->whole, digest_of_numbers("at", i, 0));
        }
    }
    return digests;
}

static void add_formula(const SupportReader *reader, SupportEnd *end, const char *formula,
                        const QiecDraw *draw, const Digest *arguments) {
    if (is_fixed(formula)) {
        return;
    }
    Hasher hasher = hasher_of(formula);
    for (size_t i = 0; i < draw->arguments.count; i++) {
        const char *name = draw->family->parameters[i].name;
        double number;
        if (text_equal(formula, name) && is_literal(draw->arguments.items[i], &number)) {
            support_add_bound(reader->arena, end, number);
            return;
        }
        if (strstr(formula, name) != NULL) {
            hash_text(&hasher, name);
            hash_digest(&hasher, arguments[i]);
        }
    }
    VECTOR_PUSH(reader->arena, &end->limits,
                (Limit){-INFINITY, INFINITY, hash_finish(&hasher), formula});
}

static ValueSupport declared_support(const SupportReader *reader, const QiecDraw *draw,
                                     const Digest *known) {
    const Family *family = draw->family;
    const Digest *arguments = arguments_of(reader, draw->arguments, known);
    ValueSupport support = support_of_family(reader->arena, family);
    add_formula(reader, &support.lower, family->support.lower, draw, arguments);
    add_formula(reader, &support.upper, family->support.upper, draw, arguments);
    for (size_t i = 0; family->support.kind == SUPPORT_CLASSES && i < draw->arguments.count; i++) {
        const char *axes = family->parameters[i].axes;
        QiecShape shape = draw->arguments.items[i]->type->shape;
        if (text_equal(axes, "K") || text_equal(axes, "k")) {
            add_last_class(reader, &support.upper, shape.items[shape.rank - 1],
                           axes[0] == 'K' ? -1 : 0);
            break;
        }
    }
    find_gaps(&support, family, arguments);
    return support;
}

ValueSupport support_of_draw(const SupportReader *reader, const QiecTerm *sample) {
    const SiteDigests *site = map_get(&reader->fingerprint->sites, sample->variable->name);
    return declared_support(reader, sample->sample,
                            site->sample == sample ? site->arguments : NULL);
}

ValueSupport support_of_law(const SupportReader *reader, const QiecValue *law) {
    if (law->kind == VALUE_DISTRIBUTION) {
        return declared_support(
            reader, &(QiecDraw){.family = law->family, .arguments = law->operands}, NULL);
    }
    ValueSupport support = {.kind = SUPPORT_INTERVAL};
    Limit unknown = {-INFINITY, INFINITY, reader->fingerprint->whole, "its law's bound"};
    VECTOR_PUSH(reader->arena, &support.lower.limits, unknown);
    VECTOR_PUSH(reader->arena, &support.upper.limits, unknown);
    return support;
}

// Words

const char *support_kind_name(SupportKind kind) {
    static const char *const NAMES[] = {[SUPPORT_INTERVAL] = "interval",
                                        [SUPPORT_COUNT] = "count",
                                        [SUPPORT_BOOLEAN] = "boolean",
                                        [SUPPORT_CLASSES] = "count",
                                        [SUPPORT_SIMPLEX] = "simplex",
                                        [SUPPORT_CORRELATION_FACTOR] = "correlation-factor",
                                        [SUPPORT_POSITIVE_DEFINITE] = "positive-definite",
                                        [SUPPORT_COMPOSITION] = "composition"};
    return NAMES[kind];
}

const char *support_end_text(Arena *arena, const SupportEnd *end, bool is_upper) {
    const Limit *constant = NULL;
    Texts texts = {0};
    VECTOR_EACH (limit, &end->limits) {
        if (limit->least != limit->most) {
            VECTOR_PUSH(arena, &texts, limit->text);
        } else if (constant == NULL || (limit->most < constant->most) == is_upper) {
            constant = limit;
        }
    }
    const char *text = constant != NULL ? constant->text : NULL;
    VECTOR_EACH (other, &texts) {
        text = text == NULL
                   ? *other
                   : text_format(arena, "%s(%s, %s)", is_upper ? "min" : "max", text, *other);
    }
    return text;
}

const char *support_text(Arena *arena, const ValueSupport *support) {
    const char *lower = support_end_text(arena, &support->lower, false);
    const char *upper = support_end_text(arena, &support->upper, true);
    switch (support->kind) {
    case SUPPORT_BOOLEAN:
        return "true or false";
    case SUPPORT_SIMPLEX:
        return "the simplex";
    case SUPPORT_CORRELATION_FACTOR:
        return "the correlation factors";
    case SUPPORT_POSITIVE_DEFINITE:
        return "the positive definite matrices";
    case SUPPORT_COMPOSITION:
        return text_format(arena, "the counts that sum to %s", upper != NULL ? upper : "a total");
    case SUPPORT_INTERVAL:
    case SUPPORT_COUNT:
    case SUPPORT_CLASSES:
        break;
    }
    const char *part = support->gaps != NULL ? "a part of " : "";
    bool is_real = support->kind == SUPPORT_INTERVAL;
    if (lower == NULL && upper == NULL) {
        return text_format(arena, "%s%s", part, is_real ? "the real line" : "the integers");
    }
    return text_format(arena, "%s%s%c%s, %s%c", part, is_real ? "" : "the integers in ",
                       lower == NULL || support->lower.is_open ? '(' : '[',
                       lower != NULL ? lower : "-inf", upper != NULL ? upper : "inf",
                       upper == NULL || support->upper.is_open ? ')' : ']');
}
