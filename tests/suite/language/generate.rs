//! Random terms that are well typed. Many have parts that do not exist, and variables that hide others.

use super::episodes::Model;
use super::term::Term::{self, Bind, Call, Compare, If, Index, Integer, Name, Prefix};
use super::term::infix;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// The `given`s that are arrays, by their size from 1.
pub const VECTORS: [&str; 3] = ["v1", "v2", "v3"];
pub const LAWS: [&str; 3] = ["p1", "p2", "p3"];
pub const MATRICES: [[&str; 3]; 3] = [["K11", "K12", "K13"], ["K21", "K22", "K23"], ["K31", "K32", "K33"]];

/// Names for the first and for the second variable of a binder.
const VARIABLES: [[&str; 2]; 2] = [["i", "j"], ["k", "l"]];

pub struct Generator<'a> {
    pub rng: ChaCha8Rng,
    pub model: &'a Model,
    pub functions: Vec<&'static str>,
    /// The variables in scope that are small whole numbers.
    pub integers: Vec<&'static str>,
    /// Whether `tau` is in scope.
    pub has_history: bool,
    /// Whether a range may be that of all policies.
    pub has_few_policies: bool,
}

fn member(name: &'static str) -> Term {
    Call(name, Vec::new())
}

fn size(n: usize) -> Term {
    Integer(n as i64)
}

impl Generator<'_> {
    fn below(&mut self, n: usize) -> usize {
        self.rng.random_range(0..n)
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())]
    }

    /// Now and then it is outside the `count` numbers from `first`.
    fn place(&mut self, first: i64, count: usize) -> Term {
        match self.below(16) {
            0 => Integer(first + self.pick(&[-1, count as i64])),
            1..7 if !self.integers.is_empty() => {
                let variable = Name(self.pick(&self.integers.clone()));
                infix(Call("mod", vec![variable, size(count.max(1))]), "+", Integer(first))
            }
            7 if !self.integers.is_empty() => Name(self.pick(&self.integers.clone())),
            _ => Integer(first + self.below(count.max(1)) as i64),
        }
    }

    fn step(&mut self) -> Term {
        self.place(1, self.model.horizon)
    }

    fn range(&mut self, depth: usize) -> Term {
        match self.below(5) {
            0 => size(self.below(4)),
            1 => member(self.pick(&["M.S", "M.A", "M.O", "M.H"])),
            2 => Call(self.pick(&["rows", "columns"]), vec![self.any_matrix(depth / 2)]),
            _ => infix(self.place(0, 2), "..", self.place(1, 2)),
        }
    }

    fn law(&mut self, depth: usize) -> Term {
        let n = self.below(3);
        match self.below(8) {
            0 => self.vector(n + 1, depth / 2),
            1 => member("M.initial"),
            2 => Index(Box::new(self.emission()), vec![self.place(0, self.model.states)]),
            3 if self.has_history => Call("belief", vec![Name("M"), Name("tau")]),
            _ => Name(LAWS[n]),
        }
    }

    /// With `count` variables. The range of each may read those before it.
    fn bind(
        &mut self,
        word: &'static str,
        count: usize,
        mut range: impl FnMut(&mut Self, usize) -> Term,
        body: impl FnOnce(&mut Self) -> Term,
    ) -> Term {
        let (outer, mut variables) = (self.integers.len(), Vec::new());
        for (place, names) in VARIABLES[..count].iter().enumerate() {
            let name = self.pick(names);
            variables.push((name, range(self, place)));
            self.integers.push(name);
        }
        let body = body(self);
        self.integers.truncate(outer);
        Bind(word, variables, Box::new(body))
    }

    /// Over all histories of a step, or under `E` over those of a policy.
    fn over_histories(
        &mut self,
        word: &'static str,
        policy: &'static str,
        body: impl FnOnce(&mut Self) -> Term,
    ) -> Term {
        let range = match word {
            "E" => Call("run", vec![Name("M"), Name(policy), self.step()]),
            _ => Call("histories", vec![Name("M"), self.step()]),
        };
        let outer = std::mem::replace(&mut self.has_history, true);
        let body = body(self);
        self.has_history = outer;
        Bind(word, vec![("tau", range)], Box::new(body))
    }

    fn over_policies(&mut self, word: &'static str, body: impl FnOnce(&mut Self) -> Term) -> Term {
        self.has_few_policies = false;
        let body = body(self);
        self.has_few_policies = true;
        Bind(word, vec![("rho", Call("policies", vec![Name("M")]))], Box::new(body))
    }

    fn choice(&mut self, depth: usize, mut branch: impl FnMut(&mut Self) -> Term) -> Term {
        If(Box::new([self.statement(depth / 2), branch(self), branch(self)]))
    }

    fn leaf(&mut self) -> Term {
        match self.below(8) {
            0 | 1 if !self.integers.is_empty() => Name(self.pick(&self.integers.clone())),
            2 | 3 if self.has_history => {
                let belief = Call("belief", vec![Name("M"), Name("tau")]);
                Index(Box::new(belief), vec![self.place(0, self.model.states)])
            }
            4 if self.has_history => Call("chance", vec![Name("M"), Name("pi"), Name("tau")]),
            0 | 2 | 4 => Name(self.pick(&["x", "y"])),
            5 => infix(Integer(self.below(7) as i64 - 2), "/", size(2 + self.below(2))),
            _ => Integer(self.below(5) as i64 - 1),
        }
    }

    pub fn number(&mut self, depth: usize) -> Term {
        let Some(less) = depth.checked_sub(1) else { return self.leaf() };
        let (n, m, count) = (1 + self.below(3), 1 + self.below(3), 1 + self.below(4) / 3);
        match self.below(25) {
            0..4 => infix(self.number(less), self.pick(&["+", "-", "*", "/"]), self.number(less)),
            4 => Prefix("-", Box::new(self.number(less))),
            5 => infix(self.number(less), "^", infix(self.place(-2, 7), "/", Integer(self.pick(&[1, 1, 2])))),
            6 => Call(self.pick(&["abs", "floor", "ceil"]), vec![self.number(less)]),
            7 => Call(self.pick(&["sqrt", "sqrt", "ln", "exp"]), vec![self.number(less)]),
            8 => Call(self.pick(&["min", "max", "mod"]), vec![self.number(less), self.number(less)]),
            9 => self.choice(depth, |own| own.number(less)),
            10 | 11 => {
                let word = self.pick(&["sum", "product", "min", "max"]);
                self.bind(word, count, |own, _| own.range(less), |own| own.number(less))
            }
            12 => self.bind("E", count, |own, _| own.law(less), |own| own.number(less)),
            13 => Index(Box::new(self.vector(n, less)), vec![self.place(0, n)]),
            14 => Index(Box::new(self.matrix(n, m, less)), vec![self.place(0, n), self.place(0, m)]),
            15 => Call(self.pick(&["norm1", "norm2", "norm_inf"]), vec![self.vector(n, less)]),
            16 => infix(self.vector(n, less), "*", self.vector(n, less)),
            17 => Call(self.pick(&["det", "trace"]), vec![self.matrix(n, n, less)]),
            18 => Call("rank", vec![self.any_matrix(less)]),
            19 if !self.has_history => Call("sigma", vec![self.any_matrix(less), self.place(1, 2)]),
            20 if !self.functions.is_empty() => {
                Call(self.pick(&self.functions.clone()), vec![self.place(0, 4), self.number(less)])
            }
            21 | 22 if !self.has_history => {
                let word = self.pick(&["E", "E", "sum", "max"]);
                self.over_histories(word, "pi", |own| own.number(less.min(1)))
            }
            23 if self.has_few_policies && !self.has_history && self.integers.is_empty() => {
                let word = self.pick(&["min", "max"]);
                self.over_policies(word, |own| own.linear(less.min(2)))
            }
            24 if !self.has_history => Call("value", vec![Name("M"), Name("pi")]),
            _ => self.leaf(),
        }
    }

    /// It is linear in `rho`, and exists under all policies or under none.
    fn linear(&mut self, depth: usize) -> Term {
        let always = |own: &mut Self| {
            let term = infix(own.leaf(), own.pick(&["-", "*"]), own.leaf());
            If(Box::new([Call("exists", vec![term.clone()]), term, own.place(-1, 3)]))
        };
        match (self.below(if depth == 0 { 3 } else { 7 }), depth.saturating_sub(1)) {
            (0, _) => Call("value", vec![Name("M"), Name("rho")]),
            (1, _) => self.over_histories("E", "rho", always),
            (2, _) => self.over_histories("sum", "rho", |own| {
                infix(Call("chance", vec![Name("M"), Name("rho"), Name("tau")]), "*", always(own))
            }),
            (3, less) => infix(self.linear(less), self.pick(&["+", "-"]), self.linear(less)),
            (4, less) => infix(self.linear(less), self.pick(&["+", "*", "/"]), self.leaf()),
            (5, less) => infix(self.leaf(), self.pick(&["-", "*"]), self.linear(less)),
            (_, less) => self.choice(0, |own| own.linear(less)),
        }
    }

    pub fn optimum(&mut self) -> Term {
        let word = self.pick(&["min", "max"]);
        self.over_policies(word, |own| own.linear(1))
    }

    /// A statement under `for every rho` or `for some rho`.
    pub fn about_policies(&mut self) -> Term {
        let (word, joint, signs) = self.pick(&[("for every", "and", 5), ("for some", "or", 4)]);
        let comparison = |own: &mut Self| {
            let mut sides = vec![own.linear(0), if own.below(2) == 0 { own.linear(0) } else { own.leaf() }];
            sides.rotate_left(own.below(2));
            Compare(sides, vec![own.pick(&["<", "<=", ">", ">=", "=="][..signs])])
        };
        self.over_policies(word, |own| match own.below(4) {
            0 => infix(comparison(own), joint, comparison(own)),
            1 => infix(own.statement(0), "implies", comparison(own)),
            _ => comparison(own),
        })
    }

    pub fn vector(&mut self, n: usize, depth: usize) -> Term {
        let (is_of_states, m) = (n == self.model.states, 1 + self.below(3));
        let Some(less) = depth.checked_sub(1) else {
            return match self.below(4) {
                0 | 1 if is_of_states && self.has_history => Call("belief", vec![Name("M"), Name("tau")]),
                0 if is_of_states => member("M.initial"),
                _ => Name(self.pick(&[VECTORS, LAWS])[n - 1]),
            };
        };
        match self.below(9) {
            0 => infix(self.vector(n, less), self.pick(&["+", "-"]), self.vector(n, less)),
            1 => infix(self.number(less), "*", Prefix("-", Box::new(self.vector(n, less)))),
            2 => infix(self.vector(n, less), self.pick(&["*", "/"]), self.number(less)),
            3 => infix(self.vector(m, less), "*", self.matrix(m, n, less)),
            4 => infix(self.matrix(n, m, less), "*", self.vector(m, less)),
            5 => Index(Box::new(self.matrix(m, n, less)), vec![self.place(0, m)]),
            6 if !self.has_history => self.over_histories("E", "pi", |own| own.vector(n, less.min(1))),
            7 => self.bind("E", 1, |own, _| own.law(less), |own| own.vector(n, less)),
            _ => self.bind("vector", 1, |_, _| size(n), |own| own.number(less)),
        }
    }

    fn emission(&mut self) -> Term {
        match self.model.is_silent() {
            true => Call("M.emission", vec![self.place(2, self.model.horizon - 1), self.place(0, self.model.actions)]),
            false => Call("M.emission", vec![self.step()]),
        }
    }

    pub fn any_matrix(&mut self, depth: usize) -> Term {
        let (n, m) = (1 + self.below(3), 1 + self.below(3));
        self.matrix(n, m, depth)
    }

    fn matrix(&mut self, n: usize, m: usize, depth: usize) -> Term {
        let (Model { states, actions, observations, horizon, .. }, inner) = (self.model, 1 + self.below(3));
        let Some(less) = depth.checked_sub(1) else {
            return match self.below(4) {
                0 if (n, m) == (*states, *observations) => self.emission(),
                1 if (n, m) == (*states, *states) => {
                    Call("M.transition", vec![self.place(1, horizon - 1), self.place(0, *actions)])
                }
                2 if (n, m) == (*observations, *actions) => Call("M.reward", vec![self.step()]),
                _ => Name(MATRICES[n - 1][m - 1]),
            };
        };
        match self.below(11) {
            0 => infix(self.matrix(n, m, less), self.pick(&["+", "-"]), self.matrix(n, m, less)),
            1 => infix(self.number(less), "*", self.matrix(n, m, less)),
            2 | 3 => infix(self.matrix(n, inner, less), "*", self.matrix(inner, m, less)),
            4 => Call("transpose", vec![self.matrix(m, n, less)]),
            5 if n == m => Call("inverse", vec![self.matrix(n, n, less)]),
            6 if n == m => infix(self.matrix(n, n, less), "^", self.place(-1, 5)),
            5..8 => Call("pinv", vec![self.matrix(m, n, less)]),
            8 => self.choice(depth, |own| own.matrix(n, m, less)),
            9 => self.bind("sum", 1, |_, _| size(inner), |own| own.matrix(n, m, less)),
            _ => self.bind("matrix", 2, |_, place| size([n, m][place]), |own| own.number(less.min(1))),
        }
    }

    pub fn statement(&mut self, depth: usize) -> Term {
        const SIGNS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
        let (less, n) = (depth.saturating_sub(1), 1 + self.below(2));
        match self.below(if depth == 0 { 3 } else { 14 }) {
            0..3 => Compare(vec![self.number(depth), self.number(less)], vec![self.pick(&SIGNS)]),
            3 => Compare((0..3).map(|_| self.number(less)).collect(), vec![self.pick(&SIGNS), self.pick(&SIGNS)]),
            4 => Compare(vec![self.vector(n, less), self.vector(n, less)], vec![self.pick(&SIGNS[..2])]),
            5 => Call("exists", vec![self.number(depth)]),
            6 => Prefix("not", Box::new(self.statement(less))),
            7..10 => infix(self.statement(less), self.pick(&["and", "or", "implies"]), self.statement(less)),
            10 => self.choice(depth, |own| own.statement(less)),
            11 if !self.has_history => {
                let word = self.pick(&["for every", "for some"]);
                self.over_histories(word, "pi", |own| own.statement(less.min(1)))
            }
            _ => {
                let word = self.pick(&["for every", "for some"]);
                self.bind(word, n, |own, _| own.range(less), |own| own.statement(less))
            }
        }
    }

    /// The body of a function of `n` and `z` that calls itself.
    pub fn recursion(&mut self, name: &'static str) -> Term {
        self.integers.push("n");
        let earlier = Call(name, vec![infix(Name("n"), "-", Integer(1)), infix(Name("z"), "+", self.leaf())]);
        let (start, step) =
            (infix(Name("z"), "*", self.leaf()), infix(earlier, self.pick(&["+", "*"]), self.number(1)));
        self.integers.pop();
        If(Box::new([Compare(vec![Name("n"), Integer(0)], vec!["<="]), start, step]))
    }
}
