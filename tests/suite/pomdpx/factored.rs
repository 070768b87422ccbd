//! Seeded factored models, written as POMDPX and valued by going through all histories.

use itertools::Itertools;
use num_traits::{One, Zero};
use pomcheck::Q;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::collections::BTreeMap;

/// The visible `x` and the hidden `y` before and after a step, the action, and two observations.
const NAMES: [&str; 7] = ["x0", "y0", "x1", "y1", "a", "o", "p"];
const SIZES: [usize; 7] = [2, 3, 2, 3, 2, 2, 2];
const X0: usize = 0;
const Y0: usize = 1;
const X1: usize = 2;
const Y1: usize = 3;
const A: usize = 4;
const O: usize = 5;
const P: usize = 6;

/// A function as a full table, and as the text that should give it.
struct Function {
    variables: Vec<usize>,
    cells: BTreeMap<Vec<usize>, Q>,
    text: String,
}

fn combinations(variables: &[usize]) -> Vec<Vec<usize>> {
    variables.iter().map(|&v| 0..SIZES[v]).multi_cartesian_product().collect()
}

fn law(size: usize, rng: &mut ChaCha8Rng) -> Vec<Q> {
    let mut weights = (0..size).map(|_| rng.random_range(0..3)).collect_vec();
    weights[rng.random_range(0..size)] += 1;
    weights.iter().map(|&weight| Q::new(weight.into(), weights.iter().sum::<i32>().into())).collect()
}

impl Function {
    /// The law of `own`, or else a reward. Later entries replace parts of the first, which gives every cell.
    fn random(own: Option<usize>, possible_parents: &[usize], rng: &mut ChaCha8Rng) -> Self {
        let parents = possible_parents.iter().copied().filter(|_| rng.random_bool(0.7)).collect_vec();
        let variables = parents.iter().copied().chain(own).collect_vec();
        let mut function = Self { variables, cells: BTreeMap::new(), text: String::new() };
        for entry in 0..4 {
            let mut word = |&parent: &usize| match rng.random_range(0..if entry == 0 { 2 } else { 4 }) {
                0 => "-".to_owned(),
                1 => "*".to_owned(),
                _ => format!("v{}", rng.random_range(0..SIZES[parent])),
            };
            let words = parents.iter().map(&mut word).collect_vec();
            let rows = parents.iter().zip(&words).filter(|(_, word)| *word == "-").map(|(&v, _)| SIZES[v]).product();
            let Some(own) = own else {
                let rewards = (0..rows).map(|_| Q::from_integer(rng.random_range(-3..4).into())).collect();
                function.enter(&words, "ValueTable", rewards);
                continue;
            };
            let laws = (0..rows).map(|_| law(SIZES[own], rng)).collect_vec();
            if rng.random_bool(0.5) {
                function.enter(&[words, vec!["-".to_owned()]].concat(), "ProbTable", laws.concat());
                continue;
            }
            for value in 0..SIZES[own] {
                let column = laws.iter().map(|law| law[value].clone()).collect();
                function.enter(&[words.clone(), vec![format!("v{value}")]].concat(), "ProbTable", column);
            }
        }
        let (tag, name) = own.map_or(("Func", "r"), |own| ("CondProb", NAMES[own]));
        let parents = if parents.is_empty() { "null".to_owned() } else { parents.iter().map(|&v| NAMES[v]).join(" ") };
        let entries = function.text;
        function.text =
            format!("<{tag}><Var>{name}</Var><Parent>{parents}</Parent><Parameter>{entries}</Parameter></{tag}>");
        function
    }

    fn enter(&mut self, words: &[String], tag: &str, numbers: Vec<Q>) {
        let (instance, table) = (words.join(" "), numbers.iter().join(" "));
        self.text += &format!("<Entry><Instance>{instance}</Instance><{tag}>{table}</{tag}></Entry>\n");
        for cell in combinations(&self.variables) {
            let parts = || itertools::izip!(words, &cell, &self.variables);
            if parts().all(|(word, value, _)| word == "*" || word == "-" || *word == format!("v{value}")) {
                let place =
                    parts().filter(|(word, ..)| *word == "-").fold(0, |at, (_, value, &v)| at * SIZES[v] + value);
                self.cells.insert(cell, numbers[place].clone());
            }
        }
    }

    fn at(&self, values: &[usize; 7]) -> &Q {
        &self.cells[&self.variables.iter().map(|&v| values[v]).collect_vec()]
    }
}

struct Factored {
    initial: [Function; 2],
    transition: [Function; 2],
    emission: [Function; 2],
    rewards: [Function; 2],
}

impl Factored {
    fn random(rng: &mut ChaCha8Rng) -> Self {
        let mut function = |own, parents: &[usize]| Function::random(own, parents, rng);
        Self {
            initial: [function(Some(Y0), &[X0]), function(Some(X0), &[])],
            transition: [function(Some(Y1), &[Y0, X1, A, X0]), function(Some(X1), &[A, X0, Y0])],
            emission: [function(Some(P), &[Y1, A, O]), function(Some(O), &[A, X1, Y1])],
            rewards: [function(None, &[A, X0, Y0]), function(None, &[Y1, A, P, X0])],
        }
    }

    fn text(&self) -> String {
        let values = |v: usize| format!("<ValueEnum>{}</ValueEnum>", (0..SIZES[v]).map(|i| format!("v{i}")).join(" "));
        let section = |tag, [first, second]: &[Function; 2]| format!("<{tag}>{}{}</{tag}>", first.text, second.text);
        let parts = [
            "<pomdpx><Discount>0.5</Discount><Variable><RewardVar vname='r'/>".to_owned(),
            format!("<StateVar vnamePrev='y0' vnameCurr='y1'>{}</StateVar>", values(Y0)),
            format!("<StateVar vnamePrev='x0' vnameCurr='x1' fullyObs='true'>{}</StateVar>", values(X0)),
            format!("<ObsVar vname='o'>{}</ObsVar><ObsVar vname='p'>{}</ObsVar>", values(O), values(P)),
            format!("<ActionVar vname='a'>{}</ActionVar></Variable>", values(A)),
            section("RewardFunction", &self.rewards),
            section("InitialStateBelief", &self.initial),
            section("StateTransitionFunction", &self.transition),
            section("ObsFunction", &self.emission),
        ];
        parts.join("\n") + "</pomdpx>"
    }

    fn value(&self, horizon: usize) -> Q {
        let weight = |x, y| self.initial.iter().map(|factor| factor.at(&[x, y, 0, 0, 0, 0, 0])).product();
        (0..SIZES[X0]).map(|x| self.best(x, &(0..SIZES[Y0]).map(|y| weight(x, y)).collect_vec(), horizon)).sum()
    }

    /// The best reward to come, weighted by the probability of the history and each value of `y`.
    fn best(&self, x: usize, weights: &[Q], steps: usize) -> Q {
        if steps == 0 || weights.iter().all(Q::is_zero) {
            return Q::zero();
        }
        let worth = |a| {
            let mut total = Q::zero();
            for seen in combinations(&[X1, O, P]) {
                let mut next = vec![Q::zero(); SIZES[Y1]];
                for (y, y1) in itertools::iproduct!(0..SIZES[Y0], 0..SIZES[Y1]) {
                    let values = [x, y, seen[0], y1, a, seen[1], seen[2]];
                    let factors = self.transition.iter().chain(&self.emission);
                    let chance = factors.map(|factor| factor.at(&values)).product::<Q>() * &weights[y];
                    total += self.rewards.iter().map(|reward| reward.at(&values)).sum::<Q>() * &chance;
                    next[y1] += chance;
                }
                total += self.best(seen[0], &next, steps - 1) / (Q::one() + Q::one());
            }
            total
        };
        (0..SIZES[A]).map(worth).max().unwrap()
    }
}

#[test]
fn the_flat_model_has_the_value_of_the_factored_one() {
    let mut random_starts = 0;
    for seed in 0..40 {
        let model = Factored::random(&mut ChaCha8Rng::seed_from_u64(seed));
        let (text, horizon) = (model.text(), if seed < 4 { 3 } else { 2 });
        assert_eq!(super::value(&text, horizon), model.value(horizon), "seed {seed}");
        random_starts += super::loaded(&text).warnings.len();
    }
    assert!((1..40).contains(&random_starts));
}
