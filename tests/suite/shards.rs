//! `--shard` and `merge`.

use crate::command::{Scratch, json, output, refused, run};
use itertools::Itertools;
use serde_json::Value;

/// Runs every shard, and gives the paths of their files.
pub fn shards(scratch: &Scratch, name: &str, command: &str, count: usize) -> Vec<String> {
    let shard = |i| output(&format!("{command} --shard {i}/{count}"), "");
    (1..=count).map(|i| scratch.write(&format!("{name}{i}.json"), shard(i))).collect()
}

/// The merged shards, in reverse order, give the bytes and the exit status of one run. Only the command that the text of
/// a check ends with is their own.
#[track_caller]
pub fn assert_merges(command: &str, counts: &[usize], forms: &[&str], code: i32) {
    let whole = forms.iter().map(|form| run(&format!("{command} {form}"), "")).collect_vec();
    for &count in counts {
        let scratch = Scratch::new();
        let files = shards(&scratch, "", command, count).iter().rev().join(" ");
        for (form, whole) in forms.iter().zip(&whole) {
            let merged = run(&format!("merge {files} {form}"), "");
            assert_eq!((merged.code, whole.code), (code, code), "{command}: {}{}", merged.err, whole.err);
            let expected = match whole.out.rsplit_once("\n  pomcheck ") {
                Some((report, _)) => format!("{report}\n  pomcheck --budget=unlimited merge {files} --verbose\n"),
                None => whole.out.clone(),
            };
            assert_eq!(merged.out, expected, "{command} {form} in {count} shards");
        }
    }
}

#[test]
fn checks_merge_into_one_run() {
    // The smallest counterexample and the tightest instance each lie in one shard.
    let mixed = "check porl2.lemma-17b porl2.lemma-17b.corrected crane.lemma-16:no-alpha --random 13 --seed 3";
    assert_merges(mixed, &[1, 4], &["--json", "--verbose"], 1);
    assert_merges("check porl2.lemma-17 --random 2", &[5], &["--json", "--format csv"], 0);
    // A stored witness comes before those that later shards find.
    assert_merges("check porl2.lemma-17b", &[3], &["--json", ""], 1);
    assert_merges("check porl2.lemma-17b crane.lemma-16 crane.lemma-1 --model tiger", &[2, 4], &["--json", ""], 1);
}

#[test]
fn a_shard_that_ran_out_of_time_leaves_the_whole_undecided() {
    let (scratch, command) = (Scratch::new(), "check porl2.lemma-17 --random 220");
    let files = shards(&scratch, "", command, 2);
    assert_eq!(json(&format!("merge {}", files.join(" ")), "")["checks"][0]["verdict"], "holds");
    scratch.write("2.json", output(&format!("{command} --shard 2/2 --budget 0"), ""));
    assert_eq!(run(&format!("merge {}", files.join(" ")), "").code, 3);
}

#[test]
fn a_count_that_a_shard_lacks_is_not_invented() {
    let scratch = Scratch::new();
    let merge = format!("merge {}", shards(&scratch, "", "check porl2.lemma-22 --random 4", 2).join(" "));
    assert_eq!(json(&merge, "")["checks"][0]["nontrivial"], 4);
    let mut shard: Value = serde_json::from_str(&scratch.read("2.json")).unwrap();
    shard["results"][0]["nontrivial"] = 3.into();
    scratch.write("2.json", shard.to_string());
    refused(&merge, "", &["does not fit"]);
    shard["results"][0].as_object_mut().unwrap().remove("nontrivial");
    scratch.write("2.json", shard.to_string());
    let check = &json(&merge, "")["checks"][0];
    assert!(check["id"] == "porl2.lemma-22" && check["tested"] == 4 && check["nontrivial"].is_null(), "{check}");
    assert!(output(&merge, "").contains("not counted"));
}

#[test]
fn a_shards_counterexample_that_misses_the_hypotheses_refutes_nothing() {
    // Its class has the true transitions alone, which is not Assumption 4 as it is meant.
    let shard = output("check crane.assumption-4:learnable --shard 1/1", "");
    let merged = json("merge -", &shard.replace("crane.assumption-4:learnable", "crane.corollary-2"));
    let check = &merged["checks"][0];
    assert!(check["verdict"] == "hypothesis-not-met" && check["contradicts_status"] == false, "{check}");
}

#[test]
fn searches_merge_into_one_run() {
    // It survives in each of three units, of which the last is short.
    assert_merges("refute gamma<=1 --assume H<=2 --random 450", &[2, 4], &["--json", ""], 0);
    // Every unit breaks it, and only the first counts.
    assert_merges("refute gamma>=1/50 --assume gamma>0 --random 600", &[3], &["--json"], 1);
    assert_merges("refute regret<1 --family lock --random 400 --seed 2", &[2], &["--json"], 1);
    // The second model breaks it, and is shown as given unless a witness is asked for.
    assert_merges("refute gamma>0 --model lock tiger dense --horizon 2", &[2, 3], &["--json", ""], 1);
}

#[test]
fn a_search_that_ran_out_of_time_or_was_edited_never_holds() {
    let (scratch, command) = (Scratch::new(), "refute H>=1 --random 400");
    let merge = format!("merge {}", shards(&scratch, "", command, 2).join(" "));
    assert_eq!(json(&merge, "")["tested"], 400);
    scratch.write("2.json", scratch.read("1.json").replace("\"shard\": \"1/2\"", "\"shard\": \"2/2\""));
    refused(&merge, "", &["2.json, line", "not the results of shard 2/2"]);
    scratch.write("2.json", output(&format!("{command} --shard 2/2 --budget 0"), ""));
    assert_eq!(run(&merge, "").code, 3);
    scratch.write("2.json", output(&format!("{command} --assume S>1 --shard 2/2 --budget 0"), ""));
    refused(&merge, "", &["2.json has assumptions"]);
}

#[test]
fn sweeps_merge_into_one_run() {
    let grid = "sweep lock --over p=1/10..3/10:1/10 --over horizon=2,3 --show alpha,revealing,decodable_length";
    assert_merges(grid, &[4, 7], &["", "--json", "--format latex"], 0);
    assert_merges("sweep A=2 d=2 L=2 F=100 --over H=2..16:x2 --show porl2.theorem-5,baseline", &[3], &["--json"], 0);
}

#[test]
fn merge_writes_the_files_of_one_run() {
    let scratch = Scratch::new();
    let (sweep, check) = ("sweep lock --over p=1/10..1/2:1/10 --show gamma", "check porl2.lemma-17b --random 30");
    let refute = "refute gamma>0 --model lock tiger --horizon 2";
    for (command, flag, inside) in
        [(sweep, "--svg", ""), (refute, "--witness", ""), (check, "--witness-out", "/porl2.lemma-17b.json")]
    {
        let [whole, merged] = ["whole", "merged"].map(|name| format!("{name}{flag}"));
        run(&format!("{command} {flag} {}", scratch.path(&whole)), "");
        run(&format!("merge {} {flag} {}", shards(&scratch, "", command, 2).join(" "), scratch.path(&merged)), "");
        assert_eq!(scratch.read(&(whole + inside)), scratch.read(&(merged + inside)));
    }
}

#[test]
fn merge_names_missing_repeated_and_mismatched_shards() {
    let (scratch, command) = (Scratch::new(), "sweep lock --over p=1/10..1/2:1/10 --show gamma");
    let files = shards(&scratch, "", command, 6);
    let merge = |numbers: &[usize]| format!("merge {}", numbers.iter().map(|i| &files[i - 1]).join(" "));
    refused(&merge(&[1, 2, 4, 5, 6]), "", &["shard 3/6 is missing"]);
    refused(&merge(&[5, 2]), "", &["shards 1,3-4,6 of 6 are missing"]);
    let copy = scratch.write("copy.json", scratch.read("2.json"));
    refused(&format!("{} {copy}", merge(&[1, 2, 3, 4, 5])), "", &["6/6 is missing", "2/6 is repeated", "copy.json"]);
    for (stranger, cause) in [
        (format!("{command} --seed 1 --shard 1/6"), "has seed `1`, not `0`"),
        (format!("{command} --shard 1/5"), "has number of shards `5`, not `6`"),
        (format!("{command} actions=3 --shard 1/6"), "has keys"),
        (format!("{command} --window 2 --shard 1/6"), "has model"),
        (format!("{command},alpha --shard 1/6"), "has show"),
        ("check porl2.lemma-17 --random 1 --shard 1/6".to_owned(), "has command `check`, not `sweep`"),
    ] {
        let arguments = merge(&[2, 3, 4, 5, 6]).replace("merge ", "merge - ");
        refused(&arguments, &output(&stranger, ""), &[&format!("standard input {cause}")]);
    }
    let older = scratch.read("1.json").replace(env!("CARGO_PKG_VERSION"), "0.0.1");
    refused(&format!("{} -", merge(&[2, 3, 4, 5, 6])), &older, &["has pomcheck `0.0.1`"]);
    refused(&format!("{} --witness-out x", merge(&[1, 2, 3, 4, 5, 6])), "", &["is for the shards of check"]);
    refused(&format!("{} --svg {}", merge(&[1, 2, 3, 4, 5, 6]), files[2]), "", &["would be lost"]);
}

#[test]
fn a_model_is_known_by_its_content() {
    let scratch = Scratch::new();
    let shard = |name: &str, keys: &str, i: usize| {
        let model = scratch.write(name, output(&format!("model lock {keys}"), ""));
        scratch.write(&format!("{name}.shard"), output(&format!("check crane.def-1 --model {model} --shard {i}/2"), ""))
    };
    let (first, moved, other) = (shard("a", "p=1/3", 1), shard("b", "p=1/3", 2), shard("c", "p=1/4", 2));
    assert_eq!(json(&format!("merge {first} {moved}"), "")["checks"][0]["verdict"], "holds");
    refused(&format!("merge {first} {other}"), "", &["c.shard has model"]);
}

#[test]
fn bad_shards_are_refused() {
    for (shard, cause) in [("0/2", "count from 1"), ("3/2", "count from 1"), ("1/0", "from 1 to"), ("2", "I/N")] {
        refused(&format!("check porl2.lemma-17 --shard {shard}"), "", &[cause]);
    }
    refused("sweep lock --over p=1/2 --show gamma --shard 1/2 --svg x.svg", "", &["give --svg to `pomcheck merge`"]);
    refused("check --shard 1/2 --format csv", "", &["give --format to `pomcheck merge`"]);
    let good = output("check porl2.lemma-25:uniform --random 4 --shard 1/1", "");
    assert_eq!(run("merge -", format!("\u{feff}{}", good.replace('\n', "\r\n"))).code, 1);
    refused("merge -", "", &["standard input", "empty"]);
    refused("merge -", &good[..good.find("\"results\"").unwrap()], &["line", "not JSON"]);
    refused("merge -", &good.replace("shard/1", "shard/2"), &["expected \"shard/1\""]);
    refused("merge -", &good.replace("\"violated\"", "\"holds\""), &["line", "does not fit"]);
    refused("merge -", &output("check porl2.def-1 --random 4 --shard 1/1", "").replace("[4]", "[5]"), &["not 4"]);
}
