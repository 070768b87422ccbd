//! The files that a command is asked to write.

use crate::error::{Error, Result};
use std::path::{Path, PathBuf};

/// Refuses, before any work is done, a file that cannot be written, or that would replace an input
/// or another output.
pub fn prepare(outputs: &[&Option<PathBuf>], inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let inputs: Vec<_> = inputs.into_iter().filter_map(|input| input.as_ref().canonicalize().ok()).collect();
    let mut taken = Vec::new();
    for path in outputs.iter().copied().flatten() {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let new = || Some(folder.canonicalize().ok().filter(|folder| folder.is_dir())?.join(path.file_name()?));
        let cause = match path.canonicalize().ok().or_else(new) {
            None => "its folder does not exist",
            Some(target) if target.is_dir() => "this is a folder",
            Some(target) if inputs.contains(&target) => "this is the input file, which would be lost",
            // A device, such as /dev/null, takes any number.
            Some(target) if taken.contains(&target) && (target.is_file() || !target.exists()) => {
                "it is named for two outputs"
            }
            Some(target) => {
                taken.push(target);
                continue;
            }
        };
        return Err(Error::new(format!("cannot be written: {cause}")).in_file(path.display()));
    }
    Ok(())
}
