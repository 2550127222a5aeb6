//! Properties of every layout, and the shapes that must look right.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::graph::Graph;
use super::layers::Layers;
use super::*;

type Edges = Vec<(u32, u32)>;

fn ids(count: u32) -> Vec<u32> {
    (0..count).collect()
}

fn node(picture: &Layout<u32>, id: u32) -> &PlacedNode<u32> {
    picture.nodes.iter().find(|node| node.id == id).expect("every node is placed")
}

fn band_of(picture: &Layout<u32>, id: u32) -> usize {
    let y = node(picture, id).y;
    let holds = |band: &Band| band.y + 28 <= y && y + NODE_HEIGHT <= band.y + band.height;
    picture.bands.iter().position(holds).expect("every node is inside a band, below its label")
}

fn drawn_edges(picture: &Layout<u32>) -> BTreeSet<(u32, u32)> {
    picture.edges.iter().map(|edge| (edge.from, edge.to)).collect()
}

/// The ends of a path's segments. Each segment stays within the box that its ends span.
fn waypoints(path: &str) -> Vec<(i32, i32)> {
    let mut points: Vec<(i32, i32)> = Vec::new();
    for command in path.split(['M', 'C', 'V']).skip(1) {
        let numbers: Vec<i32> = command.split_whitespace().map(|n| n.parse().expect("a number")).collect();
        points.push(match numbers[..] {
            [y] => (points[points.len() - 1].0, y),
            [.., x, y] => (x, y),
            [] => panic!("an empty command in {path}"),
        });
    }
    points
}

fn assert_well_formed(picture: &Layout<u32>) {
    let mut bottom = 0;
    for band in &picture.bands {
        assert_eq!(band.y, bottom);
        bottom += band.height;
    }
    assert_eq!(bottom, picture.height);
    assert!(picture.nodes.is_sorted_by_key(|node| (node.y, node.x)));

    for (index, a) in picture.nodes.iter().enumerate() {
        assert!(a.x >= 0 && a.x + NODE_WIDTH <= picture.width, "{a:?} is out of bounds");
        assert!(a.y >= 0 && a.y + NODE_HEIGHT <= picture.height, "{a:?} is out of bounds");
        for b in &picture.nodes[..index] {
            let apart = (a.x - b.x).abs() > NODE_WIDTH || (a.y - b.y).abs() > NODE_HEIGHT;
            assert!(apart, "{a:?} overlaps {b:?}");
        }
    }
    for edge in &picture.edges {
        assert_well_routed(picture, edge);
    }
}

fn assert_well_routed(picture: &Layout<u32>, edge: &PlacedEdge<u32>) {
    assert!(band_of(picture, edge.from) < band_of(picture, edge.to), "{edge:?} does not point down");
    let (from, to) = (node(picture, edge.from), node(picture, edge.to));
    let points = waypoints(&edge.path);
    assert_eq!(points.first(), Some(&(from.x + NODE_WIDTH / 2, from.y + NODE_HEIGHT)));
    assert_eq!(points.last(), Some(&(to.x + NODE_WIDTH / 2, to.y)));

    for (&(x1, y1), &(x2, y2)) in points.iter().zip(&points[1..]) {
        assert!(y1 < y2 && (0..=picture.width).contains(&x2), "{edge:?} strays");
        for node in &picture.nodes {
            let beside = x1.max(x2) < node.x || x1.min(x2) > node.x + NODE_WIDTH;
            let above_or_below = y2 <= node.y || y1 >= node.y + NODE_HEIGHT;
            assert!(beside || above_or_below, "{edge:?} runs through {node:?}");
        }
    }
}

/// Crossings between two rows, counted without the help of the code under test.
fn crossings(edges: &[(u32, u32)], x: impl Fn(u32) -> i32) -> usize {
    let pairs = edges.iter().flat_map(|a| edges.iter().map(move |b| (a, b)));
    pairs.filter(|(a, b)| x(a.0) < x(b.0) && x(a.1) > x(b.1)).count()
}

/// Includes cycles, loops, duplicates and edges to unknown nodes.
fn any_graph() -> impl Strategy<Value = (Vec<u32>, Edges)> {
    (vec(0..30u32, 0..60), vec((0..30u32, 0..30u32), 0..70))
}

/// Over nodes `0..24`, with ids that say nothing about the direction of an edge.
fn acyclic_edges() -> impl Strategy<Value = Edges> {
    (Just(ids(24)).prop_shuffle(), vec((0..24usize, 0..24usize), 0..50)).prop_map(|(names, pairs)| {
        let distinct = pairs.into_iter().filter(|(a, b)| a != b);
        distinct.map(|(a, b)| (names[a.min(b)], names[a.max(b)])).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn input_order_does_not_matter(
        ((nodes, edges), shuffled_nodes, shuffled_edges) in any_graph().prop_flat_map(|graph| {
            (Just(graph.clone()), Just(graph.0).prop_shuffle(), Just(graph.1).prop_shuffle())
        })
    ) {
        prop_assert_eq!(layout(&nodes, &edges), layout(&shuffled_nodes, &shuffled_edges));
    }

    #[test]
    fn any_input_gives_a_well_formed_picture((nodes, edges) in any_graph()) {
        let picture = layout(&nodes, &edges);
        assert_well_formed(&picture);
        prop_assert_eq!(picture.nodes.len(), BTreeSet::from_iter(nodes).len());
        prop_assert_eq!(picture.edges.len(), drawn_edges(&picture).len());
    }

    #[test]
    fn an_acyclic_graph_keeps_every_edge_and_starts_each_node_early(edges in acyclic_edges()) {
        let picture = layout(&ids(24), &edges);
        assert_well_formed(&picture);
        for id in ids(24) {
            let prerequisites = edges.iter().filter(|edge| edge.1 == id);
            let earliest = prerequisites.map(|edge| band_of(&picture, edge.0) + 1).max().unwrap_or(0);
            prop_assert_eq!(band_of(&picture, id), earliest);
        }
        prop_assert_eq!(drawn_edges(&picture), BTreeSet::from_iter(edges));
    }

    #[test]
    fn two_stages_cross_no_more_than_in_id_order(edges in vec((0..8u32, 8..16u32), 0..24)) {
        let picture = layout(&ids(16), &edges);
        let edges = Vec::from_iter(drawn_edges(&picture));
        prop_assert!(crossings(&edges, |id| node(&picture, id).x) <= crossings(&edges, |id| id as i32));
    }

    #[test]
    fn many_stages_cross_no_more_than_in_id_order(edges in acyclic_edges()) {
        let graph = Graph::new(24, edges.iter().map(|&(from, to)| (from as usize, to as usize)).collect());
        for members in graph.components() {
            let mut layers = Layers::new(&graph, &members);
            let in_id_order = layers.crossings();
            layers.reduce_crossings();
            prop_assert!(layers.crossings() <= in_id_order);
        }
    }
}

#[test]
fn a_tangle_is_undone() {
    let edges = [(0, 5), (0, 4), (1, 4), (1, 3), (2, 3)];
    let picture = layout(&ids(6), &edges);
    assert_eq!(crossings(&edges, |id| id as i32), 6);
    assert_eq!(crossings(&edges, |id| node(&picture, id).x), 0);
}

#[test]
fn a_chain_is_straight_even_with_an_edge_that_skips_it() {
    let picture = layout(&ids(4), &[(0, 1), (1, 2), (2, 3), (0, 3)]);
    assert_well_formed(&picture);
    assert!(picture.nodes.iter().all(|node| node.x == picture.nodes[0].x));
}

#[test]
fn a_diamond_is_symmetric() {
    let picture = layout(&ids(4), &[(0, 1), (0, 2), (1, 3), (2, 3)]);
    let x = |id| node(&picture, id).x;
    assert_eq!(x(0), x(3));
    assert_eq!(x(0) - x(1), x(2) - x(0));
}

#[test]
fn a_tree_is_centred_on_its_branches_either_way_up() {
    let fan_out: Edges = (1..15).map(|child| ((child - 1) / 2, child)).collect();
    let fan_in = fan_out.iter().map(|&(parent, child)| (child, parent)).collect();
    for edges in [fan_out, fan_in] {
        let picture = layout(&ids(15), &edges);
        let x = |id| node(&picture, id).x;
        assert!((0..7).all(|parent| 2 * x(parent) == x(2 * parent + 1) + x(2 * parent + 2)));
    }
}

#[test]
fn unrelated_components_stand_side_by_side() {
    let picture = layout(&ids(5), &[(0, 2), (0, 4), (1, 3)]);
    let x = |id| node(&picture, id).x;
    assert!(x(0).max(x(2)).max(x(4)) + NODE_WIDTH < x(1).min(x(3)));
}

#[test]
fn nodes_without_edges_wrap_into_a_grid_in_the_first_band() {
    let picture = layout(&ids(60), &[]);
    assert_well_formed(&picture);
    assert_eq!(picture.bands.len(), 1);
    assert!(picture.height < picture.width && picture.width < 2 * picture.height);
    assert_eq!(picture.nodes.iter().map(|node| node.id).collect::<Vec<_>>(), ids(60));
}

#[test]
fn a_cycle_loses_only_the_edge_that_closes_it() {
    let picture = layout(&ids(3), &[(0, 1), (1, 2), (2, 0), (1, 1), (0, 1), (2, 9)]);
    assert_eq!(drawn_edges(&picture), BTreeSet::from([(0, 1), (1, 2)]));
}

#[test]
fn no_nodes_give_an_empty_picture() {
    let empty = Layout { width: 0, height: 0, bands: vec![], nodes: vec![], edges: vec![] };
    assert_eq!(layout(&[], &[(1, 2)]), empty);
}

#[test]
fn a_large_dense_graph_is_well_formed() {
    let scattered = (0..600).map(|n| (n * 37 % 199, (n * n + n / 7) % 200));
    let edges: Edges = scattered.map(|(a, b)| (a.min(b), a.max(b))).collect();
    assert_well_formed(&layout(&ids(200), &edges));
}

#[test]
fn a_trace_goes_up_and_down_but_not_sideways() {
    let edges = [(0, 1), (1, 2), (2, 3), (3, 4), (1, 5), (6, 3)];
    assert_eq!(trace(&edges, 2), BTreeSet::from([0, 1, 2, 3, 4]));
    assert_eq!(trace(&edges, 9), BTreeSet::from([9]));
    assert_eq!(trace(&[(0, 1), (1, 0), (2, 1)], 0), BTreeSet::from([0, 1, 2]));
}
