//! PORL², from "Provably Efficient Representation Learning with Tractable Planning in Low-Rank
//! POMDP": roll in, maximise the likelihood over a class, add the elliptical bonus, and plan.

pub mod agent;
mod beliefs;
pub mod block;
pub mod finite;
pub mod mixture;
pub mod neural;
pub mod observable;
pub mod planner;
pub mod recipe;
pub mod summary;
pub mod symbols;
pub mod vectors;

use super::episodes::{Episodes, Interface, Sampler, Space};
use super::halt::Halt;
use super::learner::{Agent, Agents, Learner, Method, decode, encode};
use super::random::Key;
use super::settings::{MOST_RANK, Settings};
use crate::base::budget::{Budget, Decided};
use crate::base::error::{Error, Result};
use agent::TableAgent;
use mixture::Mixture;
use planner::{Choices, StepModel};
use rayon::prelude::*;
use recipe::{Recipe, RollIn};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;

/// The likeliest model of a class.
pub struct Fitted {
    pub steps: Vec<StepModel>,
    /// For observed vectors, the mixture of each step from 0 to H.
    pub decoders: Vec<Mixture>,
}

/// A model class, with the data that it has been given.
pub trait Class: Send + Serialize + DeserializeOwned + 'static {
    /// What is kept of up to sixteen episodes.
    type Piece: Send;

    fn cut(recipe: &Recipe, roll_in: &RollIn, seen: &Episodes) -> Self::Piece;

    fn add(&mut self, roll_in: &RollIn, piece: Self::Piece);

    /// Stops a run before it plays this many rounds, if what it holds of them would not fit.
    fn has_room(&self, _recipe: &Recipe, _width: usize, _rounds: usize) -> Decided<()> {
        Ok(())
    }

    fn fit(&mut self, recipe: &Recipe, key: Key, budget: &Budget) -> std::result::Result<Fitted, Halt>;
}

/// The built-in classes, which every back end has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Tables,
    Mixture,
    Neural,
}

impl Family {
    pub fn of(interface: &Interface, settings: &Settings) -> Result<(Self, Recipe)> {
        let (family, rank) = match (interface.space, settings.neural) {
            (Space::Symbols(_), true) => {
                return Err(Error::new("the neural encoder reads vectors, and this environment shows symbols"));
            }
            (Space::Symbols(symbols), false) => (Self::Tables, symbols.min(MOST_RANK)),
            (Space::Vectors(_), neural) => (if neural { Self::Neural } else { Self::Mixture }, 3),
        };
        let recipe = Recipe::new(interface, settings, rank)?;
        // A higher rank than the number of symbols adds no model to the class.
        Ok((family, Recipe { rank: recipe.rank.min(recipe.cells.symbols), ..recipe }))
    }
}

pub fn method(interface: &Interface, settings: &Settings) -> Result<Method> {
    let (family, recipe) = Family::of(interface, settings)?;
    Ok(match family {
        Family::Tables => method_for("tables", interface, recipe, symbols::Symbols::new),
        Family::Mixture => {
            method_for("mixture", interface, recipe, |recipe| vectors::Vectors::new(recipe.horizon, false))
        }
        Family::Neural => method_for("neural", interface, recipe, |recipe| vectors::Vectors::new(recipe.horizon, true)),
    })
}

/// PORL² over the class that `empty` makes.
pub fn method_for<C: Class>(
    class: &'static str,
    interface: &Interface,
    recipe: Recipe,
    empty: impl Fn(&Recipe) -> C + Sync + 'static,
) -> Method {
    let width = interface.width();
    Method {
        class,
        window: Some(recipe.cells.window),
        parameters: vec![
            ("rank", recipe.rank.to_string()),
            ("batch", recipe.batch.to_string()),
            ("bonus", recipe.bonus.to_string()),
        ],
        round_length: recipe.round_length(),
        approximation: None,
        start: Box::new(move || Box::new(Porl2::new(recipe.clone(), width, empty(&recipe)))),
    }
}

pub struct Porl2<C> {
    recipe: Recipe,
    width: usize,
    pub class: C,
    rounds: usize,
    /// The optimistic policy of the last round. Before the first, actions are uniform.
    last: Option<Arc<TableAgent>>,
}

impl<C: Class> Porl2<C> {
    pub fn new(recipe: Recipe, width: usize, class: C) -> Self {
        Self { recipe, width, class, rounds: 0, last: None }
    }

    fn collect(&mut self, sampler: &Sampler) -> std::result::Result<(), Halt> {
        let (recipe, last) = (&self.recipe, self.last.as_deref());
        let play = |(k, roll_in): (usize, &RollIn)| {
            let (numbers, mut pieces) = (k * recipe.batch..(k + 1) * recipe.batch, Vec::new());
            let choose =
                |t, seen: &Episodes| last.filter(|_| !roll_in.uniform.contains(&t)).map(|agent| agent.act(t, seen));
            sampler.play(numbers, roll_in.kept.end, choose, |seen| pieces.push(C::cut(recipe, roll_in, seen)))?;
            Ok(pieces)
        };
        let played: Vec<_> =
            recipe.roll_ins.par_iter().enumerate().map(play).collect::<std::result::Result<_, Halt>>()?;
        for (roll_in, pieces) in recipe.roll_ins.iter().zip(played) {
            pieces.into_iter().for_each(|piece| self.class.add(roll_in, piece));
        }
        Ok(())
    }

    /// A round, and the model that it planned in.
    pub fn fitted_round(
        &mut self,
        sampler: &Sampler,
        key: Key,
        budget: &Budget,
    ) -> std::result::Result<(Fitted, Agents), Halt> {
        self.class.has_room(&self.recipe, self.width, self.rounds + 1)?;
        self.collect(sampler)?;
        let (fitted, recipe) = (self.class.fit(&self.recipe, key, budget)?, &self.recipe);
        let agent = |weight| {
            let choices = planner::plan(recipe, &fitted.steps, weight);
            Arc::new(TableAgent { cells: recipe.cells, decoders: fitted.decoders.clone(), choices })
        };
        let optimistic = agent(recipe.bonus);
        let greedy = if recipe.answers_with_bonus { optimistic.clone() } else { agent(0.0) };
        (self.rounds, self.last) = (self.rounds + 1, Some(optimistic.clone()));
        Ok((fitted, Agents { optimistic, greedy }))
    }
}

impl<C: Class> Learner for Porl2<C> {
    fn round(&mut self, sampler: &Sampler, key: Key, budget: &Budget) -> std::result::Result<Agents, Halt> {
        Ok(self.fitted_round(sampler, key, budget)?.1)
    }

    fn save(&self) -> Vec<u8> {
        encode(&(self.rounds, self.last.as_ref().map(|agent| (&agent.decoders, &agent.choices)), &self.class))
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        let last: Option<(Vec<Mixture>, Choices)>;
        (self.rounds, last, self.class) = decode(saved)?;
        self.last =
            last.map(|(decoders, choices)| Arc::new(TableAgent { cells: self.recipe.cells, decoders, choices }));
        Ok(())
    }
}
