//! Algorithm 3 over all latent models of a given size and rank, fitted to whole histories by EM.

use super::beliefs::{self, Priors};
use super::planner::StepModel;
use super::recipe::{Recipe, RollIn};
use super::{Class, Fitted, method_for};
use crate::base::budget::{Budget, Decided};
use crate::base::error::Result;
use crate::learn::episodes::{Episodes, Interface};
use crate::learn::halt::Halt;
use crate::learn::lanes::Words;
use crate::learn::latent::fit::{Fit, Sizes};
use crate::learn::learner::Method;
use crate::learn::random::Key;
use crate::learn::settings::{Algorithm, Settings};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Observable {
    fit: Fit,
    /// For each step, how often each row is in the covariance.
    counted: Vec<Vec<u32>>,
}

pub fn method(interface: &Interface, settings: &Settings) -> Result<Method> {
    let sizes = Sizes::of(interface, settings)?;
    let recipe = Recipe { rank: sizes.rank, ..recipe(interface, settings, sizes.rank)? };
    beliefs::check_size(&recipe, sizes.states)?;
    let empty = move |recipe: &Recipe| Observable {
        fit: Fit::new(sizes),
        counted: (0..recipe.horizon).map(|h| vec![0; recipe.cells.rows(h)]).collect(),
    };
    let mut method = method_for("latent", interface, recipe, empty);
    method.parameters.insert(0, ("states", sizes.states.to_string()));
    method.approximation = Some("The likeliest model is searched for by EM with restarts, which may miss it.");
    Ok(method)
}

/// The recipe of either algorithm. Algorithm 3 has a longer window by default.
pub fn recipe(interface: &Interface, settings: &Settings, rank: usize) -> Result<Recipe> {
    let window = settings.window.or((settings.algorithm == Algorithm::Porl2Observable).then_some(3));
    Recipe::new(interface, &Settings { window, class: Vec::new(), ..*settings }, rank)
}

/// Episodes, with their rows at the steps that are kept.
pub fn with_rows(recipe: &Recipe, roll_in: &RollIn, seen: &Episodes) -> (Episodes, Vec<Words>) {
    (seen.clone(), roll_in.kept.clone().map(|h| recipe.cells.row_in(h, seen)).collect())
}

impl Class for Observable {
    type Piece = (Episodes, Vec<Words>);

    fn cut(recipe: &Recipe, roll_in: &RollIn, seen: &Episodes) -> Self::Piece {
        with_rows(recipe, roll_in, seen)
    }

    fn add(&mut self, roll_in: &RollIn, (seen, rows): Self::Piece) {
        self.fit.data.add(&seen, roll_in.kept.end);
        for (counted, rows) in self.counted[roll_in.kept.clone()].iter_mut().zip(rows) {
            rows[..seen.count].iter().for_each(|row| counted[*row as usize] += u32::from(roll_in.in_covariance));
        }
    }

    fn has_room(&self, recipe: &Recipe, _width: usize, _rounds: usize) -> Decided<()> {
        self.fit.has_room(recipe.round_length())
    }

    fn fit(&mut self, recipe: &Recipe, key: Key, budget: &Budget) -> std::result::Result<Fitted, Halt> {
        let best = self.fit.refit(key, budget)?;
        let priors = if recipe.faithful {
            Priors::of_design(&best.model, budget)?
        } else {
            Priors::of_data(&best.model, &best.counts)
        };
        let step = |(h, counted): (usize, &Vec<u32>)| {
            Ok(StepModel {
                counted: counted.clone(),
                ..beliefs::step_model(&best.model, &priors, recipe.cells, h, budget)?
            })
        };
        Ok(Fitted { steps: self.counted.iter().enumerate().map(step).collect::<Decided<_>>()?, decoders: Vec::new() })
    }
}
