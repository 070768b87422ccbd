//! Jobs run on models and texts alone, as a program without files would run them.

use super::input::{Choices, NamedModel, Searching, Source, Text};
use super::*;
use crate::base::budget::{Budget, Interrupt};
use crate::base::shard::Shard;
use crate::exact::q;
use crate::format::json::shard::Shards;
use crate::lemma::Library;
use crate::model::Model;
use std::sync::Mutex;

#[derive(Default)]
struct Recorder {
    warnings: Mutex<Vec<String>>,
    interrupt: Interrupt,
}

impl Observer for Recorder {
    fn complain(&self, _: &str, message: &str) {
        self.warnings.lock().unwrap().push(message.to_owned());
    }

    fn whole_budget(&self) -> Budget {
        self.interrupt.budget()
    }
}

impl Recorder {
    fn context(&self) -> Context<'_> {
        Context::new(0, Some(super::UNLIMITED), self)
    }
}

fn tiger() -> NamedModel {
    let model = Model::family("tiger", &["horizon=3"], 0).unwrap();
    NamedModel { name: "tiger".to_owned(), model, horizon_assumed: false }
}

#[test]
fn a_value_is_certified_and_verified() {
    let recorder = Recorder::default();
    let context = &recorder.context();
    let found = value::Request {
        model: tiger(),
        is_infinite: false,
        precision: None,
        policy: None,
        memory: None,
        will_certify: true,
    }
    .run(context)
    .unwrap();
    assert_eq!(found.value, Ok(q(11549, 5000).into()));
    let certify =
        || certificate::Certify { analysis: &found.subject.analysis, wants: &|field| field == "value", earlier: None };
    let certificate::Certified::Made(made) = certify().run(context) else { panic!("it was withheld") };
    let verified = certificate::Verify { certificate: *made, model: Some(tiger().model), horizon: None }.run(context);
    assert_eq!(verified.status(), Status::Done);
    recorder.interrupt.raise();
    assert!(matches!(certify().run(context), certificate::Certified::Withheld(_)));
}

#[test]
fn an_error_names_the_text_at_fault() {
    let policy = Some((Text { name: "the policy".to_owned(), text: "{}".to_owned() }, Default::default()));
    let found = value::Request {
        model: tiger(),
        is_infinite: false,
        precision: None,
        policy,
        memory: None,
        will_certify: false,
    }
    .run(&Recorder::default().context());
    assert!(found.is_err_and(|error| error.to_string().starts_with("the policy, line 1: ")));
}

#[test]
fn a_lemma_is_checked_and_a_note_reaches_the_observer() {
    let recorder = Recorder::default();
    let lemmas = Library::parse("text", "lemma wrong: given x: real in [0, 1]  claim x <= 1/2").unwrap().lemmas;
    let searching = Searching { random: Some(50), ..Searching::default() };
    let request = check::Request { lemmas, variants: true, searching, ..check::Request::default() };
    let Ok(Sharded::Whole(found)) = request.run(&recorder.context()) else { panic!("there is no result") };
    assert_eq!((found.status(), found.reports.len(), found.witness_files().count()), (Status::Violated, 0, 1));
    assert!(recorder.warnings.lock().unwrap()[0].starts_with("--variants is for"));
}

#[test]
fn the_shards_of_a_sweep_merge_to_its_table() {
    let recorder = Recorder::default();
    let run = |shard| {
        let fixed = bounds::Request { model: Some((Source::Model(tiger()), Choices::default())), ..Default::default() };
        let request = sweep::Request {
            fixed,
            over: vec!["horizon=1..3".parse().unwrap()],
            show: vec!["value".to_owned()],
            shard,
        };
        request.run(&recorder.context()).unwrap()
    };
    let files = [2, 1].map(|number| match run(Some(Shard::new(number, 2).unwrap())) {
        Sharded::Part(file) => (number.to_string(), file.to_string()),
        Sharded::Whole(_) => panic!("a shard was asked for"),
    });
    let merged =
        merge::Request { shards: Shards::gather(&files).unwrap(), shrinks_given: false }.run(&recorder.context());
    let (Ok(merge::Merged::Sweep(merged)), Sharded::Whole(whole)) = (merged, run(None)) else { panic!("no table") };
    let values = |table: sweep::Table| table.points.into_iter().map(|point| point.values).collect::<Vec<_>>();
    assert_eq!(values(merged), values(whole));
}
