//! XML text as a tree of the elements that POMDPX has, each with its line.

use crate::base::error::{Error, Result, printable, quoted, unknown};
use crate::base::limits;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

/// The elements that an element may hold. The document itself has the empty name.
fn children_of(name: &str) -> &'static [&'static str] {
    match name {
        "" => &["pomdpx"],
        "pomdpx" => &[
            "Description",
            "Discount",
            "Horizon",
            "Variable",
            "InitialStateBelief",
            "StateTransitionFunction",
            "ObsFunction",
            "RewardFunction",
        ],
        "Variable" => &["StateVar", "ObsVar", "ActionVar", "RewardVar"],
        "StateVar" | "ObsVar" | "ActionVar" => &["ValueEnum", "NumValues"],
        "InitialStateBelief" | "StateTransitionFunction" | "ObsFunction" => &["CondProb"],
        "RewardFunction" => &["Func"],
        "CondProb" | "Func" => &["Var", "Parent", "Parameter"],
        "Parameter" => &["Entry"],
        "Entry" => &["Instance", "ProbTable", "ValueTable"],
        _ => &[],
    }
}

/// The attributes that an element may have, or `None` if they mean nothing for the model.
fn attributes_of(name: &str) -> Option<&'static [&'static str]> {
    match name {
        "StateVar" => Some(&["vnamePrev", "vnameCurr", "fullyObs"]),
        "ObsVar" | "ActionVar" | "RewardVar" => Some(&["vname"]),
        "Parameter" => Some(&["type"]),
        _ => None,
    }
}

const NO_DIAGRAMS: &str = "decision diagrams (`type=\"DD\"`) are not supported; give the function as a table (`TBL`)";

#[derive(Default)]
pub struct Element {
    /// As the specification spells it.
    pub name: &'static str,
    pub line: usize,
    attributes: Vec<(&'static str, String)>,
    text: String,
    pub children: Vec<Element>,
}

impl Element {
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at(self.line, cause)
    }

    pub fn text(&self) -> &str {
        self.text.trim_ascii()
    }

    pub fn words(&self) -> std::str::SplitAsciiWhitespace<'_> {
        self.text.split_ascii_whitespace()
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|(_, value)| value.trim_ascii())
    }

    /// The child of this name, which may not be given twice.
    pub fn optional(&self, name: &str) -> Result<Option<&Element>> {
        let mut found = self.children.iter().filter(|child| child.name == name);
        match (found.next(), found.next()) {
            (_, Some(second)) => Err(second.error(format!("`<{name}>` is given twice in `<{}>`", self.name))),
            (first, None) => Ok(first),
        }
    }

    pub fn required(&self, name: &str) -> Result<&Element> {
        self.optional(name)?.ok_or_else(|| self.error(format!("`<{}>` lacks its `<{name}>`", self.name)))
    }

    /// The child that a start tag opens.
    fn open(&self, tag: &BytesStart, line: usize) -> Result<Element> {
        let (given, known) = (tag.local_name().into_inner(), children_of(self.name));
        let Some(name) = spelling(given, known) else {
            let cause = match self.name {
                "" => format!("this XML file is not POMDPX: its root is {}, not `pomdpx`", quoted(given)),
                "Parameter" if spelling(given, &["DAG", "SubDAGTemplate"]).is_some() => NO_DIAGRAMS.to_owned(),
                parent if known.is_empty() => format!("`<{parent}>` cannot hold the element {}", quoted(given)),
                parent => format!("in `<{parent}>`, {}", unknown("element", given, known.iter().copied())),
            };
            return Err(Error::at(line, cause));
        };
        let mut child = Element { name, line, ..Element::default() };
        if let Some(known) = attributes_of(name) {
            child.read_attributes(tag, known)?;
        }
        match child.attribute("type") {
            Some(kind) if kind.eq_ignore_ascii_case("DD") => Err(child.error(NO_DIAGRAMS)),
            Some(kind) if !kind.eq_ignore_ascii_case("TBL") => {
                Err(child.error(format!("the type {} is not supported; only tables (`TBL`) are", quoted(kind))))
            }
            _ => Ok(child),
        }
    }

    /// An unknown attribute is refused, since a misspelt `fullyObs` would change the model.
    fn read_attributes(&mut self, tag: &BytesStart, known: &[&'static str]) -> Result<()> {
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(|cause| malformed(self.line, cause))?;
            let given = attribute.key.into_inner();
            let key = spelling(given, known).ok_or_else(|| {
                self.error(format!("in `<{}>`, {}", self.name, unknown("attribute", given, known.iter().copied())))
            })?;
            if self.attribute(key).is_some() {
                return Err(self.error(format!("`{key}` is given twice in `<{}>`", self.name)));
            }
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            self.attributes.push((key, value.map_err(|cause| malformed(self.line, cause))?.into_owned()));
        }
        Ok(())
    }

    fn add_text(&mut self, text: &str, line: usize) -> Result<()> {
        if children_of(self.name).is_empty() {
            self.text.push_str(text);
        } else if let Some(start) = text.find(|c: char| !c.is_ascii_whitespace()) {
            let line = line + line_breaks(text.as_bytes(), 0..start);
            return Err(Error::at(line, format!("expected an element, found the text {}", quoted(text.trim_ascii()))));
        }
        Ok(())
    }
}

fn spelling(given: &str, known: &[&'static str]) -> Option<&'static str> {
    known.iter().copied().find(|name| name.eq_ignore_ascii_case(given))
}

fn malformed(line: usize, error: impl std::error::Error) -> Error {
    // The library's own cause has the detail, and may quote a name of any length.
    let cause: String = error.source().unwrap_or(&error).to_string().chars().take(200).collect();
    Error::at(line, format!("the XML is not well formed: {}", printable(&cause)))
}

/// The line breaks in a range of a text, where CR, LF and CRLF each count once.
fn line_breaks(text: &[u8], range: std::ops::Range<usize>) -> usize {
    range.filter(|&i| text[i] == b'\n' || text[i] == b'\r' && text.get(i + 1) != Some(&b'\n')).count()
}

/// The text that a reference such as `&amp;` or `&#233;` stands for.
fn resolve(reference: &BytesRef, line: usize) -> Result<String> {
    let character = reference.resolve_char_ref().map_err(|cause| malformed(line, cause))?;
    character.map(String::from).or_else(|| resolve_xml_entity(reference).map(String::from)).ok_or_else(|| {
        Error::at(line, format!("the entity {} is not one of the five that XML defines", quoted(reference)))
    })
}

/// The encoding that an XML declaration at the start of the bytes names.
#[cfg(feature = "files")]
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let mut reader = Reader::from_reader(bytes.starts_with(b"<?xml").then_some(bytes)?);
    let Ok(Event::Decl(declaration)) = reader.read_event() else { return None };
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    encoding_rs::Encoding::for_label(declaration.encoding()?.ok()?.as_bytes()).map(|named| named.output_encoding())
}

/// The `<pomdpx>` element. Only the elements of the format may be nested, which bounds the depth.
pub fn parse(text: &str) -> Result<Element> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let (mut current, mut ancestors) = (Element { line: 1, ..Element::default() }, Vec::new());
    let (mut position, mut line, mut elements) = (0, 1, 0);
    loop {
        let start = reader.buffer_position() as usize;
        line += line_breaks(text.as_bytes(), position..start);
        position = start;
        match reader.read_event().map_err(|cause| malformed(line, cause))? {
            Event::Start(tag) => {
                elements += 1;
                if elements > limits::XML_ELEMENTS {
                    return Err(Error::at(
                        line,
                        format!("the file is past the limit of {} elements", limits::XML_ELEMENTS),
                    ));
                }
                let child = current.open(&tag, line)?;
                if child.name == "Description" {
                    skip(&mut reader)
                        .map_err(|cause| Error::at(line, format!("in `<Description>`, {}", cause.cause())))?;
                } else {
                    ancestors.push(std::mem::replace(&mut current, child));
                }
            }
            Event::End(_) => {
                let parent = ancestors.pop().expect("the XML reader matches each end tag with a start tag");
                let mut child = std::mem::replace(&mut current, parent);
                child.children.shrink_to_fit();
                current.children.push(child);
            }
            Event::Text(content) => current.add_text(&content, line)?,
            Event::CData(content) => current.add_text(&content, line)?,
            Event::GeneralRef(reference) => current.add_text(&resolve(&reference, line)?, line)?,
            Event::DocType(declarations) if declarations.contains('[') => {
                return Err(Error::at(line, "a `<!DOCTYPE>` that declares entities or defaults is not supported"));
            }
            Event::Eof if !ancestors.is_empty() => {
                let cause = format!("the file ends inside the `<{}>` of line {}", current.name, current.line);
                return Err(Error::at(line, cause));
            }
            Event::Eof => break,
            _ => {}
        }
    }
    if let Some(second) = current.children.get(1) {
        return Err(second.error("`<pomdpx>` is given twice"));
    }
    current.children.pop().ok_or_else(|| Error::at(line, "this XML file has no `<pomdpx>` element"))
}

/// Passes over the rest of an element whose content is free.
fn skip(reader: &mut Reader<&[u8]>) -> Result<()> {
    let mut depth = 1;
    while depth > 0 {
        match reader.read_event().map_err(|cause| malformed(0, cause))? {
            Event::Start(_) if depth == limits::NESTING => {
                return Err(Error::new(format!("elements are nested past the limit of {} levels", limits::NESTING)));
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            Event::Eof => return Err(Error::new("the file ends")),
            _ => {}
        }
    }
    Ok(())
}
