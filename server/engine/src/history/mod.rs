//! The history that the user gets: what each commit says, its tags, and its last preparation before it lands.

pub(crate) mod landing;
pub(crate) mod messages;
pub(crate) mod tags;
