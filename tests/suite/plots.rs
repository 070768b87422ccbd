//! The labels, legends and pens of the SVG plots.

use crate::command::{Scratch, output};
use itertools::Itertools;
use quick_xml::events::Event;
use std::collections::HashMap;

fn plot(sweep: &str) -> String {
    let scratch = Scratch::new();
    output(&format!("sweep {sweep} --svg {}", scratch.path("p.svg")), "");
    scratch.read("p.svg")
}

/// The attributes of each element with this name. It fails on what is no XML.
fn elements(svg: &str, name: &str) -> Vec<HashMap<String, String>> {
    let (mut reader, mut all) = (quick_xml::Reader::from_str(svg), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) if tag.split(' ').next() == Some(name) => {
                let pairs = tag[name.len()..].split('"').tuples();
                all.push(pairs.map(|(key, value)| (key.trim_matches([' ', '=']).into(), value.into())).collect());
            }
            Event::Eof => return all,
            _ => {}
        }
    }
}

#[test]
fn labels_are_mathematics() {
    let svg =
        plot("H=4 A=2 O=2 d=2 F=10 alpha=1/2 --over epsilon=1e-6..1e-1:x10 --over U_A=2,4 --show crane.theorem-1");
    let subscript =
        r#"<tspan font-style="italic">U</tspan><tspan font-style="italic" font-size="13" dy="4.0">A</tspan>"#;
    let power = r#">10<tspan font-size="13" dy="-7.2">−6</tspan>"#;
    assert!(
        [r#"<tspan font-style="italic">ε</tspan>"#, subscript, power].iter().all(|part| svg.contains(part)),
        "{svg}"
    );
}

#[test]
fn many_series_differ_without_colour_and_their_legend_is_under_the_axes() {
    let svg = plot("d=2 L=2 F=100 --over H=4,8 --over A=2..16 --show porl2.theorem-5.explicit,baseline");
    let number = |element: &HashMap<String, String>, key: &str| element[key].parse::<f64>().unwrap();
    let (area, height) = (&elements(&svg, "rect")[1], number(&elements(&svg, "svg")[0], "height"));
    let legend = format!("<svg>{}", &svg[svg.find(r#"<g class="legend">"#).unwrap()..]);
    let below = number(area, "y") + number(area, "height") + 50.0..height - 5.0;
    let names = elements(&legend, "text");
    assert!(names.len() == 30 && names.iter().all(|name| below.contains(&number(name, "y"))), "{svg}");
    let dashes = elements(&legend, "polyline").into_iter().map(|line| line.get("stroke-dasharray").cloned());
    let marks = elements(&legend, "path").into_iter().map(|mark| mark["d"].split_once('m').unwrap().1.to_owned());
    assert_eq!(dashes.zip(marks).unique().count(), 30);
}

#[test]
fn a_long_label_is_broken_and_stays_text() {
    let svg = plot(&format!("lock --over p=1/4,1/2 --show (if(H<3)then(1)else(2)){}", "+value".repeat(12)));
    let turned = format!("<svg>{}", &svg[svg.find("<g transform").unwrap()..]);
    assert!(elements(&turned, "text").len() >= 3 && svg.contains("H&lt;3"), "{svg}");
}
