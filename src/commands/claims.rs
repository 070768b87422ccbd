//! `claims`.

use super::caller::Next;
use super::filtering::Filtering;
use super::keywords::Keywords;
use super::layout::Layout;
use super::papers;
use super::session::Session;
use crate::base::error::Result;
use crate::jobs::Status;
use crate::jobs::claims::Request;
use crate::report;
use itertools::Itertools;
use std::path::Path;

/// List the papers' statements, or show one with its status and what rests on it
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(
    feature = "cli",
    command(after_help = "Examples:
  pomcheck claims porl2.lemma-17b
  pomcheck claims --paper crane --proof proved
  pomcheck claims --word simulation")
)]
pub struct Claims {
    /// A statement, such as crane.lemma-16, or the folder of a paper of your own
    id: Option<String>,
    #[cfg_attr(feature = "cli", command(flatten))]
    filtering: Filtering,
    #[cfg_attr(feature = "cli", command(flatten))]
    layout: Layout,
}

impl Claims {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        Self {
            id: given.word("[ID]"),
            filtering: Filtering::from_keywords(given),
            layout: Layout::from_keywords(given),
        }
    }

    pub fn run(self, session: &Session) -> Result<Status> {
        let folder = self.id.as_deref().filter(|id| papers::is_paper(id));
        let request = match (folder, &self.id) {
            (Some(folder), _) => Request::Paper(papers::read(Path::new(folder), session)?),
            (None, Some(id)) => Request::One(papers::named(id, session)?),
            (None, None) => Request::Catalogue,
        };
        let filter = self.filtering.filter();
        let listing = request.run(&filter)?;
        let shown = listing.shown.iter().collect_vec();
        let then = |text, purpose, command, operand| session.ending_with(text, purpose, Next::Run { command, operand });
        let text = || match (&request, &self.id) {
            (Request::One(_), Some(id)) => {
                let text = report::claims::one(shown[0], &listing.known);
                if report::claims::has_check(shown[0]) { then(text, "To check it", "check", id) } else { text }
            }
            _ if shown.len() > report::summary::MOST_LISTED && !session.style.verbose => {
                session.offering_more(report::summary::claims(&shown, &filter), "To list them all")
            }
            (_, Some(folder)) => then(report::claims::list(&shown), "To check the paper", "check", folder),
            (_, None) => then(report::claims::list(&shown), "To read one of them", "claims", &shown[0].id),
        };
        self.layout.print_table(
            session,
            || report::claims::json(&shown, &listing.known),
            text,
            || report::claims::grid(&shown),
        )?;
        Ok(Status::Done)
    }
}
