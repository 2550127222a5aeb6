//! Which part of the map is in view.

/// The factor of one press of a zoom button or key.
pub(super) const ZOOM_STEP: f64 = 1.3;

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
    pub fn fitting(width: i32, height: i32) -> Self {
        let (width, height) = (f64::from(width), f64::from(height));
        Self { x: 0.0, y: 0.0, width, height: height.max(520.0) }
    }

    /// Layout units per pixel in a viewport of this size.
    pub fn scale(self, (width, height): (f64, f64)) -> f64 {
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

    /// Centres on the point if it is out of view.
    pub fn showing(self, x: f64, y: f64) -> Self {
        let is_in_view =
            (self.x..self.x + self.width).contains(&x) && (self.y..self.y + self.height).contains(&y);
        if is_in_view { self } else { Self { x: x - self.width / 2.0, y: y - self.height / 2.0, ..self } }
    }

    pub fn view_box(self) -> String {
        format!("{:.0} {:.0} {:.0} {:.0}", self.x, self.y, self.width, self.height)
    }
}
