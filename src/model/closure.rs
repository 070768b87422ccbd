//! The spans of all histories and of all tests, step by step, in polynomial time.

use crate::base::budget::{Budget, Decided};
use crate::exact::Z;
use crate::exact::modular::{Echelon, Field};
use crate::exact::span::{Lifting, Subspace};
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::model::{ObservableForm, Operators, Pomdp, Readout, Trace};
use itertools::{Itertools, iproduct};
use std::cell::OnceCell;
use std::sync::Arc;

/// With more candidates than this for each coordinate, the relations among them are not looked for.
const MOST_CANDIDATES_PER_COORDINATE: usize = 4;

type Member = (Trace, Sparse<Z>);

/// Histories or tests whose vectors are a basis of the span of all. Each is scaled to be primitive.
#[derive(Debug)]
pub struct Basis {
    pub members: Vec<Member>,
    /// Another basis of the span, with shorter numbers where there is one.
    pub short: Vec<Sparse<Z>>,
    pub width: usize,
}

/// Histories grow at their end; tests grow at their start.
#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

impl Basis {
    fn of_independent(members: Vec<Member>, width: usize) -> Self {
        Self { short: members.iter().map(|(_, vector)| vector.clone()).collect(), members, width }
    }

    pub fn dimension(&self) -> usize {
        self.members.len()
    }

    /// The span of the seeds.
    pub fn of(seeds: Vec<Member>, width: usize, budget: &Budget) -> Decided<Self> {
        Candidates { seeds: &seeds, images: None, width, pairing: None }.basis(budget)
    }

    /// The span of the tests of one observation.
    pub fn of_observations(readout: &Readout, budget: &Budget) -> Decided<Self> {
        Self::of(single_observations(readout), readout.width, budget)
    }

    /// The span of the histories one step longer.
    pub fn forward(&self, step: &Operators, budget: &Budget) -> Decided<Self> {
        Candidates::longer(self, step, Direction::Forward, &[]).basis(budget)
    }

    /// Independent histories one step longer. They are chosen modulo a prime and not proved to span.
    pub fn forward_unproved(&self, step: &Operators, budget: &Budget) -> Decided<Self> {
        let (members, _) = Candidates::longer(self, step, Direction::Forward, &[]).choose(Field::first(), budget)?;
        Ok(Self::of_independent(members, step.dimensions[1]))
    }

    /// The span of the seeds and of the tests that begin one step earlier.
    pub fn backward(&self, step: &Operators, seeds: &[Member], budget: &Budget) -> Decided<Self> {
        Candidates::longer(self, step, Direction::Backward, seeds).basis(budget)
    }

    /// Histories one step longer, whose values on `tests` are a basis of the values of all such.
    pub fn forward_on(&self, step: &Operators, tests: &Self, budget: &Budget) -> Decided<Self> {
        let pairing = Some(tests.pairing());
        Candidates { pairing, ..Candidates::longer(self, step, Direction::Forward, &[]) }.basis(budget)
    }

    /// Seeds and tests that begin one step earlier, whose values on `histories` are a basis of the values of all such.
    pub fn backward_on(&self, step: &Operators, seeds: &[Member], histories: &Self, budget: &Budget) -> Decided<Self> {
        let pairing = Some(histories.pairing());
        Candidates { pairing, ..Candidates::longer(self, step, Direction::Backward, seeds) }.basis(budget)
    }

    /// The earliest members whose values on `other` are a basis of the values of all.
    pub fn on(&self, other: &Self, budget: &Budget) -> Decided<Self> {
        Candidates { seeds: &self.members, images: None, width: self.width, pairing: Some(other.pairing()) }
            .basis(budget)
    }

    /// It takes a vector to its inner products with a basis of this span.
    fn pairing(&self) -> Matrix<Z> {
        Matrix::from_columns(&self.short, self.width)
    }
}

/// The vectors among which a basis is chosen: some seeds, and the images of a span under one step.
struct Candidates<'a> {
    seeds: &'a [Member],
    images: Option<(&'a Basis, &'a Operators, Direction)>,
    width: usize,
    /// If there is one, vectors are compared by their images under it. Otherwise they are their own *values*.
    pairing: Option<Matrix<Z>>,
}

impl<'a> Candidates<'a> {
    fn longer(source: &'a Basis, step: &'a Operators, direction: Direction, seeds: &'a [Member]) -> Self {
        let width = step.dimensions[usize::from(matches!(direction, Direction::Forward))];
        Self { seeds, images: Some((source, step, direction)), width, pairing: None }
    }

    fn count(&self) -> usize {
        self.seeds.len() + self.images.map_or(0, |(source, step, _)| source.dimension() * step.maps.len())
    }

    fn values_width(&self) -> usize {
        self.pairing.as_ref().map_or(self.width, |pairing| pairing.width)
    }

    fn values(&self, vector: &[(usize, Z)]) -> Sparse<Z> {
        self.pairing.as_ref().map_or_else(|| vector.to_vec(), |pairing| pairing.apply(vector))
    }

    /// A basis is chosen modulo a prime, and then shown in integers to span every candidate.
    fn basis(&self, budget: &Budget) -> Decided<Basis> {
        for field in Field::all() {
            let (members, nonzero) = self.choose(field, budget)?;
            let mut basis = Basis::of_independent(members, self.width);
            if basis.dimension() == self.width {
                basis.short = (0..self.width).map(|i| vec![(i, Z::from(1))]).collect();
            }
            if basis.dimension() == self.values_width().min(self.count())
                || self.prove(&mut basis, nonzero, field, budget)?
            {
                return Ok(basis);
            }
        }
        unreachable!("only finitely many primes divide a minor")
    }

    /// The earliest candidates that are independent modulo a prime, and how many of those tried are not zero there.
    fn choose(&self, field: Field, budget: &Budget) -> Decided<(Vec<Member>, usize)> {
        let (mut echelon, mut members, mut nonzero) = (Echelon::new(field, self.values_width()), Vec::new(), 0);
        let pairing = self.pairing.as_ref().map(|pairing| field.matrix(pairing));
        let mut is_new = |residue: Sparse<u64>| {
            let values = pairing.as_ref().map(|pairing| field.apply(&residue, pairing)).unwrap_or(residue);
            nonzero += usize::from(!values.is_empty());
            budget.check().map(|()| echelon.insert(&values))
        };
        for (trace, vector) in self.seeds {
            if members.len() < self.values_width() && is_new(field.vector(vector))? {
                members.push((trace.clone(), sparse::primitive(vector.clone())));
            }
        }
        if let Some((source, step, direction)) = self.images {
            let maps = direction.maps(step);
            let residues = vec![OnceCell::new(); maps.len()];
            'sources: for (trace, vector) in &source.members {
                let residue = field.vector(vector);
                for ((label, map), modular) in maps.iter().zip(&residues) {
                    if members.len() == self.values_width() {
                        break 'sources;
                    }
                    if is_new(field.apply(&residue, modular.get_or_init(|| field.matrix(map))))? {
                        let longer = match direction {
                            Direction::Forward => trace.then(label),
                            Direction::Backward => Trace(label.to_vec()).then(&trace.0),
                        };
                        members.push((longer, sparse::primitive(map.apply(vector))));
                    }
                }
            }
        }
        Ok((members, nonzero))
    }

    /// Whether the basis spans every candidate. If its reduced form is found and is shorter, the basis keeps that.
    ///
    /// There are two proofs: by the reduced form of the span, and by the relations among the candidates. Either can
    /// have far longer numbers than the other. The first goes alone while it may give a shorter basis, and then they race.
    fn prove(&self, basis: &mut Basis, nonzero: usize, field: Field, budget: &Budget) -> Decided<bool> {
        let values = basis.members.iter().map(|(_, vector)| budget.check().map(|()| self.values(vector)));
        let (values, width) = (values.collect::<Decided<Vec<_>>>()?, self.values_width());
        let longest = values.iter().flatten().map(|(_, x)| x.bits()).max().unwrap_or(0);
        let is_alone = |reduced: &Lifting| {
            nonzero > MOST_CANDIDATES_PER_COORDINATE * width || reduced.precision() <= 2 * longest + 64
        };
        let mut reduced = Lifting::new(values.iter().collect(), width, field);
        let mut span = None;
        while span.is_none() && is_alone(&reduced) {
            span = reduced.advance(budget)?;
        }
        if span.is_none() {
            // The rank of the candidates is that of their coordinates, whose reduced form holds the relations.
            let by_coordinate = Matrix::from_rows(self.all_values(budget)?, width).transposed();
            let rows = by_coordinate.rows.iter().map(|(_, row)| row);
            let (mut echelon, mut chosen) = (Echelon::new(field, by_coordinate.width), Vec::new());
            for row in rows.clone() {
                budget.check()?;
                if chosen.len() < values.len() && echelon.insert(&field.vector(row)) {
                    chosen.push(row);
                }
            }
            let mut relations = Lifting::new(chosen, by_coordinate.width, field);
            while span.is_none() {
                if reduced.work() < relations.work() {
                    span = reduced.advance(budget)?;
                } else if let Some(found) = relations.advance(budget)? {
                    return found.holds_all(rows, budget);
                }
            }
        }
        let span = span.expect("the loops end with a span");
        if self.pairing.is_none() {
            basis.short = span.shorter_than(&values);
        }
        self.lie_in(&span, budget)
    }

    /// Nonzero values that span those of all candidates.
    fn all_values(&self, budget: &Budget) -> Decided<Vec<Sparse<Z>>> {
        let mut all = self.seeds.iter().map(|(_, vector)| self.values(vector)).collect_vec();
        if let Some((source, step, direction)) = self.images {
            for (vector, (_, map)) in iproduct!(&source.short, direction.maps(step)) {
                budget.check()?;
                all.push(self.values(&map.apply(vector)));
            }
        }
        all.retain(|values| !values.is_empty());
        Ok(all)
    }

    /// Whether the values of every candidate lie in `span`. Images are tested on their source's basis, or on the
    /// span's normals if they are fewer.
    fn lie_in(&self, span: &Subspace, budget: &Budget) -> Decided<bool> {
        let mut normals = span.annihilator();
        if let Some(back) = self.pairing.as_ref().map(Matrix::transposed) {
            normals = normals.iter().map(|normal| budget.check().map(|()| back.apply(normal))).try_collect()?;
        }
        let by_normal = Matrix::from_columns(&normals, self.width);
        for (_, seed) in self.seeds {
            budget.check()?;
            if !by_normal.apply(seed).is_empty() {
                return Ok(false);
            }
        }
        let Some((source, step, direction)) = self.images else { return Ok(true) };
        let (vectors, maps, others) = match normals.len() < source.short.len() {
            true => (&normals, direction.reversed().maps(step), source.pairing()),
            false => (&source.short, direction.maps(step), by_normal),
        };
        for (vector, (_, map)) in iproduct!(vectors, maps) {
            budget.check()?;
            if !others.apply(&map.apply(vector)).is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Direction {
    /// The matrices that go this way.
    fn maps(self, step: &Operators) -> &[([usize; 2], Matrix<Z>)] {
        match self {
            Self::Forward => &step.maps,
            Self::Backward => step.transposed(),
        }
    }

    fn reversed(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }
}

pub fn single_observations(readout: &Readout) -> Vec<(Trace, Sparse<Z>)> {
    readout.observations.iter().map(|(o, function)| (Trace(vec![*o]), function.clone())).collect()
}

fn follow(first: Basis, steps: &[Arc<Operators>], budget: &Budget) -> Decided<Vec<Basis>> {
    let mut bases = vec![first];
    for step in steps {
        bases.push(bases[bases.len() - 1].forward(step, budget)?);
    }
    Ok(bases)
}

/// The empty history.
pub fn start(form: &ObservableForm, budget: &Budget) -> Decided<Basis> {
    Basis::of(vec![(Trace::default(), form.start.clone())], form.width(0), budget)
}

/// For each level, the histories that end in an action.
pub fn histories(form: &ObservableForm, budget: &Budget) -> Decided<Vec<Basis>> {
    follow(start(form, budget)?, &form.steps, budget)
}

/// For the first step and each update after it, the histories that end in an observation.
pub fn beliefs(model: &Pomdp, updates: &[Arc<Operators>], budget: &Budget) -> Decided<Vec<Basis>> {
    let first =
        model.first_observations().into_iter().map(|(o, joint)| (Trace(vec![o]), sparse::clear_denominators(&joint).0));
    follow(Basis::of(first.collect(), model.states.len(), budget)?, updates, budget)
}

/// For each level, the tests that end within the horizon, short ones first.
pub fn tests(form: &ObservableForm, budget: &Budget) -> Decided<Vec<Basis>> {
    let mut bases = vec![Basis::of_observations(&form.readouts[form.levels() - 1], budget)?];
    for (step, readout) in form.steps.iter().zip(&form.readouts).rev() {
        bases.push(bases[bases.len() - 1].backward(step, &single_observations(readout), budget)?);
    }
    bases.reverse();
    Ok(bases)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seeds(rows: impl IntoIterator<Item = Vec<Z>>) -> Vec<Member> {
        rows.into_iter().enumerate().map(|(i, row)| (Trace(vec![i]), sparse::from_dense(row))).collect()
    }

    #[test]
    fn a_dependence_modulo_a_prime_is_not_believed_by_either_proof() {
        let (prime, all) = (Z::from(Field::first().0), Budget::unlimited());
        // Short rows have a short reduced form. For long ones the relations are found first.
        for power in [1, 150] {
            let row = |base: u32| (0..8).map(|j| Z::from(base + j * j).pow(power) + j).collect_vec();
            let near = |shift: Z| {
                let mut sum = row(2).into_iter().zip(row(3)).map(|(x, y)| x + y).collect_vec();
                sum[7] += shift;
                Basis::of(seeds([row(2), row(3), row(11), sum]), 8, &all).unwrap().dimension()
            };
            let others = Basis::of(seeds([row(2), row(3), row(11)]), 8, &all).unwrap().dimension();
            assert_eq!([near(0.into()), near(prime.clone())], [others, others + 1], "{power}");
        }
    }

    #[test]
    fn values_on_another_span_decide_what_is_independent() {
        let (prime, all) = (Field::first().0 as i64, Budget::unlimited());
        let basis = |rows: &[&[i64]]| Basis::of(seeds(crate::exact::testing::integers(rows)), 3, &all).unwrap();
        let tests = basis(&[&[1, 0, 0], &[0, 1, 0]]);
        let rank = |second| basis(&[&[1, 1, 0], &[1, second, 1]]).on(&tests, &all).unwrap().dimension();
        assert_eq!([1, 2, 1 + prime].map(rank), [1, 2, 2]);
    }
}
