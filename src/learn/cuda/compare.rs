//! The two back ends side by side: the output of each kernel, whole runs, and throughput.

use super::batch::Batch;
use super::driver::Gpu;
use super::layout::Layout;
use super::params::Buffer;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::learn::cpu::Cpu;
use crate::learn::episodes::{Sampler, Simulator};
use crate::learn::halt::Halt;
use crate::learn::job::{Backend, Job};
use crate::learn::lanes::LANES;
use crate::learn::ledger::Ledger;
use crate::learn::porl2::block::Block;
use crate::learn::porl2::planner::{StepModel, plan};
use crate::learn::porl2::recipe::Recipe;
use crate::learn::porl2::summary::Counts;
use crate::learn::porl2::symbols::Symbols;
use crate::learn::porl2::vectors::Vectors;
use crate::learn::porl2::{Class, Family, Porl2};
use crate::learn::random::{Key, Purpose};
use crate::learn::run::{End, Estimate, Run};
use crate::learn::settings::{Algorithm, Settings};
use crate::learn::world::World;
use crate::model::Model;
use crate::model::families::pocomblock::Variant;
use itertools::{Itertools, iproduct};
use std::time::Instant;

/// The seeds of a kernel's case. The second is compared, so that the offsets of slots are.
const SEEDS: [u64; 2] = [3, 5 << 32 | 7];

/// How many of some kernels' 32-bit outputs were compared, and how many differ in any bit.
pub struct Agreement {
    pub kernels: &'static str,
    pub compared: usize,
    pub different: usize,
}

#[derive(Default)]
struct Agreements(Vec<Agreement>);

impl Agreements {
    fn add(&mut self, kernels: &'static str, expected: impl IntoIterator<Item = u32>, found: &[u32]) {
        let at = self.0.iter().position(|known| known.kernels == kernels).unwrap_or_else(|| {
            self.0.push(Agreement { kernels, compared: 0, different: 0 });
            self.0.len() - 1
        });
        for (k, expected) in expected.into_iter().enumerate() {
            self.0[at].compared += 1;
            self.0[at].different += usize::from(found.get(k) != Some(&expected));
        }
    }
}

fn bits(numbers: &[f32]) -> Vec<u32> {
    numbers.iter().map(|x| x.to_bits()).collect()
}

/// One round of one slot, step by step.
struct Reader<'a> {
    batch: &'a Batch<'a>,
    layout: &'a Layout<'a>,
    round: usize,
}

impl Reader<'_> {
    fn parts(&self, buffer: Buffer, parts: usize) -> Result<Vec<Vec<u32>>> {
        let words = self.batch.read(buffer, 1..2)?;
        Ok(words.chunks(words.len() / parts).map(<[u32]>::to_vec).collect())
    }

    fn steps(&self, buffer: Buffer) -> Result<Vec<Vec<u32>>> {
        self.parts(buffer, self.layout.recipe.horizon)
    }
}

/// A class whose data the kernels keep too.
trait Mirrored: Class {
    fn compare_data(&self, reader: &Reader, all: &mut Agreements) -> Result<()>;
}

impl Mirrored for Vectors {
    fn compare_data(&self, reader: &Reader, all: &mut Agreements) -> Result<()> {
        let (width, capacity) = (reader.layout.job.interface.width(), reader.layout.capacity());
        let (vectors, actions) = (reader.steps(Buffer::Vectors)?, reader.steps(Buffer::Actions)?);
        for (h, blocks) in self.steps.iter().enumerate() {
            let places = blocks[0].actions.len();
            for (place, d) in iproduct!(0..=places, 0..width) {
                let coordinate = |block: &Block| block.points(place)[d].map(f32::to_bits);
                all.add(
                    "collect_lock",
                    blocks.iter().flat_map(coordinate),
                    &vectors[h][(place * width + d) * capacity..],
                );
            }
            for place in 0..places {
                all.add(
                    "collect_lock",
                    blocks.iter().flat_map(|block| block.actions[place]),
                    &actions[h][place * capacity..],
                );
            }
        }
        let (Recipe { horizon, rank, .. }, steps) =
            (&reader.layout.recipe, self.summary().map(|summary| &summary.steps));
        let halves = reader.parts(Buffer::Summaries, 2 * horizon)?;
        for (Counts { tally, next }, found) in
            steps.into_iter().flatten().zip(halves.iter().skip(reader.round % 2).step_by(2))
        {
            let numbers = next.chunks_exact(*rank).enumerate().flat_map(|(row, next)| {
                let tallied = [tally.visits[row].into(), tally.counted[row].into(), tally.rewards[row]];
                tallied.into_iter().chain(next.iter().copied().map(u64::from))
            });
            all.add("summarise", numbers.flat_map(|n| [n as u32, (n >> 32) as u32]), found);
        }
        Ok(())
    }
}

impl Mirrored for Symbols {
    fn compare_data(&self, reader: &Reader, all: &mut Agreements) -> Result<()> {
        let found = reader.steps(Buffer::Transitions)?;
        self.steps.iter().zip(found).for_each(|((_, counts), found)| all.add("collect_model", counts.clone(), &found));
        Ok(())
    }
}

fn compare_rounds<C: Mirrored>(
    gpu: &Gpu,
    layout: &Layout,
    class: C,
    simulator: &dyn Simulator,
    all: &mut Agreements,
) -> Result<()> {
    let (job, recipe) = (layout.job, &layout.recipe);
    let mut batch = Batch::new(gpu, layout, &SEEDS)?.ok_or_else(|| Error::new("CUDA: out of memory"))?;
    let mut learner = Porl2::new(recipe.clone(), job.interface.width(), class);
    let [count, fit, evaluate] = match layout.family {
        Family::Tables => ["collect_model", "factor", "evaluate_model"],
        Family::Mixture => ["label", "fit_mixture", "evaluate_lock"],
        Family::Neural => ["label", "stratify, train_network, tabulate_network", "evaluate_lock"],
    };
    for round in 0..layout.rounds {
        let key = |purpose| Key::of(SEEDS[1], purpose, round);
        let sampler = Sampler::new(simulator, key(Purpose::Training), &job.budget);
        let (fitted, agents) =
            learner.fitted_round(&sampler, key(Purpose::Fitting), &job.budget).map_err(Halt::into_error)?;
        // The first slot drops out, as a solved seed does.
        let estimates = batch.round(if round == 0 { &[0, 1] } else { &[1] })?;
        let reader = Reader { batch: &batch, layout, round };
        learner.class.compare_data(&reader, all)?;
        for (expected, found) in fitted.decoders.iter().zip(batch.decoders(1)?) {
            let [expected, found] =
                [expected, &found].map(|mixture| bits(&[&[mixture.variance][..], &mixture.means].concat()));
            all.add("decode", expected, &found);
        }
        let mut by_step = |kernels, buffer, expected: &dyn Fn(&StepModel) -> Vec<u32>| {
            reader.steps(buffer).map(|found| {
                fitted.steps.iter().zip(found).for_each(|(step, found)| all.add(kernels, expected(step), &found))
            })
        };
        by_step(count, Buffer::Counted, &|step| step.counted.clone())?;
        by_step(fit, Buffer::Features, &|step| bits(&step.features))?;
        if recipe.rank < recipe.cells.symbols {
            by_step(fit, Buffer::Emissions, &|step| bits(step.emissions.as_deref().unwrap_or_default()))?;
        }
        by_step("bonus", Buffer::Rewards, &|step| bits(&step.rewards))?;
        by_step("bonus", Buffer::Bonuses, &|step| bits(&step.bonuses(recipe.bonus)))?;
        let weights = [recipe.bonus, if recipe.answers_with_bonus { recipe.bonus } else { 0.0 }];
        let choices = weights.into_iter().flat_map(|weight| plan(recipe, &fitted.steps, weight));
        choices
            .zip(reader.parts(Buffer::Choices, 2 * recipe.horizon)?)
            .for_each(|(expected, found)| all.add("plan", expected, &found));
        let words = |e: Estimate| [e.episodes, e.rewards, e.rewards >> 32, e.successes].map(|n| n as u32);
        let expected = Estimate::of_round(&*agents.greedy, simulator, key, round + 1 == job.most_rounds(), &job.budget)
            .map_err(Halt::into_error)?;
        all.add(evaluate, words(expected), &words(estimates[estimates.len() - 1]));
    }
    Ok(())
}

/// Compares every kernel's output with the processor's, over the first rounds of small jobs.
pub fn kernels(gpu: &Gpu, budget: Budget) -> Result<Vec<Agreement>> {
    let lock = |variant, horizon| World::Lock { variant, horizon };
    let model = |family, settings: &[&str]| World::of_model(&Model::family(family, settings, 1)?);
    let usual = || Settings { batch: Some(LANES), ..Settings::new(Algorithm::Porl2) };
    let cases = [
        (lock(Variant::Published, 5), Settings { batch: Some(10 * LANES), ..usual() }, 2),
        (lock(Variant::Memory, 4), Settings { faithful: true, window: Some(3), rank: Some(2), ..usual() }, 18),
        // Its decoders find new states after the oldest rounds have become counts.
        (lock(Variant::Published, 6), usual(), 16),
        (lock(Variant::Published, 29), Settings { window: Some(1), rank: Some(4), ..usual() }, 1),
        (lock(Variant::Published, 2), Settings { neural: true, ..usual() }, 1),
        (
            model("tiger", &["horizon=4"])?,
            Settings { window: Some(3), batch: Some(50), episodes: Some(900), ..usual() },
            3,
        ),
        (
            model("dense", &["observations=5"])?,
            Settings { faithful: true, rank: Some(2), batch: Some(45), ..usual() },
            2,
        ),
    ];
    let mut all = Agreements::default();
    for (world, settings, rounds) in cases {
        let job = Job::new(world, &settings, budget)?;
        let layout = Layout { rounds, ..Layout::new(&job)? };
        job.world.with_simulator(SEEDS[1], |simulator| match layout.family {
            Family::Tables => compare_rounds(gpu, &layout, Symbols::new(&layout.recipe), simulator, &mut all),
            _ => {
                compare_rounds(gpu, &layout, Vectors::new(job.interface.horizon, settings.neural), simulator, &mut all)
            }
        })?;
    }
    Ok(all.0)
}

/// The same seeds on both back ends, the processor first.
pub struct Race {
    pub seeds: usize,
    pub seconds: [f64; 2],
    pub solved: [usize; 2],
    /// Seeds whose runs differ in any round.
    pub different: usize,
}

pub fn race(gpu: &Gpu, cpu: &Cpu, job: &Job, seeds: &[u64]) -> Result<Race> {
    let timed = |backend: &dyn Backend| -> Result<(f64, Vec<Run>)> {
        let (ledger, started) = (Ledger::open(seeds.to_vec(), None, &|_| ())?, Instant::now());
        let (_, runs) = backend.finish(job, ledger)?;
        let seconds = started.elapsed().as_secs_f64();
        job.budget.check().map_err(Error::new)?;
        Ok((seconds, runs))
    };
    let both = [timed(cpu)?, timed(gpu)?];
    let differs = |(x, y): &(&Run, &Run)| (&x.rounds, &x.end) != (&y.rounds, &y.end);
    Ok(Race {
        seeds: seeds.len(),
        seconds: both.each_ref().map(|(seconds, _)| *seconds),
        solved: both.each_ref().map(|(_, runs)| runs.iter().filter(|run| run.end == End::Solved).count()),
        different: both[0].1.iter().zip_eq(&both[1].1).filter(differs).count(),
    })
}
