//! The fields of the page's forms, which come as they were typed.

use crate::base::error::{Error, Result, quoted};
use crate::exact::parse_number;
use crate::jobs::UNLIMITED;
use num_traits::{Signed, ToPrimitive};
use std::str::FromStr;
use std::time::Duration;

const LONGEST_BUDGET: f64 = 1e9;

/// `None` if the field is empty.
pub fn whole<T: FromStr>(name: &str, text: &str) -> Result<Option<T>> {
    let refuse = |_| Error::new(format!("the {name} must be a whole number in digits, not {}", quoted(text)));
    Some(text.trim()).filter(|text| !text.is_empty()).map(|text| text.parse().map_err(refuse)).transpose()
}

pub fn seed(text: &str) -> Result<u64> {
    Ok(whole("seed", text)?.unwrap_or(0))
}

/// `None` if the field is empty.
pub fn budget(text: &str) -> Result<Option<Duration>> {
    match text.trim() {
        "" => Ok(None),
        word if word.eq_ignore_ascii_case("unlimited") => Ok(Some(UNLIMITED)),
        number => {
            let seconds = parse_number(number).ok().filter(|seconds| !seconds.is_negative()).ok_or_else(|| {
                Error::new(format!("the budget must be a number of seconds or `unlimited`, not {}", quoted(text)))
            })?;
            Ok(Some(Duration::from_secs_f64(seconds.to_f64().unwrap_or(f64::MAX).min(LONGEST_BUDGET))))
        }
    }
}
