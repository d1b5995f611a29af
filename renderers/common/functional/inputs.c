// The parameters of `model`, and how an output checks them. The checks matter to the density, since
// later code drops the guards that an input's bounds make needless.
#include "renderers/common/functional/functional.h"

// The first input that has the extent's axis, or NULL.
static const IrInput *source_of(const ExtentIndex *index, const IrExtent *extent) {
    Showings showings = extent_showings(index, extent);
    VECTOR_EACH (showing, &showings) {
        if (showing->input->variable == extent->input) {
            return showing->input;
        }
    }
    return NULL;
}

bool functional_takes_extent(const ExtentIndex *index, const IrExtent *extent) {
    const IrInput *source = source_of(index, extent);
    return source == NULL || (source->shareable && extent->position == 0);
}

Code functional_parameters(FunctionalPrinter *printer) {
    ScalarPrinter *scalar = &printer->scalar;
    Codes names = {0};
    VECTOR_EACH (input, &scalar->model->inputs) {
        VECTOR_PUSH(scalar->arena, &names, scalar_variable(scalar, input->variable));
    }
    ExtentIndex index = extent_index(scalar->arena, scalar->model);
    VECTOR_EACH (extent, &scalar->model->extents) {
        if (functional_takes_extent(&index, extent)) {
            VECTOR_PUSH(scalar->arena, &names, scalar_variable(scalar, extent->variable));
        }
    }
    return functional_items(printer, names.items, names.count);
}

// No name in the source holds a character that would need escaping.
static Code quoted(Arena *arena, const char *name) {
    return CODE_FILL(arena, "\"$1\"", code_atom(name));
}

static Code size_in_data(FunctionalPrinter *printer, const IrExtent *extent,
                         const IrInput *source) {
    const FunctionalSpellings *spellings = printer->spellings;
    ScalarPrinter *scalar = &printer->scalar;
    if (source != NULL) {
        Code array = scalar_variable(scalar, extent->input);
        size_t from_end = extent->input->shape.rank - extent->position;
        return extent->position == 0 && !source->shareable
                   ? CODE_FILL(scalar->arena, spellings->length, array)
                   : CODE_FILL(scalar->arena, spellings->size, array,
                               code_integer(scalar->arena, (int64_t)from_end));
    }
    Codes maps = {0};
    VECTOR_EACH (map, &extent->indexed_by) {
        VECTOR_PUSH(scalar->arena, &maps, scalar_variable(scalar, *map));
    }
    return maps.count == 0 ? code_atom(spellings->nothing)
                           : CODE_FILL(scalar->arena, spellings->reach,
                                       functional_list(printer, maps.items, maps.count));
}

static Code extent_value(FunctionalPrinter *printer, const ExtentIndex *index,
                         const IrExtent *extent) {
    ScalarPrinter *scalar = &printer->scalar;
    Code found = size_in_data(printer, extent, source_of(index, extent));
    if (!functional_takes_extent(index, extent)) {
        return found;
    }
    return CODE_FILL(scalar->arena, printer->spellings->extent,
                     quoted(scalar->arena, extent->variable->name),
                     scalar_variable(scalar, extent->variable), found);
}

static Code bound_value(FunctionalPrinter *printer, const IrExpression *bound) {
    return bound == NULL ? code_atom(printer->spellings->nothing)
                         : scalar_print(&printer->scalar, bound);
}

Code functional_input_check(FunctionalPrinter *printer, const IrInput *input) {
    ScalarPrinter *scalar = &printer->scalar;
    Arena *arena = scalar->arena;
    const IrVariable *variable = input->variable;
    const Code *extents = scalar_extents(scalar, variable->shape);
    Code shape = functional_list(printer, extents, variable->shape.rank);
    Code array = scalar_variable(scalar, variable);
    if (input->shareable) {
        array = CODE_FILL(arena, printer->spellings->per_row, array, shape);
    }
    Code arguments[] = {quoted(arena, variable->name),
                        array,
                        shape,
                        quoted(arena, qiec_element_name(variable->element)),
                        bound_value(printer, input->support.lower),
                        bound_value(printer, input->support.upper)};
    size_t count = COUNT_OF(arguments);
    if (printer->spellings->has_optional_parameters && input->support.upper == NULL) {
        count -= input->support.lower == NULL ? 2 : 1;
    }
    return functional_items(printer, arguments, count);
}

FunctionalBindings functional_inputs(FunctionalPrinter *printer) {
    Arena *arena = printer->scalar.arena;
    FunctionalBindings bindings = {0};
    ExtentIndex index = extent_index(arena, printer->scalar.model);
    VECTOR_EACH (extent, &printer->scalar.model->extents) {
        VECTOR_PUSH(arena, &bindings,
                    (FunctionalBinding){extent->variable, extent_value(printer, &index, extent)});
    }
    VECTOR_EACH (input, &printer->scalar.model->inputs) {
        Code value =
            CODE_FILL(arena, printer->spellings->input, functional_input_check(printer, input));
        VECTOR_PUSH(arena, &bindings, (FunctionalBinding){input->variable, value});
    }
    return bindings;
}
