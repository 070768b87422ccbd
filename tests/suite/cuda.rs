//! The CUDA back end. The ignored tests need g++, and run the real binary on `tests/cuda/driver.cpp`.

use crate::command::{Run, Scratch, command, finish, json};
use crate::learn::{runs, untimed};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

static PLAIN: LazyLock<PathBuf> = LazyLock::new(|| emulator("plain", "-O2"));
static SANITIZED: LazyLock<PathBuf> = LazyLock::new(|| emulator("sanitized", "-O1 -g1 -fsanitize=address"));

const SMALL_LOCK: &str = "learn porl2 pocomblock --horizon 3 --seeds 3";
const FREE_START: (&str, &str) = ("POMCHECK_CUDA_START", "0");

fn compiler(arguments: &str, more: &[&Path]) -> String {
    let mut compiler = Command::new("g++");
    let found =
        finish(compiler.args(arguments.split_whitespace()).args(more).current_dir(env!("CARGO_MANIFEST_DIR")), "");
    assert_eq!(found.code, 0, "{}", found.err);
    found.out
}

/// The folder of a freshly built `libcuda.so`.
fn emulator(name: &str, flags: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    let built = folder.join(std::process::id().to_string());
    let common = "-std=c++17 -ffp-contract=off -fno-strict-aliasing -shared -fPIC -fvisibility=hidden";
    compiler(&format!("{common} {flags} -Isrc/learn/cuda/kernels tests/cuda/driver.cpp -o"), &[&built]);
    std::fs::rename(built, folder.join("libcuda.so")).unwrap();
    folder
}

fn emulated(arguments: &str, settings: &[(&str, &str)]) -> Run {
    finish(command(&format!("{arguments} --json")).env("LD_LIBRARY_PATH", &*PLAIN).envs(settings.iter().copied()), "")
}

#[track_caller]
fn report(run: &Run, code: i32) -> Value {
    assert_eq!(run.code, code, "{}{}", run.err, run.out);
    serde_json::from_str(&run.out).unwrap()
}

#[track_caller]
fn fails_with(run: &Run, cause: &str) {
    assert!(run.code == 2 && run.out.is_empty() && run.err.contains(cause), "{}: {}", run.code, run.err);
}

#[track_caller]
fn assert_agreement(settings: &[(&str, &str)]) {
    let found = report(&emulated("compare-devices --horizon 3 --seeds 2", settings), 0);
    let kernels = found["kernels"].as_array().unwrap();
    assert!(kernels.iter().all(|row| row["compared"].as_u64().unwrap() >= 20 && row["different"] == 0));
    assert_eq!(kernels.iter().map(|row| row["kernels"].as_str().unwrap().split(',').count()).sum::<usize>(), 14);
    assert_eq!((&found["different_runs"], &found["throughput"][1]["solved"]), (&0.into(), &2.into()));
}

#[test]
fn without_a_device_cuda_is_an_error_and_auto_takes_the_processor() {
    let hidden = |arguments: &str| finish(command(arguments).env("CUDA_VISIBLE_DEVICES", ""), "");
    fails_with(&hidden("learn porl2 pocomblock --device cuda"), "CUDA: ");
    fails_with(&hidden("compare-devices"), "CUDA: ");
    fails_with(&hidden("learn briee pocomblock --device cuda"), "does not run briee");
    fails_with(&hidden("learn porl2 pocomblock --horizon 253 --device cuda"), "longer than 256");
    let auto = hidden("learn porl2 tiger --episodes 60 --seeds 64 --threads 1 --no-exact --horizon 1 --json");
    assert_eq!(report(&auto, 0)["device"], "cpu");
}

#[test]
#[ignore = "needs g++"]
fn kernels_and_runs_agree_with_the_processor() {
    assert_agreement(&[]);
}

#[test]
#[ignore = "needs g++"]
fn they_agree_with_threads_and_blocks_reversed() {
    assert_agreement(&[("EMULATE_REVERSED", "1")]);
}

#[test]
#[ignore = "needs g++"]
fn they_agree_under_the_address_sanitizer() {
    let runtime = compiler("-print-file-name=libasan.so", &[]);
    let folder = SANITIZED.to_str().unwrap();
    assert_agreement(&[
        ("LD_LIBRARY_PATH", folder),
        ("LD_PRELOAD", runtime.trim()),
        ("ASAN_OPTIONS", "detect_leaks=0"),
    ]);
}

#[test]
#[ignore = "needs g++"]
fn a_wrong_kernel_is_found() {
    let found = report(&emulated("compare-devices --horizon 3 --seeds 2", &[("EMULATE_WRONG", "1")]), 1);
    let wrong = found["kernels"].as_array().unwrap().iter().find(|row| row["kernels"] == "bonus").unwrap();
    assert!(wrong["different"] != 0 && found["agree"] == false);
}

#[test]
#[ignore = "needs g++"]
fn learning_gives_the_same_report_and_policy_on_both_devices() {
    let scratch = Scratch::new();
    // The second goes on long after its oldest rounds have become counts.
    let unsolvable = "learn porl2 pocomblock-memory --horizon 2 --window 1 --batch 16 --episodes 400";
    for arguments in [SMALL_LOCK, unsolvable, "learn porl2 tiger --horizon 3 --episodes 2000 --seeds 2"] {
        let on = |device| {
            let found = emulated(&format!("{arguments} --device {device} --policy-out {}", scratch.path(device)), &[]);
            let found = report(&found, 0);
            assert_eq!(found["start_seconds"].is_f64(), device == "cuda");
            let mut found = untimed(found);
            assert_eq!(found["device"].take(), device);
            (found, scratch.read(device))
        };
        assert_eq!(on("cuda"), on("cpu"));
    }
}

#[test]
#[ignore = "needs g++"]
fn seeds_are_split_to_fit_the_memory() {
    let (arguments, expected) = (format!("{SMALL_LOCK} --device cuda"), runs(json(SMALL_LOCK, "")));
    let room_for_one = ("EMULATE_MEMORY", "1000000");
    assert_eq!(runs(report(&emulated(&arguments, &[room_for_one]), 0)), expected);
    assert_eq!(runs(report(&emulated(&arguments, &[room_for_one, ("EMULATE_FREE", "900000000")]), 0)), expected);
    fails_with(&emulated(&arguments, &[("EMULATE_MEMORY", "100000")]), "out of memory; one seed needs 1 MiB");
}

#[test]
#[ignore = "needs g++"]
fn a_failed_kernel_is_reported_and_the_checkpoint_survives() {
    let scratch = Scratch::new();
    let (arguments, expected) =
        (format!("{SMALL_LOCK} --checkpoint {}", scratch.path("c")), runs(json(SMALL_LOCK, "")));
    // With room for one seed, this launch is in the second seed's first round. A round has eight, or from the sixth nine.
    let rounds = expected[0]["rounds"].as_u64().unwrap();
    let launch = (8 * rounds + rounds.saturating_sub(5) + 3).to_string();
    let failed =
        emulated(&format!("{arguments} --device cuda"), &[("EMULATE_MEMORY", "1000000"), ("EMULATE_FAULT", &launch)]);
    fails_with(&failed, "(error 719)");
    let kept = runs(report(&emulated(&format!("{arguments} --budget 0"), &[]), 3));
    assert_eq!((&kept[0], &kept[1]["rounds"]), (&expected[0], &0.into()));
    assert_eq!(runs(json(&arguments, "")), expected);
}

#[test]
#[ignore = "needs g++"]
fn auto_takes_a_device_for_a_large_job_only() {
    let device = |seeds: usize, settings: &[(&str, &str)]| {
        let arguments = format!("learn porl2 tiger --horizon 1 --episodes 1 --no-exact --threads 1 --seeds {seeds}");
        report(&emulated(&arguments, settings), 0)["device"].clone()
    };
    assert_eq!([device(64, &[]), device(16, &[FREE_START]), device(15, &[FREE_START])], ["cpu", "cuda", "cpu"]);
    assert_eq!(device(16, &[FREE_START, ("EMULATE_NO_DEVICE", "1")]), "cpu");
    fails_with(&emulated(SMALL_LOCK, &[(FREE_START.0, "soon")]), "must be a number of seconds");
    fails_with(&emulated("learn porl2 tiger --device cuda", &[("EMULATE_NO_DEVICE", "1")]), "no device");
}

#[test]
#[ignore = "needs g++"]
fn auto_leaves_to_the_processor_what_the_device_has_no_memory_for() {
    let arguments = "learn porl2 tiger --horizon 1 --episodes 8 --no-exact --threads 1 --seeds 64";
    let found = report(&emulated(arguments, &[FREE_START, ("EMULATE_MEMORY", "100")]), 0);
    assert_eq!(untimed(found), untimed(json(&format!("{arguments} --device cpu"), "")));
    fails_with(&emulated(arguments, &[FREE_START, ("EMULATE_FAULT", "1")]), "(error 719)");
}
