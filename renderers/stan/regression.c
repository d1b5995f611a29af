// Stan's GLM functions, which take the whole gradient of a regression in one step.
#include "renderers/stan/printer.h"

#include "renderers/common/native.h"

// See code_fill. Each pattern takes the point and the family's parameters, with the intercept in
// the place of the predictor, and then the design and the slopes.
typedef struct {
    const char *name, *keywords; // see native.h
    IrRegression form;
    const char *function, *arguments;             // the first without its `_lpdf`
    const char *short_function, *short_arguments; // for when there are no slopes
    const char *dropped; // the sum of what `_lupmf` leaves out, with each Int as a vector; or NULL
    bool needs_finite;   // unlike the family, it fails at an infinite predictor
} Regression;

#define LINKED(primitive) .has_link = true, .link = PRIMITIVE_##primitive
#define FACTORIALS "-sum(lgamma(%1 + 1))"
#define BINOMIAL                                                                                   \
    "binomial_logit_glm", "$1 | $2, $4, $3, $5", "binomial_logit", "$1 | $2, $3",                  \
        .dropped = "sum(lchoose($2, $1))"
#define NEGATIVE_BINOMIAL "neg_binomial_2_log_glm", "$1 | $4, $3, $5, $2", .dropped = FACTORIALS

static const Regression REGRESSIONS[] = {
    {"Normal", .function = "normal_id_glm", "$1 | $4, $2, $5, $3"},
    {"Bernoulli", "logits", .function = "bernoulli_logit_glm", "$1 | $3, $2, $4"},
    {"Binomial", "logits", {.parameter = 1, .may_lack_slopes = true}, BINOMIAL},
    {"Binomial", "probs", {1, LINKED(SIGMOID), .may_lack_slopes = true}, BINOMIAL, true},
    {"Poisson", .form = {LINKED(EXP), .may_lack_slopes = true}, "poisson_log_glm",
     "$1 | $3, $2, $4", "poisson_log", "$1 | $2", FACTORIALS, true},
    {"NegativeBinomial", "logits", {1, .takes_log_mean = true}, NEGATIVE_BINOMIAL},
    {"NegativeBinomial",
     "probs",
     {1, LINKED(SIGMOID), .takes_log_mean = true},
     NEGATIVE_BINOMIAL,
     .needs_finite = true},
    {"OrderedLogistic", .form = {.lacks_intercept = true}, "ordered_logistic_glm",
     "$1 | $4, $5, $3"},
};

static const Regression *row_of(const Family *family) {
    return NATIVE_ROW(family, REGRESSIONS);
}

const IrRegression *stan_regression(const Family *family) {
    const Regression *row = row_of(family);
    return row != NULL ? &row->form : NULL;
}

typedef struct {
    const Regression *row;
    const IrStatement *site;
    IrRegressionParts parts;
    size_t count; // of the point and the parameters
    Term *terms;  // of those
    Code *codes;  // as the patterns take them
} Call;

static const IrExpression *argument_at(Printer *printer, const Call *call, size_t at) {
    if (at != call->row->form.parameter + 1) {
        return at == 0 ? call->site->value : call->site->law->operands.items[at - 1];
    }
    Arena *arena = printer->arena;
    const IrExpression *intercept =
        call->parts.intercept != NULL ? call->parts.intercept : ir_real(arena, 0);
    if (!call->row->form.takes_log_mean || call->parts.is_log_mean) {
        return intercept;
    }
    return IR_APPLY_TO(arena, ADD, intercept,
                       IR_APPLY_TO(arena, LOG, call->site->law->operands.items[0]));
}

// False unless each is shared by the rows or is a column of them, as the point must be.
static bool print_arguments(Printer *printer, Call *call) {
    const IrIndex *row = call->site->indices.items[0];
    const Sweep *sweep = stan_sweep(printer, call->site->indices, NULL);
    for (size_t i = 0; i < call->count; i++) {
        const IrExpression *argument = argument_at(printer, call, i);
        Term term = stan_whole(printer, argument, sweep);
        bool is_column = ir_reads_index(argument, row);
        if (is_column && argument->element == ELEMENT_REAL) {
            term = stan_orient(printer, term, row, NULL);
        }
        if (term_failed(term) || (is_column ? argument->kind == IR_ARRAY : i == 0)) {
            return false;
        }
        call->terms[i] = term;
        call->codes[i] = term.code;
    }
    const IrVariable *design = call->parts.design;
    if (design != NULL) {
        call->codes[call->count] = code_atom(stan_storage(printer, design)->name);
        call->codes[call->count + 1] = code_atom(stan_storage(printer, call->parts.slopes)->name);
    }
    return design == NULL || stan_is_held_as_usual(printer, design);
}

static bool is_parameter(const IrExpression *argument) {
    return argument->kind == IR_READ && argument->variable->varies;
}

// Stan drops a term by the types of the arguments that it reads.
static bool drops_only_constant(Printer *printer, const Call *call) {
    const IrRegressionParts *parts = &call->parts;
    bool holds = call->row->dropped != NULL &&
                 ((parts->slopes != NULL && parts->slopes->varies) ||
                  (parts->intercept != NULL && is_parameter(parts->intercept)));
    for (size_t i = 0; i < call->count; i++) {
        const IrExpression *argument = argument_at(printer, call, i);
        holds &=
            i == call->row->form.parameter + 1 ||
            (argument->element == ELEMENT_REAL ? is_parameter(argument) : !ir_varies(argument));
    }
    return holds;
}

// Gives the name of a real that `transformed data` computes.
static Code precomputed(Printer *printer, const Call *call, const char *role, Code value) {
    const IrExpression *point = call->site->value;
    const char *stem =
        point->kind == IR_READ ? stan_storage(printer, point->variable)->name : "seen";
    const char *name = stan_fresh_name(printer, text_format(printer->arena, "%s_%s", stem, role));
    VECTOR_PUSH(printer->arena, &printer->constants,
                text_format(printer->arena, "real %s = %s;", name, value.text));
    return code_atom(name);
}

static void write_constant(Printer *printer, const Call *call) {
    Code *vectors = ARENA_ARRAY(printer->arena, Code, call->count);
    for (size_t i = 0; i < call->count; i++) {
        vectors[i] = stan_orient(printer, call->terms[i], call->site->indices.items[0], NULL).code;
    }
    Code constant = precomputed(printer, call, "constant",
                                code_fill(printer->arena, call->row->dropped, vectors));
    writer_comment(printer->writer,
                   "The factor is 1 where `_lupmf` leaves this constant out, and else 0.");
    writer_line(printer->writer, "target += (1 + poisson_lupmf(0 | 1.0)) * %s;", constant.text);
}

static void write_call(Printer *printer, const Call *call) {
    const Regression *row = call->row;
    bool is_short = call->parts.design == NULL, drops = drops_only_constant(printer, call);
    const char *ending = drops                                      ? "lupmf"
                         : call->site->law->element == ELEMENT_REAL ? "lpdf"
                                                                    : "lpmf";
    Code arguments =
        code_fill(printer->arena, is_short ? row->short_arguments : row->arguments, call->codes);
    writer_line(printer->writer, "target += %s_%s(%s);",
                is_short ? row->short_function : row->function, ending, arguments.text);
    if (drops) {
        write_constant(printer, call);
    }
}

// A sum that is finite only if every part of the predictor is.
static Code total_of_parts(Printer *printer, const Call *call) {
    Arena *arena = printer->arena;
    Term intercept = call->terms[call->row->form.parameter + 1];
    Code total =
        term_is_scalar(intercept) ? intercept.code : CODE_CALL(arena, "sum", intercept.code);
    if (call->parts.design == NULL) {
        return total;
    }
    Code design =
        precomputed(printer, call, "design_sum", CODE_CALL(arena, "sum", call->codes[call->count]));
    return CODE_FILL(arena, "$1 + $2 + sum($3)", total, design, call->codes[call->count + 1]);
}

bool stan_write_regression(Printer *printer, const IrStatement *site, const IrExpression *measure) {
    Arena *arena = printer->arena;
    size_t count = site->law->operands.count + 1;
    Call call = {row_of(site->law->family), site, .count = count};
    if (call.row == NULL || !ir_regression_parts(&call.row->form, site, &call.parts) ||
        !stan_is_plain_call(printer, measure)) {
        return false;
    }
    call.terms = ARENA_ARRAY(arena, Term, count);
    call.codes = ARENA_ARRAY(arena, Code, count + 2);
    const IrVariable *seen = ir_whole_read(site->value, site->indices);
    bool has_classes = site->law->family->support.kind == SUPPORT_CLASSES;
    if ((has_classes && (seen == NULL || seen->varies)) || !print_arguments(printer, &call)) {
        return false;
    }
    if (has_classes) {
        call.codes[0] = stan_classes_from_one(printer, site->value, site->indices);
    }
    if (!call.row->needs_finite) {
        write_call(printer, &call);
        return true;
    }
    writer_open(printer->writer, "if (abs(%s) < positive_infinity()) {",
                total_of_parts(printer, &call).text);
    write_call(printer, &call);
    writer_close(printer->writer, NULL);
    writer_open(printer->writer, "} else {");
    stan_add_to_target(printer, site->indices, measure, OUTSIDE_REJECTS);
    writer_close(printer->writer, "}");
    return true;
}
