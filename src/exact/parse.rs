//! Reading a number as the exact fraction it spells.

use super::{Q, Z, ratio};
use crate::base::error::{Error, Result, quoted};
use crate::base::limits;
use num_traits::{Pow, Zero};

/// Reads `1/3`, `0.25`, `.5`, `+1` or `1e-3` exactly.
///
/// # Errors
/// If the text is no number, or has an exponent past ±1000, or more than 10,000 characters (25,000
/// for a fraction of integers).
pub fn parse_number(text: &str) -> Result<Q> {
    let length = if text.contains(['.', 'e', 'E']) { limits::DIGITS } else { limits::FRACTION_DIGITS };
    parse_number_within(text, length, limits::EXPONENT)
}

/// As [`parse_number`], with other limits.
pub fn parse_number_within(text: &str, length: usize, exponent: usize) -> Result<Q> {
    let text = text.trim();
    if text.len() > length {
        return Err(Error::new(format!("a number of {} characters is past the limit of {length}", text.len())));
    }
    if let Some(x) = short(text, exponent) {
        return Ok(x);
    }
    let read =
        |part: &str| decimal(part.trim(), exponent).map_err(|fault| Error::new(format!("{} {fault}", quoted(text))));
    let Some((top, bottom)) = text.split_once('/') else {
        return read(text).map(|(n, d)| ratio(n, d));
    };
    let ((a, b), (c, d)) = (read(top)?, read(bottom)?);
    if c.is_zero() {
        return Err(Error::new(format!("{} divides by zero", quoted(text))));
    }
    Ok(ratio(a * d, b * c))
}

/// Nearly all numbers of a large file are short decimals or fractions without a sign, which machine words read faster.
fn short(text: &str, exponent_limit: usize) -> Option<Q> {
    let push = |n: u128, digit: u8| n.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into());
    let whole_number = |digits: &str| digits.bytes().try_fold(0, push).filter(|_| !digits.is_empty());
    let (top, bottom) = match text.split_once('/') {
        Some((top, bottom)) => (whole_number(top)?, whole_number(bottom).filter(|&bottom| bottom > 0)?),
        None => {
            let (mantissa, exponent) = text.split_once("e-").unwrap_or((text, "0"));
            let exponent = usize::try_from(whole_number(exponent)?).ok().filter(|&size| size <= exponent_limit)?;
            let (whole, places) = mantissa.split_once('.').unwrap_or((mantissa, ""));
            let power = (places.len() + exponent).try_into().ok()?;
            (places.bytes().try_fold(whole_number(whole)?, push)?, 10u128.checked_pow(power)?)
        }
    };
    let divisor = num_integer::gcd(top, bottom);
    Some(Q::new_raw((top / divisor).into(), (bottom / divisor).into()))
}

/// The numerator and denominator of a decimal, or what is wrong with it.
fn decimal(text: &str, limit: usize) -> std::result::Result<(Z, Z), String> {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let ((negative, mantissa), (shrinks, exponent)) = (split_sign(mantissa), split_sign(exponent));
    let (whole, places) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{places}");
    if !is_digits(&digits) || !is_digits(exponent) {
        return Err("is not a number".into());
    }
    let exponent = exponent.parse::<usize>().ok().filter(|&e| e <= limit);
    let exponent = exponent.ok_or_else(|| format!("has an exponent past the limit of ±{limit}"))?;
    let (up, down) = if shrinks { (0, places.len() + exponent) } else { (exponent, places.len()) };
    let size = digits.parse::<Z>().map_err(|e| e.to_string())? * Pow::pow(Z::from(10), up);
    Ok((if negative { -size } else { size }, Pow::pow(Z::from(10), down)))
}

fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::q;

    #[test]
    fn every_spelling_is_exact() {
        for text in ["1/4", "0.25", ".25", "+2.5e-1", "25E-2", " 1 / 4 ", "-1/-4", "0.5/2.", "0.025e+1"] {
            assert_eq!(parse_number(text), Ok(q(1, 4)), "{text}");
        }
        assert_ne!(parse_number("0.15000000000000002"), Ok(q(3, 20)));
    }

    #[test]
    fn short_decimals_are_read_as_long_ones_are() {
        fn agrees(digits: u128, point: u8) -> bool {
            let mut text = format!("{digits:040}");
            text.insert(usize::from(point) % 41, '.');
            let parts = |text: &str| parse_number(text).unwrap().into_raw();
            let fraction = format!("{digits}/{}", u16::from(point) + 1);
            let forms = [format!("{text}9"), format!("{}.5e-{}", digits % 1000, point % 50), fraction, text];
            forms.iter().all(|text| parts(text) == parts(&format!("+{text}")))
        }
        crate::exact::testing::property(agrees as fn(_, _) -> _);
        assert_eq!(
            ["0.250", "12", "0.0", "6/8", "2.5e-02"].map(|text| short(text, 2)),
            [q(1, 4), q(12, 1), q(0, 1), q(3, 4), q(1, 40)].map(Some)
        );
    }

    #[test]
    fn other_text_is_refused() {
        for text in ["", ".", "e5", "1e", "1/0", "1/2/3", "NaN", "inf", "1_0", "0x1", "--1", "1,5", "1e1001"] {
            assert!(parse_number(text).is_err(), "{text}");
        }
        assert!(parse_number("1e99999999999999999999999").unwrap_err().to_string().contains("limit"));
    }

    #[test]
    fn the_limits_are_met_exactly() {
        let read = |text| parse_number_within(text, 5, 2).ok();
        assert_eq!(
            [read("-12.5"), read("3e2"), read("3e-2"), read("6/0.5")],
            [q(-25, 2), q(300, 1), q(3, 100), q(12, 1)].map(Some)
        );
        assert_eq!([read("-12.50"), read("3e3"), read("3e-3")], [None, None, None]);
    }
}
