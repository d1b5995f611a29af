// What each hop does. hops.c puts them in order, and docs/commands/findings.md describes them.
#pragma once

#include "migrate/source/hop.h"

#define NETWORK_OPTIONS "n_layers hidden_dim param_source rank temperature"
// The first release that generated models for other runtimes.
#define FIRST_WITH_TARGETS RELEASE(14, 0)

// blocks.c
void late_keep_unsummed_blocks(Crossing *crossing);
void late_drop_dummy_maps(Crossing *crossing);
void late_spell_out_groups(Crossing *crossing);
void late_keep_class_for_each_row(Crossing *crossing);
void late_warn_of_class_for_each_group(Crossing *crossing);
void late_warn_of_summed_logits(Crossing *crossing);
void late_make_gates_bernoulli(Crossing *crossing);
void late_warn_of_grouped_responses(Crossing *crossing);

// builtins.c
void late_drop_surplus_arguments(Crossing *crossing);
void late_keep_builtins(Crossing *crossing);
void late_warn_of_builtins(Crossing *crossing);

// damage.c
void late_warn_of_misreadings(Crossing *crossing);

// draws.c
void late_keep_categorical_logits(Crossing *crossing);
void late_keep_other_logits(Crossing *crossing);
void late_warn_of_runtime_logits(Crossing *crossing);
void late_keep_vector_plates(Crossing *crossing);
void late_warn_of_plate_scores(Crossing *crossing);
void late_count_binomial_trials(Crossing *crossing);
void late_warn_of_argument_widths(Crossing *crossing);
void late_warn_of_axes(Crossing *crossing);
void late_warn_of_vectors_over_rows(Crossing *crossing);
void late_warn_of_clamps(Crossing *crossing);

// grammars.c
void late_warn_of_bounded_rules(Crossing *crossing);
void late_warn_of_lexicon_constants(Crossing *crossing);
void late_warn_of_rule_weights(Crossing *crossing);
void late_warn_of_chart_weights(Crossing *crossing);
void late_warn_of_convergence(Crossing *crossing);

// handlers.c
void late_introduce_effects(Crossing *crossing);

// hanging.c
void late_close_hanging_lists(Crossing *crossing);

// headers.c
void late_untype_sentences(Crossing *crossing);
void late_warn_of_posterior_types(Crossing *crossing);

// kernels.c
void late_keep_networks(Crossing *crossing);
void late_unquote_sources(Crossing *crossing);
void late_keep_learned_kernels(Crossing *crossing);
void late_inline_kernels_with_names(Crossing *crossing);
void late_warn_of_scans(Crossing *crossing);
void late_warn_of_matrix_kernels(Crossing *crossing);
void late_drop_embedding_initializers(Crossing *crossing);
void late_warn_of_latent_draws(Crossing *crossing);

// keywords.c
void late_name_family_arguments(Crossing *crossing);

// names.c
void late_rename_logic_words(Crossing *crossing);
void late_rename_term_tags(Crossing *crossing);
void late_rename_bound_keywords(Crossing *crossing);

// numbers.c
void late_keep_real_division(Crossing *crossing);
void late_make_constants_real(Crossing *crossing);
void late_convert_numbers(Crossing *crossing);
void late_warn_of_integer_division(Crossing *crossing);

// objects.c
void late_alias_equal_sets(Crossing *crossing);
void late_lower_composition_levels(Crossing *crossing);

// options.c
void late_drop_unknown_options(Crossing *crossing);
void late_drop_unread_options(Crossing *crossing);

// terminals.c
void late_name_terminals(Crossing *crossing);

// spelling.c
void late_respell_for_0_15(Crossing *crossing);
void late_respell_for_0_63(Crossing *crossing);

// statics.c
void late_split_static_parameters(Crossing *crossing);
void late_move_data_steps(Crossing *crossing);
