//! `value`.

use super::certificate::write_certificate;
use super::input::{MODEL_HELP, Reading, positive};
use super::keywords::Keywords;
use super::outputs;
use super::session::Session;
use crate::base::error::{Error, Result};
use crate::exact::Q;
use crate::jobs::Status;
use crate::jobs::value::Request;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// Compute the optimal value, or that of a policy
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(
    feature = "cli",
    command(after_help = "Examples:
  pomcheck value tiger --horizon 20 --policy-out policy.json
  pomcheck value tiger --horizon 20 --policy policy.json
  pomcheck value tiger --horizon 10 --memory 2
  pomcheck value tiger --horizon inf --precision 1e-6")
)]
pub struct Value {
    #[cfg_attr(feature = "cli", arg(help = MODEL_HELP))]
    model: PathBuf,
    #[cfg_attr(feature = "cli", command(flatten))]
    reading: Reading,
    /// With a discount, stop once a proved interval is this narrow [default: 1e-4 for --horizon inf; a finite one
    /// aims at the exact value]
    #[cfg_attr(feature = "cli", arg(long, value_name = "P", value_parser = positive, conflicts_with = "memory", allow_negative_numbers = true))]
    precision: Option<Q>,
    /// Evaluate this policy instead; it may use names, and be randomised
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", conflicts_with_all = ["policy_out", "certificate"]))]
    policy: Option<PathBuf>,
    /// Find the best policy that reads only the last L observations, with the actions between them
    #[cfg_attr(feature = "cli", arg(long, value_name = "L", conflicts_with_all = ["policy", "certificate"]))]
    memory: Option<NonZeroUsize>,
    /// Write an optimal policy or, if the value is an interval, one that attains its worse end
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    policy_out: Option<PathBuf>,
    /// Write that policy with the model's names in place of indices
    #[cfg_attr(feature = "cli", arg(long, requires = "policy_out"))]
    policy_names: bool,
    /// Write evidence for the optimal value, which `verify` replays
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    certificate: Option<PathBuf>,
}

impl Value {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        given.require(&["MODEL"], "<MODEL>");
        given.conflict("precision", &["memory"]);
        given.conflict("policy", &["policy_out", "certificate"]);
        given.conflict("memory", &["policy", "certificate"]);
        given.requires("policy_names", "policy_out");
        Self {
            model: given.path("<MODEL>").unwrap_or_default(),
            reading: Reading::from_keywords(given),
            precision: given.one("--precision <P>", positive),
            policy: given.path("--policy <FILE>"),
            memory: given.one("--memory <L>", str::parse),
            policy_out: given.path("--policy-out <FILE>"),
            policy_names: given.switch("--policy-names"),
            certificate: given.path("--certificate <FILE>"),
        }
    }

    pub fn run(self, session: &Session) -> Result<Status> {
        let (reading, is_infinite) = self.reading.allowing_infinite();
        if is_infinite && self.memory.is_some() {
            return Err(Error::new("--memory needs a finite horizon"));
        }
        let model = reading.load(&self.model, session)?;
        outputs::prepare(&[&self.certificate, &self.policy_out], [&self.model], session)?;
        let policy = self.policy.as_ref().map(|path| session.read(path)).transpose()?;
        let policy = policy.map(|file| (file, self.reading.options(session)));
        let (memory, precision, will_certify) = (self.memory, self.precision, self.certificate.is_some());
        let request = Request { model, is_infinite, precision, policy, memory, will_certify };
        let valuation = request.run(session)?;
        session.print(|| valuation.json(), || valuation.text(&session.style))?;
        let (analysis, status) = (&valuation.subject.analysis, valuation.status());
        if let Some(path) = &self.policy_out {
            match valuation.best_policy() {
                Ok(policy) if self.policy_names => session.write(path, &policy.to_json_with_names(analysis.model()))?,
                Ok(policy) => session.write(path, &policy.to_json())?,
                Err(why) => session.complain("warning", &format!("no policy was written: {why}")),
            }
        }
        if let Some(path) = &self.certificate {
            write_certificate(path, analysis, &|field| field == "value", session)?;
        }
        session.discard(valuation);
        Ok(status)
    }
}
