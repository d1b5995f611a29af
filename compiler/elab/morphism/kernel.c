// The kernels that need no network: a bare `GP`, and a fixed law, `~ Family(literals)`.
#include "elab/morphism/morphism.h"
#include "elab/program/resolve_law.h"

// Options that a kernel may have, but that neither of these two honours.
static const char OTHER_OPTIONS[] =
    "param_source hidden_dim n_layers rank temperature over iid weights prior_scale replicate";

static bool is_process(const Syntax *syntax) {
    const Syntax *call = syntax->morphism.distribution;
    const Syntax *name = call != NULL ? call->call.name : syntax->morphism.value;
    return name != NULL && name->kind == SYNTAX_NAME && text_equal(name->text, "GP");
}

static bool kernel_is_supported(const Syntax *syntax) {
    const Syntax *call = syntax->morphism.distribution;
    bool is_law =
        call != NULL && syntax_count(call->call.arguments) > 0 &&
        (family_find(call->call.name->text) != NULL || law_is_combinator(call->call.name->text));
    bool is_supported = is_law || is_process(syntax);
    SYNTAX_EACH (option, syntax->morphism.options) {
        const char *key = option->pair.name->text;
        const Syntax *value = option->pair.value;
        bool is_other_role =
            text_equal(key, "role") && value != NULL && !text_equal(value->text, "kernel");
        is_supported &= !is_other_role && !text_among(key, OTHER_OPTIONS);
    }
    return is_supported;
}

// Upstream takes these and ignores them, so a source that has them means something else there.
static bool has_no_keywords(Declarations *declarations, const Syntax *syntax) {
    const Syntax *call = syntax->morphism.distribution;
    const Syntax *found = call != NULL && syntax_count(call->call.arguments) > 0
                              ? call->call.arguments->items[0]
                              : NULL;
    SYNTAX_EACH (option, syntax->morphism.options) {
        bool is_keyword = text_among(option->pair.name->text, "length_scale amplitude kernel");
        found = found == NULL && is_keyword ? option : found;
    }
    if (found != NULL) {
        diagnose_error(
            declarations->diagnostics, found->span, "gp-keywords",
            "a GP is written bare, as `~ GP`, and has a length scale and an amplitude of 1; "
            "for others, build the covariance in a `let` and draw from MultivariateNormal");
    }
    return found == NULL;
}

static const QiecAxis *find_grid(Declarations *declarations, const Object *domain, Span span) {
    VECTOR_EACH (factor, &domain->factors) {
        if ((*factor)->kind == OBJECT_FINITE) {
            return (*factor)->axis;
        }
    }
    diagnose_error(declarations->diagnostics, span, "gp-domain",
                   "a GP ranges over the first finite factor of its domain, but this has none");
    return NULL;
}

// The call is read as in a program that has no names.
static bool read_fixed_law(Declarations *declarations, const Syntax *call, Kernel *kernel) {
    Arena *arena = declarations->arena;
    Diagnostics *diagnostics = declarations->diagnostics;
    Program program = {.declarations = declarations,
                       .arena = arena,
                       .diagnostics = diagnostics,
                       .builder = &(QiecBuilder){.arena = arena, .diagnostics = diagnostics},
                       .errors_before = diagnostics->error_count};
    Resolver resolver = {.program = &program,
                         .arena = arena,
                         .diagnostics = diagnostics,
                         .frame = &(Frame){.symbol = &(ProgramSymbol){0}}};
    WrittenLaw *law = ARENA_MAKE(arena, WrittenLaw, .span = call->span);
    law->tree = law_read(
        &(LawReader){.resolver = &resolver, .law = law, .has_keywords = true, .is_fixed = true},
        call);
    kernel->law = law;
    VECTOR_EACH (argument, &law->arguments) {
        kernel->size += expression_size(*argument);
    }
    return law->tree != NULL && !program_has_failed(&program);
}

static const Kernel *read_kernel(Declarations *declarations, const Syntax *syntax) {
    const Object *domain = object_resolve(declarations, &(Map){0}, syntax->morphism.domain);
    if (object_resolve(declarations, &(Map){0}, syntax->morphism.codomain) == NULL ||
        domain == NULL || (is_process(syntax) && !has_no_keywords(declarations, syntax)) ||
        !options_check(declarations, syntax->morphism.options, "kernel", "role")) {
        return NULL;
    }
    Kernel *kernel = ARENA_NEW(declarations->arena, Kernel);
    if (!is_process(syntax)) {
        return read_fixed_law(declarations, syntax->morphism.distribution, kernel) ? kernel : NULL;
    }
    kernel->grid = find_grid(declarations, domain, syntax->morphism.domain->span);
    return kernel->grid != NULL ? kernel : NULL;
}

bool export_morphism(Declarations *declarations, const Syntax *value) {
    bool is_morphism =
        value->kind != SYNTAX_NAME || map_get(&declarations->kernels, value->text) != NULL;
    if (is_morphism) {
        diagnose_error(declarations->diagnostics, value->span, "not-supported-yet",
                       "exporting a morphism expression is not supported yet; export a program");
    }
    return is_morphism;
}

void declare_morphism(Declarations *declarations, const Syntax *syntax) {
    if (syntax->kind != SYNTAX_MORPHISM || !kernel_is_supported(syntax)) {
        declarations_refuse(declarations, syntax);
        return;
    }
    const Kernel *kernel = read_kernel(declarations, syntax);
    SYNTAX_EACH (name, syntax->morphism.names) {
        if (!declarations_claim(declarations, name, "kernel")) {
            continue;
        }
        if (kernel != NULL) {
            map_put(declarations->arena, &declarations->kernels, name->text, kernel);
        } else {
            map_put(declarations->arena, &declarations->excused, name->text, name->text);
        }
    }
}
