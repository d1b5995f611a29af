// Moves, adds and fills the dimensions of arrays, writing as little as will do.
#include "renderers/common/array.h"

IrIndices array_join_indices(Arena *arena, IrIndices first, IrIndices second) {
    const IrIndex **items = ARENA_ARRAY(arena, const IrIndex *, first.count + second.count);
    IrIndices joined = {items, 0};
    for (size_t i = 0; i < first.count + second.count; i++) {
        const IrIndex *index = i < first.count ? first.items[i] : second.items[i - first.count];
        if (ir_indices_find(joined, index) == joined.count) {
            items[joined.count++] = index;
        }
    }
    return joined;
}

IrIndices array_without(Arena *arena, IrIndices indices, IrIndices removed) {
    IrIndices joined = array_join_indices(arena, removed, indices);
    return (IrIndices){joined.items + removed.count, joined.count - removed.count};
}

static IrIndices batch_indices(ArrayCode array) {
    return (IrIndices){array.indices.items, array.indices.count - array.event_rank};
}

static IrIndices with_event_of(Arena *arena, IrIndices frame, ArrayCode array) {
    if (array.event_rank == 0) {
        return frame;
    }
    IrIndices event = {array.indices.items + batch_indices(array).count, array.event_rank};
    return array_join_indices(arena, frame, event);
}

static IrIndices in_binding_order(const ArrayPrinter *printer, IrIndices indices) {
    const IrIndex **sorted = ARENA_ARRAY(printer->arena, const IrIndex *, indices.count);
    for (size_t i = 0; i < indices.count; i++) {
        size_t earlier = 0;
        for (size_t j = 0; j < indices.count; j++) {
            earlier += printer->order[indices.items[j]->id] < printer->order[indices.items[i]->id];
        }
        sorted[earlier] = indices.items[i];
    }
    return (IrIndices){sorted, indices.count};
}

// Where one array has every dimension, the others follow it, which puts off any transposition
// until it is known to be needed.
IrIndices array_frame(ArrayPrinter *printer, const ArrayCode *arrays, size_t count) {
    IrIndices all = {0};
    IrIndices widest = {0};
    for (size_t i = 0; i < count; i++) {
        IrIndices own = batch_indices(arrays[i]);
        all = own.count == 0 ? all : array_join_indices(printer->arena, all, own);
        widest = own.count > widest.count ? own : widest;
    }
    return widest.count == all.count ? widest : in_binding_order(printer, all);
}

static Code transposed(ArrayPrinter *printer, ArrayCode array, IrIndices frame) {
    Code *sources = ARENA_ARRAY(printer->arena, Code, array.indices.count);
    size_t count = 0;
    bool moved = false;
    for (size_t i = 0; i < frame.count; i++) {
        size_t source = ir_indices_find(array.indices, frame.items[i]);
        if (source < array.indices.count) {
            moved |= source != count;
            sources[count++] = code_integer(printer->arena, (int64_t)source);
        }
    }
    if (!moved) {
        return array.code;
    }
    bool is_short = count == 2 && !printer->spellings->lacks_dot_t;
    return CODE_FILL(printer->arena, is_short ? "%1.T" : printer->spellings->transpose, array.code,
                     code_tuple(printer->arena, sources, count));
}

const char *array_typed_pattern(const ArraySpellings *spellings, QiecElement element) {
    return element == ELEMENT_BOOL  ? spellings->typed_bool
           : element == ELEMENT_INT ? spellings->typed_int
                                    : spellings->typed_real;
}

Code array_align(ArrayPrinter *printer, ArrayCode array, IrIndices frame) {
    if (array.indices.count == 0) {
        const char *typed = array_typed_pattern(printer->spellings, array.element);
        return array.is_plain && typed != NULL ? CODE_FILL(printer->arena, typed, array.code)
                                               : array.code;
    }
    frame = with_event_of(printer->arena, frame, array);
    // Broadcasting supplies missing dimensions at the front, and a subscript needs no last colons.
    Code *subscripts = ARENA_ARRAY(printer->arena, Code, frame.count);
    size_t count = 0;
    size_t needed = 0;
    for (size_t i = 0; i < frame.count; i++) {
        if (ir_indices_find(array.indices, frame.items[i]) < array.indices.count) {
            subscripts[count++] = code_atom(":");
        } else if (count > 0) {
            subscripts[count++] = code_atom("None");
            needed = count;
        }
    }
    return code_subscript(printer->arena, transposed(printer, array, frame), subscripts, needed);
}

Code array_argument(ArrayPrinter *printer, ArrayCode array, IrIndices frame) {
    array.is_plain &= !printer->spellings->laws_take_plain;
    return array_align(printer, array, frame);
}

Code array_spread(ArrayPrinter *printer, ArrayCode array, IrIndices frame) {
    Code aligned = array_align(printer, array, frame);
    frame = with_event_of(printer->arena, frame, array);
    if (array.indices.count == frame.count) {
        return aligned;
    }
    const ArraySpellings *spellings = printer->spellings;
    return CODE_FILL(printer->arena,
                     array.indices.count == 0 ? spellings->fill : spellings->broadcast, aligned,
                     array_shape(printer, ir_indices_shape(printer->arena, frame)));
}

Code array_extent(ArrayPrinter *printer, const QiecAxis *axis) {
    return array_print(printer, ir_extent(printer->arena, printer->model, axis)).code;
}

Code array_shape(ArrayPrinter *printer, QiecShape shape) {
    Code *extents = ARENA_ARRAY(printer->arena, Code, shape.rank);
    for (size_t i = 0; i < shape.rank; i++) {
        extents[i] = array_extent(printer, shape.items[i]);
    }
    return code_tuple(printer->arena, extents, shape.rank);
}
