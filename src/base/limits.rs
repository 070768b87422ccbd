//! Input past these limits is refused. The book's reference lists them.

pub const FILE_BYTES: usize = 64 << 20;
pub const HORIZON: usize = 1_000;
/// States, actions or observations.
pub const SIZE: usize = 100_000;
/// States times actions, and observations times actions.
pub const ROWS: usize = 1_000_000;
/// Nonzero entries in all the tables of a model.
pub const ENTRIES: usize = 4_000_000;
/// Characters in one number of a model.
pub const DIGITS: usize = 10_000;
/// Characters in one with no point or exponent. Every number within the other limits can be written so.
pub const FRACTION_DIGITS: usize = 25_000;
/// The size of a decimal exponent in a model.
pub const EXPONENT: usize = 1_000;
/// Bits in the common denominator of one table.
pub const DENOMINATOR_BITS: u64 = 40_000;
/// Those bits times the entries of the model: the room that its tables take as integers.
pub const TABLE_BITS: u64 = 1 << 33;
/// Levels of JSON arrays and objects, and of the elements in a POMDPX description.
pub const NESTING: usize = 16;
/// Elements in a POMDPX file.
pub const XML_ELEMENTS: usize = 3_000_000;
/// Variables that it declares.
pub const VARIABLES: usize = 64;
/// Steps of work to flatten it, each about one look at a variable's value.
pub const FLATTENING_STEPS: usize = 1_000_000_000;
/// Places of the decimals that a model may be rounded to.
pub const DECIMALS: usize = 100;
/// Characters in a conjecture or an assumption.
pub const CONJECTURE_LENGTH: usize = 4_000;
/// Levels of brackets, signs, powers and quantifiers in it.
pub const CONJECTURE_NESTING: usize = 32;
/// The size of an exponent that is written out in it.
pub const CONJECTURE_EXPONENT: usize = 10_000;
/// Characters in a lemma file.
pub const LEMMA_LENGTH: usize = 200_000;
/// Levels of brackets, signs, powers and binders in one of its expressions.
pub const LEMMA_NESTING: usize = 64;
/// Those levels, counted through the definitions that it calls.
pub const LEMMA_DEPTH: usize = 400;
/// Expressions in a file, with each definition counted once for each list of types that it is called with.
pub const LEMMA_EXPRESSIONS: usize = 400_000;
/// Families in a chain in which each uses the one before it.
pub const LEMMA_FAMILY_DEPTH: usize = 8;
/// Variables of one binder, and parameters of one definition.
pub const LEMMA_VARIABLES: usize = 16;
/// Names that one lemma, family or bound introduces.
pub const LEMMA_NAMES: usize = 200;
