//! Proof that the sampler targets the stated posterior. See docs/correctness.md.

mod applications;
mod cases;
mod families;
mod groups;
mod invariance;
mod joint;
mod parts;
mod registered;
pub mod specs;
mod textbook;
mod trial;
