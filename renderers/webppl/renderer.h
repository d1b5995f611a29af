// What the files of the WebPPL target share.
#pragma once

#include "renderers/common/functional/functional.h"

// spellings.c
extern const FunctionalSpellings WEBPPL_SPELLINGS;

// laws.c
bool webppl_has_family(const Family *family, IrMeasure measure);
bool webppl_has_draw(const Family *family);
bool webppl_has_site(const IrStatement *site, const IrRanges *ranges);
Code webppl_measure(ScalarPrinter *printer, const IrExpression *measure);
Code webppl_draw(FunctionalPrinter *printer, const IrStatement *site);
Code webppl_weigh(FunctionalPrinter *printer, const IrStatement *statement);

// parts.c
void webppl_write_inputs(FunctionalPrinter *printer);
void webppl_write_statements(FunctionalPrinter *printer);

// layout.c
const char *webppl_break_line(Arena *arena, const char *line, size_t width);

// tools.c
extern const Checker WEBPPL_CHECKER;
extern const Probe WEBPPL_PROBE;
// Defines the list of the arguments of `model`.
const char *webppl_data(Arena *arena, const ProbeJob *job);
