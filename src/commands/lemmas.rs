//! Lemma files on the command line: `FILE.lemma` and `FILE.lemma:NAME`.

use super::papers;
use super::session::Session;
use crate::base::error::{Error, Result, quoted};
use crate::claims;
use crate::format::files;
use crate::lemma::Library;
use crate::lemma::tree::Item;
use itertools::Itertools;
use std::path::Path;
use std::sync::Arc;

const EXTENSION: &str = ".lemma";

/// The file and the name in it, if an argument is `FILE.lemma` or `FILE.lemma:NAME`.
pub fn split(argument: &str) -> Option<(&Path, Option<&str>)> {
    let is_file = |path: &str| path.to_ascii_lowercase().ends_with(EXTENSION) || path == "-";
    match argument.rsplit_once(':') {
        Some((path, name)) if is_file(path) => Some((Path::new(path), Some(name))),
        _ => is_file(argument).then(|| (Path::new(argument), None)),
    }
}

/// Reads a file, and passes its warnings on.
pub fn load(path: &Path, session: &Session) -> Result<Library> {
    let text = session.read_with(path, |text| Ok(text.to_owned()))?;
    let library = Library::parse(&files::display(path), &papers::notation_for(path, session)?.complete(&text))?;
    library.warnings.iter().for_each(|warning| session.complain("warning", warning));
    Ok(library)
}

/// The lemmas that these arguments name. Each file is read once.
pub fn named<'a>(
    arguments: impl Iterator<Item = (&'a Path, Option<&'a str>)>,
    session: &Session,
) -> Result<Vec<Arc<Item>>> {
    let (mut libraries, mut lemmas) = (std::collections::BTreeMap::new(), Vec::new());
    for (path, name) in arguments {
        if !libraries.contains_key(path) {
            libraries.insert(path, load(path, session)?);
        }
        let library = &libraries[path];
        match name {
            Some(name) => lemmas.push(library.lemma(name)?),
            None if library.lemmas.is_empty() => return Err(Error::new("it has no lemma").in_file(&library.name)),
            None => lemmas.extend(library.lemmas.iter().cloned()),
        }
    }
    Ok(lemmas.into_iter().unique_by(Arc::as_ptr).collect())
}

/// The lemmas in the files among the arguments of `check`. On a model, a whole file stands for those that take one.
pub fn among(arguments: &[String], on_model: bool, session: &Session) -> Result<Vec<Arc<Item>>> {
    arguments.iter().try_for_each(|argument| refuse_other_path(argument))?;
    let files = arguments.iter().filter_map(|argument| split(argument)).collect_vec();
    let lemmas = named(files.iter().copied(), session)?;
    let is_run = |lemma: &Arc<Item>| {
        lemma.first_model().is_some()
            || files.iter().any(|(path, name)| *name == Some(&lemma.name) && files::display(path) == lemma.source.name)
    };
    // Where none takes a model, the search says so.
    if !on_model || !lemmas.iter().any(is_run) {
        return Ok(lemmas);
    }
    let (run, left): (Vec<_>, Vec<_>) = lemmas.into_iter().partition(is_run);
    if !left.is_empty() {
        let names = left.iter().map(|lemma| &lemma.name).join(", ");
        session.complain("note", &format!("--model leaves out the lemmas in which no model is `given`: {names}"));
    }
    Ok(run)
}

/// A file or folder that is taken for neither a claim nor a lemma file needs another answer than "unknown claim".
fn refuse_other_path(argument: &str) -> Result<()> {
    let stem = argument.rsplit_once(':').map_or(argument, |(stem, _)| stem);
    let (path, with_ending) = (Path::new(stem), format!("{stem}{EXTENSION}"));
    let why = match () {
        () if split(argument).is_some() || papers::is_paper(argument) || claims::header(stem).is_ok() => return Ok(()),
        () if papers::statement(argument).is_some() => return Ok(()),
        () if Path::new(&with_ending).is_file() => format!("it is no claim; did you mean {}?", quoted(&with_ending)),
        () if papers::is_paper(stem) => "one statement of a paper is `FOLDER.NAME`".to_owned(),
        () if path.is_dir() => {
            "it is a folder with no paper.toml; name the lemma files in it, as in `FOLDER/*.lemma`".to_owned()
        }
        () if path.exists() => {
            "the name of a lemma file ends in `.lemma`; a model goes after --model, and a witness after --replay"
                .to_owned()
        }
        () => return Ok(()),
    };
    Err(Error::new(why).in_file(files::display(path)))
}
