//! Horizontal positions: each slot as near its neighbours as the order and spacing of its row allow.

use super::geometry::{NODE_GAP, NODE_WIDTH};
use super::layers::{Layers, Slot, Sweep};

/// Each sweep centres a row on the one before. Ending downwards puts dependents under their prerequisites.
const SWEEPS: [Sweep; 5] = [Sweep::Down, Sweep::Up, Sweep::Down, Sweep::Up, Sweep::Down];
const LANE_GAP: i32 = 12;
/// So much more than a lane's weight that an edge bends around a chain without shifting it by a pixel.
const NODE_WEIGHT: i64 = 1 << 20;
const LANE_WEIGHT: i64 = 1;

/// The centre of every slot, measured from the component's left side, and the component's width.
pub(super) fn centres(layers: &Layers) -> (Vec<i32>, i32) {
    let mut centres = vec![0; layers.slots.len()];
    for row in &layers.rows {
        let targets = vec![Target { x: 0, weight: 1 }; row.len()];
        place_row(layers, row, &targets, &mut centres);
    }
    for sweep in SWEEPS {
        for stage in sweep.rows(layers.rows.len()) {
            let row = &layers.rows[stage];
            let targets: Vec<Target> =
                row.iter().map(|&slot| target(layers, slot, sweep, &centres)).collect();
            place_row(layers, row, &targets, &mut centres);
        }
    }

    let extents = layers.slots.iter().map(half_width).zip(&centres);
    let left = extents.clone().map(|(half, centre)| centre - half).min().unwrap_or(0);
    let right = extents.map(|(half, centre)| centre + half).max().unwrap_or(0);
    (centres.iter().map(|centre| centre - left).collect(), right - left)
}

/// A slot's ideal position, and its weight when it competes with the slots beside it.
#[derive(Clone, Copy)]
struct Target {
    x: i32,
    weight: i64,
}

/// Aligns nodes with nodes and lanes with lanes where possible, which keeps chains and long edges straight.
fn target(layers: &Layers, slot: usize, sweep: Sweep, centres: &[i32]) -> Target {
    let is_lane = layers.slots[slot].is_lane;
    // Siblings move as a group to centre on their neighbour, keeping the room that their own branches need.
    let positions = same_kind_neighbours(layers, slot, sweep).filter_map(|neighbour| {
        let group =
            mean(same_kind_neighbours(layers, neighbour, sweep.reversed()).map(|sibling| centres[sibling]))?;
        Some(centres[neighbour] + centres[slot] - group)
    });
    if let Some(x) = mean(positions) {
        return Target { x, weight: if is_lane { LANE_WEIGHT } else { NODE_WEIGHT } };
    }
    // The first lane of a run stays where the upward sweep put it, which is clear of the nodes further down.
    let starts_run = is_lane
        && matches!(sweep, Sweep::Down)
        && same_kind_neighbours(layers, slot, Sweep::Up).next().is_some();
    let neighbours = layers.slots[slot].previous_neighbours(sweep).iter().copied();
    let neighbours_mean =
        if starts_run { None } else { mean(neighbours.map(|neighbour| centres[neighbour])) };
    Target { x: neighbours_mean.unwrap_or(centres[slot]), weight: LANE_WEIGHT }
}

/// A slot's neighbours in the previous row of the sweep that are of its own kind, node or lane.
fn same_kind_neighbours(layers: &Layers, slot: usize, sweep: Sweep) -> impl Iterator<Item = usize> {
    let slot = &layers.slots[slot];
    slot.previous_neighbours(sweep)
        .iter()
        .copied()
        .filter(|&other| layers.slots[other].is_lane == slot.is_lane)
}

fn mean(values: impl Iterator<Item = i32>) -> Option<i32> {
    let (sum, count) = values.fold((0, 0), |(sum, count), value| (sum + i64::from(value), count + 1));
    (count > 0).then(|| divide_rounding(sum, count))
}

fn divide_rounding(sum: i64, divisor: i64) -> i32 {
    (sum + divisor / 2).div_euclid(divisor) as i32
}

/// Adjacent slots that press against each other, and so move as one.
struct Block {
    len: usize,
    weight: i64,
    weighted_shift: i64,
}

impl Block {
    /// How far the block is from where it would be in a tightly packed row.
    fn shift(&self) -> i32 {
        divide_rounding(self.weighted_shift, self.weight)
    }
}

/// The weighted least-squares fit to `targets` that keeps order and spacing (pool adjacent violators).
fn place_row(layers: &Layers, row: &[usize], targets: &[Target], centres: &mut [i32]) {
    let mut packed = vec![0; row.len()];
    for column in 1..row.len() {
        let (left, right) = (&layers.slots[row[column - 1]], &layers.slots[row[column]]);
        let gap = if left.is_lane && right.is_lane { LANE_GAP } else { NODE_GAP };
        packed[column] = packed[column - 1] + half_width(left) + gap + half_width(right);
    }

    let mut blocks: Vec<Block> = Vec::new();
    for (&Target { x, weight }, packed_x) in targets.iter().zip(&packed) {
        let mut block = Block { len: 1, weight, weighted_shift: weight * i64::from(x - packed_x) };
        while let Some(previous) = blocks.pop_if(|previous| previous.shift() > block.shift()) {
            block.len += previous.len;
            block.weight += previous.weight;
            block.weighted_shift += previous.weighted_shift;
        }
        blocks.push(block);
    }

    let shifts = blocks.iter().flat_map(|block| std::iter::repeat_n(block.shift(), block.len));
    for (column, shift) in shifts.enumerate() {
        centres[row[column]] = packed[column] + shift;
    }
}

fn half_width(slot: &Slot) -> i32 {
    if slot.is_lane { 0 } else { NODE_WIDTH / 2 }
}
