//! What all checks share. A check is lemma text, or else a generator of instances and a function that
//! computes the two sides of a statement. The harness does the counting, shrinking, storing and replaying.

mod adapter;
mod case;
mod data;
mod form;
mod part;
mod report;
mod run;
mod searched;
mod sides;
mod stored;
mod text;

pub use crate::lemma::check::Values;
pub use adapter::{Adapter, Migrated, adapter, case_adapter};
pub use case::Case;
pub(crate) use data::instance;
pub use data::{Data, Instance, ensure, read_instance};
pub use form::{Form, Plan, replay};
pub use part::Part;
pub use report::{Report, Witness};
pub use sides::{Checked, Comparison, Sides, Stop, require};

use crate::base::Rng;
use crate::base::budget::Budget;
use crate::claims::{self, Claim};
use crate::solve::analysis::Analysis;
use run::{Runner, Typed};
use std::sync::Arc;

/// Computes both sides of a statement on an instance.
pub type Evaluate<I> = Arc<dyn Fn(&I, &mut Sides, &Budget) -> Checked + Send + Sync>;

/// Draws an instance.
type Generate<I> = Arc<dyn Fn(&mut Rng) -> I + Send + Sync>;

/// Draws the rest of an instance around a user's model.
type Around<I> = Arc<dyn Fn(&Analysis, &mut Rng) -> Checked<I> + Send + Sync>;

/// The check of one claim.
#[derive(Clone)]
pub struct Check {
    pub claim: &'static Claim,
    /// The explicit form that is tested in place of a claim with a hidden constant.
    pub checked_as: Option<&'static Claim>,
    /// How many generated instances a plain run takes.
    pub instances: usize,
    /// It is run on a user's model without being named.
    pub takes_model: bool,
    /// It may read the tests, the window, the prior and the class that come with that model.
    pub reads_choices: bool,
    /// The statement, and then its false variants.
    runners: Vec<(Option<Variant>, Arc<dyn Runner>)>,
}

/// A deliberately false form of a statement, which the harness must refute.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub name: &'static str,
    pub says: &'static str,
}

impl Check {
    /// This check, answering to the id of a statement that hides its constant.
    pub fn under(&self, printed: &'static Claim) -> Self {
        Self { claim: printed, checked_as: Some(self.claim), ..self.clone() }
    }

    /// The claim whose two sides it computes.
    pub fn subject(&self) -> &'static Claim {
        self.checked_as.unwrap_or(self.claim)
    }

    pub fn statement(&self) -> Form<'_> {
        Form { check: self, variant: None, runner: &*self.runners[0].1 }
    }

    pub fn variants(&self) -> impl Iterator<Item = Form<'_>> {
        self.runners[1..].iter().map(|(variant, runner)| Form { check: self, variant: *variant, runner: &**runner })
    }
}

/// How a check gets instances from a user's model.
enum FromModel<I> {
    Never,
    Draw(Around<I>),
    /// The model is the instance, and its analysis is shared.
    Itself(Evaluate<Analysis>),
}

/// A check in the making.
pub struct Builder<I> {
    id: &'static str,
    instances: usize,
    generate: Generate<I>,
    forms: Vec<(Option<Variant>, Evaluate<I>, FromModel<I>)>,
    draw: Option<Around<I>>,
}

/// A check on instances of any kind.
pub fn check<I: Instance>(
    id: &'static str,
    generate: impl Fn(&mut Rng) -> I + Send + Sync + 'static,
    evaluate: impl Fn(&I, &mut Sides, &Budget) -> Checked + Send + Sync + 'static,
) -> Builder<I> {
    Builder {
        id,
        instances: 100,
        generate: Arc::new(generate),
        forms: vec![(None, Arc::new(evaluate), FromModel::Never)],
        draw: None,
    }
}

/// A check of a statement about one model.
pub fn model_check(
    id: &'static str,
    generate: fn(&mut Rng) -> Case,
    evaluate: impl Fn(&Analysis, &mut Sides, &Budget) -> Checked + Send + Sync + 'static,
) -> Builder<Case> {
    Builder { id, instances: 100, generate: Arc::new(generate), forms: Vec::new(), draw: None }
        .about_model(None, Arc::new(evaluate))
}

impl<I: Instance> Builder<I> {
    pub fn instances(self, instances: usize) -> Self {
        Self { instances, ..self }
    }

    /// Lets the check run on a user's model, with the rest of each instance drawn around it.
    pub fn around_model(self, draw: impl Fn(&Analysis, &mut Rng) -> Checked<I> + Send + Sync + 'static) -> Self {
        Self { draw: Some(Arc::new(draw)), ..self }
    }

    pub fn variant(
        mut self,
        name: &'static str,
        says: &'static str,
        evaluate: impl Fn(&I, &mut Sides, &Budget) -> Checked + Send + Sync + 'static,
    ) -> Self {
        self.forms.push((Some(Variant { name, says }), Arc::new(evaluate), FromModel::Never));
        self
    }

    pub fn build(self) -> Check {
        let takes_model = self.draw.is_some() || !matches!(self.forms[0].2, FromModel::Never);
        let runner = |(variant, evaluate, from_model)| {
            let from_model = self.draw.clone().map_or(from_model, FromModel::Draw);
            (variant, Arc::new(Typed { generate: self.generate.clone(), evaluate, from_model }) as Arc<dyn Runner>)
        };
        let claim = claims::header(self.id).expect("every check has an entry");
        let runners = self.forms.into_iter().map(runner).collect();
        Check { claim, checked_as: None, instances: self.instances, takes_model, reads_choices: true, runners }
    }
}

impl Builder<Case> {
    pub fn model_variant(
        self,
        name: &'static str,
        says: &'static str,
        evaluate: impl Fn(&Analysis, &mut Sides, &Budget) -> Checked + Send + Sync + 'static,
    ) -> Self {
        self.about_model(Some(Variant { name, says }), Arc::new(evaluate))
    }

    fn about_model(mut self, variant: Option<Variant>, evaluate: Evaluate<Analysis>) -> Self {
        let shared = evaluate.clone();
        let on_case =
            move |case: &Case, sides: &mut Sides, budget: &Budget| shared(&case.analysis(budget), sides, budget);
        self.forms.push((variant, Arc::new(on_case), FromModel::Itself(evaluate)));
        self
    }
}
