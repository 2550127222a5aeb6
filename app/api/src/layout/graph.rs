//! The task graph over node numbers, made acyclic and divided into dependency stages.

pub(super) struct Graph {
    /// For each node, its dependents in ascending order.
    pub dependents: Vec<Vec<usize>>,
    /// For each node, the length of its longest chain of prerequisites.
    pub stages: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    Open,
    Finished,
}

impl Graph {
    pub fn new(node_count: usize, mut edges: Vec<(usize, usize)>) -> Self {
        edges.sort_unstable();
        edges.dedup();
        let mut dependents = vec![Vec::new(); node_count];
        for (from, to) in edges {
            dependents[from].push(to);
        }

        let mut stages = vec![0; node_count];
        for node in break_cycles(&mut dependents) {
            for &dependent in &dependents[node] {
                stages[dependent] = stages[dependent].max(stages[node] + 1);
            }
        }
        Self { dependents, stages }
    }

    pub fn stage_count(&self) -> usize {
        self.stages.iter().max().map_or(0, |last| last + 1)
    }

    /// The groups of nodes that edges connect, each ascending, ordered by their lowest node.
    pub fn components(&self) -> Vec<Vec<usize>> {
        let mut neighbours = self.dependents.clone();
        for (node, dependents) in self.dependents.iter().enumerate() {
            for &dependent in dependents {
                neighbours[dependent].push(node);
            }
        }

        let mut seen = vec![false; neighbours.len()];
        let mut components = Vec::new();
        for start in 0..neighbours.len() {
            let mut members = Vec::new();
            let mut pending = vec![start];
            while let Some(node) = pending.pop() {
                if !seen[node] {
                    seen[node] = true;
                    members.push(node);
                    pending.extend(&neighbours[node]);
                }
            }
            if !members.is_empty() {
                members.sort_unstable();
                components.push(members);
            }
        }
        components
    }
}

/// Removes the edges that close a cycle, and returns the nodes with prerequisites before their dependents.
///
/// The search keeps its own stack, because a long chain would overflow the small one that wasm has.
fn break_cycles(dependents: &mut [Vec<usize>]) -> Vec<usize> {
    let mut visits = vec![Visit::Unseen; dependents.len()];
    let mut finished = Vec::new();
    for root in 0..dependents.len() {
        if visits[root] != Visit::Unseen {
            continue;
        }
        let mut stack = vec![(root, 0)];
        while let Some((node, edge)) = stack.pop() {
            visits[node] = Visit::Open;
            let Some(&next) = dependents[node].get(edge) else {
                visits[node] = Visit::Finished;
                finished.push(node);
                continue;
            };
            match visits[next] {
                Visit::Unseen => stack.extend([(node, edge + 1), (next, 0)]),
                Visit::Finished => stack.push((node, edge + 1)),
                Visit::Open => {
                    dependents[node].remove(edge);
                    stack.push((node, edge));
                }
            }
        }
    }
    finished.reverse();
    finished
}
