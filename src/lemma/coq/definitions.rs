//! Each `def` and `let` as Coq definitions: its value, and its side condition under the same name with `_exists`.

use super::code::{Code, Conditions, Index, Sort};
use super::logic::Truth;
use super::names;
use super::scope::{Parameter, Scope, Translation};
use super::store::{OWN_NAME, Sentence};
use super::terms::{Term, conditions};
use crate::base::error::Result;
use crate::lemma::source::Span;
use crate::lemma::tree::{Expr, Function, Kind, Type};
use crate::lemma::types::Axis;
use itertools::Itertools;

/// A function or a global, by its place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    Function(usize),
    Let(usize),
}

#[derive(Clone)]
pub struct Defined {
    name: String,
    /// Of its arguments and of its result.
    sorts: (Vec<Sort>, Sort),
    /// The ending of each definition that it has, with the parameters which that one takes.
    parts: Vec<(&'static str, Vec<Parameter>)>,
}

/// A function that calls itself, while its body is translated.
pub struct Recursion {
    span: Span,
    /// Whether each argument changes from call to call.
    changes: Vec<bool>,
    /// Of the arguments. A call of its own turns one from whole to real if it must.
    sorts: Vec<Sort>,
    result: Sort,
}

/// The narrowest sort that a recursion of this type can have.
fn recursive_result(ty: &Type) -> Option<Sort> {
    let index = |axis: &Axis| if axis.of_histories { Index::History } else { Index::Whole };
    match ty {
        Type::Number(_) => Some(Sort::Whole),
        Type::Vector(axis) => Some(Sort::Vector(index(axis))),
        Type::Matrix(rows, columns) => Some(Sort::Matrix(index(rows), index(columns))),
        Type::History => Some(Sort::History),
        _ => None,
    }
}

fn declared<'n>(variables: impl IntoIterator<Item = &'n (String, Sort)>) -> Vec<String> {
    variables.into_iter().map(|(name, sort)| format!("({name} : {})", sort.text())).collect()
}

/// One of the definitions that a `def` or a `let` becomes.
struct Part {
    ending: &'static str,
    /// Those after the parameters.
    arguments: Vec<String>,
    sort: Sort,
    body: Code,
}

impl<'a> Translation<'a> {
    fn define(&mut self, source: Source, sorts: Vec<Sort>) -> Result<Defined> {
        let (item, key) = (self.item, (source, sorts.clone()));
        if let Some(known) = self.defined.get(&key) {
            return Ok(known.clone());
        }
        let defined = match source {
            Source::Function(place) => match &item.functions[place] {
                function if function.is_recursive => self.recursive(function, sorts, None),
                Function { name, parameters, body, .. } => self.direct(name, parameters, sorts, body),
            },
            Source::Let(place) => {
                self.direct(&item.globals[place].name, &[], sorts, item.definition(place).expect("it is a `let`"))
            }
        }?;
        self.defined.insert(key, defined.clone());
        Ok(defined)
    }

    fn direct(&mut self, name: &str, parameters: &[String], sorts: Vec<Sort>, body: &'a Expr) -> Result<Defined> {
        let mut scope = Scope::of(self, body);
        let variables =
            parameters.iter().zip(&sorts).map(|(name, sort)| (scope.bind(name, *sort), *sort)).collect_vec();
        let part = |ending, sort, body| Part { ending, arguments: declared(&variables), sort, body };
        let side = |ending, body| part(ending, Sort::Statement, body);
        let (parts, exists) = if body.ty == Type::Statement {
            let Truth { plain, surely, possibly, reached, exists, .. } = scope.truth(body)?;
            let readings = (!exists.is_empty()).then(|| [side("_surely", surely), side("_possibly", possibly)]);
            (
                [side("", plain), side("_reached", reached)]
                    .into_iter()
                    .chain(readings.into_iter().flatten())
                    .collect(),
                exists,
            )
        } else {
            let term = scope.term(body)?;
            (vec![part("", term.sort, term.code)], term.exists)
        };
        let parts = parts.into_iter().chain((!exists.is_empty()).then(|| side("_exists", exists.code()))).collect_vec();
        Ok(scope.stored(name, (sorts, parts[0].sort), parts))
    }

    /// It starts from the narrowest sorts, and starts again whenever the body shows that one must be real.
    fn recursive(&mut self, function: &'a Function, sorts: Vec<Sort>, result: Option<Sort>) -> Result<Defined> {
        let (item, mut scope) = (self.item, Scope::of(self, &function.body));
        let result = result.or(recursive_result(&function.body.ty));
        let result = result
            .ok_or_else(|| scope.refusal(function.span, "a recursion must give a number, an array or a history"))?;
        let own_calls = function.body.descendants().into_iter().filter_map(|each| match &each.kind {
            Kind::Call(callee, arguments) if item.functions[*callee].span == function.span => Some(arguments),
            _ => None,
        });
        let own_calls = own_calls.collect_vec();
        let is_kept = |place| {
            own_calls.iter().all(|call| matches!(call[place], Expr { kind: Kind::Local(own), .. } if own == place))
        };
        let changes = (0..sorts.len()).map(|place| !is_kept(place)).collect_vec();
        let variables =
            function.parameters.iter().zip(&sorts).map(|(name, sort)| (scope.bind(name, *sort), *sort)).collect_vec();
        scope.recursion =
            Some(Recursion { span: function.span, changes: changes.clone(), sorts: sorts.clone(), result });
        let body = scope.term(&function.body)?;
        let needed = scope.recursion.take().expect("it was just set").sorts;
        if needed != sorts || (result, body.sort) == (Sort::Whole, Sort::Real) {
            return self.recursive(function, needed, Some(if body.sort == Sort::Real { Sort::Real } else { result }));
        }
        let body = body.as_sort(result).ok_or_else(|| scope.mixed_indices(function.span))?;
        let parts = scope.recursive_parts(&variables, &changes, &body);
        Ok(scope.stored(&function.name, (sorts, result), parts))
    }
}

impl Scope<'_, '_> {
    /// A step takes the arguments that change as one tuple, and the function for its own calls as `self`.
    fn recursive_parts(&self, variables: &[(String, Sort)], changes: &[bool], body: &Term) -> Vec<Part> {
        let those =
            |wanted: bool| variables.iter().zip(changes).filter(move |(_, own)| **own == wanted).map(|(each, _)| each);
        let codes = |wanted| those(wanted).map(|(name, _)| Code::name(name)).collect_vec();
        let tuple = Code::tuple(&codes(true));
        let ty = if changes.contains(&true) {
            those(true).map(|(_, sort)| sort.text()).join(" * ")
        } else {
            "unit".to_owned()
        };
        let step = |ending, own: &str, sort: Sort, body: Code| {
            let (argument, body) = match &codes(true)[..] {
                [one] => (one.text(), body),
                [] => ("arguments".to_owned(), body),
                _ => ("arguments".to_owned(), body.with(&tuple.text(), &Code::name("arguments"))),
            };
            let last = [format!("({own} : {ty} -> {})", sort.text()), format!("({argument} : {ty})")];
            Part { ending, arguments: declared(those(false)).into_iter().chain(last).collect(), sort, body }
        };
        let named = |step: &Part| {
            let parameters = self.parameters_in(&[&step.body]).into_iter().map(|each| Code::name(self.name_of(each)));
            Code::apply(&format!("{OWN_NAME}{}", step.ending), &parameters.chain(codes(false)).collect_vec())
        };
        let whole = |ending, limit, step: &Part| Part {
            ending,
            arguments: declared(variables),
            sort: step.sort,
            body: Code::apply(limit, [&named(step), &tuple]),
        };
        let value = step("_step", "self", body.sort, body.code.clone());
        let mut exists = body.exists.code();
        if names::words(&exists.text()).contains(&"self") {
            exists = exists.with("self", &Code::apply("recursive", [&named(&value)]));
        }
        let exists = step("_exists_step", "self_exists", Sort::Statement, exists);
        let (function, condition) = (whole("", "recursive", &value), whole("_exists", "recursive_exists", &exists));
        vec![value, function, exists, condition]
    }

    fn stored(&mut self, name: &str, sorts: (Vec<Sort>, Sort), parts: Vec<Part>) -> Defined {
        let sentence = |Part { ending, arguments, sort, body }| {
            let parameters = self.parameters_in(&[&body]);
            let head = parameters
                .iter()
                .map(|each| self.declaration(*each))
                .chain(arguments)
                .chain([format!(": {}", sort.text())]);
            (Sentence { ending, head: head.format(" ").to_string(), body: body.text() }, (ending, parameters))
        };
        let (group, parts) = parts.into_iter().map(sentence).unzip();
        let name = self.translation.store.define(&names::of_definition(name), self.translation.lemma, group);
        Defined { name, sorts, parts }
    }

    /// One of the definitions, applied. `None` if it has none with this ending.
    fn applied(&self, defined: &Defined, ending: &str, arguments: &[Term]) -> Option<Code> {
        let (_, parameters) = defined.parts.iter().find(|(own, _)| *own == ending)?;
        let parameters = parameters.iter().map(|each| Code::name(self.name_of(*each)));
        let arguments = arguments
            .iter()
            .zip(&defined.sorts.0)
            .map(|(own, sort)| if *sort == Sort::Real { own.real() } else { own.code.clone() });
        Some(Code::apply(&format!("{}{ending}", defined.name), &parameters.chain(arguments).collect_vec()))
    }

    fn value_of(&mut self, source: Source, arguments: &[Term]) -> Result<Term> {
        let defined = self.translation.define(source, arguments.iter().map(|each| each.sort).collect())?;
        let exists =
            self.applied(&defined, "_exists", arguments).into_iter().fold(conditions(arguments), Conditions::and);
        Ok(Term::new(self.applied(&defined, "", arguments).expect("it has a value"), defined.sorts.1, exists))
    }

    fn truth_of(&mut self, source: Source, arguments: &[Term]) -> Result<Truth> {
        let defined = self.translation.define(source, arguments.iter().map(|each| each.sort).collect())?;
        let own = |ending| self.applied(&defined, ending, arguments);
        let reading = |ending| own(ending).or_else(|| own("")).expect("it has a value");
        let exists = own("_exists").into_iter().fold(Conditions::default(), Conditions::and);
        let [plain, surely, possibly, reached] = ["", "_surely", "_possibly", "_reached"].map(reading);
        Ok(Truth { plain, surely, possibly, reached, is_strict: exists.is_empty(), exists }
            .given(&conditions(arguments)))
    }

    pub fn named_value(&mut self, place: usize) -> Result<Term> {
        self.value_of(Source::Let(place), &[])
    }

    pub fn named_statement(&mut self, place: usize) -> Result<Truth> {
        self.truth_of(Source::Let(place), &[])
    }

    /// The evaluator passes a statement on with what it lacks. `indicator` reads it at once, so that this cannot matter.
    fn arguments(&mut self, span: Span, function: usize, arguments: &[Expr]) -> Result<Vec<Term>> {
        let (arguments, callee) = (self.terms(arguments)?, &self.item().functions[function]);
        let is_partial = |argument: &Term| argument.sort == Sort::Statement && !argument.exists.is_empty();
        if arguments.iter().any(is_partial) && !(callee.span.is_standard && callee.name == "indicator") {
            return Err(self.refusal(span, "it passes on a statement that reads something which may not exist"));
        }
        Ok(arguments)
    }

    pub fn called_statement(&mut self, span: Span, function: usize, arguments: &[Expr]) -> Result<Truth> {
        let arguments = self.arguments(span, function, arguments)?;
        self.truth_of(Source::Function(function), &arguments)
    }

    pub fn call(&mut self, span: Span, function: usize, arguments: &[Expr]) -> Result<Term> {
        let (arguments, callee) = (self.arguments(span, function, arguments)?, self.item().functions[function].span);
        let Some(recursion) = self.recursion.as_mut().filter(|own| own.span == callee) else {
            return self.value_of(Source::Function(function), &arguments);
        };
        for (sort, argument) in recursion.sorts.iter_mut().zip(&arguments) {
            *sort = if argument.sort == Sort::Real { Sort::Real } else { *sort };
        }
        let changing =
            itertools::izip!(&arguments, &recursion.sorts, &recursion.changes).filter(|(.., changes)| **changes);
        let changing: Option<Vec<_>> =
            changing.map(|(argument, sort, _)| Some(argument.as_sort(*sort)?.code)).collect();
        let result = recursion.result;
        let tuple = Code::tuple(&changing.ok_or_else(|| self.mixed_indices(span))?);
        let exists = conditions(&arguments).and(Code::apply("self_exists", [&tuple]));
        Ok(Term::new(Code::apply("self", [&tuple]), result, exists))
    }
}
