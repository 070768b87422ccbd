//! The arguments that name a user's family or bounds.

use super::session::Session;
use super::{lemmas, papers};
use crate::base::error::{Error, Result, quoted};
use crate::bounds::{self, Own};
use crate::format::files;
use crate::lemma::Library;
use crate::lemma::family::UserFamily;
use itertools::Itertools;
use std::path::{Path, PathBuf};

/// What a MODEL argument brings from a lemma file or from the host.
#[derive(Default)]
pub struct Named {
    /// `None` if it names bounds alone.
    pub family: Option<UserFamily>,
    pub bounds: Vec<Own>,
}

/// The lemma file and the name in it, if a MODEL is of that form.
pub fn split(argument: &Path) -> Option<(&Path, Option<&str>)> {
    lemmas::split(argument.to_str()?).filter(|(_, name)| name.is_some() || argument != Path::new("-"))
}

fn no_family(library: &Library) -> Error {
    let names = library.families.iter().map(|item| &item.name).join(", ");
    match library.families.first() {
        None => Error::new("it has no family"),
        Some(first) => {
            Error::new(format!("it has several families ({names}); name one, as in `{}:{}`", library.name, first.name))
        }
    }
    .in_file(&library.name)
}

/// `None` for any other MODEL. With `may_be_bounds`, it may name a bound, or a file of bounds without a family.
pub fn named(argument: &Path, may_be_bounds: bool, session: &Session) -> Result<Option<Named>> {
    let mut functions = session.caller.families().iter();
    if let Some(function) = functions.find(|function| Path::new(&function.name) == argument) {
        return Ok(Some(Named { family: Some(UserFamily::of_function(function.clone())), bounds: Vec::new() }));
    }
    let Some((path, name)) = split(argument) else { return Ok(None) };
    let library = lemmas::load(path, session)?;
    let is_bound = name.map_or(library.families.is_empty(), |name| library.bounds.iter().any(|item| item.name == name));
    if may_be_bounds && is_bound && !library.bounds.is_empty() {
        return Ok(Some(Named { family: None, bounds: bounds_of(&library, name)? }));
    }
    let item = match (name, &library.families[..]) {
        (Some(name), all) => library.find("family", all, name)?,
        (None, [only]) => only.clone(),
        (None, _) => return Err(no_family(&library)),
    };
    let family = UserFamily::of_item(files::display(argument), item);
    let bounds = library.bounds.into_iter().map(|item| Own::new(item, false)).collect();
    Ok(Some(Named { family: Some(family), bounds }))
}

/// The user's family that a MODEL names, if it names one.
pub fn family(argument: &Path, session: &Session) -> Result<Option<UserFamily>> {
    Ok(named(argument, false, session)?.and_then(|named| named.family))
}

fn bounds_of(library: &Library, name: Option<&str>) -> Result<Vec<Own>> {
    match name {
        Some(name) => Ok(vec![Own::new(library.find("bound", &library.bounds, name)?, true)]),
        None if library.bounds.is_empty() => Err(Error::new("it has no bound").in_file(&library.name)),
        None => Ok(library.bounds.iter().map(|item| Own::new(item.clone(), true)).collect()),
    }
}

/// Those of a `--bound`: a lemma file, a paper's folder, or the id of a bound of the catalogue.
fn named_bounds(argument: &Path, session: &Session) -> Result<Vec<Own>> {
    let claims = match argument.to_str().and_then(|id| crate::claims::header(id).ok()) {
        Some(claim) if claim.text.is_some() => vec![claim.clone()],
        _ if papers::is_paper(argument) => papers::read(argument, session)?.claims()?,
        _ => {
            let (path, name) = split(argument).unwrap_or((argument, None));
            return bounds_of(&lemmas::load(path, session)?, name);
        }
    };
    let bounds = claims.iter().filter_map(Own::of_claim).collect_vec();
    if bounds.is_empty() { Err(Error::new("it has no bound").in_file(files::display(argument))) } else { Ok(bounds) }
}

impl Named {
    /// What a command's MODEL and its `--bound`s name. The path is given back if it is that of another kind of model.
    pub fn with_bounds<'a>(
        model: Option<&'a Path>,
        arguments: &[PathBuf],
        session: &Session,
    ) -> Result<(Self, Option<&'a Path>)> {
        let found = model.map(|path| named(path, true, session)).transpose()?.flatten();
        let (rest, Self { family, bounds: brought }) = (model.filter(|_| found.is_none()), found.unwrap_or_default());
        let mut all = Vec::new();
        for argument in arguments {
            all.extend(named_bounds(argument, session)?);
        }
        let bounds = all.iter().chain(&brought).unique_by(|own| (own.id, &own.item.source.text)).cloned().collect_vec();
        let ids = bounds::ids().chain(bounds.iter().map(|own| own.id));
        match ids.duplicates().next() {
            Some(id) => Err(Error::new(format!("two bounds are called {}; rename one", quoted(id)))),
            None => Ok((Self { family, bounds }, rest)),
        }
    }
}
