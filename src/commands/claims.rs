//! `claims`.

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
#[cfg_attr(feature = "cli", command(after_help = "Example:\n  pomcheck claims porl2.lemma-17b"))]
pub struct Claims {
    /// A statement, such as crane.lemma-16, or the folder of a paper of your own
    id: Option<String>,
    #[cfg_attr(feature = "cli", command(flatten))]
    layout: Layout,
}

impl Claims {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        Self { id: given.word("[ID]"), layout: Layout::from_keywords(given) }
    }

    pub fn run(self, session: &Session) -> Result<Status> {
        let folder = self.id.as_deref().filter(|id| papers::is_paper(id));
        let request = match (folder, &self.id) {
            (Some(folder), _) => Request::Paper(papers::read(Path::new(folder), session)?),
            (None, Some(id)) => Request::One(papers::named(id, session)?),
            (None, None) => Request::Catalogue,
        };
        let listing = request.run()?;
        let shown = listing.shown.iter().collect_vec();
        let text = || match request {
            Request::One(_) => report::claims::one(shown[0], &listing.known),
            _ => report::claims::list(&shown, folder),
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
