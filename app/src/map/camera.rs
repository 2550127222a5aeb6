//! Which part of the map is in view.

/// The factor of one press of a zoom button or key.
pub(super) const ZOOM_STEP: f64 = 1.3;

/// The most layout units per pixel at which a node's text can be read.
const READABLE_SCALE: f64 = 1.45;

/// A position or a size.
pub(super) type Point = (f64, f64);

/// An SVG view box, in the layout's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Camera {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

impl Camera {
    /// The whole map. A minimum height keeps a small map from being magnified.
    pub fn fitting((width, height): Point) -> Self {
        Self { x: 0.0, y: 0.0, width, height: height.max(520.0) }
    }

    /// A view of `subject` at full size, with as little empty space as can be. `None` if the whole map can be read.
    pub fn readable(map: Point, subject: Point, viewport: Point) -> Option<Self> {
        let middle = |subject: f64, map: f64, seen: f64| {
            if map > seen { subject.clamp(seen / 2.0, map - seen / 2.0) } else { map / 2.0 }
        };
        // The box is narrow, so that its height sets the scale, which then stays when a task opens beside the map.
        let (width, height) = (viewport.0.min(320.0), viewport.1);
        let (x, y) = (middle(subject.0, map.0, viewport.0), middle(subject.1, map.1, viewport.1));
        let is_too_small = Self::fitting(map).scale(viewport) > READABLE_SCALE;
        is_too_small.then(|| Self { x: 0.0, y: 0.0, width, height }.centred_on((x, y)))
    }

    fn centred_on(self, (x, y): Point) -> Self {
        Self { x: x - self.width / 2.0, y: y - self.height / 2.0, ..self }
    }

    /// Layout units per pixel in a viewport of this size.
    pub fn scale(self, (width, height): Point) -> f64 {
        (self.width / width).max(self.height / height)
    }

    /// Whether a node's text would be under four pixels high on a laptop.
    pub fn is_zoomed_out(self) -> bool {
        self.scale((1000.0, 640.0)) > 3.5
    }

    pub fn panned(self, dx: f64, dy: f64) -> Self {
        Self { x: self.x + dx, y: self.y + dy, ..self }
    }

    /// Zooms about the centre. A factor above 1 moves closer.
    pub fn zoomed(self, factor: f64) -> Self {
        let size = self.width.max(self.height);
        let factor = size / (size / factor).clamp(200.0, 100_000.0);
        let (width, height) = (self.width / factor, self.height / factor);
        Self {
            x: self.x + (self.width - width) / 2.0,
            y: self.y + (self.height - height) / 2.0,
            width,
            height,
        }
    }

    /// Like [`Self::zoomed`], but what is `offset` pixels from the viewport's centre stays where it is.
    pub fn zoomed_at(self, factor: f64, offset: Point, viewport: Point) -> Self {
        let zoomed = self.zoomed(factor);
        let shift = self.scale(viewport) - zoomed.scale(viewport);
        zoomed.panned(offset.0 * shift, offset.1 * shift)
    }

    /// Centres on the point if it is out of view.
    pub fn showing(self, point: Point, viewport: Point) -> Self {
        let (centred, scale) = (self.centred_on(point), self.scale(viewport));
        let is_in_view = (centred.x - self.x).abs() < viewport.0 * scale / 2.0
            && (centred.y - self.y).abs() < viewport.1 * scale / 2.0;
        if is_in_view { self } else { centred }
    }

    pub fn view_box(self) -> String {
        format!("{:.0} {:.0} {:.0} {:.0}", self.x, self.y, self.width, self.height)
    }
}
