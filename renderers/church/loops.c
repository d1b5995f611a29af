// Church's loops, and the reads inside them. A subscript takes as long as its list is, so a loop
// runs over the lists themselves wherever it reads one item of them at each position:
//
//     mu[n] = a * x[n]          (map (lambda (x$n) (* a x$n)) x)
#include "renderers/church/renderer.h"

static void find_homes(ChurchPrinter *church, const IrBlock *block, const IrIndex *inner,
                       const IrIndex *outer) {
    VECTOR_EACH (statement, block) {
        if (statement->variable == NULL) {
            continue;
        }
        const IrIndex *turn = statement->kind == IR_FOLD ? statement->indices.items[0] : NULL;
        church->homes[statement->variable->id] =
            (Home){.around = statement->kind == IR_KEEP ? outer : inner, .carrier = turn};
        find_homes(church, &statement->body, turn != NULL ? turn : inner, inner);
    }
}

ChurchPrinter church_printer(Arena *arena, const IrModel *model) {
    ChurchPrinter church = {.functional = functional_printer(arena, model, &CHURCH_SPELLINGS, ";;"),
                            .loops = ARENA_ARRAY(arena, Loop, model->index_count),
                            .homes = ARENA_ARRAY(arena, Home, model->variable_count)};
    find_homes(&church, &model->body, NULL, NULL);
    return church;
}

static size_t depth_of(const ChurchPrinter *church, const IrIndex *index) {
    return index != NULL ? church->loops[index->id].depth : 0;
}

Code church_position(ScalarPrinter *printer, const IrIndex *index) {
    ((ChurchPrinter *)printer)->loops[index->id].reads_position = true;
    return scalar_index(printer, index);
}

// A list whose item at each position of the index is the one that a subscript picks.
typedef struct {
    const IrIndex *index; // NULL if there is none
    Code list;
    Code stem; // starts the name of its items
} Run;

// A reversed scan reads its data from the end, and one without a loop reads the visit before.
static Run run_of(ScalarPrinter *printer, Run run, const QiecAxis *axis,
                  const IrExpression *subscript) {
    Arena *arena = printer->arena;
    if (subscript->kind == IR_INDEX) {
        run.index = qiec_axis_same_extent(subscript->index->axis, axis) ? subscript->index : NULL;
        return run;
    }
    if (ir_applies(subscript, PRIMITIVE_SUBTRACT)) {
        const IrExpression *inner = subscript->operands.items[1];
        if (ir_equal(subscript, ir_mirror(arena, printer->model, axis, inner))) {
            run.list = CODE_FILL(arena, "(reverse $1)", run.list);
            run.stem = code_atom(text_format(arena, "%s$$back", run.stem.text));
            return run_of(printer, run, axis, inner);
        }
    }
    int64_t offset = 0;
    double floor = 0;
    if (ir_applies(subscript, PRIMITIVE_MAX) &&
        ir_is_constant(subscript->operands.items[1], &floor) && floor == 0) {
        const IrExpression *inner = ir_split_offset(subscript->operands.items[0], &offset);
        run.list = CODE_FILL(arena, "(qvr-shift $1)", run.list);
        run.stem = code_atom(text_format(arena, "%s$$before", run.stem.text));
        return offset == -1 ? run_of(printer, run, axis, inner) : run;
    }
    return run;
}

// The name, such as `x$n`, under which the loop takes each item of the list.
static Code mapped_item(ScalarPrinter *printer, Run run) {
    Loop *loop = &((ChurchPrinter *)printer)->loops[run.index->id];
    Code item = CODE_FILL(printer->arena, "$1$$2", run.stem, scalar_index(printer, run.index));
    if (map_get(&loop->is_mapped, item.text) == NULL) {
        map_put(printer->arena, &loop->is_mapped, item.text, loop);
        buffer_add_character(&loop->items, ' ');
        buffer_add(&loop->items, item.text);
        buffer_add_character(&loop->lists, ' ');
        buffer_add(&loop->lists, run.list.text);
    }
    return item;
}

Code church_read(ScalarPrinter *printer, const IrExpression *read) {
    const ChurchPrinter *church = (ChurchPrinter *)printer;
    const IrVariable *variable = read->variable;
    Home home = church->homes[variable->id];
    Code code = scalar_variable(printer, variable);
    // A loop can run over the list so far only if it is deeper than this.
    size_t known_from =
        depth_of(church, depth_of(church, home.carrier) > 0 ? home.carrier : home.around);
    for (size_t i = 0; i < read->operands.count; i++) {
        Run run = run_of(printer, (Run){.list = code, .stem = code}, variable->shape.items[i],
                         read->operands.items[i]);
        if (depth_of(church, run.index) > known_from) {
            code = mapped_item(printer, run);
            known_from = depth_of(church, run.index);
        } else {
            code = functional_item((FunctionalPrinter *)printer, code, read, i);
            known_from = SIZE_MAX;
        }
    }
    return code;
}

void church_enter_loop(FunctionalPrinter *printer, const IrIndex *index, bool draws) {
    ChurchPrinter *church = (ChurchPrinter *)printer;
    Arena *arena = printer->scalar.arena;
    church->loops[index->id] = (Loop){
        .depth = ++church->depth, .draws = draws, .items.arena = arena, .lists.arena = arena};
}

// What a loop's function takes at each position, and the list that each of those comes from.
typedef struct {
    Code items, lists;
    bool draws, has_lists;
} Header;

static Header leave(FunctionalPrinter *printer, const IrIndex *index) {
    ChurchPrinter *church = (ChurchPrinter *)printer;
    ScalarPrinter *scalar = &printer->scalar;
    Loop loop = church->loops[index->id];
    church->loops[index->id] = (Loop){0};
    church->depth--;
    Header header = {code_atom(buffer_text(&loop.items)), code_atom(buffer_text(&loop.lists)),
                     loop.draws, loop.items.size > 0};
    if (header.has_lists && !loop.reads_position) {
        header.items.text++;
        header.lists.text++;
    } else {
        header.items = CODE_FILL(scalar->arena, "$1$2", scalar_index(scalar, index), header.items);
        header.lists = CODE_FILL(scalar->arena, "(iota $1)$2", scalar_extent(scalar, index->axis),
                                 header.lists);
    }
    return header;
}

// Chez Scheme's `map` takes its items in no set order, so draws cannot use it.
Code church_leave_loop(FunctionalPrinter *printer, const IrIndex *index, Code body) {
    Header header = leave(printer, index);
    if (header.has_lists && text_equal(body.text, header.items.text)) {
        return header.lists;
    }
    const char *pattern = !header.draws      ? "(map (lambda ($1) $3) $2)"
                          : header.has_lists ? "(qvr-each-row (map list $2) (lambda ($1) $3))"
                                             : "(qvr-in-order $4 (lambda ($1) $3))";
    return CODE_FILL(printer->scalar.arena, pattern, header.items, header.lists, body,
                     scalar_extent(&printer->scalar, index->axis));
}

Code church_leave_fold(FunctionalPrinter *printer, FunctionalFold fold) {
    static const char *const HELPERS[] = {[GIVES_LAST_STATE] = "qvr-fold-rows",
                                          [GIVES_STATES] = "qvr-scan",
                                          [GIVES_RECORDS] = "qvr-scan-records"};
    Arena *arena = printer->scalar.arena;
    Header header = leave(printer, fold.index);
    Code start =
        fold.yield == GIVES_LAST_STATE && !header.has_lists
            ? CODE_FILL(arena, "qvr-fold $1", scalar_extent(&printer->scalar, fold.index->axis))
            : CODE_FILL(arena, "$1 (map list $2)", code_atom(HELPERS[fold.yield]), header.lists);
    return CODE_FILL(arena, "(define $1 ($2 $3 (lambda ($4 $5)", fold.name, start, fold.first,
                     header.items, fold.state);
}
