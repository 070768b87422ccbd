//! The runs of a study as they come in, and the checkpoint that keeps them.

use super::learner::{decode, encode};
use super::run::Run;
use crate::base::error::{Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use web_time::Instant;

const FORMAT: &str = "checkpoint/2";
/// It holds neither counts in place of vectors nor runs of a theorem's algorithm, and is otherwise the same.
const OLDER_FORMAT: &str = "checkpoint/1";

/// The file is a line of JSON, and then the entries in postcard's format.
#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    /// All that decides the course of a run, but for its seed.
    job: Value,
    crc32: u32,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    run: Run,
    /// Without one, an unfinished run starts again, to the same result.
    snapshot: Option<Snapshot>,
}

/// A learner as it was after some rounds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub rounds: usize,
    pub learner: Vec<u8>,
}

/// Where the bytes of a checkpoint are kept.
pub trait Store: Sync {
    /// How a message names it.
    fn name(&self) -> String;
    /// They are empty if none were written yet.
    fn read(&self) -> Result<Vec<u8>>;
    /// Replaces them in one step.
    fn write(&self, bytes: &[u8]) -> Result<()>;
}

/// The digests of the environment and the class that a stored checkpoint is about. There are none if it cannot be read,
/// which opening the ledger reports.
pub fn stored_digests(store: &dyn Store) -> Vec<String> {
    let bytes = store.read().unwrap_or_default();
    let line = bytes.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let Ok(Header { job, .. }) = serde_json::from_slice(line) else { return Vec::new() };
    let digests = job["digests"].as_array().into_iter().flatten().chain([&job["environment"]]);
    digests.filter_map(Value::as_str).map(str::to_owned).collect()
}

pub struct Checkpoint {
    pub store: Box<dyn Store>,
    pub job: Value,
    pub interval: Duration,
}

impl Checkpoint {
    pub(super) fn read<T: DeserializeOwned>(&self) -> Result<BTreeMap<u64, T>> {
        let bytes = self.store.read()?;
        if bytes.is_empty() {
            return Ok(BTreeMap::new());
        }
        let (line, body) = bytes.split_at(bytes.iter().position(|byte| *byte == b'\n').map_or(0, |end| end + 1));
        let is_known = |header: &Header| [FORMAT, OLDER_FORMAT].contains(&&*header.format);
        let unknown =
            || Error::at(1, format!("this is no {OLDER_FORMAT} file and no {FORMAT} file, and it would be lost"));
        let header = serde_json::from_slice::<Header>(line).ok().filter(is_known).ok_or_else(unknown)?;
        let differs = |(key, value): &(&String, &Value)| header.job[key] != **value;
        if let Some((key, now)) = self.job.as_object().into_iter().flatten().find(differs) {
            let then = &header.job[key];
            return Err(Error::at(1, format!("the checkpoint is of another job: its `{key}` is {then}, not {now}")));
        }
        if crc32fast::hash(body) != header.crc32 {
            return Err(Error::new("the checkpoint is damaged: its checksum is wrong"));
        }
        decode(body)
    }

    pub(super) fn write<T: Serialize>(&self, entries: &BTreeMap<u64, T>) -> Result<()> {
        let mut bytes = encode(entries);
        let header = Header { format: FORMAT.to_owned(), job: self.job.clone(), crc32: crc32fast::hash(&bytes) };
        let line = serde_json::to_string(&header).expect("a header is plain data") + "\n";
        bytes.splice(..0, line.bytes());
        self.store.write(&bytes)
    }
}

struct Books {
    entries: BTreeMap<u64, Entry>,
    next_write: Instant,
}

pub struct Ledger<'a> {
    seeds: Vec<u64>,
    checkpoint: Option<Checkpoint>,
    books: Mutex<Books>,
    /// Told of each round and of each run that is entered.
    pub progress: &'a (dyn Fn(&Run) + Sync),
}

impl<'a> Ledger<'a> {
    pub fn open(seeds: Vec<u64>, checkpoint: Option<Checkpoint>, progress: &'a (dyn Fn(&Run) + Sync)) -> Result<Self> {
        let read = |file: &Checkpoint| file.read::<Entry>().map_err(|error| error.in_file(file.store.name()));
        let entries = checkpoint.as_ref().map(read).transpose()?.unwrap_or_default();
        let next_write = Instant::now() + checkpoint.as_ref().map_or(Duration::ZERO, |file| file.interval);
        seeds.iter().filter_map(|seed| entries.get(seed)).for_each(|entry| progress(&entry.run));
        Ok(Self { seeds, checkpoint, books: Mutex::new(Books { entries, next_write }), progress })
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The seeds that are not finished, or whose wanted policy was not kept.
    pub fn open_seeds(&self, policy_of: Option<u64>) -> Vec<u64> {
        let books = self.books();
        let is_done =
            |Entry { run, .. }: &Entry| run.is_finished() && (policy_of != Some(run.seed) || run.policy.is_some());
        self.seeds.iter().copied().filter(|seed| !books.entries.get(seed).is_some_and(is_done)).collect()
    }

    /// The run of a seed as it was at its snapshot, and its learner then.
    pub fn resumed(&self, seed: u64) -> Option<(Run, Vec<u8>)> {
        let books = self.books();
        let Entry { run, snapshot } = books.entries.get(&seed)?;
        let Snapshot { rounds, learner } = snapshot.clone()?;
        Some((Run { rounds: run.rounds.get(..rounds)?.to_vec(), seconds: run.seconds, ..Run::new(seed) }, learner))
    }

    /// How often unfinished learners should be entered, if at all.
    pub fn interval(&self) -> Option<Duration> {
        self.checkpoint.as_ref().map(|file| file.interval)
    }

    /// Enters a run, unless a checkpoint had it further, and writes the checkpoint if that is due.
    pub fn enter(&self, run: Run, snapshot: Option<Snapshot>) -> Result<()> {
        let mut books = self.books();
        let entry = books.entries.entry(run.seed).or_insert_with(|| Entry { run: Run::new(run.seed), snapshot: None });
        entry.snapshot = snapshot.or(entry.snapshot.take()).filter(|_| !run.is_finished());
        if entry.run.rounds.len() <= run.rounds.len() {
            entry.run = run;
        }
        let started = Instant::now();
        if let Some(file) = self.checkpoint.as_ref().filter(|_| started >= books.next_write) {
            file.write(&books.entries)?;
            // A large checkpoint is written less often, so that it never takes most of the time.
            books.next_write = Instant::now() + file.interval.max(started.elapsed() * 4);
        }
        Ok(())
    }

    /// Writes the checkpoint, and gives the runs in the order of their seeds.
    pub fn close(self) -> Result<Vec<Run>> {
        let mut entries = self.books.into_inner().unwrap_or_else(PoisonError::into_inner).entries;
        self.checkpoint.iter().try_for_each(|file| file.write(&entries))?;
        Ok(self
            .seeds
            .iter()
            .map(|seed| entries.remove(seed).map_or_else(|| Run::new(*seed), |entry| entry.run))
            .collect())
    }
}
