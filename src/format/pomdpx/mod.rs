//! POMDPX, the factored XML format of SARSOP.

mod flatten;
mod function;
mod network;
mod rewards;
mod variables;
mod work;
mod xml;

#[cfg(feature = "files")]
pub use xml::declared_encoding;

use crate::base::error::{Result, quoted};
use crate::exact::{Q, parse_number};
use crate::format::rows::Rows;
use crate::format::{DEFAULT_HORIZON, Loaded, ReadOptions};
use crate::model::check_horizon;
use flatten::{Factored, flatten};
use function::Function;
use network::{Network, Tally};
use num_traits::{One, Signed};
use variables::{Role, Variables};
use work::Work;
use xml::Element;

pub fn read(text: &str, options: &ReadOptions) -> Result<Loaded> {
    let root = xml::parse(text)?;
    let discount = root.optional("Discount")?.map(discount).transpose()?;
    let horizon = options.horizon.or(root.optional("Horizon")?.map(horizon).transpose()?);
    let variables = Variables::read(root.required("Variable")?)?;
    let factored = factored(&root, &variables)?;
    drop(root);
    let defaults = [
        (discount.is_none(), "there is no `<Discount>`, so it is 1"),
        (factored.initial.is_none(), "there is no `<InitialStateBelief>`, so it is uniform"),
        (factored.rewards.is_empty(), "there is no `<Func>` for a reward, so every reward is 0"),
    ];
    let mut warnings: Vec<_> =
        defaults.iter().filter(|(taken, _)| *taken).map(|(_, note)| (*note).to_owned()).collect();

    let mut tally = Tally { rows: Rows::new(options), work: Work::default() };
    let (mut pomdp, copies) = flatten(factored, horizon.unwrap_or(DEFAULT_HORIZON), &mut tally)?;
    pomdp.discount = discount.unwrap_or_else(Q::one);
    warnings.extend(tally.rows.finish()?);
    if copies > 0 {
        warnings.push(format!(
            "the fully observed variables start at random, so {copies} states were added that show them, and nothing \
             else, before the first action"
        ));
    }
    Ok(Loaded { model: pomdp.into(), warnings, horizon_assumed: horizon.is_none() })
}

fn discount(element: &Element) -> Result<Q> {
    let discount = parse_number(element.text()).map_err(|fault| element.error(fault.cause()))?;
    if discount.is_negative() || discount > Q::one() {
        return Err(element.error(format!("the discount must be from 0 to 1, not {}", quoted(element.text()))));
    }
    Ok(discount)
}

/// The specification has no `<Horizon>`, but some writers add one.
fn horizon(element: &Element) -> Result<usize> {
    let not_whole = |_| element.error(format!("the horizon {} is not a whole number", quoted(element.text())));
    check_horizon(element.text().parse().map_err(not_whole)?).map_err(|cause| element.error(cause))
}

fn factored<'a>(root: &Element, variables: &'a Variables) -> Result<Factored<'a>> {
    let mut held = Rows::default();
    let mut network = |name, role| Network::read(root, name, role, variables, &mut held);
    // Only a model with no hidden variable may leave out its initial belief.
    let is_hidden = variables.space(Role::State).variables.iter().any(|variable| !variable.fully_observed);
    let has_initial = is_hidden || root.optional("InitialStateBelief")?.is_some();
    let initial = has_initial.then(|| network("InitialStateBelief", Role::State)).transpose()?;
    let transition = network("StateTransitionFunction", Role::NextState)?;
    let emission = network("ObsFunction", Role::Observation)?;
    let functions = root.optional("RewardFunction")?.into_iter().flat_map(|section| &section.children);
    let rewards = functions.map(|element| Function::read(element, Role::Reward, variables, &mut held));
    let (line, rewards) = (root.required("Variable")?.line, rewards.collect::<Result<_>>()?);
    Ok(Factored { variables, line, initial, transition, emission, rewards })
}
