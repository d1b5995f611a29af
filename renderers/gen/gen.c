// The Gen target: its families and addresses, the generative function `model`, and `constraints`,
// which makes the choice map that conditions it.
#include <string.h>

#include "renderers/common/julia/renderer.h"
#include "renderers/target.h"

extern const char EMBEDDED_GEN_PRELUDE_JL[], EMBEDDED_GEN_PROBE_JL[];

static const char IMPORTS[] = "using Gen\n"
                              "using Gen: Distributions\n"
                              "using .Distributions: SpecialFunctions\n";

// Each pattern is one call. `beta` and `gamma` are left free, as they are common names for latents.
static const JuliaFamily FAMILIES[] = {
    {"Normal", .pattern = "normal($1, $2)", .is_total = true},
    {"Cauchy", .pattern = "cauchy($1, $2)", .overflows = true},
    {"Laplace", .pattern = "laplace($1, $2)", .is_total = true},
    {"Exponential", .pattern = "exponential($1)"},
    {"Gamma", .pattern = "Gen.gamma($1, 1 / %2)"},
    {"Chi2", .pattern = "Gen.gamma(%1 / 2, 2.0)"},
    {"InverseGamma", .pattern = "inv_gamma($1, $2)"},
    {"Uniform", .pattern = "uniform($1, $2)"},
    {"Beta", .pattern = "Gen.beta($1, $2)"},
    {"Bernoulli", "probs", .pattern = "bernoulli($1)"},
    {"Binomial", "probs", .pattern = "binom($1, $2)"},
    {"Geometric", "probs", .pattern = "geometric($1)"},
    {"Poisson", .pattern = "poisson($1)", .fails_at_zero = true},
    {"Dirichlet", .pattern = "dirichlet($1)"},
    {"MultivariateNormal", "covariance_matrix", .pattern = "mvnormal($1, $2)"},
    {0},
};

static bool has_family(const Family *family, IrMeasure measure) {
    return julia_has_family(FAMILIES, family, measure);
}

static bool has_site(const IrStatement *site, const IrRanges *ranges) {
    return julia_has_site(FAMILIES, site, ranges);
}

static bool is_reserved(const char *name) {
    return julia_is_reserved(name) ||
           text_among(name, "Gen bernoulli binom cauchy choicemap dirichlet exponential geometric "
                            "inv_gamma laplace mvnormal normal poisson uniform");
}

// An address cannot both hold a value and have others below it.
static bool is_reserved_label(const char *label) {
    return text_equal(label, "qvr_factor");
}

// `normal(m, s)` gives `logpdf(normal, x, m, s)`.
static Code density(Arena *arena, Code law, Code point) {
    const char *open = strchr(law.text, '(');
    return code_atom(text_format(arena, "logpdf(%.*s, %s%s%s", (int)(open - law.text), law.text,
                                 point.text, open[1] == ')' ? "" : ", ", open + 1));
}

static void write_law(JuliaRenderer *renderer, const IrDefinedLaw *law) {
    Arena *arena = renderer->arena;
    const char *name = julia_law_name(arena, law);
    const IrModel *draw = law->draw;
    size_t count = ir_function_arity(draw);
    Code *has_slopes = ARENA_ARRAY(arena, Code, count);
    for (size_t i = 0; i < count; i++) {
        bool is_real = ir_function_parameter(draw, i)->element == ELEMENT_REAL;
        has_slopes[i] = code_atom(is_real ? "true" : "false");
    }
    const char *type = julia_type(family_element(law->family));
    if (law->event.rank > 0) {
        type = text_format(arena, "Array{%s,%zu}", type, law->event.rank);
    }
    writer_open(renderer->writer, "const Qvr%s = qvr_Law(%s,", name, type);
    writer_line(renderer->writer, "qvr_%s_density, qvr_%s_draw, %s)", name, name,
                code_tuple(arena, has_slopes, count).text);
    writer_close(renderer->writer, NULL);
}

// `:u`, or `(:u, t, i)` at one visit of the scans around the site and one position of its indices.
static Code site_address(JuliaRenderer *renderer, const IrStatement *site) {
    IrIndices indices = ir_indices_join(renderer->arena, renderer->visits, site->indices);
    size_t count = indices.count;
    Code *parts = ARENA_ARRAY(renderer->arena, Code, count + 1);
    parts[0] = julia_symbol(renderer->arena, site->label);
    for (size_t i = 0; i < count; i++) {
        parts[i + 1] = scalar_index(&renderer->printer, indices.items[i]);
    }
    return count == 0 ? parts[0] : code_tuple(renderer->arena, parts, count + 1);
}

// As upstream spells them. A score that has such a name already is told apart from a total.
static const char *factor_address(Arena *arena, const IrStatement *factor) {
    const char *label = factor->label;
    if (factor->sums_out || text_starts_with(label, "__marg_")) {
        label = text_format(arena, factor->sums_out ? "__marg_%s" : "@%s", label);
    }
    return CODE_FILL(arena, ":qvr_factor => $1", julia_symbol(arena, label)).text;
}

static void write_sample(JuliaRenderer *renderer, const IrStatement *site) {
    Arena *arena = renderer->arena;
    Code name = scalar_variable(&renderer->printer, site->variable);
    julia_enter(renderer, site->indices);
    Code law = julia_law(renderer, site->law, site->defined);
    bool is_indexed = renderer->visits.count + site->indices.count > 0;
    Code draw = !is_indexed && text_equal(name.text, site->label)
                    ? (Code){0}
                    : CODE_FILL(arena, "{$1} ~ $2", site_address(renderer, site), law);
    Code draws = julia_leave_array(renderer, site->indices, draw);
    if (draw.text == NULL) {
        writer_line(renderer->writer, "%s ~ %s", name.text, law.text);
    } else if (site->indices.count > 0 && site->variable->shape.rank > site->indices.count) {
        writer_line(renderer->writer, "%s = qvr_rows(%s)", name.text, draws.text);
    } else {
        writer_line(renderer->writer, "%s = %s", name.text, draws.text);
    }
}

// Writes the line once for each position of the site's indices.
static void write_in_loops(JuliaRenderer *renderer, const IrStatement *site, Code line) {
    if (site->indices.count > 0) {
        writer_open(renderer->writer, "for %s", julia_loops(renderer, site->indices));
    }
    writer_line(renderer->writer, "%s", line.text);
    if (site->indices.count > 0) {
        writer_close(renderer->writer, "end");
    }
}

// Only an input can be put into a choice map beforehand. Any other value is scored by a factor.
static void write_site(JuliaRenderer *renderer, const IrStatement *site) {
    Arena *arena = renderer->arena;
    if (site->kind == IR_SAMPLE) {
        write_sample(renderer, site);
    } else if (ir_observed_input(arena, site) != NULL) {
        write_in_loops(renderer, site,
                       CODE_FILL(arena, "{$1} ~ $2", site_address(renderer, site),
                                 julia_law(renderer, site->law, site->defined)));
    } else {
        writer_line(renderer->writer, "{%s} ~ qvr_factor(%s)", factor_address(arena, site),
                    julia_weight(renderer, site).text);
    }
}

static void open_function(JuliaRenderer *renderer, const char *start) {
    size_t count = renderer->parameters.count;
    writer_open(renderer->writer, "%s(%s)", start,
                julia_parameters(renderer, 0, count, " = nothing"));
    if (count > 0) {
        const char *parameters = julia_parameters(renderer, 0, count, "");
        writer_line(renderer->writer, "(%s%s) = qvr_inputs(%s)", parameters, count == 1 ? "," : "",
                    parameters);
    }
}

// `(; a, b)`, of the saved variables from `start` up to `end`.
static Code saved_tuple(JuliaRenderer *renderer, size_t start, size_t end) {
    Code *saved = ARENA_ARRAY(renderer->arena, Code, end - start);
    for (size_t i = start; i < end; i++) {
        saved[i - start] = scalar_variable(&renderer->printer, renderer->model->saved.items[i]);
    }
    return CODE_FILL(renderer->arena, "(; $1)",
                     code_atom(code_list(renderer->arena, saved, end - start)));
}

// A trace keeps nothing but choices and the return value, so saved lets join that. What is
// generated joins it as a function, which costs inference nothing.
static void write_return(JuliaRenderer *renderer, const IrBlock *generated) {
    size_t count = renderer->model->saved.count;
    size_t own = count - renderer->model->generated.count;
    if (own < count) {
        writer_open(renderer->writer, "function qvr_generated(rng = Distributions.default_rng())");
        julia_write_block(renderer, generated);
        writer_line(renderer->writer, "return %s", saved_tuple(renderer, own, count).text);
        writer_close(renderer->writer, "end");
    }
    const char *pattern = own < count ? "(; value = $1, saved = $2, generated = qvr_generated)"
                          : own > 0   ? "(; value = $1, saved = $2)"
                                      : "$1";
    writer_line(
        renderer->writer, "return %s",
        CODE_FILL(renderer->arena, pattern, julia_results(renderer), saved_tuple(renderer, 0, own))
            .text);
}

static void write_observed_values(JuliaRenderer *renderer, const IrStatement *site,
                                  const IrVariable *input) {
    bool is_optional = julia_is_optional(renderer, input);
    if (is_optional) {
        writer_open(renderer->writer, "if %s !== missing",
                    scalar_variable(&renderer->printer, input).text);
    }
    write_in_loops(renderer, site,
                   CODE_FILL(renderer->arena, "qvr_choices[$1] = $2", site_address(renderer, site),
                             julia_print(renderer, site->value)));
    if (is_optional) {
        writer_close(renderer->writer, "end");
    }
}

static void write_constraints(JuliaRenderer *renderer) {
    writer_comment(renderer->writer, "What conditions the model on its data and its weights.");
    open_function(renderer, "function constraints");
    writer_line(renderer->writer, "qvr_choices = choicemap()");
    VECTOR_EACH (statement, &renderer->model->body) {
        const IrVariable *input = ir_observed_input(renderer->arena, statement);
        if (input != NULL) {
            write_observed_values(renderer, statement, input);
        } else if (statement->kind == IR_SCORE || statement->kind == IR_OBSERVE) {
            writer_line(renderer->writer, "qvr_choices[%s] = nothing",
                        factor_address(renderer->arena, statement));
        }
    }
    writer_line(renderer->writer, "return qvr_choices");
    writer_close(renderer->writer, "end");
}

static void write_model(JuliaRenderer *renderer) {
    Writer *writer = renderer->writer;
    julia_write_docs(renderer);
    open_function(renderer, "@gen function model");
    JuliaBody body = julia_split_body(renderer);
    julia_write_block(renderer, &body.density);
    write_return(renderer, &body.generated);
    writer_close(writer, "end");
    writer_blank(writer);
    write_constraints(renderer);
    writer_blank(writer);
    size_t count = renderer->parameters.count;
    writer_comment(writer, "The arguments of `model` and `constraints`, from the inputs by name.");
    julia_write_keywords(renderer, "arguments",
                         count == 0 ? "()"
                                    : text_format(renderer->arena, "qvr_inputs(%s)",
                                                  julia_parameters(renderer, 0, count, "")));
}

static const JuliaDialect DIALECT = {
    .families = FAMILIES,
    .imports = IMPORTS,
    .prelude = EMBEDDED_GEN_PRELUDE_JL,
    .saving = "=",
    .density = density,
    .write_law = write_law,
    .write_site = write_site,
    .write_model = write_model,
};

static Draws render(Buffer *out, const IrModel *model, Diagnostics *diagnostics) {
    (void)diagnostics;
    return julia_render(out, model, &DIALECT);
}

static const Probe PROBE = {
    .runtime = &JULIA_TOOL,
    .interpreter = "/bin/sh",
    .script = EMBEDDED_GEN_PROBE_JL,
    .jobs_per_start = 100,
    .job_bytes = 12000,
    .sites_by_label = true,
    .gradient = GRADIENT_CONSTRAINED,
    .draws = true,
    .describe = julia_describe,
};

const Target GEN_TARGET = {
    .name = "gen",
    .extension = "jl",
    .profile = {.name = "Gen",
                .index_base = 1,
                .discrete_latents = true,
                .draws_in_loops = true,
                .sites_share_names = true,
                .law_style = LAWS_ONE_BY_ONE,
                .call_style = CALLS_NATIVE,
                .has_primitive = julia_has_primitive,
                .has_family = has_family,
                .has_site = has_site,
                .has_draw = julia_has_draw,
                .is_reserved = is_reserved,
                .is_reserved_label = is_reserved_label},
    .render = render,
    .checker = &JULIA_CHECKER,
    .probe = &PROBE,
    .data = {.print = data_json},
};
