"""The default loop of `pomcheck learn porl2 pocomblock` in eager PyTorch: the baseline for the CUDA learner.

It follows src/learn/porl2 and src/learn/world/lock.rs with a window of 2, and has its own random numbers.
Unlike them it fits all data in every round, and never reduces the oldest to counts.
Tensors are indexed by step, then by seed, and last by sample, so that a reduction over the three components
or over the coordinates reads memory in order. A round waits for the device twice at most: to learn which
seeds passed the first evaluation, and which of them passed the last.
"""

import argparse
import json
import platform
import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

ACTIONS, DEAD, NOISE, BAIT = 10, 2, 0.1, 0.1
RANK, BATCH, SWEEPS = 3, 64, 2
FLOOR, PRIOR, LEAST_MASS = 1 / 512, 0.01, 1 / 1024
BONUS, LARGEST_BONUS, RIDGE = 3.0, 2.0, 1.0
EVALUATION, LAST_EVALUATION = 512, 4096
# A stem is a symbol with an action, a cell is a stem with the next symbol, and a row is two stems.
STEMS = RANK * ACTIONS
ROWS = STEMS * STEMS
# A step keeps the transitions of the two roll-ins that act uniformly at it.
KEPT = 2 * BATCH
# A chunk of seeds starts with room for this many rounds. By then most are solved and have left it.
USUAL_ROUNDS = 24


class Decoder(NamedTuple):
    """The means of mixtures. An offset is -|mean|²/2, or -inf for a component that the data left no room for."""

    means: Tensor
    offsets: Tensor

    def at(self, steps: int | slice) -> "Decoder":
        return Decoder(self.means[steps], self.offsets[steps])

    def scores(self, points: Tensor) -> Tensor:
        """Minus half the squared distance to each mean, up to a term that all the means share."""
        scores = torch.baddbmm(self.offsets.flatten(0, -3), self.means.flatten(0, -3), points.flatten(0, -3))
        return scores.unflatten(0, points.shape[:-2])

    def nearest(self, points: Tensor) -> Tensor:
        return self.scores(points).max(-2).indices


class Policy(NamedTuple):
    decoder: Decoder
    choices: Tensor

    def of(self, seeds: Tensor) -> "Policy":
        return Policy(Decoder(self.decoder.means[:, seeds], self.decoder.offsets[:, seeds]), self.choices[:, seeds])


class Transitions(NamedTuple):
    """Step 0 has no earlier observation or action. `following` has its own observation in front instead."""

    earlier: Tensor
    earlier_actions: Tensor
    current: Tensor
    actions: Tensor
    rewards: Tensor
    following: Tensor


class Chunk(NamedTuple):
    """Seeds that have played the same rounds: their locks' keys, their data and their optimistic policy."""

    keys: Tensor
    rounds: int = 0
    data: Transitions | None = None
    policy: Policy | None = None

    def map(self, change: Callable[[Tensor], Tensor]) -> "Chunk":
        data = self.data and Transitions(*map(change, self.data))
        policy = self.policy and Policy(Decoder(*map(change, self.policy.decoder)), change(self.policy.choices))
        return Chunk(change(self.keys), self.rounds, data, policy)

    def of(self, seeds: Tensor | slice) -> "Chunk":
        return self.map(lambda tensor: tensor[:, seeds])

    def to(self, device: torch.device) -> "Chunk":
        return self.map(lambda tensor: tensor.to(device))


class Lock:
    """The simulator of many locks at once. The third key, that of the dead state, is no action."""

    def __init__(self, horizon: int, device: torch.device) -> None:
        self.horizon, self.device, self.width = horizon, device, 1 << (horizon + 3).bit_length()
        hadamard = torch.ones(1, 1)
        while len(hadamard) < self.width:
            hadamard = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), hadamard)
        self.rotation = hadamard[:, : horizon + 3].contiguous().to(device)
        self.states = torch.arange(DEAD + 1, device=device)[:, None]

    def draw(self, bound: int, *shape: int) -> Tensor:
        return torch.randint(bound, shape, device=self.device)

    def keys(self, seeds: int) -> Tensor:
        return torch.nn.functional.pad(self.draw(ACTIONS, self.horizon, seeds, DEAD), (0, 1), value=ACTIONS)

    def emit(self, step: int, states: Tensor) -> Tensor:
        seeds, episodes = states.shape
        slots = torch.empty(seeds, self.horizon + 3, episodes, device=self.device).normal_(0, NOISE)
        slots[:, :3].add_(states[:, None] == self.states)
        slots[:, 3 + max(step - 1, 0)].add_(1)
        if step == 0 or step % 2 == 1:
            slots.mul_(states[:, None] == 1)
        return torch.bmm(self.rotation.expand(seeds, -1, -1), slots)

    def move(self, keys: Tensor, states: Tensor, actions: Tensor) -> Tensor:
        return self.draw(2, *states.shape).masked_fill_(keys.gather(1, states) != actions, DEAD)

    def rewards(self, before: Tensor, after: Tensor) -> Tensor:
        """The rewards of all steps, from the states around each."""
        rewards = BAIT * self.draw(2, *before.shape) * ((before != DEAD) & (after == DEAD))
        rewards[-1].add_(after[-1] != DEAD)
        return rewards


def collect(lock: Lock, keys: Tensor, policy: Policy | None) -> Transitions:
    """Plays all roll-ins side by side. The k-th is uniform at steps k - 1 and k, keeps them, and then ends."""
    states = lock.draw(2, keys.shape[1], (lock.horizon + 1) * BATCH)
    points, stems, kept = lock.emit(0, states), torch.zeros_like(states), []
    for step in range(lock.horizon):
        actions = lock.draw(ACTIONS, *states.shape)
        if policy is not None:
            symbols = policy.decoder.at(step).nearest(points)
            actions[:, KEPT:] = policy.choices[step].gather(1, symbols.add(stems, alpha=RANK)[:, KEPT:])
            stems = actions.add(symbols, alpha=ACTIONS)[:, BATCH:]
        after = lock.move(keys[step], states, actions)
        following = lock.emit(step + 1, after)
        # The next step keeps the second and third roll-ins, so these are in its windows.
        ahead = [tensor[..., BATCH : BATCH + KEPT] for tensor in (points, actions)]
        kept.append([*ahead, *(tensor[..., :KEPT] for tensor in (points, actions, states, after, following))])
        states, points = after[:, BATCH:], following[..., BATCH:]
    earlier, earlier_actions, current, actions, before, after, following = zip(*kept, strict=True)
    return Transitions(
        torch.stack(earlier[:-1]),
        torch.stack(earlier_actions[:-1]),
        torch.stack(current),
        torch.stack(actions),
        lock.rewards(torch.stack(before), torch.stack(after)),
        torch.stack((current[0], *following)),
    )


def succeeds(lock: Lock, keys: Tensor, policy: Policy, episodes: int) -> Tensor:
    """For each seed, whether the policy opens the lock in 99% of some fresh episodes."""
    states = lock.draw(2, keys.shape[1], episodes)
    stems = torch.zeros_like(states)
    for step in range(lock.horizon):
        symbols = policy.decoder.at(step).nearest(lock.emit(step, states))
        actions = policy.choices[step].gather(1, symbols.add(stems, alpha=RANK))
        states, stems = lock.move(keys[step], states, actions), actions.add(symbols, alpha=ACTIONS)
    return (states != DEAD).sum(1) * 100 >= episodes * 99


class Mixture(NamedTuple):
    """Gaussians with one variance, for each step and seed. `energy` is the sum of the samples' squared lengths."""

    decoder: Decoder
    variance: Tensor
    floor: Tensor
    energy: Tensor

    def at(self, steps: slice) -> "Mixture":
        return Mixture(self.decoder.at(steps), self.variance[steps], self.floor[steps], self.energy[steps])

    def logits(self, points: Tensor) -> Tensor:
        return self.decoder.scores(points).div_(self.variance)

    def maximised(self, points: Tensor, shares: Tensor) -> "Mixture":
        sums, mass = shares @ points.mT, shares.sum(-1, keepdim=True)
        means = torch.where(mass >= LEAST_MASS, sums / mass, self.decoder.means)
        scatter = self.energy - (means * (2 * sums - mass * means)).sum((-2, -1), keepdim=True)
        variance = torch.maximum(scatter / (points.shape[-2] * points.shape[-1]), self.floor)
        return Mixture(decoder_of(means, self.decoder.offsets.isfinite()), variance, self.floor, self.energy)


def decoder_of(means: Tensor, live: Tensor) -> Decoder:
    return Decoder(means, (-0.5 * means.square().sum(-1, keepdim=True)).masked_fill_(~live, -torch.inf))


def seeded(points: Tensor) -> Mixture:
    """Takes a random sample as a mean, and then each time the sample farthest from the means so far."""
    steps, seeds, width, samples = points.shape
    squares = points.square().sum(-2, keepdim=True)
    chosen = torch.randint(samples, (steps, seeds, 1, 1), device=points.device)
    gaps, means, widest = torch.full_like(squares, torch.inf), [], []
    for _ in range(RANK):
        means.append(points.gather(-1, chosen.expand(-1, -1, width, 1)).mT)
        distances = (squares + squares.gather(-1, chosen)).sub_(means[-1] @ points, alpha=2)
        # Rounding would leave a sample at a small distance from itself.
        gaps = torch.minimum(gaps, distances.clamp_(min=0)).scatter_(-1, chosen, 0.0)
        gap, chosen = gaps.max(-1, keepdim=True)
        widest.append(gap)
    live = torch.cat([torch.ones_like(widest[0]), *widest[:-1]], -2) > 0
    floor = (FLOOR / width * widest[0]).clamp_(min=1e-30)
    variance = torch.maximum(gaps.mean(-1, keepdim=True) / width, floor)
    return Mixture(decoder_of(torch.cat(means, -2), live), variance, floor, squares.sum(-1, keepdim=True))


def by_row(rows: Tensor, values: Tensor) -> Tensor:
    return values.new_zeros(*values.shape[:-1], ROWS).scatter_add_(-1, rows.expand_as(values), values)


def features(mixture: Mixture, points: Tensor, rows: Tensor) -> Tensor:
    """The table φ after the sweeps of EM, the first of which has equal weights."""
    live = mixture.decoder.offsets.isfinite()
    prior = PRIOR * live / live.sum(-2, keepdim=True)

    def laws(shares: Tensor) -> Tensor:
        counts = by_row(rows, shares).add_(prior)
        return counts.div_(counts.sum(-2, keepdim=True))

    shares = mixture.logits(points).softmax(-2)
    for _ in range(SWEEPS - 1):
        mixture, weights = mixture.maximised(points, shares), laws(shares).log_().gather(-1, rows.expand_as(shares))
        shares = mixture.logits(points).add_(weights).softmax(-2)
    return laws(shares)


def bonuses(table: Tensor, visits: Tensor) -> Tensor:
    covariance = (table * visits) @ table.mT
    covariance.diagonal(dim1=-2, dim2=-1).add_(RIDGE)
    # Unlike `inv`, this does not wait for the device to say whether the matrix was singular.
    precision = torch.linalg.inv_ex(covariance).inverse
    return (BONUS * (table * (precision @ table)).sum(-2, keepdim=True).abs_().sqrt_()).clamp_(max=LARGEST_BONUS)


def plan(table: Tensor, rewards: Tensor) -> Tensor:
    """The best action of each cell, by step, seed and reward function. Ties go to the first action."""
    horizon, seeds, kinds, _ = rewards.shape
    values, choices = rewards.new_zeros(seeds, kinds, STEMS * RANK), []
    for step in reversed(range(horizon)):
        ahead = values.view(seeds, kinds, STEMS, RANK).mT[:, :, :, None]
        worth = (table[step].view(seeds, 1, RANK, STEMS, STEMS) * ahead).sum(2).flatten(-2) + rewards[step]
        values, chosen = worth.unflatten(-1, (-1, ACTIONS)).max(-1)
        choices.append(chosen)
    return torch.stack(choices[::-1])


def fit(data: Transitions) -> Policy:
    """The optimistic policy of the likeliest model, fitted from scratch."""
    mixture = seeded(data.following)
    mixture = mixture.maximised(data.following, mixture.logits(data.following).softmax(-2))
    decoder = mixture.decoder
    rows = data.actions.add(decoder.at(slice(-1)).nearest(data.current), alpha=ACTIONS)
    rows[1:].add_(data.earlier_actions.add(decoder.at(slice(-2)).nearest(data.earlier), alpha=ACTIONS), alpha=STEMS)
    rows, paid = rows[:, :, None], data.rewards[:, :, None]
    table = features(mixture.at(slice(1, None)), data.following[1:], rows)
    visits = by_row(rows, torch.ones_like(paid))
    rewards = by_row(rows, paid) / visits.clamp(min=1)
    return Policy(decoder, plan(table, rewards + bonuses(table, visits))[:, :, 0])


def play_round(lock: Lock, chunk: Chunk, is_last: bool) -> Chunk:
    """The seeds that one more round leaves unsolved."""
    keys, data = chunk.keys, collect(lock, chunk.keys, chunk.policy)
    if chunk.data is not None:
        data = Transitions(*(torch.cat(pair, -1) for pair in zip(chunk.data, data, strict=True)))
    policy = fit(data)
    chunk = Chunk(keys, chunk.rounds + 1, data, policy)
    solved = succeeds(lock, keys, policy, EVALUATION) | is_last
    passed = solved.nonzero()[:, 0]
    if len(passed) == 0:
        return chunk
    solved.scatter_(0, passed, succeeds(lock, keys[:, passed], policy.of(passed), LAST_EVALUATION))
    left = (~solved).nonzero()[:, 0]
    return chunk if len(left) == len(solved) else chunk.of(left)


def room(lock: Lock, rounds: int, memory: int) -> int:
    """The seeds that can play this many rounds in so many bytes, by a generous estimate."""
    # A transition is held three times while solved seeds are dropped, and EM has a few numbers for each.
    transitions = rounds * KEPT * (lock.horizon + 1) * (3 * (12 * lock.width + 20) + 64)
    episodes = max(LAST_EVALUATION, lock.horizon**2 * BATCH // 2) * (12 * lock.width + 64)
    return max(1, memory // (transitions + episodes + lock.horizon * ROWS * 64))


def study(lock: Lock, seeds: int, ceiling: int, memory: int) -> tuple[int, list[int]]:
    """How many seeds were solved, and the episodes that each seed learned from."""
    round_length, size = (lock.horizon + 1) * BATCH, room(lock, USUAL_ROUNDS, memory)
    waiting = [Chunk(keys) for keys in lock.keys(seeds).split(size, 1)]
    most_rounds, solved_at = ceiling // round_length, []
    while waiting:
        chunk = waiting.pop().to(lock.device)
        while (playing := chunk.keys.shape[1]) and chunk.rounds < most_rounds:
            if playing > room(lock, chunk.rounds + 1, memory):
                # Too many have lasted, so half of them wait in the host's memory.
                waiting.append(chunk.of(slice(playing // 2)).to(torch.device("cpu")))
                chunk = chunk.of(slice(playing // 2, None))
            else:
                chunk = play_round(lock, chunk, chunk.rounds + 1 == most_rounds)
                solved_at += [chunk.rounds] * (playing - chunk.keys.shape[1])
    rounds = solved_at + [most_rounds] * (seeds - len(solved_at))
    return len(solved_at), [count * round_length for count in rounds]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--seeds", type=int, default=1024)
    parser.add_argument("--horizon", type=int, default=7)
    parser.add_argument("--seed", type=int, default=0, help="starts the random numbers")
    parser.add_argument("--episodes", type=int, help="the most that a seed learns from [200,000, or 600 H²]")
    parser.add_argument("--memory", type=int, metavar="MIB", help="for a chunk of seeds [3/4 of the GPU's; else 1024]")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    if given.episodes is None:
        given.episodes = max(200_000, 600 * given.horizon**2)
    for name, least in [("seeds", 1), ("horizon", 2), ("episodes", (given.horizon + 1) * BATCH), ("memory", 1)]:
        if (value := getattr(given, name)) is not None and value < least:
            parser.error(f"--{name} must be at least {least}")
    if given.device == "cuda" and not torch.cuda.is_available():
        parser.error("PyTorch finds no CUDA device; use --device cpu")
    return given


def main() -> None:
    given = arguments()
    lock, on_gpu = Lock(given.horizon, torch.device(given.device)), given.device == "cuda"
    name = torch.cuda.get_device_name() if on_gpu else f"{platform.machine()} CPU, threads: {torch.get_num_threads()}"
    memory = given.memory << 20 if given.memory else torch.cuda.mem_get_info()[0] * 3 // 4 if on_gpu else 1 << 30

    def clock() -> float:
        if on_gpu:
            torch.cuda.synchronize()
        return time.perf_counter()

    # The warm-up is the same job, so that the timed one finds its kernels loaded and its memory allocated.
    for _ in range(2):
        torch.manual_seed(given.seed)
        started = clock()
        with torch.inference_mode():
            solved, episodes = study(lock, given.seeds, given.episodes, memory)
        seconds = clock() - started
    median, rate = statistics.median(episodes), given.seeds / seconds
    report = {
        "device": given.device,
        "device_name": name,
        "torch": torch.__version__,
        "horizon": given.horizon,
        "seeds": given.seeds,
        "solved": solved,
        "episodes": median,
        "total_episodes": sum(episodes),
        "seconds": seconds,
        "seeds_per_second": rate,
    }
    text = f"{name}: {solved} of {given.seeds} seeds solved, median {median:,.0f} episodes, {rate:.1f} seeds per second"
    print(json.dumps(report) if given.json else text)


if __name__ == "__main__":
    main()
