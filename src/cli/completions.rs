//! `completions`.

use crate::base::error::Result;
use crate::bounds;
use crate::checks;
use crate::claims;
use crate::commands::session::Session;
use crate::jobs::Status;
use crate::jobs::analyze::SECTIONS;
use crate::solve::quantities::QUANTITIES;
use clap::builder::PossibleValuesParser;

/// Print a script that completes commands, options, claims and quantities in a shell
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

/// These arguments take other spellings too, and suggest near misses, so only the script lists their values.
fn with_names(command: clap::Command) -> clap::Command {
    let quantities = || QUANTITIES.iter().map(|quantity| quantity.name);
    let ids = || claims::headers().iter().map(|claim| &*claim.id);
    let lists: [(_, _, Vec<&str>); _] = [
        ("claims", "id", ids().collect()),
        ("check", "ids", ids().filter(|id| checks::find(id).is_ok()).collect()),
        ("analyze", "only", quantities().chain(SECTIONS).collect()),
        ("sweep", "show", quantities().chain(bounds::ids()).collect()),
    ];
    lists.into_iter().fold(command, |command, (name, argument, values)| {
        command
            .mut_subcommand(name, |own| own.mut_arg(argument, |it| it.value_parser(PossibleValuesParser::new(values))))
    })
}

impl Completions {
    pub fn run(self, command: clap::Command, session: &Session) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut with_names(command), "pomcheck", &mut script);
        session.print_text(&String::from_utf8_lossy(&script))?;
        Ok(Status::Done)
    }
}
