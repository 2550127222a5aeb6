//! Finds a node's prerequisites and dependents, which the map highlights.

use std::collections::BTreeSet;

/// `from`, everything it depends on, and everything that depends on it.
pub fn trace<K: Copy + Ord>(edges: &[(K, K)], from: K) -> BTreeSet<K> {
    let mut traced = reachable(edges.to_vec(), from);
    traced.extend(reachable(edges.iter().map(|&(from, to)| (to, from)).collect(), from));
    traced
}

fn reachable<K: Copy + Ord>(mut edges: Vec<(K, K)>, start: K) -> BTreeSet<K> {
    edges.sort_unstable();
    let mut reached = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(node) = pending.pop() {
        if reached.insert(node) {
            let first = edges.partition_point(|&(from, _)| from < node);
            pending.extend(edges[first..].iter().take_while(|&&(from, _)| from == node).map(|&(_, to)| to));
        }
    }
    reached
}
