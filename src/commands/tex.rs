//! `check --tex`.

use super::session::Session;
use super::{lemmas, papers};
use crate::base::error::Result;
use crate::jobs::Status;
use crate::jobs::check::tex::{Request, Statement};
use crate::lemma::tex::Detail;
use itertools::Itertools;

/// Those of papers come first, as in a report.
pub fn print(ids: &[String], session: &Session) -> Result<Status> {
    let detail = if session.style.verbose { Detail::Definitions } else { Detail::Statement };
    let own = lemmas::among(ids, false, session)?.into_iter().map(|lemma| Ok(Statement::Lemma(lemma)));
    let of_papers = ids.iter().filter(|id| lemmas::split(id).is_none()).map(|id| match papers::is_paper(id) {
        true => papers::read(id.as_ref(), session).map(Statement::Paper),
        false => papers::named(id, session).map(Statement::Id),
    });
    let typeset = Request { statements: of_papers.chain(own).try_collect()?, detail }.run()?;
    session.print(|| typeset.json(), || typeset.text())?;
    Ok(Status::Done)
}
