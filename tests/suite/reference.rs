//! Brute force, from the definitions, on a model's JSON. It shares no code with the library.

use crate::command::q;
use itertools::Itertools;
use num_traits::{One, Signed, Zero};
use pomcheck::Q;
use serde_json::Value;
use std::collections::BTreeMap;

type Vector = Vec<Q>;
/// A history that ends in an observation, and the joint probability of it and each state.
type Seen = (Vec<usize>, Vector);

/// A file with dense tables, each given step by step.
pub struct Reference {
    file: Value,
    pub horizon: usize,
    states: usize,
    actions: usize,
    observations: usize,
    silent: bool,
}

fn number(value: &Value) -> Q {
    value.as_str().map_or_else(Q::zero, q)
}

fn total(vector: &[Q]) -> Q {
    vector.iter().sum()
}

fn normalised(vector: &[Q]) -> Vector {
    vector.iter().map(|x| x / total(vector)).collect()
}

fn distance(x: &[Q], y: &[Q]) -> Q {
    x.iter().zip(y).map(|(x, y)| (x - y).abs()).sum()
}

/// The nonzero rows of the reduced row echelon form.
fn reduce(mut rows: Vec<Vector>) -> Vec<Vector> {
    let mut done = 0;
    for column in 0..rows.first().map_or(0, Vec::len) {
        let Some(found) = (done..rows.len()).find(|&i| !rows[i][column].is_zero()) else { continue };
        rows.swap(done, found);
        let pivot = rows[done].iter().map(|x| x / &rows[done][column]).collect_vec();
        for row in rows.iter_mut().filter(|row| !row[column].is_zero()) {
            *row = row.iter().zip(&pivot).map(|(x, p)| x - p * &row[column]).collect();
        }
        rows[done] = pivot;
        done += 1;
    }
    rows.truncate(done);
    rows
}

pub fn rank(rows: Vec<Vector>) -> usize {
    reduce(rows.into_iter().unique().collect()).len()
}

/// `1/‖K⁺‖` for the best choice of `rank` of the states.
pub fn best_alpha(states: &[Vector], rank: usize) -> Q {
    let alpha = |basis: Vec<&Vector>| {
        let gram_row =
            |x: &Vector| basis.iter().map(|y| x.iter().zip(*y).map(|(x, y)| x * y).sum()).chain(x.clone()).collect();
        let solved = reduce(basis.iter().map(|x| gram_row(x)).collect());
        let norm = (rank..rank + states[0].len()).map(|u| solved.iter().map(|row| row[u].abs()).sum::<Q>()).max();
        norm.filter(|_| solved.len() == rank).map(|norm| norm.recip())
    };
    states.iter().unique().combinations(rank).filter_map(alpha).max().unwrap()
}

/// The least ratio is at a difference of beliefs on which all but two states' worth of
/// observations vanish.
pub fn gamma(rows: &[Vector]) -> Q {
    let states = rows.len();
    if states == 1 || rank(rows.to_vec()) < states {
        return Q::from_integer((states == 1).into());
    }
    let columns = (0..rows[0].len()).map(|o| rows.iter().map(|row| row[o].clone()).collect_vec()).collect_vec();
    let ratio = |hidden: Vec<&Vector>| {
        let solved = reduce(hidden.into_iter().cloned().chain([vec![Q::one(); states]]).collect());
        let pivots = solved.iter().map(|row| row.iter().position(|x| !x.is_zero()).unwrap()).collect_vec();
        let free = (0..states).filter(|s| !pivots.contains(s)).exactly_one().ok()?;
        let v = (0..states)
            .map(|s| pivots.iter().position(|&p| p == s).map_or_else(Q::one, |i| -&solved[i][free]))
            .collect_vec();
        let seen: Q = columns.iter().map(|column| column.iter().zip(&v).map(|(p, x)| p * x).sum::<Q>().abs()).sum();
        Some(seen / v.iter().map(Signed::abs).sum::<Q>())
    };
    columns.iter().combinations(states - 2).filter_map(ratio).min().unwrap()
}

impl Reference {
    pub fn new(file: &Value) -> Self {
        let [horizon, states, actions, observations] =
            ["horizon", "states", "actions", "observations"].map(|key| file[key].as_u64().unwrap() as usize);
        Self { file: file.clone(), horizon, states, actions, observations, silent: file["silent_start"] == true }
    }

    /// A silent step shows observation 0.
    fn emits(&self, t: usize, before: usize, s: usize, o: usize) -> Q {
        match (self.silent, t) {
            (true, 0) => Q::from_integer((o == 0).into()),
            (true, _) => number(&self.file["action_emission"][t - 1][before][s][o]),
            _ => number(&self.file["emission"][t][s][o]),
        }
    }

    fn emission(&self, t: usize, before: usize) -> Vec<Vector> {
        (0..self.states).map(|s| (0..self.observations).map(|o| self.emits(t, before, s, o)).collect()).collect()
    }

    fn by_action(&self, t: usize) -> bool {
        !(0..self.actions).map(|a| self.emission(t, a)).all_equal()
    }

    fn moved(&self, t: usize, a: usize, law: &[Q]) -> Vector {
        (0..self.states)
            .map(|next| (0..self.states).map(|s| &law[s] * number(&self.file["transition"][t][a][s][next])).sum())
            .collect()
    }

    fn observed(&self, t: usize, before: usize, o: usize, law: &[Q]) -> Vector {
        (0..self.states).map(|s| &law[s] * self.emits(t, before, s, o)).collect()
    }

    fn first(&self) -> Vec<Seen> {
        let initial = (0..self.states).map(|s| number(&self.file["initial"][s])).collect_vec();
        (0..self.observations).map(|o| (vec![o], self.observed(0, 0, o, &initial))).collect()
    }

    fn after(&self, (history, law): &Seen, a: usize) -> Vec<Seen> {
        let t = history.len() / 2;
        let moved = self.moved(t, a, law);
        (0..self.observations).map(|o| ([history, &[a, o][..]].concat(), self.observed(t + 1, a, o, &moved))).collect()
    }

    /// Every history of `t + 1` observations, possible or not, in order.
    fn seen(&self, t: usize) -> Vec<Seen> {
        (0..t).fold(self.first(), |all, _| {
            all.iter().flat_map(|seen| (0..self.actions).flat_map(|a| self.after(seen, a))).collect()
        })
    }

    /// The maximum over policies of the sum of `paid`, which already holds the history's probability.
    fn best(&self, all: Vec<Seen>, paid: &impl Fn(&Seen, usize) -> Q) -> Q {
        let later = |seen: &Seen, a| {
            if seen.0.len() / 2 + 1 < self.horizon { self.best(self.after(seen, a), paid) } else { Q::zero() }
        };
        all.iter().map(|seen| (0..self.actions).map(|a| paid(seen, a) + later(seen, a)).max().unwrap()).sum()
    }

    fn reward(&self, history: &[usize], law: &[Q], a: usize) -> Q {
        let (t, o) = (history.len() / 2, history[history.len() - 1]);
        let discount = self.file.get("discount").map_or_else(Q::one, number).pow(t as i32);
        (0..self.states)
            .map(|s| &law[s] * (number(&self.file["reward"][t][o][a]) + number(&self.file["state_reward"][t][s][a])))
            .sum::<Q>()
            * discount
    }

    fn optimum(&self, law: impl Fn(&Seen) -> Vector) -> Q {
        let sign = if self.file["values"] == "cost" { -Q::one() } else { Q::one() };
        self.best(self.first(), &|seen, a| self.reward(&seen.0, &law(seen), a) * &sign) * &sign
    }

    pub fn value(&self) -> Q {
        self.optimum(|(_, law)| law.clone())
    }

    pub fn transition_rank(&self) -> Vec<usize> {
        let rows = |t: usize| {
            itertools::iproduct!(0..self.actions, 0..self.states).map(move |(a, s)| {
                (0..self.states).map(|next| number(&self.file["transition"][t][a][s][next])).collect()
            })
        };
        (0..self.horizon - 1).map(|t| rank(rows(t).collect())).collect()
    }

    /// The predictive states of the m-step futures after `t` steps.
    fn predictions(&self, t: usize, m: usize) -> Vec<Vector> {
        let (all, length) = (self.seen(self.horizon.min(t + m) - 1), m.min(self.horizon - t));
        let rows = all
            .chunk_by(|x, y| x.0[..2 * t] == y.0[..2 * t])
            .map(|futures| futures.iter().map(|(_, law)| total(law)).collect_vec());
        let sequences = Q::from_integer(self.actions.pow(length as u32 - 1).into());
        rows.filter(|row| !total(row).is_zero())
            .map(|row| normalised(&row).iter().map(|x| x * &sequences).collect())
            .unique()
            .collect()
    }

    pub fn psr_rank(&self) -> Vec<usize> {
        (0..self.horizon).map(|t| rank(self.predictions(t, self.horizon))).collect()
    }

    pub fn alpha_per_step(&self, m: usize) -> Vec<Option<Q>> {
        let step = |(t, d): (usize, usize)| {
            Some(self.predictions(t, m)).filter(|states| rank(states.clone()) == d).map(|states| best_alpha(&states, d))
        };
        self.psr_rank().into_iter().enumerate().map(step).collect()
    }

    pub fn gamma_per_step(&self) -> Vec<Option<Q>> {
        (0..self.horizon)
            .map(|t| (0..self.actions).map(|a| gamma(&self.emission(t, a))).min().filter(|_| t > 0 || !self.silent))
            .collect()
    }

    /// Whether, at each of the first `steps` steps, the possible histories that share a window agree.
    fn window_fixes(&self, window: usize, steps: usize, things: impl Fn(usize, &Vector) -> Vec<Vector>) -> bool {
        (0..steps).all(|t| {
            let start = (t + 1).saturating_sub(window);
            let mut found = BTreeMap::new();
            self.seen(t).iter().filter(|(_, law)| !total(law).is_zero()).all(|(history, law)| {
                let key = history[2 * start - usize::from(self.by_action(start))..].to_vec();
                things(t, law).into_iter().all(|thing| *found.entry(key.clone()).or_insert(thing.clone()) == thing)
            })
        })
    }

    pub fn decodable_length(&self) -> Option<usize> {
        let states =
            |_, law: &Vector| law.iter().positions(|p| !p.is_zero()).map(|s| vec![Q::from_integer(s.into())]).collect();
        (1..=self.horizon).find(|&window| self.window_fixes(window, self.horizon, states))
    }

    pub fn predictive_length(&self) -> usize {
        let laws = |t, law: &Vector| vec![(0..self.actions).flat_map(|a| self.moved(t, a, &normalised(law))).collect()];
        (1..).find(|&window| self.window_fixes(window, self.horizon - 1, laws)).unwrap()
    }

    /// The window filter, from the prior that is uniform on all states or on the reachable ones.
    fn filtered(&self, history: &[usize], window: usize, reachable: bool) -> Vector {
        let start = (history.len() / 2 + 1).saturating_sub(window);
        let mut law = self.first().swap_remove(history[0]).1;
        if start > 0 {
            let all = if reachable { self.seen(start) } else { Vec::new() };
            let prior = (0..self.states)
                .map(|s| Q::from_integer((!reachable || all.iter().any(|(_, law)| !law[s].is_zero())).into()))
                .collect_vec();
            law = self.observed(start, history[2 * start - 1], history[2 * start], &prior);
        }
        for t in start..history.len() / 2 {
            law =
                self.observed(t + 1, history[2 * t + 1], history[2 * t + 2], &self.moved(t, history[2 * t + 1], &law));
        }
        normalised(&law)
    }

    fn predicted(&self, history: &[usize], law: Vector, a: usize) -> Vector {
        self.after(&(history.to_vec(), law), a).iter().map(|(_, law)| total(law)).collect()
    }

    /// The belief errors, and the prediction errors.
    pub fn errors(&self, window: usize, reachable: bool) -> [Vec<Q>; 2] {
        let worst = |t: usize, predict: bool| {
            self.best(self.first(), &|(history, law), a| {
                if history.len() / 2 != t || total(law).is_zero() {
                    return Q::zero();
                }
                let both = [normalised(law), self.filtered(history, window, reachable)];
                let [x, y] = both.map(|belief| if predict { self.predicted(history, belief, a) } else { belief });
                distance(&x, &y) * total(law)
            })
        };
        [(0..self.horizon).map(|t| worst(t, false)).collect(), (0..self.horizon - 1).map(|t| worst(t, true)).collect()]
    }

    /// The joint probability of a history and each state in the window MDP.
    fn imagined(&self, history: &[usize], window: usize) -> Vector {
        let mut chance = total(&self.first()[history[0]].1);
        for t in 0..history.len() / 2 {
            if !chance.is_zero() {
                chance *= &self.predicted(
                    &history[..=2 * t],
                    self.filtered(&history[..=2 * t], window, false),
                    history[2 * t + 1],
                )[history[2 * t + 2]];
            }
        }
        if chance.is_zero() {
            vec![chance; self.states]
        } else {
            self.filtered(history, window, false).iter().map(|p| p * &chance).collect()
        }
    }

    /// The window MDP's optimal value, and its largest gap to the POMDP's, with the uniform prior.
    pub fn window_mdp(&self, window: usize) -> [Q; 2] {
        let gap = |sign: Q| {
            self.best(self.first(), &|(history, law), a| {
                (self.reward(history, law, a) - self.reward(history, &self.imagined(history, window), a)) * &sign
            })
        };
        [self.optimum(|(history, _)| self.imagined(history, window)), gap(Q::one()).max(gap(-Q::one()))]
    }

    /// The joint probability of a history and each state.
    fn joint(&self, history: &[usize]) -> Vector {
        let first = self.first().swap_remove(history[0]);
        history[1..].chunks(2).fold(first, |seen, pair| self.after(&seen, pair[0]).swap_remove(pair[1])).1
    }

    /// Over all policies, the largest distance between the two laws of an episode, and between the two values.
    pub fn against(&self, other: &Self) -> [Q; 2] {
        let distance = self.best(self.first(), &|(history, law), _| {
            let is_whole = history.len() / 2 + 1 == self.horizon;
            if is_whole { (total(law) - total(&other.joint(history))).abs() } else { Q::zero() }
        });
        let gap = |sign: Q| {
            self.best(self.first(), &|(history, law), a| {
                (self.reward(history, law, a) - other.reward(history, &other.joint(history), a)) * &sign
            })
        };
        [distance, gap(Q::one()).max(gap(-Q::one()))]
    }

    /// The distance between the two laws of an episode, under a table of whole histories.
    pub fn distance_under(&self, other: &Self, policy: &Value) -> Q {
        let last = (1..self.horizon).fold(self.first(), |layer, _| {
            layer.iter().flat_map(|seen| self.after(seen, self.action(policy, &seen.0))).collect()
        });
        last.iter().map(|(history, law)| (total(law) - total(&other.joint(history))).abs()).sum()
    }

    fn action(&self, policy: &Value, history: &[usize]) -> usize {
        let word = |(i, item): (usize, &usize)| if i == 0 && self.silent { "-".to_owned() } else { item.to_string() };
        policy["steps"][history.len() / 2][history.iter().enumerate().map(word).join(" ")].as_u64().unwrap_or(0)
            as usize
    }

    /// The value of a policy that is a table of whole histories.
    pub fn value_of(&self, policy: &Value) -> Q {
        let (mut layer, mut sum) = (self.first(), Q::zero());
        for t in 0..self.horizon {
            let action = |seen: &Seen| self.action(policy, &seen.0);
            sum += layer.iter().map(|seen| self.reward(&seen.0, &seen.1, action(seen))).sum::<Q>();
            layer =
                layer.iter().filter(|_| t + 1 < self.horizon).flat_map(|seen| self.after(seen, action(seen))).collect();
        }
        sum
    }
}
