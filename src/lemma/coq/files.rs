//! The Coq files that a project needs beside its statements.

/// The name and text of each of these files in a folder of `proofs`.
macro_rules! embedded {
    ($folder:literal: $($name:ident)*) => {
        &[$((
            concat!(stringify!($name), ".v"),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/proofs/", $folder, "/", stringify!($name), ".v")),
        )),*]
    };
}

/// What the language means.
pub const LANGUAGE: &[(&str, &str)] = embedded!("language":
    Numbers Arrays Algebra Histories Models Recursion Quantities Types Predictions Parameters Psr Language);
