//! Whole files and conjectures, and the clauses of an item.

use super::checker::{Callee, Checker, File, Known, Local, Meaning};
use super::expressions::literal;
use super::{Size, Type, settings};
use crate::base::error::{Result, quoted};
use crate::base::limits;
use crate::lemma::Library;
use crate::lemma::conjecture::Needs;
use crate::lemma::source::{Diagnostic, Source, Span};
use crate::lemma::syntax::{self, Definition, ItemKind, Name};
use crate::lemma::tree::{Base, Clause, Domain, Expr, Global, GlobalKind, Item, Kind, Part, Quantifier, Relation};
use itertools::Itertools;
use num_traits::Signed;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// A conjecture or an assumption of `refute`: a lemma with one claim, whose globals are its two models.
pub struct Statement {
    pub item: Item,
    pub needs: Needs,
}

pub fn file(source: Source) -> Result<Library> {
    let source = Arc::new(source);
    let (mut checked, diagnostics) = diagnose(&source);
    let (warnings, errors): (Vec<_>, Vec<_>) = diagnostics.into_iter().partition(|found| found.is_warning);
    if !errors.is_empty() {
        return Err(source.error(&errors));
    }
    checked.warnings = warnings.iter().take(limits::LEMMA_NAMES).map(|warning| source.render(warning)).collect();
    Ok(checked)
}

/// The errors and warnings in the order of the text. The items mean something only if there is no error.
pub fn diagnose(source: &Arc<Source>) -> (Library, Vec<Diagnostic>) {
    let (items, syntax_errors) = syntax::file(&source.text, false);
    let mut file = File::new(source.clone());
    (file.errors, file.diagnostics) = (syntax_errors.len(), syntax_errors);
    for item in &items {
        if let Some(first) = file.items.insert(&item.name.text, item) {
            Checker::new(&mut file).report(defined_twice(&item.name, first.name.span));
        }
    }
    let mut checked = Library {
        name: source.name.clone(),
        lemmas: Vec::new(),
        families: Vec::new(),
        bounds: Vec::new(),
        warnings: Vec::new(),
    };
    // A setting that follows another in a list may use its names, so it is checked there and not alone.
    let following: FxHashSet<&str> =
        items.iter().flat_map(|item| item.settings.iter().skip(1)).map(|name| &*name.text).collect();
    // Families come first, since the rest may name them.
    for item in items.iter().sorted_by_key(|item| !matches!(item.kind, ItemKind::Family(..))) {
        let (errors, mut checker) = (file.errors, Checker::new(&mut file));
        match &item.kind {
            ItemKind::Definition(definition) => {
                checker.check_definition(Callee { name: &item.name, definition, visible: 0 })
            }
            ItemKind::Lemma(clauses) => checked.lemmas.extend(checker.item(item, clauses, None)),
            ItemKind::Bound(clauses) => checked.bounds.extend(checker.item(item, clauses, Some(&[Part::Episodes]))),
            ItemKind::Setting(_) if following.contains(&*item.name.text) => {}
            ItemKind::Setting(clauses) => {
                if let Some(inherited) = checker.inherited(item) {
                    checker.in_order(&inherited.into_iter().chain(clauses).collect_vec());
                }
            }
            ItemKind::Family(parameters, clauses) => {
                parameters.iter().for_each(|(name, default)| checker.parameter(name, default));
                let needed = Part::ALL.map(|(part, ..)| part);
                let clauses = checker.clauses(&item.name, Vec::new(), clauses, Some(&needed[..Part::Reward as usize]));
                let (depth, family) = (checker.family_depth, Arc::new(checker.finish(&item.name, clauses)));
                file.families.insert(&item.name.text, (file.errors == errors).then(|| (family.clone(), depth)));
                checked.families.push(family);
            }
            ItemKind::Broken => {}
        }
    }
    let in_order = file
        .diagnostics
        .into_iter()
        .unique_by(|found| (found.span, found.message.clone()))
        .sorted_by_key(|found| found.span);
    (checked, in_order.collect())
}

pub fn conjecture(source: Source) -> Result<Statement> {
    let source = Arc::new(source);
    let written = syntax::conjecture(&source.text).map_err(|error| source.error(&[error]))?;
    let mut file = File::new(source.clone());
    let mut checker = Checker::new(&mut file);
    for name in ["", "other"] {
        checker.globals.push(Global { name: name.to_owned(), span: Span::default(), kind: GlobalKind::Implicit });
        checker.known.push(Known { ty: Type::Model(Arc::new([Size::UNKNOWN; 4])), indices: Vec::new(), is_used: true });
    }
    let (claim, needs) = (checker.statement(&written), checker.needs);
    let item = checker.finish(&Name { text: source.name.clone(), span: written.span }, vec![Clause::Claim(claim)]);
    file.diagnostics.retain(|found| !found.is_warning);
    if file.diagnostics.is_empty() { Ok(Statement { item, needs }) } else { Err(source.error(&file.diagnostics)) }
}

fn defined_twice(name: &Name, first: Span) -> Diagnostic {
    Diagnostic::error(name.span, format!("{} is defined twice", quoted(&name.text))).label(first, "first here")
}

impl<'a> Checker<'a, '_> {
    /// `None` if its setting has an error.
    fn item(mut self, item: &'a syntax::Item, own: &'a [syntax::Clause], needed: Option<&[Part]>) -> Option<Arc<Item>> {
        let inherited = settings::needed(self.inherited(item)?, own);
        let clauses = self.clauses(&item.name, inherited, own, needed);
        Some(Arc::new(self.finish(&item.name, clauses)))
    }

    fn in_order(&mut self, written: &[&'a syntax::Clause]) -> Vec<Clause> {
        self.declared.extend(written.iter().flat_map(|clause| clause.names()));
        let mut clauses = (0..self.globals.len()).map(Clause::Global).collect_vec();
        for clause in written {
            let first = self.globals.len();
            let other = self.clause(clause, &clauses);
            clauses.extend((first..self.globals.len()).map(Clause::Global).chain(other));
        }
        clauses
    }

    /// `needed` are the parts of a family or a bound. A lemma needs a claim.
    fn clauses(
        &mut self,
        name: &Name,
        inherited: Vec<&'a syntax::Clause>,
        own: &'a [syntax::Clause],
        needed: Option<&[Part]>,
    ) -> Vec<Clause> {
        let of_settings = inherited.iter().flat_map(|clause| clause.names()).map(|name| name.span).collect_vec();
        let clauses = self.in_order(&inherited.into_iter().chain(own).collect_vec());
        let has =
            |wanted: &Part| clauses.iter().any(|clause| matches!(clause, Clause::Part(part, ..) if part == wanted));
        let missing = match needed {
            Some(parts) => parts.iter().filter(|part| !has(part)).map(|part| part.name()).collect(),
            None => {
                Vec::from_iter((!clauses.iter().any(|clause| matches!(clause, Clause::Claim(_)))).then_some("claim"))
            }
        };
        if !missing.is_empty() {
            self.report(Diagnostic::error(
                name.span,
                format!("{} has no `{}`", quoted(&name.text), missing.join("`, `")),
            ));
        }
        // The type of a bound's model is a hypothesis, whether or not the model is read.
        let is_read = |known: &Known| known.is_used || has(&Part::Episodes) && matches!(known.ty, Type::Model(_));
        let globals = self.globals.iter().zip(&self.known);
        let unused = globals.filter(|(global, known)| !is_read(known) && !of_settings.contains(&global.span));
        let warnings = unused
            .map(|(global, _)| Diagnostic::warning(global.span, format!("{} is never used", quoted(&global.name))))
            .collect_vec();
        warnings.into_iter().for_each(|warning| self.report(warning));
        clauses
    }

    fn finish(self, name: &Name, clauses: Vec<Clause>) -> Item {
        Item {
            name: name.text.clone(),
            span: name.span,
            source: self.file.source.clone(),
            globals: self.globals,
            functions: self.instances.into_iter().filter_map(|instance| instance.function).collect(),
            clauses,
            lets: self.lets,
            references: self.references,
        }
    }

    fn introduce(&mut self, name: &'a Name, meaning: Meaning<'a>) -> bool {
        let error = match self.names.iter().find(|(own, _)| own.text == name.text) {
            Some((first, _)) => defined_twice(name, first.span),
            None if self.names.len() >= limits::LEMMA_NAMES => {
                Diagnostic::error(name.span, format!("this is past the limit of {} names", limits::LEMMA_NAMES))
            }
            None => {
                self.names.push((name, meaning));
                return true;
            }
        };
        self.report(error);
        false
    }

    fn global(&mut self, name: &'a Name, kind: GlobalKind, ty: Type, indices: Vec<Type>) {
        if self.introduce(name, Meaning::Global(self.globals.len())) {
            self.globals.push(Global { name: name.text.clone(), span: name.span, kind });
            self.known.push(Known { ty, indices, is_used: false });
        }
    }

    fn parameter(&mut self, name: &'a Name, default: &'a syntax::Expr) {
        let default = self.number(default);
        self.global(name, GlobalKind::Parameter(default), Type::Number(Size::named(&name.text)), Vec::new());
    }

    /// Introduces the clause's names, and gives the clause if it is of another kind.
    fn clause(&mut self, clause: &'a syntax::Clause, earlier: &[Clause]) -> Option<Clause> {
        match clause {
            syntax::Clause::Given(names, domain) => self.given(names, domain),
            syntax::Clause::Let(name, definition) if definition.parameters.is_empty() => {
                let body = self.expression(&definition.body);
                let ty = body.ty.clone();
                self.global(name, GlobalKind::Let(body), ty, Vec::new());
            }
            syntax::Clause::Let(name, definition) => {
                let callee = Callee { name, definition, visible: self.names.len() + 1 };
                if self.introduce(name, Meaning::Function(callee)) {
                    self.lets.push((name.span, earlier.len()));
                    self.check_definition(callee);
                }
            }
            syntax::Clause::Constant(name, least) => {
                let least = least.as_ref().map(|least| self.number(least));
                let value = least.as_ref().and_then(literal).filter(|least| !least.is_negative());
                if let Some(least) = least.filter(|least| value.is_none() && !least.ty.is_invalid()) {
                    self.report(Diagnostic::error(
                        least.span,
                        "the least value of a constant is a plain number from 0",
                    ));
                }
                self.global(
                    name,
                    GlobalKind::Constant { least: value.filter(Signed::is_positive) },
                    Type::NUMBER,
                    Vec::new(),
                );
            }
            syntax::Clause::Assume(hypothesis) => {
                let hypothesis = self.statement(hypothesis);
                self.learn_sizes(&hypothesis);
                return Some(Clause::Assume(hypothesis));
            }
            syntax::Clause::Claim(claim) => return Some(Clause::Claim(self.statement(claim))),
            syntax::Clause::Part(word, definition) => return self.part(word, definition, earlier),
        }
        None
    }

    /// All types are read before any of the names is introduced, so that none hides a name in them.
    fn given(&mut self, names: &'a [(Name, Vec<syntax::Binder>)], written: &'a syntax::Domain) {
        let mut checked = |(name, indices): &'a (Name, Vec<syntax::Binder>)| {
            let own = indices.is_empty().then_some(&*name.text);
            let (indices, _, domain) = self.bound(indices, false, |checker| checker.domain(written, own));
            if indices.iter().any(|index| matches!(index.ty, Type::Policy(_))) {
                self.report(Diagnostic::error(name.span, "a table cannot have an entry for each policy"));
            }
            let stand_in = || (Domain { span: written.span, base: Base::Size, properties: Vec::new() }, Type::Invalid);
            (name, indices, domain.unwrap_or_else(stand_in))
        };
        for (name, indices, (domain, ty)) in names.iter().take(limits::LEMMA_NAMES + 1).map(&mut checked).collect_vec()
        {
            let types = indices.iter().map(|index| index.ty.clone()).collect();
            self.global(name, GlobalKind::Given { indices, domain: Box::new(domain) }, ty, types);
        }
    }

    /// After `assume S == O`, arrays of those sizes fit each other.
    fn learn_sizes(&mut self, hypothesis: &Expr) {
        match &hypothesis.kind {
            Kind::Join(Quantifier::Every, parts) => parts.iter().for_each(|part| self.learn_sizes(part)),
            Kind::Compare(operands, relations) => {
                for ((left, right), _) in
                    operands.iter().tuple_windows().zip(relations).filter(|(_, relation)| **relation == Relation::Equal)
                {
                    self.equate(&left.ty.size(), &right.ty.size());
                }
            }
            _ => {}
        }
    }

    fn part(
        &mut self,
        word: &Name,
        Definition { parameters, body }: &'a Definition,
        earlier: &[Clause],
    ) -> Option<Clause> {
        let (part, name, usual) = Part::ALL.into_iter().find(|(_, name, _)| *name == word.text)?;
        if earlier.iter().any(|clause| matches!(clause, Clause::Part(own, ..) if *own == part)) {
            self.report(Diagnostic::error(word.span, format!("`{name}` is given twice")));
            return None;
        }
        if parameters.len() != usual.len() {
            self.report(Diagnostic::error(word.span, format!("this is written `{name}({}) = ...`", usual.join(", "))));
        }
        self.require_distinct(parameters);
        self.locals = parameters.iter().map(|parameter| Local::new(&parameter.text, Type::NUMBER)).collect();
        let body = self.number(body);
        Some(Clause::Part(part, self.locals.drain(..).map(|local| local.name).collect(), body))
    }
}
