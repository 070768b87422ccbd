//! Proves that a number made with roots, logarithms and exponentials is a fraction, such as
//! `sqrt(6) - sqrt(2) * sqrt(3)` or `ln(8) / ln(2)`. No enclosure can show that.
//!
//! The number is multiplied out into a sum of products of powers, with every integer under a root or
//! logarithm split into coprime factors. Each step is an identity, so an answer is always right.

use super::real::{Real, Recipe};
use super::{MOST_BITS, Meter, Number};
use crate::exact::{Q, Z, gcd};
use num_integer::Integer;
use num_traits::{One, Pow, Signed, ToPrimitive, Zero};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Products of two terms for one proof.
const MOST_WORK: usize = 20_000;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Atom {
    /// One of the coprime factors. Its exponent stays between 0 and 1.
    Factor(Z),
    LnFactor(Z),
    Exp(Product),
    Ln(Sum),
    /// Its exponent stays below 1.
    Bracket(Sum),
    /// Of a polynomial, by its place among the nonzero roots from the largest down.
    Root(Vec<Q>, usize),
    /// By its place among those met.
    Opaque(usize),
}

/// Atoms with their exponents.
type Product = BTreeMap<Atom, Q>;
/// Products with their coefficients.
type Sum = BTreeMap<Product, Q>;

pub fn rational(x: &Number, meter: &Meter) -> Option<Q> {
    let mut prover = Prover { factors: Vec::new(), has_split: false, opaque: Vec::new(), work: 0, meter };
    loop {
        prover.has_split = false;
        let sum = prover.expand(x)?;
        if !prover.has_split {
            return prover.constant(sum);
        }
    }
}

fn add<K: Ord>(mut all: BTreeMap<K, Q>, more: impl IntoIterator<Item = (K, Q)>) -> BTreeMap<K, Q> {
    for (key, x) in more {
        let sum = all.remove(&key).map_or_else(|| x.clone(), |known| known + &x);
        all.extend((!sum.is_zero()).then_some((key, sum)));
    }
    all
}

/// What a copy of it costs beyond that of a short product of plain atoms.
fn bulk(product: &Product) -> usize {
    let of_atom = |atom: &Atom| match atom {
        Atom::Exp(inner) => 1 + bulk(inner),
        Atom::Ln(sum) | Atom::Bracket(sum) => sum.keys().map(|inner| 1 + bulk(inner)).sum(),
        Atom::Root(polynomial, _) => polynomial.len() / 8,
        Atom::Factor(_) | Atom::LnFactor(_) | Atom::Opaque(_) => 0,
    };
    product.len() / 8 + product.keys().map(of_atom).sum::<usize>()
}

fn number(x: Q) -> Sum {
    add(Sum::new(), [(Product::new(), x)])
}

fn atom(atom: Atom, coefficient: Q) -> (Product, Q) {
    ([(atom, Q::one())].into(), coefficient)
}

/// The one term of a sum, if it is known to be positive in every factor.
fn positive_term(sum: &Sum) -> Option<(&Product, &Q)> {
    let is_positive = |atom: &Atom| matches!(atom, Atom::Factor(_) | Atom::LnFactor(_) | Atom::Exp(_));
    sum.first_key_value().filter(|(product, c)| sum.len() == 1 && c.is_positive() && product.keys().all(is_positive))
}

fn whole_power(base: &Q, exponent: &Z) -> Option<Q> {
    let exponent = exponent.to_i32()?;
    let bits = base.numer().bits().max(base.denom().bits()) - 1;
    (bits * u64::from(exponent.unsigned_abs()) <= MOST_BITS).then(|| Pow::pow(base, exponent))
}

struct Prover<'a> {
    /// Pairwise coprime, and none a square, cube or fifth power.
    factors: Vec<Z>,
    /// A factor that was in use has been split, so the expansion must start again.
    has_split: bool,
    opaque: Vec<Arc<Real>>,
    work: usize,
    meter: &'a Meter,
}

impl Prover<'_> {
    fn spend(&mut self) -> Option<()> {
        self.spend_times(1)
    }

    fn spend_times(&mut self, times: usize) -> Option<()> {
        self.work += times;
        (self.work <= MOST_WORK && self.meter.charge(4 * times).is_ok()).then_some(())
    }

    fn admit(&mut self, n: &Z) -> Option<()> {
        let mut waiting = vec![n.clone()];
        while let Some(mut n) = waiting.pop() {
            self.spend()?;
            let words = n.bits() as usize / 64;
            self.meter.charge((1 + self.factors.len()) * words * words / 8).ok()?;
            self.factors.iter().for_each(|factor| _ = divide_out(&mut n, factor));
            if n.is_one() {
                continue;
            }
            if let Some(at) = self.factors.iter().position(|factor| !gcd(factor, &n).is_one()) {
                let factor = self.factors.swap_remove(at);
                let common = gcd(&factor, &n);
                waiting.extend([factor / &common, n / &common, common]);
                self.has_split = true;
            } else if let Some(root) =
                [2, 3, 5].iter().find_map(|&k| Some(n.nth_root(k)).filter(|root| Pow::pow(root, k) == n))
            {
                waiting.push(root);
            } else {
                self.factors.push(n);
            }
        }
        Some(())
    }

    /// A positive term as powers of atoms alone, its coefficient included.
    fn powers(&mut self, (product, coefficient): (&Product, &Q)) -> Option<Product> {
        self.admit(coefficient.numer())?;
        self.admit(coefficient.denom())?;
        let (mut top, mut bottom) = (coefficient.numer().clone(), coefficient.denom().clone());
        let exponent = |factor: &Z| {
            let times = divide_out(&mut top, factor) - divide_out(&mut bottom, factor);
            (Atom::Factor(factor.clone()), Q::from_integer(times.into()))
        };
        let powers = add(product.clone(), self.factors.iter().map(exponent));
        (top.is_one() && bottom.is_one()).then_some(powers)
    }

    /// A term in normal form: whole powers of factors and brackets are multiplied out.
    fn term(&mut self, powers: Product, mut coefficient: Q) -> Option<Sum> {
        self.spend_times(1 + bulk(&powers) / 2)?;
        let (mut kept, mut brackets) = (Product::new(), Vec::new());
        for (atom, mut exponent) in powers {
            let whole = exponent.floor().to_integer();
            match &atom {
                Atom::Factor(n) => coefficient *= whole_power(&n.clone().into(), &whole)?,
                Atom::Bracket(sum) if whole.is_positive() => brackets.push((sum.clone(), whole.to_usize()?)),
                _ => exponent += &whole,
            }
            kept = add(kept, [(atom, exponent - whole)]);
        }
        if coefficient.numer().bits().max(coefficient.denom().bits()) > MOST_BITS {
            return None;
        }
        let mut repeated = brackets.iter().flat_map(|(sum, times)| std::iter::repeat_n(sum, *times));
        repeated.try_fold(add(Sum::new(), [(kept, coefficient)]), |all, sum| self.multiply(&all, sum))
    }

    fn multiply(&mut self, x: &Sum, y: &Sum) -> Option<Sum> {
        self.spend()?;
        itertools::iproduct!(x, y)
            .try_fold(Sum::new(), |all, ((p, a), (r, b))| Some(add(all, self.term(add(p.clone(), r.clone()), a * b)?)))
    }

    fn power(&mut self, base: Sum, exponent: &Q) -> Option<Sum> {
        let raised = |powers: Product| add(Product::new(), powers.into_iter().map(|(atom, e)| (atom, e * exponent)));
        match (base.first_key_value(), positive_term(&base)) {
            (None, _) => exponent.is_positive().then_some(base),
            (Some((product, c)), _) if base.len() == 1 && exponent.is_integer() => {
                self.term(raised(product.clone()), whole_power(c, exponent.numer())?)
            }
            (_, Some(term)) => {
                let powers = self.powers(term)?;
                self.term(raised(powers), Q::one())
            }
            (Some((_, leading)), None) => {
                // Brackets that differ by a positive factor become the same.
                let scale = leading.abs();
                let bracket = Atom::Bracket(base.iter().map(|(product, c)| (product.clone(), c / &scale)).collect());
                let (scale, rest) =
                    (self.power(number(scale), exponent)?, self.term([(bracket, exponent.clone())].into(), Q::one())?);
                self.multiply(&scale, &rest)
            }
        }
    }

    fn ln(&mut self, x: Sum) -> Option<Sum> {
        let Some(term) = positive_term(&x) else { return Some([atom(Atom::Ln(x), Q::one())].into()) };
        let of_power = |(base, exponent): (Atom, Q)| match base {
            Atom::Factor(n) => atom(Atom::LnFactor(n), exponent),
            Atom::Exp(product) => (product, exponent),
            other => atom(Atom::Ln([atom(other, Q::one())].into()), exponent),
        };
        Some(add(Sum::new(), self.powers(term)?.into_iter().map(of_power)))
    }

    fn exp(&mut self, x: Sum) -> Option<Sum> {
        let of_term = |(product, c): (Product, Q)| match product.first_key_value() {
            Some((Atom::LnFactor(n), e)) if product.len() == 1 && e.is_one() => (Atom::Factor(n.clone()), c),
            _ => (Atom::Exp(product), c),
        };
        self.term(x.into_iter().map(of_term).collect(), Q::one())
    }

    fn expand(&mut self, x: &Number) -> Option<Sum> {
        let Number::Real(real) = x else { return x.fraction().map(number) };
        self.spend()?;
        match &real.recipe {
            Recipe::Opaque(_) | Recipe::Unbounded | Recipe::Max(..) | Recipe::NearEigenvalue(..) => {
                let place = self.opaque.iter().position(|met| Arc::ptr_eq(met, real)).unwrap_or(self.opaque.len());
                self.opaque.extend((place == self.opaque.len()).then(|| real.clone()));
                Some([atom(Atom::Opaque(place), Q::one())].into())
            }
            Recipe::Eigenvalue(root) => Some(match root.fraction(self.meter).ok()? {
                Some(fraction) => number(fraction),
                None => {
                    let (polynomial, place) = root.name();
                    [atom(Atom::Root(polynomial, place), Q::one())].into()
                }
            }),
            Recipe::Sum(x, y) => Some(add(self.expand(x)?, self.expand(y)?)),
            Recipe::Product(x, y) => self.expand(x).zip(self.expand(y)).and_then(|(x, y)| self.multiply(&x, &y)),
            Recipe::Power(x, exponent) => self.expand(x).and_then(|x| self.power(x, exponent)),
            Recipe::Ln(x) => self.expand(x).and_then(|x| self.ln(x)),
            Recipe::Exp(x) => self.expand(x).and_then(|x| self.exp(x)),
        }
    }

    /// Clears the brackets that divide, none of which is zero, and sees whether what is left is a
    /// multiple of what it was multiplied by.
    fn constant(&mut self, mut top: Sum) -> Option<Q> {
        let mut bottom = number(Q::one());
        let divides = |(atom, exponent): &(&Atom, &Q)| matches!(atom, Atom::Bracket(_)) && exponent.is_negative();
        while let Some((bracket, _)) = top.keys().flatten().find(divides) {
            let factor: Sum = [atom(bracket.clone(), Q::one())].into();
            (top, bottom) = (self.multiply(&top, &factor)?, self.multiply(&bottom, &factor)?);
        }
        let (product, c) = bottom.first_key_value()?;
        let quotient = top.get(product).map_or_else(Q::zero, |x| x / c);
        add(top, bottom.into_iter().map(|(product, c)| (product, -c * &quotient))).is_empty().then_some(quotient)
    }
}

/// Divides by `factor` as often as it goes, and counts the times.
fn divide_out(n: &mut Z, factor: &Z) -> i64 {
    let mut times = 0;
    while n.is_multiple_of(factor) {
        *n /= factor;
        times += 1;
    }
    times
}
