// The families whose parameters a network gives. Any other may be declared bare, but learns
// nothing.
#include "elab/morphism/checker.h"

static const struct {
    const char *families;
    const char *keywords; // of the variant; NULL if there is only one
    HeadRange heads[MOST_HEADS];
} LEARNED[] = {
    {"Normal LogitNormal", NULL, {HEAD_ANY, HEAD_EXP}},
    {"Cauchy Laplace Gumbel LogNormal VonMises", NULL, {HEAD_ANY, HEAD_SOFTPLUS}},
    {"StudentT", NULL, {HEAD_SHIFTED, HEAD_ANY, HEAD_SOFTPLUS}},
    {"Exponential Poisson HalfNormal HalfCauchy", NULL, {HEAD_SOFTPLUS}},
    {"Chi2 Dirichlet", NULL, {HEAD_SHIFTED}},
    {"Gamma InverseGamma", NULL, {HEAD_SHIFTED, HEAD_SOFTPLUS}},
    {"Beta", NULL, {HEAD_SHIFTED, HEAD_SHIFTED}},
    {"LogGamma LogitBeta Weibull Pareto", NULL, {HEAD_SOFTPLUS, HEAD_SOFTPLUS}},
    {"Geometric", "probs", {HEAD_SIGMOID}},
    {"NegativeBinomial", "total_count probs", {HEAD_SHIFTED, HEAD_SIGMOID}},
    {"Bernoulli ContinuousBernoulli Categorical", "logits", {HEAD_ANY}},
};

const HeadRange *heads_find(const Family **family) {
    for (size_t i = 0; i < COUNT_OF(LEARNED); i++) {
        if (!text_among((*family)->name, LEARNED[i].families)) {
            continue;
        }
        while (LEARNED[i].keywords != NULL &&
               !family_is(*family, (*family)->name, LEARNED[i].keywords)) {
            *family = family_next_variant(*family);
        }
        return LEARNED[i].heads;
    }
    return NULL;
}
