// What a network reads, and the types that this gives new host data.
#include "elab/program/extent.h"
#include "elab/program/host.h"
#include "elab/program/layers.h"

enum { MOST_JOINED = 64 }; // by one `concat`

static QiecShape on_plate(const Layers *layers, QiecShape own) {
    Arena *arena = layers->program->arena;
    return layers->plate != NULL ? qiec_shape_join(arena, qiec_shape_of(arena, layers->plate), own)
                                 : own;
}

static const QiecValue *refuse(Layers *layers, const QiecValue *value, const char *wanted) {
    diagnose_error(layers->program->diagnostics, value->span, "kernel-input",
                   "`%s` reads %s, but this is %s", layers->written->name, wanted,
                   qiec_type_text(layers->program->arena, value->type));
    return NULL;
}

static bool starts_with_rows(const Layers *layers, const QiecValue *value, size_t own_rank) {
    QiecShape shape = value->type->shape;
    return layers->plate != NULL && shape.rank > own_rank &&
           (extent_unify(layers->program, layers->plate, shape.items[0]) ||
            (layers->group != NULL && qiec_axis_same_extent(layers->group, shape.items[0])));
}

// In a grouped block the axis of the result says whether it is read at each row's group, so the
// inputs must agree on it.
static bool take_rows(Layers *layers, const QiecValue *value) {
    const QiecAxis *axis = value->type->shape.items[0];
    const QiecAxis *rows = layers->rows;
    bool is_grouped = layers->group != NULL && !qiec_axis_same_object(layers->group, layers->plate);
    if (is_grouped && (group_joins_objects(layers->program, value) ||
                       (rows != NULL && rows != axis && !qiec_axis_same_object(rows, axis)))) {
        diagnose_error(
            layers->program->diagnostics, value->span, "group-axis-ambiguous",
            "the inputs of `%s` must all be over the rows %s, or all over the groups %s; "
            "read those of the groups at each row's group in a `let`",
            layers->written->name, qiec_axis_text(layers->program->arena, layers->plate),
            qiec_axis_text(layers->program->arena, layers->group));
        return false;
    }
    layers->rows = rows != NULL ? rows : axis;
    return true;
}

// A sole input has the whole width, and one for each factor has that factor's.
static bool declare_part(Layers *layers, Expressions inputs, size_t position) {
    Program *program = layers->program;
    const Object *domain = layers->written->declared->domain;
    Name *name = inputs.items[position]->name;
    if (inputs.count != 1 && inputs.count != domain->factors.count) {
        diagnose_error(program->diagnostics, inputs.items[position]->span, "data-shape-unknown",
                       "nothing fixes the width of `%s`; declare it among the program's parameters",
                       name->text);
        name->has_failed = true;
        return false;
    }
    QiecShape shape =
        on_plate(layers, qiec_shape_of(program->arena,
                                       inputs.count == 1 ? layers->written->input
                                                         : domain->factors.items[position]->axis));
    host_declare(program, name, qiec_tensor_type(program->arena, ELEMENT_REAL, shape), shape.rank);
    return true;
}

// The axes from `first` on as one, row-major. NULL unless they have fixed extents.
static const QiecValue *flatten(Layers *layers, const QiecValue *value, size_t first) {
    QiecBuilder *builder = layers->builder;
    Span span = layers->span;
    QiecShape shape = value->type->shape;
    if (shape.rank == 0) {
        return qiec_list(builder, span, NULL, QIEC_VALUES(value));
    }
    const QiecAxis *flat =
        qiec_axis_product(builder->arena, qiec_shape_slice(shape, first, shape.rank));
    if (flat == NULL || flat->size == 0) {
        return refuse(layers, value, "coordinates of a fixed number");
    }
    if (shape.rank == first + 1) {
        return value;
    }
    const QiecValue **indices = ARENA_ARRAY(builder->arena, const QiecValue *, shape.rank);
    const QiecValue *position = layers_index(layers, "i", flat);
    int64_t stride = flat->size;
    for (size_t i = first; i < shape.rank; i++) {
        stride /= shape.items[i]->size;
        indices[i] = stride > 1 ? qiec_operator(builder, span, "/", position,
                                                qiec_integer(builder, span, stride))
                                : position;
        indices[i] = i > first ? qiec_operator(builder, span, "%", indices[i],
                                               qiec_extent(builder, span, shape.items[i]))
                               : indices[i];
    }
    indices[0] = first > 0 ? layers_index(layers, "row", shape.items[0]) : indices[0];
    value = layers_factor(layers, position,
                          layers_at(layers, value, (QiecValues){indices, shape.rank}));
    return first > 0 ? layers_factor(layers, indices[0], value) : value;
}

// One argument of a call, for a factor of the domain.
static const QiecValue *read_argument(Layers *layers, const Expression *input, size_t factor) {
    Program *program = layers->program;
    const QiecAxis *axis = layers->written->declared->domain->factors.items[factor]->axis;
    const QiecType *scalar = qiec_scalar_type(ELEMENT_REAL);
    const QiecType *vector = vector_type(program->arena, axis);
    const char *what =
        text_format(program->arena, "argument %zu of `%s`", factor + 1, layers->written->name);
    if (axis->size > 1 || host_untyped_name(input) != NULL) {
        return emit_typed(program, input, axis->size > 1 ? vector : scalar, what);
    }
    const QiecValue *value = emit_value(program, input, NULL);
    bool is_vector = value != NULL && qiec_shape_equal(value->type->shape, vector->shape);
    return emit_fitted(program, input, value, is_vector ? vector : scalar, what);
}

// Counts are coordinates too, as a kernel may draw them into a space. A class is not.
static const QiecValue *read_part(Layers *layers, Expressions inputs, size_t position) {
    if (layers->written->is_call) {
        const QiecValue *value = read_argument(layers, inputs.items[position], position);
        return value != NULL ? flatten(layers, value, 0) : NULL;
    }
    if (host_untyped_name(inputs.items[position]) != NULL &&
        !declare_part(layers, inputs, position)) {
        return NULL;
    }
    const QiecValue *value = emit_value(layers->program, inputs.items[position], NULL);
    if (value == NULL) {
        return NULL;
    }
    if (!qiec_element_is_number(value->type->element) || value->type->classes != NULL) {
        return refuse(layers, value, "real coordinates");
    }
    bool has_rows = starts_with_rows(layers, value, 1);
    if (has_rows && !take_rows(layers, value)) {
        return NULL;
    }
    QiecShape shape = value->type->shape;
    if (inputs.count == 1 && shape.rank == (has_rows ? 2 : 1)) {
        extent_unify(layers->program, layers->written->input, shape.items[shape.rank - 1]);
    }
    return flatten(layers, qiec_as_real(layers->builder, value), has_rows ? 1 : 0);
}

static bool width_fits(Layers *layers, const QiecValue *const *parts, size_t count) {
    Arena *arena = layers->program->arena;
    int64_t width = 0;
    const char *hint = count == 0 ? "; without arguments it reads the program's real domain" : "";
    for (size_t i = 0; i < count; i++) {
        QiecShape shape = parts[i]->type->shape;
        int64_t own = shape.items[shape.rank - 1]->size;
        width = own <= INT64_MAX - width ? width + own : INT64_MAX;
        if (shape.rank == 1 && layers->plate != NULL &&
            qiec_axis_same_object(shape.items[0], layers->plate)) {
            hint = text_format(arena, "; an input for each row has the shape [%s, width]",
                               layers->plate->name);
        }
    }
    int64_t wanted = layers->written->input->size;
    if (width != wanted) {
        diagnose_error(layers->program->diagnostics, layers->span, "kernel-input",
                       "`%s` reads %lld coordinate%s, but is given %lld%s", layers->written->name,
                       (long long)wanted, text_plural((size_t)wanted), (long long)width, hint);
    }
    return width == wanted;
}

static const QiecValue *join(Layers *layers, const QiecValue **parts, size_t count) {
    while (count > 1) {
        size_t joined = 0;
        for (size_t i = 0; i < count; i += MOST_JOINED) {
            size_t taken = count - i < MOST_JOINED ? count - i : MOST_JOINED;
            parts[joined++] = taken == 1
                                  ? parts[i]
                                  : qiec_apply(layers->builder, layers->span, PRIMITIVE_CONCAT,
                                               (QiecValues){parts + i, taken});
        }
        count = joined;
    }
    return parts[0];
}

const QiecValue *layers_read_row(Layers *layers, Expressions inputs) {
    const QiecValue **parts = ARENA_ARRAY(layers->program->arena, const QiecValue *, inputs.count);
    bool built = true;
    for (size_t i = 0; i < inputs.count; i++) {
        parts[i] = read_part(layers, inputs, i);
        built = built && parts[i] != NULL;
    }
    if (!built || !width_fits(layers, parts, inputs.count)) {
        return NULL;
    }
    for (size_t i = 0; layers->rows != NULL && i < inputs.count; i++) {
        if (parts[i]->type->shape.rank == 1) {
            parts[i] = layers_factor(layers, layers_index(layers, "row", layers->rows), parts[i]);
        }
    }
    return join(layers, parts, inputs.count);
}

static void declare_index(Layers *layers, Name *name) {
    Program *program = layers->program;
    const Object *factor = name->domain_factor;
    QiecType *type = ARENA_MAKE(program->arena, QiecType, .element = ELEMENT_INT);
    if (factor != NULL) {
        type->classes = name->classes = extent_use(program, factor->axis);
        host_enlist(program, name, ROLE_DOMAIN);
    } else {
        type->shape = on_plate(layers, type->shape);
    }
    host_declare(program, name, type, type->shape.rank);
}

const QiecValue *layers_read_index(Layers *layers, Expressions inputs) {
    Program *program = layers->program;
    const QiecAxis *axis = layers->written->input;
    if (inputs.count != 1) {
        diagnose_error(program->diagnostics, layers->span, "kernel-input",
                       "`%s` is a table, which reads one element of %s, but it is given %zu inputs",
                       layers->written->name, qiec_axis_text(program->arena, axis), inputs.count);
        return NULL;
    }
    Name *name = inputs.items[0]->kind == EXPRESSION_NAME ? inputs.items[0]->name : NULL;
    if (name != NULL && host_is_untyped(name)) {
        declare_index(layers, name);
    }
    const QiecValue *index = emit_value(program, inputs.items[0], NULL);
    if (index == NULL) {
        return NULL;
    }
    const QiecType *type = index->type;
    bool is_truth = type->element == ELEMENT_BOOL && axis->size == 2;
    bool has_rows = type->shape.rank == 1 && starts_with_rows(layers, index, 0);
    if ((type->element != ELEMENT_INT && !is_truth) || (type->shape.rank > 0 && !has_rows)) {
        return refuse(layers, index,
                      text_format(program->arena, "one element of %s%s",
                                  qiec_axis_text(program->arena, axis),
                                  layers->plate != NULL ? ", or one for each row" : ""));
    }
    if (type->classes != NULL && axis->size > 0 && type->classes->size > axis->size) {
        diagnose_error(program->diagnostics, index->span, "index-out-of-range",
                       "this is an element of %s, but the table of `%s` is over %s",
                       qiec_axis_text(program->arena, type->classes), layers->written->name,
                       qiec_axis_text(program->arena, axis));
        return NULL;
    }
    if (has_rows && !take_rows(layers, index)) {
        return NULL;
    }
    return is_truth
               ? qiec_apply(layers->builder, index->span, PRIMITIVE_INT_OF_BOOL, QIEC_VALUES(index))
               : index;
}

const QiecValue *layers_read_sequence(Layers *layers, const Expression *input) {
    Program *program = layers->program;
    Arena *arena = program->arena;
    const QiecAxis *width = layers->written->input;
    Name *name = host_untyped_name(input);
    if (name != NULL) {
        QiecShape shape =
            qiec_shape_join(arena, qiec_shape_of(arena, host_open_axis(program, name, 0, 1)),
                            qiec_shape_of(arena, width));
        host_declare(program, name, qiec_tensor_type(arena, ELEMENT_REAL, shape), 0);
    }
    const QiecValue *value =
        emit_literal_as(layers->builder, emit_value(program, input, NULL), ELEMENT_REAL);
    if (value == NULL) {
        return NULL;
    }
    QiecShape shape = value->type->shape;
    if (value->type->element != ELEMENT_REAL || shape.rank != 2 ||
        !extent_unify(program, width, shape.items[1])) {
        return refuse(layers, value,
                      text_format(arena, "a sequence, Real[length, %lld]", (long long)width->size));
    }
    layers->rows = shape.items[0];
    return value;
}
