//! The command among other programs: signals, closed pipes, full disks and shells.

use crate::command::{Scratch, command, ends, finish, output, refused};
use libc::{SIG_DFL, SIG_IGN, SIGINT, SIGTERM};
use serde_json::Value;
use std::fs::File;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

/// Its value takes far longer than any test.
const HARD: &str = "model dense states=12 actions=4 observations=6 horizon=40";

/// Whether a signal is in one of the masks of a process, such as `SigCgt` for those that it catches.
fn is_in_mask(child: &Child, mask: &str, signal: i32) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let digits = status.lines().find_map(|line| line.strip_prefix(mask)?.strip_prefix(':')).unwrap();
    u64::from_str_radix(digits.trim(), 16).unwrap() & 1 << (signal - 1) != 0
}

/// Processor time, which means as much on a busy machine as on an idle one.
fn hundredths_worked(child: &Child) -> u64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
    stat.split(' ').nth(13).unwrap().parse().unwrap()
}

/// Starts a command with this action for SIGINT, whatever the tests have inherited, and waits until it catches
/// signals and has had a moment to work.
fn under_way(arguments: &str, on_ctrl_c: libc::sighandler_t) -> Child {
    let mut command = command(arguments);
    // SAFETY: `signal` may be called between fork and exec.
    unsafe {
        command.pre_exec(move || {
            libc::signal(SIGINT, on_ctrl_c);
            Ok(())
        })
    };
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !is_in_mask(&child, "SigCgt", SIGTERM) || hundredths_worked(&child) < 70 {
        assert_eq!(child.try_wait().unwrap(), None, "{arguments}");
        std::thread::sleep(Duration::from_millis(10));
    }
    child
}

/// The output of a command that must end by this signal.
fn stop(child: Child, signal: i32) -> Output {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
    let found = child.wait_with_output().unwrap();
    assert_eq!(found.status.signal(), Some(signal), "{}", String::from_utf8_lossy(&found.stderr));
    found
}

#[test]
fn a_signal_gives_the_bounds_so_far_and_keeps_an_earlier_certificate() {
    let scratch = Scratch::new();
    let (model, certificate) = (scratch.write("m.json", output(HARD, "")), scratch.write("c.json", "earlier"));
    for signal in [SIGINT, SIGTERM] {
        let found = stop(under_way(&format!("value {model} --json --certificate {certificate}"), SIG_DFL), signal);
        let [lower, upper] = ends(&serde_json::from_slice::<Value>(&found.stdout).unwrap()["value"]);
        assert!(lower < upper && String::from_utf8_lossy(&found.stderr).contains("no certificate was written"));
        assert_eq!(scratch.read("c.json"), "earlier");
        assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 2);
    }
}

#[test]
fn a_signal_ends_each_long_command_with_a_whole_report() {
    for signal in [SIGINT, SIGTERM] {
        let scratch = Scratch::new();
        let (model, page) = (scratch.write("m.json", output(HARD, "")), scratch.path("page.html"));
        for arguments in [
            format!("analyze {model} --html {page}"),
            format!("sweep {model} --over H=38..40 --show value"),
            "check --random 1000000".to_owned(),
            "check book/examples/guessing.lemma --random 100000000".to_owned(),
            "refute psr_rank<=S --random 100000000".to_owned(),
            format!("learn porl2 pocomblock --horizon 20 --seeds 1000 --checkpoint {}", scratch.path("kept")),
        ] {
            let found = stop(under_way(&format!("{arguments} --json"), SIG_DFL), signal);
            let report = String::from_utf8_lossy(&found.stdout);
            assert!(serde_json::from_str::<Value>(&report).is_ok_and(|report| report.is_object()), "{arguments}");
            assert!(!(arguments.starts_with("learn") && report.contains("budget ran out")));
        }
        assert!(scratch.read("page.html").trim_end().ends_with("</html>"));
        assert!(std::fs::read(scratch.path("kept")).unwrap().starts_with(br#"{"format":"checkpoint/2""#));
    }
}

#[test]
fn ctrl_c_stays_ignored_where_it_was_inherited_so() {
    let child = under_way("refute psr_rank<=S --random 100000000 --json", SIG_IGN);
    let is_ignored = is_in_mask(&child, "SigIgn", SIGINT);
    let found = stop(child, SIGTERM);
    assert!(is_ignored && serde_json::from_slice::<Value>(&found.stdout).is_ok());
}

#[test]
fn a_reader_that_has_gone_is_no_error() {
    let with_file = "value tiger --policy-out /dev/stdout";
    for arguments in ["claims", "model dense states=30", "value tiger --json", "--help", "completions bash", with_file]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let found = command(arguments).stdout(writer).output().unwrap();
        assert_eq!((found.status.code(), &*found.stderr), (Some(0), &b""[..]), "{arguments}");
    }
}

#[test]
fn a_full_disk_is_an_error_with_its_cause() {
    let full = || File::create("/dev/full").unwrap();
    let found = command("value tiger").stdout(full()).output().unwrap();
    assert_eq!(found.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&found.stderr).contains("standard output cannot be written"));
    assert_eq!(command("--help").stdout(full()).output().unwrap().status.code(), Some(2));
    assert_eq!(command("value nowhere").stderr(full()).output().unwrap().status.code(), Some(2));
    let found = crate::command::run("value tiger --policy-out /dev/full", "");
    assert!(found.code == 2 && found.err.contains("/dev/full: cannot be written: no storage space"), "{}", found.err);
}

#[test]
fn no_output_replaces_another_or_an_input() {
    let scratch = Scratch::new();
    let (new, same) = (scratch.path("new"), scratch.path("./new"));
    refused(&format!("value tiger --policy-out {new} --certificate {same}"), "", &["two outputs"]);
    let member = scratch.write("m.json", output("model tiger", ""));
    refused(&format!("analyze tiger --class {member} --html {member}"), "", &["would be lost"]);
    refused(
        &format!("sweep tiger --over window=1,2 --show gamma --class {member} --svg {member}"),
        "",
        &["would be lost"],
    );
    output("value tiger --policy-out /dev/null --certificate /dev/null", "");
}

#[test]
fn a_write_that_fails_midway_keeps_the_earlier_file() {
    let scratch = Scratch::new();
    let (program, path) = (env!("CARGO_BIN_EXE_pomcheck"), scratch.write("c.json", "earlier"));
    let script = r#"trap '' XFSZ; ulimit -f 1; exec "$0" value tiger --certificate "$1""#;
    let found = finish(Command::new("sh").args(["-c", script, program, &path]), "");
    assert!(found.code == 2 && found.err.contains("c.json: cannot be written"), "{}", found.err);
    assert_eq!((scratch.read("c.json"), std::fs::read_dir(scratch.path("")).unwrap().count()), ("earlier".into(), 1));
}

#[test]
fn bash_completes_commands_and_their_options() {
    let completed = |words: &str| {
        let ask = format!("COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))");
        let call = r#"_pomcheck pomcheck "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
        finish(&mut Command::new("bash"), format!("{}\n{ask}\n{call}\n", output("completions bash", ""))).out
    };
    assert_eq!([completed("pomcheck lo"), completed("pomcheck value --cert")], ["lower-bound\n", "--certificate\n"]);
    assert_eq!(completed("pomcheck lower-bound --js"), "--json\n");
    assert_eq!(completed("pomcheck check porl2.lemma-17b."), "porl2.lemma-17b.corrected\n");
    assert_eq!(completed("pomcheck check porl2.lemma-22"), "porl2.lemma-22 porl2.lemma-22.explicit\n");
    assert_eq!(completed("pomcheck analyze tiger --only psr"), "psr_rank\n");
    for shell in ["zsh", "fish", "PowerShell", "elvish"] {
        assert!(output(&format!("completions {shell}"), "").contains("lower-bound"), "{shell}");
    }
    refused("completions tcsh", "", &["bash"]);
}
