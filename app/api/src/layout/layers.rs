//! One connected component as rows of slots, and the order of each row.
//!
//! A slot holds a node or a lane: the space that an edge needs to cross a stage. Edges to the same dependent
//! share their lanes, which keeps dense graphs narrow and cannot mislead, since they all end in one place.

use super::graph::Graph;

/// Pairs of downward and upward sweeps. More seldom finds a better order.
const ROUNDS: usize = 8;

pub(super) struct Layers {
    /// The component's nodes in the order given, then the lanes.
    pub slots: Vec<Slot>,
    /// For each stage, its slots from left to right.
    pub rows: Vec<Vec<usize>>,
    pub routes: Vec<Route>,
}

pub(super) struct Slot {
    pub is_lane: bool,
    above: Vec<usize>,
    below: Vec<usize>,
}

/// An edge, and its slot in every stage from its first to its last.
pub(super) struct Route {
    pub from: usize,
    pub to: usize,
    pub slots: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Sweep {
    Down,
    Up,
}

impl Sweep {
    pub fn reversed(self) -> Self {
        match self {
            Self::Down => Self::Up,
            Self::Up => Self::Down,
        }
    }

    /// The rows to visit. The one that the sweep starts from stays as it is.
    pub fn rows(self, count: usize) -> impl Iterator<Item = usize> {
        (1..count).map(move |step| match self {
            Self::Down => step,
            Self::Up => count - 1 - step,
        })
    }
}

impl Slot {
    /// The neighbours in the row that the sweep has just left.
    pub fn previous_neighbours(&self, sweep: Sweep) -> &[usize] {
        match sweep {
            Sweep::Down => &self.above,
            Sweep::Up => &self.below,
        }
    }
}

impl Layers {
    /// `members` is one of the graph's components. Rows start in id order, with the lanes last.
    pub fn new(graph: &Graph, members: &[usize]) -> Self {
        let mut layers = Self { slots: Vec::new(), rows: Vec::new(), routes: Vec::new() };
        // For each member, the slots that lead to it: its own, then one lane per stage going up.
        let mut approaches: Vec<Vec<usize>> =
            members.iter().map(|&node| vec![layers.add_slot(graph.stages[node], false)]).collect();

        for (source, &from) in members.iter().enumerate() {
            for &to in &graph.dependents[from] {
                let approach = &mut approaches[members.partition_point(|&member| member < to)];
                let span = graph.stages[to] - graph.stages[from];
                while approach.len() < span {
                    let lane = layers.add_slot(graph.stages[to] - approach.len(), true);
                    layers.link(lane, approach[approach.len() - 1]);
                    approach.push(lane);
                }
                layers.link(source, approach[span - 1]);
                let mut slots = vec![source];
                slots.extend(approach[..span].iter().rev());
                layers.routes.push(Route { from, to, slots });
            }
        }
        layers
    }

    fn add_slot(&mut self, stage: usize, is_lane: bool) -> usize {
        let slot = self.slots.len();
        self.slots.push(Slot { is_lane, above: Vec::new(), below: Vec::new() });
        if self.rows.len() <= stage {
            self.rows.resize(stage + 1, Vec::new());
        }
        self.rows[stage].push(slot);
        slot
    }

    fn link(&mut self, upper: usize, lower: usize) {
        self.slots[upper].below.push(lower);
        self.slots[lower].above.push(upper);
    }

    /// Sweeps can make matters worse, so the best order seen is the one kept.
    pub fn reduce_crossings(&mut self) {
        let mut best = self.rows.clone();
        let mut fewest = self.crossings();
        for sweep in [Sweep::Down, Sweep::Up].repeat(ROUNDS) {
            if fewest == 0 {
                break;
            }
            self.sort_by_barycentre(sweep);
            let crossings = self.crossings();
            if crossings < fewest {
                fewest = crossings;
                best.clone_from(&self.rows);
            }
        }
        self.rows = best;
    }

    /// Sorts each row by the mean column of its slots' neighbours. A slot with none keeps its column.
    fn sort_by_barycentre(&mut self, sweep: Sweep) {
        const PRECISION: usize = 256;
        let mut columns = self.columns();
        for stage in sweep.rows(self.rows.len()) {
            let row = self.rows[stage].clone();
            let mut movable = Vec::new();
            for (column, &slot) in row.iter().enumerate() {
                let neighbours = self.slots[slot].previous_neighbours(sweep);
                let sum: usize = neighbours.iter().map(|&neighbour| columns[neighbour]).sum();
                if let Some(barycentre) = (sum * PRECISION).checked_div(neighbours.len()) {
                    movable.push((barycentre, column));
                }
            }
            let vacated: Vec<usize> = movable.iter().map(|&(_, column)| column).collect();
            movable.sort_unstable();
            for (new_column, (_, old_column)) in vacated.into_iter().zip(movable) {
                self.rows[stage][new_column] = row[old_column];
                columns[row[old_column]] = new_column;
            }
        }
    }

    pub fn crossings(&self) -> usize {
        let columns = self.columns();
        let mut crossings = 0;
        for row in &self.rows {
            // The sorted lower ends of the links that start further left.
            let mut ends: Vec<usize> = Vec::new();
            for &slot in row {
                let own_ends = self.slots[slot].below.iter().map(|&lower| columns[lower]);
                for end in own_ends.clone() {
                    crossings += ends.len() - ends.partition_point(|&other| other <= end);
                }
                for end in own_ends {
                    ends.insert(ends.partition_point(|&other| other <= end), end);
                }
            }
        }
        crossings
    }

    /// For each slot, its index in its row.
    fn columns(&self) -> Vec<usize> {
        let mut columns = vec![0; self.slots.len()];
        for row in &self.rows {
            for (column, &slot) in row.iter().enumerate() {
                columns[slot] = column;
            }
        }
        columns
    }
}
