// Prints a read of a variable. A subscript that walks along its axis becomes a slice, and the rest
// are gathered together, by NumPy's rules for advanced indexing.
#include <inttypes.h>

#include "renderers/common/array.h"
#include "renderers/common/python.h"

// The window of an axis that a subscript walks along.
typedef struct {
    const IrIndex *index; // NULL for a subscript that is gathered
    int64_t start;
    bool whole;
    bool backwards; // over the whole axis
} Slice;

static Slice slice_of(const ArrayPrinter *printer, const IrExpression *subscript,
                      const QiecAxis *axis) {
    int64_t start = 0;
    subscript = ir_split_offset(subscript, &start);
    const IrIndex *index = ir_running_index(subscript);
    if (index == NULL || printer->order[index->id] == 0) {
        return (Slice){0};
    }
    const QiecAxis *walked = index->axis;
    bool whole = start == 0 && qiec_axis_same_extent(walked, axis);
    if (subscript->kind != IR_INDEX) {
        return whole ? (Slice){index, .backwards = true} : (Slice){0};
    }
    bool fits = walked->size > 0 && start >= 0 && start <= axis->size - walked->size;
    return whole || fits ? (Slice){index, start, .whole = whole} : (Slice){0};
}

static Code slice_code(Arena *arena, Slice slice) {
    if (slice.whole || slice.backwards) {
        return code_atom(slice.whole ? ":" : "::-1");
    }
    int64_t end = slice.start + slice.index->axis->size;
    return code_atom(slice.start == 0
                         ? text_format(arena, ":%" PRId64, end)
                         : text_format(arena, "%" PRId64 ":%" PRId64, slice.start, end));
}

static ArrayCode gathered_subscript(ArrayPrinter *printer, const IrExpression *read,
                                    size_t position) {
    const IrExpression *subscript = read->operands.items[position];
    const QiecAxis *axis = read->variable->shape.items[position];
    ArrayCode array = array_print(printer, subscript);
    if (read->unproven && !ir_range_fits(ir_range(&printer->ranges, subscript), axis)) {
        array.code = CODE_FILL(printer->arena, printer->spellings->subscript, array.code,
                               array_extent(printer, axis),
                               python_string(printer->arena, read->variable->name));
        array.is_plain = false;
    }
    return array;
}

// An index can be sliced only if no other subscript reads it: `m[i, i]` is a diagonal.
static bool is_read_elsewhere(const Slice *slices, const ArrayCode *gathers, size_t rank,
                              size_t position) {
    const IrIndex *index = slices[position].index;
    for (size_t i = 0; i < rank; i++) {
        if ((i != position && slices[i].index == index) ||
            ir_indices_find(gathers[i].indices, index) < gathers[i].indices.count) {
            return true;
        }
    }
    return false;
}

// The gathered dimensions take the place of their subscripts if no slice lies between those, and
// otherwise come first.
static IrIndices result_indices(const ArrayPrinter *printer, const Slice *slices,
                                const ArrayCode *gathers, size_t rank, IrIndices frame) {
    Arena *arena = printer->arena;
    const IrIndex **sliced = ARENA_ARRAY(arena, const IrIndex *, rank);
    size_t count = 0;
    size_t runs = 0;
    size_t before = 0;
    bool is_in_run = false;
    for (size_t i = 0; i < rank; i++) {
        if (slices[i].index != NULL) {
            sliced[count++] = slices[i].index;
            is_in_run = false;
        } else if (!is_in_run &&
                   (gathers[i].indices.count > 0 || !printer->spellings->takes_scalars_first)) {
            before = runs++ == 0 ? count : 0;
            is_in_run = true;
        }
    }
    IrIndices leading = array_join_indices(arena, (IrIndices){sliced, before}, frame);
    return array_join_indices(arena, leading, (IrIndices){sliced, count});
}

static Code subscripted(ArrayPrinter *printer, Code base, const Slice *slices,
                        const ArrayCode *gathers, size_t rank, IrIndices frame) {
    Arena *arena = printer->arena;
    const ArraySpellings *spellings = printer->spellings;
    Code *subscripts = ARENA_ARRAY(arena, Code, rank);
    size_t needed = 0;
    size_t partial = 0;
    for (size_t i = 0; i < rank; i++) {
        bool sliced = slices[i].index != NULL;
        subscripts[i] = sliced                ? slice_code(arena, slices[i])
                        : gathers[i].is_plain ? gathers[i].code
                                              : array_align(printer, gathers[i], frame);
        if (!sliced || !slices[i].whole) {
            needed = i + 1;
            partial++;
        }
    }
    if (frame.count > 0 && partial == 1 && spellings->gather != NULL) {
        return CODE_FILL(arena, spellings->gather, base, subscripts[needed - 1],
                         code_integer(arena, (int64_t)needed - 1));
    }
    if (frame.count > 0 && spellings->indexed != NULL) {
        base = CODE_FILL(arena, spellings->indexed, base);
    }
    return code_subscript(arena, base, subscripts, needed);
}

const ArrayRow *array_find_row(const ArrayPrinter *printer, const IrExpression *read,
                               size_t depth) {
    const ArrayRow *deepest = NULL;
    for (const ArrayRow *row = printer->rows[read->variable->id]; row != NULL; row = row->other) {
        bool fits = row->depth <= depth && (deepest == NULL || row->depth > deepest->depth);
        for (size_t i = 0; fits && i < row->depth; i++) {
            fits = ir_equal(row->read->operands.items[i], read->operands.items[i]);
        }
        deepest = fits ? row : deepest;
    }
    return deepest;
}

ArrayCode array_read_leading(ArrayPrinter *printer, const IrExpression *read, size_t depth) {
    Arena *arena = printer->arena;
    const ArrayRow *row = array_find_row(printer, read, depth);
    Code base =
        code_atom(row != NULL ? row->name : printer->model->variable_names[read->variable->id]);
    size_t first = row != NULL ? row->depth : 0;
    size_t rank = depth - first;
    if (rank == 0) {
        return (ArrayCode){.code = base,
                           .is_plain = read->variable->origin == ORIGIN_EXTENT,
                           .element = read->element};
    }
    ArrayCode reshaped =
        rank == read->operands.count ? array_reshape(printer, read) : (ArrayCode){0};
    if (reshaped.code.text != NULL) {
        return reshaped;
    }
    const IrExpression *const *subscripts = read->operands.items + first;
    Slice *slices = ARENA_ARRAY(arena, Slice, rank);
    ArrayCode *gathers = ARENA_ARRAY(arena, ArrayCode, rank);
    for (size_t i = 0; i < rank; i++) {
        slices[i] = slice_of(printer, subscripts[i], read->variable->shape.items[first + i]);
        if (slices[i].index == NULL) {
            gathers[i] = gathered_subscript(printer, read, first + i);
        }
    }
    for (size_t i = 0; i < rank; i++) {
        if (slices[i].index != NULL && is_read_elsewhere(slices, gathers, rank, i)) {
            slices[i].index = NULL;
            gathers[i] = array_print(printer, subscripts[i]);
        } else if (slices[i].backwards && printer->spellings->flip != NULL) {
            base =
                CODE_FILL(arena, printer->spellings->flip, base, code_integer(arena, (int64_t)i));
            slices[i] = (Slice){slices[i].index, .whole = true};
        }
    }
    IrIndices frame = array_frame(printer, gathers, rank);
    return (ArrayCode){.code = subscripted(printer, base, slices, gathers, rank, frame),
                       .indices = result_indices(printer, slices, gathers, rank, frame)};
}

ArrayCode array_read(ArrayPrinter *printer, const IrExpression *read) {
    return array_read_leading(printer, read, read->operands.count);
}
