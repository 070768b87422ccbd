//! The user's own environments.

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::learn::episodes::{Dice, Episodes, Interface, Simulator, Space};
use crate::learn::lanes::Words;
use crate::learn::random::Random;
use crate::model::check_horizon;
use std::ops::Deref;

/// Coordinates are refused past this size, where their squares would near the end of `f32`.
const LARGEST_COORDINATE: f32 = 1e12;
const MOST_COORDINATES: usize = 4_096;

/// One observation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Observation {
    /// For [`Space::Symbols`].
    Symbol(usize),
    /// For [`Space::Vectors`].
    Vector(Vec<f32>),
}

/// An episodic environment that can only be sampled. Learners never see its `State`.
pub trait Environment: Sync {
    /// All that the environment remembers within an episode.
    type State;

    /// The number of actions in an episode.
    fn horizon(&self) -> usize;

    /// The number of actions to choose from.
    fn actions(&self) -> usize;

    /// What observations are.
    fn space(&self) -> Space;

    /// The least and the greatest reward of one step; by default 0 and 1.
    fn reward_range(&self) -> [f64; 2] {
        [0.0, 1.0]
    }

    /// The sum of rewards at which an episode is a success. A run stops once 99% of episodes are.
    fn goal(&self) -> Option<f64> {
        None
    }

    /// The first state and observation.
    fn start(&self, random: &mut Random) -> (Self::State, Observation);

    /// Takes an action at a step counted from 0, and gives its reward and the next observation.
    fn step(&self, state: &mut Self::State, step: usize, action: usize, random: &mut Random) -> (f64, Observation);
}

/// Plays an [`Environment`] lane by lane, and holds it to what it has declared.
pub struct Custom<E> {
    environment: E,
    interface: Interface,
}

impl<E: Deref<Target: Environment>> Custom<E> {
    pub fn new(environment: E) -> Result<Self> {
        let (horizon, actions, space) =
            (check_horizon(environment.horizon())?, environment.actions(), environment.space());
        let observed = match space {
            Space::Symbols(symbols) => ("symbols", symbols, limits::SIZE),
            Space::Vectors(width) => ("coordinates", width, MOST_COORDINATES),
        };
        for (name, size, most) in [("actions", actions, limits::SIZE), observed] {
            if !(1..=most).contains(&size) {
                return Err(Error::new(format!("an environment has from 1 to {most} {name}, not {size}")));
            }
        }
        let [worst, best] = environment.reward_range();
        if !(worst < best && (best - worst).is_finite()) {
            return Err(Error::new(format!("the range of rewards must be finite and rise, unlike {worst} to {best}")));
        }
        let goal = environment.goal().map(|goal| ((goal - worst * horizon as f64) / (best - worst)) as f32);
        if goal.is_some_and(f32::is_nan) {
            return Err(Error::new("the goal must be a number, not NaN"));
        }
        let rewards = [worst, best];
        Ok(Self {
            environment,
            interface: Interface {
                horizon,
                actions,
                space,
                states: None,
                silent_start: false,
                rewards,
                most_earned: horizon,
                goal,
            },
        })
    }
}

/// Puts an observation into one lane, or says how it falls outside the space.
pub fn write(space: Space, observation: &Observation, step: usize, lane: usize, record: &mut Episodes) -> Result<()> {
    let cause = match (space, observation) {
        (Space::Symbols(symbols), Observation::Symbol(symbol)) if *symbol < symbols => {
            record.symbols[step][lane] = *symbol as u32;
            return Ok(());
        }
        (Space::Vectors(width), Observation::Vector(x)) if x.len() == width => {
            let Some(bad) = x.iter().find(|x| x.is_nan() || x.abs() > LARGEST_COORDINATE) else {
                record.vector_mut(step).iter_mut().zip(x).for_each(|(slot, x)| slot[lane] = *x);
                return Ok(());
            };
            format!("has the coordinate {bad:e}, which is no number up to {LARGEST_COORDINATE:e} in size")
        }
        (_, Observation::Symbol(symbol)) => format!("is the symbol {symbol}, outside {space:?}"),
        (_, Observation::Vector(x)) => format!("is a vector of length {}, outside {space:?}", x.len()),
    };
    Err(Error::new(format!("observation {step} {cause}")))
}

impl<E: Deref<Target: Environment> + Sync> Simulator for Custom<E> {
    fn interface(&self) -> &Interface {
        &self.interface
    }

    fn play(
        &self,
        dice: Dice,
        steps: usize,
        record: &mut Episodes,
        choose: &mut dyn FnMut(usize, &Episodes) -> Words,
    ) -> Result<()> {
        let (Interface { space, rewards: [worst, best], .. }, mut episodes) = (self.interface, Vec::new());
        for lane in 0..record.count {
            let mut random = Random::new(dice.key.child(dice.first as usize + lane, Dice::MOVE));
            let (state, observation) = self.environment.start(&mut random);
            write(space, &observation, 0, lane, record)?;
            episodes.push((state, random));
        }
        for t in 0..steps {
            record.actions[t] = choose(t, record);
            for (lane, (state, random)) in episodes.iter_mut().enumerate() {
                let (reward, observation) = self.environment.step(state, t, record.actions[t][lane] as usize, random);
                if !(worst..=best).contains(&reward) {
                    return Err(Error::new(format!(
                        "step {t} paid {reward}, outside the range from {worst} to {best}"
                    )));
                }
                record.rewards[t][lane] = ((reward - worst) / (best - worst)) as f32;
                write(space, &observation, t + 1, lane, record)?;
            }
        }
        Ok(())
    }
}
