//! Every output flag, on streams, links and files that may not be written.

use crate::command::{Run, Scratch, finish, output};
use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;

const PROGRAM: &str = env!("CARGO_BIN_EXE_pomcheck");
/// One policy is optimal here, so every run writes the same.
const POLICY: &str = "value tiger --horizon 1 --policy-out";

/// Each flag that names a file to write, after a quick command whose file is the same on every run.
const FLAGS: [&str; 11] = [
    POLICY,
    "value tiger --horizon 1 --certificate",
    "analyze lock --only gamma --certificate",
    "analyze lock --only gamma --html",
    "refute S==0 --model lock --witness",
    "sweep lock --over p=1/4,1/2 --show gamma --svg",
    "merge refute.json --witness",
    "merge sweep.json --svg",
    "learn porl2 lock --episodes 200 --no-exact --policy-out",
    "learn porl2 lock --episodes 200 --no-exact --curve",
    "learn porl2 lock --episodes 200 --no-exact --plot",
];

/// A folder with the shards that [`FLAGS`] reads.
fn folder() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("refute.json", include_str!("../fixtures/shard-1-refute.json"));
    scratch.write("sweep.json", include_str!("../fixtures/shard-1-sweep.json"));
    scratch
}

/// Runs a script in the folder. `$0` is the command.
fn shell(scratch: &Scratch, script: &str) -> Run {
    let script = script.replace("$0", r#""$0" --budget unlimited"#);
    finish(Command::new("sh").args(["-c", &script, PROGRAM]).current_dir(scratch.path("")), "")
}

/// What a flag writes to an ordinary file.
fn file_of(scratch: &Scratch, flag: &str) -> String {
    shell(scratch, &format!("rm -f plain; $0 {flag} plain"));
    scratch.read("plain")
}

#[track_caller]
fn assert_refused(found: &Run, cause: &str) {
    assert!(found.code == 2 && found.out.is_empty() && found.err.contains(cause), "{}{}", found.out, found.err);
}

#[test]
fn a_dash_gives_standard_output_to_the_file_and_standard_error_to_the_report() {
    let scratch = folder();
    for flag in FLAGS {
        let found = shell(&scratch, &format!("$0 {flag} - --json"));
        assert_eq!(found.out, file_of(&scratch, flag), "{flag}");
        assert!(serde_json::from_str::<serde_json::Value>(&found.err).is_ok(), "{flag}: {}", found.err);
        assert!(!std::fs::exists(scratch.path("-")).unwrap(), "{flag}");
    }
    assert!(shell(&scratch, "$0 value lock --certificate - | $0 verify -").out.starts_with("valid"));
    shell(&scratch, &format!("$0 {POLICY} ./-"));
    assert_eq!(scratch.read("-"), file_of(&scratch, POLICY));
}

#[test]
fn a_folder_of_witnesses_may_be_a_stream_or_a_dangling_link() {
    let scratch = Scratch::new();
    scratch.write("shard.json", include_str!("../fixtures/shard-1-check.json"));
    for flag in ["check porl2.lemma-17b --witness-out", "merge shard.json --witness-out"] {
        let saved =
            shell(&scratch, &format!("rm -rf new link; ln -s new link; $0 {flag} link > report; cat new/*")).out;
        assert!(saved.contains("witness/1"), "{flag}");
        assert_eq!(shell(&scratch, &format!("$0 {flag} -")).out, saved);
        assert!(!std::fs::exists(scratch.path("-")).unwrap());
        assert_refused(&shell(&scratch, &format!("$0 {flag} report/below")), "cannot be written");
    }
}

#[test]
fn a_stream_is_refused_where_it_cannot_serve() {
    let scratch = Scratch::new();
    let log = || scratch.read("log");
    scratch.write("log", "earlier");
    for (arguments, cause) in [
        ("value lock --policy-out - --certificate -", "two outputs"),
        ("value lock --policy-out - --certificate /dev/stdout", "two outputs"),
        ("value lock --policy-out log --certificate /dev/fd/3 3>> log", "two outputs"),
        ("value lock --policy-out /dev/stdin < log", "only for reading"),
        ("value lock --policy-out /dev/fd/9 9>&-", "no such descriptor"),
        ("learn porl2 lock --checkpoint -", "read back"),
        ("learn porl2 lock --checkpoint /dev/stdout >> log", "read back"),
    ] {
        assert_refused(&shell(&scratch, &format!("$0 {arguments}")), cause);
        assert!(log() == "earlier" && !std::fs::exists(scratch.path("-")).unwrap(), "{arguments}");
    }
}

#[test]
fn an_input_is_never_replaced_even_if_it_comes_on_standard_input() {
    let scratch = folder();
    scratch.write("model", output("model lock", ""));
    for (arguments, input) in [
        ("value - --policy-out", "model"),
        ("value /dev/stdin --policy-out", "model"),
        ("value - --certificate", "model"),
        ("analyze - --html", "model"),
        ("analyze lock --class - --certificate", "model"),
        ("refute S==0 --model - --witness", "model"),
        ("learn porl2 - --episodes 200 --curve", "model"),
        ("merge - --svg", "sweep.json"),
    ] {
        let before = scratch.read(input);
        assert_refused(&shell(&scratch, &format!("$0 {arguments} {input} < {input}")), "this is the input file");
        assert_eq!(scratch.read(input), before, "{arguments}");
    }
    assert_eq!(shell(&scratch, "$0 value - --policy-out policy < model").code, 0);
}

#[test]
fn every_flag_appends_to_standard_output() {
    let scratch = folder();
    for flag in FLAGS {
        shell(&scratch, &format!("echo earlier > log; $0 {flag} /dev/stdout >> log"));
        let log = scratch.read("log");
        assert!(log.starts_with("earlier\n") && log.contains(&file_of(&scratch, flag)), "{flag}");
    }
}

#[test]
fn a_descriptor_by_any_name_keeps_what_comes_before_and_after() {
    let scratch = Scratch::new();
    let (report, policy) = (output("value tiger --horizon 1", ""), file_of(&scratch, POLICY));
    symlink("/dev/fd/3", scratch.path("link")).unwrap();
    let names = [(1, "/dev/stdout"), (1, "/dev/fd/1"), (2, "/dev/stderr"), (3, "/dev/fd/3"), (3, "/proc/self/fd/3")];
    for (number, name) in names.into_iter().chain([(3, "link")]) {
        for (redirect, kept) in [(">", ""), (">>", "earlier\n")] {
            let writers = format!("echo before >&{number}; $0 {POLICY} {name}; echo after >&{number}");
            shell(&scratch, &format!("echo earlier > log; {{ {writers}; }} {number}{redirect} log"));
            let report = if number == 1 { &*report } else { "" };
            assert_eq!(scratch.read("log"), format!("{kept}before\n{report}{policy}after\n"), "{name} {redirect}");
        }
    }
    shell(&scratch, &format!("echo earlier > log; exec 3>> log; $0 {POLICY} /proc/$$/fd/3; echo after >&3"));
    assert_eq!(scratch.read("log"), format!("earlier\n{policy}after\n"));
    shell(&scratch, &format!("mkfifo pipe; cat pipe > log & $0 {POLICY} pipe; wait"));
    assert_eq!(scratch.read("log"), policy);
}

#[test]
fn links_are_written_through_even_if_they_dangle() {
    let scratch = folder();
    shell(&scratch, "mkdir sub; ln -s sub/second first; ln -s ../target sub/second");
    for flag in FLAGS.into_iter().chain(["learn porl2 lock --episodes 200 --no-exact --checkpoint"]) {
        let found =
            shell(&scratch, &format!("rm -f target; $0 {flag} first; test -L first -a -L sub/second -a -s target"));
        assert_eq!(found.code, 0, "{flag}: {}", found.err);
    }
    shell(&scratch, &format!("$0 {POLICY} first"));
    assert_eq!(scratch.read("target"), file_of(&scratch, POLICY));
    shell(&scratch, "rm target; ln -s circle circle; ln -s none/file lost");
    for (path, cause) in [
        ("first --certificate target", "two outputs"),
        ("circle", "circle"),
        ("lost", "folder does not exist"),
        ("new/", "a folder"),
    ] {
        assert_refused(&shell(&scratch, &format!("$0 {POLICY} {path}")), cause);
    }
}

#[test]
fn a_read_only_file_is_refused_before_the_work() {
    let scratch = folder();
    std::fs::set_permissions(scratch.write("kept", "earlier"), Permissions::from_mode(0o444)).unwrap();
    for flag in FLAGS.into_iter().chain(["learn porl2 lock --checkpoint"]) {
        assert_refused(&shell(&scratch, &format!("$0 {flag} kept")), "kept: cannot be written: the file is read-only");
        assert_eq!(scratch.read("kept"), "earlier");
    }
}

#[test]
fn an_ordinary_user_writes_what_the_permissions_allow_and_no_more() {
    let scratch = Scratch::new();
    // Root may write anything, so it runs a copy of the command as another user. Each mode binds that user and the
    // owner alike.
    let files = "mkdir open shut; echo earlier | tee open/theirs shut/ours; mkfifo -m 444 open/pipe";
    let modes = "chmod 464 open/theirs; chmod 666 shut/ours; chmod 777 open; chmod 555 shut; chmod 755 . program";
    assert_eq!(shell(&scratch, &format!("cp '{PROGRAM}' program; {files}; {modes}")).code, 0);
    let write = |path: &str| {
        let mut command = Command::new(scratch.path("program"));
        if std::fs::metadata(scratch.path("")).unwrap().uid() == 0 {
            command.uid(65534).gid(65534);
        }
        finish(command.args(POLICY.split(' ')).arg(scratch.path(path)), "")
    };
    for path in ["open/theirs", "open/pipe", "shut/new"] {
        assert_refused(&write(path), "cannot be written: permission denied");
    }
    assert_eq!(scratch.read("open/theirs"), "earlier\n");
    for path in ["open/new", "shut/ours"] {
        assert_eq!((write(path).code, scratch.read(path)), (0, file_of(&scratch, POLICY)), "{path}");
    }
    shell(&scratch, "chmod 755 shut");
}
