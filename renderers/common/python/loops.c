// A fold or a scan, as the library's own scan or as a `for` loop:
//
//     def _step(state, x_t):                        state_all = []
//         next = 0.5 * state + x_t                  for x_t in x:
//         return next, next                             ...
//
//     state, state_all = scan(_step, state, x)      state_all = torch.stack(state_all)
//
// Each visit is handed its own row of an array. If it took that by a subscript, the gradient would
// cost the whole array's size at every visit.
#include "renderers/common/python/renderer.h"

typedef struct {
    PythonRenderer *renderer;
    const IrStatement *fold;
    const IrIndex *visit;
    Codes sequences, rows; // what the loop runs over, and what a visit calls its part of each
    bool reads_counter;
    bool has_sites;
    VECTOR(const IrVariable *) kept;
    Codes kept_values; // what one visit adds to each
} Loop;

static void study_body(Loop *loop) {
    PythonRenderer *renderer = loop->renderer;
    Arena *arena = renderer->arena;
    IrStatements all = ir_all_statements(arena, &loop->fold->body);
    renderer->defined_in[loop->fold->variable->id] = loop->fold;
    VECTOR_EACH (statement, &all) {
        renderer->defined_in[(*statement)->variable->id] = loop->fold;
        if ((*statement)->kind == IR_SAMPLE) {
            loop->has_sites = !renderer->is_inner;
            loop->reads_counter = renderer->dialect->noise_reads_counter;
        }
    }
    VECTOR_EACH (statement, &loop->fold->body) {
        if (statement->kind == IR_KEEP) {
            VECTOR_PUSH(arena, &loop->kept, statement->variable);
            VECTOR_PUSH(arena, &loop->kept_values,
                        code_atom(python_name(renderer, statement->value->variable)));
        }
    }
}

// Whether it can be computed for all visits before the loop starts, with one value for each.
static bool is_known_ahead(const Loop *loop, const IrExpression *expression) {
    const PythonRenderer *renderer = loop->renderer;
    if (expression->kind == IR_INDEX) {
        return expression->index == loop->visit ||
               ir_indices_find(renderer->counters, expression->index) < renderer->counters.count;
    }
    bool is_known =
        expression->kind != IR_READ || renderer->defined_in[expression->variable->id] != loop->fold;
    for (size_t i = 0; is_known && i < expression->operands.count; i++) {
        is_known = is_known_ahead(loop, expression->operands.items[i]);
    }
    return is_known;
}

// How many of a read's subscripts choose the visit's row; 0 if it has none.
static size_t row_depth(const Loop *loop, const IrExpression *read) {
    if (loop->renderer->defined_in[read->variable->id] == loop->fold) {
        return 0;
    }
    size_t depth = 0;
    const IrExpression *const *subscripts = read->operands.items;
    for (size_t i = 0; i < read->operands.count && is_known_ahead(loop, subscripts[i]); i++) {
        depth = ir_reads_index(subscripts[i], loop->visit) ? i + 1 : depth;
    }
    return depth;
}

typedef struct {
    Loop *loop;
    VECTOR(ArrayRow) found;
} RowSearch;

static bool find_rows(const IrExpression *expression, void *context) {
    RowSearch *search = context;
    Loop *loop = search->loop;
    loop->reads_counter |= ir_is_position(expression, loop->visit);
    size_t depth = expression->kind == IR_READ ? row_depth(loop, expression) : 0;
    if (depth == 0) {
        return true;
    }
    VECTOR_PUSH(loop->renderer->arena, &search->found,
                (ArrayRow){.read = expression, .depth = depth});
    for (size_t i = depth; i < expression->operands.count; i++) {
        ir_walk(expression->operands.items[i], find_rows, search);
    }
    return false;
}

static void add_row(Loop *loop, ArrayRow *row, Code sequence) {
    PythonRenderer *renderer = loop->renderer;
    ArrayPrinter *printer = &renderer->printer;
    const ArrayRow *earlier = array_find_row(printer, row->read, row->depth);
    if (earlier != NULL && earlier->depth == row->depth) {
        return;
    }
    const IrVariable *variable = row->read->variable;
    row->name = array_new_name(printer, text_format(renderer->arena, "%s_%s",
                                                    python_name(renderer, variable),
                                                    renderer->model->index_names[loop->visit->id]));
    row->other = printer->rows[variable->id];
    printer->rows[variable->id] = row;
    VECTOR_PUSH(renderer->arena, &loop->sequences, sequence);
    VECTOR_PUSH(renderer->arena, &loop->rows, code_atom(row->name));
}

// The visits are a dimension until this returns, and then a counter.
static void choose_sequences(Loop *loop) {
    PythonRenderer *renderer = loop->renderer;
    ArrayPrinter *printer = &renderer->printer;
    Arena *arena = renderer->arena;
    RowSearch search = {.loop = loop};
    ir_walk_statement(loop->fold, find_rows, &search);
    // All are printed first, since one may have another among its subscripts.
    Code *sequences = ARENA_ARRAY(arena, Code, search.found.count);
    for (size_t i = 0; i < search.found.count; i++) {
        const ArrayRow *row = &search.found.items[i];
        sequences[i] = array_read_leading(printer, row->read, row->depth).code;
    }
    bool is_for = renderer->dialect->scan == NULL;
    if (loop->reads_counter || (is_for && search.found.count == 0)) {
        VECTOR_PUSH(arena, &loop->sequences,
                    CODE_FILL(arena, is_for ? "range($1)" : printer->spellings->positions,
                              array_extent(printer, loop->visit->axis)));
        VECTOR_PUSH(
            arena, &loop->rows,
            code_atom(loop->reads_counter ? renderer->model->index_names[loop->visit->id] : "_"));
    }
    for (size_t i = 0; i < search.found.count; i++) {
        add_row(loop, &search.found.items[i], sequences[i]);
    }
    printer->order[loop->visit->id] = 0;
}

static void write_body(const Loop *loop) {
    PythonRenderer *renderer = loop->renderer;
    IrIndices outer = renderer->counters;
    renderer->counters = ir_indices_join(renderer->arena, outer, loop->fold->indices);
    python_write_block(renderer, &loop->fold->body);
    renderer->counters = outer;
}

static void write_for(const Loop *loop) {
    PythonRenderer *renderer = loop->renderer;
    Arena *arena = renderer->arena;
    Writer *writer = renderer->writer;
    VECTOR_EACH (kept, &loop->kept) {
        writer_line(writer, "%s = []", python_name(renderer, *kept));
    }
    Codes sequences = loop->sequences;
    Code source = sequences.count == 1 ? sequences.items[0]
                                       : code_call(arena, "zip", sequences.items, sequences.count);
    writer_open(writer, "for %s in %s:", code_list(arena, loop->rows.items, loop->rows.count),
                source.text);
    write_body(loop);
    for (size_t i = 0; i < loop->kept.count; i++) {
        writer_line(writer, "%s.append(%s)", python_name(renderer, loop->kept.items[i]),
                    loop->kept_values.items[i].text);
    }
    writer_line(writer, "%s = %s", python_name(renderer, loop->fold->variable),
                python_name(renderer, loop->fold->next));
    writer_close(writer, NULL);
    VECTOR_EACH (kept, &loop->kept) {
        Code name = code_atom(python_name(renderer, *kept));
        writer_line(
            writer, "%s = %s", name.text,
            CODE_FILL(arena, renderer->printer.spellings->stack, name, code_atom("0")).text);
    }
}

// One as it is, and several as a tuple.
static const char *bundle(Arena *arena, Codes codes, const char *none) {
    return codes.count == 0   ? none
           : codes.count == 1 ? codes.items[0].text
                              : code_tuple(arena, codes.items, codes.count).text;
}

static void write_step(const Loop *loop) {
    PythonRenderer *renderer = loop->renderer;
    Arena *arena = renderer->arena;
    Writer *writer = renderer->writer;
    Codes rows = loop->rows;
    const char *given =
        rows.count > 1 ? array_new_name(&renderer->printer, "visit") : bundle(arena, rows, "_");
    writer_blank(writer);
    writer_open(writer, "def _step(%s, %s):", python_name(renderer, loop->fold->variable), given);
    if (rows.count > 1) {
        writer_line(writer, "%s = %s", code_list(arena, rows.items, rows.count), given);
    }
    write_body(loop);
    writer_line(writer, "return %s, %s", python_name(renderer, loop->fold->next),
                bundle(arena, loop->kept_values, "None"));
    writer_close(writer, NULL);
    writer_blank(writer);
}

static void write_scan(const Loop *loop) {
    PythonRenderer *renderer = loop->renderer;
    Arena *arena = renderer->arena;
    write_step(loop);
    Codes kept = {0};
    VECTOR_EACH (variable, &loop->kept) {
        VECTOR_PUSH(arena, &kept, code_atom(python_name(renderer, *variable)));
    }
    const char *state = python_name(renderer, loop->fold->variable);
    Code length = array_extent(&renderer->printer, loop->visit->axis);
    writer_line(renderer->writer, "%s, %s = %s(_step, %s, %s)", state, bundle(arena, kept, "_"),
                loop->has_sites ? renderer->dialect->scan_with_sites : renderer->dialect->scan,
                state,
                bundle(arena, loop->sequences, CODE_FILL(arena, "None, length=$1", length).text));
}

void python_write_loop(PythonRenderer *renderer, const IrStatement *fold) {
    Loop loop = {.renderer = renderer, .fold = fold, .visit = fold->indices.items[0]};
    study_body(&loop);
    choose_sequences(&loop);
    (renderer->dialect->scan == NULL ? write_for : write_scan)(&loop);
    python_write_kept(renderer, fold->variable);
    VECTOR_EACH (kept, &loop.kept) {
        python_write_kept(renderer, *kept);
    }
}
