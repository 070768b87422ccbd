//! JSON laid out for reading: what fits on a line, and every row of numbers, stays on one.

use crate::base::error::is_steering;
use itertools::Itertools;
use serde_json::Value;

const WIDTH: usize = 100;
/// Objects with more members get a line for each, however short.
const MEMBERS_ON_A_LINE: usize = 12;

/// The value as text, ending in a line break. JSON itself escapes only some of the characters that steer a display.
pub fn pretty(value: &Value) -> String {
    let needs_escape = |c: char| c != '\n' && is_steering(c);
    let mut text = String::new();
    for c in laid_out(value).chars() {
        if needs_escape(c) {
            text += &format!("\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
    }
    text
}

/// As [`pretty`], with only the escapes that JSON needs. Stored checksums are of this text.
pub fn laid_out(value: &Value) -> String {
    layout(value, 0) + "\n"
}

fn layout(value: &Value, indent: usize) -> String {
    let is_scalar = |item: &Value| !item.is_array() && !item.is_object();
    let (open, close, is_row, parts): (_, _, _, Vec<String>) = match value {
        Value::Array(items) => {
            ('[', ']', items.iter().all(is_scalar), items.iter().map(|item| layout(item, indent + 1)).collect())
        }
        Value::Object(members) => {
            let parts = members
                .iter()
                .map(|(key, item)| format!("{}: {}", Value::from(key.as_str()), layout(item, indent + 1)));
            (
                '{',
                '}',
                members.len() <= MEMBERS_ON_A_LINE && indent > 2 && members.values().all(is_scalar),
                parts.collect(),
            )
        }
        scalar => return scalar.to_string(),
    };
    let length: usize = parts.iter().map(|part| part.len() + 2).sum();
    if is_row || 2 * indent + length <= WIDTH && !parts.iter().any(|part| part.contains('\n')) {
        return format!("{open}{}{close}", parts.join(", "));
    }
    let margin = "  ".repeat(indent);
    format!("{open}\n{}\n{margin}{close}", parts.iter().map(|part| format!("{margin}  {part}")).join(",\n"))
}
