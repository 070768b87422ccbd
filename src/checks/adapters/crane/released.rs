//! The instances of the first release's witness files, as values for the statements that are now lemma text.

use super::given::{all_tests, changes, regular, two_pomdps};
use crate::base::budget::Budget;
use crate::checks::adapters::values::vector;
use crate::checks::harness::{Case, Checked, Instance, Migrated, Values, ensure, instance, read_instance, require};
use crate::checks::papers::crane::latent_mdp::Mixture;
use crate::checks::papers::crane::linear::Product;
use crate::exact::{Q, count, q};
use crate::format::json::Node;
use crate::lemma::evaluate::Value;
use crate::lemma::numbers::{Array, Number};
use crate::model::{Model, Pomdp};
use itertools::{Itertools, iproduct};
use num_traits::{One, Signed, Zero};

fn matrix(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> Q) -> Value {
    Value::matrix(Array::from_fn(rows, columns, |i, j| Number::from(&entry(i, j))))
}

instance! {
    struct Pair {
        model: Pomdp,
        other: Pomdp,
        /// Added to the entries of `other`, over and over: its start law, emissions and transitions.
        shift: Option<Vec<Q>>,
    }
}

impl Instance for Pair {
    fn validate(&self) -> Result<(), String> {
        Model::from(self.model.clone()).same_interface(&self.other.clone().into())
    }
}

pub fn pair(node: Node, _: &Budget) -> Migrated {
    let Pair { model, other, shift } = read_instance(node)?;
    Ok(two_pomdps(&model, &other, &shift.unwrap_or_default()).map(Vec::from))
}

pub fn valid_pair(node: Node, _: &Budget) -> Migrated {
    let Pair { model, other, shift } = read_instance(node)?;
    Ok(require(shift.is_none(), "both models must be valid")
        .and_then(|()| two_pomdps(&model, &other, &[]))
        .map(Vec::from))
}

instance! {
    struct Rounding {
        model: Pomdp,
        epsilon: Q,
    }
}

impl Instance for Rounding {
    fn validate(&self) -> Result<(), String> {
        ensure(self.epsilon.is_positive() && self.epsilon <= q(2, 1), "`epsilon` must be above 0 and at most 2")
    }
}

pub fn rounding(node: Node, _: &Budget) -> Migrated {
    let Rounding { model, epsilon } = read_instance(node)?;
    Ok(Ok(vec![Values::new().with_model("M", model).with("epsilon", Number::from(&epsilon))]))
}

instance! {
    /// A system, and a direction in which to move its parameters.
    struct Shifted {
        case: Case,
        /// A pattern for `q_0`, and then one for each step's operators.
        shift: Vec<Vec<Q>>,
        /// What multiplies the patterns. For Lemma 11 it is ε₁ over `U_A`, and the radius follows.
        scale: Q,
    }
}

impl Instance for Shifted {
    fn validate(&self) -> Result<(), String> {
        ensure(self.shift.iter().flatten().all(|x| x.abs() <= Q::one()), "the entries of `shift` must be in [-1, 1]")?;
        ensure(self.scale.is_positive(), "`scale` must be positive")?;
        self.case.validate()
    }
}

impl Shifted {
    fn corner(&self, budget: &Budget) -> Checked<Values> {
        let analysis = self.case.analysis(budget);
        let epsilon = &self.scale * analysis.tests()?.most_action_sequences(analysis.form()?);
        let values = regular(&analysis)?.with("epsilon", Number::from(&epsilon));
        Ok(values.with("x", vector(&changes(&analysis, &self.shift)?.concat())))
    }

    fn shifted(&self, budget: &Budget) -> Checked<Values> {
        let analysis = self.case.analysis(budget);
        let scaled = changes(&analysis, &self.shift)?.concat().iter().map(|x| x * &self.scale).collect_vec();
        Ok(regular(&analysis)?.with("x", vector(&scaled)))
    }

    /// At a silent step, the changes end after those of observation 0.
    fn unprojected(&self, budget: &Budget) -> Checked<Values> {
        let analysis = self.case.analysis(budget);
        let (model, mut values) = (analysis.model(), regular(&analysis)?);
        let (tests, changes) = (all_tests(&analysis)?, changes(&analysis, &self.shift)?);
        for (h, o, a) in iproduct!(1..model.horizon(), 0..model.observations(), 0..model.actions()) {
            let (height, width) = (tests[h].len(), tests[h - 1].len());
            let first = (o * model.actions() + a) * height * width;
            let entry = |u, v| changes[h].get(first + v * height + u).map_or_else(Q::zero, |x| x * &self.scale);
            values = values.with(format!("X({h}, {o}, {a})"), matrix(height, width, entry));
        }
        Ok(values)
    }
}

pub fn corner(node: Node, budget: &Budget) -> Migrated {
    read_instance(node).map(|own: Shifted| own.corner(budget).map(Vec::from))
}

pub fn shifted(node: Node, budget: &Budget) -> Migrated {
    read_instance(node).map(|own: Shifted| own.shifted(budget).map(Vec::from))
}

pub fn unprojected(node: Node, budget: &Budget) -> Migrated {
    read_instance(node).map(|own: Shifted| own.unprojected(budget).map(Vec::from))
}

instance! {
    /// One step's transitions in each member of a class: φ by rows, times ψ by columns.
    struct LowRank {
        members: Vec<Product>,
    }
}

impl Instance for LowRank {
    fn validate(&self) -> Result<(), String> {
        ensure((1..=20).contains(&self.members.len()), "a class needs 1 to 20 members")?;
        self.members.iter().try_for_each(|member| member.validate(2))?;
        let shapes =
            |member: &Product| member.factors.iter().map(|table| (table.rows.len(), table.width)).collect_vec();
        ensure(self.members.iter().map(shapes).all_equal(), "the members' features must have the same shapes")
    }
}

pub fn low_rank(node: Node, _: &Budget) -> Migrated {
    let LowRank { members } = read_instance(node)?;
    let (phi, psi) = (&members[0].factors[0], &members[0].factors[1]);
    let sizes = [("n", members.len()), ("N", phi.rows.len()), ("d", phi.width), ("S", psi.width), ("c", 1), ("s", 1)];
    let mut values = sizes.into_iter().fold(Values::new(), |all, (name, size)| all.with(name, size));
    for (i, member) in members.iter().enumerate() {
        for (factor, [law, rest]) in member.factors.iter().zip([["P", "X"], ["Q", "Y"]]) {
            let (height, uniform) = (factor.rows.len(), count(factor.width).recip());
            values = values.with(format!("{law}({i})"), matrix(height, factor.width, |_, _| uniform.clone()));
            values =
                values.with(format!("{rest}({i})"), matrix(height, factor.width, |r, k| factor.get(r, k) - &uniform));
        }
    }
    Ok(Ok(vec![values]))
}

instance! {
    struct Round {
        w: Vec<Vec<Q>>,
        x: Vec<Vec<Q>>,
    }
}

instance! {
    struct Rounds {
        dimension: usize,
        rounds: Vec<Round>,
    }
}

impl Instance for Rounds {
    fn validate(&self) -> Result<(), String> {
        let vectors = self.rounds.iter().flat_map(|round| round.w.iter().chain(&round.x)).collect_vec();
        ensure((1..=64).contains(&self.dimension), "`dimension` must be from 1 to 64")?;
        ensure(self.rounds.len() <= 500 && vectors.len() <= 2_000, "at most 500 rounds and 2,000 vectors are allowed")?;
        ensure(vectors.iter().all(|vector| vector.len() == self.dimension), "every vector needs `dimension` entries")
    }
}

/// Zero vectors, which change neither side, make the rounds equally long.
pub fn rounds(node: Node, _: &Budget) -> Migrated {
    let Rounds { dimension, rounds } = read_instance(node)?;
    let longest = |count: fn(&Round) -> usize| rounds.iter().map(count).fold(1, usize::max);
    let (n_w, n_x) = (longest(|round| round.w.len()), longest(|round| round.x.len()));
    let padded =
        |vectors: &[Vec<Q>], n| matrix(n, dimension, |i, j| vectors.get(i).map_or_else(Q::zero, |own| own[j].clone()));
    let mut values = Values::new().with("d", dimension).with("T", rounds.len()).with("n_w", n_w).with("n_x", n_x);
    for (t, Round { w, x }) in (1..).zip(&rounds) {
        values = values.with(format!("W({t})"), padded(w, n_w)).with(format!("X({t})"), padded(x, n_x));
    }
    Ok(Ok(vec![values]))
}

instance! {
    struct Secret {
        p: Q,
        actions: usize,
        secret: Vec<usize>,
    }
}

impl Instance for Secret {
    fn validate(&self) -> Result<(), String> {
        ensure(self.p.is_positive() && self.p <= Q::one(), "`p` must be above 0 and at most 1")?;
        ensure((1..=50).contains(&self.actions) && self.secret.len() < 50, "a lock has 1 to 50 actions and steps")?;
        ensure(self.secret.iter().all(|a| *a < self.actions), "`secret` has an action that the lock lacks")
    }
}

pub fn secret(node: Node, _: &Budget) -> Migrated {
    let Secret { p, actions, secret } = read_instance(node)?;
    let values = Values::new().with("p", Number::from(&p)).with("A", actions).with("H", secret.len() + 1);
    Ok(Ok(vec![(1..).zip(secret).fold(values, |all, (h, key)| all.with(format!("key({h})"), key))]))
}

instance! {
    struct Clock {
        /// cos θ.
        cosine: Q,
        decay: Q,
        horizon: usize,
    }
}

impl Instance for Clock {
    fn validate(&self) -> Result<(), String> {
        ensure(self.cosine.abs() <= Q::one(), "`cosine` must be from -1 to 1")?;
        ensure(self.decay.is_positive() && self.decay <= q(1, 2), "`decay` must be above 0 and at most 1/2")?;
        ensure((2..=10).contains(&self.horizon), "`horizon` must be from 2 to 10")
    }
}

pub fn clock(node: Node, _: &Budget) -> Migrated {
    let Clock { cosine, decay, horizon } = read_instance(node)?;
    Ok(Ok(vec![Values::new().with("c", Number::from(&cosine)).with("rho", Number::from(&decay)).with("H", horizon)]))
}

pub fn mixture(node: Node, _: &Budget) -> Migrated {
    let mixture: Mixture = read_instance(node)?;
    let (members, actions) = (mixture.mdps.len(), mixture.mdps[0].len());
    let mut values =
        Values::new().with("K", members).with("S", mixture.states()).with("A", actions).with("l", mixture.length);
    for (k, a) in iproduct!(0..members, 0..actions) {
        values = values.with(format!("T({k}, {a})"), Value::matrix(Array::of_table(&mixture.mdps[k][a])));
    }
    Ok(Ok(vec![values]))
}
