//! The playground's engine, as far as it needs no browser. `book/playground/tests` runs it as WebAssembly.

use pomcheck::playground::Engine;
use serde_json::{Value, json};
use std::sync::Mutex;

/// The messages that answer a request.
fn ask(request: Value) -> Vec<Value> {
    let messages = Mutex::new(Vec::new());
    let post = |message: &str| messages.lock().unwrap().push(serde_json::from_str(message).unwrap());
    Engine::default().answer(&request.to_string(), &post);
    messages.into_inner().unwrap()
}

#[test]
fn an_error_is_placed_in_utf16_in_the_text_as_it_was_given() {
    let clean = "# 𝕆 \u{1b} é\nlemma a:\n\tgiven λ: real\n  claim λ ≤ sqr(λ)";
    for text in [clean.to_owned(), format!("\u{feff}{}", clean.replace('\n', "\r\n"))] {
        let found = &ask(json!({"job": "compile", "lemma": text}))[0]["body"];
        let [from, to] = ["from", "to"].map(|end| found["diagnostics"][0][end].as_u64().unwrap() as usize);
        assert_eq!(String::from_utf16(&text.encode_utf16().collect::<Vec<_>>()[from..to]).unwrap(), "sqr");
        assert!(found["lemmas"].is_null());
    }
}

#[test]
fn each_lemma_is_reported_before_the_next_starts() {
    let lemma = "lemma a: given K: kernel(2, 2) claim trace(K) >= 1\nlemma b: given x: real claim x * x >= 0";
    let mut messages = ask(json!({"job": "check", "lemma": lemma, "seed": "3", "count": "50"}));
    messages.retain(|message| message["kind"] != "progress");
    let kinds: Vec<_> = messages.iter().map(|message| &message["kind"]).collect();
    assert_eq!(kinds, ["start", "lemma", "start", "lemma", "result"]);
    let (first, second) = (&messages[1]["body"], &messages[3]["body"]);
    assert_eq!([&first["verdict"], &first["witness"]["order"], &second["verdict"]], ["violated", "<", "holds"]);
    assert_eq!(first["witness"]["givens"][0]["cells"].as_array().unwrap().len(), 2);
    assert_eq!((&first["files"][0]["name"], &second["instances"]), (&json!("a.json"), &json!(50)));
}

#[test]
fn a_bad_request_ends_in_an_error() {
    for request in [json!([]), json!({"job": "learn"}), json!({"job": "coq"}), json!({"job": "analyze", "model": ""})] {
        assert_eq!(ask(request).last().unwrap()["kind"], "error");
    }
}
