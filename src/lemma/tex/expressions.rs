//! Each kind of expression.

use super::Printer;
use super::glossary::{Comparison, implicit};
use super::math::{ANGLE, CURLY, Height, Level, Math, ROUND, SCRIPT, SQUARE, WIDEST};
use super::names::{symbol, word};
use super::notation::{self, Notation};
use super::operators::{negation, number, power, product, quotient, root, sum};
use crate::lemma::builtins::{Builtin, SIGNATURES};
use crate::lemma::tree::{
    Binder, Expr, Fold, Function, GlobalKind, Kind, Operator, Quantifier, Range, Reference, Relation, Type,
};
use crate::solve::belief::Prior;
use crate::solve::quantities::Group;
use itertools::Itertools;

/// More cases than this are written in words.
const MOST_CASES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Scalar,
    /// A vector that a matrix can follow without brackets.
    Row,
    /// A vector that may end in a matrix times a vector.
    Column,
    Matrix,
}

impl<'a> Printer<'a> {
    pub fn expression(&mut self, expression: &'a Expr) -> Math {
        match &expression.kind {
            Kind::Number(x) => number(x),
            Kind::Local(place) => self.names.get(self.locals[*place], None),
            Kind::Global(place) => self.global(*place),
            Kind::Entry(place, indices) => self.global(*place).applied(self.each(indices)),
            Kind::Call(place, arguments) => {
                let function = &self.item.functions[*place];
                let arguments = self.arguments(notation_of(function), arguments);
                self.call(function, arguments)
            }
            Kind::Member(family, arguments) => {
                self.names.get(&family.name, Some(family.span)).applied(self.each(arguments))
            }
            Kind::Builtin(builtin, arguments) => self.built_in(*builtin, arguments),
            Kind::Quantity(reference) => self.quantity(reference),
            Kind::Index(array, indices) => {
                self.counts_from_zero = true;
                let is_row = !self.is_untyped && matches!(expression.ty, Type::Vector(_));
                let indices = self.each(indices).into_iter().chain(is_row.then(|| Math::new(r"{\cdot}"))).collect();
                self.expression(array).within(Level::Scripted).applied(indices)
            }
            Kind::Negate(inner) => negation(self.expression(inner)),
            Kind::Chain(first, rest) => self.chain(first, rest),
            Kind::If(_) => self.conditional(expression),
            Kind::Fold(fold, binders, body) => self.fold(*fold, binders, body),
            Kind::Compare(operands, relations) => {
                // A line would rather end at the relation than within a side.
                let sides = self.each(operands).into_iter().map(|side| side.within(Level::Sum).grouped()).collect_vec();
                self.keep_if_sought(operands, relations, &sides);
                let mut sides = sides.into_iter();
                let first = sides.next().unwrap_or_default().grouped();
                let compared = relations
                    .iter()
                    .zip(sides)
                    .fold(first, |all, (relation, side)| all.infix(relation_sign(*relation), side));
                compared.at(Level::Relation)
            }
            Kind::Exists(inner) => {
                Math::prose("# is defined", [self.expression(inner).within(Level::Sum)]).at(Level::Relation)
            }
            Kind::Not(inner) => {
                Math::new(r"\neg ").then(self.expression(inner).within(Level::Atom)).at(Level::Relation)
            }
            Kind::Join(quantifier, parts) => {
                let word = if *quantifier == Quantifier::Every { r"\text{ and }" } else { r"\text{ or }" };
                let parts = self.each(parts).into_iter().map(|part| part.within(Level::Relation).grouped());
                parts.reduce(|all, part| all.or_break("").and(word).then(part)).unwrap_or_default().at(Level::Junction)
            }
            Kind::Implies(both) => {
                let [premise, conclusion] = both.each_ref().map(|part| self.expression(part).within(Level::Relation));
                premise.grouped().infix(r" \implies ", conclusion).at(Level::Loose)
            }
            Kind::Quantified(quantifier, binders, body) => {
                let words = if *quantifier == Quantifier::Every { "for every #: #" } else { "for some #: #" };
                let (ranges, body) = self.bound(binders, |printer| printer.expression(body));
                Math::prose(words, [Math::list(ranges), body]).at(Level::Loose)
            }
            Kind::Invalid => unreachable!("no back end is given an error"),
        }
    }

    pub fn global(&mut self, place: usize) -> Math {
        let global = &self.item.globals[place];
        self.names
            .get(if matches!(global.kind, GlobalKind::Implicit) { implicit(&global.name) } else { &global.name }, None)
    }

    fn keep_if_sought(&mut self, operands: &[Expr], relations: &[Relation], sides: &[Math]) {
        let Some((sought, relation)) = self.sought else { return };
        let is_sought =
            |pair: &[Expr]| pair.iter().zip(sought).all(|(side, text)| self.item.source.excerpt(side.span) == text);
        if let Some(at) =
            (0..relations.len()).find(|at| relations[*at] == relation && is_sought(&operands[*at..*at + 2]))
        {
            let formula = sides[at].clone().grouped().infix(relation_sign(relations[at]), sides[at + 1].clone());
            self.found = Some(Comparison { formula, is_standard: operands[at].span.is_standard });
        }
    }

    fn each(&mut self, expressions: &'a [Expr]) -> Vec<Math> {
        expressions.iter().map(|expression| self.expression(expression)).collect()
    }

    pub fn in_script<T>(&mut self, print: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_in_script, true);
        let printed = print(self);
        self.is_in_script = outer;
        printed
    }

    fn arguments(&mut self, notation: Option<Notation>, all: impl IntoIterator<Item = &'a Expr>) -> Vec<Math> {
        let print = |(place, argument)| match notation.is_some_and(|notation| notation.has_in_script(place)) {
            true => self.in_script(|printer| printer.expression(argument)),
            false => self.expression(argument),
        };
        all.into_iter().enumerate().map(print).collect()
    }

    fn noted(&self, notation: Option<Notation>, name: &str, arguments: Vec<Math>) -> Math {
        notation::noted(notation, name, arguments, &self.names)
    }

    pub fn in_notation(&mut self, notation: Notation, name: &str, all: impl IntoIterator<Item = &'a Expr>) -> Math {
        let arguments = self.arguments(Some(notation), all);
        self.noted(Some(notation), name, arguments)
    }

    pub fn call(&mut self, function: &Function, arguments: Vec<Math>) -> Math {
        match function.span.is_standard {
            true => self.noted(notation_of(function), &function.name, arguments),
            false => self.names.get(&function.name, Some(function.span)).applied(arguments),
        }
    }

    /// Adds to the legend. In `meaning`, a name between dollars is a variable.
    pub fn explain(&mut self, notation: Math, meaning: &str) {
        let (words, variables): (Vec<_>, Vec<_>) =
            meaning.split('$').enumerate().partition(|(place, _)| place % 2 == 0);
        let text = format!("# is {}.", words.iter().map(|(_, words)| words).join("#"));
        let entry = Math::prose(&text, [notation].into_iter().chain(variables.iter().map(|(_, name)| symbol(name))));
        if !self.legend.contains(&entry) {
            self.legend.push(entry);
        }
    }

    fn built_in(&mut self, builtin: Builtin, arguments: &'a [Expr]) -> Math {
        let (name, notation) = (builtin.signature().name(), notation::of_builtin(builtin, arguments.len()));
        let is_size = matches!(builtin, Builtin::States | Builtin::Actions | Builtin::Observations | Builtin::Horizon);
        match (builtin, arguments) {
            (Builtin::Sqrt, [x]) => return root(self.expression(x)),
            (Builtin::Min | Builtin::Max, [_, _, ..]) => {
                return Math::new(format!(r"\{name}")).then(Math::list(self.each(arguments)).fenced(CURLY));
            }
            (_, [Expr { kind: Kind::Global(place), .. }])
                if is_size && self.main_model == Some((self.item.span, *place)) =>
            {
                return Math::new(self.names.reserved(name));
            }
            _ => {}
        }
        let mut signatures = SIGNATURES.iter().filter(|signature| signature.builtin == builtin);
        if let Some(notation) = notation.filter(|notation| !notation.meaning.is_empty())
            && let Some(signature) = signatures.find(|signature| signature.parameters.len() == arguments.len())
        {
            let words = signature.usage.split(['.', '(', ',', ' ', ')']).filter(|word| !word.is_empty()).enumerate();
            let parameters = words.filter(|(place, _)| *place != usize::from(signature.is_member()));
            self.explain(
                notation.with(parameters.map(|(_, name)| symbol(name)).collect(), &self.names),
                notation.meaning,
            );
        }
        let arguments = self.arguments(notation, arguments);
        self.noted(notation, name, arguments)
    }

    /// Its models, length and prior are arguments, and its step follows in square brackets.
    fn quantity(&mut self, reference: &'a Reference) -> Math {
        let Reference { name, quantity, model, other, length, prior, index } = reference;
        let prior = (*prior != Prior::default()).then(|| word("mathrm", prior.name()));
        let general = [Some("M"), other.as_ref().map(|_| "N"), length.as_ref().map(|_| "m")];
        let general = general.into_iter().flatten().map(symbol).chain(prior.clone()).collect_vec();
        let notation = notation::of_quantity(name, general.len());
        let label = match *name {
            "alpha" | "alpha_per_step" => "regularity constant",
            "gamma" | "gamma_per_step" | "gamma_per_action" => "observability constant",
            _ => quantity.label,
        };
        let label: String = label.chars().filter(|c| c.is_ascii_alphanumeric() || " ',-".contains(*c)).collect();
        let mut general = self.noted(notation, name, general);
        let mut meaning = format!("the {label} of $M${}", if other.is_some() { " and $N$" } else { "" });
        meaning += if length.is_some() { ", for the length $m$" } else { "" };
        let arguments = self.arguments(notation, [model].into_iter().chain(other).chain(length));
        let mut whole = self.noted(notation, name, arguments.into_iter().chain(prior).collect());
        if let Some(index) = index {
            whole = whole.then(self.expression(index).fenced(SQUARE));
            general = general.then(symbol("h").fenced(SQUARE));
            meaning += if quantity.steps.is_some() { ", at step $h$" } else { ", for the action $h$" };
        } else if quantity.steps.is_some() || *name == "gamma_per_action" {
            let is_least = matches!(quantity.group, Group::Regularity | Group::Observability);
            meaning += if is_least { ", where it is least" } else { ", at the step where it is largest" };
        }
        self.explain(general, &meaning);
        whole
    }

    fn shape(&self, expression: &Expr) -> Shape {
        match (&expression.ty, &expression.kind) {
            _ if self.is_untyped => Shape::Scalar,
            (Type::Vector(_), Kind::Chain(..) | Kind::Negate(_) | Kind::Fold(..)) => Shape::Column,
            (Type::Vector(_), _) => Shape::Row,
            (Type::Matrix(..), _) => Shape::Matrix,
            _ => Shape::Scalar,
        }
    }

    fn chain(&mut self, first: &'a Expr, rest: &'a [(Operator, Expr)]) -> Math {
        let (mut all, mut shape) = (self.expression(first), self.shape(first));
        for (operator, operand) in rest {
            let right = match operator {
                Operator::Power => self.in_script(|printer| printer.expression(operand)),
                _ => self.expression(operand),
            };
            let is_dotted = self.is_untyped || self.names.has_greek_word;
            (all, shape) = match (shape, operator, self.shape(operand)) {
                (_, Operator::Add | Operator::Subtract, _) => (sum(all, operator.sign(), right), shape),
                (_, Operator::Divide, _) => (quotient(all, right, self.is_in_script), shape),
                (_, Operator::Power, _) => (power(all, right), shape),
                (Shape::Row | Shape::Column, _, Shape::Row | Shape::Column) => {
                    (Math::list([all, right]).fenced(ANGLE), Shape::Scalar)
                }
                (Shape::Column, _, Shape::Matrix) => (product(all.within(Level::Factor), right, is_dotted), Shape::Row),
                (Shape::Matrix, _, Shape::Row | Shape::Column) => (product(all, right, is_dotted), Shape::Column),
                (Shape::Scalar, _, other) => (product(all, right, is_dotted), other),
                _ => (product(all, right, is_dotted), shape),
            };
        }
        all
    }

    fn conditional(&mut self, whole: &'a Expr) -> Math {
        let (mut cases, mut last) = (Vec::new(), whole);
        while let Kind::If(parts) = &last.kind {
            cases.push([self.expression(&parts[0]), self.expression(&parts[1])]);
            last = &parts[2];
        }
        let last = self.expression(last);
        let widest = |side: usize, least: f32| cases.iter().map(|case| case[side].width).fold(least, f32::max);
        let width = widest(0, 3.3) + widest(1, last.width) + if cases.len() > 1 { 5.2 } else { 3.2 };
        let lines =
            cases.iter().map(|[condition, value]| condition.lines().max(value.lines())).sum::<f32>() + last.lines();
        if self.is_in_script || whole.ty == Type::Statement || width > WIDEST || lines > MOST_CASES as f32 {
            let in_words = |[condition, value]: [Math; 2]| {
                let [condition, value] = [condition, value].map(|part| part.within(Level::Junction).grouped());
                let condition = Math::new(r"\text{if }").then(condition).or_break("").and(r"\text{ then }");
                condition.then(value).or_break("").and(r"\text{ else }")
            };
            let cases = cases.into_iter().map(in_words).fold(Math::default(), Math::then);
            return cases.then(last.within(Level::Relation).grouped()).at(Level::Loose);
        }
        let rows = cases.iter().enumerate().map(|(place, [condition, value])| {
            let words = if place == 0 { "if" } else { "else if" };
            format!(r"{} & \text{{{words} }}{} \\ ", value.displayed(), condition.displayed())
        });
        let tex =
            format!(r"\begin{{cases}} {}{} & \text{{otherwise}} \end{{cases}}", rows.format(""), last.displayed());
        Math::sized(width, lines * 1.1, Height::Tall, tex).at(Level::Loose)
    }

    /// The variables with their ranges, and what is printed in their scope. Neighbours may share a range.
    pub fn bound<T>(&mut self, binders: &'a [Binder], print: impl FnOnce(&mut Self) -> T) -> (Vec<Math>, T) {
        self.bound_with(binders, |printer, range| printer.range(range), print)
    }

    fn bound_with<T>(
        &mut self,
        binders: &'a [Binder],
        range: impl Fn(&mut Self, &'a Range) -> Math,
        print: impl FnOnce(&mut Self) -> T,
    ) -> (Vec<Math>, T) {
        let (outer, mut groups) = (self.locals.len(), Vec::<(Vec<Math>, Math)>::new());
        for binder in binders {
            let (variable, set) = (self.names.get(&binder.name, None), range(self, &binder.range));
            let is_free = !binder.range.parts().iter().any(|part| has_local_from(part, outer));
            match groups.last_mut() {
                Some((variables, last)) if is_free && *last == set => variables.push(variable),
                _ => groups.push((vec![variable], set)),
            }
            self.locals.push(&binder.name);
        }
        let printed = print(self);
        self.locals.truncate(outer);
        let sign = if matches!(binders, [Binder { range: Range::Law(_), .. }, ..]) { r" \sim " } else { r" \in " };
        let group = |(variables, set)| Math::list(variables).grouped().infix(sign, set).grouped();
        (groups.into_iter().map(group).collect(), printed)
    }

    pub fn range(&mut self, range: &'a Range) -> Math {
        match range {
            Range::Between(ends) => {
                let [first, last] = ends.each_ref().map(|end| self.expression(end).within(Level::Sum));
                Math::list([first, Math::new(r"\dots"), last]).fenced(CURLY)
            }
            Range::Below(size) => {
                self.counts_from_zero = true;
                self.expression(size).fenced(SQUARE)
            }
            Range::Rows(array) | Range::Columns(array) => {
                let name = match (&array.ty, range) {
                    (Type::Vector(_), _) => "indices",
                    (_, Range::Rows(_)) => "rows",
                    _ => "columns",
                };
                word("operatorname", name).applied(vec![self.expression(array)])
            }
            Range::Histories(both) => self.histories(&both[0], &both[1]),
            Range::Policies(model) => {
                let general = notation::POLICIES.with(vec![symbol("M")], &self.names);
                self.explain(general, "the set of policies of $M$, which may read the whole history and randomise");
                self.in_notation(notation::POLICIES, "policies", [&**model])
            }
            Range::Law(law) => self.expression(law).within(Level::Sum),
        }
    }

    pub fn histories(&mut self, model: &'a Expr, step: &'a Expr) -> Math {
        let general = notation::HISTORIES.with(vec![symbol("M"), symbol("h")], &self.names);
        self.explain(general, "the set of histories of $M$ up to the observation of step $h$, possible or not");
        self.in_notation(notation::HISTORIES, "histories", [model, step])
    }

    fn fold(&mut self, fold: Fold, binders: &'a [Binder], body: &'a Expr) -> Math {
        let operator = match fold {
            Fold::Sum => r"\sum",
            Fold::Product => r"\prod",
            Fold::Min => r"\min",
            Fold::Max => r"\max",
            Fold::Expectation => r"\mathbb{E}",
            Fold::Vector | Fold::Matrix => "",
        };
        self.shifts_indices |= matches!(fold, Fold::Vector | Fold::Matrix)
            && binders.iter().any(|binder| matches!(binder.range, Range::Between(_)));
        if let (Fold::Sum | Fold::Product, [Binder { name, range: Range::Between(ends), .. }]) = (fold, binders) {
            let [first, last] = self.in_script(|own| ends.each_ref().map(|end| own.expression(end).within(Level::Sum)));
            let first = self.names.get(name, None).infix(" = ", first);
            self.locals.push(name);
            let body = self.expression(body);
            self.locals.pop();
            if !(first.fits_script() && last.fits_script()) {
                return spelled_out(operator, body, vec![Math::list([first, Math::new(r"\dots"), last])]);
            }
            let limits = format!("{}{}", first.script("_").tex(), last.script("^").tex());
            return self.large(operator, &limits, first.width.max(last.width), 1, body);
        }
        let range = |printer: &mut Self, range| printer.in_script(|printer| printer.range(range));
        let (ranges, body) = self.bound_with(binders, range, |printer| printer.expression(body));
        let in_line = Math::list(ranges.clone());
        let is_large = !matches!(fold, Fold::Expectation | Fold::Vector | Fold::Matrix);
        if is_large && !self.is_in_script && ranges.len() > 1 && ranges.iter().all(Math::fits_script) {
            let limits = format!(r"_{{\substack{{{}}}}}", ranges.iter().map(Math::script_tex).join(r" \\ "));
            let width = ranges.iter().map(|range| range.width).fold(0.0, f32::max);
            return self.large(operator, &limits, width, ranges.len(), body);
        }
        match fold {
            Fold::Vector if !in_line.fits_script() => spelled_out(r"\operatorname{vector}", body, ranges),
            Fold::Matrix if !in_line.fits_script() => spelled_out(r"\operatorname{matrix}", body, ranges),
            _ if !in_line.fits_script() => spelled_out(operator, body, ranges),
            Fold::Vector | Fold::Matrix => body.fenced(ROUND).then(in_line.script("_")).at(Level::Scripted),
            Fold::Expectation => {
                Math::new(operator).then(in_line.script("_")).then(body.fenced(SQUARE)).at(Level::Scripted)
            }
            _ => self.large(operator, &in_line.script("_").tex(), in_line.width, 1, body),
        }
    }

    /// An operator with limits of this width in so many rows. Its body reaches to the end of the product.
    fn large(&self, operator: &str, limits: &str, width: f32, rows: usize, body: Math) -> Math {
        let (width, lines, height) = match self.is_in_script {
            true => (width + 2.2, 1.0, Height::Line),
            false => ((width * SCRIPT).max(1.9) + 0.35, 1.6 + 0.6 * rows as f32, Height::Stacked),
        };
        let (sign, body) =
            (Math::sized(width, lines, height, format!("{operator}{limits} ")), body.within(Level::Product));
        let all = sign.then(Math::last_resort()).then(body.grouped());
        Math { is_open: true, ..all.at(Level::Factor) }
    }
}

/// For ranges that are too wide to be a script.
fn spelled_out(operator: &str, body: Math, ranges: Vec<Math>) -> Math {
    let inside = Math::prose("# for #", [body.within(Level::Sum), Math::list(ranges)]);
    Math::sized(3.0, 1.0, Height::Line, operator.to_owned()).then(inside.fenced(ROUND)).at(Level::Factor)
}

fn notation_of(function: &Function) -> Option<Notation> {
    notation::of_standard(&function.name, function.parameters.len()).filter(|_| function.span.is_standard)
}

fn has_local_from(expression: &Expr, first: usize) -> bool {
    matches!(expression.kind, Kind::Local(place) if place >= first)
        || expression.parts().into_iter().any(|part| has_local_from(part, first))
}

pub fn relation_sign(relation: Relation) -> &'static str {
    match relation {
        Relation::Less => " < ",
        Relation::AtMost => r" \le ",
        Relation::Equal => " = ",
        Relation::Unequal => r" \ne ",
        Relation::AtLeast => r" \ge ",
        Relation::Greater => " > ",
    }
}
