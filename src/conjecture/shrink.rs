//! Making a counterexample small: few states, a short horizon, and short fractions.

use super::rows::{self, Part, Place, point, uniform};
use super::source::{Candidate, Ground, Source, Trial};
use super::{Instance, draw};
use crate::Rng;
use crate::exact::sparse::Sparse;
use crate::exact::{Q, Z, q};
use crate::model::policy::Form;
use itertools::Itertools;
use std::collections::BTreeMap;

/// Instances tried for the sizes, and as many again for the fractions. They are counted, not timed,
/// so that the result is the same on every machine.
const MOST_TRIALS: usize = 2_500;
/// When one size is made less and nothing at hand still violates: fresh draws, and steps from the best.
const DRAWS: usize = 30;
const STEPS: usize = 60;
const MOST_SPELLED_ROWS: usize = 10_000;
/// The denominators that a row is rounded to.
const PARTS_OF_ONE: [usize; 12] = [1, 2, 3, 4, 5, 6, 8, 10, 20, 50, 100, 1000];
const PARTS: [Part; 4] = [Part::Reward, Part::Initial, Part::Emission, Part::Transition];

pub fn shrink(ground: &Ground, found: Trial, rng: &mut Rng) -> Trial {
    let mut shrinker = Shrinker { ground, best: found, trials: 0 };
    shrinker.spell_out();
    if let Source::Family(members) = ground.source {
        while let Some(member) = &shrinker.best.candidate.member {
            let (simpler, like) = (members.simpler(member), shrinker.instance().clone());
            let offer = |member| {
                !shrinker.is_spent()
                    && ground.member(members, member, Some(&like)).is_some_and(|simpler| shrinker.offer(simpler))
            };
            if !simpler.into_iter().any(offer) {
                break;
            }
        }
    } else {
        while shrinker.cut() || shrinker.search_smaller(rng) {}
        shrinker.trials = 0;
        while !shrinker.is_spent() && shrinker.shorten_repeats() | shrinker.shorten_rows() | shrinker.cut() {}
    }
    shrinker.shorten_policy();
    shrinker.spell_out();
    shrinker.best
}

struct Shrinker<'a> {
    ground: &'a Ground<'a>,
    best: Trial,
    trials: usize,
}

fn length(row: &Sparse<Q>) -> (Z, usize) {
    (rows::denominator(row), row.len())
}

/// Shorter rows to put in its place, the shortest first.
fn shorter(row: &Sparse<Q>, part: Part) -> Vec<Sparse<Q>> {
    let support = || row.iter().map(|(i, _)| *i);
    let extremes = match part {
        Part::Reward => vec![Vec::new(), support().flat_map(point).collect()],
        _ => support().take(4).map(point).chain([uniform(support())]).collect(),
    };
    let near = PARTS_OF_ONE.map(|parts| rows::rounded(row, parts));
    // Rounding loses a small entry, whose being there may be all that matters.
    let floored = |parts: usize| {
        rows::rounded(&rows::towards(row, &uniform(support()), &q(row.len().min(parts) as i64, parts as i64)), parts)
    };
    let kept = PARTS_OF_ONE.map(floored).into_iter().filter(|_| part != Part::Reward);
    extremes
        .into_iter()
        .chain(near)
        .chain(kept)
        .filter(|other| length(other) < length(row))
        .unique()
        .sorted_by_key(length)
        .collect()
}

impl Shrinker<'_> {
    fn is_spent(&self) -> bool {
        self.trials >= MOST_TRIALS || self.ground.budget.is_spent()
    }

    /// Keeps the candidate if it violates. Otherwise it comes back judged, while there are trials left.
    fn attempt(&mut self, candidate: Candidate) -> Result<(), Option<Box<Trial>>> {
        if self.is_spent() {
            return Err(None);
        }
        self.trials += 1;
        let trial = self.ground.judge(candidate);
        if !trial.finding.is_violated() {
            return Err(Some(Box::new(trial)));
        }
        self.best = trial;
        Ok(())
    }

    fn offer(&mut self, candidate: impl Into<Candidate>) -> bool {
        self.attempt(candidate.into()).is_ok()
    }

    fn instance(&self) -> &Instance {
        &self.best.candidate.instance
    }

    /// A given model is spelled out as soon as it is small enough. That can change the classical
    /// rank, so it is judged again.
    fn spell_out(&mut self) {
        let [states, actions, observations, horizon] = self.instance().extent();
        if horizon * states.max(observations) * actions <= MOST_SPELLED_ROWS {
            let spelled = self.instance().clone().spelled_out();
            self.trials = 0;
            _ = spelled != *self.instance() && self.offer(spelled);
        }
    }

    fn cut(&mut self) -> bool {
        !self.is_spent() && self.instance().smaller().into_iter().any(|smaller| self.offer(smaller))
    }

    /// Looks for any counterexample with one size less.
    fn search_smaller(&mut self, rng: &mut Rng) -> bool {
        let (extent, ground) = (self.instance().extent(), self.ground);
        if !matches!(ground.source, Source::Any(_)) || !draw::is_modest(extent) {
            return false;
        }
        [0, 3, 2, 1].into_iter().filter(|size| extent[*size] > 1).any(|size| {
            let mut sizes = extent;
            sizes[size] -= 1;
            if !ground.conjecture.allows(sizes, ground.budget) {
                return false;
            }
            let mut cut = self.instance().smaller().into_iter().filter(|smaller| smaller.extent() == sizes);
            let mut nearest: Option<Box<Trial>> = None;
            for turn in 0..DRAWS + STEPS {
                let candidate = match nearest.as_ref().filter(|_| turn >= DRAWS) {
                    Some(trial) => Candidate::near(&trial.candidate.instance, rng),
                    None => cut.next().map_or_else(|| ground.of_sizes(sizes, rng), Candidate::from),
                };
                match self.attempt(candidate) {
                    Ok(()) => return true,
                    Err(None) => return false,
                    Err(Some(trial)) => {
                        nearest = nearest.filter(|held| !trial.is_no_further_than(held)).or(Some(trial))
                    }
                }
            }
            false
        })
    }

    /// Puts a row in these places, each with the number of its model.
    fn offer_rows(&mut self, places: impl Iterator<Item = (usize, Place)>, row: &Sparse<Q>) -> bool {
        let mut changed = self.instance().clone();
        places.for_each(|(which, place)| changed.tables_mut(which).into_iter().for_each(|model| place.set(model, row)));
        changed != *self.instance() && self.offer(changed)
    }

    fn offer_row(&mut self, place: Place, models: &[usize], row: &Sparse<Q>) -> bool {
        self.offer_rows(models.iter().map(|which| (*which, place)), row)
    }

    /// Shortens each row that stands in several places, in all of them at once: one by one, they
    /// may hold each other up.
    fn shorten_repeats(&mut self) -> bool {
        let mut repeats = BTreeMap::<(Part, Sparse<Q>), Vec<(usize, Place)>>::new();
        for (which, part) in (0..2).cartesian_product(PARTS) {
            let Some(model) = self.instance().tables(which) else { continue };
            for (place, row) in
                rows::places(model, part).into_iter().filter_map(|place| Some((place, place.get(model)?)))
            {
                repeats.entry((part, row.clone())).or_default().push((which, place));
            }
        }
        let mut has_changed = false;
        for ((part, row), places) in repeats.into_iter().filter(|(_, places)| places.len() > 1) {
            has_changed |=
                !self.is_spent() && shorter(&row, part).iter().any(|row| self.offer_rows(places.iter().copied(), row));
        }
        has_changed
    }

    /// One pass over the rows, and whether it changed any. Two models' rows are made equal if they
    /// can be, and equal rows stay equal.
    fn shorten_rows(&mut self) -> bool {
        let places = self
            .instance()
            .tables(0)
            .map_or_else(Vec::new, |model| PARTS.iter().flat_map(|part| rows::places(model, *part)).collect());
        let is_alike = self.instance().other().is_some_and(|other| other.states() == self.instance().model().states());
        let mut has_changed = false;
        for place in places {
            if self.is_spent() {
                break;
            }
            let row =
                |shrinker: &Self, which| shrinker.instance().tables(which).and_then(|model| place.get(model)).cloned();
            let mut groups: &[&[usize]] = &[&[0], &[1]];
            if let (true, Some(x), Some(y)) = (is_alike, row(self, 0), row(self, 1)) {
                let is_merged = x != y
                    && [&x, &y]
                        .into_iter()
                        .sorted_by_key(|row| length(row))
                        .any(|row| self.offer_row(place, &[0, 1], row));
                has_changed |= is_merged;
                if x == y || is_merged {
                    groups = &[&[0, 1]];
                }
            }
            for models in groups {
                let options = row(self, models[0]).map_or_else(Vec::new, |row| shorter(&row, place.part));
                has_changed |= options.iter().any(|row| self.offer_row(place, models, row));
            }
        }
        has_changed
    }

    /// Leaves out each entry that can be action 0.
    fn shorten_policy(&mut self) {
        let Some(Form::Table { steps, .. }) = self.instance().policy().map(|policy| policy.0.clone()) else { return };
        self.trials = 0;
        for (step, key) in steps.iter().enumerate().flat_map(|(t, table)| table.keys().map(move |key| (t, key))) {
            if self.is_spent() {
                break;
            }
            let mut changed = self.best.candidate.clone();
            if let Some(Form::Table { steps, .. }) = changed.instance.policy.as_mut().map(|policy| &mut policy.0) {
                steps[step].remove(key);
            }
            self.offer(changed);
        }
    }
}
