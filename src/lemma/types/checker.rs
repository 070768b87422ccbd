//! What is known while one item is checked, and what its names stand for.

use super::{Axis, Size, Type};
use crate::base::budget::Budget;
use crate::base::error::quoted;
use crate::base::limits;
use crate::lemma::builtins::SIGNATURES;
use crate::lemma::conjecture::Needs;
use crate::lemma::numbers::Meter;
use crate::lemma::source::{Diagnostic, Dialect, Source, Span, nearest};
use crate::lemma::syntax::{self, Definition, ItemKind, Name};
use crate::lemma::tree::{Expr, Function, Global, Item, Kind};
use crate::lemma::{standard, types::quantities};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Steps of work on the constants of one file.
const FOLDING_WORK: u64 = 2_000_000;

/// What the items of a file share.
pub struct File<'a> {
    pub source: Arc<Source>,
    pub items: FxHashMap<&'a str, &'a syntax::Item>,
    /// Those that have been checked, each with its [`Checker::family_depth`]; `None` for one with an error.
    pub families: FxHashMap<&'a str, Option<(Arc<Item>, usize)>>,
    pub diagnostics: Vec<Diagnostic>,
    /// Errors so far, those that repeat an earlier one included.
    pub errors: usize,
    pub expressions: usize,
    /// They are too many or too deep. That has been reported, and no more are checked.
    pub is_full: bool,
    pub meter: Meter,
}

impl<'a> File<'a> {
    pub fn new(source: Arc<Source>) -> Self {
        let (items, families, diagnostics) = Default::default();
        let meter = Meter::new(FOLDING_WORK, Budget::unlimited());
        Self { source, items, families, diagnostics, errors: 0, expressions: 0, is_full: false, meter }
    }
}

/// A `def`, or a `let` with arguments.
#[derive(Clone, Copy)]
pub struct Callee<'a> {
    pub name: &'a Name,
    pub definition: &'a Definition,
    /// How many of the item's names it sees.
    pub visible: usize,
}

#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Local(usize),
    Global(usize),
    Function(Callee<'a>),
    Family(&'a str),
    /// An item with a syntax error.
    Broken,
}

pub struct Local {
    pub name: String,
    pub ty: Type,
    /// N, if it runs over 0..N-1.
    pub extent: Size,
    /// B, if it runs over A..B.
    pub last: Size,
    /// For a variable without a written range.
    pub steps: Option<super::binders::Steps>,
}

impl Local {
    pub fn new(name: &str, ty: Type) -> Self {
        Self { name: name.to_owned(), ty, extent: Size::UNKNOWN, last: Size::UNKNOWN, steps: None }
    }
}

/// What is known of a global beside its tree.
pub struct Known {
    pub ty: Type,
    /// Of a `given` with indices.
    pub indices: Vec<Type>,
    pub is_used: bool,
}

/// A function, for one list of types.
pub struct Instance {
    /// While its body is checked, this is what its calls of itself are taken to give.
    pub result: Type,
    pub function: Option<Function>,
}

pub struct Checker<'a, 'f> {
    pub file: &'f mut File<'a>,
    pub names: Vec<(&'a Name, Meaning<'a>)>,
    pub globals: Vec<Global>,
    pub known: Vec<Known>,
    pub locals: Vec<Local>,
    pub instances: Vec<Instance>,
    /// The place of each, by where its name is defined and by the types of its arguments.
    pub places: FxHashMap<(Span, Vec<Type>), usize>,
    /// The calls whose bodies are being checked, each with its place in the text.
    pub calls: Vec<(Callee<'a>, Span)>,
    /// What the assumptions say of the sizes.
    pub equations: Vec<(String, Size)>,
    pub depth: usize,
    /// The longest chain of families that it uses, each within the next.
    pub family_depth: usize,
    /// The names that its clauses introduce, those still to come included.
    pub declared: Vec<&'a Name>,
    /// As [`Item::lets`].
    pub lets: Vec<(Span, usize)>,
    pub references: usize,
    pub needs: Needs,
}

pub fn invalid(span: Span) -> Expr {
    Expr { span, ty: Type::Invalid, kind: Kind::Invalid }
}

/// How to write what an unknown name was probably meant for.
fn advice(word: &str) -> Option<&'static str> {
    Some(match word {
        "rows" | "columns" | "indices" | "histories" | "policies" => {
            "this is a range, as in `sum(i in rows(K): X)`; the sizes are `height(K)`, `width(K)` and `length(v)`"
        }
        "E" => "an expectation is `E(x ~ LAW: X)`",
        "vector" | "matrix" | "product" => "it needs a range, as in `vector(i in N: X)` or `matrix(i in N, j in M: X)`",
        "norm" => "write `norm1(x)`, `norm2(x)` or `norm_inf(x)`",
        "inv" => "write `inverse(K)`, or `pinv(K)` for the pseudo-inverse",
        "e" => "Euler's number is `exp(1)`",
        "true" | "false" => "write a comparison, such as `0 == 0`",
        "inf" | "infinity" => "it stands only at an end of an interval, as in `real in (0, inf)`",
        _ if word.ends_with('ᵀ') => "write `transpose(K)`",
        _ => return None,
    })
}

impl<'a, 'f> Checker<'a, 'f> {
    pub fn new(file: &'f mut File<'a>) -> Self {
        let (names, globals, known, locals, instances, places, calls, equations, needs) = Default::default();
        Self {
            file,
            names,
            globals,
            known,
            locals,
            instances,
            places,
            calls,
            equations,
            depth: 0,
            family_depth: 0,
            declared: Vec::new(),
            lets: Vec::new(),
            references: 0,
            needs,
        }
    }

    pub fn is_conjecture(&self) -> bool {
        self.file.source.dialect == Dialect::Conjecture
    }

    /// A fault within the standard library is shown at the user's call.
    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        let call = self.calls.iter().rev().find(|(_, call)| !call.is_standard && *call != Span::default());
        match call {
            _ if diagnostic.is_warning && diagnostic.span.is_standard => return,
            Some((callee, call)) if diagnostic.span.is_standard => {
                let message =
                    format!("{} does not fit these arguments: {}", quoted(&callee.name.text), diagnostic.message);
                let text = self.file.source.excerpt(callee.name.span.to(callee.definition.body.span));
                diagnostic = Diagnostic::error(*call, message).help(format!("it is `def {text}`"));
            }
            Some((_, call)) => diagnostic = diagnostic.label(*call, "in this call"),
            None => {}
        }
        self.file.errors += usize::from(!diagnostic.is_warning);
        self.file.diagnostics.push(diagnostic);
    }

    pub fn refuse(&mut self, diagnostic: Diagnostic) -> Expr {
        let span = diagnostic.span;
        self.report(diagnostic);
        invalid(span)
    }

    /// Counts one expression against the limits. Past them, an error has been reported.
    pub fn has_room(&mut self, span: Span) -> bool {
        self.file.expressions += 1;
        let limit = match () {
            () if self.file.is_full => return false,
            () if self.file.expressions > limits::LEMMA_EXPRESSIONS => {
                self.file.is_full = true;
                format!("{} expressions", limits::LEMMA_EXPRESSIONS)
            }
            () if self.depth > limits::LEMMA_DEPTH => {
                self.file.is_full = true;
                format!("{} levels of nesting", limits::LEMMA_DEPTH)
            }
            () => return true,
        };
        self.report(Diagnostic::error(
            span,
            format!("with its definitions written out, this is past the limit of {limit}"),
        ));
        false
    }

    fn visible(&self) -> &[(&'a Name, Meaning<'a>)] {
        &self.names[..self.calls.last().map_or(self.names.len(), |(callee, _)| callee.visible)]
    }

    /// All that a name may stand for here, from the innermost. Built-ins come after these.
    pub fn meanings(&self, name: &Name) -> Vec<Meaning<'a>> {
        let of_item = |item: &'a syntax::Item| match &item.kind {
            ItemKind::Definition(definition) => {
                Some(Meaning::Function(Callee { name: &item.name, definition, visible: 0 }))
            }
            ItemKind::Family(..) => Some(Meaning::Family(&item.name.text)),
            ItemKind::Broken => Some(Meaning::Broken),
            ItemKind::Lemma(_) | ItemKind::Setting(_) | ItemKind::Bound(_) => None,
        };
        let local = self.locals.iter().rposition(|local| local.name == name.text).map(Meaning::Local);
        let own = self.visible().iter().find(|(own, _)| own.text == name.text).map(|(_, meaning)| *meaning);
        let of_file =
            self.file.items.get(&*name.text).filter(|_| !name.span.is_standard).and_then(|item| of_item(item));
        let standard = standard::items().iter().filter(|item| item.name.text == name.text && !self.is_conjecture());
        local.into_iter().chain(own).chain(of_file).chain(standard.filter_map(of_item)).collect()
    }

    /// The first model that has a name here.
    pub fn model_in_scope(&self) -> Option<(&str, Meaning<'a>)> {
        let is_model =
            |place: usize| matches!(self.known[place].ty, Type::Model(_)) && self.known[place].indices.is_empty();
        let mut own =
            self.visible().iter().filter(|(_, meaning)| matches!(meaning, Meaning::Global(place) if is_model(*place)));
        let local = self.locals.iter().position(|local| matches!(local.ty, Type::Model(_) | Type::Invalid));
        match own.next() {
            _ if self.is_conjecture() => Some(("", Meaning::Global(0))),
            Some((name, meaning)) => Some((&name.text, *meaning)),
            None => local.map(|place| (&*self.locals[place].name, Meaning::Local(place))),
        }
    }

    pub fn unknown_name(&mut self, name: &Name) -> Expr {
        let (word, locals) = (&name.text, self.locals.iter().map(|local| &*local.name));
        let error = |rest: String| Diagnostic::error(name.span, format!("unknown name {}{rest}", quoted(word)));
        // A file with very many errors is not worth a search for each.
        if self.file.errors > 100 {
            return self.refuse(error(String::new()));
        }
        let is_in_def = self.calls.last().is_some_and(|(callee, _)| callee.visible == 0);
        if let Some(later) = self.declared.iter().find(|later| !is_in_def && later.text == *word) {
            let error = Diagnostic::error(name.span, format!("{} is used before it is introduced", quoted(word)));
            let error = error.label(later.span, "it is introduced here");
            return self.refuse(error.help("a clause sees only the names of the clauses before it"));
        }
        if let Some(advice) = advice(word).filter(|_| !self.is_conjecture()) {
            return self.refuse(error(String::new()).help(advice));
        }
        let known: Vec<&str> = match self.is_conjecture() {
            true => quantities::conjecture_names().chain(locals).collect(),
            false => {
                let own = self.visible().iter().map(|(name, _)| &*name.text);
                let has_value = |item: &&&syntax::Item| {
                    !matches!(item.kind, ItemKind::Lemma(_) | ItemKind::Setting(_) | ItemKind::Bound(_))
                };
                let items = itertools::sorted(self.file.items.values().filter(has_value).map(|item| &*item.name.text));
                let builtins =
                    SIGNATURES.iter().filter(|signature| !signature.is_member()).map(|signature| signature.name());
                locals
                    .chain(own)
                    .chain(items)
                    .chain(builtins)
                    .chain(standard::items().iter().map(|item| &*item.name.text))
                    .collect()
            }
        };
        let model = self
            .model_in_scope()
            .filter(|_| !self.is_conjecture() && quantities::member_names().any(|member| member == word));
        let is_close = |near: &&str| word.chars().count() > 1 || near.eq_ignore_ascii_case(word);
        let diagnostic = match (model, nearest(word, known.iter().copied()).filter(is_close)) {
            (Some((model, _)), _) => error(format!("; did you mean `{model}.{word}`?")),
            (None, Some(near)) => error(format!("; did you mean {}?", quoted(near))),
            (None, None) if self.is_conjecture() => error(" (`pomcheck refute --help` lists the names)".to_owned()),
            (None, None) if is_in_def => error(String::new()).help("a `def` sees only its own parameters"),
            (None, None) => {
                error(String::new()).help("a name must be introduced before it is used, as by `given` or `let`")
            }
        };
        self.refuse(diagnostic)
    }

    fn under_equations(&self, size: &Size) -> Size {
        let replace =
            |size: Size, (name, value): &(String, Size)| size.substitute(|own| (own == name).then(|| value.clone()));
        self.equations.iter().fold(size.clone(), replace)
    }

    /// Takes note that two sizes are assumed to be equal, if one is a plain name.
    pub fn equate(&mut self, left: &Size, right: &Size) {
        let (left, right) = (self.under_equations(left), self.under_equations(right));
        let solved =
            [(&left, &right), (&right, &left)].into_iter().find_map(|(x, y)| Some((x.name()?.to_owned(), y.clone())));
        self.equations.extend(solved.filter(|_| self.equations.len() < limits::LEMMA_NAMES));
    }

    /// Whether two sizes may be the same. One that is unknown is checked on each instance.
    pub fn agree(&self, left: &Size, right: &Size) -> bool {
        let may_be_same = |x: &Size, y: &Size| x == y || !x.is_known() || !y.is_known();
        may_be_same(left, right) || may_be_same(&self.under_equations(left), &self.under_equations(right))
    }

    /// What two axes have in common, if they agree.
    pub fn common_axis(&self, left: &Axis, right: &Axis) -> Option<Axis> {
        let size = if left.size.is_known() { &left.size } else { &right.size };
        let axis = Axis { size: size.clone(), of_histories: left.of_histories || right.of_histories };
        self.agree(&left.size, &right.size).then_some(axis)
    }

    /// The type of a value that may be of either.
    pub fn common_type(&self, left: &Type, right: &Type) -> Option<Type> {
        let shared = |x: &[Size; 4], y: &[Size; 4]| {
            Arc::new(std::array::from_fn(|i| if x[i] == y[i] { x[i].clone() } else { Size::UNKNOWN }))
        };
        match (left, right) {
            (Type::Invalid, other) | (other, Type::Invalid) => Some(other.clone()),
            _ if left == right => Some(left.clone()),
            (Type::Number(_), Type::Number(_)) => Some(Type::NUMBER),
            (Type::Vector(x), Type::Vector(y)) => self.common_axis(x, y).map(Type::Vector),
            (Type::Matrix(a, b), Type::Matrix(c, d)) => {
                Some(Type::Matrix(self.common_axis(a, c)?, self.common_axis(b, d)?))
            }
            (Type::Model(x), Type::Model(y)) => Some(Type::Model(shared(x, y))),
            (Type::Policy(x), Type::Policy(y)) => Some(Type::Policy(shared(x, y))),
            _ => None,
        }
    }

    /// Reports an expression that does not `fit`, unless it has an error already.
    pub fn require(&mut self, found: &Expr, wanted: &str, fits: impl Fn(&Type) -> bool) -> bool {
        let is_fit = fits(&found.ty);
        if !is_fit && !found.ty.is_invalid() {
            self.report(Diagnostic::error(found.span, format!("this is {}, where {wanted} is needed", found.ty)));
        }
        is_fit
    }

    pub fn number(&mut self, written: &'a syntax::Expr) -> Expr {
        let found = self.expression(written);
        if self.require(&found, "a number", |ty| matches!(ty, Type::Number(_))) { found } else { invalid(found.span) }
    }

    pub fn model(&mut self, written: &'a syntax::Expr) -> Expr {
        let found = self.expression(written);
        if self.require(&found, "a model", |ty| matches!(ty, Type::Model(_))) { found } else { invalid(found.span) }
    }

    pub fn statement(&mut self, written: &'a syntax::Expr) -> Expr {
        let found = self.expression(written);
        self.require(&found, "a comparison such as `x <= y`", |ty| *ty == Type::Statement);
        found
    }
}
