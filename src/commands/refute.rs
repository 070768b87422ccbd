//! `refute`, whole or in shards.

use super::families;
use super::input::Reading;
use super::keywords::Keywords;
use super::layout::Layout;
use super::outputs;
use super::searching::Searching;
use super::session::Session;
use super::sharding::{Sharding, print_part};
use crate::base::error::{Error, Result};
use crate::format::files;
use crate::jobs::refute::{Refutation, Request, Scope, Statement};
use crate::jobs::{Sharded, Status};
use crate::lemma::conjecture::{Instance, Needs};
use crate::report;
use itertools::Itertools;
use std::path::{Path, PathBuf};

fn after_help() -> String {
    format!(
        "Examples:
  pomcheck refute 'alpha(1) >= gamma / 2' --assume 'gamma > 0' --witness small.json
  pomcheck refute 'for every h: prediction_error(1)[h] <= belief_error(1)[h]'
  pomcheck refute 'abs(value - other.value) <= H * distance / 2'

Names: S, A, O, H, {}.

A list stands for its maximum, but those of alpha, gamma and separation for their minimum; gamma[2] is one step. \
alpha(M) and revealing(M) take the length of the futures, and belief_error(L) and its kin the window. \
other.NAME is about the second model.

Operations: + - * / ^, sqrt, ln, log2, exp, abs, floor, ceil, min, max, sum(h: ...), < <= == != >= >, exists(...), \
not, and, or, implies, `for every h: ...`, `for some h in 1..H-1: ...`.",
        crate::solve::quantities::all().map(|quantity| quantity.name).join(", ")
    )
}

/// Search for a small model that breaks your own conjecture
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", command(after_help = after_help()))]
pub struct Refute {
    /// A statement about the quantities of a model
    #[cfg_attr(feature = "cli", arg(value_name = "EXPR", allow_hyphen_values = true))]
    conjecture: String,
    /// A hypothesis; repeat it for each
    #[cfg_attr(feature = "cli", arg(long, value_name = "EXPR", allow_hyphen_values = true))]
    assume: Vec<String>,
    /// Stay within this family, a built-in one or FILE.lemma[:NAME]; keys may be fixed, as in 'lock actions=2'
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", conflicts_with = "model"))]
    family: Option<String>,
    /// Try exactly N instances [default: 2000 to 26000, and more within --budget; with --model, a tenth of that]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    random: Option<usize>,
    /// Try these models and no others: files, - for standard input, or built-in names
    #[cfg_attr(feature = "cli", arg(long))]
    model: Vec<PathBuf>,
    /// More models, as in --model *.pomdp
    #[cfg_attr(feature = "cli", arg(value_name = "MODEL", requires = "model"))]
    more: Vec<PathBuf>,
    /// The second model [default: search for one]
    #[cfg_attr(feature = "cli", arg(long, value_name = "MODEL", requires = "model"))]
    other: Option<PathBuf>,
    /// The policy [default: search for one]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", requires = "model"))]
    policy: Option<PathBuf>,
    #[cfg_attr(feature = "cli", command(flatten))]
    searching: Searching,
    #[cfg_attr(feature = "cli", command(flatten))]
    output: Output,
    #[cfg_attr(feature = "cli", command(flatten))]
    sharding: Sharding,
    #[cfg_attr(feature = "cli", command(flatten))]
    reading: Reading,
    #[cfg_attr(feature = "cli", command(flatten))]
    layout: Layout,
}

#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", group(id = "refute_output"))]
pub struct Output {
    /// Save the shrunk counterexample, as a model file for `refute --model`
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub witness: Option<PathBuf>,
}

impl Output {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        Self { witness: given.path("--witness <FILE>") }
    }

    pub fn flags(&self) -> [(&'static str, bool); 1] {
        [("witness", self.witness.is_some())]
    }

    pub fn show(&self, found: &Refutation, layout: Layout, session: &Session) -> Result<Status> {
        if let Some((path, witness)) = self.witness.as_ref().zip(found.outcome.witness.as_ref()) {
            session.write(path, &witness.instance().to_json())?;
        }
        let style = &session.style;
        let (text, grid) = (|| report::refute::text(found, style), || report::refute::grid(found, style));
        layout.print_typeset(session, || report::refute::json(found), text, || found.latex(style), grid)?;
        Ok(found.status())
    }
}

/// The name, which may be a path with spaces in it, and the `key=value` words after it.
fn split_family(text: &str) -> (&Path, Vec<String>) {
    let (mut name, mut fixed) = (text.trim(), Vec::new());
    while let Some((rest, pair)) = name.rsplit_once(char::is_whitespace).filter(|(_, pair)| pair.contains('=')) {
        fixed.insert(0, pair.to_owned());
        name = rest.trim_end();
    }
    (Path::new(name), fixed)
}

impl Refute {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        given.require(&["EXPR"], "<EXPR>");
        given.conflict("family", &["model"]);
        given.requires("other", "model");
        given.requires("policy", "model");
        Self {
            conjecture: given.word("<EXPR>").unwrap_or_default(),
            assume: given.words("--assume <EXPR>"),
            family: given.word("--family <NAME>"),
            random: given.one("--random <N>", str::parse),
            model: given.paths("--model <MODEL>"),
            more: Vec::new(),
            other: given.path("--other <MODEL>"),
            policy: given.path("--policy <FILE>"),
            searching: Searching::from_keywords(given),
            output: Output::from_keywords(given),
            sharding: Sharding::from_keywords(given),
            reading: Reading::from_keywords(given),
            layout: Layout::from_keywords(given),
        }
    }

    pub fn run(mut self, session: &Session) -> Result<Status> {
        self.model.append(&mut self.more);
        let shard = self.sharding.without(&[self.output.flags(), self.layout.flags()].concat())?;
        let statement = Statement::new(self.conjecture.clone(), self.assume.clone(), session.caller.function())?;
        let family = self.family.as_deref().map(|words| split_family(words).0);
        let inputs = self.model.iter().chain(&self.other).chain(&self.policy).map(PathBuf::as_path).chain(family);
        outputs::prepare(&[&self.output.witness], inputs, session)?;
        let request = Request {
            scope: self.scope(statement.needs(), session)?,
            statement,
            horizon: self.reading.steps()?,
            searching: self.searching.with(self.random),
            shrinks_given: self.output.witness.is_some(),
            shard,
        };
        match request.run(session)? {
            Sharded::Whole(found) => self.output.show(&found, self.layout, session),
            Sharded::Part(file) => print_part(&file, session),
        }
    }

    fn scope(&self, needs: Needs, session: &Session) -> Result<Scope> {
        let Some(words) = self.family.clone() else {
            return if self.model.is_empty() {
                Ok(Scope::Anywhere)
            } else {
                self.given(needs, session).map(Scope::Given)
            };
        };
        let (name, fixed) = split_family(&words);
        Ok(match families::family(name, session)? {
            Some(family) => Scope::Family { words, family, fixed },
            None => Scope::BuiltIn(words),
        })
    }

    /// Each model by name, with the second model and the policy that were given.
    fn given(&self, needs: Needs, session: &Session) -> Result<Vec<(String, Instance)>> {
        for (flag, is_idle) in
            [("other", self.other.is_some() && !needs.other), ("policy", self.policy.is_some() && !needs.policy)]
        {
            if is_idle {
                return Err(Error::new(format!("nothing in the conjecture reads --{flag}")));
            }
        }
        let other = self.other.as_ref().map(|path| self.reading.load_instance(path, session)).transpose()?;
        let policy = self.policy.as_ref().map(|path| session.read(path)).transpose()?;
        let complete = |path: &PathBuf| {
            let (name, mut instance) = (files::display(path), self.reading.load_instance(path, session)?);
            if let Some(other) = &other {
                instance = instance.with_other(other.model().clone()).map_err(|cause| cause.in_file(&name))?;
            }
            if let Some(file) = &policy {
                let policy = file.policy(instance.model(), &self.reading.options(session), session)?;
                instance = instance.with_policy(policy)?;
            }
            Ok((name, instance))
        };
        self.model.iter().map(complete).collect()
    }
}
