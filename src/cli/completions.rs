//! `completions`.

use super::session::{Exit, Session};
use crate::error::Result;

/// Print a script that completes commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pomcheck completions bash > ~/.local/share/bash-completion/completions/pomcheck
  pomcheck completions zsh > ~/.zfunc/_pomcheck      (with ~/.zfunc in fpath)
  pomcheck completions fish > ~/.config/fish/completions/pomcheck.fish")]
pub struct Completions {
    /// The shell
    #[arg(value_enum, ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, mut command: clap::Command, session: &Session) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "pomcheck", &mut script);
        session.print_text(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Done)
    }
}
