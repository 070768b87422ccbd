//! Files of kinds that are not read, told by their content so that the error can name them.

use crate::base::error::{Error, NOT_UTF8};

const READ: &str = "the formats that are read are JSON (pomdp/1 and psr/1), Cassandra's .pomdp and POMDPX";
const UNPACK: &str = "unpack it first";
const EXPORT: &str = "write its arrays as JSON, or give them to the Python package";

/// How a binary file begins, with `?` for bytes that are not UTF-8; what it is; and what to do with it.
const SIGNATURES: [(&str, &str, &str); 8] = [
    ("\x1f?\x08", "a gzip file", UNPACK),
    ("BZh91AY", "a bzip2 file", UNPACK),
    ("?7zXZ", "an xz file", UNPACK),
    ("(?/?", "a zstd file", UNPACK),
    ("PK\x03\x04", "a zip or .npz file", UNPACK),
    ("?NUMPY", "a .npy file", EXPORT),
    ("MATLAB ", "a .mat file", EXPORT),
    ("?HDF", "an HDF5 file", EXPORT),
];

/// The words with which a PRISM file states its kind of model.
const PRISM_KINDS: [&str; 8] = ["pomdp", "popta", "mdp", "dtmc", "ctmc", "pta", "smg", "nondeterministic"];

/// Why a text that no reader took is refused, if it is of a well-known kind.
pub fn refusal(text: &str) -> Option<Error> {
    let start = text.chars().take(8).collect::<String>().replace(NOT_UTF8, "?");
    if let Some((_, kind, remedy)) = SIGNATURES.iter().find(|(signature, ..)| start.starts_with(signature)) {
        return Some(Error::new(format!("this is {kind}, which is not read: {remedy}; {READ}")));
    }
    let (line, kind) = language(text)?;
    Some(Error::at(line, format!("this looks like {kind}, which is not read; {READ}")))
}

/// The language of a text, and the line that shows it.
fn language(text: &str) -> Option<(usize, &'static str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let statements = (1..).zip(lines).filter_map(|(number, line)| {
        let statement = line.split('#').next()?.split("//").next()?.trim();
        (!statement.is_empty()).then_some((number, statement))
    });
    if text.trim_start().starts_with(['{', '[', '<']) {
        let (number, _) = statements.into_iter().find(|(_, statement)| statement.contains("\"jani-version\""))?;
        return Some((number, "a JANI model"));
    }
    statements.enumerate().find_map(|(before, (number, statement))| {
        let has_label = |label: &str| {
            statement.split_once(':').is_some_and(|(word, _)| word.trim_end().eq_ignore_ascii_case(label))
        };
        let states_kind = before == 0 && PRISM_KINDS.iter().any(|kind| statement.eq_ignore_ascii_case(kind));
        let ends_module = statement.split_whitespace().any(|word| word.eq_ignore_ascii_case("endmodule"));
        if has_label("@type") {
            Some((number, "Storm's DRN format"))
        } else if has_label("agents") {
            Some((number, "a Dec-POMDP (.dpomdp) file"))
        } else {
            (states_kind || ends_module).then_some((number, "the PRISM language"))
        }
    })
}
