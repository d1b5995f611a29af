#include "qvrbuild/migration/index_data.h"

#include "ir/lower.h"

// What is observed from a family of classes.
static void add_class_codes(Arena *arena, const QiecBody *body, Map *names) {
    VECTOR_EACH (term, body) {
        if (term->kind == TERM_MARGINALIZE) {
            add_class_codes(arena, &term->marginalize->body, names);
        } else if (term->kind == TERM_OBSERVE &&
                   term->observe->draw.family->support.kind == SUPPORT_CLASSES) {
            map_put(arena, names, term->observe->label, term);
        }
    }
}

// Lowering bounds the data that subscripts read.
static void add_positions(Arena *arena, const QiecComputation *program, Map *names) {
    const IrModel *model =
        ir_lower(arena, program, (LowerOptions){0}, &(Diagnostics){.arena = arena});
    for (size_t i = 0; model != NULL && i < model->inputs.count; i++) {
        const IrInput *input = &model->inputs.items[i];
        if (input->role != ROLE_OBSERVATION && input->support.upper != NULL) {
            map_put(arena, names, input->variable->name, input);
        }
    }
}

static bool is_integer(const QiecParameter *parameter) {
    return parameter->variable->type->element == ELEMENT_INT;
}

static void warn_of_program(Arena *arena, const QiecComputation *program,
                            Diagnostics *diagnostics) {
    Map names = {0};
    add_class_codes(arena, &program->body, &names);
    VECTOR_EACH (parameter, &program->parameters) {
        if (is_integer(parameter) && parameter->role != ROLE_OBSERVATION) {
            add_positions(arena, program, &names);
            break;
        }
    }
    VECTOR_EACH (parameter, &program->parameters) {
        const QiecVariable *input = parameter->variable;
        if (is_integer(parameter) && map_get(&names, input->name) != NULL) {
            diagnose_warning(diagnostics, input->span, "index-data-from-zero",
                             "give `%s` counted from 0; up to Quivers 0.25, outputs for Stan, "
                             "JAGS, BUGS, Turing and Gen took such data from 1",
                             input->name);
        }
    }
}

void index_data_warn(Arena *arena, const QiecModule *module, Diagnostics *diagnostics) {
    VECTOR_EACH (computation, &module->computations) {
        if ((*computation)->kind == COMPUTATION_PROGRAM) {
            warn_of_program(arena, *computation, diagnostics);
        }
    }
}
