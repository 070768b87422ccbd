//! Making a counterexample small, and the instance behind a bound on a constant.

use super::Search;
use crate::lemma::evaluate::MOST_WORK;
use crate::lemma::instances::{self, Instance, Place};
use crate::lemma::numbers::Meter;

/// Simpler instances that are tried.
const MOST_TRIES: usize = 6_000;

impl Search<'_> {
    /// The simplest instance found that still `shows` what this one does. What the user gave stays as it is.
    pub(super) fn shrink(&self, mut instance: Instance, shows: impl Fn(&Instance, &Meter) -> bool) -> Instance {
        let (rng, meter) = (&mut self.stream(usize::MAX), || Meter::new(MOST_WORK, *self.budget));
        let (mut complexity, mut tries) = (instances::complexity(&instance, &meter()), 0..MOST_TRIES);
        let mut has_shrunk = true;
        while std::mem::take(&mut has_shrunk) {
            let places: Vec<Place> =
                instance.0.keys().filter(|place| !self.pinned.contains_key(place)).cloned().collect();
            for place in places {
                // Candidates that have just failed are left for the next round.
                let mut failed = 0;
                'simplify: while let Some(entry) = instance.0.get(&place) {
                    for (value, gone) in
                        instances::simpler(entry, &meter()).unwrap_or_default().into_iter().skip(failed)
                    {
                        if tries.next().is_none() || self.budget.is_spent() {
                            return instance;
                        }
                        let candidate = self.changed(&instance, (&place, &value), gone, MOST_WORK, rng).ok();
                        let simpler = candidate
                            .map(|found| (instances::complexity(&found, &meter()), found))
                            .filter(|(own, _)| *own < complexity);
                        if let Some((own, found)) = simpler
                            && shows(&found, &meter())
                        {
                            failed = if own.0 < complexity.0 { 0 } else { failed };
                            (instance, complexity, has_shrunk) = (found, own, true);
                            continue 'simplify;
                        }
                        failed += 1;
                    }
                    break;
                }
            }
        }
        instance
    }
}
