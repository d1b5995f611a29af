// The network of a learned kernel or function: `param_source`, and the options that go with it.
#include "base/limits.h"
#include "elab/morphism/checker.h"

enum { DEFAULT_HIDDEN_WIDTH = 64, DEFAULT_HIDDEN_LAYERS = 2 };

static const char ACTIVATIONS[] = "tanh relu sigmoid softplus";
static const char OUTPUTS[] = "identity tanh relu sigmoid softplus";

// Each source, with the options that it does not read.
static const struct {
    const char *name, *unread;
} SOURCES[] = {
    [SOURCE_LINEAR] = {"linear", "hidden_dim activation heads causal"},
    [SOURCE_MLP] = {"mlp", "heads causal"},
    [SOURCE_TABLE] = {"table", ""},
    [SOURCE_IDENTITY] = {"identity", "activation heads causal"},
    [SOURCE_POSITIONS] = {"positions", "activation output heads causal"},
    [SOURCE_SELF_ATTENTION] = {"self_attention", "activation output"},
};

static bool add_layer(Declarations *declarations, const Syntax *value, Network *network) {
    int64_t width = 0;
    bool fits = setting_count(declarations, value, &width);
    VECTOR_PUSH(declarations->arena, &network->hidden, width);
    return fits;
}

// `widths` is a list, one number, or NULL.
static bool read_layers(Declarations *declarations, const Syntax *widths, Network *network) {
    if (widths != NULL && !syntax_has_items(widths->kind)) {
        return add_layer(declarations, widths, network);
    }
    if (syntax_count(widths) > LIMIT_HIDDEN_LAYERS) {
        diagnose_error(declarations->diagnostics, widths->span, "layer-limit",
                       "a network may have at most %d hidden layers", LIMIT_HIDDEN_LAYERS);
        return false;
    }
    SYNTAX_EACH (width, widths) {
        if (!add_layer(declarations, width, network)) {
            return false;
        }
    }
    for (size_t i = 0; syntax_count(widths) == 0 && i < DEFAULT_HIDDEN_LAYERS; i++) {
        VECTOR_PUSH(declarations->arena, &network->hidden, DEFAULT_HIDDEN_WIDTH);
    }
    return true;
}

static bool read_source(Declarations *declarations, const Syntax *options, bool is_function,
                        Network *network) {
    const Syntax *value = options_find(options, "param_source");
    bool is_call = value != NULL && value->kind == SYNTAX_CALL;
    const Syntax *arguments = is_call ? value->call.arguments : NULL;
    const Syntax *name = is_call ? value->call.name : value;
    const char *word = "linear";
    if (!setting_word(declarations, name,
                      is_function ? "linear mlp identity positions self_attention" : "linear mlp",
                      &word)) {
        return false;
    }
    while (!text_equal(SOURCES[network->source].name, word)) {
        network->source++;
    }
    if (network->source == SOURCE_MLP && syntax_count(arguments) == 0) {
        return read_layers(declarations, options_find(options, "hidden_dim"), network);
    }
    if (network->source == SOURCE_MLP) {
        return settings_absent(declarations, options, "hidden_dim", "beside `mlp(widths)`") &&
               read_layers(declarations, arguments, network);
    }
    size_t count = network->source == SOURCE_POSITIONS ? 1 : 0;
    return morphism_count_fits(declarations, name, "argument", count, syntax_count(arguments)) &&
           (count == 0 || setting_count(declarations, arguments->items[0], &network->positions));
}

static bool read_weights(Declarations *declarations, const Syntax *options, Network *network) {
    const Syntax *value = options_find(options, "weights");
    const char *word = "point";
    if (!setting_word(declarations, value, "point latent", &word)) {
        return false;
    }
    network->is_latent = text_equal(word, "latent");
    if (!network->is_latent) {
        return settings_absent(declarations, options, "prior_scale", "without `weights=latent`");
    }
    if (network->source != SOURCE_LINEAR && network->source != SOURCE_MLP) {
        diagnose_error(declarations->diagnostics, value->span, "latent-weights",
                       "only the weights of the sources `linear` and `mlp` can be latent, but "
                       "this has the source `%s`",
                       SOURCES[network->source].name);
        return false;
    }
    return setting_positive(declarations, options_find(options, "prior_scale"),
                            &network->prior_scale);
}

static bool read_attention(Declarations *declarations, const Declared *declared, Network *network) {
    const Syntax *options = declared->syntax->morphism.options;
    const Syntax *heads = options_find(options, "heads");
    const char *causal = NULL;
    if (!setting_count(declarations, heads, &network->heads) ||
        !setting_word(declarations, options_find(options, "causal"), "true false", &causal)) {
        return false;
    }
    if (causal == NULL) {
        diagnose_error(declarations->diagnostics, options->span, "missing-option",
                       "`self_attention` needs `causal=true` or `causal=false`");
        return false;
    }
    network->is_causal = text_equal(causal, "true");
    int64_t width = side_width(side_of(declared->codomain));
    if (width % network->heads != 0) {
        diagnose_error(declarations->diagnostics, heads->span, "option-value",
                       "the heads share the %lld columns of the codomain, so their number must "
                       "divide that",
                       (long long)width);
        return false;
    }
    return true;
}

// All sources but the two that mix their inputs read one space, and two of those also give it back.
static bool sides_suit(Declarations *declarations, const Declared *declared, NetworkSource source) {
    Side domain = side_of(declared->domain);
    Side codomain = side_of(declared->codomain);
    bool keeps_width = source == SOURCE_IDENTITY || source == SOURCE_POSITIONS;
    bool reads_one = keeps_width || source == SOURCE_SELF_ATTENTION;
    if ((reads_one && domain.count > 1) || (keeps_width && !side_fits(domain, codomain))) {
        diagnose_error(declarations->diagnostics, declared->syntax->morphism.domain->span,
                       "morphism-side", "the source `%s` reads one space%s, but this is `%s`",
                       SOURCES[source].name, keeps_width ? " and keeps its width" : "",
                       arrow_text(declarations->arena, domain, codomain));
        return false;
    }
    return true;
}

// A row for each element is as general as any network, so upstream ignores the source.
static void choose_table(Declarations *declarations, const Syntax *options, Network *network) {
    const Syntax *source = options_find(options, "param_source");
    if (source != NULL) {
        diagnose_warning(declarations->diagnostics, source->span, "option-ignored",
                         "a kernel from one finite object is a table, whatever its source");
    }
    network->source = SOURCE_TABLE;
    network->hidden.count = 0;
}

const Network *network_read(Declarations *declarations, const Declared *declared,
                            bool is_function) {
    Arena *arena = declarations->arena;
    const Syntax *options = declared->syntax->morphism.options;
    Network network = {.activation = "tanh", .output = "identity", .heads = 1, .prior_scale = 1};
    if (!read_source(declarations, options, is_function, &network) ||
        !settings_absent(declarations, options, SOURCES[network.source].unread,
                         text_format(arena, "on the source `%s`", SOURCES[network.source].name))) {
        return NULL;
    }
    if (declared->domain->kind == OBJECT_FINITE) {
        choose_table(declarations, options, &network);
    }
    bool fits =
        sides_suit(declarations, declared, network.source) &&
        setting_word(declarations, options_find(options, "activation"), ACTIVATIONS,
                     &network.activation) &&
        setting_word(declarations, options_find(options, "output"), OUTPUTS, &network.output) &&
        read_weights(declarations, options, &network) &&
        (network.source != SOURCE_SELF_ATTENTION ||
         read_attention(declarations, declared, &network));
    return fits ? arena_copy(arena, &network, 1, sizeof network) : NULL;
}
