//! The paragraphs of a lemma: what it defines, its constants, its hypotheses and its claims.

use super::lines::Paragraph;
use super::math::{Level, Math, ROUND};
use super::names::word;
use super::operators::number;
use super::{Detail, Printer, own_functions};
use crate::lemma::source::Span;
use crate::lemma::tree::{Base, Clause, Expr, Function, GlobalKind, Item, Part, Type};
use itertools::Itertools;
use std::collections::BTreeMap;

/// Each definition in the order of the text, with its instances and the item whose functions they call.
type Definitions<'a> = BTreeMap<Span, Vec<(&'a Item, &'a Function)>>;

fn flush(text: Math) -> Paragraph {
    Paragraph { indent: 0, text, is_heading: false }
}

fn heading(text: Math) -> Paragraph {
    Paragraph { is_heading: true, ..flush(text) }
}

fn indented(text: Math) -> Paragraph {
    Paragraph { indent: 1, ..flush(text) }
}

/// Whether it is a `let` of the item, and not a `def`.
fn is_let(item: &Item, function: Span) -> bool {
    item.lets.iter().any(|(own, _)| *own == function)
}

fn defined(head: Math, body: Math, ty: &Type) -> Math {
    let sign = if *ty == Type::Statement { r" :\Leftrightarrow " } else { " := " };
    let body = if *ty == Type::Statement { body.within(Level::Junction) } else { body };
    head.grouped().infix(sign, body).and(".")
}

impl<'a> Printer<'a> {
    /// The first of the items is the lemma, and the rest are its families.
    pub fn lemma(&mut self, items: &[&'a Item], detail: Detail) -> Vec<Paragraph> {
        let (lemma, mut definitions, mut standard) = (items[0], Definitions::new(), Definitions::new());
        for (item, function) in items.iter().flat_map(|item| item.functions.iter().map(move |own| (*item, own))) {
            if !is_let(item, function.span) {
                let all = if function.span.is_standard { &mut standard } else { &mut definitions };
                all.entry(function.span).or_default().push((item, function));
            }
        }
        let kind = if lemma.part(Part::Episodes).is_some() { "Bound" } else { "Lemma" };
        let title = Math::sized(4.0, 1.0, Default::default(), format!(r"\textbf{{{kind} }}"));
        let mut all = vec![heading(title.then(word("mathtt", &lemma.name).fenced(ROUND)).and(r"\textbf{.}"))];
        for instances in definitions.values() {
            all.extend(self.definition(instances).map(|definition| flush(Math::prose("Define #", [definition]))));
        }
        for family in items[1..].iter().sorted_by_key(|family| family.span) {
            all.extend(self.family(family));
        }
        self.item = lemma;
        all.extend(self.constants().map(flush));
        all.extend(self.clauses());
        let claims = lemma.clauses.iter().filter_map(|clause| match clause {
            Clause::Claim(claim) => Some(claim),
            _ => None,
        });
        for (place, claim) in claims.enumerate() {
            let has_hypotheses = lemma.clauses.iter().any(|clause| !matches!(clause, Clause::Claim(_)));
            let opening = if place > 0 { Some("Moreover,") } else { has_hypotheses.then_some("Then") };
            all.extend(opening.map(|words| heading(Math::words(words))));
            all.push(Paragraph { indent: 2, ..flush(self.expression(claim).and(".")) });
        }
        all.extend(self.notes(&standard, detail));
        all
    }

    fn notes(&mut self, standard: &Definitions<'a>, detail: Detail) -> Vec<Paragraph> {
        let mut notes = Vec::new();
        if detail == Detail::Definitions {
            notes.extend(standard.values().filter_map(|instances| self.definition(instances)));
            notes.append(&mut self.legend);
        }
        let title = (!notes.is_empty()).then(|| heading(Math::new(r"\textit{Notation.}")));
        let indices = self
            .counts_from_zero
            .then(|| flush(Math::prose("Indices count from 0, and #.", [Math::new(r"[n] = \{0, \dots, n - 1\}")])));
        let shift = self.shifts_indices.then(|| {
            flush(Math::prose(
                "An array has its first entry at the index #, wherever its range starts.",
                [Math::new("0")],
            ))
        });
        indices.into_iter().chain(shift).chain(title).chain(notes.into_iter().map(indented)).collect()
    }

    /// Once for all its instances. It is `None` if its notation says all that its body does.
    fn definition(&mut self, instances: &[(&'a Item, &'a Function)]) -> Option<Math> {
        let (outer, function) = (self.item, instances[0].1);
        self.locals = function.parameters.iter().map(String::as_str).collect();
        let parameters = function.parameters.iter().map(|name| self.names.get(name, None)).collect();
        let head = self.call(function, parameters);
        let mut bodies = instances.iter().map(|(item, function)| {
            self.item = item;
            self.expression(&function.body)
        });
        let body = bodies.all_equal_value().ok().unwrap_or_else(|| {
            (self.item, self.is_untyped) = (instances[0].0, true);
            self.expression(&function.body)
        });
        (self.item, self.is_untyped, self.locals) = (outer, false, Vec::new());
        (!function.span.is_standard || head.tex() != body.tex()).then(|| defined(head, body, &function.body.ty))
    }

    /// They come before every `given`, since they depend on none.
    fn constants(&mut self) -> Option<Math> {
        let item = self.item;
        let bounded = |place: usize| match &item.globals[place].kind {
            GlobalKind::Constant { least: Some(least) } => self.global(place).infix(r" \ge ", number(least)),
            _ => self.global(place).and(" > 0"),
        };
        let constants = item.constants().map(bounded).collect_vec();
        let words = match constants.len() {
            0 => return None,
            1 => "There is an absolute constant # such that the following holds.",
            _ => "There are absolute constants # such that the following holds.",
        };
        Some(Math::prose(words, [Math::list(constants)]))
    }

    fn family(&mut self, family: &'a Item) -> Vec<Paragraph> {
        self.item = family;
        let (mut parameters, mut defaults) = (Vec::new(), Vec::new());
        for (place, global) in family.globals.iter().enumerate() {
            if let GlobalKind::Parameter(default) = &global.kind {
                parameters.push(self.global(place));
                defaults.push(self.global(place).infix(" = ", self.expression(default).within(Level::Sum)));
            }
        }
        let name = self.names.get(&family.name, Some(family.span)).applied(parameters);
        let title = match defaults.is_empty() {
            true => Math::prose("Define the POMDP # as follows.", [name]),
            false => Math::prose("Define the POMDP #, by default with #, as follows.", [name, Math::list(defaults)]),
        };
        [heading(title)].into_iter().chain(self.clauses().into_iter().map(|own| indented(own.text))).collect()
    }

    /// All but the constants and the claims, in the order of the text. Neighbouring givens share a paragraph.
    fn clauses(&mut self) -> Vec<Paragraph> {
        let item = self.item;
        let mut lets = item.lets.iter().peekable();
        let (mut all, mut follows_given) = (Vec::<Paragraph>::new(), false);
        let mut clauses = item.clauses.iter().enumerate().peekable();
        while let Some((at, clause)) = clauses.next() {
            while let Some((span, _)) = lets.next_if(|(_, before)| *before <= at) {
                let instances =
                    own_functions(item).filter(|own| own.span == *span).map(|own| (item, own)).collect_vec();
                if !instances.is_empty() {
                    all.extend(self.definition(&instances).map(|definition| flush(Math::prose("Put #", [definition]))));
                    follows_given = false;
                }
            }
            let text = match clause {
                Clause::Global(place) => match &item.globals[*place].kind {
                    GlobalKind::Given { indices, domain } => {
                        let mut places = vec![*place];
                        // Each model has sizes of its own, and each table its own indices.
                        let is_shared = indices.is_empty() && !matches!(domain.base, Base::Pomdp(None));
                        let is_alike = |(_, next): &(usize, &Clause)| {
                            matches!(next, Clause::Global(next) if matches!(&item.globals[*next].kind,
                                GlobalKind::Given { indices, domain: own } if indices.is_empty() && own.span == domain.span))
                        };
                        while let Some((_, Clause::Global(next))) = clauses.next_if(|next| is_shared && is_alike(next))
                        {
                            places.push(*next);
                        }
                        let text = self.givens(&places, indices, domain);
                        let earlier = all.pop_if(|_| follows_given).map(|earlier| earlier.text.then(Math::words(" ")));
                        all.push(flush(earlier.unwrap_or_default().then(text)));
                        follows_given = true;
                        continue;
                    }
                    GlobalKind::Let(body) => {
                        Math::prose("Put #", [defined(self.global(*place), self.expression(body), &body.ty)])
                    }
                    GlobalKind::Constant { .. } | GlobalKind::Parameter(_) | GlobalKind::Implicit => continue,
                },
                Clause::Assume(hypothesis) => Math::prose("Assume that #.", [self.expression(hypothesis)]),
                Clause::Part(part, indices, body) => self.part(*part, indices, body),
                Clause::Claim(_) => continue,
            };
            all.push(flush(text));
            follows_given = false;
        }
        all
    }

    fn part(&mut self, part: Part, indices: &'a [String], body: &'a Expr) -> Math {
        self.locals = indices.iter().map(String::as_str).collect();
        self.counts_from_zero |= part != Part::Episodes;
        let mut formulas = indices.iter().map(|name| self.names.get(name, None)).collect_vec();
        formulas.push(self.expression(body));
        self.locals.clear();
        let words = match part {
            Part::Horizon => "Its horizon is #.",
            Part::States => "Its number of states is #.",
            Part::Actions => "Its number of actions is #.",
            Part::Observations => "Its number of observations is #.",
            Part::Initial => "It starts in state # with probability #.",
            Part::Emission => "At step #, state # emits # with probability #.",
            Part::Transition => "At step #, action # takes state # to # with probability #.",
            Part::Reward => "At step #, observation # and action # earn #.",
            Part::LatentReward => "At step #, state # and action # earn #.",
            Part::Episodes => "The number of episodes is #.",
        };
        Math::prose(words, formulas)
    }
}
