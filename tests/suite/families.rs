//! Users' families, expressions in a sweep, and users' bounds.

use crate::command::{Scratch, ends, exact, json, output, q, refused, run, run_words};
use serde_json::Value;

const NOISY: &str = "family noisy(eps = 1/10, H = 3):
  horizon H states 2 actions 2 observations 2
  initial(s) = 1/2
  emission(h, s, o) = if s == o then 1/2 + eps else 1/2 - eps
  transition(h, a, s, t) = if s == t then 1 else 0
  reward(h, o, a) = if o == a then 1 else 0
";

/// A family that stays where it is, with these sizes and rewards.
fn still(header: &str, sizes: &str, reward: &str) -> String {
    format!(
        "family {header}: {sizes} actions 2 observations 1 initial(s) = if s == 0 then 1 else 0 emission(h, s, o) = 1
         transition(h, a, s, t) = if s == t then 1 else 0 reward(h, o, a) = {reward}\n"
    )
}

fn row(arguments: &str, id: &str) -> Value {
    let found = json(&format!("bounds {arguments}"), "");
    found["bounds"].as_array().unwrap().iter().find(|row| row["id"] == id).unwrap().clone()
}

fn refute(conjecture: &str, family: &str) -> Value {
    let found = run_words(["refute", conjecture, "--family", family, "--random", "200", "--json"], "");
    serde_json::from_str(&found.out).unwrap_or_else(|_| panic!("{}", found.err))
}

#[test]
fn a_family_is_a_model_for_every_command() {
    let scratch = Scratch::new();
    let file = scratch.write("f.lemma", NOISY);
    let member = output(&format!("model {file}:noisy eps=1/4 H=4"), "");
    assert_eq!(member, output(&format!("model {file} eps=0.25 --horizon 4"), ""));
    let analysed = json("analyze - --only gamma,value", &member);
    assert_eq!([exact(&analysed["gamma"]), exact(&analysed["value"])], [q("1/2"), q("4")]);
    assert_eq!(output(&format!("convert {file}"), ""), output(&format!("model {file}"), ""));
    assert_eq!(exact(&json(&format!("value {file}:noisy --horizon 7"), "")["value"]), q("7"));
    let certificate = scratch.path("c.json");
    for arguments in [
        format!("value {file} --horizon 5 --certificate {certificate}"),
        format!("verify {certificate} --model {file}:noisy"),
        format!("check crane.lemma-2 --model {file}"),
        format!("refute distance==0 --model {file} --other {file}:noisy"),
        format!("bounds {file} --class {file}"),
        format!("learn crane {file} --class {file} --episodes 60"),
    ] {
        output(&arguments, "");
    }
    assert_eq!(exact(&row(&format!("{file} eps=1/4"), "porl2.theorem-10")["inputs"]["gamma"]), q("1/2"));
}

#[test]
fn the_horizon_is_set_wherever_it_is_a_plain_number() {
    let scratch = Scratch::new();
    let text = [
        still("literal()", "horizon 2 states 1", "1/h"),
        still("named()", "let T = 2 horizon T states 1", "if h == T then 1/T else 0"),
        still("other(n = 2)", "horizon n states 1", "1"),
        still("derived(n = 2)", "horizon n + 1 states 1", "1"),
    ];
    let file = scratch.write("f.lemma", text.concat());
    for (name, value) in [("literal", "11/6"), ("named", "1/3"), ("other", "3"), ("derived", "3")] {
        assert_eq!(exact(&json(&format!("value {file}:{name} --horizon 3"), "")["value"]), q(value), "{name}");
    }
    refused(&format!("value {file}:derived --horizon 5"), "", &["cannot be set to 5", "n + 1"]);
    refused(&format!("model {file}:other n=2 --horizon 3"), "", &["`n` is given twice"]);
    refused(&format!("value {file}"), "", &["several families (literal, named, other, derived)"]);
}

#[test]
fn a_bad_member_is_refused_at_its_entry() {
    let scratch = Scratch::new();
    let file = scratch.write("f.lemma", NOISY);
    refused(&format!("model {file} eps=3/5"), "", &["`emission(1, 0, 1)` is -0.1, below 0", "f.lemma:4:", "eps = 3/5"]);
    refused(&format!("sweep {file} --over eps=0,1 --show gamma"), "", &["at eps=1", "below 0"]);
    refused(&format!("model {file} ep=0"), "", &["did you mean `eps`"]);
    refused(&format!("model {file} H=1001"), "", &["from 1 to 1000"]);
    refused(&format!("model {file} H=5/2"), "", &["whole"]);
    refused(&format!("value {file}:nosy"), "", &["did you mean `noisy`"]);
    for (from, to, cause) in [
        ("s == t then 1", "s == t then 1 / h", "`transition(2, 0, 0, t)` sums to 1/2 over `t`"),
        ("o == a then 1", "o == a then 1 / o", "`reward(1, 0, 0)` has no value"),
        ("o == a then 1", "o == a then sqrt(1/2)", "is not a fraction"),
        ("states 2 actions 2", "states 100000 actions 100", "past the limit"),
    ] {
        refused(&format!("value {}", scratch.write("g.lemma", NOISY.replace(from, to))), "", &[cause]);
    }
}

#[test]
fn a_large_sparse_member_is_built() {
    let scratch = Scratch::new();
    let file = scratch.write("f.lemma", still("wide(n = 2)", "horizon 1000 states n", "1"));
    let member: Value = serde_json::from_str(&output(&format!("model {file} S=2100"), "")).unwrap();
    assert_eq!((&member["states"], &member["horizon"]), (&2100.into(), &1000.into()));
}

#[test]
fn no_output_replaces_a_lemma_file() {
    let scratch = Scratch::new();
    let (file, bound) = (scratch.write("f.lemma", NOISY), scratch.write("b.lemma", "bound b: episodes 1"));
    for arguments in [
        format!("value {file}:noisy --certificate {file}"),
        format!("analyze {file}:noisy --html {file}"),
        format!("sweep {file}:noisy --over H=2 --show gamma --svg {file}"),
        format!("sweep lock --over H=2 --show baseline --bound {bound}:b --svg {bound}"),
        format!("refute gamma<0 --family {file}:noisy --witness {file}"),
    ] {
        refused(&arguments, "", &["input file"]);
    }
}

#[test]
fn a_search_moves_and_shrinks_the_parameters() {
    let scratch = Scratch::new();
    let file = scratch.write("a b.lemma", NOISY);
    let source =
        |conjecture, family: &str| refute(conjecture, family)["witness"]["source"].as_str().unwrap().to_owned();
    assert!(source("gamma < 9/10 or H < 2", &file).ends_with("eps=1/2 H=2`"));
    assert!(source("gamma < 9/10", &format!("{file}:noisy H=4")).ends_with("eps=1/2 H=4`"));
    assert_eq!(refute("gamma == 1/2", &format!("{file} eps=1/4"))["verdict"], "holds");
    assert_eq!(refute("value == H", &file)["tested"], 200);
    assert_eq!(refute("distance == 0", &file)["verdict"], "violated");
    // The first is no size and stays whole, and the second is a probability although its default is whole.
    let whole = scratch.write("w.lemma", still("w(k = 3)", "horizon 1 states 1", "k"));
    assert_eq!(refute("value == floor(value)", &whole)["verdict"], "holds");
    assert!(source("value < 2", &whole).ends_with("k=2`"));
    let chance = scratch.write("p.lemma", still("p(p = 0)", "horizon 1 states 1", "p"));
    assert!(source("value == floor(value)", &chance).ends_with("p=1/2`"));
}

#[test]
fn shards_merge_unless_a_file_has_changed() {
    let scratch = Scratch::new();
    let bound = "bound b: given H: size episodes 10^H";
    let (file, bounds) = (scratch.path("f.lemma"), scratch.path("b.lemma"));
    let sweep = format!("sweep {file} --over H=2..5 --show max(gamma,eps),baseline --bound {bounds}");
    let refute = format!("refute value==H --family {file} --random 400");
    // The change to the family leaves its default member as it is.
    let family = NOISY.replace("then 1 else 0\n  reward", "then 1 + floor(H / 9) else 0\n  reward");
    for (command, name, changed) in
        [(&sweep, "f.lemma", &*family), (&refute, "f.lemma", &family), (&sweep, "b.lemma", "bound b: episodes 2")]
    {
        scratch.write("f.lemma", NOISY);
        scratch.write("b.lemma", bound);
        let shard = |i| scratch.write(&format!("{i}.json"), output(&format!("{command} --shard {i}/2"), ""));
        let merge = format!("merge {} {} --json", shard(1), shard(2));
        assert_eq!(output(&merge, ""), output(&format!("{command} --json"), ""));
        scratch.write(name, changed);
        shard(2);
        assert_eq!(run(&merge, "").code, 2, "{command}");
    }
}

#[test]
fn a_sweep_shows_expressions() {
    let scratch = Scratch::new();
    let file = scratch.write("f.lemma", NOISY);
    let points = json(&format!("sweep {file} --over eps=0,1/4 --show gamma/eps,min(eps,H),eps --show sqrt(eps/2)"), "");
    let [first, second] = [0, 1].map(|i| &points["points"][i]);
    assert_eq!(first["gamma/eps"], Value::Null);
    assert_eq!(["gamma/eps", "min(eps,H)", "eps"].map(|key| exact(&second[key])), ["2", "1/4", "1/4"].map(q));
    let [lower, upper] = ends(&second["sqrt(eps/2)"]);
    assert!(&lower * &lower < q("1/8") && q("1/8") < &upper * &upper);
    let table = output("sweep lock --over p=1/2 --show max(p,actions)", "");
    assert_eq!(
        table.lines().collect::<Vec<_>>(),
        ["p,\"max(p,actions)_lower\",\"max(p,actions)_upper\",undecided", "0.5,2,2,"]
    );
    assert_eq!(exact(&json("sweep A=3 --over H=2 --show A^H", "")["points"][0]["A^H"]), q("9"));
    let cut = run("sweep tiger --over horizon=3,4 --show revealing(2),revealing(3)", "").err;
    assert!(cut.contains("at horizon=3, `revealing(3)` is for m = 2") && cut.lines().count() == 1, "{cut}");
    // A quantity keeps its name, and the choices of the sweep.
    let point = &json("sweep observable --over gamma=1/8 --show gamma,1*gamma,given_gamma", "")["points"][0];
    assert_eq!((&point["gamma"], exact(&point["given_gamma"])), (&point["1*gamma"], q("1/8")));
    for (keys, name) in [("window=2", "belief_error"), ("window=2 --prior spanner", "belief_error"), ("m=3", "alpha")] {
        let point = &json(&format!("sweep tiger --over {keys} --show {name},1*{name}"), "")["points"][0];
        assert_eq!(point[name], point[format!("1*{name}")]);
    }
    for (arguments, cause) in [
        ("lock --over p=1/2 --show gamma+q", "unknown name `q`"),
        ("lock --over p=1/2 --show gamma>p", "a number is needed"),
        ("lock --over p=1/2 --show 1+distance", "second model"),
        ("lock --over p=1/2 --show 1+belief_error(2) --prior spanner", "belief_error(2, spanner)"),
        ("--over H=2 --show H*gamma", "needs a model"),
    ] {
        refused(&format!("sweep {arguments}"), "", &[cause]);
    }
}

#[test]
fn a_bound_of_ones_own_is_filled_by_name_and_ranked() {
    let scratch = Scratch::new();
    let text = "bound few: given H, F: size given ε: real given k: real episodes k * H * F / ε^2
        bound many: given M: pomdp given delta: real episodes 10^90 * M.H / (M.gamma * delta)";
    let (file, family) = (scratch.write("b.lemma", text), scratch.write("f.lemma", format!("{NOISY}{text}")));
    let arguments = format!("{family} k=2 --class-size 1e30 --epsilon 1/2 --episodes 6e32");
    let many = row(&arguments, "many");
    assert_eq!((exact(&many["episodes"]), &many["guarantee"]), (q("3e92"), &"unverified".into()));
    let few = row(&arguments, "few");
    assert_eq!((exact(&few["episodes"]), &few["applies"]), (q("24e30"), &true.into()));
    let bought = exact(&few["epsilon_bought"]);
    assert!(q("1/10") <= bought && bought < q("0.100001"));
    assert!(many["rank"].as_u64() > few["rank"].as_u64() && few["rank"].as_u64() > Some(1));
    let ranks = ["few", "baseline"].map(|id| row(&format!("{family} k=1 F=2"), id)["rank"].clone());
    assert_eq!(ranks, [1, 2]);

    assert_eq!(exact(&row(&format!("H=2 gamma=1/2 --bound {file}:many"), "many")["episodes"]), q("8e91"));
    assert_eq!(exact(&row(&format!("{file}:few H=2 F=3 k=1 ε=1"), "few")["episodes"]), q("6"));
    assert_eq!(row(&format!("H=2 --bound {file}:many"), "many")["reason"], "it needs gamma");
    refused(&format!("bounds lock --bound {file}"), "", &["`k` has no value", "k=2", "epsilon, delta, F"]);
    for format in ["text", "markdown", "latex", "csv"] {
        assert!(output(&format!("bounds {arguments} --format {format}"), "").contains("unverified"));
    }
    let plot = scratch.path("p.svg");
    let swept = json(&format!("sweep {family} F=2 --over k=1,1e20 --show baseline,few --svg {plot}"), "");
    assert_eq!([0, 1].map(|i| swept["points"][i]["ranks"]["few"].clone()), [1, 2]);
    assert!(std::fs::read_to_string(plot).unwrap().contains("few (yours"));
}

#[test]
fn a_bound_applies_only_where_its_hypotheses_are_proved() {
    let scratch = Scratch::new();
    let family = scratch.write("f.lemma", NOISY);
    let of = |clauses: &str, model: &str| {
        row(&format!("{model} --bound {}", scratch.write("b.lemma", format!("bound b: {clauses}"))), "b")
    };
    for (clauses, model, reason) in [
        ("given M: pomdp episodes M.H", "tiger", "`general pomdp`"),
        ("given M: block pomdp episodes M.H", &family, "not `block`"),
        ("given M: pomdp assume M.gamma > 1/2 episodes 1", &family, "is false"),
        ("given M: pomdp assume M.decodable_length < 9 episodes 1", &family, "does not exist"),
        ("given M: pomdp assume M.value > 1 episodes 1", "H=3", "needs a model"),
        ("given M: pomdp assume M.initial[0] == 1 episodes 1", "H=3", "needs a model"),
        ("given epsilon: real in (0, 1/100) episodes 1 / epsilon", "H=3", "not of the type"),
        ("given gamma: real episodes 1 / gamma", &format!("{family} gamma=1/2"), "not proved observable"),
        ("given M: observable(1/2) pomdp episodes 1 / M.gamma", "gamma=1/3", "gamma does not fit"),
        ("given M: pomdp(2, 2, 2, 4) episodes 1", "H=3", "H does not fit"),
        ("given H: size episodes 1 - H", "H=3", "not positive"),
        ("given H: size episodes 1 / (H - 3)", "H=3", "zero"),
    ] {
        let found = of(clauses, model);
        assert_eq!((&found["applies"], &found["rank"]), (&false.into(), &Value::Null), "{clauses}");
        assert!(found["reason"].as_str().unwrap().contains(reason), "{found}");
    }
    let open = of("assume exp(exp(1)) + exp(-10^4) > exp(exp(1)) + exp(-10^4) * ln(3) episodes 1", "H=3");
    assert_ne!(open["applies"], true);
    let typed = of("given g: real given M: observable(g) pomdp episodes M.S / g", &family);
    assert_eq!((exact(&typed["episodes"]), &typed["applies"]), (q("10"), &true.into()));
    // With a model it is in that model's units, and without one it is scaled as ours are.
    let [as_given, scaled] = ["given M: general pomdp", ""]
        .map(|model| of(&format!("{model} given epsilon: real episodes 1 / epsilon"), "tiger --horizon 2"));
    assert_eq!([exact(&as_given["episodes"]), exact(&scaled["episodes"])], [q("10"), q("1100")]);
    let file = scratch.write("b.lemma", "bound b: given M: pomdp given p: real episodes M.H / p");
    let swept = run(&format!("sweep tiger p=1 --over H=2,3 --show b --bound {file}"), "");
    assert_eq!(swept.err.matches("`b` does not apply: the model is not of the type").count(), 1, "{}", swept.err);
    let swept = json(&format!("sweep lock --over p=1/2 --show b --bound {file}"), "");
    assert_eq!(exact(&swept["points"][0]["b"]), q("8"));
    assert!(as_given["notes"].to_string().contains("the model as given"));
}
