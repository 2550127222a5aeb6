//! Questions about a dependency graph. An edge goes from a prerequisite to what waits for it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;

use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

pub struct Graph<K>(DiGraph<K, ()>);

impl<K: Copy + Ord> Graph<K> {
    pub fn new(edges: impl IntoIterator<Item = (K, K)>) -> Self {
        let mut graph = DiGraph::new();
        let mut nodes = BTreeMap::new();
        for (from, to) in edges {
            let [from, to] = [from, to].map(|key| *nodes.entry(key).or_insert_with(|| graph.add_node(key)));
            graph.add_edge(from, to, ());
        }
        Self(graph)
    }

    /// One cycle, in order, with its first node repeated at the end.
    pub fn cycle(&self) -> Option<Vec<K>> {
        let is_cyclic = |nodes: &Vec<NodeIndex>| nodes.len() > 1 || self.0.contains_edge(nodes[0], nodes[0]);
        let component: BTreeSet<_> = kosaraju_scc(&self.0).into_iter().find(is_cyclic)?.into_iter().collect();
        // Every node of the component has a successor in it, so a walk must come back to a node it has seen.
        let (mut walk, mut seen) = (Vec::new(), BTreeMap::new());
        let mut node = *component.first()?;
        while !seen.contains_key(&node) {
            seen.insert(node, walk.len());
            walk.push(self.0[node]);
            node = self.0.neighbors(node).find(|next| component.contains(next))?;
        }
        walk.push(self.0[node]);
        Some(walk.split_off(seen[&node]))
    }

    /// Every node, after all that it waits for. Empty if there is a cycle.
    pub fn in_order(&self) -> impl Iterator<Item = K> {
        toposort(&self.0, None).unwrap_or_default().into_iter().map(|node| self.0[node])
    }

    /// For each node, the length of the longest chain that waits for it.
    pub fn chain_lengths(&self) -> BTreeMap<K, usize> {
        let mut lengths = BTreeMap::new();
        for node in toposort(&self.0, None).unwrap_or_default().into_iter().rev() {
            let longest = self.0.neighbors(node).map(|next| lengths[&self.0[next]] + 1).max();
            lengths.insert(self.0[node], longest.unwrap_or(0));
        }
        lengths
    }
}

pub struct Link<K> {
    pub from: K,
    pub to: K,
    pub may_be_cut: bool,
}

/// Finds links to cut so that no cycle is left, in one depth-first search that starts from the first link.
///
/// `on_cut` gets each with its cycle, which ends in that link. The middle of a long cycle is left out, so that
/// many long ones do not take quadratic time.
pub fn cut_cycles<K: Copy + Eq + Hash>(links: &[Link<K>], mut on_cut: impl FnMut(&Link<K>, &[K])) {
    const MAX_NAMED: usize = 32;
    let mut numbers = HashMap::new();
    let mut number = |key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    let ends: Vec<_> = links.iter().map(|link| (number(link.from), number(link.to))).collect();
    // A link stays here until it is cut or its far end is finished, so a node can be left and resumed.
    let mut unexplored = vec![Vec::new(); numbers.len()];
    for (link, &(from, _)) in ends.iter().enumerate().rev() {
        unexplored[from].push(link);
    }
    let mut place_on_path = vec![None; numbers.len()];
    let mut path: Vec<usize> = Vec::new();
    for start in 0..numbers.len() {
        let mut node = start;
        loop {
            let Some(&link) = unexplored[node].last() else {
                place_on_path[node] = None;
                let Some(back) = path.pop() else { break };
                node = ends[back].0;
                unexplored[node].pop();
                continue;
            };
            place_on_path[node] = Some(path.len());
            path.push(link);
            node = ends[link].1;
            let Some(first) = place_on_path[node] else { continue };

            let cuttable = (first..path.len()).rfind(|&place| links[path[place]].may_be_cut);
            if let Some(place) = cuttable {
                let cut = &links[path[place]];
                let around = path[place + 1..].iter().chain(&path[first..=place]).take(MAX_NAMED);
                let cycle: Vec<_> = around.map(|&link| links[link].from).chain([cut.to]).collect();
                on_cut(cut, &cycle);
            }
            let place = cuttable.unwrap_or(path.len() - 1);
            node = ends[path[place]].0;
            unexplored[node].pop();
            path.drain(place..).for_each(|link| place_on_path[ends[link].0] = None);
        }
    }
}

/// `A → B → A`, with the middle of a very long cycle left out.
pub fn describe_cycle<K: ToString>(cycle: &[K]) -> String {
    let mut names: Vec<_> = cycle.iter().map(K::to_string).collect();
    if names.len() > 12 {
        names.splice(10..names.len() - 1, ["…".to_owned()]);
    }
    names.join(" → ")
}
