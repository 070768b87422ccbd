//! The adapter of each statement of PORL² that is lemma text.

mod given;
mod released;

use crate::checks::harness::{Adapter, adapter, case_adapter};

/// A model leaves policies, rewards or a function open in most of these statements.
const DRAWS: usize = 3;

pub fn adapters() -> Vec<Adapter> {
    let all = [
        adapter("porl2.lemma-14", released::growth),
        adapter("porl2.lemma-14.corrected", released::growth),
        adapter("porl2.lemma-15", released::growth),
        adapter("porl2.lemma-15.corrected", released::growth),
        adapter("porl2.pocomblock", released::lock),
        adapter("porl2.remark-4.corrected", released::dataset),
        adapter("porl2.lemma-17", released::two_mdps).on_model(given::latent_mdp),
        adapter("porl2.lemma-17b", released::two_mdps).on_model(given::latent_mdp),
        adapter("porl2.lemma-17b.corrected", released::two_mdps).on_model(given::latent_mdp),
        case_adapter("porl2.bayes-operator", given::first_steps),
        case_adapter("porl2.bayes-operator.corrected", given::first_steps),
        adapter("porl2.eq-12", released::matching).on_model(given::paths),
        case_adapter("porl2.def-1.normalised", given::transitions),
        case_adapter("porl2.design-prior", given::transitions),
        adapter("porl2.algorithm-2", released::planning).on_model(given::planning),
        adapter("porl2.algorithm-2.corrected", released::planning).on_model(given::planning),
        case_adapter("porl2.algorithm-3", given::filter),
        case_adapter("porl2.proposition-8.core", given::filter),
        case_adapter("porl2.lemma-29", given::filter),
        case_adapter("porl2.lemma-29.explicit", given::filter),
        adapter("porl2.lemma-26", released::filter_and_signs).on_model(given::filter),
        case_adapter("porl2.lemma-9", given::filter_with_rewards),
        case_adapter("porl2.lemma-9.explicit", given::filter_with_rewards),
        case_adapter("porl2.lemma-32.core", given::filter_with_rewards),
        case_adapter("porl2.lemma-24.decodable", given::decodable),
        adapter("porl2.lemma-11.conditional", released::iteration).on_model(given::filtered_pair),
        adapter("porl2.lemma-23.core", released::iteration).on_model(given::filtered_pair),
        adapter("porl2.lemma-13.corrected", released::iteration).on_model(given::decodable_pair_with_rewards),
        adapter("porl2.lemma-18.corrected", released::iteration).on_model(given::decodable_pair_with_rewards),
        adapter("porl2.theorem-19.core", released::iteration).on_model(given::decodable_pair_with_rewards),
        adapter("porl2.theorem-19.start", released::iteration).on_model(given::decodable_pair_with_rewards),
        adapter("porl2.lemma-12", released::iteration_and_function).on_model(given::decodable_untried),
        adapter("porl2.lemma-12.corrected", released::iteration_and_function).on_model(given::decodable_model),
        adapter("porl2.lemma-20", released::iteration_and_function).on_model(given::decodable_untried),
        adapter("porl2.lemma-20.corrected", released::iteration_and_function).on_model(given::decodable_model),
        adapter("porl2.lemma-21", released::iteration_and_function).on_model(given::decodable_pair),
        adapter("porl2.lemma-21.corrected", released::iteration_and_function).on_model(given::decodable_pair),
        adapter("porl2.lemma-27", released::iteration_and_function).on_model(given::filtered_untried),
        adapter("porl2.lemma-27.corrected", released::iteration_and_function).on_model(given::filtered_pair),
        adapter("porl2.lemma-28", released::iteration_and_function).on_model(given::filtered_pair),
        adapter("porl2.lemma-28.corrected", released::iteration_and_function).on_model(given::filtered_pair),
    ];
    all.map(|adapter| adapter.draws(DRAWS)).into()
}
