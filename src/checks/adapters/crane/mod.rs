//! The adapter of each statement of CRANE that is lemma text.

mod given;
mod released;

use crate::checks::harness::{Adapter, adapter, case_adapter};

pub fn adapters() -> Vec<Adapter> {
    use given::*;
    vec![
        adapter("crane.bracket-linear.corrected", released::valid_pair).on_model(neighbours_in_a_net),
        adapter("crane.bracket-low-rank", released::low_rank),
        adapter("crane.bracket-low-rank.corrected", released::low_rank),
        case_adapter("crane.bracket-pomdp", pomdp_class).on_model(first_steps_of_pomdp_class),
        case_adapter("crane.bracket-pomdp.corrected", pomdp_class).on_model(first_steps_of_pomdp_class),
        adapter("crane.bracket-tabular.explicit", released::rounding),
        case_adapter("crane.core-matrix", regular_system),
        case_adapter("crane.corollary-2", revealing_in_its_class),
        case_adapter("crane.corollary-3", decodable_in_its_class),
        case_adapter("crane.corollary-4", revealing_in_its_class),
        case_adapter("crane.corollary-7", decodable_in_its_class),
        case_adapter("crane.entry-bound", operators),
        case_adapter("crane.entry-bound.corrected", regular_operators),
        case_adapter("crane.last-futures", paid_members),
        case_adapter("crane.lemma-1", listed_tests),
        case_adapter("crane.lemma-2", emitting_by_state),
        case_adapter("crane.lemma-3", small_pomdp),
        case_adapter("crane.lemma-4", operators),
        case_adapter("crane.lemma-5", revealing_length),
        adapter("crane.lemma-6", released::mixture),
        case_adapter("crane.lemma-7", decoding_length),
        case_adapter("crane.lemma-8", emitting_by_state),
        case_adapter("crane.lemma-9", psr_class)
            .on_model(|analysis, sides| psr_class(&first_steps(analysis, sides)?, sides)),
        adapter("crane.lemma-10", released::pair).on_model(neighbours),
        adapter("crane.lemma-10.corrected", released::pair).on_model(neighbours),
        adapter("crane.lemma-11", released::corner).on_model(last_operators_moved),
        adapter("crane.lemma-12", released::unprojected),
        case_adapter("crane.lemma-14", members)
            .on_model(|analysis, sides| members(&first_steps(analysis, sides)?, sides)),
        case_adapter("crane.lemma-16", regular_operators),
        adapter("crane.lemma-17.explicit", released::rounds),
        adapter("crane.lock", released::secret),
        adapter("crane.probability-clock.core", released::clock),
        case_adapter("crane.remark-1", regular_system),
        adapter("crane.remark-3", released::shifted)
            .on_model(|analysis, sides| last_operators_moved(&first_steps(analysis, sides)?, sides)),
        case_adapter("crane.revealing-vs-regular", regular_pomdp),
        case_adapter("crane.revealing-vs-regular.corrected", regular_pomdp),
        case_adapter("crane.step-3", paid_members),
    ]
}
