//! The names that one Coq definition can see.

use super::code::{Code, Conditions, Index, Sort};
use super::definitions::{Defined, Recursion, Source};
use super::folds::axes_of;
use super::names;
use super::store::Store;
use super::terms::{Term, conditions};
use crate::base::error::{Error, Result};
use crate::lemma::builtins::Builtin;
use crate::lemma::source::Span;
use crate::lemma::tree::{Base, Domain, Expr, Fold, GlobalKind, Item, Kind, Property, Range};
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// What a statement is about every value of. A definition takes those that it reads as its first arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Parameter {
    /// The rule that picks a spanner, and the one that picks a design.
    Spanner,
    Design,
    /// A `given` or a `constant`.
    Global(usize),
}

/// The translation of one lemma.
pub struct Translation<'a> {
    pub item: &'a Item,
    /// Its name in Coq.
    pub lemma: &'a str,
    pub store: &'a mut Store,
    /// By the sorts of the arguments.
    pub defined: HashMap<(Source, Vec<Sort>), Defined>,
    /// The sorts of the indices of each table.
    pub index_sorts: HashMap<usize, Vec<Sort>>,
}

pub struct Scope<'t, 'a> {
    pub translation: &'t mut Translation<'a>,
    parameters: BTreeMap<Parameter, String>,
    locals: Vec<Term>,
    /// The names of the definitions that it reads, of its parameters, and then of its variables.
    taken: Vec<String>,
    /// Of the definition at hand, if it calls itself.
    pub recursion: Option<Recursion>,
}

pub fn sort_of(domain: &Domain) -> Sort {
    match domain.base {
        Base::Size | Base::Integer(_) => Sort::Whole,
        Base::Real(_) => Sort::Real,
        Base::Distribution(_) | Base::Vector(_) => Sort::Vector(Index::Whole),
        Base::Matrix(..) | Base::Kernel(..) => Sort::Matrix(Index::Whole, Index::Whole),
        Base::Pomdp(_) | Base::PomdpLike(_) => Sort::Model,
        Base::Policy(_) => Sort::Policy,
        Base::History(..) => Sort::History,
    }
}

/// The globals and functions that the translation of these expressions may name.
fn named_by<'a>(item: &'a Item, mut roots: Vec<&'a Expr>) -> (BTreeSet<usize>, BTreeSet<usize>) {
    let (mut globals, mut functions) = (BTreeSet::new(), BTreeSet::new());
    while !roots.is_empty() {
        for expression in item.read_by(std::mem::take(&mut roots)) {
            match &expression.kind {
                Kind::Global(place) => drop(globals.insert(*place)),
                Kind::Call(function, _) => drop(functions.insert(*function)),
                // An entry exists only within the ranges of its table.
                Kind::Entry(place, _) if globals.insert(*place) => {
                    if let GlobalKind::Given { indices, .. } = &item.globals[*place].kind {
                        roots.extend(indices.iter().flat_map(|binder| binder.range.parts()));
                    }
                }
                // A sum of no arrays has the sizes of its type.
                Kind::Fold(Fold::Sum, ..) => {
                    let terms = axes_of(&expression.ty).into_iter().filter_map(|axis| axis.size.terms()).flatten();
                    let owners = terms.flat_map(|(names, _)| names).filter_map(|name| name.split('.').next());
                    globals
                        .extend(owners.filter_map(|owner| item.globals.iter().position(|global| global.name == owner)));
                }
                _ => {}
            }
        }
    }
    (globals, functions)
}

impl<'t, 'a> Scope<'t, 'a> {
    /// For a definition with this body.
    pub fn of(translation: &'t mut Translation<'a>, body: &'a Expr) -> Self {
        let (globals, functions) = named_by(translation.item, vec![body]);
        Self::seeing(translation, globals, functions)
    }

    /// For the clauses of the lemma.
    pub fn of_lemma(translation: &'t mut Translation<'a>) -> Self {
        let item = translation.item;
        Self::seeing(translation, (0..item.globals.len()).collect(), (0..item.functions.len()).collect())
    }

    fn seeing(translation: &'t mut Translation<'a>, globals: BTreeSet<usize>, functions: BTreeSet<usize>) -> Self {
        let item = translation.item;
        let (lets, givens): (Vec<_>, Vec<_>) = globals.into_iter().partition(|place| item.definition(*place).is_some());
        let defined = lets.iter().map(|place| &item.globals[*place].name);
        let defined = defined.chain(functions.iter().map(|function| &item.functions[*function].name));
        let mut taken = defined.map(|name| names::of_definition(name)).collect_vec();
        let mut parameters =
            BTreeMap::from([(Parameter::Spanner, "spanner".to_owned()), (Parameter::Design, "design".to_owned())]);
        for place in givens {
            let name = names::fresh(&item.globals[place].name, |name| taken.iter().any(|own| own == name));
            taken.push(name.clone());
            parameters.insert(Parameter::Global(place), name);
        }
        Self { translation, parameters, locals: Vec::new(), taken, recursion: None }
    }

    pub fn item(&self) -> &'a Item {
        self.translation.item
    }

    /// The error for a construct that has no translation.
    pub fn refusal(&self, span: Span, why: &str) -> Error {
        let Item { source, name, span: whole, .. } = self.item();
        let cause = format!("{} in `{name}` has no translation to Coq: {why}", source.quote(span));
        Error::at(source.line(if span.is_standard { *whole } else { span }), cause).in_file(&source.name)
    }

    /// The tests of a `pomdp`, and the histories that go with them, have no counterpart in Coq.
    pub fn require_only_psrs(&self, span: Span) -> Result<()> {
        self.require_absent(span, Builtin::WithEntries)?;
        let is_psr = |domain: &Domain| domain.properties.iter().any(|(property, _)| *property == Property::Psr);
        match self.item().givens().all(|(_, _, domain)| sort_of(domain) != Sort::Model || is_psr(domain)) {
            true => Ok(()),
            false => Err(self.refusal(span, "it reads a model as a PSR, so each model must be given as a `psr`")),
        }
    }

    /// For what pomcheck chooses anew in the model that this built-in makes.
    pub fn require_absent(&self, span: Span, maker: Builtin) -> Result<()> {
        match self.item().expressions().any(|each| matches!(each.kind, Kind::Builtin(own, _) if own == maker)) {
            true => Err(self.refusal(span, &format!("the lemma also makes a model by `{}`", maker.signature().name()))),
            false => Ok(()),
        }
    }

    pub fn name_of(&self, parameter: Parameter) -> String {
        self.parameters[&parameter].clone()
    }

    /// The parameters that these texts name.
    pub fn parameters_in(&self, texts: &[&Code]) -> Vec<Parameter> {
        let texts = texts.iter().map(|code| code.text()).collect_vec();
        let words: BTreeSet<_> = texts.iter().flat_map(|text| names::words(text)).collect();
        self.parameters.iter().filter(|(_, name)| words.contains(name.as_str())).map(|(own, _)| *own).collect()
    }

    /// As in `(P : Z -> matrix Z Z)`.
    pub fn declaration(&self, parameter: Parameter) -> String {
        let ty = match parameter {
            Parameter::Spanner => "matrix Z Z -> matrix Z Z".to_owned(),
            Parameter::Design => "matrix Z Z -> R -> vector Z".to_owned(),
            Parameter::Global(place) => {
                let indices = self.translation.index_sorts.get(&place).into_iter().flatten().copied();
                indices.chain([self.sort_of_given(place)]).map(Sort::text).join(" -> ")
            }
        };
        format!("({} : {ty})", self.name_of(parameter))
    }

    fn sort_of_given(&self, place: usize) -> Sort {
        if let GlobalKind::Given { domain, .. } = &self.item().globals[place].kind {
            sort_of(domain)
        } else {
            Sort::Real
        }
    }

    /// Makes it the next local variable, and gives its name in Coq.
    pub fn bind(&mut self, name: &str, sort: Sort) -> String {
        let name = names::fresh(name, |name| names::is_constructor(name) || self.taken.iter().any(|own| own == name));
        self.taken.push(name.clone());
        self.locals.push(Term::variable(&name, sort));
        name
    }

    pub fn unbind(&mut self, count: usize) {
        self.taken.truncate(self.taken.len() - count);
        self.locals.truncate(self.locals.len() - count);
    }

    pub fn local(&self, place: usize) -> Term {
        self.locals[place].clone()
    }

    pub fn global(&mut self, place: usize) -> Result<Term> {
        match self.item().definition(place) {
            Some(_) => self.named_value(place),
            None => Ok(Term::variable(&self.name_of(Parameter::Global(place)), self.sort_of_given(place))),
        }
    }

    /// The ranges of a table may use its earlier indices, which are their only local variables.
    pub fn entry(&mut self, place: usize, indices: &[Expr]) -> Result<Term> {
        let GlobalKind::Given { indices: binders, domain } = &self.item().globals[place].kind else {
            unreachable!("only a `given` has entries")
        };
        let sorts = self.translation.index_sorts[&place].clone();
        let indices: Vec<_> = indices.iter().zip(sorts).map(|(index, sort)| self.of_sort(index, sort)).try_collect()?;
        let (outer, mut exists) = (std::mem::take(&mut self.locals), conditions(&indices));
        for (binder, index) in binders.iter().zip(&indices) {
            exists = exists.and(self.membership(index, &binder.range)?);
            self.locals.push(Term::new(index.code.clone(), index.sort, Conditions::default()));
        }
        self.locals = outer;
        let code = Code::apply(&self.name_of(Parameter::Global(place)), indices.iter().map(|index| &index.code));
        Ok(Term::new(code, sort_of(domain), exists))
    }

    fn membership(&mut self, index: &Term, range: &Range) -> Result<Code> {
        Ok(Code::apply("In", [&index.code, &self.values(range)?.code]))
    }
}
