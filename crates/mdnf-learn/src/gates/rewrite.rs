//! Edits that look at no row. Each says whether it applied.
//!
//! [`factor`], [`extract`] and [`inline`] keep the function. [`vote`] and [`adopt`] guess at a simpler one.

use rand::RngExt;
use rand::seq::IndexedRandom;
use smallvec::smallvec;

use super::config::CONFIG;
use super::network::{Cone, Gate, Network, OUTPUT, Users, Wire};
use super::signal::{Signal, Signals};

/// The inputs of `signal` if it is a gate that one input of `value` decides, and else itself.
fn parts<'a>(network: &'a Network, signal: &'a Signal, value: bool) -> &'a [Signal] {
    let gate = signal.as_gate().map(|place| network.gate(place));
    gate.filter(|gate| gate.controlling() == Some(value))
        .map_or(std::slice::from_ref(signal), |gate| &gate.inputs)
}

fn without(signals: &[Signal], unwanted: &[Signal]) -> Signals {
    signals.iter().copied().filter(|signal| !unwanted.contains(signal)).collect()
}

/// ab + ac becomes a(b + c). So does its dual, and a vote all of whose inputs share a factor.
pub(super) fn factor(
    network: &mut Network,
    Wire { gate: place, input }: Wire,
    rng: &mut impl RngExt,
) -> bool {
    let Some(inner) = input.as_gate().and_then(|child| network.gate(child).controlling()) else {
        return false;
    };
    let gate = network.gate(place).clone();
    let shared = *parts(network, &input, inner).choose(rng).expect("a gate has inputs");
    let is_plain = gate.controlling() == Some(!inner);
    let share = if is_plain && rng.random() { 0.5 } else { 1.0 };
    let is_in = |other: &Signal| {
        parts(network, other, inner).contains(&shared)
            && (*other == input || rng.random_bool(share))
    };
    let group = Signals::from_iter(gate.inputs.iter().copied().filter(is_in));
    if group.len() < 2 || !is_plain && group.len() < gate.inputs.len() {
        return false;
    }
    let is_common =
        |part: &Signal| group.iter().all(|other| parts(network, other, inner).contains(part));
    let mut common =
        Signals::from_iter(parts(network, &input, inner).iter().copied().filter(is_common));
    let rest =
        |other| network.make(Gate::any(inner, without(parts(network, other, inner), &common)));
    let rests = group.iter().map(rest).collect();
    common.push(network.make(Gate::needing(gate.needs(!inner), !inner, rests)));
    let mut inputs = without(&gate.inputs, &group);
    inputs.push(network.make(Gate::any(inner, common)));
    network.assign(place, Gate::any(!inner, inputs));
    true
}

/// The other gates of the same kind that read the wire's input.
fn peers(network: &Network, Wire { gate, input }: Wire) -> Option<(bool, Users)> {
    let value = network.gate(gate).controlling().filter(|_| gate != OUTPUT)?;
    let is_peer = |&user: &u32| {
        ![gate, OUTPUT].contains(&(user as usize))
            && network.gate(user as usize).controlling() == Some(value)
    };
    Some((value, network.users(input).iter().copied().filter(is_peer).collect()))
}

/// Makes each of `users` that reads all of `inputs` read `shared` in their place.
fn share(
    network: &mut Network,
    users: impl Iterator<Item = usize>,
    inputs: &[Signal],
    shared: Signal,
    value: bool,
) {
    for user in users {
        let gate = network.gate(user);
        if inputs.iter().all(|input| gate.inputs.contains(input)) {
            network.assign(
                user,
                Gate::any(value, without(&gate.inputs, inputs).into_iter().chain([shared])),
            );
        }
    }
}

/// Gives the inputs that two gates have in common a gate of their own.
pub(super) fn extract(network: &mut Network, wire: Wire, rng: &mut impl RngExt) -> bool {
    let Some((value, peers)) = peers(network, wire) else { return false };
    let Some(&peer) = peers.choose(rng) else { return false };
    let own = &network.gate(wire.gate).inputs;
    let common = without(own, &without(own, &network.gate(peer as usize).inputs));
    if common.len() < 2 {
        return false;
    }
    let shared = network.make(Gate::any(value, common.clone()));
    share(
        network,
        peers.iter().map(|&peer| peer as usize).chain([wire.gate]),
        &common,
        shared,
        value,
    );
    true
}

/// Gives a gate its own copy of the inputs of a shared gate of its kind.
pub(super) fn inline(network: &mut Network, Wire { gate: place, input }: Wire) -> bool {
    let gate = network.gate(place);
    let Some(value) = gate
        .controlling()
        .filter(|&value| place != OUTPUT && parts(network, &input, value).len() > 1)
    else {
        return false;
    };
    let inputs = without(&gate.inputs, &[input])
        .into_iter()
        .chain(parts(network, &input, value).iter().copied());
    network.assign(place, Gate::any(value, inputs));
    true
}

/// As [`extract`], but the shared gate also takes some inputs that only the other gate had.
pub(super) fn adopt(network: &mut Network, wire: Wire, rng: &mut impl RngExt) -> bool {
    let Some((value, peers)) = peers(network, wire) else { return false };
    let Some(peer) = peers.choose(rng).map(|&peer| peer as usize) else { return false };
    let cone = Cone::new(network, [wire.gate]);
    let (own, other) = (network.gate(wire.gate).inputs.clone(), network.gate(peer).inputs.clone());
    let chance = if rng.random() { 1.0 } else { 0.5 };
    let is_taken =
        |input: &Signal| own.contains(input) || !cone.contains(*input) && rng.random_bool(chance);
    let taken = Signals::from_iter(other.iter().copied().filter(is_taken));
    if without(&taken, &own).is_empty() {
        return false;
    }
    let shared = network.make(Gate::any(value, taken.clone()));
    network.assign(wire.gate, Gate::any(value, without(&own, &taken).into_iter().chain([shared])));
    share(network, [peer].into_iter(), &taken, shared, value);
    true
}

/// Makes a gate a vote, over its own inputs or over theirs.
pub(super) fn vote(network: &mut Network, place: usize, rng: &mut impl RngExt) -> bool {
    let gate = network.gate(place).clone();
    let (mut voters, mut others): (Signals, Signals) = (smallvec![], smallvec![]);
    let flattens = rng.random_ratio(3, 4);
    for &input in &gate.inputs {
        match input.as_gate().filter(|_| flattens) {
            Some(child) => voters.extend_from_slice(&network.gate(child).inputs),
            None if flattens && gate.controlling().is_some() && rng.random() => others.push(input),
            None => voters.push(input),
        }
    }
    voters.sort_unstable();
    voters.dedup();
    if !(2..=CONFIG.most_voters).contains(&voters.len()) {
        return false;
    }
    let threshold = match flattens || voters.len() < 5 {
        true => rng.random_range(1..=voters.len()),
        false => gate.threshold + 1 - 2 * usize::from(rng.random::<bool>()),
    };
    if voters == gate.inputs && threshold == gate.threshold {
        return false;
    }
    let vote = Gate { threshold, inputs: voters };
    match gate.controlling().filter(|_| !others.is_empty()) {
        Some(value) => {
            others.push(network.make(vote));
            network.assign(place, Gate::any(value, others));
        }
        None => network.assign(place, vote),
    }
    true
}
