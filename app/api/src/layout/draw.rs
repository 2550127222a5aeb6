//! Turns nodes and edges into pixel positions and SVG paths.

use super::align;
use super::geometry::{Band, Layout, NODE_GAP, NODE_HEIGHT, NODE_WIDTH, PlacedEdge, PlacedNode};
use super::graph::Graph;
use super::layers::Layers;

const COMPONENT_GAP: i32 = 48;

const SIDE_MARGIN: i32 = 24;

/// The space above a band's nodes, which holds its label.
const BAND_TOP: i32 = 40;

const BAND_BOTTOM: i32 = 24;

const MIN_GRID_COLUMNS: usize = 4;

/// Lays out `nodes`, given edges as `(prerequisite, dependent)`. The order of the input does not matter.
///
/// Duplicates, edges to unknown nodes and edges that would close a cycle are left out.
pub fn layout<K: Copy + Ord>(nodes: &[K], edges: &[(K, K)]) -> Layout<K> {
    let mut ids = nodes.to_vec();
    ids.sort_unstable();
    ids.dedup();
    let index = |id: &K| ids.binary_search(id).ok();
    let known = edges.iter().filter_map(|(from, to)| Some((index(from)?, index(to)?))).collect();

    let Layout { width, height, bands, nodes, edges } = draw(&Graph::new(ids.len(), known));
    let nodes = nodes.into_iter().map(|PlacedNode { id, x, y }| PlacedNode { id: ids[id], x, y }).collect();
    let edges = edges
        .into_iter()
        .map(|PlacedEdge { from, to, path }| PlacedEdge { from: ids[from], to: ids[to], path })
        .collect();
    Layout { width, height, bands, nodes, edges }
}

/// Puts the connected components side by side, and the nodes without edges in a grid to their right.
fn draw(graph: &Graph) -> Layout<usize> {
    let (connected, isolated): (Vec<_>, Vec<_>) =
        graph.components().into_iter().partition(|members| members.len() > 1);
    let columns = grid_columns(isolated.len());
    let bands = bands(graph.stage_count(), isolated.len().div_ceil(columns).max(1));
    // Connected nodes are at the bottom of a band, so a tall grid does not stretch their edges.
    let row_tops: Vec<i32> =
        bands.iter().map(|band| band.y + band.height - BAND_BOTTOM - NODE_HEIGHT).collect();

    let mut nodes = Vec::new();
    let mut edges = Vec::new();
    let mut left = SIDE_MARGIN;
    let mut width = 0;
    for members in &connected {
        let mut layers = Layers::new(graph, members);
        layers.reduce_crossings();
        let (centres, component_width) = align::centres(&layers);
        for (slot, &id) in members.iter().enumerate() {
            let x = left + centres[slot] - NODE_WIDTH / 2;
            nodes.push(PlacedNode { id, x, y: row_tops[graph.stages[id]] });
        }
        for route in &layers.routes {
            let xs: Vec<i32> = route.slots.iter().map(|&slot| left + centres[slot]).collect();
            let path = edge_path(&xs, &row_tops[graph.stages[route.from]..]);
            edges.push(PlacedEdge { from: route.from, to: route.to, path });
        }
        width = left + component_width + SIDE_MARGIN;
        left += component_width + COMPONENT_GAP;
    }
    for (cell, members) in isolated.iter().enumerate() {
        let x = left + (cell % columns) as i32 * (NODE_WIDTH + NODE_GAP);
        let y = BAND_TOP + (cell / columns) as i32 * (NODE_HEIGHT + NODE_GAP);
        nodes.push(PlacedNode { id: members[0], x, y });
        width = width.max(x + NODE_WIDTH + SIDE_MARGIN);
    }

    nodes.sort_unstable_by_key(|node| (node.y, node.x));
    let height = bands.last().map_or(0, |band| band.y + band.height);
    Layout { width, height, bands, nodes, edges }
}

/// Nodes are wide, so somewhat fewer columns than rows gives a grid the shape of a screen.
fn grid_columns(count: usize) -> usize {
    (count * 2 / 3).isqrt().max(MIN_GRID_COLUMNS)
}

fn bands(count: usize, first_band_rows: usize) -> Vec<Band> {
    let mut bands = Vec::new();
    let mut y = 0;
    for stage in 0..count {
        let rows = if stage == 0 { first_band_rows as i32 } else { 1 };
        let height = BAND_TOP + rows * (NODE_HEIGHT + NODE_GAP) - NODE_GAP + BAND_BOTTOM;
        bands.push(Band { y, height });
        y += height;
    }
    bands
}

/// A path that meets row `i` at `xs[i]`. It bends only between rows, where there are no nodes.
fn edge_path(xs: &[i32], row_tops: &[i32]) -> String {
    let mut last_y = row_tops[0] + NODE_HEIGHT;
    let mut path = format!("M{} {last_y}", xs[0]);
    for row in 1..xs.len() {
        let (from_x, to_x) = (xs[row - 1], xs[row]);
        if from_x == to_x {
            continue;
        }
        let (from_y, to_y) = (row_tops[row - 1] + NODE_HEIGHT, row_tops[row]);
        if last_y < from_y {
            path += &format!(" V{from_y}");
        }
        let middle = (from_y + to_y) / 2;
        path += &format!(" C{from_x} {middle} {to_x} {middle} {to_x} {to_y}");
        last_y = to_y;
    }
    let end = row_tops[xs.len() - 1];
    if last_y < end {
        path += &format!(" V{end}");
    }
    path
}
