//! That a `given` is of its type, as a Coq hypothesis.

use super::code::{Code, Conditions, Sort};
use super::folds::throughout;
use super::scope::{Parameter, Scope, sort_of};
use super::terms::Term;
use crate::base::error::Result;
use crate::lemma::tree::{Base, Binder, Domain, Expr, Property};

fn has(domain: &Domain, wanted: Property) -> bool {
    domain.properties.iter().any(|(property, _)| *property == wanted)
}

/// The facts of one value, after the conditions of the expressions in its type.
struct Facts<'s, 't, 'a> {
    scope: &'s mut Scope<'t, 'a>,
    value: Term,
    facts: Conditions,
}

impl Facts<'_, '_, '_> {
    fn add(&mut self, fact: Code) {
        self.facts = std::mem::take(&mut self.facts).and(fact);
    }

    fn read(&mut self, expression: &Expr, sort: Sort) -> Result<Code> {
        let term = self.scope.of_sort(expression, sort)?;
        self.facts = std::mem::take(&mut self.facts).and_all(&term.exists);
        Ok(term.code)
    }

    /// That the predicate holds of these and then of the value.
    fn holds(&mut self, predicate: &str, first: &[Code]) {
        self.add(Code::apply(predicate, first.iter().chain([&self.value.code])));
    }

    fn sized<'e>(&mut self, predicate: &str, sizes: impl IntoIterator<Item = &'e Expr>) -> Result<()> {
        let sizes = sizes.into_iter().map(|size| self.read(size, Sort::Whole)).collect::<Result<Vec<_>>>()?;
        self.holds(predicate, &sizes);
        Ok(())
    }

    fn of_base(&mut self, domain: &Domain) -> Result<()> {
        let value = self.value.code.clone();
        match &domain.base {
            Base::Size => self.add(Code::numeral(Sort::Whole, 1).infix("<=", &value, Sort::Whole)),
            Base::Integer(None) => {}
            Base::Integer(Some(range)) => {
                let values = self.scope.values(range)?;
                if values.sort != Sort::Whole {
                    return Err(self.scope.mixed_indices(domain.span));
                }
                self.facts = values.exists.and(Code::apply("In", [&value, &values.code]));
            }
            Base::Real([lower, upper]) => {
                let sign = |is_open: &bool| if *is_open { "<" } else { "<=" };
                if let Some((end, is_open)) = lower {
                    let end = self.read(end, Sort::Real)?;
                    self.add(end.infix(sign(is_open), &value, Sort::Real));
                }
                if let Some((end, is_open)) = upper {
                    let end = self.read(end, Sort::Real)?;
                    self.add(value.infix(sign(is_open), &end, Sort::Real));
                }
            }
            Base::Distribution(n) => self.sized("is_distribution_on", [n])?,
            Base::Vector(n) => self.sized("is_vector", [n])?,
            Base::Matrix(rows, columns) => self.sized("is_matrix", [rows, columns])?,
            Base::Kernel(rows, columns) => self.sized("is_kernel_on", [rows, columns])?,
            Base::Pomdp(_) | Base::PomdpLike(_) => self.of_model(domain)?,
            Base::Policy(model) => {
                let model = self.read(model, Sort::Model)?;
                self.holds("is_policy", &[model]);
            }
            Base::History(model, step) => {
                let both = [self.read(model, Sort::Model)?, self.read(step, Sort::Whole)?];
                self.holds("is_history_of", &both);
            }
        }
        Ok(())
    }

    fn of_model(&mut self, domain: &Domain) -> Result<()> {
        let (is_psr, is_general) = (has(domain, Property::Psr), has(domain, Property::General));
        self.holds(if is_psr { "is_psr" } else { "is_general_pomdp" }, &[]);
        if let Base::PomdpLike(like) = &domain.base {
            let like = [self.read(like, Sort::Model)?];
            let [own, other] = [&self.value.code, &like[0]].map(|model| Code::apply("states", [model]));
            match is_psr {
                true => self.holds("has_same_tests", &like),
                false => {
                    self.scope.require_only_pomdps(domain.span)?;
                    self.add(own.infix("=", &other, Sort::Whole));
                }
            }
            self.holds("is_paid_like", &like);
            if !is_general {
                self.holds("emits_like", &like);
            }
            return Ok(());
        }
        if !is_general {
            self.holds(if has(domain, Property::Latent) { "has_latent_form" } else { "has_papers_form" }, &[]);
        }
        if let Base::Pomdp(Some(sizes)) = &domain.base { self.sized("has_sizes", &sizes[..]) } else { Ok(()) }
    }

    fn of_property(&mut self, property: Property, number: Option<&Expr>) -> Result<()> {
        use Property::*;
        let (value, sort) = (self.value.code.clone(), self.value.sort);
        let number = number.map(|number| self.read(number, Sort::Real)).transpose()?;
        let of_value = |name: &str| Code::apply(name, [&value]);
        let at_most = |name, most: &Code| Code::apply("IZR", [&of_value(name)]).infix("<=", most, Sort::Real);
        let each = |name: &str| {
            let all = match sort {
                Sort::Vector(_) => "all_entries",
                Sort::Matrix(..) => "all_cells",
                _ => "all_choices",
            };
            Code::apply(all, [&Code::name(name), &value])
        };
        let observable = |gamma: Code| match &number {
            Some(least) => least.infix("<=", &gamma, Sort::Real),
            None => Code::numeral(Sort::Real, 0).infix("<", &gamma, Sort::Real),
        };
        let facts = match (property, sort, &number) {
            (General | Latent | Psr, ..) => vec![],
            (Positive, Sort::Whole | Sort::Real, _) => vec![self.value.against_zero(">")],
            (Nonnegative, Sort::Whole | Sort::Real, _) => vec![self.value.against_zero(">=")],
            (Positive, Sort::Model, _) => vec![of_value("is_positive_model")],
            (Positive, ..) => vec![each("is_positive")],
            (Nonnegative, ..) => vec![each("is_nonnegative")],
            (Deterministic, Sort::Model, _) => {
                vec![Code::apply(
                    "all_transition_kernels",
                    [&value, &Code::apply("all_cells", [&Code::name("is_certain")])],
                )]
            }
            (Deterministic, ..) => vec![each("is_certain")],
            (Symmetric, ..) => vec![of_value("is_symmetric")],
            (Semidefinite, ..) => vec![of_value("is_semidefinite_matrix")],
            (Block, Sort::Model, _) => vec![Code::apply("all_emissions", [&value, &Code::name("is_block")])],
            (Block, ..) => vec![of_value("is_block")],
            (Observable, Sort::Model, _) => vec![of_value("gamma_least_exists"), observable(of_value("gamma_least"))],
            (Observable, ..) => vec![observable(of_value("observability"))],
            (Decodable, _, most) => [of_value("decodable_length_exists")]
                .into_iter()
                .chain(most.iter().map(|most| at_most("decodable_length", most)))
                .collect(),
            (Stationary, ..) => vec![of_value("is_stationary")],
            (LowRank, Sort::Model, Some(most)) => vec![Code::apply("has_rank_at_most", [&value, most])],
            (LowRank, _, Some(most)) => vec![at_most("rank", most)],
            (Window, _, Some(most)) => {
                let length = Code::apply("floor", [most]);
                vec![
                    Code::numeral(Sort::Real, 1).infix("<=", most, Sort::Real),
                    Code::apply("reads_a_window", [&length, &value]),
                ]
            }
            (LowRank | Window, _, None) => unreachable!("these need a number"),
        };
        facts.into_iter().for_each(|fact| self.add(fact));
        Ok(())
    }
}

impl Scope<'_, '_> {
    /// That the `given` at this place, or each entry of it, is of its type.
    pub fn given(&mut self, place: usize, indices: &[Binder], domain: &Domain) -> Result<Conditions> {
        let (bound, facts) = self.binding(indices, |scope| {
            let indices: Vec<_> = (0..indices.len()).map(|index| scope.local(index)).collect();
            scope.translation.index_sorts.insert(place, indices.iter().map(|index| index.sort).collect());
            let code = Code::apply(&scope.name_of(Parameter::Global(place)), indices.iter().map(|index| &index.code));
            let value = Term::new(code, sort_of(domain), Conditions::default());
            let mut found = Facts { scope, value, facts: Conditions::default() };
            found.of_base(domain)?;
            domain
                .properties
                .iter()
                .try_for_each(|(property, number)| found.of_property(*property, number.as_ref()))?;
            Ok(found.facts)
        })?;
        Ok(throughout(&bound, &facts))
    }

    /// A `pomdp` that is like a PSR has as many states as the search chooses.
    fn require_only_pomdps(&self, span: crate::lemma::source::Span) -> Result<()> {
        match self.item().givens().any(|(_, _, domain)| has(domain, Property::Psr)) {
            true => Err(self.refusal(span, "a `pomdp like` stands beside a `psr`")),
            false => Ok(()),
        }
    }
}
