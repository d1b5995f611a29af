// The Turing target: its families and sites, and the function `model`.
#include <math.h>

#include "renderers/common/julia/renderer.h"
#include "renderers/target.h"

extern const char EMBEDDED_TURING_PRELUDE_JL[], EMBEDDED_TURING_PROBE_JL[];

// A project can import only what it lists, and most list Turing alone.
static const char IMPORTS[] =
    "if Base.identify_package(@__MODULE__, \"DynamicPPL\") === nothing\n"
    "    using Turing: DynamicPPL\n"
    "else\n"
    "    import DynamicPPL\n"
    "end\n"
    "using .DynamicPPL: @addlogprob!, @model, Distributions, arraydist, filldist\n"
    "using .Distributions\n"
    "using .Distributions: SpecialFunctions\n";

// TDist is left out: it loses its digits at a large `df`, and overflows far in its tails.
static const JuliaFamily FAMILIES[] = {
    {"Normal", .pattern = "Normal($1, $2)", .is_total = true},
    {"Cauchy", .pattern = "Cauchy($1, $2)", .overflows = true},
    {"Laplace", .pattern = "Laplace($1, $2)", .is_total = true},
    {"Logistic", .pattern = "Logistic($1, $2)", .is_total = true},
    {"Gumbel", .pattern = "Gumbel($1, $2)", .is_total = true},

    {"HalfNormal", .pattern = "truncated(Normal(0.0, $1); lower = 0.0)"},
    {"HalfCauchy", .pattern = "truncated(Cauchy(0.0, $1); lower = 0.0)", .overflows = true},
    {"Exponential", .pattern = "Exponential(1 / %1)", .is_total = true},
    {"Gamma", .pattern = "Gamma($1, 1 / %2)"},
    {"Chi2", .pattern = "Chisq($1)"},
    {"InverseGamma", .pattern = "InverseGamma($1, $2)"},
    {"LogNormal", .pattern = "LogNormal($1, $2)"},
    {"Weibull", .pattern = "Weibull($2, $1)"},
    {"Frechet", .pattern = "Frechet($2, $1)", .is_total = true},
    {"InverseGaussian", .pattern = "InverseGaussian($1, $2)", .is_total = true},
    {"Pareto", .pattern = "Pareto($2, $1)", .is_total = true},

    {"Uniform", .pattern = "Uniform($1, $2)"},
    {"Beta", .pattern = "Beta($1, $2)"},
    {"LogitNormal", .pattern = "LogitNormal($1, $2)"},

    {"Bernoulli", "probs", .pattern = "Bernoulli($1)"},
    {"Bernoulli", "logits", .pattern = "BernoulliLogit($1)", .is_total = true},
    {"Binomial", "probs", .pattern = "Binomial($1, $2)"},
    {"BetaBinomial", .pattern = "BetaBinomial($1, $2, $3)", .is_total = true},
    {"Geometric", "probs", .pattern = "Geometric($1)"},
    {"Poisson", .pattern = "Poisson($1)"},

    {"MultivariateNormal", "covariance_matrix",
     .pattern = "MvNormal(qvr_dense($1), qvr_symmetric($2))"},
    {"Dirichlet", .pattern = "Dirichlet(qvr_dense($1))"},
    {0},
};

static bool has_family(const Family *family, IrMeasure measure) {
    return julia_has_family(FAMILIES, family, measure);
}

static bool has_site(const IrStatement *site, const IrRanges *ranges) {
    return julia_has_site(FAMILIES, site, ranges);
}

// A site has the name of its variable, so as little as possible is reserved.
static bool is_reserved(const char *name) {
    return julia_is_reserved(name) ||
           text_among(name, "Bernoulli BernoulliLogit Beta BetaBinomial Binomial Cauchy Chisq "
                            "Dirichlet DynamicPPL Exponential Frechet Gamma Geometric Gumbel "
                            "InverseGamma InverseGaussian Laplace LogNormal Logistic LogitNormal "
                            "MvNormal Normal Pareto Poisson Uniform Weibull __model__ "
                            "__varinfo__ arraydist filldist truncated zeros");
}

static Code density(Arena *arena, Code law, Code point) {
    return CODE_CALL(arena, "logpdf", law, point);
}

static Code print_end(JuliaRenderer *renderer, const IrExpression *end, double otherwise) {
    return scalar_print(&renderer->printer,
                        end != NULL ? end : ir_real(renderer->arena, otherwise));
}

// A tuple; or NULL if they follow from the parameters, or if point masses leave no link.
static const char *fixed_bounds(JuliaRenderer *renderer, const Family *family) {
    double lower = -INFINITY, upper = INFINITY;
    if (family->atom != NULL || family_element(family) != ELEMENT_REAL ||
        !julia_is_fixed_end(family->support.lower, &lower) ||
        !julia_is_fixed_end(family->support.upper, &upper)) {
        return NULL;
    }
    return CODE_FILL(renderer->arena, "($1, $2)", print_end(renderer, NULL, lower),
                     print_end(renderer, NULL, upper))
        .text;
}

// What qvr_Scalar or qvr_Array takes for its link to unconstrained space.
static const char *link_of(JuliaRenderer *renderer, const IrDefinedLaw *law) {
    switch (law->family->support.kind) {
    case SUPPORT_SIMPLEX:
        return "qvr_like_simplex";
    case SUPPORT_CORRELATION_FACTOR:
        return "qvr_like_factor";
    case SUPPORT_POSITIVE_DEFINITE:
        return "qvr_like_definite";
    case SUPPORT_INTERVAL:
    case SUPPORT_COUNT:
    case SUPPORT_BOOLEAN:
    case SUPPORT_CLASSES:
    case SUPPORT_COMPOSITION:
        break;
    }
    const char *bounds = fixed_bounds(renderer, law->family);
    return bounds == NULL         ? "nothing"
           : law->event.rank == 0 ? bounds
                                  : text_format(renderer->arena, "qvr_like_box(%s)", bounds);
}

static void write_law(JuliaRenderer *renderer, const IrDefinedLaw *law) {
    Arena *arena = renderer->arena;
    const char *name = julia_law_name(arena, law);
    const char *type = julia_type(family_element(law->family));
    const char *parameters = julia_function_parameters(arena, law->draw);
    const char *start = text_format(arena, "qvr_Scalar(%s", type);
    if (law->event.rank > 0) {
        JuliaRenderer inner = julia_renderer(renderer->writer, law->draw, renderer->dialect);
        start = text_format(arena, "qvr_Array(%s, (%s%s)", type, julia_extents(&inner, law->event),
                            law->event.rank == 1 ? "," : "");
    }
    bool takes_one = ir_function_arity(law->draw) == 1;
    writer_open(renderer->writer, "Qvr%s(%s) = %s,", name, parameters, start);
    writer_line(renderer->writer, "%s, qvr_%s_density, qvr_%s_draw, (%s%s))",
                link_of(renderer, law), name, name, parameters, takes_one ? "," : "");
    writer_close(renderer->writer, NULL);
}

// Whether the site must tell its law where the support ends.
static bool gives_bounds(JuliaRenderer *renderer, const IrStatement *site) {
    const Family *family = site->law->family;
    return site->kind == IR_SAMPLE && site->defined != NULL && family->atom == NULL &&
           family->support.kind == SUPPORT_INTERVAL && fixed_bounds(renderer, family) == NULL;
}

// At one position of the site's indices.
static Code print_law(JuliaRenderer *renderer, const IrStatement *site) {
    Code law = julia_law(renderer, site->law, site->defined);
    if (!gives_bounds(renderer, site)) {
        return law;
    }
    Code lower = print_end(renderer, site->support.lower, -INFINITY);
    return CODE_CALL(renderer->arena,
                     site->defined->event.rank == 0 ? "qvr_between" : "qvr_all_between", law, lower,
                     print_end(renderer, site->support.upper, INFINITY));
}

// Of all of a plate of numbers.
static Code print_plate(JuliaRenderer *renderer, const IrStatement *site) {
    Arena *arena = renderer->arena;
    IrIndices indices = site->indices;
    // Its bounds are computed from the law's arguments, so they read no index that those do not.
    if (!ir_reads_any_index(site->law, indices)) {
        Code extents = code_atom(julia_extents(renderer, ir_indices_shape(arena, indices)));
        return CODE_CALL(arena, "filldist", print_law(renderer, site), extents);
    }
    if (!gives_bounds(renderer, site) && julia_can_broadcast(site->law, indices)) {
        renderer->broadcast = indices;
        Code laws = print_law(renderer, site);
        renderer->broadcast = (IrIndices){0};
        return CODE_FILL(arena, "arraydist(@. $1)", laws);
    }
    julia_enter(renderer, indices);
    return CODE_CALL(arena, "arraydist",
                     julia_leave_array(renderer, indices, print_law(renderer, site)));
}

// A site for each row, since a product of distributions puts the axes of their events first.
static void write_rows(JuliaRenderer *renderer, const IrStatement *site) {
    Arena *arena = renderer->arena;
    const IrVariable *variable = site->variable;
    Code *subscripts = ARENA_ARRAY(arena, Code, variable->shape.rank);
    for (size_t i = 0; i < variable->shape.rank; i++) {
        subscripts[i] = i < site->indices.count
                            ? scalar_index(&renderer->printer, site->indices.items[i])
                            : code_atom(":");
    }
    if (renderer->visits.count == 0) {
        julia_declare_site(renderer, variable, variable->shape);
    }
    writer_open(renderer->writer, "for %s", julia_loops(renderer, site->indices));
    Code row = julia_subscripted(renderer, variable, subscripts);
    julia_write_value(renderer, CODE_FILL(arena, "$1 ~", row).text, print_law(renderer, site));
    writer_close(renderer->writer, "end");
}

static void write_tilde(JuliaRenderer *renderer, const IrStatement *site,
                        const IrVariable *variable) {
    bool has_rows = site->indices.count > 0 && variable->shape.rank > site->indices.count;
    if (has_rows && site->kind == IR_SAMPLE) {
        write_rows(renderer, site);
        return;
    }
    Code law;
    if (has_rows) {
        julia_enter(renderer, site->indices);
        law = CODE_CALL(renderer->arena, "qvr_rowdist",
                        julia_leave_array(renderer, site->indices, print_law(renderer, site)));
    } else {
        law = site->indices.count > 0 ? print_plate(renderer, site) : print_law(renderer, site);
    }
    Code left = CODE_FILL(renderer->arena, "$1 ~", julia_whole(renderer, variable));
    julia_write_value(renderer, left.text, law);
}

// Turing observes only an argument of the model, and under its own name.
static void write_site(JuliaRenderer *renderer, const IrStatement *site) {
    const IrVariable *input = ir_observed_input(renderer->arena, site);
    if (site->kind == IR_SAMPLE) {
        write_tilde(renderer, site, site->variable);
    } else if (input != NULL && renderer->variables[input->id].observed_at == site) {
        write_tilde(renderer, site, input);
    } else {
        julia_write_value(renderer, "@addlogprob!", julia_weight(renderer, site));
    }
}

// `~` assigns to its variable in each of several branches.
static void mark_rebound(JuliaRenderer *renderer) {
    VECTOR_EACH (statement, &renderer->model->body) {
        const IrVariable *variable = statement->kind == IR_SAMPLE
                                         ? statement->variable
                                         : ir_observed_input(renderer->arena, statement);
        if (variable != NULL) {
            renderer->variables[variable->id].is_rebound = true;
        }
    }
}

// The inputs are checked once, as the model is made, and not at each evaluation.
static void write_entry_points(JuliaRenderer *renderer) {
    size_t input_count = renderer->model->inputs.count, count = renderer->parameters.count;
    const char *value = text_format(renderer->arena, "qvr_model(qvr_inputs(%s)...)",
                                    julia_parameters(renderer, 0, count, ""));
    writer_blank(renderer->writer);
    if (input_count > 0) {
        writer_line(renderer->writer, "model(%s%s%s) = %s",
                    julia_parameters(renderer, 0, input_count, ""), count > input_count ? "; " : "",
                    julia_parameters(renderer, input_count, count, " = nothing"), value);
    }
    julia_write_keywords(renderer, "model", value);
}

static void write_model(JuliaRenderer *renderer) {
    size_t count = renderer->parameters.count;
    mark_rebound(renderer);
    julia_write_docs(renderer);
    writer_open(renderer->writer, "@model function %s(%s)", count > 0 ? "qvr_model" : "model",
                julia_parameters(renderer, 0, count, ""));
    JuliaBody body = julia_split_body(renderer);
    julia_write_block(renderer, &body.density);
    if (body.generated.count > 0) {
        writer_open(renderer->writer, "if qvr_keeps_values(__varinfo__)");
        writer_line(renderer->writer, "rng = Distributions.default_rng()");
        julia_write_block(renderer, &body.generated);
        writer_close(renderer->writer, "end");
    }
    writer_line(renderer->writer, "return %s", julia_results(renderer).text);
    writer_close(renderer->writer, "end");
    if (count > 0) {
        write_entry_points(renderer);
    }
}

static const JuliaDialect DIALECT = {
    .families = FAMILIES,
    .imports = IMPORTS,
    .prelude = EMBEDDED_TURING_PRELUDE_JL,
    .is_vectorised = true,
    .draws_into_arrays = true,
    .saving = ":=",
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
    .script = EMBEDDED_TURING_PROBE_JL,
    .jobs_per_start = 100,
    .job_bytes = 12000,
    .gradient = GRADIENT_CONSTRAINED,
    .draws = true,
    .describe = julia_describe,
};

const Target TURING_TARGET = {
    .name = "turing",
    .extension = "jl",
    .profile = {.name = "Turing",
                .index_base = 1,
                .discrete_latents = true,
                .draws_in_loops = true,
                .law_style = LAWS_ONE_BY_ONE,
                .call_style = CALLS_NATIVE,
                .takes_logits = true,
                .has_primitive = julia_has_primitive,
                .has_family = has_family,
                .has_site = has_site,
                .has_draw = julia_has_draw,
                .is_reserved = is_reserved},
    .render = render,
    .checker = &JULIA_CHECKER,
    .probe = &PROBE,
    .data = {.print = data_json},
};
