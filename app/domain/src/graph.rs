//! Questions about a dependency graph. An edge goes from a prerequisite to what waits for it.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

pub(crate) struct Graph<K>(DiGraph<K, ()>);

impl<K: Copy + Ord> Graph<K> {
    pub(crate) fn new(edges: impl IntoIterator<Item = (K, K)>) -> Self {
        let mut graph = DiGraph::new();
        let mut nodes = BTreeMap::new();
        for (from, to) in edges {
            let [from, to] = [from, to].map(|key| *nodes.entry(key).or_insert_with(|| graph.add_node(key)));
            graph.add_edge(from, to, ());
        }
        Self(graph)
    }

    /// One cycle, in order, with its first node repeated at the end.
    pub(crate) fn cycle(&self) -> Option<Vec<K>> {
        let is_cyclic = |nodes: &Vec<NodeIndex>| nodes.len() > 1 || self.0.contains_edge(nodes[0], nodes[0]);
        let tangle: BTreeSet<_> = kosaraju_scc(&self.0).into_iter().find(is_cyclic)?.into_iter().collect();
        // Every node of the tangle has a successor in it, so a walk must come back to a node it has seen.
        let (mut walk, mut seen) = (Vec::new(), BTreeMap::new());
        let mut node = *tangle.first()?;
        while !seen.contains_key(&node) {
            seen.insert(node, walk.len());
            walk.push(self.0[node]);
            node = self.0.neighbors(node).find(|next| tangle.contains(next))?;
        }
        walk.push(self.0[node]);
        Some(walk.split_off(seen[&node]))
    }

    /// For each node, the length of the longest chain that waits for it.
    pub(crate) fn chain_lengths(&self) -> BTreeMap<K, usize> {
        let mut lengths = BTreeMap::new();
        for node in toposort(&self.0, None).unwrap_or_default().into_iter().rev() {
            let longest = self.0.neighbors(node).map(|next| lengths[&self.0[next]] + 1).max();
            lengths.insert(self.0[node], longest.unwrap_or(0));
        }
        lengths
    }
}

/// `A → B → A`, with the middle of a very long cycle left out.
pub(crate) fn describe_cycle<K: ToString>(cycle: &[K]) -> String {
    let mut names: Vec<_> = cycle.iter().map(K::to_string).collect();
    if names.len() > 12 {
        names.splice(10..names.len() - 1, ["…".to_owned()]);
    }
    names.join(" → ")
}
