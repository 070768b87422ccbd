//! Each `tests/messages/NAME.lemma` is checked, and what the command says of it must be `NAME.txt`.
//!
//! `RENEW_MESSAGES=1 cargo test --test suite messages` writes those files anew. Read their diff before you keep it.

use super::report;
use crate::command::{command, finish, run};
use std::fs;
use std::path::Path;

#[test]
fn each_file_gets_its_messages() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/messages");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut changed = Vec::new();
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "lemma")) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let found = finish(command("check --random 1").arg(name).current_dir(&folder), "");
        assert_eq!(found.code == 2, !name.starts_with("warn"), "{name}: {}", found.err);
        assert!(found.err.contains(&format!("--> {name}:")), "{name}: {}", found.err);
        let expected = path.with_extension("txt");
        if std::env::var_os("RENEW_MESSAGES").is_some() {
            fs::write(&expected, &found.err).unwrap();
        }
        if fs::read_to_string(&expected).unwrap_or_default().replace("\r\n", "\n") != found.err {
            changed.push(format!("{name}:\n{}", found.err));
        }
    }
    assert!(changed.is_empty(), "{}\nTo accept these, set RENEW_MESSAGES=1.", changed.join("\n"));
}

const FALSE_LEMMA: &str = "lemma case: # a comment
  given n: size
  given p, q: distribution(n)
  assume not n == 1 and p != q
  claim for every i in n: if p[i] >= 0 then 2 * (p[i] - q[i]) <= 1 else 0 < 1
";

#[test]
fn other_spellings_give_the_same_result() {
    let result = |text: &str| {
        let check = report("-", text)["checks"][0].take();
        ["/verdict", "/tested", "/witness/instance", "/witness/left"].map(|field| check.pointer(field).unwrap().clone())
    };
    let replaced =
        |pairs: &[(&str, &str)]| pairs.iter().fold(FALSE_LEMMA.to_owned(), |text, (old, new)| text.replace(old, new));
    let expected = result(FALSE_LEMMA);
    assert_eq!(expected[0], "violated");
    for text in [
        format!("\u{feff}{}", replaced(&[("\n", "\r\n")])),
        replaced(&[("\n", "\r")]),
        replaced(&[("\n", "\u{2028}")]),
        replaced(&[(" ", "\t")]),
        replaced(&[(" ", "\u{a0}")]),
        replaced(&[
            ("lemma", "Lemma"),
            ("given", "GIVEN"),
            ("size", "Size"),
            ("for every", "For Every"),
            ("then", "THEN"),
        ]),
        replaced(&[("<=", "≤"), (">=", "≥"), ("!=", "≠"), ("-", "−"), ("*", "·"), ("for every", "∀"), (" in ", " ∈ ")]),
    ] {
        assert_eq!(result(&text), expected, "{text:?}");
    }
}

#[test]
fn line_ends_do_not_move_a_message() {
    let text = FALSE_LEMMA.replace("q[i]", "r[i]");
    assert_eq!(run("check -", format!("\u{feff}{}", text.replace('\n', "\r\n"))).err, run("check -", &text).err);
}

#[test]
fn no_character_of_a_file_steers_the_terminal() {
    for c in ['\0', '\u{7}', '\u{8}', '\u{1b}', '\u{7f}', '\u{9b}', '\u{61c}', '\u{200f}', '\u{202e}', '\u{2066}'] {
        let texts = [
            (format!("lemma a: claim 1 {c}< 2"), true),
            (format!("lemma a: claim 1 < x # {c}[2J"), true),
            (format!("lemma a: given x: size claim 1 + # {c}\n 1 < 2 # {c}"), false),
        ];
        for ((text, is_refused), flags) in itertools::iproduct!(&texts, ["", "--json", "--shard 1/1"]) {
            let found = run(&format!("check - {flags}"), text);
            assert_eq!(found.code == 2, *is_refused, "{}", found.err);
            assert!(!found.out.contains(c) && !found.err.contains(c), "{c:?} in {text:?} with {flags}");
        }
    }
}
