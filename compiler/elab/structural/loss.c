// `loss`. It is an entry of its own, and never a part of a program's density.
#include <inttypes.h>
#include <stdlib.h>

#include "elab/structural/parts.h"

// Options

// What a loss is `on` is a label for the host, so its names are not resolved.
static bool check_subject(Declarations *declarations, const Syntax *value) {
    if (value == NULL) {
        return true;
    }
    if (value->kind != SYNTAX_CALL) {
        diagnose_error(declarations->diagnostics, value->span, "option-value",
                       "`on` takes a kind and a name, as in `on=decoder(D)`");
        return false;
    }
    const char *kind;
    if (!setting_word(declarations, value->call.name,
                      "program deduction encoder decoder chart rule", &kind)) {
        return false;
    }
    bool is_rule = text_equal(kind, "rule");
    bool fits = syntax_count(value->call.arguments) == (is_rule ? 2 : 1);
    SYNTAX_EACH (argument, value->call.arguments) {
        fits &= argument->kind == SYNTAX_NAME;
    }
    if (!fits) {
        diagnose_error(declarations->diagnostics, value->span, "option-value", "`%s` takes %s",
                       kind, is_rule ? "the names of a rule and of its deduction" : "one name");
    }
    return fits;
}

static bool check_options(Declarations *declarations, const Syntax *options) {
    // `global` stands alone, and says what is so anyway.
    VECTOR(Syntax *) valued = {0};
    SYNTAX_EACH (option, options) {
        if (option->pair.value != NULL || !text_equal(option->pair.name->text, "global")) {
            VECTOR_PUSH(declarations->arena, &valued, option);
        }
    }
    if (!options_check(declarations,
                       &(Syntax){SYNTAX_LIST, .items = valued.items, .count = valued.count}, "loss",
                       "weight on global")) {
        return false;
    }
    const Syntax *weight = options_find(options, "weight");
    if (weight != NULL && !syntax_is_number(weight)) {
        diagnose_error(declarations->diagnostics, weight->span, "option-value",
                       "`weight` takes a number");
        return false;
    }
    return check_subject(declarations, options_find(options, "on"));
}

// The reconstruction loss, `-D.log_prob(term, E(term))`

typedef struct {
    const Coder *encoder, *decoder;
    Span span; // of `E(term)`
} RoundTrip;

static const Coder *find_coder(const Declarations *declarations, const Syntax *name,
                               SyntaxKind kind) {
    const Coder *coder =
        name->kind == SYNTAX_NAME ? map_get(&declarations->structures->coders, name->text) : NULL;
    return coder != NULL && coder->syntax->kind == kind ? coder : NULL;
}

static bool match_round_trip(const Declarations *declarations, const Syntax *body,
                             RoundTrip *trip) {
    if (body->kind != SYNTAX_UNARY || !text_equal(body->text, "-")) {
        return false;
    }
    const Syntax *method = body->unary.operand;
    if (method->kind != SYNTAX_METHOD || !text_equal(method->method.name->text, "log_prob") ||
        syntax_count(method->method.arguments) != 2 ||
        !syntax_is_word(method->method.arguments->items[0], "term")) {
        return false;
    }
    const Syntax *code = method->method.arguments->items[1];
    if (code->kind != SYNTAX_CALL || syntax_count(code->call.arguments) != 1 ||
        !syntax_is_word(code->call.arguments->items[0], "term")) {
        return false;
    }
    *trip =
        (RoundTrip){find_coder(declarations, code->call.name, SYNTAX_ENCODER),
                    find_coder(declarations, method->method.receiver, SYNTAX_DECODER), code->span};
    return trip->encoder != NULL && trip->decoder != NULL;
}

static bool generate_round_trip(Declarations *declarations, const Syntax *syntax, RoundTrip trip) {
    const Signature *signature = trip.encoder->signature;
    const char *name = syntax->loss.name->text;
    const char *encoder = trip.encoder->syntax->coder.name->text;
    const char *decoder = trip.decoder->syntax->coder.name->text;
    if (signature == NULL || trip.decoder->signature == NULL) {
        return false;
    }
    if (signature != trip.decoder->signature) {
        diagnose_error(declarations->diagnostics, trip.span, "coders-differ",
                       "`%s` encodes terms of `%s`, but `%s` decodes those of `%s`", encoder,
                       signature->name->text, decoder, trip.decoder->signature->name->text);
        return false;
    }
    if (trip.encoder->width != trip.decoder->width) {
        diagnose_error(declarations->diagnostics, trip.span, "coders-differ",
                       "`%s` makes codes of width %" PRId64 ", but `%s` takes width %" PRId64,
                       encoder, trip.encoder->width, decoder, trip.decoder->width);
        return false;
    }
    return generate_computation(declarations, syntax, name,
                                text_format(declarations->arena,
                                            "define %s(term : %s) : LogWeight !{} =\n"
                                            " let code <- %s(term)\n"
                                            " %s__nll((term, code))\n",
                                            name, signature->term_type, encoder, decoder));
}

// Any other is the host's, over the module's first signature. With none there is no entry.
static bool generate_host_loss(Declarations *declarations, const Syntax *syntax) {
    const Structures *structures = declarations->structures;
    if (structures->signature_names.count == 0) {
        return true;
    }
    const Signature *first = map_get(&structures->signatures, structures->signature_names.items[0]);
    const Syntax *written = options_find(syntax->loss.options, "weight");
    Buffer weight = {.arena = declarations->arena};
    if (written != NULL) {
        buffer_add_real(&weight, strtod(written->text, NULL));
    }
    if (first->term_type != NULL) {
        generate_attachment(declarations, syntax,
                            (Attachment){syntax->loss.name->text, "loss", first->term_type,
                                         "LogWeight", weight.data});
    }
    return first->term_type != NULL;
}

void loss_declare(Declarations *declarations, const Syntax *syntax) {
    RoundTrip trip;
    if (!check_options(declarations, syntax->loss.options) ||
        !(match_round_trip(declarations, syntax->loss.value, &trip)
              ? generate_round_trip(declarations, syntax, trip)
              : generate_host_loss(declarations, syntax))) {
        declarations_excuse(declarations, syntax->loss.name->text);
    }
}
