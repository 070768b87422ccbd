//! A user's paper on the command line: a folder of lemma files.

use super::session::Session;
use crate::base::error::{Error, Result};
use crate::claims;
use crate::claims::paper::{NOTATION_FILE, PAPER_FILE, entry_name};
use crate::format::files;
use crate::jobs::claims::{Named, Paper};
use crate::lemma::notation::Notation;
use itertools::Itertools;
use std::path::{Path, PathBuf};

pub fn is_paper(argument: impl AsRef<Path>) -> bool {
    argument.as_ref().join(PAPER_FILE).is_file()
}

/// The folder and the `ID` or `ID:VARIANT`, if an argument names one statement of a user's paper.
///
/// `mine.lemma-1` is in the folder `mine`, or in the current one if that is its name, and `notes/mine.lemma-1` is in
/// `notes/mine`. An id of the catalogue, with no path before it, is the catalogue's.
pub fn statement(argument: &str) -> Option<(PathBuf, &str)> {
    let (path, is_other) = (Path::new(argument), is_paper(argument) || super::lemmas::split(argument).is_some());
    let name = path.file_name()?.to_str().filter(|_| !is_other)?;
    let here = std::env::current_dir().ok().filter(|_| name == argument);
    let folder = |prefix: &str| {
        let current = here.as_ref().filter(|here| here.ends_with(prefix)).map(|_| PathBuf::from("."));
        [path.with_file_name(prefix)].into_iter().chain(current).find(|folder| is_paper(folder))
    };
    let found = name.match_indices('.').filter(|(at, _)| *at > 0).find_map(|(at, _)| folder(&name[..at]))?;
    claims::header(Named::split(argument).0).is_err().then_some((found, name))
}

/// A statement or a false variant, of the catalogue or of a user's paper.
pub fn named(argument: &str, session: &Session) -> Result<Named> {
    Ok(match statement(argument) {
        Some((folder, name)) => Named { paper: Some(read(&folder, session)?), name: name.to_owned() },
        None => Named { paper: None, name: argument.to_owned() },
    })
}

pub fn read(path: &Path, session: &Session) -> Result<Paper> {
    let unreadable = |cause| Error::new(cause).in_file(files::display(path));
    let listed =
        path.read_dir().and_then(|all| all.map_ok(|entry| entry.file_name()).collect::<std::io::Result<Vec<_>>>());
    let names = listed.map_err(unreadable)?.into_iter().map(|name| name.to_string_lossy().into_owned());
    let names = names.filter(|name| [PAPER_FILE, NOTATION_FILE].contains(&&**name) || entry_name(name).is_some());
    let with_text = |name: String| session.read_with(&path.join(&name), |text| Ok((name.clone(), text.to_owned())));
    let whole = path.canonicalize().map_err(unreadable)?;
    Ok(Paper {
        prefix: files::display(Path::new(whole.file_name().unwrap_or_default())),
        path: files::display(path).trim_end_matches('/').to_owned(),
        files: names.sorted().map(with_text).try_collect()?,
    })
}

/// The notation of the paper in whose folder a lemma file lies, if it does.
pub fn notation_for(file: &Path, session: &Session) -> Result<Notation> {
    let path = file.with_file_name(NOTATION_FILE);
    if path == file || !path.is_file() || !file.with_file_name(PAPER_FILE).is_file() {
        return Ok(Notation::default());
    }
    Notation::parse(&files::display(&path), &session.read_with(&path, |text| Ok(text.to_owned()))?)
}
