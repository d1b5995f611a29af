// What the files of the Church target share.
#pragma once

#include "renderers/common/functional/functional.h"

// A loop whose body is being printed. It runs over the lists that its body reads item by item,
// since a subscript takes as long as the list is.
typedef struct {
    size_t depth; // from 1; or 0 for an index that is not bound
    bool draws;
    bool reads_position; // whether the body needs the index itself
    Map is_mapped;       // by the name of an item
    Buffer items, lists; // each after a space
} Loop;

// The folds that a variable exists only inside, by their indices; either may be NULL.
typedef struct {
    const IrIndex *around;  // the innermost whose body defines it
    const IrIndex *carrier; // the one whose state it is
} Home;

typedef struct {
    FunctionalPrinter functional;
    Loop *loops; // by index id
    Home *homes; // by variable id
    size_t depth;
} ChurchPrinter;

// spellings.c
extern const FunctionalSpellings CHURCH_SPELLINGS;

// loops.c
ChurchPrinter church_printer(Arena *arena, const IrModel *model);
Code church_position(ScalarPrinter *printer, const IrIndex *index);
Code church_read(ScalarPrinter *printer, const IrExpression *read);
void church_enter_loop(FunctionalPrinter *printer, const IrIndex *index, bool draws);
Code church_leave_loop(FunctionalPrinter *printer, const IrIndex *index, Code body);
Code church_leave_fold(FunctionalPrinter *printer, FunctionalFold fold);

// laws.c
bool church_has_family(const Family *family, IrMeasure measure);
bool church_has_draw(const Family *family);
bool church_has_site(const IrStatement *site, const IrRanges *ranges);
Code church_measure(ScalarPrinter *printer, const IrExpression *measure);
Code church_draw(FunctionalPrinter *printer, const IrStatement *site);
Code church_weigh(FunctionalPrinter *printer, const IrStatement *statement);

// layout.c
const char *church_break_line(Arena *arena, const char *line, size_t width);

// tools.c
extern const Checker CHURCH_CHECKER;
extern const Probe CHURCH_PROBE;
// Defines the list of the arguments of `model`.
const char *church_data(Arena *arena, const ProbeJob *job);
