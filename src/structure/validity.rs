pub struct Fault { pub step: Option<usize>, pub cause: String }
pub fn check(_: &crate::model::Psr, _: &crate::budget::Budget) -> crate::budget::Decided<Option<Fault>> { todo!() }
