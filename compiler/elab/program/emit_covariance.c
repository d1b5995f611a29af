// The covariance of a GP: a squared exponential of the distances between its locations.
#include "elab/program/emit.h"
#include "elab/program/host.h"

static const double PROCESS_JITTER = 1e-8;

const QiecValue *emit_covariance(Program *program, const Expression *value) {
    QiecBuilder *builder = program->builder;
    Span span = value->span;
    const QiecAxis *grid = value->process->grid;
    double length_scale = value->process->length_scale;
    const Expression *written = value->operands.items[0];
    if (host_untyped_name(written) != NULL) {
        host_enlist(program, written->name, ROLE_KERNEL_INPUT);
    }
    const QiecType *type = vector_type(program->arena, grid);
    const QiecValue *locations = emit_typed(program, written, type, "the input `x` of a GP");
    QiecVariable *indices[2];
    const QiecValue *positions[2];
    const QiecValue *places[2];
    for (size_t i = 0; i < 2; i++) {
        indices[i] = generated_index(builder, span, i == 0 ? "i" : "j", grid);
        positions[i] = qiec_reference(builder, span, indices[i]);
        places[i] = qiec_subscript(builder, span, locations, QIEC_VALUES(positions[i]));
    }
    const QiecValue *distance = qiec_operator(builder, span, "-", places[0], places[1]);
    if (length_scale != 1) {
        distance =
            qiec_operator(builder, span, "/", distance, qiec_real(builder, span, length_scale));
    }
    const QiecValue *squared = qiec_apply(builder, span, PRIMITIVE_SQUARE, QIEC_VALUES(distance));
    const QiecValue *closeness = qiec_apply(
        builder, span, PRIMITIVE_EXP,
        QIEC_VALUES(qiec_operator(builder, span, "*", qiec_real(builder, span, -0.5), squared)));
    const QiecValue *jitter = qiec_apply(
        builder, span, PRIMITIVE_SELECT,
        QIEC_VALUES(qiec_operator(builder, span, "==", positions[0], positions[1]),
                    qiec_real(builder, span, PROCESS_JITTER), qiec_real(builder, span, 0)));
    return qiec_factor(builder, span, indices[0],
                       qiec_factor(builder, span, indices[1],
                                   qiec_operator(builder, span, "+", closeness, jitter)));
}
