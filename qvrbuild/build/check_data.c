#include "qvrbuild/build/check_data.h"

#include <math.h>

#include "machine/simulate.h"
#include "qvrbuild/dataset/verdict.h"

// A checker builds a node for each entry, so past this it would hold up the build.
enum { MOST_ENTRIES = 100 * 1000 };
// About the extent that simulation gives an open axis.
enum { OPEN_EXTENT = 10 };

static double shape_size(QiecShape shape);

static double axis_size(const QiecAxis *axis) {
    return axis->size > 0           ? (double)axis->size
           : axis->factors.rank > 0 ? shape_size(axis->factors)
                                    : OPEN_EXTENT;
}

static double shape_size(QiecShape shape) {
    double size = 1;
    for (size_t i = 0; i < shape.rank; i++) {
        size *= axis_size(shape.items[i]);
    }
    return size;
}

static double indices_size(IrIndices indices) {
    double size = 1;
    for (size_t i = 0; i < indices.count; i++) {
        size *= axis_size(indices.items[i]->axis);
    }
    return size;
}

static double largest_in(const IrBlock *block) {
    double largest = 0;
    VECTOR_EACH (statement, block) {
        double inner = statement->is_scan ? largest_in(&statement->body) : 1;
        largest = fmax(largest, indices_size(statement->indices) * inner);
        if (statement->variable != NULL && statement->kind != IR_KEEP) {
            largest = fmax(largest, shape_size(statement->variable->shape));
        }
    }
    return largest;
}

// The most entries that one input or statement has. It is known before any is made.
static double largest_size(const IrModel *model) {
    double largest = 0;
    VECTOR_EACH (input, &model->inputs) {
        largest = fmax(largest, shape_size(input->variable->shape));
    }
    return fmax(largest, largest_in(&model->body));
}

static const Inputs *read_inputs(const QiecComputation *entry, Bytes text,
                                 Diagnostics *diagnostics) {
    DataVerdict verdict = {*diagnostics, *diagnostics};
    const Inputs *inputs = data_judge(entry, text, &verdict);
    *diagnostics = verdict.syntax.error_count > 0 ? verdict.syntax : verdict.fit;
    return inputs;
}

Reference check_data_find(Arena *arena, const QiecComputation *entry, const IrModel *model,
                          const Bytes *data, const char **absence) {
    if (largest_size(model) > MOST_ENTRIES) {
        *absence =
            text_format(arena, "the model has an array of more than %d entries", MOST_ENTRIES);
        return (Reference){0};
    }
    Diagnostics diagnostics = {.arena = arena};
    const Inputs *inputs = data != NULL ? read_inputs(entry, *data, &diagnostics)
                                        : simulate_inputs(arena, entry, 0, &diagnostics);
    Reference reference =
        inputs == NULL ? (Reference){0} : reference_simulate(arena, inputs, 1, 0, &diagnostics);
    if (reference.points == NULL) {
        *absence = diagnostics.list.items[diagnostics.list.count - 1].message;
    }
    return reference;
}
