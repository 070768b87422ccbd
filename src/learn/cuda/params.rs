//! What host and kernels agree on: `kernels/params.cuh` is the other side.

/// The most threads of a block.
pub const THREADS: usize = 256;
/// The floats of shared memory for the observed vectors of a block, and for the means of a mixture.
pub const SHARED_COORDINATES: usize = 8_192;
pub const SHARED_MEANS: usize = 2_048;
pub const WARP: usize = 32;
/// The limit on a grid's second coordinate, which counts seeds.
pub const MOST_SLOTS: usize = 65_535;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    CollectLock,
    CollectModel,
    Decode,
    Label,
    FitMixture,
    Stratify,
    TrainNetwork,
    TabulateNetwork,
    Summarise,
    Factor,
    Bonus,
    Plan,
    EvaluateLock,
    EvaluateModel,
}

impl Kernel {
    pub const ALL: [Self; 14] = [
        Self::CollectLock,
        Self::CollectModel,
        Self::Decode,
        Self::Label,
        Self::FitMixture,
        Self::Stratify,
        Self::TrainNetwork,
        Self::TabulateNetwork,
        Self::Summarise,
        Self::Factor,
        Self::Bonus,
        Self::Plan,
        Self::EvaluateLock,
        Self::EvaluateModel,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::CollectLock => "collect_lock",
            Self::CollectModel => "collect_model",
            Self::Decode => "decode",
            Self::Label => "label",
            Self::FitMixture => "fit_mixture",
            Self::Stratify => "stratify",
            Self::TrainNetwork => "train_network",
            Self::TabulateNetwork => "tabulate_network",
            Self::Summarise => "summarise",
            Self::Factor => "factor",
            Self::Bonus => "bonus",
            Self::Plan => "plan",
            Self::EvaluateLock => "evaluate_lock",
            Self::EvaluateModel => "evaluate_model",
        }
    }
}

/// The buffers, in the order of their pointers. Those from `Seeds` on have a part for each slot.
#[derive(Clone, Copy, Debug)]
pub enum Buffer {
    Active,
    RollIns,
    ModelSteps,
    ModelRows,
    Outcomes,
    Paid,
    Seeds,
    Keys,
    Vectors,
    Actions,
    SampleRewards,
    SampleRows,
    Decoders,
    Means,
    Shares,
    Squares,
    Sums,
    Renamed,
    Summaries,
    Visits,
    Counted,
    RewardSums,
    Transitions,
    Counts,
    SymbolCounts,
    Features,
    Emissions,
    Rewards,
    Bonuses,
    Values,
    Choices,
    Estimates,
    Strata,
    Networks,
    Scores,
}

pub const BUFFERS: usize = Buffer::Scores as usize + 1;

/// Which evaluation a launch plays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evaluation {
    First = 0,
    LastIfSolved = 1,
    Last = 2,
}

/// The one argument of every kernel.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Params {
    pub buffers: [u64; BUFFERS],
    pub threshold: u64,
    pub horizon: u32,
    pub actions: u32,
    pub width: u32,
    pub symbols: u32,
    pub rank: u32,
    pub window: u32,
    pub cells: u32,
    pub batch: u32,
    pub round_length: u32,
    pub faithful: u32,
    pub answers_with_bonus: u32,
    pub memory: u32,
    pub per_round: u32,
    pub capacity: u32,
    pub round: u32,
    pub network_size: u32,
    pub bonus: f32,
    pub shift: f32,
    pub evaluation: u32,
    pub held_rounds: u32,
}

impl Params {
    pub fn playing(self, evaluation: Evaluation) -> Self {
        Self { evaluation: evaluation as u32, ..self }
    }
}
