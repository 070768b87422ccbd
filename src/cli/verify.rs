//! `verify`.

use crate::base::error::{Error, Result};
use crate::certificate::file;
use crate::commands::input::Reading;
use crate::commands::session::Session;
use crate::format::ReadOptions;
use crate::jobs::{Status, certificate};
use crate::report;
use std::path::PathBuf;

/// Replay a certificate, and say which bounds it proves
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  pomcheck value tiger --certificate tiger.cert.json\n  pomcheck verify tiger.cert.json --model tiger"
)]
pub struct Verify {
    /// A certificate/1 or certificate/2 file
    file: PathBuf,
    /// Also confirm that the certificate is about this model
    #[arg(long)]
    model: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

impl Verify {
    pub fn run(self, session: &Session) -> Result<Status> {
        let budget = certificate::Verify::budget(session);
        let certificate = session.read_with(&self.file, |text| {
            file::read_certificate(text, &ReadOptions { budget, ..ReadOptions::default() })
        })?;
        if self.model.is_none() && self.reading.horizon.is_some() {
            return Err(Error::new("--horizon describes a model, so it needs --model"));
        }
        let (reading, _) = self.reading.allowing_infinite();
        let model = self.model.as_ref().map(|path| reading.load_like(path, &certificate.model, session)).transpose()?;
        let verified = certificate::Verify { certificate, model, horizon: self.reading.horizon }.run(session);
        let (certificate, verification) = (&verified.certificate, &verified.verification);
        session.print(
            || report::verification::json(certificate, verification),
            || report::verification::text(certificate, verification, &session.style),
        )?;
        Ok(verified.status())
    }
}
