//! The `pomcheck` command.

fn main() -> std::process::ExitCode {
    pomcheck::run_command_line()
}
