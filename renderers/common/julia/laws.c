// Which families a library's own distributions can stand for, and the two functions of the others.
#include <stdlib.h>
#include <string.h>

#include "renderers/common/frame.h"
#include "renderers/common/julia/renderer.h"

// The noise of samplers. After the family's arguments comes the size of its first event axis.
static const JuliaFamily NOISES[] = {
    {"Uniform", .pattern = "rand(rng, Distributions.Uniform($1, $2))"},
    {"Normal", .pattern = "rand(rng, Distributions.Normal($1, $2))"},
    {"Gamma", .pattern = "rand(rng, Distributions.Gamma($1, 1 / %2))"},
    {"Poisson", .pattern = "rand(rng, Distributions.Poisson($1))"},
    {"Binomial", .pattern = "rand(rng, Distributions.Binomial($1, $2))"},
    {"Categorical", .pattern = "rand(rng, Distributions.Categorical($1)) - 1"},
    {"Multinomial", .pattern = "rand(rng, Distributions.Multinomial($1, $2))"},
    {"LKJCholesky", .pattern = "qvr_dense(rand(rng, Distributions.LKJCholesky($2, $1)).L)"},
    {0},
};

static const JuliaFamily *find_native(const JuliaFamily *families, const Family *family) {
    while (families->name != NULL && !family_is(family, families->name, families->keywords)) {
        families++;
    }
    return families->name != NULL ? families : NULL;
}

// The libraries' distribution functions lack gradients in some parameters, or underflow.
bool julia_has_family(const JuliaFamily *families, const Family *family, IrMeasure measure) {
    const JuliaFamily *native = find_native(families, family);
    return measure == MEASURE_LOG_DENSITY && native != NULL && native->is_total;
}

// The noise of a Binomial, a Categorical or a Multinomial is by its probabilities.
bool julia_has_draw(const Family *family) {
    return find_native(NOISES, family) != NULL && !family_is(family, family->name, "logits");
}

// At an edge that the constraint allows, native densities or their gradients are NaN.
static bool is_clear_of_edges(IrRange range, Constraint constraint) {
    switch (constraint) {
    case CONSTRAINT_POSITIVE:
    case CONSTRAINT_COUNT:
        return ir_range_is_above(range, 0, false);
    case CONSTRAINT_NONNEGATIVE:
    case CONSTRAINT_WEIGHTS:
        return ir_range_is_above(range, 0, true);
    case CONSTRAINT_PROBABILITY:
    case CONSTRAINT_OPEN_UNIT:
    case CONSTRAINT_BELOW_ONE:
    case CONSTRAINT_ABOVE_ZERO:
        return ir_range_is_above(range, 0, true) && ir_range_is_below(range, 1, true);
    case CONSTRAINT_FINITE:
    case CONSTRAINT_LOGITS:
    case CONSTRAINT_INCREASING:
    case CONSTRAINT_POSITIVE_DEFINITE:
    case CONSTRAINT_LOWER_TRIANGULAR:
        break;
    }
    return true;
}

bool julia_is_fixed_end(const char *formula, double *end) {
    char *rest = NULL;
    *end = formula != NULL ? strtod(formula, &rest) : *end;
    return rest == NULL || *rest == '\0';
}

// Native densities are finite at an open end, and allow less slack in the sum of a simplex. An
// input that is observed whole is kept from the ends as it is loaded.
static bool stays_inside(const IrStatement *observation, const IrRanges *ranges) {
    Support support = observation->law->family->support;
    if (!support.lower_open && !support.upper_open) {
        return support.kind != SUPPORT_SIMPLEX;
    }
    double lower = 0, upper = 0;
    if (!julia_is_fixed_end(support.lower, &lower) || !julia_is_fixed_end(support.upper, &upper)) {
        return false;
    }
    IrRange range = ir_range(ranges, observation->value);
    bool strictly = ir_observed_input(ranges->arena, observation) == NULL;
    return (!support.lower_open || ir_range_is_above(range, lower, strictly)) &&
           (!support.upper_open || ir_range_is_below(range, upper, strictly));
}

static bool is_fixed_prior(const IrStatement *site) {
    double number = 0;
    VECTOR_EACH (operand, &site->law->operands) {
        if (!ir_is_constant(*operand, &number)) {
            return false;
        }
    }
    return site->kind == IR_SAMPLE;
}

bool julia_has_site(const JuliaFamily *families, const IrStatement *site, const IrRanges *ranges) {
    const IrExpression *law = site->law;
    const JuliaFamily *native = find_native(families, law->family);
    if (native == NULL || native->is_total) {
        return native != NULL;
    }
    if (native->overflows && !is_fixed_prior(site)) {
        return false;
    }
    if (native->fails_at_zero && !(ir_range(ranges, law->operands.items[0]).low > 0)) {
        return false;
    }
    for (size_t i = 0; i < law->operands.count; i++) {
        if (!is_clear_of_edges(ir_range(ranges, law->operands.items[i]),
                               law->family->parameters[i].constraint)) {
            return false;
        }
    }
    return site->kind == IR_SAMPLE || stays_inside(site, ranges);
}

// It is used only after a prefix, so it needs no underscore that keeps it from a native family's.
const char *julia_law_name(Arena *arena, const IrDefinedLaw *law) {
    const char *family = law->family->name;
    const char *rest = text_starts_with(law->name, family) ? law->name + strlen(family) : "";
    bool is_escaped = text_equal(rest, "_") || text_starts_with(rest, "__");
    return is_escaped ? text_format(arena, "%s%s", family, rest + 1) : law->name;
}

// With room for `spare` more before the arguments, and for one after them.
static Code *print_arguments(JuliaRenderer *renderer, const IrExpression *law, size_t spare) {
    Code *arguments = ARENA_ARRAY(renderer->arena, Code, spare + law->operands.count + 1);
    for (size_t i = 0; i < law->operands.count; i++) {
        arguments[spare + i] = scalar_print(&renderer->printer, law->operands.items[i]);
    }
    return arguments;
}

Code julia_law(JuliaRenderer *renderer, const IrExpression *law, const IrDefinedLaw *defined) {
    Arena *arena = renderer->arena;
    if (defined == NULL) {
        return code_fill(arena, find_native(renderer->dialect->families, law->family)->pattern,
                         print_arguments(renderer, law, 0));
    }
    size_t extent_count = defined->density->extents.count;
    Code *arguments = print_arguments(renderer, law, extent_count);
    for (size_t i = 0; i < extent_count; i++) {
        QiecAxis axis = {.binder = defined->density->extents.items[i].variable->name};
        arguments[i] = scalar_extent(&renderer->printer, &axis);
    }
    return code_call(arena, text_format(arena, "Qvr%s", julia_law_name(arena, defined)), arguments,
                     extent_count + law->operands.count);
}

Code julia_noise(JuliaRenderer *renderer, const IrStatement *noise) {
    Code *arguments = print_arguments(renderer, noise->law, 0);
    QiecShape shape = noise->variable->shape;
    if (shape.rank > noise->indices.count) {
        arguments[noise->law->operands.count] =
            scalar_extent(&renderer->printer, shape.items[noise->indices.count]);
    }
    return code_fill(renderer->arena, find_native(NOISES, noise->law->family)->pattern, arguments);
}

const char *julia_function_parameters(Arena *arena, const IrModel *function) {
    Codes names = frame_parameters(arena, function);
    return code_list(arena, names.items, names.count);
}

static void write_function(JuliaRenderer *outer, const IrDefinedLaw *law, bool is_sampler) {
    const IrModel *function = is_sampler ? law->draw : law->density;
    JuliaRenderer renderer = julia_renderer(outer->writer, function, outer->dialect);
    renderer.is_sampler = is_sampler;
    const char *parameters = julia_function_parameters(outer->arena, function);
    const char *start = !is_sampler ? "density(" : *parameters != '\0' ? "draw(rng, " : "draw(rng";
    writer_open(outer->writer, "function qvr_%s_%s%s)", julia_law_name(outer->arena, law), start,
                parameters);
    julia_write_block(&renderer, &function->body);
    writer_line(outer->writer, "return %s", julia_results(&renderer).text);
    writer_close(outer->writer, "end");
    writer_blank(outer->writer);
}

void julia_write_laws(JuliaRenderer *renderer) {
    VECTOR_EACH (law, &renderer->model->laws) {
        write_function(renderer, *law, false);
        write_function(renderer, *law, true);
        renderer->dialect->write_law(renderer, *law);
        writer_blank(renderer->writer);
    }
}
