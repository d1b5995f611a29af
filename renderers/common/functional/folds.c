// Folds and scans. The body is a function of the state, and gives the next one. Whatever else a
// scan keeps has to leave by the same way, so then each turn gives a record:
//
//     var level$turns = qvr_scan_records(T, level$0, function(t, level) { ... return [next, x]; });
//     var x_all = _.map(level$turns, 1);
#include "renderers/common/functional/functional.h"

typedef struct {
    FunctionalPrinter *printer;
    Arena *arena;
    const IrStatement *statement;
    FunctionalFold fold;
    Codes record;              // the next state, and then each other variable that is kept
    const IrStatement *states; // the keep whose list the fold itself gives, or NULL
} Folding;

static Code name_of(const Folding *folding, const IrVariable *variable) {
    return scalar_variable(&folding->printer->scalar, variable);
}

static bool keeps_next(const Folding *folding, const IrStatement *keep) {
    return keep->value->variable == folding->statement->next;
}

static void plan(Folding *folding) {
    FunctionalFold *fold = &folding->fold;
    VECTOR_PUSH(folding->arena, &folding->record, name_of(folding, folding->statement->next));
    VECTOR_EACH (keep, &folding->statement->body) {
        if (keep->kind == IR_KEEP && keeps_next(folding, keep)) {
            folding->states = keep;
        } else if (keep->kind == IR_KEEP) {
            VECTOR_PUSH(folding->arena, &folding->record, name_of(folding, keep->value->variable));
        }
    }
    if (folding->record.count > 1) {
        folding->states = NULL;
        fold->yield = GIVES_RECORDS;
        fold->name = code_atom(text_format(folding->arena, "%s$turns", fold->state.text));
    } else if (folding->states != NULL) {
        fold->yield = GIVES_STATES;
        fold->name = name_of(folding, folding->states->variable);
    }
}

// The opening line depends on what the body reads, so the body is written aside first.
static void write_loop(Folding *folding) {
    FunctionalPrinter *printer = folding->printer;
    const FunctionalSpellings *spellings = printer->spellings;
    Writer outer = printer->writer;
    Buffer body = {.arena = folding->arena};
    printer->writer.out = &body;
    printer->writer.depth++;
    printer->writer.has_lines = printer->writer.wants_blank = false;
    functional_enter(printer, folding->statement->indices, false);
    functional_write_block(printer, &folding->statement->body);
    Code result = folding->fold.yield == GIVES_RECORDS
                      ? functional_list(printer, folding->record.items, folding->record.count)
                      : folding->record.items[0];
    functional_write(printer, CODE_FILL(folding->arena, spellings->fold_result, result));

    printer->writer = outer;
    writer_line(&printer->writer, "%s", spellings->leave_fold(printer, folding->fold).text);
    buffer_add_bytes(outer.out, body.data, body.size);
    if (spellings->fold_close != NULL) {
        writer_line(&printer->writer, "%s", spellings->fold_close);
    }
}

static void write_keeps(Folding *folding) {
    FunctionalPrinter *printer = folding->printer;
    int64_t column = 0;
    VECTOR_EACH (keep, &folding->statement->body) {
        if (keep->kind != IR_KEEP || keep == folding->states) {
            continue;
        }
        Code list = folding->fold.name;
        if (folding->fold.yield == GIVES_RECORDS) {
            list =
                CODE_FILL(folding->arena, printer->spellings->column, list,
                          code_integer(folding->arena, keeps_next(folding, keep) ? 0 : ++column));
        }
        functional_define(printer, name_of(folding, keep->variable), list);
    }
}

static void write_last_state(Folding *folding) {
    const FunctionalSpellings *spellings = folding->printer->spellings;
    Code last = CODE_FILL(folding->arena, spellings->last, folding->fold.name);
    if (folding->fold.yield == GIVES_RECORDS) {
        last = CODE_FILL(folding->arena, spellings->item, last, code_atom("0"));
    }
    functional_define(folding->printer, folding->fold.state, last);
}

void functional_write_fold(FunctionalPrinter *printer, const IrStatement *fold, Code first) {
    Code state = scalar_variable(&printer->scalar, fold->variable);
    Folding folding = {
        .printer = printer,
        .arena = printer->scalar.arena,
        .statement = fold,
        .fold = {.name = state, .first = first, .state = state, .index = fold->indices.items[0]}};
    plan(&folding);
    write_loop(&folding);
    write_keeps(&folding);
    if (folding.fold.yield != GIVES_LAST_STATE && !fold->drops_state) {
        write_last_state(&folding);
    }
}
