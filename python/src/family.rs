//! A Python function as a family of models.

use crate::conjecture::Failure;
use pomcheck::Q;
use pomcheck::embed::{FamilyFunction, Parameter};
use pyo3::prelude::*;
use std::panic::AssertUnwindSafe;

/// The function, its name, its mark, and for each parameter the name, the default and whether it is whole.
pub type GivenFamily = (Py<PyAny>, String, String, Vec<(String, Option<Q>, bool)>);

/// The function gives back whether there is such a member, and then its file or why there is none.
pub fn family((function, name, mark, parameters): GivenFamily, failure: Failure) -> FamilyFunction {
    // The failure is only ever set once, so a panic cannot leave it half changed.
    let shared = AssertUnwindSafe((function, failure));
    let build = move |values: &[Q]| {
        let (function, failure) = &*shared;
        let call = |py: Python| {
            let returned = function.call1(py, (values.to_vec(),)).and_then(|found| found.extract::<(bool, String)>(py));
            returned.map_err(|error| drop(failure.set(error))).ok()
        };
        match if failure.get().is_none() { Python::try_attach(call).flatten() } else { None } {
            Some((true, file)) => Ok(file),
            Some((false, why)) => Err(why),
            None => Err("the function failed".to_owned()),
        }
    };
    let parameters = parameters.into_iter().map(|(name, default, is_whole)| Parameter { name, default, is_whole });
    FamilyFunction { name, mark, parameters: parameters.collect(), build: Box::new(build) }
}
