//! The solvers' results that quantities, witnesses and checks share. Each is computed once for each [`Analysis`].

use crate::base::budget::{Budget, Decided, Undecided};
use crate::exact::Q;
use crate::model::{ObservableForm, Operators, Pomdp, Psr, shared};
use crate::solve::analysis::{Analysis, Settings};
use crate::solve::belief::design::{self, Design};
use crate::solve::belief::{self, Filter, StepErrors, WindowMdp};
use crate::solve::discounted;
use crate::solve::memory;
use crate::solve::plan::{Optimum, Process};
use crate::solve::structure::alpha::{self, Regularity, Wanted};
use crate::solve::structure::core_tests::{Catalogue, Tests};
use crate::solve::structure::decodable::{self, Decodability};
use crate::solve::structure::gamma::Gamma;
use crate::solve::structure::predictive::{self, Prediction};
use crate::solve::structure::revealing::{Matrices, Revealing};
use crate::solve::structure::{operators, ranks};
use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

struct Lazy<T>(OnceLock<Decided<T>>);

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Lazy<T> {
    fn get(&self, compute: impl FnOnce() -> Decided<T>) -> Decided<&T> {
        self.0.get_or_init(compute).as_ref().map_err(Clone::clone)
    }
}

#[derive(Default)]
pub struct Solutions {
    form: Lazy<ObservableForm>,
    updates: Lazy<Vec<Arc<Operators>>>,
    process: Lazy<Process>,
    optimum: Lazy<Optimum>,
    pub(super) discounted: OnceLock<Option<discounted::Solution>>,
    memory_optimum: OnceLock<Optimum>,
    levels: Lazy<Vec<ranks::Level>>,
    transition_bases: Lazy<Vec<Arc<Vec<usize>>>>,
    tests: Lazy<Tests>,
    regularity: Lazy<Regularity>,
    psr: Lazy<Psr>,
    gammas: OnceLock<Vec<Vec<Arc<Gamma>>>>,
    revealing: Lazy<Option<Revealing>>,
    decodability: Lazy<Decodability>,
    prediction: Lazy<Prediction>,
    step_errors: Lazy<StepErrors>,
    window_mdp: Lazy<WindowMdp>,
    learner_view: Lazy<Box<Analysis>>,
}

impl Analysis {
    /// Something that only a model with latent states has.
    pub(crate) fn latent<'a, T>(&'a self, compute: impl FnOnce(&'a Pomdp) -> Decided<T>) -> Decided<Option<T>> {
        self.model().pomdp().map(compute).transpose()
    }

    fn searches(&self) -> &Budget {
        self.settings.searches.as_ref().unwrap_or(&self.budget)
    }

    fn walks(&self) -> &Budget {
        self.settings.walks.as_ref().unwrap_or(&self.budget)
    }

    pub(crate) fn pomdp(&self) -> Decided<&Pomdp> {
        self.model().pomdp().ok_or_else(|| Undecided::because("a PSR has no latent states"))
    }

    pub(crate) fn form(&self) -> Decided<&ObservableForm> {
        self.solutions.form.get(|| self.model().observable_form(&self.budget))
    }

    pub(crate) fn updates(&self) -> Decided<&[Arc<Operators>]> {
        self.solutions.updates.get(|| self.pomdp()?.updates(&self.budget)).map(Vec::as_slice)
    }

    pub(crate) fn process(&self) -> Decided<&Process> {
        self.solutions.process.get(|| Process::new(self.model(), &self.budget))
    }

    pub(super) fn optimum(&self) -> Decided<&Optimum> {
        self.solutions.optimum.get(|| Ok(self.best_of_solvers()))
    }

    /// Among the policies with the window. One that covers the horizon leaves out none.
    pub(super) fn memory_optimum(&self) -> Decided<&Optimum> {
        let search = || memory::optimum(self.model(), || self.process(), self.window(), &self.budget);
        if self.window() >= self.model().horizon() {
            return self.optimum();
        }
        Ok(self.solutions.memory_optimum.get_or_init(search))
    }

    pub(crate) fn levels(&self) -> Decided<&[ranks::Level]> {
        self.solutions.levels.get(|| ranks::levels(self.form()?, &self.budget)).map(Vec::as_slice)
    }

    pub(crate) fn transition_bases(&self) -> Decided<&[Arc<Vec<usize>>]> {
        self.solutions.transition_bases.get(|| ranks::transition_bases(self.pomdp()?, &self.budget)).map(Vec::as_slice)
    }

    pub(crate) fn tests(&self) -> Decided<&Tests> {
        let least = || Catalogue::new(self.form()?, 0, &self.budget).least_m(self.levels()?).map(Tests::Futures);
        self.settings.tests.as_ref().map_or_else(|| self.solutions.tests.get(least), Ok)
    }

    pub(crate) fn regularity(&self) -> Decided<&Regularity> {
        self.solutions.regularity.get(|| {
            // Checks and bounds wait for α, and need time of their own.
            let (wanted, patience) = match self.settings.searches {
                Some(searches) => (Wanted::Least, searches.share(2)),
                None => (Wanted::EveryStep, self.budget),
            };
            alpha::regularity(self.form()?, self.levels()?, self.tests()?, wanted, self.searches(), &patience)
        })
    }

    /// The first level at which the tests are not core, if there is one.
    pub(crate) fn not_core_at(&self) -> Decided<Option<usize>> {
        let Some(tests) = &self.settings.tests else { return Ok(None) };
        let (mut catalogue, levels) = (Catalogue::new(self.form()?, 0, &self.budget), self.levels()?);
        for t in 0..levels.len() {
            if !catalogue.is_core(tests, levels, t)? {
                return Ok(Some(t));
            }
        }
        Ok(None)
    }

    /// The projected operators. The tests must be core.
    pub(crate) fn psr(&self) -> Decided<&Psr> {
        self.solutions
            .psr
            .get(|| operators::psr(self.model().shape(), self.form()?, self.levels()?, self.tests()?, &self.budget))
    }

    pub(crate) fn gammas(&self) -> Option<&[Vec<Arc<Gamma>>]> {
        self.model()
            .pomdp()
            .map(|pomdp| self.solutions.gammas.get_or_init(|| Gamma::of_model(pomdp, self.searches())).as_slice())
    }

    /// The m of the futures, if they were chosen and not left to be found.
    pub(crate) fn chosen_m(&self) -> Option<usize> {
        if let Some(Tests::Futures(m)) = self.settings.tests { Some(m) } else { None }
    }

    /// For the chosen m, or else the least that is revealing.
    pub(crate) fn revealing(&self) -> Decided<Option<&Revealing>> {
        let compute = |pomdp| {
            let length = self.chosen_m().map_or_else(|| self.read("revealing_length"), |m| Ok(Some(m)))?;
            length.map_or(Ok(None), |m| Matrices::new(pomdp, self.form()?, &self.budget).revealing(m))
        };
        self.solutions.revealing.get(|| Ok(self.latent(compute)?.flatten())).map(Option::as_ref)
    }

    pub(crate) fn decodability(&self) -> Decided<&Decodability> {
        self.solutions.decodability.get(|| decodable::decodability(self.pomdp()?, &self.budget))
    }

    pub(crate) fn prediction(&self) -> Decided<&Prediction> {
        self.solutions.prediction.get(|| predictive::prediction(self.pomdp()?, self.updates()?, &self.budget))
    }

    pub(crate) fn window(&self) -> usize {
        self.settings.window.map_or(1, NonZeroUsize::get)
    }

    pub(crate) fn filter(&self) -> Decided<Filter<'_>> {
        Filter::new(self.pomdp()?, self.updates()?, self.settings.prior, &self.budget)
    }

    pub(super) fn step_errors(&self) -> Decided<&StepErrors> {
        self.solutions.step_errors.get(|| Ok(belief::step_errors(&self.filter()?, self.window(), self.walks())))
    }

    pub(crate) fn window_mdp(&self) -> Decided<&WindowMdp> {
        self.solutions
            .window_mdp
            .get(|| belief::window_mdp(&self.filter()?, self.window().min(self.model().horizon()), self.walks()))
    }

    pub(crate) fn least_window(&self, tolerance: &Q) -> Decided<usize> {
        belief::least_window(&self.filter()?, tolerance, &self.budget)
    }

    pub(crate) fn designs(&self, tolerance: &Q) -> Decided<Vec<Arc<Design>>> {
        let pomdp = self.pomdp()?;
        shared(
            0..pomdp.horizon() - 1,
            |t| Arc::as_ptr(pomdp.transitions(t)),
            |t| design::design(pomdp, t, tolerance, &self.budget),
        )
    }

    /// The model, if it is not in the papers' form.
    pub(crate) fn to_reduce(&self) -> Option<&Pomdp> {
        self.model().pomdp().filter(|pomdp| !pomdp.emits_as_in_papers() || pomdp.reward.is_latent())
    }

    /// The analysis of a reduction of the model. Tests given one by one do not carry over to it.
    pub(crate) fn of_reduction(&self, reduced: Pomdp) -> Self {
        let (tests, searches) = (self.chosen_m().map(Tests::Futures), self.settings.searches);
        Self::with(reduced.into(), self.budget, Settings { tests, searches, ..Settings::default() })
    }

    /// The analysis of the model in the papers' form, as a learner sees it: this one, if it is
    /// in that form already.
    pub(crate) fn learner_view(&self) -> Decided<&Self> {
        let Some(pomdp) = self.to_reduce() else { return Ok(self) };
        let reduced = || Ok(Box::new(self.of_reduction(pomdp.as_a_learner_sees_it(&self.budget)?)));
        self.solutions.learner_view.get(reduced).map(AsRef::as_ref)
    }
}
